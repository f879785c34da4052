"""The PU likelihood of a single sample whose propensity is logistic too (Bekker et al. 2019).

The model is ``P(s = 1 | x) = sigm(g) sigm(h)``, with ``g`` linear in the class's design and ``h``
in the propensity's. Each factor plays the part of ``c`` for the other. ``theta`` is the class's
coefficients followed by the propensity's. A known prior holds the mean of ``sigm(g)`` to it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.special import expit, logit

from puc_lib._slides import likelihood
from puc_lib._slides.likelihood import MOST_STEPS, Likelihood
from puc_lib._slides.maxima import Search
from puc_lib._slides.newton import Ascent, ascend, uphill
from puc_lib._slides.standard_errors import inverse_within, variance_of_mean

_TOLERANCE = 1e-10
_FLAT = 1e-8  # on the way to infinity the curvature falls with the gradient, to about _TOLERANCE
_LONGEST_STEP = 1.0  # in whitened units, which is a root mean square of 2 in the scores


@dataclass(frozen=True)
class Joint:
    """The two models, which share their rows, labels and weights."""

    classes: Likelihood
    labelling: Likelihood
    prior: float | None

    def split(self, theta: np.ndarray) -> list[np.ndarray]:
        return np.split(theta, [self.classes.design.shape[1]])

    def scores(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log-odds g of being positive, and h of being labelled if it is."""
        beta, gamma = self.split(theta)
        return self.classes.design @ beta, self.labelling.design @ gamma

    def peaks(self, max_iter: int | None) -> list[Ascent]:
        """The fits from a flat, a rising and a falling propensity, the highest first."""
        share = self.classes.mean(self.classes.s)
        prior = self.prior or share**0.5
        search = Search(self.classes)
        tilt = self.labelling.solve(1.0, max_iter=3).coef[1:]  # how the labels go with its columns
        fits = []
        for sign in (0, 1, -1):
            gamma = np.r_[logit(min(share / prior, 0.95)), sign * tilt]
            beta = search.peak(_chance(self.labelling.design @ gamma))[0].coef
            fits.append(self._climb(np.r_[beta, gamma], max_iter or MOST_STEPS["newton"]))
        return sorted(fits, key=lambda fit: -fit.path[-1])

    def covariance(self, theta: np.ndarray, groups: np.ndarray | None) -> np.ndarray | None:
        """The sandwich of both sets of coefficients. None if ``theta`` is no strict maximum."""
        s = self.classes.s
        g, h = self.scores(theta)
        _, information, normal, pull = self._derivatives(theta)
        inverse = inverse_within(self._free_directions(normal), information, _FLAT)
        if np.isnan(inverse).any():
            return None
        # Where the rows happen to hold more positives than the prior, the intercept is lowered.
        lowered = np.zeros_like(theta)
        if self.prior is not None:
            lowered = (np.eye(len(theta)) - inverse @ information)[:, 0] / normal[0]
        slope = likelihood.slopes(g, s, _chance(h)) - pull * expit(g) * expit(-g)
        scores = [
            self.classes.design * slope[:, None],
            self.labelling.design * likelihood.slopes(h, s, _chance(g))[:, None],
            (expit(g) - self.classes.mean(expit(g)))[:, None],
        ]
        effect = np.c_[inverse, -lowered]
        return effect @ variance_of_mean(scores, self.classes.weights, groups) @ effect.T

    def _value(self, theta: np.ndarray) -> float:
        beta, gamma = self.split(theta)
        g, h = self.scores(theta)
        penalty = self.classes.ridge * (beta[1:] @ beta[1:] + gamma[1:] @ gamma[1:]) / 2
        return self.classes.mean(likelihood.log_likelihood(g, self.classes.s, _chance(h))) - penalty

    def _derivatives(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The gradient, the information, the gradient of mean sigm(g), and its multiplier.

        With a prior the information is the Lagrangian's, since the constraint is curved.
        """
        beta, gamma = self.split(theta)
        g, h = self.scores(theta)
        X = self.classes.design
        Z = self.labelling.design
        s = self.classes.s
        eta = _chance(g)
        e = _chance(h)
        weights = self.classes.shares
        gradient = np.r_[self.classes.gradient(e, beta), self.labelling.gradient(eta, gamma)]
        negative = 1 - likelihood.expected_labels(g, s, e)
        passed_over = 1 - likelihood.expected_labels(h, s, eta)
        cross = X.T @ (Z * (weights * eta * e * negative * passed_over)[:, None])
        spread = weights * eta * expit(-g)
        normal = np.r_[X.T @ spread, np.zeros(len(gamma))]
        own = self.classes.information(e, beta)
        pull = 0.0
        if self.prior is not None:
            pull = gradient[0] / max(normal[0], 1e-100)
            own += pull * likelihood.gram(X, spread * (1 - 2 * eta))
        information = np.block([[own, cross], [cross.T, self.labelling.information(eta, gamma)]])
        return gradient, information, normal, pull

    @cached_property
    def _whitening(self) -> np.ndarray:
        return linalg.block_diag(self.classes.whitening, self.labelling.whitening)

    def _free_directions(self, normal: np.ndarray) -> np.ndarray:
        """Whitened directions, without the one that would change a known prior."""
        if self.prior is None:
            return self._whitening
        return self._whitening @ linalg.null_space([normal @ self._whitening])

    def _levelled(self, theta: np.ndarray) -> np.ndarray:
        """``theta`` with the class's intercept that a known prior demands."""
        if self.prior is None:
            return theta
        rise = likelihood.level(self.scores(theta)[0], self.prior, self.classes.weights)
        return np.r_[theta[0] + rise, theta[1:]]

    def _climb(self, start: np.ndarray, max_iter: int) -> Ascent:
        """Newton's method among the models that agree with a known prior."""

        def step(theta: np.ndarray) -> np.ndarray | None:
            gradient, information, normal, _ = self._derivatives(self._levelled(theta))
            basis = self._free_directions(normal)
            if np.linalg.norm(gradient @ basis) < _TOLERANCE:
                return None
            move = uphill(basis.T @ information @ basis, gradient @ basis)
            return basis @ move / max(1.0, np.linalg.norm(move) / _LONGEST_STEP)

        fit = ascend(lambda theta: self._value(self._levelled(theta)), step, start, max_iter)
        return fit._replace(coef=self._levelled(fit.coef))


def _chance(scores: np.ndarray) -> np.ndarray:
    """sigm, kept above zero so that it has a logarithm."""
    return np.maximum(expit(scores), 1e-300)
