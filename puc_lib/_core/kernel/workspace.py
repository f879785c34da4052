"""The samples of one fit, with all that its methods can share: folds, centres and kernels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from puc_lib._core.basis import Matrix, gaussian, median_distance, squared_distances
from puc_lib._core.sampling import TUNING_ROWS, stream, subsample

# The first author's published settings; the paper itself gives no grids.
ALPHAS = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
BANDWIDTHS = tuple(np.logspace(-1, 1, 11).tolist())
RIDGES = tuple(np.logspace(-3, 0, 11).tolist())


@dataclass(frozen=True)
class Grid:
    """What cross-validation searches. Bandwidths are multiples of the median distance."""

    alphas: tuple[float, ...] = ALPHAS
    bandwidths: tuple[float, ...] = BANDWIDTHS
    ridges: tuple[float, ...] = RIDGES
    n_centres: int = 200
    n_folds: int = 5


def fold_shares(
    n_rows: int, n_folds: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Two (folds, rows) matrices that average over each fold's training and held-out rows.

    With fewer rows than folds the rows take turns, and a single row both trains and tests.
    """
    period = min(n_rows, n_folds)
    held = rng.permutation(n_rows) % period == np.arange(n_folds)[:, None] % period
    train = ~held if n_rows > 1 else held
    return train / train.sum(axis=1, keepdims=True), held / held.sum(axis=1, keepdims=True)


def best(scores: np.ndarray) -> tuple[int, ...]:
    """The index of the lowest score. Of scores equal to within rounding, the last wins.

    Grids ascend, so a tie goes to the smoothest model, and to the same one on every machine.
    """
    lowest = scores.min()
    ties = np.argwhere(scores <= lowest + 1e-9 * max(1.0, abs(lowest)))
    return tuple(int(index) for index in ties[-1])


class Workspace:
    """Named samples: ``source`` (unlabelled), and any of ``positives``, ``negatives``, ``target``.

    ``samples`` holds every row, and ``tuning`` the rows that cross-validation sees.
    """

    def __init__(self, samples: dict[str, Matrix], grid: Grid, seed: int) -> None:
        self.samples, self.grid, self.seed = samples, grid, seed
        self.tuning, self.train, self.held = {}, {}, {}
        for name, rows in samples.items():
            rng = stream(seed, name)
            self.tuning[name] = subsample(rows, TUNING_ROWS, rng)
            n_rows = self.tuning[name].shape[0]
            self.train[name], self.held[name] = fold_shares(n_rows, grid.n_folds, rng)
        self._kernels: dict[tuple[str, float], np.ndarray] = {}

    def without_target(self) -> "Workspace":
        """The same rows and folds, with centres and bandwidths that know only the source."""
        samples = {name: rows for name, rows in self.samples.items() if name != "target"}
        return Workspace(samples, self.grid, self.seed)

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

    def kernel(self, name: str, bandwidth: float) -> np.ndarray:
        """The Gaussian basis at a sample's tuning rows, computed once for every method."""
        if (name, bandwidth) not in self._kernels:
            self._kernels[name, bandwidth] = gaussian(self.distances[name], bandwidth)
        return self._kernels[name, bandwidth]
