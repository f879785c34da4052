"""Estimating the class prior, and saying when the data cannot."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from puc_lib._core.basis import Matrix
from puc_lib._core.best_bin import best_bin, bin_interval
from puc_lib._core.blend import fit_blend
from puc_lib._core.kernel_mean import MOST_ROWS, km_prior
from puc_lib._core.pooling import pool
from puc_lib._core.sampling import stream, subsample
from puc_lib._estimators.inputs import check_choice
from puc_lib._estimators.samples import read_samples

METHODS = ("bbe", "km1", "km2", "elkan-noto")
_WIDEST = 0.35  # a wider interval counts as not identified


@dataclass(frozen=True)
class PriorInterval:
    """What ``prior_interval`` returns."""

    estimate: float
    low: float
    high: float
    identified: bool
    message: str


def estimate_prior(
    X: Any,
    y: Any,
    method: str = "bbe",
    *,
    scenario: str = "case-control",
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> float:
    """Estimate the share of positives in the population from PU data.

    PU data fix only the largest share that the positives could make up. That is the prior if some
    region holds positives alone, and is too high otherwise. ``prior_interval`` says more.

    Parameters
    ----------
    X, y, scenario, preprocessor, pos_label, random_state
        As for ``PUClassifier``.
    method : str
        ``"bbe"`` (Garg et al. 2021) compares how much of each sample reaches the top held-out
        scores of ``AutoPUClassifier``'s model. It is what ``prior=None`` uses.
        ``"km1"`` and ``"km2"`` (Ramaswamy et al. 2016) use kernel mean embeddings of at most 1,000
        rows a sample, depend on the columns' scales, and never exceed 0.875.
        ``"elkan-noto"`` (Elkan and Noto 2008) reads the label frequency off the positives' mean
        held-out probability of a label. It runs high unless the classes separate.

    Returns
    -------
    float
        Strictly between 0 and 1.
    """
    check_choice("method", method, METHODS)
    samples, _ = read_samples(X, y, None, scenario, preprocessor, pos_label, random_state)
    positives, unlabelled, seed = samples.positives, samples.unlabelled, samples.seed
    if method == "bbe":
        return default_prior(positives, unlabelled, seed)
    if method == "elkan-noto":
        return _elkan_noto(positives, unlabelled, seed)
    rng = stream(seed, "prior")
    positives, unlabelled = (subsample(rows, MOST_ROWS, rng) for rows in (positives, unlabelled))
    return km_prior(positives, unlabelled, method)


def prior_interval(
    X: Any,
    y: Any,
    *,
    scenario: str = "case-control",
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> PriorInterval:
    """The default estimate of the prior with an interval, and whether to trust it.

    The upper end allows for sampling noise. The lower end also allows for negatives among the top
    scores, as far as the classes' overlap suggests; no data can rule out a still lower prior.
    The arguments are those of ``estimate_prior``.

    Returns
    -------
    object
        With ``estimate``, ``low``, ``high``, a ``message`` in plain words, and ``identified``,
        which is False when the interval is wider than 0.35 or reaches 1.
    """
    samples, _ = read_samples(X, y, None, scenario, preprocessor, pos_label, random_state)
    return bbe_interval(samples.positives, samples.unlabelled, samples.seed)


def bbe_interval(positives: Matrix, unlabelled: Matrix, seed: int) -> PriorInterval:
    """BBE on scores of rows that the model had not seen."""
    table = pool(positives, unlabelled)
    rows, s = table.tuning(seed)
    # Only the order of the scores matters, and that hardly depends on the prior assumed here.
    scores = fit_blend(rows, s, seed).scores.round(9)
    sides = scores[s == 1], scores[s == 0]
    estimate = table.prior(_inside(best_bin(*sides)[0]))
    low, high = map(table.prior, bin_interval(*sides))
    low, high = min(low, estimate), max(high, estimate)
    identified = high - low <= _WIDEST and high < 0.999
    message = "This assumes that some kinds of row are nearly always positive. If none are, the "
    message += "true prior is lower."
    if not identified:
        message = (
            "The prior cannot be identified from these data: the positives are too few, or too "
            f"like the other rows. Anything from {low:.2f} to {high:.2f} fits. Give the prior "
            "from outside knowledge if you can."
        )
    return PriorInterval(estimate, low, high, identified, message)


def default_prior(positives: Matrix, unlabelled: Matrix, seed: int) -> float:
    """What ``prior=None`` uses."""
    interval = bbe_interval(positives, unlabelled, seed)
    if not interval.identified:
        warnings.warn(interval.message, stacklevel=3)
    return interval.estimate


def _elkan_noto(positives: Matrix, unlabelled: Matrix, seed: int) -> float:
    table = pool(positives, unlabelled)
    rows, s = table.tuning(seed)
    c = expit(fit_blend(rows, s, seed, ceiling=1).scores[s == 1]).mean()
    return table.prior(_inside(s.sum() * (1 - c) / (c * (1 - s).sum())))


def _inside(share: float) -> float:
    return float(np.clip(share, 0.001, 0.99))
