"""Put one or two tables together as one learning problem."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import stats

from puc_lib._common.cells import column_key, fold, quote
from puc_lib._common.encoder import KINDS, ColumnWarning, TableEncoder
from puc_lib._common.inputs import as_table, check_choice
from puc_lib.tables import _limits as limits
from puc_lib.tables._columns import TYPES, Column, settle_columns
from puc_lib.tables._commands import listed
from puc_lib.tables._earlier import remarks, result_columns
from puc_lib.tables._labels import read_checks, read_groups, read_labels
from puc_lib.tables._reading import Sheet, match_column, no_such_column, read_file, read_frame

Source: TypeAlias = str | Path | pd.DataFrame

DECIMAL_MARKS = {"point": ".", "comma": ","}
LEAK_AUC = 0.98  # hidden positives keep an honest feature well below this


class Problem:
    """What the estimators are given, where it came from, and what was assumed on the way.

    The ``options`` are the keywords of ``score_table``. Only those on reading matter here.
    """

    def __init__(self, train: Source, target: Source | None, label: str, **options: Any) -> None:
        decimal, date_order = options.get("decimal"), options.get("date_order")
        check_choice("--decimal", decimal or "point", list(DECIMAL_MARKS))
        check_choice("--date-order", date_order or "dmy", ["dmy", "mdy"])
        self.notes: list[str] = []
        sources = [train] if target is None else [train, target]
        self.tables = _read([*map(as_table, sources)], str(label), self.notes, options)
        self.train, self.scored = self.tables[0], self.tables[-1]
        self.target = None if target is None else self.scored
        self._names = [*(self.train.header | self.scored.header)]

        self.label = self._find(label, self.train.header)
        self._unused = self._read_what_is_known(options)  # with the reason for each column
        columns = self._survey(options)
        settle_columns(columns, {DECIMAL_MARKS.get(decimal or ""), date_order})
        self._encode(columns)
        self.notes = list(dict.fromkeys(self.notes))

    @property
    def same(self) -> bool:
        """Whether the target holds the very rows of the training table."""
        return self.target is not None and self.frame.equals(self.frame_scored)

    def describe(self) -> str:
        """How each column was read, with a line for each way."""
        uses = self.columns.groupby("read as", sort=False)["column"]
        return "\n".join(f"  {use}: {', '.join(map(quote, names))}" for use, names in uses)

    def _find(self, name: str, among: Collection[str] = ()) -> str:
        """The column that the user means, who may spell it loosely."""
        if (found := match_column(str(name), among := among or self._names)) is None:
            raise ValueError(no_such_column(self.train.name, [str(name)], [*among]))
        return found

    def _find_all(self, given: Any) -> list[str]:
        lists = ([x] if match_column(x, self._names) else x.split(",") for x in listed(given))
        return [self._find(name) for names in lists for name in names]

    def _read_what_is_known(self, options: dict[str, Any]) -> dict[str, str]:
        """Read the label, the checks and the groups, and say which column is which."""
        checked, group, positive = map(options.get, ("checked", "group", "positive"))
        checked = checked and self._find(checked)
        group = group and self._find(group, self.train.header)
        if (label := self.label) in (checked, group):
            raise ValueError(
                f"Column {quote(label)} is the label. Checks and groups need their own."
            )
        positive = None if positive is None else str(positive)
        self.y = read_labels(self.train, label, positive, self.notes)
        self.positive = self.train.cells[label][self.y == 1].mode()[0].strip()  # as it is written
        # Each is None, or has 1, 0, or NaN where nobody looked.
        checks = [*read_checks(self.tables, checked, self.positive, self.y), None]
        self.checked, self.checked_target = checks[:2]
        self.groups = read_groups(self.train, group) if group else None
        return {checked or "": "the checks", group or "": "the groups", label: "the label"}

    def _survey(self, options: dict[str, Any]) -> list[Column]:
        """The columns that may give features, in an order that no file's own can change."""
        stated = {self._find(name): kind for name, kind in (options.get("types") or {}).items()}
        for name, kind in stated.items():
            check_choice(f"The type of {quote(name)}", kind, TYPES)
        kept = [*self._find_all(options.get("keep")), *(k for k in stated if stated[k] != "id")]
        earlier = [[] if "score" in kept else result_columns(table) for table in self.tables]
        self.earlier = earlier[-1]  # the results that a run left in the table to score
        noted = remarks(self.train, self.y == 1, self.checked) if earlier[0] else []
        unused = dict.fromkeys(earlier[0] + earlier[-1], "the result of an earlier run")
        unused |= {name: "filled in while checking" for name in noted if name not in kept}
        unused |= dict.fromkeys(self._find_all(options.get("ignore")), "ignored on request")
        unused |= {name: "an id, as stated" for name in stated if stated[name] == "id"}
        self._unused = unused = unused | self._unused

        gaps = [entry.rpartition("=") for entry in listed(options.get("missing"))]
        codes = [(name and self._find(name), fold(code)) for name, _, code in gaps]
        columns, stated = [], dict.fromkeys(self.train.categories, "category") | stated
        for name in sorted(self._names, key=lambda name: (column_key(name), name)):
            holders = [table for table in self.tables if name in table.header]
            lone = f"only in {holders[0].name}" if len(holders) < len(self.tables) else ""
            reason = unused.get(name, lone)
            if reason and name in kept:
                raise ValueError(f"Column {quote(name)} cannot be used: it is {reason}.")
            column = Column(name, holders, self.notes, stated.get(name, ""), name in kept, reason)
            if not reason:
                column.survey([code for only, code in codes if only in ("", name)])
            columns += [] if name in unused else [column]
        return columns

    def _encode(self, columns: list[Column]) -> None:
        """Set ``frame``, the columns in use in their own units, and ``X``, their features.

        They are the training table's. ``frame_scored`` and ``X_scored`` are the scored table's.
        """
        typed, kinds = {}, {}
        for column in (column for column in columns if not column.reason):
            typed[column.name], kinds[column.name] = column.values, column.kind
            if column.is_limit is not None:
                name = f"{column.name} is a limit"
                typed[name], kinds[name] = column.is_limit, "yes/no"
        rows = pd.DataFrame(typed, pd.RangeIndex(sum(len(table.cells) for table in self.tables)))
        self.frame, self.kinds = rows[: len(self.y)], kinds
        encoded_as = {name: kind if kind in KINDS else "number" for name, kind in kinds.items()}
        self.encoder = TableEncoder(encoded_as)
        with warnings.catch_warnings(action="ignore", category=ColumnWarning):  # it becomes a note
            sources = self.encoder.fit(self.frame).sources_ if typed else []
        counts = pd.Series(sources).value_counts()

        featureless = [column for column in columns if column.name not in counts]
        dropped = {column.name: column.reason or "too little variation" for column in featureless}
        uses = kinds | {name: f"not used: {why}" for name, why in (self._unused | dropped).items()}
        summary = [(k, uses[k], counts.get(k, 0)) for k in dict.fromkeys([*self._names, *kinds])]
        self.columns = pd.DataFrame(summary, columns=["column", "read as", "features"])
        if counts.empty:
            reasons = "; ".join(f"{quote(name)} is {use}" for name, use, _ in summary[:8])
            raise ValueError(f"No column is left to learn from: {reasons}.")
        what, remedy = "Rows times features come to {}", "Use fewer rows, or --ignore columns."
        limits.check_limit(counts.sum() * len(rows), limits.MAX_VALUES, what, remedy)

        self.X = self.encoder.set_output(transform="pandas").transform(self.frame)
        self.frame_scored, self.X_scored = self.frame, self.X
        if self.target:
            self.frame_scored = rows[len(self.y) :].reset_index(drop=True)
            self.X_scored = self.encoder.transform(self.frame_scored)
        self.notes += _leaks(self.X, self.y)
        for name, why in dropped.items():
            remedy = " If it is not one, use --keep." * why.startswith("an id")
            self.notes.append(f"Column {quote(name)} was not used ({why}).{remedy}")


def _read(sources: list[Source], label: str, notes: list[str], options: dict) -> list[Sheet]:
    """The tables, with the target's columns named as the training table's."""
    encodings, sheets = listed(options.get("encoding")), listed(options.get("sheets"))
    for option, given in (("--encoding", encodings), ("--sheet", sheets)):
        if len(given) > len(sources):
            raise ValueError(f"Give {option} once, or once for each file: TRAIN's, then TARGET's.")

    def read(end: int, name: str, expected: list[str], cells_so_far: int) -> Sheet:
        if isinstance(source := sources[end], pd.DataFrame):
            return read_frame(source, name, cells_so_far)
        encoding, sheet = (given[end] if given else None for given in (encodings, sheets))
        return read_file(Path(source), expected, notes, encoding, sheet, label, cells_so_far)

    train = read(0, "the table", [label], 0)
    others = [title for title in train.header.values() if fold(title) not in ("", fold(label))]
    if not others:
        raise ValueError(f"{train.name} has no column but the label.")
    if len(sources) == 1:
        return [train]
    target = read(-1, "the target", others, train.cells.size)
    if len(target.cells) < limits.MIN_ROWS:
        raise ValueError(
            f"{target.name} has {len(target.cells)} rows, and at least {limits.MIN_ROWS} are "
            "needed to see how it differs from the training file."
        )
    spare = [name for name in target.header if name not in train.header]
    renamed = {match_column(k, spare): k for k in train.header if k not in target.header}
    target.header = {renamed.get(name, name): title for name, title in target.header.items()}
    target.cells.columns = list(target.header)
    return [train, target]


def _leaks(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """A note on the features whose AUC for the label is nearly 0 or 1, in a few thousand rows."""
    P, U = (X.iloc[rows[:: 1 + len(rows) // 2000]] for rows in map(np.flatnonzero, (y, 1 - y)))
    auc = stats.mannwhitneyu(P, U, method="asymptotic").statistic / (len(P) * len(U))
    return [
        f"{quote(name)} alone tells labelled from unlabelled rows almost perfectly. If it records "
        "the labelling and not the case, leave its column out with --ignore."
        for name in X.columns[np.maximum(auc, 1 - auc) > LEAK_AUC][:3]
    ]
