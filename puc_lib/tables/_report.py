"""Render a run as one HTML page that needs no other file, no script and no network."""

import html
import re
from importlib import resources

import jinja2
import numpy as np
import pandas as pd

from puc_lib import __version__
from puc_lib._practice.prior.interval import percentages
from puc_lib.tables._advice import basis, percent, scenario_note
from puc_lib.tables._analysis import Run
from puc_lib.tables._explain import BLANK, UNORDERED

TOP_ROWS, TOP_COLUMNS = 10, 5  # of the list; more columns would not fit across A4
SHOWN = 4  # columns drawn as reasons, and as having moved
NOTICEABLE = 0.1  # of the strongest column's importance, or of a column's own spread of chances


def render_report(run: Run) -> str:
    """The page. The template escapes every value, so a user's text cannot become markup."""
    r, problem = run.result, run.problem
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"percent": percent, "count": "{:,.0f}".format, "prose": _prose}
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    strong = r.effects[r.effects["importance"] > NOTICEABLE * r.effects["importance"].max()]
    effects = [
        (name, _direction(bars, problem.kinds[name]), bars)
        for name, bars in strong.groupby("column", sort=False)
    ]
    # The first column, which most often names the row, and then those that matter most.
    cells, best = problem.scored.cells.drop(columns=problem.earlier), run.listing.order[:TOP_ROWS]
    names = dict.fromkeys([cells.columns[0], *strong["column"], *problem.frame])
    header = [name for name in names if name in cells][:TOP_COLUMNS]
    is_probability = hasattr(r.model, "predict_proba")
    write = _chance if is_probability and r.hits else "{:.3g}".format
    return environment.from_string(template).render(
        run=run,
        r=r,
        problem=problem,
        listed=problem.scored.name,
        hit=f"“{problem.label}: {problem.positive}”",
        marked=problem.y.sum(),
        basis=basis(run),
        header=header,
        first=[
            [rank, write(r.scores["score"].iat[row]), *cells[header].iloc[row]]
            for rank, row in enumerate(best, 1)
        ],
        is_probability=is_probability,
        ticks=_ticks,
        scenario_note=scenario_note(run),
        effects=effects[:SHOWN],
        moves=[] if r.moves is None else list(r.moves.groupby("column", sort=False))[:SHOWN],
        percentages=percentages,
        version=__version__,
    )


def _chance(chance: float) -> str:
    return "over 99%" if chance > 0.99 else percent(chance)


def _prose(text: str) -> str:
    """Escaped text, with each command set apart, and each option as code so that it stays whole."""
    code = r"\n {4}(.*)\n?|(?<= )--((checked|scenario|method) [a-z-]+|[a-z-]+)"
    escaped = html.escape(text)
    return re.sub(code, lambda m: f"<pre>{m[1]}</pre>" if m[1] else f"<code>{m[0]}</code>", escaped)


def _direction(bars: pd.DataFrame, kind: str) -> str:
    """In which direction a column moves the chance, as a sentence."""
    chances = bars.set_index("values")["chance"]
    steps = chances.drop(BLANK, errors="ignore").diff().dropna()
    least = NOTICEABLE * np.ptp(chances)
    words = ("Later", "Earlier") if kind in ("date", "time") else ("Higher", "Lower")
    for sign, word in zip((1, -1), words, strict=True):
        if kind not in UNORDERED and (sign * steps > -least).all() and sign * steps.sum() > least:
            return f"{word} values raise the chance."
    return f"The chance is highest {'with' if kind == 'text' else 'for'} {chances.idxmax()}."


def _ticks(largest: float) -> list[int]:
    """Round whole numbers for an axis, from 0 to at least ``largest``."""
    steps = (digit * 10**power for power in range(8) for digit in (1, 2, 5))
    step = next(step for step in steps if 4 * step >= largest)
    return list(range(0, int(max(largest, 1)) + step, step))
