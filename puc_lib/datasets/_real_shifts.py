"""Fully labelled tables, each split into a source and a target along an attribute of its own."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from puc_lib.datasets._cache import fetch
from puc_lib.datasets._species import read_r


class RealShift(NamedTuple):
    """What :func:`load_real_shift` returns; unpack it as ``X, y, in_source``."""

    X: pd.DataFrame
    y: np.ndarray
    in_source: np.ndarray


class Recipe(NamedTuple):
    """A task's files, queries for its positives and its source, and the columns to leave out."""

    files: tuple[str, ...]
    positive: str
    source: str
    drop: str


RECIPES = {
    "forest": Recipe(
        ("forested_wa.rda",), "forested == 'Yes'", "lon < -121", "forested lon county"
    ),
    "crash": Recipe(
        ("nassCDS.csv",),
        "dead == 'dead'",
        "yearacc <= 1999",
        "dead yearacc injSeverity weight caseid",
    ),
    "mortality": Recipe(("flchain.csv",), "death == 1", "sex == 'F'", "death sex futime chapter"),
    "spam": Recipe(("email.csv",), "spam == 1", "time < '2012-02-15'", "spam time"),
    "hotel": Recipe(
        ("hotel_rates.csv",),
        "children > 0",
        "arrival_date < '2017'",
        "children arrival_date arrival_date_num",
    ),
    "diamonds": Recipe(("diamonds.csv",), "cut == 'Ideal'", "carat < 0.7", "cut"),
    "thyroid": Recipe(
        ("thyroid_disease.csv",),
        "ThryroidClass != 'negative'",
        "patient_gender == 1",
        "ThryroidClass patient_gender",
    ),
    "insurance": Recipe(
        ("HI.csv",), "whi == 'yes'", "region in ['south', 'west']", "whi region wght"
    ),
    # Washington lies west of the 100th meridian, and Georgia's file has no northness.
    "georgia": Recipe(
        ("forested_wa.rda", "forested_ga.rda"),
        "forested == 'Yes'",
        "lon < -100",
        "forested lon county northness",
    ),
}
#: The eight tasks on which methods are compared. Georgia is a test of what lies out of reach.
REAL_SHIFTS = tuple(name for name in RECIPES if name != "georgia")


def load_real_shift(name: str) -> RealShift:
    """A labelled table whose rows are split by place, time or group.

    Parameters
    ----------
    name : str
        One of ``REAL_SHIFTS``: forest, crash, mortality, spam, hotel, diamonds, thyroid and
        insurance. Or georgia, whose target lies far outside its source, Washington.

    Returns
    -------
    X : DataFrame
        The features as stored, with text and gaps. The label's and the split's columns are left
        out, except a diamond's carat.
    y : array
        1 for a positive, and 0 for a negative.
    in_source : array of bool
        Whether each row belongs to the source. The others are the target.

    Examples
    --------
    >>> from puc_lib.datasets import load_real_shift
    >>> X, y, in_source = load_real_shift("diamonds")  # doctest: +SKIP
    >>> X.shape, float(X["carat"][in_source].max())  # doctest: +SKIP
    ((53940, 9), 0.69)
    """
    if name not in RECIPES:
        raise ValueError(f"There is no real shift {name!r}. Choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    table = pd.concat([_read(file) for file in recipe.files], ignore_index=True)
    y = table.eval(recipe.positive).to_numpy(bool)
    in_source = table.eval(recipe.source).to_numpy(bool)
    return RealShift(table.drop(columns=recipe.drop.split()), y.astype(np.int64), in_source)


def _read(file: str) -> pd.DataFrame:
    if file.endswith(".csv"):
        return pd.read_csv(fetch(file)).drop(columns="rownames")
    table = read_r(file)
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object))
