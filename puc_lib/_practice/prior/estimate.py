"""Estimating the class prior, and saying when the data cannot."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from puc_lib._common.inputs import check_choice, warn
from puc_lib._common.samples import Samples, Settings, frame_encoder, read_samples
from puc_lib._common.sampling import stream, subsample
from puc_lib._paper.kernel_mean import MOST_ROWS, km_prior
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.default.held_out import HeldOut
from puc_lib._practice.prior.interval import PriorInterval, warn_of_doubt

METHODS = ("bbe", "km1", "km2", "elkan-noto", "roc")
# Garg et al. give the bound's slack a weight of 1.01, which suits thousands of positives. With
# hundreds it forces a wide bin, which lets negatives in. Much less than a half picks lucky bins.
_SLACK = 0.5
_DELTA = 0.1


def estimate_prior(
    X: Any,
    y: Any,
    method: str = "roc",
    *,
    scenario: str = "case-control",
    groups: Any = None,
    checked: Any = None,
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> float:
    """Estimate the share of positives in the population from PU data.

    If the labelled rows are a random sample of the positives, PU data fix the largest share that
    the positives could make up. Going from that bound to one number takes an assumption, and each
    method makes its own. :func:`prior_interval` says how far to trust the default.

    Parameters
    ----------
    X : array, data frame or sparse matrix
        The rows.
    y : array
        1 for a labelled positive, and 0 or -1 for an unlabelled row.
    method : str
        ``"roc"`` is the estimate of :func:`prior_interval`, and what ``prior=None`` uses. It warns
        if the prior is not identified.
        ``"bbe"`` (Garg et al. 2021) compares how much of each sample reaches the top held-out
        scores. It runs high unless those rows are all positive.
        ``"km1"`` and ``"km2"`` (Ramaswamy et al. 2016) use kernel mean embeddings of at most 1,000
        rows a sample, depend on the columns' scales, and never exceed 0.875.
        ``"elkan-noto"`` (Elkan and Noto 2008) reads the label frequency off the positives' mean
        held-out probability of a label. It runs high unless the classes separate.
    scenario : str
        ``"case-control"`` if the unlabelled rows alone are a sample of the population, and
        ``"single-sample"`` if all the rows together are.
    groups : array or None
        Rows with the same value, such as one customer's, are held out together. KM1 and KM2 hold
        nothing out, and take no notice of it.
    checked : array or None
        Spot checks for ``"roc"``: 1, 0, or NaN where nobody looked. :func:`prior_interval` says
        how to choose the rows.
    preprocessor : transformer or None
        Turns ``X`` into numbers. A clone of it is fitted.
    pos_label : object or None
        The labelled positives' value in ``y``, where it is not 1.
    random_state : int, generator or None
        The random seed. The same seed gives the same estimate.

    Returns
    -------
    float
        Strictly between 0 and 1.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import estimate_prior
    >>> is_positive = np.arange(1000) < 500  # 300 labelled, and 200 of the other 700
    >>> X = np.random.default_rng(0).normal(5 * is_positive)[:, None]
    >>> round(estimate_prior(X, np.arange(1000) < 300, random_state=0), 1)
    0.3
    """
    check_choice("method", method, METHODS)
    if checked is not None and method != "roc":
        raise ValueError(f"method={method!r} cannot use checked. Leave method at its default.")
    settings = Settings(scenario, preprocessor, pos_label, random_state)
    samples = read_samples(settings, X, y, None, frame_encoder, groups=groups, checked=checked)
    if method == "roc":
        return default_prior(samples)
    if method in ("bbe", "elkan-noto"):
        return named_prior(method, Blend(samples))
    return kernel_mean_prior(samples, method)


def prior_interval(
    X: Any,
    y: Any,
    *,
    scenario: str = "case-control",
    groups: Any = None,
    checked: Any = None,
    sample_weight: Any = None,
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> PriorInterval:
    """Estimate the prior with a 95% interval, and say whether the data identify it.

    The rows are ranked by the held-out scores of ``AutoPUClassifier``'s learner. The ratio of
    unlabelled to labelled rows falls towards the top, and smooth ROC curves carry it on to where
    no negative is left. With few positives, or classes that overlap, this gives little more than
    an upper bound. The true classes of about 100 top-ranked rows then narrow it.

    Parameters
    ----------
    X : array, data frame or sparse matrix
        The rows.
    y : array
        1 for a labelled positive, and 0 or -1 for an unlabelled row. The labelled rows must be a
        random sample of the positives, or even the upper end can be too low.
    scenario : str
        ``"case-control"`` if the unlabelled rows alone are a sample of the population, and
        ``"single-sample"`` if all the rows together are.
    groups : array or None
        Rows with the same value, such as one customer's, are held out together, and count as fewer
        rows. Exact and near copies are found without it.
    checked : array or None
        For each row its true class, 1 or 0, or NaN where nobody looked. Check unlabelled rows from
        the top of a ranking down, skip none, and record the negatives too. The ranking may come
        from any model of these columns. Rows drawn at random also serve, but say less. Do not pick
        rows by anything else that you know of them, and leave the hits unlabelled in ``y``. A
        labelled row's entry may be 1 or NaN, and is not used. Checks with under ten hits draw a
        warning. So do those that look hand-picked, but mild picking cannot be seen.
    sample_weight : array or None
        How much of the population each row stands for.
    preprocessor : transformer or None
        Turns ``X`` into numbers. A clone of it is fitted.
    pos_label : object or None
        The labelled positives' value in ``y``, where it is not 1.
    random_state : int, generator or None
        The random seed. The same seed gives the same interval.

    Returns
    -------
    PriorInterval
        With ``estimate``, ``low``, ``high``, ``identified`` and a ``message`` in plain words.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import prior_interval
    >>> is_positive = np.arange(2000) < 800  # 500 labelled, and 300 of the other 1,500
    >>> X = np.random.default_rng(0).normal(1.5 * is_positive)[:, None]
    >>> y = np.arange(2000) < 500
    >>> prior_interval(X, y, random_state=0).identified
    False
    >>> checked = np.where(X[:, 0] > 1.5, is_positive, np.nan)
    >>> found = prior_interval(X, y, checked=checked, random_state=0)
    >>> found.identified, round(found.estimate, 1)
    (True, 0.2)
    """
    settings = Settings(scenario, preprocessor, pos_label, random_state)
    samples = read_samples(
        settings,
        X,
        y,
        None,
        frame_encoder,
        groups=groups,
        checked=checked,
        sample_weight=sample_weight,
    )
    interval = prior_of(samples)
    if interval.warning:
        warn(interval.warning)
    return interval


def prior_of(samples: Samples) -> PriorInterval:
    """The default estimate and its interval, from the source alone and with no warning."""
    return Blend(replace(samples, target=None)).prior_interval(samples.checked)


def default_prior(samples: Samples) -> float:
    """What ``prior=None`` uses."""
    interval = prior_of(samples)
    warn_of_doubt(interval)
    return interval.estimate


def kernel_mean_prior(samples: Samples, method: str) -> float:
    """The estimate of ``"km1"`` or ``"km2"``, from a subsample of a large table."""
    rng = stream(samples.seed, "prior")
    positives = subsample(np.flatnonzero(samples.labelled), MOST_ROWS, rng)
    population = subsample(np.flatnonzero(samples.population), MOST_ROWS, rng)
    return km_prior(samples.rows[positives], samples.rows[population], method)


def named_prior(method: str, held_out: HeldOut) -> float:
    """The estimate of ``"bbe"`` or ``"elkan-noto"``."""
    table = held_out.table
    labelled = table.s == 1
    scores = held_out.entry_scores.round(9)
    if method == "bbe":
        hidden = best_bin(scores[labelled], scores[~labelled])
    else:
        c = held_out.ceiling * np.average(expit(scores[labelled]), weights=table.weights[labelled])
        hidden = table.design.hidden(table.design.prior_at(c))
    return table.design.prior(float(np.clip(hidden, 0.001, 0.99)))


def best_bin(positives: np.ndarray, unlabelled: np.ndarray) -> float:
    """The share of positives among the unlabelled rows, by best bin estimation (Garg et al. 2021).

    Above any threshold, the share of U over the share of P is at least the prior, and equals it if
    no negative scores that high. BBE takes the threshold with the lowest upper confidence bound.
    """
    thresholds = np.sort(positives)
    in_p = 1 - np.searchsorted(thresholds, thresholds) / len(positives)
    in_u = 1 - np.searchsorted(np.sort(unlabelled), thresholds) / len(unlabelled)
    slack = np.sqrt(np.log(4 / _DELTA) / 2) * (len(positives) ** -0.5 + len(unlabelled) ** -0.5)
    best = np.argmin((in_u + _SLACK * slack) / in_p)
    return float(min(in_u[best] / in_p[best], 1))
