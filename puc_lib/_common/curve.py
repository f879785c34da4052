"""How good some scores are, from PU labels. Every metric is read off one curve.

Lower a cut through the scores. ``called`` is the share of the population above it, and ``found``
the share of the labelled positives above it, which is the recall since they are a fair sample. So
prior x found of the population are true positives, and the rest of the confusion table follows.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import auc

from puc_lib._common.sampling import Design, in_population

# Jeffreys's half a row. A resample adds that many positives at each end of the ranking, or a cut
# that happens to catch all the labelled positives, or none, would get an interval of no width.
_UNSEEN = 0.5


class Curve(NamedTuple):
    """At each of the descending ``thresholds``, the shares that score at least that much.

    The first threshold is infinite. A cut is a ``threshold`` that scores must exceed, or the
    ``top`` share of the population; rows tied at such a cut are called in proportion.
    """

    thresholds: np.ndarray
    called: np.ndarray
    found: np.ndarray
    prior: float

    def pu_auc(self) -> float:
        """The AUC of the labelled positives against the population."""
        return float(auc(self.called, self.found))

    def roc_auc(self) -> float:
        """The AUC of the positives against the negatives.

        The population mixes the two classes, and a positive outscores another positive half of the
        time. So pu_auc = prior / 2 + (1 - prior) roc_auc.
        """
        return float(np.clip((self.pu_auc() - self.prior / 2) / (1 - self.prior), 0, 1))

    def at(self, threshold: float | None = None, top: float | None = None) -> tuple[float, float]:
        """The shares called and found at a cut."""
        if top is not None:
            return top, float(np.interp(top, self.called, self.found))
        index = np.count_nonzero(self.thresholds[1:] > threshold)
        return float(self.called[index]), float(self.found[index])

    def recall(self, threshold: float | None = None, top: float | None = None) -> float:
        return self.at(threshold, top)[1]

    def precision(self, threshold: float | None = None, top: float | None = None) -> float:
        called, found = self.at(threshold, top)
        return float(self._precision(called, found))

    def error(self, threshold: float | None = None, top: float | None = None) -> float:
        """The non-negative PU risk under the zero-one loss."""
        called, found = self.at(threshold, top)
        missed = self.prior * (1 - found)
        false_alarms = max(called - self.prior * found, 0)
        return float(min(missed + false_alarms, 1))

    def precisions(self) -> np.ndarray:
        """The precision at each threshold."""
        return self._precision(self.called, self.found)

    def average_precision(self) -> float:
        return float(np.diff(self.found) @ self.precisions()[1:])

    def _precision(self, called: np.ndarray | float, found: np.ndarray | float) -> np.ndarray:
        """The share of hits among the rows called. It is at most 1, and 0 if none is called."""
        hits = self.prior * found
        return hits / np.maximum(np.maximum(called, hits), np.finfo(float).tiny)


class Ranking:
    """Scores with PU labels, sorted once so that resampling them is cheap.

    Importance ``weights`` carry every share, and the prior too, over to the target.
    """

    def __init__(
        self, scores: np.ndarray, labelled: np.ndarray, scenario: str, weights: Any = 1.0
    ) -> None:
        values, self.places = np.unique(-scores.astype(float), return_inverse=True)
        self.thresholds = np.r_[np.inf, -values]
        self.labelled = labelled
        self.population = in_population(labelled, scenario)
        self.weights = weights
        self.design = Design.of(labelled, scenario)

    def curve(self, prior: float, counts: Any = 1.0, unseen: np.ndarray | None = None) -> Curve:
        """``counts`` repeats rows, and ``unseen`` adds positives at the top and at the bottom."""
        called, population_weight = self._masses(counts * self.population)
        found, positive_weight = self._masses(counts * self.labelled)
        if unseen is not None:
            np.add.at(found, [1, -1], unseen * positive_weight)
        called = called.cumsum()
        found = found.cumsum()
        moved_prior = min(prior * positive_weight / population_weight, 1 - 1e-9)
        return Curve(self.thresholds, called / called[-1], found / found[-1], moved_prior)

    def resample(self, prior: float, groups: np.ndarray, rng: np.random.Generator) -> Curve:
        """A curve of the Bayesian bootstrap (Rubin 1981). A group's rows move together."""
        counts = rng.exponential(size=groups.max() + 1)[groups]
        return self.curve(prior, counts, rng.gamma(_UNSEEN, size=2))

    def _masses(self, counts: np.ndarray) -> tuple[np.ndarray, float]:
        """A sample's weight at each threshold, and its mean importance weight."""
        masses = np.bincount(self.places + 1, counts * self.weights, len(self.thresholds))
        return masses, masses.sum() / counts.sum()
