"""Decide what a column holds, and read it. Files and data frames both come here.

The cells are folded, and the gaps left out. A reading has a column for each way to read them:
the two decimal marks, or the two orders of day and month.
"""

import re
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from puc_lib._common.cells import (
    EPOCH,
    UNKNOWN,
    date_readings,
    number_readings,
    read_dates,
    read_numbers,
)

NEARLY_ALL = 0.98  # of a column's cells: the rest can be slips
MOST = 0.8  # enough to show a type, where the values are also varied
FEW_NUMBERS = 10  # so few distinct numbers among words are levels, as in "1", "2", "3+"
FEW_WORDS = 3  # distinct words among varied numbers are reasons for a gap, such as "refused"
FEW_TEXTS = 30  # so few distinct texts are categories, however long each is
PROSE_WORDS = 3  # on average; names and codes have fewer
SAMPLE = 200  # distinct cells: enough to meet a type that a column mostly has
Y2K = 36_526  # the first of January 2000, in days since ``EPOCH``
LIMIT = "^[<>≤≥]=? ?"  # as in a laboratory's "<0.25"
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"

# What surveys, instruments and programs write where they have no data, with either sign.
NO_DATA = [99, 999, 9999, 99999, 999999, 9999999, 99999999, 999999999, 99.9, 99.99, 999.9, 9999.9]
NO_DATA += [777, 888, 997, 998, 7777, 8888, 9998, 32767, 32768, 65535, 2147483647, 2147483648]
LARGEST_FLOAT32 = 3.4028e38  # which fills the gaps of rasters

_WITH_UNIT = r"^(?:(eur|usd|gbp|chf) )?[<>≤≥= ]*[-+]?[\d.,]*\d ?([^\W\d][\w/]{0,4}|°[cf])?$"


def thinned(values: pd.Series, most: int = SAMPLE) -> pd.Series:
    return values.iloc[:: 1 + len(values) // most]


def kind_of_dtype(values: pd.Series) -> str | None:
    """The kind that a column's type shows. Strings, and a mixture of types, give None."""
    held = pd.api.types.infer_dtype(values)
    if held in ("datetime64", "datetime", "date", "period"):
        return "date"
    if values.dtype.kind in "biufm" or re.search("^(bool|time|float|int|dec)|float$", held):
        return "number"
    return "category" if held == "categorical" else None


def as_floats(values: pd.Series) -> np.ndarray:
    """Floats, with durations and times in hours, and NaN for anything else."""
    if pd.api.types.infer_dtype(values) in ("timedelta64", "timedelta", "time"):
        spans = values if values.dtype.kind == "m" else values.astype(str)
        values = pd.to_timedelta(spans, errors="coerce") / pd.Timedelta(hours=1)
    elif values.dtype.kind not in "biuf":
        values = pd.to_numeric(values.astype(object), errors="coerce")
    x = values.to_numpy(float, na_value=np.nan)
    return np.where(np.abs(x) < 1e100, x, np.nan)


def as_days(values: pd.Series, zone: Any = None) -> pd.Series:
    """Days since the first of January 2000, a Saturday, by the clocks of ``zone`` or else UTC."""
    if values.dtype.kind != "M":
        values = pd.to_datetime(values.astype(str), errors="coerce", format="ISO8601", utc=True)
    if values.dt.tz is not None:
        values = values.dt.tz_convert(zone or "UTC").dt.tz_localize(None)
    seconds = values.to_numpy("datetime64[s]", na_value=np.datetime64("NaT", "s"))
    return pd.Series((seconds - np.datetime64("2000-01-01")) / np.timedelta64(1, "D"))


def guess_kind(cells: pd.Series) -> str:
    """One of "date", "number", "text" and "category"."""
    counts = thinned(cells[~cells.isin(UNKNOWN)].value_counts(sort=False))
    texts = counts.index.tolist()
    # A postcode may start with a zero, and no amount does.
    are_codes = (
        sum(map(str.isdigit, texts)) > MOST * len(texts) and cells.str.match(r"0\d{3}").any()
    )
    are_bands = len(texts) <= FEW_NUMBERS and cells.str.match(LIMIT).any()  # as in "<50", ">50"
    if are_codes or are_bands:
        return "category"
    around = re.compile(_around(unit_of(cells)))
    readers = {"date": date_readings, "number": lambda text: number_readings(around.sub("", text))}
    for kind, reader in readers.items():
        read = np.array([bool(reader(text)) for text in texts], bool)
        share = counts[read].sum() / max(counts.sum(), 1)
        few_words = np.sum(~read) <= FEW_WORDS
        if share > NEARLY_ALL or (read.sum() > FEW_NUMBERS and (few_words or share > MOST)):
            return kind
    spaced = [re.sub(f"[{UNSPACED}]{{2}}", " w ", text) for text in texts]
    words = [sum(word[0].isalpha() for word in text.split()) for text in spaced]
    return "text" if len(words) > FEW_TEXTS and np.mean(words) >= PROSE_WORDS else "category"


def unit_of(cells: pd.Series) -> str:
    """The unit that is written with the numbers, if they all have the same."""
    found = filter(None, (re.match(_WITH_UNIT, text) for text in thinned(cells)))
    units = {"".join(match.groups("")) for match in found}
    unit = units.pop() if len(units) == 1 else ""
    is_exponent = re.fullmatch(r"e\d+", unit)
    return "" if is_exponent else unit


def read_cells(cells: pd.Series, values: pd.Series, kind: str, unit: str) -> pd.DataFrame:
    """The readings of the cells that have one: as a "number", or a "date" in days since ``EPOCH``.

    ``values`` are the same cells as they were stored. A stored number or date is not read from its
    text, so it is the same in either way.
    """
    stored = values[:0]
    if kind_of_dtype(values) == kind:
        stored = values
    elif kind == "number" and values.dtype == object:
        stored = values[[isinstance(value, Number) for value in values]]
    texts = cells.drop(stored.index)
    if kind == "number":
        read = read_numbers(texts.str.replace(_around(unit), "", regex=True))
        x = as_floats(stored)
    else:
        read = read_dates(texts)
        x = as_days(stored).to_numpy() + Y2K
    return pd.concat([read, pd.DataFrame(dict.fromkeys(read, x), stored.index)]).sort_index()


def _around(unit: str) -> str:
    return f"{LIMIT}|^{unit} | ?{unit}$" if unit else LIMIT


def proved(read: pd.DataFrame) -> set[str]:
    """The ways that some cell can only be read in, as "1,25" proves a decimal comma."""
    readable = read.notna().to_numpy()
    return set(read.columns[readable[~readable.all(axis=1)].any(axis=0)])


def doubtful(read: pd.DataFrame) -> pd.Index:
    """The cells whose two readings differ."""
    return read.index[(read.iloc[:, 0] - read.iloc[:, 1]).abs() > 0]


def settle(read: pd.DataFrame, ways: set[str]) -> pd.Series:
    """Each cell's value in the one way given, or else the first, where it can be read so."""
    first, second = sorted(read.columns, key=lambda way: way not in ways)
    return read[first].fillna(read[second]).loc[lambda x: x.abs() < 1e100]


def moments(days: pd.Series) -> pd.Series:
    seconds = (days * 86_400).round().to_numpy().astype("timedelta64[s]")
    return pd.Series(np.datetime64(EPOCH, "s") + seconds, days.index)


def is_no_data(x: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Which of ``x`` are well-known codes for no data, far from the other ``training`` values.

    Far is twice their range beyond them, so a 99 among ages is an age. A negative code is also far
    from values that are never negative.
    """
    low, high = ordinary_range(training)
    margin = 2 * (high - low)
    lowest = 0 if low >= 0 else low - margin
    return _is_code(x) & ((x < lowest) | (x > high + margin)) & (high > low)


def ordinary_range(x: np.ndarray) -> np.ndarray:
    """The least and the greatest of the values that are not written as a code for no data is."""
    ordinary = pd.Series(x[~_is_code(x)])
    return np.array([ordinary.min(), ordinary.max()], float)


def _is_code(x: np.ndarray) -> np.ndarray:
    size = np.abs(x).round(3)  # single precision holds 999.9 only to seven digits
    return np.isin(size, NO_DATA) | np.isclose(size, LARGEST_FLOAT32, 1e-3)
