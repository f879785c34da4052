"""Finding the highest maximum of the PU likelihood, and telling when there is none."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse

from puc_lib._common.basis import Matrix, row_blocks
from puc_lib._slides.likelihood import Frequency, Likelihood, slopes
from puc_lib._slides.newton import Ascent

_SAME_HEIGHT = 1e-9  # of the mean log-likelihood: two fits this close found the same peak
_FAR = 6  # median deviations, which is 4 standard deviations of a normal column
_HIGH_LEVERAGE = 10  # times the mean; the textbook's 2 or 3 would flag rows of any normal sample
_SATURATED = 100  # at this score a row's slope and curvature are zero to forty digits
_PLATEAU = 10  # a median score beyond this means that the coefficients have run off


def drawn_in(problem: Likelihood, c: Frequency, coef: np.ndarray) -> Likelihood:
    """The same likelihood around ``coef``, with the rows that no longer affect it drawn in.

    Tolerances are relative to the columns' spread, which one value of a billion would swamp.
    """
    g = problem.design @ coef
    spent = (np.abs(g) > _SATURATED) & (np.abs(slopes(g, problem.s, c)) < 0.5)
    if not spent.any():
        return problem
    factors = _SATURATED / np.where(spent, np.abs(g), _SATURATED)
    return replace(problem, design=sparse.diags_array(factors) @ problem.design)


class Search:
    """Newton's method from two starts: the usual one, and a fit that outliers cannot sway.

    An unlabelled row never costs more than ``-log(1 - c)``, however high its score. But a far one
    reaches that cost at a tiny slope, and so walls off a low peak around the constant model.
    """

    def __init__(self, problem: Likelihood) -> None:
        self.problem = problem
        self._tamed = _tame(problem)

    def peak(self, c: Frequency, start: np.ndarray | None = None) -> tuple[Ascent, bool]:
        """The higher fit, and whether it took the second start to find it."""
        usual = self.problem.solve(c, start)
        if self._tamed is None:
            return usual, False
        robust = self._tamed.solve(c, tol=1e-6).coef
        refined = drawn_in(self.problem, c, robust).solve(c, robust).coef
        other = self.problem.solve(c, refined)
        if other.path[-1] > usual.path[-1] + _SAME_HEIGHT:
            return other, True
        return usual, False

    def climb(
        self, c: Frequency, solver: str, known: Ascent | None = None, **options: Any
    ) -> Ascent:
        """Run ``solver`` from the constant model, or else from a higher peak than that reaches."""
        fit = self.problem.solve(c, **options)
        best, walled_off = self.peak(c, fit.coef)
        if known is not None and known.path[-1] > best.path[-1] + _SAME_HEIGHT:
            best = known
            walled_off = True
        if not walled_off and solver != "newton":
            fit = self.problem.solve(c, None, solver, **options)
            walled_off = fit.converged and fit.path[-1] < best.path[-1] - _SAME_HEIGHT
        return self.problem.solve(c, best.coef, solver, **options) if walled_off else fit

    def label_frequency(self) -> tuple[float, Ascent]:
        """Maximise over ``c`` and the coefficients together (Teisseyre et al. 2020).

        The profile over ``c`` can have several peaks, so it is scanned from 1 down to the labelled
        share, and the best point is then refined between its neighbours.
        """
        fits: dict[float, Ascent] = {}

        def loss(c: float) -> float:
            nearest = min(fits, key=lambda other: abs(other - c), default=None)
            start = None if nearest is None else fits[nearest].coef
            if start is not None and np.median(np.abs(self.problem.design @ start)) > _PLATEAU:
                start = None
            fits[c] = self.peak(c, start)[0]
            return -fits[c].path[-1]

        grid = np.geomspace(1.0, self.problem.mean(self.problem.s), 13)
        best = int(np.argmin([loss(c) for c in grid[:-1]]))
        bounds = grid[best + 1], grid[max(best - 1, 0)]
        optimize.minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-8})
        c = max(fits, key=lambda c: fits[c].path[-1])
        return float(c), fits[c]


def runs_away(problem: Likelihood, c: Frequency, coef: np.ndarray) -> bool:
    """Tell whether climbing on from ``coef`` leads to infinity rather than to a maximum.

    Where the gradient has vanished, Newton's next step is negligible at a maximum. On the way to
    infinity it still moves some row's ``g`` by about 1, or the curvature has vanished as well.
    """
    basis = problem.whitening
    coef = problem.solve(c, coef, tol=1e-11).coef
    values, vectors = linalg.eigh(basis.T @ problem.information(c, coef) @ basis)
    if np.abs(values).min() < 1e-14:
        return True
    directions = basis @ vectors
    step = directions @ (directions.T @ problem.gradient(c, coef) / values)
    return bool(np.abs(problem.design @ step).max() > 0.1)


def _tame(problem: Likelihood) -> Likelihood | None:
    """The problem with far values clipped and rows of high leverage dropped. None without any."""
    design = _clipped(problem.design)
    basis = replace(problem, design=design).whitening
    blocks = row_blocks(design.shape[0])
    leverage = np.concatenate([np.sum((design[rows] @ basis) ** 2, axis=1) for rows in blocks])
    ordinary = (leverage < _HIGH_LEVERAGE * problem.mean(leverage)) | (problem.s == 1)
    if ordinary.all() and design is problem.design:
        return None
    return replace(problem, design=design, weights=problem.weights * ordinary)


def _clipped(design: Matrix) -> Matrix:
    """A copy with each column held within its fences, or ``design`` itself if all of it is."""
    if sparse.issparse(design):
        columns = sparse.csc_array(design)
        parts = np.split(columns.data, columns.indptr[1:-1])
        values = np.concatenate([_fenced(part, np.append(part, 0.0)) for part in parts])
        if np.array_equal(values, columns.data):
            return design
        columns.data = values
        return columns.tocsr()
    clipped = np.column_stack([_fenced(column, column) for column in design.T])
    return design if np.array_equal(clipped, design) else clipped


def _fenced(values: np.ndarray, column: np.ndarray) -> np.ndarray:
    """The values, held near the middle of their column.

    The fences rest on distinct values, so a code such as 999 is far however many rows have it.
    """
    distinct = np.unique(column)
    middle = np.median(distinct)
    reach = _FAR * np.median(np.abs(distinct - middle))
    return np.clip(values, middle - reach, middle + reach)
