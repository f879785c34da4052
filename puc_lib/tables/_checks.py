"""Sort a person's checks by what they can be used for."""

import numpy as np

from puc_lib.tables._earlier import numbers
from puc_lib.tables._problem import Problem

UNANSWERED = 0.05  # the share of an audit that may stay blank; the range allows for any answers


class Answers:
    """An audit's checks set apart from the others, without any that would bias a count.

    Each array has a value for every row of the scored table, and NaN where there is none.

    Attributes
    ----------
    found : 1 or 0 for every row whose class is known, by a mark or a check
    ordinary : the checks that may correct the model: none is an audit's
    audit : how many rows each row of an earlier audit stands for
    n_audited : its answers, or 0 unless it is finished
    warnings : why some checks were left out
    """

    def __init__(self, problem: Problem) -> None:
        blank = np.full(len(problem.scored.cells), np.nan)
        own = problem.checked if problem.same or not problem.target else None
        checks = next(given for given in (problem.checked_target, own, blank) if given is not None)
        self.found = checks if problem.target else np.where(problem.y == 1, 1, checks)
        if not (left := np.isnan(self.found)).any():
            raise ValueError("Every row is marked or checked already, so none is left to rank.")
        rank, self.audit = (
            numbers(problem.scored, name).to_numpy(float) if name in problem.earlier else blank
            for name in ("rank", "audit")
        )

        self.warnings = []
        drawn = np.isfinite(self.audit)
        answered = int(np.sum(drawn & ~left))
        if answered < (1 - UNANSWERED) * drawn.sum():
            self.warnings.append(
                f"The audit is not finished: {answered} of its {drawn.sum()} rows have an answer. "
                "No figure rests on it yet, since the rows that get done first are not typical. "
                "Write yes or no for every row that has a number in the column audit."
            )
        elif drawn.any() and np.nansum(self.audit) < (1 - UNANSWERED) * np.sum(drawn | left):
            self.warnings.append(
                "The audit was left out, since it does not stand for the whole list: rows were "
                "added, or some of its own were removed. Restore them, or delete the column audit."
            )
        self.n_audited = 0 if self.warnings else answered

        self.ordinary = np.where(drawn, np.nan, checks)
        # The latest checks are those of rows that still have a rank.
        latest = ~np.isnan(self.ordinary + rank)
        latest = latest if latest.any() else ~np.isnan(self.ordinary)
        all_hits = latest.any() and self.ordinary[latest].all()
        if all_hits and not rank[latest].max() <= np.fmin.reduce(rank[left]):
            self.ordinary[latest] = np.nan
            self.warnings.append(
                f"All {latest.sum():,} checks say yes, as if only the hits had been written down, "
                "so they do not correct the chances. Write no for each miss that you checked: a "
                "blank means that nobody looked, and the row comes back at the top of the list."
            )
