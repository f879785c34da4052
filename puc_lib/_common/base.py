"""What every classifier shares: labels in the caller's coding, the prior, and a valid score."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d

from puc_lib._common.basis import Matrix, spacing, squared_distances
from puc_lib._common.curve import Ranking
from puc_lib._common.inputs import check_prior, read_weights, warn
from puc_lib._common.samples import SampleEstimator, Samples
from puc_lib._common.sampling import stream, subsample

NO_OVERLAP = (
    "X_target does not overlap X: no target row lies near a source row, so the source says nothing "
    "about it. Check that both are in the same units. In a Pipeline the target skips the scaler "
    "unless you set transform_input=['X_target']; preprocessor= needs no such care."
)


NO_TARGET = "{} got no X_target, so it is fitted as if nothing shifted."


class BasePUClassifier(ClassifierMixin, SampleEstimator):
    """A subclass's ``fit`` calls ``_read_fit`` and sets ``prior_`` and ``_model``, its g(x)."""

    prior: float | None
    scenario: str
    prior_: float
    _model: Callable[[Matrix], np.ndarray]

    def _source_prior(self, samples: Samples) -> float:
        """The prior as given, or else estimated."""
        prior = check_prior("prior", self.prior)
        if prior is None:
            return estimated_prior(samples)
        if prior < samples.design.floor:
            warn(
                f"prior={prior} is below the labelled share, {samples.design.floor:.3g}. In a "
                "single sample every labelled row is a positive, so that cannot be."
            )
        return prior

    def decision_function(self, X: Any) -> np.ndarray:
        """The score g(x) of each row. Above zero means positive, which is ``classes_[1]``."""
        rows = self._read(X)
        return self._model(rows)

    def predict(self, X: Any) -> np.ndarray:
        """The predicted class of each row, in the coding of the ``y`` given to ``fit``."""
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the population behind ``X``, estimated from PU labels.

        This is one minus the non-negative PU risk under the zero-one loss, at ``prior_``. Plain
        accuracy against ``y`` would count hidden positives as errors. There is no correction for
        shift; ``sample_weight`` counts a row that many times.
        """
        called = self.decision_function(X) > 0
        y = column_or_1d(y)
        check_consistent_length(called, y)
        labelled = y == self.classes_[1]
        if labelled.all() or not labelled.any():
            raise ValueError(
                f"score needs both positives (y == {self.classes_[1]}) and unlabelled rows."
            )
        counts = read_weights(sample_weight, labelled)
        curve = Ranking(called, labelled, self.scenario).curve(self.prior_, counts)
        return 1 - curve.error(threshold=0)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "prior_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsClassifier(BasePUClassifier):
    """A classifier whose score is the log-odds of a positive."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability that each new row of the population is negative, and positive."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))


def estimated_prior(samples: Samples) -> float:
    """What ``prior=None`` runs: the default model, and then the estimate of ``prior_interval``.

    This is the one import that goes against the order of the library's folders.
    """
    from puc_lib._practice.prior.estimate import default_prior

    return default_prior(samples)


def no_overlap(source: Matrix, target: Matrix, seed: int) -> bool:
    """Whether every target row is further from the source than 95% of its rows are from each other.

    A few rows can all be that far by chance, so fewer than 20 must be five times as far. Each
    pair's distance is formed, so pass a subsample of a large table.
    """
    if source.shape[0] < 5:
        return False
    usual = np.quantile(spacing(source, subsample(source, 100, stream(seed, "probes"))), 0.95)
    nearest = squared_distances(source, target).min(axis=0)
    return bool(nearest.min() > usual * (1 if len(np.unique(nearest)) >= 20 else 5**2))
