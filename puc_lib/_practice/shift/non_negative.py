"""The non-negative PU risk (Kiryo et al. 2017) under the logistic loss, and its classifier.

With scores ``g`` and the loss ``l(g) = log(1 + exp(-g))``, the risk is ``A + max(0, B)``, where::

    A = sum(positive * l(g))                        the positives that are missed
    B = sum((population - positive) * l(-g))        the false alarms, which cannot truly be below 0

``population`` is each row's share of the population, and ``positive`` its share of the labelled
positives times the prior. Since ``l(g) - l(-g) = -g``, both ``A`` and ``A + B`` are convex, and so
is their maximum. Its minimum is that of ``A + t B`` for the ``t`` in [0, 1] that makes ``B`` zero,
or for ``t = 1`` if ``B`` is positive there.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from scipy import linalg, optimize
from scipy.special import expit
from sklearn.utils import Tags

from puc_lib._common.base import LogOddsClassifier
from puc_lib._common.basis import Matrix, Model, gaussian, median_distance, squared_distances
from puc_lib._common.samples import read_samples, remember_table, source_prior
from puc_lib._common.scaling import column_scales, rescale
from puc_lib._paper.selection import read_grid
from puc_lib._practice.shift.weights import importance_weights, merged
from puc_lib._slides.likelihood import level
from puc_lib._slides.newton import ascend, uphill

_INTERCEPT_PENALTY = 1e-3  # of the ridge: too little to matter, but the minimum then always exists
_RIDGES = (1e-2, 2.5e-3, 6e-4, 1.5e-4, 4e-5, 1e-5)
_FOLDS = 3
_WIDTHS = (0.35, 1.0)  # of the two Gaussians, in median distances: one for detail, one for shape
_EXACT = 1e-9  # the tolerance of the final fit
_ROUGH = 1e-2  # the tolerance of the fits that only rank ridges


class KernelBasis:
    """A linear kernel plus two Gaussian ones at each centre, after a constant."""

    def __init__(self, centres: Matrix, factors: np.ndarray) -> None:
        self.factors = factors
        self.centres = rescale(centres, factors)
        among_centres = squared_distances(self.centres, self.centres)
        self.unit = median_distance(among_centres)
        self.means = among_centres.mean(axis=0)
        # With this, the length of the coefficients is the function's norm under the kernel.
        values, vectors = linalg.eigh(self._kernel(among_centres), driver="evd")
        self.whiten = vectors / np.sqrt(np.maximum(values, 1e-6))

    def _kernel(self, squared: np.ndarray) -> np.ndarray:
        # Centring squared distances twice turns them into inner products about the centres' mean.
        products = (self.means - squared) / (2 * self.unit**2)
        products -= products.mean(axis=1, keepdims=True)
        return products + sum(gaussian(squared, width * self.unit) for width in _WIDTHS) / 2

    def __call__(self, rows: Matrix) -> np.ndarray:
        squared = squared_distances(rescale(rows, self.factors), self.centres)
        return np.column_stack([np.ones(len(squared)), self._kernel(squared) @ self.whiten])


@dataclass(frozen=True)
class Risk:
    """The risk of scores ``design @ coef``. The design's first column is all ones."""

    design: np.ndarray
    positive: np.ndarray
    population: np.ndarray

    def parts(self, g: np.ndarray) -> tuple[float, float]:
        """The loss A of the missed positives, and the loss B of the false alarms."""
        as_negative = np.logaddexp(0, g)
        return self.positive @ (as_negative - g), (self.population - self.positive) @ as_negative

    def on(self, rows: np.ndarray) -> "Risk":
        """The risk as some of the rows estimate it."""
        positive = self.positive[rows] * self.positive.sum() / self.positive[rows].sum()
        population = self.population[rows] * self.population.sum() / self.population[rows].sum()
        return Risk(self.design[rows], positive, population)


def minimise(
    risk: Risk, ridge: float, start: np.ndarray | None = None, tol: float = _EXACT
) -> np.ndarray:
    """The coefficients that minimise ``A + max(0, B) + ridge / 2 |coef|^2``."""
    coef = np.zeros(risk.design.shape[1]) if start is None else start
    penalty = ridge * np.r_[_INTERCEPT_PENALTY, np.ones(len(coef) - 1)]

    @cache
    def false_alarms(t: float) -> float:
        nonlocal coef
        coef = _newton(risk, t, penalty, coef, tol)
        return risk.parts(risk.design @ coef)[1]

    # B falls as t grows, so step down until it is positive, and then close in on its zero.
    high = low = 1.0
    while false_alarms(low) < 0 and low > tol:
        high = low
        low = low * low * 0.9
    if false_alarms(high) < 0 < false_alarms(low):
        optimize.brentq(false_alarms, low, high, xtol=tol)
    return coef


def levelled(risk: Risk, coef: np.ndarray) -> np.ndarray:
    """``coef`` with the intercept that minimises the unbiased risk ``A + B``.

    Nothing changes unless ``B`` was held at zero. There a higher intercept lowers ``A`` for free,
    so a prior a little too high would have every row called positive. One number cannot overfit.
    """
    share = min(risk.positive.sum() / risk.population.sum(), 0.999)
    rise = level(risk.design @ coef, share, risk.population)
    return np.r_[coef[0] + rise, coef[1:]]


def choose_ridge(risk: Risk, ridges: Sequence[float]) -> float:
    """The ridge with the lowest cross-validated risk, trying smaller ones while that falls.

    The rows must be in random order. With too few to fill the folds, the largest ridge is taken.
    """
    ridges = sorted(ridges, reverse=True)
    labelled = risk.positive > 0
    if len(ridges) == 1 or min(labelled.sum(), np.count_nonzero(risk.population)) < 2 * _FOLDS:
        return ridges[0]
    # Deal the rows into folds by kind: labelled only, unlabelled only, or both.
    kind = np.sign(risk.positive) - np.sign(risk.population)
    folds = np.empty(len(kind), int)
    folds[np.argsort(kind, kind="stable")] = np.arange(len(kind)) % _FOLDS
    training = [risk.on(folds != fold) for fold in range(_FOLDS)]
    held_out = np.empty(len(folds))
    coef = None
    lowest = np.inf
    for ridge in ridges:
        for fold, part in enumerate(training):
            coef = minimise(part, ridge, coef, _ROUGH)
            held_out[folds == fold] = risk.design[folds == fold] @ levelled(part, coef)
        missed, false_alarms = risk.parts(held_out)
        value = missed + max(false_alarms, 0)
        if value > lowest - _EXACT:
            break
        chosen = ridge
        lowest = value
    return chosen


def _newton(risk: Risk, t: float, penalty: np.ndarray, coef: np.ndarray, tol: float) -> np.ndarray:
    """Minimise ``A + t B`` and the penalty."""
    design = risk.design
    mass = (1 - t) * risk.positive + t * risk.population

    def gain(coef: np.ndarray) -> float:
        missed, false_alarms = risk.parts(design @ coef)
        return -missed - t * false_alarms - penalty @ coef**2 / 2

    def step(coef: np.ndarray) -> np.ndarray:
        chance = expit(design @ coef)
        slope = (risk.positive - mass * chance) @ design - penalty * coef
        scaled = design * np.sqrt(mass * chance * (1 - chance))[:, None]
        return uphill(scaled.T @ scaled + np.diag(penalty), slope)

    # A gain under 1e-13 is lost in rounding.
    return ascend(gain, step, coef, max_iter=100, least_gain=max(tol**2, 1e-13) / 2).coef


@dataclass(eq=False, repr=False)
class NonNegativePUClassifier(LogOddsClassifier):
    r"""The field's standard baseline: the non-negative PU risk of Kiryo et al. (2017).

    Minimises

    .. math::

        \pi E_P[w \ell(g)] + \max\{0, E_U[w \ell(-g)] - \pi E_P[w \ell(-g)]\}
        + \frac{\lambda}{2} \|g\|^2,

    where P are the labelled positives and U is a sample of the whole population. The second term
    estimates the loss on the negatives. A flexible model can overfit by driving it below zero,
    which the maximum forbids. The weights :math:`w` are 1 unless ``alpha`` is set.

    Kiryo et al. train a network on the sigmoid loss. Here :math:`\ell` is the logistic loss and
    :math:`g` a kernel model, which makes the problem convex: the minimum is found exactly, with no
    learning rate or epochs. The intercept is then set so that the population's probabilities
    average to the prior. The kernel is a linear one plus two Gaussians, on standardised columns.
    A fit holds a few tables with a row for each row of ``X`` and a column for each centre.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.
    alpha : float or None
        From 0 to 1: weight the rows by ``RuLSIF``'s relative density ratio at this alpha, to
        correct a covariate shift towards ``X_target``. None makes no use of the target.
    ridges : sequence of float or None
        Candidates for :math:`\lambda`. They are tried from the largest down, for as long as the
        risk falls in three-fold cross-validation. None is six values from 0.01 to 0.00001.
    n_centres : int
        The most kernels to use. They sit on random source rows.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
    prior_, ridge_ : float
        What was used.
    weights_ : array
        The importance weight of each row of ``X``.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from puc_lib import NonNegativePUClassifier, scenarios
    >>> X, y = make_moons(600, noise=0.15, random_state=0)
    >>> X, s, y = scenarios.single_sample(X, y, label_frequency=0.4, random_state=0)
    >>> model = NonNegativePUClassifier(0.5, scenario="single-sample", random_state=0).fit(X, s)
    >>> print((model.predict(X) == y).mean() > 0.9)
    True
    """

    __metadata_request__fit = {"X_target": True}

    prior: float | None = None
    _: KW_ONLY
    scenario: str = "case-control"
    alpha: float | None = None
    ridges: Any = None
    n_centres: int = 150
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` with labels ``y``, and unlabelled target rows ``X_target``.

        A row with a ``sample_weight`` of 3 counts exactly as three copies of it would.
        """
        grid = read_grid(self)
        samples = read_samples(self, X, y, X_target, sample_weight=sample_weight)
        prior = source_prior(self.prior, samples)
        self.weights_ = importance_weights(samples, self.alpha, type(self).__name__)
        first, positive, population = merged(samples)
        rows = samples.rows[first]
        ratio = self.weights_[first]
        basis = KernelBasis(rows[: grid.n_centres], column_scales(rows)[0])
        risk = Risk(basis(rows), prior * positive * ratio, population * ratio)
        self.ridge_ = choose_ridge(risk, _RIDGES if self.ridges is None else grid.ridges)
        self._model = Model(basis, levelled(risk, minimise(risk, self.ridge_)))
        self.prior_ = prior
        remember_table(self, samples.reader, samples.labels)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it finds the prior's positives where y has none
        return tags
