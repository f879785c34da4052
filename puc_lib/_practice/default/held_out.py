"""The held-out scores of a learner: each row scored by models that never saw it or its copies."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from puc_lib._common.basis import Matrix
from puc_lib._common.inputs import shape_of, take_rows
from puc_lib._practice.default.folds import Entries
from puc_lib._practice.default.link import Link
from puc_lib._practice.prior.interval import PriorInterval, prior_from_scores
from puc_lib._practice.prior.mixture import Scores

Scorer = Callable[[Any], np.ndarray]
Learner = Callable[[np.ndarray, int], Scorer]  # takes the training rows' numbers, and the fold
_thread_pools = cache(ThreadpoolController)


class HeldOut:
    """A learner of the label s, fitted without a prior. Calling it scores new rows.

    Scores rise with P(s = 1 | x), and are near zero where that is half its ``ceiling``.
    """

    table: Entries
    ceiling: float
    importance: Any = 1.0  # of each entry, to calibrate for a target

    def __call__(self, rows: Any) -> np.ndarray:
        raise NotImplementedError

    def _keep(self, entry_scores: np.ndarray, rows: Any) -> None:
        """Store the scores of the table's entries, and from them those of the given rows."""
        self.entry_scores = entry_scores
        self.scores = entry_scores[self.table.entry_of]
        # A row without weight was never learnt from, so the model itself scores it.
        unused = np.flatnonzero(self.table.entry_of < 0)
        if len(unused):
            self.scores[unused] = self(take_rows(rows, unused))

    @property
    def groups(self) -> np.ndarray:
        """For each given row, a number that it shares with its group and its copies."""
        return self.table.groups[self.table.entry_of]

    def prior_interval(self, checked: np.ndarray | None = None) -> PriorInterval:
        """What the scores say of the prior. ``checked`` has 1, 0 or NaN for each given row."""
        table = self.table
        rows = Scores(self.entry_scores, table.weights, table.groups)
        checked = None if checked is None else table.gather(checked)
        return prior_from_scores(rows, table.s == 1, table.design, checked)

    def link(self, prior: float) -> Link:
        """The map from scores to the log-odds of a positive."""
        weights = self.table.weights * self.importance
        return Link(self.entry_scores, self.table.s, self.table.design, prior, weights)


class Training(NamedTuple):
    """The rows that a member learns from."""

    rows: Matrix
    s: np.ndarray
    weights: np.ndarray
    fold_keys: np.ndarray

    def part(self, kept: np.ndarray) -> "Training":
        return Training(self.rows[kept], self.s[kept], self.weights[kept], self.fold_keys[kept])


class FoldModels:
    """One model for each fold, fitted to the other folds."""

    def __init__(
        self, learn: Learner, s: np.ndarray, keys: np.ndarray, n_folds: int, n_jobs: int | None
    ) -> None:
        def without(fold: int) -> Scorer:
            train = np.flatnonzero(keys % n_folds != fold)
            has_both_labels = 0 < s[train].sum() < len(train)
            return learn(train, fold) if has_both_labels else _no_opinion

        self.models = in_threads(without, range(n_folds), n_jobs)

    def __call__(self, rows: Any, fold_keys: np.ndarray | None = None) -> np.ndarray:
        """The models' mean score or, given the rows' fold keys, each row's held-out score."""
        if fold_keys is None:
            return np.mean([model(rows) for model in self.models], axis=0)
        scores = np.empty(len(fold_keys))
        for fold, model in enumerate(self.models):
            held = np.flatnonzero(fold_keys % len(self.models) == fold)
            if len(held):
                scores[held] = model(take_rows(rows, held))
        return scores


def _no_opinion(rows: Any) -> np.ndarray:
    """Stands in for a model whose training rows all have one label."""
    return np.zeros(shape_of(rows)[0])


def in_threads(function: Callable[[Any], Any], items: Iterable, n_jobs: int | None) -> list:
    """Map over threads. Each call gets one OpenMP thread, so ``n_jobs`` changes no result."""

    def alone(item: Any) -> Any:
        with _thread_pools().limit(limits=1, user_api="openmp"):
            return function(item)

    return Parallel(n_jobs, require="sharedmem")(delayed(alone)(item) for item in items)


def label_ceiling(chances: np.ndarray, s: np.ndarray, weights: np.ndarray) -> float:
    """A guess at the label frequency, from held-out chances of a label.

    A sure positive has a label with chance c, so the labelled rows' upper quartile is near c where
    the classes separate. Scores are calibrated later, so the guess need only be rough.
    """
    share = np.average(s, weights=weights)
    lowest = 1.5 * share / (1 + share / 2)  # leaves room for a model that is not constant
    upper_quartile = min(np.quantile(chances[s == 1], 0.75), 0.95)
    return float(max(upper_quartile, lowest))
