"""Checking what the caller passed, and saying what is wrong with it."""

import sys
import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import type_of_target

from puc_lib._common.basis import Matrix
from puc_lib._common.cells import NEGATIVE, POSITIVE, UNLABELLED, fold


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called the library, however deep in it the cause lies."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__", "").startswith("puc_lib."):
        level += 1
    warnings.warn(message, category, stacklevel=level + 1)


def check_choice(name: str, value: Any, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_share(name: str, value: Any, may_be_one: bool = False) -> float:
    if not (isinstance(value, Real) and (0 < float(value) < 1 or (may_be_one and value == 1))):
        ends = "between 0 and 1, in (0, 1]" if may_be_one else "strictly between 0 and 1, in (0, 1)"
        raise ValueError(f"{name} must be a share {ends}, but is {value!r}.")
    return float(value)


def check_prior(name: str, value: Any) -> float | None:
    """A prior as a float, or None."""
    return None if value is None else check_share(name, value)


def check_count(name: str, value: Any, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")


def draw_seed(random_state: Any) -> int:
    """The one integer that decides a fit. None never touches numpy's global generator."""
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    raise ValueError(
        f"random_state must be None, an integer from 0 up or a generator, not {random_state!r}."
    )


def as_table(X: Any) -> Any:
    """A frame of polars, pyarrow or the like as one of pandas, and masked cells as NaN."""
    if np.ma.is_masked(X):
        return X.astype(float if X.dtype.kind in "biuf" else object).filled(np.nan)
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def as_matrix(X: Any, name: str) -> Matrix:
    """Finite floats in rows and columns. Sparse input stays sparse."""
    if isinstance(X, pd.DataFrame):
        for column, values in X.select_dtypes(exclude=["number", "bool"]).items():
            try:
                values.astype(float)
            except (TypeError, ValueError):
                raise ValueError(
                    f"Column {column!r} of {name} is not numeric. Encode it with preprocessor=."
                ) from None
    matrix = check_array(
        X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, input_name=name
    )
    values = matrix.data if sparse.issparse(matrix) else matrix
    if values.size and not max(values.max(), -values.min()) < 1e100:
        if np.isnan(values).any():
            raise ValueError(
                f"{name} contains NaN or masked cells. Drop those rows, or pass an imputer as "
                "preprocessor=."
            )
        raise ValueError(f"{name} contains infinity, or a value too large to square.")
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix


def n_axes(data: Any) -> int:
    """1 for a list of documents, 2 for a table. Unlike ``numpy.ndim`` it copies nothing."""
    if isinstance(data, list | tuple):
        return 1 + (n_axes(data[0]) if data else 0)
    return len(data.shape) if hasattr(data, "shape") else np.asarray(data).ndim


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """The rows at these positions, in the same kind of table or list."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if sparse.issparse(X):
        return X.tocsr()[rows]
    by_take = isinstance(X, pd.DataFrame | pd.Series) or hasattr(X, "num_rows")  # or pyarrow
    return X.take(rows) if by_take else X[rows]


def per_row(name: str, values: Any, n_rows: int, dtype: type | None = float) -> np.ndarray:
    """An argument that has one value for each row."""
    try:
        array = np.asarray(as_table(values), dtype=dtype)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers, one for each row.") from None
    if array.shape != (n_rows,):
        raise ValueError(
            f"{name} needs one value for each of the {n_rows} rows, but has shape {array.shape}."
        )
    return array


def read_weights(values: Any, labelled: np.ndarray, name: str = "sample_weight") -> np.ndarray:
    """Weights that leave something of both kinds of row. A number serves every row."""
    if isinstance(values, Real | None):
        values = np.full(len(labelled), 1.0 if values is None else values)
    weights = per_row(name, values, len(labelled))
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative.")
    if not (weights[labelled].any() and weights[~labelled].any()):
        raise ValueError(f"{name} gives a weight of zero to every row of one class of y, or both.")
    return weights


def read_groups(groups: Any, labelled: np.ndarray) -> np.ndarray:
    """Each row's group as a number from 0 up. A row with no group is one of its own."""
    codes, names = pd.factorize(per_row("groups", groups, len(labelled), object))
    codes[codes < 0] = len(names) + np.arange(np.sum(codes < 0))
    return codes


def read_checked(checked: Any, labelled: np.ndarray) -> np.ndarray:
    """The true class of each row as 1, 0, or NaN where nobody looked."""
    given = per_row("checked", checked, len(labelled), object)
    values = per_row("checked", np.where(pd.isna(given), np.nan, given), len(labelled))
    others = np.setdiff1d(values[~np.isnan(values)], [0, 1])
    if len(others):
        raise ValueError(f"checked must hold 1, 0, or NaN where nobody looked, not {others[0]:g}.")
    if denied := np.count_nonzero(values[labelled] == 0):
        raise ValueError(
            f"checked is 0 in {denied} of the labelled rows, which are known to be positive. Put "
            "NaN, and not 0, where nobody looked. If a label has proved wrong, remove it from y."
        )
    return values


def read_propensity(propensity: Any, labelled: np.ndarray) -> np.ndarray:
    """Each row's chance of a label, were it positive."""
    chances = per_row("propensity", propensity, len(labelled))
    if not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError("propensity is a chance, so it must lie between 0 and 1 in every row.")
    if not chances[labelled].all():
        raise ValueError("propensity is 0 in a labelled row, which then could not have a label.")
    return chances


def label_chances(X: Any, n_rows: int, label_frequency: Any, propensity: Any) -> np.ndarray:
    """The chances for a simulation: ``propensity``, which may be a function of X, or a constant."""
    if propensity is None:
        return np.full(n_rows, check_share("label_frequency", label_frequency, may_be_one=True))
    given = propensity(X) if callable(propensity) else propensity
    return read_propensity(given, np.zeros(n_rows, bool))


#: The reader of each argument that has a value for every row. It takes the labels too.
PER_ROW: dict[str, Callable[[Any, np.ndarray], np.ndarray]] = {
    "sample_weight": read_weights,
    "groups": read_groups,
    "propensity": read_propensity,
    "checked": read_checked,
}


def is_raw(X: Any) -> bool:
    """Whether X is a data frame with gaps, or with columns that are not plain numbers."""
    if not isinstance(X, pd.DataFrame):
        return False
    numbers = X.select_dtypes(["number", "bool"], exclude="timedelta")
    return numbers.shape != X.shape or bool(X.isna().any(axis=None))


def match_columns(X: Any, columns: list[Any] | None, name: str) -> Any:
    """A data frame with its columns in the order seen in fit. Arrays go by position."""
    if columns is None or not hasattr(X, "columns") or list(X.columns) == columns:
        return X
    expected = set(columns)
    missing = [column for column in columns if column not in X.columns]
    unknown = [column for column in X.columns if column not in expected]
    if missing or unknown:
        raise ValueError(
            f"The columns of {name} do not match the feature names seen in fit: "
            f"missing {missing}, unexpected {unknown}."
        )
    return X[columns]


def read_labels(y: Any, pos_label: Any, other: str = "unlabelled") -> tuple[np.ndarray, np.ndarray]:
    """The caller's two labels, with the positive one last, and which rows are positive."""
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None.")
    y = column_or_1d(as_table(y), warn=True)
    if y.dtype == object:
        if pd.isna(y).any():
            raise ValueError(f"y contains NaN or None. Give the {other} rows the label 0.")
        if not any(isinstance(value, str) for value in y):
            y = np.array(y.tolist())
    if y.dtype.kind == "f" and not np.isfinite(y).all():
        raise ValueError(f"y contains NaN or infinity. Give the {other} rows the label 0.")
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    labels = np.unique(y)
    names = labels.tolist()
    if kind != "binary":
        raise ValueError(
            f"Only binary classification is supported: one label for positives and one for "
            f"{other} rows. y is {kind}, with {len(names)} values, starting {names[:5]}."
        )
    if pos_label is None:
        pos_label = 1 if set(names) <= {0, -1, 1} or len(names) == 1 else _positive_of(names)
    if pos_label not in names:
        raise ValueError(f"There are no positives: y lacks class {pos_label!r}, and holds {names}.")
    if len(names) == 1:
        raise ValueError(f"There are no {other} rows: y holds only one class, {pos_label!r}.")
    classes = labels if names[1] == pos_label else labels[::-1]
    return classes, y == classes[1]


def _positive_of(names: list[Any]) -> Any:
    """Of two labels, the one whose word says that it is positive. Otherwise the later one."""
    words = [fold(str(name)) for name in names]
    signs = [(word in POSITIVE) - (word in NEGATIVE | UNLABELLED) for word in words]
    positive = names[0] if isinstance(names[0], str) and signs[0] > signs[1] else names[1]
    if sorted(signs) != [-1, 1]:
        warn(f"y holds {names}; {positive!r} was taken as positive. Set pos_label= to choose.")
    return positive
