"""Auto beside one stock booster, each fitted to a million rows and scoring them."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from benchmarks.common import report, timed
from puc_lib import AutoPUClassifier

ROWS, COLUMNS = 10**6, 20
BOUNDARIES = {
    "Straight": lambda X: X[:, 0] + X[:, 1] - 1,
    "Curved": lambda X: X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] ** 2 / 2 - X[:, 4] - 1,
}


def auto(X: np.ndarray, s: np.ndarray, prior: float) -> np.ndarray:
    model = AutoPUClassifier(prior, scenario="single-sample", random_state=0)
    return model.fit(X, s).held_out_decision_


def booster(X: np.ndarray, s: np.ndarray) -> np.ndarray:
    return HistGradientBoostingClassifier(random_state=0).fit(X, s).decision_function(X)


def measure(boundary: str) -> dict[str, str]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((ROWS, COLUMNS))
    y = BOUNDARIES[boundary](X) + rng.logistic(0, 0.5, ROWS) > 0
    s = y & (rng.random(ROWS) < 0.5)
    ours, our_scores = timed(auto, X, s, y.mean())
    theirs, their_scores = timed(booster, X, s)
    return {
        "Boundary": boundary,
        "Ratio": f"{ours / theirs:.2f}",
        "Auto (s)": f"{ours:.1f}",
        "Booster (s)": f"{theirs:.1f}",
        "Auto's AUC": f"{roc_auc_score(y[~s], our_scores[~s]):.4f}",
        "Booster's AUC": f"{roc_auc_score(y[~s], their_scores[~s]):.4f}",
    }


if __name__ == "__main__":
    report("million", [measure(boundary) for boundary in BOUNDARIES])
