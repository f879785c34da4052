"""What the ``puc`` command does for every subcommand, and the lazy names that keep it quick."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import puc_lib
from puc_lib._cli import main, score

HELP = """
import contextlib, sys
from puc_lib._cli import main
with contextlib.suppress(SystemExit):
    main(sys.argv[1:])
heavy = {"sklearn", "pandas", "numpy", "matplotlib", "distributed", "pooch"}
sys.exit(" ".join(heavy & set(sys.modules)) or 0)
"""


@pytest.mark.parametrize("words", ["--help", "--version", "score --help", "reproduce --help"])
def test_help_loads_no_numerical_library(words):
    run = subprocess.run([sys.executable, "-c", HELP, *words.split()], capture_output=True)
    assert b"puc" in run.stdout and (run.returncode, run.stderr) == (0, b"")


def test_type_checkers_see_the_names_that_are_loaded_on_first_use():
    tree = ast.parse(Path(puc_lib.__file__).read_text("utf-8"))
    (imports,) = (node.body for node in tree.body if isinstance(node, ast.If))
    homes = {alias.name: node.module for node in imports for alias in node.names}
    assert set(homes) == set(puc_lib.__all__) <= set(dir(puc_lib))
    for name, module in homes.items():
        assert getattr(puc_lib, name) is vars(sys.modules[module])[name]
    assert not hasattr(puc_lib, "PuClassifier")


def test_running_out_of_memory_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(score, "_run", lambda arguments: bytearray(2**62))
    assert main(["score", "a.csv", "--label", "y", "--out", "out"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "memory" in line


def test_any_negative_number_can_be_a_code_for_a_gap(monkeypatch):
    seen = []
    monkeypatch.setattr(score, "_run", lambda arguments: seen.extend(arguments.missing))
    codes = ["--missing", "-3.4028235e+38", "--missing", "-9,5", "--missing=-1"]
    assert main(["score", "a.csv", *codes, "--label", "y", "--out", "out"]) == 0
    assert seen == ["-3.4028235e+38", "-9,5", "-1"]
