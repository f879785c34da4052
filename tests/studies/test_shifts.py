"""Each simulated shift is the kind that its name says."""

import numpy as np
import pytest
from scipy import stats

from puc_studies import shifts

ROWS = shifts.moved(1, 1).sample(500, np.random.default_rng(0))[0]


def of_class(population, label):
    rows, labels = population.sample(4000, np.random.default_rng(len(str(population))))
    return rows[labels == label]


@pytest.mark.parametrize("name", shifts.KINDS)
def test_the_posterior_and_prior_describe_the_samples(name):
    population = shifts.KINDS[name]
    rows, labels = population.sample(100_000, np.random.default_rng(0))
    chances = population.posterior(rows)
    assert np.mean(labels > 0) == pytest.approx(population.prior, abs=0.01)
    for part in np.array_split(np.argsort(chances), 10):
        assert np.mean(labels[part] > 0) == pytest.approx(chances[part].mean(), abs=0.02)


@pytest.mark.parametrize("distance", [0, 1, 3])
def test_moving_both_classes_keeps_the_posterior(distance):
    target = shifts.moved(distance, distance)
    np.testing.assert_allclose(target.posterior(ROWS), shifts.SOURCE.posterior(ROWS), atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "moving"),
    [
        ("none", ()),
        ("prior", ()),
        ("covariate", (1, -1)),
        ("positive-only", (1,)),
        ("new-positives", (1,)),
        ("negative-only", (-1,)),
        ("new-negatives", (-1,)),
    ],
)
def test_which_classes_move(kind, moving):
    for label in (1, -1):
        sides = (
            of_class(side, label) for side in (shifts.SOURCE, shifts.KINDS[f"simulated-{kind}"])
        )
        assert (stats.ks_2samp(*sides).statistic.max() > 0.1) == (label in moving)


def test_a_change_of_posterior_leaves_the_rows_alone():
    rows, labels = shifts.SOURCE.sample(1000, np.random.default_rng(0))
    same, swapped = shifts.KINDS["simulated-posterior"].sample(1000, np.random.default_rng(0))
    np.testing.assert_array_equal(rows, same)
    np.testing.assert_array_equal(labels != swapped, rows[:, 0] > 0)
