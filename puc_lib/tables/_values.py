"""Read single cells, and columns of cells, as text, numbers and dates."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

import pandas as pd
from dateutil import parser

MISSING = {"", "na", "n/a", "n.a", "nan", "nat", "null", "<na>", "\\n", "-", "--", "–", "—", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
YES = {"yes", "y", "true", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero"}
NO = {"no", "n", "false", "nein", "falsch", "non", "faux", "falso"}
EPOCH = datetime(1899, 12, 30)  # day 0 of a spreadsheet's serial dates

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.(\d\d?|\d{4,}))?")  # the usual case, for speed
_CURRENCY = re.compile(r" ?[$€£¥₹₩₽%] ?")
_UNSIGNED = {
    mark: re.compile(
        rf"(?=.*\d)(\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})([{mark}]\d*)?(e[+-]?\d+)?"
    )
    for mark, group in {".": "[, '’]", ",": "[. '’]"}.items()
}
_CLOCK = r"(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?"
_TIME = rf"(?P<time>(?:t|,? ){_CLOCK} ?([ap]m)? ?(z|utc|gmt|[+-]\d\d:?\d\d)?)?"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)" + _TIME)
_PLAIN_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|(19|20)\d\d-\d\d|"
    rf"(\d\d?[-. ]+)?{_MONTH}[-., ]+(\d\d?,? )?\d{{2,4}})" + _TIME
)


def fold(text: str) -> str:
    """The form in which values are compared: one case, spacing and Unicode form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join(text.casefold().split()).removesuffix(".")


def column_key(name: str) -> str:
    """The form in which column names are compared: "Last Note" is last_note and lastNote."""
    return re.sub(r"[ _]|-(?=\D)", "", fold(name))


def quote(text: str) -> str:
    """A user's text as it appears in a message: short, on one line, with no control characters."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def number_readings(text: str) -> dict[str, float]:
    """The value of folded ``text`` under each decimal mark that makes it a number."""
    if plain := _PLAIN_NUMBER.fullmatch(text):
        return dict.fromkeys("." if plain[1] else ".,", float(text))
    scale = 0.01 if "%" in text else 1.0
    text = _CURRENCY.sub("", text).replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")"):
        text, scale = text[1:-1], -scale
    elif text.startswith("-") or text.endswith("-"):
        text, scale = text[1:] if text.startswith("-") else text[:-1], -scale
    text = text.removeprefix("+")
    if clock := re.fullmatch(_CLOCK, text):
        hours = sum(int(part or 0) / 60**k for k, part in enumerate(clock.groups()))
        return dict.fromkeys(".,", scale * hours)
    return {
        mark: scale * float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", "."))
        for mark, pattern in _UNSIGNED.items()
        if pattern.fullmatch(text) and not re.match(r"[.,]?e", text)
    }


def date_readings(text: str) -> dict[str, float]:
    """Days since ``EPOCH`` of folded ``text``, under each order that makes it a date."""
    spellings = {}
    if match := _YEAR_LAST.fullmatch(text):
        first, _, second, year = match.groups()[:4]
        if len(year) == 2:
            year = ("19" if year >= "69" else "20") + year
        for order, (day, month) in {"dmy": (first, second), "mdy": (second, first)}.items():
            if int(month) <= 12:
                spellings[order] = f"{year}-{month:0>2}-{day:0>2}{match['time'] or ''}"
    elif _PLAIN_DATE.fullmatch(text):
        spellings = dict.fromkeys(("dmy", "mdy"), text)
    readings = {}
    for order, spelling in spellings.items():
        try:
            readings[order] = _days(spelling.upper())
        except (ValueError, OverflowError):
            continue
    return readings


def _days(spelling: str) -> float:
    try:
        moment = datetime.fromisoformat(spelling)  # many times faster, where it applies
    except ValueError:
        moment = parser.parse(spelling, default=datetime(2000, 1, 1))
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH) / timedelta(days=1)


def without_unit(cells: pd.Series) -> pd.Series:
    """Folded cells less the unit, as in "12 kg" or "eur 12", if the column has only one."""
    distinct = pd.Series(cells.unique(), dtype=object)
    if any(map(number_readings, distinct[:20])):
        return cells
    parts = distinct.str.extract(
        r"^(?:(eur|usd|gbp|chf) )?([-+]?[\d.,]*\d) ?([^\W\d][\w/]{0,4}|°[cf])?$"
    )
    units = (parts[0].fillna("") + parts[2].fillna(""))[parts[1].notna()]
    if units.nunique() != 1 or not units.iloc[0] or re.fullmatch(r"e\d+", units.iloc[0]):
        return cells
    return cells.map(dict(zip(distinct, parts[1].fillna(distinct), strict=True)))
