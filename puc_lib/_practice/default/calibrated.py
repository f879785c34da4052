"""What Auto and the adapter share: learn the label, and only then bring in the prior."""

import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from puc_lib._common.base import LogOddsClassifier
from puc_lib._common.inputs import check_prior, take_rows
from puc_lib._common.samples import (
    Samples,
    frame_encoder,
    read_samples,
    remember_table,
    source_prior,
)
from puc_lib._common.sampling import stream, subsample
from puc_lib._practice.default.held_out import HeldOut
from puc_lib._practice.prior.interval import PriorInterval, warn_of_doubt
from puc_lib._slides.likelihood import level

_TARGET_ROWS = 50_000  # enough to match a target prior to a fifth of a point


@dataclass(eq=False, repr=False, kw_only=True)
class CalibratedPUClassifier(LogOddsClassifier):
    """A subclass's ``_learn`` gives held-out scores of the label. The rest is done here."""

    __metadata_request__fit = {"X_target": True}
    _choose_encoder = staticmethod(frame_encoder)

    target_prior: float | None = None
    scenario: str = "case-control"
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None
    n_jobs: int | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_target: Any = None,
        groups: Any = None,
        propensity: Any = None,
        checked: Any = None,
    ) -> Self:
        """Fit to source rows ``X`` with labels ``y``.

        Parameters
        ----------
        X, y : table and array
            The source rows, and 1 for each labelled positive.
        sample_weight : array or None
            A row with a weight of 3 counts as three copies of it would.
        X_target : table or None
            Unlabelled rows of the population to be classified.
        groups : array or None
            Rows of one group, such as one customer's, are held out together. So are exact and
            near copies, without being told. ``PUAdapter`` also hands the groups to a classifier
            that takes them, such as a search with ``GroupKFold``.
        propensity : array or None
            Each row's chance of a label if it is positive, where that varies and is known.
        checked : array or None
            1, 0, or NaN where nobody looked: true classes of some rows, for the prior.
        """
        check_prior("target_prior", self.target_prior)
        samples = read_samples(
            self,
            X,
            y,
            X_target,
            self._choose_encoder,
            sample_weight=sample_weight,
            groups=groups,
            propensity=propensity,
            checked=checked,
        )
        given = None if self.prior is None else source_prior(self.prior, samples)
        if samples.groups is not None and samples.groups.max() == 0:
            raise ValueError("groups puts every row in one group, so no row can be held out.")

        held_out, target = self._learn(samples, X, X_target)
        self._held_out = held_out
        self._labelled = samples.labelled
        self._propensity = samples.propensity
        self._at_target = None
        if self.target_prior is not None and samples.target is not None:
            everyone = np.arange(samples.target.shape[0])
            few = subsample(everyone, _TARGET_ROWS, stream(samples.seed, "cut"))
            self._at_target = held_out(take_rows(target, few))

        if samples.propensity is not None and samples.population.all():
            self.prior_interval_ = _counted_prior(samples, held_out.groups[-len(self._labelled) :])
        else:
            self.prior_interval_ = held_out.prior_interval(samples.checked)
        warn_of_doubt(self.prior_interval_, given)
        self._calibrate(given or self.prior_interval_.estimate)
        remember_table(self, samples.reader, samples.labels)
        return self

    def _learn(self, samples: Samples, X: Any, X_target: Any) -> tuple[HeldOut, Any]:
        """The learner of ``evenly_labelled(samples)``, and the target in the form that it takes."""
        raise NotImplementedError

    def _calibrate(self, prior: float) -> None:
        """Turn the learner's scores into log-odds, which is all that the prior is needed for."""
        self.prior_ = prior
        self._link = self._held_out.link(prior)
        if self.target_prior is None:
            self._shift = 0.0
        elif self._at_target is None:
            self._shift = logit(self.target_prior) - logit(prior)
        else:
            self._shift = level(self._link(self._at_target), self.target_prior)

        log_odds = self._link(self._held_out.scores[-len(self._labelled) :])
        if self._propensity is not None and self.scenario == "single-sample":
            with np.errstate(divide="ignore"):
                hidden = expit(log_odds + np.log1p(-self._propensity))
        else:
            hidden = self._held_out.table.design.chance_if_unlabelled(log_odds, prior)
        self.held_out_decision_ = log_odds
        self.held_out_proba_ = np.where(self._labelled, 1.0, hidden)

    def _model(self, rows: Any) -> np.ndarray:
        return self._link(self._held_out(rows)) + self._shift


def with_priors(model: Any, prior: float, target_prior: float | None = None) -> Any:
    """A copy of a fitted classifier under other priors. Nothing is learnt again."""
    model = copy.copy(model).set_params(target_prior=target_prior)
    model._calibrate(prior)
    return model


def evenly_labelled(samples: Samples) -> tuple[Samples, np.ndarray]:
    """Samples in which every positive is as likely to be labelled, and their rows' numbers.

    Under a known propensity e they are case-control data, and a labelled row stands for 1 / e
    positives. In a single sample it also stays in the population, so it is listed twice. The given
    rows always come last.
    """
    take = np.arange(len(samples.labelled))
    if samples.propensity is None:
        return samples, take
    if samples.checked is not None:
        raise ValueError(
            "checked assumes that every positive is as likely to be labelled, and propensity "
            "says otherwise. Give one of the two."
        )
    if not samples.propensity.all():
        raise ValueError(
            "propensity is 0 in some rows, so no labelled row can stand for the positives there. "
            "Leave those rows out, or use PULogisticRegression, which extrapolates to them."
        )
    again = np.flatnonzero(samples.labelled & samples.population)
    take = np.concatenate([again, take])
    labelled = np.concatenate([np.ones(len(again), bool), ~samples.population])
    paired = replace(samples.take(take), labelled=labelled, scenario="case-control")
    return paired.untilted(), take


def _counted_prior(samples: Samples, groups: np.ndarray) -> PriorInterval:
    """In a single sample the prior is the mean of s / e (Horvitz and Thompson 1952)."""
    found = samples.labelled / samples.propensity
    weights = samples.weights
    mean = np.average(found, weights=weights)
    error = np.linalg.norm(np.bincount(groups, weights * (found - mean))) / weights.sum()
    factor = np.exp(1.96 * error / mean)  # the interval is symmetric in the logarithm
    estimate, low, high = np.minimum([mean, mean / factor, mean * factor], 0.99).tolist()
    if high > 1.5 * low:
        message = "The prior is known only loosely, since a few labelled rows stand for many."
        return PriorInterval(estimate, low, high, False, message)
    message = "The propensities fix the prior, if they are right."
    return PriorInterval(estimate, low, high, True, message)
