"""Time and peak memory from ten thousand rows to a million, each fit in a process of its own."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import puc_lib
from benchmarks.common import report, simulate, timed


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(name: str, rows: int) -> dict[str, str]:
    X, y, target = simulate((3 * rows // 10, 7 * rows // 10, rows), 20)
    model, before = getattr(puc_lib, name)(0.5, random_state=0), peak_megabytes()
    seconds, _ = timed(lambda: model.fit(X, y, X_target=target))
    peak, sample = peak_megabytes(), target[:10_000]
    return {
        "Method": name.removesuffix("PUClassifier").removesuffix("Classifier"),
        "Rows": f"{rows:,}",
        "Fit (s)": f"{seconds:.1f}",
        "Peak (MB)": f"{peak:.0f}",
        "Beyond input and imports (MB)": f"{peak - before:.0f}",
        "Agrees with the best rule": f"{np.mean(model.predict(sample) == (sample[:, 0] > 0)):.1%}",
    }


if __name__ == "__main__":
    names, sizes = ("PUcClassifier", "AutoPUClassifier"), (10**4, 10**5, 10**6)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        report("scale", [pool.submit(measure, name, n).result() for name in names for n in sizes])
