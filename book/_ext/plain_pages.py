"""Turn a built page back into plain Markdown, and a chapter into a notebook for plain Jupyter.

The prose is taken from the HTML, in which Sphinx has resolved every number and reference.
"""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import nbformat
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode

CELL_CLASS = "tag_cell-"  # hide_checks tags each code cell with its position
CELL_MARK = re.compile(r"@@cell-(\d+)@@")


class Converter(MarkdownConverter):
    """Keeps mathematics as it is, and writes what Markdown lacks as bold lines."""

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        """Convert one element."""
        classes = node.get_attribute_list("class")
        if "math" in classes:
            return _math(node)
        text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        if node.name == "dt" or "admonition-title" in classes:
            return f"\n\n**{' '.join(text.split())}**\n\n"
        return text

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Write a definition as a paragraph."""
        return f"\n\n{text.strip()}\n\n"


def _math(node: Tag) -> str:
    number = node.select_one(".eqno")
    tag = f" \\tag{{{number.extract().text.strip('()')}}}" if number else ""
    text = node.text.strip()
    if node.name == "span":
        return f"${' '.join(text[2:-2].split())}$"
    text = text.removeprefix("\\[").removesuffix("\\]").strip()
    return f"\n\n$$\n{text}{tag}\n$$\n\n"


def markdown(html: str, files: Mapping[str, str]) -> str:
    """Return a page's article, with a mark in place of each code cell.

    `files` gives the archive's name for each page that it holds, as in {"claims": "claims.ipynb"}.
    A link to any other page, or within this one, becomes its text.
    """
    page = BeautifulSoup(html, "html.parser")
    (article,) = page.select("article")
    for extra in article.select(".headerlink, script, .toctree-wrapper"):
        extra.decompose()
    for cell in article.select("div.cell"):
        (name,) = (name for name in cell.get_attribute_list("class") if name.startswith(CELL_CLASS))
        mark = page.new_tag("p", string=f"@@cell-{name.removeprefix(CELL_CLASS)}@@")
        cell.replace_with(mark, *cell.select("figcaption"))
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        path = PurePosixPath(address.path)
        if path.stem in files and not address.scheme:
            link["href"] = str(path.with_name(files[path.stem]))
        elif not address.scheme:
            link.unwrap()
    converter = Converter(heading_style="ATX", bullets="-", escape_underscores=False)
    return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(article)).strip() + "\n"


def notebook(source: NotebookNode, prose: str, note: str) -> NotebookNode:
    """Set `source`'s code cells, also those that the page hides, in `prose` from `markdown`."""
    waiting = {n: cell for n, cell in enumerate(source.cells) if cell.cell_type == "code"}
    title, rest = prose.split("\n", 1)
    first, *pieces = CELL_MARK.split(rest)
    cells = [nbformat.v4.new_markdown_cell(text) for text in (f"{title}\n\n{note}", first.strip())]
    for position, text in zip(map(int, pieces[::2]), pieces[1::2], strict=True):
        cells += [waiting.pop(n) for n in list(waiting) if n <= position]
        cells.append(nbformat.v4.new_markdown_cell(text.strip()))
    cells = [cell for cell in [*cells, *waiting.values()] if cell.source]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            _tidy(cell)
    return nbformat.v4.new_notebook(cells=cells, metadata=source.metadata)


def _tidy(cell: NotebookNode) -> None:
    """Fold the code that the page folds, and keep the outputs that Jupyter can show."""
    tags = cell.metadata.get("tags", [])
    folded = cell.source.startswith("# Checks") or any(
        tag.startswith(("hide-", "remove-")) for tag in tags
    )
    cell.metadata = {"tags": ["parameters"]} if "parameters" in tags else {}
    if folded and "parameters" not in tags:
        cell.metadata["jupyter"] = {"source_hidden": True}
    cell.outputs = [out for out in cell.outputs if "data" not in out or "text/plain" in out.data]
    for data in (out.data for out in cell.outputs if "text/html" in out.get("data", {})):
        data["text/html"] = re.sub(r'(href="\w+)\.html#[^"]*', r"\1.ipynb", data["text/html"])
