"""Draw axes, lines, points and bars as SVG text, for the interactive figures."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from . import colours
from .outputs import format_number

WIDTH, HEIGHT = 400, 300
LEFT, RIGHT, TOP, BOTTOM = 56, 386, 26, 254


@dataclass(frozen=True)
class Panel:
    """One pair of linear axes. Its limits stay fixed while the sliders move."""

    xlabel: str
    ylabel: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    title: str = ""

    def pixels(self, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Map data to the drawing's coordinates."""
        (x0, x1), (y0, y1) = self.xlim, self.ylim
        return (
            LEFT + (np.asarray(x, float) - x0) / (x1 - x0) * (RIGHT - LEFT),
            BOTTOM - (np.asarray(y, float) - y0) / (y1 - y0) * (BOTTOM - TOP),
        )


@dataclass(frozen=True)
class Mark:
    """Something drawn in a panel; made by `line`, `points` or `bars`."""

    shape: str
    x: np.ndarray
    y: np.ndarray
    size: np.ndarray
    label: str
    colour: str
    panel: int


def line(
    x: Any, y: Any, label: str = "", *, colour: str = "", dashed: bool = False, panel: int = 0
) -> Mark:
    """A curve, broken at each NaN. `colour` is a name or "#rrggbb", by default the label."""
    return _mark("dashed" if dashed else "line", x, y, 0, label, colour, panel)


def points(
    x: Any,
    y: Any,
    label: str = "",
    *,
    colour: str = "",
    size: Any = 5,
    cross: bool = False,
    panel: int = 0,
) -> Mark:
    """Dots or crosses. `size` is their diameter in a panel 400 wide: one value, or one each."""
    return _mark("cross" if cross else "dot", x, y, size, label, colour, panel)


def bars(
    x: Any, height: Any, label: str = "", *, width: float, colour: str = "", panel: int = 0
) -> Mark:
    """Translucent bars from zero, centred on `x`, with `width` in the units of x."""
    return _mark("bar", x, height, width, label, colour, panel)


def _mark(shape: str, x: Any, y: Any, size: Any, label: str, colour: str, panel: int) -> Mark:
    x, y, size = np.broadcast_arrays(*(np.atleast_1d(np.asarray(a, float)) for a in (x, y, size)))
    colour = colour if colour.startswith("#") else colours.colour(colour or label)
    # Ink follows the page's text, so that it shows on a dark page too.
    return Mark(shape, x, y, size, label, colour.replace(colours.INK, "currentColor"), panel)


def _whole(values: np.ndarray, scale: int = 1) -> np.ndarray:
    """Round to a grid. The offset keeps round data off the ties, which CPUs break differently."""
    return np.floor(np.clip(values, -1e6, 1e6) * scale + 0.5001) / scale


def draw(mark: Mark, panel: Panel) -> str:
    """Return the SVG elements of one mark."""
    x, y = panel.pixels(mark.x, mark.y)
    known = np.isfinite(x) & np.isfinite(y)
    if mark.shape in ("line", "dashed"):
        joined = np.r_[False, known[:-1]]
        path = "".join(
            f"{'L' if join else 'M'}{a:g} {b:g}"
            for a, b, join in zip(
                _whole(x[known], 5), _whole(y[known], 5), joined[known], strict=True
            )
        )
        return _path(mark, path)
    if mark.shape == "bar":
        left, base = panel.pixels(mark.x - mark.size / 2, np.zeros_like(mark.y))
        corners = _whole(np.c_[left, base, y, 2 * x - left][known], 5)
        return _path(mark, "".join(f"M{a:g} {b:g}V{c:g}H{d:g}V{b:g}z" for a, b, c, d in corners))
    sizes = _whole(mark.size, 2)
    centres = _whole(np.c_[x, y])
    return "".join(
        _path(mark, _symbols(mark, centres[known & (sizes == size)], size), size)
        for size in np.unique(sizes[known])
    )


def _symbols(mark: Mark, centres: np.ndarray, size: float) -> str:
    stroke = "h0"
    if mark.shape == "cross":
        stroke = f"m{-size / 2:g} {-size / 2:g}l{size:g} {size:g}m0 {-size:g}l{-size:g} {size:g}"
    return "".join(f"M{x:g} {y:g}{stroke}" for x, y in centres)


def _path(mark: Mark, path: str, size: float = 0) -> str:
    stroke = f"fill='none' stroke='{mark.colour}'"
    style = {
        "line": f"{stroke} stroke-width='2.5' stroke-linejoin='round'",
        "dashed": f"{stroke} stroke-width='2' stroke-dasharray='6 4'",
        "dot": f"{stroke} stroke-width='{size:g}' stroke-linecap='round' opacity='.7'",
        "cross": f"{stroke} stroke-width='1.3' opacity='.8'",
        "bar": f"fill='{mark.colour}' opacity='.55'",
    }[mark.shape]
    return f"<path {style} d='{path}'/>" if path else ""


def legend_entry(mark: Mark) -> str:
    """Return a mark's symbol and label."""
    path = {"line": "M0 6h24", "dashed": "M0 6h24", "bar": "M5 0h14v12H5z"}.get(mark.shape)
    symbol = _path(mark, path or _symbols(mark, np.array([[12, 6]]), 8), 8)
    return (
        '<span style="display:inline-block;margin-right:1em">'
        f'<svg width="24" height="12" aria-hidden="true">{symbol}</svg> {escape(mark.label)}</span>'
    )


def axes(panel: Panel, content: str) -> str:
    """Return a whole panel. The inner element clips `content`, and is what a slider redraws."""
    rules, labels = [f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"], []
    for tick in _ticks(panel.xlim):
        x = _whole(panel.pixels(tick, 0)[0], 5)
        rules.append(f"M{x:g} {BOTTOM}v4")
        labels.append(f'<text x="{x:g}" y="{BOTTOM + 19}">{format_number(tick, "g")}</text>')
    for tick in _ticks(panel.ylim):
        y = _whole(panel.pixels(0, tick)[1], 5)
        rules.append(f"M{LEFT} {y:g}h-4")
        text = format_number(tick, "g")
        labels.append(f'<text x="{LEFT - 7}" y="{y + 5:g}" text-anchor="end">{text}</text>')
    middle, width, height = (LEFT + RIGHT) // 2, RIGHT - LEFT, BOTTOM - TOP
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" style="flex:1 1 280px;min-width:0;max-width:540px" '
        'font-size="14" text-anchor="middle" fill="currentColor">\n'
        f'<path fill="none" stroke="currentColor" d="{"".join(rules)}"/>{"".join(labels)}\n'
        f'<text x="{middle}" y="16" font-weight="bold">{escape(panel.title)}</text>'
        f'<text x="{middle}" y="{HEIGHT - 6}">{escape(panel.xlabel)}</text>'
        f'<text transform="translate(14 {(TOP + BOTTOM) // 2}) rotate(-90)">'
        f"{escape(panel.ylabel)}</text>\n"
        f'<svg class="bk-marks" x="{LEFT}" y="{TOP}" width="{width}" height="{height}" '
        f'viewBox="{LEFT} {TOP} {width} {height}" style="overflow:hidden">{content}</svg></svg>'
    )


def _ticks(limits: tuple[float, float]) -> list[float]:
    ticks = np.round(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*limits), 10)
    return [tick for tick in ticks if min(limits) <= tick <= max(limits)]
