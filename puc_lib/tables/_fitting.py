"""Fit the models of one run: the default one, the chosen one, and a plain one to compare with."""

import warnings
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import has_fit_parameter

import puc_lib
from puc_lib._common.inputs import check_choice, check_count, check_prior
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import SCENARIOS, Design, stream, subsample
from puc_lib._practice.default.calibrated import with_priors
from puc_lib._practice.prior.interval import with_ends
from puc_lib._practice.shift.measure import Shift
from puc_lib.metrics import pu_auc
from puc_lib.tables._checks import Answers
from puc_lib.tables._problem import Problem

Step = Callable[[str], object]  # is told of each stage as it begins

METHODS = {
    "auto": "AutoPUClassifier",
    "puc": "PUcClassifier",
    "pu": "PUClassifier",
    "puc-te": "PUcTeClassifier",
    "fixed-negative": "FixedNegativeClassifier",
    "logistic": "PULogisticRegression",
}
FOLDS = 5
FOLD_ROWS = 20_000  # of each label, to fit one fold on; more would change these models little
FEWEST_AUDITED = 10  # with fewer checks, a range is too wide to act on
# On a small table the prior depends on how the rows fall into folds. Splits are averaged until
# the standard error is so small a part of the interval that five seeds span under an eighth of it.
FEWEST_SPLITS, MOST_SPLITS, STEADY = 6, 50, 1 / 36
ONE_SPLIT_ROWS = 3500  # the most splits fall with the square of the rows, to one at this many
NOISE_MULTIPLE = 3  # standard errors; not two, as the rows of one fold share their model's luck


@dataclass(frozen=True)
class Request:
    """The options of ``puc score`` that concern the model."""

    method: str = "auto"
    prior: float | None = None
    target_prior: float | None = None
    scenario: str | None = None
    top: int | None = None
    seed: int = 0
    audit: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, list(METHODS))
        check_choice("scenario", self.scenario or SCENARIOS[0], SCENARIOS)
        check_prior("prior", self.prior)
        check_prior("target_prior", self.target_prior)
        if self.target_prior and not hasattr(estimator(self.method), "target_prior"):
            raise ValueError(f"Method {self.method} makes no use of a target prior. Leave it out.")
        for name, rows, least in (("top", self.top, 1), ("audit", self.audit, FEWEST_AUDITED)):
            if rows is not None:
                check_count(name, rows, least)


class Fits:
    """Everything that is learnt in a run.

    Attributes
    ----------
    auto : the default model, which gives the prior and the folds whatever the method
    model : the chosen one
    margins : its score for each row of the scored table, unseen
    aucs : its held-out PU AUC, and that of a plain logistic regression
    n_positives : the marked rows, with a group or a set of copies counted once
    is_guessing : whether that AUC could be a random order's
    shift : None if the scored rows are the training rows
    """

    def __init__(
        self, problem: Problem, answers: Answers, request: Request, step: Step = str
    ) -> None:
        self._problem, self._method = problem, request.method
        X, y, seed = problem.X, problem.y, request.seed
        X_target = problem.X_scored if problem.target else None
        prior, target_prior = request.prior, request.target_prior
        if problem.same:  # there is one population, with one prior
            X_target, prior, target_prior = None, prior or target_prior, None
        scenario = request.scenario or ("single-sample" if X_target is None else "case-control")
        if target_prior and X_target is None:
            raise ValueError("With one table there is no target. Give its share with --prior.")
        if prior and prior <= (floor := Design.of(y, scenario).floor):
            raise ValueError(
                f"The prior must lie between {floor:.3g} and 1, not at {prior}: in one sample, the "
                "labelled rows alone are that share. Check it, and check --scenario."
            )

        step("fitting the model")
        self._settings = {"scenario": scenario, "target_prior": target_prior, "random_state": seed}
        checked = answers.ordinary if X_target is None else problem.checked
        checked = None if checked is None or np.isnan(checked).all() else checked

        def fit_split(split_seed: int) -> Any:
            auto = estimator("auto", prior=prior, **self._settings | {"random_state": split_seed})
            # _advice rewords its warnings.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return auto.fit(X, y, X_target=X_target, groups=problem.groups, checked=checked)

        self.auto = _average_splits(fit_split, len(y), seed)

        step("testing it on unseen rows")
        folds = self.auto._held_out.folds(FOLDS)
        plain = _held_out(problem, self._fit_plain, folds, seed)
        if request.method == "auto":
            self.model, held_out = self.auto, self.auto.held_out_decision_
        else:
            self.model = self._fit_chosen(np.arange(len(y)))
            held_out = _held_out(problem, self._fit_chosen, folds, seed)
        scores = {"model": held_out, "logistic regression": plain}
        self.aucs = {name: pu_auc(y, g, scenario=scenario) for name, g in scores.items()}
        self.n_positives = len(np.unique(self.auto._held_out.groups[y == 1]))
        noise = np.sqrt((1 / self.n_positives + 1 / np.sum(y == 0)) / 12)
        self.is_guessing = self.aucs["model"] < 0.5 + NOISE_MULTIPLE * noise

        self.margins, self.shift = held_out, None
        if X_target is not None:
            step("comparing the files")
            sides = Samples(X.to_numpy(), y, X_target.to_numpy(), scenario, seed)
            self.shift = Shift(replace(sides, groups=problem.groups))
            self.margins = self.model.decision_function(X_target)

    @property
    def is_blind(self) -> bool:
        """Whether nothing supports the prior."""
        return self.is_guessing and not (self.auto.prior or self.auto.prior_interval_.n_checked)

    def _fit_plain(self, rows: np.ndarray) -> Any:
        X, y = self._problem.X, self._problem.y
        return LogisticRegression(max_iter=1000).fit(X.iloc[rows], y[rows])

    def _fit_chosen(self, rows: np.ndarray) -> Any:
        problem, auto = self._problem, self.auto
        # In a single sample, a part with more than its share of labels has more positives too.
        whole, part = Design.of(problem.y, auto.scenario), Design.of(problem.y[rows], auto.scenario)
        prior = auto.prior_ if part.floor == whole.floor else part.prior(whole.hidden(auto.prior_))
        # The ridge is the logistic model's: the features of one category column are collinear.
        model = estimator(self._method, prior=prior, ridge=1 / len(rows), **self._settings)
        shifted = {"X_target": problem.X_scored} if has_fit_parameter(model, "X_target") else {}
        groups = None if problem.groups is None else problem.groups[rows]
        return model.fit(problem.X.iloc[rows], problem.y[rows], groups=groups, **shifted)


def _average_splits(fit: Callable[[int], Any], n_rows: int, seed: int) -> Any:
    """The most typical split's model, with the mean prior and held-out scores of all the splits."""
    most = int(np.clip((ONE_SPLIT_ROWS / n_rows) ** 2, 1, MOST_SPLITS))
    models, found = [], []
    for split_seed in [seed, *stream(seed, "splits").integers(2**31, size=most - 1).tolist()]:
        models.append(model := fit(split_seed))
        found.append([model.prior_, *astuple(model.prior_interval_)[:3]])
        (prior, estimate, low, high), spread = np.mean(found, axis=0), np.std(found, axis=0)
        # The splits' disagreement is doubt too, so it is added to the interval as a variance.
        down, up = np.hypot([estimate - low, high - estimate], 2 * spread[1])
        if len(models) >= FEWEST_SPLITS and spread[0] / len(models) ** 0.5 < STEADY * (down + up):
            break
    models = [
        with_priors(model, model.prior or float(prior), model.target_prior) for model in models
    ]
    auto = min(models, key=lambda model: abs(model.prior_interval_.estimate - estimate))
    low, high = max(estimate - down, np.min(found)), min(estimate + up, np.max(found))
    auto.prior_interval_ = with_ends(auto.prior_interval_, *map(float, (estimate, low, high)))
    for name in ("held_out_decision_", "held_out_proba_"):
        setattr(auto, name, np.mean([getattr(model, name) for model in models], axis=0))
    return auto


def estimator(method: str, **settings: Any) -> Any:
    """The method's classifier, with those of the ``settings`` that it takes."""
    model = getattr(puc_lib, METHODS[method])()
    return model.set_params(**{k: settings[k] for k in settings if k in model.get_params()})


def _held_out(
    problem: Problem, fit: Callable[[np.ndarray], Any], folds: np.ndarray, seed: int
) -> np.ndarray:
    """Each training row's score from a model that ``fit`` made from the other folds' rows."""
    scores, rng = np.zeros(len(folds)), stream(seed, "held out")
    for fold in np.unique(folds):
        sides = [np.flatnonzero((folds != fold) & (problem.y == label)) for label in (0, 1)]
        if not all(map(len, sides)):
            raise ValueError(
                "The marked rows, or the unmarked ones, all belong to one group or are copies of "
                "one row, so no model can be tested on rows that it has not seen. Check --group."
            )
        rows = np.sort(np.concatenate([subsample(side, FOLD_ROWS, rng) for side in sides]))
        with warnings.catch_warnings(action="ignore"):  # they would repeat the whole fit's
            scores[folds == fold] = fit(rows).decision_function(problem.X[folds == fold])
    return scores
