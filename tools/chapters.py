"""Run chapters with papermill: ``python -m tools.chapters [NAME ...] [-p PARAMETER VALUE]``.

A plain run refreshes notebooks/NAME.ipynb, and leaves it byte for byte as it was if nothing
changed. A run with parameters, and a run that fails, go to _build/runs/NAME.ipynb instead. A run
with parameters goes on past a failed check, and lists the conclusions that it could not confirm.
"""

import argparse
import ast
import logging
import os
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from traitlets.config import Config

from puc_lib._common.files import write_atomically
from tools.scrub import keep_unchanged_pictures, scrub

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = ROOT / "notebooks"
RUNS = ROOT / "_build" / "runs"
LEDGER = "claims"  # reads the other chapters' outputs, so it runs after them
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
UNCONFIRMED_TYPE = "application/vnd.puc.unconfirmed.v1+json"  # written by bookkit.checks


class ChapterError(Exception):
    """A chapter cannot be run as asked, or its run failed."""


def chapters() -> list[Path]:
    """Return every chapter's notebook."""
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def defaults(path: Path) -> dict[str, Any]:
    """Return the values that a notebook's parameters cell sets."""
    cells = nbformat.read(path, as_version=4).cells
    tagged = [cell for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    if len(tagged) != 1:
        raise ChapterError(f"{path.stem} needs one cell tagged 'parameters', not {len(tagged)}.")
    values = {}
    for statement in ast.parse(tagged[0].source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                try:
                    values[name] = ast.literal_eval(value or "")
                    continue
                except ValueError:
                    pass
        raise ChapterError(f"{path.stem}: {ast.unparse(statement)!r} is not NAME = constant.")
    return values


def parse_parameters(path: Path, given: Mapping[str, str]) -> dict[str, Any]:
    """Turn command-line text into values. papermill alone only warns about a misspelt name."""
    known = defaults(path) if given else {}
    values = {}
    for name, text in given.items():
        if name not in known:
            raise ChapterError(
                f"{path.stem} has no parameter {name!r}. It has: {', '.join(known)}."
            )
        default = known[name]
        try:
            value = text if isinstance(default, str) else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            value = text
        kinds = {float: (float, int), list: (list, tuple), tuple: (list, tuple)}
        if default is not None and type(value) not in kinds.get(type(default), (type(default),)):
            raise ChapterError(f"{name} takes a value like {default!r}, not {text!r}.")
        values[name] = value
    return values


def run(path: Path, parameters: Mapping[str, Any] | None = None, runs: Path = RUNS) -> Path:
    """Execute one notebook in its own folder, and return the file that holds the result."""
    os.environ.update(ONE_THREAD)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    runs.mkdir(parents=True, exist_ok=True)
    scratch = runs / path.name
    try:
        with TemporaryDirectory() as sockets:
            # Local sockets where there are any: kernels started together can race for a TCP port.
            kernel = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
            notebook = papermill.execute_notebook(
                path,
                scratch,
                parameters=dict(parameters or {}),
                kernel_name="python3",
                language="python",
                cwd=path.parent,
                progress_bar=False,
                request_save_on_cell_execute=False,
                config=Config(KernelManager=kernel),
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
    except papermill.PapermillExecutionError as error:
        raise ChapterError(f"{path.stem} failed; the run is in {scratch}.{error}") from None
    scrub(notebook)
    if parameters:
        write_atomically(scratch, nbformat.writes(notebook) + "\n")
        return scratch

    warnings = [
        f"cell {number}: {output.text}"
        for number, cell in enumerate(notebook.cells)
        for output in cell.get("outputs", [])
        if output.get("name") == "stderr"
    ]
    if warnings:
        raise ChapterError(
            f"{path.stem} wrote a warning; the run is in {scratch}.\n" + "\n".join(warnings)
        )
    keep_unchanged_pictures(notebook, nbformat.read(path, as_version=4))
    text = nbformat.writes(notebook) + "\n"
    if text != path.read_text(encoding="utf-8"):
        write_atomically(path, text)
    scratch.unlink()
    return path


def unconfirmed(path: Path) -> list[str]:
    """Return what a finished run says of the checks that failed under its parameters."""
    cells = nbformat.read(path, as_version=4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    return [data[UNCONFIRMED_TYPE]["text"] for data in shown if UNCONFIRMED_TYPE in data]


def report(path: Path, parameters: Mapping[str, Any]) -> bool:
    """Run one chapter, print how it went, and say whether it passed."""
    started = time.perf_counter()
    try:
        result = run(path, parameters, RUNS)
    except ChapterError as error:
        print(error, file=sys.stderr, flush=True)
        return False
    print(f"{result.relative_to(ROOT)} ({time.perf_counter() - started:.0f} s)", flush=True)
    for note in unconfirmed(result):
        print(f"  {note}", flush=True)
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="python -m tools.chapters", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="chapters to run (default: all)")
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("PARAMETER", "VALUE"),
        help="override a value of the parameters cell; may be repeated",
    )
    options = parser.parse_args(arguments)
    available = {path.stem: path for path in chapters()}
    everything = [name for name in available if name != LEDGER or not options.parameters]
    names = [Path(name).stem for name in options.names] or everything
    for name in names:
        if name not in available:
            parser.error(f"there is no chapter {name!r}. The chapters are: {', '.join(available)}.")
    try:
        jobs = {name: parse_parameters(available[name], dict(options.parameters)) for name in names}
    except ChapterError as error:
        parser.error(str(error))

    others = [name for name in jobs if name != LEDGER]
    with ProcessPoolExecutor(2 if len(others) > 1 else 1) as pool:
        passed = all(list(pool.map(report, map(available.get, others), map(jobs.get, others))))
    if passed and LEDGER in jobs:
        passed = report(available[LEDGER], jobs[LEDGER])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
