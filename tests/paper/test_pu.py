"""Each classifier succeeds under the shift that it is for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from puc_lib import (
    FixedNegativeClassifier,
    PNcClassifier,
    PNClassifier,
    PUcClassifier,
    PUClassifier,
    PUcTeClassifier,
    RuLSIF,
)
from tests.samples import one_class_moves, population, two_normals

QUICK = {"n_centres": 30, "random_state": 0}


def test_weights_turn_a_line_towards_the_target():
    rng = np.random.default_rng(0)
    source, target = rng.normal(size=(3000, 2)), rng.normal([0.9, 0], [0.5, 1], size=(1000, 2))
    classes, truth = (rows[:, 1] > np.abs(rows[:, 0]) * 1.5 - 1.2 for rows in (source, target))
    labelled = classes & (np.arange(3000) < 1500)
    rows = np.r_[source[labelled], source[1500:]]

    def error(kind, X, y):
        model = kind(classes.mean(), basis="linear", **QUICK).fit(X, y, X_target=target)
        assert_allclose(model.decision_function(target), target @ model.coef_ + model.intercept_)
        return np.mean(model.predict(target) != truth)

    pu_data = rows, np.arange(len(rows)) < labelled.sum()
    assert error(PUcClassifier, *pu_data) < error(PUClassifier, *pu_data) - 0.05
    assert error(PNcClassifier, source, classes) < error(PNClassifier, source, classes) - 0.05


@pytest.mark.parametrize("clip", ["outputs", "coefficients"])
def test_puc_weights_are_rulsifs(clip):
    (X, y), (T, _) = two_normals(), population()
    model = PUcClassifier(0.4, clip=clip, **QUICK).fit(X, y, X_target=T)
    ratio = RuLSIF(model.alpha_, clip=clip, **QUICK).fit(X[y == 0], X_target=T)
    assert_allclose(model.weights_, ratio.predict(X), atol=1e-9)


@pytest.mark.parametrize(
    ("moved", "right", "wrong"),
    [
        ("positives", FixedNegativeClassifier, PUcTeClassifier),
        ("negatives", PUcTeClassifier, FixedNegativeClassifier),
    ],
)
def test_each_weightless_method_fails_where_its_mirror_works(moved, right, wrong):
    X, y, T, truth = one_class_moves(moved)
    errors = [
        np.mean(kind(0.5, **QUICK).fit(X, y, X_target=T).predict(T) != truth)
        for kind in (right, wrong)
    ]
    assert errors[0] < 0.05 and errors[1] > 0.25


def test_puc_te_estimates_the_targets_prior_from_the_target():
    (X, y), (T, _) = two_normals(300, 500, prior=0.3), population(500, prior=0.7, shift=0)
    model = PUcTeClassifier(**QUICK).fit(X, y, X_target=T)
    assert (model.prior_, model.target_prior_) == pytest.approx((0.3, 0.7), abs=0.08)


def test_score_weights_count_rows_repeatedly():
    X, y = two_normals(gap=1)
    model, counts = PUClassifier(0.4, **QUICK).fit(X, y), np.arange(len(y)) % 3
    repeated = model.score(np.repeat(X, counts, axis=0), np.repeat(y, counts))
    assert model.score(X, y, sample_weight=counts) == pytest.approx(repeated)


@pytest.mark.parametrize(
    ("weighted", "plain"), [(PUcClassifier, PUClassifier), (PNcClassifier, PNClassifier)]
)
def test_source_centres_are_those_of_a_fit_without_a_target(weighted, plain):
    (X, y), (T, _) = two_normals(), population()
    model = weighted(0.4, centres="source", **QUICK).fit(X, y, X_target=T)
    alone = plain(0.4, **QUICK).fit(X, y)
    assert_allclose(model.centres_, alone.centres_)
    assert set(model.cv_results_["bandwidth"]) == set(alone.cv_results_["bandwidth"])
    assert model.weights_.std() > 0


def test_a_line_without_intercept_solves_the_papers_equations():
    X, y = two_normals()
    X += 1
    model = PUClassifier(0.4, basis="linear-no-intercept", ridges=[0.1]).fit(X, y)
    P, U = X[y == 1], X[y == 0]
    expected = np.linalg.solve(U.T @ U / len(U) + 0.1 * np.eye(2), 0.8 * P.mean(0) - U.mean(0))
    assert_allclose(model.decision_function(X), X @ expected)
    assert model.intercept_ == 0


@pytest.mark.parametrize("setting", ["clip", "centres", "basis"])
def test_an_unknown_choice_is_named(setting):
    with pytest.raises(ValueError, match=setting):
        PUcClassifier(0.4, **{setting: "other"}).fit(*two_normals(), X_target=population()[0])
