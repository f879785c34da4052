"""``puc score`` from files to files: its options, its methods, and what it writes."""

import csv
import html
import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from example.simulate import one_table, simulate
from puc_lib import PUAdapter, PUClassifier
from puc_lib._cli import main
from puc_lib.tables import score_table
from puc_lib.tables._fitting import METHODS
from tests.tables.samples import LABEL, frames, save

pytestmark = pytest.mark.usefixtures("linear_model")

QUICK = ["--prior", "45%", "--audit", "0"]
PUMPS = one_table()[:600]
WORN = PUMPS.pop("worn").to_numpy()
MARKED = (PUMPS[LABEL] == "yes").to_numpy()
SMALL = PUMPS[["vibration_mm_s", LABEL]][:100].assign(**{LABEL: WORN[:100] & (np.arange(100) < 70)})


def score(folder, train=None, target=None, options=QUICK, out="out"):
    plain = frames()
    paths = [
        save(folder / "train.csv", plain[0] if train is None else train),
        save(folder / "target.csv", plain[1] if target is None else target),
    ]
    return main(["score", *map(str, paths), "--label", LABEL, "--out", str(folder / out), *options])


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def command(*words):
    return main(["score", *map(str, words), "--label", LABEL])


def test_groups_reach_the_chosen_method(monkeypatch):
    given, fit = [], PUClassifier.fit

    def spy(model, X, y, *, groups):
        given.append(len(set(groups)))
        return fit(model, X, y, groups=groups)

    monkeypatch.setattr(PUClassifier, "fit", spy)
    table = PUMPS[:200].assign(owner=np.arange(200) // 4)
    score_table(table, label=LABEL, method="pu", prior=0.3, group="owner")
    assert given[0] == 50 and max(given[1:]) < 50


def test_a_frame_s_own_columns_keep_distinct_names():
    table = SMALL.assign(score="a", score_input="b", audit="c")
    names = ["score_input_input", "score_input", "audit", "score", "rank"]
    assert list(score_table(table, label=LABEL).scores)[-5:] == names
    names[2] = "audit_input"
    assert list(score_table(table, label=LABEL, audit=20).scores)[-6:] == [*names, "audit"]


@pytest.mark.parametrize("source", ["pandas", "polars", "parquet", "xlsx"])
def test_long_ids_and_typed_columns_come_back_as_they_were(source, tmp_path):
    first = 10**14 if source == "xlsx" else 10**18  # a workbook holds 15 digits
    ids = [None, *range(first, first + 99)]
    table = SMALL.assign(id=pd.array(ids, "Int64"), day=pd.Timestamp("2020-02-02"), size=2.125)
    given = {"pandas": table, "polars": pl.from_pandas(table)}.get(source, tmp_path / f"t.{source}")
    if source == "parquet":
        table.to_parquet(given)
    elif source == "xlsx":
        table.to_excel(given, index=False)
    scores = score_table(given, label=LABEL, out=tmp_path, audit=0).scores
    assert scores["id"][1:].tolist() == ids[1:] and pd.isna(scores["id"][0])
    assert (scores["day"] == table["day"]).all() and (scores["size"] == 2.125).all()
    written = pd.read_csv(tmp_path / "scores.csv", dtype=str)
    assert written["id"][1:].tolist() == list(map(str, ids[1:]))
    assert set(written["size"]) == {"2.125"} and set(written["day"]) == {"2020-02-02"}
    if source == "pandas":
        assert scores[table.columns].equals(table)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_writes_the_rows_as_they_were_and_ranks_the_worn_first(method, tmp_path):
    assert score(tmp_path, options=["--method", method, *QUICK]) == 0
    written = rows(tmp_path / "out" / "scores.csv")
    assert [row[:-2] for row in written] == rows(tmp_path / "target.csv")
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert roc_auc_score(simulate()[1]["worn"][:60], scores["score"]) > 0.7
    scores = scores.sort_values("rank")
    assert scores["rank"].tolist() == list(range(1, 61))
    assert scores["score"].is_monotonic_decreasing and scores["score"].nunique() > 10


@pytest.mark.parametrize("method", ["logistic", "puc-te"])
def test_other_methods_rank_one_table_too(method):
    scores = score_table(
        PUMPS.drop(columns="last_note"), label=LABEL, method=method, prior=0.22
    ).scores[~MARKED]
    assert roc_auc_score(WORN[~MARKED], -scores["rank"].astype(int)) > 0.75


def test_progress_shows_on_a_terminal_only(tmp_path, monkeypatch, capsys):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    table = save(tmp_path / "table.csv", SMALL)
    command(table, "--out", tmp_path)
    assert "fitting" not in capsys.readouterr().err
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    command(table, "--out", tmp_path)
    assert "fitting the model" in terminal.getvalue()


def test_options_reach_the_reader_and_the_target_may_follow_them(tmp_path, capsys):
    train, target = (save(tmp_path / f"{k}.csv", frame) for k, frame in enumerate(frames()))
    options = ["--as", "last_note=category", "--missing", "site=coast", "--top", "7"]
    assert command(train, "--out", tmp_path, target, *options) == 0
    said = capsys.readouterr().out
    assert "category: 'site', 'last_note'" in said and "60 target rows" in said
    assert (pd.read_excel(tmp_path / "checks.xlsx")["audit"].isna()).sum() <= 7


@pytest.mark.slow
def test_another_way_of_saving_gives_the_same_scores(tmp_path):
    def german(frame):
        frame = frame[frame.columns[::-1]].replace(
            {r"(\d)\.(\d)": r"\1,\2", "^yes$": "WAHR"}, regex=True
        )
        return ("Pumpen\r\n\r\n" + frame.to_csv(sep=";", index=False)).encode("cp1252")

    score(tmp_path, options=[], out="plain")
    score(tmp_path, *map(german, frames()), options=[], out="german")
    plain, other = (rows(tmp_path / out / "scores.csv") for out in ("plain", "german"))
    assert [row[-3:] for row in plain] == [row[-3:] for row in other]


def test_users_text_stays_text(tmp_path):
    markup, name = "<script>alert(1)</script>", r"=$\frac$<b>{{7*7}}"
    train, target = (f.rename(columns={"vibration_mm_s": name}) for f in frames())
    target["pump_id"] = markup
    target["remark"] = ["=1+1", "@SUM(A1)", "-2+3", " +A1", "-2.5", "-"] * 10
    assert score(tmp_path, train, target) == 0
    header, *body = rows(tmp_path / "out" / "scores.csv")
    assert "'" + name in header and body[0][0] == markup
    assert [row[-3] for row in body[:6]] == ["'=1+1", "'@SUM(A1)", "'-2+3", "' +A1", "-2.5", "-"]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert html.escape(markup) in page and html.escape(name) in page
    assert "<script" not in page and "<b>{{" not in page
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:"}


def test_columns_called_score_and_rank_are_kept(tmp_path):
    score(tmp_path, target=frames()[1].assign(Score="a", score_input="b", rank="c"))
    header, first, *_ = rows(tmp_path / "out" / "scores.csv")
    assert header[-5:] == ["Score_input_input", "score_input", "rank_input", "score", "rank"]
    assert first[-5:-2] == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["scores.csv", "report.html"])
def test_an_input_is_never_overwritten(name, tmp_path, capsys):
    train, target = save(tmp_path / "a.csv", frames()[0]), save(tmp_path / name, frames()[1])
    before = target.read_bytes()
    out = tmp_path / "new" / ".."
    assert main(["score", str(train), str(target), "--label", LABEL, "--out", str(out)]) == 1
    assert "is an input" in capsys.readouterr().err
    assert target.read_bytes() == before


@pytest.mark.parametrize(
    "options, message",
    [
        (["--prior", "0.1"], "labelled rows alone"),
        (["--method", "pu", "--target-prior", "0.4"], "no use of a target prior"),
        (["--ignore", "sites"], "Did you mean 'site'"),
        (["--checked", "found"], "no column 'found'"),
    ],
)
def test_options_that_cannot_work_are_explained(options, message, tmp_path, capsys):
    assert score(tmp_path, options=options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options, message",
    [({"target_prior": 0.3}, "no target"), ({"top": 0}, "top must"), ({"method": "x"}, "auto")],
)
def test_arguments_that_cannot_work_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        score_table(PUMPS, label=LABEL, **options)


def test_the_folder_is_checked_before_the_fit(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(PUAdapter, "fit", None)
    assert score(tmp_path, out="train.csv/results") == 1
    assert "train.csv" in capsys.readouterr().err


def test_a_target_in_other_units_is_explained_in_plain_words():
    x = np.random.default_rng(0).normal(size=60).round(2)
    train, target = pd.DataFrame({"x": x, LABEL: x > 0.3}), pd.DataFrame({"x": x + 900})
    with pytest.raises(ValueError, match="both files use the same units"):
        score_table(train, target, label=LABEL, method="puc", prior=0.6)


def test_a_target_of_ten_equal_rows_still_gets_a_report():
    train, target = frames()
    result = score_table(train, target.iloc[[0] * 10], label=LABEL, ignore=["pump_id"], top=99)
    assert result.scores["rank"].tolist() == list(range(1, 11)) and result.top == 10
    assert result.effects.empty and "No single column moves" in result.report


def test_rounding_errors_do_not_break_a_tie(monkeypatch):
    exact = PUAdapter.decision_function
    monkeypatch.setattr(
        PUAdapter, "decision_function", lambda self, X: exact(self, X) + 1e-15 * np.arange(len(X))
    )
    train, target = frames()
    result = score_table(train, target.iloc[[0] * 10], label=LABEL, ignore=["pump_id"])
    assert result.scores["rank"].tolist() == list(range(1, 11))


def test_times_shares_and_flags_are_explained_in_their_own_units():
    rng = np.random.default_rng(0)
    hour, share, flag = rng.integers(24, size=400), rng.integers(100, size=400), rng.random(400)
    hit = hour / 24 + share / 100 + 0.5 * (flag > 0.5) > 1.5
    columns = {"at": [f"{h}:30" for h in hour], "share": [f"{p}%" for p in share]}
    table = pd.DataFrame(columns | {"flag": np.where(flag > 0.5, "yes", "no")})
    result = score_table(table.assign(hit=hit & (np.arange(400) < 250)), label="hit")
    values = result.effects.groupby("column")["values"].first()
    assert values["at"].startswith("0:30 to ") and re.fullmatch(r"\d% to \d\d%", values["share"])
    assert values["flag"] == "yes" and "Later values raise" in result.report
