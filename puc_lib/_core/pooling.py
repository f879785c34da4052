"""Positives and unlabelled rows as one table with labels s, for the methods that model s."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from puc_lib._core.basis import Matrix, stack
from puc_lib._core.copies import hashes
from puc_lib._core.sampling import TUNING_ROWS, stream, subsample


@dataclass(frozen=True)
class Pool:
    """Positives (s = 1), then unlabelled rows (s = 0).

    If ``nested``, the unlabelled sample held the positives themselves, as a single sample does,
    and they are listed once. A row's twin would otherwise leak into its held-out score.
    """

    rows: Matrix
    s: np.ndarray
    nested: bool

    @property
    def overlap(self) -> float:
        """The share of the unlabelled sample that was the labelled rows."""
        return float(self.s.mean()) if self.nested else 0.0

    def hidden(self, prior: float) -> float:
        """The share of positives among the rows with s = 0."""
        return max((prior - self.overlap) / (1 - self.overlap), 1e-4)

    def prior(self, hidden: float) -> float:
        """The inverse of ``hidden``."""
        return self.overlap + (1 - self.overlap) * hidden

    def tuning(self, seed: int) -> tuple[Matrix, np.ndarray]:
        """The rows and s, cut down to at most ``TUNING_ROWS`` rows for each value of s."""
        rng = stream(seed, "tuning")
        parts = [subsample(np.flatnonzero(self.s == value), TUNING_ROWS, rng) for value in (1, 0)]
        index = np.concatenate(parts)
        return self.rows[index], self.s[index]


def pool(positives: Matrix, unlabelled: Matrix, prior: float = 1.0) -> Pool:
    """Pool the samples. They nest only if the prior leaves room for all the positives.

    Where rows take few values, independent samples share them by chance, and are left alone.
    """
    n_positives, nested = positives.shape[0], False
    if n_positives < prior * unlabelled.shape[0]:
        keys = pd.Series(hashes(positives))
        is_twin = _numbered(pd.Series(hashes(unlabelled))).isin(_numbered(keys))
        nested = bool(is_twin.sum() == n_positives and 2 * keys.nunique() > n_positives)
        unlabelled = unlabelled[~is_twin] if nested else unlabelled
    rows = stack([positives, unlabelled])
    return Pool(rows, (np.arange(rows.shape[0]) < n_positives).astype(float), nested)


def _numbered(hashes: pd.Series) -> pd.Index:
    """Each hash plus the number of equal ones before it, which tells repeats apart."""
    return pd.Index(hashes + hashes.groupby(hashes).cumcount().astype(np.uint64))
