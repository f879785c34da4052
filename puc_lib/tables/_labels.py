"""Tell the labelled positives from the unlabelled rows."""

import numpy as np

from puc_lib.tables._limits import MIN_ROWS
from puc_lib.tables._reading import Table
from puc_lib.tables._values import MISSING, NO, YES, fold, number_readings, quote

POSITIVE = YES | {"1", "t", "p", "pos", "positive", "x", "✓", "✔", "labelled", "labeled"}
NEGATIVE = NO | {"0", "-1", "f", "neg", "negative"}
UNLABELLED = MISSING | {"u", "unlabelled", "unlabeled", "unknown", "none"}


def _spelling(text: str) -> str:
    readings = number_readings(fold(text))
    return f"{next(iter(readings.values())) + 0:.15g}" if readings else fold(text)


def read_labels(table: Table, column: str, positive: str | None, notes: list[str]) -> np.ndarray:
    """1 for each labelled positive and 0 for every other row."""
    written = table.cells[column]
    labels = written.map({text: _spelling(text) for text in written.unique()})
    seen, name = set(labels), quote(table.header[column])
    listed = ", ".join(map(quote, written[~labels.duplicated()].iloc[:8]))
    unknown = seen - POSITIVE - NEGATIVE - UNLABELLED
    if positive is not None:
        positives = {_spelling(positive)}
        if not unknown and positives <= POSITIVE:
            positives = POSITIVE
    elif len(unknown) == 1 and seen - unknown <= UNLABELLED:
        positives = unknown
        notes.append(f"The only label in {name}, {quote(min(unknown))}, was taken as positive.")
    elif unknown:
        line = labels.index[labels.isin(unknown)][0]
        raise ValueError(
            f"Cannot tell whether {table.where(column, line)} marks a positive. The column holds "
            f"{listed}. Correct it, or name the positive label with --positive."
        )
    else:
        positives = POSITIVE
    if seen & NEGATIVE - positives and len(seen & NEGATIVE | {""} & seen) > 1:
        notes.append(
            f"Column {name} holds {listed}. Every row that is not positive counts as unlabelled; "
            "confirmed negatives get no special use."
        )
    y = labels.isin(positives).to_numpy(dtype=int)
    for count, kind in ((y.sum(), "labelled positives"), ((1 - y).sum(), "unlabelled rows")):
        if count < MIN_ROWS:
            raise ValueError(
                f"{table.name} has {count or 'no'} {kind}, and at least {MIN_ROWS} are needed. "
                f"Column {name} holds {listed}."
            )
    return y
