"""Read each column of the files together, so that they agree, and ask where there is doubt."""

import re
import shlex
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from puc_lib._common import columns
from puc_lib._common.cells import (
    EPOCH,
    MISSING,
    MONTH,
    NO,
    UNKNOWN,
    YES,
    fold,
    fold_cells,
    quote,
    read_numbers,
)
from puc_lib._common.columns import FEW_NUMBERS, LIMIT, MOST, NEARLY_ALL
from puc_lib._common.encoder import lacks_new_marks
from puc_lib.tables._reading import Sheet

NUMBERS = ("number", "percent", "time", "duration")
DATES = ("date", "past", "day", "calendar")
TYPES = (*NUMBERS, *DATES, "category", "text", "id")  # of --as
WHICH_WAY = {".": "--decimal point or comma", "dmy": "--date-order dmy or mdy"}

SELDOM_REPEATS = 0.5  # the share of distinct values above which most rows have their own
NAMES_A_GROUP = 0.1  # a column called an id needs ten rows to a value: a shop, and not a customer
FEWEST_IDS = 20  # with fewer rows, values may fail to repeat by chance
CLOSE_GAP = 5  # measurements packed this closely would repeat by chance
SERIAL_DATES = (10_000, 80_000)  # a spreadsheet's day numbers for 1927 to 2119
DOUBTFUL_YEAR = 2040  # a two-digit year from here on may as well be a birth in the last century

ID_NAME = re.compile(  # as in "ID", "id_shop", "shop id", "shopId" and "Unnamed: 0"
    r"(?i:^(uu|gu)?id[\W_]|(\b|_)(ids?|uuid|guid|identifier)\W*$|^.?unnamed\W+\d+.?$)|[a-z]I[Dd]$"
)
CODE = r"0\d{3,}"  # as a postcode may be; no amount starts with a zero
FRACTION = r"-?\d*[.,]0*[1-9]\d*"
LIKE_A_DATE = r"(\D*(\d\d?\D+)*(19|20)\d\d(\D+\d\d?)*\D*|\d\d?\W+\D{3,12}\W\d\d)"


@dataclass
class Column:
    """One column of all the files. Its series omit gaps, and number the rows through the files.

    What it assumes goes to ``notes``, and a doubt is an error.
    """

    name: str
    sheets: list[Sheet]
    notes: list[str]
    stated: str  # the type that the user gave, if any
    kept: bool  # never an id
    reason: str = ""  # why it is unused
    readings: Any = None  # of numbers or dates: a column for each way to read them
    values: Any = None
    is_limit: Any = None  # as "<0.25" is

    def survey(self, codes: list[str]) -> None:
        """Find the kind, and read all but the doubtful cells. ``codes`` stand for gaps."""
        written = pd.concat([sheet.cells[self.name] for sheet in self.sheets], ignore_index=True)
        cells = fold_cells(written)
        if codes:
            whole = cells.replace("[.,]00?$", "", regex=True)
            cells = cells[~cells.isin(codes) & ~whole.isin(codes)]
        cells = cells[~cells.isin(MISSING)]
        self.cells = cells
        parts = self.by_file(cells)
        stored = [sheet.values[self.name] for sheet in self.sheets]
        values = pd.concat(stored, ignore_index=True).loc[cells.index]
        if any(part.dtype == "category" for part in stored):
            self.kind = self.stated or "category"
        else:
            self.kind = self.stated or columns.kind_of_dtype(values) or _guess_kind(cells, parts)

        if parts[0].empty or parts[-1].empty:
            self.reason = f"empty in {self.sheets[0 if parts[0].empty else -1].name}"
        elif self.stated in ("", "number") and cells.isin(YES | NO | {"0", "1"}).all():
            self.kind = "yes/no"
            self.values = cells.isin(YES | {"1"}).astype(float)
        elif self._is_called_an_id():
            self._categories(written, NAMES_A_GROUP)
        elif self.kind in NUMBERS:
            self.readings = columns.read_cells(cells, values, "number", columns.unit_of(cells))
        elif self.kind in DATES:
            days = cells + " 2000" if self.kind == "day" else cells
            self.readings = columns.read_cells(days, values, "date", "")
        elif self.kind == "text":
            self.values = cells
        else:
            self._categories(written, SELDOM_REPEATS)

    def _is_called_an_id(self) -> bool:
        """A fraction or a date is no id, whatever its name: ID is also a pipe's inner diameter."""
        if self.kept or self.kind == "date" or not ID_NAME.search(self.name):
            return False
        return not self.cells.str.fullmatch(FRACTION).any()

    def settle(self, options: set[Any], shown: list[set[str]], marks: np.ndarray) -> None:
        """Give each cell of ``readings`` one value.

        Where a cell reads in two ways, the first of these to give one answer decides: the rest of
        its column, the user's ``options``, the ways ``shown`` by the rest of its file, and what is
        usual for the type of file.
        """
        settled = []
        ways = set(self.readings)
        parts = self.by_file(self.readings)
        for sheet, read, proved in zip(self.sheets, parts, shown, strict=True):
            doubtful = columns.doubtful(read)
            sources = [columns.proved(read), options]
            if not sources[0]:
                sources.append(proved)
                if sheet.separator in (",", None) and "," not in "".join(self.cells[doubtful]):
                    sources.append({"."})
            answer = next((ways & source for source in sources if len(ways & source) == 1), set())
            if len(doubtful) and not answer:
                self._ask(doubtful[0], f"Say which with {WHICH_WAY[read.columns[0]]}")
            settled.append(columns.settle(read, answer))
        self.values = pd.concat(settled)
        if self.kind in DATES:
            self._dates(self.cells[self.values.index], marks)
        else:
            self._numbers(self.cells[self.values.index])
        del self.cells, self.readings  # they can be large

    def by_file(self, rows: Any) -> list[Any]:
        end = rows.index.searchsorted(len(self.sheets[0].cells))
        return [rows.iloc[:end], rows.iloc[end:]][: len(self.sheets)]

    def _where(self, row: int) -> str:
        sheet = self.sheets[0]
        if row >= len(sheet.cells):
            row -= len(sheet.cells)
            sheet = self.sheets[-1]
        return sheet.where(self.name, sheet.cells.index[row])

    def _ask(self, row: int, remedy: str = "", **meanings: str) -> None:
        options = [f"{as_option(self.name, kind)} if {case}" for kind, case in meanings.items()]
        remedy = remedy or f"Give {', or '.join(options)}"
        raise ValueError(f"{self._where(row)} can be read in two ways. {remedy}.")

    def _report_unread(self, what: str) -> None:
        unread = self.cells.drop(self.values.index)
        if unread.empty:
            return
        known = self.by_file(self.cells[~self.cells.isin(UNKNOWN)])
        shares = [part.index.isin(self.values.index).mean() if len(part) else 1 for part in known]
        if self.values.empty or (not self.stated and max(shares) > MOST and min(shares) < 0.5):
            example = self._where(self.by_file(unread)[np.argmin(shares)].index[0])
            holds = f"{what}s in one file but not in the other" if max(shares) else f"no {what}s"
            raise ValueError(
                f"Column {quote(self.name)} holds {holds}, as in {example}. Correct it, give "
                "its type with --as, or leave it out with --ignore."
            )
        self.notes.append(
            f"{self._where(unread.index[0])} is not a {what}. Such cells count as missing, and "
            f"that column has {len(unread)}."
        )

    def _numbers(self, cells: pd.Series) -> None:
        x = self.values
        if not self.kept and self._are_serial(cells):
            self.reason = "an id, since it counts the rows or has too many digits for an amount"
            return
        self._report_unread("number")
        signed = cells.str.contains("%", regex=False).to_numpy(bool)
        bare = x[~signed & (x != 0)].abs()
        if self.stated == "percent":
            self.values = x.where(signed, x / 100)
        elif not self.stated and signed.any():
            # The bare numbers are nearer to a hundred times the others than to those themselves.
            if bare.median() > 10 * x[signed].abs().mean():
                same = "it is in per cent, like others in its column"
                self._ask(bare.idxmax(), percent=same, number="not")
            self.kind = "percent"
        elif not self.stated and cells.str.contains(":", regex=False).all():
            self.kind = "time" if x.between(0, 24).all() else "duration"
        limited = cells.str.contains(LIMIT)
        if limited.any():
            self.is_limit = limited.astype(float)
        is_code = columns.is_no_data(x.to_numpy(), self.by_file(x)[0].to_numpy())
        if is_code.any() and not self.stated:
            self.values = x[~is_code]
            self.notes.append(
                f"{self._where(x.index[is_code][0])} is a well-known code for no data, and counts "
                f"as missing. Give {as_option(self.name, 'number')} if it is an amount."
            )

    def _dates(self, cells: pd.Series, marks: np.ndarray) -> None:
        days = self.values
        if not self.stated:
            if cells.str.fullmatch(rf"{MONTH}\W*([012]\d|3[01])").all():
                self._ask(
                    cells.index[0], date="the number is a year", day="it is a day of the month"
                )
            late = cells[days >= (datetime(DOUBTFUL_YEAR, 1, 1) - EPOCH).days]
            short = late.index[~late.str.contains(r"\d{4}")]
            if len(short):
                self._ask(short[0], past="no date is in the future", date="some are")
        elif self.stated == "past":
            days = days.mask(days > (datetime.now() - EPOCH).days + 1, days - 100 * 365.25)
        # A cell that lost its format shows days since the spreadsheet's epoch.
        serial = read_numbers(self.cells.drop(days.index)).min(axis=1)
        parts = zip(self.by_file(serial[serial.between(*SERIAL_DATES)]), self.sheets, strict=True)
        days = pd.concat([days, *(part + (sheet.epoch - EPOCH).days for part, sheet in parts)])
        self.values = columns.moments(days.sort_index())
        self._report_unread("date")
        if self.stated:
            self.kind = "calendar" if self.stated == "calendar" else "date"
            return
        source = self.by_file(self.values)[0]
        target = self.by_file(self.values)[-1]
        if lacks_new_marks(source, marks[source.index]):
            cause = "The newest rows have no marks yet"
        elif target.between(source.min(), source.max()).mean() < 0.5:
            cause = "Most target dates lie outside the training file's"
        else:
            return
        self.kind = "calendar"
        self.notes.append(
            f"{cause}, so the date in {quote(self.name)} is not used as a trend. Give "
            f"{as_option(self.name, 'date')} to use it."
        )

    def _distinct_share(self, values: pd.Series) -> float:
        return sum(part.nunique() for part in self.by_file(values)) / len(values)

    def _are_serial(self, cells: pd.Series) -> bool:
        """Whether the numbers count the rows, as measurements never do, or overflow a float."""
        x = self.values
        if len(x) < FEWEST_IDS or (x % 1).any():
            return False
        gaps = x.drop_duplicates().sort_values().diff()
        are_packed = self._distinct_share(x) > NEARLY_ALL and gaps.median() <= CLOSE_GAP
        return are_packed or cells.str.fullmatch(r"\d{17,}").mean() > MOST

    def _categories(self, written: pd.Series, most_distinct: float) -> None:
        """Read the column as categories, unless so many values are distinct that they name rows."""
        self.kind = "category"
        cells = self.cells
        distinct = cells.drop_duplicates()
        names_rows = len(distinct) >= FEWEST_IDS and self._distinct_share(cells) > most_distinct
        if names_rows and not self.kept:
            self.reason = "an id or a name, since its values seldom repeat"
            if columns.thinned(distinct).str.fullmatch(LIKE_A_DATE).mean() > MOST:
                self.reason = (
                    "like dates, in a spelling that is not known: write them as 2024-01-31"
                )
            return
        spellings = written[distinct.index].str.strip().tolist()
        codes = pd.factorize(cells)[0]
        self.values = pd.Series(pd.Categorical.from_codes(codes, spellings), cells.index)
        source = self.by_file(self.values)[0]
        target = self.by_file(self.values)[-1]
        unseen = target[~target.isin(source.unique())]
        if len(unseen) > (1 - NEARLY_ALL) * len(target):
            self.notes.append(
                f"{len(unseen)} target rows have a category that {self.sheets[0].name} lacks, "
                f"such as {self._where(unseen.index[0])}. Check that both files spell it alike."
            )


def as_option(name: str, kind: str) -> str:
    """The option that gives a column a type, ready to paste into a shell."""
    shown = name if name.isprintable() else fold(name)
    return "--as " + shlex.quote(f"{shown}={kind}")


def settle_columns(surveyed: list[Column], options: set[Any], marks: np.ndarray) -> None:
    """A file is written in one way, so one column may show how to read another."""
    measured = [column for column in surveyed if column.readings is not None]
    proofs = [[*map(columns.proved, column.by_file(column.readings))] for column in measured]
    shown = [set().union(*by_column) for by_column in zip(*proofs, strict=True)]
    for column in measured:
        column.settle(options, shown, marks)


def _guess_kind(cells: pd.Series, parts: list[pd.Series]) -> str:
    """One file's dates or varied numbers decide. The other may have serial dates, or a fault."""
    varied = [part for part in parts if part.nunique() > FEW_NUMBERS and len(part) < len(cells)]
    kinds = [*map(columns.guess_kind, [cells, *varied])]
    if "date" in kinds:
        return "date"
    if "number" in kinds and not cells.str.fullmatch(CODE).any():
        return "number"
    return kinds[0]
