"""Which columns drive the scores, and which moved between the files, in the columns' own units."""

from typing import Any

import numpy as np
import pandas as pd

from puc_lib._common.cells import quote
from puc_lib._common.sampling import stream, subsample
from puc_lib._practice.shift.measure import Shift
from puc_lib.tables._fitting import Fits
from puc_lib.tables._listing import Listing
from puc_lib.tables._problem import Problem

BARS = 5  # groups of values shown for one column
SAMPLE_ROWS = 5000  # enough to place the groups, and to give their shares within a point or two
WHAT_IF_ROWS, WHAT_IF_COLUMNS = 200, 20  # so that explaining the model costs less than fitting it
FEWEST_ROWS = 5  # a smaller group shows only noise, but must do in a very short table
COMMONEST = 40  # categories or words of one column that are considered
UNORDERED = ("category", "text", "calendar", "yes/no")
BLANK = "(blank)"
SEASONS = ("January to March", "April to June", "July to September", "October to December")
MOVED = 0.1  # a smaller Kolmogorov-Smirnov distance is hard to see in a figure
NEW = 0.5  # with this share of unseen values, one column is enough to get the estimates withheld
# A value is named if it carries this much of the hits, and is this rare in the training file.
MUCH, RARE = 0.15, 0.03


def effects(problem: Problem, listing: Listing, fits: Fits, seed: int) -> pd.DataFrame:
    """The mean chance of the listed rows if one column were changed and the others kept.

    There is a row for each column and group of values. A column's ``importance`` is how far such a
    change moves a row's chance on average, and the most important column is first.
    """
    rng = stream(seed, "effects")
    rows = subsample(np.sort(listing.order), SAMPLE_ROWS, rng)
    frame, X = problem.frame_scored.iloc[rows], problem.X_scored.iloc[rows]
    sources, actual = np.asarray(problem.encoder.sources_), listing.chances[rows]
    # A changed row gets the chance of a listed row with the same margin.
    rising = fits.margins[listing.order[::-1]], np.sort(listing.chances[listing.order])
    groups = {name: _groups(frame[name], problem.kinds[name]) for name in dict.fromkeys(sources)}
    groups = {name: masks for name, masks in groups.items() if not masks.empty}
    signs = {name: (actual - actual.mean()) @ g / np.sqrt(g.sum()) for name, g in groups.items()}
    base, found = subsample(X.to_numpy(), WHAT_IF_ROWS, rng), []
    leads = pd.Series({name: sign.abs().max() for name, sign in signs.items()}, dtype=float)
    for name in leads.nlargest(WHAT_IF_COLUMNS).index:
        shown = _most_telling(groups[name], signs[name], problem.kinds[name])
        donors = np.concatenate([rng.choice(np.flatnonzero(shown[g]), len(base)) for g in shown])
        changed = np.tile(base, (shown.shape[1], 1))
        changed[:, sources == name] = X.to_numpy()[np.ix_(donors, sources == name)]
        margins = fits.model.decision_function(pd.DataFrame(changed, columns=X.columns))
        chances = np.interp(margins, *rising).reshape(-1, len(base))
        shares = shown.sum() / shown.sum().sum()
        importance = shares @ np.abs(chances - shares.to_numpy() @ chances).mean(axis=1)
        bars = pd.Series(chances.mean(axis=1), shown.columns)
        bars = bars.sort_values(ascending=False) if problem.kinds[name] in UNORDERED else bars
        found += [(name, *bar, importance) for bar in bars.items()]
    table = pd.DataFrame(found, columns=["column", "values", "chance", "importance"])
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def moves(problem: Problem, population: np.ndarray, shift: Shift, seed: int) -> pd.DataFrame:
    """The share of each file in each group of values, for the columns that moved, most first."""
    rng, found = stream(seed, "moves"), []
    old = problem.frame.iloc[subsample(np.flatnonzero(population), SAMPLE_ROWS, rng)]
    new = problem.frame_scored
    new = new.iloc[subsample(np.arange(len(new)), SAMPLE_ROWS, rng)]
    by_column = pd.Series(shift.distances).groupby(list(problem.encoder.sources_)).max()
    for name in by_column[(by_column > MOVED) & shift.detected].nlargest(WHAT_IF_COLUMNS).index:
        groups = _groups(pd.concat([old[name], new[name]], ignore_index=True), problem.kinds[name])
        before, after = groups[: len(old)].mean(), groups[len(old) :].mean()
        shown = _most_telling(groups, after - before, problem.kinds[name])
        found += [(name, values, before[values], after[values]) for values in shown]
    return pd.DataFrame(found, columns=["column", "values", "train", "target"])


def new_columns(problem: Problem) -> list[str]:
    """The columns in which most target rows have a value unlike any in the training rows."""
    found, target = [], problem.frame_scored
    for name in dict.fromkeys(problem.encoder.sources_):
        old, new, kind = problem.frame[name].dropna(), target[name], problem.kinds[name]
        if kind == "category":  # some new values are to be expected: as many as were seen once
            share = np.mean(new.notna() & ~new.isin(old)) - np.mean(~old.duplicated(keep=False))
        elif kind in ("text", "calendar"):
            continue
        else:
            share = np.mean((new < old.min()) | (new > old.max()))
        found += [name] if share > NEW else []
    return found


def rare_value(problem: Problem, chances: np.ndarray) -> tuple[str, str, float, float] | None:
    """The rare category with most of a target's hits: its column, their share, and its own."""
    found = []
    for name in (name for name, kind in problem.kinds.items() if kind in ("category", "yes/no")):
        carried = pd.Series(chances / chances.sum()).groupby(problem.frame_scored[name]).sum()
        for value, share in carried[carried > MUCH].items():
            word = value if problem.kinds[name] == "category" else "yes" if value else "no"
            own = np.mean(problem.frame[name] == value)
            found.append((quote(str(word)), quote(name), share, own))
    return max((row for row in found if row[3] < RARE), key=lambda row: row[2], default=None)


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
        groups |= {"weekday": values.dt.weekday < 5, "weekend": values.dt.weekday >= 5}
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
            return "{}:{:02}".format(*divmod(round(60 * value), 60))
        if kind == "yes/no":
            return "yes" if value else "no"
        return f"{100 * value:.6g}%" if kind == "percent" else f"{value:.7g}"

    return write(low) if low == high else f"{write(low)} to {write(high)}"


def _most_telling(groups: pd.DataFrame, signs: pd.Series, kind: str) -> pd.DataFrame:
    """All the ranges of an amount; or else the few groups that stand out most, highest first."""
    if kind not in UNORDERED:
        return groups
    return groups[signs[signs.abs().nlargest(BARS).index].sort_values(ascending=False).index]
