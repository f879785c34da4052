"""The list to act on: which rows are on it, in what order, and what it should hold."""

import math

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from puc_lib._common.sampling import Design
from puc_lib._slides.likelihood import level
from puc_lib.metrics import Estimate
from puc_lib.tables._audit import count_audit, draw_audit
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._forecast import SUREST, Doubt, forecast
from puc_lib.tables._problem import Problem

USUAL_TOP = 100  # about a day's checking
MOSTLY_OUTSIDE = 0.5  # past this share of the target, an estimate has too few rows to stand on
FEWEST = 0.5  # hits, and other rows, in a list: checks never prove that none is left
WORTH = 5  # against checks of a target, the model's word counts as this many hits
# Without an audit, the deviations of the level and of the log of the slope have three parts, whose
# squares add: one that is always there, one over the root of the number of marks, and one for a
# target that is wholly unlike the source. They were set for 95% ranges under fair marks.
LEVEL_DOUBT, SLOPE_DOUBT = np.array([0.2, 1.5, 0.5]), np.array([0.2, 2.5, 0.2])


class Listing:
    """The rows that are neither marked nor checked, ranked, and a forecast of what they hold.

    Attributes
    ----------
    chances, scores : a value for each row of the scored table
    audit : how many rows each of those stands for, or NaN
    order : the places of the list's rows, from rank 1 down
    top, n_called, gain, error, total : as in ``ScoredTable``
    by_marks : the total, had there been no audit
    """

    gain: pd.DataFrame | None
    error: Estimate | None

    def __init__(self, problem: Problem, answers: Answers, fits: Fits, request: Request) -> None:
        found, left, margins = answers.found, np.isnan(answers.found), fits.margins
        log_odds, doubt = _by_marks(problem, answers, fits)
        ranking = np.argsort(-margins, kind="stable")
        self.order, place = ranking[left[ranking]], np.argsort(ranking)
        self.top = min(request.top or min(USUAL_TOP, math.ceil(left.sum() / 5)), len(self.order))
        is_chance = hasattr(fits.model, "predict_proba")

        def expect(log_odds: np.ndarray, doubt: Doubt) -> tuple[int, pd.DataFrame, Estimate]:
            called = int(np.sum((log_odds if is_chance else margins)[left] > 0))
            return called, *forecast(log_odds[self.order], doubt, self.top, called, request.seed)

        self.audit = answers.audit
        if request.audit:
            chances = np.where(left, expit(log_odds), np.nan)[ranking]
            audit = draw_audit(chances, answers.audit[ranking], request.audit, request.seed)
            self.audit = audit[place]
        self.n_called, self.gain, self.error = expect(log_odds, doubt)
        if fits.is_blind or (fits.shift and fits.shift.outside_support > MOSTLY_OUTSIDE):
            self.gain = self.error = None
        self.by_marks = _total(self.gain, found)
        if answers.n_audited:
            given = log_odds, found, answers.ordinary, answers.audit
            log_odds, doubt, hits = count_audit(*(values[ranking] for values in given))
            self.n_called, gain, self.error = expect(log_odds := log_odds[place], doubt)
            gain[["low", "high"]] = gain[["low", "high"]].clip(upper=[hits.low, hits.high], axis=1)
            gain.iloc[-1, :3] = np.array(hits)
            self.gain = gain
        self.total = _total(self.gain, found)
        self.chances = expit(log_odds)
        self.scores = np.where(left, self.chances, found) if is_chance else margins


def _total(gain: pd.DataFrame | None, found: np.ndarray) -> Estimate | None:
    return None if gain is None else Estimate(*(np.nansum(found) + gain.iloc[-1, :3]).tolist())


def _by_marks(problem: Problem, answers: Answers, fits: Fits) -> tuple[np.ndarray, Doubt]:
    """The log-odds and their doubt from the marks and checks, but for an audit's.

    The log-odds are the chosen model's if it gives probabilities, and else the default model's.
    """
    auto, interval, left = fits.auto, fits.auto.prior_interval_, np.isnan(answers.found)
    if hasattr(fits.model, "predict_proba"):
        log_odds = fits.margins
    elif fits.shift:
        log_odds = auto.decision_function(problem.X_scored)
    else:
        log_odds = auto.held_out_decision_
    log_odds = log_odds.clip(logit(SUREST), -logit(SUREST))

    counts = np.array([auto.prior_, interval.low, interval.high])
    if auto.prior is not None:  # a given prior is doubted only if the data contradict it
        counts[1:] = sorted([auto.prior, np.clip(auto.prior, interval.low, interval.high)])
    if auto.target_prior:  # the target's level is given, whatever the prior
        counts[1:] = counts[0]
    if not fits.shift:
        # The prior says how many positives the table has. The list holds those not yet known.
        shares = np.array([*map(Design.of(problem.y, auto.scenario).positive_share, counts)])
        counts = (shares * len(left) - np.nansum(answers.found)).clip(FEWEST, left.sum() - FEWEST)
        log_odds += level(log_odds[left], counts[0] / left.sum())
    elif (seen := ~np.isnan(answers.ordinary)).any():
        # Checks of training rows have had their say in the prior. A target's scale its chances.
        hits, expected = WORTH + answers.ordinary[seen].sum(), expit(log_odds[seen]).sum()
        factor, p = hits / (WORTH + expected), expit(log_odds)
        # Both forms multiply a small chance by the factor, and neither passes 1.
        log_odds = logit(min(factor, 1) * (1 - (1 - p) ** max(factor, 1)).clip(max=1 - SUREST))
        if expected > WORTH:
            counts = np.r_[hits, stats.gamma.interval(0.95, hits)]
    parts = np.array([1, fits.n_positives**-0.5, 2 * fits.shift.auc - 1 if fits.shift else 0])
    spreads = np.linalg.norm([LEVEL_DOUBT * parts, SLOPE_DOUBT * parts], axis=1)
    return log_odds, Doubt(*spreads, *counts[1:] / counts[0])
