"""Put a notebook's kernel in the state that every chapter assumes."""

import warnings
from typing import Any

import matplotlib
import sklearn  # noqa: F401  (loads the BLAS and OpenMP libraries, so that they can be limited)
from IPython import get_ipython
from matplotlib.rcsetup import cycler
from threadpoolctl import threadpool_limits

from . import checks
from .colours import INK, colour

# The loaders import tqdm, which in a notebook warns of missing widgets that no chapter uses.
with warnings.catch_warnings(action="ignore"):
    import tqdm.auto  # noqa: F401

# Text of 10 points in a figure 5.4 inches wide is 9 pixels high on a phone.
STYLE: dict[Any, Any] = {
    "figure.figsize": (5.4, 3.4),
    "figure.dpi": 130,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=[colour("other"), "#9DB4C8", "#2C3A47"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.edgecolor": colour("guide"),
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": "#E4E4E4",
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "legend.fontsize": 10,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "errorbar.capsize": 3,
    "image.cmap": "cividis",
}


def setup() -> None:
    """Apply the book's figure style, and use one thread so that sums are taken in one order.

    If the chapter was given other parameters than its own, a failed check no longer stops it.
    """
    matplotlib.rcParams.update(STYLE)
    threadpool_limits(1)
    shell = get_ipython()
    if shell and checks.overridden(shell):
        checks.relax(shell)
