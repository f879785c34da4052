"""The hits and the error that ``puc score`` expects, against the truth on the real tasks.

Each draw has up to 4,000 rows of each side of a task, and half the source's positives are labelled.
It needs the real data. The variants of a run share its fit, which no prior or check changes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import report
from puc_lib import benchmark
from puc_lib.tables._fitting import Fits, Request, fit_models
from puc_lib.tables._listing import Listing, make_list
from puc_lib.tables._problem import Problem, load_problem

SEEDS = range(5)  # the ranges' allowances were set on seeds from 100 up
TOP, CHECKS = 200, 100


def draw(task: str, seed: int) -> Iterator[tuple[Problem, Fits, np.ndarray, float]]:
    """One table, and then two files: each fitted, with the scored rows' truth and the prior."""
    trial = benchmark.load_task(task).draw(seed)
    X, labelled = trial.pu_data()
    train, request = X.assign(marked=labelled), Request(scenario="single-sample", seed=seed)
    for target, truth in ((None, trial.pn_data()[1]), (trial.target, trial.target_labels)):
        problem = load_problem(train, target, "marked")
        yield problem, fit_models(problem, request), truth == 1, trial.prior


def variants(problem: Problem, fits: Fits, truth: np.ndarray, prior: float, seed: int) -> dict:
    """The list with the prior estimated, with it given, and after checking the first list's top."""

    def listed(problem: Problem, auto: object, **changes: object) -> Listing:
        return make_list(problem, replace(fits, auto=auto, model=auto, **changes), TOP, seed)

    first, checks = listed(problem, fits.auto), np.full(len(truth), np.nan)
    checks[first.order[:CHECKS]] = truth[first.order[:CHECKS]]
    given = listed(problem, fits.auto._with_prior(prior).set_params(prior=prior))
    if problem.target:
        second = listed(replace(problem, checked_target=checks), fits.auto)
    else:
        interval = fits.auto._held_out.prior_interval(checks)
        auto = fits.auto._with_prior(interval.estimate)
        auto.prior_interval_ = interval
        second = listed(problem, auto, checked=checks)
    return {"prior estimated": first, "prior given": given, f"{CHECKS} rows checked": second}


def judge(listing: Listing, truth: np.ndarray) -> dict:
    if listing.gain is None:
        return {"withheld": True}
    hits, low, high, _ = listing.gain.loc[TOP]
    truth, (_, least, most) = truth[listing.order], listing.error
    found, error = truth[:TOP].sum(), np.mean(truth != (np.arange(len(truth)) < listing.n_called))
    return {
        "withheld": False,
        "hits held": low <= found <= high,
        "hits off": abs(hits - found),
        "hits width": high - low,
        "error held": least <= error <= most,
        "error width": 100 * (most - least),
    }


def summarise(name: str, runs: pd.DataFrame) -> dict[str, str]:
    shown = runs[~runs["withheld"]].infer_objects()
    return {
        "Run": name,
        "Hits in range": f"{shown['hits held'].sum()} of {len(shown)}",
        "Error in range": f"{shown['error held'].sum()} of {len(shown)}",
        "Hits off by": f"{shown['hits off'].mean():.0f}",
        "Width for hits": f"{shown['hits width'].mean():.0f}",
        "Width for error (points)": f"{shown['error width'].mean():.0f}",
        "Withheld": str(runs["withheld"].sum()),
    }


def main() -> None:
    rows = [
        {"run": f"{'Two files' if problem.target else 'One table'}, {name}"} | judge(listing, truth)
        for task in benchmark.TASKS["real"]
        for seed in SEEDS
        for problem, fits, truth, prior in draw(task, seed)
        for name, listing in variants(problem, fits, truth, prior, seed).items()
    ]
    runs = pd.DataFrame(rows)
    report("target_error", [summarise(*group) for group in runs.groupby("run", sort=False)])


if __name__ == "__main__":
    main()
