"""Sort a person's checks by what they can be used for."""

from dataclasses import dataclass

import numpy as np

from puc_lib.tables._earlier import numbers
from puc_lib.tables._problem import Problem

UNANSWERED = 0.05  # the share of an audit that may stay blank; the range allows for any answers


@dataclass(frozen=True)
class Answers:
    """Each array has a value for every row of the scored table, and NaN where there is none."""

    found: np.ndarray  # 1 or 0 for every row whose class is known, by a mark or a check
    ordinary: np.ndarray  # the checks that may correct the model: none is an audit's
    audit: np.ndarray  # how many rows each row of an earlier audit stands for
    n_audited: int  # its answers, or 0 unless it is finished
    warnings: list[str]


def read_answers(problem: Problem) -> Answers:
    """Set an audit's checks apart from the others, and leave out any that would bias a count."""
    table, warnings = problem.scored, []
    blank = np.full(len(table.cells), np.nan)
    given = problem.checked_target, problem.checked if problem.same or not problem.target else None
    checks = next(values for values in (*given, blank) if values is not None)
    found = checks if problem.target else np.where(problem.y == 1, 1, checks)
    if not (left := np.isnan(found)).any():
        raise ValueError("Every row is marked or checked already, so none is left to rank.")
    rank, audit = (
        numbers(table, name).to_numpy(float) if name in problem.earlier else blank
        for name in ("rank", "audit")
    )

    drawn = np.isfinite(audit)
    ordinary, n_audited = np.where(drawn, np.nan, checks), int(np.sum(drawn & ~left))
    if n_audited < (1 - UNANSWERED) * drawn.sum():
        warnings.append(
            f"The audit is not finished: {n_audited} of its {drawn.sum()} rows have an answer. No "
            "figure rests on it yet, since the rows that get done first are not typical. Write yes "
            "or no for every row that has a number in the column audit."
        )
    elif drawn.any() and np.nansum(audit) < (1 - UNANSWERED) * np.sum(drawn | left):
        warnings.append(
            "The audit was left out, since it does not stand for the whole list: rows were added, "
            "or some of its own were removed. Restore them, or delete the column audit."
        )
    n_audited *= not warnings

    # The latest checks are those of rows that still have a rank.
    latest = ~np.isnan(ordinary + rank)
    latest = latest if latest.any() else ~np.isnan(ordinary)
    if (
        latest.any()
        and ordinary[latest].all()
        and not rank[latest].max() <= np.fmin.reduce(rank[left])
    ):
        ordinary[latest] = np.nan
        warnings.append(
            f"All {latest.sum():,} checks say yes, as if only the hits had been written down, so "
            "they do not correct the chances. Write no for each miss that you checked: a blank "
            "means that nobody looked, and the row comes back at the top of the list."
        )
    return Answers(found, ordinary, audit, n_audited, warnings)
