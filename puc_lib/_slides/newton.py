"""The one loop that climbs an objective. Newton's method, EM and MM differ only in their steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg

_ROUNDING = 1e-15  # a fall of a mean that is too small to be real
_HALVINGS = 50  # after so many, a step is lost in the rounding of the coefficients


class Ascent(NamedTuple):
    """The coefficients, the objective at the start and after each step, and whether it settled."""

    coef: np.ndarray
    path: np.ndarray
    converged: bool


def ascend(
    objective: Callable[[np.ndarray], float],
    step: Callable[[np.ndarray], np.ndarray | None],
    start: np.ndarray,
    max_iter: int,
    least_gain: float = -np.inf,
) -> Ascent:
    """Take each proposed step, halved until the objective does not fall.

    The climb has settled once ``step`` returns None, or a step gains less than ``least_gain``.
    """
    coef = start
    path = [objective(start)]
    while True:
        move = step(coef)
        if move is None:
            break
        if len(path) > max_iter:
            return Ascent(coef, np.array(path), False)
        height = path[-1]
        for _ in range(_HALVINGS):
            value = objective(coef + move)
            if value >= height - _ROUNDING:
                coef = coef + move
                height = value
                break
            move = move / 2
        path.append(height)
        if height - path[-2] < least_gain:
            break
    return Ascent(coef, np.array(path), True)


def uphill(curvature: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """Newton's step, with any negative curvature flipped so that the step climbs."""
    factor, failed = linalg.lapack.dpotrf(curvature)
    if not failed and np.diag(factor).min() > 1e-7:
        return linalg.lapack.dpotrs(factor, slope)[0]
    values, vectors = linalg.eigh(curvature)
    return vectors @ (vectors.T @ slope / np.maximum(np.abs(values), 1e-14))
