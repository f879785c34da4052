"""A Sphinx extension that makes the book run from its own download.

It replaces each chapter's download by one that reads well in plain Jupyter, and packs those, with
all that they need, in one archive. Where BOOK_REPOSITORY holds the address of a GitHub repository,
every page links to it, and every chapter opens on Binder.
"""

import json
import os
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import plain_pages
from sphinx.application import Sphinx
from sphinx.config import Config

ARCHIVE = "puc-book"
COPIED = (
    "LICENSE",
    "CITATION.cff",
    "pyproject.toml",
    "_toc.yml",
    "puc_lib/**/*",
    "puc_studies/**/*",
    "notebooks/bookkit/*",
    "notebooks/example/*",
    "notebooks/results/*",
)
COMMANDS = """\
```sh
python -m pip install -r requirements.txt
python -m jupyterlab notebooks
```"""
REQUIREMENTS = """\
# The package in this folder and Jupyter, with the versions that made the book's numbers.
--constraint constraints.txt
.
jupyterlab>=4,<5
"""
README = f"""\
# {{title}}

The book's chapters as notebooks, with the library and the stored results that they use. With Python
3.11 to 3.14, run these two commands in this folder:

{COMMANDS}

Then open a chapter and choose *Run All Cells*. No chapter downloads anything.

The first command installs fixed versions of NumPy, scikit-learn and others. To keep them apart from
your own, or if pip refuses to install, first run `python -m venv .venv` and then
`source .venv/bin/activate` (on Windows, `.venv\\Scripts\\activate`).

{{contents}}
"""
NOTE = f"""\
**To run this notebook** you need `{ARCHIVE}.zip`, which is under the download button on every page
of the book{{repository}}. Unpack it, and run these two commands in its folder:

{COMMANDS}

Open this chapter from its `notebooks` folder, where the helpers are, and choose *Run All Cells*.
The numbers in the prose are those of the book's own run. Code under a line `# Checks` asserts the
chapter's conclusions, so it may stop the run if you change a parameter."""


def link_repository(app: Sphinx, config: Config) -> None:
    """Turn on the buttons that need the repository's address, if it is known."""
    if address := os.environ.get("BOOK_REPOSITORY"):
        config.html_theme_options.update(
            repository_url=address,
            repository_branch=os.environ.get("BOOK_REVISION", "main"),
            use_repository_button=True,
            launch_buttons={
                "binderhub_url": "https://mybinder.org",
                "notebook_interface": "jupyterlab",
            },
        )


def offer(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Put the archive under the download button, and take the Markdown source away."""
    for group in context.get("header_buttons", []):
        if group.get("label") == "download-buttons":
            source, *others = group["buttons"]
            archive = source | {
                "url": context["pathto"](f"{ARCHIVE}.zip", 1),
                "text": "All chapters (.zip)",
                "tooltip": "Download everything that is needed to run the book",
                "icon": "fas fa-file-zipper",
                "label": "download-archive-button",
            }
            chapter = source | {"text": "This chapter (.ipynb)", "tooltip": "Download the notebook"}
            group["buttons"] = [archive, *[chapter] * (source["text"] == ".ipynb"), *others]


def plain_files(app: Sphinx) -> dict[str, str]:
    """Return the text of every page but the landing page, by its path in the archive."""
    pages = sorted(app.env.found_docs - {"book/index"})
    sources = {page: Path(app.env.doc2path(page)) for page in pages}
    names = {source.stem: source.name for source in sources.values()}
    address = os.environ.get("BOOK_REPOSITORY")
    note = NOTE.format(repository=f" (its source is at <{address}>)" if address else "")
    files = {}
    for page, source in sources.items():
        text = plain_pages.markdown(Path(app.outdir, f"{page}.html").read_text("utf-8"), names)
        if source.suffix == ".ipynb":
            stored = nbformat.read(source, as_version=4)
            text = nbformat.writes(plain_pages.notebook(stored, text, note)) + "\n"
        files[page + source.suffix] = text
    return files


def contents(app: Sphinx, files: dict[str, str]) -> str:
    """Return a list of links to the archive's pages, in the book's order."""
    paths = {path.rsplit(".", 1)[0]: path for path in files}
    pages = (page for page in app.env.collect_relations() if page in paths)
    return "\n".join(f"- [{app.env.titles[page].astext()}]({paths[page]})" for page in pages)


def pack(app: Sphinx, error: Exception | None) -> None:
    """Write the chapters' downloads and the archive."""
    if error or app.builder.name != "html":
        return
    root, site, files = Path(app.srcdir), Path(app.outdir), plain_files(app)
    for path, text in files.items():
        if path.endswith(".ipynb"):
            (site / "_sources" / path).write_text(text, "utf-8")
            script = f"saveNotebook({json.dumps(Path(path).name)}, {json.dumps(text)});\n"
            (site / "_sources" / f"{path}.js").write_text(script, "utf-8")  # see download.js

    files["README.md"] = README.format(title=app.config.html_title, contents=contents(app, files))
    files["requirements.txt"] = REQUIREMENTS
    files["constraints.txt"] = (root / "requirements.txt").read_text("utf-8")
    with ZipFile(site / f"{ARCHIVE}.zip", "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path, text in files.items():
            archive.writestr(f"{ARCHIVE}/{path}", text)
        for file in sorted(file for pattern in COPIED for file in root.glob(pattern)):
            if file.is_file() and file.suffix != ".pyc" and file.name != "ruff.toml":
                archive.write(file, ARCHIVE / file.relative_to(root))


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("config-inited", link_repository)
    app.connect("html-page-context", offer, priority=900)
    app.connect("build-finished", pack)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
