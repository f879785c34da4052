"""The least-squares classifiers, given weights or groups."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import puc_lib
from puc_lib._core.kernel import workspace
from puc_lib._core.kernel.workspace import Grid, Workspace
from tests.samples import population, two_normals

NAMES = ("PU", "PUc", "PUcTe", "FixedNegative", "PN", "PNc")
X, y = two_normals(gap=2)
T, _ = population(gap=2)
COUNTS = np.random.default_rng(0).integers(0, 4, len(y))


def fit(name, X=X, y=y, target=T, settings=None, **per_row):
    model = getattr(puc_lib, f"{name}Classifier")(n_centres=20, random_state=0)
    model.set_params(prior=None if name.startswith("PN") else 0.4, ridges=(0.003, 0.03, 0.3))
    model.set_params(**{"bandwidths": (0.3, 1, 3)} | (settings or {}))
    return model.fit(X, y, X_target=target, **per_row)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("basis", ["gaussian", "linear"])
def test_integer_weights_are_repeated_rows_whose_copies_share_a_fold(name, basis):
    rows, settings = np.arange(len(y)), {"basis": basis}
    copies = np.repeat(rows, COUNTS)
    weighted = fit(name, settings=settings, sample_weight=COUNTS, groups=rows)
    repeated = fit(name, X[copies], y[copies], settings=settings, groups=copies)
    assert_allclose(weighted.cv_results_["risk"], repeated.cv_results_["risk"], atol=1e-7)
    assert_allclose(weighted.decision_function(T), repeated.decision_function(T), atol=1e-7)


@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
@pytest.mark.parametrize("tuning_rows", [2000, 50])
def test_at_one_grid_point_weights_are_repeated_rows(scenario, tuning_rows, monkeypatch):
    monkeypatch.setattr(workspace, "TUNING_ROWS", tuning_rows)
    monkeypatch.setattr(workspace, "median_distance", lambda *_: 2.0)  # it depends on the cut
    point = {"alphas": [0.5], "bandwidths": [1], "ridges": [0.01], "scenario": scenario}
    weighted = fit("PUc", settings=point, sample_weight=COUNTS)
    repeated = fit("PUc", np.repeat(X, COUNTS, axis=0), np.repeat(y, COUNTS), settings=point)
    assert_allclose(weighted.decision_function(T), repeated.decision_function(T), atol=1e-9)


@pytest.mark.parametrize("name", NAMES)
def test_weights_of_one_change_nothing(name):
    plain, ones = (fit(name, settings={"prior": 0.4}, sample_weight=w) for w in (None, y * 0 + 1))
    assert_array_equal(plain.decision_function(T), ones.decision_function(T))


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_source_centres_are_drawn_by_weight(kind):
    weights = np.where(X[:, 1] > 0, 1, 1e-9)
    model = fit("PU", kind(X), target=None, sample_weight=weights)
    assert model.centres_[:, [1]].min() > 0


@pytest.mark.parametrize("n_groups", [1, 3, 40])
def test_a_group_is_in_one_fold_whichever_sample_its_rows_are_in(n_groups):
    groups = np.arange(len(y)) % n_groups
    members = {"positives": y == 1, "source": y == 0}
    rows, named = ({k: values[at] for k, at in members.items()} for values in (X, groups))
    space = Workspace(rows, Grid(), 0, groups=named)
    for fold in range(5):
        held, train = (
            {group for name in members for group in named[name][shares[name][fold] > 0]}
            for shares in (space.held, space.train)
        )
        assert held and (n_groups == 1 or not held & train)
    assert np.isfinite(fit("PUc", groups=groups).decision_function(T)).all()


def test_groups_keep_copies_from_flattering_the_held_out_risk():
    noise = np.random.default_rng(0).normal(size=(80, 2))
    copies = np.repeat(np.arange(80), 5)
    narrow = {"bandwidths": [0.05], "n_centres": 400}
    leaky, grouped = (
        fit("PN", noise[copies], copies % 2, None, narrow, groups=groups).cv_results_["risk"].min()
        for groups in (None, copies)
    )
    assert leaky < 0.15 and grouped > 0.35
