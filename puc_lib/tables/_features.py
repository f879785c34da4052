"""Turn typed columns into features on one scale. No label is used."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from puc_lib.tables._columns import Column
from puc_lib.tables._values import quote

MOST_COMMON = 50  # categories, or words, of one column that get a feature of their own
FEWEST_ROWS = 5  # that such a category or word must appear in


def encode(column: Column, rows: pd.MultiIndex, notes: list[str]) -> dict[str, np.ndarray]:
    """The features of one column for ``rows``, a list of (file, line). None is constant."""
    if column.values is None:
        return {}
    values = column.values.reindex(rows)
    if column.kind == "number":
        features = {"": _scaled(values)}
    elif column.kind == "date":
        features = _date(values, column.name, notes)
    elif column.kind == "category":
        features = _categories(values)
    else:
        features = _words(values)
    if values.isna().sum() >= FEWEST_ROWS:
        features[" is missing"] = values.isna()
    arrays = {column.name + name: np.asarray(x, dtype=float) for name, x in features.items()}
    return {name: x for name, x in arrays.items() if np.ptp(x) > 0}


def _scaled(values: pd.Series) -> pd.Series:
    """Unit variance, once far tails are drawn in so that one typing slip cannot set the scale."""
    centred = values - values.median()
    if values.nunique() <= 2:
        return (values == values.max()).astype(float)
    spread = max(centred[centred != 0].abs().median(), 1e-100 * centred.abs().max())
    squashed = np.arcsinh(centred / (4 * spread)).fillna(0.0)
    return ((squashed - squashed.mean()) / squashed.std()).round(9)


def _date(days: pd.Series, name: str, notes: list[str]) -> dict[str, pd.Series]:
    """The date itself, and its place in each cycle that the source covers."""
    source, target = days.loc[0].dropna(), days.loc[1].dropna()
    features = {}
    if target.between(source.min(), source.max()).mean() >= 0.5:
        features[""] = _scaled(days)
    else:
        notes.append(
            f"Most target dates in {quote(name)} lie outside the training file's, so the date "
            "itself is not used: at most the season, the weekend and the time of day."
        )
    span = source.max() - source.min()
    if span >= 7:
        features[" at a weekend"] = days // 1 % 7 < 2  # day 0 was a Saturday
    timed = all((part % 1).nunique() > 1 for part in (source, target))
    for cycle, period, covered in (("season", 365.25, span >= 350), ("time of day", 1, timed)):
        if covered:
            angle = 2 * np.pi * (days % period) / period
            features[f", {cycle} (sine)"] = (np.sin(angle) / 2).fillna(0.0)
            features[f", {cycle} (cosine)"] = (np.cos(angle) / 2).fillna(0.0)
    return features


def _categories(values: pd.Series) -> dict[str, pd.Series]:
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common = counts[counts >= FEWEST_ROWS].index[:MOST_COMMON]
    return {f" = {category}": values == category for category in common}


def _words(values: pd.Series) -> dict[str, np.ndarray]:
    """Which common words a text has. Anything with a digit may be an id, and is passed over."""
    counter = CountVectorizer(binary=True, token_pattern=r"\b[^\W\d]{2,}\b")
    present = counter.fit_transform(values.fillna("")).tocsc()
    counts, words = np.diff(present.indptr), counter.get_feature_names_out()
    order = [k for k in np.argsort(-counts, kind="stable") if counts[k] >= FEWEST_ROWS]
    return {f" has {words[k]!r}": present[:, [k]].toarray()[:, 0] / 2 for k in order[:MOST_COMMON]}
