"""The study of gains measures the library's own classifiers, under a true covariate shift."""

import numpy as np
import pytest
from scipy.special import expit

from puc_lib import PUcClassifier, PUClassifier
from puc_lib._paper.selection import Grid
from puc_lib.benchmark import Sizes, Task
from puc_studies import gains, tilts


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 2))
    y = X[:, 1] > X[:, 0] ** 2 - 0.7
    in_source = rng.random(len(X)) < expit(-2 * X[:, 0])
    return Task("bend", X, y, in_source=in_source, sizes=Sizes(60, 0, 120, 80, 1000)).draw(3)


@pytest.fixture(scope="module")
def rows(trial):
    return {row["model"]: row for row in gains.compare(trial, gains.MODELS)}


@pytest.mark.parametrize("model", gains.MODELS)
def test_sharing_work_changes_no_error(trial, rows, model):
    basis, n_centres = gains.MODELS[model]
    for column, kind in {"pu": PUClassifier, "puc": PUcClassifier}.items():
        alone = kind(trial.prior, basis=basis, n_centres=n_centres, random_state=trial.seed)
        alone.fit(*trial.pu_data(), X_target=trial.target)
        assert rows[model][column] == round(trial.error(alone.decision_function(trial.test)), 4)


def test_the_control_is_the_best_of_one_fit_for_each_ridge(trial, rows):
    X, s = trial.pu_data()
    fits = [
        PUClassifier(trial.prior, basis="linear", ridges=[ridge]).fit(X, s)
        for ridge in reversed(Grid().ridges)
    ]
    chosen = min(
        fits, key=lambda fit: np.sum(fit.predict(trial.target) != (trial.target_labels > 0))
    )
    assert rows["line"]["pu_best"] == round(trial.error(chosen.decision_function(trial.test)), 4)


def test_a_tilt_moves_the_rows_and_keeps_the_posterior(monkeypatch):
    rng = np.random.default_rng(0)
    z = rng.normal(size=60_000)
    y = rng.random(len(z)) < expit(z)
    monkeypatch.setattr(tilts, "balanced_table", lambda name: (z[:, None], y, z))
    for end, sign in tilts.ENDS.items():
        trial = tilts.tilted_trial("line", end, seed=0, rows=10_000)
        assert sign * (trial.target.mean() - trial.unlabelled.mean()) > 1
        assert trial.prior == pytest.approx(expit(trial.unlabelled).mean(), abs=0.01)
        assert trial.target_prior == pytest.approx(expit(trial.target).mean(), abs=0.01)
