"""A table made ready for holding rows out: copies merged, and related rows in one fold.

A row whose copy is among the training rows is not held out at all, since a flexible model
remembers its label. The table is the same for any order of the rows, and for a whole-number weight
as for that many repeats.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from puc_lib._common.copies import distinct, equal_by_chance, is_nested, join_copies
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import Design, stream

_MOST_ENTRIES = 2**20  # weights that count more rows than this are split less finely


@dataclass(frozen=True)
class Entries:
    """Entries that each stand for equal rows with one label. Arrays have a value for each entry."""

    take: np.ndarray  # the number of one of its rows
    s: np.ndarray
    counts: np.ndarray  # the summed weight of its rows
    groups: np.ndarray
    fold_keys: np.ndarray  # modulo any number of folds, the entry's fold
    design: Design
    entry_of: np.ndarray  # for each given row; -1 for one without weight

    @property
    def weights(self) -> np.ndarray:
        """The counts with a mean of one, since a copy brings no new information."""
        return self.counts / self.counts.mean()

    @property
    def row_keys(self) -> np.ndarray:
        """The fold key of each given row, which it shares with its group and its copies."""
        return self.fold_keys[self.entry_of]

    def gather(self, values: np.ndarray) -> np.ndarray:
        """For each entry, the largest of its rows' values, or NaN if all are NaN."""
        gathered = np.full(len(self.s), np.nan)
        used = self.entry_of >= 0
        np.fmax.at(gathered, self.entry_of[used], values[used])
        return gathered


def tabulate(samples: Samples, keys: np.ndarray | None = None) -> Entries:
    """Merge and group the rows. ``keys`` are equal for equal rows, if the rows cannot tell.

    Case-control data whose unlabelled sample holds every labelled row again become the single
    sample that they are.
    """
    entry_of = np.full(len(samples.weights), -1)
    used = np.flatnonzero(samples.weights)
    if len(used) < len(entry_of):
        samples = samples.take(used)
    s = samples.labelled.astype(int)
    weights = samples.weights
    scenario = samples.scenario
    first, value = distinct(samples.rows, samples.seed, None if keys is None else keys[used])
    draws = _draws(weights, 2 * value + s)
    labelled = np.bincount(value, draws * s)
    unlabelled = np.bincount(value, draws * (1 - s))
    no_groups = samples.groups is None
    are_draws = equal_by_chance(labelled, unlabelled) & no_groups

    plain = no_groups and is_whole(weights)
    if scenario == "case-control" and plain and is_nested(labelled, unlabelled):
        kept = np.where(s == 1, 1, 1 - labelled[value] / unlabelled[value])
        scenario = "single-sample"
        weights = weights * kept
        draws = draws * kept
        s = s | (kept == 0)
        unlabelled = unlabelled - labelled

    given = np.zeros_like(s) if samples.groups is None else samples.groups
    key = (2 * value + s) * (given.max() + 1) + given
    _, take, merged = np.unique(key, return_index=True, return_inverse=True)

    # Rows that are equal by chance are separate draws, so they are parted again.
    n_draws = np.ceil(np.bincount(merged, draws) - 1e-6)
    n_parts = np.where(are_draws[value[take]], n_draws, 1).astype(int)
    earlier = (pd.Series(draws).groupby(merged).cumsum() - draws + 1e-6).to_numpy(int)
    entry_of[used] = (n_parts.cumsum() - n_parts)[merged] + earlier % n_parts[merged]
    counts = np.repeat(np.bincount(merged, weights) / n_parts, n_parts)
    take = take.repeat(n_parts)

    groups = np.arange(len(take)) if no_groups else pd.factorize(given[take])[0]
    rows = samples.rows[first]
    groups = join_copies(rows, value[take], labelled, unlabelled, groups, samples.seed)
    s = s[take].astype(float)
    fold_keys = _fold_keys(groups, s, samples.seed)
    return Entries(
        used[take], s, counts, groups, fold_keys, Design.of(s, scenario, counts), entry_of
    )


def is_whole(weights: np.ndarray) -> bool:
    return bool((weights == weights.round()).all())


def _draws(weights: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """How many draws from the population each row may stand for.

    Whole weights count rows. If every kind of row comes in a multiple of some number, the table
    was repeated that many times.
    """
    draws = weights if is_whole(weights) else np.ones(len(weights))
    repeats = np.gcd.reduce(np.bincount(kinds, draws).astype(np.int64))
    return draws / max(repeats, draws.sum() / max(_MOST_ENTRIES, len(draws)))


def _fold_keys(groups: np.ndarray, s: np.ndarray, seed: int) -> np.ndarray:
    """Number the groups by their labels and sizes, so that every k-th one makes an even fold."""
    labels = np.bincount(groups, s)
    sizes = np.bincount(groups)
    order = np.lexsort([stream(seed, "folds").random(len(sizes)), -sizes, -labels])
    return np.argsort(order)[groups]
