"""A failed check stops the book's own run. A run with other parameters names it, and finishes."""

import os
import subprocess
import sys

import pytest

from tests.book.pages import ROOT, cells, write_notebook
from tools import chapters

SETUP = "import bookkit as bk\nbk.setup()"
CHECKS = """\
mean = 1 / trials
# Checks
for least in (1, 5, 6):
    assert trials >= least
bk.glue("spread", float("nan") if trials < 5 else 1.0, ".1f")
part = bk.above("it", trials, 5)
verdict = bk.claim("a", "It is large.", "Paper", part, evidence="proved", finding="So.", see="a")
assert verdict == "reproduced"
verdicts = []
assert verdicts
"""


@pytest.fixture(autouse=True)
def find_bookkit(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "notebooks"), prepend=os.pathsep)


def test_the_tool_lists_each_failed_check_and_finishes(tmp_path, monkeypatch, capsys):
    write_notebook(tmp_path / "a.ipynb", "trials = 10", SETUP, CHECKS, "print(least)")
    monkeypatch.setattr(chapters, "ROOT", tmp_path)
    monkeypatch.setattr(chapters, "RUNS", tmp_path / "runs")
    assert chapters.report(tmp_path / "a.ipynb", {"trials": 2})
    _, looped, glued, claim, other = capsys.readouterr().out.splitlines()
    assert "trials >= least" in looped
    assert "'spread' is nan" in glued and "It is large." in claim
    assert "verdicts" in other and "It is large." not in other
    assert cells(tmp_path / "runs" / "a.ipynb", "code")[-1].outputs[0].text == "6\n"


@pytest.mark.parametrize(
    ("own", "given", "error"),
    [(2, 2, "AssertionError"), (10, 0, "ZeroDivisionError")],
    ids=["a check, with the book's values given again", "the reader's code, with other values"],
)
def test_what_still_stops_a_run(tmp_path, own, given, error):
    path = write_notebook(tmp_path / "a.ipynb", f"trials = {own}", SETUP, CHECKS)
    with pytest.raises(chapters.ChapterError, match=error):
        chapters.run(path, {"trials": given}, tmp_path / "runs")


def test_papermills_own_command_finishes_a_chapter_with_few_repeats(tmp_path):
    result = tmp_path / "mine.ipynb"
    command = [sys.executable, "-m", "papermill", "notebooks/risk_derivation.ipynb", result]
    options = ["-k", "python3", "--cwd", "notebooks", "-p", "n_repeats", "3"]
    done = subprocess.run([*command, *options], cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    notes = chapters.unconfirmed(result)
    prose = "\n".join(cell.source for cell in cells(result, "markdown"))
    assert notes
    for note in notes:
        section = note.split("“")[1].split("”")[0]
        assert note in done.stderr and f"# {section}" in prose
