"""A record as a table of text, or as a figure."""

from typing import Any

import numpy as np
import pandas as pd

from puc_lib.benchmark._summaries import by_trial, cells, gains, spread, summarise

TITLES = {"error": "Error in per cent", "auc": "AUC", "brier": "Brier score"}
TOLD = {"both": "both true priors", "source": "the source's true prior", "none": "no prior"}
BOLD_RULE = "* best, or not worse by a paired t-test at 5%."
MARKERS = "osD^vP*X"


def labels(frame: pd.DataFrame) -> list[str]:
    """The columns of text that tell a method's rows apart, such as its prior."""
    text = frame.select_dtypes(exclude="number")
    return [column for column in text if column not in ("dataset", "method")]


def report(frame: pd.DataFrame, score: str, references: list[str], told: str | None) -> str:
    """A table for each value of the labels, and under it the gains of its first method."""
    head = [f"{TITLES.get(score, score)}: mean (standard error).", BOLD_RULE]
    if references:
        head.append(f"Given true classes, and outside the contest: {', '.join(references)}.")
    if isinstance(told, str) and told in TOLD:
        head.append(f"Methods that take a prior were told {TOLD[told]}.")
    parts, columns, digits = ["\n".join(head)], labels(frame), 1 if score == "error" else 3
    groups = frame.groupby(columns, sort=False, dropna=False) if columns else [((), frame)]
    for values, rows in groups:
        summary = summarise(rows, references, score)
        table = spread(cells(summary, digits) + summary["bold"].map({True: "*", False: " "}))
        lines = [f"{label}: {value}" for label, value in zip(columns, values, strict=True)]
        lines.append(_text(table))
        contest = [method for method in table if method not in references]
        if len(contest) > 1 and summary["trials"].min() > 1:
            lines += _gain_lines(rows, contest, score, digits)
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _gain_lines(rows: pd.DataFrame, contest: list[str], score: str, digits: int) -> list[str]:
    first, *others = contest
    form = f"{{mean:+.{digits}f}} [{{low:+.{digits}f}}, {{high:+.{digits}f}}]"
    table = {
        other: gains(rows, first, other, score).apply(lambda row: form.format(**row), axis=1)
        for other in _rivals(rows, first, score)
        if other in others
    }
    title = f"\nGain of {first} over each method [95% interval, for all rows at once]:"
    return [title, _text(pd.DataFrame(table))] if table else []


def _rivals(frame: pd.DataFrame, method: str, score: str) -> list[str]:
    """The methods that have this score on some data set on which ``method`` has it."""
    tables = [table for table in by_trial(frame, score).values() if method in table]
    return list(dict.fromkeys(other for table in tables for other in table if other != method))


def _text(table: pd.DataFrame) -> str:
    return table.rename_axis(index=None, columns=None).to_string(na_rep="-")


def plot(
    frame: pd.DataFrame, baseline: str | None, score: str, references: list[str], ax: Any
) -> Any:
    """A row for each data set, with each method's gain and its interval."""
    import matplotlib.pyplot as plt  # slow, and only figures need it

    known = list(summarise(frame, references, score).index.unique("method"))
    baseline = baseline or ([method for method in known if method not in references] or known)[-1]
    methods, datasets = _rivals(frame, baseline, score), pd.Index(frame["dataset"].unique())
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
