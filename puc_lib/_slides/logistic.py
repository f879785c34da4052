"""Logistic regression fitted to PU labels by maximum likelihood."""

from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from puc_lib._common.base import LogOddsClassifier
from puc_lib._common.basis import Matrix
from puc_lib._common.copies import distinct, is_nested
from puc_lib._common.inputs import check_choice, check_count, check_prior, warn
from puc_lib._common.samples import Samples, read_samples, remember_table, source_prior
from puc_lib._slides.likelihood import MOST_STEPS, Frequency, Likelihood
from puc_lib._slides.maxima import Search, drawn_in, runs_away
from puc_lib._slides.model_matrix import ModelMatrix, named_columns, with_indicators
from puc_lib._slides.newton import Ascent
from puc_lib._slides.propensity import Joint
from puc_lib._slides.standard_errors import covariance
from puc_lib.scenarios import label_frequency_from_prior, prior_from_label_frequency

_OF_THE_PROPENSITY = ("", "features_", "intercept_", "coef_", "coef_se_")
_HALF_CHI_SQUARED_95 = 1.92
_NEVER = 1e-100  # stands in for a propensity of zero, which has no logarithm
_ANOTHER_MODEL = 0.05  # a mean gap in probability that would change what a reader concludes

_NO_MAXIMUM = (
    "The likelihood keeps rising as the coefficients grow without bound, so their size means "
    "nothing. Either the labelled rows separate from the unlabelled ones, as when a category has "
    "no labelled row, or the prior is too high. Set ridge above 0, or check the prior."
)
_NO_JOINT_MAXIMUM = (
    "These data do not determine the propensity: the likelihood has no strict maximum. Give the "
    "prior, name fewer propensity_columns, or set ridge above 0."
)


@dataclass(eq=False, repr=False)
class PULogisticRegression(LogOddsClassifier):
    r"""Logistic regression for the hidden class, fitted to positive and unlabelled rows.

    The model is :math:`P(y = +1 \mid x) = \operatorname{sigm}(\beta_0 + \beta^\top x)`. With
    :math:`s_i = 1` for a labelled row and 0 for any other, the fit maximises

    .. math::

        \sum_i s_i \log(c \eta_i) + (1 - s_i) \log(1 - c \eta_i)
        - \frac{n \lambda}{2} \|\beta\|^2,
        \qquad \eta_i = \operatorname{sigm}(\beta_0 + o + \beta^\top x_i).

    In a single sample the label frequency is :math:`c = n_P / (\pi n)` and :math:`o = 0`. For
    case-control data :math:`c = n_P / (n_P + \pi n_U)` and :math:`o = -\log(1 - c)` (Ward et al.
    2009). The objective is not concave. The fit climbs from the best constant model, unless a
    start that ignores outliers leads to a higher maximum.

    Labelled rows are taken to be typical positives. If some positives are likelier to be labelled
    than others, their propensity :math:`e(x_i)` takes the place of :math:`c`. Pass it to ``fit``
    if you know it, or name the columns that it depends on in ``propensity_columns``.

    Choose it when you want coefficients and their standard errors. It makes no correction for
    covariate shift, and builds a square matrix as wide as ``X``, also when ``X`` is sparse.

    Parameters
    ----------
    prior : float, optional
        :math:`\pi`, the share of positives in the population. By default, in a single sample
        :math:`c` is fitted with the coefficients (Teisseyre, Mielniczuk & Łazęcka 2020), which
        leans wholly on the logistic form. For case-control data the prior is estimated first,
        by fitting the default model as ``prior_interval`` does.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.
        Case-control data whose unlabelled rows include every positive count as a single sample.
    propensity_columns : list of str or int, optional
        Columns of ``X``, before any preprocessor, on which the labelling of a single sample
        depends. The propensity is then fitted with the class, as a logistic function of them
        (Bekker, Robberechts & Davis 2019). Text becomes indicators. The labels show only the
        product of the two functions, so this leans wholly on both being logistic, and on other
        columns that tell of the class alone. Give the prior too if you can.
    solver : {"newton", "em", "mm"}
        Safeguarded Newton steps, Ward's EM, or MM with the curvature bound 1/4. None ever lowers
        the objective, and Newton is much the fastest. A fitted :math:`c` or propensity is always
        found with Newton steps.
    ridge : float
        :math:`\lambda`. The intercept is not penalised. Standardise the columns if you use it.
        It also shrinks a fitted propensity, whose columns are standardised for you.
    tol : float
        Stop when the mean gradient, measured against the curvature bound, is this small.
    max_iter : int, optional
        By default 200 steps of Newton, 10,000 of EM or 50,000 of MM.
    preprocessor : transformer, optional
        Cloned, fitted and applied to ``X``. The coefficients refer to its output.
    pos_label : optional
        The label of the positives. It is needed if the labels are words.
    random_state : int, optional
        Seeds the estimate of a case-control prior. Nothing else is random.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        :math:`\beta`, for the positive class whichever label sorts first. A constant column gets 0.
    intercept_ : float
        :math:`\beta_0`, for the population: the case-control offset has been removed.
    coef_se_ : ndarray of shape (n_features,)
        Standard errors, from the observed information in a sandwich that allows for the sampling
        design. They allow for a fitted :math:`c`, but take any other prior as exact, and do not
        cover the bias of a ridge. NaN for a constant or collinear column, or without convergence.
    intercept_se_ : float
        The same for the intercept.
    prior_ : float
        The prior, given or estimated.
    label_frequency_ : float
        :math:`c`, which is the mean propensity of the positives.
    propensity_ : ndarray of shape (n_rows,)
        With ``propensity_columns``, the fitted propensity of each row of ``X``.
    propensity_features_ : list of str
        The names of that model's columns.
    propensity_intercept_, propensity_coef_, propensity_coef_se_ : float or ndarray
        Its intercept, its slopes and their standard errors.
    log_likelihood_path_ : ndarray of shape (n_iter_ + 1,)
        The objective above, at the start and after each step.
    n_iter_ : int
        The number of steps.
    converged_ : bool
        False, with a warning, if the steps ran out or no finite maximum was found.

    Examples
    --------
    The true slopes are 1 and 2, but labels go mostly to the positives with a high first column.

    >>> import numpy as np
    >>> from scipy.special import expit
    >>> from puc_lib import PULogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(20_000, 2))
    >>> e = expit(2 * X[:, 0])
    >>> s = rng.random(len(X)) < e * expit(X @ [1, 2])
    >>> model = PULogisticRegression(0.5, scenario="single-sample")
    >>> model.fit(X, s).coef_.round()
    array([3., 2.])
    >>> model.fit(X, s, propensity=e).coef_.round()
    array([1., 2.])
    >>> model.set_params(propensity_columns=[0]).fit(X, s).coef_.round()
    array([1., 2.])
    """

    prior: float | None = None
    _: KW_ONLY
    scenario: str = "case-control"
    propensity_columns: Any = None
    solver: str = "newton"
    ridge: float = 0.0
    tol: float = 1e-10
    max_iter: int | None = None
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        propensity: Any = None,
    ) -> Self:
        """Fit to rows ``X``, of which ``y`` marks the labelled positives.

        Parameters
        ----------
        X, y : table and array
            The rows and their labels.
        sample_weight : array, optional
            How many rows each row stands for, in the standard errors too.
        groups : array, optional
            Rows of one group, such as a customer, may be alike. The standard errors allow for
            that, and an estimate of a case-control prior keeps them together.
        propensity : array, optional
            Each row's known chance of a label, were it positive. In a single sample this takes the
            place of :math:`c`, and no prior is needed. In case-control data the labelled rows are
            weighted by its inverse, so only the ratios between their values matter.
        """
        self._check_settings(propensity)
        prior = check_prior("prior", self.prior)
        samples = read_samples(
            self, X, y, sample_weight=sample_weight, groups=groups, propensity=propensity
        )
        if samples.scenario == "case-control":
            prior = source_prior(prior, samples.untilted())
            samples = _without_twins(samples, prior)
        kept = samples.weights > 0
        if not kept.all():
            samples = samples.take(kept)
        if self.propensity_columns is None:
            for name in _OF_THE_PROPENSITY:  # left by an earlier fit
                self.__dict__.pop(f"propensity_{name}", None)
            self._fit_classes(samples, prior)
        else:
            columns = named_columns(X, self.propensity_columns)
            self._fit_jointly(samples, prior, columns, kept)
        remember_table(self, samples.reader, samples.labels)
        return self

    def _model(self, rows: Matrix) -> np.ndarray:
        return rows @ self.coef_ + self.intercept_

    def _check_settings(self, propensity: Any) -> None:
        check_choice("solver", self.solver, tuple(MOST_STEPS))
        if not (isinstance(self.ridge, Real) and 0 <= self.ridge < np.inf):
            raise ValueError(f"ridge must be a finite number, 0 or more; got {self.ridge!r}.")
        if not (isinstance(self.tol, Real) and 0 < self.tol < np.inf):
            raise ValueError(f"tol must be a finite number above 0; got {self.tol!r}.")
        if self.max_iter is not None:
            check_count("max_iter", self.max_iter, 1)
        if self.propensity_columns is not None and propensity is not None:
            raise ValueError("Give a known propensity, or propensity_columns to fit one: not both.")
        if self.propensity_columns is not None and self.scenario != "single-sample":
            raise ValueError(
                "propensity_columns needs scenario='single-sample'. In case-control data nobody "
                "sees the positives that were passed over, so give a known propensity= instead."
            )

    def _fit_classes(self, samples: Samples, prior: float | None) -> None:
        """Fit at the known propensities, at the c that ``prior`` implies, or at the best c."""
        matrix = ModelMatrix.of(samples.rows)
        counts = samples.weights
        s = samples.labelled.astype(float)
        share = samples.design.labelled_share
        problem = Likelihood(matrix.design, s, self.ridge, samples.untilted().weights)
        search = Search(problem)
        best = None
        offset = 0.0
        c: Frequency
        if samples.propensity is not None and samples.scenario == "single-sample":
            c = np.maximum(samples.propensity, _NEVER)
            c_from = "given"
        elif prior is None:
            c, best = search.label_frequency()
            c_from = "likelihood"
            prior = prior_from_label_frequency(c, share, scenario=samples.scenario)
            _warn_if_flat(search, best)
        else:
            c = label_frequency_from_prior(prior, share, scenario=samples.scenario)
            c_from = "sizes" if samples.scenario == "case-control" else "share"
            offset = replace(samples.design, fewest_hidden=0.0).offset(prior)
        fit = search.climb(c, self.solver, best, tol=self.tol, max_iter=self.max_iter)

        problem = drawn_in(problem, c, fit.coef)
        trouble = _NO_MAXIMUM if runs_away(problem, c, fit.coef) else None
        self._store_path(fit, counts, self.solver, trouble)
        spread = np.full((len(fit.coef),) * 2, np.nan)
        if self.converged_:
            spread = covariance(problem, c, fit.coef, c_from, counts, samples.groups)
        found = matrix.report(problem, fit.coef, spread)
        self.intercept_, self.intercept_se_, self.coef_, self.coef_se_ = found
        self.intercept_ += offset
        if isinstance(c, np.ndarray):
            eta = expit(matrix.design @ fit.coef)
            _warn_if_at_odds(problem, c, eta, prior)
            prior = prior or problem.mean(eta)
            c = problem.mean(c * eta) / problem.mean(eta)
        self.label_frequency_ = c
        self.prior_ = cast(float, prior)

    def _fit_jointly(
        self, samples: Samples, prior: float | None, columns: pd.DataFrame, kept: np.ndarray
    ) -> None:
        """Fit the class and the propensity together. ``samples`` are the ``kept`` rows."""
        if prior is not None:  # refuses a prior below the labelled share
            label_frequency_from_prior(prior, samples.design.labelled_share, scenario=self.scenario)
        elif columns.shape[1] == samples.reader.shape[1]:
            raise ValueError(
                "propensity_columns names every column, so the class and the propensity could swap "
                "places. Leave out a column that tells of the class alone, or give the prior."
            )
        values, self.propensity_features_ = with_indicators(columns)
        s = samples.labelled.astype(float)
        counts = samples.weights
        of_class = ModelMatrix.of(samples.rows)
        of_label = ModelMatrix.of(values[kept]).standardised(counts)
        classes = Likelihood(of_class.design, s, self.ridge, counts)
        labelling = Likelihood(of_label.design, s, self.ridge, counts)
        joint = Joint(classes, labelling, prior)
        fit, *rivals = joint.peaks(self.max_iter)
        spread = joint.covariance(fit.coef, samples.groups)
        self._store_path(fit, counts, "newton", _NO_JOINT_MAXIMUM if spread is None else None)
        if spread is None or not self.converged_:
            spread = np.full((len(fit.coef),) * 2, np.nan)
        else:
            _warn_of_rivals(joint, fit, rivals)

        beta, gamma = joint.split(np.arange(len(spread)))
        found = of_class.report(classes, fit.coef[beta], spread[np.ix_(beta, beta)])
        self.intercept_, self.intercept_se_, self.coef_, self.coef_se_ = found
        found = of_label.report(labelling, fit.coef[gamma], spread[np.ix_(gamma, gamma)])
        self.propensity_intercept_, _, self.propensity_coef_, self.propensity_coef_se_ = found
        self.propensity_ = expit(self.propensity_intercept_ + values @ self.propensity_coef_)
        eta = expit(joint.scores(fit.coef)[0])
        self.label_frequency_ = float(np.average(self.propensity_[kept], weights=counts * eta))
        self.prior_ = prior or joint.classes.mean(eta)

    def _store_path(
        self, fit: Ascent, counts: np.ndarray, solver: str, trouble: str | None
    ) -> None:
        self.log_likelihood_path_ = counts.sum() * fit.path
        self.n_iter_ = len(fit.path) - 1
        if trouble is None and not fit.converged:
            trouble = (
                f"solver={solver!r} had not converged after {self.n_iter_} steps. "
                "Raise max_iter, or set ridge above 0."
            )
        self.converged_ = trouble is None
        if trouble is not None:
            warn(trouble, ConvergenceWarning)


def _without_twins(samples: Samples, prior: float) -> Samples:
    """Case-control data whose unlabelled rows include every positive are a single sample."""
    plain = samples.groups is None and samples.propensity is None and (samples.weights == 1).all()
    s = samples.labelled
    value = distinct(samples.rows, samples.seed)[1]
    labelled = np.bincount(value, s)
    unlabelled = np.bincount(value, ~s)
    if not (plain and s.sum() < prior * (~s).sum() and is_nested(labelled, unlabelled)):
        return samples
    # Of the unlabelled copies of a row, as many are dropped as it has labelled ones.
    copy_number = pd.Series(~s).groupby(value).cumsum().to_numpy()
    keep = s | (copy_number > labelled[value])
    return replace(samples.take(keep), scenario="single-sample")


def _warn_if_flat(search: Search, best: Ascent) -> None:
    """Warn if a likelihood-ratio test rejects neither c = 1 nor a much smaller c."""
    problem = search.problem
    ends = 1.0, problem.mean(problem.s) ** 0.5
    drop = best.path[-1] - min(search.peak(c)[0].path[-1] for c in ends)
    if problem.weights.sum() * drop < _HALF_CHI_SQUARED_95:
        warn(
            f"These data hardly determine the label frequency: {ends[1]:.2f} and 1 both fit about "
            "as well as the best value. Give the prior if you can."
        )


def _warn_if_at_odds(
    problem: Likelihood, propensity: np.ndarray, eta: np.ndarray, prior: float | None
) -> None:
    """Warn if the prior is four standard errors from what the propensities imply, mean(s / e)."""
    implied = problem.mean(problem.s / propensity)
    # The model's second moment of s / e allows for the rare, heavy rows that a sample may lack.
    second = max(problem.mean(problem.s / propensity**2), problem.mean(eta / propensity))
    variance = max(second - implied**2, 0) / problem.weights.sum()
    expected = prior or min(implied, 1)
    if abs(implied - expected) > 4 * variance**0.5:
        fault = f"contradicts prior={prior}" if prior else "cannot be"
        warn(
            f"The propensities imply that a share of {implied:.3g} of the rows are positive, which "
            f"{fault}. The fit follows them, so check that each is the chance of a label for a "
            "positive row."
        )


def _warn_of_rivals(joint: Joint, best: Ascent, rivals: list[Ascent]) -> None:
    """Warn if another peak is about as high, and says something else about the class."""
    eta = expit(joint.scores(best.coef)[0])
    total = joint.classes.weights.sum()
    for rival in rivals:
        is_as_high = total * (best.path[-1] - rival.path[-1]) < _HALF_CHI_SQUARED_95
        rivals_eta = expit(joint.scores(rival.coef)[0])
        if is_as_high and joint.classes.mean(np.abs(rivals_eta - eta)) > _ANOTHER_MODEL:
            warn(
                "Two quite different splits into class and propensity fit these data about equally "
                "well, which the standard errors do not show. Give the prior if you can, or name "
                "fewer propensity_columns."
            )
            return
