"""The features of one column. Each class learns from a training column, and is then called."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from puc_lib._common import columns
from puc_lib._common.cells import MISSING, fold
from puc_lib._common.columns import as_days, as_floats

Features = Iterator[tuple[str, Any]]  # what to add to the column's name, and a value for each row

FEWEST_ROWS = 5  # for a category, word or gap to get a feature; fewer would only name their rows
MOST_COMMON = 50  # categories or words with a feature each, which bounds the width of the result
TOPICS = 30  # that stand for a larger vocabulary; few, since labelled positives are scarce
MOST_TEXTS = 20_000  # to learn topics from, which bounds the time of a fit
# A row's rate of marks comes from the training rows of the other folds. With more folds than this,
# trees that know the value from other columns can work out a held-out row's mark from the rates.
FOLDS = 3
RATE_STEP = 0.25  # an exact rate would tell a model which value and which fold a row has
BEYOND_CHANCE = 3  # standard errors by which rates must go with the marks
GAP = " is missing"

# Where a script has no spaces, each character is a word. Other words end at a space or
# punctuation: \w would also cut at the vowel signs of Hindi.
_PUNCTUATION = r"!-/:-@\[-`{-~" + "\xa1-\xbf\u060c\u0964\u2000-\u206f\u3000-\u303f\uff01-\uff0f"
_WORD = rf"[{columns.UNSPACED}]|[^\s{_PUNCTUATION}{columns.UNSPACED}]+"


def as_strings(values: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's place among the distinct cells, and their spellings by their folded forms.

    A gap is "", and 2.0 is "2".
    """
    if values.dtype == object:  # may hold lists, which cannot be hashed
        values = values.map(str, na_action="ignore")
    codes, distinct = pd.factorize(values)
    written = [re.sub(r"^(-?\d+)\.0$", r"\1", str(value).strip()) for value in [*distinct, ""]]
    folded = pd.Index(["" if cell in MISSING else cell for cell in map(fold, written)], object)
    return folded.factorize()[0][codes], pd.Series(written, folded)[~folded.duplicated()]


class Numbers:
    """The arcsinh about the median. It is linear in the bulk, and one slip cannot set its scale."""

    def __init__(self, values: pd.Series) -> None:
        x = pd.Series(as_floats(values))
        self.median = x.median() if x.notna().any() else 0.0
        distances = (x - self.median).abs().loc[lambda d: d > 0]
        self.width = 4 * max(distances.median(), 1e-100) if len(distances) else 1.0
        squashed = self._squash(x.to_numpy())
        if x.nunique() <= 2:  # they become 0 and 1, like a category
            self.origin = squashed.min()
            self.scale = np.ptp(squashed) or 1.0
        else:
            self.origin = squashed.mean()
            self.scale = squashed.std()

    def _squash(self, x: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.arcsinh((x - self.median) / self.width))

    def __call__(self, values: pd.Series) -> Features:
        x = as_floats(values)
        yield "", ((self._squash(x) - self.origin) / self.scale).round(9) + 0.0
        yield GAP, np.isnan(x)


class Dates:
    """The date itself, and its place in each cycle that the training table covers."""

    def __init__(self, values: pd.Series, trend: bool, season: bool) -> None:
        self.zone = values.dt.tz if values.dtype.kind == "M" else None
        days = as_days(values, self.zone)
        self.trend = Numbers(days) if trend else None
        span = days.max() - days.min()
        self.weekly = span >= 7
        self.cycles = {}
        if season and span >= 350:
            self.cycles["season"] = 365.25
        if (days % 1).nunique() > 1:
            self.cycles["time of day"] = 1

    def __call__(self, values: pd.Series) -> Features:
        days = as_days(values, self.zone)
        if self.trend:
            yield from self.trend(days)
        else:
            yield GAP, days.isna()
        if self.weekly:
            yield " at a weekend", days // 1 % 7 < 2
        for cycle, period in self.cycles.items():
            angle = 2 * np.pi * (days % period) / period
            yield f", {cycle} (sine)", (np.sin(angle) / 2).fillna(0.0).round(9)
            yield f", {cycle} (cosine)", (np.cos(angle) / 2).fillna(0.0).round(9)


class Categories:
    """A feature for each common value and, if the values are many, one for how common each is."""

    def __init__(self, values: pd.Series, has_marks: bool) -> None:
        codes, distinct = as_strings(values)
        counts = pd.Series(np.bincount(codes, minlength=len(distinct)), distinct.index).drop("")
        self.counts = counts.sort_index().sort_values(ascending=False, kind="stable")
        self.is_rated = has_marks and np.sum(counts > 1) > MOST_COMMON
        # Beside a rate, features of rare values would let a model work out the marks behind it.
        fewest = len(values) / MOST_COMMON if self.is_rated else FEWEST_ROWS
        self.names = distinct[self.counts[self.counts >= fewest].index[:MOST_COMMON]].tolist()

    def places(self, values: pd.Series) -> np.ndarray:
        """Each row's place among the training values, commonest first. An unseen one has -1."""
        codes, distinct = as_strings(values)
        return self.counts.index.get_indexer(distinct.index)[codes]

    def __call__(self, values: pd.Series) -> Features:
        places = self.places(values)
        for place, category in enumerate(self.names):
            yield f" = {category}", places == place
        if not self.is_rated and np.sum(self.counts >= FEWEST_ROWS) > MOST_COMMON:
            counts = np.append(self.counts.where(self.counts >= FEWEST_ROWS, 1), 1)
            yield ", how common", np.log(counts[places]) / np.log(counts[0])
        codes, distinct = as_strings(values)
        yield GAP, (distinct.index == "")[codes]


def held_out_rates(places: np.ndarray, marks: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each value and fold, the log of its marks over those expected, in the other folds.

    One is added to both, which draws a rare value towards zero. The last row is for unseen values.
    All are zero if they foretell the marks no better than chance would.
    """
    sums = np.zeros((2, places.max() + 2, FOLDS))
    np.add.at(sums[0], (places, folds), marks)
    np.add.at(sums[1], (places, folds), marks.mean())
    sums[:, -1] = 0
    found, expected = sums.sum(axis=2, keepdims=True) - sums
    rates = np.log((found + 1) / (expected + 1))
    agreement = (rates[places, folds] - rates[places, folds].mean()) * (marks - marks.mean())
    # The rows of one value and fold share their luck, so each such cell counts once.
    cells = np.bincount((places + 1) * FOLDS + folds, agreement)
    if cells.sum() <= BEYOND_CHANCE * np.linalg.norm(cells):
        return np.zeros_like(rates)
    return (rates / RATE_STEP).round() * RATE_STEP


class Texts:
    """A feature for each word or, if there are many words, for each topic."""

    def __init__(self, values: pd.Series) -> None:
        codes, distinct = as_strings(columns.thinned(values, MOST_TEXTS))
        self.words = TfidfVectorizer(token_pattern=_WORD, min_df=FEWEST_ROWS, sublinear_tf=True)
        self.names: list[str] = []
        self.topics = None
        try:
            weights = self.words.fit_transform(distinct.index[codes])
        except ValueError:  # no word is in enough rows
            return
        vocabulary = self.words.get_feature_names_out()
        self.names = [f" has {word!r}" for word in vocabulary]
        if len(vocabulary) > MOST_COMMON:
            axes = TruncatedSVD(min(TOPICS, len(codes)), random_state=0).fit(weights).components_
            # Together the topics vary as much as one number does.
            self.topics = axes.T / (np.sqrt((weights @ axes.T).var(axis=0).sum()) or 1.0)
            self.names = [
                f", topic {k + 1} ({', '.join(vocabulary[np.argsort(-axis)[:3]])})"
                for k, axis in enumerate(axes)
            ]

    def __call__(self, values: pd.Series) -> Features:
        codes, distinct = as_strings(values)
        if self.names:
            weights = self.words.transform(distinct.index)
            table = (weights > 0).toarray() / 2 if self.topics is None else weights @ self.topics
            for name, x in zip(self.names, table.T, strict=True):
                yield name, x.round(9)[codes]
        yield GAP, (distinct.index == "")[codes]
