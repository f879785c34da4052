"""The prior and its interval, from held-out scores and any spot checks, and what to say of them."""

from dataclasses import dataclass, replace

import numpy as np

from puc_lib._common.inputs import warn
from puc_lib._common.sampling import Design
from puc_lib._practice.prior import mixture
from puc_lib._practice.prior.mixture import Scores, band_edges, counted_belief, fit_mixture
from puc_lib._practice.prior.spot_checks import BELIEVED_ABOVE, FEWEST_HITS, REFUSED_BELOW, Checks

# The prior is identified if the estimate is within CLOSE of it, relatively, with chance SURE.
CLOSE = 0.25
SURE = 0.9
# Rows that say little of the label look as if nearly all were positive. So an h that may be this
# high leaves every lower one open too, unless this share of the rows is plainly negative.
_NO_BOUND = 0.88
_PLAINLY_NEGATIVE = 0.05

_ASSUMES = "This assumes that the labelled rows are a random sample of the positives"
_HOW_TO_CHECK = (
    "Check unlabelled rows from the top of a ranking down, or at random, skip none, and record "
    "the negatives as well as the positives."
)


def percentages(*shares: float) -> list[str]:
    """Shares in per cent, each to two significant digits.

    Such rounding keeps their order, so a printed estimate stays inside its printed interval.
    """
    texts = []
    for share in shares:
        rounded = float(f"{100 * share:.2g}")
        decimals = 1 - int(np.floor(np.log10(rounded))) if rounded else 0
        texts.append(f"{rounded:.{max(decimals, 0)}f}%")
    return texts


@dataclass(frozen=True)
class PriorInterval:
    """What the data say of the prior. ``str`` gives the estimate and the interval in per cent.

    Parameters
    ----------
    estimate : float
        The best guess, which lies inside the interval.
    low, high : float
        The ends of a 95% interval. ``high`` assumes little more than that the labelled rows are a
        random sample of the positives. ``low`` also assumes that few negatives look just like them.
    identified : bool
        Whether the estimate is within a quarter of the truth, with a chance of 90% or more. If it
        is not, quote the prior as "at most ``high``".
    message : str
        What the result assumes or, if it is not identified, what would settle it.
    n_checked : int
        How many spot checks of unlabelled rows were used. It is 0 if they had to be left out.
    warning : str or None
        What is wrong with the spot checks, if anything is.

    Examples
    --------
    >>> from puc_lib import PriorInterval
    >>> print(PriorInterval(0.0052, 0.0031, 0.008, False, "It is at most 0.80%."))
    0.52% (0.31% to 0.80%)
    """

    estimate: float
    low: float
    high: float
    identified: bool
    message: str
    n_checked: int = 0
    warning: str | None = None

    def __str__(self) -> str:
        estimate, low, high = percentages(self.estimate, self.low, self.high)
        return f"{estimate} ({low} to {high})"

    def objection(self, prior: float) -> str | None:
        """Why a prior from elsewhere is more than the data allow, or None if it is not."""
        given, high = percentages(prior, self.high)
        if prior <= self.high or given == high:
            return None
        return (
            f"A prior of {given} is more than the data allow, which is at most {high}. It may be "
            "too high, or meant for the other scenario. Or the labelling is biased: the labelled "
            "positives are the obvious ones, and not a random sample of all the positives."
        )


def prior_from_scores(
    rows: Scores, labelled: np.ndarray, design: Design, checked: np.ndarray | None = None
) -> PriorInterval:
    """The prior of the population that ``design`` describes. It never warns.

    The scores are held out. ``checked`` is 1, 0 or NaN for every row.
    """
    rows = replace(rows, scores=rows.scores.round(9))  # rounding keeps ties on every processor
    positives = rows[labelled]
    unlabelled = rows[~labelled]
    belief = counted_belief(positives, unlabelled, design.floor)
    if belief is None:
        belief = fit_mixture(positives, unlabelled, band_edges(positives)).belief()
    alone = _summarise(belief, design)
    blind = _plain_negatives(positives, unlabelled) < _PLAINLY_NEGATIVE
    if blind and design.hidden(alone.high) >= _NO_BOUND:
        low = min(alone.low, design.prior(design.fewest_hidden))
        alone = _interval(alone.estimate, low, alone.high, identified=False, n_checked=0)
    if checked is None:
        return alone

    seen = ~labelled & ~np.isnan(checked)
    checks = Checks(rows[seen], checked[seen] == 1)
    fault = _fault(checks, positives, unlabelled, alone, design)
    if fault:
        return _with_warning(alone, f"The checks were left out. {fault} {_HOW_TO_CHECK}")
    edges = band_edges(positives, checks.quartiles())
    belief = checks.within(edges).belief(fit_mixture(positives, unlabelled, edges), edges)
    n_checked = int(seen.sum())
    hits = int(checks.is_hit.sum())
    if hits < FEWEST_HITS:
        doubt = (
            f"Only {hits} of the {n_checked} checked rows proved positive, and it takes "
            f"{FEWEST_HITS} to support an estimate."
        )
    elif _seem_picked(checks, unlabelled, alone, BELIEVED_ABOVE):
        doubt = "Every checked row is positive. If only hits were recorded, the prior is too high."
    else:
        return _summarise(belief, design, n_checked)
    found = _summarise(belief, design, n_checked, supported=alone.identified and hits > 0)
    return _with_warning(found, f"{doubt} {_HOW_TO_CHECK}")


def _fault(
    checks: Checks, positives: Scores, unlabelled: Scores, alone: PriorInterval, design: Design
) -> str | None:
    """Why the checks cannot be used, if they cannot. ``alone`` is the result without them."""
    if len(checks.is_hit) == 0:
        return "None is of an unlabelled row."
    if len(checks.within(band_edges(positives)).is_hit) == 0:
        return "They are all of rows ranked too low to say anything of the prior."
    if _seem_picked(checks, unlabelled, alone, REFUSED_BELOW):
        return (
            "All are positive, and rows ranked among them were passed over, as if only the hits "
            "had been recorded."
        )
    if checks.exceed(design.hidden(alone.high), positives, unlabelled):
        return (
            "They hold more positives than the labels allow. Perhaps only the hits were recorded, "
            "or the rows were picked with some knowledge of the answer. If not, the labelling is "
            "biased, and even the upper end is too low."
        )
    return None


def _seem_picked(checks: Checks, unlabelled: Scores, alone: PriorInterval, share: float) -> bool:
    """Whether the checks may be the hits alone: under ``share`` of their peers, and no miss."""
    only_hits = checks.is_hit.all() and not alone.identified
    return bool(only_hits and checks.share_checked(unlabelled) < share)


def _plain_negatives(positives: Scores, unlabelled: Scores) -> float:
    """The share of unlabelled rows below nearly every positive, less what chance may put there."""
    below = unlabelled.scores < positives.quantiles((0.01,))
    return float(np.average(below, weights=unlabelled.weights) - 3 / positives.effective_size())


def warn_of_doubt(interval: PriorInterval, given: float | None = None) -> None:
    """Warn of any doubt about the estimate or, if it is used instead, about the ``given`` prior."""
    if given is None:
        doubt = interval.warning if interval.identified else interval.message
    else:
        doubt = interval.objection(given) or interval.warning
    if doubt:
        warn(doubt)


def _with_warning(interval: PriorInterval, warning: str) -> PriorInterval:
    return replace(interval, message=f"{interval.message} {warning}", warning=warning)


def _summarise(
    belief: np.ndarray, design: Design, n_checked: int = 0, supported: bool = True
) -> PriorInterval:
    """The median and the central 95% of a belief about the apparent h and the purity.

    Only a ``supported`` prior can be identified.
    """
    hidden = np.outer(mixture.APPARENT, mixture.PURITIES).ravel()
    order = np.argsort(hidden)
    hidden = hidden[order]
    chances = belief.ravel()[order] / belief.sum()
    below = np.cumsum(chances) - chances / 2
    priors = design.prior(hidden)
    estimate, low, high = np.interp([0.5, 0.025, 0.975], below, priors).tolist()
    is_close = np.abs(estimate - priors) <= CLOSE * priors
    identified = bool(supported and chances[is_close].sum() >= SURE)
    return _interval(estimate, low, high, identified, n_checked)


def _interval(
    estimate: float, low: float, high: float, identified: bool, n_checked: int
) -> PriorInterval:
    """The figures, with a message that says what they assume or what would narrow them."""
    if identified and n_checked:
        message = (
            f"{_ASSUMES}, and that the {n_checked} checked rows were chosen blind to their class."
        )
    elif identified:
        message = (
            f"{_ASSUMES}, and that few negatives look just like them. If many do, it is lower."
        )
    else:
        guess, least, most = percentages(estimate, low, high)
        more = "more" if n_checked else "100"
        message = (
            "The prior cannot be identified from these data: the positives are too few, or too "
            f"like the other rows. It is at most {most}, unless the labelling is biased, and may "
            f"be as low as {least}; {guess} is a guess. To narrow it, give the prior from outside "
            f"knowledge, or check the true class of {more} of the top-ranked unlabelled rows."
        )
    return PriorInterval(estimate, low, high, identified, message, n_checked)
