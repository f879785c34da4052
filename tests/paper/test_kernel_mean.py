from unittest.mock import patch

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from puc_lib._paper.kernel_mean import STEP, embed, km_prior, nearest_in_hull
from tests.samples import two_normals


def plain_projection(kernel, point, start):
    """Non-negative least squares, with a heavy row that makes the weights sum to one."""
    values, vectors = np.linalg.eigh(kernel)
    root = (vectors * np.sqrt(np.maximum(values, 0))).T
    system = np.vstack([root, np.full(len(point), 1e3)])
    return lsq_linear(system, np.r_[root @ point, 1e3], (0, np.inf), "bvls", 1e-14, max_iter=9999).x


def samples(columns, repeats=1):
    X, y = two_normals(50 // repeats, 100 // repeats, gap=3, columns=columns)
    return np.repeat(X[y == 1], repeats, axis=0), np.repeat(X[y == 0], repeats, axis=0)


@pytest.mark.parametrize("parts", [samples(1), samples(2, repeats=5), samples(20)])
def test_distances_and_priors_equal_a_plain_solver(parts):
    kernel, p, u = embed(*parts)
    for t in (1.5, 3, 8):
        point = t * u + (1 - t) * p
        ours, theirs = (solve(kernel, point, u) for solve in (nearest_in_hull, plain_projection))
        assert ours.min() >= 0 and ours.sum() == pytest.approx(1)
        squared = [(v - point) @ kernel @ (v - point) for v in (ours, theirs)]
        assert squared[0] == pytest.approx(squared[1], rel=3e-3, abs=1e-6)
    for method in ("km1", "km2"):
        with patch("puc_lib._paper.kernel_mean.nearest_in_hull", wraps=plain_projection) as solver:
            plain = km_prior(*parts, method)
        assert solver.called
        assert abs(1 / (1 - km_prior(*parts, method)) - 1 / (1 - plain)) <= STEP


def test_km1_takes_km2s_threshold_when_its_own_is_near_the_steepest_slope():
    X, y = two_normals(30, 200, gap=0.5)
    kernel, p, u = embed(X[y == 1], X[y == 0])
    assert 1 / np.sqrt(30) > 0.9 * np.sqrt((u - p) @ kernel @ (u - p))
    assert km_prior(X[y == 1], X[y == 0], "km1") == km_prior(X[y == 1], X[y == 0], "km2")


def test_km1_keeps_its_own_threshold_when_the_samples_are_far_apart():
    X, y = two_normals(200, 400, gap=4, columns=2)
    first, second = (km_prior(X[y == 1], X[y == 0], method) for method in ("km1", "km2"))
    assert first != second
