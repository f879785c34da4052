"""The squared-loss classifiers that learn from positive and unlabelled rows."""

from typing import Any

from puc_lib._core.kernel.least_squares import Term, fixed_negative_terms, pu_terms
from puc_lib._estimators.inputs import check_prior
from puc_lib._estimators.least_squares import LeastSquaresClassifier
from puc_lib._estimators.prior import default_prior
from puc_lib._estimators.samples import Samples


class PUClassifier(LeastSquaresClassifier):
    r"""Unbiased PU learning with no correction for shift (Sakai and Shimizu's equation 2).

    Minimises :math:`\pi E_P[\ell(g) - \ell(-g)] + E_U[\ell(-g)] + \lambda \beta^\top \beta` over
    :math:`g = \beta^\top \phi`, with the squared loss :math:`\ell` (du Plessis et al. 2015). P are
    the labelled positives and U a sample of the whole population. Choose it when nothing has
    moved. An ``X_target`` only places the basis, as in the paper's experiments.

    Parameters
    ----------
    prior : float or None
        :math:`\pi`, the share of positives in the source population. None estimates it.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all rows together are.
    basis : str
        ``"gaussian"``: bumps at random target rows, or source rows without a target.
        ``"linear"``: the columns, and an unpenalised intercept.
    bandwidths : sequence of float or None
        Candidates, as multiples of the median distance from unlabelled rows to centres.
        None is ``logspace(-1, 1, 11)``.
    ridges : sequence of float or None
        Candidates for :math:`4 \lambda`. None is ``logspace(-3, 0, 11)``.
    n_centres : int
        The most Gaussians to use.
    n_folds : int
        Folds of cross-validation. It sees at most 2,000 rows of each sample; the final fit sees
        every row. A tie goes to the largest alpha, then bandwidth, then ridge.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    pos_label : object or None
        The label of the positives, where it is not 1 or True.
    random_state : int, generator or None
        Decides everything random.

    Attributes
    ----------
    classes_ : array
        The two labels, with the positive one last.
    prior_, bandwidth_, ridge_ : float
        What was used. The bandwidth is in the data's units, and None for the linear basis.
    centres_, coef_, intercept_ : array or float
        The model.
    cv_results_ : dict
        Each grid point with its held-out zero-one ``risk``, ready for ``pandas.DataFrame``.
    """

    __metadata_request__fit = {"X_target": True}

    def __init__(
        self,
        prior: float | None = None,
        *,
        scenario: str = "case-control",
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
        self.scenario = scenario
        self.basis = basis
        self.bandwidths = bandwidths
        self.ridges = ridges
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.preprocessor = preprocessor
        self.pos_label = pos_label
        self.random_state = random_state

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return pu_terms(prior)


class PUcClassifier(PUClassifier):
    r"""PU learning under covariate shift, by importance weights (Sakai and Shimizu's equation 5).

    Minimises :math:`\pi E_P[w (\ell(g) - \ell(-g))] + E_U[w \ell(-g)] + \lambda \beta^\top \beta`,
    where :math:`w` is ``RuLSIF``'s estimate of how much likelier a row is in the target than in the
    source. Hyperparameters are chosen by cross-validation weighted with the ``alpha=0`` ratio.
    Choose it when the inputs have moved and the model is too simple to be right everywhere.

    Other parameters and attributes are those of ``PUClassifier``.

    Parameters
    ----------
    alphas : sequence of float or None
        Candidates for RuLSIF's alpha. None is 0.01, 0.05, 0.25, 0.5, 0.75, 0.95 and 0.99.

    Attributes
    ----------
    alpha_ : float or None
        The chosen alpha; None without a target.
    weights_ : array
        The weight of each row of ``X``.
    """

    _weighted = _for_shift = True

    def __init__(
        self,
        prior: float | None = None,
        *,
        scenario: str = "case-control",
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
        self.scenario = scenario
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


class _TargetRowsClassifier(LeastSquaresClassifier):
    """A classifier that needs no weights, because one class is taken not to have moved."""

    __metadata_request__fit = {"X_target": True}
    _for_shift = True

    def __init__(
        self,
        prior: float | None = None,
        *,
        target_prior: float | None = None,
        scenario: str = "case-control",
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
        self.target_prior = target_prior
        self.scenario = scenario
        self.basis = basis
        self.bandwidths = bandwidths
        self.ridges = ridges
        self.n_centres = n_centres
        self.n_folds = n_folds
        self.preprocessor = preprocessor
        self.pos_label = pos_label
        self.random_state = random_state


class PUcTeClassifier(_TargetRowsClassifier):
    r"""Source positives against target rows (Sakai and Shimizu's equations 7 and 8).

    Minimises :math:`\pi_\mathrm{te} E_P[\ell(g) - \ell(-g)] + E_T[\ell(-g)]`, with the same
    penalty as ``PUClassifier``, whose parameters and attributes it shares. T is the target sample.
    Choose it when only the negatives or the prior have moved. If the positives have, it fails.

    Parameters
    ----------
    target_prior : float or None
        :math:`\pi_\mathrm{te}`, stored as ``target_prior_``. None takes ``prior``; if that is None
        too, it is estimated from the positives and the target.
    """

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        given = check_prior("target_prior", self.target_prior)
        if samples.target is None:
            self.target_prior_ = prior
            return pu_terms(prior)
        if given is None and self.prior is None:
            given = default_prior(samples.positives, samples.target, samples.seed)
        self.target_prior_ = given or prior
        return pu_terms(self.target_prior_, "target")


class FixedNegativeClassifier(_TargetRowsClassifier):
    r"""The mirror of PUc-te, for when only the positives move (Hammoudeh and Lowd 2020).

    The source reveals the negatives, as :math:`E_N = (E_U - \pi E_P) / (1 - \pi)`. This minimises
    :math:`E_T[\ell(g)] + (1 - \pi_\mathrm{te}) E_N[\ell(-g) - \ell(g)]`, with the same penalty as
    ``PUClassifier``, whose parameters and attributes it shares. It needs no weights, and finds
    positives of a kind that the source never held. If the negatives have moved, it fails.

    Parameters
    ----------
    target_prior : float or None
        :math:`\pi_\mathrm{te}`, stored as ``target_prior_``. None takes the source's prior.
    """

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        given = check_prior("target_prior", self.target_prior)
        if samples.target is None:
            self.target_prior_ = prior
            return pu_terms(prior)
        self.target_prior_ = given or prior
        return fixed_negative_terms(prior, self.target_prior_)
