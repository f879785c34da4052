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

N_CENTRES = 200
#: The most rows with each label that the booster, and the other members, learn from.
BOOSTER_ROWS, OTHER_ROWS = 60_000, 15_000
_PULL = 10.0  # the penalty that draws the blend towards equal shares
_LEAST_WEIGHT = 0.001  # every member keeps a say, so that the trees' ties are broken


class Blend(HeldOut):
    """g(x), as a weighted sum of the members' scores. With ``ceiling=1`` it is the log-odds of s.

    The target shares in placing the kernels and in scaling the columns.
    """

    def __init__(
        self, samples: Samples, ceiling: float | None = None, n_jobs: int | None = None
    ) -> None:
        rows, target, rng = samples.rows, samples.target, stream(samples.seed, "blend")
        self.table = table = tabulate(samples)
        few, few_weights = _thinned(table, OTHER_ROWS, rng)
        many, many_weights = _thinned(table, BOOSTER_ROWS, rng)
        pooled = rows[subsample(table.take[few], 2 * TUNING_ROWS, rng)]
        if target is not None:
            pooled = stack([pooled, subsample(target, TUNING_ROWS, rng)])
        self.squash = squash = Squash(pooled)
        small, large = (
            Training(squash(rows[table.take[at]]), table.s[at], weights, table.fold_keys[at])
            for at, weights in ((few, few_weights), (many, many_weights))
        )

        members: dict[str, Member] = dict(_fit_trees(small, large, rng, n_jobs))
        scores = in_threads(lambda one: one(small.rows, small.fold_keys), members.values(), n_jobs)
        if ceiling is None:
            ceiling = label_ceiling(expit(np.mean(scores, axis=0)), small.s, small.weights)
        pooled = squash(pooled)
        centres, by_range = subsample(pooled, N_CENTRES, rng), column_scales(pooled)[1]
        members["linear"], linear = fit_linear(small, ceiling, by_range)
        members["kernels"], kernels = fit_kernel(small, ceiling, centres, by_range)

        columns = np.column_stack([*scores, linear, kernels])
        self.members, self.ceiling, self.n_jobs = members, ceiling, n_jobs
        self.intercept, self.weights = member_weights(columns, small.s, ceiling, small.weights)
        if len(few) < len(table.s):
            columns = self.columns(rows[table.take], table.fold_keys)
        self._keep(self.intercept + columns @ self.weights, rows)

    def __call__(self, rows: Matrix, fold_keys: np.ndarray | None = None) -> np.ndarray:
        return self.intercept + self.columns(rows, fold_keys) @ self.weights

    def columns(self, rows: Matrix, fold_keys: np.ndarray | None = None) -> np.ndarray:
        """Each member's scores, which are held out if the rows' fold keys are given."""

        def score(block: slice) -> np.ndarray:
            part = self.squash(rows[block]), None if fold_keys is None else fold_keys[block]
            return np.column_stack([member(*part) for member in self.members.values()])

        return np.concatenate(in_threads(score, row_blocks(rows.shape[0], 2**15), self.n_jobs))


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
    thinning = np.bincount(table.s.astype(int)) / [len(side) for side in sides]
    return kept, table.weights[kept] * (thinning / thinning.min())[table.s[kept].astype(int)]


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
