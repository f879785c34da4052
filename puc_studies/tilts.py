"""Covariate shifts with overlap, made from real tables by tilting them along one direction.

A row goes to the target with a chance that depends on its features alone, and that is never 0 or
1. The classes are balanced before the split. Balancing each side afterwards would change a row's
chance of being positive, and the result would be no covariate shift.
"""

from functools import cache

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA

from puc_lib import TableEncoder, datasets
from puc_lib.benchmark import TASKS, Sizes, Task, Trial, load_task

#: The paper's seven benchmarks, and its even digits against the odd ones.
PAPERS_TABLES = (*TASKS["table2"], "mnist")
#: Pairs of newsgroups that the paper does not use, by their numbers in the file.
OTHER_NEWSGROUPS = {"rec-sci": (2, 3), "rec-talk": (2, 4), "sci-talk": (3, 4)}
#: The end of the first principal component towards which the target leans.
ENDS = {"high": 1, "low": -1}
STRENGTH = 3  # of the usual shift
ROWS = 1000  # in the source of the usual trial: the paper's 300 positives and 700 unlabelled rows
TEST_ROWS = 1000
LEAST_CHANCE = 0.05  # of going to either side
MNIST_COMPONENTS = 50


def labelled_table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """A table's columns as numbers, and whether each row is positive."""
    if name in ("mnist", "mnist-small"):
        images, digits = datasets.load_mnist()
        reduction = PCA(MNIST_COMPONENTS, svd_solver="covariance_eigh")
        is_positive = digits % 2 == 0 if name == "mnist" else digits < 5
        return reduction.fit_transform(images.astype(float)), is_positive
    if name in OTHER_NEWSGROUPS:
        X, group = datasets.load_newsgroups()
        keep = np.isin(group, OTHER_NEWSGROUPS[name])
        return X[keep], group[keep] == OTHER_NEWSGROUPS[name][0]
    task = load_task(name)
    if name in TASKS["real"]:
        return TableEncoder().fit_transform(task.X), task.y == 1
    return task.X, task.y == 1


@cache
def balanced_table(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Equally many rows of each class, their classes, and their first principal component."""
    X, y = labelled_table(name)
    rng = np.random.default_rng(0)
    size = min(y.sum(), (~y).sum())
    positives = rng.choice(np.flatnonzero(y), size, replace=False)
    negatives = rng.choice(np.flatnonzero(~y), size, replace=False)
    keep = np.concatenate([positives, negatives])
    component = PCA(1, whiten=True, svd_solver="covariance_eigh").fit_transform(X[keep])
    return X[keep], y[keep], component[:, 0]


def tilted_trial(
    table: str, end: str, seed: int, strength: float = STRENGTH, rows: int = ROWS
) -> Trial:
    """A new split of the table, and samples from it. They shrink where a side has too few rows."""
    X, y, z = balanced_table(table)
    to_target = LEAST_CHANCE + (1 - 2 * LEAST_CHANCE) * expit(ENDS[end] * strength * z)
    in_source = np.random.default_rng([seed, 1]).random(len(z)) >= to_target
    unlabelled = round(0.7 * rows)
    sizes = Sizes(rows - unlabelled, 0, unlabelled, unlabelled, TEST_ROWS)
    return Task(table, X, y, in_source=in_source, sizes=sizes).draw(seed)
