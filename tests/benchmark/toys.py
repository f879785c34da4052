"""A trial that costs nothing, and misbehaves as the folder ``TOY_DIR`` tells it to.

A file there named ``fail-SEED``, ``hang-SEED``, ``die-SEED`` (once) or ``crash-SEED`` (always)
acts on that trial. The folder is outside the experiment's definition, as a full disk would be.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from puc_lib.benchmark._experiment import Experiment
from puc_lib.benchmark._runner import run

ROOT = Path(__file__).parents[2]


def trial(dataset, seed):
    folder = Path(os.environ["TOY_DIR"])
    with (folder / "started").open("a") as log:
        log.write(f"{seed} {os.getpid()}\n")
    if (folder / f"fail-{seed}").exists():
        raise RuntimeError("told to fail")
    if (folder / f"die-{seed}").exists():
        (folder / f"die-{seed}").unlink()
        os._exit(1)
    if (folder / f"crash-{seed}").exists():
        os._exit(1)
    while (folder / f"hang-{seed}").exists():
        time.sleep(0.01)
    rng = np.random.default_rng(seed)
    threads = max(pool["num_threads"] for pool in threadpool_info())
    return [
        {"method": method, "error": rng.random(), "count": rng.integers(9), "threads": threads}
        for method in ("PUc", "PU")
    ]


TOY = Experiment("toy", "A toy.", ("a", "b"), trial, trials=4, settings={"size": 1})


def started(folder):
    """The (seed, process id) of every trial started since the last call."""
    path = folder / "started"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return [tuple(map(int, line.split())) for line in lines]


def contents(folder):
    """Everything in a folder, hidden files too."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


if __name__ == "__main__":
    run(TOY, out=sys.argv[1], progress=False)
