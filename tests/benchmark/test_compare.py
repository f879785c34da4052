"""`compare`, as someone with their own estimators and tables would use it."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse, stats
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from puc_lib import PNClassifier, PUcClassifier, PUClassifier, benchmark
from puc_lib._paper.kernel_mean import km_prior
from puc_lib.benchmark import Sizes, Task, evaluate, fit, load_task, read_record

compare = partial(benchmark.compare, trials=2, progress=False)
DIGITS = "digits-median-split"
RNG = np.random.default_rng(0)
Y = RNG.random(3000) < 0.4
X = RNG.normal(size=(3000, 2)) + np.outer(Y, [3, 0]) - [1.5, 0]
TASK = Task("blobs", X, Y, in_source=X[:, 1] < 0, sizes=Sizes(100, 100, 200, 300, 400))
TRIAL = TASK.draw(5)


class Spy(BaseEstimator):
    def __init__(self, prior=0.5, target_prior=None, scenario="case-control", random_state=None):
        self.prior, self.target_prior = prior, target_prior
        self.scenario, self.random_state = scenario, random_state

    def fit(self, X, y, X_target=None):
        self.X_, self.y_, self.target_ = X, y, X_target
        return self

    def predict(self, X):
        return X[:, 0] > 0

    def score(self, X, y):
        return 0.0


def plain(method, output):
    """An estimator that owes nothing to scikit-learn, and has one way to predict."""
    return type("Plain", (), {"fit": lambda self, X, y: None, method: lambda self, X: output(X)})()


def test_every_kind_of_output_is_scored_against_the_truth():
    chance = lambda X: stats.norm.cdf(X[:, 0])  # noqa: E731
    methods = {
        "signs": plain("predict", lambda X: np.sign(X[:, 0])),
        "calls": plain("predict", lambda X: X[:, 0] > 0),
        "scores": plain("decision_function", lambda X: X[:, :1]),
        "chances": plain("predict_proba", lambda X: np.c_[1 - chance(X), chance(X)]),
        "one column": plain("predict_proba", chance),
    }
    record = compare(methods, TASK, trials=1)
    trial, rows = TASK.draw(record.meta["seeds"]["blobs"][0]), record.frame.set_index("method")
    x, positive = trial.test[:, 0], trial.test_labels == 1
    np.testing.assert_allclose(rows["error"], np.mean((x > 0) != positive))
    auc = np.mean(x[positive][:, None] > x[~positive])
    np.testing.assert_allclose(rows["auc"], [np.nan, np.nan, auc, auc, auc])
    brier = np.mean((chance(trial.test) - positive) ** 2)
    np.testing.assert_allclose(rows["brier"], [np.nan] * 3 + [brier] * 2)
    assert list(record.summary("brier").loc["blobs"].index) == ["chances", "one column"]


@pytest.mark.parametrize(
    ("priors", "told"), [("both", ["prior", "target_prior"]), ("source", ["prior"]), ("none", [])]
)
def test_the_priors_are_told_on_request_and_the_record_says_so(priors, told):
    model = fit(Spy(), TRIAL, priors=priors)
    for name, default in (("prior", 0.5), ("target_prior", None)):
        assert getattr(model, name) == (getattr(TRIAL, name) if name in told else default)
    settings = compare({"spy": Spy(), "NB": GaussianNB()}, TASK, priors=priors).meta["settings"]
    assert settings["priors"] == priors
    assert [method["told"] for method in settings["methods"].values()] == [["X_target", *told], []]


def test_what_the_user_set_is_kept_and_the_rest_follows_the_trial():
    trial, mine = replace(TASK, scenario="single-sample").draw(5), Spy(prior=0.9)
    model = fit(mine, trial)
    assert (model.prior, model.scenario, model.random_state) == (0.9, "single-sample", 5)
    assert fit(Spy(random_state=1, prior="uniform"), trial).get_params()["prior"] == "uniform"
    assert mine.random_state is None and not hasattr(mine, "X_")


def test_a_class_without_get_params_is_told_too():
    model = plain("predict", np.sign)
    model.prior = model.random_state = None
    assert vars(fit(model, TRIAL)) == {"prior": TRIAL.prior, "random_state": 5}


def test_the_target_passes_through_pipelines_and_searches_whole():
    assert len(TRIAL.target) == len(TRIAL.pu_data()[1])  # what a search would cut into folds
    scaled = StandardScaler().fit(TRIAL.pu_data()[0]).transform(TRIAL.target)
    model = fit(make_pipeline(StandardScaler(), make_pipeline(Spy())), TRIAL)[-1][-1]
    np.testing.assert_allclose(model.target_, scaled)
    assert model.prior == TRIAL.prior

    def rows_seen(model, X, y):
        return len(model.target_)

    search = fit(GridSearchCV(Spy(), {"random_state": [0]}, scoring=rows_seen), TRIAL)
    assert search.best_score_ >= len(TRIAL.target) - 1
    with pytest.warns(UserWarning, match="does not pass that on"):
        compare({"bagged": BaggingClassifier(Spy(), 1)}, TASK, trials=1)


def test_only_references_see_true_classes_and_they_do_not_compete():
    methods = {"NB": GaussianNB(), "told": GaussianNB(), "PN": PNClassifier(basis="linear")}
    record = compare(methods, TASK, trials=4, supervised=["told"])
    summary = record.summary().loc["blobs"]
    assert record.references == ["told", "PN"] and summary["bold"].tolist() == [True, False, False]
    assert summary["mean"][["told", "PN"]].max() < 9 < summary["mean"]["NB"]


def test_unseeded_and_careless_estimators_spoil_nothing():
    class Vandal(GaussianNB):
        def fit(self, X, y, X_target=None):
            super().fit(X, y)
            X[:], y[:], X_target[:] = 0, 0, 0

        def predict(self, X):
            X[:] = 0
            return np.random.rand(len(X)) > 0.5  # noqa: NPY002

    forest = make_pipeline(StandardScaler(), RandomForestClassifier(3))
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first, second = (compare({"vandal": Vandal(), "forest": forest}, TASK) for _ in range(2))
    assert first.frame.equals(second.frame)
    assert first.select(method="forest").frame.equals(compare({"forest": forest}, TASK).frame)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_frames_with_text_sparse_rows_and_documents_reach_the_estimator():
    words = np.where(X[:, 0] > 0, "big", "small")
    encoder = make_column_transformer((OneHotEncoder(), ["word"]))
    cases = [
        (pd.DataFrame({"word": words, "noise": X[:, 1]}), encoder),
        (words.tolist(), CountVectorizer()),
        (sparse.csr_matrix(np.c_[X[:, 0] > 0]), FunctionTransformer()),
    ]
    for table, preprocessor in cases:
        task, learner = replace(TASK, X=table), LogisticRegression()
        piped = compare({"a": make_pipeline(preprocessor, learner)}, task).frame
        assert piped["auc"].min() > 0.88
        assert compare({"a": learner}, task, preprocessor=preprocessor).frame.equals(piped)


def test_a_small_table_shrinks_with_a_notice():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    with pytest.warns(UserWarning, match="samples shrink to about: positives"):
        record = compare({"NB": GaussianNB()}, [Task("tumours", X, y)])
    assert record.meta["settings"]["own_tasks"]["tumours"]["shrunk_to_about"]["test"] < 569


def test_records_pair_whatever_their_names_methods_and_other_tasks():
    first = compare({"NB": GaussianNB()}, [TASK, DIGITS], trials=3, name="first")
    second = compare({"again": GaussianNB()}, [load_task(DIGITS), replace(TASK)], name="second")
    both = first.beside(second)
    assert len(both.frame) == 8 and (both.gains("NB", "again") == 0).all(axis=None)


@pytest.mark.parametrize(
    ("ours", "theirs", "seed"),
    [
        (DIGITS, replace(TASK, name=DIGITS), 0),
        (DIGITS, replace(load_task(DIGITS), prior=0.4), 0),
        (DIGITS, DIGITS, 1),
        (TASK, replace(TASK, X=X + 1), 0),
        (TASK, replace(TASK, in_source=~TASK.in_source), 0),
        (TASK, replace(TASK, sizes=Sizes(50, 50, 50, 50, 50)), 0),
    ],
)
def test_other_samples_under_the_same_name_do_not_pair(ours, theirs, seed):
    first, second = compare({"a": Spy()}, ours), compare({"b": Spy()}, theirs, seed=seed)
    with pytest.raises(ValueError, match="cannot be paired"):
        first.beside(second)


@pytest.mark.real_data("banana.zip")
def test_the_librarys_method_gives_the_stored_errors_of_table_2():
    mine, stored = compare({"mine": PUClassifier()}, "banana"), read_record("table2")
    with pytest.raises(ValueError, match="select.*prior"):
        mine.beside(stored)
    gains = mine.beside(stored.select(prior="known")).gains("mine", "PU")
    assert gains.loc["banana", ["mean", "se"]].tolist() == pytest.approx([0, 0], abs=0.11)


def test_km2_tells_each_method_the_estimates_and_a_reference_the_truth():
    model = fit(Spy(), TRIAL, priors="km2")
    assert model.prior == km_prior(TRIAL.positives, TRIAL.unlabelled, "km2") != TRIAL.prior
    assert model.target_prior == km_prior(TRIAL.positives, TRIAL.target, "km2")
    assert fit(Spy(), TRIAL, priors="km2", supervised=True).prior == TRIAL.prior


@pytest.mark.real_data("banana.zip")
@pytest.mark.parametrize(("record", "clip"), [("table2", "outputs"), ("code2", "coefficients")])
def test_km2_gives_the_stored_errors_of_the_papers_readings(record, clip):
    stored = read_record(record)
    stored = stored.select(prior="km2") if record == "table2" else stored
    mine = compare({"mine": PUcClassifier(clip=clip)}, "banana", trials=1, priors="km2")
    both = mine.beside(stored)
    assert both.gains("mine", "PUc").loc["banana", "mean"] == pytest.approx(0, abs=0.11)
    assert both.summary()["bold"].any()


@pytest.mark.parametrize(
    ("ours", "theirs", "fair"),
    [("both", "both", True), ("none", "source", False), ("km2", "both", False)]
    + [("both", "source", False), ("source", "both", True)],
)
def test_no_method_is_marked_best_if_they_were_told_different_priors(ours, theirs, fair):
    first = compare({"a": Spy()}, TASK, priors=ours)  # this one takes the target's prior too
    both = first.beside(compare({"b": GaussianNB()}, TASK, priors=theirs))
    assert both.summary()["bold"].any() == fair
    assert ("*" in str(both)) == ("Gain of" in str(both)) == ("textbf" in both.to_latex()) == fair


def test_a_record_in_latex():
    rows = {"dataset": "a_b", "trial": [0, 1, 2] * 2, "method": ["50%"] * 3 + ["B&C"] * 3}
    record = benchmark.Record(pd.DataFrame(rows).assign(error=[0.1, 0.2, 0.3, 0.2, 0.31, 0.42]), {})
    assert record.to_latex().splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"Dataset & 50\% & B\&C \\",
        r"\midrule",
        r"a\_b & \textbf{20.0 (5.77)} & 31.0 (6.35) \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_record_prints_and_plots_gains_that_point_one_way(tmp_path):
    methods = {
        "good": Spy(),
        "bad": plain("decision_function", lambda X: X[:, 1]),
        "NB": GaussianNB(),
    }
    record = compare(methods, TASK, trials=3, out=tmp_path)
    assert str(read_record("comparison", tmp_path)) == str(record)
    errors = record.frame.groupby("method")["error"].mean() * 100
    saved = errors["bad"] - errors["good"]
    assert f"{saved:+.1f} [" in str(record) and "true priors" in str(record)
    assert "Gain of bad over" in record.table("auc") and "[-0." in record.table("auc")
    ax = record.plot("bad", ax=Figure().subplots())
    assert ax.containers[0].get_label() == "good"
    assert ax.containers[0].lines[0].get_xdata()[0] == pytest.approx(saved)
    for mistake in (lambda: record.plot("God"), lambda: record.gains("God", "bad")):
        with pytest.raises(ValueError, match="good.*bad"):
            mistake()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["SVM"]}, "no method 'SVM'. Choose from PU, PUc"),
        ({"methods": [GaussianNB()]}, "must name each estimator"),
        ({"methods": {"a": GaussianNB}}, "must be an instance"),
        ({"methods": {"a": StandardScaler()}}, "one of predict"),
        ({"methods": {"a": plain("predict", lambda X: X[:, 0] * np.nan)}}, "a raised.*no NaN"),
        ({"tasks": ["bananas"]}, "no built-in task 'bananas'. Choose from .*banana"),
        ({"tasks": [TASK, TASK]}, "Two tasks"),
        ({"tasks": []}, "at least one task"),
        ({"supervised": ["b"]}, "supervised must be one of 'a'"),
        ({"priors": True}, "priors must be one of"),
        ({"name": "../up"}, "cannot name"),
        ({"trials": 2.5}, "whole number"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises((ValueError, TypeError, benchmark.TrialsFailed), match=message):
        compare(**{"methods": {"a": GaussianNB()}, "tasks": TASK} | options)


def test_the_positive_column_is_found_by_its_class():
    model = plain("predict_proba", lambda X: np.c_[X[:, 0] > 0, X[:, 0] <= 0])
    model.classes_ = np.array([1, 0])
    assert evaluate(model, TRIAL)["error"] == TRIAL.error(TRIAL.test[:, 0])


SCRIPT = """
from sklearn.naive_bayes import GaussianNB
from puc_lib.benchmark import compare

class Mine(GaussianNB):
    def fit(self, X, y):
        return super().fit(X + NUDGE, y)

NUDGE = 0.1
one, two = (compare({"a": Mine()}, "digits-median-split", 2, jobs=jobs) for jobs in (1, 2))
assert one.frame.equals(two.frame)
"""


@pytest.mark.slow
def test_a_class_typed_at_a_prompt_runs_in_other_processes():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
