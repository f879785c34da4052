"""Fit the model, and work out how far its scores can be trusted."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.validation import has_fit_parameter

import puc_lib
from puc_lib._estimators.base import NO_OVERLAP
from puc_lib.tables._error import target_error
from puc_lib.tables._problem import Problem

METHODS = {
    "auto": "AutoPUClassifier",
    "puc": "PUcClassifier",
    "pu": "PUClassifier",
    "puc-te": "PUcTeClassifier",
    "fixed-negative": "FixedNegativeClassifier",
    "logistic": "PULogisticRegression",
}
FOLDS = 3
TOP = 0.1  # the share of the ranking whose stability is reported


@dataclass
class Analysis:
    """Everything that the report shows."""

    problem: Problem
    model: Any
    scenario: str
    seed: int
    prior: float
    prior_given: bool
    target_prior: float | None
    interval: Any  # what the data say of the prior, from ``prior_interval``
    diagnosis: Any  # from ``diagnose_shift``
    scores: np.ndarray  # one for each target row, as are ranks and called
    ranks: np.ndarray
    called: np.ndarray
    held_out: np.ndarray  # whether each source row was called positive by a model not fitted on it
    by_prior: pd.DataFrame  # called, top_kept, error, low and high at three priors
    warnings: list[str]

    @property
    def error(self) -> tuple[float, float, float]:
        """The estimated target error and its range, which allows for a prior that was estimated."""
        rows = self.by_prior.loc[[self.prior]] if self.prior_given else self.by_prior
        return rows["error"][self.prior], rows["low"].min(), rows["high"].max()

    @property
    def target_share(self) -> float:
        """The share of positives in the target: as given, or as covariate shift implies."""
        weights, y = self.diagnosis.weights, self.problem.y
        population = weights if self.scenario == "single-sample" else weights[y == 0]
        implied = self.prior * weights[y == 1].mean() / max(population.mean(), 1e-12)
        return self.target_prior or min(float(implied), 1.0)


def analyse(
    problem: Problem,
    *,
    method: str = "auto",
    prior: float | None = None,
    target_prior: float | None = None,
    scenario: str = "case-control",
    seed: int = 0,
) -> Analysis:
    """Score the target. The arguments are the options of ``puc score``."""
    X, y, X_target = problem.X, problem.y, problem.X_target
    template = _estimator(method, target_prior, scenario, seed, len(y))
    floor = y.mean() if scenario == "single-sample" else 0.0
    if prior is not None and not floor < prior < 1:
        why = ": in one sample, the labelled rows alone are that share" if floor else ""
        raise ValueError(f"The prior must lie between {floor:.3g} and 1, not at {prior}{why}.")
    lowest = floor + 0.002 + 2 * floor / len(y) ** 0.5  # so that every fold stays above its share

    def fit(at: float, rows: np.ndarray | slice = slice(None)) -> Any:
        model = clone(template).set_params(prior=at)
        shifted = {"X_target": X_target} if has_fit_parameter(model, "X_target") else {}
        try:
            return model.fit(X.iloc[rows], y[rows], **shifted)
        except ValueError as error:
            raise ValueError(_plain(error)) from error

    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        interval = puc_lib.prior_interval(X, y, scenario=scenario, random_state=seed)
        used = prior or float(np.clip(interval.estimate, lowest, 0.98))
        ends = [0.75 * used, 1.25 * used] if prior else [interval.low, interval.high]
        priors = sorted({used, *np.clip(ends, min(lowest, used), max(0.98, used)).tolist()})
        diagnosis = puc_lib.diagnose_shift(
            X, y, X_target=X_target, prior=used, scenario=scenario, random_state=seed
        )
        model = fit(used)
    with warnings.catch_warnings(action="ignore"):  # these fits would only repeat the warnings
        models = [model if at == used else fit(at) for at in priors]
        held_out = np.empty(len(y), dtype=bool)
        for rows, rest in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(X, y):
            at = max(used, y[rows].mean() + 1e-3) if floor else used
            held_out[rest] = fit(at, rows).predict(X.iloc[rest]) == 1

    margins = {at: m.decision_function(X_target) for at, m in zip(priors, models, strict=True)}
    ranks = {at: rankdata(-g, method="ordinal").astype(int) for at, g in margins.items()}
    top = np.ceil(TOP * len(X_target))
    by_prior = pd.DataFrame(
        target_error(held_out, y, diagnosis.weights, priors, scenario, seed),
        index=pd.Index(priors, name="prior"),
        columns=["error", "low", "high"],
    )
    by_prior["called"] = [np.mean(margins[at] > 0) for at in priors]
    by_prior["top_kept"] = [np.mean(ranks[at][ranks[used] <= top] <= top) for at in priors]
    has_probability = hasattr(model, "predict_proba")
    analysis = Analysis(
        problem=problem,
        model=model,
        scenario=scenario,
        seed=seed,
        prior=used,
        prior_given=prior is not None,
        target_prior=target_prior,
        interval=interval,
        diagnosis=diagnosis,
        scores=model.predict_proba(X_target)[:, 1] if has_probability else margins[used],
        ranks=ranks[used],
        called=margins[used] > 0,
        held_out=held_out,
        by_prior=by_prior,
        warnings=[_plain(w.message) for w in raised if issubclass(w.category, UserWarning)],
    )
    analysis.warnings = list(dict.fromkeys(_doubts(analysis) + analysis.warnings))
    return analysis


def _estimator(method: str, target_prior: float | None, scenario: str, seed: int, n: int) -> Any:
    if method not in METHODS:
        raise ValueError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    model = getattr(puc_lib, METHODS[method])(scenario=scenario)
    accepted = model.get_params()
    if target_prior is not None and "target_prior" not in accepted:
        raise ValueError(f"Method {method} makes no use of a target prior. Leave it out.")
    # The ridge is the logistic model's: the features of one category column are collinear.
    settings = {"target_prior": target_prior, "random_state": seed, "ridge": 1 / n}
    return model.set_params(**{name: settings[name] for name in settings if name in accepted})


def _plain(message: object) -> str:
    """An estimator's message, for someone who gave files and not arrays."""
    return str(message).replace(
        NO_OVERLAP,
        "No target row is like any training row. Check that both files use the same units, and "
        "leave out with --ignore any column that only tells them apart.",
    )


def _doubts(a: Analysis) -> list[str]:
    """Reasons to distrust the result, in plain words."""
    diagnosis, positives, (error, _, high) = a.diagnosis, a.problem.y.sum(), a.error
    called, guess = a.by_prior["called"], min(a.target_share, 1 - a.target_share)
    checks = [
        (
            not a.prior_given and not a.interval.identified,
            "The data do not settle the prior, so the one used may be far too high. If you know "
            "the share of positives in the training population, give it with --prior.",
        ),
        (
            a.prior_given and a.prior > a.interval.high,
            f"The prior you gave, {a.prior:.0%}, is more than the data support (at most "
            f"{a.interval.high:.0%}). Check it, and check --scenario.",
        ),
        (
            not a.prior_given and called.max() - called.min() > 0.2,
            f"The cut-off depends on the prior: from {called.min():.0%} to {called.max():.0%} of "
            "the target is called positive over the prior's interval.",
        ),
        (
            a.target_prior is None
            and isinstance(a.model, puc_lib.PUcTeClassifier | puc_lib.FixedNegativeClassifier),
            "This method needs the target's share of positives, and took it to equal the prior. "
            "If it differs, give it with --target-prior.",
        ),
        (
            a.by_prior["top_kept"].min() < 0.7,
            "Even the top of the ranking changes with the prior.",
        ),
        (
            diagnosis.outside_support > 0.1,
            f"{diagnosis.outside_support:.0%} of the target rows are unlike any training row. "
            "Their scores are extrapolations, and the error estimate does not cover them.",
        ),
        (
            diagnosis.effective_sample_size < 50,
            "Weighted to resemble the target, the training file is worth only about "
            f"{diagnosis.effective_sample_size:.0f} rows, too few to trust the error estimate.",
        ),
        (
            positives < 50,
            f"There are only {positives} labelled positives, so every figure here is rough.",
        ),
        (
            high >= guess,
            "The model is not clearly better than giving every row the same answer, which would "
            f"be wrong about {guess:.0%} of the time. The model's error is about {error:.0%}, but "
            f"may be as high as {high:.0%}. The ranking may still be of use.",
        ),
    ]
    return [message for applies, message in checks if applies]
