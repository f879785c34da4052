from dataclasses import replace

import pytest

from puc_lib._cli import main
from puc_lib.benchmark import _runner as runner
from puc_lib.benchmark._records import read_record
from puc_studies import catalogue
from tests.benchmark.toys import TOY


@pytest.fixture(autouse=True)
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOY_DIR", str(tmp_path))
    monkeypatch.setitem(catalogue.EXPERIMENTS, "toy", TOY)


def test_digits_needs_no_data_file_and_prints_the_mean_of_its_record(monkeypatch, capsys):
    monkeypatch.setattr(runner, "fetch", pytest.fail)
    assert main(["reproduce", "digits", "--trials", "1", "--out", "out"]) == 0
    printed = capsys.readouterr().out
    frame = read_record("digits", "out").frame
    assert set(frame["trial"]) == {0}
    assert all(f"{100 * error:.1f}" in printed for error in frame["error"])


def test_a_table_of_the_paper_is_printed_beside_the_published_one(monkeypatch, capsys):
    monkeypatch.setitem(catalogue.EXPERIMENTS, "table2", replace(TOY, name="table2"))
    assert main(["reproduce", "table2"]) == 0
    assert "24.6 (0.64)" in capsys.readouterr().out
    assert read_record("table2", "puc-results").meta["trials"] == TOY.trials


def test_an_experiment_may_summarise_itself(monkeypatch, capsys):
    own = replace(TOY, summarise=lambda frame: f"{len(frame)} rows")
    monkeypatch.setitem(catalogue.EXPERIMENTS, "toy", own)
    assert main(["reproduce", "toy"]) == 0
    assert "16 rows" in capsys.readouterr().out


def test_without_a_name_the_experiments_are_listed(capsys):
    assert main(["reproduce"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names == list(catalogue.EXPERIMENTS)


def test_an_unknown_name_gets_one_line_with_the_choices(capsys):
    assert main(["reproduce", "table3"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "'table3'" in line and "table2" in line


@pytest.mark.parametrize("option", ["--trials=0", "--trials=many", "--jobs=0", "--jobs=-2"])
def test_a_bad_count_is_a_usage_error(option, capsys):
    with pytest.raises(SystemExit) as caught:
        main(["reproduce", "toy", option])
    assert caught.value.code == 2 and "whole number" in capsys.readouterr().err


def test_a_failed_trial_prints_no_table(tmp_path, capsys):
    (tmp_path / f"fail-{TOY.seed('a', 2)}").touch()
    assert main(["reproduce", "toy"]) == 1
    out, err = capsys.readouterr()
    assert out == "" and "a trial 2" in err and "Traceback" not in err


def test_an_interrupt_says_how_to_go_on(monkeypatch, capsys):
    def interrupted(dataset, seed):
        raise KeyboardInterrupt

    monkeypatch.setitem(catalogue.EXPERIMENTS, "toy", replace(TOY, trial=interrupted))
    assert main(["reproduce", "toy"]) == 130
    assert "repeat the command" in capsys.readouterr().err
