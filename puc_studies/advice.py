"""What it costs to follow ``diagnose_shift``, and what its bets would win or lose."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import puc_lib
from puc_lib import benchmark
from puc_lib.benchmark import Experiment, Row, Sizes, Trial
from puc_lib.benchmark._builtin import files_of
from puc_lib.tables import TableEncoder
from puc_studies import pumps, shifts

SIZES = Sizes(300, 0, 700, 700, 4000)
#: Covariate shifts along the very column that decides the class, by this many deviations.
TOWARDS = {"simulated-towards-positives": 1.25, "simulated-towards-negatives": -1.25}
STEEPNESS = 3.0  # of the log-odds in that column
PUMP_SIZES = Sizes(200, 0, 600, 500, 2000)  # the first three are those of the bundled files
TASKS = (*benchmark.TASKS["table1"], *benchmark.TASKS["real"])


def _normals(shift: float, size: int, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    X = rng.normal([shift, 0, 0], size=(size, 3))
    return X, rng.random(size) < expit(STEEPNESS * X[:, 0])


def _pumps(shift: float, size: int, rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    table = pumps.fleet(size, shift, rng).astype({"installed": "datetime64[s]"})
    return table.drop(columns="worn"), table["worn"].to_numpy()


def draw(dataset: str, seed: int) -> Trial:
    """The samples of one trial. A simulation's priors are measured on its largest samples."""
    rng = np.random.default_rng(seed)
    if dataset in TASKS:
        return benchmark.load_task(dataset).draw(seed)
    if dataset in shifts.KINDS:
        target = shifts.KINDS[dataset]
        return replace(shifts.draw(target, rng), prior=0.5, target_prior=target.prior, seed=seed)
    simulate, sizes = (_normals, SIZES) if dataset in TOWARDS else (_pumps, PUMP_SIZES)
    sample, shift = partial(simulate, rng=rng), TOWARDS.get(dataset, 1.0)
    (pool, is_positive), (test, truth) = sample(0, sizes.test), sample(shift, sizes.test)
    return Trial(
        pool[is_positive][: sizes.positives],
        pool[:0],
        sample(0, sizes.unlabelled)[0],
        sample(shift, sizes.target)[0],
        test,
        np.where(truth, 1, -1),
        prior=is_positive.mean(),
        target_prior=truth.mean(),
        seed=seed,
    )


def advice_trial(dataset: str, seed: int) -> list[Row]:
    """The error of the default, of the advised method, and of the bet if one is offered.

    The default is told the source's prior. A bet is also told the target's, so it is judged as if
    that half of its condition were known to hold.
    """
    trial = draw(dataset, seed)
    if isinstance(trial.positives, pd.DataFrame):
        trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    found = puc_lib.diagnose_shift(
        *trial.pu_data(),
        X_target=trial.target,
        prior=trial.prior,
        scenario=trial.scenario,
        random_state=seed,
    )

    def error(method: str, priors: str) -> float:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A prior of")  # a true prior above its interval
            model = benchmark.fit(getattr(puc_lib, method)(), trial, priors=priors)
        return benchmark.evaluate(model, trial)["error"]

    auto = error("AutoPUClassifier", "source")
    row: Row = {"advice": "AutoPU", "auc": round(found.auc, 3), "error": auto}
    row |= {"auto_error": auto, "bet": "none", "bet_error": np.nan}
    for method, _ in found.bets:
        row |= {"bet": method.removesuffix("Classifier"), "bet_error": error(method, "both")}
    return [row]


def advice_report(frame: pd.DataFrame) -> str:
    errors = frame[["error", "auto_error"]].assign(gain=frame["auto_error"] - frame["bet_error"])
    means = 100 * errors.groupby(frame["dataset"], sort=False).mean()
    table = means.round(1).join(pd.crosstab(frame["dataset"], frame["bet"]))
    return "Mean error in per cent, the gain from a bet, and the bets offered\n" + table.to_string()


EXPERIMENTS = (
    Experiment(
        "advice",
        "The error from following diagnose_shift, and from taking its bets",
        (*shifts.KINDS, *TOWARDS, "simulated-pumps", *TASKS),
        advice_trial,
        10,
        {
            "kinds": shifts.SETTINGS | {"targets": shifts.TARGETS},
            "towards": {"shifts": TOWARDS, "steepness": STEEPNESS, "sizes": SIZES._asdict()},
            "pumps": PUMP_SIZES._asdict(),
        },
        files_of(TASKS),
        advice_report,
    ),
)
