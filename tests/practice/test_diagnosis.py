import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from puc_lib import diagnose_shift
from puc_lib._common.samples import Samples
from puc_lib._practice.shift.measure import Shift
from puc_studies import advice
from tests.samples import one_class_moves, population, two_normals


def test_a_known_shift_is_measured():
    (X, y), (T, _) = two_normals(300, 1000, columns=3), population(1000, columns=3, shift=1)
    frames = [pd.DataFrame(rows.round(1), columns=["a", "b", "c"]) for rows in (X, T)]
    found = diagnose_shift(frames[0], y, X_target=frames[1], prior=0.4, random_state=0)
    assert found.auc == pytest.approx(stats.norm.cdf(0.5**0.5), abs=0.03)
    assert found.effective_sample_size / 1000 == pytest.approx(np.exp(-1), abs=0.15)
    assert np.corrcoef(np.log(found.weights), X[:, 2])[0, 1] > 0.9
    assert found.moved_columns.index[0] == "c" and "c (0." in str(found)
    for name, distance in found.moved_columns.items():
        expected = stats.ks_2samp(frames[0][name][y == 0], frames[1][name], method="asymp")
        assert distance == pytest.approx(expected.statistic)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_no_shift(kind):
    (X, y), (T, _) = two_normals(200, 400), population(400, shift=0)
    found = diagnose_shift(kind(X), y, X_target=kind(T), random_state=0)
    assert found.advice.startswith("No shift") and found.outside_support < 0.04
    assert found.effective_sample_size > 350
    assert found.explained_by_positives == pytest.approx(0.4, abs=0.08)


@pytest.mark.parametrize(
    ("moved", "method", "explained"),
    [("positives", "FixedNegativeClassifier", 0), ("negatives", "PUcTeClassifier", 0.5)],
)
def test_the_shortcut_for_the_class_that_moved_is_offered_as_a_bet(moved, method, explained):
    X, y, T, _ = one_class_moves(moved)
    found = diagnose_shift(X, y, X_target=T, random_state=0)
    assert "AutoPUClassifier" in found.advice and [bet.method for bet in found.bets] == [method]
    stayed = "negatives" if moved == "positives" else "positives"
    assert f"the {stayed}" in found.bets[0].condition and found.bets[0].condition in str(found)
    assert found.explained_by_positives == pytest.approx(explained, abs=0.08)
    assert found.outside_support == pytest.approx(0.5, abs=0.05)


def test_the_share_outside_the_support_is_steady_and_near_the_truth():
    """After a slide of three deviations, the density ratio at x is exp(3 x - 4.5)."""
    shares = []
    for seed in range(4):
        X, T = np.random.default_rng(seed).normal([[[0, 0]], [[3, 0]]], size=(2, 1000, 2))
        shares.append(Shift(Samples(X, np.zeros(1000), T, "case-control", seed)).outside_support)
    assert shares == pytest.approx([stats.norm.sf((np.log(50) + 4.5) / 3, 3)] * 4, abs=0.07)


def test_a_target_out_of_reach_is_reported_not_refused():
    X, y = two_normals()
    found = diagnose_shift(X, y, X_target=X + 50, random_state=0)
    assert found.auc == found.outside_support == 1
    assert any("100%" in caveat for caveat in found.caveats)


def test_positives_that_only_became_rarer_are_told_from_ones_that_moved():
    (X, y), (T, _) = two_normals(300, 600, prior=0.5), population(600, prior=0.15, shift=0)
    found = diagnose_shift(X, y, X_target=T, prior=0.5, random_state=0)
    (bet,) = found.bets
    assert bet.method == "AutoPUClassifier" and "rarer" in bet.condition


def test_a_target_made_of_the_sources_own_rows_has_not_moved():
    X, y = two_normals()
    found = diagnose_shift(X, y, X_target=X[y == 0], random_state=0)
    assert found.auc < 0.53 and found.outside_support == 0 and not found.bets


@pytest.mark.parametrize("dataset", [*advice.TOWARDS, "simulated-pumps"])
def test_a_covariate_shift_towards_one_class_keeps_the_default(dataset):
    """A shortcut would do worse here, and the pumps are a raw table with text, dates and gaps."""
    trial = advice.draw(dataset, 0)
    found = diagnose_shift(*trial.pu_data(), X_target=trial.target, random_state=0)
    assert "moved" in found.advice and "AutoPUClassifier" in found.advice
    implied = trial.prior * found.weights[: len(trial.positives)].mean()
    assert 0.5 < (implied - trial.prior) / (trial.target_prior - trial.prior) < 1.5


def test_repeated_rows_are_not_mistaken_for_a_shift():
    (X, y), (T, _) = two_normals(100, 200), population(200, shift=0)
    found = diagnose_shift(
        np.tile(X, (3, 1)), np.tile(y, 3), X_target=np.tile(T, (3, 1)), random_state=0
    )
    assert found.advice.startswith("No shift") and found.effective_sample_size > 550
