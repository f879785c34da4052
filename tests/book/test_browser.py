"""The built book in headless Chromium, at desktop and phone widths."""

import re

import pytest
from playwright.sync_api import expect

from tests.book.pages import PAGES, TAUGHT
from tools import layout

HEIGHT, HEADER = 850, 50  # pixels: the screen, and the bar that stays at its top
SCREENS = {
    screen: {"viewport": {"width": width, "height": HEIGHT}, "has_touch": screen == "phone"}
    for screen, width in layout.WIDTHS.items()
}
SMALL_PHONE = 360  # pixels: nothing may reach past the edge of this either
WITH_SLIDERS = [
    f"notebooks/{path.stem}" for path in TAUGHT if "bk-interactive" in path.read_text("utf-8")
]
CHAPTER = "notebooks/risk_derivation"

every_screen = pytest.mark.parametrize("screen", SCREENS)
expect.set_options(timeout=30_000)

# MathJax shows a syntax error as merror, and an unknown command in red.
BAD_MATHS = """() => [...document.querySelectorAll("article .math")]
    .filter((box) => !box.querySelector("mjx-container")
        || box.querySelector("mjx-merror, [mathcolor=red]"))
    .map((box) => box.textContent)"""
LOOSE_TEXT = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll(".math, pre, code, script").forEach((box) => box.remove());
    return article.textContent;
}"""
# What reaches past the screen's edge, unless a box around it scrolls. The theme hides such
# overflow, so the page's own width would not show it.
CUT_OFF = """() => {
    const article = document.querySelector("article");
    const scrolls = (box) => box !== article
        && (/auto|scroll/.test(getComputedStyle(box).overflowX) || scrolls(box.parentElement));
    return [...article.querySelectorAll("p, table, img, pre, dt, mjx-math, .bk-interactive")]
        .filter((box) => box.getBoundingClientRect().right > innerWidth + 1)
        .filter((box) => !scrolls(box.parentElement))
        .map((box) => box.outerHTML.slice(0, 200));
}"""
# The WCAG contrast of the book's own kinds of text against what lies behind them.
FAINT = """() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colours) => {
        for (const colour of ["white", ...colours]) {
            pen.fillStyle = colour;
            pen.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => (v / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (box) =>
        box ? [...behind(box.parentElement), getComputedStyle(box).backgroundColor] : [];
    const kinds = ".bk-where, .bk-verdict, .bk-readout, .bk-interactive text, td, figcaption p";
    return [...document.querySelectorAll(kinds)].filter((box) => {
        const ratio = luminance([getComputedStyle(box).color]) / luminance(behind(box));
        return Math.max(ratio, 1 / ratio) < 4.5;
    }).map((box) => box.outerHTML.slice(0, 120));
}"""


@pytest.fixture
def visit(browser, address, html):
    """Open a page. An error, a failed request or a request off the site fails the test.

    Typesetting takes most of a page's time, so it is done only for a test that asks for `maths`.
    """
    contexts, faults = [], []

    def refuse(route):
        faults.append(f"request off the site: {route.request.url}")
        route.abort()

    def open_page(name, screen, from_disk=False, maths=False, **options):
        root = f"{html.as_uri()}/" if from_disk else address
        context = browser.new_context(**SCREENS[screen], **options)
        contexts.append(context)
        context.route(re.compile(f"^(?!{re.escape(root)})"), refuse)
        if not maths:
            context.route(re.compile(r"/tex-[\w-]+\.js"), lambda route: route.fulfill(body=""))
        page = context.new_page()
        page.set_default_timeout(180_000)
        page.on("pageerror", lambda error: faults.append(f"exception: {error}"))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        page.goto(f"{root}{name}.html")
        if maths:
            page.evaluate(layout.TYPESET)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    page = visit(name, "desktop", maths=True)
    page.add_style_tag(content="* { transition: none !important }")
    for width in (*layout.WIDTHS.values(), SMALL_PHONE):
        page.set_viewport_size({"width": width, "height": HEIGHT})
        if width != SMALL_PHONE:
            assert layout.faults(page) == [], width
        assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0, width
        assert page.evaluate(CUT_OFF) == [], width
    assert page.evaluate(BAD_MATHS) == []
    assert (
        re.findall(r".{0,30}(?:\$|\\[a-z]{3,}|\{[a-z:]+\}).{0,30}", page.evaluate(LOOSE_TEXT)) == []
    )
    broken = "images => images.filter((image) => !image.naturalWidth).map((image) => image.src)"
    assert page.eval_on_selector_all("img", broken) == []
    assert page.evaluate(FAINT) == []

    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert page.evaluate(FAINT) == []
    grounds = (
        "images => images.map(getComputedStyle).map((s) => `${s.backgroundColor} ${s.filter}`)"
    )
    assert set(page.eval_on_selector_all("figure img", grounds)) <= {"rgb(255, 255, 255) none"}


def test_the_search_for_faults_finds_each_kind(visit):
    page = visit(WITH_SLIDERS[0], "desktop")
    page.add_style_tag(
        content="""figure img { width: 200px !important } svg text { font-size: 4px }
        pre { font-size: 30px !important }
        .bk-name { min-width: 900px; position: static !important }"""
    )
    found = " ".join(layout.faults(page))
    kinds = ("text of", "small text", "key column", "row names", "table too wide", "code too wide")
    assert [kind for kind in kinds if kind not in found] == []


def test_the_front_door_leads_to_the_landing_page(visit, address):
    page = visit("search", "desktop")
    page.goto(address)
    page.wait_for_url(f"**/{PAGES[0]}.html")
    expect(page.locator("article h1")).to_be_visible()


@every_screen
def test_menu(visit, screen):
    page = visit(PAGES[0], screen)
    link = page.locator(f"nav.bd-links a[href$='{CHAPTER}.html']")
    if screen == "phone":
        expect(link).not_to_be_in_viewport()
        page.locator(".primary-toggle:visible").tap()
    expect(link).to_be_in_viewport()
    link.click()
    page.wait_for_url(f"**/{CHAPTER}.html")


def test_a_phones_contents_close_over_the_chosen_section(visit):
    page = visit(CHAPTER, "phone")
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog[open] a[href='#key-ideas']").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#key-ideas h2")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("screen", "claim", "spot"),
    [
        ("phone", "the PUc risk is not", "#equation-eq-derivation-puc"),
        ("desktop", "Theorem 1:", "#thm-convergence"),
    ],
)
def test_a_verdict_lands_on_what_it_is_about(visit, screen, claim, spot):
    page = visit("notebooks/claims", screen, maths=True)
    page.locator(".bk-ledger a", has_text=claim).click()
    page.wait_for_url(f"**/*.html{spot}")
    page.evaluate(layout.TYPESET)  # the equations above it have now taken their room
    expect(page.locator(spot)).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_theme_follows_the_phones_setting(visit, theme):
    page = visit(PAGES[0], "phone", color_scheme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)


@every_screen
def test_search(visit, screen):
    page = visit(PAGES[0], screen)
    buttons = page.locator(".search-button__button:visible")
    buttons.last.click()
    box = page.locator("input[type=search]:visible")
    expect(box).to_have_count(1)
    box.fill("propensity")
    box.press("Enter")
    page.wait_for_url("**/search.html?q=propensity")
    page.locator("ul.search a[href*='pu_scenarios.html']:visible").first.click()
    page.wait_for_url("**/pu_scenarios.html*")


def results(visit, query):
    page = visit("search", "desktop")
    page.goto(f"{page.url}?q={query}")
    expect(page.locator(".search-summary")).to_contain_text("finished")
    page.wait_for_load_state("networkidle")
    return page.locator("#search-results ul.search li")


def test_a_search_for_a_term_leads_to_its_definition(visit):
    first = results(visit, "effective sample size").first
    assert first.locator("a").get_attribute("href").endswith("#term-effective-sample-size")
    expect(first).to_contain_text("The number of equally weighted rows")


@pytest.mark.parametrize(
    ("query", "page"),
    [
        ("Table 1", "_only_shift.html"),
        ("Table 2", "benchmarks.html"),
        ("which method", "api.html"),
        ("data frame", "api.html"),
    ],
)
def test_the_first_result_is_the_page_that_a_reader_means(visit, query, page):
    assert page in results(visit, query).first.locator("a").get_attribute("href")


@pytest.mark.parametrize("query", ["weights", "seed"])
def test_snippets_are_prose(visit, query):
    snippets = results(visit, query).locator("p.context").all_inner_texts()
    assert len(snippets) > 5 and all(snippets)
    assert [
        text for text in snippets if re.search(r"\\|\b(?:np|bk|plt)\.|import \w+ as", text)
    ] == []


@pytest.mark.parametrize("from_disk", [False, True], ids=["over HTTP", "from disk"])
@pytest.mark.parametrize(
    ("text", "file"),
    [("This chapter", f"_sources/{CHAPTER}.ipynb"), ("All chapters", "puc-book.zip")],
)
def test_the_download_button_saves_a_file(visit, html, text, file, from_disk):
    page = visit(CHAPTER, "phone", from_disk)
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as download:
        page.locator(".dropdown-download-buttons a", has_text=text).click()
    assert download.value.suggested_filename == (html / file).name
    assert download.value.path().read_bytes() == (html / file).read_bytes()


@every_screen
def test_a_solution_drops_down(visit, screen):
    solution = visit(CHAPTER, screen).locator(".solution").first
    expect(solution).to_have_class(re.compile("toggle-hidden"))
    folded = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click()  # in the middle, where the title's link is
    expect(solution).not_to_have_class(re.compile("toggle-hidden"))
    expect(solution.locator(".cell").first).to_be_visible()
    assert solution.bounding_box()["height"] > folded


def drawn(figure):
    return figure.locator(".bk-marks path").evaluate_all("all => all.map((p) => p.outerHTML)")


def try_slider(figure, slider):
    """Move it by the keyboard, by touch and by the mouse, and then put it back."""
    start = slider.input_value()
    slider.press("Home")
    lowest, said = drawn(figure), slider.get_attribute("aria-valuetext")
    slider.press("ArrowRight")
    expect(slider).to_have_value("1")
    assert slider.get_attribute("aria-valuetext") != said

    size = slider.bounding_box()
    for press in (slider.tap, slider.click):
        slider.fill("0")
        press(position={"x": size["width"] - 3, "y": size["height"] / 2})
        expect(slider).to_have_value(slider.get_attribute("max"))
        assert drawn(figure) not in ([], lowest)
    slider.fill(start)


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_sliders_move_the_picture_and_without_javascript_it_stands_still(visit, name):
    page = visit(name, "phone")
    live = page.locator(".bk-interactive").all()
    still = visit(name, "phone", java_script_enabled=False).locator(".bk-interactive").all()
    for moving, fixed in zip(live, still, strict=True):
        assert drawn(fixed) == drawn(moving) != []
        expect(fixed.get_by_role("img").first).to_be_visible()
        expect(fixed.locator(".bk-still")).to_be_visible()
        expect(fixed.get_by_role("slider").first).to_be_disabled()

        expect(moving.locator(".bk-still")).to_be_hidden()
        assert moving.bounding_box()["height"] < HEIGHT - HEADER, "it does not fit one screen"
        for slider in moving.get_by_role("slider").all():
            try_slider(moving, slider)
    assert page.url.endswith(f"{name}.html"), "an arrow key turned the page"
