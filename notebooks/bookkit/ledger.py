"""Gather the claims that the executed chapters hold, and lay them out with links."""

import re
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from IPython.display import display

from .claims import MIME_TYPE, claim_html

ROOT = Path(__file__).resolve().parents[2]


def gather() -> list[dict[str, Any]]:
    """Return every chapter's claims in the book's order, each with its `chapter` and `title`."""
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    pages = [entry["file"] for part in contents["parts"] for entry in part["chapters"]]
    chapters = [path for path in ROOT.glob("notebooks/*.ipynb") if path.stem != "claims"]
    found: dict[str, dict[str, Any]] = {}
    for path in sorted(chapters, key=lambda path: pages.index(f"notebooks/{path.stem}")):
        cells = nbformat.read(path, as_version=4).cells
        code = [cell for cell in cells if cell.cell_type == "code"]
        if any(cell.execution_count is None for cell in code):
            raise ValueError(f"Run {path.name} first: its claims are read from its outputs.")
        title = re.findall(r"^# (.+)", cells[0].source, re.MULTILINE)[0]
        for output in (output for cell in code for output in cell.outputs):
            if entry := output.get("data", {}).get(MIME_TYPE):
                if entry["key"] in found:
                    raise ValueError(f"Two claims have the key {entry['key']!r}.")
                found[entry["key"]] = {**entry, "chapter": path.stem, "title": title}
    return list(found.values())


def untested(key: str, statement: str, where: str, reason: str) -> dict[str, Any]:
    """Return an entry for a claim that no chapter can test."""
    verdict = "not testable here"
    return dict(key=key, statement=statement, where=where, verdict=verdict, parts=[], reason=reason)


def show(claims: list[dict[str, Any]], verdict: str) -> None:
    """Show a card for each claim with this verdict, with a link to the cell that tests it."""
    chosen = [claim for claim in claims if claim["verdict"] == verdict]
    cards = [claim_html(claim) + _link(claim) for claim in chosen]
    lines = [f"{claim['where']}: {claim['statement']}" for claim in chosen]
    html, text = "\n".join(cards) or "<p>None.</p>", "\n".join(lines) or "None."
    display({"text/html": html, "text/plain": text}, raw=True)


def _link(claim: dict[str, Any]) -> str:
    if "chapter" not in claim:
        return ""
    address = f"{claim['chapter']}.html#claim-{claim['key']}"
    return f'<p class="bk-where">Shown in <a href="{address}">{escape(claim["title"])}</a></p>'
