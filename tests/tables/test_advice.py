"""Each warning of the report, on a table that has its fault, and on one that has none."""

import copy
import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from puc_lib.datasets import load_real_shift
from puc_lib.tables import _advice as advice
from puc_lib.tables import score_table
from puc_lib.tables._analysis import Run
from puc_lib.tables._checks import Answers
from puc_lib.tables._fitting import Fits, Request
from puc_lib.tables._problem import Problem

pytestmark = pytest.mark.usefixtures("linear_model")


def table(n=400, seed=0, gap=6.0, marked=0.5):
    """A single sample with a prior of 0.4, in which some of the positives are marked."""
    rng = np.random.default_rng(seed)
    positive = rng.random(n) < 0.4
    x, z = rng.normal(size=(2, n))
    hit = positive & (rng.random(n) < marked)
    return pd.DataFrame({"x": x + gap * positive, "z": z, "hit": hit})


def warned(*tables, **options):
    """The warnings as one text, each of which must be on the page too, and the result."""
    result = score_table(*tables, label="hit", **options)
    page = html.unescape(re.sub("</?code>", "", result.report))
    assert all(text in page for text in [*result.warnings, result.next_step])
    return " ".join(result.warnings), result


@pytest.fixture(scope="module")
def sound(linear_model):
    problem = Problem(table(), table(200, seed=1), "hit")
    answers = Answers(problem, None)
    return Run(problem, answers, Fits(problem, answers.training, Request()), Request())


def test_sound_files_raise_no_warning(sound):
    assert advice.doubts(sound) == []


def test_labels_that_mean_nothing_are_pointed_out():
    text, result = warned(table(gap=0))
    assert "random order" in text and "audit=100" in result.next_step


@pytest.mark.parametrize("name", ["status", "-owner's share $(echo RAN)"])
def test_a_column_that_gives_the_marks_away_is_named_though_no_one_value_does(name):
    rows = table()
    rng = np.random.default_rng(0)
    if_marked = rng.choice(["closed", "refunded", "reported"], len(rows))
    otherwise = rng.choice(["active", "new", "open"], len(rows))
    rows[name] = np.where(rows["hit"], if_marked, otherwise)
    _, result = warned(rows)
    assert result.total is result.hits is None
    (warning,) = (text for text in result.warnings if "--ignore" in text)
    pasted = shlex.split(re.search("--ignore.*(?= to leave)", warning)[0])
    assert pasted == [f"--ignore={name}"]


def test_a_number_that_gives_the_marks_away_in_its_middle_is_named():
    rows = table()
    rows["days"] = np.where(rows["hit"], 0, np.sign(rows["z"])) + rows["z"] / 10
    assert "--ignore=days" in warned(rows)[0]


def test_a_column_that_makes_every_row_new_is_named():
    train = table().assign(month=np.resize(["May", "June"], 400))
    target = table(200, seed=1).assign(month="July")
    text, result = warned(train, target)
    assert "--ignore=month" in text and result.outside_support > 0.9
    assert "month" not in warned(train, target, ignore=["month"])[0]


def test_a_target_partly_beyond_the_source():
    target = table(200, seed=1)
    target.loc[:50, "z"] += 30
    text, _ = warned(table(), target)
    assert "26%" in text


def test_a_target_like_a_small_part_of_the_source(sound):
    run = copy.deepcopy(sound)
    run.fits.shift.detected = True
    run.fits.shift.effective_sample_size = 30
    (text,) = advice.doubts(run)
    assert "30" in text


def test_a_shortcut_without_the_target_s_share_on_few_marks():
    text, _ = warned(table(100), table(50, seed=1), method="puc-te")
    assert "--target-prior" in text and f"only {table(100)['hit'].sum()} " in text


@pytest.mark.slow
@pytest.mark.real_data("forested_wa.rda", "forested_ga.rda")
def test_georgia_is_unlike_washington():
    X, y, in_source = load_real_shift("georgia")
    X["hit"] = y * (np.arange(len(y)) % 2)
    _, result = warned(X[in_source][::7], X[~in_source][::11])
    assert result.outside_support > 0.9 and result.scores["rank"].notna().all()
