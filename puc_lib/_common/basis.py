"""Basis functions phi, and the model g(x) = beta' phi(x) built on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from puc_lib._common.sampling import stream, subsample

Matrix = Any  # rows x columns: a numpy array or a SciPy CSR matrix

# Narrower kernels would underflow towards subnormal numbers, whose arithmetic is very slow.
_LOWEST_EXPONENT = -100.0


def row_blocks(n_rows: int, size: int = 2048) -> Iterator[slice]:
    """Slices that cover the rows, each small enough for its features to stay in cache."""
    for start in range(0, n_rows, size):
        yield slice(start, start + size)


def stack(parts: list[Matrix]) -> Matrix:
    """The rows of several matrices, sparse if any of them is."""
    if any(sparse.issparse(part) for part in parts):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def squared_distances(rows: Matrix, centres: Matrix) -> np.ndarray:
    """Squared Euclidean distance from each row to each centre."""
    if not sparse.issparse(rows) and not sparse.issparse(centres):
        origin = centres.mean(axis=0)  # keeps the digits of columns far from zero, such as dates
        rows = rows - origin
        centres = centres - origin
    norms = row_norms(rows, squared=True)[:, None] + row_norms(centres, squared=True)
    distances = safe_sparse_dot(rows, -2 * centres.T, dense_output=True)
    distances += norms
    distances[distances < 1e-13 * norms] = 0  # equal rows, up to rounding
    return distances


def median_distance(squared: np.ndarray) -> float:
    """The median distance between rows that differ, or 1 when none do."""
    apart = squared[squared > 0]
    return float(np.sqrt(np.median(apart, overwrite_input=True))) if apart.size else 1.0


def gaussian(squared: np.ndarray, bandwidth: float) -> np.ndarray:
    """The kernel exp(-distance^2 / (2 bandwidth^2)), from squared distances."""
    exponent = squared * (-0.5 / bandwidth**2)
    return np.exp(np.maximum(exponent, _LOWEST_EXPONENT, out=exponent), out=exponent)


@dataclass(frozen=True)
class GaussianBasis:
    """One Gaussian bump at each centre."""

    centres: Matrix
    bandwidth: float

    def __call__(self, rows: Matrix) -> np.ndarray:
        return gaussian(squared_distances(rows, self.centres), self.bandwidth)


@dataclass(frozen=True)
class LinearBasis:
    """The columns themselves, measured from an origin, and whether models have a free intercept."""

    origin: np.ndarray
    intercept: bool = True

    def __call__(self, rows: Matrix) -> Matrix:
        return rows - self.origin if self.origin.any() else rows


Basis = GaussianBasis | LinearBasis


@dataclass(frozen=True)
class Model:
    """The function coef' basis(x) + intercept, held at ``lowest`` or above.

    With a matrix of coefficients, each of its columns gives a column of values.
    """

    basis: Callable[[Matrix], Matrix]
    coef: np.ndarray
    intercept: float | np.ndarray = 0.0
    lowest: float = -np.inf

    def __call__(self, rows: Matrix) -> np.ndarray:
        blocks = row_blocks(rows.shape[0], 512)
        values = [self.basis(rows[block]) @ self.coef for block in blocks]
        return np.maximum(np.concatenate(values) + self.intercept, self.lowest)


def spacing(rows: Matrix, probes: Matrix, allowed: Any = True) -> np.ndarray:
    """The squared distance from each probe to the nearest allowed row that differs from it."""
    squared = squared_distances(rows, probes)
    return np.where((squared > 0) & allowed, squared, squared.max()).min(axis=0)


def no_overlap(source: Matrix, target: Matrix, seed: int) -> bool:
    """Whether every target row is further from the source than 95% of its rows are from each other.

    Each pair's distance is formed, so pass a subsample of a large table.
    """
    if source.shape[0] < 5:
        return False
    probes = subsample(source, 100, stream(seed, "probes"))
    usual = np.quantile(spacing(source, probes), 0.95)
    nearest = squared_distances(source, target).min(axis=0)
    if len(np.unique(nearest)) < 20:  # so few can all be far by chance: ask for five times as far
        usual *= 5**2
    return bool(nearest.min() > usual)
