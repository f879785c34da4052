import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit, logit
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from puc_lib import PULogisticRegression, estimate_prior

pytestmark = pytest.mark.filterwarnings("error")

SOLVERS = ["newton", "em", "mm"]
SCENARIOS = ["case-control", "single-sample"]
PRIOR = 0.4
MEAN = np.array([0.9, -0.5])
# Unit Gaussians at +MEAN and -MEAN have exactly this logistic posterior.
TRUTH = np.r_[logit(PRIOR), 2 * MEAN]
# The scenario, and the prior that the model is given.
DESIGNS = [("case-control", PRIOR), ("single-sample", PRIOR), ("single-sample", None)]


def draw(scenario, n=1500, seed=0):
    rng = np.random.default_rng(seed)
    positive = rng.random(n) < PRIOR
    if scenario == "case-control":
        s = np.arange(n) < 0.3 * n
        positive |= s
    else:
        s = positive & (rng.random(n) < 0.6)
    return rng.normal(size=(n, 2)) + np.where(positive[:, None], MEAN, -MEAN), s.astype(int)


def parameters(model):
    return np.r_[model.intercept_, model.coef_]


def errors(model):
    return np.r_[model.intercept_se_, model.coef_se_]


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
def test_a_known_model_is_recovered(scenario, prior):
    model = PULogisticRegression(prior=prior, scenario=scenario).fit(*draw(scenario, 60_000))
    assert_allclose(parameters(model), TRUTH, atol=0.08)
    assert model.prior_ == pytest.approx(PRIOR, abs=0.015)
    c = 0.6 if scenario == "single-sample" else 0.3 / (0.3 + 0.7 * PRIOR)
    assert model.label_frequency_ == pytest.approx(c, abs=0.02)


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
@pytest.mark.slow
def test_intervals_cover_95_per_cent_of_the_time(scenario, prior):
    repeats, size = (80, 2500) if prior is None else (500, 1000)
    models = [
        PULogisticRegression(prior=prior, scenario=scenario).fit(*draw(scenario, size, seed))
        for seed in range(repeats)
    ]
    z = np.array([(parameters(model) - TRUTH) / errors(model) for model in models])
    assert_allclose((np.abs(z) < 1.96).mean(axis=0), 0.95, atol=3 * np.sqrt(0.0475 / repeats))
    # The sharper test: it fails for the intercept if the sampling design is ignored.
    assert_allclose(z.std(axis=0), 1, atol=3 / np.sqrt(2 * repeats))


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
@pytest.mark.parametrize("ridge", [0.0, 0.01])
def test_solvers_agree_and_never_lower_the_likelihood(scenario, prior, ridge):
    X, s = draw(scenario, 800)
    X = X * [1, 0.01] + [50, 0]
    options = {"prior": prior, "scenario": scenario, "ridge": ridge}
    newton, em, mm = (PULogisticRegression(solver=name, **options).fit(X, s) for name in SOLVERS)
    for model in (newton, em, mm):
        assert_allclose(parameters(model), parameters(newton), rtol=0, atol=1e-4)
        assert np.diff(model.log_likelihood_path_).min() > -1e-10
        assert len(model.log_likelihood_path_) == model.n_iter_ + 1
        assert model.converged_
    assert newton.n_iter_ < em.n_iter_ < mm.n_iter_


def test_the_path_ends_at_the_likelihood_of_the_labels():
    X, s = draw("case-control")
    model = PULogisticRegression(prior=PRIOR).fit(X, s)
    odds = s.sum() / (PRIOR * (1 - s).sum()) * model.predict_proba(X)[:, 1]
    assert model.log_likelihood_path_[-1] == pytest.approx(
        np.sum(s * np.log(odds) - np.log1p(odds))
    )


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("ridge", [0.0, 0.02])
def test_with_every_positive_labelled_it_is_logistic_regression(solver, ridge):
    X, s = draw("single-sample")
    options = {"prior": s.mean(), "scenario": "single-sample", "ridge": ridge}
    model = PULogisticRegression(solver=solver, **options).fit(X, s)
    strength = 1 / (len(s) * ridge) if ridge else 1e12
    plain = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    plain.fit(X, s, np.full(len(s), strength))
    assert_allclose(model.predict_proba(X), plain.predict_proba(X), atol=1e-6)


def test_case_control_without_a_prior_uses_the_default_estimate():
    X, s = draw("case-control", 500)
    with pytest.warns(UserWarning, match="cannot be identified"):  # few rows, and classes overlap
        model = PULogisticRegression(random_state=0).fit(X, s)
        assert model.prior_ == estimate_prior(X, s, random_state=0)
    assert_allclose(model.coef_, PULogisticRegression(prior=model.prior_).fit(X, s).coef_)


def test_a_single_sample_is_case_control_data_with_every_row_unlabelled():
    # The two likelihoods differ but estimate the same thing, so they meet as the sample grows.
    X, s = draw("single-sample", 40_000)
    single = PULogisticRegression(prior=PRIOR, scenario="single-sample").fit(X, s)
    pooled = PULogisticRegression(prior=PRIOR).fit(np.r_[X[s == 1], X], np.r_[s[s == 1], 0 * s])
    assert_allclose(parameters(single), parameters(pooled), atol=0.02)


def test_far_queries_get_probabilities():
    model = PULogisticRegression(prior=PRIOR).fit(*draw("case-control"))
    queries = np.outer([-1e9, -5, 0, 5, 1e9], MEAN)
    chances = model.predict_proba(queries)
    assert_allclose(chances.sum(axis=1), 1)
    assert_allclose(chances[:, 1], expit(model.intercept_ + queries @ model.coef_))
    assert_array_equal(chances[[0, -1], 1], [0, 1])
    assert_array_equal(model.predict(queries), chances[:, 1] > 0.5)


def test_label_codings_give_the_same_fit():
    X, s = draw("case-control")
    expected = PULogisticRegression(prior=PRIOR).fit(X, s).decision_function(X)
    for labels in (2 * s - 1, s == 1):
        model = PULogisticRegression(prior=PRIOR).fit(X, labels)
        assert_array_equal(model.decision_function(X), expected)
        assert set(model.predict(X)) == set(labels)


def test_probability_columns_follow_classes_when_the_positive_label_sorts_first():
    X, s = draw("case-control")
    expected = PULogisticRegression(prior=PRIOR).fit(X, s).predict_proba(X)[:, 1]
    model = PULogisticRegression(prior=PRIOR, pos_label="seen")
    model.fit(X, np.where(s, "seen", "unknown"))
    assert list(model.classes_) == ["seen", "unknown"]
    assert_allclose(model.predict_proba(X)[:, 0], expected)
    assert_array_equal(model.predict(X) == "seen", expected > 0.5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_constant_and_collinear_columns_change_nothing_else(solver, container):
    X, s = draw("case-control", 600)
    plain = PULogisticRegression(prior=PRIOR).fit(X, s)
    wide = container(np.c_[X, -3 * X[:, 1], np.full(len(s), 0.1), np.zeros(len(s))])
    model = PULogisticRegression(prior=PRIOR, solver=solver).fit(wide, s)
    assert_allclose(model.predict_proba(wide), plain.predict_proba(X), atol=1e-6)
    assert_array_equal(model.coef_[3:], 0)
    assert_allclose(errors(model)[:2], errors(plain)[:2], rtol=1e-5)
    assert np.isnan(model.coef_se_[1:]).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_units_do_not_matter(solver):
    X, s = draw("case-control", 600)
    plain = PULogisticRegression(prior=PRIOR).fit(X, s)
    units = np.array([1e8, 1e-8])
    model = PULogisticRegression(prior=PRIOR, solver=solver).fit(X * units + [1e15, 0], s)
    assert_allclose(model.coef_ * units, plain.coef_, rtol=1e-5)
    assert_allclose(model.coef_se_ * units, plain.coef_se_, rtol=1e-5)


def test_one_far_row_is_not_mistaken_for_separation():
    X, s = draw("case-control")
    plain = PULogisticRegression(prior=PRIOR).fit(X, s)
    X[0] = 1e4 * MEAN
    assert_allclose(PULogisticRegression(prior=PRIOR).fit(X, s).coef_, plain.coef_, atol=0.03)


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
def test_sparse_equals_dense(scenario, prior):
    X, s = draw(scenario)
    X = np.c_[X, np.arange(len(s)) % 5 == 0]
    dense, thin = (
        PULogisticRegression(prior=prior, scenario=scenario).fit(rows, s)
        for rows in (X, sparse.csc_matrix(X))
    )
    assert_allclose(parameters(thin), parameters(dense), atol=1e-5)
    assert_allclose(errors(thin), errors(dense), atol=1e-5)


def test_a_preprocessor_equals_a_pipeline_also_in_a_search():
    X, s = draw("case-control")
    frame = pd.DataFrame({"a": 100 * X[:, 0], "b": X[:, 1], "kind": np.resize(list("uvw"), len(s))})
    steps = make_column_transformer((OneHotEncoder(), ["kind"]), remainder=StandardScaler())
    inner = PULogisticRegression(prior=PRIOR, preprocessor=steps)
    outer = make_pipeline(steps, PULogisticRegression(prior=PRIOR))
    inner = GridSearchCV(inner, {"ridge": [0.0, 10.0]}, cv=3).fit(frame, s)
    outer = GridSearchCV(outer, {"pulogisticregression__ridge": [0.0, 10.0]}, cv=3).fit(frame, s)
    assert inner.best_params_ == {"ridge": 0.0}
    assert_allclose(inner.predict_proba(frame), outer.predict_proba(frame))


@pytest.mark.parametrize("solver", SOLVERS)
def test_separable_data_warn_and_a_ridge_cures_them(solver):
    X = np.r_[np.linspace(1, 2, 30), np.linspace(1, 2, 20), np.linspace(-2, -1, 30)][:, None]
    s = np.arange(80) < 30
    with pytest.warns(ConvergenceWarning, match="separ"):
        model = PULogisticRegression(prior=PRIOR, solver=solver, max_iter=300).fit(X, s)
    assert_array_equal(model.predict(X), X[:, 0] > 0)
    assert not model.converged_
    assert np.isnan(errors(model)).all()
    cured = PULogisticRegression(prior=PRIOR, solver=solver, ridge=0.01).fit(X, s)
    assert cured.converged_ and np.isfinite(errors(cured)).all()


def test_a_category_with_no_labelled_row_warns():
    X, s = draw("case-control")
    with pytest.warns(ConvergenceWarning, match="separ"):
        PULogisticRegression(prior=PRIOR).fit(np.c_[X, np.arange(len(s)) >= len(s) - 10], s)


@pytest.mark.parametrize("solver", SOLVERS)
def test_stopping_early_warns(solver):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = PULogisticRegression(prior=PRIOR, solver=solver, max_iter=2).fit(
            *draw("case-control")
        )
    assert (model.n_iter_, model.converged_) == (2, False)


def test_a_label_frequency_that_the_data_cannot_settle_warns():
    # One yes/no feature gives two labelled shares, too few for c, a slope and an intercept.
    X, s = draw("single-sample")
    with pytest.warns(UserWarning, match="label frequency"):
        PULogisticRegression(scenario="single-sample").fit(X[:, :1] > 0, s)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": 0.1, "scenario": "single-sample"}, "below the labelled share"),
        ({"prior": 1.0}, "prior"),
        ({"solver": "lbfgs"}, "solver"),
        ({"ridge": -1.0}, "ridge"),
        ({"ridge": np.nan}, "ridge"),
        ({"tol": 0.0}, "tol"),
        ({"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_settings_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        PULogisticRegression(**{"prior": PRIOR, **options}).fit(*draw("single-sample"))


def with_outliers(kind, scenario):
    """Data whose unlabelled rows hold values that no row should, and the rows left untouched."""
    X, s = draw(scenario, 500)
    far = np.flatnonzero(s == 0)[: 40 if kind == "a code in many rows" else 1]
    if kind == "off the line":  # only the small difference of two columns tells of the class
        X = np.c_[X[:, 1], X[:, 1] + X[:, 0] / 300]
        X[far] = [-1.5, 1.5]
    else:
        X[far, 0] = 1e9 if kind == "a billion" else 999
    if kind == "in two columns":
        X[-1, 1] = -9999
        s[-1], far = 0, np.r_[far, -1]
    return X, s, np.delete(np.arange(len(s)), far)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "kind", ["one value", "a billion", "a code in many rows", "in two columns", "off the line"]
)
def test_outliers_do_not_trap_a_solver_on_a_low_peak(solver, container, kind):
    X, s, clean = with_outliers(kind, "case-control")
    expected = PULogisticRegression(PRIOR).fit(X[clean], s[clean]).decision_function(X[clean])
    model = PULogisticRegression(PRIOR, solver=solver).fit(container(X), s)
    assert model.converged_ and np.isfinite(errors(model)).all()
    assert np.corrcoef(model.decision_function(X[clean]), expected)[0, 1] > 0.99


def test_an_outlier_does_not_spoil_a_fitted_label_frequency():
    X, s, clean = with_outliers("one value", "single-sample")
    model = PULogisticRegression(scenario="single-sample")
    expected = parameters(model.fit(X[clean], s[clean]))
    assert_allclose(parameters(model.fit(X, s)), expected, atol=0.15)


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
@pytest.mark.parametrize("known", [False, True])
def test_integer_weights_equal_repeated_rows(scenario, prior, known):
    X, s = draw(scenario, 800)
    counts, e = np.random.default_rng(0).integers(4, size=len(s)), 0.5 + 0.2 * expit(X[:, 0])
    rows = np.repeat(np.arange(len(s)), counts)
    weighted, copied = (PULogisticRegression(prior, scenario=scenario) for _ in range(2))
    weighted.fit(X, s, counts, propensity=e if known else None)
    copied.fit(X[rows], s[rows], propensity=e[rows] if known else None)
    assert_allclose(parameters(weighted), parameters(copied), atol=1e-5)
    assert_allclose(errors(weighted), errors(copied), atol=1e-5)
    assert weighted.log_likelihood_path_[-1] == pytest.approx(copied.log_likelihood_path_[-1])


@pytest.mark.parametrize(("scenario", "prior"), DESIGNS)
def test_copies_in_one_group_add_no_precision(scenario, prior):
    X, s = draw(scenario)
    rows = np.tile(np.arange(len(s)), 4)
    model = PULogisticRegression(prior, scenario=scenario)
    once = errors(model.fit(X, s))
    assert_allclose(errors(model.fit(X[rows], s[rows])), once / 2, rtol=1e-4)
    assert_allclose(errors(model.fit(X[rows], s[rows], groups=rows)), once, rtol=1e-4)
    assert np.isnan(errors(model.fit(X, s, groups=np.arange(len(s)) % 2))).all()
