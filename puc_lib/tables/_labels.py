"""Read the columns that say what is known of a row: its label, its check and its group."""

import numpy as np
import pandas as pd

from puc_lib._common.cells import (
    MISSING,
    NEGATIVE,
    POSITIVE,
    UNLABELLED,
    fold,
    fold_cells,
    number_readings,
    quote,
)
from puc_lib.tables._limits import MIN_ROWS
from puc_lib.tables._reading import Sheet

FOUND = POSITIVE - {"x"} | {"hit", "found", "confirmed", "✅"}
NOT_FOUND = NEGATIVE | {"miss", "not found", "✗", "✘", "❌"}
NOT_CHECKED = UNLABELLED | {"unchecked", "not checked", "pending", "todo", "to do", "unsure"}


def _spelling(text: str) -> str:
    """The form in which labels are compared, so that "+1", "1.0" and " 1" are one label."""
    folded = fold(text)
    numbers = list(number_readings(folded).values())
    return f"{numbers[0] + 0:.15g}" if numbers else folded  # adding 0 turns -0 into 0


def _spellings(written: pd.Series) -> pd.Series:
    return written.map({text: _spelling(text) for text in written.unique()})


def read_labels(table: Sheet, column: str, positive: str | None, notes: list[str]) -> np.ndarray:
    """1 for each marked row, and 0 for every other."""
    labels = _spellings(table.cells[column])
    seen = set(labels.unique())
    unknown = seen - POSITIVE - NEGATIVE - UNLABELLED
    examples = ", ".join(map(quote, table.cells[column][~labels.duplicated()].iloc[:8]))
    contents = f"Column {quote(column)} holds {examples}."

    positives = POSITIVE
    if positive == "any" and positive not in seen:
        positives = POSITIVE | unknown
    elif positive is not None:
        if unknown or _spelling(positive) not in POSITIVE:
            positives = {_spelling(positive)}
    elif len(unknown) == 1 and seen - unknown <= UNLABELLED:
        positives = unknown
        notes.append(f"{contents} The only label, {quote(min(unknown))}, was taken as positive.")
    elif unknown:
        raise ValueError(
            f"Cannot tell whether {table.where(column, labels.isin(unknown).idxmax())} marks a "
            f"positive. {contents} Correct it, name the positive label with --positive, or give "
            "--positive any if every entry marks one."
        )
    if "" in seen and seen & (NEGATIVE - positives):
        notes.append(
            f"{contents} Every row that is not positive counts as unlabelled. To use rows that "
            "you have checked, enter them in a column of their own for --checked."
        )

    y = labels.isin(positives).to_numpy(dtype=int)
    for count, kind in ((y.sum(), "labelled positives"), ((1 - y).sum(), "unlabelled rows")):
        if count < MIN_ROWS:
            raise ValueError(
                f"{table.name} has {count or 'no'} {kind}, and at least {MIN_ROWS} are needed. "
                f"{contents}"
            )
    return y


def read_answers(table: Sheet, column: str, positive: str) -> np.ndarray:
    """1 for a hit, 0 for a miss, and NaN where nobody looked or the table has no such column."""
    if column not in table.header:
        return np.full(len(table.cells), np.nan)
    answers = _spellings(table.cells[column])
    meanings = dict.fromkeys(FOUND | {_spelling(positive)}, 1.0)
    meanings |= dict.fromkeys(NOT_FOUND, 0.0) | dict.fromkeys(NOT_CHECKED, np.nan)
    if answers.isin(["✓", "✔"]).any():  # beside ticks, an x is a cross
        meanings["x"] = 0.0
    is_understood = answers.isin(list(meanings))
    if not is_understood.all():
        raise ValueError(
            f"Cannot tell what the check {table.where(column, is_understood.idxmin())} found. "
            "Write yes for a positive and no for a negative, and leave the other rows blank."
        )
    return answers.map(meanings).to_numpy(float)


def read_groups(table: Sheet, column: str) -> np.ndarray:
    """A number for each group of rows. A row with no entry is a group of its own."""
    cells = fold_cells(table.cells[column])
    codes, _ = pd.factorize(cells)
    own_codes = -1 - np.arange(len(codes))
    return pd.factorize(np.where(cells.isin(MISSING), own_codes, codes))[0]
