"""What Auto and the adapter share: learn the label, and only then bring in the prior."""

import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from puc_lib._common.base import LogOddsClassifier
from puc_lib._common.basis import Matrix
from puc_lib._common.inputs import check_prior, is_raw, take_rows, warn
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import stream, subsample
from puc_lib._practice.default.held_out import HeldOut
from puc_lib._practice.prior.interval import PriorInterval, doubt_of
from puc_lib._slides.likelihood import level

_TARGET_ROWS = 50_000  # enough to match a target prior to a fifth of a point


@dataclass(eq=False, repr=False, kw_only=True)
class CalibratedPUClassifier(LogOddsClassifier):
    """A subclass's ``_learn`` gives held-out scores of the label. The rest is done here."""

    __metadata_request__fit = {"X_target": True}
    _encodes = True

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
        prior = check_prior("prior", self.prior)
        check_prior("target_prior", self.target_prior)
        per_row = {"groups": groups, "propensity": propensity, "checked": checked}
        samples = self._read_fit(X, y, X_target, sample_weight=sample_weight, **per_row)
        if samples.groups is not None and samples.groups.max() == 0:
            raise ValueError("groups puts every row in one group, so no row can be held out.")

        held_out, target = self._learn(samples, X, X_target)
        self._held_out, self._at_target = held_out, None
        self._labelled, self._propensity = samples.labelled, samples.propensity
        if self.target_prior is not None and samples.target is not None:
            few = np.arange(samples.target.shape[0])
            few = subsample(few, _TARGET_ROWS, stream(samples.seed, "cut"))
            self._at_target = held_out(take_rows(target, few))

        if samples.propensity is not None and samples.population.all():
            self.prior_interval_ = _counted_prior(samples, held_out.groups[-len(self._labelled) :])
        else:
            self.prior_interval_ = held_out.prior_interval(samples.checked)
        prior = prior and self._source_prior(samples)
        if doubt := doubt_of(self.prior_interval_, prior):
            warn(doubt)
        return self._calibrate(prior or self.prior_interval_.estimate)

    def _learn(self, samples: Samples, X: Any, X_target: Any) -> tuple[HeldOut, Any]:
        """The learner of ``evenly_labelled(samples)``, and the target in the form that it takes."""
        raise NotImplementedError

    def _read_source(self, X: Any, y: Any = None) -> Matrix:
        rows, self._medians = super()._read_source(X, y), None
        if self.preprocessor_ is None and self._columns and not self._sparse:
            self._medians = dict(zip(self._columns, np.median(rows, axis=0), strict=True))
        return rows

    def _transform(self, X: Any, name: str) -> Matrix:
        """New rows of a data frame may have gaps, even if the training rows had none."""
        if self._medians and is_raw(X):
            X = X.astype(dict.fromkeys(X.select_dtypes(["number", "bool"]), float))
            X = X.fillna(self._medians)
        return super()._transform(X, name)

    def _calibrate(self, prior: float) -> Self:
        held_out, self._shift = self._held_out, 0.0
        self._link = held_out.link(prior)
        if self.target_prior is not None and self._at_target is not None:
            self._shift = level(self._link(self._at_target), self.target_prior)
        elif self.target_prior is not None:
            self._shift = logit(self.target_prior) - logit(prior)

        log_odds = self._link(held_out.scores[-len(self._labelled) :])
        if self._propensity is not None and self.scenario == "single-sample":
            with np.errstate(divide="ignore"):
                hidden = expit(log_odds + np.log1p(-self._propensity))
        else:
            hidden = held_out.table.design.chance_if_unlabelled(log_odds, prior)
        self.held_out_decision_ = log_odds
        self.held_out_proba_ = np.where(self._labelled, 1.0, hidden)
        self.prior_ = prior
        return self

    def _with_prior(self, prior: float) -> Self:
        """A copy under another prior. Nothing is learnt again."""
        return copy.copy(self)._calibrate(prior)

    def _model(self, rows: Any) -> np.ndarray:
        return self._link(self._held_out(rows)) + self._shift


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
    take, s = np.r_[again, take], np.r_[np.ones(len(again), bool), ~samples.population]
    return replace(samples.take(take), labelled=s, scenario="case-control").untilted(), take


def _counted_prior(samples: Samples, groups: np.ndarray) -> PriorInterval:
    """In a single sample the prior is the mean of s / e (Horvitz and Thompson 1952)."""
    found, weights = samples.labelled / samples.propensity, samples.weights
    mean = np.average(found, weights=weights)
    error = np.linalg.norm(np.bincount(groups, weights * (found - mean))) / weights.sum()
    ends = mean * np.exp(np.array([0, -1.96, 1.96]) * error / mean)
    estimate, low, high = np.minimum(ends, 0.99).tolist()
    message = "The propensities fix the prior, if they are right."
    if high > 1.5 * low:
        message = "The prior is known only loosely, since a few labelled rows stand for many."
    return PriorInterval(estimate, low, high, high <= 1.5 * low, message)
