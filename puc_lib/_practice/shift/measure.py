"""How a target differs from a source, from a model that learns to tell them apart."""

import numpy as np
from scipy import stats

from puc_lib._common.basis import Matrix, row_blocks, spacing, squared_distances, stack
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import TUNING_ROWS, effective_sample_size, stream, subsample
from puc_lib._common.scaling import column_scales, dense, rescale
from puc_lib._practice.shift.classifier_ratio import ClassifierRatio

# A shift counts once the AUC passes one half by this many standard errors (about one false alarm
# in a hundred), and by enough to matter: at 0.53 the weights keep 99% of the effective sample.
_NOISE_MULTIPLE = 2.5
_SMALLEST_EXCESS = 0.03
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
        source = rows[seen]
        target = subsample(samples.target, TUNING_ROWS, rng)
        n_source, n_target = source.shape[0], target.shape[0]
        ratio = ClassifierRatio()
        if groups is None:
            groups = np.arange(len(population))
            ratio._learn(source, target, samples.seed)
        else:
            of_target = groups.max() + 1 + np.arange(n_target)
            ratio._learn(source, target, samples.seed, np.concatenate([groups[seen], of_target]))

        # Every row is scored by one fold's models, and by those that never saw its group.
        fold_keys = np.arange(groups.max() + 1)
        fold_keys[groups[seen]] = ratio._keys[:n_source]
        odds = ratio._odds(rows, fold_keys[groups])
        self.weights = odds / odds[population].mean()
        self.effective_sample_size = effective_sample_size(self.weights[population])

        self.auc = ratio.auc_
        noise = np.sqrt((1 / n_source + 1 / n_target) / 12)
        self.detected = bool(self.auc - 0.5 >= max(_SMALLEST_EXCESS, _NOISE_MULTIPLE * noise))
        is_rare_in_source = ratio._target_log_odds > np.log(_COMMONER * n_target / n_source)
        is_outside = _is_far(source, target, groups[seen]) | is_rare_in_source
        self.outside_support = float(is_outside.mean())
        self.distances = _ks_distances(source, target)


def _is_far(source: Matrix, target: Matrix, groups: np.ndarray) -> np.ndarray:
    """Which target rows lie much further from the source than its groups do from each other."""
    own = column_scales(source)[0]
    pooled = column_scales(stack([source, target]))[0]
    factors = np.where(own > 0, own, pooled)  # a column may vary in the target alone
    source = rescale(source, factors)
    target = rescale(target, factors)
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
