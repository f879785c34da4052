"""ClassifierRatio against ratios that are known exactly."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from puc_lib import ClassifierRatio, diagnose_shift

rng = np.random.default_rng(0)
SOURCE, FRESH = rng.normal(size=(2, 600, 2))
TARGET = rng.normal([1, 0], size=(400, 2))


def exact(rows):
    return np.exp(rows[:, 0] - 0.5)


def linear(**settings):
    return ClassifierRatio(LogisticRegression(), random_state=0, **settings)


@pytest.fixture(scope="module")
def default():
    return ClassifierRatio(random_state=0).fit(SOURCE, X_target=TARGET)


def test_the_default_comes_near_the_true_ratio(default):
    for rows in SOURCE, FRESH:
        assert np.median(abs(np.log(default.predict(rows) / exact(rows)))) < 0.25
    assert default.predict(SOURCE).mean() == pytest.approx(1)
    assert default.auc_ == pytest.approx(0.76, abs=0.04)  # the normal's mass below 1 / sqrt(2)


def test_the_diagnosis_has_the_same_weights(default):
    found = diagnose_shift(
        SOURCE,
        SOURCE[:, 1] > 0.5,
        X_target=TARGET,
        prior=0.5,
        scenario="single-sample",
        random_state=0,
    )
    assert_allclose(found.weights, default.predict(SOURCE))


def test_a_rows_weight_does_not_depend_on_its_company(default):
    rows = np.vstack([FRESH[:5], SOURCE[4::-1]])
    alone = [default.predict(row[None]).item() for row in rows]
    assert_allclose(pickle.loads(pickle.dumps(default)).predict(rows), alone)


@pytest.mark.parametrize("preprocessor", [None, PCA()])
def test_a_model_that_memorises_weights_its_own_rows_like_new_ones(preprocessor):
    ratio = ClassifierRatio(ExtraTreesClassifier(20), preprocessor=preprocessor, random_state=0)
    ratio.fit(SOURCE, X_target=TARGET)
    assert ratio.predict(FRESH).mean() == pytest.approx(ratio.predict(SOURCE).mean(), abs=0.25)


def test_with_no_shift_the_weights_are_flat():
    ratio = ClassifierRatio(ExtraTreesClassifier(20), random_state=0).fit(SOURCE, X_target=FRESH)
    assert ratio.predict(SOURCE).std() < 0.2


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_alpha_gives_the_relative_ratio(alpha):
    rows = np.array([[-1, 0], [0.5, 0], [1.5, 0]])
    found = linear(alpha=alpha).fit(SOURCE, X_target=TARGET).predict(rows)
    assert_allclose(found, exact(rows) / (1 - alpha + alpha * exact(rows)), rtol=0.25)


def test_sparse_rows_give_the_same_weights():
    dense = linear().fit(SOURCE, X_target=TARGET).predict(SOURCE)
    ratio = linear().fit(sparse.csr_array(SOURCE), X_target=sparse.csr_array(TARGET))
    assert_allclose(ratio.predict(sparse.csr_array(SOURCE)), dense, rtol=1e-3)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_may_have_text_and_gaps(frame):
    def table(north, south):
        ages = [None if row % 7 == 0 else float(row % 40) for row in range(north + south)]
        return frame({"town": ["north"] * north + ["south"] * south, "age": ages})

    source = table(300, 100)
    weights = linear().fit(source, X_target=table(100, 300)).predict(source)
    assert [weights[:300].mean(), weights[300:].mean()] == pytest.approx([1 / 3, 3], rel=0.15)


def test_a_target_with_no_overlap_is_refused():
    with pytest.raises(ValueError, match="X_target"):
        linear().fit(SOURCE, X_target=TARGET + 50)


def test_a_bad_alpha_is_refused():
    with pytest.raises(ValueError, match="alpha"):
        linear(alpha=2).fit(SOURCE, X_target=TARGET)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    results = check_estimator(linear(), on_fail=None, on_skip=None)
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
