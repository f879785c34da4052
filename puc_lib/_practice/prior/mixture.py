"""What a ranking says about h, the share of positives among the unlabelled rows.

In any band of scores, the shares of the unlabelled rows, the positives and the negatives obey

    U / P = h + (1 - h) N / P.

The left side can be counted. N / P cannot, but it fades towards the top of a good ranking, and
the way it fades shows where U / P is heading. So the classes' ROC curve is taken from a family of
smooth curves, and Bayes' rule weighs every pair of a curve and an h. Only ranks are used.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import qmc

from puc_lib._common.sampling import effective_sample_size

# The bands' lower edges, as quantiles of the labelled scores. They are narrow at the top, which
# decides h. The lowest tenth of the positives, whom no smooth curve fits well, share one band.
LEVELS = (0.95, 0.9, 0.8, 0.7, 0.55, 0.4, 0.25, 0.1)
# More labelled rows count as this many, or they would fit the curves' flaws with confidence.
MOST_LABELLED = 1000
WIDEST_GAP = 8.0  # between the classes, in standard deviations; no band tells wider ones apart
SPREAD = 0.3  # of the log of the ratio of the classes' spreads: within 1.8, 19 times in 20
# On some curves N / P rises again at the very top. They can explain any counts with h near zero,
# but a learner seldom ranks so, and they get this much of the others' chance.
PERVERSE = 0.15
_LOGISTIC_SCALE = 1.7  # makes the logistic distribution about as wide as the normal
_GRID = qmc.Sobol(2, scramble=False).random(256) + 1 / 512  # of gaps and ratios of spreads

# Negatives that look exactly like positives leave no trace in PU data. So the curves give an
# apparent h, and a share of that, the purity, is real. Before any row is checked the purity is 1
# with chance CLEAN, and is otherwise within PURITY_SCALE of 1 seven times in eight. These
# constants, like those above, were chosen on the real tasks, Table 2's sets and simulations.
CLEAN = 1 / 3
PURITY_SCALE = 0.15
_IMPURITIES = np.append(0, np.geomspace(0.01, 8, 70))
PURITIES = np.exp(-_IMPURITIES)
APPARENT = expit(np.arange(-11, 5, 0.05))
_JEFFREYS = np.sqrt(APPARENT * (1 - APPARENT))  # the usual belief about a share, on this grid

# The test of a clean parting. Normal classes five standard deviations apart mostly pass it, and
# those three apart do not, nor did any real table that we tried.
_FEWEST_LOW = 7
_LEAST_BELOW = 1 / 3
_MOST_COMPANY = 2.0


@dataclass(frozen=True)
class Scores:
    """The scores of some rows, with each row's weight and group."""

    scores: np.ndarray
    weights: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.scores[rows], self.weights[rows], self.groups[rows])

    def quantiles(self, levels: tuple[float, ...]) -> np.ndarray:
        return np.quantile(self.scores, levels, weights=self.weights, method="inverted_cdf")

    def bands(self, edges: np.ndarray) -> np.ndarray:
        """Each row's band, from 0 at the top. ``edges`` are the bands' lowest scores, falling."""
        return np.searchsorted(-edges, -self.scores)

    def totals(self, edges: np.ndarray) -> np.ndarray:
        """The weight in each band. The last lies below every edge."""
        return np.bincount(self.bands(edges), self.weights, len(edges) + 1)

    def counts(self, edges: np.ndarray) -> np.ndarray:
        """``totals`` in independent rows: as many as would make the bands' shares as noisy."""
        totals = self.totals(edges)
        bands = self.bands(edges)
        shares = totals / totals.sum()

        def noise(units: np.ndarray) -> float:
            """The sum over units of |weights by band - their sum x shares|^2."""
            cells = sparse.csr_array((self.weights, (units, bands)), (units.max() + 1, len(totals)))
            sizes = cells.sum(axis=1)
            cross = sizes @ (cells @ shares)
            return cells.data @ cells.data - 2 * cross + (sizes @ sizes) * (shares @ shares)

        if np.count_nonzero(totals) == 1:
            return shares * self.effective_size()
        worst = max(noise(self.groups), noise(np.arange(len(bands))))
        return totals * totals.sum() * (1 - shares @ shares) / worst

    def effective_size(self) -> float:
        """The number of rows that the sample is worth if a group's rows are all alike."""
        return effective_sample_size(np.bincount(self.groups, self.weights))


@dataclass(frozen=True)
class MixtureFit:
    """Pairs of an apparent h and a curve, without those that the counts rule out."""

    index: np.ndarray  # of each pair's h in APPARENT
    chances: np.ndarray
    precisions: np.ndarray  # the apparent share of positives among each band's unlabelled rows

    def belief(self) -> np.ndarray:
        """The chance of each apparent h (rows) and purity (columns), with no row checked."""
        return np.outer(np.bincount(self.index, self.chances, len(APPARENT)), purity_chances())


def band_edges(positives: Scores, also_at: np.ndarray | None = None) -> np.ndarray:
    """The edges at ``LEVELS``, and at the labelled score next below each of ``also_at``."""
    edges = positives.quantiles(LEVELS)
    if also_at is not None:
        scores = np.sort(positives.scores)
        below = np.searchsorted(scores, also_at[also_at > edges.min()], "right") - 1
        edges = np.append(edges, scores[below])
    return np.unique(edges)[::-1]


def fit_mixture(positives: Scores, unlabelled: Scores, edges: np.ndarray) -> MixtureFit:
    """Weigh each pair by how well it predicts which of a band's rows are the labelled ones."""
    in_p = positives.counts(edges)
    in_u = unlabelled.counts(edges)
    in_p = in_p * min(1, MOST_LABELLED / in_p.sum())
    recall = np.cumsum(in_p)[:-1] / (in_p.sum() + 1)
    h = APPARENT[:, None, None]
    u_over_p = h + (1 - h) * _n_over_p(recall)
    odds = u_over_p * (in_u.sum() / in_p.sum())  # that a row of the band is an unlabelled one
    log_likelihood = np.log(odds) @ in_u - np.log1p(odds) @ (in_p + in_u)
    chances = np.exp(log_likelihood - log_likelihood.max()) * np.outer(_JEFFREYS, _curve_chances())
    index, curve = np.nonzero(chances > 1e-7 * chances.max())
    kept = chances[index, curve]
    return MixtureFit(index, kept / kept.sum(), APPARENT[index, None] / u_over_p[index, curve])


def counted_belief(positives: Scores, unlabelled: Scores, floor: float) -> np.ndarray | None:
    """If the classes part cleanly, no curve is needed: count the rows that score as positives do.

    They part cleanly if many rows score below nearly all the positives, and the lowest tenth of
    the positives has little more company than the rest. Otherwise this returns None.
    """
    edges = positives.quantiles((LEVELS[-1], 0.01))
    in_p = positives.counts(edges)
    in_u = unlabelled.counts(edges)
    if in_p[1] < _FEWEST_LOW or in_u[2] < _LEAST_BELOW * in_u.sum():
        return None
    if in_u[1] / in_p[1] >= _MOST_COMPANY * in_u[0] / in_p[0]:
        return None
    rate = APPARENT * in_p[:2].sum() / (in_p.sum() + 1)
    log_likelihood = in_u[:2].sum() * np.log(rate) + in_u[2] * np.log1p(-rate)
    # In a single sample the number of labelled rows is a random part of the prior too.
    hidden = (1 - floor) * in_u[:2].sum() / in_u.sum()
    log_likelihood *= hidden / (hidden + floor)
    chances = np.exp(log_likelihood - log_likelihood.max()) * _JEFFREYS
    return np.outer(chances, purity_chances())


def purity_chances() -> np.ndarray:
    """What is believed of the purity beforehand. Its tail is heavy, so that checks can win."""
    between = np.append((_IMPURITIES[1:] + _IMPURITIES[:-1]) / 2, np.inf)
    beyond = (1 - CLEAN) * (PURITY_SCALE / (PURITY_SCALE + between)) ** 3
    return -np.diff(beyond, prepend=1)


def _n_over_p(recall: np.ndarray) -> np.ndarray:
    """N / P for each curve, in bands that end at these shares of the positives.

    On some scale the classes' scores are both normal, or both logistic, which has longer tails.
    """
    slope = np.exp(SPREAD * ndtri(_GRID[:, 1:]))
    gap = WIDEST_GAP * _GRID[:, :1] ** 2 * np.sqrt((1 + slope**2) / 2)
    normal = ndtr(slope * ndtri(recall) - gap)
    logistic = expit(slope * logit(recall) - _LOGISTIC_SCALE * gap)
    negatives = np.diff(np.vstack([normal, logistic]), prepend=0, append=1)
    return negatives / np.diff(recall, prepend=0, append=1)


def _curve_chances() -> np.ndarray:
    """All gaps are equally likely. Small ones need a finer grid, so each of them counts less."""
    first, second, _ = _n_over_p(np.array([0.02, 0.06])).T
    return np.tile(_GRID[:, 0], 2) * np.where(first > second, PERVERSE, 1)
