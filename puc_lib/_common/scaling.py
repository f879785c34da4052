"""Putting columns on a common scale, without filling in a sparse matrix."""

import numpy as np
from scipy import sparse

from puc_lib._common.basis import Matrix


def rescale(rows: Matrix, factors: np.ndarray) -> Matrix:
    """Each column times its factor."""
    return rows @ sparse.diags_array(factors) if sparse.issparse(rows) else rows * factors


def column_scales(rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """One over each column's standard deviation, and over its range. Zero for a constant one."""
    if sparse.issparse(rows):
        span = (rows.max(axis=0) - rows.min(axis=0)).toarray().ravel()
        spread = np.sqrt(np.maximum(rows.power(2).mean(axis=0) - rows.mean(axis=0) ** 2, 0))
    else:
        span = np.ptp(rows, axis=0)
        spread = rows.std(axis=0)
    varies = (span > 0) & (spread > 0)
    by_spread = varies / np.where(varies, spread, 1)
    by_range = varies / np.where(varies, span, 1)
    return by_spread, by_range


def varying_columns(rows: Matrix) -> np.ndarray:
    """The numbers of the columns that are not constant, or of the first if all are."""
    varies = np.flatnonzero(column_scales(rows)[1])
    return varies if len(varies) else np.zeros(1, int)


def dense(rows: Matrix) -> np.ndarray:
    """The rows as a plain array. Use it on a few columns only, since it fills in the zeros."""
    return rows.toarray() if sparse.issparse(rows) else rows


class Squash:
    """arcsinh of each scaled column: nearly linear in its bulk, and logarithmic in its tails."""

    def __init__(self, rows: Matrix) -> None:
        """Scale by the middle 80% of a column, or by its spread if that is all one value."""
        self.factors = column_scales(rows)[0] / 3
        if not sparse.issparse(rows):
            low, self.origin, high = np.quantile(rows, [0.1, 0.5, 0.9], axis=0)
            np.divide(1, high - low, out=self.factors, where=high > low)

    def __call__(self, rows: Matrix) -> Matrix:
        if sparse.issparse(rows):
            return rescale(rows, self.factors).arcsinh()
        scaled = rows - self.origin
        scaled *= self.factors
        return np.arcsinh(scaled, out=scaled)
