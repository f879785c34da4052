"""The recommended classifier."""

from typing import Any, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from puc_lib._core.basis import Matrix, stack
from puc_lib._core.ensemble import fit_ensemble
from puc_lib._core.kernel.workspace import Grid, Workspace
from puc_lib._core.pooling import label_frequency, pool
from puc_lib._core.sampling import TUNING_ROWS, stream, subsample
from puc_lib._core.scaling import column_scales, rescale
from puc_lib._estimators.base import BasePUClassifier
from puc_lib._estimators.inputs import check_prior
from puc_lib._estimators.samples import Samples

_CALIBRATION_ROWS = 50_000


class AutoPUClassifier(BasePUClassifier):
    r"""Probabilities from PU data, with nothing to tune and columns on any scale.

    Maximises the likelihood of :math:`P(s = 1 \mid x) = c \operatorname{sigm}(g(x))`, where
    :math:`s` says whether a row is labelled and the label frequency :math:`c` follows from the
    prior. :math:`g` blends Gaussian-kernel models and extra trees by their held-out likelihood.
    The model is flexible, so it uses no importance weights: the target only places the kernels,
    scales the columns and, with ``target_prior``, sets the intercept. Start here.

    Bandwidths, ridges and the blend are chosen on at most 2,000 rows of each sample. The kernel
    models are then fitted to every row, and each tree to 20,000 rows drawn from all of them.

    Parameters
    ----------
    prior, scenario, preprocessor, pos_label, random_state
        As for ``PUClassifier``.
    target_prior : float or None
        The share of positives in the target, if you know it. The intercept is then moved until
        the target's probabilities average to it. None assumes covariate shift, and moves nothing.
        Leave it out if the target holds kinds of row that the source lacks: when those are
        misjudged, other rows are pushed across the cut to make up the share.

    Attributes
    ----------
    classes_ : array
        The two labels, with the positive one last.
    prior_ : float
        The source's prior, as given or estimated.
    """

    __metadata_request__fit = {"X_target": True}

    def __init__(
        self,
        prior: float | None = None,
        *,
        target_prior: float | None = None,
        scenario: str = "case-control",
        preprocessor: Any = None,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prior = prior
        self.target_prior = target_prior
        self.scenario = scenario
        self.preprocessor = preprocessor
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` with labels ``y``, and unlabelled target rows ``X_target``."""
        target_prior = check_prior("target_prior", self.target_prior)
        samples = self._read_fit(X, y, X_target)
        prior, seed = self._source_prior(samples), samples.seed
        self._warn_of_target(_standardised(samples))
        table = pool(samples.positives, samples.unlabelled, prior)
        hidden = table.hidden(prior)
        rows, s = table.tuning(seed)
        self._model = fit_ensemble(rows, s, label_frequency(s, hidden), samples.target, seed)
        if len(s) < len(table.s):
            shift = _log_odds(table.s, hidden) - _log_odds(s, hidden)
            c = label_frequency(table.s, hidden)
            self._model = self._model.refitted(table.rows, table.s, c, shift, seed)

        # Sampling by class moves only the intercept, so the population's odds can be put back.
        self._offset = logit(prior) - _log_odds(table.s, hidden)
        if target_prior is not None and samples.target is None:
            self._offset += logit(target_prior) - logit(prior)
        elif target_prior is not None:
            scores = self._model(subsample(samples.target, _CALIBRATION_ROWS, stream(seed, "cut")))
            ends = logit(target_prior) - np.array([scores.max() + 1, scores.min() - 1])
            self._offset = brentq(lambda by: expit(scores + by).mean() - target_prior, *ends)
        self.prior_ = prior
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability that each row is negative, and that it is positive."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def _decision(self, rows: Matrix) -> np.ndarray:
        return self._model(rows) + self._offset


def _log_odds(s: np.ndarray, hidden: float) -> float:
    """Of a positive, in a table with these labels."""
    return float(logit(s.mean() + hidden * (1 - s.mean())))


def _standardised(samples: Samples) -> Workspace:
    """The source and target in common units, to check their overlap."""
    named = {"source": samples.unlabelled, "target": samples.target}
    rng = stream(samples.seed, "overlap")
    few = {k: subsample(rows, TUNING_ROWS, rng) for k, rows in named.items() if rows is not None}
    factors = column_scales(stack(list(few.values())))[0]
    return Workspace({k: rescale(rows, factors) for k, rows in few.items()}, Grid(), samples.seed)
