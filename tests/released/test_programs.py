"""A program that follows the released docs keeps working."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from puc_lib._cli import main
from tests.book.pages import PYTHON, ROOT, blocks, commands

PROGRAMS = Path(__file__).with_name("programs.md")
pytestmark = pytest.mark.slow


def test_the_python_runs_from_top_to_bottom():
    names = {"__name__": "__main__"}
    for code in blocks(PROGRAMS, PYTHON):
        exec(compile(code, PROGRAMS.name, "exec"), names)
    assert names["search"].best_score_ > 0.8


def test_the_commands_run_one_after_another(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "notebooks/example", tmp_path / "notebooks/example")
    monkeypatch.chdir(tmp_path)
    scoring = [words[1:] for words in commands(PROGRAMS) if words[:2] == ["puc", "score"]]
    first, *others = scoring
    assert main(first) == 0
    scores = pd.read_csv("results/scores.csv")
    scores["found"] = scores["rank"].map({1: "yes", 2: "no", 3: "yes"})
    for words in others:
        if "--checked" in words:
            scores.to_csv("results/scores.csv", index=False)
        assert main(words) == 0
        assert pd.read_csv("results/scores.csv")["rank"].min() == 1
