"""The helpers that the chapters share."""

import base64
import io
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from myst_nb.core.variables import format_plain_text
from PIL import Image

import bookkit as bk
from bookkit import claims, colours, figures, ledger, outputs, results, session, sliders, tables
from tests.book.pages import CONTENTS
from tools import layout

PANEL = bk.Panel("x", "y", (0, 1), (0, 1))
EVIDENCE = {"evidence": "proved", "finding": "It holds.", "see": "benchmarks#fig-gain"}


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    for module in (claims, figures, outputs, sliders, tables):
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
    with pytest.warns(UserWarning, match="hide the key column"):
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


@pytest.mark.filterwarnings("error")
def test_a_table_groups_its_rows_and_marks_its_key(shown):
    rows = pd.MultiIndex.from_product([["banana", "susy"], ["published", "ours"]])
    frame = pd.DataFrame(np.arange(40).reshape(4, 10) + 1000, rows, list("abcdefghij"))
    bk.table(frame, key="b", name="tab-x")
    table = soup(shown[0]).select_one("#tab-x")
    names = ["banana", "published", "ours", "susy", "published", "ours"]
    assert [cell.text for cell in table.select("tbody th")] == names
    assert [cell.text for cell in table.select(".bk-key")] == ["b", "1001", "1011", "1021", "1031"]
    with pytest.warns(UserWarning, match="hide the key column"):
        bk.table(frame, key="j")


@pytest.mark.filterwarnings("error")
def test_a_figure_in_the_books_style_passes_and_notes_its_smallest_text(shown):
    with plt.rc_context(session.STYLE):
        fig, axes = plt.subplots(1, 2)
        for ax in axes:
            ax.plot([0, 1], label="PU")
        assert [text.get_text() for text in bk.legend(fig).get_texts()] == ["PU"]
        bk.show(fig)
    picture = Image.open(io.BytesIO(base64.b64decode(shown[0]["image/png"])))
    assert 9 <= float(picture.info[layout.TEXT_SIZE_KEY]) * 358 / picture.width < 9.5


@pytest.mark.parametrize(
    ("width", "ticks", "warning"), [(6, [0, 1], "on a phone"), (5, [0.5, 0.51], "touch")]
)
def test_an_unreadable_figure_warns(shown, width, ticks, warning):
    with plt.rc_context(session.STYLE), pytest.warns(UserWarning, match=warning):
        fig, ax = plt.subplots(figsize=(width, 2))
        ax.set_xticks(ticks)
        bk.show(fig)


def test_no_name_has_two_colours():
    names = [name.lower() for names in colours._NAMES.values() for name in names]
    assert len(names) == len(set(names))
    assert bk.shades("PU", 3)[-1] == bk.colour("pu").lower()


@pytest.mark.parametrize(
    ("part", "holds"),
    [
        (bk.agrees("", 1, 0, se=1, within=2.97), True),
        (bk.agrees("", 1, 0, se=1, within=2.95), False),
        (bk.agrees("", 0, 0, se=3, published_se=4, within=9.9), True),  # 1.96 x 5 = 9.8
        (bk.agrees("", 0, 0, se=3, published_se=4, within=9.7), False),
        (bk.agrees("", 0, 0, se=1, level=0.99, within=2.5), False),
        (bk.agrees("", 1, 1, interval=(0.9, 5), within=3), False),
        (bk.agrees("", 1, 3, interval=(0.9, 5), within=3), True),
        (bk.agrees("", 1, 1.4, within=0.5), True),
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
    [((1, 2), "reproduced"), ((1, -1), "in part"), ((1, 1, 1, -1, -1, -1, -1), "not reproduced")],
)
def test_the_rule_for_a_claim(shown, values, verdict):
    parts = (bk.above("it", value) for value in values)
    assert bk.claim("key", "1 < 2.", "Paper", *parts, **EVIDENCE) == verdict
    assert json.loads(json.dumps(shown[0][claims.MIME_TYPE]))["verdict"] == verdict
    assert "1 < 2" in soup(shown[0]).select_one("#claim-key > summary").text
    assert soup(shown[0]).a["href"] == "benchmarks.html#fig-gain"


@pytest.mark.parametrize(
    ("ours", "ending"),
    [(3, "is above 0."), (1, "is too uncertain to be called above 0."), (-1, "is not above 0.")],
)
def test_a_part_reads_as_a_sentence(ours, ending):
    sentence = bk.above("the gain", ours, se=1, fmt=".0f").sentence
    assert sentence.startswith("The gain is ") and sentence.endswith(f"), which {ending}")


def test_a_verdict_needs_evidence():
    with pytest.raises(TypeError, match="needs parts"):
        bk.claim("key", "A claim.", "Paper", "reproduced", **EVIDENCE)
    with pytest.raises(ValueError, match="evidence is one of"):
        bk.claim("key", "A claim.", "Paper", bk.above("it", 1), **EVIDENCE | {"evidence": "hope"})
    with pytest.raises(ValueError, match="finite"):
        bk.above("it", 1, se=np.nan)
    with pytest.raises(ValueError, match="why"):
        bk.untestable("key", "A claim.", "Paper", "")


def test_every_chapter_on_the_sources_tests_a_claim():
    parts = [part for part in CONTENTS["parts"] if part["caption"] in ("The paper", "The slides")]
    expected = {entry["file"] for part in parts for entry in part["chapters"]}
    assert {f"notebooks/{claim['chapter']}" for claim in ledger.gather()} >= expected != set()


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
    from puc_lib.benchmark import _runner
    from puc_lib.benchmark._experiment import Experiment
    from puc_studies import catalogue

    def trial(dataset, seed):
        return [{"method": "coin", "error": np.random.default_rng(seed).random()}]

    monkeypatch.setitem(catalogue.EXPERIMENTS, "toy", Experiment("toy", "", ("a",), trial, 3, {}))
    here = _runner.on_this_machine  # with one job, since a pool takes seconds to start
    monkeypatch.setattr(_runner, "on_this_machine", lambda trial, keys, jobs: here(trial, keys, 1))
    monkeypatch.setattr(results, "RESULTS", tmp_path / "committed")
    monkeypatch.setattr(results, "RECOMPUTED", tmp_path / "new")
    assert list(bk.record("toy", recompute=True).frame["trial"]) == [0, 1, 2]
    assert (tmp_path / "new" / "toy.csv").exists()
    with pytest.raises(FileNotFoundError, match="no record toy"):
        bk.record("toy")
