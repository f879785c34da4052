"""PULogisticRegression when some positives are likelier to be labelled than others."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning

from puc_lib import PULogisticRegression

pytestmark = pytest.mark.filterwarnings("error")

BETA, GAMMA = np.array([0.0, 1.0, 2.5]), np.array([0.5, 1.5])
PRIOR = 0.5  # the columns are symmetric about zero, and so are the log-odds


def draw(n, seed=0, scenario="single-sample"):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    e = expit(GAMMA[0] + GAMMA[1] * X[:, 0])
    s = (rng.random(n) < e * expit(BETA[0] + X @ BETA[1:])).astype(int)
    if scenario == "case-control":
        X = np.r_[X[s == 1][: n // 4], rng.normal(size=(n, 2))]
        s, e = (np.arange(len(X)) < n // 4).astype(int), expit(GAMMA[0] + GAMMA[1] * X[:, 0])
    return X, s, e


def single(prior=None, **settings):
    return PULogisticRegression(prior, scenario="single-sample", **settings)


REMEDIES = {
    "known": lambda X, s, e: single().fit(X, s, propensity=e),
    "known, case-control": lambda X, s, e: PULogisticRegression(PRIOR).fit(X, s, propensity=e / 9),
    "fitted": lambda X, s, e: single(propensity_columns=[0]).fit(X, s),
    "fitted, with the prior": lambda X, s, e: single(PRIOR, propensity_columns=[0]).fit(X, s),
}


def remedy(name, n, seed=0):
    return REMEDIES[name](*draw(n, seed, "case-control" if "case" in name else "single-sample"))


def parameters(model):
    return np.r_[model.intercept_, model.coef_]


@pytest.mark.parametrize("name", REMEDIES)
def test_a_known_model_is_recovered(name):
    model = remedy(name, 40_000)
    assert_allclose(parameters(model), BETA, atol=0.2 if "case" in name else 0.1)
    assert model.prior_ == pytest.approx(PRIOR, abs=0.015)
    if "fitted" in name:
        assert_allclose([model.propensity_intercept_, *model.propensity_coef_], GAMMA, atol=0.1)


def test_ignoring_the_propensity_does_harm():
    X, s, _ = draw(10_000)
    assert single(PRIOR).fit(X, s).coef_[0] > 2 * BETA[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", REMEDIES)
def test_standard_errors_match_the_spread_of_the_estimates(name):
    models = [remedy(name, 1500, seed) for seed in range(100)]
    z = [(parameters(m) - BETA) / np.r_[m.intercept_se_, m.coef_se_] for m in models]
    if "fitted" in name:
        z = np.c_[z, [(m.propensity_coef_ - GAMMA[1]) / m.propensity_coef_se_ for m in models]]
    assert_allclose(np.std(z, axis=0), 1, atol=3 / np.sqrt(200))


@pytest.mark.parametrize("solver", ["newton", "em", "mm"])
def test_a_constant_propensity_is_the_label_frequency(solver):
    X, s, _ = draw(600)
    model = single(solver=solver).fit(X, s, propensity=np.full(len(s), s.mean() / PRIOR))
    assert_allclose(parameters(model), parameters(single(PRIOR).fit(X, s)), atol=1e-6)
    assert model.label_frequency_ == pytest.approx(s.mean() / PRIOR)


def test_rows_that_could_not_be_labelled_say_nothing_of_the_slopes():
    X, s, e = draw(1000)
    seen = X[:, 1] < 1
    model = single().fit(X, s * seen, propensity=e * seen)
    assert_allclose(model.coef_, single().fit(X[seen], s[seen], propensity=e[seen]).coef_)


@pytest.mark.parametrize("prior", [None, 0.45])
def test_the_joint_fit_is_that_of_a_general_optimiser(prior):
    X, s, _ = draw(2000)

    def eta(p):
        return expit(p[0] + X @ p[1:3])

    def loss(p):
        chance = eta(p) * expit(p[3] + p[4] * X[:, 0])
        return -np.log(np.where(s, chance, 1 - chance)).mean()

    held = [{"type": "eq", "fun": lambda p: eta(p).mean() - prior}] if prior else []
    oracle = optimize.minimize(
        loss, np.r_[BETA, GAMMA], method="SLSQP", jac="3-point", constraints=held, tol=1e-14
    )
    model = single(prior, propensity_columns=[0]).fit(X, s)
    found = np.r_[parameters(model), model.propensity_intercept_, model.propensity_coef_]
    assert_allclose(found, oracle.x, atol=1e-4)
    assert model.log_likelihood_path_[-1] == pytest.approx(-len(s) * oracle.fun)
    assert np.diff(model.log_likelihood_path_).min() > -1e-9


def test_a_text_column_can_drive_the_labelling_without_being_a_feature():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=9000), "clinic": np.resize(list("abc"), 9000)})
    e = frame["clinic"].map({"a": 0.2, "b": 0.5, "c": 0.8}).to_numpy()
    s = rng.random(len(e)) < e * expit(3 * frame["x"])
    only_x = make_column_transformer(("passthrough", ["x"]))
    model = single(propensity_columns=["clinic"], preprocessor=only_x).fit(frame, s)
    assert model.propensity_features_ == ["clinic_b", "clinic_c"]
    assert_allclose(model.propensity_, e, atol=0.04)
    with pytest.raises(ValueError, match=r"\['clinic'\] have missing values"):
        model.fit(frame.assign(clinic=frame["clinic"].mask(frame.index == 3)), s)


@pytest.mark.parametrize("prior", [None, PRIOR])
def test_a_fitted_propensity_takes_weights_sparse_rows_and_any_units(prior):
    X, s, _ = draw(1500)
    counts = np.random.default_rng(1).integers(3, size=len(s))
    rows = np.repeat(np.arange(len(s)), counts)
    copied = single(prior, propensity_columns=[0]).fit(X[rows], s[rows])
    weighted = single(prior, propensity_columns=[0]).fit(sparse.coo_array(1000 * X), s, counts)
    assert_allclose(1000 * weighted.coef_, copied.coef_, rtol=1e-5)
    assert_allclose(1000 * weighted.propensity_coef_se_, copied.propensity_coef_se_, rtol=1e-5)
    assert_allclose(weighted.propensity_[rows], copied.propensity_, rtol=1e-5)


def test_a_propensity_that_the_data_cannot_settle_warns():
    # Two yes/no columns give four labelled shares, too few for five coefficients.
    X, s, _ = draw(1500)
    with pytest.warns(ConvergenceWarning, match="do not determine the propensity"):
        model = single(propensity_columns=[0]).fit(X > 0, s)
    assert np.isnan(model.coef_se_).all()


def test_two_explanations_that_fit_alike_warn():
    # Swapping a rising class for a rising propensity changes nothing, not even the prior.
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 1))
    s = rng.random(len(X)) < expit(2 * X[:, 0]) * expit(-2 * X[:, 0])
    with pytest.warns(UserWarning, match="Two quite different"):
        single(PRIOR, propensity_columns=[0]).fit(X, s)


@pytest.mark.parametrize(("prior", "factor", "words"), [(0.3, 1, "contra"), (None, 0.3, "cannot")])
def test_propensities_at_odds_with_the_labels_warn(prior, factor, words):
    X, s, e = draw(2000)
    with pytest.warns(UserWarning) as caught:
        single(prior).fit(X, s, propensity=factor * e)
    assert words in str(caught[-1].message)


@pytest.mark.parametrize(
    ("settings", "known", "cause"),
    [
        ({"propensity_columns": [0]}, True, "not both"),
        ({"propensity_columns": [0], "scenario": "case-control"}, False, "single-sample"),
        ({"propensity_columns": ["age"]}, False, "must name one or more columns"),
        ({"propensity_columns": []}, False, "must name one or more columns"),
        ({"propensity_columns": [0, 1]}, False, "swap places"),
        ({"propensity_columns": [0], "prior": 0.1}, False, "below the labelled share"),
    ],
)
def test_bad_settings_name_their_cause(settings, known, cause):
    X, s, e = draw(200)
    with pytest.raises(ValueError, match=cause):
        single().set_params(**settings).fit(X, s, propensity=e if known else None)


def test_a_refit_without_a_propensity_forgets_the_last_one():
    X, s, _ = draw(2000)
    model = PULogisticRegression(PRIOR, scenario="single-sample", propensity_columns=[0]).fit(X, s)
    assert model.propensity_.shape == (2000,)
    model.set_params(propensity_columns=None).fit(X, s)
    assert [name for name in vars(model) if name.startswith("propensity_")] == [
        "propensity_columns"
    ]
