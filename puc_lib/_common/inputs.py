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
    is_inside = isinstance(value, Real) and 0 < float(value) < 1
    is_one = isinstance(value, Real) and value == 1
    if not (is_inside or (may_be_one and is_one)):
        ends = "between 0 and 1, in (0, 1]" if may_be_one else "strictly between 0 and 1, in (0, 1)"
        raise ValueError(f"{name} must be a share {ends}, but is {value!r}.")
    return float(value)


def check_prior(name: str, value: Any) -> float | None:
    """A prior as a float, or None."""
    return None if value is None else check_share(name, value)


def check_count(name: str, value: Any, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")


def setting_of(model: Any, name: str) -> Any:
    """A parameter of a model, or of the models that it wraps. None if none of them sets it."""
    if getattr(model, name, None) is not None:
        return getattr(model, name)
    if hasattr(model, "best_estimator_"):
        parts = [model.best_estimator_]
    elif hasattr(model, "estimator_"):
        parts = [model.estimator_]
    elif hasattr(model, "get_params") and not isinstance(model, type):
        parts = model.get_params().values()
    else:
        return None
    found = {setting_of(part, name) for part in parts} - {None}
    if len(found) > 1:
        raise ValueError(
            f"The estimator's parts differ in {name}. Make them agree, or give a scorer {name}=."
        )
    return found.pop() if found else None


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


def check_alpha(alpha: Any) -> None:
    if not (isinstance(alpha, Real) and 0 <= float(alpha) <= 1):
        raise ValueError(f"alpha must be a number between 0 and 1, not {alpha!r}.")


def as_table(X: Any) -> Any:
    """A frame of polars or pyarrow as one of pandas, and masked cells as NaN."""
    if np.ma.is_masked(X):
        return X.astype(float if X.dtype.kind in "biuf" else object).filled(np.nan)
    if type(X).__module__.startswith(("polars", "pyarrow")):
        return X.to_pandas(integer_object_nulls=True)  # as floats, long integers would be rounded
    return X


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
    largest = max(values.max(), -values.min()) if values.size else 0
    if not largest < 1e100:  # which is also so for NaN
        if np.isnan(values).any():
            raise ValueError(
                f"{name} contains NaN or masked cells. Drop those rows, or pass an imputer as "
                "preprocessor=."
            )
        raise ValueError(f"{name} contains infinity, or a value too large to square.")
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix


def shape_of(data: Any) -> tuple[int, ...]:
    """The shape of a table or of a list of documents. Unlike ``numpy.shape``, it copies no list."""
    if isinstance(data, list | tuple):
        return (len(data), *shape_of(data[0])) if data else (0,)
    return data.shape if hasattr(data, "shape") else np.asarray(data).shape


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """The rows at these positions, in the same kind of table or list."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if sparse.issparse(X):
        return X.tocsr()[rows]
    if isinstance(X, pd.DataFrame | pd.Series) or hasattr(X, "num_rows"):  # the latter is pyarrow
        return X.take(rows)
    return X[rows]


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
    denied = np.count_nonzero(values[labelled] == 0)
    if denied:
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


def holds_more_than_numbers(*tables: Any) -> bool:
    """Whether any of some data frames, arrays or lists has gaps, text or dates."""
    for table in tables:
        if table is None or sparse.issparse(table):
            continue
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(np.asarray(table), copy=False).infer_objects()
        if is_raw(table):
            return True
    return False


def column_names(X: Any) -> list[Any] | None:
    """The names of a data frame's columns, or None for anything else."""
    names = getattr(X, "columns", None)
    if hasattr(X, "num_rows"):  # pyarrow's columns are the data themselves
        names = X.column_names
    return None if names is None else list(names)


def match_columns(X: Any, columns: list[Any] | None, name: str) -> Any:
    """A data frame with its columns in the order seen in fit. Arrays go by position."""
    found = column_names(X)
    if columns is None or found is None or found == columns:
        return X
    missing = [column for column in columns if column not in found]
    unknown = [column for column in found if column not in columns]
    if missing or unknown:
        raise ValueError(
            f"The columns of {name} do not match the feature names seen in fit: "
            f"missing {missing}, unexpected {unknown}."
        )
    return X[columns] if isinstance(X, pd.DataFrame) else X.select(columns)


def read_labels(y: Any, pos_label: Any) -> tuple[np.ndarray, np.ndarray]:
    """The caller's two labels, with the positive one last, and which rows are positive."""
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None.")
    y = column_or_1d(as_table(y), warn=True)
    if pd.isna(y).any():
        raise ValueError("y contains NaN or None. Give every row but the positives the label 0.")
    if y.dtype == object and not any(isinstance(value, str) for value in y):
        y = np.array(y.tolist())
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    labels = np.unique(y)
    names = labels.tolist()
    if kind != "binary":
        raise ValueError(
            "Only binary classification is supported: one label for the positives and one for the "
            f"other rows. y is {kind}, with {len(names)} values, starting {names[:5]}."
        )
    if pos_label is None:
        pos_label = _usual_positive(names)
    if pos_label not in names:
        raise ValueError(
            f"There are no positives: y lacks class {pos_label!r}, and holds {names}. If a tool "
            "such as cross_val_predict has recoded y, give it y as 0 and 1, with no pos_label."
        )
    if len(names) == 1:
        raise ValueError(f"Every row is a positive: y holds only one class, {pos_label!r}.")
    if names[0] == pos_label:
        labels = labels[::-1]
    return labels, y == labels[1]


def _usual_positive(names: list[Any]) -> Any:
    """Of two numbers scikit-learn takes the larger as the positive. Words have no such order."""
    if any(isinstance(name, str | bytes) for name in names):
        raise ValueError(f"y holds the words {names}. Say which is the positive with pos_label=.")
    if set(names) <= {-1, 0, 1} or len(names) == 1:
        return 1
    warn(
        f"y holds {names}. As in scikit-learn the larger is the positive, unless you set pos_label."
    )
    return names[1]
