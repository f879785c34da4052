"""Dividing a table's rows between a source and a target, and dealing samples from each side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import euclidean_distances

from puc_lib._common.inputs import as_table

# The paper's two chances, in both of its kinds of shift.
USUAL = 0.9
RARE = 0.1
SUBCLASS_SLACK = 1.2  # a subclass's count in a sample is random, so its deck needs rows to spare


def is_central(X: Any) -> np.ndarray:
    """Whether each row is nearer to the mean than the median row is, in its numeric columns."""
    if sparse.issparse(X):
        distance = euclidean_distances(X, np.asarray(X.mean(axis=0)).reshape(1, -1)).ravel()
    else:
        numbers = pd.DataFrame(as_table(X)).infer_objects().select_dtypes(["number", "bool"])
        if numbers.empty:
            raise ValueError("The median split needs numeric columns. Give in_source= instead.")
        offsets = numbers.astype(float) - numbers.mean()
        distance = np.linalg.norm(offsets.fillna(0).to_numpy(float), axis=1)
    central = distance < np.median(distance) * (1 - 1e-9)  # a tie counts as outer on every machine
    if not central.any():
        raise ValueError("No row is nearer to the mean than the median row. Give in_source=.")
    return central


def median_split(X: Any, random_state: Any = None) -> np.ndarray:
    """The paper's split: nine in ten central rows go to the source, and one in ten of the others.

    Parameters
    ----------
    X : array, data frame or sparse matrix
        A row is central if it is nearer to the mean than the median row is. The distance is taken
        over the numeric columns, unscaled, and a gap counts as the column's mean.
    random_state : int, generator or None
        The random seed.

    Returns
    -------
    array of bool
        Whether each row goes to the source.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib.benchmark import median_split
    >>> x = np.linspace(-2, 2, 10_000).reshape(-1, 1)
    >>> float(median_split(x, 0)[abs(x[:, 0]) < 1].mean().round(1))
    0.9
    """
    return split_at_random(is_central(X), np.random.default_rng(random_state))


def split_at_random(central: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.random(len(central)) < np.where(central, USUAL, RARE)


class Deck:
    """Some row numbers, shuffled, and dealt without replacement."""

    def __init__(self, members: np.ndarray, rng: np.random.Generator) -> None:
        self.rows = rng.permutation(np.flatnonzero(members))

    def __len__(self) -> int:
        return len(self.rows)

    def deal(self, count: int) -> np.ndarray:
        dealt = self.rows[:count]
        self.rows = self.rows[count:]
        return dealt


@dataclass
class Pool:
    """One class on one side: a row comes from ``first`` by this chance, or else from ``second``."""

    first: Deck
    second: Deck
    chance: float = 1.0

    def demand(self, count: float) -> list[tuple[Deck, float]]:
        """How many rows each deck must have ready for ``count`` rows."""
        if self.first is self.second:
            return [(self.first, count)]
        with_spare = SUBCLASS_SLACK * count
        return [
            (self.first, self.chance * with_spare),
            (self.second, (1 - self.chance) * with_spare),
        ]

    def deal(self, count: int, rng: np.random.Generator) -> np.ndarray:
        n_first = max(rng.binomial(count, self.chance), count - len(self.second))
        first = self.first.deal(n_first)
        return np.concatenate([first, self.second.deal(count - len(first))])


#: By whether the class is positive, and by side.
Pools = dict[tuple[bool, str], Pool]


def pools_by_side(positive: np.ndarray, in_source: np.ndarray, rng: np.random.Generator) -> Pools:
    """Every row belongs to one side."""
    pools = {}
    for label in (True, False):
        for side, members in (("source", in_source), ("target", ~in_source)):
            deck = Deck(members & (positive == label), rng)
            pools[label, side] = Pool(deck, deck)
    return pools


def pools_by_subclass(
    positive: np.ndarray, subclass: np.ndarray, shift: str, rng: np.random.Generator
) -> Pools:
    """The sides share the rows. The subclass is rare, except in the target of a shifted class."""
    pools = {}
    for label, name in ((True, "positives"), (False, "negatives")):
        first = Deck((positive == label) & subclass, rng)
        second = Deck((positive == label) & ~subclass, rng)
        is_shifted = shift in (name, "both")
        if is_shifted or (len(first) and len(second)):
            pools[label, "source"] = Pool(first, second, RARE)
            pools[label, "target"] = Pool(first, second, USUAL if is_shifted else RARE)
        else:  # a class with no subclasses
            only = first if len(first) else second
            pools[label, "source"] = pools[label, "target"] = Pool(only, only)
    return pools
