"""The prior and its interval, from held-out scores."""

from dataclasses import dataclass

import numpy as np

from puc_lib._core.best_bin import best_bin, bin_interval
from puc_lib._core.population import Design


def percentages(*shares: float) -> list[str]:
    """Shares in per cent, with two significant digits of the smallest.

    All get the same decimals, so rounding keeps their order: an estimate stays in its interval.
    """
    smallest = min((share for share in shares if share > 0), default=1.0)
    decimals = int(np.clip(-1 - np.floor(np.log10(smallest)), 0, 3))
    return [f"{share:.{decimals}%}" for share in shares]


@dataclass(frozen=True)
class PriorInterval:
    """What ``prior_interval`` returns."""

    estimate: float
    low: float
    high: float
    identified: bool
    message: str
    n_checked: int = 0

    def __str__(self) -> str:
        return "{} ({} to {})".format(*percentages(self.estimate, self.low, self.high))

    def objection(self, prior: float) -> str | None:
        """Why a prior from elsewhere is at odds with the data, or None if it is not."""
        given, high = percentages(prior, self.high)
        if prior > self.high:
            return (
                f"A prior of {given} is more than the data allow, which is at most {high}. Either "
                "it is too high, or the labelling is biased: the labelled positives are the "
                "obvious ones, and not a random sample of all positives."
            )
        return None


def prior_from_scores(
    scores: np.ndarray,
    labelled: np.ndarray,
    design: Design,
    *,
    checked: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> PriorInterval:
    """The prior of the population that ``design`` describes.

    Each array has a value for every row. ``scores`` are held out, and NaN where a row has none.
    """
    scored, labelled = ~np.isnan(scores), labelled.astype(bool)
    sides = scores[scored & labelled].round(9), scores[scored & ~labelled].round(9)
    estimate = design.prior(float(np.clip(best_bin(*sides)[0], 0.001, 0.99)))
    low, high = map(design.prior, bin_interval(*sides))
    low, high = min(low, estimate), max(high, estimate)
    identified = high - low <= 0.35 and high < 0.999
    message = "This assumes that some kinds of row are nearly always positive."
    if not identified:
        message = f"The prior cannot be identified. It is at most {percentages(high)[0]}."
    return PriorInterval(estimate, low, high, identified, message)
