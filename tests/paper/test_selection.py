"""The tuned solver against one plain solve for each grid point."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from puc_lib import PUcClassifier
from puc_lib._paper import plain, selection
from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.ratio import ratio_search
from puc_lib._paper.selection import Grid, Workspace, best, fold_shares, select
from tests.paper import oracle
from tests.samples import population, two_normals


def problem(columns, n_positives, n_unlabelled, n_centres):
    X, y = two_normals(n_positives, n_unlabelled, gap=2, columns=columns)
    T, _ = population(n_unlabelled, gap=2, columns=columns)
    samples = {"positives": X[y == 1], "source": X[y == 0], "target": T}
    return X, y, T, Workspace(samples, Grid(n_centres=n_centres), 3)


@pytest.mark.parametrize(
    ("sizes", "basis", "clip"),
    [
        ((2, 300, 700, 200), "gaussian", "outputs"),
        ((100, 50, 120, 60), "gaussian", "outputs"),
        ((784, 40, 80, 40), "gaussian", "outputs"),
        ((1, 3, 4, 200), "gaussian", "outputs"),
        ((30, 50, 120, 30), "linear", "outputs"),
        ((2, 50, 120, 60), "gaussian", "coefficients"),
        ((30, 50, 120, 30), "linear", "coefficients"),
    ],
)
def test_same_scores_choices_and_coefficients_as_the_plain_solver(sizes, basis, clip):
    X, y, T, space = problem(*sizes)
    model = PUcClassifier(0.4, basis=basis, clip=clip, n_centres=sizes[-1], random_state=3)
    model.fit(X, y, X_target=T)
    bases = [oracle.linear_basis(space)] if basis == "linear" else oracle.gaussian_bases(space)
    scoring, *training = (oracle.weights(space, alpha, clip) for alpha in (0, *plain.ALPHAS))
    scores, (a, i, j), coef = oracle.search(space, bases, training, scoring, 0.4)
    assert_allclose(model.cv_results_["risk"], scores.ravel(), atol=1e-8)
    choice = plain.ALPHAS[a], None if basis == "linear" else space.bandwidths[i], plain.RIDGES[j]
    assert (model.alpha_, model.bandwidth_, model.ridge_) == pytest.approx(choice)
    if basis == "linear":
        assert model.intercept_ == pytest.approx(coef[-1] * oracle.FREE, abs=1e-7)
    assert_allclose(model.coef_, coef[: len(model.coef_)], atol=1e-7)


def test_the_plain_page_stands_alone_and_gives_the_librarys_classifier():
    assert "puc_lib" not in Path(plain.__file__).read_text("utf-8")
    X, y, T, space = problem(3, 50, 120, 40)
    g = plain.puc(oracle.rows_of(space), 0.4, space.centres, oracle.folds_of(space))
    model = PUcClassifier(0.4, n_centres=40, random_state=3).fit(X, y, X_target=T)
    assert_allclose(model.decision_function(T), g(T), atol=1e-8)


@pytest.mark.parametrize("clip", ["outputs", "coefficients"])
def test_ratio_scores_equal_the_plain_solver(clip):
    space = problem(2, 20, 103, 40)[-1]
    search = ratio_search(space, clip)
    for alpha in (0.0, 0.5):
        scores, weights = (
            oracle.ratio_scores(space, alpha, clip),
            oracle.weights(space, alpha, clip),
        )
        assert_allclose(search.scores[search.alphas.index(alpha)], scores, rtol=1e-5, atol=1e-6)
        assert_allclose(search.weights(alpha, "positives"), weights["P"], atol=1e-9)


@pytest.mark.parametrize(("trained", "scored"), [(True, False), (False, True)])
def test_weights_can_train_without_scoring_and_score_without_training(trained, scored):
    space = problem(2, 40, 103, 30)[-1]
    ratios, ones = (
        ratio_search(space),
        {k: np.ones(len(x)) for k, x in oracle.rows_of(space).items()},
    )
    training = [oracle.weights(space, alpha) if trained else ones for alpha in plain.ALPHAS]
    scoring = oracle.weights(space, 0) if scored else ones
    scores, _, coef = oracle.search(space, oracle.gaussian_bases(space), training, scoring, 0.4)
    sides = (ratios if used else None for used in (trained, scored))
    chosen = select(pu_terms(0.4), space, "gaussian", *sides)
    assert_allclose(np.broadcast_to(chosen.scores, scores.shape), scores, atol=1e-8)
    assert_allclose(chosen.model.coef, coef, atol=1e-7)


def test_after_tuning_on_a_subsample_every_row_is_fitted(monkeypatch):
    whole = problem(2, 100, 3000, 20)[-1]
    monkeypatch.setattr(selection, "TUNING_ROWS", 50)
    grid = Grid((0.5,), (1.0,), (0.01,), 20)
    cut = Workspace(whole.samples, grid, 3)
    assert len(cut.tuning["source"]) == 50
    (phi,), ridge = oracle.gaussian_bases(cut), np.array([0.01])
    theta = plain.fit_ratio(phi, 0.5, ridge)[:, 0]
    w = {k: np.maximum(rows @ theta, 0) for k, rows in phi.items()}
    chosen = select(pu_terms(0.4), cut, "gaussian", ratio_search(cut))
    assert_allclose(chosen.model.coef, plain.closed_form(phi, w, 0.4, ridge)[:, 0], atol=1e-8)


def test_each_row_is_held_out_once_and_never_trains_then():
    train, held = fold_shares(np.arange(23) % 5, 5)
    assert ((held > 0).sum(axis=0) == 1).all()
    assert ((train > 0) != (held > 0)).all()
    assert_allclose([train.sum(axis=1), held.sum(axis=1)], 1)


def test_a_tie_within_rounding_goes_to_the_last_point():
    assert best(np.array([[0.2, 0.1], [0.1 + 1e-15, 0.3]])) == (1, 0)
