"""The rows of an xlsx workbook, with its cells as a spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time, timedelta
from itertools import islice, zip_longest
from typing import Any

import pandas as pd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import escape, range_boundaries

from puc_lib._common.cells import TEXT, fold, number_readings, quote
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import HEADER_WITHIN, find_header

# openpyxl streams a sheet's values but does not report these, so they are found in its XML.
_MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_FILLED_ROW = re.compile(rb"</c>(?:<c [^>]*/>)*</row>")


def read_workbook(
    data: bytes, name: str, sheet: str | None, wanted: set[str], notes: list[str], cells_so_far: int
) -> tuple[pd.DataFrame, datetime]:
    """The rows of ``sheet``, or of the visible one with the most wanted names; and their epoch."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            reader = ExcelReader(_transitional(data, name), read_only=True, data_only=True)
            pages = _pages(reader, name, sheet)
            for xml in pages.values():
                size = len(_FILLED_ROW.findall(xml)) - 2 * HEADER_WITHIN
                limits.check_size(name, size, 0, xml.count(b"</c>") + cells_so_far)
            reader.read()
            tops = {title: _frame(_rows(reader.wb[title], HEADER_WITHIN)) for title in pages}
            fits = {title: find_header(top, wanted)[0] for title, top in tops.items()}
            title, *others = [title for title in fits if fits[title] == max(fits.values())]
            if others and fits[title] >= 0:
                raise _choose(name, "more than one sheet that fits", [title, *others])
            rows, xml = _rows(reader.wb[title]), pages[title]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"{name} is damaged, or is not an xlsx workbook ({error}).") from None
    if unsaved := _UNSAVED.findall(xml):
        notes.append(
            f"{name}: {len(unsaved)} formulas, the first in cell {unsaved[0].decode()}, have no "
            "saved value and count as missing. Open the workbook in a spreadsheet and save it."
        )
    for merged in _MERGED.findall(xml):
        left, top, right, bottom = range_boundaries(merged.decode())
        block = [rows[line] for line in range(top, bottom + 1) if line in rows]
        value = "".join(block[0][left - 1 : left]) if block else ""
        for cells in block:  # a title or a heading, with no number beside it, is not spread out
            end = right if any(map(number_readings, cells)) else left
            cells += [""] * (end - len(cells))
            cells[left - 1 : end] = [value] * (end - left + 1)
    return _frame(rows), reader.wb.epoch


def _pages(reader: Any, name: str, sheet: str | None) -> dict[str, bytes]:
    """The XML of the sheet of that name, or of each visible one. A chart has no cells."""
    reader.read_manifest()
    reader.read_workbook()
    pages = [(page, link) for page, link in reader.parser.find_sheets() if "chart" not in link.Type]
    found = {
        page.name: reader.archive.read(link.target)
        for page, link in pages
        if (page.state == "visible" if sheet is None else fold(page.name) == fold(sheet))
    }
    if not found:
        raise _choose(name, f"no sheet {sheet!r} with cells", [page.name for page, _ in pages])
    return found


def _choose(name: str, problem: str, titles: list[str]) -> ValueError:
    choices = ", ".join(map(quote, titles))
    return ValueError(f"{name} has {problem}. Choose from {choices} with --sheet.")


def _transitional(data: bytes, name: str) -> io.BytesIO:
    """The workbook in the namespaces that openpyxl knows, which Strict OOXML replaces."""
    archive, strict = zipfile.ZipFile(io.BytesIO(data)), rb"purl.oclc.org/ooxml/(\w+)/"
    size = sum(member.file_size for member in archive.filelist)
    limits.check_limit(size, limits.MAX_BYTES, f"{name} unpacks to {{}} bytes", "Save it as CSV.")
    if "_rels/.rels" not in archive.namelist():
        raise ValueError(f"{name} is a zip archive, not a workbook. Unpack it, or save it as CSV.")
    if not re.search(strict, archive.read("_rels/.rels")):
        return io.BytesIO(data)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for member in archive.namelist():
            usual = re.sub(strict, rb"schemas.openxmlformats.org/\1/2006/", archive.read(member))
            copy.writestr(member, usual)
    return buffer


def _rows(page: Any, most: int | None = None) -> dict[int, list[str]]:
    page.reset_dimensions()  # some programs record the wrong size
    texts = ([cell_text(c.value, c.number_format or "") for c in row] for row in page.iter_rows())
    rows = enumerate(([*map(escape.unescape, cells)] for cells in texts), start=1)
    return dict(islice((row for row in rows if "".join(row[1]).strip()), most))


def _frame(rows: dict[int, list[str]]) -> pd.DataFrame:
    columns = enumerate(zip_longest(*rows.values(), fillvalue=""))
    return pd.DataFrame(dict(columns), list(rows), dtype=TEXT)


def cell_text(value: object, style: str = "") -> str:
    """A typed value as text. Of a number's ``style``, leading zeros and per cent are kept."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and value >= 0 and re.fullmatch(r"0[-0\\ ]*0", style):
        digits = list(str(value).zfill(style.count("0")))
        shown = [digits.pop() if sign == "0" else sign for sign in style.replace("\\", "")[::-1]]
        return "".join(digits + shown[::-1])
    if isinstance(value, int | float) and style.endswith("0%"):
        return f"{100 * value:.15g}%"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 6), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return "-" * (value < timedelta()) + clock
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
