"""How well each method estimates the prior, on the source side of Table 2's data sets."""

import numpy as np
import pandas as pd

from puc_lib import estimate_prior, prior_interval
from puc_lib._studies import protocols
from puc_lib.benchmark._experiment import Experiment, Row

PRIORS = (0.2, 0.5, 0.7)


def prior_trial(dataset: str, seed: int) -> list[Row]:
    """Each method's estimate at each true prior, and BBE's interval."""
    rng, rows = np.random.default_rng(seed), []
    for truth in PRIORS:
        X, y = protocols.draw(dataset, rng, truth).pu_data()
        interval = prior_interval(X, y, random_state=seed)
        row: Row = {"method": "bbe", "truth": truth, "estimate": interval.estimate}
        row |= {"low": interval.low, "high": interval.high, "identified": int(interval.identified)}
        rows.append(row)
        for method in ("km1", "km2", "elkan-noto"):
            estimate = estimate_prior(X, y, method, random_state=seed)
            rows.append({"method": method, "truth": truth, "estimate": estimate})
    return rows


def report(frame: pd.DataFrame) -> str:
    errors = frame.assign(miss=(frame["estimate"] - frame["truth"]).abs())
    table = errors.pivot_table("miss", "dataset", "method", sort=False, margins=True)
    return "Mean absolute error of the estimated prior\n" + table.round(3).to_string()


EXPERIMENTS = (
    Experiment(
        "priors",
        "Four estimators of the prior on Table 2's data sets",
        protocols.BENCHMARKS,
        prior_trial,
        10,
        {"sizes": protocols.BENCHMARK_SIZES._asdict(), "priors": list(PRIORS)},
        protocols.BENCHMARK_FILES,
        report,
    ),
)
