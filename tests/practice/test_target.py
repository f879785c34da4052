from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.dummy import DummyClassifier

from puc_lib import evaluate_on_target

PRIOR = 0.5


class Rule:
    """Calls the rows above a line that is right for the source's centre alone."""

    def __init__(self, classes=(0, 1)):
        self.classes_ = np.array(classes)

    def predict(self, X):
        X = X.toarray() if sparse.issparse(X) else np.asarray(X)
        return self.classes_[1 * (X[:, 0].astype(float) > 0)]


def population(size, rng, shift=0.0):
    X = rng.normal([0, shift], size=(size, 2))
    return X, rng.random(size) < expit(3 * X[:, 0] + 2 * X[:, 1])


def problem(scenario="single-sample", seed=0, size=1200, shift=0.8):
    rng = np.random.default_rng(seed)
    (X, y), target = population(size, rng), population(size, rng, shift)[0]
    if scenario == "single-sample":
        return X, y & (rng.random(size) < 0.5), target
    more, is_positive = population(size // 2, rng)
    X = np.r_[more[is_positive], X]
    return X, np.arange(len(X)) < is_positive.sum(), target


def evaluate(X, s, target, classifier=None, **options):
    options = {"prior": PRIOR, "scenario": "single-sample", "random_state": 0} | options
    return evaluate_on_target(classifier or Rule(), X, s, X_target=target, **options)


@pytest.fixture(scope="module")
def truth():
    X, y = population(10**6, np.random.default_rng(0), 0.8)
    called = X[:, 0] > 0
    values = y.mean(), np.mean(called != y), y[called].mean(), called[y].mean()
    return pd.Series(values, ["share", "error", "precision", "recall"])


@pytest.fixture(scope="module")
def usual():
    return evaluate(*problem())


@pytest.mark.parametrize("scenario", ["single-sample", "case-control"])
def test_the_intervals_hold_the_targets_figures(scenario, truth):
    runs = [evaluate(*problem(scenario, seed), scenario=scenario) for seed in range(4)]
    assert list(runs[0].index) == list(truth.index)
    assert list(runs[0].columns) == ["estimate", "low", "high"]
    assert np.mean([truth.between(run["low"], run["high"]) for run in runs]) > 0.85
    mean = sum(runs) / len(runs)
    assert (mean["estimate"] - truth).abs().max() < 0.04
    assert mean.loc["share", "low"] > PRIOR  # the source's own figure


def test_an_estimated_prior_widens_every_interval(usual, truth):
    found = evaluate(*problem(), prior=None)
    assert truth.between(found["low"], found["high"]).all()
    assert (found["high"] - found["low"] > usual["high"] - usual["low"])[["share", "error"]].all()


def test_labels_may_be_coded_in_any_way(usual):
    X, s, target = problem()
    words = np.where(s, "sick", "not known")
    for classes in (0, 1), (-1, 1):  # the next test has a classifier of words
        found = evaluate(X, words, target, Rule(classes), pos_label="sick")
        pd.testing.assert_frame_equal(found, usual)


def test_the_classifiers_positive_word_is_never_guessed_and_the_advice_works(usual):
    X, s, target = problem()
    classifier = Rule(("sound", "faulty"))
    with pytest.raises(ValueError, match="Write y in the classifier's classes"):
        evaluate(X, s, target, classifier)
    found = evaluate(X, np.where(s, "faulty", "sound"), target, classifier, pos_label="faulty")
    pd.testing.assert_frame_equal(found, usual)


def test_a_classifier_that_names_its_positive_class_is_believed(usual):
    classifier = Rule((1, 0))
    classifier.pos_label = 0
    pd.testing.assert_frame_equal(evaluate(*problem(), classifier), usual)


@pytest.mark.parametrize(
    "predict", [lambda X: expit(X[:, 0]), lambda X: X[:, 0].round(), lambda X: 1 * (X > 0)]
)
def test_a_predict_that_gives_no_labels_is_refused(predict):
    with pytest.raises(ValueError, match="one of two labels"):
        evaluate(*problem(), SimpleNamespace(predict=predict))


def test_a_polars_frame_reaches_the_classifier_as_it_is(usual):
    X, s, target = problem()
    classifier = SimpleNamespace(predict=lambda frame: frame.get_column("a") > 0)
    source, target = (pl.DataFrame(rows, ["a", "b"]) for rows in (X, target))
    pd.testing.assert_frame_equal(evaluate(source, s, target["b", "a"], classifier), usual)


def test_a_raw_frame_reaches_the_classifier_as_it_is(truth):
    X, s, target = problem()
    frames = [pd.DataFrame(rows, columns=["a", "b"]).assign(site="north") for rows in (X, target)]
    for frame in frames:
        frame.loc[::2, "site"] = "south"
    frames[1].loc[0, "b"] = np.nan
    found = evaluate(frames[0], s, frames[1][["site", "b", "a"]])
    assert (found["estimate"] - truth).abs().max() < 0.1


@pytest.mark.parametrize("kind", ["sparse", "gap"])
def test_arrays_may_be_sparse_or_have_gaps(kind, usual):
    X, s, target = problem()
    if kind == "sparse":
        X, target = sparse.csr_array(X), sparse.csr_array(target)
    else:
        target[0, 1] = np.nan
    assert (evaluate(X, s, target) - usual).abs().max(axis=None) < 0.05


def test_a_groups_rows_count_as_one(usual):
    X, s, target = problem()
    groups = np.arange(len(s)).repeat(3)
    jitter = np.random.default_rng(0).normal(0, 0.01, (len(groups), 2))
    found = evaluate(X[groups] + jitter, s[groups], target, groups=groups)
    ratio = (found["high"] - found["low"]) / (usual["high"] - usual["low"])
    assert 0.75 < ratio["share"] < 1.4


def test_calling_nobody_errs_on_the_positives():
    X, s, target = problem()
    found = evaluate(X, s, target, DummyClassifier().fit(X, s))
    assert found.loc["error"].tolist() == pytest.approx(found.loc["share"].tolist())
    assert found.loc["precision"].isna().all() and (found.loc["recall"] == 0).all()


def test_rows_outside_the_source_may_be_of_either_class(usual):
    X, s, target = problem()
    target[:360, 1] += 30
    low, high = evaluate(X, s, target).loc["share", ["low", "high"]]
    assert high - low > 0.25 + usual.loc["share", "high"] - usual.loc["share", "estimate"]


def test_without_overlap_it_points_to_an_audit():
    with pytest.raises(ValueError, match="outside X.*--audit"):
        evaluate(*problem(shift=10))


def test_bad_input_is_refused():
    X, s, target = problem()
    with pytest.raises(ValueError, match="needs X_target"):
        evaluate(X, s, None)
    with pytest.raises(ValueError, match="prior"):
        evaluate(X, s, target, prior=1.5)
    with pytest.raises(ValueError, match="X_target has 1 features"):
        evaluate(X, s, target[:, :1])
