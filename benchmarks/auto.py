"""The CPU time of Auto on 4,000 rows. It needs the real data."""

import warnings
from functools import partial

from benchmarks.common import report, simulate, timed
from puc_lib import AutoPUClassifier, TableEncoder
from puc_lib.benchmark import load_task

TASKS = ("mortality", "crash", "insurance", "diamonds", "hotel")  # those with 4,000 source rows


def real(task: str) -> tuple:
    trial = load_task(task).draw(0)
    trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    return *trial.pu_data(), trial.target, trial.prior, trial.scenario


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    problems = {"simulated": (*simulate((1200, 2800, 4000), 20), 0.5, "case-control")}
    problems |= {task: real(task) for task in TASKS}
    rows = []
    for name, (X, s, target, prior, scenario) in problems.items():
        model = AutoPUClassifier(prior, scenario=scenario, random_state=0)
        seconds, _ = timed(partial(model.fit, X, s, X_target=target), repeats=2)
        rows.append({"Table": name, "Fit (s)": f"{seconds:.2f}", "Columns": str(X.shape[1])})
    report("auto", rows)
