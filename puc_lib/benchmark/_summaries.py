"""Means, standard errors and tests of significance from a record's rows.

Every method in a trial sees the same samples, so every comparison here is paired by trial.
Errors come in as rates and go out in per cent. Other scores keep their scale.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.05
#: Methods that see labelled negatives. They are shown for scale, and do not compete for bold.
REFERENCES = ("PNc", "PN")
LOSSES = ("error", "brier")  # of any other score, more is better


class Interval(NamedTuple):
    """A mean, its standard error, and a confidence interval."""

    mean: float
    se: float
    low: float
    high: float


def mean_interval(values: ArrayLike, comparisons: int = 1) -> Interval:
    """Student's 95% interval for a mean, widened by Bonferroni's rule for ``comparisons``.

    One value says nothing about the spread: its interval is the whole line.

    Parameters
    ----------
    values : array
        Independent values, such as the difference between two methods in each trial.
    comparisons : int
        How many such intervals must hold at once.

    Returns
    -------
    named tuple
        ``mean``, ``se``, ``low`` and ``high``.

    Examples
    --------
    >>> from puc_lib.benchmark import mean_interval
    >>> [round(value, 2) for value in mean_interval([1, 2, 3, 4])]
    [2.5, 0.65, 0.45, 4.55]
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Interval(mean, np.nan, -np.inf, np.inf)
    se = float(sample.std(ddof=1) / np.sqrt(len(sample)))
    margin = se * float(stats.t.isf(LEVEL / (2 * comparisons), len(sample) - 1))
    return Interval(mean, se, mean - margin, mean + margin)


def by_trial(frame: pd.DataFrame, score: str = "error") -> dict[str, pd.DataFrame]:
    """For each data set, a table of scores with a row for each trial and a column for each method.

    Parameters
    ----------
    frame : DataFrame
        Rows of a record, one for each data set, trial and method.
    score : str
        The column. Errors come out in per cent. A method that never has this score is left out.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib.benchmark import by_trial
    >>> rows = {"dataset": "a", "trial": 0, "method": ["A", "B"], "error": [0.1, 0.25]}
    >>> by_trial(pd.DataFrame(rows))["a"].to_dict("list")
    {'A': [10.0], 'B': [25.0]}
    """
    if score not in frame:
        scores = frame.select_dtypes("number").columns.drop("trial")
        raise ValueError(f"There is no score {score!r}. Choose from {', '.join(scores)}.")
    if frame.duplicated(["dataset", "method", "trial"]).any():
        raise ValueError("A method has several rows in one trial. Select one prior or variant.")
    tables = {}
    for dataset, rows in frame.groupby("dataset", sort=False):
        table = rows.pivot(index="trial", columns="method", values=score)[rows["method"].unique()]
        table = table.dropna(axis=1, how="all")
        if table.isna().any(axis=None):
            raise ValueError(f"On {dataset}, some method has no {score} for some trial.")
        tables[str(dataset)] = 100 * table if score == "error" else table
    return tables


def summarise(
    frame: pd.DataFrame, references: Collection[str] = REFERENCES, score: str = "error"
) -> pd.DataFrame:
    """The ``mean``, ``se``, ``trials`` and ``bold`` of each data set and method.

    ``bold`` is the paper's rule: the method with the best mean, and any that a t-test at 5%
    cannot tell from it. The paper does not say which t-test; ours is paired and two-sided.

    Parameters
    ----------
    frame : DataFrame
        Rows of a record, one for each data set, trial and method.
    references : list of str
        The methods that do not compete for bold.
    score : str
        The column. Less is better for ``"error"`` (in per cent) and ``"brier"``, and more for
        any other.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib.benchmark import summarise
    >>> rows = {"dataset": "a", "trial": [0, 1, 0, 1], "method": list("AABB")}
    >>> summarise(pd.DataFrame(rows | {"error": [0.1, 0.2, 0.4, 0.5]}))["bold"].tolist()
    [True, False]
    """
    cells = {}
    for dataset, table in by_trial(frame, score).items():
        losses = table if score in LOSSES else -table
        contest = [method for method in table if method not in references]
        best = losses[contest].mean().idxmin() if contest else None
        for method in table:
            mean, se, _, _ = mean_interval(table[method])
            bold = method in contest and mean_interval(losses[method] - losses[best]).low <= 0
            cells[dataset, method] = {"mean": mean, "se": se, "trials": len(table), "bold": bold}
    return pd.DataFrame.from_dict(cells, orient="index").rename_axis(["dataset", "method"])


def paired_differences(
    frame: pd.DataFrame, method: str, baseline: str, score: str = "error"
) -> pd.DataFrame:
    """The score of ``method`` less that of ``baseline``: ``mean``, ``se``, ``low``, ``high``.

    There is a row for each data set that has both, and the intervals hold for all rows at once
    with probability at least 95%.

    Parameters
    ----------
    frame : DataFrame
        Rows of a record, one for each data set, trial and method.
    method, baseline : str
        Two methods.
    score : str
        The column. Errors come out in per cent.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib.benchmark import paired_differences
    >>> rows = {"dataset": "a", "trial": [0, 1, 0, 1], "method": list("AABB")}
    >>> frame = pd.DataFrame(rows | {"error": [0.25, 0.5, 0.5, 1.0]})
    >>> paired_differences(frame, "A", "B")["mean"].to_dict()
    {'a': -37.5}
    """
    tables = by_trial(frame, score)
    both = {}
    for dataset, table in tables.items():
        if method in table and baseline in table:
            both[dataset] = table[method] - table[baseline]
    if not both:
        known = dict.fromkeys(name for table in tables.values() for name in table)
        raise ValueError(
            f"No data set has the {score} of both {method!r} and {baseline!r}. "
            f"Choose from {', '.join(known)}."
        )
    intervals = [mean_interval(differences, len(both)) for differences in both.values()]
    return pd.DataFrame(intervals, index=pd.Index(list(both), name="dataset"))


def gains(frame: pd.DataFrame, method: str, baseline: str, score: str) -> pd.DataFrame:
    """Paired differences, turned so that above zero ``method`` is the better."""
    if score in LOSSES:
        return paired_differences(frame, baseline, method, score)
    return paired_differences(frame, method, baseline, score)


def cells(summary: pd.DataFrame, digits: int = 1) -> pd.Series:
    """Each row of a summary as ``mean (se)``."""
    texts = []
    for mean, se in zip(summary["mean"], summary["se"], strict=True):
        text = f"{mean:.{digits}f}"
        texts.append(f"{text} ({se:.{digits + 1}f})" if np.isfinite(se) else text)
    return pd.Series(texts, index=summary.index)


def spread(column: pd.Series) -> pd.DataFrame:
    """A column of a summary as data sets by methods, both in their first order."""
    return column.unstack().reindex(index=column.index.unique(0), columns=column.index.unique(1))
