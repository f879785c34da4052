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

from puc_lib._common.cells import EPOCH, TEXT, column_key, fold, quote
from puc_lib.tables import _limits as limits
from puc_lib.tables._layout import data_rows, filled, find_header, fit_header
from puc_lib.tables._text import decode, split
from puc_lib.tables._workbook import cell_text, read_workbook

Source: TypeAlias = str | Path | pd.DataFrame

PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# How these start: an old .xls, PDF, PNG, Parquet cut short, Zstandard, 7z, RAR and tar.
FOREIGN = (
    rb"(?s)\xd0\xcf\x11\xe0|%PDF|\x89PNG|PAR1\x15|\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|.{256}\0ustar"
)


@dataclass
class Sheet:
    """The data rows of one file as text, indexed by line number."""

    name: str
    header: dict[str, str]  # each column of ``cells``, and its name as written
    cells: pd.DataFrame
    path: Path | None = None
    separator: str | None = None  # None unless the file is text
    epoch: datetime = EPOCH  # day 0 of its serial dates
    categories: Collection[str] = ()  # codes that the caller has already typed as categories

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
    def listed(names: list[str]) -> str:
        return ", ".join(map(quote, names[:12])) + (", …" if len(names) > 12 else "")

    close = difflib.get_close_matches(wanted[0], header, n=1) if len(wanted) == 1 else []
    hint = f"Did you mean {listed(close)}?" if close else f"Its header reads {listed(header)}."
    amount = "no column" if len(wanted) == 1 else "none of the columns"
    return f"{name} has {amount} {listed(wanted)}. {hint}"


def listed(given: Any) -> list[str]:
    """An option that takes one value or several."""
    if given is None:
        return []
    return [*map(str, given if pd.api.types.is_list_like(given) else [given])]


def read_tables(sources: list[Source], label: str, notes: list[str], options: dict) -> list[Sheet]:
    """The tables, with the target's columns named as the training table's."""
    encodings, sheets = listed(options.get("encoding")), listed(options.get("sheets"))
    for option, given in (("--encoding", encodings), ("--sheet", sheets)):
        if len(given) > len(sources):
            raise ValueError(f"Give {option} once, or once for each file: TRAIN's, then TARGET's.")

    def read(end: int, name: str, expected: list[str], cells_so_far: int) -> Sheet:
        if isinstance(source := sources[end], pd.DataFrame):
            return read_frame(source, name, cells_so_far)
        encoding, sheet = (given[end] if given else None for given in (encodings, sheets))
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
    name, known = os.fsencode(path.name).decode(errors="replace"), len(notes)
    wanted = {column_key(column) for column in expected} - {""}
    data, separator, epoch = _bytes(path, name), None, EPOCH
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return read_frame(_parquet(data, name), name, cells_so_far, path)
    if re.match(FOREIGN, data):
        raise ValueError(
            f"{name} is not CSV, TSV, xlsx or Parquet: it may be an archive to unpack, an old "
            ".xls, cut short, or protected by a password. Save the table as CSV or xlsx."
        )
    if data.startswith(b"PK\x03\x04"):
        rows, epoch = read_workbook(data, name, sheet, wanted, notes, cells_so_far)
    else:
        text = decode(data, name, encoding, label, notes)
        rows, fields, separator = split(text, name, wanted, cells_so_far)
    rows = rows[filled(rows).any(axis=1)]
    if rows.empty:
        raise ValueError(f"{name} is empty.")
    matches, place = find_header(rows, wanted)
    start, titles = rows.index[place], rows.iloc[place].tolist()
    limits.check_size(name, 0, sum(map(bool, titles)))
    if not matches:
        header = [*filter(None, titles)]
        raise ValueError(" ".join([no_such_column(name, expected, header), *notes[known:]]))
    if place:
        notes.append(f"{name}: the header is on line {start}; what is above was skipped.")
    cells = data_rows(rows.iloc[place + 1 :], titles, name, notes)
    if separator:
        titles = fit_header(cells, titles, fields.loc[start:], name, notes)
    return _sheet(name, titles, cells, path=path, separator=separator, epoch=epoch)


def read_frame(
    frame: pd.DataFrame, name: str, cells_so_far: int, path: Path | None = None
) -> Sheet:
    """A typed table, which keeps every row."""

    def text(values: pd.Series) -> Any:
        if values.dtype.kind in "iuf":
            return pd.array(pa.array(values, from_pandas=True).cast(pa.large_string()), TEXT)
        return values.astype(object).map(cell_text, na_action="ignore").astype(TEXT).array

    limits.check_size(name, len(frame), frame.shape[1], frame.size + cells_so_far)
    columns = {k: text(values) for k, (_, values) in enumerate(frame.items())}
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(frame) + 1)).fillna("")
    coded = frame.select_dtypes("category").items()
    codes = [str(title) for title, x in coded if x.cat.categories.dtype.kind in "iuf"]
    return _sheet(name, [*map(str, frame.columns)], cells, path=path, categories=codes)


def _sheet(name: str, titles: list[str], cells: pd.DataFrame, **source: Any) -> Sheet:
    """Name the columns, which go by position, and leave out those with no name and no entry."""
    if cells.empty:
        raise ValueError(f"{name} has a header but no rows.")
    used = [k for k in cells if fold(titles[k]) or cells[k].str.strip().ne("").any()]
    names = pd.Index([titles[k].strip() or f"(unnamed {k + 1})" for k in used])
    for twice in names[names.duplicated()]:
        raise ValueError(f"{name} has two columns of one name, {quote(twice)}.")
    limits.check_size(name, len(cells), len(used))
    header = {column: titles[k] for column, k in zip(names, used, strict=True)}
    return Sheet(name, header, cells[used].set_axis(names, axis=1), **source)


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
    if not data:
        raise ValueError(f"{name} is empty.")
    return data


def _parquet(data: bytes, name: str) -> pd.DataFrame:
    try:
        shape = parquet.read_metadata(io.BytesIO(data))
        rows, columns = shape.num_rows, shape.num_columns
        limits.check_size(name, rows, columns, rows * columns)
        frame = pd.read_parquet(io.BytesIO(data), dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{name} is damaged ({error}).") from None
    return frame.reset_index(drop=not any(frame.index.names))
