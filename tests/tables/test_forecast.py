"""The forecast of hits and error, against outcomes drawn from known chances."""

import numpy as np
import pytest
from scipy.special import expit

from puc_lib.tables._forecast import forecast, weigh_doubt

LOG_ODDS = np.linspace(3, -6, 3000)[None]
NO_CHECKS = np.full(3000, np.nan)


def doubt(positives=200, shift=0.0, found=NO_CHECKS):
    return weigh_doubt(LOG_ODDS, np.ones(1), found, positives, shift)


def width(**options):
    gain, _ = forecast(expit(LOG_ODDS[0]), LOG_ODDS, doubt(**options), 500, 1000, 0)
    return (gain["high"] - gain["low"]).iloc[-1]


def test_the_ranges_hold_the_outcomes_of_right_chances_and_not_of_wrong_ones():
    gain, error = forecast(expit(LOG_ODDS[0]), LOG_ODDS, doubt(), 500, 1000, 0)
    draws = np.random.default_rng(0).random((200, 3000))
    for off, held in ((0, 1), (-2, 0), (2, 0)):
        truth = draws < expit(LOG_ODDS + off)
        hits, errors = truth[:, :500].sum(axis=1), np.mean(truth != (LOG_ODDS > 0), axis=1)
        inside = (gain.at[500, "low"] <= hits) & (hits <= gain.at[500, "high"])
        assert inside.mean() == pytest.approx(held, abs=0.05)
        if not off:
            assert gain.at[500, "estimate"] == pytest.approx(hits.mean(), abs=2)
            assert error.estimate == pytest.approx(errors.mean(), abs=0.002)
            assert error.low < errors.min() and errors.max() < error.high


def test_few_labels_and_a_far_target_widen_the_range():
    assert width() * 1.3 < min(width(positives=15), width(shift=0.9))


def test_checks_find_the_true_level_and_narrow_the_range():
    truth = expit(LOG_ODDS[0] - 1.5)
    found = np.where(np.arange(3000) % 5, np.nan, np.random.default_rng(0).random(3000) < truth)
    assert doubt(found=found).chances(LOG_ODDS, 0).mean() == pytest.approx(truth.mean(), abs=0.03)
    found = np.where(
        np.isnan(found), np.nan, np.random.default_rng(0).random(3000) < expit(LOG_ODDS[0])
    )
    assert width(shift=0.9, found=found) < 0.7 * width(shift=0.9)
