"""The likelihood of PU labels under a logistic model, and three ways to maximise it.

With ``g = design @ coef``, the model is ``P(s = 1 | x) = c sigm(g)`` and the objective is::

    mean(s log(c sigm(g)) + (1 - s) log(1 - c sigm(g))) - ridge / 2 |coef[1:]|^2

``design`` is dense or sparse. Its first column is all ones, and that coefficient is not penalised.
``s`` is 1 for a labelled row and 0 otherwise. ``c`` is the label frequency, or one propensity for
each row. ``weights`` weight the mean. With ``c = 1`` this is ordinary logistic
regression. The objective is not concave for ``c < 1``, so every solver finds a local maximum.
Columns may have any scale and may be collinear.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import expit, log_expit, logit

from puc_lib._common.basis import Matrix, row_blocks
from puc_lib._slides.newton import Ascent, ascend, uphill

Frequency = float | np.ndarray

_RANK_TOLERANCE = 1e-12  # a direction with less of the largest curvature than this is collinear
MOST_STEPS = {"newton": 200, "em": 10_000, "mm": 50_000}


def log_likelihood(g: np.ndarray, s: np.ndarray, c: Frequency) -> np.ndarray:
    """Return each row's log-likelihood, without overflow at any ``g``."""
    labelled = np.log(c) + log_expit(g)
    unlabelled = np.logaddexp(_log_missed(c), np.log(c) + log_expit(-g))
    return s * labelled + (1 - s) * unlabelled


def expected_labels(g: np.ndarray, s: np.ndarray, c: Frequency) -> np.ndarray:
    """Return P(y = +1 | x, s): the E step."""
    return s + (1 - s) * expit(g + _log_missed(c))


def slopes(g: np.ndarray, s: np.ndarray | int, c: Frequency) -> np.ndarray:
    """Return each row's derivative in ``g``: ``expected_labels - sigm(g)``, kept accurate."""
    return s * expit(-g) - (1 - s) * c * expit(g) * expit(-g - _log_missed(c))


def curvatures(g: np.ndarray, s: np.ndarray, c: Frequency) -> np.ndarray:
    """Return minus each row's second derivative in ``g``: at most 1/4, and possibly negative."""
    hidden = g + _log_missed(c)
    return expit(g) * expit(-g) - (1 - s) * expit(hidden) * expit(-hidden)


def _log_missed(c: Frequency) -> Frequency:
    with np.errstate(divide="ignore"):
        return np.log1p(-c)


def level(g: np.ndarray, share: float, weights: np.ndarray | None = None) -> float:
    """Return what to add to the scores ``g`` so that sigm(g) averages ``share``."""

    def excess(rise: float) -> float:
        return np.average(expit(g + rise), weights=weights) - share

    lowest = logit(share) - (g.max() + 1)
    highest = logit(share) - (g.min() - 1)
    return optimize.brentq(excess, lowest, highest, xtol=1e-15, maxiter=500)


def gram(design: Matrix, weights: np.ndarray) -> np.ndarray:
    """Return X' diag(weights) X."""
    if sparse.issparse(design):
        return (design.T @ (sparse.diags_array(weights) @ design)).toarray()
    total = np.zeros((design.shape[1], design.shape[1]))
    for rows in row_blocks(len(weights)):
        total += design[rows].T @ (weights[rows, None] * design[rows])
    return total


@dataclass(frozen=True)
class Likelihood:
    """The objective of one table, as a function of ``c`` and the coefficients."""

    design: Matrix
    s: np.ndarray
    ridge: float
    weights: np.ndarray

    @cached_property
    def shares(self) -> np.ndarray:
        """The weights, scaled to add up to 1."""
        return self.weights / self.weights.sum()

    @cached_property
    def penalty(self) -> np.ndarray:
        """The ridge on each coefficient."""
        return np.r_[0.0, np.full(self.design.shape[1] - 1, self.ridge)]

    def mean(self, values: Frequency) -> float:
        """The weighted mean over the rows."""
        return float(np.sum(self.shares * values))

    def objective(self, c: Frequency, coef: np.ndarray) -> float:
        """The mean log-likelihood less the penalty."""
        return self.mean(log_likelihood(self.design @ coef, self.s, c)) - self.penalty @ coef**2 / 2

    def gradient(self, c: Frequency, coef: np.ndarray) -> np.ndarray:
        by_row = slopes(self.design @ coef, self.s, c)
        return self.design.T @ (self.shares * by_row) - self.penalty * coef

    def information(self, c: Frequency, coef: np.ndarray) -> np.ndarray:
        """Minus the objective's Hessian: the observed information of one row."""
        by_row = curvatures(self.design @ coef, self.s, c)
        return gram(self.design, self.shares * by_row) + np.diag(self.penalty)

    @cached_property
    def _bound(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The eigenpairs of the information's bound X'X / 4 at a unit diagonal, and that scale."""
        bound = gram(self.design, self.shares / 4) + np.diag(self.penalty)
        scale = np.sqrt(np.diag(bound))
        scale[scale == 0] = 1.0
        values, vectors = linalg.eigh(bound / np.outer(scale, scale))
        return values, vectors, scale

    @cached_property
    def whitening(self) -> np.ndarray:
        """A change of coordinates T under which that bound B is the identity: T' B T = I.

        Directions in which the columns are collinear are left out.
        """
        values, vectors, scale = self._bound
        kept = values > _RANK_TOLERANCE * values[-1]
        return vectors[:, kept] / np.sqrt(values[kept]) / scale[:, None]

    def undetermined(self, contrasts: np.ndarray) -> np.ndarray:
        """For each row of ``contrasts``, whether collinearity leaves ``row @ coef`` arbitrary."""
        values, vectors, scale = self._bound
        scaled = contrasts / scale
        free = scaled @ vectors[:, values <= _RANK_TOLERANCE * values[-1]]
        return np.linalg.norm(free, axis=1) > 1e-6 * np.linalg.norm(scaled, axis=1)

    def solve(
        self,
        c: Frequency,
        start: np.ndarray | None = None,
        solver: str = "newton",
        tol: float = 1e-9,
        max_iter: int | None = None,
    ) -> Ascent:
        """Climb from ``start``, or from the best constant model, until the gradient vanishes.

        The gradient is measured against the curvature bound, so that units do not matter.
        """
        if start is None:
            start = np.zeros(self.design.shape[1])
            start[0] = logit(min(self.mean(self.s) / self.mean(c), 1 - 1e-6))

        def step(coef: np.ndarray) -> np.ndarray | None:
            slope = self.whitening.T @ self.gradient(c, coef)
            if np.linalg.norm(slope) < tol:
                return None
            if solver == "mm":  # to the top of the quadratic minorant whose curvature is the bound
                return self.whitening @ slope
            if solver == "em":
                return self._em_step(c, coef, tol)
            return self._newton_step(c, coef, slope)

        return ascend(partial(self.objective, c), step, start, max_iter or MOST_STEPS[solver])

    def _em_step(self, c: Frequency, coef: np.ndarray, tol: float) -> np.ndarray:
        """Ward et al. (2009): fit an ordinary logistic regression to the expected labels.

        For case-control data the shift by log(1 - c) in :func:`expected_labels` is their correction
        of the intercept, and the default start gives every unlabelled row the label pi, as they do.
        """
        complete = replace(self, s=expected_labels(self.design @ coef, self.s, c))
        return complete.solve(1.0, coef, tol=tol / 2, max_iter=50).coef - coef

    def _newton_step(self, c: Frequency, coef: np.ndarray, slope: np.ndarray) -> np.ndarray:
        basis = self.whitening
        move = basis @ uphill(basis.T @ self.information(c, coef) @ basis, slope)
        # The objective is flat far out, and one long leap can land there and stay.
        size = self.mean((self.design @ coef) ** 2) ** 0.5
        length = self.mean((self.design @ move) ** 2) ** 0.5
        reach = 2 + size / 2
        return move * reach / max(reach, length)
