"""Decide what a column of text holds, and read it. Files and data frames both come here.

The cells are folded, and the gaps left out. A reading has a column for each way to read them:
the two decimal marks, or the two orders of day and month.
"""

import re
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


def guess_kind(cells: pd.Series) -> str:
    """One of "date", "number", "text" and "category"."""
    counts = thinned(cells[~cells.isin(UNKNOWN)].value_counts(sort=False))
    texts, rows = counts.index.tolist(), counts.to_numpy(int)
    # A postcode may start with a zero, and no amount does.
    codes = sum(map(str.isdigit, texts)) > MOST * len(texts) and cells.str.match(r"0\d{3}").any()
    bands = len(texts) <= FEW_NUMBERS and cells.str.match(LIMIT).any()  # "<50", ">50"
    around = re.compile(_around(unit_of(cells)))
    readers = {"date": date_readings, "number": lambda text: number_readings(around.sub("", text))}
    for kind in () if codes or bands else readers:
        read = np.array([bool(readers[kind](text)) for text in texts], bool)
        share, few_words = rows[read].sum() / max(rows.sum(), 1), np.sum(~read) <= FEW_WORDS
        if share > NEARLY_ALL or (read.sum() > FEW_NUMBERS and (few_words or share > MOST)):
            return kind
    spaced = [re.sub(f"[{UNSPACED}]{{2}}", " w ", text) for text in texts]
    words = [sum(word[0].isalpha() for word in text.split()) for text in spaced]
    return "text" if len(words) > FEW_TEXTS and np.mean(words) >= PROSE_WORDS else "category"


def unit_of(cells: pd.Series) -> str:
    """The unit that is written with the numbers, if they all have the same."""
    found = filter(None, (re.match(_WITH_UNIT, text) for text in thinned(cells)))
    units = {"".join(match.groups("")) for match in found}
    return units.pop() if len(units) == 1 and not re.fullmatch(r"e\d+", min(units)) else ""


def read_cells(cells: pd.Series, kind: str, unit: str = "") -> pd.DataFrame:
    """The readings of the cells that have one: as a "number", or else as days since ``EPOCH``."""
    if kind != "number":
        return read_dates(cells)
    return read_numbers(cells.str.replace(_around(unit), "", regex=True))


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


def ordinary_range(x: np.ndarray) -> tuple[float, float] | None:
    """The range outside which a well-known code for no data is one, if ``x`` varies enough to tell.

    It reaches twice the range of the other values beyond them, so a 99 among ages is an age. It
    stops at zero if they are never negative.
    """
    values = np.setdiff1d(x[np.isfinite(x)], no_data_codes(x, (0, 0)))
    if len(values) < 2:
        return None
    margin = 2 * np.ptp(values)
    return 0 if values[0] >= 0 else values[0] - margin, values[-1] + margin


def no_data_codes(x: Any, ordinary: tuple[float, float]) -> list[float]:
    """The values of ``x`` outside the ``ordinary`` range that are well-known codes for no data."""
    far = np.unique(x[(x < ordinary[0]) | (x > ordinary[1])])
    rounded = np.abs(far).round(3)  # single precision holds 999.9 only to seven digits
    return far[np.isin(rounded, NO_DATA) | np.isclose(rounded, LARGEST_FLOAT32, 1e-3)].tolist()
