"""Tell the rows of data from what people put around them: titles, units, totals and notes.

A row is kept when in doubt, since a stray total in a ranking costs less than a lost row.
"""

import re
from datetime import datetime, time

import numpy as np
import pandas as pd
import pyarrow as pa

from puc_lib._common.cells import (
    MISSING,
    POSITIVE,
    TEXT,
    UNKNOWN,
    column_key,
    fold_cells,
    read_numbers,
)

HEADER_WITHIN = 50  # rows
FULL_ROW = 0.6  # of the fullest row's cells; a title has fewer
SUM = r"(grand |sub-?)?totals?|sum|(zwischen)?summe|gesamt|(sub)?totaal|totale|sous-total"
LONGEST_NAME = 60  # characters of a total's name; a longer cell is prose
RULE = r"[-–—=:_+`]*"  # as under a header, or around a block of code


def as_text(values: pd.DataFrame) -> pd.DataFrame:
    """Stored values as a person is shown them."""
    return values.apply(_column_text).fillna("")


def _column_text(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "iuf":
        return pd.Series(pa.array(values).cast(pa.large_string()), values.index, TEXT)
    return values.astype(object).map(_cell_text, na_action="ignore").astype(TEXT)


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    return str(value)


def find_header(cells: pd.DataFrame, wanted: set[str]) -> tuple[int, int]:
    """Find the first full row with the most wanted names. Give how many it has, and its place."""
    rows = []
    for row in cells[:HEADER_WITHIN].to_numpy():
        rows.append([column_key(cell) for cell in row if cell.strip()])
    if not rows:
        return -1, 0
    full = max(1, FULL_ROW * max(map(len, rows)))
    merits = [(len(wanted.intersection(row)), len(row) > full) for row in rows]
    best = max(merits)
    return best[0], merits.index(best)


def stripped(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.apply(lambda column: column.str.strip())


def other_lines(cells: pd.DataFrame, titles: list[str], label: str) -> pd.Index:
    """The lines below the header that cannot be data. One with a mark always can."""
    rows = stripped(cells)
    is_header = (rows == [title.strip() for title in titles]).all(axis=1)
    rows = rows[~is_header]
    lines = _totals(rows)
    if len(rows) > 1:
        lines = lines.union(_units(rows) + _foot(rows.drop(lines)))
    for place, title in enumerate(titles):
        if len(lines) and column_key(label) and column_key(title) == column_key(label):
            labels = fold_cells(rows[place])
            recurs = labels.duplicated(keep=False) & ~labels.isin(MISSING)
            is_label = labels.isin(POSITIVE) | recurs
            lines = lines.difference(rows.index[is_label])
    return lines.union(cells.index[is_header])


def _entries(rows: pd.DataFrame, line: int) -> tuple[pd.Series, pd.Series]:
    """A row's filled cells, folded, and whether another row has the same in each column."""
    cells = fold_cells(rows.loc[line])
    recurs = (rows == rows.loc[line]).sum() > 1
    is_filled = ~cells.isin(MISSING)
    return cells[is_filled], recurs[is_filled]


def _units(rows: pd.DataFrame) -> list[int]:
    """The first line, if it is a rule, or has only words of its own and each above numbers."""
    line = rows.index[0]
    cells, recurs = _entries(rows, line)
    below = rows[1:21][cells.index].replace("", None)
    above_numbers = below.apply(lambda column: column.str.contains(r"\d").all())
    like_data = recurs | cells.isin(UNKNOWN) | cells.str.contains(r"\b\d|\d\d")
    are_units = len(cells) and above_numbers.all() and not like_data.any()
    return [line] if are_units or re.fullmatch(RULE, "".join(rows.loc[line])) else []


def _totals(rows: pd.DataFrame) -> pd.Index:
    """The lines that say "total" and add up all the rows, or those since the last such line.

    The word may be a category, so most of the lines that have it must add up.
    """
    words = pd.Series("", rows.index, TEXT)
    for _, column in rows.items():
        says_total = column.str.fullmatch(rf"(.+ )?({SUM})([: ].*)?", case=False)
        words = words.mask(says_total & (column.str.len() < LONGEST_NAME), column)
    named = (words != "").astype(bool)
    if not named.any():
        return rows.index[named]
    numbers = pd.concat([read_numbers(rows[k]) for k in rows], axis=1, ignore_index=True)
    numbers = numbers.reindex(rows.index)
    terms = numbers.mask(named, axis=0)
    blocks = terms.groupby(named.cumsum() - named)
    is_sum = np.isclose(numbers, blocks.transform("sum"), 1e-3)
    is_sum |= np.isclose(numbers, terms.sum(), 1e-3)
    # A flag equals the sum of some flags by chance, so a total must exceed each of its terms.
    is_sum &= numbers > blocks.transform("max").fillna(0)
    adds_up = named & (is_sum.sum(axis=1) / numbers.count(axis=1) >= 0.5)
    return rows.index[adds_up & (adds_up.groupby(words).transform("mean") > 0.5)]


def _foot(rows: pd.DataFrame) -> list[int]:
    """The last lines, while each is a rule, a summary with gaps, or a sentence on its own."""
    lines = []
    for line in rows.index[:-HEADER_WITHIN:-1]:
        cells, recurs = _entries(rows, line)
        if cells.empty or recurs.iloc[0]:
            break
        first = cells.iloc[0]
        is_summary = (
            re.fullmatch(rf"({SUM}|average|mean):?", first)
            and len(read_numbers(cells)) == len(cells) - 1 < rows.shape[1] - 1
        )
        # A long name is no sentence if the full rows above have names nearly as long.
        above = rows.tail(1000).loc[lambda rows: rows.ne("").sum(axis=1) > 1, cells.index[0]]
        most_spaces = max(above.drop(line, errors="ignore").str.count(" "), default=np.inf)
        is_note = cells.nunique() == 1 and rows.shape[1] > 2 and first.count(" ") > most_spaces + 1
        if not (is_summary or is_note or re.fullmatch(RULE, "".join(cells))):
            break
        lines.append(line)
    return lines
