"""The report of ``puc score`` in headless Chromium."""

import numpy as np
import pandas as pd
import pytest

from puc_lib.tables import score_table

A4_TEXT = {"width": 672, "height": 1001}  # pixels inside the margins


@pytest.fixture(scope="module")
def reports():
    """Before and after an audit, with a name and cells that have no place to break."""
    rng = np.random.default_rng(0)
    size = rng.normal(size=200)
    table = pd.DataFrame({"link": "x" * 90, "size_" * 20: size})
    table["hit"] = (size > 0.5) & (rng.random(200) < 0.5)
    first = score_table(table, label="hit", audit=50)
    found = pd.Series(size > 0.5)[first.scores["audit"].notna()]
    second = score_table(first.scores.assign(found=found), label="hit", checked="found")
    assert second.total
    return first.report, second.report


def test_it_fits_a_phone_and_its_top_rows_fit_a_printed_page(browser, reports):
    page = browser.new_page()
    for report in reports:
        page.set_content(report)
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 360, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.emulate_media(media="print")
        page.set_viewport_size(A4_TEXT)
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT["width"]
        top_rows = page.locator("table.list")
        assert top_rows.bounding_box()["height"] < A4_TEXT["height"]
        assert top_rows.evaluate("table => getComputedStyle(table).breakInside") == "avoid"
    page.close()
