"""What to tell the reader: the summary, the warnings, and the next step."""

from typing import Any

import numpy as np

from puc_lib._common.cells import quote
from puc_lib._common.sampling import SCENARIOS, Design
from puc_lib._practice.prior.interval import percentages
from puc_lib.metrics import Estimate
from puc_lib.tables._analysis import Run
from puc_lib.tables._commands import command
from puc_lib.tables._explain import new_columns, rare_value
from puc_lib.tables._fitting import FEWEST_AUDITED

FEW_ROWS = 50  # a share measured on fewer rows has a 95% range of over 14 points each way
SOME_OUTSIDE = 0.1  # ten times the share that looks new when nothing has moved
BASELINE_LEAD = 0.02  # of PU AUC; two models' held-out figures differ by less through chance alone
USUAL_AUDIT = 100  # gives a share to within about three points
UNSETTLED = (
    "Marks cannot settle the count. If they are a fair sample of the hits, the prior and the "
    "counts are upper bounds, as rows that only look like hits are counted too. If mostly the "
    "obvious hits were marked, the counts are too low. Only an audit can tell."
)


def percent(share: float) -> str:
    """Whole per cent, with a decimal where a small share would otherwise lose its meaning."""
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def counted(hits: Estimate) -> str:
    return "{:,.0f} ({:,.0f} to {:,.0f})".format(*hits)


def basis(run: Run) -> str:
    """What the total rests on, or why there is none."""
    if n := run.answers.n_audited:
        return f"This rests on an audit of {n:,} rows, and holds whatever the marks were like."
    if run.result.total:
        checks = np.isfinite(run.answers.ordinary).any()
        marks = "the marks and your checks, but on no audit" if checks else "the marks alone"
        grounds = marks if run.estimated else "the marks and your prior"
        return f"This rests on {grounds}. {UNSETTLED}"
    why = (
        "the ranking is no better than chance"
        if run.fits.is_blind
        else "most target rows are unlike any training row"
    )
    return f"The data give no estimate, as {why}. An audit would give one."


def summary(run: Run) -> str:
    """The report's headline figures as plain text."""
    r, interval = run.result, run.result.prior_interval
    known = f", counting the {run.known:,} known" if run.known else ""
    total = counted(r.total) + known if r.total else "withheld"
    prior, low, high = percentages(r.prior, interval.low, interval.high)
    prior += f" (estimated, {low} to {high})" if run.estimated else " (given)"
    lines = [f"Hits in all {len(r.scores):,} rows: {total}. {basis(run)}"]
    lines.append(f"Prior: {prior if run.has_prior else 'the data give no estimate'}, {r.scenario}.")
    if run.request.scenario is None:
        lines.append(scenario_note(run))
    if r.hits and r.error:
        error = "target error" if run.problem.target else "error"
        lines += [
            f"Expected hits in the top {r.top:,}: {counted(r.hits)}, against "
            f"{r.random_hits:,.0f} at random.",
            f"Called positive: {r.n_called:,} of {len(run.listing.order):,} ranked rows.",
            "Estimated {}: {} ({} to {}).".format(error, *map(percent, r.error)),
        ]
    return "\n".join([*lines, f"Next: {r.next_step}"])


def scenario_note(run: Run) -> str:
    """What the scenario means, and what the data would say of the prior under the other one."""
    r, y = run.result, run.problem.y
    (other,) = set(SCENARIOS) - {r.scenario}
    meanings = {
        "single-sample": "the marked rows were picked out of the same table as the others",
        "case-control": "the marked rows were collected apart from the others",
    }
    # The share of positives among the unlabelled rows is the same under either scenario.
    hidden = Design.of(y, r.scenario).hidden(r.prior_interval.estimate)
    (prior,) = percentages(Design.of(y, other).prior(hidden))
    return (
        f"{'You said' if run.request.scenario else 'It was assumed'} that {meanings[r.scenario]} "
        f"({r.scenario}). If {meanings[other]}, use --scenario {other}"
    ) + (f": the data then put the prior at {prior}." if run.has_prior else ".")


def doubts(run: Run) -> list[str]:
    """Reasons to distrust the result, in plain words, the gravest first."""
    r, problem, shift, request = run.result, run.problem, run.fits.shift, run.request
    interval, by_marks, found = r.prior_interval, run.listing.by_marks, [*run.answers.warnings]
    if r.total and by_marks and _is_outside(r.total, by_marks) and _is_outside(by_marks, r.total):
        found.append(
            f"The audit contradicts the marks, which would give {counted(by_marks)} hits in all. "
            f"The marks look biased{', or the rule has changed between the files' * bool(shift)}"
            f"{', or the prior that you gave is wrong' * (not run.estimated)}. "
            "Every count follows the audit."
        )
    if shift and shift.outside_support > SOME_OUTSIDE:
        found += [
            f"Column {quote(name)} makes most target rows look new: its values there are not in "
            "the training file. If it only says when or where the rows were collected, leave it "
            f"out with --ignore {quote(name)}."
            for name in new_columns(problem)
        ]
        found.append(
            f"{shift.outside_support:.0%} of the target rows are unlike any training row, so their "
            "order is a guess. Check that both files use the same units."
        )
    elif shift and shift.detected and shift.effective_sample_size < FEW_ROWS:
        found.append(
            "Only a small part of the training file resembles the target: it is worth about "
            f"{shift.effective_sample_size:.0f} rows there."
        )
    if run.fits.is_guessing:
        found.append(
            "The ranking is not clearly better than a random order. Add columns that say more "
            "about each row, or mark more of the known positives."
        )
    if not run.estimated and (objection := interval.objection(r.prior)):
        found.append(objection)
    if interval.warning:
        found.append(interval.warning)
    if r.total and not run.answers.n_audited:
        if shift and (rare := rare_value(problem, run.listing.chances)):
            found.append(
                "Rows with {} in column {} carry {:.0%} of the expected hits, but are only {:.1%} "
                "of the training file. They may not be the same kind of row there.".format(*rare)
            )
        if run.estimated and not interval.identified:
            found.append(
                "The data do not settle the prior, which is the share of hits, so it may be far "
                "lower than estimated. That changes the counts, but not the order of the list."
            )
    if shift and request.method in ("puc-te", "fixed-negative") and not request.target_prior:
        found.append(
            "This method needs the target's share of positives, and took it to equal the prior. "
            "If it differs, give it with --target-prior."
        )
    if run.fits.n_positives < FEW_ROWS:
        found.append(
            f"There are only {run.fits.n_positives} distinct marked rows, so every figure is rough."
        )
    if r.pu_auc["logistic regression"] > r.pu_auc["model"] + BASELINE_LEAD:
        other = "logistic" if request.method == "auto" else "auto"
        found.append(f"A plain logistic regression ranks these rows better. Try --method {other}.")
    if not shift and 0 < np.sum(problem.y[run.answers.ordinary == 1]) < problem.y.sum():
        found.append(
            f"Some checked rows are also marked in {quote(problem.label)}. If the check was the "
            "reason, clear that mark: hits taken from the top of a list are not typical ones."
        )
    if problem.same:
        marked = problem.y[run.listing.order[: r.top]].sum()
        found.append(
            f"Both files hold the same rows, so {marked:,} of the top {r.top:,} are marked "
            "already. Leave out TARGET to rank only the rows that are not."
        )
    return found


def next_step(run: Run, options: dict[str, Any]) -> str:
    """How to find hits and how to count them. Each command has an indented line of its own."""
    checked, drawn = options.get("checked"), np.isfinite(run.listing.audit)
    column, done = checked or "found", run.answers.n_audited
    place = "scores.csv" if "out" in options else "the data frame scores"
    record = (
        f"In {place}, write yes or no for each in {'the' if checked else 'a new'} column "
        f"{quote(column)}. Then run:{command(options, again=True, checked=column)}"
    )
    find = "To find hits, check rows from rank 1 down, and skip none."
    if drawn.any() and (not done or drawn.sum() > np.isfinite(run.answers.audit).sum()):
        count = "To count the hits, check every row that has a number in the column audit."
        return f"{count} {record}{find} Record them in the same way."
    n_ranked = len(run.listing.order)
    size = max(2 * drawn.sum(), USUAL_AUDIT) if done else min(USUAL_AUDIT, n_ranked // 2)
    if not FEWEST_AUDITED <= size < done + n_ranked:
        return f"{find} {record}".rstrip()
    count = "To narrow the count, enlarge the" if done else "To count the hits, draw a random"
    again = command(options, again=bool(checked), audit=int(size)).rstrip()
    return f"{find} {record}{count} audit:{again}"


def _is_outside(first: Estimate, second: Estimate) -> bool:
    return not second.low <= first.estimate <= second.high
