r"""Empirical risks of a classifier, for any margin loss.

Each function takes the scores :math:`g(x)` that a classifier gives to the rows of some samples,
and returns one number. Weights are values of :math:`w(x) = p_\mathrm{te}(x) / p_\mathrm{tr}(x)`.
Equation numbers are those of Sakai and Shimizu (2019).

Scores are a vector or a single column. For lists and NumPy arrays, a risk is a float. For PyTorch
tensors and other Array API arrays it is a scalar array of the same kind, on the same device and
with its gradient, so it can serve as a training loss. The weights may still be NumPy arrays.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from array_api_compat import (
    array_namespace,
    device,
    is_array_api_obj,
    is_lazy_array,
    is_numpy_array,
)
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
    "sigmoid_loss",
    "squared_loss",
    "zero_one_loss",
]

_Array = Any  # of NumPy, PyTorch or any other library that follows the Array API
_Risk = Any  # a float for NumPy, and otherwise a scalar array
_Loss = str | Callable[[_Array], _Array]


def squared_loss(margin: ArrayLike) -> _Array:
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
    return (1 - _floats(margin)) ** 2 / 4


def logistic_loss(margin: ArrayLike) -> _Array:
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
    margin = _floats(margin)
    xp = array_namespace(margin)
    return xp.logaddexp(xp.zeros_like(margin), -margin)


def sigmoid_loss(margin: ArrayLike) -> _Array:
    r""":math:`1 / (1 + e^m)`, a smooth zero-one loss, and the usual one for training a network.

    Parameters
    ----------
    margin : array
        The true class, as +1 or -1, times the score.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.sigmoid_loss([-1, 0, 1]).round(2)
    array([0.73, 0.5 , 0.27])
    """
    margin = _floats(margin)
    return array_namespace(margin).exp(-logistic_loss(-margin))  # this form cannot overflow


def zero_one_loss(margin: ArrayLike) -> _Array:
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
    margin = _floats(margin)
    return (1 - array_namespace(margin).sign(margin)) / 2


_LOSSES = {
    "squared": squared_loss,
    "logistic": logistic_loss,
    "sigmoid": sigmoid_loss,
    "zero-one": zero_one_loss,
}


def pn_risk(
    positives: ArrayLike, negatives: ArrayLike, prior: float, *, loss: _Loss = "squared"
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.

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
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.pnc_risk([1, -1], [-1, -1], 0.5, [0.5, 1.5], 1, loss="zero-one")
    0.375
    """
    prior = _read_prior(prior)
    g_P, w_P = _sample("positives", positives, positive_weights)
    g_N, w_N = _sample("negatives", negatives, negative_weights)
    return prior * _mean_loss(g_P, w_P, loss) + (1 - prior) * _mean_loss(-g_N, w_N, loss)


def pnw_risk(
    positives: ArrayLike, negatives: ArrayLike, target_prior: float, *, loss: _Loss = "squared"
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.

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
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.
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
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puc_risk([1, -1], [1, -1, -1, -1], 0.5, [0.5, 1.5], [0.5, 1.5, 1, 1])
    0.375
    """
    prior = _read_prior(prior)
    g_P, w_P = _sample("positives", positives, positive_weights)
    g_U, w_U = _sample("unlabelled", unlabelled, unlabelled_weights)
    missed = prior * _mean_loss(g_P, w_P, loss)
    false_alarms = _mean_loss(-g_U, w_U, loss) - prior * _mean_loss(-g_P, w_P, loss)
    if non_negative:
        false_alarms = (false_alarms + abs(false_alarms)) / 2  # max(0, .) for any kind of array
    return missed + false_alarms


def puc_target_risk(
    positives: ArrayLike,
    target: ArrayLike,
    prior: float,
    positive_weights: ArrayLike,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.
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
) -> _Risk:
    r"""The doubly robust risk, from weights :math:`v` and probabilities :math:`\hat\eta`.

    .. math::

        E_T[\hat\eta \tilde\ell(g) + \ell(-g)] + \pi E_P[v \tilde\ell(g)]
        - E_U[v \hat\eta \tilde\ell(g)]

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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.

    Examples
    --------
    >>> from puc_lib import risks
    >>> P, U, T = [1, -1], [1, -1, -1, -1], [1, 1, 1, -1]
    >>> risks.robust_risk(P, U, T, 0.5, 1, 1, 0.5, 0.5, loss="zero-one")
    0.25
    """
    g_U, w_U = _sample("unlabelled", unlabelled, unlabelled_weights)
    g_T, _ = _sample("target", target, 1.0)
    eta_U = _per_row("unlabelled_chances", unlabelled_chances, g_U, most=1)
    eta_T = _per_row("target_chances", target_chances, g_T, most=1)
    predicted = _mean_loss(g_T, eta_T, loss) - _mean_loss(-g_T, eta_T, loss)
    expected = _mean_loss(g_U, w_U * eta_U, loss) - _mean_loss(-g_U, w_U * eta_U, loss)
    weighted = puc_target_risk(positives, target, prior, positive_weights, loss=loss)
    return weighted + predicted - expected


def puc_te_risk(
    positives: ArrayLike,
    target: ArrayLike,
    target_prior: float,
    *,
    loss: _Loss = "squared",
    non_negative: bool = False,
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.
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
) -> _Risk:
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
        ``"squared"``, ``"logistic"``, ``"sigmoid"``, ``"zero-one"`` or a function of the margin.
    non_negative : bool
        Whether to cut off at zero the part that stands for the negatives.

    Examples
    --------
    >>> from puc_lib import risks
    >>> risks.puw_risk([1, -1], [1, -1, -1, -1], 0.5, loss="zero-one")
    0.25
    """
    return puc_te_risk(positives, target, target_prior, loss=loss, non_negative=non_negative)


def _read_prior(prior: float) -> float:
    if not 0 < prior < 1:
        raise ValueError(f"The prior must lie strictly between 0 and 1, but is {prior}.")
    return float(prior) if is_numpy_array(prior) else prior


def _mean_loss(margins: _Array, weights: _Array, loss: _Loss) -> _Risk:
    """The mean of the weighted losses."""
    if isinstance(loss, str):
        if loss not in _LOSSES:
            raise ValueError(f"loss must be a function or one of {list(_LOSSES)}, not {loss!r}.")
        loss = _LOSSES[loss]
    mean = array_namespace(margins).mean(weights * loss(margins))
    return float(mean) if is_numpy_array(mean) else mean


def _sample(name: str, scores: ArrayLike, weights: ArrayLike) -> tuple[_Array, _Array]:
    """One sample's scores as a vector, and its weights in the same kind of array."""
    g = _without_column(_floats(scores))
    if g.ndim != 1 or g.shape[0] == 0:
        raise ValueError(
            f"{name} must be a non-empty vector or column of scores, not shape {tuple(g.shape)}."
        )
    if _is_ever(~array_namespace(g).isfinite(g)):
        raise ValueError(f"The scores of the {name} contain NaN or infinity.")
    return g, _per_row(f"The weights of the {name}", weights, g)


def _per_row(name: str, given: ArrayLike, scores: _Array, most: float = np.inf) -> _Array:
    """One number, or one for each score, in the scores' kind of array and on their device."""
    xp = array_namespace(scores)
    if is_array_api_obj(given) and array_namespace(given) is xp:
        values = xp.astype(given, scores.dtype)
    else:
        values = xp.asarray(
            np.asarray(given, float).copy(), dtype=scores.dtype, device=device(scores)
        )
    values = _without_column(values)
    if values.shape not in ((), scores.shape):
        raise ValueError(f"{name} have shape {tuple(values.shape)}, for {scores.shape[0]} scores.")
    if _is_ever(~xp.isfinite(values) | (values < 0)):
        raise ValueError(f"{name} must be finite and not negative.")
    if _is_ever(values > most):
        raise ValueError(f"{name} must be at most {most}.")
    return values


def _floats(values: Any) -> _Array:
    """An array of floats. One from another library than NumPy stays in that library."""
    if is_numpy_array(values) or not is_array_api_obj(values):
        return np.asarray(values, dtype=float)
    xp = array_namespace(values)
    return values if xp.isdtype(values.dtype, "real floating") else xp.astype(values, xp.float32)


def _without_column(values: _Array) -> _Array:
    """A network returns its scores as a column, which would broadcast against a vector."""
    return values[:, 0] if values.shape[1:] == (1,) else values


def _is_ever(condition: _Array) -> bool:
    """Whether any entry is true. A lazy array, such as JAX's, has no values to check yet."""
    return not is_lazy_array(condition) and bool(array_namespace(condition).any(condition))
