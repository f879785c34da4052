"""The methods that the paper does not have, on the very samples of its two tables."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from puc_lib import AutoPUClassifier, FixedNegativeClassifier, PUcTeClassifier
from puc_lib._studies import protocols
from puc_lib._studies.paper import settings
from puc_lib._studies.protocols import PRIOR
from puc_lib.benchmark._experiment import Experiment, Row

BINS = 10


def calibration(probabilities: np.ndarray, is_positive: np.ndarray) -> Row:
    """The Brier score, and the mean gap between forecast and frequency in equally filled bins."""
    bins = np.array_split(np.argsort(probabilities, kind="stable"), BINS)
    gaps = [abs(probabilities[rows].mean() - is_positive[rows].mean()) for rows in bins]
    return {"brier": np.mean((probabilities - is_positive) ** 2), "gap": np.mean(gaps)}


def beyond_trial(dataset: str, seed: int) -> list[Row]:
    """Each method's error. ``given`` names the priors that it was told."""
    trial = protocols.draw(dataset, np.random.default_rng(seed))
    X, y = trial.pu_data()
    rows: list[Row] = []
    both: Row = {"prior": PRIOR, "target_prior": PRIOR, "random_state": seed}
    for method, given, model in (
        ("Auto", "both", AutoPUClassifier(**both)),
        ("Auto", "source", AutoPUClassifier(PRIOR, random_state=seed)),
        ("Auto", "none", AutoPUClassifier(random_state=seed)),
        ("FixedNegative", "both", FixedNegativeClassifier(**both)),
        ("PUc-te", "both", PUcTeClassifier(**both)),
    ):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The prior cannot be identified")
            model.fit(X, y, X_target=trial.target)
        row: Row = {"method": method, "given": given}
        row["error"] = trial.error(model.decision_function(trial.test))
        if isinstance(model, AutoPUClassifier):
            row |= calibration(model.predict_proba(trial.test)[:, 1], trial.test_labels > 0)
        rows.append(row)

    # The plain baseline: P against U, cut where the source's or the target's prior says.
    forest = RandomForestClassifier(random_state=seed).fit(X, y)
    votes, at_target = (forest.predict_proba(part)[:, 1] for part in (trial.test, trial.target))
    odds = y.sum() / (2 * PRIOR * (1 - y).sum())
    for given, cut in (("both", np.quantile(at_target, 1 - PRIOR)), ("source", odds / (1 + odds))):
        rows.append({"method": "forest", "given": given, "error": trial.error(votes - cut)})
    return rows


EXPERIMENTS = tuple(
    Experiment(
        f"beyond{number}",
        f"Table {number}'s first trials with the newer methods and a random forest",
        names,
        beyond_trial,
        25,
        settings(sizes) | {"calibration_bins": BINS},
        files,
        seed_name=f"table{number}",
    )
    for number, names, sizes, files in (
        (1, protocols.SHIFTS, protocols.SHIFT_SIZES, protocols.MNIST_FILES),
        (2, protocols.BENCHMARKS, protocols.BENCHMARK_SIZES, protocols.BENCHMARK_FILES),
    )
)
