"""Count the hits in a list from a random sample of its rows, whatever the marks were like.

The estimate is model-assisted (Särndal, Swensson and Wretman 1992): the model's chances make it
more precise where they are good, and the known chances of being drawn keep it fair where not.
Every array runs down the ranking.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import convolve
from scipy.special import expit, log_expit, logit, ndtri, softmax

from puc_lib._slides.likelihood import level
from puc_lib.metrics import Estimate

Z = ndtri(0.975)
EVEN = 0.5  # the share of an audit that is spread evenly, in case the model is sure and wrong
HEDGE = 0.05  # every chance is drawn this far towards the mean, so that no row counts as certain
# Biased marks make the chances far too steep, but spoil their order much less. So the draw goes by
# log-odds made from the order alone, with this deviation, which gives an AUC near 0.8.
BY_ORDER = 1.5
RAREST = 0.02  # a draw planned for fewer hits than this share would crowd at the top of the list
LOG_SLOPES = np.linspace(-2, 1.5, 36)  # corrections to the slope of the log-odds that are tried
SLOPE_SPREAD = 0.5  # of their logs before the audit: a slope is seldom out by a factor of three
NEIGHBOURS = 7  # this many audited rows together stand for the unchecked rows around them
SUREST = 20  # no log-odds lie further from zero, so that no chance is rounded to 0 or 1


def draw_audit(chances: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """For each row, how many rows it stands for if it is drawn, and 0 if it is not.

    The list is cut into ``size`` strata, which are shortest where a row's class is most in doubt.
    One row is drawn from each.
    """
    n_rows = len(chances)
    line = -BY_ORDER * ndtri(np.arange(1, n_rows + 1) / (n_rows + 1))
    planned = expit(line + level(line, np.clip(chances.mean(), RAREST, 1 - RAREST)))
    spread = np.sqrt(planned * (1 - planned))
    effort = np.cumsum((1 - EVEN) * spread / spread.sum() + EVEN / n_rows)

    # Each stratum has one row to begin with, so that none is empty, and a part of the others.
    strata = np.arange(size)
    further_rows = np.maximum.accumulate(np.searchsorted(effort, strata / size) - strata)
    edges = np.append(strata + further_rows.clip(max=n_rows - size), n_rows)
    stands_for = np.zeros(n_rows)
    stands_for[rng.integers(edges[:-1], edges[1:])] = np.diff(edges)
    return stands_for


class Count:
    """What an audit says of the rows that nobody has checked.

    The ``log_odds`` owe nothing to the audit, and ``found`` is 1, 0 or NaN. Each range is widened
    by ``unsure``, a number of rows that the audit cannot speak for.

    Attributes
    ----------
    chances : each unchecked row's chance of being a hit, made to agree with the audit
    """

    def __init__(
        self, log_odds: np.ndarray, found: np.ndarray, stands_for: np.ndarray, unsure: int = 0
    ) -> None:
        self._left = np.isnan(found)
        self._drawn = stands_for > 0
        self._found = found
        self._unsure = unsure

        # Where each audited row lies among the unchecked rows, and which is nearest to each.
        n_left = self._left.sum()
        self._places = np.cumsum(self._left)[self._drawn].clip(max=n_left - 1)
        midpoints = (self._places[:-1] + self._places[1:]) / 2
        nearest = np.searchsorted(midpoints, np.arange(n_left) + 0.5)
        weights = _weights(stands_for[self._drawn], nearest)
        self._weights = weights

        # An audited row adds w (w + 1) q (1 - q) to the variance. The rows around it share that.
        self._leverage = weights[nearest] + 1
        self._leverage *= weights @ (weights + 1) / self._leverage.sum()
        self._chances = expit(_calibrated(log_odds, found, self._drawn, weights))
        self.chances = self._chances[self._left]

    def gain(self) -> pd.DataFrame:
        """The hits among the first 1, 2, 3 and more unchecked rows, with a 95% range."""
        gain = self._running_count(self._chances, self._found)
        gain["random"] = gain.index * self.chances.mean()
        return gain

    def error(self, n_called: int) -> Estimate:
        """The share of wrong calls, if the first ``n_called`` unchecked rows are called hits."""
        called = np.cumsum(self._left) - self._left < n_called
        chance_wrong = np.where(called, 1 - self._chances, self._chances)
        was_wrong = np.where(called, 1 - self._found, self._found)
        wrong = self._running_count(chance_wrong, was_wrong).iloc[-1]
        return Estimate(*(wrong / len(self.chances)).tolist())

    def _running_count(self, chances: np.ndarray, outcomes: np.ndarray) -> pd.DataFrame:
        """The fewest events are the rows that remain when the non-events are at their most."""
        rows = np.arange(1, len(self.chances) + 1)
        count = {
            "estimate": np.cumsum(chances[self._left]),
            "low": rows - self._most(1 - chances, 1 - outcomes),
            "high": self._most(chances, outcomes),
        }
        return pd.DataFrame(count, index=pd.Index(rows, name="top"))

    def _most(self, chances: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """The upper end of a score interval, for the events in each first part of the list.

        Events may hide where the chances p expect none. So every chance is raised to
        q = p + d (1 - p), until the count lies Z standard errors above the audit's own estimate.
        The standard error is computed from q, which makes this a quadratic equation in d.
        """
        p = chances[self._left]
        expected = chances[self._drawn]
        # An audited row without an answer may have been an event.
        residuals = np.nan_to_num(outcomes[self._drawn], nan=1) - expected
        overdispersion = residuals**2 - expected * (1 - expected)
        surplus = self._running_sum(self._weights * residuals)
        excess = self._running_sum(self._weights * (self._weights + 1) * overdispersion)

        # The equation is (d room - surplus)^2 = Z^2 (variance + d (hidden - own) - d^2 hidden).
        room = np.cumsum(1 - p)
        own = np.cumsum(self._leverage * p * (1 - p))
        hidden = np.cumsum(self._leverage * (1 - p) ** 2)
        variance = own + excess.clip(min=0)
        a = room**2 + Z**2 * hidden
        b = room * surplus + Z**2 * (hidden - own) / 2
        c = surplus**2 - Z**2 * variance
        d = (b + np.sqrt((b**2 - a * c).clip(min=0))) / a

        most = np.cumsum(p) + d.clip(min=0) * room + self._unsure
        return np.minimum(np.ceil(most), np.arange(1, len(p) + 1))

    def _running_sum(self, values: np.ndarray) -> np.ndarray:
        """For each unchecked row, the sum of the values of the audited rows down to there."""
        return np.cumsum(np.bincount(self._places, values, len(self.chances)))


def _weights(stands_for: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """How many unchecked rows each audited row stands for today.

    Where the list was worked through after the draw, an audited row stands for few or none.
    """
    others = stands_for - 1 + 1e-6
    around = np.bincount(nearest, minlength=len(others)) + 1e-6
    window = np.ones(NEIGHBOURS)
    weights = others * convolve(around, window) / convolve(others, window)
    return weights * len(nearest) / weights.sum()


def _calibrated(
    log_odds: np.ndarray, found: np.ndarray, drawn: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The log-odds with a new slope, which all the checks choose, and the audit's level."""
    chances = expit(log_odds)
    hedged = logit((1 - HEDGE) * chances + HEDGE * chances.mean())
    checked = ~np.isnan(found)
    audited = drawn & checked
    weights = weights[checked[drawn]]
    least = 0.25 / len(weights)  # an audit with no hit does not prove that there is none
    share = np.clip(np.average(found[audited], weights=weights), least, 1 - least)

    def line(log_slope: float, rows: np.ndarray) -> np.ndarray:
        slope = np.exp(log_slope)
        return slope * rows + level(slope * hedged[audited], share, weights)

    signs = 2 * found[checked] - 1
    likelihoods = [log_expit(signs * line(each, hedged[checked])).sum() for each in LOG_SLOPES]
    posterior = softmax(likelihoods - (LOG_SLOPES / SLOPE_SPREAD) ** 2 / 2)
    return line(posterior @ LOG_SLOPES, hedged).clip(-SUREST, SUREST)
