"""Count the hits in a list from a random sample of its rows, whatever the marks were like.

The estimate is model-assisted (Särndal, Swensson and Wretman 1992): the model's chances make it
more precise where they are good, and the known chances of being drawn keep it fair where not.
Every array runs down the ranking.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, ndtri, softmax
from scipy.stats import rankdata

from puc_lib._common.sampling import stream
from puc_lib._slides.likelihood import level
from puc_lib.metrics import Estimate
from puc_lib.tables._forecast import Doubt, Z

EVEN = 0.3  # the share of an audit that is spread evenly, in case the model is sure and wrong
HEDGE = 0.05  # every chance is drawn this far towards the mean, so that no row counts as certain
# Biased marks make the chances far too steep, but spoil their order much less. So the draw goes by
# log-odds made from the order alone, with this deviation, which gives an AUC near 0.8.
BY_ORDER = 1.5
RAREST = 0.02  # a draw planned for fewer hits than this share would crowd at the top of the list
LOG_SLOPES = np.linspace(-2, 1.5, 36)  # corrections to the slope of the log-odds that are tried
SLOPE_SPREAD = 0.5  # of their logs before the audit: a slope is seldom out by a factor of three
TOP = 8  # the audited rows that speak for the top of the list
NEIGHBOURS = 21  # the rows around an audited one that show whether its part of the list is left


def draw_audit(chances: np.ndarray, earlier: np.ndarray, size: int, seed: int) -> np.ndarray:
    """For each row, how many rows it stands for, or NaN, once an audit has grown to ``size``.

    A row whose chance is NaN cannot be drawn. The others are cut into stretches, which are shortest
    where a row's class is most in doubt, and one row is drawn from each.
    """
    rows = np.flatnonzero(~np.isnan(chances) & np.isnan(earlier))
    if (more := size - np.isfinite(earlier).sum()) <= 0:
        return earlier
    if more >= len(rows):
        raise ValueError(f"The list has only {len(rows):,} rows. Audit fewer, or check them all.")
    line, steps = BY_ORDER * ndtri(rankdata(chances[rows]) / (len(rows) + 1)), np.arange(more)
    planned = expit(line + level(line, np.clip(chances[rows].mean(), RAREST, 1 - RAREST)))
    spread = np.sqrt(planned * (1 - planned))
    mass = np.cumsum((1 - EVEN) * spread / spread.sum() + EVEN / len(rows))
    ahead = np.maximum.accumulate(np.searchsorted(mass, steps / more) - steps)  # none is empty
    edges = np.r_[steps + ahead.clip(max=len(rows) - more), len(rows)]
    drawn = rows[stream(seed, f"audit of {size}").integers(edges[:-1], edges[1:])]
    # The earlier rows and the new ones share the other rows, in proportion to their numbers.
    others = (earlier - 1) * (size - more) / size
    others[drawn] = (np.diff(edges) - 1) * more / size
    return 1 + others.round(2)


def count_audit(
    log_odds: np.ndarray, found: np.ndarray, ordinary: np.ndarray, audit: np.ndarray
) -> tuple[np.ndarray, Doubt, Estimate]:
    """Log-odds that agree with the audit, their doubt, and the hits among the unchecked rows.

    The given ``log_odds`` owe nothing to the audit. ``found`` is 1, 0 or NaN, and so are the
    ``ordinary`` checks, which help to shape the chances. The audit alone sets their level.
    """
    drawn, left = np.isfinite(audit), np.isnan(found)
    # Where the list was worked through after the draw, an audited row stands for no other row.
    nearby = pd.Series(left[~drawn]).rolling(NEIGHBOURS, center=True, min_periods=1).mean()
    weights = (audit - 1) * np.interp(np.arange(len(left)), np.flatnonzero(~drawn), nearby) + 1e-6
    weights *= left.sum() / weights[drawn].sum()
    unanswered, seen = weights[drawn & left].sum(), drawn & ~left
    weights, hits = weights[seen], found[seen]

    hedged = logit((1 - HEDGE) * expit(log_odds) + HEDGE * expit(log_odds).mean())
    least = 0.25 / len(hits)  # an audit with no hit does not prove that there is none
    share = np.clip(np.average(hits, weights=weights), least, 1 - least)
    checked = seen | ~np.isnan(ordinary)
    levels = [[level(slope * hedged[seen], share, weights)] for slope in np.exp(LOG_SLOPES)]
    lines = np.outer(np.exp(LOG_SLOPES), hedged[checked]) + levels
    fits = log_expit((2 * found[checked] - 1) * lines).sum(axis=1)
    beliefs = softmax(fits - (LOG_SLOPES / SLOPE_SPREAD) ** 2 / 2)
    log_odds = np.exp(beliefs @ LOG_SLOPES) * hedged
    log_odds += level(log_odds[seen], share, weights)

    # The error of the sample, and the luck of the rows left. Few checks may miss every surprise,
    # so the variance is no less than the chances themselves imply.
    p, rest, squares = expit(log_odds[seen]), expit(log_odds[left]), weights * (weights + 1)
    variance = max(squares @ (hits - p) ** 2, squares @ (p * (1 - p)))
    low, high = _wilson(rest.mean(), variance / len(rest) ** 2) * len(rest)
    slope = np.sqrt(beliefs @ (LOG_SLOPES - beliefs @ LOG_SLOPES) ** 2)
    # One curve may not fit the very top, from which biased marks have taken the plainest hits.
    fewest = (hits[:TOP].sum() - Z * np.sqrt(p[:TOP] @ (1 - p[:TOP]))) / p[:TOP].sum()
    doubt = Doubt(np.sqrt(variance) / (rest @ (1 - rest)), slope, low=np.clip(fewest, 0, 1))
    low, high = low - unanswered * share, high + unanswered * (1 - share)  # either may be so
    return log_odds, doubt, Estimate(rest.sum(), max(low, 0), min(high, len(rest)))


def _wilson(share: float, variance: float) -> np.ndarray:
    """Wilson's 95% interval, for the size of a plain sample that has this variance."""
    pull = Z**2 * variance / (share * (1 - share))
    reach = np.sqrt(Z**2 * variance + pull**2 / 4)
    return (share + pull / 2 + np.array([-reach, reach])) / (1 + pull)
