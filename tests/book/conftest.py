"""The built book, a server for it and a browser."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from tools import layout, site


@pytest.fixture(scope="session")
def html():
    """The built book's folder. `make test` has built it; under plain pytest it is built here."""
    site.HTML.parent.mkdir(exist_ok=True)
    with FileLock(site.HTML.parent / "html.lock"):
        if not site.is_current():
            assert site.build() == 0, "the book does not build without warnings"
    return site.HTML


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def address(html):
    """The book's address. It sits in a subfolder, as on GitHub Pages, so absolute links break."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=html.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/{html.name}/"
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def chromium():
    program = layout.find_browser()
    if program is None:
        reason = "the browser tests need Chromium: put it on PATH, or name it in PUC_BROWSER"
        if os.environ.get("PUC_REQUIRE_BROWSER"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    return program


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()
