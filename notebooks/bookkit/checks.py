"""Let a chapter finish when it is run with other parameters than the book's.

The code under a line ``# Checks`` asserts the chapter's conclusions. With the book's parameters a
failure there is a fault, and stops the run. With others, such as three trials in place of forty, it
only means that this run cannot confirm the conclusion. The run then says so, and goes on.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any

import nbformat
from IPython.display import display

from .claims import Verdict

UNCONFIRMED_TYPE = "application/vnd.puc.unconfirmed.v1+json"
NOTEBOOKS = Path(__file__).resolve().parents[1]
GUARD = "_bookkit_guard"  # the name by which a rewritten cell reaches Lenient.guard


def overridden(shell: Any) -> bool:
    """Say whether papermill has changed a value that the chapter's first cell set."""
    cells = shell.user_ns["In"][1:]
    if len(cells) < 2 or not cells[1].startswith("# Parameters\n"):
        return False
    own: dict[str, Any] = {}
    exec(cells[0], {}, own)
    return any(shell.user_ns[name] != value for name, value in own.items())


def relax(shell: Any) -> None:
    """From the next cell on, report a failed check instead of stopping at it."""
    lenient = Lenient(shell)
    shell.user_ns[GUARD] = lenient.guard
    shell.events.register("pre_run_cell", lenient.read_cell)
    shell.ast_transformers.append(lenient)


class Lenient(ast.NodeTransformer):
    """Puts each statement under ``# Checks``, and each assert within one, inside `guard`."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.cell = ""
        self.noted: set[str] = set()

    def read_cell(self, info: Any) -> None:
        """Keep the text of the cell that is about to run, since its tree has no comments."""
        self.cell = info.raw_cell

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """Rewrite a cell. The code that a reader sees is left as it is."""
        lines = self.cell.splitlines()
        if "# Checks" not in lines:
            return node
        start = lines.index("# Checks") + 1
        for place, statement in enumerate(node.body):
            if statement.lineno > start:
                check = _summary(statement)
                node.body[place] = _guarded(self.generic_visit(statement), check)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """Guard an assert inside a loop, so that the loop goes on."""
        return _guarded(node, _summary(node))

    @contextmanager
    def guard(self, check: str) -> Iterator[None]:
        """Turn a failure into a note, in the notebook and in the terminal."""
        try:
            yield
        except AssertionError:
            self._note(f"does not confirm {self._conclusion(check)}")
        except Exception as error:  # such as an interval from a single trial
            self._note(f"could not compute `{shorten(check, 80)}`: {error}")

    def _conclusion(self, check: str) -> str:
        """Name what an assert is about. A claim has a sentence, and any other has only its code."""
        verdict = self.shell.user_ns.get("verdict")
        if check.startswith("verdict ==") and isinstance(verdict, Verdict):
            return f"the book's verdict on “{verdict.statement}”"
        return f"that `{check}`"

    def _note(self, outcome: str) -> None:
        text = f"Under “{_heading_above(self.cell)}”, this run {outcome}"
        if text in self.noted:  # an assert in a loop can fail many times
            return
        self.noted.add(text)
        shown = {"text/markdown": f"> **Not checked.** {text}", "text/plain": text}
        display({UNCONFIRMED_TYPE: {"text": text}, **shown}, raw=True)
        self.shell.kernel.log.warning(text)


def _summary(statement: ast.stmt) -> str:
    """Return an assert's condition, or the first line of any other statement."""
    shown = statement.test if isinstance(statement, ast.Assert) else statement
    return ast.unparse(shown).splitlines()[0]


def _guarded(statement: Any, check: str) -> ast.stmt:
    guard = ast.Call(ast.Name(GUARD, ast.Load()), [ast.Constant(check)], [])
    return ast.copy_location(ast.With([ast.withitem(guard)], [statement]), statement)


def _heading_above(source: str) -> str:
    """Find a cell in the chapters, and return the title of its section."""
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        titles = [path.stem]
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "markdown":
                titles += re.findall(r"^#+ (.+)", cell.source, re.MULTILINE)
            elif cell.source == source:
                return titles[-1]
    return "Checks"
