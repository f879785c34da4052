"""The blend's members that are made of trees: extra trees and a booster, both for the label s."""

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier

from puc_lib._common.basis import Matrix
from puc_lib._common.scaling import dense, varying_columns
from puc_lib._practice.default.held_out import Scorer, Training

N_FOLDS = 4
N_TREES = 16  # in the forest of each fold
N_ROUNDS = 40  # of the booster of each fold, on a small table
_SMALL = 500  # rows with the rarer label, beyond which the booster grows with their cube root
_LARGEST = 3  # times its small size; a larger booster makes a million rows take minutes
_BINS = 128
_BOOSTED_COLUMNS = 40  # a booster needs dense columns, and its time grows with their number


class Forest:
    """Extra trees (Geurts et al. 2006). Their votes are drawn a little towards the mean label."""

    def __init__(self, training: Training, seed: int) -> None:
        rows, s, weights, _ = training
        n_rows, n_columns = rows.shape
        trees = ExtraTreesRegressor(
            N_TREES,
            min_samples_leaf=max(2, round(np.sqrt(n_rows) / 12)),
            max_features=min(n_columns, round(1.5 * np.sqrt(n_columns))),
            random_state=seed,
        )
        self.trees = trees.fit(_single(rows), s, weights)
        self.share = np.average(s, weights=weights)

    def __call__(self, rows: Matrix) -> np.ndarray:
        return logit(0.95 * self.trees.predict(_single(rows)) + 0.05 * self.share)


class Booster:
    """Boosted trees. Of many columns they get those that a forest on the same folds used most."""

    def __init__(self, training: Training, seed: int, forest: Scorer) -> None:
        rows, s, weights, _ = training
        columns = varying_columns(rows)
        if isinstance(forest, Forest) and len(columns) > _BOOSTED_COLUMNS:
            use = forest.trees.feature_importances_[columns].round(9)
            columns = columns[np.argsort(-use, kind="stable")]
        self.columns = columns[:_BOOSTED_COLUMNS]
        n_rarer = min(s.sum(), len(s) - s.sum())
        size = np.clip((n_rarer / _SMALL) ** (1 / 3), 1, _LARGEST)
        trees = HistGradientBoostingClassifier(
            learning_rate=0.12,
            max_iter=round(N_ROUNDS * size),
            max_leaf_nodes=round(8 * size),
            max_depth=round(4 * size),
            min_samples_leaf=10,
            l2_regularization=3,
            max_features=0.5,
            max_bins=_BINS,
            early_stopping=False,
            random_state=seed,
        )
        values = dense(rows[:, self.columns])
        self.edges = [_edges(column) for column in values.T]
        self.trees = trees.fit(self._binned(values), s, weights)

    def __call__(self, rows: Matrix) -> np.ndarray:
        return self.trees.decision_function(self._binned(dense(rows[:, self.columns])))

    def _binned(self, values: np.ndarray) -> np.ndarray:
        pairs = zip(self.edges, values.T, strict=True)
        return np.column_stack([np.searchsorted(edges, column) for edges, column in pairs])


def _edges(column: np.ndarray) -> np.ndarray:
    """Cuts between neighbouring values. The booster's own take very long if rows have weights."""
    values, counts = np.unique(column, return_counts=True)
    if len(values) > _BINS:
        ranks = np.arange(1, _BINS) * len(column) // _BINS
        cuts = np.unique(np.minimum(np.searchsorted(counts.cumsum(), ranks), len(values) - 2))
        return (values[cuts] + values[cuts + 1]) / 2
    return (values[:-1] + values[1:]) / 2


def _single(rows: Matrix) -> Matrix:
    """The rows in the single precision, and with the short indices, that a forest works in."""
    if not sparse.issparse(rows):
        return rows.astype(np.float32)
    indices = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return sparse.csr_array((rows.data.astype(np.float32), *indices), rows.shape)
