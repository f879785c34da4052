"""Find the table in a file or a data frame, and keep its cells as they were written."""

import bz2
import difflib
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from puc_lib._common.cells import EPOCH, column_key, fold, quote
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import as_text, find_header, other_lines
from puc_lib.tables._text import decode, fit_header, split
from puc_lib.tables._workbook import read_workbook

Source: TypeAlias = str | Path | pd.DataFrame

PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# How these start: an old .xls, PDF, PNG, Parquet cut short, Zstandard, 7z, RAR and tar.
FOREIGN = (
    rb"(?s)\xd0\xcf\x11\xe0|%PDF|\x89PNG|PAR1\x15|\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|.{256}\0ustar"
)


@dataclass
class Sheet:
    """The data rows of one file, indexed by line number."""

    name: str
    header: dict[str, str]  # each column of ``cells``, and its name as written
    cells: pd.DataFrame  # as text
    values: pd.DataFrame  # the same cells as they were stored, with any types that the file has
    path: Path | None = None
    separator: str | None = None  # None unless the file is text
    epoch: datetime = EPOCH  # day 0 of its serial dates

    def where(self, column: str, line: int) -> str:
        """One cell, as a message names it."""
        place = f"{self.name}, {'line' if self.separator else 'row'} {line}"
        return f"{quote(self.cells.at[line, column])} ({place}, column {quote(column)})"


def match_column(name: str, columns: Collection[str]) -> str | None:
    """The column of exactly that name, or else the only one that matches it loosely."""
    if name.strip() in columns:
        return name.strip()
    loose = [column for column in columns if column_key(column) == column_key(name)]
    return loose[0] if len(loose) == 1 else None


def no_such_column(name: str, wanted: list[str], header: list[str]) -> str:
    close = difflib.get_close_matches(wanted[0], header, n=1)
    hint = f"Did you mean {_some(close)}?" if close else f"Its header reads {_some(header)}."
    return f"{name} has no column {_some(wanted)}. {hint}"


def _some(names: list[str]) -> str:
    return ", ".join(map(quote, names[:12])) + (", …" if len(names) > 12 else "")


def listed(given: Any) -> list[str]:
    """An option that takes one value or several."""
    if given is None:
        return []
    return [*map(str, given if pd.api.types.is_list_like(given) else [given])]


def read_tables(sources: list[Source], label: str, notes: list[str], options: dict) -> list[Sheet]:
    """The tables, with the target's columns named as the training table's."""
    encodings = listed(options.get("encoding"))
    sheets = listed(options.get("sheets"))
    if max(len(encodings), len(sheets)) > len(sources):
        raise ValueError("Give --encoding or --sheet once, or for TRAIN and then for TARGET.")

    def read(end: int, name: str, expected: list[str], cells_so_far: int) -> Sheet:
        source = sources[end]
        if isinstance(source, pd.DataFrame):
            return read_frame(source, name, cells_so_far)
        encoding = encodings[end] if encodings else None
        sheet = sheets[end] if sheets else None
        return read_file(Path(source), expected, notes, encoding, sheet, label, cells_so_far)

    train = read(0, "the table", [label], 0)
    others = [title for title in train.header.values() if fold(title) not in ("", fold(label))]
    if not others:
        raise ValueError(f"{train.name} has no column but the label.")
    if len(sources) == 1:
        return [train]
    target = read(-1, "the target", others, train.cells.size)
    if len(target.cells) < limits.MIN_ROWS:
        raise ValueError(
            f"{target.name} has {len(target.cells)} rows, and at least {limits.MIN_ROWS} are "
            "needed to see how it differs from the training file."
        )
    spare = [name for name in target.header if name not in train.header]
    renamed = {match_column(k, spare): k for k in train.header if k not in target.header}
    target.header = {renamed.get(name, name): title for name, title in target.header.items()}
    target.cells.columns = list(target.header)
    target.values.columns = list(target.header)
    return [train, target]


def read_file(
    path: Path,
    expected: list[str],
    notes: list[str],
    encoding: str | None = None,
    sheet: str | None = None,
    label: str = "",
    cells_so_far: int = 0,
) -> Sheet:
    """The table whose header has the most ``expected`` names. Guesses go to ``notes``."""
    name = os.fsencode(path.name).decode(errors="replace")
    wanted = {column_key(column) for column in expected} - {""}
    data = _bytes(path, name)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return read_frame(_parquet(data, name, cells_so_far), name, cells_so_far, path)
    if re.match(FOREIGN, data):
        raise ValueError(
            f"{name} is not CSV, TSV, xlsx or Parquet: it may be an archive to unpack, an old "
            ".xls, cut short, or protected by a password. Save the table as CSV or xlsx."
        )
    if data.startswith(b"PK\x03\x04"):
        values, epoch = read_workbook(data, name, sheet, wanted, cells_so_far)
        separator = None
        rows = as_text(values)
    else:
        text = decode(data, name, encoding, label, notes)
        values, separator = split(text, name, wanted, cells_so_far)
        epoch = EPOCH
        rows = values.fillna("")
    if rows.empty:
        raise ValueError(f"{name} is empty.")

    matches, place = find_header(rows, wanted)
    titles = rows.iloc[place].tolist()
    if not matches:
        fault = no_such_column(name, expected, [*filter(None, titles)])
        raise ValueError(" ".join([fault, *notes]))  # a note on the encoding may say why
    if place:
        notes.append(f"{name}: what is above the header on line {rows.index[place]} was skipped.")
    if separator:
        titles = fit_header(values.iloc[place:], separator, name)
    cells = rows.iloc[place + 1 :]
    skipped = other_lines(cells, titles, label)
    if len(skipped):
        notes.append(
            f"{name}: totals, units, notes or repeated headers were skipped on {len(skipped)} of "
            f"its lines, starting with line {', '.join(map(str, skipped[:5]))}."
        )
    cells = cells.drop(skipped)
    values = values.loc[cells.index]
    last_named = max(k for k in cells if titles[k].strip())
    short = values.index[values[last_named].isna()]
    if separator and len(short):
        notes.append(
            f"{name}: {len(short)} of the rows end early, the first on line {short[0]}. "
            "Their last columns count as empty."
        )
    return _sheet(name, titles, cells, cells if separator else values, path, separator, epoch)


def read_frame(
    frame: pd.DataFrame, name: str, cells_so_far: int, path: Path | None = None
) -> Sheet:
    """A typed table, which keeps every row."""
    limits.check_size(name, len(frame), frame.shape[1], frame.size + cells_so_far)
    values = frame.set_axis(range(1, len(frame) + 1)).set_axis(range(frame.shape[1]), axis=1)
    return _sheet(name, [*map(str, frame.columns)], as_text(values), values, path)


def _sheet(
    name: str, titles: list[str], cells: pd.DataFrame, values: pd.DataFrame, *source: Any
) -> Sheet:
    """Name the columns, which go by position, and leave out those with no name and no entry."""
    if cells.empty:
        raise ValueError(f"{name} has a header but no rows.")
    used = [k for k in cells if fold(titles[k]) or cells[k].str.strip().ne("").any()]
    names = pd.Index([titles[k].strip() or f"(unnamed {k + 1})" for k in used])
    if names.has_duplicates:
        raise ValueError(
            f"{name} has two columns of one name, {quote(names[names.duplicated()][0])}."
        )
    limits.check_size(name, len(cells), len(used))
    header = {column: titles[k] for column, k in zip(names, used, strict=True)}
    cells = cells[used].set_axis(names, axis=1)
    return Sheet(name, header, cells, values[used].set_axis(names, axis=1), *source)


def _bytes(path: Path, name: str) -> bytes:
    if not path.is_file():
        raise ValueError(f"{path} is {'not a file' if path.exists() else 'not there'}.")
    limits.check_limit(path.stat().st_size, limits.MAX_BYTES, f"{name} has {{}} bytes")
    data = path.read_bytes()
    for start in filter(data.startswith, PACKED):
        try:
            data = PACKED[start](io.BytesIO(data)).read(limits.MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{name} is damaged ({error}).") from None
        limits.check_limit(len(data), limits.MAX_BYTES, f"{name} unpacks to {{}} bytes")
    return data


def _parquet(data: bytes, name: str, cells_so_far: int) -> pd.DataFrame:
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        shape = file.metadata
        n_cells = cells_so_far + shape.num_rows * shape.num_columns
        limits.check_size(name, shape.num_rows, shape.num_columns, n_cells)
        size = 0
        for batch in file.iter_batches(256):  # a dictionary can unpack to any size
            for column in batch.columns:
                is_packed = pa.types.is_dictionary(column.type)
                size += (column.dictionary_decode() if is_packed else column).nbytes
            limits.check_limit(size, limits.MAX_BYTES, f"{name} unpacks to {{}} bytes")
        frame = pd.read_parquet(io.BytesIO(data), dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{name} is damaged ({error}).") from None
    frame = frame.reset_index(drop=not any(frame.index.names))
    # Categories that are numbers come back as plain numbers, and only the metadata has their type.
    stored = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    categories = {column["name"] for column in stored if column["pandas_type"] == "categorical"}
    return frame.astype({name: "category" for name in frame if name in categories})
