"""What moved between a source and a target, and which method that calls for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from puc_lib._core.basis import Matrix, row_blocks, squared_distances, stack
from puc_lib._core.best_bin import auc
from puc_lib._core.blend import fit_blend
from puc_lib._core.kernel.ratio import effective_sample_size
from puc_lib._core.overlap import spacing
from puc_lib._core.sampling import TUNING_ROWS, stream, subsample
from puc_lib._core.scaling import column_scales, rescale
from puc_lib._estimators.inputs import check_prior
from puc_lib._estimators.prior import default_prior, prior_of
from puc_lib._estimators.samples import read_samples

_ADVICE = {
    "nothing": (
        "AutoPUClassifier",
        "No shift is detectable, so nothing needs correcting. Use AutoPUClassifier.",
    ),
    "negatives": (
        "PUcTeClassifier",
        "The old positives are still present in the target, while some kinds of negative have "
        "thinned out. PUcTeClassifier suits that and needs no weights, but it needs the target's "
        "share of positives.",
    ),
    "positives": (
        "FixedNegativeClassifier",
        "The old negatives are still present in the target, while the old positives have thinned "
        "out. FixedNegativeClassifier suits that and needs no weights, but it needs the target's "
        "share of positives.",
    ),
    "prior": (
        "AutoPUClassifier",
        "The positives seem to have become rarer without changing. Use AutoPUClassifier with the "
        "target's share of positives, which is at most what the old positives explain.",
    ),
    "both": (
        "AutoPUClassifier",
        "The data have moved, and not clearly in one class alone. Use AutoPUClassifier, with the "
        "target's share of positives if you know it. Weights (PUcClassifier) pay mainly when the "
        "model must be simple, such as a linear one.",
    ),
}


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose_shift`` returns. Printing it gives a short report."""

    auc: float
    effective_sample_size: float
    outside_support: float
    moved_columns: pd.Series
    explained_by_positives: float
    method: str
    advice: str
    caveats: tuple[str, ...]
    weights: np.ndarray = field(repr=False)

    def __str__(self) -> str:
        moved = ", ".join(f"{k} ({size:.2f})" for k, size in self.moved_columns.head(3).items())
        lines = [
            f"Source against target, AUC: {self.auc:.2f}",
            f"Effective sample size: {self.effective_sample_size:.0f}",
            f"Target outside the source's support: {self.outside_support:.0%}",
            f"Target that the old positives explain: at most {self.explained_by_positives:.0%}",
            f"Columns that moved most: {moved}",
        ]
        return "\n".join([*lines, self.advice, *(f"- {caveat}" for caveat in self.caveats)])


def diagnose_shift(
    X: Any,
    y: Any,
    *,
    X_target: Any,
    prior: float | None = None,
    scenario: str = "case-control",
    preprocessor: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
) -> Diagnosis:
    """Measure how the target differs from the source, and advise a method.

    ``AutoPUClassifier``'s model learns to tell the two apart, on at most 2,000 rows of each, and
    its held-out odds are the importance weights. Columns may have any scale. The arguments are
    those of ``PUcClassifier`` and its ``fit``.

    Returns
    -------
    object
        Printing it gives a short report. Its attributes are:

        - ``auc``: how well source and target can be told apart; 0.5 is not at all.
        - ``weights``: the importance weight of each row of ``X``, averaging 1 over the population.
        - ``effective_sample_size``: how many rows the weighted population sample is worth.
        - ``outside_support``: the share of target rows further from the source than 99% of source
          rows are from each other, or more like the target than any source row. About 0.01 when
          nothing has moved.
        - ``moved_columns``: each column's Kolmogorov-Smirnov distance, the largest first.
        - ``explained_by_positives``: the most of the target that the old positives can make up.
        - ``method``, ``advice``: the name of the class to try first, and why.
        - ``caveats``: what the data cannot settle.
    """
    if X_target is None:
        raise ValueError("diagnose_shift needs X_target, the rows to compare X with.")
    prior = check_prior("prior", prior)
    samples, names = read_samples(X, y, X_target, scenario, preprocessor, pos_label, random_state)
    seed, labelled, rng = samples.seed, samples.labelled, stream(samples.seed, "diagnosis")
    population = np.ones_like(labelled) if scenario == "single-sample" else ~labelled
    seen = subsample(np.flatnonzero(population), TUNING_ROWS, rng)
    source, target = samples.rows[seen], subsample(samples.target, TUNING_ROWS, rng)

    rows = stack([source, target])
    model = fit_blend(rows, np.arange(rows.shape[0]) >= len(seen), seed, ceiling=1)
    at_source, at_target = np.split(model.scores, [len(seen)])
    log_odds = model(samples.rows)
    log_odds[seen] = at_source
    weights = np.exp(np.minimum(log_odds - at_source.max(), 0))
    weights /= weights[population].mean()

    # Rows that both sides share are scored the wrong way round, by their twins.
    separation = max(auc(at_target, at_source), 0.5)
    noise = np.sqrt((1 / len(at_source) + 1 / len(at_target)) / 12)
    outside = float(np.mean(_far(source, target) | (at_target > at_source.max())))
    size = effective_sample_size(weights[population])
    explained = prior_of(samples.against_target()).estimate
    if separation < 0.5 + max(0.03, 2.5 * noise):
        moved = "nothing"
    elif outside > 0.9:  # then the weights say nothing
        moved = "both"
    else:
        prior = prior or default_prior(samples)
        moved = _which_class(weights[labelled], weights[population], prior)
        # The weights imply a share of positives. If the old ones fill it, none has changed.
        implied = prior * weights[labelled].mean()
        if moved == "positives" and outside < 0.1 and explained > 0.7 * implied:
            moved = "prior"
    return Diagnosis(
        separation,
        size,
        outside,
        pd.Series(_ks_distances(source, target), names).sort_values(ascending=False, kind="stable"),
        explained,
        *_ADVICE[moved],
        _caveats(moved, outside, size, int(population.sum())),
        weights,
    )


def _far(source: Matrix, target: Matrix) -> np.ndarray:
    """Which target rows have no source row within the source's own spacing."""
    own, pooled = column_scales(source)[0], column_scales(stack([source, target]))[0]
    factors = np.where(own > 0, own, pooled)
    source, target = rescale(source, factors), rescale(target, factors)
    usual = np.quantile(spacing(source, source), 0.99, method="higher")
    return squared_distances(source, target).min(axis=0) > usual * (1 + 1e-9)


def _ks_distances(source: Matrix, target: Matrix) -> np.ndarray:
    """For each column, the largest gap between the two empirical distribution functions."""
    rows, sizes = stack([source, target]), [source.shape[0], target.shape[0]]
    steps, distances = np.repeat([sizes[1], -sizes[0]], sizes), []
    for block in row_blocks(rows.shape[1], 256):
        columns = rows[:, block].toarray() if sparse.issparse(rows) else rows[:, block]
        gaps = np.abs(np.cumsum(steps[columns.argsort(axis=0)], axis=0))[:-1]
        distances.append(np.max(gaps * (np.diff(np.sort(columns, axis=0), axis=0) > 0), axis=0))
    return np.concatenate(distances) / np.prod(sizes)


def _which_class(at_positives: np.ndarray, at_population: np.ndarray, prior: float) -> str:
    """Which class moved, from the share of each whose weight has fallen below one half."""
    positives = np.mean(at_positives < 0.5)
    negatives = (np.mean(at_population < 0.5) - prior * positives) / (1 - prior)
    if negatives > 0.4 and positives < negatives / 2:
        return "negatives"
    return "positives" if positives > 0.4 and negatives < positives / 2 else "both"


def _caveats(moved: str, outside: float, size: float, n_rows: int) -> tuple[str, ...]:
    caveats = [
        "Without target labels, no data can show that a given row is as likely to be positive as "
        "it was in the source."
    ]
    if moved != "nothing":
        caveats.append(
            "The data cannot say whether rows of a new kind are positive or negative, nor whether "
            "the old positives moved or only became rarer."
        )
    if outside > 0.1:
        caveats.append(
            f"{outside:.0%} of the target lies outside the source's support. No weighting reaches "
            "those rows, and their scores are extrapolations. Giving AutoPUClassifier the target's "
            "share of positives can then do harm, by moving the cut to fill it with other rows."
        )
    if size < max(0.1 * n_rows, min(30, 0.5 * n_rows)):
        caveats.append(f"The weights cannot be trusted: {n_rows} rows count as only {size:.0f}.")
    return tuple(caveats)
