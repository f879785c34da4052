"""Write scores.csv and report.html."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from puc_lib._files import write_atomically
from puc_lib.tables._analysis import Analysis
from puc_lib.tables._reading import Table
from puc_lib.tables._report import render_report
from puc_lib.tables._values import column_key, fold, number_readings

SCORES, REPORT = "scores.csv", "report.html"


def check_destination(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse a folder that cannot take the results, or where they would replace an input."""
    out = out.resolve()
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, so it cannot hold the results. Choose a folder.")
    for source in inputs:
        for path in (out / SCORES, out / REPORT):
            if path.is_dir():
                raise ValueError(f"{path} is a folder. Move it, or write somewhere else.")
            if path.exists() and source.exists() and path.samefile(source):
                raise ValueError(f"{path} is an input and would be lost. Choose another folder.")


def write_results(analysis: Analysis, out: Path) -> None:
    """Write both files. Neither is touched until both are ready."""
    problem = analysis.problem
    check_destination(out, (problem.train.path, problem.target.path))
    scores = scores_csv(problem.target, analysis.scores, analysis.ranks)
    report = render_report(analysis)
    write_atomically(out / SCORES, scores)
    write_atomically(out / REPORT, report)


def scores_csv(target: Table, scores: np.ndarray, ranks: np.ndarray) -> str:
    """The target's rows in their own order and spelling, each with its score and rank."""
    header = []
    for key, name in target.header.items():
        if key in ("score", "rank"):
            while column_key(name) in target.header:
                name = name.strip() + "_input"
        header.append(name)
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow([*map(_inert, header), "score", "rank"])
    for cells, score, rank in zip(target.cells.values, scores, ranks, strict=True):
        writer.writerow([*map(_inert, cells), f"{score:.6g}", rank])
    text = buffer.getvalue()
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles UTF-8


def _inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or not cell.strip(" -"):
        return cell
    return cell if number_readings(fold(cell)) else "'" + cell
