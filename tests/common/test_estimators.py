"""The conventions that every estimator keeps, and faults that none may have."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

import puc_lib
from puc_lib._practice.default import trees
from tests.samples import population, two_normals

SMALL = {"prior": 0.4, "random_state": 0, "n_centres": 30, "ridge": 0.01}
SMALL |= {"alphas": (0.1, 0.9), "bandwidths": (0.5, 2), "ridges": (0.01, 0.1)}
CLASSIFIERS = [
    name for name in puc_lib.__all__ if name.endswith(("Classifier", "Regression", "Adapter"))
]
PU = [name for name in CLASSIFIERS if not name.startswith("PN")]
TAKE_TARGET = [name for name in CLASSIFIERS if name != "PULogisticRegression"]
UNSHIFTED = ("PUClassifier", "PNClassifier", "NonNegativePUClassifier", "PUAdapter")
SHIFT = [name for name in TAKE_TARGET if name not in UNSHIFTED]
X, y = two_normals()
T, truth = population()


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(trees, "N_TREES", 4)
    monkeypatch.setattr(trees, "N_ROUNDS", 5)


def learner_of(name):
    return [LogisticRegression(tol=1e-10, max_iter=1000)] if name == "PUAdapter" else []


def make(name, **settings):
    model = getattr(puc_lib, name)(*learner_of(name))
    settings = {key: SMALL[key] for key in SMALL if key in model.get_params()} | settings
    return model.set_params(**settings)


def fit(name, X=X, y=y, T=T, **settings):
    model = make(name, **settings)
    return model.fit(X, y, **({"X_target": T} if has_fit_parameter(model, "X_target") else {}))


def scores(model, rows=T):
    return getattr(model, "decision_function", model.predict)(rows)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*CLASSIFIERS, "RuLSIF"])
def test_scikit_learn_checks(name):
    # The checks' y holds true classes, which is PU data with few hidden positives.
    settings = {"prior": 0.5} if name != "RuLSIF" else {}
    results = check_estimator(make(name, **settings), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if name != "RuLSIF":  # this check gives words, and does not say which is the positive
        assert "pos_label" in str(failed.pop("check_classifiers_classes"))
    assert not failed


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_with_its_own_defaults_it_learns_and_survives_pickling(name, monkeypatch):
    monkeypatch.undo()  # of few_trees
    labels = (np.arange(len(y)) < 60 + 56).astype(int) if name.startswith("PN") else y
    model = getattr(puc_lib, name)(*learner_of(name), random_state=0)
    T, truth = population(shift=0)  # which meets the assumption of every method
    target = {"X_target": T} if name in TAKE_TARGET else {}
    model = pickle.loads(pickle.dumps(model.fit(X, labels, **target)))
    assert np.mean(model.predict(T) != truth) < 0.15


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_label_coding_changes_no_score(name):
    reference = fit(name)
    for other, positive, settings in [
        (-1, 1, {}),
        (False, True, {}),
        ("unknown", "case", {"pos_label": "case"}),
        (1, 0, {"pos_label": 0}),
    ]:
        model = fit(name, y=np.where(y == 1, positive, other), **settings)
        assert model.classes_.tolist() == sorted([other, positive])
        assert_array_equal(scores(model), scores(reference) * (1 if positive > other else -1))
        assert_array_equal(model.predict(T), np.where(reference.predict(T) == 1, positive, other))
        if hasattr(model, "predict_proba"):
            column = model.classes_.tolist().index(positive)
            assert_array_equal(model.predict_proba(T)[:, column], reference.predict_proba(T)[:, 1])
        assert model.score(X, np.where(y == 1, positive, other)) == reference.score(X, y)
    with pytest.raises(ValueError, match="pos_label"):
        fit(name, y=np.where(y == 1, "positive", "unlabelled"))


@pytest.mark.parametrize("name", ["AutoPUClassifier", "PULogisticRegression"])
def test_probabilities_far_from_the_data(name):
    probabilities = fit(name).predict_proba([[1e6, 0], [-1e6, 0], [30, 0], [2, 0]])
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", PU)
def test_single_sample_is_case_control_with_every_row_unlabelled(name):
    order = np.random.default_rng(0).permutation(len(y))
    rows, labels = X[order], y[order]
    single = fit(name, rows, labels, scenario="single-sample", prior=0.58)
    stacked = np.concatenate([rows[labels == 1], rows])
    paired = fit(name, stacked, np.arange(len(stacked)) < y.sum(), prior=0.58)
    assert_allclose(scores(single), scores(paired), atol=1e-6)


@pytest.mark.parametrize("name", PU)
def test_calling_everything_positive_scores_the_prior(name):
    model = fit(name, prior=0.3)
    model.predict = lambda rows: np.ones(len(rows))
    assert 1 - model.score(X, y) == pytest.approx(0.7)


@pytest.mark.parametrize("name", PU)
def test_score_tracks_true_accuracy(name):
    model, (rows, labels) = fit(name), two_normals(4000, 4000, seed=5)
    accuracy = np.mean(model.predict(rows[4000:]) == (np.arange(4000) < 1600))
    assert model.score(rows, labels) == pytest.approx(accuracy, abs=0.02)


@pytest.mark.parametrize(
    ("name", "n_target"),
    # A search cuts into folds a target that is as long as X, whatever the estimator.
    [*((name, 150) for name in [*TAKE_TARGET, "RuLSIF"]), ("PUcClassifier", len(X))],
)
def test_preprocessor_agrees_with_a_routed_pipeline(name, n_target):
    source, target = X * [1, 500] + 40, T[:n_target] * [1, 500] + 40
    own = make(name, preprocessor=StandardScaler())
    steps = [("scale", StandardScaler()), ("model", make(name))]
    with sklearn.config_context(enable_metadata_routing=True):
        piped = Pipeline(steps, transform_input=["X_target"])
        for model in (own, piped):
            model.fit(source, y, X_target=target)
        assert_allclose(scores(own, target), scores(piped, target), atol=1e-8)
        if name == "RuLSIF":
            return
        searches = [
            GridSearchCV(model, {key: [0.3]}, cv=2, error_score="raise")
            for model, key in ((own, "prior"), (piped, "model__prior"))
        ]
        first, second = (search.fit(source, y, X_target=target) for search in searches)
        assert_allclose(*(search.cv_results_["mean_test_score"] for search in (first, second)))
        assert_allclose(scores(first, target), scores(second, target), atol=1e-8)


@pytest.mark.parametrize("piped", [False, True])
def test_a_tuple_keeps_a_target_as_long_as_X_whole_in_a_search(piped):
    model = make("PUcClassifier", n_centres=1000)
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [("scale", StandardScaler()), ("model", model)]
        search = GridSearchCV(
            Pipeline(steps, transform_input=["X_target"]) if piped else model,
            {},
            cv=2,
            scoring=lambda fitted, X, y: len((fitted[-1] if piped else fitted).centres_),
        )
        assert search.fit(X, y, X_target=(T,)).best_score_ == len(T) == len(X)


@pytest.mark.filterwarnings("ignore:The prior cannot")
@pytest.mark.parametrize("name", [*CLASSIFIERS, "RuLSIF"])
def test_the_seed_decides_everything_and_global_state_is_untouched(name):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    settings = {} if name == "RuLSIF" else {"prior": None}
    assert_array_equal(scores(fit(name, **settings)), scores(fit(name, **settings)))
    fit(name, random_state=None, **settings)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("name", [*CLASSIFIERS, "RuLSIF"])
def test_frames_are_matched_by_column_name(name):
    source, target = pd.DataFrame(X, columns=["a", "b"]), pd.DataFrame(T, columns=["a", "b"])
    model = fit(name, source, T=target[["b", "a"]])
    assert_allclose(scores(model, target[["b", "a"]]), scores(fit(name)), atol=1e-8)
    with pytest.raises(ValueError, match=r"missing \['b'\], unexpected \['c'\]"):
        model.predict(target.rename(columns={"b": "c"}))


@pytest.mark.parametrize("name", PU)
def test_a_preprocessor_takes_text_and_gaps(name):
    def table(rows):
        frame = pd.DataFrame({"a": rows[:, 0], "kind": np.where(rows[:, 1] > 0, "up", "down")})
        return frame.assign(a=frame["a"].mask(frame.index % 50 == 3))

    encoder = make_column_transformer((SimpleImputer(), ["a"]), (OneHotEncoder(), ["kind"]))
    model = fit(name, table(X), T=table(T), preprocessor=encoder)
    assert np.mean(model.predict(table(T)) != truth) < 0.15
    assert not hasattr(encoder, "transformers_")
    if name not in ("AutoPUClassifier", "PUAdapter"):  # these two take raw frames
        with pytest.raises(ValueError, match="'kind' of X is not numeric"):
            fit(name, table(X), T=table(T))


@pytest.mark.parametrize("name", [*CLASSIFIERS, "RuLSIF"])
def test_sparse_input_stays_sparse(name, monkeypatch):
    source, target = (np.pad(rows, [(0, 0), (0, 3)]) for rows in (X, T))
    expected, densify = scores(fit(name, source, T=target), target), sparse.csr_array.toarray

    def guarded(matrix, *args, **kwargs):
        assert matrix.shape != source.shape
        return densify(matrix, *args, **kwargs)

    monkeypatch.setattr(sparse.csr_array, "toarray", guarded)
    model = fit(name, sparse.csr_matrix(source), T=sparse.coo_array(target))
    got = scores(model, sparse.csr_array(target))
    if name == "AutoPUClassifier":  # sparse trees draw their random splits differently
        assert np.corrcoef(got, expected)[0, 1] > 0.98
    else:
        assert_allclose(got, expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*CLASSIFIERS, "RuLSIF"])
@pytest.mark.parametrize("kind", ["constant column", "all equal", "repeats", "3 rows", "2 rows"])
def test_awkward_data_just_work(name, kind):
    source, labels, target = {
        "constant column": (X * [1, 0] + 7, y, T * [1, 0] + 7),
        "all equal": (X * 0, y, T * 0),
        "repeats": (np.repeat(X[::10], 9, 0), np.repeat(y[::10], 9), np.repeat(T[::40], 30, 0)),
        "3 rows": (X[[0, 1, -1]], [1, 1, 0], T[[0, -1]]),
        "2 rows": (X[[0, -1]], [1, 0], T[:1]),
    }[kind]
    for prior in [{}] if name == "RuLSIF" else [{}, {"prior": None}]:
        assert np.isfinite(scores(fit(name, source, labels, target, **prior), T[:7])).sum() == 7


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": np.where(X[3, 1] == X, np.nan, X)}, "X contains NaN"),
        ({"X": np.where(X[3, 1] == X, -np.inf, X)}, "X contains infinity"),
        ({"y": y * 0}, "no positives"),
        ({"y": y * 0 + 1}, "only one class"),
        ({"y": np.where(y, 1, np.nan)}, "y contains NaN"),
        ({"y": np.arange(len(y)) % 3 - 1}, "Only binary"),
        ({"y": y[:-1]}, "inconsistent numbers"),
        ({"prior": 1}, "prior .* between 0 and 1"),
        ({"prior": 0.0}, "prior .* between 0 and 1"),
        ({"prior": np.nan}, "prior .* between 0 and 1"),
        ({"random_state": "x"}, "random_state"),
    ],
)
def test_bad_input_names_its_cause(name, change, cause):
    with pytest.raises(ValueError, match=cause):
        fit(name, **change)


@pytest.mark.parametrize("name", [*TAKE_TARGET, "RuLSIF"])
@pytest.mark.parametrize(
    ("target", "cause"),
    [(T[:, :1], "X_target has 1 features"), (T[:0], "no rows")],
)
def test_bad_target_names_its_cause(name, target, cause):
    with pytest.raises(ValueError, match=cause):
        fit(name, T=target)


@pytest.mark.parametrize("name", [*SHIFT, "PUClassifier", "NonNegativePUClassifier", "RuLSIF"])
def test_gaps_in_a_target_array_are_named(name):
    with pytest.raises(ValueError, match="X_target .* NaN"):
        fit(name, T=T * np.nan)


@pytest.mark.parametrize("name", [*SHIFT, "RuLSIF"])
def test_a_target_with_no_overlap_is_named(name):
    weighted = name in ("PUcClassifier", "PNcClassifier")
    expect, kind = (pytest.raises, ValueError) if weighted else (pytest.warns, UserWarning)
    with expect(kind, match="does not overlap"):
        fit(name, T=T + 15)


@pytest.mark.parametrize("name", [name for name in SHIFT if name != "AutoPUClassifier"])
def test_without_a_target_a_shift_method_warns_and_fits_unshifted(name):
    with pytest.warns(UserWarning, match="no X_target"):
        model = fit(name, T=None)
    plain = "PNClassifier" if name == "PNcClassifier" else "PUClassifier"
    assert_array_equal(scores(model), scores(fit(plain, T=None)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*UNSHIFTED, "AutoPUClassifier"])
def test_an_estimator_that_needs_no_target_does_not_warn_without_one(name):
    labels = (np.arange(len(y)) < 60 + 56).astype(int) if name.startswith("PN") else y
    assert np.mean(fit(name, y=labels, T=None).predict(T) != truth) < 0.15


@pytest.mark.parametrize("name", PU)
def test_a_prior_below_the_labelled_share_of_a_single_sample_is_refused(name):
    with pytest.raises(ValueError, match="below the labelled share"):
        fit(name, scenario="single-sample", prior=0.1)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_fit_leaves_its_arguments_alone(name):
    model, source, target = make(name), X.copy(), T.copy()
    before = clone(model).get_params()
    assert repr(fit(name, source, T=target).get_params()) == repr(before)
    assert_array_equal(source, X)
    assert_array_equal(target, T)
