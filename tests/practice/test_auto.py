import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from puc_lib import AutoPUClassifier
from puc_lib._practice.default import blend
from puc_lib._practice.default.calibrated import with_priors
from tests.samples import population, two_normals

pytestmark = pytest.mark.filterwarnings("ignore:The prior cannot")


def single_sample(size=600, columns=5, gap=3.0, seed=0):
    """Rows, labels and classes, with a prior of 0.3 and half of the positives labelled."""
    X, truth = population(size, 0.3, gap, columns, shift=0, seed=seed)
    return X, truth * (np.random.default_rng(seed + 1).random(size) < 0.5), truth


def auto(prior=None, **settings):
    return AutoPUClassifier(prior, scenario="single-sample", random_state=0, **settings)


@pytest.mark.parametrize("most", [(10**6, 10**6), (1000, 400)])
def test_probabilities_match_the_true_posterior(most, monkeypatch):
    monkeypatch.setattr(blend, "BOOSTER_ROWS", most[0])
    monkeypatch.setattr(blend, "OTHER_ROWS", most[1])
    (X, y), (T, _) = two_normals(500, 2000, 0.3, gap=2), population(500, 0.3, gap=2, shift=0.3)
    model = AutoPUClassifier(0.3, random_state=0).fit(X, y, X_target=T)
    probabilities, truth = model.predict_proba(T)[:, 1], expit(2 * T[:, 0] + logit(0.3))
    assert np.abs(probabilities - truth).mean() < 0.05
    assert probabilities.mean() == pytest.approx(truth.mean(), abs=0.03)
    assert ((probabilities > 0.5) == model.predict(T)).all()
    assert len(np.unique(probabilities)) == len(T)
    held_out, truth = model.held_out_proba_[y == 0], expit(2 * X[y == 0, 0] + logit(0.3))
    assert np.abs(held_out - truth).mean() < 0.05


def test_held_out_probabilities_allow_for_the_missing_label():
    X, s, truth = single_sample(2000, gap=2)
    model, eta = auto(0.3).fit(X, s), expit(2 * X[:, 0] + logit(0.3))
    expected = np.where(s, 1, 0.5 * eta / (1 - 0.5 * eta))
    assert np.abs(model.held_out_proba_ - expected).mean() < 0.04
    assert model.held_out_proba_[s == 0].sum() == pytest.approx(truth[s == 0].sum(), rel=0.1)


def test_hidden_positives_are_found_as_often_as_new_ones():
    (X, s, truth), (T, _, new) = single_sample(columns=20), single_sample(columns=20, seed=5)
    model = auto(0.3).fit(X, s)
    found = np.mean(model.held_out_decision_[truth > s] > 0)
    assert found > model.predict(T[new == 1]).mean() - 0.08


def test_the_target_prior_corrects_a_prior_shift():
    (X, y), (T, truth) = two_normals(200, 400, 0.6, gap=1.5), population(1000, 0.1, 1.5, shift=0)
    told, untold = (
        AutoPUClassifier(0.6, target_prior=given, random_state=0).fit(X, y, X_target=T)
        for given in (0.1, None)
    )
    assert told.predict_proba(T)[:, 1].mean() == pytest.approx(0.1)
    assert np.mean(told.predict(T) != truth) < np.mean(untold.predict(T) != truth) - 0.1


def test_another_prior_needs_no_refit():
    X, s, _ = single_sample(300)
    first, second = auto(0.3).fit(X, s), auto().fit(X, s)
    assert second.prior_ == first.prior_interval_.estimate != first.prior_
    assert_array_equal(with_priors(first, second.prior_).predict_proba(X), second.predict_proba(X))


def test_a_prior_that_the_data_forbid_is_objected_to():
    with pytest.warns(UserWarning, match="biased"):
        auto(0.7).fit(*single_sample()[:2])


def test_checked_rows_narrow_the_prior():
    X, s, truth = single_sample(1500, gap=1.5)
    before = auto().fit(X, s)
    top = np.argsort(np.where(s, -1, before.held_out_proba_))[-100:]
    checked = np.full(len(s), np.nan)
    checked[top] = truth[top]
    after = auto().fit(X, s, checked=checked).prior_interval_
    assert after.n_checked == 100 and after.low < 0.3 < after.high
    assert after.high - after.low < before.prior_interval_.high - before.prior_interval_.low


def test_the_columns_units_and_the_rows_order_change_nothing():
    (X, y), (T, _) = two_normals(), population()
    results = []
    for scale, origin, step in ((1, 0, 1), (np.array([1e-6, 1e5]), np.array([0, 1e9]), -1)):
        model = AutoPUClassifier(0.4, random_state=0)
        model.fit(X[::step] * scale + origin, y[::step], X_target=T * scale + origin)
        results.append(model.predict_proba(T * scale + origin))
    assert_allclose(*results, atol=0.01)


def test_threads_change_nothing():
    X, s, _ = single_sample(300)
    one, two = (auto(n_jobs=n_jobs).fit(X, s) for n_jobs in (None, 2))
    assert_array_equal(one.decision_function(X), two.decision_function(X))
    assert_array_equal(one.held_out_proba_, two.held_out_proba_)


def test_one_wild_value_does_not_hide_a_column():
    (X, y), (T, truth) = two_normals(), population()
    X[-1, 0] = 1e12
    model = AutoPUClassifier(0.4, random_state=0).fit(X, y, X_target=T)
    assert np.mean(model.predict(T) != truth) < 0.06


def test_a_raw_frame_with_text_dates_and_gaps():
    X, s, truth = single_sample()
    frame = pd.DataFrame(
        {
            "plan": np.where(X[:, 0] > 0, "gold", "basic"),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * X[:, 1], "D"),
            "spend": np.where(X[:, 2] > 1, np.nan, X[:, 3]),
        }
    )
    model = auto(0.3).fit(frame[::2], s[::2], X_target=frame[1::2])
    assert np.mean(model.predict(frame[1::2]) == truth[1::2]) > 0.87


def test_gaps_that_only_new_rows_have_become_medians():
    X, s, _ = single_sample(200, columns=2)
    frame, new = pd.DataFrame(X, columns=["a", "b"]), pd.DataFrame({"a": [2, 2], "b": [None, 0.0]})
    new.loc[1, "b"] = frame["b"].median()
    assert_allclose(*auto(0.3).fit(frame, s).predict_proba(new))


def test_a_wide_sparse_table_whose_signal_is_spread_thin():
    rng, (_, s, truth) = np.random.default_rng(0), single_sample()
    chances = np.where((np.arange(1500) < 100) & (truth[:, None] == 1), 0.08, 0.005)
    X = sparse.csr_array(1.0 * (rng.random(chances.shape) < chances))
    assert roc_auc_score(truth, auto(0.3).fit(X, s).held_out_decision_) > 0.95


def test_every_row_twice_changes_nothing():
    X, s, _ = single_sample(300)
    once, twice = auto().fit(X, s), auto().fit(np.tile(X, (2, 1)), np.tile(s, 2))
    assert_allclose(twice.held_out_proba_, np.tile(once.held_out_proba_, 2), atol=1e-6)
    assert str(twice.prior_interval_) == str(once.prior_interval_)


@pytest.fixture(scope="module")
def without_copies():
    return auto().fit(*single_sample(400, columns=6)[:2]).prior_interval_


@pytest.mark.parametrize("kind", ["jittered", "one column differs", "grouped"])
def test_rows_of_one_object_do_not_leak_into_the_prior(kind, without_copies):
    (X, s, _), rng = single_sample(400, columns=6), np.random.default_rng(0)
    rows = X.repeat(3, axis=0)
    if kind == "one column differs":
        rows[:, -1] = rng.normal(size=len(rows))
    else:
        rows += (0.05 if kind == "jittered" else 0.3) * rng.normal(size=rows.shape)
    groups = np.arange(len(rows)) // 3 if kind == "grouped" else None
    found = auto().fit(rows, s.repeat(3), groups=groups).prior_interval_
    assert found.estimate == pytest.approx(without_copies.estimate, abs=0.04)
    assert found.low < 0.3 < found.high


def test_few_distinct_values_are_still_learnt():
    rng = np.random.default_rng(0)
    level = rng.integers(40, size=1000)
    truth = level < 12
    model = auto().fit(np.eye(40)[level], truth & (rng.random(1000) < 0.5))
    assert roc_auc_score(truth, model.held_out_decision_) > 0.99
    assert model.prior_ == pytest.approx(truth.mean(), abs=0.05)


@pytest.mark.parametrize("decimals", [0, 6])
def test_whole_weights_are_repeated_rows(decimals):
    X, s, _ = single_sample(300, columns=2)
    X, weights = X.round(decimals), np.random.default_rng(0).integers(4, size=len(s))
    repeated = auto().fit(X.repeat(weights, axis=0), s.repeat(weights))
    assert_allclose(auto().fit(X, s, weights).predict_proba(X), repeated.predict_proba(X))


@pytest.mark.parametrize("scenario", ["single-sample", "case-control"])
def test_known_propensities_undo_biased_labelling(scenario):
    X, truth = population(2000, 0.3, gap=3, shift=0)
    propensity = np.where(X[:, 1] > 0, 0.8, 0.2)
    s = truth * (np.random.default_rng(0).random(len(X)) < propensity)
    if scenario == "case-control":
        others = population(2000, 0.3, gap=3, shift=0, seed=2)[0]
        X, s = np.concatenate([X[s == 1], others]), np.repeat([1, 0], [s.sum(), len(others)])
        propensity = np.where(X[:, 1] > 0, 0.8, 0.2)
    told = AutoPUClassifier(scenario=scenario, random_state=0).fit(X, s, propensity=propensity)
    untold, eta = AutoPUClassifier(scenario=scenario, random_state=0).fit(X, s), 3 * X[:, 0]
    eta = expit(eta + logit(0.3))
    errors = [np.abs(model.predict_proba(X)[:, 1] - eta).mean() for model in (told, untold)]
    assert errors[0] < 0.06 < errors[1]
    assert told.prior_interval_.low < 0.3 < told.prior_interval_.high
    assert told.held_out_proba_[s == 0].sum() == pytest.approx(
        600 - s.sum() * (scenario == "single-sample"), rel=0.2
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"groups": np.zeros(600)}, "one group"),
        ({"propensity": np.arange(600) < 599}, "propensity is 0"),
        ({"propensity": np.ones(600), "checked": np.full(600, np.nan)}, "one of the two"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        auto().fit(*single_sample()[:2], **arguments)
