"""The counts that ``puc score`` gives after an audit, against the truth.

``counts`` is on the real tasks, and needs their data. Each draw has up to 4,000 rows of each side,
and half of the source's positives are marked: at random, or the half that a logistic regression on
the true classes finds most obvious. No audit changes a fit, so many audits share one.

``counts_hidden`` is on simulated lists, with hits where the ranking is sure that there are none.
"""

import copy
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.common import report
from puc_lib import benchmark
from puc_lib.metrics import Estimate
from puc_lib.tables._audit import Count, draw_audit
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._listing import Listing
from puc_lib.tables._problem import Problem

SEEDS = range(2)
AUDITS_OF_A_DRAW = 15
SIZE = 100  # of an audit, and of the top of a list
ROWS = 5000  # of a simulated list
AUDITS_OF_A_CASE = 400
# The share of sure hits at the top, the share of hidden hits, and where in the list those begin.
HIDDEN = {
    "5% sure, 2% hidden anywhere": (0.05, 0.02, 0.05),
    "5% sure, 2% hidden in the lower half": (0.05, 0.02, 0.5),
    "20% sure, 5% hidden in the lower half": (0.2, 0.05, 0.5),
}
FORMS = {
    "Total: coverage": "{:.1%}",
    "Total: width": "{:.3f}",
    "Top 100: coverage": "{:.1%}",
    "Top 100: width": "{:.0f}",
    "Error: coverage": "{:.1%}",
}


def draw(task: str, seed: int) -> Iterator[tuple[str, Problem, np.ndarray]]:
    """For each kind of marks, one table and then two files, with the scored rows' truth."""
    trial = benchmark.load_task(task).draw(seed)
    X, fair = trial.pu_data()
    truth = trial.pn_data()[1] == 1
    encoded = Problem(X.assign(marked=fair), None, "marked").X
    ease = LogisticRegression(max_iter=1000).fit(encoded, truth).decision_function(encoded)
    obvious = truth & (ease >= np.median(ease[truth]))
    for name, marks in (("fair", fair), ("obvious", obvious)):
        table = X.assign(marked=marks)
        yield name, Problem(table, None, "marked"), truth
        yield name, Problem(table, trial.target, "marked"), np.asarray(trial.target_labels) == 1


def answered(problem: Problem, truth: np.ndarray, rows: np.ndarray) -> Answers:
    """What is known once these rows of the scored table have been checked."""
    checked = copy.copy(problem)
    checked.checks = [*problem.checks[:-1], np.where(rows, truth, np.nan)]
    return Answers(checked, None)


def audits(problem: Problem, truth: np.ndarray, seed: int) -> Iterator[tuple[str, Listing]]:
    """The list after each of many audits, without and with the answers for its top rows."""
    blank = Answers(problem, None)
    fits = Fits(problem, blank.training, Request())
    top = np.zeros(len(truth), bool)
    top[Listing(blank, fits, Request()).order[:SIZE]] = True
    refitted = fits
    if not problem.target:  # checks of the training rows move the prior
        refitted = Fits(problem, answered(problem, truth, top).training, Request())

    for k in range(AUDITS_OF_A_DRAW):
        request = Request(audit=SIZE, seed=AUDITS_OF_A_DRAW * seed + k)
        draws = Listing(blank, fits, request).draws
        drawn = draws[0].stands_for > 0
        for name, rows, model in (("audit", drawn, fits), ("whole sheet", drawn | top, refitted)):
            answers = answered(problem, truth, rows)
            answers.draws = draws
            answers.finished = draws
            answers.drawn = drawn
            yield name, Listing(answers, model, Request())


def judge(
    gain: pd.DataFrame, error: Estimate, n_called: int, listed: np.ndarray, n_rows: int
) -> dict[str, float]:
    """Set the figures beside the truth of the ``listed`` rows, in a table of ``n_rows``."""
    whole = gain.iloc[-1]
    top = gain.loc[SIZE]
    wrong = np.mean(listed != (np.arange(len(listed)) < n_called))
    return {
        "Total: coverage": float(whole.low <= listed.sum() <= whole.high),
        "Total: width": (whole.high - whole.low) / n_rows,
        "Top 100: coverage": float(top.low <= listed[:SIZE].sum() <= top.high),
        "Top 100: width": top.high - top.low,
        "Error: coverage": float(error.low <= wrong <= error.high),
    }


def real_runs() -> Iterator[dict]:
    for place, task in enumerate(benchmark.TASKS["real"]):
        for seed in SEEDS:
            for marks, problem, truth in draw(task, seed):
                files = "Two files" if problem.target else "One file"
                for checks, ours in audits(problem, truth, len(SEEDS) * place + seed):
                    listed = truth[ours.order]
                    figures = judge(ours.gain, ours.error, ours.n_called, listed, len(truth))
                    yield {"Case": f"{files}, {marks} marks, {checks}"} | figures


def simulated_lists() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """For each case, the model's log-odds and the true chances, down the ranking."""
    depth = np.arange(ROWS) / ROWS
    log_odds = np.linspace(1, -8.7, ROWS)
    yield f"Right chances, {expit(log_odds).mean():.0%} hits", log_odds, expit(log_odds)
    for name, (sure, hidden, start) in HIDDEN.items():
        chances = np.where(depth < sure, 1, hidden / (1 - start) * (depth >= start))
        yield name, np.where(depth < sure, 5, -6) - depth, chances


def simulated_runs() -> Iterator[dict]:
    rng = np.random.default_rng(0)
    for name, log_odds, chances in simulated_lists():
        for _ in range(AUDITS_OF_A_CASE):
            truth = rng.random(ROWS) < chances
            stands_for = draw_audit(expit(log_odds), SIZE, rng)
            count = Count(log_odds, np.where(stands_for > 0, truth, np.nan), stands_for)
            n_called = np.sum(count.chances > 0.5)
            listed = truth[stands_for == 0]
            figures = judge(count.gain(), count.error(n_called), n_called, listed, ROWS)
            yield {"Case": name} | figures


def summarise(runs: pd.DataFrame) -> list[dict[str, str]]:
    means = runs.groupby("Case", sort=False).mean()
    cells = {name: means[name].map(form.format) for name, form in FORMS.items()}
    return pd.DataFrame(cells).reset_index().to_dict("records")


def main() -> None:
    report("counts_hidden", summarise(pd.DataFrame(simulated_runs())))
    report("counts", summarise(pd.DataFrame(real_runs()).sort_values("Case")))


if __name__ == "__main__":
    main()
