r"""Empirical risks of a classifier, for any margin loss.

Each function takes the scores :math:`g(x)` that a classifier gives to the rows of some samples,
and returns one number. Weights are values of :math:`w(x) = p_\mathrm{te}(x) / p_\mathrm{tr}(x)`.
Equation numbers are those of Sakai and Shimizu (2019).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

__all__ = [
    "logistic_loss",
    "pn_risk",
    "pnc_risk",
    "pnw_risk",
    "pu_risk",
    "puc_risk",
    "puc_target_risk",
    "puc_te_risk",
    "puw_risk",
    "robust_risk",
    "squared_loss",
    "zero_one_loss",
]

_Loss = str | Callable[[np.ndarray], np.ndarray]


def squared_loss(margin: ArrayLike) -> np.ndarray:
    r""":math:`(1 - m)^2 / 4`, scaled so that :math:`\ell(m) - \ell(-m) = -m`.

    Parameters
    ----------
    margin : array
        The true class, as +1 or -1, times the score.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.squared_loss([-1, 0, 1])
    array([1.  , 0.25, 0.  ])
    """
    return (1 - np.asarray(margin, dtype=float)) ** 2 / 4


def logistic_loss(margin: ArrayLike) -> np.ndarray:
    r""":math:`\log(1 + e^{-m})`.

    Parameters
    ----------
    margin : array
        The true class, as +1 or -1, times the score.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.logistic_loss([-1, 0, 1]).round(2)
    array([1.31, 0.69, 0.31])
    """
    return np.logaddexp(0, -np.asarray(margin, dtype=float))


def zero_one_loss(margin: ArrayLike) -> np.ndarray:
    r""":math:`(1 - \operatorname{sign} m) / 2`. A score of exactly zero is half an error.

    Parameters
    ----------
    margin : array
        The true class, as +1 or -1, times the score.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.zero_one_loss([-1, 0, 1])
    array([1. , 0.5, 0. ])
    """
    return (1 - np.sign(np.asarray(margin, dtype=float))) / 2


_LOSSES = {"squared": squared_loss, "logistic": logistic_loss, "zero-one": zero_one_loss}


def pn_risk(
    positives: ArrayLike, negatives: ArrayLike, prior: float, *, loss: _Loss = "squared"
) -> float:
    r"""The supervised risk :math:`\pi E_P[\ell(g)] + (1 - \pi) E_N[\ell(-g)]` (equation 1).

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    negatives : array
        The scores of the source's negatives.
    prior : float
        The share of positives in the source.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.pn_risk([1, -1], [-1, -1], 0.5, loss="zero-one")
    0.25
    """
    return pnc_risk(positives, negatives, prior, 1.0, 1.0, loss=loss)


def pnc_risk(
    positives: ArrayLike,
    negatives: ArrayLike,
    prior: float,
    positive_weights: ArrayLike,
    negative_weights: ArrayLike,
    *,
    loss: _Loss = "squared",
) -> float:
    r"""The weighted supervised risk :math:`\pi E_P[w \ell(g)] + (1 - \pi) E_N[w \ell(-g)]`.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    negatives : array
        The scores of the source's negatives.
    prior : float
        The share of positives in the source.
    positive_weights : array or float
        The importance weight of each positive.
    negative_weights : array or float
        The importance weight of each negative.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.pnc_risk([1, -1], [-1, -1], 0.5, [0.5, 1.5], 1, loss="zero-one")
    0.375
    """
    _check_prior(prior)
    missed = _mean_loss("positives", positives, +1, positive_weights, loss)
    false_alarms = _mean_loss("negatives", negatives, -1, negative_weights, loss)
    return prior * missed + (1 - prior) * false_alarms


def pnw_risk(
    positives: ArrayLike, negatives: ArrayLike, target_prior: float, *, loss: _Loss = "squared"
) -> float:
    """The supervised risk under prior-probability shift: the PN risk at the target's prior.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    negatives : array
        The scores of the source's negatives.
    target_prior : float
        The share of positives in the target.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.pnw_risk([1, -1], [-1, -1], 0.25, loss="zero-one")
    0.125
    """
    return pn_risk(positives, negatives, target_prior, loss=loss)


def pu_risk(
    positives: ArrayLike,
    unlabelled: ArrayLike,
    prior: float,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> float:
    r"""The PU risk :math:`\pi E_P[\ell(g) - \ell(-g)] + E_U[\ell(-g)]` (equation 2).

    It is unbiased, and can be negative. With ``non_negative=True`` the part that stands for the
    negatives, :math:`E_U[\ell(-g)] - \pi E_P[\ell(-g)]`, is cut off at zero (Kiryo et al. 2017).

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    unlabelled : array
        The scores of a sample of the whole source population.
    prior : float
        The share of positives in the source.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.pu_risk([1, -1], [1, -1, -1, -1], 0.5, loss="zero-one")
    0.25
    """
    return puc_risk(positives, unlabelled, prior, 1.0, 1.0, loss=loss, non_negative=non_negative)


def puc_risk(
    positives: ArrayLike,
    unlabelled: ArrayLike,
    prior: float,
    positive_weights: ArrayLike,
    unlabelled_weights: ArrayLike,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> float:
    r"""The PUc risk :math:`\pi E_P[w (\ell(g) - \ell(-g))] + E_U[w \ell(-g)]` (equation 6).

    With the true weights it is unbiased for the target risk under covariate shift.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    unlabelled : array
        The scores of a sample of the whole source population.
    prior : float
        The share of positives in the source.
    positive_weights : array or float
        The importance weight of each positive.
    unlabelled_weights : array or float
        The importance weight of each unlabelled row.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puc_risk([1, -1], [1, -1, -1, -1], 0.5, [0.5, 1.5], [0.5, 1.5, 1, 1])
    0.375
    """
    _check_prior(prior)
    missed = prior * _mean_loss("positives", positives, +1, positive_weights, loss)
    false_alarms = _mean_loss("unlabelled", unlabelled, -1, unlabelled_weights, loss)
    false_alarms -= prior * _mean_loss("positives", positives, -1, positive_weights, loss)
    return missed + (max(false_alarms, 0.0) if non_negative else false_alarms)


def puc_target_risk(
    positives: ArrayLike,
    target: ArrayLike,
    prior: float,
    positive_weights: ArrayLike,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> float:
    """The PUc risk with its second term averaged over unweighted target rows (section 3.1).

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    target : array
        The scores of a sample of the target.
    prior : float
        The share of positives in the source.
    positive_weights : array or float
        The importance weight of each positive.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puc_target_risk([1, -1], [1, -1, -1, -1], 0.5, [0.5, 1.5])
    0.5
    """
    return puc_risk(
        positives, target, prior, positive_weights, 1.0, loss=loss, non_negative=non_negative
    )


def robust_risk(
    positives: ArrayLike,
    unlabelled: ArrayLike,
    target: ArrayLike,
    prior: float,
    positive_weights: ArrayLike,
    unlabelled_weights: ArrayLike,
    unlabelled_chances: ArrayLike,
    target_chances: ArrayLike,
    *,
    loss: _Loss = "squared",
) -> float:
    r"""The doubly robust risk, from weights :math:`v` and chances :math:`e` of being positive.

    .. math::

        E_T[e \tilde\ell(g) + \ell(-g)] + \pi E_P[v \tilde\ell(g)] - E_U[v e \tilde\ell(g)]

    Here :math:`\tilde\ell(g) = \ell(g) - \ell(-g)`. Under covariate shift it is unbiased for the
    target risk if either the weights or the chances are right. Learn both from other rows than
    these. With chances of 0 it is :func:`puc_target_risk`.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    unlabelled : array
        The scores of a sample of the whole source population.
    target : array
        The scores of a sample of the target.
    prior : float
        The share of positives in the source.
    positive_weights, unlabelled_weights : array or float
        The importance weight of each positive, and of each unlabelled row.
    unlabelled_chances, target_chances : array or float
        The chance that each unlabelled row, and each target row, is positive.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> P, U, T = [1, -1], [1, -1, -1, -1], [1, 1, 1, -1]
    >>> risks.robust_risk(P, U, T, 0.5, 1, 1, 0.5, 0.5, loss="zero-one")
    0.25
    """

    def contrast(name: str, scores: ArrayLike, weights: ArrayLike) -> float:
        as_positive, as_negative = (_mean_loss(name, scores, y, weights, loss) for y in (1, -1))
        return as_positive - as_negative

    given = ("unlabelled", unlabelled, unlabelled_chances), ("target", target, target_chances)
    for name, scores, chances in given:
        chances = np.asarray(chances, dtype=float)
        if chances.shape not in ((), np.shape(scores)) or not (abs(chances - 0.5) <= 0.5).all():
            raise ValueError(f"{name}_chances must be a number from 0 to 1 for each score.")
    _mean_loss("unlabelled", unlabelled, 1, unlabelled_weights, loss)  # checks the weights alone
    expected = contrast(
        "unlabelled", unlabelled, np.multiply(unlabelled_weights, unlabelled_chances)
    )
    weighted = puc_target_risk(positives, target, prior, positive_weights, loss=loss)
    return weighted + contrast("target", target, target_chances) - expected


def puc_te_risk(
    positives: ArrayLike,
    target: ArrayLike,
    target_prior: float,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> float:
    """The PU risk of source positives against target rows (equation 7).

    It is unbiased for the target risk when the positives have not moved.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    target : array
        The scores of a sample of the target.
    target_prior : float
        The share of positives in the target.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puc_te_risk([1, -1], [1, -1, -1, -1], 0.5, loss="zero-one")
    0.25
    """
    return pu_risk(positives, target, target_prior, loss=loss, non_negative=non_negative)


def puw_risk(
    positives: ArrayLike,
    target: ArrayLike,
    target_prior: float,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> float:
    """The PU risk under prior-probability shift (equation 8), which equals the PUc-te risk.

    Parameters
    ----------
    positives : array
        The scores of the source's labelled positives.
    target : array
        The scores of a sample of the target.
    target_prior : float
        The share of positives in the target.
    loss : str or function
        ``"squared"``, ``"logistic"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puw_risk([1, -1], [1, -1, -1, -1], 0.5, loss="zero-one")
    0.25
    """
    return puc_te_risk(positives, target, target_prior, loss=loss, non_negative=non_negative)


def _check_prior(prior: float) -> None:
    if not 0 < prior < 1:
        raise ValueError(f"The prior must lie strictly between 0 and 1, but is {prior}.")


def _mean_loss(name: str, scores: ArrayLike, label: int, weights: ArrayLike, loss: _Loss) -> float:
    """The weighted mean loss of one sample's scores, were all its rows to have this label."""
    if isinstance(loss, str):
        if loss not in _LOSSES:
            raise ValueError(f"loss must be a function or one of {list(_LOSSES)}, not {loss!r}.")
        loss = _LOSSES[loss]
    scores, weights = np.asarray(scores, dtype=float), np.asarray(weights, dtype=float)
    if scores.ndim != 1 or scores.size == 0:
        raise ValueError(f"{name} must be a non-empty vector of scores, not shape {scores.shape}.")
    if not np.isfinite(scores).all():
        raise ValueError(f"The scores of the {name} contain NaN or infinity.")
    if weights.shape not in ((), scores.shape):
        raise ValueError(f"{name} has {scores.size} scores but weights of shape {weights.shape}.")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError(f"The weights of the {name} must be finite and not negative.")
    return float(np.mean(weights * loss(label * scores)))
