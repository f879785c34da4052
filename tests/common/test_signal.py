"""What the marks teach the encoder, and that held-out scores stay honest."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from puc_lib import AutoPUClassifier, TableEncoder, diagnose_shift, prior_interval
from puc_lib._common.samples import Samples
from puc_lib._practice.default.folds import tabulate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
KNOWN = {"scenario": "single-sample", "random_state": 0}
RATE = "shop, rate of marks"


def shops(n, seed=0):
    """Rows of 150 shops, their classes and their marks. The first 45 shops are positive."""
    rng = np.random.default_rng(seed)
    shop = rng.integers(150, size=n)
    table = pd.DataFrame({"shop": [f"shop {k}" for k in shop], "amount": rng.normal(size=n)})
    return table, shop < 45, ((shop < 45) & (rng.random(n) < 0.5)).astype(int)


def rates(table, marks, groups=None):
    return TableEncoder().set_output(transform="pandas").fit_transform(table, marks, groups)[RATE]


def test_the_default_learns_a_category_of_many_values():
    (table, truth, marks), (new, new_truth, _) = shops(2000), shops(500, 1)
    model = AutoPUClassifier(0.3, **KNOWN).fit(table, marks)
    assert roc_auc_score(truth, model.held_out_decision_) > 0.97
    assert roc_auc_score(new_truth, model.decision_function(new)) > 0.97


def test_a_category_that_is_the_only_column_keeps_its_signal():
    table, truth, marks = shops(2000)
    assert roc_auc_score(truth, rates(table[["shop"]], marks)) > 0.97


@pytest.mark.parametrize("kind", ["rows", "copies", "groups"])
def test_a_category_of_noise_gives_no_held_out_signal(kind):
    rng = np.random.default_rng(2)
    table = shops(1500)[0].assign(latitude=lambda rows: rows["shop"].str[5:].astype(int))
    marks = (rng.random(1500) < 0.3).astype(int)
    owner = np.arange(1500).repeat(1 if kind == "rows" else rng.integers(1, 4, 1500))
    table, marks, groups = table.iloc[owner], marks[owner], None
    if kind == "groups":
        table, groups = table.assign(amount=rng.normal(size=len(owner))), owner
    model = AutoPUClassifier(0.5, **KNOWN).fit(table, marks, groups=groups)
    assert roc_auc_score(marks, model.held_out_decision_) < 0.55


def test_columns_that_describe_a_category_do_not_give_its_marks_away():
    rng = np.random.default_rng(0)
    chances, places = rng.normal(0.3, 0.15, 150).clip(0, 1), rng.normal(size=(150, 2))
    gaps = []
    for _ in range(3):
        shop = rng.integers(150, size=2000)
        table = pd.DataFrame(np.c_[places[shop], rng.normal(size=2000)], columns=list("xyz"))
        marks, *others = rng.random((11, 2000)) < chances[shop]
        model = AutoPUClassifier(0.6, **KNOWN).fit(table.assign(shop=pd.Categorical(shop)), marks)
        on_others = np.mean([roc_auc_score(other, model.held_out_decision_) for other in others])
        gaps.append(roc_auc_score(marks, model.held_out_decision_) - on_others)
    assert np.mean(gaps) < 0.035  # with five folds it is 0.05


@pytest.mark.parametrize("kind", ["copies", "groups"])
def test_no_rate_knows_the_mark_of_its_own_object(kind):
    table, _, marks = shops(2000)
    owner = np.arange(2000).repeat(2)
    table, groups = table.iloc[owner].reset_index(drop=True), None
    if kind == "groups":
        table, groups = table.assign(amount=np.arange(4000.0)), owner
    before = rates(table, marks[owner], groups)
    # Unmark one object in each of many shops.
    unmarked = np.isin(owner, owner[table[marks[owner] == 1].drop_duplicates("shop").index])
    after = rates(table, marks[owner] * ~unmarked, groups)
    assert (after - before)[unmarked].mean() >= 0 > (after - before)[marks[owner] == 1].mean()


def test_rates_make_no_shift():
    (table, _, marks), new = shops(2000), shops(2000, 1)[0]
    assert diagnose_shift(table, marks, X_target=new, **KNOWN).auc < 0.54


def test_the_rates_do_not_depend_on_the_order_of_the_rows():
    table, _, marks = shops(2000)
    assert rates(table[::-1], marks[::-1])[::-1].equals(rates(table, marks))


def test_a_date_is_no_trend_where_the_newest_rows_have_no_marks():
    rng = np.random.default_rng(0)
    days = rng.integers(700, size=600)
    table = pd.DataFrame({"joined": pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")})
    marks = (rng.random(600) < 0.2).astype(int)
    with pytest.warns(UserWarning, match="'joined'"):
        late = TableEncoder().fit(table, marks * (days < 300))
    assert late.get_feature_names_out().tolist() == ["joined at a weekend"]
    stated = TableEncoder({"joined": "date"}).fit(table, marks * (days < 300))
    fading = TableEncoder().fit(table, rng.random(600) < np.exp(-((days / 250) ** 2)))
    for encoder in (stated, fading, TableEncoder().fit(table, marks)):
        assert "joined" in encoder.get_feature_names_out()


def sightings(sizes, jitter):
    """Case-control rows. Each labelled object has many rows, which differ slightly or in part."""
    rng = np.random.default_rng(0)
    objects = rng.normal(size=(len(sizes) + 1200, 5))
    objects[: len(sizes) + 240, 0] += 4
    owner = np.arange(len(objects)).repeat(np.r_[sizes, np.ones(1200, int)])
    rows = objects[owner] + rng.normal(0, jitter, (len(owner), 5))
    if not jitter:
        rows = np.c_[rows, rng.normal(size=(len(owner), 2))]
    return rows, owner < len(sizes), owner


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_an_object_with_many_rows_is_held_out_as_one(jitter):
    rows, labelled, owner = sightings([150, 60] + [30] * 20, jitter)
    table = tabulate(Samples(rows, labelled, None, "case-control", 0))
    groups = pd.Series(table.groups[table.entry_of])
    assert groups.groupby(owner).nunique().max() == 1 and groups.nunique() > 1000


def test_objects_with_many_rows_do_not_shrink_the_prior():
    rows, labelled, _ = sightings([200, 150, 100, 60, 40, 30] + [5] * 80, 0)
    found = prior_interval(rows, labelled, scenario="case-control", random_state=0)
    assert found.low < 0.2 < found.high


def test_the_default_takes_a_far_code_in_a_frame_of_numbers_for_a_gap():
    rng = np.random.default_rng(0)
    depth = pd.DataFrame({"depth": rng.uniform(0, 40, 200), "other": rng.normal(size=200)})
    marks = (depth["depth"] > 25) & (rng.random(200) < 0.5)
    lost = np.c_[rng.random(200) < 0.08, np.zeros(200, bool)]
    coded, gappy = (
        AutoPUClassifier(0.4, **KNOWN).fit(depth.mask(lost, x), marks) for x in (9999, np.nan)
    )
    assert np.array_equal(coded.held_out_decision_, gappy.held_out_decision_)
