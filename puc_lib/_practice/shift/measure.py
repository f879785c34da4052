"""How a target differs from a source, from a model that learns to tell them apart."""

from dataclasses import replace

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from puc_lib._common.basis import Matrix, row_blocks, spacing, squared_distances, stack
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import TUNING_ROWS, effective_sample_size, stream, subsample
from puc_lib._common.scaling import column_scales, dense, rescale
from puc_lib._practice.default.blend import Blend

# A shift counts once the AUC passes one half by this many standard errors (about one false alarm
# in a hundred), and by enough to matter: at 0.53 the weights keep 99% of the effective sample.
_NOISE_MULTIPLE, _SMALLEST_EXCESS = 2.5, 0.03
# A target row is unlike the source if rows of its kind are this many times as common in the target.
# Fitted odds rest on every row, so they vary far less between draws than the source's extremes do.
_COMMONER = 50
# Small samples cannot show such odds. There a row is unlike the source if it is this many times as
# far from it as the source's loneliest tenth are, on average, from their own neighbours.
_FURTHER = 1.5


class Shift:
    """The source's population against the target.

    ``weights`` has the held-out odds of each source row, and ``distances`` a value for each column.
    """

    def __init__(self, samples: Samples) -> None:
        rows, population, groups = samples.rows, samples.population, samples.groups
        rng = stream(samples.seed, "diagnosis")
        seen = subsample(np.flatnonzero(population), TUNING_ROWS, rng)
        source, target = rows[seen], subsample(samples.target, TUNING_ROWS, rng)
        is_target = np.arange(len(seen) + target.shape[0]) >= len(seen)
        sides = Samples(stack([source, target]), is_target, None, "single-sample", samples.seed)
        if groups is not None:
            both = np.r_[groups[seen], groups.max() + 1 + np.arange(target.shape[0])]
            sides = replace(sides, groups=both)
        model = Blend(sides, ceiling=1)
        at_source, at_target = model.scores[~is_target], model.scores[is_target]

        # Rescaling the scores to fit the held-out rows flattens the weights if nothing has moved.
        rescaled = LogisticRegression().fit(model.scores[:, None], is_target)
        slope = max(rescaled.coef_.item(), 0)
        odds = rescaled.decision_function(at_target[:, None]) - np.log(len(at_target) / len(seen))
        # Every row is scored by one fold's models, and by those that never saw its group.
        groups = np.arange(len(population)) if groups is None else groups
        fold_keys = np.arange(groups.max() + 1)
        fold_keys[groups[seen]] = model.table.fold_keys[model.table.entry_of[~is_target]]
        log_odds = model(rows, fold_keys[groups])
        weights = np.exp(slope * np.minimum(log_odds - at_source.max(), 0))
        self.weights = weights / weights[population].mean()
        self.effective_sample_size = effective_sample_size(self.weights[population])

        self.auc = max(float(roc_auc_score(is_target, model.scores)), 0.5)
        noise = np.sqrt((1 / len(at_source) + 1 / len(at_target)) / 12)
        self.detected = bool(self.auc - 0.5 >= max(_SMALLEST_EXCESS, _NOISE_MULTIPLE * noise))
        is_outside = _is_far(source, target, groups[seen]) | (odds > np.log(_COMMONER))
        self.outside_support = float(is_outside.mean())
        self.distances = _ks_distances(source, target)


def _is_far(source: Matrix, target: Matrix, groups: np.ndarray) -> np.ndarray:
    """Which target rows lie much further from the source than its groups do from each other."""
    own, pooled = column_scales(source)[0], column_scales(stack([source, target]))[0]
    source, target = (rescale(side, np.where(own > 0, own, pooled)) for side in (source, target))
    gaps = np.sort(spacing(source, source, groups[:, None] != groups))
    loneliest = np.sqrt(gaps[-source.shape[0] // 10 :])
    return squared_distances(source, target).min(axis=0) > (_FURTHER * loneliest.mean()) ** 2


def _ks_distances(source: Matrix, target: Matrix) -> np.ndarray:
    """Each column's Kolmogorov-Smirnov distance. Sparse columns are filled in a few at a time."""
    distances = []
    for block in row_blocks(source.shape[1], 256):
        sides = [dense(side[:, block]) for side in (source, target)]
        with np.errstate(all="ignore"):  # the p-value, which is not used, needs several rows
            distances.append(stats.ks_2samp(*sides, method="asymp").statistic)
    return np.concatenate(distances)
