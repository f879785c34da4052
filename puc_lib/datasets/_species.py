"""Records of where species were found in New Zealand, as data frames."""

import warnings
from typing import NamedTuple

import pandas as pd

from puc_lib.datasets._cache import fetch


class Plants(NamedTuple):
    """The four tables of :func:`load_plants`."""

    presences: pd.DataFrame
    background: pd.DataFrame
    survey_sites: pd.DataFrame
    survey_labels: pd.DataFrame


def load_eels() -> tuple[pd.DataFrame, pd.DataFrame]:
    """River sites fished for the short-finned eel (Elith, Leathwick & Hastie 2008).

    Returns
    -------
    train, test : DataFrame
        1,000 and 500 sites. In both, ``Angaus`` is 1 where *Anguilla australis* was caught
        (the test file calls it ``Angaus_obs``). ``LocSed`` has gaps, ``Method`` is missing
        throughout ``test``, and only ``train`` has ``Site``.

    Examples
    --------
    >>> from puc_lib.datasets import load_eels
    >>> train, test = load_eels()  # doctest: +SKIP
    >>> len(train), int(train["Angaus"].sum())  # doctest: +SKIP
    (1000, 202)
    """
    train = read_r("Anguilla_train.RData")
    test = read_r("Anguilla_test.RData")
    return train, test.rename(columns={"Angaus_obs": "Angaus"})


def load_plants() -> Plants:
    """Presence-only records of 52 plants, with an independent survey (Elith et al. 2020).

    Returns
    -------
    presences : DataFrame
        3,088 sightings: the species in ``spid``, the place, and 13 environmental variables.
    background : DataFrame
        10,000 unlabelled sites, with the same columns.
    survey_sites : DataFrame
        The environment at 19,120 surveyed sites.
    survey_labels : DataFrame
        The same sites in the same order, with a 0/1 column for each species.

    Examples
    --------
    >>> from puc_lib.datasets import load_plants
    >>> load_plants().presences["spid"].nunique()  # doctest: +SKIP
    52
    """
    names = ("NZtrain_po", "NZtrain_bg", "NZtest_env", "NZtest_pa")
    return Plants(*(read_r(f"{name}.rds") for name in names))


def read_r(name: str) -> pd.DataFrame:
    """The data frame in an R file, with plain column names, integers and row numbers."""
    import rdata  # slow to import, and the other loaders do without it

    path = fetch(name)
    with warnings.catch_warnings():
        # These files declare no encoding, and are ASCII.
        warnings.filterwarnings("ignore", "Unknown encoding", UserWarning)
        warnings.filterwarnings("ignore", "Missing constructor", UserWarning)  # a tibble will do
        frame = rdata.read_rds(path) if path.suffix == ".rds" else rdata.read_rda(path)[path.stem]
    frame = frame.rename(columns=str).reset_index(drop=True)
    integers = frame.select_dtypes("Int32")
    return frame.astype({c: float if integers[c].hasnans else "int64" for c in integers})
