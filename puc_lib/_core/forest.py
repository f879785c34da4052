"""Bagged extra trees (Geurts et al. 2006) for the log-odds of a 0/1 label s."""

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.tree import ExtraTreeRegressor

from puc_lib._core.basis import Matrix
from puc_lib._core.sampling import stream

N_TREES = 100
_TREE_ROWS = 20_000  # each tree draws at most this many rows, which bounds its size


class Forest:
    """Each tree sees rows drawn with the given chances, so its cost has a bound."""

    def __init__(
        self, rows: Matrix, s: np.ndarray, seed: int, chances: np.ndarray | None = None
    ) -> None:
        self.share = s.mean()
        rng, rows = stream(seed, "trees"), _single(rows)
        self.draws = rng.choice(len(s), (N_TREES, min(len(s), _TREE_ROWS)), p=chances)
        n_features = max(1, min(rows.shape[1], round(1.5 * np.sqrt(rows.shape[1]))))
        self.trees = []
        for drawn, state in zip(self.draws, rng.integers(2**31, size=N_TREES), strict=True):
            index, counts = np.unique(drawn, return_counts=True)
            tree = ExtraTreeRegressor(
                min_samples_leaf=2, max_features=n_features, random_state=state
            )
            self.trees.append(tree.fit(rows[index], s[index], sample_weight=counts))

    def __call__(self, rows: Matrix) -> np.ndarray:
        return _log_odds(self._votes(rows).mean(axis=0))

    def left_out(self, rows: Matrix) -> np.ndarray:
        """At each training row, the score of the trees that did not draw it."""
        votes = self._votes(rows)
        unseen = np.ones_like(votes)
        np.put_along_axis(unseen, self.draws, 0, axis=1)
        return _log_odds((votes * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1))

    def _votes(self, rows: Matrix) -> np.ndarray:
        rows = _single(rows)
        return np.array([tree.predict(rows, check_input=False) for tree in self.trees])


def _single(rows: Matrix) -> Matrix:
    """The rows in the single precision that trees work in."""
    if not sparse.issparse(rows):
        return rows.astype(np.float32, order="C")
    parts = (
        rows.data.astype(np.float32),
        rows.indices.astype(np.int32),
        rows.indptr.astype(np.int32),
    )
    return sparse.csr_array(parts, rows.shape)


def _log_odds(votes: np.ndarray) -> np.ndarray:
    return logit(0.02 + 0.96 * votes)
