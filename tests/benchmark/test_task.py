"""Tasks draw what they say they draw, from tables of any kind."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits

from puc_lib.benchmark import TASKS, Sizes, Task, load_task, median_split
from puc_lib.benchmark._samples import SAMPLES

RNG = np.random.default_rng(0)
X = RNG.normal(size=(20_000, 2))
Y = (X[:, 0] + RNG.normal(size=len(X)) > 0.5).astype(int)
OLD = X[:, 0] + RNG.normal(size=len(X)) < 0
DOWNLOADED = [pytest.param(name, marks=pytest.mark.real_data) for name in ("banana", "comp-sci")]


def rows_of(trial):
    return [getattr(trial, name) for name in SAMPLES]


@pytest.mark.parametrize("name", [*TASKS["digits"], *DOWNLOADED])
def test_no_row_is_used_twice_and_samples_hold_the_right_classes(name):
    task = load_task(name)
    trial = task.draw_rows(0)
    parts = rows_of(trial)
    assert tuple(map(len, parts)) == task.sizes
    assert len(set(np.concatenate(parts))) == sum(task.sizes)
    assert [task.y[part].mean() for part in parts] == [1, 0, 0.5, 0.5, 0.5]
    for rows, labels in [
        (trial.test, trial.test_labels),
        (trial.target, trial.target_labels),
        (trial.unlabelled, trial.hidden_labels),
    ]:
        assert (2 * task.y[rows] - 1 == labels).all()


@pytest.mark.parametrize(
    ("name", "digest"),
    [("digits-negative-only", "4903f894c6ca"), ("digits-median-split", "3ddee8bf37ee")],
)
def test_built_in_samples_are_those_of_the_stored_records(name, digest):
    rows = np.concatenate(rows_of(load_task(name).draw_rows(7)))
    assert hashlib.sha256(str(rows.tolist()).encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize(("name", "shifted"), [(TASKS["digits"][0], 0), (TASKS["digits"][1], 1)])
def test_only_one_class_changes_its_digits(name, shifted):
    digits, trials = load_digits().target, [load_task(name).draw_rows(seed) for seed in range(10)]
    for side in ("unlabelled", "target"):
        drawn = digits[np.concatenate([getattr(trial, side) for trial in trials])]
        for parity in (0, 1):
            expected = 0.9 if side == "target" and parity == shifted else 0.1
            assert np.mean(drawn[drawn % 2 == parity] < 4) == pytest.approx(expected, abs=0.04)


def test_a_class_that_does_not_shift_needs_no_subclasses():
    subclass = (Y == 0) & (X[:, 1] > 0)
    trial = Task("t", X, Y, subclass=subclass, shift="negatives").draw_rows(0)
    assert subclass[trial.test].mean() == pytest.approx(0.45, abs=0.03)
    with pytest.raises(ValueError, match="too few rows of some class or subclass"):
        Task("t", X, Y, subclass=subclass, shift="positives").draw(0)


def test_the_median_split_sends_central_rows_to_the_source_from_any_table():
    x = np.linspace(4, 6, 10_000)[:, None]
    source, inner = median_split(x, 0), np.abs(x[:, 0] - 5) < 0.5
    assert (source[inner].mean(), source[~inner].mean()) == pytest.approx((0.9, 0.1), abs=0.02)
    frame = pd.DataFrame({"x": x[:, 0], "text": "a", "gaps": np.nan})
    for table in (sparse.csr_array(x), frame):
        assert (median_split(table, 0) == source).all()
    with pytest.raises(ValueError, match="numeric columns"):
        median_split(frame[["text"]])


def test_a_mask_keeps_each_sides_own_share_unless_another_is_asked():
    task = Task("t", X, Y, in_source=OLD)
    trial = task.draw_rows(0)
    assert OLD[trial.pu_data()[0]].all() and not OLD[np.r_[trial.target, trial.test]].any()
    assert (trial.prior, trial.target_prior) == (Y[OLD].mean(), Y[~OLD].mean())
    assert Y[trial.unlabelled].mean() == pytest.approx(trial.prior, abs=1 / 700)
    trial = replace(task, prior=0.3, target_prior=0.1).draw_rows(0)
    assert (Y[trial.unlabelled].mean(), Y[trial.test].mean()) == (0.3, 0.1)


def test_a_single_sample_labels_positives_at_the_label_frequency():
    sizes = Sizes(unlabelled=5000, test=0)
    trial = Task("t", X, Y, scenario="single-sample", label_frequency=0.2, sizes=sizes).draw_rows(0)
    (rows, s), (same_rows, y) = trial.pu_data(), trial.pn_data()
    assert len(rows) == 5000 and (rows == same_rows).all() and (y == Y[rows]).all()
    assert not s[y == 0].any() and s[y == 1].mean() == pytest.approx(0.2, abs=0.025)
    assert (trial.test == trial.target).all()


@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
def test_a_propensity_biases_the_labelled_rows_and_not_the_population(scenario):
    task = Task(
        "t", X, Y, in_source=OLD, scenario=scenario, propensity=lambda X: 0.2 + 0.6 * (X[:, 1] > 0)
    )
    trials, high = [task.draw_rows(seed) for seed in range(20)], X[:, 1] > 0
    labelled = np.concatenate([trial.positives for trial in trials])
    assert high[labelled].mean() == pytest.approx(0.8, abs=0.03)
    rows = np.concatenate([trial.unlabelled for trial in trials])
    if scenario == "case-control":
        assert len(labelled) / 20 == pytest.approx(300, rel=0.03)
    else:
        rows = np.r_[rows, labelled]
    assert high[rows[Y[rows] == 1]].mean() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("split", ["median", "mask", "subclass"])
def test_samples_shrink_in_proportion_to_fit_a_small_table(split):
    X, y = load_breast_cancer(return_X_y=True)
    marks = X[:, 1] < 19
    options = {"median": {}, "mask": {"in_source": marks}, "subclass": {"subclass": marks}}
    task = Task("t", X, y, **options[split])
    for seed in range(50):
        parts = rows_of(task.draw_rows(seed))
        assert len(set(np.concatenate(parts))) == sum(map(len, parts)) > 90
        assert len(parts[0]) == pytest.approx(len(parts[2]) * 3 / 7, abs=1)
        assert task.shrunk(seed)["positives"] == len(parts[0])


@pytest.mark.parametrize(
    ("y", "options"),
    [(2 * Y - 1, {}), (Y == 1, {}), (pd.Series(np.where(Y, "a", "b")), {"pos_label": "a"})],
)
def test_the_coding_of_the_labels_does_not_matter(y, options):
    assert (Task("t", X, y, **options).draw(0).test == Task("t", X, Y).draw(0).test).all()


def test_samples_are_of_the_tables_own_kind():
    expected = Task("t", X, Y, in_source=OLD).draw(0).pu_data()[0]
    index = np.arange(len(X))[::-1] // 2  # neither in order nor unique
    frame = pd.DataFrame(X, index, ["a", "b"]).assign(kind=pd.Categorical(np.where(OLD, "u", "v")))
    rows = (
        Task("t", frame, pd.Series(Y, index), in_source=frame["kind"] == "u").draw(0).pu_data()[0]
    )
    assert rows.dtypes.equals(frame.dtypes) and (rows[["a", "b"]] == expected).all(axis=None)
    rows = Task("t", sparse.coo_matrix(X), Y, in_source=OLD).draw(0).pu_data()[0]
    assert (rows.toarray() == expected).all()
    texts = Task("t", [str(x) for x in X[:, 0]], Y, in_source=OLD).draw(0).pu_data()[0]
    assert list(map(float, texts)) == list(expected[:, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": Y[1:]}, "20000 rows, but y has 19999"),
        ({"y": np.arange(len(X)) % 3}, "Only binary"),
        ({"in_source": np.flatnonzero(OLD)}, "True or False for each"),
        ({"in_source": Y == 1}, "both classes on each side"),
        ({"in_source": OLD, "subclass": OLD}, "not both"),
        ({"scenario": "single"}, "scenario must be one of"),
        ({"label_frequency": 0.5}, "needs scenario='single-sample'"),
        ({"scenario": "single-sample", "label_frequency": 0}, "between 0 and 1"),
        ({"scenario": "single-sample", "label_frequency": 1e-9}, "no labelled positive"),
        ({"propensity": X[:, 0]}, "between 0 and 1"),
        ({"sizes": Sizes(target=0)}, "whole numbers"),
        ({"sizes": 100}, "sizes must be"),
        ({"prior": 50}, "strictly between"),
        ({"X": X[:12], "y": np.arange(12) % 2}, "too few rows"),
    ],
)
def test_a_task_that_cannot_work_says_why(options, message):
    with pytest.raises(ValueError, match=message):
        Task(**{"name": "t", "X": X, "y": Y} | options).draw(0)
