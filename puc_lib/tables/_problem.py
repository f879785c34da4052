"""Put one or two tables together as one learning problem."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from puc_lib._common.cells import fold, quote
from puc_lib._common.inputs import as_table, check_choice
from puc_lib.tables._columns import TYPES
from puc_lib.tables._earlier import remarks, result_columns
from puc_lib.tables._features import Features, Roles
from puc_lib.tables._labels import read_checks, read_groups, read_labels
from puc_lib.tables._reading import Source, listed, match_column, no_such_column, read_tables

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
        self.tables = read_tables([*map(as_table, sources)], str(label), self.notes, options)
        self.train, self.scored = self.tables[0], self.tables[-1]
        self.target = None if target is None else self.scored
        self._names = [*(self.train.header | self.scored.header)]

        self.label = self._find(label, self.train.header)
        self._unused = self._read_what_is_known(options)  # with the reason for each column
        ways = {DECIMAL_MARKS.get(decimal or ""), date_order}
        features = Features(self.tables, self._roles(options), ways, self.y, self.groups)
        self.kinds, self.columns, self.encoder = features.kinds, features.columns, features.encoder
        self.frame, self.frame_scored = features.frame, features.frame_scored
        self.X, self.X_scored = features.X, features.X_scored
        self.notes += features.notes + _leaks(self.X, self.y)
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

    def _roles(self, options: dict[str, Any]) -> Roles:
        """What the options say of each column."""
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
        unused = unused | self._unused

        gaps = [entry.rpartition("=") for entry in listed(options.get("missing"))]
        codes = [(name and self._find(name), fold(code)) for name, _, code in gaps]
        return Roles(self._names, unused, stated, kept, codes)


def _leaks(X: pd.DataFrame, y: np.ndarray) -> list[str]:
    """A note on the features whose AUC for the label is nearly 0 or 1, in a few thousand rows."""
    P, U = (X.iloc[rows[:: 1 + len(rows) // 2000]] for rows in map(np.flatnonzero, (y, 1 - y)))
    auc = stats.mannwhitneyu(P, U, method="asymptotic").statistic / (len(P) * len(U))
    return [
        f"{quote(name)} alone tells labelled from unlabelled rows almost perfectly. If it records "
        "the labelling and not the case, leave its column out with --ignore."
        for name in X.columns[np.maximum(auc, 1 - auc) > LEAK_AUC][:3]
    ]
