"""The search for a setting under which the paper's tables come back.

A setting is a scaling, a prior, a range of bandwidths and a smallest ridge. The last two are parts
of one grid, so a single cross-validation serves them all. No fit here is weighted. With its
coefficients clipped RuLSIF's weights are nearly always flat, and so kernels on target rows stand
for PUc and PNc, at a fifth of the cost.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from puc_lib._common.basis import gaussian, squared_distances
from puc_lib._paper.least_squares import Term, minimiser_path, pn_terms, pu_terms
from puc_lib._paper.selection import Grid, Workspace, best, select
from puc_lib.benchmark import TASKS, Experiment, Row, Trial
from puc_studies.paper import files, prior_value, workspace
from puc_studies.published import TABLES, published
from puc_studies.scalings import PUBLISHED_ROWS, scaled_tasks

SCALINGS = ("stored", "unit", "whole-file")
PRIORS = ("known", "km2", "km1")
RIDGES = tuple(sorted([0.01, *np.logspace(-3, 0.9, 14).tolist()]))
SMALLEST_RIDGES = (0.001, 0.004, 0.008, 0.01, 0.016, 0.032, 0.063)  # to three decimals
#: Parts of the usual eleven bandwidths, named by their ends in multiples of the median distance.
BANDWIDTHS = {
    "0.1-10": slice(None),
    "0.4-10": slice(3, None),
    "0.6-10": slice(4, None),
    "1-10": slice(5, None),
    "0.1-1": slice(6),
    "1-1": slice(5, 6),
}
SETTING = ["scaling", "prior", "bandwidths", "smallest_ridge"]
#: The columns of the published tables by which a setting is chosen. The others check it.
SEARCHED = ("PU", "PN")


def sub_grid_errors(terms: list[Term], space: Workspace, trial: Trial) -> Iterator[Row]:
    """For each range of bandwidths, the test error under each smallest ridge."""
    scores = select(terms, space, "gaussian").scores[0]
    squared, ridges = squared_distances(trial.test, space.centres), np.array(RIDGES)

    @cache
    def errors(bandwidth: float) -> list[float]:
        features = [space.kernel(term.sample, bandwidth) for term in terms]
        masses = [np.full((1, len(phi)), 1 / len(phi)) for phi in features]
        coefs = minimiser_path(terms, features, masses, ridges, False)[0][0]
        return [trial.error(g) for g in coefs @ gaussian(squared, bandwidth).T]

    for name, part in BANDWIDTHS.items():
        row: Row = {"bandwidths": name}
        for smallest in SMALLEST_RIDGES:
            first = ridges.round(3).tolist().index(smallest)
            width, ridge = best(scores[part, first:])
            row[f"error_{smallest}"] = errors(space.bandwidths[part][width])[first + ridge]
        yield row


def screen(trial: Trial) -> Iterator[Row]:
    """The table's methods under each prior."""
    on_target = workspace(trial, Grid(ridges=RIDGES))
    on_source, one_class_shifts = on_target.without_target(), trial.task in TASKS["table1"]
    fits = {}
    for prior in PRIORS:
        value = prior_value(trial, prior)
        fits[prior, "PUc"] = pu_terms(value), on_target
        fits[prior, "PU"] = pu_terms(value), on_source
        if one_class_shifts:
            own = prior_value(trial, prior, "target")
            fits[prior, "PUc-te"] = pu_terms(own, "target"), on_target
            if prior != "known":
                fits[prior, "PUc-te with the source's prior"] = pu_terms(value, "target"), on_target
    if not one_class_shifts:
        fits["known", "PNc"] = pn_terms(trial.prior), on_target
        fits["known", "PN"] = pn_terms(trial.prior), on_source
    for (prior, method), (terms, space) in fits.items():
        for row in sub_grid_errors(terms, space, trial):
            yield {"prior": prior, "method": method, **row}


def search_trial(dataset: str, seed: int) -> list[Row]:
    """Every setting. One that changes nothing for this data set or method has no row."""
    tasks = scaled_tasks(dataset).items()
    return [{"scaling": name, **row} for name, task in tasks for row in screen(task.draw(seed))]


def mean_errors(frame: pd.DataFrame) -> pd.DataFrame:
    """Mean errors in per cent, with a row for each setting and a column for each table's cell."""
    columns = {f"error_{smallest}": smallest for smallest in SMALLEST_RIDGES}
    means = frame.groupby([*SETTING[:3], "dataset", "method"])[list(columns)].mean()
    means = means.rename(columns=columns).rename_axis(columns=SETTING[3]).stack()
    means = 100 * means.unstack(["dataset", "method"])
    every = pd.MultiIndex.from_product([SCALINGS, PRIORS, BANDWIDTHS, SMALLEST_RIDGES])
    means = means.reindex(every).rename_axis(SETTING)
    # A setting without a row is the same as the prior, or else the scaling, before it.
    for level in ("prior", "scaling"):
        means = means.groupby([name for name in SETTING if name != level]).ffill()
    return means


def ranking(frame: pd.DataFrame) -> pd.DataFrame:
    """Each setting's mean gap, in points, to the ``searched`` cells and to the ``checked`` ones."""
    theirs = pd.concat([published(name)["mean"] for name in TABLES])
    gaps = (mean_errors(frame)[theirs.index] - theirs).abs()
    searched = gaps.columns.isin(SEARCHED, level="method")
    means = {"searched": gaps.loc[:, searched], "checked": gaps.loc[:, ~searched]}
    table = pd.DataFrame({name: part.mean(axis=1) for name, part in means.items()})
    return table.sort_values("searched", kind="stable")


def report(frame: pd.DataFrame) -> str:
    """Every setting, the nearest first."""
    heading = "Mean gap in points to the published PU and PN (searched), and to the rest (checked)."
    return f"{heading}\n{ranking(frame).round(2).reset_index().to_string(index=False)}"


EXPERIMENTS = (
    Experiment(
        "search",
        "Both tables under every setting that the reconstruction tried, without weights",
        TASKS["table1"] + TASKS["table2"],
        search_trial,
        20,
        {
            "ridges": np.round(RIDGES, 10).tolist(),
            "published_rows": PUBLISHED_ROWS,
        },
        files("table1") + files("table2"),
        report,
    ),
)
