"""The site's archive and notebooks, and the buttons that a published book has."""

import re
from zipfile import ZipFile

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from tests.book.pages import ROOT, cells, every_notebook
from tools import preview


@pytest.fixture(scope="module")
def unpacked(html, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    with ZipFile(html / "puc-book.zip") as archive:
        archive.extractall(folder)
    return folder / "puc-book"


def commands(folder):
    return re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.S)[0]


def test_the_site_states_the_archives_own_commands(unpacked):
    assert commands(unpacked) in (ROOT / "book/rerunning.md").read_text("utf-8")


def test_the_archive_holds_the_library_and_the_records_unchanged(unpacked):
    for pattern in ("puc_lib/**/*.py", "notebooks/bookkit/*.py", "notebooks/results/*.*"):
        for file in ROOT.glob(pattern):
            assert (unpacked / file.relative_to(ROOT)).read_bytes() == file.read_bytes()


@every_notebook
def test_a_download_reads_in_plain_jupyter(html, unpacked, path):
    download = unpacked / "notebooks" / path.name
    assert download.read_bytes() == (html / "_sources/notebooks" / path.name).read_bytes()
    nbformat.validate(nbformat.read(download, as_version=4))
    assert [c.source for c in cells(download, "code")] == [c.source for c in cells(path, "code")]

    opening, *rest = (cell.source for cell in cells(download, "markdown"))
    assert opening.startswith("# ") and commands(unpacked) in opening
    prose, source = "\n".join(rest), "\n".join(c.source for c in cells(path, "markdown"))
    assert re.findall(r"\{[a-z:]+\}`|```\{|^\(.*\)=$|@@|^:\w+:", prose, re.M) == []
    assert prose.count("**Solution to Exercise") == source.count("{solution-start}")
    assert prose.count("$$") >= source.count("$$")
    for link in re.findall(r"\]\((?!http)([\w./]+\.(?:md|ipynb|html))", prose):
        assert (download.parent / link).is_file()

    outputs = (out for cell in cells(path, "code") for out in cell.outputs)
    for out in (out for out in outputs if "scrapbook" in out.get("metadata", {})):
        if f"{{glue:text}}`{out.metadata.scrapbook.name}`" in source:
            numbers = re.findall(r"[\d.,]*\d", *out.data.values())
            assert all(number in prose for number in numbers), out.metadata.scrapbook.name


def outside_links(page):
    buttons = BeautifulSoup(page.read_text("utf-8"), "html.parser").select(".bd-header-article a")
    return {button["href"] for button in buttons if button["href"].startswith("http")}


@pytest.mark.slow
def test_a_published_book_links_to_its_own_repository_and_to_binder(tmp_path, monkeypatch):
    workflow = yaml.safe_load((ROOT / ".github/workflows/book.yml").read_text("utf-8"))
    assert {"BOOK_REPOSITORY", "BOOK_REVISION"} <= set(workflow["jobs"]["test"]["env"])
    monkeypatch.setenv("BOOK_REPOSITORY", "https://github.com/someone/fork")
    monkeypatch.setenv("BOOK_REVISION", "abc123")
    assert outside_links(preview.build("notebooks/claims", tmp_path)) == {
        "https://github.com/someone/fork",
        "https://mybinder.org/v2/gh/someone/fork/abc123?urlpath=lab/tree/notebooks/claims.ipynb",
    }
