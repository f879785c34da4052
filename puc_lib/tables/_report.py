"""Render an analysis as one HTML page that needs no other file, no script and no network."""

import base64
import io
from collections.abc import Callable
from importlib import resources

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from puc_lib import __version__
from puc_lib._plots import STYLE
from puc_lib.tables import _figures as figures
from puc_lib.tables._analysis import FOLDS, METHODS, Analysis

TOP_ROWS, TOP_COLUMNS = 10, 12


def render_report(analysis: Analysis) -> str:
    """The page. The template escapes every value, so a user's text cannot become markup."""

    def picture(draw: Callable[[Axes, Analysis], None]) -> str:
        buffer = io.BytesIO()
        with matplotlib.rc_context(STYLE):
            figure = Figure(figsize=(4.8, 3.2))
            draw(figure.subplots(), analysis)
            figure.savefig(buffer, format="png", dpi=200, metadata={"Software": None})
        return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["percent"] = percent
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    target = analysis.problem.target
    best = np.argsort(analysis.ranks)[:TOP_ROWS]
    return environment.from_string(template).render(
        a=analysis,
        problem=analysis.problem,
        diagnosis=analysis.diagnosis,
        method=type(analysis.model).__name__,
        advised={name: option for option, name in METHODS.items()}.get(analysis.diagnosis.method),
        probability=hasattr(analysis.model, "predict_proba"),
        header=list(target.header.values())[:TOP_COLUMNS],
        best=zip(analysis.scores[best], target.cells.values[best, :TOP_COLUMNS], strict=True),
        scores_picture=picture(figures.draw_scores),
        prior_picture=picture(figures.draw_prior),
        shift_picture=picture(figures.draw_shift),
        folds=FOLDS,
        version=__version__,
    )


def percent(share: float) -> str:
    """Whole per cent, with a decimal where a small share would otherwise lose its meaning."""
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def summary(a: Analysis) -> str:
    """The report's headline figures as plain text."""
    error, low, high = map(percent, a.error)
    origin = f"estimated, {percent(a.interval.low)} to {percent(a.interval.high)}"
    return (
        f"Prior: {percent(a.prior)} ({'given' if a.prior_given else origin}), {a.scenario}.\n"
        f"Called positive: {a.called.sum():,} of {len(a.called):,} target rows.\n"
        f"Estimated target error: {error} ({low} to {high})."
    )
