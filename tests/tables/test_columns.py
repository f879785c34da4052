"""What a column is read as, and the options that overrule it."""

import numpy as np
import pandas as pd
import pytest

from puc_lib.tables import TableEncoder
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
    assert f"  {kind}: " in problem.describe() and "'x'" in problem.describe()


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
    with pytest.raises(ValueError, match=f"column 'x'.*--as '{option}'"):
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


def test_a_code_for_a_gap_is_pointed_out_and_can_be_named():
    written = ["-9999.0", *AMOUNTS[1:]]
    assert "--missing -9999" in read(written).notes[0]
    for missing in (["-9999"], ["x=-9999"], -9999):
        problem = read(written, missing=missing)
        assert problem.frame["x"].isna().tolist() == [True] + [False] * 59 and not problem.notes
    assert read(written, missing=["width=-9999"]).frame["x"][0] == -9999
    assert not read([99, *AMOUNTS[1:]]).notes


def test_an_id_is_dropped_aloud_and_only_on_strong_evidence():
    columns = {
        "has_id": ["yes", "no"],
        "price": rng.choice(90_000, N, replace=False),
        "income": np.sort(rng.lognormal(10, 1, N).round()),
        "customer_id": AMOUNTS,
    }
    problem = Problem(table(**columns), None, "bought")
    assert list(problem.frame) == ["has_id", "income", "price", "width"]
    assert "'customer_id' was not used" in problem.notes[0] and "--keep" in problem.notes[0]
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
    assert first == {"q1_1": 1, "q11": 3, "t": 7, "last_note": "a"} and problem.same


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
    np.testing.assert_array_equal(problem.checked, [1, 0, np.nan] * 20)
    assert list(problem.X) == ["width"]


def test_groups_are_no_feature_and_a_blank_is_alone():
    problem = read(["Ann", "", "ann ", "", *["Bo"] * 56], group="x")
    assert problem.groups[:6].tolist() == [0, 1, 0, 2, 3, 3] and list(problem.X) == ["width"]


@pytest.mark.parametrize(
    "x, options, message",
    [
        (["", "maybe"], {"checked": "x"}, r"'maybe' \(the table, row 2"),
        (["", "x"], {"checked": "x"}, "Write yes for a positive"),
        (["no"], {"checked": "x"}, "of a labelled positive"),
        (["a"], {"group": "bought"}, "is the label"),
        (["a"], {"types": {"x": "colour"}}, "must be one of 'number'"),
        (["a"], {"types": {"x": "number"}}, "holds no numbers"),
        (["a"], {"types": {"x": "date"}}, "holds no dates"),
        (["a"], {"missing": ["widht=0"]}, "Did you mean 'width'"),
    ],
)
def test_an_option_that_cannot_work_is_explained(x, options, message):
    with pytest.raises(ValueError, match=message):
        read(x, **options)


def test_the_score_and_rank_of_an_earlier_run_are_no_features():
    score = pd.Series(rng.random(N))
    rank = score[BASE["bought"] == ""].rank(ascending=False)
    problem = Problem(BASE.assign(score=score, rank=rank), None, "bought")
    assert problem.earlier == ["score", "rank"] and list(problem.X) == ["width"]
    own = Problem(BASE.assign(score=score, rank=AMOUNTS % 4), None, "bought")
    assert own.earlier == [] and list(own.X) == ["rank", "score", "width"]


def test_the_features_of_a_row_do_not_depend_on_the_other_target_rows():
    train, target = (
        table(x=AMOUNTS, city=["Hull", "York"]),
        table(x=AMOUNTS**2, city=["York", "Ely"]),
    )
    whole, part = (Problem(train, rows, "bought") for rows in (target, target[:10]))
    assert whole.X_scored[:10].equals(part.X_scored) and not whole.same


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


@pytest.mark.parametrize("unit, spelling", [(k, s) for k in SPELLINGS for s in SPELLINGS[k]])
def test_a_date_in_any_spelling_is_that_date_in_a_file_and_in_a_frame(unit, spelling):
    written, dates = DAYS.dt.strftime(spelling), DAYS.dt.floor(unit)
    assert read(written).frame["x"].tolist() == dates.tolist()
    ours, typed = (TableEncoder().fit_transform(x.to_frame()) for x in (written, dates))
    assert ours.tolist() == typed.tolist()


@pytest.mark.parametrize("spelling", ["%Y年%m月%d日", "%d. März %Y", "%G-W%V-%u"])
def test_dates_that_cannot_be_read_are_named_as_dates(spelling):
    (note,) = read([f"{day:{spelling}}" for day in DAYS]).notes
    assert "like dates" in note and "2024-01-31" in note and "--keep" not in note


def test_compact_dates_of_a_later_year_are_a_calendar():
    days = pd.date_range("2023-01-02", periods=2 * N, freq="6D").strftime("%Y%m%d").astype(int)
    assert read(days[:N], days[N:]).kinds["x"] == "calendar"


@pytest.mark.parametrize(
    "written",
    [
        ["01001", "20095", "80331"],
        [f"{x * 101.5:,.2f}" for x in AMOUNTS],
        [f"{x},5" for x in AMOUNTS],
        [f"{x} kg" for x in AMOUNTS],
        [f"{x}%" for x in AMOUNTS],
        ["n/a"] * 6 + [*AMOUNTS.astype(str)],
        ["York", " york", "Hull", "?"],
        ["1", "2", "3+"],
        ["<50", ">50"],
        ["05:30", "19:15", "11:00"],
    ],
    ids=lambda written: written[0],
)
def test_the_encoder_reads_strings_as_the_command_does(written):
    encoder = TableEncoder().set_output(transform="pandas")
    ours = encoder.fit_transform(table(x=written)[["width", "x"]])
    pd.testing.assert_frame_equal(ours, read(written).X)


@pytest.mark.parametrize("code", ["-3.4028235e+38", "-3.4028234663852886e+38", "-32768", "-777"])
def test_a_common_value_far_from_the_rest_is_pointed_out(code):
    written = [code] * 4 + ["8888"] * 4 + [*AMOUNTS[8:]]
    advised = [note.split("--missing ")[1][:-1] for note in read(written).notes]
    assert advised == [code, "8888"]
    assert read(written, missing=advised).frame["x"].dropna().tolist() == AMOUNTS[8:].tolist()


def test_a_long_tail_and_many_zeros_are_no_codes():
    assert not read(np.r_[[0] * 20, rng.lognormal(3, 2, 40).round(1)]).notes


def test_a_column_with_nothing_to_learn_from_is_named():
    assert read(["same"]).notes == ["Column 'x' was not used (too little variation)."]


def test_any_common_frame_is_read():
    import polars as pl

    frame = table(x=["Hull", "York"])
    for other in (pl.from_pandas(frame), pl.from_pandas(frame).to_arrow()):
        assert Problem(other, other, "bought").X.equals(Problem(frame, None, "bought").X)
