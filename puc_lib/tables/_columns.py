"""Decide what each column holds. Both files are judged together, so that they agree."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from puc_lib.tables import _limits as limits
from puc_lib.tables._reading import Table
from puc_lib.tables._values import (
    MISSING,
    NO,
    YES,
    date_readings,
    fold,
    number_readings,
    quote,
    without_unit,
)

ID_NAME = re.compile(r"^(id|uuid|guid)\b|\b(ids?|uuid|guid|identifier)$|^unnamed \d+$")
# These names also suit a measurement, so they count only where values seldom repeat.
ID_HINT = re.compile(r"\b(no|nr|number|key|ref|index|row|code|phone)$|(?<!pa|.b|ip|ac|lu|qu)id$")


@dataclass
class Column:
    """One column of both files. ``values`` is indexed by (file, line) and omits missing cells."""

    name: str
    kind: str  # "number", "date", "category", "words" or "unused"
    values: pd.Series | None = None
    reason: str = ""  # why it is unused


@dataclass
class _Notation:
    """Values that can be read in two ways, such as 1.234 or 01/02/2024."""

    kind: str
    ways: list[str]
    readings: Callable[[str], dict[str, float]]
    stated: str | None  # the way that the user chose
    question: str

    def read(self, cells: pd.Series) -> pd.DataFrame:
        """A column for each way, NaN where it fails. Cells that no way can read are left out."""
        codes, distinct = pd.factorize(cells)
        values = pd.DataFrame(map(self.readings, distinct), columns=self.ways, dtype=float)
        return values.iloc[codes].set_axis(cells.index).dropna(how="all")


def type_columns(
    tables: tuple[Table, Table],
    keys: list[str],
    notes: list[str],
    decimal: str | None = None,
    date_order: str | None = None,
    keep: Collection[str] = (),
) -> list[Column]:
    """Type and read the columns ``keys``, which both tables have. Those in ``keep`` are no ids."""
    numbers = _Notation("number", [".", ","], number_readings, decimal, "--decimal point or comma")
    dates = _Notation("date", ["dmy", "mdy"], date_readings, date_order, "--date-order dmy or mdy")
    cells = {key: _filled_cells(tables, key) for key in keys}
    columns = {key: _by_name(tables, key, cells[key], key in keep) for key in keys}
    for notation in (dates, numbers):
        readings = {}
        for key in keys:
            if columns[key] is None and _may_be(notation, cells[key]):
                read = notation.read(without_unit(cells[key]))
                if _mostly(read, cells[key]):
                    readings[key] = read
        for key in readings:
            values = _settle(tables, key, readings, notation)
            columns[key] = _measured(
                tables, key, cells[key], values, notation.kind, notes, key in keep
            )
    return [columns[key] or _text(tables, key, cells[key], notes, key in keep) for key in keys]


def _filled_cells(tables: tuple[Table, Table], key: str) -> pd.Series:
    written = pd.concat([table.cells[key] for table in tables], keys=[0, 1])
    codes, distinct = pd.factorize(written)
    cells = pd.Series(np.array([*map(fold, distinct)], object)[codes], written.index, object)
    cells = cells[~cells.isin(MISSING)]
    if cells.isin(YES | NO | {"0", "1"}).all():
        return cells.isin(YES | {"1"}).map({True: "1", False: "0"}).astype(object)
    return cells


def _by_file(values: pd.Series | pd.DataFrame) -> list:
    return [values[values.index.get_level_values(0) == file] for file in (0, 1)]


def _distinct_share(values: pd.Series) -> float:
    return sum(part.nunique() for part in _by_file(values)) / len(values)


def _name_words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _by_name(tables: tuple[Table, Table], key: str, cells: pd.Series, kept: bool) -> Column | None:
    """A column that can be set aside before its values are read."""
    name = tables[0].header[key].strip() or key
    if not kept and any(ID_NAME.search(_name_words(table.header[key] or key)) for table in tables):
        return Column(name, "unused", reason="an id, by its name")
    for table, part in zip(tables, _by_file(cells), strict=True):
        if part.empty:
            return Column(name, "unused", reason=f"empty in {table.name}")
    return None


def _may_be(notation: _Notation, cells: pd.Series) -> bool:
    """A quick look at some cells of each file. Leading zeros mark codes, which are not amounts."""
    sample = pd.concat([part.iloc[:: 1 + len(part) // 200] for part in _by_file(cells)])
    if all(map(str.isdigit, sample)) and any(len(c) > 3 and c[0] == "0" for c in cells):
        return False
    return any(map(notation.readings, without_unit(sample)))


def _mostly(read: pd.DataFrame, cells: pd.Series) -> bool:
    """Whether a column is numbers (or dates), bar stray entries. "1, 2, 3+" is categories."""
    return len(read) > 0.98 * len(cells) or any(
        len(part) > 0.8 * len(whole) and part.nunique().max() > 10
        for part, whole in zip(_by_file(read), _by_file(cells), strict=True)
    )


def _evidence(read: pd.DataFrame) -> set[str]:
    """The ways that some cell can only be read in."""
    return set(read.columns[read[read.isna().any(axis=1)].notna().any()])


def _settle(
    tables: tuple[Table, Table], key: str, readings: dict[str, pd.DataFrame], notation: _Notation
) -> pd.Series:
    """One value for each readable cell.

    Where a cell reads in two ways, the first of these to give one answer decides: the rest of its
    column, the user's option, the rest of its file, and what is usual for the type of file.
    """
    settled = []
    for file, (table, read) in enumerate(zip(tables, _by_file(readings[key]), strict=True)):
        first, second = (read[way] for way in notation.ways)
        doubtful = read.index[(first - second).abs() > 0].get_level_values(1)
        values = first.fillna(second)
        if len(doubtful):
            sources = [_evidence(read), {notation.stated} if notation.stated else set()]
            if not sources[0]:
                others = (_evidence(_by_file(other)[file]) for other in readings.values())
                sources.append(set().union(*others))
                if notation.kind == "number" and table.separator in (",", None):
                    sources.append(set() if "," in "".join(table.cells[key][doubtful]) else {"."})
            way = next((min(source) for source in sources if len(source) == 1), None)
            if way is None:
                raise ValueError(
                    f"The {notation.kind} {table.where(key, doubtful[0])} can be read in two "
                    f"ways. Say which with {notation.question}."
                )
            values = read[way].fillna(values)
        settled.append(values)
    return pd.concat(settled)


def _measured(
    tables: tuple[Table, Table],
    key: str,
    cells: pd.Series,
    values: pd.Series,
    kind: str,
    notes: list[str],
    kept: bool,
) -> Column:
    """A column of numbers or dates, unless the numbers are ids."""
    name = tables[0].header[key].strip()
    if kind == "date":  # a cell that lost its format shows days since the spreadsheet's epoch
        serial = pd.to_numeric(cells[~cells.index.isin(values.index)], errors="coerce")
        values = pd.concat([values, serial[serial.between(10_000, 80_000)]]).sort_index()
    values = values[values.abs() < 1e100]
    if kind == "number" and not kept and _numbers_are_ids(name, values):
        return Column(name, "unused", reason="looks like an id: whole numbers that do not repeat")
    unread = cells[~cells.index.isin(values.index)] if len(values) < len(cells) else cells[:0]
    for table, rest, part in zip(tables, _by_file(unread), _by_file(cells), strict=True):
        if rest.empty:
            continue
        example = table.where(key, rest.index[0][1])
        if len(rest) > len(part) / 2:
            raise ValueError(
                f"Column {quote(name)} holds {kind}s in one file but not in the other, as in "
                f"{example}. Correct it, or leave it out with --ignore."
            )
        notes.append(
            f"{example} is not a {kind}, and counts as missing"
            + (f", as do {len(rest) - 1} more in that column." if len(rest) > 1 else ".")
        )
    return Column(name, kind, values)


def _numbers_are_ids(name: str, values: pd.Series) -> bool:
    """Measurements repeat by chance and bunch together; serial and account numbers do neither."""
    if len(values) < 20 or (values % 1).any() or _distinct_share(values) < 0.5:
        return False
    parts = [part.to_numpy() for part in _by_file(values) if len(part) > 1]
    steps = np.concatenate([np.diff(part) for part in parts])
    if np.mean(np.abs(steps) == 1) > 0.8 or ID_HINT.search(_name_words(name)):
        return True
    gaps = np.concatenate([np.diff(np.unique(part)) for part in parts])
    spread = [(part - part.min()) / max(np.ptp(part), 1) for part in parts]
    return _distinct_share(values) > 0.98 and bool(
        np.median(gaps) <= 5
        or np.mean(steps > 0) > 0.95
        or (values.min() >= 1e6 and values.max() < 2 * values.min())
        or all(stats.kstest(part, "uniform").pvalue > 0.01 for part in spread)
    )


def _text(
    tables: tuple[Table, Table], key: str, cells: pd.Series, notes: list[str], kept: bool
) -> Column:
    """A column of categories or of free text, unless it names its rows."""
    name = tables[0].header[key].strip()
    words = np.mean([len(re.findall(r"\b[^\W\d]{2,}(?:\s|$)", text)) for text in cells.unique()])
    if cells.nunique() > 30 and words >= 3:
        return Column(name, "words", cells)
    if not kept and cells.nunique() > 20 and _distinct_share(cells) > 0.5:
        return Column(name, "unused", reason="looks like an id or a name: values seldom repeat")
    what, remedy = f"Column {quote(name)} has {{}} categories", "Group them, or use --ignore."
    limits.check_limit(cells.nunique(), limits.MAX_CATEGORIES, what, remedy)
    source, target = _by_file(cells)
    unseen = target[~target.isin(source)]
    if len(unseen) > 0.02 * len(target):
        notes.append(
            f"{len(unseen)} target rows have a category that {tables[0].name} lacks, such as "
            f"{tables[1].where(key, unseen.index[0][1])}. Check that both files spell it alike."
        )
    return Column(name, "category", cells)
