"""Turn the columns of a data frame into features on one scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from puc_lib._common import coders, columns, copies
from puc_lib._common.cells import TEXT, quote
from puc_lib._common.coders import FEWEST_ROWS, FOLDS, GAP
from puc_lib._common.inputs import as_table, check_choice, match_columns, read_groups, warn

KINDS = ("number", "date", "calendar", "category", "text")
RATE = ", rate of marks"
OVERDUE = 10  # marks that the newest rows should have had: by chance, none has odds of 1 in 1,000
UNUSED = (
    "The columns {} give no feature: each is constant, or has no value or word in {} rows. If one "
    "holds amounts or dates, convert it with pandas.to_numeric or pandas.to_datetime."
)


class ColumnWarning(UserWarning):
    """Some of a column, or all of it, could not be used."""


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a raw data frame as finite floats, for linear models and trees alike.

    ``fit`` learns each column from the training table and ``transform`` only applies what was
    learnt, so a row's features never depend on the other new rows. Nothing is random.

    - A **number**, boolean, duration or time of day gets unit variance, with far tails drawn in.
      A gap becomes the median. So does a well-known code for no data, such as -9999, that lies far
      from the other values.
    - A **date** gives the date itself, and the weekend, season and time of day where the training
      table covers them. A **calendar** column gives those cycles without the date itself.
    - A **category** gives a feature for each of its 50 commonest values. If it has more, one
      further feature says how common the value is. An unseen value counts as a rare one.
    - A **text** in any script gives a feature for each word or, beyond 50 words, 30 topics: the
      leading singular vectors of its TF-IDF matrix.

    A column with gaps also gets a feature that marks them. A category, word or gap needs five rows
    to count, and a feature that is constant in training is left out. A column that gives no
    feature at all is named in a warning.

    Given ``y``, with 1 for a labelled positive and 0 for any other row, two things change.

    - A category with more than 50 recurring values gives each value's rate of marks. Only a value
      with a fiftieth of the rows keeps a feature of its own. Each row, old or new, falls in one of
      three folds by its content, and its rate comes from the training rows of the other two.
      ``fit_transform`` also keeps a group or a set of near copies in one fold, so that no row's
      rate knows its own mark. Rates that foretell the marks no better than chance are all zero.
    - If the newest rows have no marks at all, a date gives only the weekend and the time of day.
      Such rows are not marked *yet*, and a trend would rank them last.

    Parameters
    ----------
    kinds : dict, optional
        For some columns, one of "number", "date", "calendar", "category" and "text". The others go
        by their dtype. Strings are read as the cells of a file are, so ``"25/03/2004"`` is a date,
        ``"1,234.5"`` a number, ``"01001"`` a category and ``"n/a"`` a gap. A stated number keeps
        its codes for no data as amounts, and a stated date keeps its trend.

    Attributes
    ----------
    kinds_ : dict
        The kind of each column.
    sources_ : array
        The column that each feature comes from.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib import TableEncoder
    >>> table = pd.DataFrame({"age": [30, 40, 50, None] * 5, "city": ["Hull", "York"] * 10})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age is missing', 'city = Hull', 'city = York']
    >>> encoder.transform(pd.DataFrame({"age": [40], "city": ["Leeds"]})).tolist()
    [[0.0, 0.0, 0.0, 0.0]]
    """

    def __init__(self, kinds: Mapping[Any, str] | None = None) -> None:
        self.kinds = kinds

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "TableEncoder":
        """Learn the columns of ``X``. The arguments are those of ``fit_transform``."""
        self.fit_transform(X, y, groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Learn the columns of ``X``, and give its features.

        ``y`` is used if it has two values, of which the greater is the mark. The marks of rows in
        one of the ``groups`` never enter each other's features.
        """
        frame = _as_frame(X)
        self.n_features_in_ = frame.shape[1]
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = frame.columns.to_numpy(object)
        stated = dict(self.kinds or {})
        for column, kind in stated.items():
            if column not in frame.columns:
                raise ValueError(f"kinds names the column {column!r}, which X does not have.")
            check_choice(f"The kind of {column!r}", kind, KINDS)
        marks = _marks(y, frame)
        self._columns = {name: _Column(x, stated.get(name), marks) for name, x in frame.items()}
        self.kinds_ = {name: column.kind for name, column in self._columns.items()}

        features = {}
        for name, column in self._columns.items():
            for suffix, x in column.features(frame[name]):
                if np.ptp(np.asarray(x, float)) > 0 and (suffix != GAP or x.sum() >= FEWEST_ROWS):
                    features[name, suffix] = x
        self._features = list(features)
        matrix = _as_matrix(list(features.values()), len(frame))

        self._rates = {}
        places = self._places(frame)
        if places:
            folds = _training_folds(matrix, list(places.values()), marks, groups)
            for name in places:
                self._rates[name] = coders.held_out_rates(places[name], marks, folds)
                self._features.append((name, RATE))
            matrix = self._with_rates(matrix, places, folds)

        self.sources_ = pd.Series([name for name, _ in self._features], dtype=object).to_numpy()
        unused = frame.columns.difference(self.sources_, sort=False).tolist()
        if unused:
            warn(UNUSED.format(unused, FEWEST_ROWS), ColumnWarning)
        return matrix

    def transform(self, X: Any) -> np.ndarray:
        """The features of each row of ``X``, whose columns may come in any order."""
        check_is_fitted(self)
        frame = _as_frame(match_columns(as_table(X), list(self.kinds_), "X"))
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but TableEncoder is expecting "
                f"{self.n_features_in_} features as input."
            )
        frame = frame.set_axis(list(self.kinds_), axis=1)
        learnt = set(self._features)
        features = []
        for name, column in self._columns.items():
            features += [
                x for suffix, x in column.features(frame[name]) if (name, suffix) in learnt
            ]
        matrix = _as_matrix(features, len(frame))
        places = self._places(frame)
        if not places:
            return matrix
        keys = copies.hashes(np.column_stack([matrix, *places.values()]))
        return self._with_rates(matrix, places, keys % FOLDS)

    def _places(self, frame: pd.DataFrame) -> dict[Any, np.ndarray]:
        """For each category that gets a rate, each row's place among its training values."""
        return {
            name: column.coder.places(frame[name])
            for name, column in self._columns.items()
            if column.kind == "category" and column.coder.is_rated
        }

    def _with_rates(self, matrix: np.ndarray, places: dict, folds: np.ndarray) -> np.ndarray:
        rates = [self._rates[name][places[name], folds] for name in places]
        return np.column_stack([matrix, *rates])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each feature, which starts with that of its column. No two are the same."""
        check_is_fitted(self)
        given = self.kinds_ if input_features is None else input_features
        titles = dict(zip(self.kinds_, given, strict=True))
        names: dict[str, None] = {}
        for column, suffix in self._features:
            name = f"{titles[column]}{suffix}"
            while name in names or (suffix and name in self.kinds_):
                name += "'"
            names[name] = None
        return np.array(list(names), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.categorical = True
        return tags


def _as_frame(X: Any) -> pd.DataFrame:
    X = as_table(X)
    if not isinstance(X, pd.DataFrame):
        dtype = object if isinstance(X, list) else None  # NumPy would turn numbers into strings
        X = pd.DataFrame(check_array(X, dtype=dtype, ensure_all_finite=False))
    if X.empty:
        raise ValueError(f"X must be a table with rows and columns, but has shape {X.shape}.")
    if X.columns.has_duplicates:
        raise ValueError(f"X has two columns {X.columns[X.columns.duplicated()][0]!r}.")
    return X


def _as_matrix(features: list[Any], n_rows: int) -> np.ndarray:
    return np.array(features, float).reshape(-1, n_rows).T


def _marks(y: Any, frame: pd.DataFrame) -> Any:
    """Which rows have the greater of the two values of ``y``. Any other ``y`` gives None."""
    codes, values = pd.factorize(np.asarray(y).ravel(), sort=True)
    if len(values) != 2:
        return None
    check_consistent_length(frame, codes)
    return codes == 1


def _training_folds(matrix: np.ndarray, places: list, marks: np.ndarray, groups: Any) -> np.ndarray:
    """Each row's fold, which goes by its content and is shared with its group and its copies."""
    keys = copies.hashes(np.column_stack([matrix, *places]))
    _, first, value = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) < FOLDS * max(map(np.max, places)):
        # The other columns barely vary, so the rows of one value would all fall in a few folds.
        order = np.lexsort([marks, keys])
        keys[order] = np.random.default_rng(0).integers(2**63, size=len(keys))
    labelled = np.bincount(value, marks)
    unlabelled = np.bincount(value, ~marks)
    groups = np.arange(len(keys)) if groups is None else read_groups(groups, marks)
    rows = np.column_stack([matrix[first], np.zeros(len(first))])  # there may be no other feature
    groups = copies.join_copies(rows, value, labelled, unlabelled, groups, seed=0)
    return (pd.Series(keys).groupby(groups).transform("min") % FOLDS).to_numpy(int)


class _Column:
    """One column's kind, the way and the unit in which it is written, and its coder."""

    def __init__(self, values: pd.Series, stated: str | None, marks: Any) -> None:
        self.kind = stated or columns.kind_of_dtype(values) or columns.guess_kind(_cells(values))
        self.read_as = "date" if self.kind == "calendar" else self.kind
        self.unit = ""
        self.ways: set[str] = set()
        if self._must_read(values):
            cells = _cells(values)
            self.unit = columns.unit_of(cells)
            self.ways = columns.proved(self._readings(cells, values))
        self.ordinary = None  # the range of a number's values, without the codes for no data
        values = self._typed(values)
        if self.kind == "number" and not stated:
            self.ordinary = columns.ordinary_range(columns.as_floats(values))
            values = self._typed(values)

        self.coder: Any
        if self.kind == "number":
            self.coder = coders.Numbers(values)
        elif self.kind == "category":
            self.coder = coders.Categories(values, marks is not None)
        elif self.kind == "text":
            self.coder = coders.Texts(values)
        else:
            is_seasonal = True
            if marks is not None and stated != "date" and lacks_new_marks(values, marks):
                warn(
                    f"The newest rows by column {values.name!r} have no marks, so the date itself "
                    "is not used. To use it, state its kind in TableEncoder(kinds=).",
                    ColumnWarning,
                )
                self.kind = "calendar"
                is_seasonal = False
            self.coder = coders.Dates(values, trend=self.kind == "date", season=is_seasonal)

    def features(self, values: pd.Series) -> coders.Features:
        return self.coder(self._typed(values))

    def _must_read(self, values: pd.Series) -> bool:
        return self.read_as not in ("category", "text", columns.kind_of_dtype(values))

    def _readings(self, cells: pd.Series, values: pd.Series) -> pd.DataFrame:
        stored = values.reset_index(drop=True).loc[cells.index]
        return columns.read_cells(cells, stored, self.read_as, self.unit)

    def _typed(self, values: pd.Series) -> pd.Series:
        """The column with its strings read as in training, and with gaps for codes for no data."""
        name = values.name
        if self._must_read(values):
            values = self._read(values).rename(name)
        if self.ordinary is None:
            return values
        x = pd.Series(columns.as_floats(values))
        is_code = columns.is_no_data(x.to_numpy(), self.ordinary)
        _warn(name, x[is_code].astype(str), "are codes for no data, and count as missing")
        return x.mask(is_code)

    def _read(self, values: pd.Series) -> pd.Series:
        cells = _cells(values)
        read = self._readings(cells, values)
        x = columns.settle(read, self.ways)
        _warn(values.name, cells.drop(x.index), "cannot be read, and count as missing")
        unsure = cells[columns.doubtful(read)]
        # As in a comma-separated file, 1.234 raises no doubt.
        unsure = unsure[~unsure.str.fullmatch(r"[^,/]*\d\.\d{3}\D*")]
        if len(self.ways) != 1 and len(unsure):
            raise ValueError(
                f"{quote(unsure.iloc[0])} in column {values.name!r} can be read in two ways. "
                "Convert the column with pandas.to_numeric or pandas.to_datetime."
            )
        if self.kind != "number":
            x = columns.moments(x).dt.tz_localize("UTC")
        return x.reindex(range(len(values)))


def lacks_new_marks(dates: pd.Series, marks: np.ndarray) -> bool:
    """Whether too many rows are newer than the last mark for chance to have left them unmarked.

    They are judged by the rate of the last few marks, since marks that fade out are a true trend.
    """
    days = columns.as_days(dates)
    latest = days[marks].nlargest(OVERDUE)
    is_late = days.between(latest.min(), latest.max())
    rate = np.sum(is_late & marks) / max(is_late.sum(), 1)
    return np.sum(days > latest.max()) * rate > OVERDUE


def _warn(name: Any, cells: pd.Series, fault: str) -> None:
    if len(cells):
        some = f"Some cells of column {name!r}, such as {quote(cells.iloc[0])},"
        warn(f"{some} {fault}.", ColumnWarning)


def _cells(values: pd.Series) -> pd.Series:
    codes, distinct = coders.as_strings(values)
    return pd.Series(pd.array(distinct.index, TEXT)[codes]).loc[lambda cells: cells != ""]
