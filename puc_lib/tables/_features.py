"""From the cells of one or two tables to the features that a model learns from."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puc_lib._common.cells import column_key, quote
from puc_lib._common.encoder import KINDS, ColumnWarning, TableEncoder
from puc_lib.tables import _limits as limits
from puc_lib.tables._columns import Column, settle_columns
from puc_lib.tables._reading import Sheet


class Roles(NamedTuple):
    """What the user has said of the columns."""

    names: list[str]  # of all the columns
    unused: dict[str, str]  # with the reason for each
    stated: dict[str, str]  # the types given with --as
    kept: list[str]  # never ids
    codes: list[tuple[str, str]]  # a column, or "" for all, and a code for a missing value


class Features:
    """The typed columns and their features. ``ways`` are the given decimal mark and date order."""

    def __init__(
        self, tables: list[Sheet], roles: Roles, ways: set[Any], y: np.ndarray, groups: Any
    ) -> None:
        self.tables, self.y, self.groups = tables, y, groups
        self.notes: list[str] = []
        self._names, self._unused = roles.names, roles.unused
        columns = self._survey(roles)
        settle_columns(columns, ways)
        self._encode(columns)

    def _survey(self, roles: Roles) -> list[Column]:
        """The columns that may give features, in an order that no file's own can change."""
        _, unused, stated, kept, codes = roles
        columns, stated = [], dict.fromkeys(self.tables[0].categories, "category") | stated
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
        if len(self.tables) > 1:
            self.frame_scored = rows[len(self.y) :].reset_index(drop=True)
            self.X_scored = self.encoder.transform(self.frame_scored)
        for name, why in dropped.items():
            remedy = " If it is not one, use --keep." * why.startswith("an id")
            self.notes.append(f"Column {quote(name)} was not used ({why}).{remedy}")
