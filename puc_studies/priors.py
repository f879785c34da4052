"""How well the prior is estimated, with and without spot checks, where the truth is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets as bundled

from puc_lib import datasets, estimate_prior
from puc_lib._common.encoder import TableEncoder
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import SCENARIOS, stream
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.prior.estimate import named_prior
from puc_lib._practice.prior.interval import PriorInterval
from puc_lib.benchmark import TASKS, Experiment, Row, Sizes, Task, load_task
from puc_lib.benchmark._builtin import files_of
from puc_lib.datasets._species import read_r

CHECKS = 100
TABLE2_PRIORS = (0.2, 0.5, 0.7)
REAL_CASE_CONTROL = Sizes(300, 0, 3000, 100, 0)
#: Two normal classes in four columns: the distance between their means, in standard deviations.
GAPS = {"separated": 5.0, "overlapping": 2.5, "mixed": 1.0}
#: For each simulated prior, the rows drawn from the population.
SIMULATED_ROWS = {0.005: 20_000, 0.05: 4000, 0.3: 1000}
SIMULATED_LABELS = {"case-control": 300, "single-sample": 0.3}  # a number, and a label frequency
BUNDLED = {
    "tumours": (bundled.load_breast_cancer, lambda y: y == 0),
    "diabetes": (bundled.load_diabetes, lambda y: y > np.median(y)),
    "eights": (bundled.load_digits, lambda y: y == 8),
    "low-digits": (bundled.load_digits, lambda y: y < 5),
}
#: A real task's rows, with another column as the label, and that column's positive values.
RELABELLED = {
    "seat-belts": ("crash", "seatbelt", ["none"]),
    "colourless": ("diamonds", "color", ["D", "E", "F"]),
}
SPECIES_FILES = ("Anguilla_train.RData", "Anguilla_test.RData", "NZtest_env.rds", "NZtest_pa.rds")
UNSEEN_SIZES = Sizes(300, 0, 2000, 20, 0)
SPARE = 20  # one row in this many is left for a target, which a task needs and the prior does not
#: The unseen problems had no part in choosing the estimator or its constants.
FAMILIES = {
    "real": TASKS["real"],
    "table2": TASKS["table2"],
    "unseen": (*BUNDLED, "eels", "plant", "georgia", *RELABELLED),
    "simulated": tuple(GAPS),
}


@dataclass(frozen=True)
class Case:
    """A PU table with its true classes, and the prior that it was drawn to."""

    X: np.ndarray
    s: np.ndarray
    y: np.ndarray
    scenario: str
    truth: float


def _unseen(name: str) -> tuple[Any, Any]:
    """A table's columns, and which rows are positive."""
    if name == "eels":
        sites = pd.concat(datasets.load_eels(), ignore_index=True)
        return sites.drop(columns=["Angaus", "Site", "Method"]), sites["Angaus"]
    if name == "plant":  # the survey's commonest species
        sites = read_r("NZtest_env.rds").drop(columns=["group", "siteid", "x", "y"])
        return sites, read_r("NZtest_pa.rds")["nz35"]
    if name == "georgia":
        X, y, in_washington = datasets.load_real_shift(name)
        return X[~in_washington], y[~in_washington]
    if name in RELABELLED:
        task, column, positive = RELABELLED[name]
        X = load_task(task).X
        return X.drop(columns=column), X[column].isin(positive)
    load, is_positive = BUNDLED[name]
    X, y = load(return_X_y=True)
    return X, is_positive(y)


@cache
def _tasks(dataset: str) -> list[Task]:
    if dataset in FAMILIES["unseen"]:
        X, y = _unseen(dataset)
        in_source = np.arange(len(y)) % SPARE > 0
        task = Task(dataset, X, y, in_source=in_source, sizes=UNSEEN_SIZES)
        return [replace(task, scenario=scenario) for scenario in SCENARIOS]
    task = load_task(dataset)
    if dataset in TASKS["real"]:
        apart = replace(
            task, scenario="case-control", label_frequency=None, sizes=REAL_CASE_CONTROL
        )
        return [apart, task]
    return [replace(task, prior=prior) for prior in TABLE2_PRIORS]


def _simulate(gap: float, prior: float, scenario: str, rng: np.random.Generator) -> Case:
    y, labels = rng.random(SIMULATED_ROWS[prior]) < prior, SIMULATED_LABELS[scenario]
    if scenario == "single-sample":
        s = y & (rng.random(len(y)) < labels)
    else:
        s = np.repeat([True, False], [int(labels), len(y)])
        y = np.append(s[s], y)
    return Case(rng.normal(gap / 2 * y[:, None], size=(len(y), 4)), s, y, scenario, prior)


def cases(dataset: str, seed: int) -> Iterator[Case]:
    """The tables of one trial: the data set in both scenarios, and at each of its priors."""
    rng = np.random.default_rng(seed)
    if dataset in GAPS:
        for scenario in SCENARIOS:
            yield from (_simulate(GAPS[dataset], prior, scenario, rng) for prior in SIMULATED_ROWS)
        return
    for task in _tasks(dataset):
        trial = task.draw(rng)
        X, s = trial.pu_data()
        X = TableEncoder().fit_transform(X) if isinstance(X, pd.DataFrame) else X
        y = np.r_[s[s == 1], trial.hidden_labels] > 0
        yield Case(np.asarray(X, float), s == 1, y, task.scenario, trial.prior)


def _checks(case: Case, ranking: np.ndarray) -> np.ndarray:
    """The true classes of the unlabelled rows at the top of a ranking."""
    unlabelled = np.flatnonzero(~case.s)
    top = unlabelled[np.argsort(-ranking[unlabelled].round(9), kind="stable")[:CHECKS]]
    checked = np.full(len(case.s), np.nan)
    checked[top] = case.y[top]
    return checked


def _interval_row(method: str, checks: str, found: PriorInterval) -> Row:
    row: Row = {"method": method, "checks": checks, "estimate": found.estimate}
    row |= {"low": found.low, "high": found.high, "identified": int(found.identified)}
    return row | {"warned": int(found.warning is not None)}


def _estimates(case: Case, dataset: str, seed: int) -> Iterator[Row]:
    """One fit serves every estimator that starts from held-out scores."""
    held_out = Blend(Samples(case.X, case.s, None, case.scenario, seed))
    yield _interval_row("roc", "none", held_out.prior_interval())
    for method in ("bbe", "elkan-noto"):
        yield {"method": method, "checks": "none", "estimate": named_prior(method, held_out)}
    if dataset in TASKS["table2"]:
        estimate = estimate_prior(case.X, case.s, "km2", random_state=seed)
        yield {"method": "km2", "checks": "none", "estimate": estimate}
    rankings = {"top": held_out.scores, "random": stream(seed, "checks").random(len(case.s))}
    for name, ranking in rankings.items():
        yield _interval_row("roc", name, held_out.prior_interval(_checks(case, ranking)))


def prior_trial(dataset: str, seed: int) -> list[Row]:
    """A row for each table, estimator and way of choosing the rows to check."""
    family = next(name for name, members in FAMILIES.items() if dataset in members)
    return [
        {"family": family, "scenario": case.scenario, "truth": case.truth} | row
        for case in cases(dataset, seed)
        for row in _estimates(case, dataset, seed)
    ]


def report(frame: pd.DataFrame) -> str:
    frame = frame.assign(miss=(frame["estimate"] - frame["truth"]).abs())
    table = frame.pivot_table("miss", ["method", "checks"], "family", sort=False)
    return "Mean absolute error of the estimated prior\n" + table.round(3).to_string(na_rep="")


EXPERIMENTS = (
    Experiment(
        "priors",
        "Estimators of the prior, its interval and spot checks, in both scenarios",
        tuple(dataset for members in FAMILIES.values() for dataset in members),
        prior_trial,
        10,
        {
            "checks": CHECKS,
            "table2_priors": list(TABLE2_PRIORS),
            "real_case_control": REAL_CASE_CONTROL._asdict(),
            "gaps": GAPS,
            "simulated_rows": {str(prior): rows for prior, rows in SIMULATED_ROWS.items()},
            "simulated_labels": SIMULATED_LABELS,
        },
        files_of(TASKS["table2"] + TASKS["real"] + TASKS["extreme"]) + SPECIES_FILES,
        report,
    ),
)
