"""Turn the bytes of a text file into cells, and refuse rows that do not fit the header."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from puc_lib._common.cells import TEXT, column_key, quote
from puc_lib._common.columns import MOST
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import HEADER_WITHIN, stripped

UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 874, 932, 936, 949, 950)]  # of Windows
BLOCK = 200  # rows that are held as Python's strings at a time, since those are large and slow
LONGEST_HEADER = 10**6  # characters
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


def split(data: bytes, name: str, wanted: set[str], cells_so_far: int) -> tuple[pd.DataFrame, str]:
    """Give the filled rows by their first lines, and the separator. A short row ends in NA."""
    usual_limit = csv.field_size_limit(limits.MAX_BYTES)
    try:
        records = re.finditer(RECORD, data)
        top = [record[0].decode() for record in islice(records, HEADER_WITHIN)]
        if not top:
            raise ValueError(f"{name} is empty.")
        sep, header = max(product(",;\t| ", top), key=lambda pair: _merit(wanted, *pair))
        titles = _fields(sep, header)
        limits.check_size(name, 0, sum(map(bool, titles)))
        n_more = sum(1 for _ in islice(records, limits.MAX_ROWS + 1))
        limits.check_size(name, n_more, 0, cells_so_far + (len(top) - 1 + n_more) * len(titles))
        return _parse(data, name, sep, header), sep
    finally:
        csv.field_size_limit(usual_limit)


def _fields(sep: str, line: str) -> list[str]:
    return next(
        csv.reader(line[:LONGEST_HEADER].splitlines(), delimiter=sep, skipinitialspace=True)
    )


def _merit(wanted: set[str], sep: str, line: str) -> tuple:
    """How well a line serves as the header: by its wanted names, and then by all its names."""
    names = list(filter(None, _fields(sep, line)))
    matches = len(wanted.intersection(map(column_key, names)))
    # Spaces are R's default, but any sentence has them, so they are the last resort.
    return matches > 0, sep != " ", matches, len(names)


def _dialects(data: bytes, sep: str, header: str) -> Iterator[tuple]:
    """The bytes to parse and their way of quoting: RFC 4180, and then what to try if it fails."""
    if sep != " ":  # only R separates with spaces
        yield data, csv.QUOTE_MINIMAL
    # R puts a backslash before a mark in a cell, and people put spaces after a closing mark.
    yield re.sub(rb'" +(?=[,;\t|\r\n])', b'"', data).replace(b'\\"', b'""'), csv.QUOTE_MINIMAL
    if sep == "\t" and not header.endswith('"'):  # many programs never quote with tabs
        yield data, csv.QUOTE_NONE


def _parse(data: bytes, name: str, sep: str, header: str) -> pd.DataFrame:
    width = len(_fields(sep, header))
    padded = header.count(sep + " ") == header.count(sep) > 0 or sep == " "
    lines_at_fault = []
    for text, quoting in _dialects(data, sep, header):
        lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
        reader = csv.reader(
            lines, delimiter=sep, quoting=quoting, skipinitialspace=padded, strict=True
        )
        try:
            return _as_frame(_rows(reader, sep, width))
        except csv.Error as line:
            lines_at_fault.append(line)
    raise ValueError(
        f"{name}, line {lines_at_fault[0]}: a quotation mark is out of place or never closed."
    )


def _as_frame(rows: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    lines: list[int] = []
    blocks = []
    while block := dict(islice(rows, BLOCK)):
        lines += block
        blocks.append(pa.array(block.values(), pa.list_(pa.large_string())))
    ragged = pa.concat_arrays(blocks)
    width = pc.max(pc.list_value_length(ragged)).as_py()
    padded = pc.list_slice(ragged, 0, width, return_fixed_size_list=True)
    columns = {k: pd.array(pc.list_element(padded, k), TEXT) for k in range(width)}
    return pd.DataFrame(columns, lines)


def _rows(reader: Any, sep: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each filled row and its first line. A stray quotation mark raises an error with its line."""
    line = 1
    joined = []  # for each line of a row that has several, the row's line and its own fields
    try:
        for row in reader:
            if reader.line_num > line:
                for part in sep.join(row).splitlines():
                    joined.append((line, len(re.split(f"[{sep}](?! )", part))))
            if any(map(str.strip, row)):
                yield line, row[: width + SPARE]
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None
    # Lines that each have the fields of a whole row are rows, caught between two stray marks.
    swallowed = [start for start, n_fields in joined if n_fields == width > 2]
    if len(swallowed) > MOST * len(joined):
        raise csv.Error(swallowed[0])


def fit_header(rows: pd.DataFrame, sep: str, name: str) -> list[str]:
    """Give the titles in the first row, once the other rows are seen to fit under them."""
    titles = rows.iloc[0].fillna("").tolist()
    width = rows.iloc[0].count()
    cells = rows.iloc[1:]
    fields = cells.count(axis=1)
    is_filled = stripped(cells).fillna("") != ""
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
