"""Put two files together as one learning problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from puc_lib.tables import _limits as limits
from puc_lib.tables._columns import Column, type_columns
from puc_lib.tables._features import encode
from puc_lib.tables._labels import read_labels
from puc_lib.tables._reading import Table, read_table
from puc_lib.tables._values import column_key, quote

DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass
class Problem:
    """What the estimators are given, where it came from, and what was assumed on the way."""

    train: Table
    target: Table
    X: pd.DataFrame
    y: np.ndarray
    X_target: pd.DataFrame
    columns: pd.DataFrame  # one row for each column of the files: how it was used
    notes: list[str]


def load_problem(
    train_path: str | Path,
    target_path: str | Path,
    label: str,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    positive: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
) -> Problem:
    """Read both files. The arguments are the options of ``puc score``."""
    notes: list[str] = []
    if len(sheets) > 2:
        raise ValueError("Give --sheet at most twice: for the training file, then the target.")
    first, last = (sheets[0], sheets[-1]) if sheets else (None, None)
    train = read_table(Path(train_path), [label], notes, encoding, first)
    label = train.find(label)
    expected = [name for key, name in train.header.items() if key != label]
    if not expected:
        raise ValueError(f"{train.name} has no column but the label.")
    target = read_table(Path(target_path), expected, notes, encoding, last)
    y = read_labels(train, label, positive, notes)
    if len(target.cells) < limits.MIN_ROWS:
        raise ValueError(
            f"{target.name} has {len(target.cells)} rows, and at least {limits.MIN_ROWS} are "
            "needed to see how it differs from the training file."
        )

    names = {key: name.strip() or key for key, name in (target.header | train.header).items()}
    unused = {key: f"only in {train.name}" for key in names if key not in target.header}
    unused |= {key: f"only in {target.name}" for key in names if key not in train.header}
    unused |= dict.fromkeys(_find(ignore, names, train), "ignored on request")
    unused[label] = "the label"
    kept = _find(keep, names, train)
    for key in kept:
        if key in unused:
            raise ValueError(f"Column {quote(names[key])} cannot be kept: it is {unused[key]}.")
    shared = sorted(set(names) - set(unused))  # so that the order in the files does not matter
    mark = DECIMAL_MARKS[decimal] if decimal else None
    typed = type_columns((train, target), shared, notes, mark, date_order, kept)
    columns = dict(zip(shared, typed, strict=True))
    columns |= {key: Column(names[key], "unused", reason=why) for key, why in unused.items()}

    rows = pd.concat([train.cells[[]], target.cells[[]]], keys=[0, 1]).index
    features: dict[str, np.ndarray] = {}
    summary = {}
    for key, column in columns.items():
        encoded = encode(column, rows, notes)
        features |= encoded
        what, remedy = "Rows times features come to {}", "Use fewer rows, or --ignore columns."
        limits.check_limit(len(features) * len(rows), limits.MAX_VALUES, what, remedy)
        use = column.kind if encoded else f"not used: {column.reason or 'too little variation'}"
        summary[key] = (column.name, use, len(encoded))
        if column.reason.startswith(("looks like", "empty", f"only in {train.name}")):
            remedy = " If it is not one, use --keep." if "an id" in column.reason else ""
            notes.append(f"Column {quote(column.name)} was not used ({column.reason}).{remedy}")
    table = pd.DataFrame([summary[key] for key in names], columns=["column", "read as", "features"])
    if not features:
        reasons = "; ".join(f"{quote(name)} is {use}" for name, use, _ in table.values[:8])
        raise ValueError(f"No column is left to learn from: {reasons}.")
    matrix = pd.DataFrame(features)
    X, X_target = matrix[: len(y)], matrix[len(y) :].reset_index(drop=True)
    notes += [
        f"{quote(name)} alone tells labelled from unlabelled rows almost perfectly. If it records "
        "the labelling and not the case, leave its column out with --ignore."
        for name in _leaks(X, y)[:3]
    ]
    return Problem(train, target, X, y, X_target, table, list(dict.fromkeys(notes)))


def _find(given: Sequence[str], names: dict[str, str], train: Table) -> list[str]:
    """The keys of the columns that an option names, one at a time or separated by commas."""
    parts = [
        p for name in given for p in ([name] if column_key(name) in names else name.split(","))
    ]
    return [column_key(part) if column_key(part) in names else train.find(part) for part in parts]


def _leaks(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """The features whose AUC for the label is nearly 0 or 1."""
    aucs = {name: (X[name].rank()[y == 1].mean() - (y.sum() + 1) / 2) / (1 - y).sum() for name in X}
    return [name for name, auc in aucs.items() if abs(auc - 0.5) > 0.48]
