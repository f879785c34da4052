"""``puc score`` from files to files."""

import csv
import html
import re

import numpy as np
import pandas as pd
import pytest

from example.simulate import simulate
from puc_lib._cli import main
from puc_lib.tables import _output as output
from puc_lib.tables._analysis import METHODS, analyse
from puc_lib.tables._problem import load_problem
from tests.tables.samples import EXAMPLE, LABEL, frames, load, save

QUICK = ["--method", "logistic", "--prior", "30%"]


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


def test_the_bundled_files_are_what_the_script_makes():
    for name, table in zip(("train.csv", "target.csv"), simulate(), strict=True):
        made = table.drop(columns="worn").to_csv(index=False, lineterminator="\n")
        assert (EXAMPLE / name).read_text() == made


def test_the_default_finds_the_worn_pumps_and_knows_its_error():
    result = analyse(load_problem(EXAMPLE / "train.csv", EXAMPLE / "target.csv", LABEL))
    worn = simulate()[1]["worn"].to_numpy()
    truth = np.mean(result.called != worn)
    _, low, high = result.error
    assert low <= truth <= high < 0.5
    assert truth < 0.25
    assert worn[result.ranks <= 50].mean() > 0.9
    assert result.called.tolist() == (result.ranks <= result.called.sum()).tolist()
    assert result.by_prior["called"].is_monotonic_increasing


@pytest.mark.parametrize("method", METHODS)
def test_every_method_writes_the_rows_as_they_were_with_scores(method, tmp_path):
    assert score(tmp_path, options=["--method", method, "--prior", "0.3"]) == 0
    written = rows(tmp_path / "out" / "scores.csv")
    assert [row[:-2] for row in written] == rows(tmp_path / "target.csv")
    scores = pd.read_csv(tmp_path / "out" / "scores.csv").sort_values("rank")
    assert scores["rank"].tolist() == list(range(1, 61))
    assert scores["score"].is_monotonic_decreasing and scores["score"].nunique() > 10


def test_another_way_of_saving_gives_the_same_scores(tmp_path):
    def german(frame):
        frame = frame[frame.columns[::-1]].replace(
            {r"(\d)\.(\d)": r"\1,\2", "^yes$": "WAHR"}, regex=True
        )
        return ("Pumpen\r\n\r\n" + frame.to_csv(sep=";", index=False)).encode("cp1252")

    score(tmp_path, options=[], out="plain")
    score(tmp_path, *map(german, frames()), options=[], out="german")
    plain, other = (rows(tmp_path / out / "scores.csv") for out in ("plain", "german"))
    assert [row[-2:] for row in plain] == [row[-2:] for row in other]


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


def test_a_failure_leaves_earlier_results_alone(tmp_path, monkeypatch):
    def fail(analysis):
        raise OSError("no room")

    (tmp_path / "out").mkdir()
    save(tmp_path / "out" / "scores.csv", "earlier")
    monkeypatch.setattr(output, "render_report", fail)
    assert score(tmp_path) == 1
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "options, message",
    [
        (["--scenario", "single-sample", "--prior", "0.1"], "labelled rows alone"),
        (["--method", "pu", "--target-prior", "0.4"], "no use of a target prior"),
        (["--ignore", "sites"], "Did you mean 'site'"),
    ],
)
def test_options_that_cannot_work_are_explained(options, message, tmp_path, capsys):
    assert score(tmp_path, options=options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_target_prior_sets_the_mean_score(tmp_path):
    result = analyse(load(tmp_path), target_prior=0.25, scenario="single-sample")
    assert result.scores.mean() == pytest.approx(0.25)


def test_labels_that_mean_nothing_are_warned_of(tmp_path):
    train = frames(400)[0]
    train[LABEL] = np.random.default_rng(0).permutation(train[LABEL])
    warnings = " ".join(analyse(load(tmp_path, train)).warnings)
    assert "do not settle the prior" in warnings and "not clearly better" in warnings


def test_a_target_in_other_units_is_explained_in_plain_words(tmp_path):
    x = np.random.default_rng(0).normal(size=60).round(2)
    train, target = pd.DataFrame({"x": x, LABEL: x > 0.3}), pd.DataFrame({"x": x + 900})
    with pytest.raises(ValueError, match="both files use the same units"):
        analyse(load(tmp_path, train, target), method="puc", prior=0.3)


def test_a_target_beyond_the_source_is_warned_of(tmp_path):
    target = frames()[1]
    target.loc[:25, ["temperature_c", "balance", "vibration_mm_s"]] = ["150", "90000.5", "80.5"]
    result = analyse(load(tmp_path, target=target), prior=0.3)
    assert any("unlike any training row" in warning for warning in result.warnings)
