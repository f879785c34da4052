"""Split a text file into cells. pandas does the parsing, and what it lets pass is checked."""

import csv
import io
import re
from itertools import islice, product

import charset_normalizer
import numpy as np
import pandas as pd

from puc_lib._common.cells import TEXT, column_key, quote
from puc_lib._common.columns import MOST
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import HEADER_WITHIN, stripped

UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "cp932", "gbk", "cp949"]
SPARE = 10  # fields beyond the header's last that are read, to see that they are empty
RECORD = rb'(?=[^\s,;|])(?:(?<![^\s,;|"])"[^"]*+"|[^"\r\n]++|")++'  # a row that is not empty


def decode(data: bytes, name: str, encoding: str | None, label: str, notes: list[str]) -> bytes:
    """The file in UTF-8. It may be in Unicode, or in a code page that can spell the label."""
    pages = [page for page in CODE_PAGES if label.encode(page, "ignore").decode(page) == label]
    candidates = ["utf_8", "utf_16", encoding] if encoding else UNICODE + pages
    readings = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=candidates)
    if not readings:
        raise ValueError(f"{name} is not {encoding or 'readable'} text. Check --encoding.")
    # A few accents in a table of numbers cannot tell code pages apart, so the usual ones win.
    best = max(readings, key=lambda x: (x.encoding == "utf_8", "cp1252" in x.could_be_from_charset))
    if best.encoding not in UNICODE and not encoding:
        word = re.search(r"\w{0,20}[^\x00-\x7f]\w*|$", str(best))[0]  # type: ignore[index]
        notes.append(
            f"{name} is not Unicode, and was read as {' or '.join(best.could_be_from_charset)}, "
            f"which gives {quote(word)}. If that looks wrong, name the encoding with --encoding."
        )
    return str(best).encode()


def split(
    data: bytes, name: str, wanted: set[str], cells_so_far: int
) -> tuple[pd.DataFrame, pd.Series, str]:
    """Give each row's cells and its number of fields, by its first line, and the separator."""
    records = re.finditer(RECORD, data)
    top = [record[0].decode() for record in islice(records, HEADER_WITHIN)]
    sep, header, n_columns = _separator(top or [""], wanted)
    n_cells = cells_so_far + data.count(sep.encode()) + data.count(b"\n")
    limits.check_size(name, 0, n_columns, n_cells)
    limits.check_size(name, sum(1 for _ in islice(records, limits.MAX_ROWS + 1)), 0)

    padded = header.count(sep + " ") == header.count(sep) > 0 or sep == " "
    stray = _stray_quote(data, sep, padded)
    if stray or sep == " ":
        unescaped = data.replace(b'\\"', b'""')  # R puts a backslash before a mark in a cell
        if not _stray_quote(unescaped, sep, padded):
            data = unescaped
            stray = 0
    width = min(header.count(sep), limits.MAX_COLUMNS) + 1 + SPARE
    if not stray:
        cells, fields, stray = _parse(data, sep, width, skipinitialspace=padded)
    if stray and sep == "\t" and not header.endswith('"'):  # many programs never quote with tabs
        cells, fields, stray = _parse(data, sep, width, quoting=csv.QUOTE_NONE)
    if stray:
        raise ValueError(f"{name}, line {stray}: a quotation mark is out of place or never closed.")
    return cells, fields, sep


def _separator(top: list[str], wanted: set[str]) -> tuple[str, str, int]:
    """The separator and line that show the most wanted names, and that line's number of names."""
    merits = {}
    for sep, line in product(",;\t| ", top):
        cells = re.findall(f' *"([^"]*)"(?![^{sep}])|([^{sep}]+)', line)[: 2 * limits.MAX_COLUMNS]
        matches = len(wanted.intersection(column_key("".join(cell)) for cell in cells))
        # Spaces are R's default, but any sentence has them, so they are the last resort.
        merits[sep, line, len(cells)] = (matches > 0, sep != " ", matches, len(cells))
    return max(merits, key=merits.__getitem__)


def _stray_quote(data: bytes, sep: str, padded: bool) -> int:
    """The first line on which a cell opens with a quotation mark and does not end in one, or 0."""
    edge = f"[^{sep}\r\n]"
    opening = f"(?:(?<!{edge})|(?<=[{sep}] ))" if padded else f"(?<!{edge})"
    valid = f'(?:[^"]++|{opening}"(?:[^"]++|"")*+"(?= *(?!{edge}))|(?!{opening})")*+'
    end = re.match(valid.encode(), data).end()  # type: ignore[union-attr]
    return len(data[: end + 1].splitlines()) if end < len(data) else 0


def _parse(
    data: bytes, sep: str, width: int, **dialect: int
) -> tuple[pd.DataFrame, pd.Series, int]:
    """Give the cells, the numbers of fields, and the first line that swallows others, or 0."""
    splitter = None if sep == " " else sep.encode()
    n_seps = np.array([len(line.split(splitter)[1:]) for line in data.splitlines()])
    used = range(min(n_seps.max() + 1, width))
    text = io.BytesIO(f"{sep.join(map(str, used))}\n".encode() + data)
    plain = {"dtype": TEXT, "na_filter": False, "skip_blank_lines": False, "index_col": False}
    cells = pd.read_csv(text, sep=sep, usecols=used, **plain, **dialect).set_axis(used, axis=1)
    heights = 1 + sum(cells[k].str.count("\r\n|\r|\n").to_numpy(int) for k in used)
    cells.index = 1 + np.cumsum(heights) - heights
    within = sum(cells[k].str.count(re.escape(sep)).to_numpy(int) for k in used)
    fields = pd.Series(1 + np.add.reduceat(n_seps, cells.index - 1) - within, cells.index)
    # Lines that each have the fields of a whole row are rows, and not the lines of one long cell.
    joined = n_seps[np.repeat(heights > 1, heights).nonzero()]
    swallows = np.sum(joined == max(np.median(n_seps), 2)) > MOST * len(joined)
    return cells, fields, cells.index[heights > 1][0] if swallows else 0


def fit_header(
    cells: pd.DataFrame, titles: list[str], fields: pd.Series, sep: str, name: str
) -> list[str]:
    """Check the rows' numbers of ``fields`` against the header's, which is the first."""
    width = fields.iloc[0]
    fields = fields[cells.index]
    is_filled = stripped(cells) != ""
    if is_filled.iloc[:, width:].any(axis=None) and (fields > width).all() and cells[0].is_unique:
        titles = ["", *titles[:-1]]  # R writes no heading above the rows' names
        width += 1
    n_inside = cells[0].str.count(re.escape(sep) + "[^ ]")
    is_wrapped = ~is_filled.iloc[:, 1:].any(axis=1) & (n_inside >= max(width - 2, 2))
    short = fields.where(fields < width)
    is_broken = short + short.shift(-1) == width + 1
    faults = {
        f"has more fields than the header's {width}. A value that contains the separator needs "
        "quotation marks around it": is_filled.iloc[:, width:].any(axis=1),
        "has quotation marks around the whole row. Remove them": is_wrapped & (sep != " "),
        # Some programs leave out the last fields if they are empty, but not only in such pairs.
        "goes on in the next line. A value that contains a line break needs quotation marks "
        "around it": is_broken & (2 * is_broken.sum() == short.count()),
    }
    for fault, has_it in faults.items():
        if has_it.any():
            raise ValueError(f"{name}, line {has_it.idxmax()} {fault}.")
    return titles
