"""The list to act on: which rows are on it, in what order, and what it should hold."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from puc_lib._common.population import Design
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


@dataclass(frozen=True)
class Listing:
    """The first four arrays have a value for each row of the scored table."""

    margins: np.ndarray  # the chosen model's decision function
    chances: np.ndarray
    scores: np.ndarray
    audit: np.ndarray  # how many rows each stands for, or NaN
    order: np.ndarray  # the places of the list's rows, from rank 1 down
    top: int
    n_called: int
    gain: pd.DataFrame | None
    error: Estimate | None
    total: Estimate | None
    by_marks: Estimate | None  # the total, had there been no audit


def make_list(problem: Problem, answers: Answers, fits: Fits, request: Request) -> Listing:
    """Rank the rows that are neither marked nor checked, and forecast what they hold."""
    found, left, known = answers.found, np.isnan(answers.found), np.nansum(answers.found)
    margins, log_odds, doubt = _by_marks(problem, answers, fits)
    ranking = np.argsort(-margins, kind="stable")
    order, place = ranking[left[ranking]], np.argsort(ranking)
    top = min(request.top or min(USUAL_TOP, math.ceil(len(order) / 5)), len(order))
    is_chance = hasattr(fits.model, "predict_proba")

    def expect(log_odds: np.ndarray, doubt: Doubt) -> tuple[int, pd.DataFrame, Estimate]:
        called = int(np.sum((log_odds if is_chance else margins)[order] > 0))
        return called, *forecast(log_odds[order], doubt, top, called, request.seed)

    def total(gain: pd.DataFrame | None) -> Estimate | None:
        return None if gain is None else Estimate(*(known + gain.iloc[-1, :3]).tolist())

    audit = answers.audit
    if request.audit:
        chances = np.where(left, expit(log_odds), np.nan)[ranking]
        audit = draw_audit(chances, audit[ranking], request.audit, request.seed)[place]
    gain: pd.DataFrame | None
    error: Estimate | None
    n_called, gain, error = expect(log_odds, doubt)
    if fits.is_blind or (fits.shift and fits.shift.outside_support > MOSTLY_OUTSIDE):
        gain = error = None
    by_marks = total(gain)
    if answers.n_audited:
        given = log_odds, found, answers.ordinary, answers.audit
        log_odds, doubt, hits = count_audit(*(values[ranking] for values in given))
        n_called, gain, error = expect(log_odds := log_odds[place], doubt)
        gain[["low", "high"]] = gain[["low", "high"]].clip(upper=[hits.low, hits.high], axis=1)
        gain.iloc[-1, :3] = np.array(hits)
    chances = expit(log_odds)
    scores = np.where(left, chances, found) if is_chance else margins
    figures = top, n_called, gain, error, total(gain), by_marks
    return Listing(margins, chances, scores, audit, order, *figures)


def _by_marks(
    problem: Problem, answers: Answers, fits: Fits
) -> tuple[np.ndarray, np.ndarray, Doubt]:
    """The margins, and the log-odds and their doubt from the marks and checks, but for an audit's.

    The log-odds are the chosen model's if it gives probabilities, and else the default model's.
    """
    auto, interval, left = fits.auto, fits.auto.prior_interval_, np.isnan(answers.found)
    margins = fits.model.decision_function(problem.X_scored) if fits.shift else fits.held_out
    log_odds = margins
    if not hasattr(fits.model, "predict_proba"):
        log_odds = (
            auto.decision_function(problem.X_scored) if fits.shift else auto.held_out_decision_
        )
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
    return margins, log_odds, Doubt(*spreads, *counts[1:] / counts[0])
