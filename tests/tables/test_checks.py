"""Answers that are typed into scores.csv, and not into a sheet, are used and never lost."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from example.simulate import one_table
from puc_lib._cli import main
from puc_lib.tables import score_table
from tests.tables.samples import LABEL, frames, save

pytestmark = pytest.mark.usefixtures("linear_model")

PUMPS = one_table()[:300].drop(columns=["site", "temperature_c", "last_note"])
WORN = PUMPS.pop("worn")
ANSWERS = np.where(WORN, "yes", "no")
RELEASED = Path(__file__).parent / "released"
SCORES = Path("results/scores.csv")
FIRST = "pumps.csv --audit 100"
AGAIN = f"{SCORES} --checked found"


@pytest.fixture(autouse=True)
def in_a_folder_with_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "pumps.csv", PUMPS)
    SCORES.parent.mkdir()


def run(words):
    assert main(["score", *shlex.split(words), "--label", LABEL, "--out", "results"]) == 0
    return read(SCORES)


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def rescore(table, **options):
    return score_table(table, label=LABEL, checked="found", **options)


@pytest.fixture(scope="module")
def checked(linear_model):
    """The scores with the top 40 checked, and the result of scoring them again."""
    scores = score_table(PUMPS, label=LABEL).scores
    scores["found"] = np.where(scores["rank"].fillna(99) <= 40, ANSWERS, "")
    return scores, rescore(scores)


def test_repeating_the_first_command_loses_no_answer(capsys):
    scores = run(FIRST)
    scores.insert(1, "found", np.where(scores["audit"] != "", ANSWERS, ""))
    save(SCORES, scores)
    assert (run(AGAIN)["rank"] == "").sum() == (PUMPS[LABEL] == "yes").sum() + 100
    scores = run(f"{AGAIN} --audit 200")
    scores["found"] = np.where(scores["audit"] != "", ANSWERS, "")
    assert (scores["found"] != "").sum() == 200
    typed = save(SCORES, scores).read_bytes()
    capsys.readouterr()

    run(FIRST)
    (kept,) = (path for path in SCORES.parent.iterdir() if path.read_bytes() == typed)
    assert str(kept) in capsys.readouterr().out
    total = rescore(kept, out="results").total
    assert total.low <= WORN.sum() <= total.high


def test_a_column_that_is_added_after_the_rank_is_no_feature_in_any_round(checked):
    scores, expected = checked
    result = rescore(
        scores.assign(assigned_to=np.where(scores["rank"].fillna(999) <= 100, "a", ""))
    )
    for each in (result, rescore(result.scores)):
        assert each.scores["rank"].equals(expected.scores["rank"])
        assert "assigned_to" in each.scores and "assigned_to" in " ".join(each.notes)
    kept = rescore(result.scores, keep=["assigned_to"]).columns.set_index("column")
    assert kept.at["assigned_to", "features"] > 0


@pytest.mark.parametrize("written", ["{:.2E}", "-{:.3f}"])
def test_an_earlier_score_is_no_feature_however_it_was_saved(written, checked):
    scores, expected = checked
    result = rescore(save(SCORES, scores.assign(score=scores["score"].map(written.format))))
    assert result.scores[["score", "rank"]].equals(expected.scores[["score", "rank"]])
    assert list(result.scores) == list(expected.scores)


def test_a_score_of_the_user_s_own_can_be_kept():
    table = PUMPS.assign(score=PUMPS["vibration_mm_s"] ** 2, rank=1)
    result = score_table(table, label=LABEL, keep=["score"])
    assert result.columns.set_index("column").at["score", "features"] > 0
    assert result.scores["score_input"].equals(table["score"])


def test_answers_that_are_not_named_are_pointed_out_and_are_no_feature(checked):
    result = score_table(checked[0], label=LABEL)
    assert any("'found'" in note and "--checked" in note for note in result.notes)
    assert result.scores["rank"].equals(checked[0]["rank"])


def test_ticks_that_became_question_marks_are_pointed_out(checked):
    scores = checked[0].replace({"found": {"yes": "?"}})
    n_lost = (scores["found"] == "?").sum()
    assert any(f" {n_lost} " in text and "'?'" in text for text in rescore(scores).warnings)


def test_a_marked_row_that_is_answered_no_stays_a_hit_and_is_pointed_out():
    result = rescore(PUMPS.assign(found=np.where(PUMPS.index < 100, "no", "")))
    is_marked = PUMPS[LABEL] == "yes"
    assert (result.scores["score"][is_marked] == 1).all()
    assert any(text.startswith(f"{is_marked[:100].sum()} ") for text in result.warnings)


def test_checked_rows_of_a_target_leave_the_list():
    train, target = frames()
    target["found"] = ["yes", "no", ""] * 20
    scores = score_table(train, target, label=LABEL, checked="found").scores
    assert scores["rank"].notna().equals(target["found"] == "")
    assert scores["score"][:2].tolist() == [1, 0]


def test_a_table_with_nothing_left_to_rank_is_told_its_count():
    with pytest.raises(ValueError, match=f"holds {WORN.sum()} hits"):
        rescore(PUMPS.assign(found=ANSWERS))


@pytest.mark.parametrize("form", [1, 2])
def test_a_released_scores_file_opens_whole(form):
    released = read(shutil.copy(RELEASED / f"form-{form}.csv", SCORES))
    result = rescore(SCORES, out="results", audit=0)
    scores = read(SCORES)
    own = [name for name in released if name not in ("score", "rank")]
    assert list(scores) == list(released) and scores[own].equals(released[own])
    is_checked = released["found"] != ""
    assert is_checked.sum() > 10 and (scores["rank"][is_checked] == "").all()
    if form == 2:  # an audit that was drawn after some checks, and then enlarged
        assert result.total.low <= WORN.sum() <= result.total.high
