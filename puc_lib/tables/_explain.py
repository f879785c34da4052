"""Which columns drive the scores, and which moved between the files, in the columns' own units."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from puc_lib._common.sampling import stream, subsample
from puc_lib._practice.shift.measure import Shift
from puc_lib.tables._fitting import Fits
from puc_lib.tables._listing import Listing
from puc_lib.tables._problem import Problem

BARS = 5  # groups of values shown for one column
SAMPLE_ROWS = 5000  # enough to place the groups, and to give their shares within a point or two
WHAT_IF_ROWS = 200  # with few rows and columns, explaining the model costs less than fitting it
WHAT_IF_COLUMNS = 20
FEWEST_ROWS = 5  # a smaller group shows only noise, but must do in a very short table
COMMONEST = 40  # categories or words of one column that are considered
UNORDERED = ("category", "text", "calendar", "yes/no")
BLANK = "(blank)"
SEASONS = ("January to March", "April to June", "July to September", "October to December")
MOVED = 0.1  # a smaller Kolmogorov-Smirnov distance is hard to see in a figure
LEAK_AUC = 0.98  # hidden positives keep an honest column well below this
LEAK_ROWS = 2000  # of each label
LEAK_LEAVES = 64  # enough to set apart each category that has a feature


def effects(problem: Problem, listing: Listing, fits: Fits, seed: int) -> pd.DataFrame:
    """The mean chance of the listed rows if one column were changed and the others kept.

    There is a row for each column and group of values. A column's ``importance`` is how far such a
    change moves a row's chance on average, and the most important column is first.
    """
    rng = stream(seed, "effects")
    rows = subsample(np.sort(listing.order), SAMPLE_ROWS, rng)
    X = problem.X_scored.iloc[rows].to_numpy()
    above_mean = listing.chances[rows] - listing.chances[rows].mean()
    # A changed row gets the chance of a listed row with the same margin.
    rising_margins = fits.margins[listing.order[::-1]]
    rising_chances = np.sort(listing.chances[listing.order])

    # Only the columns in which some group of values stands out most are tried.
    candidates = []
    for name in pd.unique(problem.sources):
        groups = _groups(problem.frame_scored[name].iloc[rows], problem.kinds[name])
        if not groups.empty:
            leads = above_mean @ groups / np.sqrt(groups.sum())
            shown = _most_telling(groups, leads, problem.kinds[name])
            candidates.append((leads.abs().max(), name, shown))

    base = subsample(X, WHAT_IF_ROWS, rng)
    found = []
    for _, name, shown in sorted(candidates, reverse=True)[:WHAT_IF_COLUMNS]:
        # The base rows are repeated for each group, with this column from rows of that group.
        donors = [rng.choice(np.flatnonzero(shown[group]), len(base)) for group in shown]
        features = problem.sources == name
        changed = np.tile(base, (len(donors), 1))
        changed[:, features] = X[np.ix_(np.concatenate(donors), features)]
        margins = fits.model.decision_function(pd.DataFrame(changed, columns=problem.X.columns))
        chances = np.interp(margins, rising_margins, rising_chances).reshape(-1, len(base))

        shares = shown.sum().to_numpy() / shown.sum().sum()
        importance = shares @ np.abs(chances - shares @ chances).mean(axis=1)
        bars = pd.Series(chances.mean(axis=1), shown.columns)
        if problem.kinds[name] in UNORDERED:
            bars = bars.sort_values(ascending=False)
        found += [(name, values, chance, importance) for values, chance in bars.items()]
    table = pd.DataFrame(found, columns=["column", "values", "chance", "importance"])
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def moves(problem: Problem, population: np.ndarray, shift: Shift, seed: int) -> pd.DataFrame:
    """The share of each file in each group of values, for the columns that moved, most first."""
    rng = stream(seed, "moves")
    old = problem.frame.iloc[subsample(np.flatnonzero(population), SAMPLE_ROWS, rng)]
    new = problem.frame_scored.iloc[subsample(np.arange(len(problem.X_scored)), SAMPLE_ROWS, rng)]
    by_column = pd.Series(shift.distances).groupby(problem.sources).max()
    found = []
    for name in by_column[(by_column > MOVED) & shift.detected].nlargest(WHAT_IF_COLUMNS).index:
        groups = _groups(pd.concat([old[name], new[name]], ignore_index=True), problem.kinds[name])
        before = groups[: len(old)].mean()
        after = groups[len(old) :].mean()
        shown = _most_telling(groups, after - before, problem.kinds[name])
        found += [(name, values, before[values], after[values]) for values in shown]
    return pd.DataFrame(found, columns=["column", "values", "train", "target"])


def leaking_columns(problem: Problem) -> list[str]:
    """The columns from which, alone, a small tree can tell the marks of rows that it never saw."""
    rng = stream(0, "leaks")
    sides = [subsample(np.flatnonzero(problem.y == label), LEAK_ROWS, rng) for label in (0, 1)]
    rows = np.concatenate([rng.permutation(side) for side in sides])
    X = problem.X.iloc[rows].to_numpy()
    y = problem.y[rows]
    tree = DecisionTreeClassifier(min_samples_leaf=2, max_leaf_nodes=LEAK_LEAVES, random_state=0)
    found = []
    for name in pd.unique(problem.sources):
        features = X[:, problem.sources == name]
        chances = tree.fit(features[::2], y[::2]).predict_proba(features[1::2])[:, 1]
        if roc_auc_score(y[1::2], chances) > LEAK_AUC:
            found.append(name)
    return found


def _groups(values: pd.Series, kind: str) -> pd.DataFrame:
    """Which rows are in each named group of values. Ranges come in rising order."""
    known = values.dropna()
    if kind == "text":
        words = values.fillna("").str.casefold().str.findall(r"[^\s\d.,;:!?()\"]{3,}").map(set)
        common = words.map(sorted).explode().value_counts().index[:COMMONEST]
        groups = {f"the word “{word}”": [word in text for text in words] for word in common}
    elif kind == "category":
        groups = {str(value): values == value for value in known.value_counts().index[:COMMONEST]}
    elif kind == "calendar":
        groups = {season: values.dt.quarter == k for k, season in enumerate(SEASONS, 1)}
        groups |= {"weekday": values.dt.day_of_week < 5, "weekend": values.dt.day_of_week >= 5}
        groups |= {"before noon": values.dt.hour < 12, "after noon": values.dt.hour >= 12}
    else:
        # Equal values share a rank, and so a range.
        fifths = np.floor((known.rank() - 0.5) * BARS / len(known))
        bins = known if known.nunique() <= BARS else fifths
        ranges = known.groupby(bins).agg(["min", "max"]).itertuples(index=False)
        groups = {_name(low, high, kind, known): values.between(low, high) for low, high in ranges}
    masks = pd.DataFrame(groups | {BLANK: values.isna()}, index=values.index)
    fewest = min(FEWEST_ROWS, 1 + len(masks) // 20)
    return masks.loc[:, masks.sum().between(fewest, len(masks) - 1)]


def _name(low: object, high: object, kind: str, known: pd.Series) -> str:
    """A range of values, as the user would write it."""

    def write(value: Any) -> str:
        if kind == "date":
            return f"{value:%Y-%m-%d %H:%M}" if np.ptp(known).days < BARS else f"{value:%Y-%m-%d}"
        if kind in ("time", "duration"):
            hours, minutes = divmod(round(60 * value), 60)
            return f"{hours}:{minutes:02}"
        if kind == "yes/no":
            return "yes" if value else "no"
        return f"{100 * value:.6g}%" if kind == "percent" else f"{value:.7g}"

    return write(low) if low == high else f"{write(low)} to {write(high)}"


def _most_telling(groups: pd.DataFrame, signs: pd.Series, kind: str) -> pd.DataFrame:
    """All the ranges of an amount; or else the few groups that stand out most, highest first."""
    if kind not in UNORDERED:
        return groups
    strongest = signs.abs().nlargest(BARS).index
    return groups[signs[strongest].sort_values(ascending=False).index]
