"""The methods that the paper does not have, on the very samples of its two tables."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from puc_lib import (
    AutoPUClassifier,
    FixedNegativeClassifier,
    PUcClassifier,
    PUcTeClassifier,
    benchmark,
)
from puc_lib._common.sampling import Design
from puc_lib._practice.default.calibrated import with_priors
from puc_lib.benchmark import TASKS, Experiment, Row, Trial
from puc_studies.calibration import calibration_gap

PRIOR = 0.5  # of every source and target in the paper
BINS = 10


def fit_auto(trial: Trial) -> AutoPUClassifier:
    """Auto with both priors. Under others it needs no refit, since it learns without them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A prior of")
        return benchmark.fit(AutoPUClassifier(), trial)


def beyond_trial(trial: Trial) -> list[Row]:
    """Each method's error. ``given`` names the priors that it was told."""
    auto, rows = fit_auto(trial), []
    for given, model in (
        ("both", auto),
        ("source", with_priors(auto, PRIOR, None)),
        ("none", with_priors(auto, auto.prior_interval_.estimate, None)),
    ):
        chances, is_positive = model.predict_proba(trial.test)[:, 1], trial.test_labels > 0
        row: Row = {"method": "Auto", "given": given, "error": trial.error(chances - 0.5)}
        row["brier"] = np.mean((chances - is_positive) ** 2)
        rows.append(row | {"gap": calibration_gap(chances, is_positive, BINS)})
    for method, given, estimator in (
        ("PUc, clipped coefficients", "source", PUcClassifier(clip="coefficients")),
        ("FixedNegative", "both", FixedNegativeClassifier()),
        ("PUc-te", "both", PUcTeClassifier()),
    ):
        scores = benchmark.fit(estimator, trial, priors=given).decision_function(trial.test)
        rows.append({"method": method, "given": given, "error": trial.error(scores)})

    # The plain baseline: P against U, cut where the source's or the target's prior says.
    forest = benchmark.fit(RandomForestClassifier(), trial)
    votes, at_target = (forest.predict_proba(part)[:, 1] for part in (trial.test, trial.target))
    c = Design.of(trial.pu_data()[1], trial.scenario).label_frequency(PRIOR)
    cuts = {"both": np.quantile(at_target, 1 - PRIOR), "source": c / (2 - c)}
    for given, cut in cuts.items():
        rows.append({"method": "forest", "given": given, "error": trial.error(votes - cut)})
    return rows


EXPERIMENTS = tuple(
    Experiment.on_tasks(
        f"beyond{number}",
        f"Table {number}'s first trials with the newer methods and a random forest",
        TASKS[f"table{number}"],
        beyond_trial,
        25,
        {"calibration_bins": BINS},
    )
    for number in (1, 2)
)
