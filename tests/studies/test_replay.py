"""The committed records are complete, and are what today's code gives."""

import os

import pandas as pd
import pytest

from puc_lib.benchmark import _provenance as provenance
from puc_lib.benchmark import _records as records
from puc_lib.benchmark._attempts import Failure, TrialId, attempt
from puc_studies import catalogue, network
from puc_studies.published import TABLES
from tests.benchmark.toys import ROOT
from tests.optional import import_torch

RESULTS = ROOT / "notebooks" / "results"
NAMES = sorted({path.stem for path in RESULTS.glob("*.*") if not path.name.startswith(".")})
NETWORKS = ("network_tuning", "tuned_networks")  # a whole trial of these takes minutes
#: Where a study draws its data in several ways, a data set of each kind.
KINDS = {
    "advice": ("simulated-covariate", "simulated-pumps", "mortality"),
    "eels": ("eels", "simulated-labels"),
    "priors": ("mortality", "banana", "tumours", "overlapping"),
    "search": ("positive-only", "banana"),
    "target_error": ("resplit banana", "mortality"),
}


def replays():
    """One trial of each data set of the paper's tables, and of the first of any other record."""
    for name in sorted(set(catalogue.EXPERIMENTS).intersection(NAMES) - set(NETWORKS)):
        experiment = catalogue.EXPERIMENTS[name]
        datasets = KINDS.get(name, experiment.datasets[:1])
        if name in TABLES:
            datasets = experiment.datasets
        for position, dataset in enumerate(datasets):
            number = (13 * position + 1) % experiment.trials
            marks = [pytest.mark.real_data(*experiment.files)] if experiment.files else []
            yield pytest.param(name, dataset, number, marks=marks)


def test_every_experiment_on_real_data_has_a_record():
    assert {name for name, e in catalogue.EXPERIMENTS.items() if e.files} <= set(NAMES)
    assert {"table1", "table2"} <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_record_has_todays_settings_and_seeds(name):
    experiment, meta = catalogue.find(name), records.read_record(name, RESULTS).meta
    current = provenance.describe(experiment)
    assert {key: meta[key] for key in current} == current
    assert meta["seeds"] == {
        dataset: [experiment.seed(dataset, number) for number in range(experiment.trials)]
        for dataset in experiment.datasets
    }
    assert str(ROOT) + os.sep not in str(meta)


@pytest.mark.parametrize("name", NAMES)
def test_a_record_is_complete(name):
    experiment, frame = catalogue.find(name), records.read_record(name, RESULTS).frame
    assert tuple(frame["dataset"].unique()) == experiment.datasets
    for _, rows in frame.groupby("dataset"):
        sizes = rows.groupby("trial").size()
        assert list(sizes.index) == list(range(experiment.trials))
        assert sizes.nunique() == 1
    if "error" in frame:
        assert frame["error"].dropna().between(0, 1).all()


@pytest.mark.parametrize(
    ("name", "methods"),
    [("table1", {"PUc", "PU", "PUc-te"}), ("table2", {"PUc", "PU", "PNc", "PN"})],
)
def test_the_papers_tables_have_100_trials_of_each_method_with_both_priors(name, methods):
    counts = records.read_record(name, RESULTS).frame.groupby(["dataset", "prior", "method"]).size()
    assert set(counts) == {100}
    for dataset in catalogue.find(name).datasets:
        assert set(counts[dataset, "known"].index) >= methods
        assert set(counts[dataset, "km2"].index) >= methods - {"PN", "PNc"}


@pytest.mark.parametrize(("name", "dataset", "number"), list(replays()))
def test_a_trial_replays(name, dataset, number):
    experiment, frame = catalogue.find(name), records.read_record(name, RESULTS).frame
    _, rows = attempt(experiment.trial, TrialId(dataset, number, experiment.seed(dataset, number)))
    assert not isinstance(rows, Failure), rows.traceback
    replayed = records.parse(*records.serialise(experiment, 1, rows)).frame
    stored = frame[(frame["dataset"] == dataset) & (frame["trial"] == number)]
    # On another processor a score next to zero may change sign: allow one test row in 1,000.
    pd.testing.assert_frame_equal(
        replayed.dropna(axis=1, how="all"),
        stored.dropna(axis=1, how="all").reset_index(drop=True),
        check_dtype=False,
        check_exact=False,
        check_like=True,
        rtol=1e-4,
        atol=0.0011,
    )


@pytest.mark.real_data(*catalogue.find("tuned_networks").files)
@pytest.mark.parametrize(
    ("name", "weighting"), [("network_tuning", "none"), ("tuned_networks", "RuLSIF")]
)
def test_a_networks_first_epochs_replay(name, weighting):
    import_torch()
    record = records.read_record(name, RESULTS).select(trial=1, method=weighting, epochs=5)
    stored = record.frame.iloc[0]
    trial, exact = network.draw(record.meta["seeds"]["slant"][1])
    weights = network.weights_of(weighting, trial, exact)
    (row,) = network.learning_curve(trial, weights, stored["rate"], stored["decay"], [5])
    assert row["error"] == pytest.approx(stored["error"], abs=0.003)  # in single precision
