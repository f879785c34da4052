"""Methods on eight real shifts, and whether PU labels alone can choose among them.

Every method gets the same encoded columns, and none was tuned for these tasks by hand.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import puc_lib
from puc_lib import benchmark, metrics
from puc_lib._common.sampling import Design
from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.selection import Grid, Workspace
from puc_lib.benchmark import TASKS, Experiment, Row, Trial
from puc_lib.benchmark._compare import Contest
from puc_lib.tables import TableEncoder
from puc_studies.leads import tuned_on_squared_loss

TRIALS = 10
ALPHA = 0.5  # of the relative weights, where a method does not choose it: the middle of its range
RIDGE = 1 / 4000  # on 4,000 rows, the penalty that LogisticRegression has by default
HELD_OUT = 1 / 3


class Naive(BaseEstimator):
    """Learn who is labelled in a single sample, and divide that chance by the label frequency."""

    def __init__(self, estimator: Any, prior: Any = None) -> None:
        self.estimator = estimator
        self.prior = prior

    def fit(self, X: np.ndarray, s: np.ndarray) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, s)
        self.label_frequency_ = Design.of(s, "single-sample").label_frequency(self.prior)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Not capped, so that the rows whose chance passes 1 keep their order."""
        return self.estimator_.predict_proba(X)[:, 1] / self.label_frequency_ - 0.5

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        chance = np.minimum(self.decision_function(X) + 0.5, 1)
        return np.column_stack([1 - chance, chance])


class Retuned(BaseEstimator):
    """The paper's PU in a single sample, tuned on the squared loss. With an ``alpha`` it is PUc.

    The weights have no say in the tuning, so they are all that the two differ in.
    """

    def __init__(self, alpha: Any = None, prior: Any = None, random_state: Any = None) -> None:
        self.alpha = alpha
        self.prior = prior
        self.random_state = random_state

    def fit(self, X: np.ndarray, s: np.ndarray, X_target: np.ndarray) -> Self:
        # A labelled row is in both samples, and its number keeps it in one fold.
        numbers = {"positives": np.flatnonzero(s), "source": np.arange(len(s))}
        samples, weights = {name: X[rows] for name, rows in numbers.items()}, None
        if self.alpha is not None:
            ratio = puc_lib.RuLSIF(self.alpha, random_state=self.random_state)
            each = ratio.fit(X, X_target=X_target).predict(X)
            weights = {name: each[rows] for name, rows in numbers.items()}
        space = Workspace(samples | {"target": X_target}, Grid(), self.random_state, numbers)
        self.model_ = tuned_on_squared_loss(pu_terms(self.prior), space, weights)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.model_(X)


BOOSTER = HistGradientBoostingClassifier(max_depth=3)
LOGISTIC = LogisticRegression(solver="newton-cholesky")
#: The quick methods, among which PU labels have to choose.
CANDIDATES = {
    "booster": Naive(BOOSTER),
    "logistic": Naive(LOGISTIC),
    "PU likelihood": puc_lib.PULogisticRegression(ridge=RIDGE),
    "nnPU": puc_lib.NonNegativePUClassifier(),
    "PU": puc_lib.PUClassifier(),
}
METHODS = {
    "Auto": puc_lib.AutoPUClassifier(),
    "average": Naive(VotingClassifier([("trees", BOOSTER), ("line", LOGISTIC)], voting="soft")),
    **CANDIDATES,
    "PUc": puc_lib.PUcClassifier(),
    "PU, retuned": Retuned(),
    "PUc, retuned": Retuned(ALPHA),
    "nnPU, weighted": puc_lib.NonNegativePUClassifier(alpha=ALPHA),
    "adapter": puc_lib.PUAdapter(BOOSTER, n_folds=3),
    "adapter, weighted": puc_lib.PUAdapter(BOOSTER, alpha=ALPHA, n_folds=3),
    "supervised": BOOSTER,
}


def choice_trial(trial: Trial) -> list[Row]:
    """Each candidate's PU AUC on held-out source rows, beside the AUCs that true labels give."""
    trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    (X, s), y = trial.pu_data(), trial.pn_data()[1]
    X_fit, X_held, s_fit, s_held, _, y_held = train_test_split(
        X, s, y, test_size=HELD_OUT, stratify=s, random_state=trial.seed
    )
    reduced = replace(trial, positives=X_fit[s_fit == 1], unlabelled=X_fit[s_fit == 0])
    ratio = puc_lib.RuLSIF(ALPHA, random_state=trial.seed).fit(X_fit, X_target=trial.target)
    weights, rows = ratio.predict(X_held), []
    for method, estimator in CANDIDATES.items():
        model = benchmark.fit(estimator, reduced, priors="source")
        scores = model.decision_function(X_held)
        row = {
            "method": method,
            "pu_auc": metrics.pu_auc(s_held, scores, scenario=trial.scenario),
            "weighted_pu_auc": metrics.pu_auc(
                s_held, scores, scenario=trial.scenario, weights=weights
            ),
            "source_auc": roc_auc_score(y_held, scores),
            "auc": benchmark.evaluate(model, trial)["auc"],
        }
        rows.append(row)
    return rows


def choice_report(frame: pd.DataFrame) -> str:
    trials = frame.groupby(["dataset", "trial"], sort=False)
    chosen = {
        rule: frame.loc[trials[rule].idxmax()].groupby("dataset", sort=False)["auc"].mean()
        for rule in ("pu_auc", "weighted_pu_auc", "source_auc", "auc")
    }
    return "Target AUC of the model that each score picks\n" + str(pd.DataFrame(chosen).round(3))


EXPERIMENTS = (
    Contest(METHODS, "source", ["supervised"], TableEncoder()).experiment(
        "real_shifts",
        "PU methods and a supervised booster on eight real shifts",
        TASKS["real"],
        TRIALS,
        seed=0,
    ),
    Experiment.on_tasks(
        "model_choice",
        "Choosing among five models from PU labels, on eight real shifts",
        TASKS["real"],
        choice_trial,
        TRIALS,
        {"candidates": list(CANDIDATES), "held_out": HELD_OUT, "alpha": ALPHA},
        choice_report,
    ),
)
