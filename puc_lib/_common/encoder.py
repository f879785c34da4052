"""Turn the columns of a data frame into features on one scale. No label is used."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.validation import check_is_fitted

from puc_lib._common import columns
from puc_lib._common.cells import MISSING, TEXT, fold, quote
from puc_lib._common.inputs import as_table, check_choice, match_columns, warn

Features = Iterator[tuple[str, Any]]  # what to add to the column's name, and a value for each row

KINDS = ("number", "date", "calendar", "category", "text")
FEWEST_ROWS = 5  # for a category, word or gap to get a feature; fewer would only name their rows
MOST_COMMON = 50  # categories or words with a feature each, which bounds the width of the result
TOPICS = 30  # that stand for a larger vocabulary; few, since labelled positives are scarce
MOST_TEXTS = 20_000  # to learn topics from, which bounds the time of a fit
UNUSED = (
    "The columns {} give no feature: each is constant, or has no value or word in {} rows. If one "
    "holds amounts or dates, convert it with pandas.to_numeric or pandas.to_datetime."
)

# Where a script has no spaces, each character is a word. Other words end at a space or
# punctuation: \w would also cut at the vowel signs of Hindi.
_PUNCTUATION = r"!-/:-@\[-`{-~" + "\xa1-\xbf\u060c\u0964\u2000-\u206f\u3000-\u303f\uff01-\uff0f"
_WORD = rf"[{columns.UNSPACED}]|[^\s{_PUNCTUATION}{columns.UNSPACED}]+"


class ColumnWarning(UserWarning):
    """Some of a column, or all of it, could not be used."""


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a raw data frame as finite floats, for linear models and trees alike.

    ``fit`` learns each column from the training table and ``transform`` only applies what was
    learnt, so a row's features never depend on the other rows. Nothing is random.

    - A **number**, boolean, duration or time of day gets unit variance, with far tails drawn in.
      A gap becomes the median.
    - A **date** gives the date itself, and the weekend, season and time of day where the training
      table covers them. A **calendar** column gives those cycles without the date itself.
    - A **category** gives a feature for each of its 50 commonest values. If it has more, one
      further feature says how common the value is. An unseen value counts as a rare one.
    - A **text** in any script gives a feature for each word or, beyond 50 words, 30 topics: the
      leading singular vectors of its TF-IDF matrix.

    A column with gaps also gets a feature that marks them. A category, word or gap needs five rows
    to count, and a feature that is constant in training is left out. A column that gives no
    feature at all is named in a warning.

    Parameters
    ----------
    kinds : dict, optional
        For some columns, one of "number", "date", "calendar", "category" and "text". The others go
        by their dtype. Strings are read as the cells of a file are, so ``"25/03/2004"`` is a date,
        ``"1,234.5"`` a number, ``"01001"`` a category and ``"n/a"`` a gap.

    Attributes
    ----------
    kinds_ : dict
        The kind of each column.
    sources_ : array
        The column that each feature comes from.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib.tables import TableEncoder
    >>> table = pd.DataFrame({"age": [30, 40, 50, None] * 5, "city": ["Hull", "York"] * 10})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age is missing', 'city = Hull', 'city = York']
    >>> encoder.transform(pd.DataFrame({"age": [40], "city": ["Leeds"]})).tolist()
    [[0.0, 0.0, 0.0, 0.0]]
    """

    def __init__(self, kinds: Mapping[Any, str] | None = None) -> None:
        self.kinds = kinds

    def fit(self, X: Any, y: Any = None) -> "TableEncoder":
        """Learn the columns of ``X``. ``y`` is not used."""
        frame, stated = _as_frame(X), dict(self.kinds or {})
        for column, kind in stated.items():
            if column not in frame.columns:
                raise ValueError(f"kinds names the column {column!r}, which X does not have.")
            check_choice(f"The kind of {column!r}", kind, KINDS)
        self._readers = {name: _Reader(values, stated.get(name)) for name, values in frame.items()}
        self.kinds_ = {name: reader.kind for name, reader in self._readers.items()}
        typed = {name: read(frame[name]) for name, read in self._readers.items()}
        self.n_features_in_ = frame.shape[1]
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(object)
        self._coders = {name: _coder(typed[name], kind) for name, kind in self.kinds_.items()}
        self._features = [
            (name, suffix)
            for name, coder in self._coders.items()
            for suffix, x in coder(typed[name])
            if np.ptp(np.asarray(x, float)) > 0
            and (suffix != " is missing" or x.sum() >= FEWEST_ROWS)
        ]
        self.sources_ = pd.Series([name for name, _ in self._features], dtype=object).to_numpy()
        if unused := frame.columns.difference(self.sources_, sort=False).tolist():
            warn(UNUSED.format(unused, FEWEST_ROWS), ColumnWarning)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features of each row of ``X``, whose columns may come in any order."""
        check_is_fitted(self)
        frame = _as_frame(match_columns(as_table(X), list(self.kinds_), "X"))
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {frame.shape[1]} columns, but fit saw {self.n_features_in_}.")
        positions = {feature: j for j, feature in enumerate(self._features)}
        matrix = np.empty((len(frame), len(positions)), order="F")
        for (name, coder), (_, values) in zip(self._coders.items(), frame.items(), strict=True):
            for suffix, x in coder(self._readers[name](values)):
                if (name, suffix) in positions:
                    matrix[:, positions[name, suffix]] = x
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each feature, which starts with that of its column."""
        check_is_fitted(self)
        given = self.kinds_ if input_features is None else input_features
        names = dict(zip(self.kinds_, given, strict=True))
        return np.array([f"{names[name]}{suffix}" for name, suffix in self._features], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    X = as_table(X)
    if np.ndim(X) != 2 or 0 in np.shape(X):
        raise ValueError(f"X must be a table with rows and columns, but has shape {np.shape(X)}.")
    frame = pd.DataFrame(X, columns=getattr(X, "columns", None))
    if frame.columns.has_duplicates:
        raise ValueError(f"X has two columns {frame.columns[frame.columns.duplicated()][0]!r}.")
    return frame


class _Reader:
    """Reads strings as numbers or dates, in the way and the unit of the training column."""

    def __init__(self, values: pd.Series, stated: str | None) -> None:
        self.kind = stated or _kind_of_dtype(values) or columns.guess_kind(_cells(values))
        self.unit, self.ways = "", set[str]()
        if self._must_read(values):
            self.unit = columns.unit_of(cells := _cells(values))
            self.ways = columns.proved(columns.read_cells(cells, self.kind, self.unit))

    def _must_read(self, values: pd.Series) -> bool:
        wanted = "date" if self.kind == "calendar" else self.kind
        return wanted not in ("category", "text", _kind_of_dtype(values))

    def __call__(self, values: pd.Series) -> pd.Series:
        if not self._must_read(values):
            return values
        cells = _cells(values)
        read = columns.read_cells(cells, self.kind, self.unit)
        x, unsure = columns.settle(read, self.ways), cells[columns.doubtful(read)]
        _warn(values.name, cells.drop(x.index), "cannot be read, and count as missing")
        if len(self.ways) != 1:  # as in a comma-separated file, 1.234 raises no doubt
            fault = "have two readings, and were read with a decimal point, or the day first"
            _warn(values.name, unsure[~unsure.str.fullmatch(r"[^,/]*\d\.\d{3}\D*")], fault)
        x = x if self.kind == "number" else columns.moments(x).dt.tz_localize("UTC")
        return x.reindex(range(len(values)))


def _warn(name: Any, cells: pd.Series, fault: str) -> None:
    if len(cells):
        some = f"Some cells of column {name!r}, such as {quote(cells.iloc[0])},"
        warn(f"{some} {fault}.", ColumnWarning)


def _kind_of_dtype(values: pd.Series) -> str | None:
    """None for strings, and for a mixture of types."""
    held = pd.api.types.infer_dtype(values)
    if held in ("datetime64", "datetime", "date", "period"):
        return "date"
    if values.dtype.kind in "biufm" or re.search("^(bool|time|float|int|dec)|float$", held):
        return "number"
    return "category" if held == "categorical" else None


def _coder(values: pd.Series, kind: str) -> Any:
    if kind in ("date", "calendar"):
        return _Dates(values, trend=kind == "date")
    return {"number": _Numbers, "category": _Categories, "text": _Texts}[kind](values)


def _numbers(values: pd.Series) -> np.ndarray:
    """Floats, with durations and times in hours, and NaN for anything else."""
    if pd.api.types.infer_dtype(values) in ("timedelta64", "timedelta", "time"):
        spans = values if values.dtype.kind == "m" else values.astype(str)
        values = pd.to_timedelta(spans, errors="coerce") / pd.Timedelta(hours=1)
    elif values.dtype.kind not in "biuf":
        values = pd.to_numeric(values.astype(object), errors="coerce")
    x = values.to_numpy(float, na_value=np.nan)
    return np.where(np.abs(x) < 1e100, x, np.nan)


def _strings(values: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's place among the distinct cells, and their spellings by their folded forms.

    A gap is "", and 2.0 is "2".
    """
    if values.dtype == object:  # may hold lists, which cannot be hashed
        values = values.map(str, na_action="ignore")
    codes, distinct = pd.factorize(values)
    written = [re.sub(r"^(-?\d+)\.0$", r"\1", str(value).strip()) for value in [*distinct, ""]]
    folded = pd.Index(["" if cell in MISSING else cell for cell in map(fold, written)], object)
    return folded.factorize()[0][codes], pd.Series(written, folded)[~folded.duplicated()]


def _cells(values: pd.Series) -> pd.Series:
    codes, distinct = _strings(values)
    return pd.Series(pd.array(distinct.index, TEXT)[codes]).loc[lambda cells: cells != ""]


class _Numbers:
    """arcsinh about the median: linear in the bulk, so that one slip cannot set the scale."""

    def __init__(self, values: pd.Series) -> None:
        x = pd.Series(_numbers(values))
        self.median = x.median() if x.notna().any() else 0.0
        distances = (x - self.median).abs().loc[lambda d: d > 0]
        self.width = 4 * max(distances.median(), 1e-100) if len(distances) else 1.0
        squashed = self._squash(x.to_numpy())
        if x.nunique() <= 2:  # 0 and 1, like a category
            self.origin, self.scale = squashed.min(), np.ptp(squashed) or 1.0
        else:
            self.origin, self.scale = squashed.mean(), squashed.std()

    def _squash(self, x: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.arcsinh((x - self.median) / self.width))

    def __call__(self, values: pd.Series) -> Features:
        x = _numbers(values)
        yield "", ((self._squash(x) - self.origin) / self.scale).round(9) + 0.0
        yield " is missing", np.isnan(x)


class _Dates:
    """The date itself, and its place in each cycle that the training table covers."""

    def __init__(self, values: pd.Series, trend: bool) -> None:
        self.zone = values.dt.tz if values.dtype.kind == "M" else None
        days = self._days(values)
        self.trend = _Numbers(days) if trend else None
        span = days.max() - days.min()
        self.weekly = span >= 7
        covered = {("season", 365.25): span >= 350, ("time of day", 1): (days % 1).nunique() > 1}
        self.cycles = [cycle for cycle in covered if covered[cycle]]

    def _days(self, values: pd.Series) -> pd.Series:
        """Days since a Saturday, by the clocks of the training table's time zone."""
        if values.dtype.kind != "M":
            values = pd.to_datetime(values.astype(str), errors="coerce", format="ISO8601", utc=True)
        if values.dt.tz is not None:
            values = values.dt.tz_convert(self.zone or "UTC").dt.tz_localize(None)
        seconds = values.to_numpy("datetime64[s]", na_value=np.datetime64("NaT", "s"))
        return pd.Series((seconds - np.datetime64("2000-01-01")) / np.timedelta64(1, "D"))

    def __call__(self, values: pd.Series) -> Features:
        days = self._days(values)
        yield from self.trend(days) if self.trend else [(" is missing", days.isna())]
        if self.weekly:
            yield " at a weekend", days // 1 % 7 < 2
        for cycle, period in self.cycles:
            angle = 2 * np.pi * (days % period) / period
            yield f", {cycle} (sine)", (np.sin(angle) / 2).fillna(0.0).round(9)
            yield f", {cycle} (cosine)", (np.cos(angle) / 2).fillna(0.0).round(9)


class _Categories:
    def __init__(self, values: pd.Series) -> None:
        codes, distinct = _strings(values)
        counts = pd.Series(np.bincount(codes, minlength=len(distinct)), distinct.index).drop("")
        counts = counts[counts >= FEWEST_ROWS].sort_index()
        self.counts = counts.sort_values(ascending=False, kind="stable")
        self.names = distinct[self.counts.index[:MOST_COMMON]].tolist()

    def __call__(self, values: pd.Series) -> Features:
        codes, distinct = _strings(values)
        places = self.counts.index.get_indexer(distinct.index)[codes]
        for place, category in enumerate(self.names):
            yield f" = {category}", places == place
        if len(self.counts) > MOST_COMMON:
            counts = np.append(self.counts, 1)[places]  # a rare or unseen value has place -1
            yield ", how common", np.log(counts) / np.log(self.counts.iloc[0])
        yield " is missing", (distinct.index == "")[codes]


class _Texts:
    def __init__(self, values: pd.Series) -> None:
        codes, distinct = _strings(columns.thinned(values, MOST_TEXTS))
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
        codes, distinct = _strings(values)
        if self.names:
            weights = self.words.transform(distinct.index)
            table = (weights > 0).toarray() / 2 if self.topics is None else weights @ self.topics
            for name, x in zip(self.names, table.T, strict=True):
                yield name, x.round(9)[codes]
        yield " is missing", (distinct.index == "")[codes]
