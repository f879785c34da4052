"""The least-squares classifiers keep a group's rows in one fold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import puc_lib
from puc_lib._paper.ratio import RatioSearch
from puc_lib._paper.selection import Grid, Workspace
from tests.paper import oracle
from tests.samples import population, two_normals

X, y = two_normals(gap=2)
T, _ = population(gap=2)


@pytest.mark.parametrize("n_groups", [1, 3, 40])
def test_a_group_is_in_one_fold_whichever_sample_its_rows_are_in(n_groups):
    groups = np.arange(len(y)) % n_groups
    members = {"positives": y == 1, "source": y == 0}
    rows, named = ({k: values[at] for k, at in members.items()} for values in (X, groups))
    space = Workspace(rows | {"target": T}, Grid(n_centres=10), 0, named)
    for fold in range(5):
        held, train = (
            {group for name in members for group in named[name][shares[name][fold] > 0]}
            for shares in (space.held, space.train)
        )
        assert held and (n_groups == 1 or not held & train)
    scores, weights = oracle.ratio_scores(space, 0.5), oracle.weights(space, 0.5)
    search = RatioSearch(space, [0.5])
    assert_allclose(search.scores[0], scores, atol=1e-6)
    assert_allclose(search.weights(0.5, "source"), weights["U"], atol=1e-9)


@pytest.mark.parametrize("name", ["PU", "PUc", "PUcTe", "FixedNegative", "PN", "PNc"])
def test_groups_keep_copies_from_flattering_the_held_out_risk(name):
    noise, copies = np.random.default_rng(0).normal(size=(60, 5)), np.repeat(np.arange(60), 5)
    model = getattr(puc_lib, f"{name}Classifier")(0.5, bandwidths=[0.05], ridges=[1e-3])
    model.set_params(random_state=0)
    leaky, grouped = (
        model.fit(noise[copies], copies % 2, X_target=noise, groups=groups)
        .cv_results_["risk"]
        .min()
        for groups in (None, copies)
    )
    assert grouped > leaky + 0.1
