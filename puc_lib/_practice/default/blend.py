"""The default learner of the label s: a blend of kernels, a linear model, a booster and a forest.

It needs no prior. The trees come first, and their held-out scores give a rough label frequency,
the ceiling. The smooth members and the blend then model P(s = 1 | x) = ceiling sigm(g(x)).
"""

import numpy as np
from scipy.special import expit

from puc_lib._common.basis import Matrix, row_blocks, stack
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample
from puc_lib._common.scaling import Squash, column_scales
from puc_lib._practice.default import trees
from puc_lib._practice.default.folds import Entries, tabulate
from puc_lib._practice.default.held_out import (
    FoldModels,
    HeldOut,
    Training,
    in_threads,
    label_ceiling,
)
from puc_lib._practice.default.link import combine
from puc_lib._practice.default.smooth import Member, fit_kernel, fit_linear
from puc_lib._slides.likelihood import log_likelihood

N_CENTRES = 200
# The most rows with each label that the booster, and the other members, learn from.
BOOSTER_ROWS = 60_000
OTHER_ROWS = 15_000
_PULL = 10.0  # the penalty that draws the blend towards equal shares
_LEAST_WEIGHT = 0.001  # every member keeps a say, so that the trees' ties are broken
_LARGE = 200_000  # rows, beyond which scoring them takes longer than fitting the members
_SLIGHT = 1e-4  # a gain in the mean log-likelihood that is not worth scoring a large table for


class Blend(HeldOut):
    """g(x), as a weighted sum of the members' scores. With ``ceiling=1`` it is the log-odds of s.

    The target shares in placing the kernels and in scaling the columns.
    """

    def __init__(
        self, samples: Samples, ceiling: float | None = None, n_jobs: int | None = None
    ) -> None:
        rows = samples.rows
        rng = stream(samples.seed, "blend")
        self.n_jobs = n_jobs
        self.table = table = tabulate(samples)
        few, few_weights = _thinned(table, OTHER_ROWS, rng)
        many, many_weights = _thinned(table, BOOSTER_ROWS, rng)
        pooled = rows[subsample(table.take[few], 2 * TUNING_ROWS, rng)]
        if samples.target is not None:
            pooled = stack([pooled, subsample(samples.target, TUNING_ROWS, rng)])
        self.squash = Squash(pooled)
        small = self._training(rows, few, few_weights)
        large = self._training(rows, many, many_weights)

        self.members: dict[str, Member] = dict(_fit_trees(small, large, rng, n_jobs))
        of_trees = self.columns(rows[table.take[few]], small.fold_keys)
        if ceiling is None:
            ceiling = label_ceiling(expit(of_trees.mean(axis=1)), small.s, small.weights)
        self.ceiling = ceiling
        pooled = self.squash(pooled)
        centres = subsample(pooled, N_CENTRES, rng)
        by_range = column_scales(pooled)[1]
        self.members["linear"], of_line = fit_linear(small, ceiling, by_range)
        self.members["kernels"], of_kernels = fit_kernel(small, ceiling, centres, by_range)

        columns = np.column_stack([of_trees, of_line, of_kernels])
        self.intercept, self.weights = member_weights(columns, small.s, ceiling, small.weights)
        if len(table.s) > _LARGE:
            self._drop_slight_members(columns, small)
        if len(few) < len(table.s):
            columns = self.columns(rows[table.take], table.fold_keys)
        self._keep(self.intercept + columns @ self.weights, rows)

    def _training(self, rows: Matrix, entries: np.ndarray, weights: np.ndarray) -> Training:
        table = self.table
        squashed = self.squash(rows[table.take[entries]])
        return Training(squashed, table.s[entries], weights, table.fold_keys[entries])

    def _drop_slight_members(self, columns: np.ndarray, training: Training) -> None:
        """Try the blend without each slow member. The linear one is quick, and it breaks ties."""
        names = np.array(list(self.members))
        kept = np.ones(len(names), bool)

        def fit(kept: np.ndarray) -> float:
            self.intercept, self.weights = member_weights(
                columns[:, kept], training.s, self.ceiling, training.weights
            )
            scores = self.intercept + columns[:, kept] @ self.weights
            by_row = log_likelihood(scores, training.s, self.ceiling)
            return np.average(by_row, weights=training.weights)

        least = fit(kept) - _SLIGHT
        for slow in ("forest", "kernels", "booster"):
            if fit(kept & (names != slow)) >= least:
                kept &= names != slow
        fit(kept)
        self.members = {name: self.members[name] for name in names[kept].tolist()}

    def __call__(self, rows: Matrix, fold_keys: np.ndarray | None = None) -> np.ndarray:
        return self.intercept + self.columns(rows, fold_keys) @ self.weights

    def columns(self, rows: Matrix, fold_keys: np.ndarray | None = None) -> np.ndarray:
        """Each member's scores, which are held out if the rows' fold keys are given."""

        def score(block: slice) -> np.ndarray:
            squashed = self.squash(rows[block])
            keys = None if fold_keys is None else fold_keys[block]
            return np.column_stack([member(squashed, keys) for member in self.members.values()])

        blocks = row_blocks(rows.shape[0], 2**15)
        return np.concatenate(in_threads(score, blocks, self.n_jobs))


def member_weights(
    columns: np.ndarray, s: np.ndarray, ceiling: float, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The blend's intercept and weights, from the members' held-out scores."""
    equal = np.full(columns.shape[1], 1 / columns.shape[1])
    return combine(columns, s, ceiling, weights, equal, _PULL, _LEAST_WEIGHT)


def _thinned(table: Entries, most: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At most so many entries with each label, and weights that restore the labels' shares."""
    sides = [subsample(np.flatnonzero(table.s == label), most, rng) for label in (0, 1)]
    kept = np.sort(np.concatenate(sides))
    labels = table.s.astype(int)
    stands_for = np.bincount(labels) / np.bincount(labels[kept])
    stands_for /= stands_for.min()
    return kept, table.weights[kept] * stands_for[labels[kept]]


def _fit_trees(
    small: Training, large: Training, rng: np.random.Generator, n_jobs: int | None
) -> dict[str, FoldModels]:
    seeds = rng.integers(2**31, size=trees.N_FOLDS).tolist()

    def forest(train: np.ndarray, fold: int) -> trees.Forest:
        return trees.Forest(small.part(train), seeds[fold])

    def booster(train: np.ndarray, fold: int) -> trees.Booster:
        return trees.Booster(large.part(train), seeds[fold], forests.models[fold])

    forests = FoldModels(forest, small.s, small.fold_keys, trees.N_FOLDS, n_jobs)
    boosters = FoldModels(booster, large.s, large.fold_keys, trees.N_FOLDS, n_jobs)
    return {"forest": forests, "booster": boosters}
