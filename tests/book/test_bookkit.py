"""The helpers that the chapters share."""

import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from myst_nb.core.variables import format_plain_text

import bookkit as bk
from bookkit import claims, ledger, outputs, results, sliders
from tests.book.pages import TAUGHT

PANEL = bk.Panel("x", "y", (0, 1), (0, 1))


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    for module in (claims, outputs, sliders):
        monkeypatch.setattr(module, "display", lambda data, **_: bundles.append(data))
    return bundles


def soup(bundle):
    return BeautifulSoup(bundle["text/html"], "html.parser")


@pytest.mark.parametrize(
    ("value", "fmt", "text"),
    [
        (np.float32(0.1234), ".1%", "12.3%"),
        (-0.5, ".1f", "\N{MINUS SIGN}0.5"),
        (-1e-17, ".2f", "0.00"),
        (np.int64(12000), None, "12,000"),
        ("km2", None, "km2"),
    ],
)
def test_glued_text_reaches_the_page_as_formatted(shown, value, fmt, text):
    bk.glue("name", value, fmt)
    assert [format_plain_text(stored, "s") for stored in shown[0].values()] == [text]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", 0.5), "digits"),
        (("a", np.nan, ".1f"), "is nan"),
        (("a", [1]), "Only a number"),
        (("a:b", 1), "letters"),
    ],
)
def test_glue_refuses(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bk.glue(*arguments)


def test_a_table_is_whole_and_its_text_stays_text(shown):
    frame = pd.DataFrame({"<i>": ["<b>x</b>" * 20] * 200, "value": np.arange(200) / 4})
    frame.loc[1, "value"] = np.nan
    bk.table(frame, ".2f", bold=frame[["value"]] == 25)
    table = soup(shown[0])
    assert [cell.text for cell in table.select("td")[:4]] == [
        "<b>x</b>" * 20,
        "0.00",
        "<b>x</b>" * 20,
        "\N{EN DASH}",
    ]
    assert len(table.select("td")) == 400 and not table.select("b, i")
    assert [cell.text for cell in table.select("strong")] == ["25.00"]


@pytest.mark.parametrize(
    ("part", "holds"),
    [
        (bk.agrees("", 1.95, 0, se=1), True),
        (bk.agrees("", 1.97, 0, se=1), False),
        (bk.agrees("", 9.7, 0, se=3, published_se=4), True),  # 1.96 x 5 = 9.8
        (bk.agrees("", 9.9, 0, se=3, published_se=4), False),
        (bk.agrees("", 2.5, 0, se=1, level=0.99), True),
        (bk.agrees("", 1, 4, interval=(0.9, 5)), True),
        (bk.agrees("", 1, 0, interval=(0.9, 5)), False),
        (bk.agrees("", 1, 1.4, margin=0.5), True),
        (bk.above("", 1.97, se=1), True),
        (bk.above("", 1.95, se=1), False),
        (bk.above("", 0), False),
        (bk.below("", 0, 2, se=1), True),
        (bk.below("", 0, 2, interval=(-1, 3)), False),
        (bk.identity("", [0.1 + 0.2, 1], [0.3, 1]), True),
        (bk.identity("", [0.3, 1], [0.3, 1.001]), False),
    ],
)
def test_the_rule_for_a_part(part, holds):
    assert part.holds is holds


@pytest.mark.parametrize(
    ("values", "verdict"),
    [((1, 2), "reproduced"), ((1, -1), "in part"), ((-1, -2), "not reproduced")],
)
def test_the_rule_for_a_claim(shown, values, verdict):
    assert bk.claim("key", "1 < 2", "Paper", *(bk.above("it", v) for v in values)) == verdict
    assert json.loads(json.dumps(shown[0][claims.MIME_TYPE]))["verdict"] == verdict
    assert "1 < 2" in soup(shown[0]).select_one("#claim-key").text


def test_a_verdict_needs_evidence():
    with pytest.raises(TypeError, match="needs parts"):
        bk.claim("key", "A claim.", "Paper", "reproduced")
    with pytest.raises(ValueError, match="finite"):
        bk.above("it", 1, se=np.nan)
    with pytest.raises(ValueError, match="why"):
        bk.untestable("key", "A claim.", "Paper", "")


def test_every_chapter_on_the_sources_tests_a_claim():
    ours = {"beyond_the_paper", "your_own_data"}
    assert {claim["chapter"] for claim in ledger.gather()} >= {p.stem for p in TAUGHT} - ours


def test_an_interactive_figure_stores_each_frame_and_each_mark_once(shown):
    def frame(a, b):
        marks = [bk.points([0.5], [0.5], "U"), bk.line([0, 1, np.nan, 1], [0, a, 0, 0], "PU")]
        return marks, f"</script>{a} {b}"

    bk.interactive(frame, {"a": [0, 1], "b": [1, 2, 3]}, PANEL, alt="A line.", start=(1, 3))
    figure = soup(shown[0])
    data = json.loads(figure.select_one("script[type]").text)
    assert [f["readout"][-3:] for f in data["frames"]] == ["0 1", "0 2", "0 3", "1 1", "1 2", "1 3"]
    assert len(data["marks"]) == 3
    assert figure.select_one(".bk-readout").text == "</script>1 3"
    # The centre of the axes; then from their lower left corner to the upper right, and a break.
    paths = [path["d"] for path in figure.select(".bk-marks path")]
    assert paths == ["M221 140h0", "M56 254L386 26M386 254"]


def test_recomputing_runs_the_experiment_and_spares_the_committed_record(tmp_path, monkeypatch):
    from puc_lib._studies import catalogue
    from puc_lib.benchmark._experiment import Experiment

    def trial(dataset, seed):
        return [{"method": "coin", "error": np.random.default_rng(seed).random()}]

    monkeypatch.setitem(catalogue.EXPERIMENTS, "toy", Experiment("toy", "", ("a",), trial, 3, {}))
    monkeypatch.setattr(results, "RESULTS", tmp_path / "committed")
    monkeypatch.setattr(results, "RECOMPUTED", tmp_path / "new")
    assert list(bk.record("toy", recompute=True).frame["trial"]) == [0, 1, 2]
    assert (tmp_path / "new" / "toy.csv").exists()
    with pytest.raises(FileNotFoundError, match="no record toy"):
        bk.record("toy")
