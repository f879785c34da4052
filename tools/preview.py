"""Build one page and photograph it as a phone and a desktop show it.

``python -m tools.preview NAME`` writes to _build/preview, and lists what a reader could not read.
Links to other pages are left unresolved.
"""

import argparse
import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from PIL import Image
from playwright.sync_api import sync_playwright

from tools import layout
from tools.site import JUPYTER_BOOK, ROOT

PREVIEW = ROOT / "_build" / "preview"
ALWAYS = ("book/glossary", "book/references")  # so that terms and citations resolve
ELSEWHERE = re.compile("undefined label|unknown document|reference target not found|not found: eq")
STRIP, SHEET = 1800, 1700  # pixels: a page is cut into strips, which are laid side by side


def build(page: str, folder: Path) -> Path:
    """Build `page` in an empty folder, print its warnings, and return its HTML file."""
    others = [{"file": name} for name in ALWAYS if name != page]
    contents = folder / "_toc.yml"
    contents.write_text(yaml.safe_dump({"format": "jb-book", "root": page, "chapters": others}))
    options = ["--toc", str(contents), "--path-output", str(folder), "-n", "-q"]
    result = subprocess.run([*JUPYTER_BOOK, *options], cwd=ROOT, capture_output=True, text=True)
    for line in result.stderr.splitlines():
        if result.returncode or (page in line and not ELSEWHERE.search(line)):
            print(line)
    result.check_returncode()
    return folder / "_build" / "html" / f"{page}.html"


def save_sheets(photograph: bytes, name: str) -> None:
    """Save a tall picture as a few that fit a screen."""
    whole = Image.open(io.BytesIO(photograph))
    tops, step = range(0, whole.height, STRIP), whole.width + 20
    across = SHEET // step
    for number, first in enumerate(range(0, len(tops), across), 1):
        chosen = tops[first : first + across]
        sheet = Image.new("RGB", (len(chosen) * step, min(STRIP, whole.height)), "grey")
        for column, top in enumerate(chosen):
            strip = whole.crop((0, top, whole.width, min(top + STRIP, whole.height)))
            sheet.paste(strip, (column * step, 0))
        sheet.save(path := PREVIEW / f"{name}-{number}.png", compress_level=1)
        print(path)


def main() -> int:
    """Run the command line, and return its exit status."""
    sources = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("book/*.md")]
    pages = {path.stem: f"{path.parent.name}/{path.stem}" for path in sources}
    parser = argparse.ArgumentParser(prog="python -m tools.preview", description=__doc__)
    parser.add_argument("name", choices=sorted(pages), metavar="NAME", help="a chapter or a page")
    name = parser.parse_args().name
    shutil.rmtree(PREVIEW, ignore_errors=True)
    PREVIEW.mkdir(parents=True)
    html = build(pages[name], PREVIEW)
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=layout.find_browser())
        page = browser.new_page()
        page.goto(html.as_uri())
        page.evaluate(layout.TYPESET)
        page.add_style_tag(content=".bd-header-article, #pst-back-to-top { display: none }")
        for screen, width in layout.WIDTHS.items():
            page.set_viewport_size({"width": width, "height": 900})
            save_sheets(page.locator("article").screenshot(), screen)
        for width in layout.WIDTHS.values():
            page.set_viewport_size({"width": width, "height": 900})
            faults += [f"at {width} px, {fault}" for fault in layout.faults(page)]
    print("\n".join(faults) or "No figure, table or line of code is at fault.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
