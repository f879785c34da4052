"""From the cells of one or two tables to the features that a model learns from."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puc_lib._common.cells import column_key, quote
from puc_lib._common.coders import MOST_COMMON, TOPICS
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
        self.tables = tables
        self.roles = roles
        self.notes: list[str] = []
        columns = self._survey()
        settle_columns(columns, ways, y == 1)
        self._gather(columns, len(y))
        self._check_width()
        self._encode(columns, y, groups)

    def _survey(self) -> list[Column]:
        """The columns that may give features, in an order that no file's own can change."""
        names, unused, stated, kept, codes = self.roles
        columns = []
        for name in sorted(names, key=lambda name: (column_key(name), name)):
            holders = [table for table in self.tables if name in table.header]
            lone = f"only in {holders[0].name}" if len(holders) < len(self.tables) else ""
            reason = unused.get(name, lone)
            if reason and name in kept:
                raise ValueError(f"Column {quote(name)} cannot be used: it is {reason}.")
            column = Column(name, holders, self.notes, stated.get(name, ""), name in kept, reason)
            if not reason:
                column.survey([code for only, code in codes if only in ("", name)])
            if name not in unused:
                columns.append(column)
        return columns

    def _gather(self, columns: list[Column], n_train: int) -> None:
        """Set ``frame`` and ``frame_scored``, the columns in use in their own units."""
        typed = {}
        self.kinds = {}
        for column in columns:
            if column.reason:
                continue
            typed[column.name] = column.values
            self.kinds[column.name] = column.kind
            if column.is_limit is not None:
                name = f"{column.name} is a limit"
                while name in self.roles.names:
                    name += "'"
                typed[name] = column.is_limit
                self.kinds[name] = "yes/no"
        rows = pd.DataFrame(typed, pd.RangeIndex(sum(len(table.cells) for table in self.tables)))
        self.frame = rows[:n_train]
        self.frame_scored = rows[-len(self.tables[-1].cells) :].reset_index(drop=True)

    def _check_width(self) -> None:
        """Refuse too many features before they are made."""
        width = 0
        for name, kind in self.kinds.items():
            if kind == "category":
                width += min(self.frame[name].nunique(), MOST_COMMON)
            else:
                width += TOPICS if kind == "text" else 1
        n_values = width * sum(len(table.cells) for table in self.tables)
        remedy = "Use fewer rows, or --ignore columns."
        limits.check_limit(n_values, limits.MAX_VALUES, "Rows times features come to {}", remedy)

    def _encode(self, columns: list[Column], y: np.ndarray, groups: Any) -> None:
        """Set the features ``X`` and ``X_scored``, and ``columns``, which says what was used."""
        kinds = {name: kind if kind in KINDS else "number" for name, kind in self.kinds.items()}
        self.encoder = TableEncoder(kinds).set_output(transform="pandas")
        counts = pd.Series()
        if kinds:
            with warnings.catch_warnings(action="ignore", category=ColumnWarning):  # see the notes
                self.X = self.encoder.fit_transform(self.frame, y, groups)
            counts = pd.Series(self.encoder.sources_).value_counts()

        unused = dict(self.roles.unused)
        for column in columns:
            if column.name not in counts:
                why = column.reason or "too little variation"
                unused[column.name] = why
                remedy = " If it is not one, use --keep." if why.startswith("an id") else ""
                self.notes.append(f"Column {quote(column.name)} was not used ({why}).{remedy}")
        uses = self.kinds | {name: f"not used: {why}" for name, why in unused.items()}
        names = dict.fromkeys([*self.roles.names, *kinds])
        summary = [(name, uses[name], counts.get(name, 0)) for name in names]
        self.columns = pd.DataFrame(summary, columns=["column", "read as", "features"])
        if counts.empty:
            reasons = "; ".join(f"{quote(name)} is {use}" for name, use, _ in summary[:8])
            raise ValueError(f"No column is left to learn from: {reasons}.")
        self.X_scored = self.X
        if len(self.tables) > 1:
            self.X_scored = self.encoder.transform(self.frame_scored)
