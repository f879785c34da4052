import numpy as np
import pytest

from puc_lib import PUcClassifier, PUClassifier, PUcTeClassifier, estimate_prior
from puc_lib._studies import protocols
from puc_lib._studies.beyond import calibration
from puc_lib._studies.paper import table_trial


def test_a_trials_shared_work_gives_what_the_classifiers_give_alone():
    dataset = "digits-negative-only"
    errors = {(row["method"], row["prior"]): row["error"] for row in table_trial(dataset, 5)}
    trial = protocols.draw(dataset, np.random.default_rng(5))
    X, y = trial.pu_data()
    for key, model in {
        ("PUc", "known"): PUcClassifier(0.5),
        ("PUc", "km2"): PUcClassifier(estimate_prior(X, y, "km2")),
        ("PU", "known"): PUClassifier(0.5),
        ("PUc-te", "known"): PUcTeClassifier(0.5),
    }.items():
        model.set_params(random_state=5).fit(X, y, X_target=trial.target)
        assert errors[key] == np.mean(2 * model.predict(trial.test) - 1 != trial.test_labels)


def test_calibration_of_a_constant_forecast():
    outcomes = np.arange(100) % 2 == 0
    assert calibration(np.full(100, 0.8), outcomes) == pytest.approx({"brier": 0.34, "gap": 0.3})
