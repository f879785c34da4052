"""What every classifier shares: answers in the caller's labels, and a score that suits PU data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length

from puc_lib._common.basis import Matrix
from puc_lib._common.curve import Ranking
from puc_lib._common.inputs import read_labels, read_weights
from puc_lib._common.samples import read_rows, with_input_tags


class BasePUClassifier(ClassifierMixin, BaseEstimator):
    """A subclass's ``fit`` calls ``remember_table``, and sets ``prior_`` and ``_model``.

    ``_model`` is the function g(x), which is above zero for a positive.
    """

    scenario: str
    preprocessor: Any
    prior_: float
    _model: Callable[[Matrix], np.ndarray]
    _labels: np.ndarray  # the caller's two labels, with the positive one last

    def _scores(self, X: Any) -> np.ndarray:
        rows = read_rows(self, X)
        return self._model(rows)

    def decision_function(self, X: Any) -> np.ndarray:
        """The score of each row. As in scikit-learn, a score above zero means ``classes_[1]``.

        That is the positive class, unless ``pos_label`` names the label that sorts first.
        """
        scores = self._scores(X)
        return scores if self._labels[1] == self.classes_[1] else -scores

    def predict(self, X: Any) -> np.ndarray:
        """The predicted class of each row, in the coding of the ``y`` given to ``fit``."""
        is_positive = self._scores(X) > 0
        return self._labels[is_positive.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the population behind ``X``, estimated from PU labels.

        This is one minus the non-negative PU risk under the zero-one loss, at ``prior_``. Plain
        accuracy against ``y`` would count hidden positives as errors. There is no correction for
        shift. ``sample_weight`` counts a row that many times.
        """
        called = self.predict(X) == self._labels[1]
        _, labelled = read_labels(y, self._labels[1])
        check_consistent_length(called, labelled)
        counts = read_weights(sample_weight, labelled)
        curve = Ranking(called, labelled, self.scenario).curve(self.prior_, counts)
        return 1 - curve.error(threshold=0)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = with_input_tags(super().__sklearn_tags__(), self.preprocessor)
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsClassifier(BasePUClassifier):
    """A classifier whose g(x) is the log-odds of a positive."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class for new rows, with columns in the order of ``classes_``."""
        log_odds = self.decision_function(X)
        return np.column_stack([expit(-log_odds), expit(log_odds)])
