"""The book's pages, and small notebooks made for a test."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml

from bookkit.outputs import PIN_TYPE
from tools.chapters import LEDGER, ROOT, chapters

CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [CONTENTS["root"]] + [
    entry["file"] for part in CONTENTS["parts"] for entry in part["chapters"]
]
(APPENDICES,) = [
    [Path(entry["file"]).name for entry in part["chapters"]]
    for part in CONTENTS["parts"]
    if part["caption"] == "Appendices"
]
TAUGHT = [path for path in chapters() if path.stem not in (LEDGER, *APPENDICES)]

every_notebook = pytest.mark.parametrize("path", chapters(), ids=lambda path: path.stem)
every_chapter = pytest.mark.parametrize("path", TAUGHT, ids=lambda path: path.stem)


def cells(path: Path, kind: str) -> list[nbformat.NotebookNode]:
    notebook = nbformat.v4.reads_json(path.read_text("utf-8"))  # `read` would validate it each time
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def shown(cell: nbformat.NotebookNode) -> list[dict]:
    """A cell's rich outputs, without the glued and the pinned values."""
    rich = [out for out in cell.outputs if "data" in out and "scrapbook" not in out.metadata]
    return [out.data for out in rich if PIN_TYPE not in out.data]


def write_notebook(path: Path, parameters: str, *sources: str) -> Path:
    first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
    rest = map(nbformat.v4.new_code_cell, sources)
    nbformat.write(nbformat.v4.new_notebook(cells=[first, *rest]), path)
    return path


def nbval(path: Path, *import_first: Path, options: str = "") -> subprocess.CompletedProcess:
    """Check a notebook as `make nbval` does."""
    folders = os.pathsep.join(map(str, [*import_first, ROOT / "notebooks"]))
    words = f"-m pytest --nbval --nbval-current-env --color=no {options}".split()
    return subprocess.run(
        [sys.executable, *words, path.name],
        cwd=path.parent,
        env={**os.environ, "PYTHONPATH": folders},
        capture_output=True,
        text=True,
    )


PYTHON, SHELL = ("python", "pycon"), ("sh", "bash", "console")


def blocks(page, languages):
    found = re.findall(r"^(`{3,})(\S*)[^\n]*\n(.*?)^\1$", page.read_text("utf-8"), re.S | re.M)
    return [code for _, language, code in found if language in languages]


def commands(page):
    """Each command as a list of words. In a block with prompts, the other lines are output."""
    for block in blocks(page, SHELL):
        lines = block.replace("\\\n", " ").splitlines()
        prompted = [line[2:] for line in lines if line.startswith("$ ")]
        yield from filter(None, (shlex.split(line, comments=True) for line in prompted or lines))
