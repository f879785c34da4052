import numpy as np
import pytest

from puc_lib import PUcClassifier, PUClassifier, PUcTeClassifier, estimate_prior
from puc_lib._studies import protocols
from puc_lib._studies.beyond import calibration
from puc_lib._studies.paper import table_trial

REAL = [
    pytest.param(name, marks=pytest.mark.real_data) for name in ("positive-only", "banana", "susy")
]


@pytest.mark.parametrize("dataset", [*protocols.DIGITS, *REAL])
def test_no_row_is_used_twice_and_samples_hold_the_right_classes(dataset):
    trial, labels = (
        protocols.draw_rows(dataset, np.random.default_rng(0)),
        protocols.load(dataset)[1],
    )
    is_positive = labels % 2 == 0 if dataset.endswith("-only") else labels
    rows = np.concatenate(trial[:-1])
    assert len(set(rows)) == len(rows)
    assert [is_positive[part].mean() for part in trial[:-1]] == [1, 0, 0.5, 0.5, 0.5]
    assert (is_positive[trial.test] == (trial.test_labels == 1)).all()


@pytest.mark.parametrize(
    ("dataset", "shifted"), [(protocols.DIGITS[0], 0), (protocols.DIGITS[1], 1)]
)
def test_only_one_class_changes_its_digits(dataset, shifted):
    digits = protocols.load(dataset)[1]
    trials = [protocols.draw_rows(dataset, np.random.default_rng(seed)) for seed in range(10)]
    for side in ("unlabelled", "target"):
        drawn = digits[np.concatenate([getattr(trial, side) for trial in trials])]
        for parity in (0, 1):
            expected = 0.9 if side == "target" and parity == shifted else 0.1
            assert np.mean(drawn[drawn % 2 == parity] < 4) == pytest.approx(expected, abs=0.04)


def test_the_median_split_sends_central_rows_to_the_source():
    x = np.linspace(4, 6, 10_000)[:, None]
    source = protocols.median_split(protocols.is_central(x), np.random.default_rng(0))
    inner = np.abs(x[:, 0] - 5) < 0.5
    assert (source[inner].mean(), source[~inner].mean()) == pytest.approx((0.9, 0.1), abs=0.02)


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
