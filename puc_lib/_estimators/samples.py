"""The one route by which a caller's tables become the core's samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from puc_lib._core.basis import Matrix
from puc_lib._estimators.inputs import (
    SCENARIOS,
    as_matrix,
    check_choice,
    draw_seed,
    match_columns,
    read_labels,
)


@dataclass(frozen=True)
class Samples:
    """Preprocessed rows, which of them are labelled positives, and the seed of this fit."""

    rows: Matrix
    labelled: np.ndarray
    target: Matrix | None
    scenario: str
    seed: int

    @cached_property
    def positives(self) -> Matrix:
        return self.rows[self.labelled]

    @cached_property
    def unlabelled(self) -> Matrix:
        """A sample of the whole source population."""
        return self.rows if self.scenario == "single-sample" else self.rows[~self.labelled]


class SampleEstimator(BaseEstimator):
    """Reads every table of an estimator the same way: columns by name, then ``preprocessor``."""

    preprocessor: Any
    random_state: Any
    _other_rows = "unlabelled"

    def _read_fit(self, X: Any, y: Any, X_target: Any = None) -> Samples:
        """Validate the arguments of ``fit``. Sets ``classes_`` and ``preprocessor_``."""
        scenario = getattr(self, "scenario", "case-control")
        check_choice("scenario", scenario, SCENARIOS)
        seed = draw_seed(self.random_state)
        rows = self._read_source(X, y)
        classes, labelled = read_labels(y, getattr(self, "pos_label", None), self._other_rows)
        check_consistent_length(rows, labelled)
        target = self._read_target(X_target)
        self.classes_ = classes
        return Samples(rows, labelled, target, scenario, seed)

    def _read_source(self, X: Any, y: Any = None) -> Matrix:
        if self.preprocessor is None:
            self.preprocessor_, rows = None, as_matrix(X, "X")
        else:
            self.preprocessor_ = clone(self.preprocessor)
            rows = as_matrix(self.preprocessor_.fit_transform(X, y), "X")
        self._sparse = sparse.issparse(rows)
        self._columns = list(X.columns) if hasattr(X, "columns") else None
        validate_data(self, X, skip_check_array=True)
        return rows

    def _read_target(self, X_target: Any) -> Matrix | None:
        if X_target is None:
            return None
        # GridSearchCV cuts into folds any argument as long as X. A 1-tuple keeps it whole.
        if isinstance(X_target, tuple) and len(X_target) == 1 and np.ndim(X_target[0]) == 2:
            (X_target,) = X_target
        shape = np.shape(X_target)
        if shape[:1] == (0,):
            raise ValueError("X_target has no rows.")
        X_target = match_columns(X_target, self._columns, "X_target")
        if len(shape) == 2 and shape[1] != self.n_features_in_:
            raise ValueError(
                f"X_target has {shape[1]} features (columns), but X has {self.n_features_in_}."
            )
        return self._transform(X_target, "X_target")

    def _read(self, X: Any) -> Matrix:
        """Validate and preprocess rows to predict on."""
        check_is_fitted(self)
        X = match_columns(X, self._columns, "X")
        rows = self._transform(X, "X")
        validate_data(self, X, reset=False, skip_check_array=True)
        return rows

    def _transform(self, X: Any, name: str) -> Matrix:
        """Preprocessed rows, as sparse or as dense as the source's."""
        rows = as_matrix(X if self.preprocessor_ is None else self.preprocessor_.transform(X), name)
        if sparse.issparse(rows) == self._sparse:
            return rows
        return sparse.csr_array(rows) if self._sparse else rows.toarray()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if self.preprocessor is not None:
            tags.input_tags.sparse = get_tags(self.preprocessor).input_tags.sparse
        return tags


class _Arguments(SampleEstimator):
    def __init__(self, scenario: str, preprocessor: Any, pos_label: Any, random_state: Any) -> None:
        self.scenario, self.preprocessor = scenario, preprocessor
        self.pos_label, self.random_state = pos_label, random_state


def read_samples(
    X: Any, y: Any, X_target: Any, scenario: str, preprocessor: Any, pos_label: Any, seed: Any
) -> tuple[Samples, list[str]]:
    """Read a function's arguments as an estimator would. Also returns the features' names."""
    reader = _Arguments(scenario, preprocessor, pos_label, seed)
    samples = reader._read_fit(X, y, X_target)
    names = reader._columns
    if reader.preprocessor_ is not None:
        try:
            names = list(reader.preprocessor_.get_feature_names_out())
        except AttributeError:
            names = None
    return samples, names or [f"x{column}" for column in range(samples.rows.shape[1])]
