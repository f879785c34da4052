"""The recommended classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from puc_lib._common.basis import no_overlap, stack
from puc_lib._common.inputs import warn
from puc_lib._common.samples import NO_OVERLAP, Samples
from puc_lib._common.sampling import TUNING_ROWS, stream, subsample
from puc_lib._common.scaling import column_scales, rescale
from puc_lib._practice.default.blend import Blend
from puc_lib._practice.default.calibrated import CalibratedPUClassifier, evenly_labelled
from puc_lib._practice.default.held_out import HeldOut


@dataclass(eq=False, repr=False)
class AutoPUClassifier(CalibratedPUClassifier):
    r"""Probabilities from PU data, with nothing to tune. Start here.

    Four members learn to tell labelled rows (:math:`s = 1`) from unlabelled ones: a linear model,
    Gaussian kernels, boosted trees and extra trees. They are blended by how well each predicts
    rows that it has not seen. The prior then fixes the label frequency :math:`c`, and the blend is
    calibrated by the likelihood of :math:`P(s = 1 \mid x) = c P(y = 1 \mid x)`. So the prior moves
    the probabilities, and never the order of the rows.

    The model is flexible, so it uses no importance weights: the target only places the kernels,
    scales the columns and, with ``target_prior``, sets the intercept. The booster learns from at
    most 60,000 rows with each label and the other members from 15,000, but every row is scored.

    Parameters
    ----------
    prior : float or None
        The share of positives in the source population. None estimates it from the held-out
        scores, and warns if the data cannot identify it.
    target_prior : float or None
        The share of positives in the target, if you know it. The intercept is then moved until
        the target's probabilities average to it. None assumes covariate shift, and moves nothing.
        Leave it out if the target holds kinds of row that the source lacks: when those are
        misjudged, other rows are pushed across the cut to make up the share.
    scenario : {"case-control", "single-sample"}
        Whether the unlabelled rows, or all the rows together, are a sample of the population.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included. With None,
        numbers may be on any scale, dense or sparse, and a data frame with text, categories, dates
        or gaps goes through ``TableEncoder``.
    pos_label : object or None
        The label of the positives. It is needed if the labels are words.
    random_state : int, generator or None
        The random seed. The same seed gives the same scores.
    n_jobs : int or None
        The number of threads, or -1 for one on each core. It changes no result.

    Attributes
    ----------
    classes_ : array
        The two labels, sorted.
    prior_ : float
        The source's prior, as given or estimated.
    prior_interval_ : PriorInterval
        What the data say of the prior, whether or not one was given.
    held_out_proba_ : array
        Each training row's chance of being positive, given its label, from models that never saw
        it. It is 1 for a labelled row. Use it, and not ``predict_proba(X)``, to find the hidden
        positives in ``X``: a model has learnt that its own unlabelled rows have no label.
    held_out_decision_ : array
        Each training row's held-out log-odds in the source, with no regard to its label. These
        are the scores to give to ``puc_lib.metrics``.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from puc_lib import AutoPUClassifier, scenarios
    >>> X, y = make_moons(600, noise=0.15, random_state=0)
    >>> X, s, y = scenarios.single_sample(X, y, label_frequency=0.4, random_state=0)
    >>> model = AutoPUClassifier(0.5, scenario="single-sample", random_state=0)
    >>> model = model.fit(X[:500], s[:500], X_target=X[500:])
    >>> print((model.predict(X[500:]) == y[500:]).mean() > 0.9)
    True
    >>> print(((model.held_out_proba_ > 0.5) == y[:500]).mean() > 0.9)
    True
    """

    prior: float | None = None

    def _learn(self, samples: Samples, X: Any, X_target: Any) -> tuple[HeldOut, Any]:
        even, _ = evenly_labelled(samples)
        if samples.target is not None and is_apart(samples):
            warn(NO_OVERLAP)
        return Blend(even, n_jobs=self.n_jobs), samples.target


def is_apart(samples: Samples) -> bool:
    """Whether the target lies wholly outside the source, once the columns are in common units."""
    rng = stream(samples.seed, "overlap")
    source = samples.rows[subsample(np.flatnonzero(samples.population), TUNING_ROWS, rng)]
    target = subsample(samples.target, TUNING_ROWS // 10, rng)
    factors = column_scales(stack([source, target]))[0]
    return no_overlap(rescale(source, factors), rescale(target, factors), samples.seed)
