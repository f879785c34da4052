"""A default PUc fit against one plain solve for each grid point.

An optional argument names the table, so that runs with two sets of BLAS routines can both be kept.
"""

import sys

import numpy as np

from benchmarks.common import report, simulate, timed
from puc_lib import PUcClassifier
from puc_lib._paper import plain
from puc_lib._paper.selection import Grid, Workspace
from tests.paper import oracle


def compare(columns: int) -> dict[str, str]:
    X, y, target = simulate((300, 700, 700), columns)
    space = Workspace({"positives": X[y], "source": X[~y], "target": target}, Grid(), 0)
    model = PUcClassifier(0.5, random_state=0)
    given = oracle.rows_of(space), 0.5, space.centres, oracle.folds_of(space)
    fast = slow = np.inf
    for _ in range(3):  # in turns, so that a slow spell of the machine favours neither
        fast = min(fast, timed(lambda: model.fit(X, y, X_target=target), repeats=2)[0])
        seconds, g = timed(plain.puc, *given)
        slow = min(slow, seconds)
    gap = np.abs(g(target) - model.decision_function(target)).max()
    return {
        "Columns": str(columns),
        "Plain (s)": f"{slow:.2f}",
        "Ours (s)": f"{fast:.3f}",
        "Times faster": f"{slow / fast:.1f}",
        "Largest gap in a score": f"{gap:.0e}",
    }


if __name__ == "__main__":
    name = "-".join(["solver", *sys.argv[1:]])
    report(name, [compare(columns) for columns in (2, 100, 784)])
