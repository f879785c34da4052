import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from puc_lib import PULogisticRegression
from puc_lib._common import copies
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import Design
from puc_lib._practice.default import blend, smooth
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.default.folds import tabulate
from puc_lib._practice.default.held_out import Training
from puc_lib._practice.default.link import Link
from puc_lib._slides import likelihood
from tests.samples import two_normals


def samples(X, s, scenario="single-sample", groups=None):
    return Samples(X, s, None, scenario, 0, groups=groups)


def test_one_newton_step_is_close_to_refitting_without_the_fold(monkeypatch):
    monkeypatch.setattr(smooth, "RIDGES", (0.3,))
    X, s = two_normals(gap=2, columns=10)
    s, fold_keys = 1.0 * s, np.arange(len(s))
    member, scores = smooth.fit_linear(Training(X, s, np.ones(len(s)), fold_keys), 0.5, np.ones(10))
    design, exact = np.column_stack([np.ones(len(s)), X]), np.empty(len(s))
    for fold in range(smooth.N_FOLDS):
        rest = fold_keys % smooth.N_FOLDS != fold
        ridge = 0.3 * X.var(axis=0).sum() / rest.sum()
        problem = likelihood.Likelihood(design[rest], s[rest], ridge, np.ones(rest.sum()))
        exact[~rest] = design[~rest] @ problem.solve(0.5).coef
    assert np.abs(scores - exact).mean() < np.abs(member(X) - exact).mean() / 3
    assert_allclose(member(X, fold_keys), scores)


@pytest.mark.parametrize("repeats", [1, 3])
def test_held_out_scores_find_nothing_in_noise(repeats):
    X, s = two_normals(200, 400, gap=0, columns=10)
    scores = Blend(samples(X.repeat(repeats, axis=0), s.repeat(repeats))).scores
    assert roc_auc_score(s, scores[::repeats]) == pytest.approx(0.5, abs=0.08)


def test_the_link_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=20_000)
    chances = expit(2 * scores - 1)
    s = 1.0 * (rng.random(len(scores)) < 0.4 * chances)
    link = Link(scores, s, Design.of(s, "single-sample"), s.mean() / 0.4, np.ones(len(s)))
    assert np.abs(expit(link(scores)) - chances).max() < 0.05


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_copies_and_groups_share_a_fold_key(kind):
    X, s = two_normals(columns=5)
    X[1], groups = X[100], np.arange(len(s)) // 2
    table = tabulate(samples(kind(X), s, groups=groups))
    fold_keys = table.row_keys
    assert_array_equal(fold_keys[::2], fold_keys[1::2])
    assert fold_keys[0] == fold_keys[101] and len(set(fold_keys)) == len(s) / 2 - 1


def test_unrelated_rows_are_left_apart_and_dealt_evenly():
    X, s = two_normals(columns=2)
    table = tabulate(samples(X, s))
    assert len(set(table.groups)) == len(s)
    assert_array_equal(np.bincount(table.fold_keys % 4, table.s), 15)


@pytest.mark.parametrize("patch_rows", [2000, 100])
def test_near_copies_are_found(patch_rows, monkeypatch):
    monkeypatch.setattr(copies, "_PATCH_ROWS", patch_rows)
    X, s = two_normals(200, 400, columns=8)
    rows = X.repeat(2, axis=0) + np.random.default_rng(1).normal(0, 0.02, (1200, 8))
    table = tabulate(samples(rows, s.repeat(2)))
    groups = table.groups[table.entry_of]
    assert np.mean(groups[::2] == groups[1::2]) > 0.95 and len(set(groups)) > 500


def test_rows_equal_by_chance_are_separate_unless_the_table_was_repeated():
    X, s = two_normals(gap=1)
    X = 1.0 * (X > 0)
    for repeats in (1, 2):
        table = tabulate(samples(np.tile(X, (repeats, 1)), np.tile(s, repeats)))
        assert len(set(table.groups)) == len(s)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.filterwarnings("ignore:There are too few")
def test_positives_inside_the_unlabelled_sample_are_listed_once(kind):
    rows = np.random.default_rng(0).normal(size=(10, 3))
    unlabelled = rows[[5, 0, 1, 6, 1, 2, 7, 8]]
    X, s = kind(np.concatenate([rows[:3], unlabelled])), np.arange(11) < 3
    assert tabulate(samples(X, s, scenario="case-control")).design == Design("single-sample", 3 / 8)
    nested = PULogisticRegression(0.5, ridge=0.1).fit(X, s)
    once = PULogisticRegression(0.5, ridge=0.1, scenario="single-sample")
    once.fit(kind(rows[[0, 1, 2, 5, 6, 1, 7, 8]]), np.arange(8) < 3)
    assert_allclose(nested.coef_, once.coef_, atol=1e-6)


@pytest.mark.parametrize("margin", [lambda X: X[:, 0], lambda X: X[:, 0] * X[:, 1]])
def test_a_large_table_loses_members_and_no_accuracy(margin, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    truth = rng.random(len(X)) < expit(3 * margin(X))
    s = truth & (rng.random(len(X)) < 0.5)
    monkeypatch.setattr(blend, "OTHER_ROWS", 1500)
    whole = Blend(samples(X, s))
    monkeypatch.setattr(blend, "_LARGE", 3000)
    slim = Blend(samples(X, s))
    assert set(slim.members) < set(whole.members)
    assert roc_auc_score(truth, slim.scores) > roc_auc_score(truth, whole.scores) - 0.002
