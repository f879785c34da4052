"""Set a record of Table 1 or Table 2 beside the published figures."""

from dataclasses import replace

import pandas as pd

from puc_lib._studies.published import published
from puc_lib.benchmark import _summaries as tables

from .claims import Part, above, agrees, below
from .tables import table

PRIORS = {"known": "ours, known prior", "km2": "ours, KM2 prior"}


def error_table(frame: pd.DataFrame, caption: str) -> None:
    """Show the mean, standard error and bold rule for rows that have one prior."""
    summary = tables.summarise(frame)
    text = tables.spread(tables.cells(summary)).rename_axis(index=None, columns=None)
    table(text, bold=tables.spread(summary["bold"]), caption=caption)


def beside_published(name: str, frame: pd.DataFrame, caption: str) -> None:
    """Show, for each data set in `frame`, the published row and ours under each prior."""
    theirs = tables.cells(published(name))
    summaries = {prior: tables.summarise(frame[frame["prior"] == prior]) for prior in PRIORS}
    text, bold = {}, {}
    for dataset in frame["dataset"].unique():
        text[dataset, "published"] = theirs[dataset]
        for prior, label in PRIORS.items():
            text[dataset, label] = tables.cells(summaries[prior])[dataset]
            bold[dataset, label] = summaries[prior]["bold"][dataset]
    shown = pd.DataFrame(text).T[theirs.index.unique("method")].rename_axis(columns=None)
    # The references never estimate the prior, so their figures are shown once.
    estimated = shown.index.get_level_values(1) == PRIORS["km2"]
    shown.loc[estimated, shown.columns.isin(tables.REFERENCES)] = None
    marked = pd.DataFrame(bold).T
    if frame["dataset"].nunique() == 1:
        shown, marked = shown.droplevel(0), marked.droplevel(0)
    table(shown, bold=marked, caption=caption)


def cell_agrees(
    what: str, name: str, cell: tuple[str, str], summary: pd.DataFrame, comparisons: int
) -> Part:
    """Whether one (data set, method) of our summary agrees with the published table."""
    ours, theirs = summary.loc[cell], published(name).loc[cell]
    # The references' published standard errors are in doubt, so ours stand in for them.
    their_se = ours["se"] if cell[1] in tables.REFERENCES else theirs["se"]
    digits = 2 if name == "table1" else 1  # as printed
    part = agrees(
        what,
        ours["mean"],
        theirs["mean"],
        se=ours["se"],
        published_se=their_se,
        level=1 - tables.LEVEL / comparisons,
        fmt=".1f",
    )
    shown = f"{theirs['mean']:.{digits}f}"
    if cell[1] not in tables.REFERENCES:
        shown += f" (s.e. {their_se:.2f})"
    return replace(part, published=shown)


def mean_is(side: str, what: str, values: pd.Series, theirs: float, comparisons: int) -> Part:
    """Whether the mean of paired differences lies "above" or "below" zero."""
    mean, _, low, high = tables.mean_interval(values, comparisons)
    check = {"above": above, "below": below}[side]
    level = 1 - tables.LEVEL / comparisons
    return check(what, mean, interval=(low, high), published=theirs, level=level, fmt=".2f")
