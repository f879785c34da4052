"""The ten-line estimator of the chapter "Compare your own method", on Table 2's trials.

The chapter writes the class out again. A task that needs no download is recorded too, so that the
chapter can check that its class gives these results.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from puc_lib.benchmark import TASKS
from puc_lib.benchmark._compare import Contest


class OddsRule(BaseEstimator):
    """Tell labelled rows from unlabelled ones, and multiply the odds by the prior."""

    def __init__(self, prior: Any = None) -> None:
        self.prior = prior

    def fit(self, X: np.ndarray, s: np.ndarray) -> Self:
        learner = LogisticRegression(solver="newton-cholesky")
        self.learner_ = learner.set_params(class_weight="balanced").fit(X, s)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        odds = np.exp(self.learner_.decision_function(X))
        return self.prior * odds - 0.5


EXPERIMENTS = (
    Contest({"odds rule": OddsRule()}, "both", [], None).experiment(
        "odds_rule",
        "A ten-line estimator on the trials of Table 2",
        (*TASKS["table2"], "digits-median-split"),
        trials=100,
        seed=0,
    ),
)
