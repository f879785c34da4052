"""Show a Matplotlib figure, and warn if a reader with a phone could not read it."""

import base64
import io
import warnings
from itertools import combinations
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from .colours import colour

PHONE_COLUMN = 358  # pixels of a page that is 390 wide
SMALLEST_TEXT = 9  # pixels
DPI = 200  # sharp on a phone, which has three dots to the pixel
PIXELS_PER_INCH = 110  # on a desktop, where 10 points then match the caption's type
# The PNG's own note of its smallest type, in its dots, from which a browser can tell the size seen.
TEXT_SIZE_KEY = "Smallest text"


def show(fig: Figure) -> None:
    """Show and close `fig`. Warn of text that is too small on a phone, and of ticks that touch."""
    fig.set_dpi(DPI)
    fig.draw_without_rendering()
    box = fig.get_tightbbox().padded(0.02)
    ticks = _tick_labels(fig)
    texts = [text for text in fig.findobj(Text) if text.get_visible() and text.get_text()]
    points = min((float(text.get_fontsize()) for text in texts), default=np.inf)
    pixels = points / 72 * min(PHONE_COLUMN / box.width, PIXELS_PER_INCH)
    if pixels < SMALLEST_TEXT:
        warnings.warn(
            f"Text of {points:g} points in a figure {box.width:.2f} inches wide is {pixels:.1f} "
            f"pixels on a phone, under {SMALLEST_TEXT}. Narrow the figure or its legend.",
            stacklevel=2,
        )
    for first, second in combinations(ticks, 2):
        if first.get_window_extent().padded(1).overlaps(second.get_window_extent()):
            pair = f"{first.get_text()!r} and {second.get_text()!r}"
            warnings.warn(f"The tick labels {pair} touch.", stacklevel=2)

    png = io.BytesIO()
    note = {TEXT_SIZE_KEY: f"{points / 72 * DPI:.2f}", "Software": None}
    fig.savefig(png, format="png", dpi=DPI, bbox_inches=box, metadata=note)
    plt.close(fig)
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<Figure>"}
    # Given a width, Sphinx also links the picture to its full size.
    display(data, raw=True, metadata={"image/png": {"width": round(box.width * PIXELS_PER_INCH)}})


def _tick_labels(fig: Figure) -> list[Text]:
    """Return the tick labels that are drawn, but for slanted ones, whose boxes are mostly empty."""
    labels = []
    for axis in (axis for ax in fig.axes if ax.axison for axis in (ax.xaxis, ax.yaxis)):
        low, high = sorted(axis.get_view_interval())
        for tick in axis.get_major_ticks() + axis.get_minor_ticks():
            if axis.get_visible() and low <= tick.get_loc() <= high:
                labels += [tick.label1, tick.label2]
    return [t for t in labels if t.get_visible() and t.get_text() and t.get_rotation() % 90 == 0]


def legend(fig: Figure, ncols: int = 3, **options: Any) -> Legend:
    """Put one legend under `fig`, with each label of its panels once."""
    marks: dict[str, Any] = {}
    for ax in fig.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            marks.setdefault(label, handle)
    return fig.legend(marks.values(), marks, loc="outside lower center", ncols=ncols, **options)


def shades(name: str, n: int) -> list[str]:
    """Return `n` tints of a name's colour, from light to full, for one thing at `n` settings."""
    strengths = np.linspace(1, 0.35, n)[::-1]
    return [to_hex(1 - strength * (1 - np.array(to_rgb(colour(name))))) for strength in strengths]
