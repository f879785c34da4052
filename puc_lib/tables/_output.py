"""The tables that a run hands back: the scores, and the rows for a new check sheet."""

import numpy as np
import pandas as pd

from puc_lib._common.cells import TEXT, column_key, fold, number_readings
from puc_lib._common.files import write_atomically
from puc_lib.tables._checks import Answers
from puc_lib.tables._folder import Folder
from puc_lib.tables._limits import MAX_COLUMNS
from puc_lib.tables._listing import Listing, combined
from puc_lib.tables._problem import Problem
from puc_lib.tables._reading import Sheet
from puc_lib.tables._sheet import as_workbook

FORMULA = tuple("=+-@＝＋－＠")  # how a cell starts that a spreadsheet would run


def as_written(table: Sheet, rows: pd.DataFrame) -> pd.DataFrame:
    """The table's cells or values under the file's own header, numbered from 0."""
    return rows.rename(columns=table.header).reset_index(drop=True)


def with_results(own: pd.DataFrame, problem: Problem, listing: Listing) -> pd.DataFrame:
    """The scored table with its score, rank and audit, in the place of any earlier ones."""
    ranks = pd.Series(np.arange(1, len(listing.order) + 1), listing.order, "Int64")
    results = pd.DataFrame({"score": listing.scores}).assign(rank=ranks)
    if listing.draws:
        stands_for = combined(listing.draws)
        results["audit"] = np.where(stands_for > 0, stands_for, np.nan)

    names = pd.Index([str(name).strip() for name in own])
    is_earlier = names.isin(problem.results)
    place = is_earlier.argmax() if is_earlier.any() else len(names)
    return _inserted(own.loc[:, ~is_earlier], place, results)


def _inserted(own: pd.DataFrame, place: int, ours: pd.DataFrame) -> pd.DataFrame:
    """A table with our columns in it. A column of its own with such a name is renamed."""
    taken = {column_key(str(name)) for name in own}
    header = []
    for name in own:
        if column_key(str(name)) in ours:
            while column_key(name) in taken:
                name = name.strip() + "_input"
            taken.add(column_key(name))
        header.append(name)
    table = own.set_axis(header, axis=1)
    for name in reversed(ours.columns):
        table.insert(place, name, ours[name].array)
    return table


def add_sheet(folder: Folder, problem: Problem, answers: Answers, listing: Listing) -> list[str]:
    """Write a sheet for the rows that need one. Return the sheets with rows still to check."""
    waiting = []
    sheet_rank = np.full(len(answers.left), np.nan)
    for sheet in folder.sheets:
        ranks = folder.by_row(sheet.entries["rank"])
        sheet_rank = np.fmin(sheet_rank, ranks)
        if np.isfinite(ranks[answers.left]).any():
            waiting.append(str(sheet.table.path))
    is_issued = np.isfinite(sheet_rank)

    # The top rows are counted, and not compared, so that a new seed or a new row adds no sheet.
    n_further = max(listing.wanted - np.sum(sheet_rank <= listing.wanted), 0)
    if listing.new_draw and answers.is_outdated and not answers.draws:
        n_further = np.sum(~is_issued[listing.order[: listing.top]])
    is_wanted = answers.drawn & ~is_issued
    is_wanted[listing.order[~is_issued[listing.order]][:n_further]] = True
    if listing.new_draw:
        is_wanted |= listing.new_draw.stands_for > 0
    places = np.flatnonzero(is_wanted[listing.order])
    if not len(places):
        return waiting

    rows = listing.order[places]
    key_columns = problem.key_columns[-1]
    keys = folder.keys(key_columns)[rows]
    audit = sum(draw.stands_for[rows] for draw in listing.draws)
    ours = pd.DataFrame({"found": "", "key": keys, "rank": places + 1, "audit": audit})
    own = problem.scored.cells.iloc[rows].drop(columns=problem.results)
    path = folder.free_path("checks", ".xlsx")
    # A sheet that is wider than the limit could not be read back.
    write_atomically(path, as_workbook(_inserted(own, 0, ours).iloc[:, : MAX_COLUMNS - 20]))

    if key_columns not in folder.state.key_columns:
        folder.state.key_columns.append(key_columns)
    if listing.new_draw:
        by_key = dict(zip(keys, listing.new_draw.stands_for[rows], strict=True))
        folder.state.draws.append((by_key, answers.size))
    return [*waiting, str(path)]


def as_csv(scores: pd.DataFrame) -> str:
    """The text of scores.csv."""
    safe = scores.copy()
    for name, cells in scores.select_dtypes(exclude="number").items():
        safe[name] = cells.map(_inert).astype(TEXT)
    safe = safe.rename(columns=_inert)
    text = safe.to_csv(index=False, float_format="%.6g", lineterminator="\r\n")
    return text if text.isascii() else "\ufeff" + text  # without the mark, Excel garbles UTF-8


def _inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not cell.lstrip().startswith(FORMULA) or not cell.strip(" -"):
        return cell
    return cell if number_readings(fold(cell)) else "'" + cell
