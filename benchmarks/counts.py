"""The counts that ``puc score`` gives, against the truth on the real tasks.

Each draw has up to 4,000 rows of each side of a task, and half the source's positives are marked:
at random, or the half that a logistic regression on the true classes finds most obvious. It needs
the real data. No audit changes a fit, so many audits share one.
"""

import copy
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.common import report
from puc_lib import benchmark
from puc_lib.tables._audit import draw_audit
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._listing import Listing
from puc_lib.tables._problem import Problem

SEEDS = range(3)  # the constants were set on seeds from 100 up, and on these tasks alone
SEEN = ("mortality", "spam", "hotel", "diamonds")
CHECKS, AUDITS = 100, 20
REQUEST = Request(scenario="single-sample")


def draw(task: str, seed: int) -> Iterator[tuple[str, Problem, np.ndarray]]:
    """For each kind of marks, one table and then two files, with the scored rows' truth."""
    trial = benchmark.load_task(task).draw(seed)
    (X, fair), truth = trial.pu_data(), trial.pn_data()[1] == 1
    encoded = Problem(X.assign(marked=fair), None, "marked").X
    ease = LogisticRegression(max_iter=1000).fit(encoded, truth).decision_function(encoded)
    sides = (None, truth), (trial.target, np.asarray(trial.target_labels) == 1)
    for name, marks in (("Fair", fair), ("Obvious", truth & (ease >= np.median(ease[truth])))):
        for target, scored in sides:
            yield name, Problem(X.assign(marked=marks), target, "marked"), scored


def lists(problem: Problem, fits: Fits, truth: np.ndarray) -> Iterator[tuple[str, Listing]]:
    """The first list, the list after checking its top, and those after each of many audits."""
    blank = Answers(problem)
    yield "none", (first := Listing(problem, blank, fits, REQUEST))
    order, checks = first.order, np.full(len(truth), np.nan)
    checks[order[:CHECKS]] = truth[order[:CHECKS]]
    checked = copy.copy(problem)
    checked.checked_target = checks  # with one table, these are its own
    answers = Answers(checked)
    refitted = fits if problem.target else Fits(checked, answers, REQUEST)
    yield f"top {CHECKS}", Listing(checked, answers, refitted, REQUEST)
    for seed in range(AUDITS):
        answers = copy.deepcopy(blank)
        answers.audit[order] = draw_audit(first.chances[order], blank.audit[order], CHECKS, seed)
        answers.found = np.where(np.isnan(answers.audit), blank.found, truth)
        answers.n_audited = CHECKS
        yield f"audit of {CHECKS}", Listing(problem, answers, fits, REQUEST)


def judge(listing: Listing, truth: np.ndarray) -> dict[str, float]:
    if listing.gain is None or not listing.total or not listing.error:
        return {}
    (total, low, high), (hits, fewest, most, _) = listing.total, listing.gain.loc[listing.top]
    listed = truth[listing.order]
    found, wrong = (
        listed[: listing.top].sum(),
        listed != (np.arange(len(listed)) < listing.n_called),
    )
    return {
        "Share off by": abs(total - truth.sum()) / len(truth),
        "Width": (high - low) / len(truth),
        "Holds": float(low <= truth.sum() <= high),
        "Hits off by": abs(hits - found),
        "Hits hold": float(fewest <= found <= most),
        "Error holds": float(listing.error.low <= wrong.mean() <= listing.error.high),
    }


def summarise(runs: pd.DataFrame, by: list[str]) -> list[dict[str, str]]:
    forms = ["{:.3f}", "{:.2f}", "{:.0%}", "{:.0f}", "{:.0%}", "{:.0%}"]
    means = runs.groupby(by, sort=False).mean(numeric_only=True)
    return (
        means.transform(dict(zip(means, (f.format for f in forms), strict=True)))
        .reset_index()
        .to_dict("records")
    )


def main() -> None:
    rows = [
        {"task": task, "Files": "Two" if problem.target else "One", "Marks": marks, "Checks": name}
        | judge(listing, truth)
        for task in benchmark.TASKS["real"]
        for seed in SEEDS
        for marks, problem, truth in draw(task, seed)
        for name, listing in lists(problem, Fits(problem, Answers(problem), REQUEST), truth)
    ]
    runs = pd.DataFrame(rows)
    report(
        "counts",
        summarise(
            runs.sort_values(["Files", "Marks"], kind="stable"), ["Files", "Marks", "Checks"]
        ),
    )
    audits = runs[runs["Checks"].str.startswith("audit") & (runs["Files"] == "Two")]
    report("counts_unseen", summarise(audits[~audits["task"].isin(SEEN)], ["Marks"]))


if __name__ == "__main__":
    main()
