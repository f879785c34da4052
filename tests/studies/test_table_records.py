"""The records behind the paper's tables agree with one another."""

import pytest

from puc_lib.benchmark import read_record
from puc_studies import reconstruction, search
from puc_studies.published import published
from tests.benchmark.toys import ROOT

KEY = ["dataset", "trial", "prior", "method"]


def frame(name):
    return read_record(name, ROOT / "notebooks" / "results").frame


def test_the_reconstruction_has_the_setting_that_the_search_ranks_first():
    setting = reconstruction.SCALING, reconstruction.PRIOR, "0.1-10", reconstruction.SMALLEST_RIDGE
    assert search.ranking(frame("search")).index[0] == setting


def test_a_setting_without_rows_takes_those_of_the_setting_that_it_equals():
    rows = frame("search").query("bandwidths == '1-10'")
    means = search.mean_errors(rows).loc["whole-file", "km1", "1-10", 0.01]
    stored = 100 * rows.groupby(["dataset", "method", "scaling", "prior"])["error_0.01"].mean()
    for dataset, method, *setting in (
        ("susy", "PN", "whole-file", "known"),
        ("ijcnn1", "PU", "unit", "km1"),
        ("a9a", "PN", "stored", "known"),
    ):
        assert means[dataset, method] == pytest.approx(stored[dataset, method, *setting])


@pytest.mark.parametrize("number", [1, 2])
def test_a_reconstruction_has_one_row_for_each_published_cell_and_trial(number):
    trials = frame(f"reconstructed{number}").groupby(["dataset", "method"])["trial"].apply(list)
    assert trials.to_dict() == dict.fromkeys(published(f"table{number}").index, list(range(100)))


def test_the_factorial_holds_the_first_trials_of_table2():
    as_text = "balance == 'after' and scaling == 'stored' and centres == 'target'"
    cells = frame("factors").query(f"{as_text} and weights in ('none', 'outputs')").set_index(KEY)
    differences = cells["error"] - frame("table2").set_index(KEY)["error"].reindex(cells.index)
    assert len(differences) == 7 * 50 * 2 * 2
    assert (differences.abs() < 0.0011).all()


def test_the_hinted_reading_is_the_factorials_cell_with_its_two_choices():
    cells = frame("factors").query("balance == 'after' and scaling == 'stored' and prior == 'km2'")
    his = cells[
        (cells["centres"] + " " + cells["weights"]).isin(["source none", "target coefficients"])
    ]
    both = his.merge(frame("code2"), on=["dataset", "trial", "method"])
    assert len(both) == 7 * 50 * 2
    assert ((both["error_x"] - both["error_y"]).abs() < 0.0011).all()
