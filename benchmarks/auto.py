"""The CPU time of Auto on 4,000 rows, beside that of an earlier commit in the same run.

It needs the real data, and the project's git history.
"""

import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import report, simulate
from puc_lib.benchmark import load_task
from puc_lib.tables import TableEncoder

EARLIER = "f97bd8a"  # version 0.1.0
TASKS = ("mortality", "crash", "insurance", "diamonds", "hotel")  # those with 4,000 source rows
ROOT = Path(__file__).parents[1]
# Run from a checkout, this times that checkout's library.
PROGRAM = """
import pickle, sys, time, warnings
from threadpoolctl import threadpool_limits
from puc_lib import AutoPUClassifier

warnings.simplefilter("ignore")
threadpool_limits(1)
for X, s, target, prior, scenario in pickle.load(sys.stdin.buffer):
    seconds = []
    for seed in range(2):
        model = AutoPUClassifier(prior, scenario=scenario, random_state=seed)
        start = time.process_time()
        model.fit(X, s, X_target=target)
        seconds.append(time.process_time() - start)
    print(min(seconds))
"""


def real(task: str) -> tuple:
    trial = load_task(task).draw(0)
    trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    return *trial.pu_data(), trial.target, trial.prior, trial.scenario


def seconds(checkout: Path | str, problems: list[tuple]) -> np.ndarray:
    command, given = [sys.executable, "-c", PROGRAM], pickle.dumps(problems)
    return np.array(subprocess.check_output(command, input=given, cwd=checkout).split(), float)


if __name__ == "__main__":
    problems = {"simulated": (*simulate((1200, 2800, 4000), 20), 0.5, "case-control")}
    problems |= {task: real(task) for task in TASKS}
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", EARLIER, "puc_lib"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        earlier, present = (seconds(place, list(problems.values())) for place in (folder, ROOT))
    rows = [
        {
            "Table": name,
            "Fit (s)": f"{ours:.2f}",
            "Version 0.1.0 (s)": f"{theirs:.2f}",
            "Ratio": f"{ours / theirs:.2f}",
            "Columns": str(X.shape[1]),
        }
        for (name, (X, *_)), ours, theirs in zip(problems.items(), present, earlier, strict=True)
    ]
    report("auto", rows)
