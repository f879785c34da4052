"""Importance-weighted cross-validation (IWCV) of the least-squares problem, then the final fit.

A ``Grid`` says what is searched. A ``Workspace`` holds one fit's folds, centres and kernels, which
the density ratio and the classifier share. ``select`` does the search.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from puc_lib._common.basis import (
    Basis,
    GaussianBasis,
    LinearBasis,
    Matrix,
    Model,
    gaussian,
    median_distance,
    no_overlap,
    squared_distances,
)
from puc_lib._common.inputs import check_count
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample
from puc_lib._paper.least_squares import Term, minimise, minimiser_path

BASES = ("gaussian", "linear", "linear-no-intercept")
_BATCH = 2**16  # weightings x features solved at once, which bounds the solver's memory


@dataclass(frozen=True)
class Grid:
    """What cross-validation searches. Bandwidths are multiples of the median distance."""

    # The first author's published settings; the paper itself gives no grids.
    alphas: tuple[float, ...] = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
    bandwidths: tuple[float, ...] = tuple(np.logspace(-1, 1, 11).tolist())
    ridges: tuple[float, ...] = tuple(np.logspace(-3, 0, 11).tolist())
    n_centres: int = 200
    n_folds: int = 5


def fold_shares(folds: np.ndarray, n_folds: int) -> tuple[np.ndarray, np.ndarray]:
    """Two (folds, rows) matrices that average over each fold's training and held-out rows.

    ``folds`` numbers each row's fold from 0. Where too few folds have rows, they take turns, and
    a single one both trains and tests.
    """
    n_filled = folds.max() + 1
    turns = np.arange(n_folds) % n_filled
    held = folds == turns[:, None]
    train = ~held if n_filled > 1 else held
    return train / train.sum(axis=1, keepdims=True), held / held.sum(axis=1, keepdims=True)


def group_folds(groups: dict[str, np.ndarray], n_folds: int, seed: int) -> np.ndarray:
    """A fold for each group, with the positives' groups and the others both spread evenly."""
    everyone = np.unique(np.concatenate(list(groups.values())))
    shuffled = stream(seed, "groups").permutation(everyone)
    has_positive = np.isin(shuffled, groups["positives"])
    has_other = np.isin(shuffled, groups.get("negatives", groups["source"]))
    # Groups of positives alone are dealt first, then mixed ones, then the rest.
    order = np.argsort(has_other.astype(int) - has_positive, kind="stable")
    folds = np.zeros(everyone[-1] + 1, dtype=int)
    folds[shuffled[order]] = np.arange(len(order)) % n_folds
    return folds


def best(scores: np.ndarray) -> tuple[int, ...]:
    """The index of the lowest score. Of scores equal to within rounding, the last wins.

    Grids ascend, so a tie goes to the smoothest model, and to the same one on every machine.
    """
    lowest = scores.min()
    ties = np.argwhere(scores <= lowest + 1e-9 * max(1.0, abs(lowest)))
    return tuple(int(index) for index in ties[-1])


@dataclass(eq=False)
class Workspace:
    """Named samples: ``source`` (unlabelled), and any of ``positives``, ``negatives``, ``target``.

    ``samples`` holds every row, and ``tuning`` the rows that cross-validation sees. ``groups`` may
    number the rows of each sample but the target, so that equal numbers share a fold.
    """

    samples: dict[str, Matrix]
    grid: Grid
    seed: int
    groups: dict[str, np.ndarray] | None = None

    def __post_init__(self) -> None:
        grid = self.grid
        seed = self.seed
        groups = self.groups
        self.tuning = {}
        self.n_filled = {}
        self.train = {}
        self.held = {}
        fold_of = group_folds(groups, grid.n_folds, seed) if groups else np.empty(0)
        for name, rows in self.samples.items():
            rng = stream(seed, name)
            seen = subsample(np.arange(rows.shape[0]), TUNING_ROWS, rng)
            if groups and name in groups:
                folds = np.unique(fold_of[groups[name][seen]], return_inverse=True)[1]
            else:
                folds = rng.permutation(len(seen)) % grid.n_folds
            self.tuning[name] = rows if len(seen) == rows.shape[0] else rows[seen]
            self.n_filled[name] = folds.max() + 1
            self.train[name], self.held[name] = fold_shares(folds, grid.n_folds)
        self._kernels: dict[tuple[str, float], np.ndarray] = {}

    def without_target(self) -> "Workspace":
        """The same rows and folds, with centres and bandwidths that know only the source."""
        samples = {name: rows for name, rows in self.samples.items() if name != "target"}
        return Workspace(samples, self.grid, self.seed, self.groups)

    @cached_property
    def centres(self) -> Matrix:
        """Random target rows, or source rows when there is no target."""
        rows = self.samples.get("target", self.samples["source"])
        return subsample(rows, self.grid.n_centres, stream(self.seed, "centres")).copy()

    @cached_property
    def distances(self) -> dict[str, np.ndarray]:
        """Squared distances from each sample's tuning rows to the centres."""
        return {name: squared_distances(rows, self.centres) for name, rows in self.tuning.items()}

    @cached_property
    def bandwidths(self) -> np.ndarray:
        """The grid's bandwidths in the data's units."""
        unlabelled = [self.distances[name] for name in ("source", "target") if name in self.samples]
        return median_distance(np.concatenate(unlabelled)) * np.array(self.grid.bandwidths)

    def is_apart(self) -> bool:
        """Whether the target lies wholly outside the source."""
        return no_overlap(self.tuning["source"], self.centres, self.seed)

    def kernel(self, name: str, bandwidth: float) -> np.ndarray:
        """The Gaussian basis at a sample's tuning rows, computed once for every method."""
        if (name, bandwidth) not in self._kernels:
            self._kernels[name, bandwidth] = gaussian(self.distances[name], bandwidth)
        return self._kernels[name, bandwidth]


def read_grid(estimator: Any) -> Grid:
    """The grid, each axis in ascending order. An axis that is None or absent is the default one."""
    settings: dict[str, Any] = {}
    for name in ("alphas", "bandwidths", "ridges"):
        given = getattr(estimator, name, None)
        if given is not None:
            settings[name] = _read_axis(name, given)
    for name, least in (("n_centres", 1), ("n_folds", 2)):
        if hasattr(estimator, name):
            settings[name] = getattr(estimator, name)
            check_count(name, settings[name], least)
    return Grid(**settings)


def _read_axis(name: str, given: Any) -> tuple[float, ...]:
    try:
        values = np.unique(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        values = np.empty(0)
    if name == "alphas":
        rule = "between 0 and 1"
        valid = (values >= 0) & (values <= 1)
    else:
        rule = "above 0"
        valid = (values > 0) & np.isfinite(values)
    if not (values.size and valid.all()):
        raise ValueError(f"{name} must be one or more numbers {rule}, not {given!r}.")
    return tuple(values.tolist())


def cv_table(scores: np.ndarray, **axes: Any) -> dict[str, np.ndarray]:
    """One entry for each grid point, ready for ``pandas.DataFrame``. Axes of None are left out."""
    used = {name: values for name, values in axes.items() if values is not None}
    points = np.array(list(itertools.product(*used.values())))
    table = dict(zip(used, points.T, strict=True))
    table["risk"] = scores.ravel()
    return table


@dataclass(frozen=True)
class Selection:
    """The final model, what was chosen, and the CV scores by alpha, bandwidth and ridge.

    An axis that does not apply has one entry, and its choice is None.
    """

    model: Model
    alpha: float | None
    bandwidth: float | None
    ridge: float
    scores: np.ndarray
    ratio: Callable[[Matrix], np.ndarray] | None


class Ratios(Protocol):
    """A relative density ratio for each alpha: a ``RatioSearch``, or one that is known."""

    def weights(self, alpha: float, name: str) -> np.ndarray:
        """The ratio at the tuning rows of one sample."""

    def fit(self, alpha: float) -> Callable[[Matrix], np.ndarray]:
        """The ratio as a function of rows."""


def select(
    terms: Sequence[Term],
    space: Workspace,
    basis: str,
    train_with: Ratios | None = None,
    score_with: Ratios | None = None,
) -> Selection:
    """Search the grid, and fit its best point to every row.

    ``train_with`` weights the risk that is minimised, and ``score_with`` the held-out risk that
    judges a grid point. None gives weights of 1. PUc has both.
    """
    names = [term.sample for term in terms]
    grid = space.grid
    scoring = [np.ones(space.tuning[name].shape[0]) for name in names]
    training = [weights[None] for weights in scoring]
    if train_with is not None:
        training = [np.stack([train_with.weights(a, name) for a in grid.alphas]) for name in names]
    if score_with is not None:
        scoring = [score_with.weights(0.0, name) for name in names]

    candidates: list[Basis]
    if basis != "gaussian":
        source = space.tuning["source"]
        intercept = basis == "linear"
        centred = intercept and not sparse.issparse(source)
        origin = source.mean(axis=0) if centred else np.zeros(source.shape[1])
        candidates = [LinearBasis(origin, intercept)]
        features = [[candidates[0](space.tuning[name]) for name in names]]
    else:
        candidates = [GaussianBasis(space.centres, float(width)) for width in space.bandwidths]
        features = [[space.kernel(name, width) for name in names] for width in space.bandwidths]
    scores = np.stack(
        [_cross_validate(terms, space, phi, training, scoring, basis) for phi in features], axis=1
    )

    at_alpha, at_basis, at_ridge = best(scores)
    chosen = candidates[at_basis]
    ridge = grid.ridges[at_ridge]
    alpha = None
    ratio = None
    weights = None
    if train_with is not None:
        alpha = grid.alphas[at_alpha]
        ratio = train_with.fit(alpha)
        weights = {name: ratio(space.samples[name]) for name in names}
    model = minimise(terms, space.samples, chosen, ridge, weights)
    bandwidth = chosen.bandwidth if isinstance(chosen, GaussianBasis) else None
    return Selection(model, alpha, bandwidth, ridge, scores, ratio)


def _cross_validate(
    terms: Sequence[Term],
    space: Workspace,
    features: list[Matrix],
    training: list[np.ndarray],
    scoring: list[np.ndarray],
    basis: str,
) -> np.ndarray:
    """The held-out zero-one risk of one basis, by alpha and ridge.

    The missed positives and the false alarms are each kept from going below zero. For PUc that
    is pi E_P[w 1(g <= 0)] + max(0, E_U[w 1(g >= 0)] - pi E_P[w 1(g >= 0)]).
    """
    ridges = np.array(space.grid.ridges)
    n_folds = space.grid.n_folds
    size = features[0].shape[1]
    n_alphas = len(training[0])
    scores = np.zeros(n_alphas * len(ridges))
    n_batches = min(n_folds, 1 + n_folds * n_alphas * size // _BATCH)
    for folds in np.array_split(np.arange(n_folds), n_batches):
        masses = []  # for each term, a row for every pair of a fold and an alpha
        for term, weights in zip(terms, training, strict=True):
            by_fold_and_alpha = space.train[term.sample][folds, None] * weights
            masses.append(by_fold_and_alpha.reshape(-1, weights.shape[1]))
        coefs, intercepts = minimiser_path(terms, features, masses, ridges, basis == "linear")
        coefs = coefs.reshape(len(folds), -1, size)
        intercepts = intercepts.reshape(len(folds), -1)
        for fold, coef, intercept in zip(folds, coefs, intercepts, strict=True):
            missed, false_alarms = np.zeros((2, len(scores)))
            for term, phi, weights in zip(terms, features, scoring, strict=True):
                share = space.held[term.sample][fold]
                rows = np.flatnonzero(share)
                values = phi[rows] @ coef.T + intercept
                mass = (share * weights)[rows]
                missed += term.as_positive * (mass @ (values <= 0))
                false_alarms += term.as_negative * (mass @ (values >= 0))
            scores += np.maximum(missed, 0) + np.maximum(false_alarms, 0)
    return scores.reshape(n_alphas, -1) / n_folds
