"""How good some scores are, measured with no known negative.

Each metric estimates the figure that true labels would give. It needs scores of rows that the model
has not seen, and labelled positives that are a fair sample of all the positives. With importance
``weights``, such as those of ``diagnose_shift``, it estimates the figure on the target instead,
provided that the shift is a covariate shift within the source's reach. :func:`interval` adds a
range, and :func:`scorer` makes any metric ready for ``GridSearchCV``.
"""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.metrics import make_scorer

from puc_lib._common import inputs
from puc_lib._common.curve import Curve, Ranking
from puc_lib._common.sampling import SCENARIOS, effective_sample_size

__all__ = [
    "average_precision",
    "error",
    "interval",
    "precision",
    "precision_recall_curve",
    "pu_auc",
    "recall",
    "roc_auc",
    "scorer",
]

_AT_A_CUT = ("precision", "recall", "error")
_METRICS = ("roc_auc", "pu_auc", "average_precision", *_AT_A_CUT)
_NEED_NO_PRIOR = ("pu_auc", "recall")
_FEWEST_ROWS = 20  # a share measured on fewer has a standard error above a tenth


def roc_auc(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """The chance that a positive outscores a negative, as ``(pu_auc - prior / 2) / (1 - prior)``.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.

    Examples
    --------
    Two of the four unlabelled rows are hidden positives, and they are the two that score highest.

    >>> from puc_lib import metrics
    >>> metrics.roc_auc([1, 1, 0, 0, 0, 0], [9, 7, 9, 7, 2, 1], prior=0.5)
    1.0
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("roc_auc", ranking, prior).estimate()


def pu_auc(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float | None = None,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """The chance that a positive outscores a random row of the population.

    It puts models in the same order as the true AUC does, and makes no use of ``prior``. So it is
    the metric to tune with. A perfect ranking scores ``1 - prior / 2``, not 1.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> metrics.pu_auc([1, 1, 0, 0, 0, 0], [9, 7, 9, 7, 2, 1])
    0.75
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("pu_auc", ranking, prior).estimate()


def recall(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float | None = None,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    top: float | None = None,
) -> float:
    """The share of the positives that are called positive. It makes no use of ``prior``.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    threshold : float or None
        Rows that score above this are called positive.
    top : int, float or None
        Or call this many of the population's rows, or this share of them. With ``weights`` give a
        share, of the target. With neither option, ``scores`` must be predicted classes.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> metrics.recall([1, 1, 0, 0, 0, 0], [9, 7, 9, 7, 2, 1], threshold=8)
    0.5
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("recall", ranking, prior, threshold, top).estimate()


def precision(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    top: float | None = None,
) -> float:
    """The share of positives among the rows called, as ``prior * recall / share called``.

    It is 0 when no row is called. In a single sample the rows called include labelled ones.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    threshold : float or None
        Rows that score above this are called positive.
    top : int, float or None
        Or call this many of the population's rows, or this share of them. With ``weights`` give a
        share, of the target. With neither option, ``scores`` must be predicted classes.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> round(metrics.precision([1, 1, 0, 0, 0, 0], [9, 7, 9, 7, 2, 1], prior=0.5, top=3), 2)
    0.67
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("precision", ranking, prior, threshold, top).estimate()


def error(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    top: float | None = None,
) -> float:
    """The share of rows in the wrong class, by the non-negative PU risk.

    With rare positives, calling nobody has a low error too. Prefer a ranking metric there.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    threshold : float or None
        Rows that score above this are called positive.
    top : int, float or None
        Or call this many of the population's rows, or this share of them. With ``weights`` give a
        share, of the target. With neither option, ``scores`` must be predicted classes.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> metrics.error([1, 1, 0, 0, 0, 0], [9, 7, 9, 7, 2, 1], prior=0.5, threshold=1.5)
    0.25
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("error", ranking, prior, threshold, top).estimate()


def average_precision(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    """The area under the precision-recall curve: the mean precision at a positive's own score.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> round(metrics.average_precision([1, 1, 0, 0, 0, 0], [9, 2, 9, 7, 2, 1], prior=0.5), 2)
    0.83
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    return _Question("average_precision", ranking, prior).estimate()


def precision_recall_curve(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The precision and the recall at every cut.

    Parameters
    ----------
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.

    Returns
    -------
    precision, recall, thresholds : array
        Of one length, from the lowest threshold up. A row at a threshold is called.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> metrics.precision_recall_curve([1, 0, 0], [9, 9, 1], prior=0.5)
    (array([0.5, 1. ]), array([1., 1.]), array([1., 9.]))
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    curve = ranking.curve(_Question("precision_recall_curve", ranking, prior).prior)
    rising = slice(None, 0, -1)  # from the lowest threshold up, without the infinite one
    return curve.precisions()[rising], curve.found[rising], curve.thresholds[rising]


class Estimate(NamedTuple):
    """What :func:`interval` returns."""

    estimate: float
    low: float
    high: float


def interval(
    metric: str | Callable[..., float],
    y: ArrayLike,
    scores: ArrayLike,
    *,
    prior: float | None = None,
    scenario: str = "case-control",
    weights: ArrayLike | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    top: float | None = None,
    prior_range: tuple[float, float] | None = None,
    groups: ArrayLike | None = None,
    level: float = 0.95,
    n_resamples: int = 400,
    random_state: Any = 0,
) -> Estimate:
    """A metric with a bootstrap interval.

    The interval allows for the sampling of these rows. It does not allow for errors in ``weights``,
    or for a target that obeys another rule than the source. If you have rows of the target, use
    ``evaluate_on_target`` instead.

    Parameters
    ----------
    metric : function or str
        One of this module's metrics, or its name.
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    scores : array
        A held-out score for each row. Higher means more likely to be positive.
    prior : float
        The share of positives in the source population.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    weights : array or None
        Each row's importance weight, on any scale, to measure on the target.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    threshold : float or None
        Rows that score above this are called positive.
    top : int, float or None
        Or call this many of the population's rows, or this share of them. With ``weights`` give a
        share, of the target. With neither option, ``scores`` must be predicted classes.
    prior_range : (float, float) or None
        The ends of an estimated prior's interval. The result then holds for any prior between them.
    groups : array or None
        Rows with the same value, such as one customer's, are resampled together.
    level : float
        The interval's confidence.
    n_resamples : int
        How many bootstrap samples to draw.
    random_state : int, generator or None
        The random seed.

    Returns
    -------
    estimate, low, high : float
        As a named tuple.

    Examples
    --------
    >>> from puc_lib import metrics
    >>> y, scores = [1, 1, 0, 0, 0, 0] * 100, [9, 2, 9, 7, 2, 1] * 100
    >>> [round(end, 1) for end in metrics.interval("recall", y, scores, threshold=8)]
    [0.5, 0.4, 0.6]
    """
    ranking = _ranking(y, scores, scenario, weights, pos_label)
    question = _Question(_name(metric), ranking, prior, threshold, top)
    if not (0 < level < 1 and n_resamples >= 1):
        raise ValueError("level must lie between 0 and 1, and n_resamples be at least 1.")
    if prior_range is not None and not 0 <= prior_range[0] <= question.prior <= prior_range[1] <= 1:
        raise ValueError(f"prior_range must be (low, high) around the prior, not {prior_range!r}.")
    seed = inputs.draw_seed(random_state)
    if groups is None:
        groups = np.arange(len(ranking.labelled))
    codes = inputs.read_groups(groups, ranking.labelled)
    priors = {question.prior}
    if prior_range is not None:
        priors.update(prior_range)

    estimate = question.estimate()
    low = high = estimate
    for value in priors:
        rng = np.random.default_rng(seed)
        draws = [question.answer(ranking.resample(value, codes, rng)) for _ in range(n_resamples)]
        low = min(low, float(np.quantile(draws, (1 - level) / 2)))
        high = max(high, float(np.quantile(draws, (1 + level) / 2)))
    return Estimate(estimate, low, high)


def scorer(
    metric: str | Callable[..., float] = "pu_auc",
    *,
    prior: float | None = None,
    scenario: str | None = None,
    weights: Callable[[Any], ArrayLike] | None = None,
    pos_label: Any = None,
    threshold: float | None = None,
    top: float | None = None,
) -> Callable[[Any, Any, Any], float]:
    """A metric as ``scoring=`` for ``GridSearchCV``, ``permutation_importance`` and the like.

    Higher is better, so the error is negated. It scores any classifier by its
    ``decision_function``, or else by its probability of the positive class. A search's
    ``sample_weight`` reaches it, with or without metadata routing, and counts a row that many
    times. ``TunedThresholdClassifierCV`` shows a scorer only the predicted classes, so there
    give ``scenario``, and neither ``weights`` nor a cut.

    Parameters
    ----------
    metric : function or str
        One of this module's metrics, or its name.
    prior : float or None
        The share of positives in the source population. Only ``pu_auc`` and ``recall`` do without.
        It is never taken from the estimator, so that every candidate is judged alike.
    scenario : str or None
        ``"case-control"`` or ``"single-sample"``. None takes the estimator's, however it is
        wrapped, and case-control if it has none.
    weights : function or None
        Maps rows to their importance weights, to score on the target: ``predict`` of a fitted
        ``RuLSIF``, for example.
    pos_label : object or None
        The label of the positives. None takes the estimator's, however it is wrapped.
    threshold, top : float or None
        The cut, for precision, recall and error: a score to exceed, or the number or share of rows
        to call. With neither, the estimator's own predictions are judged.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import cross_val_score
    >>> from puc_lib import metrics
    >>> X = np.random.default_rng(0).normal(size=(600, 1))
    >>> y = (X[:, 0] > 0) & (np.arange(600) % 2 == 0)
    >>> scoring = metrics.scorer("roc_auc", prior=0.5, scenario="single-sample")
    >>> bool(cross_val_score(LogisticRegression(), X, y, scoring=scoring).mean() > 0.95)
    True
    """
    name = _name(metric)
    _needed_prior(name, prior)
    if weights is not None and not callable(weights):
        raise ValueError("A scorer sees one fold at a time, so weights must be a function of X.")
    return _Scorer(name, prior, scenario, weights, pos_label, {"threshold": threshold, "top": top})


class _Scorer:
    """A scorer that can also see the estimator and the rows, which ``make_scorer``'s cannot.

    All else that scikit-learn asks of a scorer is answered by one of its own making.
    """

    def __init__(
        self, name: str, prior: Any, scenario: Any, weights: Any, pos_label: Any, cut: dict
    ) -> None:
        self.name = name
        self.prior = prior
        self.scenario = scenario
        self.weights = weights
        self.pos_label = pos_label
        self.cut = cut
        self.has_cut = any(value is not None for value in cut.values())
        self.standard = make_scorer(self._of_classes, pos_label=pos_label)
        with config_context(enable_metadata_routing=True):
            self.set_score_request(sample_weight=True)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "standard":  # unpickling asks before they exist
            raise AttributeError(name)
        return getattr(self.standard, name)

    def set_score_request(self, **requests: Any) -> "_Scorer":
        self.standard.set_score_request(**requests)
        return self

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        scenario = self.scenario or inputs.setting_of(estimator, "scenario") or "case-control"
        pos_label = (
            inputs.setting_of(estimator, "pos_label") if self.pos_label is None else self.pos_label
        )
        (_, positive), _ = inputs.read_labels(estimator.classes_, pos_label)
        is_last = positive == estimator.classes_[-1]
        if self.name in _AT_A_CUT and not self.has_cut:
            scores = estimator.predict(X) == positive
        elif hasattr(estimator, "decision_function"):
            scores = estimator.decision_function(X) * (1 if is_last else -1)
        else:
            scores = estimator.predict_proba(X)[:, int(is_last)]
        weights = None if self.weights is None else self.weights(X)
        return self._value(y, scores, scenario, weights, positive, sample_weight)

    def _of_classes(self, y: Any, y_pred: Any, pos_label: Any, sample_weight: Any = None) -> float:
        if self.scenario is None or self.weights or self.has_cut:
            raise ValueError(
                "To tune a threshold, give the scorer scenario=, and no weights, threshold or top."
            )
        (_, positive), _ = inputs.read_labels(y, pos_label)
        return self._value(y, y_pred == positive, self.scenario, None, positive, sample_weight)

    def _value(
        self, y: Any, scores: Any, scenario: str, weights: Any, positive: Any, sample_weight: Any
    ) -> float:
        ranking = _ranking(y, scores, scenario, weights, positive)
        question = _Question(self.name, ranking, self.prior, **self.cut)
        counts = inputs.read_weights(sample_weight, ranking.labelled)
        return question.estimate(counts) * (-1 if self.name == "error" else 1)


class _Question:
    """A metric's name, its checked data, and its cut if it has one."""

    def __init__(
        self, name: str, ranking: Ranking, prior: Any, threshold: Any = None, top: Any = None
    ) -> None:
        if name not in _AT_A_CUT and (threshold is not None or top is not None):
            raise ValueError(f"{name} judges the whole ranking, so it takes no threshold or top.")
        self.cut = _cut(name, ranking, threshold, top) if name in _AT_A_CUT else {}
        self.name = name
        self.ranking = ranking
        self.prior = _needed_prior(name, prior)
        if name not in _NEED_NO_PRIOR:
            ranking.design.refuse_impossible(self.prior, len(ranking.labelled))
        for rows in (ranking.labelled, ranking.population):
            size = effective_sample_size(ranking.weights[rows])
            if size < min(_FEWEST_ROWS, rows.sum() / 2):
                inputs.warn(
                    f"With these weights {rows.sum()} rows count as only {size:.0f}, so the "
                    "estimate cannot be trusted. The target may lie outside the source's support."
                )
                break

    def answer(self, curve: Curve) -> float:
        return getattr(curve, self.name)(**self.cut)

    def estimate(self, counts: Any = 1.0) -> float:
        return self.answer(self.ranking.curve(self.prior, counts))


def _name(metric: str | Callable[..., float]) -> str:
    name = getattr(metric, "__name__", metric)
    inputs.check_choice("metric", name, _METRICS)
    return str(name)


def _needed_prior(name: str, prior: float | None) -> float:
    if prior is None and name not in _NEED_NO_PRIOR:
        raise ValueError(f"{name} needs prior=, the share of positives. pu_auc and recall do not.")
    return inputs.check_prior("prior", prior) or 0.5  # any value serves those two


def _ranking(y: Any, scores: Any, scenario: str, weights: Any, pos_label: Any) -> Ranking:
    inputs.check_choice("scenario", scenario, SCENARIOS)
    labelled = inputs.read_labels(y, pos_label)[1]
    values = inputs.per_row("scores", scores, len(labelled))
    if np.isnan(values).any():
        raise ValueError("scores contains NaN.")
    return Ranking(values, labelled, scenario, inputs.read_weights(weights, labelled, "weights"))


def _cut(
    name: str, ranking: Ranking, threshold: float | None, top: float | None
) -> dict[str, float]:
    if top is None:
        if threshold is None and not np.isin(ranking.thresholds[1:], (-1, 0, 1)).all():
            raise ValueError(
                f"{name} needs a cut: threshold=0.5 for probabilities, threshold=0 for a decision "
                "function, or top= for the highest scores."
            )
        if threshold is not None and np.isnan(threshold):
            raise ValueError("threshold is NaN.")
        return {"threshold": threshold or 0.0}
    if threshold is not None:
        raise ValueError("Give threshold or top, not both.")
    size = int(ranking.population.sum())
    share = int(top) / size if isinstance(top, Integral) else top
    if not (isinstance(share, Real) and 0 < share <= 1):
        raise ValueError(f"top must be 1 to {size} rows, or a share up to 1.0, not {top!r}.")
    return {"top": share}
