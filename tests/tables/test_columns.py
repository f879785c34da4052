"""What a column is read as, and the options that overrule it."""

import re
import shlex

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from puc_lib._common.inputs import as_table
from puc_lib.tables import TableEncoder, score_table
from puc_lib.tables._problem import Problem

N = 60
rng = np.random.default_rng(0)
BASE = pd.DataFrame({"width": rng.normal(size=N).round(2), "bought": ["yes", "", ""] * (N // 3)})
AMOUNTS = rng.integers(18, 90, N)


def table(**columns):
    return BASE.assign(**{name: np.resize(np.array(x, object), N) for name, x in columns.items()})


def read(x, target=None, **options):
    target = None if target is None else table(x=target)
    return Problem(table(x=x), target, "bought", **options)


@pytest.mark.parametrize(
    "written, stated, kind, values",
    [
        (["05:30 AM", "07:15 PM"], None, "time", [5.5, 19.25]),
        (["100:45", "16:30"], None, "duration", [100.75, 16.5]),
        (["45%", "5%", "0"], None, "percent", [0.45, 0.05, 0]),
        (["<=50K", ">50K"], None, "category", ["<=50K", ">50K"]),
        (["York", " york", "Hull"], None, "category", ["York", "York", "Hull"]),
        (["0010", "0200"], None, "category", ["0010", "0200"]),
        (["0010", "0200"], "number", "number", [10, 200]),
        (["1", "12", "3"], "category", "category", ["1", "12", "3"]),
        (["Late parcel", "fine"], "text", "text", ["late parcel", "fine"]),
    ],
)
def test_values_keep_their_own_units(written, stated, kind, values):
    problem = read(written, types={"X": stated} if stated else None)
    assert problem.kinds["x"] == kind and problem.frame["x"][: len(values)].tolist() == values
    assert kind in problem.describe()


@pytest.mark.parametrize(
    "written, stated, dates",
    [
        (["2024-06-22 05:33:17+00", "2024-06-22 07:00+02"], None, ["2024-06-22 05:33:17"]),
        (["Jan-15", "Mar-98"], None, ["2015-01-01", "1998-03-01"]),
        (["Jan-15", "Mar-22"], "date", ["2015-01-01", "2022-03-01"]),
        (["Jan-15", "Mar-22"], "day", ["2000-01-15", "2000-03-22"]),
        (["1/31/66", "1/31/05"], "past", ["1966-01-31", "2005-01-31"]),
        (["1/31/66", "1/31/05"], "date", ["2066-01-31", "2005-01-31"]),
        (["20240131", "20231201"], "date", ["2024-01-31", "2023-12-01"]),
        (["45322", "45323"], "date", ["2024-01-31", "2024-02-01"]),
    ],
)
def test_dates(written, stated, dates):
    problem = read(written, types={"x": stated} if stated else None)
    assert problem.frame["x"][: len(dates)].tolist() == [*map(pd.Timestamp, dates)]


@pytest.mark.parametrize(
    "train, target, option",
    [
        (["Jan-15", "Mar-22"], None, "x=day"),
        (["1/31/66", "1/31/05"], None, "x=past"),
        (["45", "30"], ["45%", "30%"], "x=percent"),
    ],
)
def test_two_plausible_readings_stop_and_name_the_option(train, target, option):
    with pytest.raises(ValueError, match=f"column 'x'.*--as {option}"):
        read(train, target)


@pytest.mark.parametrize("train, types", [(["45", "30"], {"x": "percent"}), (["0.45", "0.3"], {})])
def test_per_cent_agrees_between_the_files(train, types):
    problem = read(train, ["45%", "30%"], types=types)
    assert problem.frame["x"].tolist() == problem.frame_scored["x"].tolist() == [0.45, 0.3] * 30


def test_a_limit_is_a_number_with_a_mark():
    below = np.arange(N) % 5 < 2
    problem = read([f"{'<' * b}{x / 4}" for b, x in zip(below.tolist(), AMOUNTS, strict=True)])
    assert problem.frame["x"].tolist() == (AMOUNTS / 4).tolist()
    assert problem.X["x is a limit"].tolist() == below.tolist()


@pytest.mark.parametrize("word, share", [("unknown", 0.25), ("refused", 0.25), ("refused", 0.6)])
def test_a_word_among_numbers_is_a_gap(word, share):
    gap = np.arange(N) < share * N
    problem = read(*[np.where(gap, word, AMOUNTS.astype(str))] * 2)
    np.testing.assert_array_equal(problem.frame["x"], np.where(gap, np.nan, AMOUNTS))
    assert f"'{word}'" in problem.notes[0]


def test_a_code_for_a_gap_can_be_named():
    written = ["-5.0", *AMOUNTS[1:]]
    for missing in (["-5"], ["x=-5"], -5):
        problem = read(written, missing=missing)
        assert problem.frame["x"].isna().tolist() == [True] + [False] * 59 and not problem.notes
    assert read(written, missing=["width=-5"]).frame["x"][0] == -5


def test_an_id_is_dropped_aloud_and_only_on_strong_evidence():
    columns = {
        "has_id": ["yes", "no"],
        "price": rng.choice(90_000, N, replace=False),
        "income": np.sort(rng.lognormal(10, 1, N).round()),
        "customer_id": AMOUNTS,
    }
    problem = Problem(table(**columns), None, "bought")
    assert list(problem.frame) == ["has_id", "income", "price", "width"]
    assert "'customer_id'" in problem.notes[0] and "--keep" in problem.notes[0]
    assert "price" not in Problem(table(**columns), None, "bought", types={"price": "id"}).X


def test_a_column_may_have_any_number_of_categories():
    shops = pd.concat([BASE] * 100).assign(shop=[f"s{k % 1200}" for k in range(100 * N)])
    assert Problem(shops, None, "bought").frame["shop"].nunique() == 1200


@pytest.mark.parametrize("word, space", [("खराबी", " "), ("故障", "")])
def test_text_in_any_script_is_text(word, space):
    others = ["पानी", "मशीन", "किताब", "नहीं"] if space else ["机器", "漏水", "正常", "更换"]
    texts = [space.join(rng.choice([word, *others], 5)) for _ in range(N)]
    has = read(texts).X[f"x has {word if space else word[0]!r}"]
    assert has.gt(0).tolist() == [word in text for text in texts]


def test_an_exact_name_wins_over_a_loose_one():
    train = table(q1_1=[1, 2], q11=[3, 4], T=[5, 6], t=[7, 8], last_note=["a", "b"])
    target = train[train.columns[::-1]].rename(columns={"last_note": "Last Note"})
    problem = Problem(train, target, "Bought", ignore=["T"])
    first = problem.frame_scored.iloc[0].drop("width").to_dict()
    assert first == {"q1_1": 1, "q11": 3, "t": 7, "last_note": "a"}


def test_a_typed_frame_keeps_its_values_and_all_its_rows():
    frame = BASE.assign(
        seen=pd.date_range("2024-01-01", periods=N, freq="7h", tz="UTC"),
        waited=pd.to_timedelta(AMOUNTS * 30, "min"),
        zone=pd.Categorical(AMOUNTS % 3),
        member=AMOUNTS > 50,
        tiny=BASE["width"] / 3e9,
    ).reindex(range(-1, N))
    problem = Problem(frame, None, "bought")
    assert len(problem.y) == N + 1 and problem.kinds["zone"] == "category"
    rows, frame = problem.frame[1:], frame[1:]
    assert rows["seen"].tolist() == frame["seen"].dt.tz_localize(None).tolist()
    assert rows["waited"].tolist() == (AMOUNTS / 2).tolist()
    assert rows[["member", "tiny"]].values.tolist() == frame[["member", "tiny"]].values.tolist()


def test_a_label_may_be_any_reference():
    cases = BASE.assign(bought=[f"case-{k}" if k % 3 == 0 else "" for k in range(N)])
    with pytest.raises(ValueError, match="--positive any"):
        Problem(cases, None, "bought")
    assert Problem(cases, None, "bought", positive="any").y.tolist() == [1, 0, 0] * 20


@pytest.mark.parametrize(
    "words", [("Yes", "no", ""), (1.0, 0.0, None), ("✓", "x", "?"), ("hit", "miss", "pending")]
)
def test_checks_are_read_as_people_type_them(words):
    problem = read(words, checked="x")
    np.testing.assert_array_equal(problem.checks[0], [1, 0, np.nan] * 20)
    assert list(problem.X) == ["width"]


def test_groups_are_no_feature_and_a_blank_is_alone():
    problem = read(["Ann", "", "ann ", "", *["Bo"] * 56], group="x")
    assert problem.groups[:6].tolist() == [0, 1, 0, 2, 3, 3] and list(problem.X) == ["width"]


@pytest.mark.parametrize(
    "x, options, message",
    [
        (["", "maybe"], {"checked": "x"}, r"'maybe' \(the table, row 2"),
        (["", "x"], {"checked": "x"}, "'x'"),
        (["a"], {"group": "bought"}, "is the label"),
        (["a"], {"types": {"x": "colour"}}, "'colour'"),
        (["a"], {"types": {"x": "number"}}, "'a'.*--as"),
        (["a"], {"types": {"x": "date"}}, "'a'.*--as"),
        (["a"], {"missing": ["widht=0"]}, "'width'"),
    ],
)
def test_an_option_that_cannot_work_is_explained(x, options, message):
    with pytest.raises(ValueError, match=message):
        read(x, **options)


def test_the_score_and_rank_of_an_earlier_run_are_no_features():
    score = pd.Series(rng.random(N))
    rank = score[BASE["bought"] == ""].rank(ascending=False)
    problem = Problem(BASE.assign(score=score, rank=rank), None, "bought")
    assert problem.results == ["score", "rank"] and list(problem.X) == ["width"]
    own = Problem(BASE.assign(rank=AMOUNTS % 4, score=score), None, "bought")
    assert own.results == [] and list(own.X) == ["rank", "score", "width"]


def test_the_features_of_a_row_do_not_depend_on_the_other_target_rows():
    train, target = (
        table(x=AMOUNTS, city=["Hull", "York"]),
        table(x=AMOUNTS**2, city=["York", "Ely"]),
    )
    whole, part = (Problem(train, rows, "bought") for rows in (target, target[:10]))
    assert whole.X_scored[:10].equals(part.X_scored)


DAYS = pd.Series(pd.Timestamp("2003-01-01 09:30") + pd.to_timedelta(rng.permutation(N) * 37, "D"))
SPELLINGS = {
    "D": [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d%b%Y",
        "%d%b%y",
        "%Y%m%d",
        "%d/%b/%Y",
        "%Y-%b-%d",
        "%a %d %B %Y",
    ]
    + ["%B %dth, %Y", "%d. %m. %Y", "%Y-%m-%d/2020-01-01", "%d.%m.%Y - 01.01.2020", "%b %d %Y"],
    "min": ["%m/%d/%Y %H:%M EST", "%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%SZ", "%a %b %d %H:%M:%S CET %Y"]
    + ["%a, %d %b %Y %H:%M:%S GMT", "%B %d, %Y at %I:%M %p", "%Y-%m-%d %H:%M Europe/Oslo"],
}


@pytest.mark.parametrize("unit", SPELLINGS)
def test_a_date_in_any_spelling_is_that_date_in_a_file_and_in_a_frame(unit):
    written = pd.DataFrame({spelling: DAYS.dt.strftime(spelling) for spelling in SPELLINGS[unit]})
    dates = DAYS.dt.floor(unit)
    frame = Problem(BASE.join(written), None, "bought").frame
    assert [name for name in written if frame[name].tolist() != dates.tolist()] == []
    typed = TableEncoder().fit_transform(dates.to_frame())
    assert np.array_equal(TableEncoder().fit_transform(written), np.tile(typed, written.shape[1]))


@pytest.mark.parametrize("spelling", ["%Y年%m月%d日", "%d. März %Y", "%G-W%V-%u"])
def test_dates_that_cannot_be_read_are_named_as_dates(spelling):
    (note,) = read([f"{day:{spelling}}" for day in DAYS]).notes
    assert "2024-01-31" in note and "--keep" not in note


def test_compact_dates_of_a_later_year_are_a_calendar():
    days = pd.date_range("2023-01-02", periods=2 * N, freq="6D").strftime("%Y%m%d")
    assert read(days[:N], days[N:]).kinds["x"] == "calendar"


def test_the_encoder_reads_strings_as_the_command_does():
    frame = table(
        a=["01001", "20095", "80331"],
        b=[f"{x * 101.5:,.2f}" for x in AMOUNTS],
        c=[f"{x},5" for x in AMOUNTS],
        d=[f"{x} kg" for x in AMOUNTS],
        e=[f"{x}%" for x in AMOUNTS],
        f=["n/a"] * 6 + [*AMOUNTS.astype(str)],
        g=["York", " york", "Hull", "?"],
        h=["1", "2", "3+"],
        i=["<50", ">50"],
        j=["05:30", "19:15", "11:00"],
        k=[2.125, "3,5", "n/a"],
    )
    encoder = TableEncoder().set_output(transform="pandas")
    ours = encoder.fit_transform(frame.drop(columns="bought"))
    pd.testing.assert_frame_equal(ours, Problem(frame, None, "bought").X, check_like=True)


@pytest.mark.parametrize("code", ["9999", "-9999.0", "-3.4028235e+38", "-32768", "-777"])
def test_a_well_known_code_far_from_the_rest_is_missing(code):
    written = [code] * 4 + ["8888"] * 4 + [*AMOUNTS[8:]]
    problem = read(written, written)
    for frame in (problem.frame, problem.frame_scored):
        assert frame["x"].dropna().tolist() == AMOUNTS[8:].tolist()
    assert "--as x=number" in problem.notes[0]
    stated = read(written, types={"x": "number"})
    assert stated.frame["x"][0] == float(code) and "x is missing" not in stated.X


def test_a_99_among_ages_is_an_age():
    problem = read([99, *AMOUNTS[1:]])
    assert problem.frame["x"][0] == 99 and not problem.notes


def test_a_long_tail_and_many_zeros_are_no_codes():
    assert not read(np.r_[[0] * 20, rng.lognormal(3, 2, 40).round(1)]).notes


def test_a_column_with_nothing_to_learn_from_is_named():
    (note,) = read(["same"]).notes
    assert "'x'" in note


def test_any_common_frame_is_read():
    frame = table(x=["Hull", "York"])
    expected = Problem(frame, None, "bought").X
    for other in (pl.from_pandas(frame), pl.from_pandas(frame).to_arrow()):
        assert Problem(as_table(other), None, "bought").X.equals(expected)


def saved(frame, form, folder):
    """The frame itself, or a file of it."""
    if form == "frame":
        return frame
    path = folder / f"table.{form}"
    {"parquet": frame.to_parquet, "xlsx": frame.to_excel}[form](path, index=False)
    return path


@pytest.mark.parametrize("form, decimal", [("frame", None), ("parquet", "comma"), ("xlsx", None)])
def test_a_stored_number_is_never_read_again(form, decimal, tmp_path):
    frame = BASE.assign(dose=[1.0, 2.125, 3.0] * 20, price=[f"{x},25" for x in AMOUNTS])
    read = Problem(saved(frame, form, tmp_path), None, "bought", decimal=decimal).frame
    assert read["dose"].equals(frame["dose"]) and read["price"].tolist() == [*AMOUNTS + 0.25]


@pytest.mark.parametrize("form", ["frame", "xlsx"])
def test_stored_numbers_may_share_a_column_with_text(form, tmp_path):
    frame = saved(table(x=[2.125, "3,5", "n/a"]), form, tmp_path)
    np.testing.assert_array_equal(
        Problem(frame, None, "bought").frame["x"][:3], [2.125, 3.5, np.nan]
    )


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_stored_types_reach_the_scores(form, tmp_path):
    frame = BASE.assign(dose=[1.0, 2.125, 3.0] * 20, seen=DAYS)
    scores = score_table(saved(frame, form, tmp_path), label="bought", method="logistic").scores
    for name in ("dose", "seen"):
        assert sorted(scores[name]) == sorted(frame[name])


@pytest.mark.parametrize("form", ["frame", "parquet"])
def test_a_stored_category_stays_one(form, tmp_path):
    codes = AMOUNTS % 12
    frame = BASE.assign(job=pd.Categorical(codes), grade=pd.Categorical(codes.astype(str)))
    kinds = Problem(saved(frame, form, tmp_path), None, "bought").kinds
    assert kinds["job"] == kinds["grade"] == "category"


def test_local_midnight_is_converted_as_any_other_hour_is():
    times = pd.Series(pd.date_range("2024-01-01", periods=N, freq="12h", tz="Asia/Tokyo"))
    for given in (times, times.astype(object), times.astype(str)):
        problem = Problem(BASE.assign(x=given), None, "bought")
        assert problem.frame["x"].tolist() == times.dt.tz_convert(None).tolist()
        assert problem.train.cells["x"].str.endswith("+09:00").all()


def test_long_ids_with_a_gap_keep_every_digit():
    ids = [None, *range(10**18, 10**18 + N - 1)]
    frame = pl.from_pandas(BASE).with_columns(account=pl.Series(ids))
    result = score_table(frame, label="bought", method="logistic")
    assert sorted(result.scores["account"].dropna()) == ids[1:]
    assert result.columns.query("features > 0")["column"].tolist() == ["width"]


def test_a_column_may_have_a_name_that_a_feature_would_get():
    limits = [f"<{x}" if x < 40 else str(x) for x in AMOUNTS[10:]]
    own = {"x is missing": rng.random(N), "x is a limit": rng.random(N)}
    X = Problem(table(x=[""] * 10 + limits, **own), None, "bought").X
    assert X.shape[1] == 7 and X.columns.is_unique
    assert all(X[name].rank().equals(pd.Series(own[name]).rank()) for name in own)


def test_a_category_of_many_values_keeps_its_signal():
    shop = rng.integers(200, size=3000)
    marks = (shop < 60) & (rng.random(3000) < 0.5)
    frame = pd.DataFrame({"shop_id": shop, "size": rng.random(3000), "y": marks})
    problem = Problem(frame, frame.assign(size=rng.random(3000)), "y")
    for X in (problem.X, problem.X_scored):
        assert roc_auc_score(shop < 60, X["shop_id, rate of marks"]) > 0.97


def test_a_date_whose_newest_rows_have_no_marks_is_no_trend():
    days = pd.date_range("2023-01-01", periods=600).astype(str)
    frame = pd.DataFrame({"joined": days, "y": (np.arange(600) % 5 == 0) & (days < "2023-11")})
    problem = Problem(frame, None, "y")
    assert list(problem.X) == ["joined at a weekend"] and "--as joined=date" in problem.notes[0]
    assert "joined" in Problem(frame, None, "y", types={"joined": "date"}).X


@pytest.mark.parametrize("name", ["owner's share $(echo RAN)", 'a "b" `c`; d', "x > y"])
def test_a_suggested_option_is_one_word_to_a_shell(name):
    frame = table(**{name: ["45", "45%"]})
    with pytest.raises(ValueError) as error:
        Problem(frame, None, "bought")
    assert f"--as {shlex.quote(name + '=percent')} " in str(error.value)
    with pytest.raises(ValueError) as error:
        Problem(frame, None, "bought", ignore=[name + "s"])
    suggested = re.search(r"Did you mean (.*)\?", str(error.value))[1]
    assert suggested == shlex.quote(name)
