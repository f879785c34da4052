"""The report's figures, drawn without pyplot so that no global state changes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from puc_lib._plots import colour
from puc_lib.tables._analysis import Analysis


def draw_scores(ax: Axes, a: Analysis) -> None:
    """The target's scores, on each side of the cut-off."""
    ax.hist(
        [a.scores[~a.called], a.scores[a.called]],
        bins=25,
        stacked=True,
        color=[colour("negative"), colour("positive")],
        label=["called negative", "called positive"],
    )
    ax.set(xlabel="score", ylabel="target rows")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw_prior(ax: Axes, a: Analysis) -> None:
    """How the share called positive, the top of the ranking and the error move with the prior."""
    rows = a.by_prior
    ax.axvline(a.prior, color=colour("truth"), linewidth=1, linestyle=":")
    ax.plot(rows["top_kept"], "s-", color=colour("target"), label="top tenth kept")
    ax.plot(rows["called"], "o-", color=colour("positive"), label="called positive")
    ax.plot(rows["error"], "^-", color=colour("negative"), label="error")
    ax.fill_between(rows.index, rows["low"], rows["high"], color=colour("negative"), alpha=0.2)
    ax.set(xlabel="prior (dotted: the one used)", ylabel="share of rows", ylim=(0, 1.04))
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.locator_params(axis="x", nbins=5)
    ax.legend(loc="lower center", bbox_to_anchor=(0.45, 1), ncols=3, columnspacing=0.8, fontsize=9)


def draw_shift(ax: Axes, a: Analysis) -> None:
    """The feature that moved most, in each sample. Its name, a user's text, is left to the page."""
    name, y = a.diagnosis.moved_columns.index[0], a.problem.y
    source, target = a.problem.X[name].to_numpy(), a.problem.X_target[name].to_numpy()
    population = source if a.scenario == "single-sample" else source[y == 0]
    edges = np.histogram_bin_edges(np.concatenate([source, target]), 20)
    old, new = (np.histogram(x, edges)[0] / len(x) for x in (population, target))
    ax.stairs(old, edges, fill=True, color=colour("source"), alpha=0.5, label="training population")
    ax.stairs(new, edges, color=colour("target"), linewidth=2, label="target")
    ax.set(xlabel="feature that moved most (rescaled)", ylabel="share of rows")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
