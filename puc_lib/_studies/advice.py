"""Whether it pays to follow ``diagnose_shift``, on the simulated shifts and on the paper's."""

import numpy as np
import pandas as pd

import puc_lib
from puc_lib._studies import protocols, shifts
from puc_lib._studies.protocols import PRIOR
from puc_lib.benchmark._experiment import Experiment, Row


def advice_trial(dataset: str, seed: int) -> list[Row]:
    """The advice, the error from following it, and the error of Auto without it.

    Auto is given the source's prior alone. An advised shortcut is also given the target's.
    """
    rng, target = np.random.default_rng(seed), shifts.KINDS.get(dataset)
    trial = protocols.draw(dataset, rng) if target is None else shifts.draw(target, rng)
    X, y = trial.pu_data()
    found = puc_lib.diagnose_shift(X, y, X_target=trial.target, prior=PRIOR, random_state=seed)

    def error(method: str, target_prior: float | None = None) -> float:
        model = getattr(puc_lib, method)(PRIOR, target_prior=target_prior, random_state=seed)
        return trial.error(model.fit(X, y, X_target=trial.target).decision_function(trial.test))

    auto = followed = error("AutoPUClassifier")
    if found.method != "AutoPUClassifier":
        followed = error(found.method, PRIOR if target is None else target.prior)
    advice = found.method.removesuffix("Classifier")
    return [{"advice": advice, "auc": round(found.auc, 3), "error": followed, "auto_error": auto}]


def advice_report(frame: pd.DataFrame) -> str:
    errors = 100 * frame.groupby("dataset", sort=False)[["error", "auto_error"]].mean()
    table = errors.round(1).join(pd.crosstab(frame["dataset"], frame["advice"]))
    return "Mean error in per cent, and how often each method was advised\n" + table.to_string()


EXPERIMENTS = (
    Experiment(
        "advice",
        "The error from following diagnose_shift's advice, on simulated and real shifts",
        (*shifts.KINDS, *protocols.SHIFTS, *protocols.BENCHMARKS),
        advice_trial,
        20,
        {
            "simulated": shifts.SETTINGS | {"targets": shifts.TARGETS},
            "sizes": [protocols.SHIFT_SIZES._asdict(), protocols.BENCHMARK_SIZES._asdict()],
            "prior": PRIOR,
        },
        protocols.MNIST_FILES + protocols.BENCHMARK_FILES,
        summarise=advice_report,
    ),
)
