"""Write scores.csv and report.html, and never over anything that a person has typed.

A scores.csv shows its form by its last columns: ``score`` and ``rank`` in form 1, and ``audit`` as
well in form 2. Every form is read.
"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from puc_lib._common.cells import TEXT, column_key, fold, fold_cells, number_readings, quote
from puc_lib._common.files import write_atomically
from puc_lib.tables._commands import REPORT, SCORES, command
from puc_lib.tables._earlier import answer_columns, is_filled, typed_columns
from puc_lib.tables._problem import Problem
from puc_lib.tables._reading import Sheet, read_file

FORMULA = tuple("=+-@＝＋－＠")  # how a cell starts that a spreadsheet would run


def replaced_columns(problem: Problem) -> list[str]:
    """The scored table's results of an earlier run, which the new ones replace.

    A user's own score and rank may look the same, so there must be some other sign too.
    """
    table, earlier = problem.scored, problem.earlier
    has_checks = problem.checked is not None or problem.checked_target is not None
    is_ours = table.name == SCORES or "audit" in earlier or has_checks
    return earlier if earlier and (is_ours or (table.cells["rank"] == "").any()) else []


def with_results(own: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """A table with the results beside it. A column of its own with such a name is renamed."""
    taken, header = {column_key(str(name)) for name in own}, []
    for name in own:
        if column_key(str(name)) in results:
            while column_key(name) in taken:
                name = name.strip() + "_input"
            taken.add(column_key(name))
        header.append(name)
    return own.set_axis(header, axis=1).assign(**{k: results[k].array for k in results})


def check_folder(out: Path) -> None:
    """Refuse a folder that cannot take the results. Nothing is created."""
    out = out.resolve()
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, so it cannot hold the results. Choose a folder.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ValueError(f"Cannot write in {nearest}: {error.strerror}.") from error
    for path in (out / SCORES, out / REPORT):
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Move it, or write somewhere else.")


def check_nothing_is_lost(problem: Problem, options: dict[str, Any]) -> None:
    """Refuse to replace an input or a person's entries, unless the new scores.csv keeps them."""
    out, scored = Path(options["out"]).resolve(), problem.scored
    for table in filter(None, (problem.train, problem.target)):
        for path in (out / REPORT, out / SCORES):
            if table.path and path.exists() and path.samefile(table.path):
                if path.name == SCORES and table is scored and replaced_columns(problem):
                    return
                raise ValueError(f"{path} is an input and would be lost. Choose another folder.")
    if not (out / SCORES).exists():
        return
    try:
        old = read_file(out / SCORES, ["score", "rank", *scored.header], [])
    except ValueError as error:
        raise ValueError(f"{out / SCORES} may hold your work. Move it first. {error}") from error
    typed = typed_columns(old, scored, problem.label if problem.target is None else None)
    lost = [k for k in typed if k not in problem.kinds and _entries(old, k) - _entries(scored, k)]
    if lost:
        answers = [k for k in answer_columns(old, lost) if k != problem.label]
        checked = answers[-1] if answers else options.get("checked")
        raise ValueError(
            f"{out / SCORES} has entries in column {quote(lost[0])} that this run would erase. To "
            f"start afresh, choose another --out. To keep them, score that file:"
            + command(options, again=True, checked=checked, audit=options.get("audit")).rstrip()
        )


def _entries(table: Sheet, name: str) -> Counter:
    cells = table.cells[name][is_filled(table.cells[name])] if name in table.header else None
    return Counter([] if cells is None else fold_cells(cells.str.lstrip("'")))


def write_results(out: Path, scores: pd.DataFrame, report: str) -> None:
    """Replace each file in one step. An old report is not left beside new scores."""
    write_atomically(out / SCORES, _csv(scores))
    try:
        write_atomically(out / REPORT, report)
    except BaseException:
        (out / REPORT).unlink(missing_ok=True)
        raise


def _csv(scores: pd.DataFrame) -> str:
    safe = scores.apply(lambda x: x if x.dtype.kind in "fi" else x.map(_inert).astype(TEXT))
    safe = safe.rename(columns=_inert)
    text = safe.to_csv(index=False, float_format="%.6g", lineterminator="\r\n")
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles UTF-8


def _inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not cell.lstrip().startswith(FORMULA) or not cell.strip(" -"):
        return cell
    return cell if number_readings(fold(cell)) else "'" + cell
