"""Read single cells, and columns of cells, as text, numbers and dates."""

import re
import shlex
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd
from dateutil import parser

TEXT = "string"  # pandas keeps it in pyarrow where it can, which is lean and searches in bulk
MISSING = {"", "na", "n/a", "n.a", "nan", "nat", "null", "<na>", "\\n", "-", "--", "–", "—", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
UNKNOWN = {"unknown", "none", "missing", "not known"}  # gaps among numbers, but fair categories
YES = {"yes", "y", "true", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero"}
NO = {"no", "n", "false", "nein", "falsch", "non", "faux", "falso"}
POSITIVE = YES | {"1", "t", "p", "pos", "positive", "x", "✓", "✔", "labelled", "labeled"}
NEGATIVE = NO | {"0", "-1", "f", "neg", "negative"}
UNLABELLED = MISSING | UNKNOWN | {"u", "unlabelled", "unlabeled"}
EPOCH = datetime(1899, 12, 30)  # day 0 of a spreadsheet's serial dates
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\u200b\ufeff]")
_CURRENCY = re.compile(r" ?[$€£¥₹₩₽%] ?")
_UNSIGNED = {
    mark: re.compile(
        rf"(?=[.,]?\d)(\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})([{mark}]\d*)?(e[+-]?\d+)?"
    )
    for mark, group in {".": "[, '’]", ",": "[. '’]"}.items()
}
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]\.?m)?")
# These find a date's parts, and dateutil reads them. Unaided, it takes "12" or "may" for a date.
_RANGE_END = re.compile(r"((?<=[-:]\d\d)/| to | - | ?– ?)\d(?!\d?:).{0,20}$")
_MOMENT = re.compile(
    r"(.*?)(?:(?:t|[,: ]+(?:at )?)(\d\d?:[\d:.,]*\d(?: ?[ap]\.?m)?) ?(?:[a-z]{1,5}|\w+/\w+)?"
    r"(?:([+-]\d\d?):?(\d\d)?)?( \d{4})?(?: \D{3,5}| ?[(\[].*)?)?"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_PLAIN_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|(19|20)\d\d(-\d\d|[01]\d[0-3]\d(t?\d{4}(\d\d)?z?)?)|"
    rf"([a-z]+,? )?(\d+\w{{0,2}}[-./ ]*(of )?)?{MONTH}[-.,/ ]*(\d\d?[a-z]{{0,2}}[-,/ ]+)?\d{{2,4}}"
)


def fold(text: str) -> str:
    """The form in which values are compared: one case, spacing and Unicode form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join(text.casefold().split()).removesuffix(".").removeprefix("'")


def column_key(name: str) -> str:
    """The form in which column names match loosely: "Last Note" is last_note and lastNote."""
    return re.sub(r"[ _]|-(?=\D)", "", fold(name))


def quote(text: str) -> str:
    """A user's text as a message shows it: short, on one line, and safe to paste in a shell."""
    shown = repr(text if len(text) <= 40 else text[:39] + "…")
    if "'" in text and re.search('[$`"!]', text):  # a shell would look inside Python's quotes
        return shlex.quote(shown[1:-1])
    return shown


def number_readings(text: str) -> dict[str, float]:
    """The value of folded ``text`` under each decimal mark that makes it a number."""
    divisor = 100 if "%" in text else 1
    text = _CURRENCY.sub("", text).replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
        divisor = -divisor
    elif text.startswith("-") or text.endswith("-"):
        text = re.sub("^-|-$", "", text, count=1)
        divisor = -divisor
    text = text.removeprefix("+")
    hours = _hours(text)
    if hours is not None:
        return dict.fromkeys(".,", hours / divisor)
    return {
        mark: float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", ".")) / divisor
        for mark, pattern in _UNSIGNED.items()
        if pattern.fullmatch(text)
    }


def _hours(text: str) -> float | None:
    clock = _CLOCK.fullmatch(text)
    if not clock:
        return None
    days, hours, minutes, seconds = (float(x.replace(",", ".")) for x in clock.groups("0")[:4])
    if clock[5]:
        hours = hours % 12 + (12 if clock[5].startswith("p") else 0)
    return 24 * days + hours + minutes / 60 + seconds / 3600


def date_readings(text: str) -> dict[str, float]:
    """Days since ``EPOCH`` of folded ``text``, under each order that makes it a date.

    A range is its first day. An offset moves a time to UTC. A zone's name does not: it is no
    offset, since "CST" and "IST" each stand for three.
    """
    parts = _MOMENT.fullmatch(_RANGE_END.sub("", text))
    day, clock, zone, minutes, year = parts.groups("")  # type: ignore[union-attr]
    hours = _hours(clock or "0:00")
    if hours is None:
        return {}
    hours -= int(zone or 0) + int(zone[:1] + (minutes or "0")) / 60
    return {order: days + hours / 24 for order, days in _days(day + year).items()}


@lru_cache(2**16)
def _days(text: str) -> dict[str, float]:
    spellings = {}
    match = _YEAR_LAST.fullmatch(text)
    if match:
        first, _, second, year = match.groups()
        year = year if len(year) == 4 else ("19" if year >= "69" else "20") + year
        spellings = {"dmy": f"{year}-{second}-{first}", "mdy": f"{year}-{first}-{second}"}
    elif _PLAIN_DATE.fullmatch(text):  # "jan-15" is the first of January 2015
        spellings = dict.fromkeys(("dmy", "mdy"), re.sub(rf"^({MONTH})\W+(\d+)$", r"1 \1 \2", text))
    readings = {}
    for order, spelling in spellings.items():
        with suppress(ValueError, OverflowError):
            moment = parser.parse(spelling, default=datetime(2000, 1, 1), ignoretz=True)
            readings[order] = (moment - EPOCH) / timedelta(days=1)
    return readings


def fold_cells(written: pd.Series) -> pd.Series:
    """``fold`` of each cell. It changes no plain number, so those are passed over."""
    cells = written.copy()
    rest = ~written.str.fullmatch(r"[-0-9.,]*[0-9]").to_numpy(bool)
    codes, distinct = pd.factorize(written[rest])
    cells[rest] = pd.array([*map(fold, distinct.tolist())], TEXT)[codes]
    return cells


def read_numbers(cells: pd.Series) -> pd.DataFrame:
    """``number_readings`` of each cell that has any, with plain numbers read in bulk."""
    read = pd.DataFrame(np.nan, cells.index, [".", ","])
    for mark, group in (".,", ",."):
        pattern = rf"-?([0-9]+|[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+)([{mark}][0-9]+)?"
        plain = cells.str.fullmatch(pattern).to_numpy(bool)
        digits = cells[plain].str.replace(group, "").str.replace(mark, ".")
        read.loc[plain, mark] = digits.astype("Float64").to_numpy(float)
    return _read_rest(cells, read, number_readings)


def read_dates(cells: pd.Series) -> pd.DataFrame:
    """``date_readings`` of each cell that has any, with ISO 8601 read in bulk."""
    iso = cells[cells.str.match(r"(19|20)\d\d-\d\d-\d\d(?:$|[ t]\d\d:)")].str.upper()
    moments = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    days = (moments - EPOCH) / pd.Timedelta(days=1)
    return _read_rest(cells, pd.DataFrame({"dmy": days, "mdy": days}, cells.index), date_readings)


def _read_rest(cells: pd.Series, read: pd.DataFrame, readings: Callable) -> pd.DataFrame:
    rest = read.isna().all(axis=1).to_numpy()
    codes, distinct = pd.factorize(cells[rest])
    values = pd.DataFrame(map(readings, distinct.tolist()), columns=read.columns, dtype=float)
    read.loc[rest] = values.to_numpy()[codes]
    return read.dropna(how="all")
