"""The chapter "Compare your own method" says how to run each reading, and that gives its record."""

import numpy as np
import pytest

from puc_lib import benchmark
from tests.book.pages import ROOT, cells

CHAPTER = ROOT / "notebooks/compare_your_own.ipynb"

pytestmark = pytest.mark.real_data("banana.zip")


@pytest.fixture(scope="module")
def shown():
    """What the chapter's cell of readings defines, and its listing that scales a task."""
    (readings,) = [cell.source for cell in cells(CHAPTER, "code") if "readings = " in cell.source]
    prose = "\n".join(cell.source for cell in cells(CHAPTER, "markdown"))
    (scaling,) = [block for block in prose.split("```") if "minmax_scale" in block]
    names = {"np": np, "benchmark": benchmark, "__name__": __name__}
    exec(readings + scaling.removeprefix("python"), names)
    return names


def errors(frame):
    return frame.set_index(["trial", "method"])["error"].to_dict()


@pytest.mark.parametrize(
    ("reading", "record", "rows"),
    [
        ("text, known prior", "table2", {"prior": "known"}),
        ("text, KM2 prior", "table2", {"prior": "km2"}),
        ("hinted", "code2", {}),
    ],
)
def test_a_reading_gives_the_first_trials_of_its_record(shown, reading, record, rows):
    arguments = shown["readings"][reading]
    ours = benchmark.compare(tasks="banana", trials=2, progress=False, **arguments)
    stored = benchmark.read_record(record)
    stored = stored.select(dataset="banana", trial=[0, 1], method=["PUc", "PU"], **rows)
    assert errors(ours.frame) == pytest.approx(errors(stored.frame), abs=0.0011)


def test_the_reconstructed_reading_does_so_on_the_scaled_task(shown):
    stored = benchmark.read_record("reconstructed2").select(dataset="banana", trial=0)
    trial = shown["scaled"].draw(stored.meta["seeds"]["banana"][0])
    reading = shown["readings"]["reconstructed"]
    for name, method in reading["methods"].items():
        model = benchmark.fit(method, trial, priors=reading["priors"])
        error = benchmark.evaluate(model, trial)["error"]
        assert error == pytest.approx(errors(stored.frame)[0, name], abs=0.0011)
