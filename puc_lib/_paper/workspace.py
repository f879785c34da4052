"""What cross-validation works with: the grid, and one fit's folds, centres and kernels."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from puc_lib._common.base import no_overlap
from puc_lib._common.basis import Matrix, gaussian, median_distance, squared_distances
from puc_lib._common.inputs import check_count
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample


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
    held = folds == np.arange(n_folds)[:, None] % n_filled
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
        grid, seed, groups = self.grid, self.seed, self.groups
        self.tuning, self.n_filled, self.train, self.held = {}, {}, {}, {}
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
        if given is None:
            continue
        rule = "between 0 and 1" if name == "alphas" else "above 0"
        try:
            values = np.unique(np.asarray(given, dtype=float))
        except (TypeError, ValueError):
            values = np.empty(0)
        valid = (values >= 0) & (values <= 1) if name == "alphas" else values > 0
        if not values.size or not (valid & np.isfinite(values)).all():
            raise ValueError(f"{name} must be one or more numbers {rule}, not {given!r}.")
        settings[name] = tuple(values.tolist())
    for name, least in (("n_centres", 1), ("n_folds", 2)):
        settings[name] = getattr(estimator, name, getattr(Grid, name))
        check_count(name, settings[name], least)
    return Grid(**settings)


def cv_table(scores: np.ndarray, **axes: Any) -> dict[str, np.ndarray]:
    """One entry for each grid point, ready for ``pandas.DataFrame``. Axes of None are left out."""
    used = {name: values for name, values in axes.items() if values is not None}
    points = np.array(list(itertools.product(*used.values())))
    return {**dict(zip(used, points.T, strict=True)), "risk": scores.ravel()}
