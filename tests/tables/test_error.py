"""The error estimate against a closed form: a threshold rule on shifted normal data."""

import numpy as np
import pytest
from scipy.stats import norm

from puc_lib.tables import _error as error
from puc_lib.tables._error import target_error

# The source is N(0, 1), the target N(0.7, 1). A row is positive above 0.5, and called so above 1.
PRIOR = norm.sf(0.5)
TRUTH = norm.cdf(1, loc=0.7) - norm.cdf(0.5, loc=0.7)


def estimate(seed, scenario="case-control", n=600, cut=1.0, shift=0.7):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    if scenario == "case-control":
        x = np.r_[norm.isf(PRIOR * rng.random(n // 3)), x]
        y = np.arange(len(x)) < n // 3
    else:
        y = (x > 0.5) & (rng.random(n) < 0.6)
    weights = norm.pdf(x, loc=shift) / norm.pdf(x)
    return target_error(x > cut, y.astype(int), weights, [PRIOR], scenario, seed)[0]


@pytest.mark.parametrize("scenario", ["case-control", "single-sample"])
def test_the_estimate_is_of_the_target_and_not_the_source(scenario, monkeypatch):
    monkeypatch.setattr(error, "RESAMPLES", 2)
    source_error = norm.cdf(0.5) - norm.cdf(-0.5)
    target_truth = norm.cdf(0.5, loc=1) - norm.cdf(-0.5, loc=1)
    for shift, truth in ((0, source_error), (1, target_truth)):
        assert estimate(0, scenario, 200_000, -0.5, shift)[0] == pytest.approx(truth, abs=0.015)


def test_the_interval_covers_the_truth_and_is_not_wide(monkeypatch):
    monkeypatch.setattr(error, "RESAMPLES", 150)
    _, low, high = np.array([estimate(seed) for seed in range(60)]).T
    assert np.mean((low <= TRUTH) & (high >= TRUTH)) >= 0.85
    assert np.mean(high - low) < 0.2


@pytest.mark.parametrize("call, expected", [(True, 0.7), (False, 0.3)])
def test_one_answer_for_every_row_does_not_look_good(call, expected):
    y = np.arange(100) % 2
    result = target_error(np.full(100, call), y, np.ones(100), [0.3], "case-control", 0)
    assert result[0] == pytest.approx([expected] * 3)
