"""Fit the models of one run: the default one, the chosen one, and a plain one to compare with."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import has_fit_parameter

import puc_lib
from puc_lib._common.inputs import check_choice, check_count, check_prior
from puc_lib._common.samples import Samples
from puc_lib._common.sampling import SCENARIOS, Design, stream, subsample
from puc_lib._practice.default.folds import tabulate
from puc_lib._practice.shift.measure import Shift
from puc_lib.metrics import pu_auc
from puc_lib.tables._audit import SUREST
from puc_lib.tables._problem import Problem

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
NOISE_MULTIPLE = 3  # standard errors; not two, as the rows of one fold share their model's luck


@dataclass(frozen=True)
class Request:
    """The options of ``puc score`` that concern the model and the list."""

    method: str = "auto"
    prior: float | None = None
    target_prior: float | None = None
    scenario: str = "single-sample"
    top: int | None = None
    seed: int = 0
    audit: int | None = 0  # None asks for the usual size

    def __post_init__(self) -> None:
        check_choice("method", self.method, list(METHODS))
        check_choice("scenario", self.scenario, SCENARIOS)
        check_prior("prior", self.prior)
        check_prior("target_prior", self.target_prior)
        if self.target_prior and not hasattr(_estimator(self.method, self), "target_prior"):
            raise ValueError(f"Method {self.method} makes no use of a target prior. Leave it out.")
        if self.top is not None:
            check_count("top", self.top, 1)
        if self.audit:
            check_count("audit", self.audit, FEWEST_AUDITED)


class Fits:
    """Everything that is learnt in a run. The ``checks`` of training rows inform only the prior.

    Attributes
    ----------
    auto : the default model, which gives the prior whatever the method
    model : the chosen one
    margins : its score for each row of the scored table, from a fit that never saw the row
    ranking : the places of those rows, from the highest margin down
    log_odds : what the marks suggest for each row, if it is not marked itself
    aucs : the model's held-out PU AUC, and that of a plain logistic regression
    n_positives : the marked rows, with a group or a set of copies counted once
    is_guessing : whether the model's AUC could be a random order's
    shift : None if the scored rows are the training rows
    """

    def __init__(self, problem: Problem, checks: np.ndarray, request: Request) -> None:
        self._problem = problem
        self._request = request
        y = problem.y
        X_target = problem.X_scored if problem.target else None
        design = Design.of(y, request.scenario)
        self.auto = self._fit_default(design, X_target, checks)

        target = None if X_target is None else X_target.to_numpy()
        rows = problem.X.to_numpy()
        samples = Samples(
            rows, y == 1, target, request.scenario, request.seed, groups=problem.groups
        )
        entries = tabulate(samples)
        self._folds = entries.row_keys % FOLDS
        plain = self._held_out(self._fit_plain)
        if request.method == "auto":
            self.model = self.auto
            held_out = self.auto.held_out_decision_
        else:
            self.model = self._fit_chosen(np.arange(len(y)))
            held_out = self._held_out(self._fit_chosen)

        self.aucs = {
            "model": pu_auc(y, held_out, scenario=request.scenario),
            "logistic regression": pu_auc(y, plain, scenario=request.scenario),
        }
        self.n_positives = len(np.unique(entries.groups[entries.s == 1]))
        noise = np.sqrt((1 / self.n_positives + 1 / np.sum(y == 0)) / 12)
        self.is_guessing = self.aucs["model"] < 0.5 + NOISE_MULTIPLE * noise

        self.shift = None if X_target is None else Shift(samples)
        margins = held_out if X_target is None else self.model.decision_function(X_target)
        # A matrix product can give equal rows different last bits, which must not break their tie.
        self.margins = margins.round(10)
        self.ranking = np.argsort(-self.margins, kind="stable")
        self.gives_chances = hasattr(self.model, "predict_proba")
        log_odds = self.margins.copy()
        if not self.gives_chances:  # the default model lends its log-odds, in this model's order
            lent = self.auto.held_out_decision_
            if X_target is not None:
                lent = self.auto.decision_function(X_target)
            log_odds[self.ranking] = np.sort(lent)[::-1]
        if X_target is None:
            log_odds = logit(design.chance_if_unlabelled(log_odds, self.auto.prior_))
        self.log_odds = log_odds.clip(-SUREST, SUREST)

    def _fit_default(
        self, design: Design, X_target: pd.DataFrame | None, checks: np.ndarray
    ) -> Any:
        problem = self._problem
        prior = self._request.prior
        if self._request.target_prior and X_target is None:
            raise ValueError("With one table there is no target. Give its share with --prior.")
        if prior and prior <= design.floor:
            raise ValueError(
                f"The prior must lie between {design.floor:.3g} and 1, not at {prior}: in one "
                "sample, the labelled rows alone are that share. If they were collected apart "
                "from the others, give --scenario case-control."
            )
        auto = _estimator("auto", self._request, prior=prior)
        checked = None if np.isnan(checks).all() else checks
        # Its warnings are of the prior, on which no count rests, or are reworded by _advice.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return auto.fit(
                problem.X, problem.y, X_target=X_target, groups=problem.groups, checked=checked
            )

    def _fit_plain(self, rows: np.ndarray) -> Any:
        problem = self._problem
        return LogisticRegression(max_iter=1000).fit(problem.X.iloc[rows], problem.y[rows])

    def _fit_chosen(self, rows: np.ndarray) -> Any:
        problem = self._problem
        request = self._request
        # In a single sample, a part with more than its share of labels has more positives too.
        whole = Design.of(problem.y, request.scenario)
        part = Design.of(problem.y[rows], request.scenario)
        prior = part.prior(whole.hidden(self.auto.prior_))
        # The ridge is the logistic model's: the features of one category column are collinear.
        model = _estimator(request.method, request, prior=prior, ridge=1 / len(rows))
        shifted = {"X_target": problem.X_scored} if has_fit_parameter(model, "X_target") else {}
        groups = None if problem.groups is None else problem.groups[rows]
        return model.fit(problem.X.iloc[rows], problem.y[rows], groups=groups, **shifted)

    def _held_out(self, fit: Callable[[np.ndarray], Any]) -> np.ndarray:
        """Each training row's score from a model that ``fit`` made from the other folds' rows."""
        y = self._problem.y
        scores = np.zeros(len(y))
        rng = stream(self._request.seed, "held out")
        for fold in np.unique(self._folds):
            held = self._folds == fold
            sides = [np.flatnonzero(~held & (y == label)) for label in (0, 1)]
            if not all(map(len, sides)):
                raise ValueError(
                    "The marked rows, or the unmarked ones, all belong to one group or are copies "
                    "of one row, so no model can be tested on unseen rows. Check --group."
                )
            rows = np.sort(np.concatenate([subsample(side, FOLD_ROWS, rng) for side in sides]))
            with warnings.catch_warnings(action="ignore"):  # they would repeat the whole fit's
                scores[held] = fit(rows).decision_function(self._problem.X[held])
        return scores


def _estimator(method: str, request: Request, **settings: Any) -> Any:
    """The method's classifier, with those options and further ``settings`` that it takes."""
    model = getattr(puc_lib, METHODS[method])(scenario=request.scenario, random_state=request.seed)
    settings["target_prior"] = request.target_prior
    taken = {name: value for name, value in settings.items() if name in model.get_params()}
    return model.set_params(**taken)
