import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.datasets import make_circles

from puc_lib import NonNegativePUClassifier, risks, scenarios
from puc_lib._practice.shift.non_negative import Risk, minimise
from tests.samples import population, two_normals

pytestmark = pytest.mark.filterwarnings("error")


def classifier(prior=0.4, **settings):
    return NonNegativePUClassifier(prior, random_state=0, **settings)


@pytest.mark.parametrize(("prior", "binds"), [(0.2, False), (0.5, True)])
def test_the_minimum_is_that_of_a_general_optimiser(prior, binds):
    X, s = two_normals()
    design, ridge = np.c_[np.ones(len(s)), X], 0.01

    def risk(coef, cut):
        g = design @ coef
        penalty = ridge / 2 * (coef[0] ** 2 / 1000 + coef[1:] @ coef[1:])
        return penalty + risks.pu_risk(
            g[s == 1], g[s == 0], prior, loss="logistic", non_negative=cut
        )

    options = {"xatol": 1e-9, "fatol": 1e-14, "maxfev": 5000, "maxiter": 5000}
    oracle = optimize.minimize(risk, np.zeros(3), (True,), "Nelder-Mead", options=options)
    coef = minimise(Risk(design, prior * s / s.sum(), (1 - s) / (1 - s).sum()), ridge)
    assert risk(coef, True) <= oracle.fun + 1e-6
    assert_allclose(coef, oracle.x, atol=1e-3)
    unbiased = optimize.minimize(risk, np.zeros(3), (False,))
    assert (np.abs(unbiased.x - coef).max() > 0.1) == binds


def test_it_learns_a_ring_in_columns_of_any_scale():
    X, y = make_circles(3000, noise=0.08, factor=0.5, random_state=0)
    rows, s, _ = scenarios.case_control(X, y, n_labelled=150, n_unlabelled=500, random_state=0)
    plain = classifier(0.5).fit(rows, s)
    assert np.mean(plain.predict(X) != y) < 0.04
    scaled = classifier(0.5).fit(rows * [1e6, 1e-6] + [1e9, 0], s)
    assert_allclose(
        scaled.predict_proba(X * [1e6, 1e-6] + [1e9, 0]), plain.predict_proba(X), atol=1e-6
    )


@pytest.mark.parametrize("prior", [0.5, 0.6])
def test_a_prior_that_is_too_high_costs_about_its_excess(prior):
    T, truth = population(2000, shift=0)
    model = classifier(prior, n_centres=60).fit(*two_normals(100, 300))
    assert np.mean(model.predict(T) != truth) < prior - 0.4 + 0.06


@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
@pytest.mark.parametrize("alpha", [None, 0.5])
def test_integer_weights_equal_repeated_rows_in_any_order(scenario, alpha):
    (X, s), (T, _), rng = two_normals(), population(), np.random.default_rng(0)
    counts = rng.integers(4, size=len(s))
    repeated = rng.permutation(np.repeat(np.arange(len(s)), counts))
    model = classifier(0.58, scenario=scenario, alpha=alpha, n_centres=30)
    weighted = model.fit(X, s, sample_weight=counts, X_target=T).decision_function(T)
    copied = model.fit(X[repeated], s[repeated], X_target=T).decision_function(T)
    assert_allclose(weighted, copied, atol=1e-9)


def test_importance_weights_spend_a_stiff_model_on_the_target():
    rng = np.random.default_rng(0)
    X, T = rng.uniform(-1, 1, (2000, 2)), rng.uniform([0.5, -1], 1, (500, 2))
    y, truth = (rows[:, 1] > 2 * rows[:, 0] ** 2 - 1 for rows in (X, T))
    _, s, _ = scenarios.single_sample(X, y, label_frequency=0.5, random_state=0)
    plain, weighted = (
        classifier(y.mean(), scenario="single-sample", alpha=alpha, ridges=[0.02]).fit(
            X, s, X_target=T
        )
        for alpha in (None, 0.0)
    )
    assert weighted.weights_[X[:, 0] > 0.6].mean() > 10 * weighted.weights_[X[:, 0] < 0].mean()
    assert np.mean(weighted.predict(T) != truth) < np.mean(plain.predict(T) != truth) - 0.05


def test_weights_need_a_target_that_overlaps():
    (X, s), (T, _) = two_normals(), population()
    with pytest.warns(UserWarning, match="no X_target"):
        unweighted = classifier(alpha=0.5).fit(X, s)
    assert_allclose(unweighted.predict_proba(T), classifier().fit(X, s).predict_proba(T))
    with pytest.raises(ValueError, match="does not overlap"):
        classifier(alpha=0.5).fit(X, s, X_target=T + 15)


@pytest.mark.parametrize("setting", [{"alpha": 2}, {"ridges": [0]}, {"n_centres": 0}])
def test_bad_settings_name_their_cause(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        classifier(**setting).fit(*two_normals())
