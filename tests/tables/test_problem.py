import uuid

import numpy as np
import pandas as pd
import pytest

from tests.tables.samples import LABEL, assert_same, frames, load


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return load(tmp_path_factory.mktemp("plain"))


def with_column(name, values):
    """A label and one column, in a training table of 120 rows and a target of 60."""
    rows = pd.DataFrame({name: list(values), LABEL: ["yes", ""] * 90})
    return rows[:120], rows[120:].drop(columns=LABEL)


def use(problem, name):
    return problem.columns.set_index("column").at[name, "read as"]


def relabelled(positive, other):
    train = frames()[0]
    return train.assign(**{LABEL: np.where(train[LABEL] == "yes", positive, other)})


@pytest.mark.parametrize(
    "positive, other",
    [("Yes", "no"), ("TRUE", "FALSE"), ("1", "0"), ("+1", "-1"), ("1.0", ""), ("worn", "")],
)
def test_labels_may_be_spelt_in_many_ways(positive, other, plain, tmp_path):
    assert_same(load(tmp_path, relabelled(positive, other)), plain)


@pytest.mark.parametrize("positive, other", [("2", "1"), ("worn", "sound")])
def test_unclear_labels_need_the_positive_named(positive, other, plain, tmp_path):
    with pytest.raises(ValueError, match=r"line \d+.*--positive"):
        load(tmp_path, relabelled(positive, other))
    assert_same(load(tmp_path, relabelled(positive, other), positive=positive), plain)


@pytest.mark.parametrize("label, lack", [("no", "labelled positives"), ("yes", "unlabelled rows")])
def test_both_kinds_of_row_are_needed(label, lack, tmp_path):
    with pytest.raises(ValueError, match=f"has no {lack}"):
        load(tmp_path, relabelled(label, label))


def test_a_label_in_the_target_is_not_a_feature(plain, tmp_path):
    assert_same(load(tmp_path, target=frames()[1].assign(**{LABEL: "yes"})), plain)


rng = np.random.default_rng(0)
IDS = {
    "serial": range(180),
    "shuffled": rng.permutation(180) + 5000,
    "Unnamed: 0": [*range(40), *range(80), *range(60)],
    "customerId": rng.integers(60, size=180),
    "account": rng.integers(10**17, 10**18, size=180),
    "padded": [f"{k:06}" for k in rng.permutation(180)],
    "token": [str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(180)],
    "contact": [f"person{k}@example.org" for k in range(180)],
}
MEASUREMENTS = {
    "pipe ID": rng.normal(50, 5, 180).round(2),
    "house_price": rng.normal(1_500_000, 100_000, 180).round(),
    "population": np.sort(rng.integers(10**6, 10**9, 180)),
    "price_index": rng.integers(100, 900, 180),
    "cell_number": rng.integers(150_000, 450_000, 180),
    "age": rng.integers(18, 90, 180),
    "income": rng.lognormal(10.5, 0.7, 180).round(),
    "amount_paid": rng.lognormal(6, 1, 180).round(),
    "uniform": rng.random(180).round(6),
    "weight": [f"{x:.1f} kg" for x in rng.normal(70, 9, 180)],
}


def with_columns(columns):
    train, target = frames()
    more = pd.DataFrame({name: list(values) for name, values in columns.items()})
    return train.join(more), target.join(more[len(train) :].reset_index(drop=True))


def test_an_id_is_never_a_feature(plain, tmp_path):
    problem = load(tmp_path, *with_columns(IDS))
    assert [name for name in IDS if "an id" not in use(problem, name)] == []
    assert_same(problem, plain)


def test_a_column_taken_for_an_id_can_be_kept(tmp_path):
    model = ["common"] * 60 + [f"m{k}" for k in range(120)]
    tables = with_columns({"price": range(180), "model": model})
    assert "an id" in use(load(tmp_path, *tables), "model")
    problem = load(tmp_path, *tables, keep=["PRICE", "model"])
    assert [use(problem, name) for name in ("price", "model")] == ["number", "category"]
    assert {"price", "model = common"} < set(problem.X)


@pytest.mark.parametrize("name, cause", [(LABEL, "the label"), ("site", "ignored"), ("x", "'x'")])
def test_keeping_an_unusable_column_is_refused(name, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, keep=[name], ignore=["site"])


def test_a_measurement_is_not_taken_for_an_id(tmp_path):
    problem = load(tmp_path, *with_columns(MEASUREMENTS | {"store_id": [1, 2, 3] * 60}))
    assert [name for name in MEASUREMENTS if use(problem, name) != "number"] == []
    assert use(problem, "store_id") == "category"


def test_an_ambiguous_number_is_asked_about(tmp_path):
    def tables(spellings):
        labels = ["yes"] * 10 + [""] * 20
        train = pd.DataFrame({"size": spellings * 10, LABEL: labels})
        return [t.to_csv(sep=";", index=False) for t in (train, train.assign(**{LABEL: ""}))]

    with pytest.raises(ValueError, match=r"'1.250' \(train.csv, line 2.*--decimal"):
        load(tmp_path, *tables(["1.250", "7", "30"]))
    for mark, value in (("point", "1.25"), ("comma", "1250")):
        settled = load(tmp_path, *tables(["1.250", "7", "30"]), decimal=mark)
        assert_same(settled, load(tmp_path, *tables([value, "7", "30"])))


def test_an_ambiguous_date_is_asked_about(tmp_path):
    parts = rng.integers(1, 13, (180, 2))
    tables = with_column("installed", [f"{a}/{b}/2024" for a, b in parts])
    with pytest.raises(ValueError, match="--date-order"):
        load(tmp_path, *tables)
    iso = with_column("installed", [f"2024-{b}-{a}" for a, b in parts])
    assert_same(load(tmp_path, *tables, date_order="dmy"), load(tmp_path, *iso))


def test_a_stray_word_among_numbers_is_missing_and_named(tmp_path):
    train = frames()[0]
    train.loc[3, "balance"] = "about 12"
    problem = load(tmp_path, train)
    assert "'about 12' (train.csv, line 5, column 'balance')" in problem.notes[0]
    assert_same(problem, load(tmp_path, train.replace("about 12", "")))


def test_files_that_disagree_on_a_type_are_refused(tmp_path):
    target = frames()[1].assign(balance=["low", "high"] * 30)
    with pytest.raises(ValueError, match="'low'.*--ignore"):
        load(tmp_path, target=target)
    assert "balance" not in load(tmp_path, target=target, ignore=["Balance"]).X


def test_types_are_decided_over_both_files(tmp_path):
    problem = load(tmp_path, *with_column("rooms", ["1", "2", "3+"] * 40 + ["1", "2"] * 30))
    assert use(problem, "rooms") == "category"
    assert problem.X_scored["rooms = 1"].tolist() == [1, 0] * 30


def test_features_say_what_the_cells_say(tmp_path):
    problem, target = load(tmp_path), frames()[1]
    features = problem.X_scored
    assert features["site = coast"].eq(1).equals(target["site"].eq("coast"))
    assert features["temperature_c is missing"].eq(1).equals(target["temperature_c"].eq(""))
    leaking = target["last_note"].str.contains("leaking")
    assert features["last_note has 'leaking'"].gt(0).tolist() == leaking.tolist()
    dates = pd.to_datetime(target["installed"])
    assert features["installed"].rank().tolist() == dates.rank().tolist()
    assert features["installed at a weekend"].eq(1).tolist() == dates.dt.day_of_week.ge(5).tolist()


def test_a_date_that_only_tells_the_files_apart_is_left_out(tmp_path):
    problem = load(tmp_path, *with_column("seen", pd.date_range("2024-01-01", periods=180)))
    assert [name for name in problem.X if name.startswith("seen")] == ["seen at a weekend"]
    assert "--as seen=date" in problem.notes[0]


def test_ignoring_a_misspelt_column_or_all_of_them_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="'site'"):
        load(tmp_path, ignore=["sites"])
    with pytest.raises(ValueError, match="No column is left"):
        load(tmp_path, ignore=[",".join(frames()[1].columns)])
