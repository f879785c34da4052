"""A record as a table of text, or as a figure."""

from typing import Any

import numpy as np
import pandas as pd

from puc_lib.benchmark._summaries import by_trial, cells, gains, spread, summarise

TITLES = {"error": "Error in per cent", "auc": "AUC", "brier": "Brier score"}
TOLD = {
    "both": "both true priors",
    "source": "the source's true prior",
    "km2": "KM2's estimates",
    "none": "no prior",
}
UNEQUAL = "The methods were told different things about the prior, so none is marked as best."
BOLD_RULE = "* best, or not worse by a paired t-test at 5%."
MARKERS = "osD^vP*X"


def labels(frame: pd.DataFrame) -> list[str]:
    """The columns of text that tell a method's rows apart, such as its prior."""
    text = frame.select_dtypes(exclude="number")
    return [column for column in text if column not in ("dataset", "method")]


def report(frame: pd.DataFrame, score: str, references: list[str], told: str | None) -> str:
    """A table for each value of the labels, and under it the gains of its first method."""
    head = [f"{TITLES.get(score, score)}: mean (standard error)."]
    head.append(UNEQUAL if told == "mixed" else BOLD_RULE)
    if references:
        head.append(f"Given true classes, and outside the contest: {', '.join(references)}.")
    if told in TOLD:
        head.append(f"Methods that take a prior were told {TOLD[told]}.")
    if told == "mixed":
        references = list(frame["method"].unique())

    parts = ["\n".join(head)]
    columns = labels(frame)
    groups = frame.groupby(columns, sort=False, dropna=False) if columns else [((), frame)]
    for values, rows in groups:
        summary = summarise(rows, references, score)
        stars = summary["bold"].map({True: "*", False: " "})
        table = spread(cells(summary, _digits(score)) + stars)
        lines = [f"{label}: {value}" for label, value in zip(columns, values, strict=True)]
        lines.append(_text(table))
        contest = [method for method in table if method not in references]
        if len(contest) > 1 and summary["trials"].min() > 1:
            lines += _gain_lines(rows, contest, score)
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def latex(summary: pd.DataFrame, score: str) -> str:
    """A ``tabular`` with a row for each data set and a column for each method."""
    texts = cells(summary, _digits(score))
    texts = texts.mask(summary["bold"], "\\textbf{" + texts + "}")
    table = spread(texts).rename_axis(index=None, columns="Dataset")
    style = table.style.format(na_rep="--")
    style = style.format_index(escape="latex", axis=0).format_index(escape="latex", axis=1)
    return style.to_latex(column_format="l" + "r" * table.shape[1], hrules=True)


def _digits(score: str) -> int:
    return 1 if score == "error" else 3


def _gain_lines(rows: pd.DataFrame, contest: list[str], score: str) -> list[str]:
    first = contest[0]
    signed = f"{{:+.{_digits(score)}f}}".format
    table = {}
    for other in _rivals(rows, first, score):
        if other in contest:
            gain = gains(rows, first, other, score).map(signed)
            table[other] = gain["mean"] + " [" + gain["low"] + ", " + gain["high"] + "]"
    title = f"\nGain of {first} over each method [95% interval, for all rows at once]:"
    return [title, _text(pd.DataFrame(table))] if table else []


def _rivals(frame: pd.DataFrame, method: str, score: str) -> list[str]:
    """The methods that have this score on some data set on which ``method`` has it."""
    rivals: list[str] = []
    for table in by_trial(frame, score).values():
        if method in table:
            rivals += [other for other in table if other != method and other not in rivals]
    return rivals


def _text(table: pd.DataFrame) -> str:
    return table.rename_axis(index=None, columns=None).to_string(na_rep="-")


def plot(
    frame: pd.DataFrame, baseline: str | None, score: str, references: list[str], ax: Any
) -> Any:
    """A row for each data set, with each method's gain and its interval."""
    import matplotlib.pyplot as plt  # slow, and only figures need it

    known = list(summarise(frame, references, score).index.unique("method"))
    contest = [method for method in known if method not in references]
    baseline = baseline or (contest or known)[-1]
    methods = _rivals(frame, baseline, score)
    datasets = pd.Index(frame["dataset"].unique())
    if not methods:
        raise ValueError(f"No method can be set against {baseline!r}. The methods are {known}.")
    if ax is None:
        height = 1.6 + len(datasets) * (0.15 + 0.17 * len(methods))
        ax = plt.subplots(figsize=(5.4, height), layout="constrained")[1]
    offsets = np.linspace(-0.5, 0.5, len(methods) + 2)[1:-1]
    for number, method in enumerate(methods):
        gain = gains(frame, method, baseline, score)
        ax.errorbar(
            gain["mean"],
            datasets.get_indexer(gain.index) + offsets[number],
            xerr=(gain["high"] - gain["mean"]).replace(np.inf, np.nan),
            fmt=MARKERS[number % len(MARKERS)],
            label=method,
        )
    unit = "Points of error saved" if score == "error" else f"Gain in {TITLES.get(score, score)}"
    ax.axvline(0, color="#555555", linewidth=1)
    ax.set_yticks(range(len(datasets)), datasets)
    ax.set(xlabel=f"{unit} over {baseline}", ylim=(len(datasets) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, columnspacing=1)
    return ax
