from itertools import product

import numpy as np
import pytest

from puc_lib._common.basis import GaussianBasis
from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.selection import Grid, Workspace
from puc_lib.benchmark import load_task
from puc_lib.risks import pu_risk
from puc_studies.leads import draw, tuned_on_squared_loss


def test_tuning_on_the_squared_loss_agrees_with_a_plain_loop():
    rng = np.random.default_rng(0)
    P, U = rng.normal(1, size=(60, 1)), rng.normal(np.repeat([1, -1], 70))[:, None]
    grid = Grid(bandwidths=(0.1, 1, 10), ridges=(1e-4, 0.01, 1), n_centres=20)
    space = Workspace({"positives": P, "source": U}, grid, 0)
    held_P, held_U = space.held["positives"] > 0, space.held["source"] > 0

    def fit(P, U, width, ridge):
        phi = GaussianBasis(space.centres, width)
        H, r = phi(U).T @ phi(U) / len(U), phi(P).mean(0) - phi(U).mean(0)
        return lambda X: phi(X) @ np.linalg.solve(H + ridge * np.eye(20), r)

    def score(point):
        fits = [(fit(P[~p], U[~u], *point), p, u) for p, u in zip(held_P, held_U, strict=True)]
        return sum(pu_risk(g(P[p]), g(U[u]), 0.5) for g, p, u in fits)

    chosen = min(product(space.bandwidths, grid.ridges), key=score)
    model = tuned_on_squared_loss(pu_terms(0.5), space)
    assert model(U) == pytest.approx(fit(P, U, *chosen)(U))


@pytest.mark.parametrize(
    ("design", "positives", "negatives"),
    [("", 0.1, 0.1), ("swapped", 0.9, 0.9), ("uniform", 0.1, 0.4), ("swapped uniform", 0.9, 0.4)],
)
def test_a_design_has_its_share_of_low_digits_in_the_source(design, positives, negatives):
    task = load_task("digits-positive-only")
    low = {row.tobytes() for row in task.X[task.subclass]}
    trials = [draw(task.name, seed, design) for seed in range(10)]
    for name, share in (("positives", positives), ("negatives", negatives)):
        found = [row.tobytes() in low for trial in trials for row in getattr(trial, name)]
        assert np.mean(found) == pytest.approx(share, abs=0.06)
