"""Estimate a classifier's error on the target, with no target label and no negative label."""

import numpy as np

from puc_lib.risks import puc_risk

RESAMPLES = 1000


def target_error(
    called: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    priors: list[float],
    scenario: str,
    seed: int,
) -> np.ndarray:
    """The importance-weighted non-negative PU zero-one risk, with a 95% bootstrap interval.

    ``called`` says which source rows were called positive while held out, and ``weights`` are
    their density ratios, here rescaled to average 1 over the population. The result has one row
    (estimate, low, high) for each of ``priors``.
    """
    scores = np.where(called, 1.0, -1.0)

    def risks(positives: np.ndarray, unlabelled: np.ndarray) -> list[float]:
        if scenario == "single-sample":
            unlabelled = np.concatenate([positives, unlabelled])
        w = weights / max(weights[unlabelled].mean(), 1e-12)
        g_P, g_U, w_P, w_U = scores[positives], scores[unlabelled], w[positives], w[unlabelled]
        return [
            min(puc_risk(g_P, g_U, prior, w_P, w_U, loss="zero-one", non_negative=True), 1.0)
            for prior in priors
        ]

    rng = np.random.default_rng(seed)
    samples = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    draws = [risks(*(rng.choice(rows, len(rows)) for rows in samples)) for _ in range(RESAMPLES)]
    return np.column_stack([risks(*samples), *np.quantile(draws, [0.025, 0.975], axis=0)])
