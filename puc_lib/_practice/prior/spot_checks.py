"""What the true classes of a few unlabelled rows add to a ranking.

The ranking predicts how many of the checked rows are positive, for each h and purity. The rows
may be chosen in any way that depends on their scores or on chance, but not on their classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlog1py, xlogy

from puc_lib._practice.prior.mixture import APPARENT, PURITIES, MixtureFit, Scores, purity_chances

FEWEST_HITS = 10  # a smaller count is uncertain by more than a third
# Checks without a negative may be the top of a ranking, or a list of the hits alone. Such a list
# overstates h by one over its ``share_checked``. It is believed above one share, and refused below
# another.
BELIEVED_ABOVE = 0.95
REFUSED_BELOW = 0.5
_SURPRISE = 2.33  # standard errors: one time in a hundred, and that at the highest possible h


@dataclass(frozen=True)
class Checks:
    """The unlabelled rows that somebody looked at, and which of them were positive."""

    rows: Scores
    is_hit: np.ndarray

    def quartiles(self) -> np.ndarray:
        """Scores at which to cut bands, so that a band's checked rows are typical of it."""
        return self.rows.quantiles((0, 0.25, 0.5, 0.75))

    def within(self, edges: np.ndarray) -> "Checks":
        """Those above the lowest edge. Below it the curves do not say where the positives lie."""
        above = self.rows.scores >= edges[-1]
        return Checks(self.rows[above], self.is_hit[above])

    def share_checked(self, unlabelled: Scores) -> float:
        """The share of the rows that were checked, from the top to the checks' lower quartile."""
        edge = self.rows.quantiles((0.25,))
        return float(self.rows.totals(edge)[0] / unlabelled.totals(edge)[0])

    def exceed(self, h: float, positives: Scores, unlabelled: Scores) -> bool:
        """Whether the checks below some score hold more hits than a share ``h`` can explain.

        Hidden positives are spread over the bands as the labelled ones are. No curve is assumed.
        """
        edges = np.unique(self.rows.quantiles(tuple(np.arange(8) / 8)))[::-1]
        worth = self.rows.effective_size() / self.rows.weights.sum()
        checked = worth * self.rows.totals(edges)
        hits = worth * self.rows[self.is_hit].totals(edges)
        in_p = positives.counts(edges)
        in_u = unlabelled.totals(edges)
        hits_per_labelled = h * in_u.sum() / in_p.sum() * checked[:-1] / in_u[:-1]
        in_p = in_p[:-1] + 0.5  # a band with no labelled row may still hold a positive
        # These sums run from the lowest band upwards.
        found = np.cumsum(hits[:-1][::-1])
        expected = np.cumsum((hits_per_labelled * in_p)[::-1])
        noise = np.cumsum((hits_per_labelled**2 * in_p)[::-1])
        # The square root of a Poisson count has a standard error of a half.
        surprise = 2 * (np.sqrt(found) - np.sqrt(expected)) / np.sqrt(1 + noise / expected)
        return bool(surprise.max() > _SURPRISE)

    def belief(self, fit: MixtureFit, edges: np.ndarray) -> np.ndarray:
        """``fit.belief()``, after a binomial count of the hits."""
        totals = self.rows.totals(edges)
        size = self.rows.effective_size()
        apparent_rate = np.minimum(fit.precisions @ totals / totals.sum(), 1)
        hits = size * np.average(self.is_hit, weights=self.rows.weights)

        def log_likelihood(rate: np.ndarray | float) -> np.ndarray:
            return xlogy(hits, rate) + xlog1py(size - hits, -rate)

        best = log_likelihood(hits / size)
        columns = []
        for purity in PURITIES:
            misfit = np.maximum(log_likelihood(purity * apparent_rate) - best, -600)  # no underflow
            chances = fit.chances * np.exp(misfit)
            columns.append(np.bincount(fit.index, chances, len(APPARENT)))
        return np.column_stack(columns) * purity_chances()
