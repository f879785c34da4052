"""The paper's two tables, and the variations that might explain where ours differ.

All the methods and priors of a trial share one workspace, and so one density ratio, one set of
kernel matrices and the same folds. The classifiers give the same results one at a time. In the
tables, PU and PN are tuned without weights. PNc takes PUc's weights, which come from the two
unlabelled samples.
"""

from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from puc_lib._core.kernel.least_squares import pn_terms, pu_terms
from puc_lib._core.kernel.selection import ratio_search, select
from puc_lib._core.kernel.workspace import Grid, Workspace
from puc_lib._core.kernel_mean import km_prior
from puc_lib._studies import protocols
from puc_lib._studies.protocols import PRIOR, Trial
from puc_lib.benchmark._experiment import Experiment, Row

WEIGHTED = ("PUc", "PNc")
SCALERS = {"standardised": StandardScaler, "unit-range": MinMaxScaler}
#: Each variation of Table 2, as arguments of ``compare``. Those of ``SCALERS`` change the samples.
VARIANTS: dict[str, dict[str, Any]] = {
    "km1": {"priors": ("km1",)},
    "linear": {"basis": "linear"},
    "standardised": {},
    "unit-range": {},
    "both-iwcv": {"iwcv": ("PUc", "PU")},
    "both-plain-cv": {"iwcv": ()},
}


def compare(
    trial: Trial,
    seed: int,
    methods: tuple[str, ...],
    priors: tuple[str, ...] = ("known",),
    basis: str = "gaussian",
    iwcv: tuple[str, ...] = WEIGHTED,
) -> list[Row]:
    """Each method's error with each prior. PN and PNc see both classes, and need no estimate.

    ``iwcv`` names the methods whose cross-validation is weighted.
    """
    samples = {"positives": trial.positives, "source": trial.unlabelled, "target": trial.target}
    space = Workspace({**samples, "negatives": trial.negatives}, Grid(), seed)
    ratios, rows = ratio_search(space), []
    values = {("known", side): PRIOR for side in ("source", "target")}
    for method in methods:
        side = "target" if method == "PUc-te" else "source"
        supervised = method in ("PN", "PNc")
        for prior in priors:
            used = "known" if supervised else prior
            if (used, side) not in values:
                values[used, side] = km_prior(trial.positives, samples[side], used)
            value = values[used, side]
            if not supervised or prior == priors[0]:
                terms = pn_terms(value) if supervised else pu_terms(value, side)
                train_with = ratios if method in WEIGHTED else None
                chosen = select(terms, space, basis, train_with, ratios if method in iwcv else None)
                error = trial.error(chosen.model(trial.test))
            row = {"method": method, "prior": prior, "error": error, "prior_value": value}
            rows.append(row | {"alpha": np.nan if chosen.alpha is None else chosen.alpha})
    return rows


def table_trial(dataset: str, seed: int) -> list[Row]:
    """Table 1's methods where one class shifts, and Table 2's after a median split."""
    methods = ("PUc-te",) if dataset.endswith("-only") else ("PNc", "PN")
    trial = protocols.draw(dataset, np.random.default_rng(seed))
    return compare(trial, seed, ("PUc", "PU", *methods), ("known", "km2"))


def variant_trial(dataset: str, seed: int) -> list[Row]:
    """PUc and PU on Table 2's samples, under each variation. Columns are scaled by the source's."""
    trial, rows = protocols.draw(dataset, np.random.default_rng(seed)), []
    for variant, changes in VARIANTS.items():
        samples = trial
        if variant in SCALERS:
            scaler = SCALERS[variant]().fit(trial.pu_data()[0])
            samples = Trial._make([*map(scaler.transform, trial[:-1]), trial.test_labels])
        results = compare(samples, seed, ("PUc", "PU"), **changes)
        rows += [{"variant": variant, **row} for row in results]
    return rows


def settings(sizes: protocols.Sizes) -> dict:
    """What decides a trial's results, to be stored with its record."""
    grid = {name: np.round(value, 10).tolist() for name, value in asdict(Grid()).items()}
    return {"sizes": sizes._asdict(), "prior": PRIOR, "grid": grid}


EXPERIMENTS = (
    Experiment(
        "table1",
        "The paper's Table 1: MNIST when only one class shifts",
        protocols.SHIFTS,
        table_trial,
        100,
        settings(protocols.SHIFT_SIZES),
        protocols.MNIST_FILES,
    ),
    Experiment(
        "table2",
        "The paper's Table 2: seven benchmarks after a median split",
        protocols.BENCHMARKS,
        table_trial,
        100,
        settings(protocols.BENCHMARK_SIZES),
        protocols.BENCHMARK_FILES,
    ),
    Experiment(
        "explanations",
        "Table 2's first trials again, with another prior, basis, scaling or tuning",
        protocols.BENCHMARKS,
        variant_trial,
        30,
        settings(protocols.BENCHMARK_SIZES) | {"variants": list(VARIANTS)},
        protocols.BENCHMARK_FILES,
        seed_name="table2",
    ),
    Experiment(
        "digits",
        "Both tables' designs on scikit-learn's small digits; needs no download",
        protocols.DIGITS,
        table_trial,
        10,
        settings(protocols.DIGITS_SIZES),
    ),
)
