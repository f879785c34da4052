"""Show a frame as a table whose row names and key columns can be seen on a phone."""

import re
import warnings
from collections.abc import Mapping
from html import escape
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from .figures import PHONE_COLUMN
from .outputs import format_number

# Pixels that a character and a cell's padding take on a phone, with the styles of book.css.
CHARACTER, PADDING = 8, 8


def table(
    frame: pd.DataFrame,
    fmt: str | Mapping[Any, str] = ".3f",
    *,
    key: Any = None,
    bold: Any = None,
    caption: str = "",
    name: str = "",
    index: bool = True,
) -> None:
    """Show every row and column of `frame`. Text is shown as text, never as markup.

    `fmt` formats the floats: one format, or one per column name. `key` is the column that the
    caption is about, or a list of them. It is shaded, and there is a warning if a phone would have
    to scroll to it, or without a key to the first column. `bold` is a boolean frame with the same
    labels, or an array of the same shape. `name` is a label for a claim to link to. Without
    `index`, the first column names the rows. The outer levels of an index become headings.
    """
    if isinstance(bold, pd.DataFrame):
        bold = bold.reindex(index=frame.index, columns=frame.columns).eq(True)
    marked = np.zeros(frame.shape, bool) if bold is None else np.asarray(bold, bool)
    if marked.shape != frame.shape:
        raise ValueError(f"bold has shape {marked.shape}, and the table {frame.shape}.")

    cells = np.empty(frame.shape, object)
    for j, column in enumerate(frame.columns):
        column_fmt = fmt if isinstance(fmt, str) else fmt.get(column, ".3f")
        cells[:, j] = [_cell(value, column_fmt) for value in frame.iloc[:, j]]
    text = pd.DataFrame(cells, frame.index, frame.columns)
    if not index:
        text = text.iloc[:, 1:].set_axis(pd.Index(cells[:, 0], name=frame.columns[0]))
        marked = marked[:, 1:]

    is_key = np.zeros(text.shape[1], bool)
    for label in key if isinstance(key, list) else [] if key is None else [key]:
        is_key[text.columns.get_loc(label)] = True
    if _narrowest(text.iloc[:, : np.flatnonzero(is_key).max(initial=0) + 1]) > PHONE_COLUMN:
        advice = "Move it left, shorten the longest words, or transpose the table."
        warnings.warn(f"A phone would hide the key column of {caption!r}. {advice}", stacklevel=2)

    anchor = f' id="{escape(name)}"' if name else ""
    title = f'<p class="bk-caption">{escape(caption)}</p>\n' if caption else ""
    html = (
        f'<div{anchor}>{title}<div class="bk-table" tabindex="0"><table>\n'
        f"<thead>\n{_head(text, is_key)}</thead>\n<tbody>\n{_body(text, is_key, marked)}</tbody>\n"
        "</table></div></div>"
    )
    plain = text.mask(marked, "*" + text + "*").to_string()
    display({"text/html": html, "text/plain": f"{caption}\n{plain}".lstrip("\n")}, raw=True)


def _cell(value: Any, fmt: str) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return format_number(value, "d")
    return format_number(value, fmt) if isinstance(value, Real) else str(value)


def _levels(label: Any) -> tuple[str, ...]:
    return tuple(map(str, label if isinstance(label, tuple) else [label]))


def _narrowest(text: pd.DataFrame) -> int:
    """Estimate a table's width in pixels when every cell wraps at every space."""
    columns = [[text.index.names[-1] or "", *text.index.get_level_values(-1)]]
    columns += [[_levels(label)[-1], *values] for label, values in text.items()]
    words = (" ".join(map(str, column)).split() for column in columns)
    return sum(PADDING + CHARACTER * max(map(len, column), default=0) for column in words)


def _words(text: str) -> str:
    """Escape text, and keep a name such as PUc-te on one line."""
    return re.sub(r"\S+-\S+", r'<span class="bk-word">\g<0></span>', escape(text))


def _classes(text: pd.DataFrame, is_key: np.ndarray) -> list[str]:
    """Return each column's class attribute. Columns of words are set flush left."""
    worded = [values.str.match(r"[^\W\d]").any() for _, values in text.items()]
    names = ["bk-key " * int(k) + "bk-text" * int(w) for k, w in zip(is_key, worded, strict=True)]
    return [f' class="{name.strip()}"' if name else "" for name in names]


def _head(text: pd.DataFrame, is_key: np.ndarray) -> str:
    labels = [_levels(label) for label in text.columns]
    rows = []
    for depth in range(1, text.columns.nlevels):
        spans = groupby(label[:depth] for label in labels)
        cells = (f'<th colspan="{len(list(run))}">{_words(top[-1])}</th>' for top, run in spans)
        rows.append(f'<tr><th class="bk-name"></th>{"".join(cells)}</tr>\n')
    corner = _words(str(text.index.names[-1] or ""))
    last = zip(_classes(text, is_key), labels, strict=True)
    cells = (f'<th scope="col"{kind}>{_words(label[-1])}</th>' for kind, label in last)
    return "".join(rows) + f'<tr><th class="bk-name">{corner}</th>{"".join(cells)}</tr>\n'


def _body(text: pd.DataFrame, is_key: np.ndarray, marked: np.ndarray) -> str:
    classes = _classes(text, is_key)
    rows: list[str] = []
    previous: list[str] = []
    for label, values, strong in zip(text.index, text.to_numpy(), marked, strict=True):
        *group, name = _levels(label)
        if group != previous:
            heading = f"<span>{escape(', '.join(group))}</span>"
            rows.append(f'<th class="bk-group" colspan="{len(values) + 1}">{heading}</th>')
            previous = group
        cells = (
            f"<td{kind}>{f'<strong>{_words(value)}</strong>' if heavy else _words(value)}</td>"
            for kind, value, heavy in zip(classes, values, strong, strict=True)
        )
        rows.append(f'<th scope="row" class="bk-name">{_words(name)}</th>{"".join(cells)}')
    return "".join(f"<tr>{row}</tr>\n" for row in rows)
