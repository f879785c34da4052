"""The PU metrics against scikit-learn's, which are given the true classes."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as supervised
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import puc_lib
from puc_lib import PULogisticRegression, metrics
from tests.samples import two_normals

TRUE = {
    "roc_auc": lambda t, g, w: supervised.roc_auc_score(t, g, sample_weight=w),
    "average_precision": lambda t, g, w: supervised.average_precision_score(t, g, sample_weight=w),
    "precision": lambda t, g, w: supervised.precision_score(t, g > 1, sample_weight=w),
    "recall": lambda t, g, w: supervised.recall_score(t, g > 1, sample_weight=w),
    "error": lambda t, g, w: supervised.zero_one_loss(t, g > 1, sample_weight=w),
}


def cut(name):
    return {"threshold": 1} if name in ("precision", "recall", "error") else {}


def exact(scenario):
    """A table whose labelled rows mirror its positives, so that there is no sampling noise."""
    rng = np.random.default_rng(0)
    truth = np.arange(300) < 90
    scores = (rng.normal(size=300) + 1.5 * truth).round(1)  # with ties
    rows = np.r_[np.flatnonzero(truth), np.arange(300)]
    if scenario == "single-sample":  # the population twice, with one copy's positives labelled
        rows = np.r_[rows, np.flatnonzero(~truth)]
    return np.arange(len(rows)) < 90, rows, truth, scores


@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
@pytest.mark.parametrize("name", TRUE)
def test_a_metric_is_what_true_labels_give(name, scenario, shifted):
    y, rows, truth, scores = exact(scenario)
    weights = 7 * np.exp(shifted * (scores / 2 + np.arange(300) % 2))
    got = getattr(metrics, name)(
        y, scores[rows], prior=0.3, scenario=scenario, weights=weights[rows], **cut(name)
    )
    assert got == pytest.approx(TRUE[name](truth, scores, weights))


def test_the_curve_is_what_true_labels_give():
    y, rows, truth, scores = exact("case-control")
    precision, recall, thresholds = supervised.precision_recall_curve(truth, scores)
    got = metrics.precision_recall_curve(y, scores[rows], prior=0.3)
    np.testing.assert_allclose(got, [precision[:-1], recall[:-1], thresholds])


def test_the_top_rows_as_a_count_or_a_share_and_with_ties():
    y, rows, truth, scores = exact("case-control")
    untied = scores + np.arange(300) * 1e-6
    hits = truth[np.argsort(-untied)[:45]].sum()
    assert metrics.precision(y, untied[rows], prior=0.3, top=45) == pytest.approx(hits / 45)
    assert metrics.recall(y, untied[rows], top=0.15) == pytest.approx(hits / 90)
    assert metrics.precision(y, 0 * rows, prior=0.3, top=45) == pytest.approx(0.3)


@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
def test_intervals_cover_the_closed_forms(scenario):
    recall, alarms = stats.norm.sf(1 - 1.5), stats.norm.sf(1)
    right = {
        "roc_auc": stats.norm.cdf(1.5 / 2**0.5),
        "precision": 0.2 * recall / (0.2 * recall + 0.8 * alarms),
        "error": 0.2 * (1 - recall) + 0.8 * alarms,
    }
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(40):
        truth = rng.random(800) < 0.2
        y = truth & (rng.random(800) < 0.5)
        if scenario == "case-control":
            y = np.arange(800) < 100
            truth |= y
        scores = rng.normal(1.5 * truth)
        for name, value in right.items():
            _, low, high = metrics.interval(
                name, y, scores, prior=0.2, scenario=scenario, n_resamples=100, **cut(name)
            )
            held.append(low <= value <= high)
            widths.append(high - low)
    assert np.mean(held) >= 0.88 and np.mean(widths) < 0.17


def test_an_interval_widens_for_groups_for_a_doubtful_prior_and_for_a_perfect_record():
    y, rows, _, scores = exact("case-control")

    def width(copies=1, **options):
        data = np.tile(y, copies), np.tile(scores[rows], copies)
        _, low, high = metrics.interval(metrics.roc_auc, *data, prior=0.3, **options)
        return high - low

    assert width(4) == pytest.approx(width() / 2, rel=0.2)
    assert width(4, groups=np.tile(np.arange(len(y)), 4)) == pytest.approx(width(), rel=0.2)
    assert width(prior_range=(0.1, 0.4)) > 1.5 * width()
    perfect = metrics.interval("recall", y, y)
    assert perfect.estimate == 1 and perfect.low == pytest.approx(0.97, abs=0.01)


def test_a_scorer_sees_what_the_error_cannot_when_positives_are_rare():
    X, y = two_normals(100, 2000, prior=0.03, gap=1.5, columns=3)
    model, nobody = PULogisticRegression(0.03).fit(X, y), DummyClassifier().fit(X, y)
    error, auc = metrics.scorer("error", prior=0.03), metrics.scorer("roc_auc", prior=0.03)
    assert error(model, X, y) == pytest.approx(error(nobody, X, y), abs=0.005)
    assert error(nobody, X, y) == pytest.approx(-0.03)
    assert auc(model, X, y) > 0.8 and auc(nobody, X, y) == pytest.approx(0.5)
    found = permutation_importance(model, X, y, scoring=auc, random_state=0).importances_mean
    assert found[0] > 0.2 > 0.02 > abs(found[1:]).max()


@pytest.mark.parametrize("name", [*TRUE, "pu_auc"])
def test_a_search_picks_the_better_model(name):
    X, y = two_normals(200, 300)
    scoring = pickle.loads(pickle.dumps(metrics.scorer(name, prior=0.4)))
    good = PULogisticRegression(0.4, ridge=0.01)
    grid = {"dummyclassifier": [DummyClassifier(), good]}
    search = GridSearchCV(make_pipeline(DummyClassifier()), grid, scoring=scoring, cv=2)
    assert search.fit(X, y).best_index_ == 1


def test_a_scorer_follows_the_estimators_scenario_labels_and_the_weights():
    X, y = two_normals()
    model = PULogisticRegression(0.58, scenario="single-sample", ridge=0.01)
    piped = make_pipeline(StandardScaler(), model).fit(X, y)
    expected = metrics.pu_auc(
        y, piped.decision_function(X), scenario="single-sample", weights=np.exp(X[:, 1])
    )
    assert metrics.scorer(weights=lambda rows: np.exp(rows[:, 1]))(piped, X, y) == expected
    words = np.where(y, "positive", "unlabelled")
    for learner in (LogisticRegression(), GaussianNB()):
        expected = metrics.scorer()(learner.fit(X, y), X, y)
        got = metrics.scorer(pos_label="positive")(learner.fit(X, words), X, words)
        assert got == pytest.approx(expected) and got > 0.75


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("precision", {}, "needs a cut"),
        ("precision", {"top": 9}, "top must be 1 to 2 rows"),
        ("precision", {"top": 1, "threshold": 0}, "not both"),
        ("roc_auc", {"top": 1}, "takes no threshold"),
        ("roc_auc", {"prior": None}, "needs prior="),
        ("roc_auc", {"prior": 30}, "between 0 and 1"),
        ("roc_auc", {"scores": [1, np.nan, 2]}, "NaN"),
        ("roc_auc", {"scores": [[1, 2]] * 3}, "one value for each"),
        ("roc_auc", {"weights": [0, 1, 1]}, "weight of zero"),
        ("roc_auc", {"weights": [1, -1, 1]}, "not negative"),
        ("roc_auc", {"y": [0, 0, 0]}, "no positives"),
        ("roc_auc", {"prior_range": (0.6, 0.7)}, "around the prior"),
        ("f1", {}, "metric must be one of"),
    ],
)
def test_bad_input_names_its_cause(name, change, cause):
    with pytest.raises(ValueError, match=cause):
        metrics.interval(name, **{"y": [1, 0, 0], "scores": [0.9, 0.5, 0.1], "prior": 0.5} | change)


def test_weights_on_few_rows_are_warned_of_and_an_impossible_prior_is_refused():
    X, y = two_normals()
    with pytest.warns(UserWarning, match="60 rows count as only"):
        metrics.roc_auc(y, X[:, 0], prior=0.4, weights=np.exp(5 * X[:, 1]))
    with pytest.raises(ValueError, match="below the labelled share"):
        metrics.roc_auc(y, X[:, 0], prior=0.1, scenario="single-sample")


def test_a_supervised_part_has_no_say_in_a_scorers_scenario():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = (X[:, 0] > 0) & (np.arange(200) % 2 == 0)
    pu = puc_lib.PULogisticRegression(0.5, scenario="single-sample", ridge=0.1)
    parts = [("pu", pu), ("pn", puc_lib.PNClassifier(basis="linear", random_state=0))]
    model = VotingClassifier(parts).fit(X, y.astype(int))
    found, told = (
        metrics.scorer("error", prior=0.5, scenario=scenario)(model, X, y.astype(int))
        for scenario in (None, "single-sample")
    )
    assert found == told
