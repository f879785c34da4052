"""Render a run as one HTML page that needs no other file, no script and no network."""

import html
import re
from functools import cache

import jinja2
import numpy as np
import pandas as pd

from puc_lib import __version__
from puc_lib.tables._advice import known, percent
from puc_lib.tables._analysis import Run
from puc_lib.tables._explain import BLANK, UNORDERED

TOP_ROWS = 10
TOP_COLUMNS = 5  # more would not fit across A4
CURVE_POINTS = 120
SHOWN = 4  # columns drawn as reasons, and as having moved
NOTICEABLE = 0.1  # of the strongest column's importance, or of a column's own spread of chances


def render_report(run: Run) -> str:
    """The page. The template escapes every value, so a user's text cannot become markup."""
    result = run.result
    problem = run.problem
    importance = result.effects["importance"]
    strong = result.effects[importance > NOTICEABLE * importance.max()]
    effects = [
        (name, _direction(bars, problem.kinds[name]), bars)
        for name, bars in strong.groupby("column", sort=False)
    ]
    # The first column, which most often names the row, and then those that matter most.
    names = dict.fromkeys([problem.key_columns[-1][0], *strong["column"], *problem.frame])
    header = [name for name in names if name in problem.scored.header][:TOP_COLUMNS]
    best = run.listing.order[:TOP_ROWS]
    return _template().render(
        run=run,
        r=result,
        problem=problem,
        known=known(run),
        first=problem.scored.cells[header].iloc[best],
        first_scores=run.listing.scores[best],
        effects=effects[:SHOWN],
        shown=SHOWN,
        curve_points=CURVE_POINTS,
        ticks=_ticks,
        version=__version__,
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"percent": percent, "count": "{:,.0f}".format, "prose": _prose}
    return environment.get_template("report.html")


def _prose(text: str) -> str:
    """Escaped text, with each option as code so that it stays whole."""
    return re.sub(r"(?<= )--[a-z-]+( \d+\b)?", r"<code>\g<0></code>", html.escape(text))


def _direction(bars: pd.DataFrame, kind: str) -> str:
    """In which direction a column moves the score, as a sentence."""
    chances = bars.set_index("values")["chance"]
    steps = chances.drop(BLANK, errors="ignore").diff().dropna()
    least = NOTICEABLE * np.ptp(chances)
    is_time = kind in ("date", "time")
    if kind not in UNORDERED:
        if steps.min() > -least and steps.sum() > least:
            return f"{'Later' if is_time else 'Higher'} values raise the score."
        if steps.max() < least and steps.sum() < -least:
            return f"{'Earlier' if is_time else 'Lower'} values raise the score."
    return f"The score is highest {'with' if kind == 'text' else 'for'} {chances.idxmax()}."


def _ticks(largest: float) -> list[int]:
    """Round whole numbers for an axis, from 0 to at least ``largest``."""
    steps = (digit * 10**power for power in range(8) for digit in (1, 2, 5))
    step = next(step for step in steps if 4 * step >= largest)
    return list(range(0, int(max(largest, 1)) + step, step))
