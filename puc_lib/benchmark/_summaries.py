"""Means, standard errors and tests of significance from a record's rows.

Every method in a trial sees the same samples, so every comparison here is paired by trial.
Errors come in as rates and go out in per cent.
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


class Interval(NamedTuple):
    """A mean, its standard error, and a confidence interval."""

    mean: float
    se: float
    low: float
    high: float


def mean_interval(values: ArrayLike, comparisons: int = 1) -> Interval:
    """Student's 95% interval for a mean, widened by Bonferroni's rule for ``comparisons``.

    One value says nothing about the spread: its interval is the whole line.
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Interval(mean, np.nan, -np.inf, np.inf)
    se = float(sample.std(ddof=1) / np.sqrt(len(sample)))
    margin = se * float(stats.t.isf(LEVEL / (2 * comparisons), len(sample) - 1))
    return Interval(mean, se, mean - margin, mean + margin)


def errors_by_trial(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each data set, the errors in per cent with a row per trial and a column per method."""
    if frame.duplicated(["dataset", "method", "trial"]).any():
        raise ValueError("A method has several rows in one trial. Select one prior or variant.")
    tables = {}
    for dataset, rows in frame.groupby("dataset", sort=False):
        table = rows.pivot(index="trial", columns="method", values="error")
        if table.isna().any(axis=None):
            raise ValueError(f"On {dataset}, some method has no error for some trial.")
        tables[str(dataset)] = 100 * table[rows["method"].unique()]
    return tables


def summarise(frame: pd.DataFrame, references: Collection[str] = REFERENCES) -> pd.DataFrame:
    """The ``mean``, ``se``, ``trials`` and ``bold`` of each data set and method.

    ``bold`` is the paper's rule: the method with the lowest mean, and any that a t-test at 5%
    cannot tell from it. The paper does not say which t-test; ours is paired and two-sided.
    """
    cells = {}
    for dataset, errors in errors_by_trial(frame).items():
        contest = [method for method in errors if method not in references]
        best = errors[contest].mean().idxmin() if contest else None
        for method in errors:
            mean, se, _, _ = mean_interval(errors[method])
            bold = method in contest and mean_interval(errors[method] - errors[best]).low <= 0
            cells[dataset, method] = {"mean": mean, "se": se, "trials": len(errors), "bold": bold}
    return pd.DataFrame.from_dict(cells, orient="index").rename_axis(["dataset", "method"])


def paired_differences(frame: pd.DataFrame, method: str, baseline: str) -> pd.DataFrame:
    """The error of ``method`` less that of ``baseline``: ``mean``, ``se``, ``low``, ``high``.

    There is a row for each data set, and the intervals hold for all rows at once with
    probability at least 95%.
    """
    tables = errors_by_trial(frame)
    intervals = [mean_interval(t[method] - t[baseline], len(tables)) for t in tables.values()]
    return pd.DataFrame(intervals, index=pd.Index(list(tables), name="dataset"))


def cells(summary: pd.DataFrame, digits: int = 1) -> pd.Series:
    """Each row of a summary as ``mean (se)``."""
    texts = [
        f"{mean:.{digits}f}" + (f" ({se:.2f})" if np.isfinite(se) else "")
        for mean, se in zip(summary["mean"], summary["se"], strict=True)
    ]
    return pd.Series(texts, index=summary.index)


def spread(column: pd.Series) -> pd.DataFrame:
    """A column of a summary as data sets by methods, both in their first order."""
    datasets, methods = (column.index.unique(level) for level in (0, 1))
    return column.unstack().reindex(index=datasets, columns=methods)


def error_report(frame: pd.DataFrame) -> str:
    """A table of errors as text, one for each prior and for each value of any other label."""
    labels = [
        column
        for column in frame.select_dtypes(exclude="number")
        if column not in ("dataset", "method")
    ]
    groups = frame.groupby(labels, sort=False, dropna=False) if labels else [((), frame)]
    parts = ["Error in per cent: mean (standard error). * best, or not worse by a t-test at 5%."]
    if references := [method for method in REFERENCES if (frame["method"] == method).any()]:
        parts[0] += f"\nGiven labelled negatives, and outside the contest: {', '.join(references)}."
    for values, rows in groups:
        summary = summarise(rows)
        table = spread(cells(summary) + summary["bold"].map({True: "*", False: " "}))
        lines = [f"{label}: {value}" for label, value in zip(labels, values, strict=True)]
        lines.append(table.rename_axis(index=None, columns=None).to_string(na_rep="-"))
        if {"PUc", "PU"} <= set(table) and table[["PUc", "PU"]].notna().all(axis=None):
            lines += _difference_lines(rows)
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _difference_lines(rows: pd.DataFrame) -> list[str]:
    differences = paired_differences(rows, "PUc", "PU")
    if differences["se"].isna().any():
        return []
    width = max(map(len, differences.index))
    return ["PUc - PU, with 95% intervals that hold for all data sets at once:"] + [
        f"  {dataset:<{width}} {mean:+6.2f}  [{low:+.2f}, {high:+.2f}]"
        for dataset, mean, _, low, high in differences.itertuples()
    ]
