"""The processor time and peak memory of ``puc score``, beside one fit of the default model.

The files are simulated pumps, with an id, a date, a category, two numbers and a free text. Each run
has a process of its own, which starts with the name of a folder. Peak memory is as Linux gives it.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import report
from puc_lib import AutoPUClassifier
from puc_lib._cli import main
from puc_lib.tables import score_table  # noqa: F401 (importing it is part of the start-up)
from puc_studies.pumps import fleet

SIZES = (4_000, 1), (4_000, 2), (40_000, 2), (1_000_000, 1)  # rows of a file, and files


def run(folder: Path) -> None:
    """Run the command on the folder's files, and store what it cost."""
    start_up, fit, fits = time.process_time(), AutoPUClassifier.fit, []

    def timed_fit(*arguments: object, **options: object) -> AutoPUClassifier:
        start, model = time.process_time(), fit(*arguments, **options)
        fits.append(time.process_time() - start)
        return model

    AutoPUClassifier.fit = timed_fit
    files = map(str, sorted(folder.glob("*.csv")))
    options = ["--label", "marked", "--out", str(folder / "out")]
    if main(["score", *files, *options]):
        sys.exit(1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    cost = [start_up, time.process_time() - start_up, fits[0], peak]
    (folder / "cost.json").write_text(json.dumps(cost))


def measure(n: int, n_files: int) -> dict[str, str]:
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for shift in range(n_files):
            table = fleet(n, shift, rng).rename_axis("pump_id")
            marked = table.pop("worn") & (rng.random(n) < 0.5)
            table = table if shift else table.assign(marked=marked)
            table.to_csv(Path(folder, f"{shift}.csv"))
        subprocess.run([sys.executable, "-m", "benchmarks.score", folder], check=True)
        start_up, seconds, fit, peak = json.loads(Path(folder, "cost.json").read_text())
    return {
        "Files × rows": f"{n_files} × {n:,}",
        "Seconds": f"{seconds:.1f}",
        "In fits": f"{seconds / fit:.1f}",
        "Start-up (seconds)": f"{start_up:.1f}",
        "Peak memory (GB)": f"{peak:.2f}",
    }


if __name__ == "__main__":
    if sys.argv[1:]:
        run(Path(sys.argv[1]))
    else:
        report("score", [measure(*size) for size in SIZES])
