"""How the samples of one trial are drawn: the paper's sizes and shifts.

Where the paper is silent, the choices are ours. Each side is drawn by class, so that exactly half
of every unlabelled sample is positive. Error is measured on 1,000 further target rows. No row is
used twice in a trial.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits

from puc_lib import datasets

PRIOR = 0.5
SHIFTS = ("positive-only", "negative-only")
BENCHMARKS = ("banana", "susy", "ijcnn1", "comp-rec", "comp-sci", "comp-talk", "a9a")
# The same three designs on scikit-learn's 1,797 small digits, which need no download.
DIGITS = ("digits-positive-only", "digits-negative-only", "digits-median-split")

MNIST_FILES = ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
BENCHMARK_FILES = (
    "banana.zip",
    "susy-10k-tra.data",
    "susy-10k-tst.data",
    "ijcnn1.trn.bz2",
    "20news_w100.mat",
    "a9a",
)


class Sizes(NamedTuple):
    positives: int
    negatives: int
    unlabelled: int
    target: int
    test: int


SHIFT_SIZES = Sizes(100, 100, 500, 500, 1000)
BENCHMARK_SIZES = Sizes(300, 300, 700, 700, 1000)
DIGITS_SIZES = Sizes(60, 60, 160, 160, 160)


class Trial(NamedTuple):
    """Source samples, an unlabelled target sample, and target rows labelled +1 or -1."""

    positives: np.ndarray
    negatives: np.ndarray
    unlabelled: np.ndarray
    target: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray

    def pu_data(self) -> tuple[np.ndarray, np.ndarray]:
        """The source as an estimator takes it: rows, and 1 for a labelled positive."""
        X = np.concatenate([self.positives, self.unlabelled])
        return X, (np.arange(len(X)) < len(self.positives)).astype(int)

    def error(self, scores: np.ndarray) -> float:
        """The misclassification rate of scores at the test rows."""
        return float(np.mean((scores > 0) != (self.test_labels > 0)))


@cache
def load(dataset: str) -> tuple[np.ndarray, np.ndarray]:
    """A data set's rows, with each row's digit, or else whether it is positive."""
    if dataset in DIGITS:
        X, digits = load_digits(return_X_y=True)
        return X / 16, digits % 2 == 0 if dataset == "digits-median-split" else digits
    if dataset in SHIFTS:
        return datasets.load_mnist() if dataset == SHIFTS[0] else load(SHIFTS[0])
    if dataset.startswith("comp-"):
        X, group = datasets.load_newsgroups()
        keep = np.isin(group, (1, {"comp-rec": 2, "comp-sci": 3, "comp-talk": 4}[dataset]))
        return X[keep], group[keep] == 1
    X, y = getattr(datasets, f"load_{dataset}")()
    return X, y == 1


def is_central(X: np.ndarray) -> np.ndarray:
    """Whether each row is nearer to the mean than the median row is."""
    distance = np.linalg.norm(X - X.mean(axis=0), axis=1)
    return distance < np.median(distance) * (1 - 1e-9)  # a tie counts as outer on every machine


def median_split(central: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which rows go to the source: nine in ten central ones, and one in ten of the others."""
    return rng.random(len(central)) < np.where(central, 0.9, 0.1)


@cache
def _central(dataset: str) -> np.ndarray:
    return is_central(load(dataset)[0])


class _Deck:
    """Some row numbers, shuffled, and dealt without replacement."""

    def __init__(self, members: np.ndarray, rng: np.random.Generator) -> None:
        self.rows = rng.permutation(np.flatnonzero(members))

    def deal(self, count: int) -> np.ndarray:
        if count > len(self.rows):
            raise ValueError(f"A sample needs {count} rows of a kind; {len(self.rows)} are left.")
        dealt, self.rows = self.rows[:count], self.rows[count:]
        return dealt


def draw_rows(dataset: str, rng: np.random.Generator, prior: float = PRIOR) -> Trial:
    """One trial, as row numbers of ``load(dataset)``. ``prior`` is the source's."""
    labels = load(dataset)[1]
    # For each class and side: two decks, and the chance that a row comes from the first.
    mixtures = {}
    if dataset.endswith("-only"):
        sizes = SHIFT_SIZES
        for positive, low, high in ((True, (0, 2), (4, 6, 8)), (False, (1, 3), (5, 7, 9))):
            decks = _Deck(np.isin(labels, low), rng), _Deck(np.isin(labels, high), rng)
            shifts = dataset.endswith("positive-only") == positive
            mixtures[positive, "source"] = (*decks, 0.1)
            mixtures[positive, "target"] = (*decks, 0.9 if shifts else 0.1)
    else:
        sizes = BENCHMARK_SIZES
        in_source = median_split(_central(dataset), rng)
        for positive in (True, False):
            for side, members in (("source", in_source), ("target", ~in_source)):
                deck = _Deck(members & (labels == positive), rng)
                mixtures[positive, side] = (deck, deck, 1.0)
    if dataset in DIGITS:
        sizes = DIGITS_SIZES

    def sample(side: str, size: int, share: float) -> tuple[np.ndarray, np.ndarray]:
        n_positives, rows = round(share * size), []
        for positive, count in ((True, n_positives), (False, size - n_positives)):
            first, second, chance = mixtures[positive, side]
            n_first = int(rng.binomial(count, chance))
            rows += [first.deal(n_first), second.deal(count - n_first)]
        order = rng.permutation(size)
        return np.concatenate(rows)[order], np.where(order < n_positives, 1, -1)

    return Trial(
        sample("source", sizes.positives, 1)[0],
        sample("source", sizes.negatives, 0)[0],
        sample("source", sizes.unlabelled, prior)[0],
        sample("target", sizes.target, PRIOR)[0],
        *sample("target", sizes.test, PRIOR),
    )


def draw(dataset: str, rng: np.random.Generator, prior: float = PRIOR) -> Trial:
    """The samples of one trial."""
    X, (*rows, labels) = load(dataset)[0], draw_rows(dataset, rng, prior)
    return Trial._make([*(X[part].astype(float) for part in rows), labels])
