"""Importance weights for a learner that takes a weight for each row."""

from typing import Any

import numpy as np

from puc_lib._common.copies import distinct
from puc_lib._common.inputs import check_alpha, warn
from puc_lib._common.samples import NO_OVERLAP, NO_TARGET, Samples
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample
from puc_lib._common.scaling import column_scales, rescale
from puc_lib._paper.ratio import RatioSearch
from puc_lib._paper.selection import Grid, Workspace

_PHASE = 0.5**0.5  # irrational, so that no step falls on the border between two rows


def importance_weights(samples: Samples, alpha: Any, owner: str) -> np.ndarray:
    """RuLSIF's ratio at each row, with a mean of one over the population. None weights nothing."""
    if alpha is None:
        return np.ones(len(samples.labelled))
    check_alpha(alpha)
    if samples.target is None:
        warn(NO_TARGET.format(owner))
        return np.ones(len(samples.labelled))
    first, positive, population = merged(samples)
    factors = column_scales(samples.rows[first])[0]
    # RuLSIF takes no weights, so its source is drawn at even steps through the rows' shares.
    size = min(int(np.count_nonzero(population)), TUNING_ROWS)
    drawn = first[np.searchsorted(np.cumsum(population), (np.arange(size) + _PHASE) / size)]
    rows = rescale(samples.rows, factors)
    target = rescale(subsample(samples.target, TUNING_ROWS, stream(samples.seed, "ratio")), factors)
    space = Workspace({"source": rows[drawn], "target": target}, Grid(), samples.seed)
    if space.is_apart():
        raise ValueError(NO_OVERLAP)
    ratio = RatioSearch(space, [alpha]).fit(alpha)(rows)
    if not (ratio[first] @ positive and ratio[first] @ population):
        raise ValueError("No labelled row, or no unlabelled one, resembles X_target.")
    return ratio / (ratio[first] @ population)


def merged(samples: Samples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows' numbers, shuffled, and their shares of the positives and the population.

    A fit that sees nothing else cannot tell a weight from repeats, and no fold splits copies.
    """
    weights = samples.weights
    kept = np.flatnonzero(weights)
    first, which = distinct(samples.rows[kept], samples.seed)
    order = stream(samples.seed, "shuffle").permutation(len(first))
    positive = np.bincount(which, (weights * samples.labelled)[kept])[order]
    population = np.bincount(which, (weights * samples.population)[kept])[order]
    positive = positive / (weights @ samples.labelled)
    population = population / (weights @ samples.population)
    return kept[first[order]], positive, population
