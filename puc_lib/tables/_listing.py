"""The list to act on: which rows are on it, which to audit, and what a finished audit counts."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from puc_lib._common.sampling import stream
from puc_lib.metrics import Estimate
from puc_lib.tables._audit import Count, draw_audit
from puc_lib.tables._checks import Answers, Draw
from puc_lib.tables._fitting import FEWEST_AUDITED, Fits, Request

USUAL_TOP = 100  # about a day's checking
USUAL_AUDIT = 100  # gives a share to within about five points


class Listing:
    """The rows that are neither marked nor checked, ranked, and what they hold.

    Attributes
    ----------
    order : the places of the list's rows, from rank 1 down
    chances, scores : a value for each row of the scored table
    new_draw : the rows that this run adds to the audit, if any
    draws : the earlier draws and that one
    n_unsure : the rows that the audit cannot speak for, by which each range is widened
    n_audited : the answers that the count rests on
    wanted : the ``top`` that was asked for, which may exceed the list
    top, n_called, gain, error, total : as in ``ScoredTable``
    """

    gain: pd.DataFrame | None = None
    error: Estimate | None = None
    total: Estimate | None = None
    n_audited = 0
    n_unsure = 0

    def __init__(self, answers: Answers, fits: Fits, request: Request) -> None:
        ranking = fits.ranking
        self.order = ranking[answers.left[ranking]]
        usual_top = min(USUAL_TOP, math.ceil(len(self.order) / 5))
        self.wanted = request.top or usual_top
        self.top = min(self.wanted, len(self.order))
        self.chances = expit(fits.log_odds)
        self.new_draw = self._draw(answers, request)
        self.draws = [*answers.draws, self.new_draw] if self.new_draw else answers.draws

        count = None
        if answers.finished:
            stands_for = combined(answers.finished)
            self.n_audited = int(np.count_nonzero(stands_for[~answers.left]))
            self.n_unsure = _n_skipped(answers, ranking) + max(d.changed for d in answers.finished)
            was_listed = answers.left | np.isfinite(answers.checks) | (stands_for > 0)
            rows = ranking[was_listed[ranking]]
            count = Count(fits.log_odds[rows], answers.found[rows], stands_for[rows], self.n_unsure)
            self.chances[self.order] = count.chances

        if fits.gives_chances:
            self.scores = np.where(answers.left, self.chances, answers.found)
            self.n_called = int(np.sum(self.chances[self.order] > 0.5))
        else:
            self.scores = fits.margins
            self.n_called = int(np.sum(fits.margins[self.order] > 0))
        if count:
            self.gain = count.gain()
            self.error = count.error(self.n_called)
            self.total = Estimate(*(np.nansum(answers.found) + self.gain.iloc[-1, :3]).tolist())

    def _draw(self, answers: Answers, request: Request) -> Draw | None:
        """The further rows that the audit needs to reach its size."""
        rows = self.order[~answers.drawn[self.order]]
        size = request.audit
        if size is None:
            size = 0 if answers.draws else usual_audit(len(rows))
        more = min(size - answers.drawn.sum(), len(rows))
        if more <= 0:
            return None
        rng = stream(request.seed, f"audit of {size}")
        stands_for = np.zeros(len(self.chances))
        stands_for[rows] = draw_audit(self.chances[rows], more, rng)
        return Draw(stands_for)


def _n_skipped(answers: Answers, ranking: np.ndarray) -> int:
    """How many checks since the draw are not at the top of the ranking.

    Checks that run down from the top leave typical rows behind. Scattered ones may have picked out
    the hits, as when no miss was written down, or when they followed another model's ranking.
    """
    n_listed_then = answers.finished[0].stands_for.sum()
    n_checked_since = max(round(n_listed_then) - np.sum(answers.left | answers.drawn), 0)
    is_unaudited = (answers.left | np.isfinite(answers.checks)) & ~answers.drawn
    first_rows = ranking[is_unaudited[ranking]][:n_checked_since]
    return int(answers.left[first_rows].sum())


def usual_audit(n_listed: int) -> int:
    """The size of an audit if the user gives none."""
    return min(USUAL_AUDIT, max(FEWEST_AUDITED, n_listed // 2))


def combined(draws: list[Draw]) -> np.ndarray:
    """How many rows each row stands for, when the draws share the list by their sizes."""
    stands_for = np.array([draw.stands_for for draw in draws])
    drawn = stands_for > 0
    others = stands_for - drawn
    # Every draw stands for the rows that the last one left undrawn.
    n_undrawn = others.sum(axis=1, keepdims=True)
    others *= n_undrawn[-1] / n_undrawn.clip(min=1)
    return (drawn.any(axis=0) + np.average(others, axis=0, weights=drawn.sum(axis=1))).round(2)
