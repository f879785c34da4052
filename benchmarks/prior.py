"""KM2 against the same bisection with a general QP solver, CVXOPT."""

from unittest.mock import patch

import numpy as np
from cvxopt import matrix, solvers, spdiag

from benchmarks.common import report, simulate, timed
from puc_lib._paper.kernel_mean import km_prior


def general_projection(kernel: np.ndarray, point: np.ndarray, start: np.ndarray) -> np.ndarray:
    n = len(point)
    objective = matrix(kernel), matrix(-kernel @ point)
    simplex = spdiag([-1.0] * n), matrix(0.0, (n, 1)), matrix(1.0, (1, n)), matrix(1.0)
    # At its default tolerances CVXOPT overstates the small distance behind KM2's threshold.
    options = {"show_progress": False, "abstol": 1e-11, "reltol": 1e-11, "feastol": 1e-9}
    return np.ravel(solvers.qp(*objective, *simplex, options=options)["x"])


def compare(columns: int) -> dict[str, str]:
    X, y, _ = simulate((300, 700, 1), columns)
    ours, estimate = timed(km_prior, X[y], X[~y], "km2", repeats=3)
    with patch("puc_lib._paper.kernel_mean.nearest_in_hull", general_projection):
        general, theirs = timed(km_prior, X[y], X[~y], "km2")
    return {
        "Columns": str(columns),
        "CVXOPT (s)": f"{general:.2f}",
        "Ours (s)": f"{ours:.3f}",
        "Times faster": f"{general / ours:.1f}",
        "CVXOPT's prior": f"{theirs:.3f}",
        "Our prior": f"{estimate:.3f}",
    }


if __name__ == "__main__":
    report("prior", [compare(columns) for columns in (2, 20, 100)])
