"""How a classifier will do on the target, by the doubly robust estimate of ``risks.robust_risk``.

Every figure is a function of two means over the target: the share that is positive and called
positive, and the share that is positive and missed. Each is predicted from the rows' chances, and
then corrected by the weighted mistakes of those chances in the source.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from puc_lib._common import inputs
from puc_lib._common.encoder import TableEncoder
from puc_lib._common.samples import Samples, Settings, read_samples, source_prior
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.prior.interval import warn_of_doubt
from puc_lib._practice.shift.measure import Shift

_Z = 1.96
_USUALLY_OUTSIDE = 0.05  # a mere tail, which a shift with full overlap also leaves outside
_MOST_OUTSIDE = 0.5  # beyond this, an interval would be more than half as wide as it can be


def evaluate_on_target(
    classifier: Any,
    X: Any,
    y: Any,
    *,
    X_target: Any,
    prior: float | None = None,
    scenario: str = "case-control",
    groups: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> pd.DataFrame:
    """How a fitted classifier will do on a target that has no labels, with 95% intervals.

    ``AutoPUClassifier``'s model predicts each target row's class, and the weights of
    ``diagnose_shift`` correct that prediction by its mistakes in the source. Both are held out on
    the source's rows. The estimate is right if either of them is. It costs about two fits of
    ``AutoPUClassifier``.

    It assumes a covariate shift, and labelled positives that are a fair sample of the positives.
    The data can confirm neither, and the intervals do not allow for their failing. They do allow
    the part of the target that lies outside the source to be of either class. If that part is
    more than half, a ``ValueError`` says that only an audit can tell.

    Parameters
    ----------
    classifier : fitted classifier
        Anything whose ``predict`` gives labels. If it has a ``pos_label``, that is its positive
        class. Otherwise its labels are those of ``y``, or else 1 or True for a positive.
        It gets ``X`` and ``X_target`` as they are.
    X : array, data frame or sparse matrix
        Source rows that the classifier has not seen. A frame may have text, dates and gaps.
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    X_target : array, data frame or sparse matrix
        The target's rows.
    prior : float or None
        The share of positives in the source population. None estimates it, as ``prior_interval``
        does, and the intervals then hold for any prior in its interval.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    groups : array or None
        Rows of ``X`` with the same value, such as one customer's, are held out and counted
        together.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed.

    Returns
    -------
    data frame
        The rows are ``share``, the target's share of positives, and the classifier's ``error``,
        ``precision`` and ``recall``. The columns are ``estimate``, ``low`` and ``high``. The
        precision is NaN if no target row is called positive.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import PULogisticRegression, evaluate_on_target
    >>> rng = np.random.default_rng(0)
    >>> X, X_new = rng.normal(size=(2000, 2)), rng.normal([0.5, 0], size=(1000, 2))
    >>> s = (X[:, 0] + rng.normal(0, 0.5, 2000) > 0) & (rng.random(2000) < 0.5)
    >>> known = {"prior": 0.5, "scenario": "single-sample"}
    >>> model = PULogisticRegression(**known).fit(X[:1000], s[:1000])
    >>> found = evaluate_on_target(
    ...     model, X[1000:], s[1000:], X_target=X_new, random_state=0, **known
    ... )
    >>> print(found.loc["share", "low"] < 0.67 < found.loc["share", "high"])
    True
    """
    if X_target is None:
        raise ValueError("evaluate_on_target needs X_target. For the source, see metrics.interval.")
    settings = Settings(scenario, None, pos_label, random_state)
    samples = read_samples(settings, X, y, X_target, _encoder, groups=groups)
    if prior is not None:
        prior = source_prior(prior, samples)
    X_target = inputs.match_columns(X_target, samples.reader.columns, "X_target")
    in_source, in_target = _calls(classifier, X, X_target, samples.labels)
    evidence = Evidence(samples)
    if evidence.outside > _MOST_OUTSIDE:
        raise ValueError(
            f"{evidence.outside:.0%} of X_target lies outside X, so the source cannot say how any "
            "classifier will do there. Audit the target instead: check the true class of a random "
            "sample of its rows, as puc score --audit does."
        )
    interval = evidence.held_out.prior_interval()
    priors = [prior] if prior else [interval.estimate, interval.low, interval.high]
    warn_of_doubt(interval, prior)
    return evidence.figures(in_source, in_target, priors)


def _encoder(X: Any, X_target: Any) -> TableEncoder | None:
    """The classifier may take gaps or text even in an array, so our own model has to as well."""
    return TableEncoder() if inputs.holds_more_than_numbers(X, X_target) else None


def _calls(classifier: Any, X: Any, X_target: Any, labels: np.ndarray) -> list[np.ndarray]:
    """Which rows of each table the classifier calls positive. ``labels`` are those of ``y``."""
    answers = [np.asarray(classifier.predict(rows)) for rows in (X, X_target)]
    found = set(np.concatenate(answers).ravel().tolist())
    classes = found | set(np.asarray(getattr(classifier, "classes_", [])).tolist())
    if len(classes) > 2 or answers[0].size != inputs.shape_of(X)[0] or _are_scores(classes):
        raise ValueError(
            "The classifier's predict must give one of two labels for each row, but gives values "
            f"such as {list(found)[:3]}. If those are scores or probabilities, wrap it in an "
            "object whose predict compares them with a threshold."
        )
    declared = inputs.setting_of(classifier, "pos_label")
    if declared is not None:
        return [answer.ravel() == declared for answer in answers]
    other, positive = labels.tolist()
    if classes <= {other, positive}:
        return [answer.ravel() == positive for answer in answers]
    if classes <= {0, 1} or classes <= {-1, 1}:
        return [answer.ravel() == 1 for answer in answers]
    names = sorted(classes, key=str)
    raise ValueError(
        f"The classifier's classes are {names}, but y holds {[other, positive]}, so we cannot tell "
        "which class is the positive. Write y in the classifier's classes, with its positive "
        "class for each labelled row and the other one elsewhere, and name that class in pos_label."
    )


def _are_scores(values: set[Any]) -> bool:
    return any(isinstance(value, float) and not value.is_integer() for value in values)


class Evidence:
    """What the samples say of the target, whatever the classifier and the prior."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.held_out = Blend(samples)
        self.at_target = self.held_out(samples.target)
        shift = Shift(replace(samples, groups=self.held_out.groups))
        self.weights = shift.weights
        self.outside = shift.outside_support

    def chances(self, prior: float) -> tuple[np.ndarray, np.ndarray]:
        """Each source row's and each target row's chance of being positive."""
        link = self.held_out.link(prior)
        return expit(link(self.held_out.scores)), expit(link(self.at_target))

    def figures(
        self, in_source: np.ndarray, in_target: np.ndarray, priors: list[float]
    ) -> pd.DataFrame:
        """For a classifier that calls these rows: estimates at the first prior, ends over all."""
        found = [self._figures(in_source, in_target, prior) for prior in priors]
        spans = pd.concat(found).groupby(level=0)
        return found[0].assign(low=spans["low"].min(), high=spans["high"].max())

    def _figures(self, in_source: np.ndarray, in_target: np.ndarray, prior: float) -> pd.DataFrame:
        samples = self.samples
        e_source, e_target = self.chances(prior)
        # These arrays have a column for the rows that are called, and one for the others.
        source = np.column_stack([in_source, ~in_source])
        target = np.column_stack([in_target, ~in_target])
        weighted = self.weights[:, None] * source
        seen, seen_noise = _mean(prior * weighted, samples.labelled)
        expected, expected_noise = _mean(e_source[:, None] * weighted, samples.population)
        predicted = e_target @ target / len(target)
        hit, missed = np.clip(predicted + seen - expected, 0, target.mean(axis=0))

        # Each figure, and its derivatives by those two means and by the share that is called.
        called = in_target.mean() or np.nan
        share = max(hit + missed, 1e-9)
        figures = {
            "share": (hit + missed, [1, 1], 0),
            "error": (in_target.mean() - hit + missed, [-1, 1], 1),
            "precision": (hit / called, [1 / called, 0], -hit / called**2),
            "recall": (hit / share, [missed / share**2, -hit / share**2], 0),
        }
        # What one more labelled row like the target's would add. Where few were seen their spread
        # understates the doubt, and this keeps a count of zero from looking certain.
        one_more = prior * np.mean(self.weights[samples.population] ** 2) / samples.labelled.sum()
        rows = {}
        unreached = max(self.outside - _USUALLY_OUTSIDE, 0)
        for name, (estimate, slopes, by_called) in figures.items():
            by_group = np.bincount(self.held_out.groups, (seen_noise - expected_noise) @ slopes)
            effects = target @ slopes  # of each target row's being positive
            # The first part separates these rows from their population, and the second their
            # classes from their chances. With both, the interval serves for either.
            of_rows = np.var(effects * e_target + by_called * in_target)
            of_classes = np.mean(effects**2 * e_target * (1 - e_target))
            variance = by_group @ by_group + (of_rows + of_classes) / len(target)
            variance += (_Z * one_more) ** 2 * np.mean(effects**2)
            margin = _Z * np.sqrt(variance)
            # The rows that the source does not reach may all be negative, or all positive.
            if_negative = -effects * e_target
            if_positive = effects * (1 - e_target)
            low = estimate - margin + unreached * np.minimum(if_negative, if_positive).mean()
            high = estimate + margin + unreached * np.maximum(if_negative, if_positive).mean()
            rows[name] = np.clip([estimate, low, high], 0, 1)
        return pd.DataFrame.from_dict(rows, orient="index", columns=["estimate", "low", "high"])


def _mean(values: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of a sample's rows, and what each row adds to its error."""
    mean = values[sample].mean(axis=0)
    return mean, (values - mean) * sample[:, None] / sample.sum()
