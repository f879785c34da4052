"""The paper's two tables as its text describes them, and some variations of one thing at a time.

All the methods and priors of a trial share one workspace, and so one density ratio, one set of
kernel matrices and the same folds. The classifiers give the same results one at a time. In the
tables, PU and PN are tuned without weights. PNc takes PUc's weights, which come from the two
unlabelled samples.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from puc_lib._common.inputs import check_choice
from puc_lib._common.sampling import effective_sample_size
from puc_lib._paper.kernel_mean import km_prior
from puc_lib._paper.least_squares import Term, pn_terms, pu_terms
from puc_lib._paper.ratio import ratio_search
from puc_lib._paper.selection import Grid, Selection, Workspace, select
from puc_lib.benchmark import TASKS, Experiment, Row, Sizes, Trial, load_task
from puc_lib.benchmark._builtin import DIGITS_SIZES, MNIST_SIZES, files_of
from puc_lib.benchmark._task import BALANCED

METHODS = ("PUc", "PU", "PUc-te", "PNc", "PN")
WEIGHTED, SUPERVISED = ("PUc", "PNc"), ("PNc", "PN")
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


def workspace(trial: Trial, grid: Grid) -> Workspace:
    """The trial's samples, for all of its methods to share."""
    samples = {"positives": trial.positives, "negatives": trial.negatives}
    samples |= {"source": trial.unlabelled, "target": trial.target}
    return Workspace(samples, grid, trial.seed)


def prior_value(trial: Trial, prior: str, side: str = "source") -> float:
    """The share of positives on one side: ``"known"``, or by ``"km1"`` or ``"km2"``."""
    check_choice("prior", prior, ("known", "km1", "km2"))
    if prior == "known":
        return trial.prior if side == "source" else trial.target_prior
    return km_prior(trial.positives, trial.unlabelled if side == "source" else trial.target, prior)


class Risks:
    """Each method's risk in one trial. A prior is estimated once, whichever methods use it."""

    def __init__(self, trial: Trial) -> None:
        self._value = cache(partial(prior_value, trial))

    def of(self, method: str, prior: str) -> tuple[list[Term], float]:
        """The terms, and the prior in them. PN and PNc see both classes, and need no estimate."""
        check_choice("method", method, METHODS)
        side = "target" if method == "PUc-te" else "source"
        value = self._value("known" if method in SUPERVISED else prior, side)
        return pn_terms(value) if method in SUPERVISED else pu_terms(value, side), value


def effective_share(chosen: Selection, trial: Trial) -> float:
    """The effective sample size of the chosen weights, as a share of the unlabelled source rows."""
    if chosen.ratio is None:
        return 1.0
    return round(effective_sample_size(chosen.ratio(trial.unlabelled)) / len(trial.unlabelled), 4)


def compare(
    trial: Trial,
    methods: Sequence[str],
    priors: Sequence[str] = ("known",),
    basis: str = "gaussian",
    iwcv: Sequence[str] = WEIGHTED,
) -> list[Row]:
    """Each method's error with each prior. Those in ``iwcv`` have weighted cross-validation."""
    space, risks = workspace(trial, Grid()), Risks(trial)
    ratios, rows = ratio_search(space), []
    for method in methods:
        for prior in priors:
            terms, value = risks.of(method, prior)
            if method not in SUPERVISED or prior == priors[0]:
                train_with = ratios if method in WEIGHTED else None
                chosen = select(terms, space, basis, train_with, ratios if method in iwcv else None)
                error = trial.error(chosen.model(trial.test))
            row = {"method": method, "prior": prior, "error": error, "prior_value": value}
            rows.append(row | {"alpha": np.nan if chosen.alpha is None else chosen.alpha})
    return rows


def table_methods(dataset: str) -> tuple[str, ...]:
    """Table 1's methods where one class shifts, and Table 2's after a median split."""
    return ("PUc", "PU", *(SUPERVISED if load_task(dataset).subclass is None else ["PUc-te"]))


def table_trial(dataset: str, seed: int) -> list[Row]:
    """A table's methods, with the prior known and estimated."""
    return compare(load_task(dataset).draw(seed), table_methods(dataset), ("known", "km2"))


def variant_trial(dataset: str, seed: int) -> list[Row]:
    """PUc and PU on Table 2's samples, under each variation. Columns are scaled by the source's."""
    trial, rows = load_task(dataset).draw(seed), []
    for variant, changes in VARIANTS.items():
        samples = trial
        if variant in SCALERS:
            samples = trial.transformed(SCALERS[variant]().fit(trial.pu_data()[0]).transform)
        rows += [{"variant": variant, **row} for row in compare(samples, ("PUc", "PU"), **changes)]
    return rows


def settings(sizes: Sizes, grid: Grid | None = None) -> dict:
    """What decides a trial's results, to be stored with its record."""
    axes = {name: np.round(value, 10).tolist() for name, value in asdict(grid or Grid()).items()}
    return {"sizes": sizes._asdict(), "prior": BALANCED, "grid": axes}


def files(table: str) -> tuple[str, ...]:
    """The data files behind one of the tables."""
    return files_of(TASKS[table])


def on_table(
    number: int,
    name: str,
    description: str,
    trial: Callable[[str, int], list[Row]],
    trials: int = 100,
    grid: Grid | None = None,
    summarise: Callable[[pd.DataFrame], str] | None = None,
    **more: Any,
) -> Experiment:
    """An experiment on the samples of Table 1 or 2. ``more`` adds to the stored settings."""
    table, stored = f"table{number}", settings(MNIST_SIZES if number == 1 else Sizes(), grid) | more
    return Experiment(
        name, description, TASKS[table], trial, trials, stored, files(table), summarise, table
    )


EXPERIMENTS = (
    on_table(1, "table1", "The paper's Table 1: MNIST when only one class shifts", table_trial),
    on_table(
        2, "table2", "The paper's Table 2: seven benchmarks after a median split", table_trial
    ),
    on_table(
        2,
        "explanations",
        "Table 2's first trials again, with another prior, basis, scaling or tuning",
        variant_trial,
        30,
        variants=list(VARIANTS),
    ),
    Experiment(
        "digits",
        "Both tables' designs on scikit-learn's small digits; needs no download",
        TASKS["digits"],
        table_trial,
        10,
        settings(DIGITS_SIZES),
    ),
)
