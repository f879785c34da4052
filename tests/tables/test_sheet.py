"""The loop of the check sheet: run, fill in ``found``, and run again, whatever happens between."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from example.simulate import one_table
from puc_lib._cli import main
from puc_lib.tables import _scoring, score_table
from tests.tables.samples import LABEL, save

pytestmark = pytest.mark.usefixtures("linear_model")

FLEET = one_table()[:600]
FLEET.insert(1, "account", [str(10**18 + k) for k in range(600)])
FLEET.insert(2, "postcode", np.resize(["01001", "02134", "10115"], 600))
WORN = FLEET.pop("worn")
TRUTH = dict(zip(FLEET["pump_id"], np.where(WORN, "yes", "no"), strict=True))
STORED = FLEET[:400]
FLEET = FLEET.drop(columns=["temperature_c", "last_note"])
PUMPS = FLEET[:400]
RELEASED = Path(__file__).parent / "released"
OUT = Path("results")
SHEET = OUT / "checks.xlsx"
STATE = OUT / "puc-state.json"


def run(train="pumps.csv", target=None, **options):
    return score_table(train, target, label=LABEL, out=OUT, **options)


def read(path=SHEET):
    return pd.read_excel(path, dtype=str, keep_default_na=False)


def fill(path=SHEET, words=None):
    """Answer every row of a sheet, and leave the rest of it as it is."""
    book = openpyxl.load_workbook(path)
    for found, _, _, _, pump, *_ in book.active.iter_rows(min_row=2):
        found.value = words[TRUTH[pump.value]] if words else TRUTH[pump.value]
    book.save(path)


def sheets():
    return sorted(path.name for path in OUT.glob("checks*"))


def answers_of(result):
    """What the result takes to be known of each unmarked pump."""
    scores = result.scores
    known = scores[scores["rank"].isna() & (scores[LABEL].fillna("") != "yes")]
    return dict(zip(known["pump_id"], known["score"].map({1: "yes", 0: "no"}), strict=True))


def typed(path=SHEET):
    return {pump: TRUTH[pump] for pump in read(path)["pump_id"]}


def holds(result):
    truth = result.scores["pump_id"].map(TRUTH).eq("yes").sum()
    return result.total.low <= truth <= result.total.high


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, linear_model):
    """A folder after the first run, with its sheet filled in, and the result of the second run."""
    folder = tmp_path_factory.mktemp("prepared")
    table = save(folder / "pumps.csv", PUMPS)
    score_table(table, label=LABEL, out=folder / OUT)
    shutil.copy(folder / SHEET, folder / "blank.xlsx")
    fill(folder / SHEET)
    second = shutil.copytree(folder / OUT, tmp_path_factory.mktemp("second") / OUT)
    return folder, score_table(table, label=LABEL, out=second)


@pytest.fixture(autouse=True)
def counted(prepared, tmp_path, monkeypatch):
    """Work in a copy of that folder."""
    shutil.copytree(prepared[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return prepared[1]


def test_a_sheet_holds_the_top_and_the_audit_with_their_cells_as_text():
    sheet = read("blank.xlsx")
    assert list(sheet) == ["found", "key", "rank", "audit", *PUMPS]
    scores = pd.read_csv(OUT / "scores.csv", dtype=str, keep_default_na=False)
    listed = scores[scores["rank"] != ""]
    wanted = listed[
        (listed["rank"].astype(int) <= np.ceil(len(listed) / 5)) | listed["audit"].ne("")
    ]
    shared = ["rank", "audit", *PUMPS]
    assert sorted(sheet[shared].to_numpy().tolist()) == sorted(wanted[shared].to_numpy().tolist())
    assert (sheet["audit"] != "").sum() == 100 and (sheet["found"] == "").all()
    assert sheet["key"].is_unique and sheet["key"].str.match("[a-z]").all()
    (drop_down,) = openpyxl.load_workbook("blank.xlsx").active.data_validations.dataValidation
    assert drop_down.formula1 == '"yes,no"' and f"A{len(sheet) + 1}" in drop_down.sqref


def test_the_same_command_counts_and_leaves_the_sheet_alone(counted, capsys):
    before = SHEET.read_bytes()
    assert main(["score", "pumps.csv", "--label", LABEL, "--out", "results"]) == 0
    assert f"{counted.total.low:.0f} to {counted.total.high:.0f}" in capsys.readouterr().out
    assert SHEET.read_bytes() == before and sheets() == ["checks.xlsx"]
    assert answers_of(counted) == typed() and holds(counted) and not list(OUT.glob("*kept*"))


@pytest.mark.parametrize("rows, has_count", [("audit != ''", True), ("audit == ''", False)])
def test_the_audit_s_rows_give_the_count_and_the_top_rows_do_not(rows, has_count):
    sheet = read()
    sheet.assign(found=sheet["found"].where(sheet.eval(rows))).to_excel(SHEET, index=False)
    result = run()
    assert bool(result.total) == has_count and sheets() == ["checks.xlsx"]
    assert str(SHEET) in result.next_step


@pytest.mark.parametrize("state", [None, "[]", '{"format": 1, "dra'])
def test_losing_the_state_loses_neither_answers_nor_the_audit(state, counted):
    STATE.unlink()
    if state is not None:
        STATE.write_text(state, encoding="latin-1")
    assert run().total == counted.total and sheets() == ["checks.xlsx"]


def test_a_state_from_a_newer_release_is_left_alone():
    STATE.write_text(json.dumps({"format": 2}))
    with pytest.raises(ValueError, match="newer"):
        run()


@pytest.mark.parametrize("name", ["checks.xlsx", "Copy of Checks (1).csv"])
def test_a_sheet_may_be_sorted_annotated_mangled_and_saved_anew(name, counted):
    sheet = read().sample(frac=1, random_state=0).drop(columns="site")
    sheet = sheet.assign(account="1E+18", postcode=sheet["postcode"].astype(int))
    sheet.insert(0, "assigned_to", "the day shift")
    sheet["found"] = sheet["found"].map({"yes": "✓", "no": "✗"})
    shutil.copy("blank.xlsx", SHEET)
    if name.endswith("xlsx"):
        sheet.to_excel(OUT / name, index=False)
    else:
        sheet.to_csv(OUT / name, index=False, sep=";")
    for lock in ("~$checks.xlsx", ".~lock.checks.xlsx#"):
        (OUT / lock).write_bytes(b"\x05owner")
    result = run()
    assert result.total == counted.total and result.warnings == counted.warnings
    assert result.scores.equals(counted.scores)


def test_the_user_s_own_columns_and_worksheets_may_hold_anything(counted):
    book = openpyxl.load_workbook(SHEET)
    page = book.active
    book.copy_worksheet(page)["A2"] = "a backup"
    page["N1"], page["N2"], page["O1"], page["P9"] = "site", "=1+1", "found", "no header"
    page.insert_rows(20)
    book.save(SHEET)
    assert run().scores.equals(counted.scores)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("form", ["xlsx", "csv:Text - txt - csv (StarCalc):59,34,76,1,,1031"])
def test_a_sheet_goes_through_libreoffice_and_back(form, counted, tmp_path):
    shutil.copy("blank.xlsx", "checks.xlsx")
    fill("checks.xlsx", {"yes": "✓", "no": "nein"})
    shutil.copy("blank.xlsx", SHEET)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", OUT]
    german = os.environ | {"LC_ALL": "de_DE.UTF-8"}
    subprocess.run([*command, "checks.xlsx"], check=True, env=german, capture_output=True)
    if form != "xlsx":
        assert (OUT / "checks.csv").read_text(encoding="utf-8").count(";") > 1000
    assert run().scores.equals(counted.scores)


def test_two_answers_that_disagree_are_an_error_that_names_both_places():
    sheet = read()
    sheet.loc[3, "found"] = "no" if sheet.at[3, "found"] == "yes" else "yes"
    sheet.to_csv(OUT / "checks.csv", index=False)
    with pytest.raises(ValueError, match=r"checks\.csv, line 5.*checks\.xlsx, row 5"):
        run()
    SHEET.unlink()
    save(Path("pumps.csv"), PUMPS.assign(seen=PUMPS["pump_id"].map(TRUTH).mask(PUMPS.index < 9)))
    with pytest.raises(ValueError, match=r"pumps\.csv.*'seen'.*checks\.csv, line 5"):
        run(checked="seen")


@pytest.mark.parametrize("fault", ["cut short", "no key", "a slip"])
def test_a_sheet_that_cannot_be_read_stops_the_run_before_any_writing(fault):
    if fault == "cut short":
        SHEET.write_bytes(SHEET.read_bytes()[:3000])
    elif fault == "no key":
        read().drop(columns="key").to_excel(SHEET, index=False)
    else:
        read().replace({"found": {"yes": "yse"}}).to_excel(SHEET, index=False)
    before = {path: path.read_bytes() for path in OUT.iterdir()}
    with pytest.raises(ValueError, match=r"checks\.xlsx"):
        run()
    assert {path: path.read_bytes() for path in OUT.iterdir()} == before


def test_another_file_with_a_like_name_is_pointed_out_and_an_input_is_not(counted):
    save(OUT / "safety checks.csv", "day,done\n1,yes\n")
    result = run(save(OUT / "pumps for checks.csv", PUMPS))
    (warning,) = set(result.warnings) - set(counted.warnings)
    assert "safety checks.csv" in warning and result.total == counted.total


def test_rows_that_were_deleted_from_a_sheet_come_back_on_another(counted):
    read()[:60].to_excel(SHEET, index=False)
    assert run().total is None
    fill(OUT / "checks-2.xlsx")
    result = run()
    assert holds(result) and result.scores["audit"].equals(counted.scores["audit"])


def test_a_larger_audit_adds_a_sheet_with_the_further_rows(counted):
    first = SHEET.read_bytes()
    assert run(audit=160).total == counted.total
    second = OUT / "checks-2.xlsx"
    assert len(read(second)) == 60 and not typed().keys() & typed(second).keys()
    fill(second)
    enlarged = run()
    STATE.unlink()
    assert run().total == enlarged.total
    assert holds(enlarged) and np.ptp(enlarged.total) < 0.9 * np.ptp(counted.total)
    assert enlarged.scores["audit"].count() == 160
    assert len(sheets()) == 2 and SHEET.read_bytes() == first


def test_the_suggested_top_gives_a_new_sheet_until_no_row_is_left(counted):
    top = int(re.search(r"--top (\d+)", counted.next_step)[1])
    run(top=top)
    further = read(OUT / "checks-2.xlsx")["rank"].astype(int).tolist()
    assert len(further) >= counted.top and further == list(range(1, len(further) + 1))
    run(top=top)
    assert len(sheets()) == 2
    run(top=1000)
    assert len(sheets()) == 3
    assert sum(len(read(OUT / name)) for name in sheets()) == (PUMPS[LABEL] != "yes").sum()


@pytest.mark.parametrize("audit, n_rows, expected", [(0, 400, 0), (None, 150, 69)])
def test_the_size_of_an_audit(audit, n_rows, expected):
    table = PUMPS[:n_rows].assign(**{LABEL: np.arange(n_rows) < 12})
    score_table(table, label=LABEL, out="other", audit=audit)
    assert (read("other/checks.xlsx")["audit"] != "").sum() == expected


@pytest.mark.parametrize("options", [{"seed": 5, "ignore": ["vibration_mm_s"]}, {"method": "pu"}])
def test_another_model_keeps_the_answers_and_the_audit(options, counted):
    result = run(**options)
    assert holds(result) and sheets() == ["checks.xlsx"]
    assert result.scores["audit"].equals(counted.scores["audit"])


def saved_anew(how):
    """The same pumps in another file."""
    typed_dates = PUMPS.assign(installed=pd.to_datetime(PUMPS["installed"]))
    if how == "sorted and wider":
        shuffled = PUMPS[PUMPS.columns[::-1]].sample(frac=1, random_state=0)
        return save(Path("new.csv"), shuffled.assign(depot="north"))
    if how == "german":
        options = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y", "float_format": "%.2f"}
        return save(Path("new.csv"), typed_dates.to_csv(index=False, **options))
    if how == "xlsx":
        typed_dates.to_excel("new.xlsx", index=False)
    else:
        typed_dates.astype({"vibration_mm_s": "float32", "account": int}).to_parquet("new.parquet")
    return f"new.{how}"


@pytest.mark.parametrize("how", ["sorted and wider", "german", "xlsx", "parquet"])
def test_answers_follow_their_rows_into_another_file_even_without_the_state(how):
    STATE.unlink()
    result = run(saved_anew(how))
    assert answers_of(result) == typed() and holds(result) and sheets() == ["checks.xlsx"]


def test_the_state_knows_the_columns_of_a_key_when_the_sheet_has_lost_them():
    expected = typed()
    read()[["found", "key"]].to_excel(SHEET, index=False)
    result = run(saved_anew("sorted and wider"))
    assert answers_of(result) == expected and holds(result)


def test_hits_that_become_marks_are_counted_once(counted):
    is_found = PUMPS["pump_id"].map(typed()) == "yes"
    result = run(PUMPS.assign(**{LABEL: PUMPS[LABEL].mask(is_found, "yes")}))
    assert counted.total.low < result.total.estimate < counted.total.high and holds(result)
    assert result.scores["rank"].isna().equals(counted.scores["rank"].isna())


def test_a_table_that_has_grown_a_little_gets_a_wider_range(counted):
    result = run(FLEET[:410])
    assert holds(result) and np.ptp(result.total) > np.ptp(counted.total) + 8
    assert sheets() == ["checks.xlsx"]


@pytest.mark.parametrize(
    "change, state_is_lost",
    [("grown", False), ("grown", True), ("shrunk", False), ("marked", True), ("hits edited", True)],
)
def test_a_table_that_has_changed_much_needs_a_new_audit(change, state_is_lost):
    answers = PUMPS["pump_id"].map(typed())
    table = {
        "grown": FLEET[:450],
        "shrunk": PUMPS[:300],
        "marked": PUMPS.assign(
            **{LABEL: PUMPS[LABEL].mask(answers.isna() & (PUMPS.index < 200), "yes")}
        ),
        "hits edited": PUMPS.assign(site=PUMPS["site"].mask(answers == "yes", "workshop")),
    }[change]
    if state_is_lost:
        STATE.unlink()
    result = run(table)
    assert result.total is None and answers_of(result).items() <= typed().items()
    n_lost = len(typed()) - len(answers_of(result))
    assert any(text.startswith(f"{n_lost} ") for text in result.warnings) == (n_lost > 0)
    if change in ("grown", "shrunk"):
        fill(OUT / "checks-2.xlsx")
        assert holds(run(table)) and len(sheets()) == 2


def test_an_audit_counts_again_when_its_table_is_back():
    run(FLEET)
    assert holds(run())


def test_this_month_s_target_is_next_month_s_training_file():
    shutil.rmtree(OUT)
    march, april = FLEET[300:450], FLEET[450:].drop(columns=LABEL)
    run(FLEET[:300], march.drop(columns=LABEL))
    fill()
    assert holds(run(FLEET[:300], march.drop(columns=LABEL)))
    is_found = FLEET["pump_id"].map(typed()) == "yes"
    train = FLEET.assign(**{LABEL: FLEET[LABEL].mask(is_found, "yes")})[:450]
    result = run(train, april)
    assert result.total is None and not any("no row" in text for text in result.warnings)
    assert set(typed(OUT / "checks-2.xlsx")) <= set(april["pump_id"])
    alone = run(train).scores.set_index("pump_id")
    assert alone.loc[list(typed()), "score"].map({1: "yes", 0: "no"}).to_dict() == typed()


def test_answers_are_not_taken_for_those_of_another_label():
    table = PUMPS.assign(leaks=PUMPS.index % 5 == 0)
    with pytest.raises(ValueError, match=LABEL):
        score_table(table, label="leaks", out=OUT)


def test_copies_of_a_row_have_a_key_each_and_keep_their_answers_when_shuffled():
    shutil.rmtree(OUT)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(4, size=(400, 2)), columns=["a", "b"])
    truth = table["a"] >= 2
    table[LABEL] = truth & (rng.random(400) < 0.4)
    run(table)
    sheet = read()
    assert sheet["key"].is_unique
    sheet.assign(found=sheet["a"] >= "2").to_excel(SHEET, index=False)
    result = run(table.sample(frac=1, random_state=0))
    assert result.scores["rank"].isna().sum() == table[LABEL].sum() + len(sheet)
    assert result.total.low <= truth.sum() <= result.total.high and sheets() == ["checks.xlsx"]


def test_formulas_and_odd_characters_stay_text_and_own_columns_keep_their_place():
    shutil.rmtree(OUT)
    remarks = np.resize(["=1+1", "#N/A", "bell\x07", "\uffff", "Total", "x" * 40_000], 400)
    table = PUMPS.assign(**{"=A1": remarks, "found": "at sea", "Key": "brass"})
    run(table, ignore=["=A1"])
    page = openpyxl.load_workbook(SHEET).active
    own = [cell for row in page.iter_rows(min_col=5) for cell in row if cell.value]
    assert {cell.data_type for cell in own} == {"s"} and "=1+1" in [cell.value for cell in own]
    fill()
    assert answers_of(run(table, ignore=["=A1"])) == typed()


def test_what_is_saved_while_a_run_is_fitting_is_used_and_kept(counted, monkeypatch):
    shutil.move(SHEET, "filled.xlsx")
    shutil.copy("blank.xlsx", SHEET)
    fit = _scoring.Fits

    def save_and_fit(*arguments):
        shutil.copy("filled.xlsx", SHEET)
        save(OUT / "scores.csv", "my own notes")
        return fit(*arguments)

    monkeypatch.setattr(_scoring, "Fits", save_and_fit)
    result = run()
    assert answers_of(result) == typed() and holds(result)
    (kept,) = OUT.glob("*kept*")
    assert kept.read_text() == "my own notes" and str(kept) in str(result)


def test_files_that_we_did_not_write_are_kept_each_time():
    shutil.rmtree(OUT)
    OUT.mkdir()
    for text in ("first", "second"):
        save(OUT / "scores.csv", f"{text} scores")
        save(OUT / "report.html", f"{text} report")
        run()
    kept = sorted(path.read_text() for path in OUT.glob("*kept*"))
    assert kept == ["first report", "first scores", "second report", "second scores"]


@pytest.mark.parametrize("stopped_at", ["scores.csv", "report.html", "puc-state.json"])
def test_an_interrupt_never_leaves_an_old_report_beside_new_scores(
    stopped_at, counted, monkeypatch
):
    old = {name: (OUT / name).read_bytes() for name in ("scores.csv", "report.html")}
    replace = os.replace

    def interrupted(source, destination):
        if Path(destination).resolve() == (OUT / stopped_at).resolve():
            raise KeyboardInterrupt
        replace(source, destination)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted)
        run()
    are_old = {(OUT / name).read_bytes() == old[name] for name in old if (OUT / name).exists()}
    assert len(are_old) <= 1 and all(path.is_file() for path in OUT.iterdir())
    assert run().total == counted.total


def test_two_runs_into_one_folder_leave_one_sheet_and_a_matching_pair():
    shutil.rmtree(OUT)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda seed: run(seed=seed), [0, 1]))
    report = (OUT / "report.html").read_text(encoding="utf-8")
    (last,) = (result for result in results if result.report == report)
    assert pd.read_csv(OUT / "scores.csv")["rank"].astype("Int64").equals(last.scores["rank"])
    assert sheets() == ["checks.xlsx"] and not list(OUT.glob("*kept*"))


def test_a_stored_sheet_and_state_of_the_first_format_open_whole():
    shutil.rmtree(OUT)
    shutil.copytree(RELEASED / "format-1", OUT)
    result = run(save(Path("pumps.csv"), STORED))
    assert answers_of(result) == typed() and holds(result) and sheets() == ["checks.xlsx"]
