"""The map has a row for each part of the two sources, and its links land on the very spot."""

import pytest

from tests.book.test_links import parsed

SECTIONS = [1, 2, 2.1, 2.2, 2.3, 3, 3.1, 3.2, 3.3, 3.4, 4, 4.1, 4.2, 4.3, 4.4, 5]
SLIDES = [
    "PU data",
    "Two scenarios",
    "single-sample",
    "case-control",
    "naive",
    "propensity",
    "Fact 1",
    "Fact 2",
    "Fact 3",
    "retrospective",
    "Identifiability",
    "Two algorithms",
    "unobserved likelihood",
    "EM algorithm",
    "eel",
    "The observed likelihood",
    "MM algorithm",
    "main property",
    "MM in logistic regression",
]
#: Each part, with a selector for what its first link must lead to.
PARTS = {
    **{f"Section {number},": "section, p" for number in SECTIONS},
    **{f"Equation {number}": "div.math" for number in range(1, 9)},
    **{f"Figure 1({panel})": "figure" for panel in "abc"},
    **{f"Footnote {number}": "section, p, div.math" for number in range(1, 5)},
    **dict.fromkeys(["Table 1", "Table 2"], "section:has(.bk-table), p:has(~ .cell)"),
    **dict.fromkeys(["Appendix A", "Lemma 2", "Lemma 3"], "section"),
    "Theorem 1": "div.theorem",
    **dict.fromkeys(SLIDES, "section, p, div.math"),
}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_linked_to_its_spot(html, part):
    rows = parsed(html / "book/map.html").select("article tbody tr:has(a)")
    named = [row for row in rows if part in row.td.text]
    assert named, "the map has no such row"
    row = min(named, key=lambda row: row.td.text.index(part))
    page, anchor = row.a["href"].split("#")
    spot = parsed((html / "book" / page).resolve()).find(id=anchor)
    if spot.name == "span":  # a label leaves an empty mark at the start of its section
        spot = spot.parent
    assert spot.css.match(PARTS[part])


def test_the_landing_page_leads_to_the_map(html):
    assert parsed(html / "book/index.html").select("article p a[href^='map.html']")
