"""What to tell the reader: the summary, the warnings, and the next step."""

import shlex

import numpy as np

from puc_lib._common.cells import fold, quote
from puc_lib.metrics import Estimate
from puc_lib.tables._analysis import Run
from puc_lib.tables._explain import leaking_columns
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._listing import combined, usual_audit

FEW_ROWS = 50  # a share measured on fewer rows has a 95% range of over 14 points each way
SOME_OUTSIDE = 0.1  # ten times the share that looks new when nothing has moved


def percent(share: float) -> str:
    """Whole per cent, with a decimal where a small share would otherwise lose its meaning."""
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def _counted(hits: Estimate) -> str:
    return f"{hits.estimate:,.0f} ({hits.low:,.0f} to {hits.high:,.0f})"


def _ignore(name: str) -> str:
    """The option that leaves a column out, as it may be pasted into a shell."""
    return f"--ignore={shlex.quote(name if name.isprintable() else fold(name))}"


def known(run: Run) -> str:
    """The hits that are marked or found, which no estimate is needed for."""
    answers = run.answers
    n_checks = np.isfinite(answers.checks).sum()
    n_found = np.nansum(answers.found) - answers.size[1]
    found = f"{n_found:,.0f} found in {n_checks:,} checks" if n_checks else "none found by checks"
    if not run.problem.target:
        return f"{answers.size[1]:,} marked, and {found}"
    n_trained = np.isfinite(answers.training).sum()
    return f"{found} (the training file has {n_trained:,} checks)" if n_trained else found


def summary(run: Run) -> str:
    """The report's headline figures as plain text."""
    result = run.result
    lines = [f"Ranked {len(run.listing.order):,} rows. Known hits: {known(run)}."]
    if result.total and result.hits and result.error:
        error, low, high = map(percent, result.error)
        lines += [
            f"Hits in all {len(result.scores):,} rows: {_counted(result.total)}, the known ones "
            f"included. This rests on an audit of {run.listing.n_audited:,} rows.",
            f"Expected hits in the top {result.top:,} of the unchecked rows: "
            f"{_counted(result.hits)}, against {result.random_hits:,.0f} at random.",
            f"Calling the first {result.n_called:,} unchecked rows hits, and the rest misses, "
            f"would be wrong for {error} of all unchecked rows ({low} to {high}).",
        ]
    else:
        lines.append("The hits are not counted yet, since only a finished audit can count them.")
    lines.append(f"Next: {result.next_step}")
    return "\n".join(lines)


def next_step(run: Run, sheets: list[str] | None) -> str:
    """The step that gives a count, or finds more hits. ``sheets`` is None if there is no folder."""
    listing = run.listing
    task = "To find hits, check rows from rank 1 down."
    n_drawn = sum(np.count_nonzero(draw.stands_for) for draw in listing.draws)
    if not n_drawn:
        size = usual_audit(len(listing.order))
        option = f"audit={size}" if sheets is None else f"--audit {size}"
        return f"{task} To count them, draw an audit with {option}."

    if len(listing.draws) > len(run.answers.finished):
        n_blank = np.count_nonzero(combined(listing.draws)[listing.order])
        task += (
            f" For {'a narrower' if listing.total else 'the'} count, check every row that has a "
            f"number in the column audit ({n_blank:,} of {n_drawn:,} are left)."
        )
    if sheets is None:
        column = run.problem.checked or "found"
        return (
            f"{task} Write yes or no for each in a column {column!r} of the data frame scores, "
            f"and score that frame with checked={column!r}."
        )
    if sheets:
        return (
            f"Open {' and '.join(sheets)}. {task} Write yes or no in the column found, save, and "
            "run the same command again."
        )
    n_checks = np.isfinite(run.answers.checks).sum()
    return (
        f"For a sheet with further rows from the top, add --top {n_checks + listing.top}. "
        f"For a narrower count, add --audit {2 * n_drawn}."
    )


def doubts(run: Run) -> list[str]:
    """Reasons to distrust the result, in plain words, the gravest first."""
    found = _of_the_checks(run)
    for name in leaking_columns(run.problem):
        found.append(
            f"Column {quote(name)} gives the marks away: alone, it tells marked from unmarked rows "
            f"almost perfectly. If it was filled in because of the mark, add {_ignore(name)} to "
            "leave it out."
        )
    return found + _of_the_target(run) + _of_the_model(run.fits, run.request)


def _of_the_checks(run: Run) -> list[str]:
    answers = run.answers
    found = list(answers.warnings)
    if answers.is_outdated and not answers.finished:
        found.append(
            "An earlier audit does not stand for this list: too many rows have been added, "
            "removed, changed or marked since its draw. Its answers are kept, but give no count."
        )
    if run.listing.n_unsure:
        found.append(
            f"Each range was widened by {run.listing.n_unsure:,} rows, which the audit cannot "
            "speak for. Since its draw, rows have changed, or some were checked while others above "
            "them were not. A blank means that nobody looked, so write no for each miss."
        )
    return found


def _of_the_target(run: Run) -> list[str]:
    shift = run.fits.shift
    moves = run.result.moves
    if shift is None or moves is None:
        return []
    if shift.outside_support > SOME_OUTSIDE:
        warning = (
            f"{shift.outside_support:.0%} of the target rows are unlike any training row, so their "
            "order is a guess. Check that both files use the same units."
        )
        if len(moves):
            name = moves.at[0, "column"]
            warning += (
                f" Column {quote(name)} differs most. If it only says when or where the rows were "
                f"collected, add {_ignore(name)} to leave it out."
            )
        return [warning]
    if shift.detected and shift.effective_sample_size < FEW_ROWS:
        return [
            "Only a small part of the training file resembles the target: it is worth about "
            f"{shift.effective_sample_size:.0f} rows there."
        ]
    return []


def _of_the_model(fits: Fits, request: Request) -> list[str]:
    found = []
    if fits.is_guessing:
        found.append(
            "The ranking is not clearly better than a random order. Add columns that say more "
            "about each row, or mark more of the known positives."
        )
    if fits.shift and request.method in ("puc-te", "fixed-negative") and not request.target_prior:
        found.append(
            "This method needs the target's share of positives, and took it to equal the training "
            "population's. If it differs, give it with --target-prior."
        )
    if fits.n_positives < FEW_ROWS:
        found.append(
            f"There are only {fits.n_positives} distinct marked rows, so the order is rough."
        )
    return found
