"""shift_headroom against what the true classes of a large sample say."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from puc_lib import PULogisticRegression, shift_headroom

rng = np.random.default_rng(0)


def side(right_share, size):
    """The boundary is a parabola, so the best line depends on which half has more of the rows."""
    X = rng.uniform([0, -2], [2, 2], size=(size, 2))
    X[:, 0] *= np.where(rng.random(size) < right_share, 1, -1)
    return X, X[:, 1] + rng.normal(0, 0.2, size) > X[:, 0] ** 2 - 1.3


LARGE_SOURCE, LARGE_TARGET = side(0.1, 20_000), side(0.9, 20_000)
PRIOR = LARGE_SOURCE[1].mean()
X, truth = side(0.1, 1000)
s = truth & (rng.random(1000) < 0.6)
T = side(0.9, 500)[0]
KNOWN = {"prior": PRIOR, "scenario": "single-sample", "random_state": 0}


def true_headroom(classifier):
    scores = [classifier.fit(*rows).score(*LARGE_TARGET) for rows in (LARGE_SOURCE, LARGE_TARGET)]
    return scores[1] - scores[0]


def test_a_line_has_the_headroom_that_true_classes_show():
    line = RidgeClassifier()
    found = shift_headroom(line, X, s, X_target=T, **KNOWN)
    assert type(found) is float and not hasattr(line, "coef_")
    assert found == pytest.approx(true_headroom(line), abs=0.04) and found > 0.1


def test_case_control_data_with_an_unknown_prior_and_named_labels():
    positives = LARGE_SOURCE[0][LARGE_SOURCE[1]][:400]
    y = np.repeat(["case", "unknown"], [400, len(X)])
    rows = np.vstack([positives, X])
    found = shift_headroom(RidgeClassifier(), rows, y, X_target=T, pos_label="case", random_state=0)
    assert found == pytest.approx(true_headroom(RidgeClassifier()), abs=0.05)


def test_a_model_that_can_be_right_everywhere_has_little():
    curve = make_pipeline(PolynomialFeatures(2), RidgeClassifier())
    assert shift_headroom(curve, X, s, X_target=T, **KNOWN) < 0.04


def test_there_is_none_without_a_shift():
    same = LARGE_SOURCE[0][:500]
    assert 0 <= shift_headroom(RidgeClassifier(), X, s, X_target=same, **KNOWN) < 0.015


def table(frame, rows):
    notes = [None if row % 9 == 0 else "abc"[row % 3] for row in range(len(rows))]
    return frame({"along": rows[:, 0], "up": rows[:, 1], "note": notes})


@pytest.mark.parametrize(
    ("frame", "steps"),
    [
        (pl.DataFrame, [StandardScaler()]),
        (pd.DataFrame, [make_column_transformer((StandardScaler(), ["along", "up"]))]),
    ],
)
def test_frames_may_have_text_and_gaps(frame, steps):
    line = make_pipeline(*steps, RidgeClassifier())
    found = shift_headroom(line, table(frame, X), s, X_target=table(frame, T), **KNOWN)
    # The notes are noise, which blurs the default's probabilities and so lowers the estimate.
    assert found == pytest.approx(true_headroom(RidgeClassifier()), abs=0.07)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"classifier": KNeighborsClassifier()}, "sample_weight"),
        ({"classifier": Ridge()}, "supervised"),
        ({"classifier": make_pipeline(PULogisticRegression())}, "supervised"),
        ({"X_target": None}, "X_target"),
        ({"X_target": T + 100}, "X_target"),
        ({"prior": 0.05}, "prior"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    arguments = {"classifier": RidgeClassifier(), "X": X, "y": s, "X_target": T} | KNOWN
    with pytest.raises(ValueError, match=cause):
        shift_headroom(**arguments | change)
