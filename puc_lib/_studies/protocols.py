"""The paper's groups of tasks, with their sizes and files, for the studies that share them."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from puc_lib.benchmark import TASKS, Sizes, Task, load_task
from puc_lib.benchmark import _builtin as builtin
from puc_lib.benchmark._splits import is_central as is_central
from puc_lib.benchmark._splits import split_at_random

PRIOR = 0.5
SHIFTS, BENCHMARKS, DIGITS = TASKS["table1"], TASKS["table2"], TASKS["digits"]
SHIFT_SIZES, BENCHMARK_SIZES, DIGITS_SIZES = builtin.MNIST_SIZES, Sizes(), builtin.DIGITS_SIZES
MNIST_FILES, BENCHMARK_FILES = (
    tuple(dict.fromkeys(file for name in names for file in builtin.find(name).files))
    for names in (SHIFTS, BENCHMARKS)
)
median_split = split_at_random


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


def load(dataset: str) -> tuple[np.ndarray, np.ndarray]:
    task = load_task(dataset)
    return task.X, task.y == 1


@cache
def _task(dataset: str, prior: float) -> Task:
    return replace(load_task(dataset), prior=prior)


def draw(dataset: str, rng: np.random.Generator, prior: float = PRIOR) -> Trial:
    """The samples of one trial. ``prior`` is the source's."""
    trial = _task(dataset, prior).draw(rng)
    return Trial._make(getattr(trial, name) for name in Trial._fields)
