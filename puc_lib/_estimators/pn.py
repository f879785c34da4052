"""The supervised references, which see labelled negatives."""

from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score

from puc_lib._core.basis import Matrix, stack
from puc_lib._core.kernel.least_squares import Term, pn_terms
from puc_lib._core.sampling import stream, subsample
from puc_lib._estimators.inputs import check_prior
from puc_lib._estimators.least_squares import LeastSquaresClassifier
from puc_lib._estimators.samples import Samples


class PNClassifier(LeastSquaresClassifier):
    r"""Ordinary supervised least squares (Sakai and Shimizu's equation 1).

    Minimises :math:`\pi E_P[\ell(g)] + (1 - \pi) E_N[\ell(-g)] + \lambda \beta^\top \beta`. Rows
    that are not positive are true negatives, so this shows what PU learning gives up. Parameters
    and attributes are those of ``PUClassifier``, but ``prior=None`` is the share of positives in
    ``y``, and there is no scenario.
    """

    __metadata_request__fit = {"X_target": True}
    _other_rows = "negative"

    def __init__(
        self,
        prior: float | None = None,
        *,
        basis: str = "gaussian",
        bandwidths: Any = None,
        ridges: Any = None,
        n_centres: int = 200,
        n_folds: int = 5,
        preprocessor: Any = None,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prior = prior
        self.basis = basis
        self.bandwidths = bandwidths
        self.ridges = ridges
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.preprocessor = preprocessor
        self.pos_label = pos_label
        self.random_state = random_state

    def _source_prior(self, samples: Samples) -> float:
        return check_prior("prior", self.prior) or float(samples.labelled.mean())

    def _named(self, samples: Samples, prior: float) -> dict[str, Matrix]:
        positives, negatives, source = samples.positives, samples.unlabelled, samples.rows
        if self.prior is not None:  # the source's density mixes the classes as the prior says
            size = min(positives.shape[0] / prior, negatives.shape[0] / (1 - prior))
            rng = stream(samples.seed, "mixture")
            shares = (positives, prior), (negatives, 1 - prior)
            source = stack([subsample(rows, max(1, round(p * size)), rng) for rows, p in shares])
        return {"positives": positives, "negatives": negatives, "source": source}

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return pn_terms(prior)

    def score(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> float:
        """The accuracy against ``y``, which here holds the true classes."""
        return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))


class PNcClassifier(PNClassifier):
    r"""Supervised least squares under covariate shift (Shimodaira 2000).

    Minimises :math:`\pi E_P[w \ell(g)] + (1 - \pi) E_N[w \ell(-g)] + \lambda \beta^\top \beta`. It
    is to ``PNClassifier`` what ``PUcClassifier`` is to ``PUClassifier``, with the same ``alphas``,
    ``alpha_`` and ``weights_``.
    """

    _weighted = _for_shift = True

    def __init__(
        self,
        prior: float | None = None,
        *,
        basis: str = "gaussian",
        centres: str = "target",
        clip: str = "outputs",
        alphas: Any = None,
        bandwidths: Any = None,
        ridges: Any = None,
        n_centres: int = 200,
        n_folds: int = 5,
        preprocessor: Any = None,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.prior = prior
        self.basis = basis
        self.centres = centres
        self.clip = clip
        self.alphas = alphas
        self.bandwidths = bandwidths
        self.ridges = ridges
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.preprocessor = preprocessor
        self.pos_label = pos_label
        self.random_state = random_state
