"""A table made ready for holding rows out: copies merged, and related rows in one fold.

A row whose copy is among the training rows is not held out at all, since a flexible model
remembers its label. The table is the same for any order of the rows, and for a whole-number weight
as for that many repeats.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from puc_lib._common.copies import distinct, equal_by_chance, is_nested, near_copies, partial_copies
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import Design, stream

_MOST_ENTRIES = 2**20  # weights that count more rows than this are split less finely
_LARGEST_CHAIN = 0.1  # the share of a table that copies may chain into one group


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

    def gather(self, values: np.ndarray) -> np.ndarray:
        """For each entry, the largest of its rows' values, or NaN if all are NaN."""
        gathered, used = np.full(len(self.s), np.nan), self.entry_of >= 0
        np.fmax.at(gathered, self.entry_of[used], values[used])
        return gathered


def tabulate(samples: Samples, keys: np.ndarray | None = None) -> Entries:
    """Merge and group the rows. ``keys`` are equal for equal rows, if the rows cannot tell.

    Case-control data whose unlabelled sample holds every labelled row again become the single
    sample that they are.
    """
    used, entry_of = np.flatnonzero(samples.weights), np.full(len(samples.weights), -1)
    samples = samples if len(used) == len(entry_of) else samples.take(used)
    rows, s, weights = samples.rows, samples.labelled.astype(int), samples.weights
    scenario, groups, seed = samples.scenario, samples.groups, samples.seed
    first, value = distinct(rows, seed, None if keys is None else keys[used])
    draws = _draws(weights, 2 * value + s)
    labelled, unlabelled = (np.bincount(value, draws * (s == label)) for label in (1, 0))
    by_chance = equal_by_chance(labelled, unlabelled)

    plain = groups is None and is_whole(weights)
    if scenario == "case-control" and plain and is_nested(labelled, unlabelled):
        kept = np.where(s == 1, 1, 1 - labelled[value] / unlabelled[value])
        scenario, weights, draws, s = "single-sample", weights * kept, draws * kept, s | (kept == 0)
        unlabelled = unlabelled - labelled

    given = np.zeros_like(s) if groups is None else groups
    key = (2 * value + s) * (given.max() + 1) + given
    _, take, merged = np.unique(key, return_index=True, return_inverse=True)

    # Rows that are equal by chance are separate draws, so they are parted again.
    parted = by_chance[value[take]] & (groups is None)
    n_parts = np.where(parted, np.ceil(np.bincount(merged, draws) - 1e-6), 1).astype(int)
    earlier = (pd.Series(draws).groupby(merged).cumsum() - draws + 1e-6).to_numpy(int)
    entry_of[used] = (n_parts.cumsum() - n_parts)[merged] + earlier % n_parts[merged]
    counts, take = np.repeat(np.bincount(merged, weights) / n_parts, n_parts), take.repeat(n_parts)

    near = []
    if not by_chance.all():
        rows, shares = rows[first], labelled / (labelled + unlabelled)
        near = [partial_copies(rows, shares), near_copies(rows, shares, seed)]
    together = _groups(value[take], by_chance, near, None if groups is None else given[take])
    s = s[take].astype(float)
    design = Design.of(s, scenario, counts)
    return Entries(used[take], s, counts, together, _fold_keys(together, s, seed), design, entry_of)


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


def _groups(
    value: np.ndarray, by_chance: np.ndarray, near: list[np.ndarray], given: np.ndarray | None
) -> np.ndarray:
    """Join entries by given group, then by equality, then by nearness.

    A kind of link that would chain much of the table together is left out, since no fold could
    hold the result.
    """
    entries, copied = np.arange(len(value)), ~by_chance[value]
    first = np.unique(value, return_index=True)[1]
    groups = entries if given is None else pd.factorize(given)[0]
    equal = np.array([entries[copied], first[value[copied]]])
    for links in (equal, *(first[pairs[:, ~by_chance[pairs].any(axis=0)]] for pairs in near)):
        graph = sparse.coo_array((np.ones(links.shape[1]), groups[links]), [groups.max() + 1] * 2)
        joined = connected_components(graph, directed=False)[1][groups]
        allowed = max(_LARGEST_CHAIN * len(value), 2 * np.bincount(groups).max())
        groups = joined if np.bincount(joined).max() <= allowed else groups
    return groups


def _fold_keys(groups: np.ndarray, s: np.ndarray, seed: int) -> np.ndarray:
    """Number the groups by their labels and sizes, so that every k-th one makes an even fold."""
    labels, sizes = np.bincount(groups, s), np.bincount(groups)
    order = np.lexsort([stream(seed, "folds").random(len(sizes)), -sizes, -labels])
    return np.argsort(order)[groups]
