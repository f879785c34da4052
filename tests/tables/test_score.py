"""What the default model makes of a table: its ranking, its reasons and its count."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from example.simulate import one_table, simulate
from puc_lib import AutoPUClassifier
from puc_lib._cli import main
from puc_lib.tables import score_table
from tests.tables.samples import EXAMPLE, LABEL, frames, save

PUMPS = one_table()[:600]
WORN = PUMPS.pop("worn").to_numpy()
MARKED = (PUMPS[LABEL] == "yes").to_numpy()


def command(*words):
    return main(["score", *map(str, words), "--label", LABEL])


def test_the_bundled_files_are_what_the_script_makes():
    names = "train.csv", "target.csv", "pumps.csv"
    for name, table in zip(names, (*simulate(), one_table()), strict=True):
        made = table.drop(columns="worn").to_csv(index=False, lineterminator="\n")
        assert (EXAMPLE / name).read_text() == made


@pytest.fixture(scope="module")
def alone():
    return score_table(PUMPS.set_axis(PUMPS["pump_id"].rename(None)), label=LABEL, top=40)


@pytest.fixture(scope="module")
def moved():
    return score_table(
        EXAMPLE / "train.csv", EXAMPLE / "target.csv", label=LABEL, scenario="case-control"
    )


def test_one_table_ranks_its_unmarked_rows(alone):
    scores = alone.scores
    assert scores.index.tolist() == PUMPS["pump_id"].tolist()
    assert scores["vibration_mm_s"].tolist() == PUMPS["vibration_mm_s"].tolist()
    assert scores["rank"].isna().tolist() == MARKED.tolist()
    assert (scores["score"][MARKED] == 1).all() and alone.scenario == "single-sample"
    assert sorted(scores["rank"].dropna()) == list(range(1, (~MARKED).sum() + 1))
    assert roc_auc_score(WORN[~MARKED], -scores["rank"][~MARKED].astype(int)) > 0.85


def test_the_loop_counts_the_worn_pumps(tmp_path):
    table = save(tmp_path / "pumps.csv", PUMPS)
    assert command(table, "--out", tmp_path) == 0
    sheet = pd.read_excel(tmp_path / "checks.xlsx")
    sheet["found"] = sheet["pump_id"].isin(PUMPS["pump_id"][WORN])
    sheet.to_excel(tmp_path / "checks.xlsx", index=False)
    result = score_table(table, label=LABEL, out=tmp_path)
    assert result.total.low <= WORN.sum() <= result.total.high < result.total.low + 90
    assert result.hits.low <= WORN[result.top_rows.index].sum() <= result.hits.high


def test_two_files_find_the_worn_pumps(moved):
    worn = simulate()[1]["worn"].to_numpy()
    assert worn[moved.scores["rank"] <= 50].mean() > 0.9


def test_the_reasons_are_the_true_ones_in_their_own_units(moved):
    assert moved.effects["column"][0] == "vibration_mm_s"
    page = re.sub(r"<[^>]*>", "", moved.report)
    assert "vibration_mm_sHigher values raise" in page and "installedEarlier values raise" in page
    site = moved.moves.set_index(["column", "values"]).loc["site", "coast"]
    train, target = simulate()
    assert site["train"] == (train["site"][train[LABEL] == ""] == "coast").mean()
    assert site["target"] == (target["site"] == "coast").mean()
    dates = moved.moves.query("column == 'installed'")["values"]
    assert dates.str.fullmatch(r"20\d\d-\d\d-\d\d to 20\d\d-\d\d-\d\d").all()


def test_the_model_is_set_beside_a_logistic_regression():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    table[LABEL] = (table["a"] * table["b"] > 0.2) & (rng.random(400) < 0.5)
    result = score_table(table, label=LABEL)
    assert result.pu_auc["model"] > 0.75 and result.pu_auc["logistic regression"] < 0.6


def test_the_same_rows_twice_are_one_table(alone):
    twice = score_table(PUMPS, PUMPS.drop(columns=LABEL), label=LABEL)
    assert twice.scores["rank"].array.equals(alone.scores["rank"].array) and twice.moves is None


def test_rows_that_are_repeated_or_grouped_are_held_out_together(alone):
    doubled = score_table(pd.concat([PUMPS] * 2), label=LABEL, ignore=["pump_id"])
    assert doubled.prior == pytest.approx(alone.prior, abs=0.04)
    # A label says nothing here, but each customer's rows share it and a tell-tale column.
    rng = np.random.default_rng(0)
    customers = pd.DataFrame({"code": rng.normal(size=60), LABEL: rng.random(60) < 0.3})
    visits = customers.loc[np.arange(480) // 8].reset_index(names="who")
    visits[["a", "b", "c"]] = rng.normal(size=(480, 3))
    assert score_table(visits, label=LABEL, group="who").pu_auc["model"] < 0.65


def test_the_target_prior_sets_the_mean_score_in_one_fit(monkeypatch):
    fits, fit = [], AutoPUClassifier.fit
    monkeypatch.setattr(AutoPUClassifier, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    result = score_table(*frames(), label=LABEL, target_prior=0.25)
    assert result.scores["score"].mean() == pytest.approx(0.25) and len(fits) == 1


def test_a_second_file_does_not_switch_the_scenario():
    rng = np.random.default_rng(0)
    is_hit = rng.random(800) < 0.34
    rows = pd.DataFrame({"x": rng.normal(6 * is_hit), LABEL: is_hit})
    result = score_table(rows[:600], rows[600:][["x"]], label=LABEL)
    assert result.scenario == "single-sample" and "units" not in " ".join(result.warnings)
    assert result.prior == pytest.approx(is_hit[:600].mean(), abs=0.03)
