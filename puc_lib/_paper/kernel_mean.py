"""The KM1 and KM2 priors (Ramaswamy, Scott and Tewari 2016).

Walk from the positives through the unlabelled sample and beyond, along t U + (1 - t) P. This is a
distribution until t = 1 / (1 - prior). So d(t), its distance in a kernel's feature space from the
convex hull of the sample, is flat up to there and then rises. Bisection finds where.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from puc_lib._common.basis import Matrix, gaussian, median_distance, squared_distances, stack

MOST_ROWS = 1000  # of each sample, since the kernel matrix is quadratic in them
STEP = 0.04
# No slope of d exceeds the distance between the embeddings. Where KM1's threshold is above this
# share of it, the search would run to its end, and so KM1's authors take KM2's threshold.
_KM1_LIMIT = 0.9
_JITTER = 1e-10  # lets repeated rows be factorised


def embed(positives: Matrix, unlabelled: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kernel matrix that best separates the samples, and each sample as weights on its rows."""
    rows = stack([positives, unlabelled])
    is_positive = np.arange(rows.shape[0]) < positives.shape[0]
    p = is_positive / is_positive.sum()
    u = ~is_positive / (~is_positive).sum()
    squared = squared_distances(rows, rows)
    widths = median_distance(squared) * np.logspace(-1, 1, 5)
    kernels = (gaussian(squared, width) for width in widths)
    return max(kernels, key=lambda kernel: (u - p) @ kernel @ (u - p)), p, u


def nearest_in_hull(kernel: np.ndarray, point: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The v on the simplex that minimises (v - point)' K (v - point), by an active-set method.

    Rows that would lower the distance enter in batches, and rows of negative weight leave all at
    once. If that fails to descend, the step is retaken as Wolfe's (1976), which cannot fail.
    """
    pull = kernel @ point
    sides = np.array([pull, np.ones(len(pull))])

    def descend(support: np.ndarray, current: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The best weights on ``support`` that are not negative, and the gradient there."""
        gram = kernel.take(support[:, None] * len(kernel) + support)
        gram.flat[:: len(support) + 1] += _JITTER
        while True:
            _, solutions, failed = dposv(gram.T, sides[:, support].T, lower=True)
            if failed:
                raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
            free, unit = solutions.T
            values = free + unit * (1 - free.sum()) / unit.sum()
            keep = np.flatnonzero(values >= 0)
            if len(keep) == len(support):
                v = np.zeros(len(kernel))
                v[support] = values
                return v, values @ kernel[support] - pull
            if current is not None:  # go only as far as the first weight that reaches zero
                leaving = np.flatnonzero(values < 0)
                room = current[leaving] / (current - values)[leaving]
                keep = np.delete(np.arange(len(support)), leaving[room.argmin()])
                current = (current + room.min() * (values - current))[keep]
            support = support[keep]
            gram = gram.take(keep, 0).take(keep, 1)

    v, gradient = descend(np.flatnonzero(start > 0), None)
    while True:
        objective = (v - point) @ gradient
        gain = v @ gradient - gradient
        if gain.max() < 1e-3 * objective + 1e-7:  # twice the gain bounds what is left to win
            return v
        gain[v > 0] = 0
        entering = np.argsort(-gain, kind="stable")[: np.count_nonzero(gain > 0)]
        for batch, careful in ((8 + np.count_nonzero(v), False), (8, True), (1, True)):
            support = np.union1d(np.flatnonzero(v), entering[:batch])
            new_v, new_gradient = descend(support, v[support] if careful else None)
            if (new_v - point) @ new_gradient < objective:
                v = new_v
                gradient = new_gradient
                break
        else:
            return v


def km_prior(positives: Matrix, unlabelled: Matrix, method: str) -> float:
    """The prior 1 - 1/t, for the t in [1, 8] where the slope of d passes the method's threshold."""
    kernel, p, u = embed(positives, unlabelled)
    direction = kernel @ (u - p)
    nearest = u

    def distance_and_slope(t: float) -> tuple[float, float]:
        nonlocal nearest
        point = t * u + (1 - t) * p
        nearest = nearest_in_hull(kernel, point, nearest)
        gap = point - nearest
        distance = np.sqrt(max(gap @ kernel @ gap, 0))
        # The nearest point moves too, but to first order that does not change the distance.
        return distance, (gap @ direction / distance if distance > 1e-7 else 0.0)

    steepest = np.sqrt(max((u - p) @ direction, 0))  # the distance between the embeddings
    threshold = 1 / np.sqrt(min(positives.shape[0], unlabelled.shape[0]))
    if method == "km2" or threshold > _KM1_LIMIT * steepest:
        first_slope = distance_and_slope(1 + STEP)[0] / STEP
        threshold = 0.8 * first_slope + 0.2 * steepest
    low = 1.0
    high = 8.0
    while high - low > STEP:
        middle = (low + high) / 2
        _, slope = distance_and_slope(middle)
        if slope > threshold:
            high = middle
        else:
            low = middle
    return 1 - 2 / (low + high)
