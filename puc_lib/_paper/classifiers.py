"""The paper's classifiers. They share one ``fit``, and differ in the terms of their risk."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.metrics import accuracy_score

from puc_lib._common.base import BasePUClassifier
from puc_lib._common.basis import LinearBasis
from puc_lib._common.inputs import check_choice, check_prior, warn
from puc_lib._common.samples import (
    NO_OVERLAP,
    NO_TARGET,
    Samples,
    read_samples,
    remember_table,
    source_prior,
)
from puc_lib._common.sampling import stream, subsample
from puc_lib._paper.least_squares import Term, fixed_negative_terms, pn_terms, pu_terms
from puc_lib._paper.ratio import CLIPS, RatioSearch, ratio_search
from puc_lib._paper.selection import BASES, Grid, Selection, Workspace, cv_table, read_grid, select


@dataclass(eq=False, repr=False)
class LeastSquaresClassifier(BasePUClassifier):
    """A subclass gives the ``_terms`` of its risk, and says how it uses the target."""

    # Groups that are routed to a splitter need not be requested here as well.
    __metadata_request__fit = {"X_target": True, "groups": False}
    _is_weighted = False  # if it is, the subclass has the parameters centres, clip and alphas
    _needs_target = False
    _is_supervised = False

    prior: float | None = None
    _: KW_ONLY
    basis: str = "gaussian"
    bandwidths: Any = None
    ridges: Any = None
    n_centres: int = 200
    n_folds: int = 5
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any, *, X_target: Any = None, groups: Any = None) -> Self:
        """Fit to source rows ``X``, their labels ``y``, and unlabelled rows ``X_target``.

        Rows with the same value in ``groups`` stay together in every fold of cross-validation.
        """
        check_choice("basis", self.basis, BASES)
        grid = read_grid(self)
        samples = read_samples(self, X, y, X_target, groups=groups)
        if self._is_supervised:
            prior = check_prior("prior", self.prior) or samples.design.labelled_share
            space = _workspace(samples, _pn_members(samples, self.prior), grid)
        else:
            prior = source_prior(self.prior, samples)
            space = _workspace(samples, _pu_members(samples), grid)

        if self._needs_target and samples.target is None:
            warn(NO_TARGET.format(type(self).__name__))
        elif self._needs_target and space.is_apart():
            if self._is_weighted:
                raise ValueError(NO_OVERLAP)
            warn(NO_OVERLAP)

        ratios = None
        if self._is_weighted:
            ratios, space = _ratios(space, self.clip, self.centres)
        terms = self._terms(samples, prior)
        chosen = select(terms, space, self.basis, train_with=ratios, score_with=ratios)

        self.prior_ = prior
        self._keep(chosen, space, samples)
        remember_table(self, samples.reader, samples.labels)
        return self

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        raise NotImplementedError

    def _keep(self, chosen: Selection, space: Workspace, samples: Samples) -> None:
        """Store the chosen model as fitted attributes."""
        model = chosen.model
        self._model = model
        self.bandwidth_ = chosen.bandwidth
        self.ridge_ = chosen.ridge
        self.coef_ = model.coef
        if isinstance(model.basis, LinearBasis):
            self.centres_ = None
            self.intercept_ = model.intercept - float(model.basis.origin @ model.coef)
        else:
            self.centres_ = space.centres
            self.intercept_ = model.intercept
        self.cv_results_ = cv_table(
            chosen.scores,
            alpha=space.grid.alphas if chosen.ratio else None,
            bandwidth=space.bandwidths if chosen.bandwidth else None,
            ridge=space.grid.ridges,
        )
        if self._is_weighted:
            self.alpha_ = chosen.alpha
            self.weights_ = chosen.ratio(samples.rows) if chosen.ratio else samples.weights


def _pu_members(samples: Samples) -> dict[str, Any]:
    """The rows of each sample that is drawn from ``X``. A slice spares a copy of them all."""
    source = slice(None) if samples.population.all() else samples.population
    return {"positives": samples.labelled, "source": source}


def _pn_members(samples: Samples, prior: float | None) -> dict[str, Any]:
    """The rows of the two classes, and of a source that mixes them as a given prior says."""
    positives = np.flatnonzero(samples.labelled)
    negatives = np.flatnonzero(~samples.labelled)
    source = np.arange(len(samples.labelled))
    if prior is not None:
        size = min(len(positives) / prior, len(negatives) / (1 - prior))
        rng = stream(samples.seed, "mixture")
        some_positives = subsample(positives, max(1, round(prior * size)), rng)
        some_negatives = subsample(negatives, max(1, round((1 - prior) * size)), rng)
        source = np.concatenate([some_positives, some_negatives])
    return {"positives": positives, "negatives": negatives, "source": source}


def _workspace(samples: Samples, members: dict[str, Any], grid: Grid) -> Workspace:
    """Those samples and any target, ready for cross-validation."""
    rows = {name: samples.rows[at] for name, at in members.items()}
    if samples.target is not None:
        rows["target"] = samples.target
    groups = None
    if samples.groups is not None:
        groups = {name: samples.groups[at] for name, at in members.items()}
    return Workspace(rows, grid, samples.seed, groups)


def _ratios(space: Workspace, clip: str, centres: str) -> tuple[RatioSearch | None, Workspace]:
    """RuLSIF's ratios if there is a target, and the workspace of the classifier's own kernels."""
    check_choice("clip", clip, CLIPS)
    check_choice("centres", centres, ("target", "source"))
    if "target" not in space.samples:
        return None, space
    ratios = ratio_search(space, clip)
    if centres == "source":
        space = space.without_target()
    return ratios, space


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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return pu_terms(prior)


@dataclass(eq=False, repr=False, kw_only=True)
class PUcClassifier(LeastSquaresClassifier):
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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    _is_weighted = _needs_target = True

    scenario: str = "case-control"
    centres: str = "target"
    clip: str = "outputs"
    alphas: Any = None

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return pu_terms(prior)


@dataclass(eq=False, repr=False, kw_only=True)
class PUcTeClassifier(LeastSquaresClassifier):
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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    _needs_target = True

    target_prior: float | None = None
    scenario: str = "case-control"

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        given = check_prior("target_prior", self.target_prior)
        if samples.target is None:
            self.target_prior_ = prior
            return pu_terms(prior)
        self.target_prior_ = source_prior(given or self.prior, samples.against_target())
        return pu_terms(self.target_prior_, "target")


@dataclass(eq=False, repr=False, kw_only=True)
class FixedNegativeClassifier(LeastSquaresClassifier):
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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    _needs_target = True

    target_prior: float | None = None
    scenario: str = "case-control"

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        given = check_prior("target_prior", self.target_prior)
        if samples.target is None:
            self.target_prior_ = prior
            return pu_terms(prior)
        self.target_prior_ = given or prior
        return fixed_negative_terms(prior, self.target_prior_)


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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    _is_supervised = True

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        return pn_terms(prior)

    def score(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> float:
        """The accuracy against ``y``, which here holds the true classes."""
        return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))


@dataclass(eq=False, repr=False, kw_only=True)
class PNcClassifier(PNClassifier):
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
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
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

    _is_weighted = _needs_target = True

    centres: str = "target"
    clip: str = "outputs"
    alphas: Any = None
