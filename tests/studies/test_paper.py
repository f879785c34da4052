import numpy as np
import pytest

from puc_lib import PUcClassifier, PUClassifier, PUcTeClassifier, estimate_prior
from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.selection import Grid
from puc_lib.benchmark import Sizes, Task, load_task, median_split
from puc_studies import factors, paper, reconstruction, search
from puc_studies.scalings import guessed_ranges

DATASET = "digits-negative-only"
TRIAL = load_task(DATASET).draw(5)
X, y = TRIAL.pu_data()


def error(model, target=TRIAL.target):
    model.set_params(random_state=5).fit(X, y, X_target=target)
    return np.mean(2 * model.predict(TRIAL.test) - 1 != TRIAL.test_labels)


def test_a_trials_shared_work_gives_what_the_classifiers_give_alone():
    errors = {(row["method"], row["prior"]): row["error"] for row in paper.table_trial(DATASET, 5)}
    assert errors["PUc", "known"] == error(PUcClassifier(0.5))
    assert errors["PUc", "km2"] == error(PUcClassifier(estimate_prior(X, y, "km2")))
    assert errors["PU", "known"] == error(PUClassifier(0.5))
    assert errors["PUc-te", "known"] == error(PUcTeClassifier(0.5))


def test_an_unknown_method_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="PUc-te.*nnPU"):
        paper.compare(TRIAL, ["nnPU"])


def test_the_reconstruction_is_what_the_public_classifiers_give():
    puc, pu, _ = reconstruction.reconstructed_trial(DATASET, 5)
    prior = estimate_prior(X, y, reconstruction.PRIOR)
    plain = PUClassifier(prior, ridges=reconstruction.GRID.ridges)
    assert puc["error"] == error(PUcClassifier(prior, clip="coefficients", ridges=plain.ridges))
    assert (puc["error_unweighted"], pu["error"]) == (error(plain), error(plain, target=None))


def test_a_cell_of_the_factorial_is_what_the_public_classifier_gives():
    cells = [("source", "outputs"), ("source", "none")]
    weighted, plain = factors.fit_cells(load_task(DATASET).X, TRIAL, ["known"], cells)
    assert weighted["error"] == error(PUcClassifier(0.5, centres="source"))
    assert plain["error"] == error(PUClassifier(0.5), target=None)


def test_a_part_of_the_searched_grid_gives_what_a_fit_on_that_part_gives():
    space = paper.workspace(TRIAL, Grid(ridges=search.RIDGES))
    rows = {row["bandwidths"]: row for row in search.sub_grid_errors(pu_terms(0.5), space, TRIAL)}
    for name, widths, smallest in (("1-10", (0, 1, 6), 0.01), ("0.1-1", (-1, 0, 6), 0.063)):
        ridges = [ridge for ridge in search.RIDGES if ridge >= smallest]
        model = PUClassifier(0.5, bandwidths=np.logspace(*widths), ridges=ridges)
        assert rows[name][f"error_{smallest}"] == error(model)


def test_the_exact_weights_turn_the_source_into_the_target():
    rows = np.random.default_rng(0).integers(0, 4, (200_000, 2)).astype(float)  # with many ties
    in_source, radius = median_split(rows, 1), np.linalg.norm(rows - 1.5, axis=1)
    weights = factors.SplitRatio(rows, None).at(0, rows[in_source])
    assert weights.mean() == pytest.approx(1, abs=0.02)
    assert np.mean(weights * radius[in_source]) == pytest.approx(radius[~in_source].mean(), 0.02)


def test_balancing_first_is_a_covariate_shift_and_balancing_afterwards_is_not():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200_000, 1))
    positive = rng.random(len(x)) < np.where(abs(x[:, 0]) < 0.7, 0.1, 0.5)
    task = Task("toy", x, positive, sizes=Sizes(10, 10, 20_000, 10, 20_000))

    def change_of_posterior(trial):
        sides = (trial.unlabelled, trial.hidden_labels), (trial.test, trial.test_labels)
        return np.ptp([np.mean(labels[abs(rows[:, 0]) > 1.2] > 0) for rows, labels in sides])

    assert change_of_posterior(factors.balanced_first(task, 0)[1]) < 0.05
    assert change_of_posterior(task.draw(0)) > 0.15


def test_guessed_ranges_are_right_for_an_exponential_tail():
    column = np.random.default_rng(0).exponential(size=(2000, 400))
    largest = np.log(200_000) + np.euler_gamma  # the expected maximum
    assert guessed_ranges(column, 200_000).mean() == pytest.approx(largest, rel=0.04)
