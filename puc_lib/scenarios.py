"""The ways in which PU data arise, as samplers, and the link between label frequency and prior.

Each sampler takes a fully labelled population ``(X, y)`` and returns a :class:`Sample`. ``y`` is
1 or True for a positive, and 0, -1 or False for a negative. ``X`` is an array, a data frame or a
sparse matrix, and the sample's ``X`` is of the same kind.

With ``replace=True`` the rows are independent draws from the population, as the theory assumes.
With ``replace=False`` no row is drawn twice into the same sample.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import indexable

from puc_lib._common.inputs import check_choice, check_count, check_share, label_chances, take_rows
from puc_lib._common.sampling import SCENARIOS, Design

__all__ = [
    "Sample",
    "case_control",
    "label_frequency_from_prior",
    "prior_from_label_frequency",
    "prospective",
    "retrospective",
    "single_sample",
]

_Seed = int | np.random.Generator | np.random.RandomState | None


class Sample(NamedTuple):
    """Rows drawn from a population; unpack it as ``X, s, y``.

    Examples
    --------
    >>> from puc_lib.scenarios import prospective
    >>> X, s, y = prospective([[0.5], [1.5]], [0, 1], n_rows=4, random_state=0)
    >>> len(X), len(s), len(y)
    (4, 4, 4)
    """

    X: Any
    """The features."""
    s: np.ndarray
    """The observed label, which is 1 for a labelled positive and 0 for any other row."""
    y: np.ndarray
    """The true classes, in the population's coding. A PU method must not see them."""


def single_sample(
    X: Any,
    y: ArrayLike,
    *,
    label_frequency: float | None = None,
    propensity: Callable[[Any], ArrayLike] | ArrayLike | None = None,
    random_state: _Seed = None,
) -> Sample:
    """Keep every row, and label each positive by the toss of a coin.

    Parameters
    ----------
    X, y : table and array
        The features and true classes of the population, or of a :func:`prospective` sample of it.
    label_frequency : float, optional
        c = P(s = 1 | y = +1), the same for every positive: selected completely at random (SCAR).
    propensity : callable or array, optional
        e(x) = P(s = 1 | y = +1, x), as a function of ``X`` or as one value for each row. Give
        either this or ``label_frequency``.
    random_state : int, generator or None
        The random seed.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib.scenarios import single_sample
    >>> X, y = np.arange(6)[:, None], [0, 0, 1, 1, 1, 1]
    >>> single_sample(X, y, label_frequency=0.5, random_state=0).s
    array([0, 0, 1, 1, 0, 0])
    >>> single_sample(X, y, propensity=lambda X: X[:, 0] > 3).s
    array([0, 0, 0, 0, 1, 1])
    """
    X, classes, positive = _population(X, y)
    if (label_frequency is None) == (propensity is None):
        raise ValueError("Give exactly one of label_frequency and propensity.")
    chance = label_chances(X, len(classes), label_frequency, propensity)
    labelled = positive & (np.random.default_rng(random_state).random(len(classes)) < chance)
    return Sample(X, labelled.astype(int), classes)


def case_control(
    X: Any,
    y: ArrayLike,
    *,
    n_labelled: int,
    n_unlabelled: int,
    replace: bool = True,
    random_state: _Seed = None,
) -> Sample:
    """Draw labelled rows from the positives and, independently, unlabelled rows from everyone.

    The labelled rows come first. A row can be in both samples even with ``replace=False``: keeping
    it out of the second would leave that sample short of positives.

    Parameters
    ----------
    X, y : table and array
        The features and true classes of the population.
    n_labelled, n_unlabelled : int
        The sizes of the two samples.
    replace : bool
        Whether a row can be drawn twice into the same sample.
    random_state : int, generator or None
        The random seed.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib.scenarios import case_control
    >>> X, y = np.arange(6)[:, None], [0, 0, 0, 0, 1, 1]
    >>> sample = case_control(X, y, n_labelled=2, n_unlabelled=6, replace=False)
    >>> sample.s
    array([1, 1, 0, 0, 0, 0, 0, 0])
    >>> print(sample.y[sample.s == 0].sum())  # positives hidden among the unlabelled rows
    2
    """
    X, classes, positive = _population(X, y)
    rng = np.random.default_rng(random_state)
    labelled = _draw(np.flatnonzero(positive), "positives", n_labelled, "n_labelled", replace, rng)
    others = _draw(np.arange(len(classes)), "rows", n_unlabelled, "n_unlabelled", replace, rng)
    rows = np.concatenate([labelled, others])
    s = np.repeat([1, 0], [n_labelled, n_unlabelled])
    return Sample(take_rows(X, rows), s, classes[rows])


def prospective(
    X: Any, y: ArrayLike, *, n_rows: int, replace: bool = True, random_state: _Seed = None
) -> Sample:
    """Draw rows without regard to class. Every positive is labelled, and their number is random.

    Parameters
    ----------
    X, y : table and array
        The features and true classes of the population.
    n_rows : int
        The size of the sample.
    replace : bool
        Whether a row can be drawn twice into the same sample.
    random_state : int, generator or None
        The random seed.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib.scenarios import prospective
    >>> X, y = np.arange(6)[:, None], [0, 0, 0, 0, 1, 1]
    >>> prospective(X, y, n_rows=5, random_state=0).y
    array([1, 0, 0, 0, 0])
    """
    X, classes, positive = _population(X, y)
    rng = np.random.default_rng(random_state)
    rows = _draw(np.arange(len(classes)), "rows", n_rows, "n_rows", replace, rng)
    return Sample(take_rows(X, rows), positive[rows].astype(int), classes[rows])


def retrospective(
    X: Any,
    y: ArrayLike,
    *,
    n_positive: int,
    n_negative: int,
    replace: bool = True,
    random_state: _Seed = None,
) -> Sample:
    """Draw a fixed number of rows from each class, positives first. Every positive is labelled.

    Parameters
    ----------
    X, y : table and array
        The features and true classes of the population.
    n_positive, n_negative : int
        How many rows to draw from each class.
    replace : bool
        Whether a row can be drawn twice into the same sample.
    random_state : int, generator or None
        The random seed.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib.scenarios import retrospective
    >>> X, y = np.arange(6)[:, None], [0, 0, 0, 0, 1, 1]
    >>> retrospective(X, y, n_positive=3, n_negative=2).y
    array([1, 1, 1, 0, 0])
    """
    X, classes, positive = _population(X, y)
    rng = np.random.default_rng(random_state)
    first = _draw(np.flatnonzero(positive), "positives", n_positive, "n_positive", replace, rng)
    second = _draw(np.flatnonzero(~positive), "negatives", n_negative, "n_negative", replace, rng)
    rows = np.concatenate([first, second])
    return Sample(take_rows(X, rows), positive[rows].astype(int), classes[rows])


def label_frequency_from_prior(
    prior: float, labelled_share: float, *, scenario: str = "case-control"
) -> float:
    """Return c, the share of the data's positives that carry a label.

    Parameters
    ----------
    prior : float
        pi = P(y = +1), the share of positives in the population.
    labelled_share : float
        n_P / (n_P + n_U), the share of the rows that are labelled.
    scenario : {"case-control", "single-sample"}
        For case-control data c = n_P / (n_P + pi n_U). In a single sample it is
        ``labelled_share / prior``.

    Examples
    --------
    >>> from puc_lib.scenarios import label_frequency_from_prior
    >>> round(label_frequency_from_prior(0.25, 0.2), 3)
    0.5
    >>> round(label_frequency_from_prior(0.25, 0.2, scenario="single-sample"), 3)
    0.8
    """
    check_share("prior", prior)
    design = _design(labelled_share, scenario)
    if prior < design.floor * (1 - 1e-12):
        raise ValueError(
            f"prior={prior:.6g} is below the labelled share, {labelled_share:.6g}. In a single "
            "sample every labelled row is a positive, so the prior is at least that share. If the "
            "positives were collected apart from the unlabelled rows, use scenario='case-control'."
        )
    return float(design.label_frequency(prior))


def prior_from_label_frequency(
    label_frequency: float, labelled_share: float, *, scenario: str = "case-control"
) -> float:
    """Return the prior pi: the inverse of :func:`label_frequency_from_prior`.

    Parameters
    ----------
    label_frequency : float
        c, the share of the data's positives that carry a label.
    labelled_share : float
        n_P / (n_P + n_U), the share of the rows that are labelled.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.

    Examples
    --------
    >>> from puc_lib.scenarios import prior_from_label_frequency
    >>> round(prior_from_label_frequency(0.4, 0.06, scenario="single-sample"), 3)
    0.15
    """
    check_share("label_frequency", label_frequency, may_be_one=True)
    design = _design(labelled_share, scenario)
    if label_frequency < labelled_share:
        raise ValueError(
            f"label_frequency={label_frequency:.6g} is below the labelled share, "
            f"{labelled_share:.6g}, which would take more positives than there are rows."
        )
    return float(design.prior_at(label_frequency))


def _population(X: Any, y: ArrayLike) -> tuple[Any, np.ndarray, np.ndarray]:
    classes = np.asarray(y)
    if classes.ndim != 1:
        raise ValueError(f"y must hold one class for each row; got shape {classes.shape}.")
    found = set(classes.tolist())
    if not (found <= {0, 1} or found <= {-1, 1}):
        raise ValueError(
            "y must be 1 or True for a positive, and one of 0, -1 or False for a negative; "
            f"found {sorted(map(repr, found))[:5]}."
        )
    return indexable(X, classes)[0], classes, classes == 1


def _draw(
    pool: np.ndarray, kind: str, size: int, name: str, replace: bool, rng: np.random.Generator
) -> np.ndarray:
    check_count(name, size, 1)
    if len(pool) < (1 if replace else size):
        raise ValueError(f"{name}={size}, but the population has {len(pool)} {kind}.")
    return rng.choice(pool, size, replace=replace)


def _design(labelled_share: float, scenario: str) -> Design:
    check_choice("scenario", scenario, SCENARIOS)
    return Design(scenario, check_share("labelled_share", labelled_share), fewest_hidden=0.0)
