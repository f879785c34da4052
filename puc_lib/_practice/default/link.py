"""From held-out scores to probabilities. This is the only step that needs the prior."""

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import log_expit

from puc_lib._common.sampling import Design
from puc_lib._slides import likelihood

_FLATTEST = 0.02  # the least slope, so that a link keeps the order of the scores
_PULL = 2.0  # the penalty that draws each slope towards 1, which matters only for tiny samples
_STEEPEST = 1.5  # a stretch that the link makes by itself, in spite of that penalty
_MANY = 100_000  # rows, beyond which those with nearly the same score are fitted as one


class Link:
    """The likeliest map from held-out scores to the log-odds of a positive in the population.

    It is a rising curve, with one slope far below zero and another far above.
    """

    def __init__(
        self, scores: np.ndarray, s: np.ndarray, design: Design, prior: float, weights: np.ndarray
    ) -> None:
        if len(s) > _MANY:
            totals = pd.Series(weights).groupby([scores.round(3), s]).sum()
            scores, s, weights = totals.reset_index().to_numpy().T
        c = design.label_frequency(prior)
        intercept, self.slopes = combine(
            _halves(scores), s, c, weights, np.ones(2), _PULL, _FLATTEST
        )
        self.intercept = intercept + design.offset(prior)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.intercept + _halves(scores) @ self.slopes


def needed_stretch(scores: np.ndarray, s: np.ndarray, weights: np.ndarray) -> float:
    """By how much to stretch log-odds of s that are too timid for a link to mend. Usually 1."""
    spread = max(scores.std(), 1e-12)
    _, (slope,) = combine(scores[:, None] / spread, s, 1.0, weights, np.zeros(1), _PULL, 0.0)
    return max(1.0, float(slope / spread / _STEEPEST))


def combine(
    columns: np.ndarray,
    s: np.ndarray,
    c: float,
    weights: np.ndarray,
    usual: np.ndarray,
    pull: float,
    least: float,
) -> tuple[float, np.ndarray]:
    """The intercept and slopes with the highest PU likelihood, drawn towards ``usual`` slopes."""
    centre = np.average(columns, axis=0, weights=weights)
    design = np.column_stack([np.ones(len(s)), columns - centre])
    start = np.r_[0, usual]
    penalty = np.r_[0.01, np.full(len(usual), pull)]

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        g = design @ coef
        away = coef - start
        value = away @ (penalty * away) / 2 - weights @ likelihood.log_likelihood(g, s, c)
        gradient = penalty * away - (weights * likelihood.slopes(g, s, c)) @ design
        return value / len(s), gradient / len(s)

    bounds = [(None, None)] + [(least, None)] * len(usual)  # the intercept is free
    options = {"ftol": 1e-15, "gtol": 1e-9}
    coef = optimize.minimize(loss, start, jac=True, bounds=bounds, options=options).x
    return float(coef[0] - centre @ coef[1:]), coef[1:]


def _halves(scores: np.ndarray) -> np.ndarray:
    """Two rising columns that add up to the scores: one flat above zero, and one flat below."""
    return np.column_stack([log_expit(scores), -log_expit(-scores)])
