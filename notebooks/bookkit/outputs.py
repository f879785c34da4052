"""Show measured numbers, in prose or to nbval alone, in a form that nbval compares."""

import re
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

GLUE_PREFIX = "application/papermill.record/"
PIN_TYPE = "application/vnd.puc.pin.v1+json"


def format_number(value: Any, fmt: str) -> str:
    """Format with a true minus sign, and with none on a value that rounds to zero."""
    text = format(value, fmt)
    if not re.search("[1-9]|inf", text):
        text = format(abs(value), fmt)
    return text.replace("-", "\N{MINUS SIGN}")


def glue(name: str, value: Any, fmt: str | None = None) -> None:
    """Store one number or string for the role ``{glue:text}`name```.

    A name belongs to its page, so two chapters may use the same one. Another page reaches it as
    ``{glue:text}`../notebooks/chapter.ipynb::name:```. A float needs `fmt`, such as ".2f" or ".1%".
    """
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError(f"A glued name has letters, digits, '_', '.' and '-' only: {name!r}.")
    if isinstance(value, str):
        text = value
    elif not isinstance(value, Real):
        raise TypeError(f"Only a number or a string can be glued; {name!r} is a {type(value)}.")
    elif not np.isfinite(float(value)):
        raise ValueError(f"{name!r} is {value}.")
    elif fmt is None and not isinstance(value, Integral):
        raise ValueError(f"Say how many digits of {name!r} to show, as in fmt='.2f'.")
    else:
        text = format_number(value, fmt or ",d")
    metadata = {"scrapbook": {"name": name, "mime_prefix": GLUE_PREFIX}}
    # Quoted, because the role evaluates the text: it would show 2.40 as 2.4, and 4,000 as (4, 0).
    display({GLUE_PREFIX + "text/plain": repr(text)}, raw=True, metadata=metadata)


def pin(values: Any, fmt: str = ".3f") -> None:
    """Store the numbers behind a figure where nbval compares them and no reader sees them.

    `values` is a number, an array, a series, a frame of numbers, or a dictionary of these.
    """
    display({PIN_TYPE: {"values": _pinned(values, fmt)}}, raw=True)


def _pinned(values: Any, fmt: str) -> Any:
    if isinstance(values, dict):
        return {str(name): _pinned(value, fmt) for name, value in values.items()}
    return " ".join(format_number(value, fmt) for value in np.asarray(values, float).ravel())


def listed(mask: pd.Series) -> str:
    """Return the labels at which `mask` is true, as prose to glue."""
    names = [str(name) for name in mask.index[mask]]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "no data set"
