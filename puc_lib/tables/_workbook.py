"""The rows of an xlsx workbook, with the values that its cells store."""

import io
import re
import shlex
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import pandas as pd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, escape, range_boundaries

from puc_lib._common.cells import fold
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import HEADER_WITHIN, as_text, find_header

# openpyxl streams a sheet's values but does not report these, so they are found in its XML.
_MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')
_UNSAVED = re.compile(rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_FILLED_ROW = re.compile(rb"</c>(?:<c [^>]*/>)*</row>")
_CODE = re.compile(r"0[-0\\ ]*0")  # the style of a number that is shown with leading zeros


class Percent(float):
    """A number that its workbook shows in per cent."""

    def __str__(self) -> str:
        return f"{100 * self:.15g}%"


def read_workbook(
    data: bytes, name: str, sheet: str | None, wanted: set[str], cells_so_far: int
) -> tuple[pd.DataFrame, datetime]:
    """The values of ``sheet``, or of the visible one with the most wanted names, and the epoch."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            reader = ExcelReader(_transitional(data, name), read_only=True, data_only=True)
            pages = _pages(reader, name, sheet)
            for xml in pages.values():
                size = len(_FILLED_ROW.findall(xml)) - 2 * HEADER_WITHIN
                limits.check_size(name, size, 0, xml.count(b"</c>") + cells_so_far)
            reader.read()
            fits = {}
            for title in pages:
                top = dict(islice(_rows(reader.wb[title]), HEADER_WITHIN))
                fits[title] = find_header(as_text(_frame(top, name)), wanted)[0]
            best = [title for title in fits if fits[title] == max(fits.values())]
            if len(best) > 1 and fits[best[0]] >= 0:
                raise _choose(name, "more than one sheet that fits", best)
            rows = dict(_rows(reader.wb[best[0]]))
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"{name} is a damaged workbook, or an archive to unpack.") from error

    for place in _UNSAVED.findall(pages[best[0]]):
        line = coordinate_to_tuple(place.decode())[0]
        if len(rows.get(line, {})) > 1:  # with a word alone beside it, it is a total
            raise ValueError(
                f"{name}: the formula in cell {place.decode()} has no saved value. Open the "
                "workbook in a spreadsheet and save it."
            )
    for merged in _MERGED.findall(pages[best[0]]):
        left, top, right, bottom = range_boundaries(merged.decode())
        value = rows.get(top, {}).get(left)
        for row in filter(None, map(rows.get, range(top, bottom + 1))):
            # A title or a heading, with no number beside it, is not spread out.
            end = right if any(isinstance(x, int | float) for x in row.values()) else left
            row.update(dict.fromkeys(range(left, min(end, limits.MAX_COLUMNS) + 1), value))
    return _frame(rows, name), reader.wb.epoch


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
    choices = ", ".join(map(shlex.quote, titles))
    return ValueError(f"{name} has {problem}. Choose from {choices} with --sheet.")


def _transitional(data: bytes, name: str) -> io.BytesIO:
    """The workbook in the namespaces that openpyxl knows, which Strict OOXML replaces."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    strict = rb"purl.oclc.org/ooxml/(\w+)/"
    size = sum(member.file_size for member in archive.filelist)
    limits.check_limit(size, limits.MAX_BYTES, f"{name} unpacks to {{}} bytes", "Save it as CSV.")
    if not re.search(strict, archive.read("_rels/.rels")):
        return io.BytesIO(data)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for member in archive.namelist():
            usual = re.sub(strict, rb"schemas.openxmlformats.org/\1/2006/", archive.read(member))
            copy.writestr(member, usual)
    return buffer


def _rows(page: Any) -> Iterator[tuple[int, dict]]:
    """Each filled row's line, and the values of its filled cells by their columns."""
    page.reset_dimensions()  # some programs record the wrong size
    for line, cells in enumerate(page.iter_rows(), start=1):
        filled = [cell for cell in cells if cell.value is not None and str(cell.value).strip()]
        if filled:
            yield line, {cell.column: _styled(cell.value, cell.number_format) for cell in filled}


def _styled(value: Any, style: str) -> Any:
    """A cell's value. A number that is shown with leading zeros is a code, and becomes text."""
    if isinstance(value, str):
        return escape.unescape(value)
    if type(value) is int and value >= 0 and _CODE.fullmatch(style):
        digits = list(str(value).zfill(style.count("0")))
        shown = [digits.pop() if sign == "0" else sign for sign in style.replace("\\", "")[::-1]]
        return "".join(digits + shown[::-1])
    return Percent(value) if style.endswith("0%") else value


def _frame(rows: dict[int, dict], name: str) -> pd.DataFrame:
    """The values, in the columns that have any."""
    used = sorted(set().union(*rows.values()))
    limits.check_size(name, 0, len(used), len(rows) * len(used))
    return pd.DataFrame(rows.values(), list(rows), used, object).set_axis(range(len(used)), axis=1)
