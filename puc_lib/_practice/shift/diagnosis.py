"""What moved between a source and a target, and what can safely be advised about it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puc_lib._common.inputs import check_prior
from puc_lib._common.samples import Samples, Settings, frame_encoder, read_samples
from puc_lib._practice.prior.estimate import prior_of
from puc_lib._practice.shift.measure import Shift

# A shortcut pays when only one class moved. But a covariate shift towards the positives thins the
# negatives out just as a shift of the negatives does, and there the shortcut costs several points.
# Only target labels can tell the two apart, so the advised method never depends on the data.
_DEFAULT = "AutoPUClassifier"

_HALVED = 0.5  # a row has thinned out if it is less than half as common in the target
_THINNED = 0.4  # a class has if this much of it has; a slide of two deviations thins out 0.7
_FILLED = 0.7  # old positives that fill this much of the implied share may be all there are
_SOME_OUTSIDE = 0.1  # ten times the share that falls outside the support when nothing has moved
_ALL_OUTSIDE = 0.9  # beyond this, the weights rest on too little of the target to say what moved
_FEW_ROWS = 30  # an effective sample this small is too small for a mean
_FEW_SHARE = 0.1  # and so is one that keeps this share of its source


class Bet(NamedTuple):
    """A method that may beat the default, and what you must know for it to do so."""

    method: str
    condition: str


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose_shift`` returns. Printing it gives a short report."""

    auc: float
    effective_sample_size: float
    outside_support: float
    moved_columns: pd.Series
    explained_by_positives: float
    advice: str
    caveats: tuple[str, ...]
    weights: np.ndarray = field(repr=False)
    bets: tuple[Bet, ...] = ()

    def __str__(self) -> str:
        moved = ", ".join(f"{k} ({size:.2f})" for k, size in self.moved_columns.head(3).items())
        lines = [
            f"Source against target, AUC: {self.auc:.2f}",
            f"Effective sample size: {self.effective_sample_size:.0f}",
            f"Target outside the source's support: {self.outside_support:.0%}",
            f"Target that the old positives can explain: {self.explained_by_positives:.0%}",
            f"Columns that moved most: {moved}",
            self.advice,
            *(f"A bet: {bet.condition}" for bet in self.bets),
            *(f"- {caveat}" for caveat in self.caveats),
        ]
        return "\n".join(lines)


def diagnose_shift(
    X: Any,
    y: Any,
    *,
    X_target: Any,
    prior: float | None = None,
    scenario: str = "case-control",
    groups: Any = None,
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> Diagnosis:
    """Measure how the target differs from the source.

    ``AutoPUClassifier``'s model learns to tell the two apart, on at most 2,000 rows of each, and
    its held-out odds are the importance weights. Unlabelled rows cannot show which class has
    moved, so the advice is always that default. A shortcut is only offered as a bet.

    Parameters
    ----------
    X : array, data frame or sparse matrix
        The source's rows. Columns may have any scale.
    y : array
        1 for a labelled positive, and 0 for an unlabelled row.
    X_target : array, data frame or sparse matrix
        The target's rows.
    prior : float or None
        The share of positives in the source population. None estimates it, if it is needed.
    scenario : str
        ``"case-control"``: the unlabelled rows are a sample of the whole population.
        ``"single-sample"``: all the rows together are.
    groups : array or None
        Rows of ``X`` with the same value, such as one customer's, are held out together.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to both tables. A data frame with text, dates or gaps
        needs none.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed.

    Returns
    -------
    object
        Printing it gives a short report. Its attributes are:

        - ``auc``: how well source and target can be told apart; 0.5 is not at all.
        - ``weights``: the importance weight of each row of ``X``, averaging 1 over the population.
        - ``effective_sample_size``: how many rows the weighted population sample is worth.
        - ``outside_support``: the share of target rows that are far from every source row, or of a
          kind that is over 50 times as common in the target. About 0.01 when nothing has moved.
        - ``moved_columns``: each column's Kolmogorov-Smirnov distance, the largest first.
        - ``explained_by_positives``: the most of the target that the old positives can make up.
        - ``advice``: a sentence on what to do.
        - ``bets``: shortcuts that the data hint at. Each has a ``method``, and a ``condition`` that
          only outside knowledge can settle.
        - ``caveats``: what the data cannot settle.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import diagnose_shift
    >>> rng = np.random.default_rng(0)
    >>> X, X_new = rng.normal(size=(400, 2)), rng.normal([0, 1], size=(300, 2))
    >>> found = diagnose_shift(X, X[:, 0] > 1, X_target=X_new, prior=0.2, random_state=0)
    >>> found.moved_columns.index[0]
    'x1'
    """
    if X_target is None:
        raise ValueError("diagnose_shift needs X_target, the rows to compare X with.")
    prior = check_prior("prior", prior)
    settings = Settings(scenario, preprocessor, pos_label, random_state)
    samples = read_samples(settings, X, y, X_target, frame_encoder, groups=groups)
    names = samples.reader.feature_names()
    if names is None:
        names = [f"x{column}" for column in range(samples.rows.shape[1])]
    shift = Shift(samples)
    explained = prior_of(samples.against_target()).estimate
    advice = f"No shift is detectable, so nothing needs correcting. Use {_DEFAULT}."
    bets: tuple[Bet, ...] = ()
    if shift.detected:
        advice = f"The data have moved. Use {_DEFAULT}, a flexible model that needs no weights."
        if shift.outside_support <= _ALL_OUTSIDE:
            bets = _bets(shift, samples, prior or prior_of(samples).estimate, explained)
    return Diagnosis(
        shift.auc,
        shift.effective_sample_size,
        shift.outside_support,
        pd.Series(shift.distances, names).sort_values(ascending=False, kind="stable"),
        explained,
        advice,
        _caveats(shift, int(samples.population.sum())),
        shift.weights,
        bets,
    )


def _bets(shift: Shift, samples: Samples, prior: float, explained: float) -> tuple[Bet, ...]:
    """The shortcut for the one class that has thinned out, if there is such a class."""
    thinned = shift.weights < _HALVED
    positives = thinned[samples.labelled].mean()
    negatives = (thinned[samples.population].mean() - prior * positives) / (1 - prior)
    # The share of the target that is positive and within reach, if the shift is a covariate shift.
    implied = prior * shift.weights[samples.labelled].mean() * (1 - shift.outside_support)
    unchanged = explained > _FILLED * implied
    if negatives > max(_THINNED, 2 * positives) and unchanged:
        method = "PUcTeClassifier"
        known = "the positives have not changed"
    elif positives <= max(_THINNED, 2 * negatives):
        return ()
    elif unchanged and shift.outside_support < _SOME_OUTSIDE:
        method = _DEFAULT
        known = "the positives have only become rarer"
    else:
        method = "FixedNegativeClassifier"
        known = "the negatives have not changed"
    condition = (
        f"If you know that {known}, and you know the target's share of positives, then {method} "
        "with that share as target_prior may do better. The data can confirm neither, and if "
        "either is wrong it can do much worse."
    )
    return (Bet(method, condition),)


def _caveats(shift: Shift, n_rows: int) -> tuple[str, ...]:
    outside = shift.outside_support
    size = shift.effective_sample_size
    caveats = [
        "Without target labels, no data can show that a given row is as likely to be positive as "
        "it was in the source."
    ]
    if shift.detected:
        caveats.append(
            "The data cannot say whether rows of a new kind are positive or negative, nor whether "
            "the old positives moved or only became rarer."
        )
    if outside > _SOME_OUTSIDE:
        caveats.append(
            f"{outside:.0%} of the target lies outside the source's support. No weighting reaches "
            f"those rows, and their scores are extrapolations. Giving {_DEFAULT} the target's "
            "share of positives can then do harm, by moving the cut to fill it with other rows."
        )
    if size < _FEW_SHARE * n_rows or size < min(_FEW_ROWS, n_rows / 2):
        caveats.append(f"The weights cannot be trusted: {n_rows} rows count as only {size:.0f}.")
    return tuple(caveats)
