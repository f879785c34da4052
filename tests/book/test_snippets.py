"""The code on the README and the reference pages runs, and their commands exist."""

import argparse
import doctest
import re
import shutil
from importlib.util import find_spec

import pytest

from puc_lib import _cli
from tests.book.pages import PYTHON, ROOT, blocks, commands
from tools import chapters

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("book/*.md"))]
NEEDS_DATA = re.compile(r"\bload_(?!digits|iris|wine|breast)\w+\(")


def with_python():
    for page in PAGES:
        if code := blocks(page, PYTHON):
            marks = [pytest.mark.real_data] if NEEDS_DATA.search("".join(code)) else []
            yield pytest.param(page, marks=marks, id=page.name)


def starting(*start):
    found = {tuple(w) for page in PAGES for w in commands(page) if tuple(w[: len(start)]) == start}
    assert found, f"no page has a command that starts with {start}"
    return pytest.mark.parametrize("words", sorted(found), ids=" ".join)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A reader's folder, with the example's files where a clone has them."""
    shutil.copytree(ROOT / "notebooks/example", tmp_path / "notebooks/example")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", list(with_python()))
def test_a_pages_python_runs_from_top_to_bottom(page, folder):
    names = {"__name__": "__main__"}
    for code in blocks(page, PYTHON):
        if code.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs
        else:
            exec(compile(code, page.name, "exec"), names)


@pytest.mark.slow
@starting("puc")
def test_a_puc_command_runs_or_if_it_cannot_here_is_understood(words, folder, monkeypatch):
    arguments = list(words[1:])
    if arguments[0] == "score":
        can_run = (folder / arguments[1]).exists()
    else:
        few_trials = "digits" in arguments and "--trials" in arguments
        can_run = len(arguments) == 1 or (few_trials and "--scheduler" not in arguments)
    if not can_run:
        parse = argparse.ArgumentParser.parse_args

        def parse_only(parser, given):
            return argparse.Namespace(**vars(parse(parser, given)) | {"run": lambda _: 0})

        monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_only)
    assert _cli.main(arguments) == 0


@starting("make")
def test_a_make_target_exists(words):
    assert re.search(rf"^{words[1]}:", (ROOT / "Makefile").read_text("utf-8"), re.M)


@starting("python", "-m")
def test_a_module_exists_and_so_do_its_chapters_and_parameters(words):
    module, rest = words[2], " ".join(words[3:])
    assert module == "jupyterlab" or find_spec(module)  # only the archive installs JupyterLab
    if module == "tools.chapters":
        for name in rest.partition("-p")[0].split():
            path = chapters.NOTEBOOKS / f"{name}.ipynb"
            assert path.exists() or name.isupper()
            chapters.parse_parameters(path, dict(re.findall(r"-p (\S+) (\S+)", rest)))
