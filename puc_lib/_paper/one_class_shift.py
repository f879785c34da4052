"""The squared-loss classifiers that need no weights, because one class has not moved."""

from dataclasses import dataclass
from typing import Any, Self

from puc_lib._common.base import NO_OVERLAP, NO_TARGET, estimated_prior
from puc_lib._common.inputs import check_prior, warn
from puc_lib._common.samples import Samples
from puc_lib._paper.least_squares import Term, fixed_negative_terms, pu_terms
from puc_lib._paper.selection import select
from puc_lib._paper.steps import LeastSquaresClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class _TargetRowsClassifier(LeastSquaresClassifier):
    """A classifier whose risk averages over target rows. A subclass gives its ``_terms``."""

    target_prior: float | None = None
    scenario: str = "case-control"

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their PU labels ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        samples = self._read_fit(X, y, X_target, groups=groups)
        space, prior = self._workspace(samples), self._source_prior(samples)
        given = check_prior("target_prior", self.target_prior)
        if samples.target is None:
            warn(NO_TARGET.format(type(self).__name__))
            self.target_prior_, terms = prior, pu_terms(prior)
        else:
            if space.is_apart():  # there are no weights, so any target can be fitted
                warn(NO_OVERLAP)
            self.target_prior_ = given or prior
            terms = self._terms(samples, prior)
        return self._keep(select(terms, space, self.basis), space, prior)

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        raise NotImplementedError


class PUcTeClassifier(_TargetRowsClassifier):
    r"""Source positives against target rows (Sakai and Shimizu's equations 7 and 8).

    Minimises :math:`\pi_\mathrm{te} E_P[\ell(g) - \ell(-g)] + E_T[\ell(-g)]` plus the penalty
    :math:`\lambda \beta^\top \beta`, where P are the labelled positives and T is the target sample.
    Choose it when only the negatives or the prior have moved. If the positives have, it fails.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
    target_prior : float or None
        :math:`\pi_\mathrm{te}`. None takes ``prior``; if that is None too, it is estimated from
        the positives and the target.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all rows together are.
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
    target_prior_ : float
        The target's prior, as used.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import PUcTeClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(np.repeat([3, 3, -3], 100))[:, None]  # the positives lie near 3
    >>> y = np.repeat([1, 0, 0], 100)
    >>> target = rng.normal(np.repeat([3, 8], 100))[:, None]  # the negatives move to 8
    >>> model = PUcTeClassifier(prior=0.5, n_centres=20, random_state=0)
    >>> model.fit(X, y, X_target=target).predict([[3], [8]])
    array([1, 0])
    """

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        if self.target_prior is None and self.prior is None:
            self.target_prior_ = estimated_prior(samples.against_target())
        return pu_terms(self.target_prior_, "target")


class FixedNegativeClassifier(_TargetRowsClassifier):
    r"""The mirror of PUc-te, for when only the positives move (Hammoudeh and Lowd 2020).

    The source reveals the negatives, as :math:`E_N = (E_U - \pi E_P) / (1 - \pi)`. This minimises
    :math:`E_T[\ell(g)] + (1 - \pi_\mathrm{te}) E_N[\ell(-g) - \ell(g)]` plus the penalty
    :math:`\lambda \beta^\top \beta`, where T is the target sample. It needs no weights, and finds
    positives of a kind that the source never held. If the negatives have moved, it fails.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
    target_prior : float or None
        :math:`\pi_\mathrm{te}`. None takes the source's prior.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all rows together are.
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
    target_prior_ : float
        The target's prior, as used.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import FixedNegativeClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(np.repeat([3, 3, -3], 100))[:, None]  # the positives lie near 3
    >>> y = np.repeat([1, 0, 0], 100)
    >>> target = rng.normal(np.repeat([-8, -3], 100))[:, None]  # the positives move to -8
    >>> model = FixedNegativeClassifier(prior=0.5, n_centres=20, random_state=0)
    >>> model.fit(X, y, X_target=target).predict([[-8], [-3]])
    array([1, 0])
    """

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return fixed_negative_terms(prior, self.target_prior_)
