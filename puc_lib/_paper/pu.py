"""PU and PUc: the squared-loss classifiers that learn from the source's own unlabelled rows."""

from dataclasses import dataclass
from typing import Any, Self

from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.selection import select
from puc_lib._paper.steps import LeastSquaresClassifier, WeightedClassifier, importance


@dataclass(eq=False, repr=False, kw_only=True)
class PUClassifier(LeastSquaresClassifier):
    r"""Unbiased PU learning with no correction for shift (Sakai and Shimizu's equation 2).

    Minimises :math:`\pi E_P[\ell(g) - \ell(-g)] + E_U[\ell(-g)] + \lambda \beta^\top \beta` over
    :math:`g = \beta^\top \phi`, with the squared loss :math:`\ell` (du Plessis et al. 2015). P are
    the labelled positives and U a sample of the whole population. Choose it when nothing has
    moved. An ``X_target`` only places the basis, as the paper's text describes.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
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

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import PUClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(np.repeat([3, 3, -3], 100))[:, None]  # the positives lie near 3
    >>> y = np.repeat([1, 0, 0], 100)  # half of the unlabelled rows are positive
    >>> PUClassifier(prior=0.5, n_centres=20, random_state=0).fit(X, y).predict([[3], [-3]])
    array([1, 0])
    """

    scenario: str = "case-control"

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their PU labels ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        samples = self._read_fit(X, y, X_target, groups=groups)
        space, prior = self._workspace(samples), self._source_prior(samples)
        return self._keep(select(pu_terms(prior), space, self.basis), space, prior)


@dataclass(eq=False, repr=False)
class PUcClassifier(PUClassifier, WeightedClassifier):
    r"""PU learning under covariate shift, by importance weights (Sakai and Shimizu's equation 5).

    Minimises :math:`\pi E_P[w (\ell(g) - \ell(-g))] + E_U[w \ell(-g)] + \lambda \beta^\top \beta`,
    where :math:`w` is ``RuLSIF``'s estimate of how much likelier a row is in the target than in the
    source. Hyperparameters are chosen by cross-validation weighted with the ``alpha=0`` ratio.
    Choose it when the inputs have moved and the model is too simple to be right everywhere.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None fits the default
        model to estimate it, as ``prior_interval`` does.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all rows together are.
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
    >>> from puc_lib import PUcClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(np.repeat([3, 3, -3], 100))[:, None]  # the positives lie near 3
    >>> y = np.repeat([1, 0, 0], 100)
    >>> target = rng.normal(np.repeat([4, -4], 100))[:, None]  # the rows have moved outwards
    >>> model = PUcClassifier(prior=0.5, alphas=[0.5], n_centres=20, random_state=0)
    >>> model.fit(X, y, X_target=target).predict([[4], [-4]])
    array([1, 0])
    >>> outer = abs(X[:, 0]) > 3
    >>> bool(model.weights_[outer].mean() > model.weights_[~outer].mean())
    True
    """

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their PU labels ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        samples = self._read_fit(X, y, X_target, groups=groups)
        space, prior = self._workspace(samples), self._source_prior(samples)
        ratios, space = self._ratios(space), self._place_centres(space)
        chosen = select(pu_terms(prior), space, self.basis, train_with=ratios, score_with=ratios)
        self.weights_ = importance(chosen, samples.rows)
        return self._keep(chosen, space, prior)
