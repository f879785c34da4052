"""The supervised references, which see labelled negatives."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.metrics import accuracy_score

from puc_lib._common.inputs import check_prior
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import stream, subsample
from puc_lib._paper.least_squares import pn_terms
from puc_lib._paper.selection import select
from puc_lib._paper.steps import LeastSquaresClassifier, WeightedClassifier, importance


class PNClassifier(LeastSquaresClassifier):
    r"""Ordinary supervised least squares (Sakai and Shimizu's equation 1).

    Minimises :math:`\pi E_P[\ell(g)] + (1 - \pi) E_N[\ell(-g)] + \lambda \beta^\top \beta`. Rows
    that are not positive are true negatives, so this shows what PU learning gives up.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None is their share in ``y``.
    basis : str
        ``"gaussian"``: bumps at random target rows, or source rows without a target.
        ``"linear"``: the columns, and an unpenalised intercept. ``"linear-no-intercept"``: the
        columns alone.
    bandwidths : sequence of float or None
        Candidates, as multiples of the median distance from source and target rows to the centres.
        None is ``logspace(-1, 1, 11)``.
    ridges : sequence of float or None
        Candidates for :math:`4 \lambda`. None is ``logspace(-3, 0, 11)``.
    n_centres : int
        The most Gaussians to use.
    n_folds : int
        Folds of cross-validation. It sees at most 2,000 rows of each sample; the final fit sees
        every row. A tie goes to the smoothest model.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    pos_label : object or None
        The label of the positives, where it is not 1 or True.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, with the positive one last.
    prior_, bandwidth_, ridge_ : float
        What was used. The bandwidth is in the data's units, and None for a linear basis.
    centres_, coef_, intercept_ : array or float
        The model. With the Gaussian basis ``coef_`` has one value for each centre, not for each
        column, so it cannot select features.
    cv_results_ : dict
        Each grid point with its held-out zero-one ``risk``, ready for ``pandas.DataFrame``.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import PNClassifier
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(np.repeat([3, -3], 100))[:, None], np.repeat([1, 0], 100)
    >>> PNClassifier(n_centres=20, random_state=0).fit(X, y).predict([[3], [-3]])
    array([1, 0])
    """

    _other_rows = "negative"

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their true classes ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        samples = self._read_fit(X, y, X_target, groups=groups)
        space, prior = self._workspace(samples), self._source_prior(samples)
        return self._keep(select(pn_terms(prior), space, self.basis), space, prior)

    def _source_prior(self, samples: Samples) -> float:
        return check_prior("prior", self.prior) or samples.design.labelled_share

    def _members(self, samples: Samples) -> dict[str, np.ndarray]:
        """The two classes, and the source, which mixes them as the prior says."""
        positives, negatives = np.flatnonzero(samples.labelled), np.flatnonzero(~samples.labelled)
        source = np.arange(len(samples.labelled))
        if prior := check_prior("prior", self.prior):
            size = min(len(positives) / prior, len(negatives) / (1 - prior))
            rng = stream(samples.seed, "mixture")
            shares = (positives, prior), (negatives, 1 - prior)
            parts = [subsample(at, max(1, round(share * size)), rng) for at, share in shares]
            source = np.concatenate(parts)
        return {"positives": positives, "negatives": negatives, "source": source}

    def score(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> float:
        """The accuracy against ``y``, which here holds the true classes."""
        return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))


@dataclass(eq=False, repr=False)
class PNcClassifier(PNClassifier, WeightedClassifier):
    r"""Supervised least squares under covariate shift (Shimodaira 2000).

    Minimises :math:`\pi E_P[w \ell(g)] + (1 - \pi) E_N[w \ell(-g)] + \lambda \beta^\top \beta`,
    where :math:`w` is ``RuLSIF``'s estimate of how much likelier a row is in the target than in the
    source. It is to ``PNClassifier`` what ``PUcClassifier`` is to ``PUClassifier``.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None is their share in ``y``.
    basis : str
        ``"gaussian"``: bumps at random target rows, or source rows without a target.
        ``"linear"``: the columns, and an unpenalised intercept. ``"linear-no-intercept"``: the
        columns alone.
    centres : str
        ``"source"`` puts the classifier's bumps at source rows, and not at ``"target"`` rows.
    clip : str
        What the ratio's cross-validation clips at zero: its ``"outputs"``, or its
        ``"coefficients"``, as the first author's code does. The latter favours flat weights.
    alphas : sequence of float or None
        Candidates for RuLSIF's alpha. None is 0.01, 0.05, 0.25, 0.5, 0.75, 0.95 and 0.99.
    bandwidths : sequence of float or None
        Candidates, as multiples of the median distance from source and target rows to the centres.
        None is ``logspace(-1, 1, 11)``.
    ridges : sequence of float or None
        Candidates for :math:`4 \lambda`. None is ``logspace(-3, 0, 11)``.
    n_centres : int
        The most Gaussians to use.
    n_folds : int
        Folds of cross-validation. It sees at most 2,000 rows of each sample; the final fit sees
        every row. A tie goes to the smoothest model.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    pos_label : object or None
        The label of the positives, where it is not 1 or True.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, with the positive one last.
    prior_, bandwidth_, ridge_ : float
        What was used. The bandwidth is in the data's units, and None for a linear basis.
    centres_, coef_, intercept_ : array or float
        The model. With the Gaussian basis ``coef_`` has one value for each centre, not for each
        column, so it cannot select features.
    cv_results_ : dict
        Each grid point with its held-out zero-one ``risk``, ready for ``pandas.DataFrame``.
    alpha_ : float or None
        The chosen alpha; None without a target.
    weights_ : array
        The importance weight of each row of ``X``.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import PNcClassifier
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(np.repeat([3, -3], 100))[:, None], np.repeat([1, 0], 100)
    >>> model = PNcClassifier(n_centres=20, random_state=0).fit(X, y, X_target=1.3 * X)
    >>> model.predict([[4], [-4]])
    array([1, 0])
    """

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their true classes ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        samples = self._read_fit(X, y, X_target, groups=groups)
        space, prior = self._workspace(samples), self._source_prior(samples)
        ratios, space = self._ratios(space), self._place_centres(space)
        chosen = select(pn_terms(prior), space, self.basis, train_with=ratios, score_with=ratios)
        self.weights_ = importance(chosen, samples.rows)
        return self._keep(chosen, space, prior)
