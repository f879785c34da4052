"""Find the table in a CSV, TSV or xlsx file, and keep its cells as they were written."""

import codecs
import csv
import difflib
import io
import os
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path

import charset_normalizer
import openpyxl
import pandas as pd

from puc_lib.tables import _limits as limits
from puc_lib.tables._limits import check_limit
from puc_lib.tables._values import MISSING, column_key, fold, number_readings, quote

Row = tuple[int, list[str]]  # the line that a row starts on, and its cells

HEADER_WITHIN = 50  # non-empty rows
CODE_PAGES = ["cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "cp950"]
TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totaal|totale|average|mean):?")


@dataclass
class Table:
    """The data rows of one file, indexed by line number. Columns go by ``column_key``."""

    path: Path
    header: dict[str, str]  # key -> name as written
    cells: pd.DataFrame
    separator: str | None  # None for a workbook

    @property
    def name(self) -> str:
        return os.fsencode(self.path.name).decode(errors="replace")

    def find(self, column: str) -> str:
        """The key of a column that the user asked for."""
        if column_key(column) in self.header:
            return column_key(column)
        raise _no_such_column(self.name, [column], list(self.header.values()))

    def where(self, column: str, line: int) -> str:
        """One cell, as a message names it."""
        value, name = self.cells.at[line, column], self.header[column]
        return f"{quote(value)} ({self.name}, line {line}, column {quote(name)})"


def read_table(
    path: Path,
    expected: Collection[str],
    notes: list[str],
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read the table whose header has the most ``expected`` names. Guesses go to ``notes``."""
    if not path.is_file():
        raise ValueError(f"{path} is {'not a file' if path.exists() else 'not there'}.")
    check_limit(path.stat().st_size, limits.MAX_BYTES, f"{path} has {{}} bytes", "Use a sample.")
    data, name = path.read_bytes(), path.name
    wanted = {column_key(column) for column in expected} - {""}
    separator = None
    if data.startswith(b"PK\x03\x04"):
        rows = _workbook_rows(data, name, wanted, sheet)
    elif data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"PAR1", b"\x1f\x8b", b"\x89PNG")):
        raise ValueError(
            f"{name} is not CSV, TSV or xlsx: it may be an old .xls, compressed, or protected by "
            "a password. Save it as CSV or xlsx."
        )
    else:
        separator, rows = _text_rows(_decode(data, name, encoding, notes), name, wanted)
    if not rows:
        raise ValueError(f"{name} is empty.")
    matches, start = _find_header(rows, wanted)
    if not matches:
        raise _no_such_column(name, list(expected), rows[start][1])
    if start:
        notes.append(f"{name}: the header is on line {rows[start][0]}; what is above was skipped.")
    body = _data_rows(rows[start][1], rows[start + 1 :], name, notes)
    check_limit(len(body), limits.MAX_ROWS, f"{name} has {{}} rows", "Use a sample, or split it.")
    return _tabulate(path, rows[start][1], body, separator, notes)


def _no_such_column(name: str, wanted: list[str], header: list[str]) -> ValueError:
    def listed(names: list[str]) -> str:
        return ", ".join(map(quote, names[:12])) + (", …" if len(names) > 12 else "")

    close = difflib.get_close_matches(wanted[0], header, n=1) if len(wanted) == 1 else []
    hint = f"Did you mean {listed(close)}?" if close else f"Its header reads {listed(header)}."
    amount = "no column" if len(wanted) == 1 else "none of the columns"
    return ValueError(f"{name} has {amount} {listed(wanted)}. {hint}")


def _decode(data: bytes, name: str, encoding: str | None, notes: list[str]) -> str:
    """Unicode announces itself. Anything else is ``encoding``, or a guess that is reported."""
    unicode = "utf-8-sig"
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        unicode = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        unicode = "utf-16"
    elif data[:200].count(0) > len(data[:200]) / 3:
        unicode = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(unicode)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    chosen = encoding or _guess_code_page(data)
    try:
        text = data.decode(chosen or unicode)
    except LookupError:
        raise ValueError(f"--encoding {quote(str(encoding))} is not a known encoding.") from None
    except UnicodeDecodeError:
        raise ValueError(
            f"{name} is not {encoding or 'UTF-8'} text (see line {line}). Name its encoding with "
            "--encoding, or save it as CSV UTF-8."
        ) from None
    if not encoding and (word := re.search(r"\w{0,20}[^\x00-\x7f]\w*", text)):
        notes.append(
            f"{name} is not UTF-8 and was read as {chosen}, which gives {quote(word[0])}. "
            "If that looks wrong, name the encoding with --encoding."
        )
    return text


def _guess_code_page(data: bytes) -> str | None:
    """The Windows code page in which the words outside ASCII look least garbled."""
    words = [word for word in re.split(rb'[\s,;"]+', data[:5_000_000]) if not word.isascii()]
    words = list(dict.fromkeys(words))[:500]
    # Western text has its accents singly or in pairs, and no signs such as ³ inside a word.
    garbled = re.compile(r"\ufffd|[^\x00-\x7f]{3}|[a-z][\xa1-\xac\xb2\xb3\xb9-\xbf][a-z]")
    if sum(bool(garbled.search(w.decode("cp1252", "replace"))) for w in words) <= len(words) / 8:
        return "cp1252"
    best = charset_normalizer.from_bytes(b" ".join(words), cp_isolation=CODE_PAGES).best()
    return best.encoding if best else None


def _collect(rows: Iterable[Row], name: str) -> list[Row]:
    """The rows that hold anything, stopping as soon as there are too many."""
    kept = []
    for line, cells in rows:
        if "".join(cells).strip():
            if "".join(cells[limits.MAX_COLUMNS :]).strip():
                remedy = "Remove those that you do not need."
                check_limit(len(cells), limits.MAX_COLUMNS, f"{name} has {{}} columns", remedy)
            kept.append((line, cells[: limits.MAX_COLUMNS]))
        if len(kept) > limits.MAX_ROWS + 2 * HEADER_WITHIN:
            check_limit(len(kept), limits.MAX_ROWS, f"{name} has {{}} rows", "Use a sample.")
    return kept


def _find_header(rows: list[Row], wanted: set[str]) -> tuple[int, int]:
    """How many wanted names the header has, and its position: the first full row with most."""
    top = [[column_key(cell) for cell in cells] for _, cells in rows[:HEADER_WITHIN]]
    filled = [sum(map(bool, cells)) for cells in top]
    merit = [
        (len(wanted.intersection(cells)), count > max(1, 0.6 * max(filled)))
        for cells, count in zip(top, filled, strict=True)
    ]
    return (max(merit)[0], merit.index(max(merit))) if merit else (0, 0)


def _text_rows(text: str, name: str, wanted: set[str]) -> tuple[str, list[Row]]:
    """Split text at the separator that reveals the wanted names."""
    line = 1

    def split(separator: str, **dialect: bool | int) -> Iterator[Row]:
        nonlocal line
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, **dialect)  # type: ignore[arg-type]
        line = 1
        for cells in reader:
            if not (len(cells) == 1 and cells[0].startswith("```")):
                yield line, cells
            line = reader.line_num + 1

    def preview(separator: str) -> tuple[int, list[str]]:
        top = list(islice((row for row in split(separator) if any(row[1])), HEADER_WITHIN))
        matches, start = _find_header(top, wanted)
        return matches, top[start][1] if top else []

    try:
        previews = {separator: preview(separator) for separator in ",;\t|"}
        separator = max(previews, key=lambda s: (previews[s][0], len(previews[s][1])))
        padded = all(cell.startswith(" ") for cell in previews[separator][1][1:])
        try:
            return separator, _collect(split(separator, strict=True, skipinitialspace=padded), name)
        except csv.Error:
            if separator != "\t":
                raise
            return separator, _collect(split(separator, quoting=csv.QUOTE_NONE), name)
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {line}: a quotation mark is out of place or never closed ({error})."
        ) from None


def _workbook_rows(data: bytes, name: str, wanted: set[str], sheet: str | None) -> list[Row]:
    """The rows of ``sheet``, or of the one visible sheet that has the most wanted names."""

    def rows(title: str) -> Iterator[Row]:
        book[title].reset_dimensions()  # some programs record the wrong size
        for line, values in enumerate(book[title].iter_rows(values_only=True), start=1):
            yield line, [_cell_text(value) for value in values]

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).filelist)
            what = f"{name} unpacks to {{}} bytes"
            check_limit(size, limits.MAX_UNPACKED_BYTES, what, "Save it as CSV.")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            if sheet is None:
                titles = [page.title for page in book.worksheets if page.sheet_state == "visible"]
                tops = {title: _collect(islice(rows(title), 100), name) for title in titles}
                merit = {title: _find_header(top, wanted)[0] for title, top in tops.items() if top}
                titles = [title for title in merit if merit[title] == max(merit.values())]
            else:
                titles = [title for title in book.sheetnames if fold(title) == fold(sheet)]
            if len(titles) > 1 or (sheet is not None and not titles):
                problem = "more than one sheet that fits" if titles else f"no sheet {sheet!r}"
                choices = ", ".join(map(quote, titles or book.sheetnames))
                raise ValueError(f"{name} has {problem}. Choose from {choices} with --sheet.")
            return _collect(rows(titles[0]), name) if titles else []
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"{name} is damaged, or is not an xlsx workbook ({error}).") from None


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _data_rows(header: list[str], rows: list[Row], name: str, notes: list[str]) -> list[Row]:
    """The rows below the header, less its repeats, a row of units, totals and footnotes."""

    def filled(row: Row) -> list[str]:
        return [cell for cell in map(fold, row[1]) if cell not in MISSING]

    def is_footer(row: Row) -> bool:
        first, *rest = filled(row) or [""]
        if TOTAL.fullmatch(first):
            return all(map(number_readings, rest))
        return not rest and len(header) > 2 and len(first.split()) > 2

    def is_units(row: Row, below: list[Row]) -> bool:
        numeric = [
            fold(cell)
            for k, cell in enumerate(row[1])
            if sum(bool(number_readings(fold("".join(r[1][k : k + 1])))) for r in below)
            > len(below) / 2
        ]
        units, cells = [cell for cell in numeric if cell not in MISSING], filled(row)
        has_digits = any(re.search(r"\b\d|\d\d", cell) for cell in cells)
        return bool(units) and not has_digits and (units == cells or len(set(units)) > 1)

    skipped = {line: "the header again" for line, cells in rows if cells == header}
    if len(rows) > 1 and is_units(rows[0], rows[1:21]):
        skipped[rows[0][0]] = "units"
    for row in reversed(rows):
        if not is_footer(row):
            break
        skipped[row[0]] = "a total or a footnote"
    for line, reason in sorted(skipped.items())[:10]:
        notes.append(f"{name}: line {line} looks like {reason}, and was skipped.")
    return [row for row in rows if row[0] not in skipped]


def _tabulate(
    path: Path, header: list[str], rows: list[Row], separator: str | None, notes: list[str]
) -> Table:
    name = path.name
    if not rows:
        raise ValueError(f"{name} has a header but no rows.")
    named = max(k for k, title in enumerate(header) if fold(title)) + 1
    if separator is None:
        header = header + [""] * (max(len(cells) for _, cells in rows) - len(header))
    for line, cells in rows:
        if "".join(cells[len(header) :]).strip():
            raise ValueError(
                f"{name}, line {line} has {len(cells)} fields but the header has {len(header)}. "
                f"A value that contains {separator!r} needs quotation marks around it."
            )
    if separator and (short := [line for line, cells in rows if len(cells) < named]):
        notes.append(
            f"{name}: {len(short)} of the rows end early, the first on line {short[0]}. "
            "Their last columns count as empty."
        )
    padded = [(cells + [""] * len(header))[: len(header)] for _, cells in rows]
    frame = pd.DataFrame(padded, index=[line for line, _ in rows], dtype=object)
    positions: dict[str, int] = {}
    for k, title in enumerate(header):
        key = column_key(title)
        if key in positions:
            both = f"{quote(header[positions[key]])} and {quote(title)}"
            raise ValueError(f"{name} has two columns of one name, {both}. Rename one.")
        if key or "".join(frame[k]).strip():
            positions[key or f"(unnamed {k + 1})"] = k
    frame = frame[list(positions.values())].set_axis(list(positions), axis=1)
    return Table(path, {key: header[k] for key, k in positions.items()}, frame, separator)
