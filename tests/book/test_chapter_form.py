"""What every chapter promises its reader."""

import ast
import re
import subprocess
import sys

import nbformat
import pytest

from book._ext.hide_checks import CHECKS
from bookkit.outputs import PIN_TYPE
from tests.book.pages import ROOT, TAUGHT, cells, every_chapter, every_notebook, shown
from tools.chapters import defaults

FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
READABLE = "puc_lib._paper.plain"  # written to be shown in a chapter


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def split(cell):
    """A cell's code for the reader, and its checks. Each must be whole statements."""
    for_reader, *checks = CHECKS.split(cell.source)
    return ast.parse(for_reader), ast.parse("".join(checks))


def calls(tree):
    return {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}


def private_names(code):
    """Private names that are imported, or reached through something imported."""
    nodes = list(ast.walk(ast.parse(code)))
    names, modules = [], set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [f"{getattr(node, 'module', '')}.{alias.name}" for alias in node.names]
            modules |= {(alias.asname or alias.name).split(".")[0] for alias in node.names}
    dotted = (ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute))
    names += [name for name in dotted if name.split(".")[0] in modules]
    return [name for name in names if re.search(r"\._(?!_)", name.removeprefix(READABLE))]


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from puc_lib._common import basis", True),
        ("from puc_lib.benchmark import _runner as runner", True),
        ("import puc_lib._common", True),
        ("from puc_lib._paper import plain; from puc_lib._paper.plain import solve", False),
        ("import puc_lib as p; p._common.basis", True),
        ("import puc_lib; from puc_lib import risks; puc_lib.__version__; self._own", False),
    ],
)
def test_the_search_for_private_names(code, found):
    assert bool(private_names(code)) == found


@every_notebook
def test_it_imports_no_private_name(path):
    assert private_names("\n".join(cell.source for cell in cells(path, "code"))) == []


@every_notebook
def test_what_is_there_for_the_tests_is_hidden(path):
    for cell in cells(path, "code"):
        for_reader, checks = split(cell)
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(for_reader)), cell.source
        assert not calls(for_reader) & {"bk.glue", "bk.pin", "bk.claim"}, cell.source
        assert "print" not in calls(checks), f"use bk.pin:\n{cell.source}"


def test_the_open_cells_of_compare_your_own_need_no_folded_cell():
    """That chapter says that they can be pasted wherever the library is installed."""
    code = cells(ROOT / "notebooks/compare_your_own.ipynb", "code")
    opened = [cell for cell in code if not FOLDED & set(cell.metadata.get("tags", []))]
    pasted = "\n".join(CHECKS.split(cell.source)[0] for cell in opened)
    undefined_names = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "-"]
    found = subprocess.run(undefined_names, input=pasted, capture_output=True, encoding="utf-8")
    assert found.returncode == 0 and "bookkit" not in pasted, found.stdout


def typed_numbers(text):
    """Decimals and percentages outside mathematics and code, unless they are a source's.

    This cannot see a whole number, or a measurement written as mathematics.
    """
    text = re.sub(
        r"\$\$.*?\$\$|\$[^$]+\$|```\{(?:math|code).*?```|```\w.*?```", "", text, flags=re.S
    )
    text = re.sub(r"(?<!`)`[^`]+`(?!`)|\]\([^)]*\)|^:.*", "", text, flags=re.M)
    text = re.sub(
        r"(?i)(sections?|python|version)\s+\d[\d.]*((,|\s+and|\s+to)\s+\d[\d.]*)*", "", text
    )
    return [
        sentence.strip()
        for sentence in re.split(r"(?<=[.?!])\s+|\n\n", text)
        if re.search(r"\d\.\d|\d\s?(%|per cent)", re.sub(r"(?<![\d.])9?5%", "", sentence))
        and not re.search(r"(?i)paper|published|slides", sentence)
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("PUc errs on 11% of rows.", True),
        ("The slope is 0.47. The paper agrees.", True),
        ("It errs on 15% or 2.5%.", True),
        ("It errs on {glue:text}`error` of rows, with $\\pi = 0.5$.", False),
        ("Sections 3.1 and 3.2 give a 95% interval.", False),
        ("The paper reports 31.7%.", False),
    ],
)
def test_the_search_for_typed_numbers(text, found):
    assert bool(typed_numbers(text)) == found


@every_notebook
def test_no_measured_number_is_typed(path):
    options = [cell.metadata.get("mystnb", {}) for cell in cells(path, "code")]
    captions = [option.get("figure", {}).get("caption", "") for option in options]
    alts = [option.get("image", {}).get("alt", "") for option in options]
    assert typed_numbers("\n\n".join([prose(path), *captions, *alts])) == []


def test_no_measured_number_is_typed_on_the_landing_page():
    assert typed_numbers((ROOT / "book/index.md").read_text("utf-8")) == []


@every_chapter
def test_it_has_a_label_an_overview_and_a_summary(path):
    text = prose(path)
    assert re.match(rf"\({path.stem.replace('_', '-')}\)=\n+# \S", text)
    assert "```{admonition}" in text.split("\n## ")[0]
    assert "\n## Key ideas" in text


@every_chapter
def test_exercises_have_drop_down_solutions_that_run(path):
    text = "\n".join(
        cell.source if cell.cell_type == "markdown" else "<code>"
        for cell in nbformat.read(path, as_version=4).cells
    )
    labels = re.findall(r"\{exercise(?:-start)?\}.*\n(?::.*\n)*?:label: (\S+)", text)
    solutions = dict(re.findall(r"\{solution-start\} (\S+)(.*?)\{solution-end\}", text, re.S))
    assert labels and list(solutions) == labels
    for label, solution in solutions.items():
        assert ":class: dropdown" in solution and "<code>" in solution, label


@every_chapter
def test_it_has_a_seed_and_uses_its_parameters(path):
    parameters = defaults(path)
    assert parameters["seed"] == 0
    assert not parameters.get("recompute")
    tree = ast.parse("\n".join(cell.source for cell in cells(path, "code")))
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assert set(parameters) <= {name.id for name in names if isinstance(name.ctx, ast.Load)}
    assert any(isinstance(node, ast.Assert) for node in ast.walk(tree))


@every_notebook
def test_long_cells_and_plotting_are_folded(path):
    for cell in cells(path, "code"):
        # papermill needs all the parameters in one cell, however many they are.
        if not {*FOLDED, "parameters"} & set(cell.metadata.get("tags", [])):
            visible = CHECKS.split(cell.source)[0]
            lines = [line for line in visible.splitlines() if line.strip()]
            assert len(lines) <= 18 and "plt." not in visible, cell.source


@every_notebook
def test_figures_have_alt_text_a_caption_and_pinned_numbers(path):
    figures = 0
    for cell in cells(path, "code"):
        options, outputs = cell.metadata.get("mystnb", {}), shown(cell)
        picture = any("image/png" in data for data in outputs)
        if picture or any("bk-interactive" in data.get("text/html", "") for data in outputs):
            figures += 1
            assert len(outputs) == 1, f"the caption would be repeated:\n{cell.source}"
            assert options.get("figure", {}).get("caption"), cell.source
            if picture:
                assert options.get("image", {}).get("alt"), cell.source
                assert "bk.show(" in cell.source, cell.source
                assert any(PIN_TYPE in out.get("data", {}) for out in cell.outputs), cell.source
    assert figures or path not in TAUGHT
