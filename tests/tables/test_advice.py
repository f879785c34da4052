"""Each warning of the report, on a table that has its fault, and on one that has none."""

import copy
import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from puc_lib.datasets import load_real_shift
from puc_lib.tables import _advice as advice
from puc_lib.tables import score_table
from puc_lib.tables._analysis import Run
from puc_lib.tables._fitting import Request
from puc_lib.tables._problem import Problem


def table(n=400, seed=0, gap=6.0):
    """A single sample with a prior of 0.4, in which half the positives are marked."""
    rng = np.random.default_rng(seed)
    positive = rng.random(n) < 0.4
    x, z = rng.normal(size=(2, n))
    return pd.DataFrame({"x": x + gap * positive, "z": z, "hit": positive & (rng.random(n) < 0.5)})


def warned(*tables, **options):
    """The warnings as one text, each of which must be on the page too, and the result."""
    result = score_table(*tables, label="hit", scenario="single-sample", **options)
    page = html.unescape(re.sub("</?code>", "", result.report))
    assert all(text in page for text in [*result.warnings, *result.next_step.split("\n    ")[:1]])
    return " ".join(result.warnings), result


@pytest.fixture(scope="module")
def sound():
    problem = Problem(table(1000), table(200, seed=1), "hit")
    return Run(problem, Request(scenario="single-sample"), str)


def test_sound_files_raise_no_warning(sound):
    assert advice.doubts(sound) == []


def test_labels_that_mean_nothing_give_no_estimate():
    text, result = warned(table(gap=0))
    assert "not clearly better" in text and result.total is result.hits is None
    assert "Prior: the data give no estimate" in str(result) and "audit=100" in result.next_step


def test_a_category_that_is_rare_in_training_and_carries_the_hits_is_named():
    train, target = table(600), table(300, seed=1)
    train["channel"] = np.where((train["x"] > 3) & (train.index < 40), "phone", "web")
    target["channel"] = np.where((target["x"] > 3) & (target.index < 120), "phone", "web")
    assert "'phone' in column 'channel'" in warned(train, target)[0]
    train["channel"] = np.where((train["x"] > 3) & (train.index < 240), "phone", "web")
    assert "phone" not in warned(train, target)[0]


def test_one_hit_is_not_written_as_hits():
    page = warned(table(), top=1)[1].report
    assert "About 1 hit<" in page and "1 hits" not in page


def test_a_prior_above_what_the_data_allow_names_biased_labelling():
    text, result = warned(table(), prior=0.9)
    assert "more than the data allow" in text and "biased" in text
    assert result.gain["low"].iloc[-1] < 0.25 * 320 * 1.3  # the range reaches the true share


def test_a_column_that_makes_every_row_new_is_named_and_the_estimates_are_withheld():
    train = table().assign(month=np.resize(["May", "June"], 400))
    target = table(200, seed=1).assign(month="July")
    text, result = warned(train, target)
    assert "--ignore 'month'" in text and "unlike any training row" in text
    assert "audit=100" in result.next_step and "withheld" in str(result)
    assert result.hits is result.error is result.gain is None
    assert "cannot be estimated" in result.report and "<svg" not in result.report
    text, result = warned(train, target, ignore=["month"])
    assert "month" not in text and result.hits.estimate > 2 * result.random_hits


def test_a_target_partly_beyond_the_source():
    target = table(200, seed=1)
    target.loc[:50, "z"] += 30
    text, result = warned(table(), target)
    assert "unlike any training row" in text and "--ignore" not in text and result.hits


def test_a_target_like_a_small_part_of_the_source(sound):
    run = copy.deepcopy(sound)
    run.fits.shift.detected, run.fits.shift.effective_sample_size = True, 30
    (text,) = advice.doubts(run)
    assert "worth about 30 rows" in text


def test_a_prior_that_the_data_do_not_settle(sound):
    run = copy.deepcopy(sound)
    run.result.prior_interval = replace(run.result.prior_interval, identified=False)
    (text,) = advice.doubts(run)
    assert "do not settle" in text


def test_a_model_behind_the_logistic_regression(sound):
    run = copy.deepcopy(sound)
    run.result.pu_auc = pd.Series({"model": 0.7, "logistic regression": 0.8})
    (text,) = advice.doubts(run)
    assert "--method logistic" in text


def test_a_shortcut_without_the_target_s_share_on_few_marks():
    text, _ = warned(table(100), table(50, seed=1), method="puc-te")
    assert "give it with --target-prior" in text
    assert f"only {table(100)['hit'].sum()} distinct marked rows" in text


def test_checks_that_are_too_few_or_were_turned_into_marks():
    rows = table().sort_values("x", ascending=False)
    text, _ = warned(rows.assign(seen=["yes"] * 8 + [""] * 391 + ["no"]), checked="seen")
    assert "clear that mark" in text and "record the negatives" in text


@pytest.mark.slow
@pytest.mark.real_data("forested_wa.rda", "forested_ga.rda")
def test_georgia_gets_a_list_but_no_estimates():
    X, y, in_source = load_real_shift("georgia")
    X["hit"] = y * (np.arange(len(y)) % 2)
    _, result = warned(X[in_source][::7], X[~in_source][::11])
    assert result.outside_support > 0.9 and result.hits is result.error is None
    assert result.scores["rank"].notna().all()
