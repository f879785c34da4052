"""Set the records of Tables 1 and 2 beside the published figures."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from puc_lib import benchmark
from puc_lib.benchmark._summaries import cells, spread
from puc_studies.published import published as published
from puc_studies.search import mean_errors as mean_errors
from puc_studies.search import ranking as ranking

from . import claims
from .claims import Part, Verdict, above, agrees, summary
from .outputs import format_number
from .results import record
from .tables import table

# How near a cell must be to the published one, in points. Two exact replications of the paper's
# noisiest cells, with standard errors of 1.6, could not be expected to show a closer match.
CELL_MARGIN = 5.0
# The reading that decides a verdict. It is our code, with two choices that the first author's
# published code hints at, and with nothing picked for its fit.
HINTED = "hinted"


class Estimate(NamedTuple):
    """A mean over hundreds of trials and its standard error, with a normal 95% interval."""

    ours: float
    se: float

    @property
    def low(self) -> float:
        return self.ours - 1.96 * self.se

    @property
    def high(self) -> float:
        return self.ours + 1.96 * self.se

    @property
    def shown_interval(self) -> str:
        return f"{format_number(self.low, '.1f')} to {format_number(self.high, '.1f')}"

    def __str__(self) -> str:
        return f"{format_number(self.ours, '.1f')} ({self.se:.2f})"


def readings(number: int, recompute: bool) -> dict[str, pd.DataFrame]:
    """Return the rows of Table `number` under each reading of the paper."""
    text = record(f"table{number}", recompute).frame
    return {
        HINTED: record(f"code{number}", recompute).frame,
        "reconstructed": record(f"reconstructed{number}", recompute).frame,
        "text, known prior": text[text["prior"] == "known"],
        "text, KM2 prior": text[text["prior"] == "km2"],
    }


def errors(frame: pd.DataFrame) -> pd.DataFrame:
    """Return errors in per cent, with a row for each data set and trial and a column a method."""
    return pd.concat(benchmark.by_trial(frame), names=["dataset"])


def pooled(values: pd.Series) -> Estimate:
    """Average over the data sets, which are taken as given, and whose trials are independent."""
    each = values.groupby("dataset")
    return Estimate(each.mean().mean(), float(np.linalg.norm(each.sem())) / each.ngroups)


def error_table(frame: pd.DataFrame, caption: str) -> None:
    """Show the mean, standard error and bold rule of each method on each data set."""
    means = benchmark.summarise(frame)
    text = spread(cells(means)).rename_axis(index=None, columns=None)
    table(text, key=list(text), bold=spread(means["bold"]), caption=caption)


def beside_published(
    number: int, frames: dict[str, pd.DataFrame], datasets: list[str], caption: str, name: str
) -> None:
    """Show, for each data set, the published row and ours under each reading."""
    theirs = cells(published(f"table{number}"))
    summaries = {reading: benchmark.summarise(frame) for reading, frame in frames.items()}
    text, bold = {}, {}
    for dataset in datasets:
        text[dataset, "published"] = theirs[dataset]
        for reading, means in summaries.items():
            text[dataset, reading] = cells(means)[dataset]
            bold[dataset, reading] = means["bold"][dataset]
    shown = pd.DataFrame(text).T[theirs.index.unique("method")].rename_axis(columns=None)
    marked = pd.DataFrame(bold).T
    if len(datasets) == 1:
        shown, marked = shown.droplevel(0), marked.droplevel(0)
    key = [method for method in shown if method.startswith("PU")]
    table(shown, key=key, bold=marked, caption=caption, name=name)


def cells_agree(number: int, frame: pd.DataFrame, datasets: list[str]) -> list[Part]:
    """Test each cell of some rows of a table for equivalence with the published one."""
    means, parts = benchmark.summarise(frame), []
    for (dataset, method), theirs in published(f"table{number}").loc[datasets].iterrows():
        ours, se = means.loc[(dataset, method), ["mean", "se"]]
        # The published standard errors of PNc and PN repeat PU's, so ours stand in for them.
        their_se = se if method.startswith("PN") else theirs["se"]
        what = f"the error of {method} on {dataset}, in per cent,"
        noise = {"se": se, "published_se": their_se}
        parts.append(agrees(what, ours, theirs["mean"], within=CELL_MARGIN, fmt=".1f", **noise))
    return parts


def leads(trials: pd.DataFrame, theirs: pd.Series, order: list[str]) -> list[Part]:
    """Test that each method of `order` errs less than the next."""
    return [
        above(
            f"the lead of {better} over {worse} in points",
            **summary(trials[worse] - trials[better]),
            published=theirs[worse] - theirs[better],
            fmt=".2f",
        )
        for better, worse in pairwise(order)
    ]


def claim(
    key: str, statement: str, where: str, parts: dict[str, list[Part]], *, finding: str, see: str
) -> Verdict:
    """Show a claim about either table. `parts` holds the same tests under each reading."""
    groups: dict[str, list[str]] = {}
    for reading, tests in parts.items():
        groups.setdefault(claims.judge(tests), []).append(f"“{reading}”")
    sentences = [f"{v.capitalize()} under {' and '.join(names)}." for v, names in groups.items()]
    if len(groups) == 1:
        sentences = ["The verdict is the same under every reading."]
    options = {"finding": finding, "see": see, "readings": " ".join(sentences)}
    return claims.claim(key, statement, where, *parts[HINTED], evidence="real data", **options)
