"""A Sphinx directive that shows a chapter's figure on another page, so that it cannot go stale.

It takes the figure's name, and the options and caption of an ordinary figure. The alt text is the
chapter's.
"""

import base64
from pathlib import Path

import nbformat
from docutils.nodes import Node
from sphinx.application import Sphinx
from sphinx.directives.patches import Figure


class ChapterFigure(Figure):
    """``{chapter-figure} NAME``."""

    def run(self) -> list[Node]:
        """Copy the picture out of its notebook, and show the copy."""
        name, root = self.arguments[0], Path(self.state.document.settings.env.srcdir)
        for path in root.glob("notebooks/*.ipynb"):
            for cell in nbformat.read(path, as_version=4).cells:
                options = cell.metadata.get("mystnb", {})
                if options.get("figure", {}).get("name") == name:
                    (shown,) = [out for out in cell.outputs if "image/png" in out.get("data", {})]
                    copy = root / "_build" / "figures" / f"{name}.png"
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(base64.b64decode(shown.data["image/png"]))
                    self.arguments[0] = f"/{copy.relative_to(root).as_posix()}"
                    self.options.setdefault("alt", options["image"]["alt"])
                    # Given a width, Sphinx also links the picture to its full size.
                    self.options.setdefault("width", f"{shown.metadata['image/png']['width']}px")
                    return super().run()
        raise self.error(f"No chapter has a figure named {name!r}.")


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.add_directive("chapter-figure", ChapterFigure)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
