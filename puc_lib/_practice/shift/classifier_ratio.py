"""Importance weights from a classifier that tells the target's rows from the source's."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils import Tags

from puc_lib._common.basis import Matrix, stack
from puc_lib._common.copies import hashes
from puc_lib._common.inputs import check_alpha, draw_seed, warn
from puc_lib._common.samples import (
    NO_OVERLAP,
    NO_TARGET,
    Samples,
    frame_encoder,
    read_rows,
    read_tables,
    remember_table,
    with_input_tags,
)
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample
from puc_lib._practice.default.adapter import log_odds, seeded
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.default.folds import tabulate
from puc_lib._practice.default.held_out import FoldModels, Scorer

_N_FOLDS = 5


@dataclass(eq=False, repr=False)
class ClassifierRatio(BaseEstimator):
    r"""Importance weights from a classifier of source against target.

    By Bayes' rule, a row's odds of belonging to the target are proportional to
    :math:`w = p_\mathrm{te} / p_\mathrm{tr}`. The classifier is cross-validated on at most 2,000
    rows of each side, and its odds are calibrated on the rows held out. ``predict`` recognises
    those rows, and scores each by a model that never saw it. The weights average 1 over the source,
    and none exceeds the largest found there. They are the weights that ``diagnose_shift`` uses.

    Parameters
    ----------
    estimator : classifier or None
        Anything with ``predict_proba``. It is cloned, and gets the preprocessed rows. None is
        ``AutoPUClassifier``'s blend, which takes columns on any scale.
    alpha : float
        From 0 to 1. As with ``RuLSIF``, ``predict`` gives the relative weight
        :math:`w / (1 - \alpha + \alpha w)`, which is at most :math:`1/\alpha`.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table. A data frame with text, dates or gaps
        needs none.
    random_state : int, generator or None
        The random seed. The same seed gives the same weights.

    Attributes
    ----------
    auc_ : float
        How well held-out rows of the two sides are told apart; 0.5 is not at all. If they are told
        apart perfectly, no weights exist, and ``fit`` raises a ``ValueError``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LogisticRegression
    >>> from puc_lib import ClassifierRatio
    >>> rng = np.random.default_rng(0)
    >>> source, target = rng.normal(0, 1, (2000, 1)), rng.normal(1, 1, (2000, 1))
    >>> ratio = ClassifierRatio(LogisticRegression(), random_state=0).fit(source, X_target=target)
    >>> ratio.predict([[0.5], [1.2]]).round()  # the true ratio is exp(x - 0.5)
    array([1., 2.])
    """

    __metadata_request__fit = {"X_target": True}

    estimator: Any = None
    alpha: float = 0.0
    _: KW_ONLY
    preprocessor: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any = None, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` and target rows ``X_target``. Only a preprocessor sees ``y``.

        ``X`` must be a sample of the whole source: in case-control data, the unlabelled rows.
        """
        check_alpha(self.alpha)
        reader, source, target = read_tables(X, X_target, self.preprocessor, frame_encoder, y)
        if target is None:
            warn(NO_TARGET.format("ClassifierRatio"))
            target = source
        seed = draw_seed(self.random_state)
        rng = stream(seed, "diagnosis")
        self._learn(subsample(source, TUNING_ROWS, rng), subsample(target, TUNING_ROWS, rng), seed)
        if self.auc_ == 1:
            raise ValueError(NO_OVERLAP)
        self._mean = self._odds(source, self._fold_keys(source)).mean()
        remember_table(self, reader)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The estimated ratio at each row."""
        rows = read_rows(self, X)
        w = self._odds(rows, self._fold_keys(rows)) / self._mean
        return w / (1 - self.alpha + self.alpha * w)

    def _learn(self, source: Matrix, target: Matrix, seed: int, groups: Any = None) -> None:
        """Cross-validate the classifier. ``groups`` numbers the rows of both sides, in order."""
        rows = stack([source, target])
        is_target = np.arange(rows.shape[0]) >= source.shape[0]
        sides = Samples(rows, is_target, None, "single-sample", seed, groups=groups)

        def learn(train: np.ndarray, fold: int) -> Scorer:
            classifier = seeded(self.estimator, seed).fit(rows[train], is_target[train])
            return partial(log_odds, classifier)

        self._model: Blend | FoldModels
        if self.estimator is None:
            self._model = Blend(sides, ceiling=1)
            self._keys = self._model.table.row_keys
            scores = self._model.scores
        else:
            self._keys = tabulate(sides).row_keys
            self._model = FoldModels(learn, is_target, self._keys, _N_FOLDS, None)
            scores = self._model(rows, self._keys)
        self._hashes = _hashes(rows)
        self.auc_ = max(float(roc_auc_score(is_target, scores)), 0.5)

        # Rescaling the scores to fit the held-out rows flattens the weights if nothing has moved.
        rescaled = LogisticRegression().fit(scores[:, None], is_target)
        self._slope = max(rescaled.coef_.item(), 0)
        self._highest = scores[~is_target].max()
        self._target_log_odds = rescaled.decision_function(scores[is_target, None])

    def _fold_keys(self, rows: Matrix) -> np.ndarray:
        """The fold that held each row out. Any fold will do for a new row, which gets the first."""
        known = pd.Series(self._keys).groupby(self._hashes).first()
        return known.reindex(_hashes(rows), fill_value=0).to_numpy()

    def _odds(self, rows: Matrix, fold_keys: np.ndarray) -> np.ndarray:
        """Each row's held-out odds of the target, as a share of the highest in the source."""
        return np.exp(self._slope * np.minimum(self._model(rows, fold_keys) - self._highest, 0))

    def __sklearn_tags__(self) -> Tags:
        return with_input_tags(super().__sklearn_tags__(), self.preprocessor)


def _hashes(rows: Matrix) -> np.ndarray:
    """Single precision hides the rounding by which two runs of a preprocessor can differ."""
    return hashes(rows.astype(np.float32))
