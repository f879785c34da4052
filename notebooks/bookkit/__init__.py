"""The bookkeeping that the chapters share. It is part of the book, not of `puc_lib`."""

from .claims import above, agrees, below, claim, identity, summary, untestable
from .colours import colour
from .figures import legend, shades, show
from .outputs import glue, listed, pin
from .results import record
from .session import setup
from .sliders import interactive
from .svg import Panel, bars, line, points
from .tables import table

__all__ = [
    "Panel",
    "above",
    "agrees",
    "bars",
    "below",
    "claim",
    "colour",
    "glue",
    "identity",
    "interactive",
    "legend",
    "line",
    "listed",
    "pin",
    "points",
    "record",
    "setup",
    "shades",
    "show",
    "summary",
    "table",
    "untestable",
]
