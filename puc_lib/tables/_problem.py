"""Put one or two tables together as one learning problem."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np

from puc_lib._common.cells import fold, quote
from puc_lib._common.inputs import check_choice
from puc_lib.tables._columns import TYPES
from puc_lib.tables._features import Features, Roles
from puc_lib.tables._labels import read_answers, read_groups, read_labels
from puc_lib.tables._reading import Sheet, Source, listed, match_column, no_such_column, read_tables

DECIMAL_MARKS = {"point": ".", "comma": ","}
RESULTS = ("score", "rank", "audit")


class Problem:
    """What the estimators are given, where it came from, and what was assumed on the way.

    The ``options`` are the keywords of ``score_table`` that concern reading.

    Attributes
    ----------
    tables : the training table, and then any target. The last is the ``scored`` one.
    marked : for each table, which rows are marked
    checks : for each table, 1, 0 or NaN from its own column of answers
    key_columns : for each table, the columns that tell one row from another
    results : the columns of the scored table that an earlier run added, and this one replaces
    target : None with one table, or if the second holds the very rows of the first
    """

    checks: list[np.ndarray]
    groups: np.ndarray | None

    def __init__(self, train: Source, target: Source | None, label: str, **options: Any) -> None:
        decimal = options.get("decimal")
        date_order = options.get("date_order")
        check_choice("--decimal", decimal or "point", list(DECIMAL_MARKS))
        check_choice("--date-order", date_order or "dmy", ["dmy", "mdy"])
        self.notes: list[str] = []
        sources = [train] if target is None else [train, target]
        self.tables = read_tables(sources, str(label), self.notes, options)
        self.train = self.tables[0]
        self.scored = self.tables[-1]
        self.target: Sheet | None = self.scored
        self._names = list(self.train.header | self.scored.header)

        self.label = self._find(label, self.train.header)
        unused = self._read_what_is_known(options)
        ways = {DECIMAL_MARKS.get(decimal or ""), date_order}
        features = Features(self.tables, self._roles(options, unused), ways, self.y, self.groups)
        self.kinds = features.kinds
        self.columns = features.columns
        self.sources = np.array(features.encoder.sources_, object)  # the column of each feature
        self.frame = features.frame
        self.frame_scored = features.frame_scored
        self.X = features.X
        self.X_scored = features.X_scored
        self.notes = list(dict.fromkeys(self.notes + features.notes))
        if target is None or self.frame.equals(self.frame_scored):
            self.target = None
            self.marked[-1] = self.marked[0]
            self.checks = [np.fmax(self.checks[0], self.checks[-1])] * len(sources)

    def describe(self) -> str:
        """How many rows were read, and a line for each way in which columns were read."""
        rows = f"{self.y.sum():,} marked and {np.sum(self.y == 0):,} unmarked rows"
        if self.target:
            rows += f", and {len(self.target.cells):,} target rows"
        lines = [f"Read {rows}. The columns were read as:"]
        for use, names in self.columns.groupby("read as", sort=False)["column"]:
            lines.append(f"  {use}: {', '.join(map(quote, names))}")
        return "\n".join(lines)

    def _find(self, name: str, among: Collection[str] = ()) -> str:
        """The column that the user means, who may spell it loosely."""
        among = among or self._names
        found = match_column(str(name), among)
        if found is None:
            raise ValueError(no_such_column(self.train.name, [str(name)], list(among)))
        return found

    def _find_all(self, given: Any) -> list[str]:
        """The columns of an option, each of whose values is a name or a list with commas."""
        found: list[str] = []
        for value in listed(given):
            names = [value] if match_column(value, self._names) else value.split(",")
            found += map(self._find, names)
        return found

    def _read_what_is_known(self, options: dict[str, Any]) -> dict[str, str]:
        """Read the label, the checks and the groups, and say which column is which."""
        self.checked = self._find(options["checked"]) if options.get("checked") else ""
        group = self._find(options["group"], self.train.header) if options.get("group") else ""
        if self.label in (self.checked, group):
            raise ValueError(
                f"Column {quote(self.label)} is the label. Checks and groups need their own."
            )
        positive = options.get("positive")
        positive = None if positive is None else str(positive)
        self.y = read_labels(self.train, self.label, positive, self.notes)
        self.positive = self.train.cells[self.label][self.y == 1].mode()[0].strip()  # as written
        self.marked = [np.zeros(len(table.cells), bool) for table in self.tables]
        self.marked[0] = self.y == 1
        self.checks = [read_answers(table, self.checked, self.positive) for table in self.tables]
        self.groups = read_groups(self.train, group) if group else None
        return {self.checked: "the checks", group: "the groups", self.label: "the label"}

    def _roles(self, options: dict[str, Any], known: dict[str, str]) -> Roles:
        """What the options say of each column. The ``known`` ones have their roles already."""
        kept = self._find_all(options.get("keep"))
        unused = dict.fromkeys(self._find_all(options.get("ignore")), "ignored on request")
        stated = {}
        for name, kind in (options.get("types") or {}).items():
            column = self._find(name)
            check_choice(f"The type of {quote(column)}", kind, TYPES)
            stated[column] = kind
            if kind == "id":
                unused[column] = "an id, as stated"
            else:
                kept.append(column)
        unused |= known

        self.key_columns = []
        for table in self.tables:
            added = [name for name in self._from_score_on(table) if name not in kept]
            self.results = [name for name in added if name in RESULTS]
            left_out = [*added, self.label, self.checked]
            self.key_columns.append([name for name in table.header if name not in left_out])
            others = [name for name in added if name not in RESULTS and name not in unused]
            if others:
                self.notes.append(
                    f"The columns after score and rank were not used: "
                    f"{', '.join(map(quote, others))}. If one holds your answers, name it with "
                    "--checked. To learn from one, name it with --keep."
                )
            unused = dict.fromkeys(added, "from an earlier run, or added after it") | unused

        codes = []
        for entry in listed(options.get("missing")):
            name, _, code = entry.rpartition("=")
            codes.append((name and self._find(name), fold(code)))
        return Roles(self._names, unused, stated, kept, codes)

    def _from_score_on(self, table: Sheet) -> list[str]:
        """If a table has score followed by rank, those two and all the columns after them."""
        names = [name for name in table.header if name != self.checked]
        if ("score", "rank") not in pairwise(names):
            return []
        return names[names.index("score") :]
