"""The error that ``puc score`` estimates against the true one, on fresh simulated fleets.

Each draw goes through files, as a user's tables would.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import report
from notebooks.example.simulate import fleet, simulate
from puc_lib.tables._analysis import analyse
from puc_lib.tables._problem import load_problem

DRAWS = 40


def check(seed: int, true_prior: float) -> list[dict]:
    """One draw, analysed with the true prior and with an estimated one."""
    tables, rows = simulate(seed), []
    with TemporaryDirectory() as folder:
        paths = Path(folder, "train.csv"), Path(folder, "target.csv")
        for path, table in zip(paths, tables, strict=True):
            table.drop(columns="worn").to_csv(path, index=False)
        problem = load_problem(*paths, "confirmed_worn")
    for name, prior in (("given, and correct", true_prior), ("estimated", None)):
        result = analyse(problem, prior=prior, seed=seed)
        error, low, high = 100 * np.array(result.error)
        truth = 100 * np.mean(result.called != tables[1]["worn"])
        figures = {"truth": truth, "gap": error - truth, "width": high - low}
        rows.append({"prior": name, **figures, "covered": low <= truth <= high})
    return rows


def summarise(name: str, draws: pd.DataFrame) -> dict[str, str]:
    return {
        "Prior": name,
        "True error (%)": f"{draws['truth'].mean():.1f} ({draws['truth'].sem():.1f})",
        "Estimate less truth (points)": f"{draws['gap'].mean():+.1f} ({draws['gap'].sem():.1f})",
        "Width of the range (points)": f"{draws['width'].mean():.0f}",
        "Range holds the truth": f"{draws['covered'].sum()} of {len(draws)}",
    }


if __name__ == "__main__":
    true_prior = fleet(200_000, 0, np.random.default_rng(0))["worn"].mean()
    results = Parallel(-1)(delayed(check)(seed, true_prior) for seed in range(1, DRAWS + 1))
    by_prior = pd.DataFrame([row for rows in results for row in rows]).groupby("prior", sort=False)
    report("target_error", [summarise(*group) for group in by_prior])
