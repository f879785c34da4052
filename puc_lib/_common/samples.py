"""The one route by which a caller's tables become the core's samples."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from puc_lib._common import inputs
from puc_lib._common.basis import Matrix, stack
from puc_lib._common.encoder import TableEncoder
from puc_lib._common.population import SCENARIOS, Design, in_population

FEWEST_ROWS = 5  # of one sample; with fewer, one of five folds has none
SKIPPED = "In a Pipeline, X_target skips the earlier steps unless you pass them as preprocessor=."
UNSORTED = (
    "classes_ is [{0!r}, {1!r}], with the positive label last, and so is not sorted. scikit-learn "
    "assumes that it is: its roc_auc scorer would give one minus the AUC, and other tools may "
    "swap the classes too. To avoid that, code y as 0/1, with 1 for a labelled positive."
)


@dataclass(frozen=True)
class Samples:
    """Preprocessed rows, which of them are labelled positives, and the seed of this fit.

    The last four fields have one value a row, or are None. Groups are numbered from 0.
    """

    rows: Matrix
    labelled: np.ndarray
    target: Matrix | None
    scenario: str
    seed: int
    sample_weight: np.ndarray | None = None
    groups: np.ndarray | None = None
    propensity: np.ndarray | None = None
    checked: np.ndarray | None = None

    @cached_property
    def weights(self) -> np.ndarray:
        """How many rows each row stands for."""
        return np.ones(len(self.labelled)) if self.sample_weight is None else self.sample_weight

    @cached_property
    def design(self) -> Design:
        return Design.of(self.labelled, self.scenario, self.weights)

    @cached_property
    def population(self) -> np.ndarray:
        """Which rows are a sample of the whole source population."""
        return in_population(self.labelled, self.scenario)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the source's rows."""
        given = {name: getattr(self, name) for name in ("rows", "labelled", *inputs.PER_ROW)}
        return replace(self, **{name: v[rows] for name, v in given.items() if v is not None})

    def untilted(self) -> Self:
        """Case-control data with weights that make the labelled rows typical positives again."""
        if self.propensity is None or self.scenario != "case-control":
            return self
        weights, stands_for = self.weights.copy(), 1 / self.propensity[self.labelled]
        weights[self.labelled] *= stands_for / np.average(stands_for, 0, weights[self.labelled])
        return replace(self, sample_weight=weights, propensity=None)

    def against_target(self) -> "Samples":
        """The labelled positives and the target's rows, as case-control data."""
        rows = stack([self.rows[self.labelled], self.target])
        labelled = np.arange(rows.shape[0]) < self.labelled.sum()
        return Samples(rows, labelled, None, "case-control", self.seed)


class SampleEstimator(BaseEstimator):
    """Reads every table of an estimator the same way: columns by name, then ``preprocessor``."""

    preprocessor: Any
    random_state: Any
    pos_label: Any
    _other_rows = "unlabelled"
    _encodes = False  # whether a raw data frame goes through a TableEncoder by default

    def _default_preprocessor(self, X: Any) -> Any:
        """The unfitted transformer that stands in for ``preprocessor=None``, if there is one."""
        return TableEncoder() if self._encodes and inputs.is_raw(X) else None

    def _read_fit(self, X: Any, y: Any, X_target: Any = None, **per_row: Any) -> Samples:
        """Validate the arguments of ``fit``. Sets ``classes_`` and ``preprocessor_``."""
        scenario = getattr(self, "scenario", "case-control")
        inputs.check_choice("scenario", scenario, SCENARIOS)
        seed = inputs.draw_seed(self.random_state)
        rows = self._read_source(X, y)
        classes, labelled = inputs.read_labels(y, self.pos_label, self._other_rows)
        check_consistent_length(rows, labelled)
        target = self._read_target(X_target)
        self.classes_ = classes
        sizes = {"positives": labelled.sum(), f"{self._other_rows} rows": (~labelled).sum()}
        if target is not None:
            varied = (target.max(axis=0) != target.min(axis=0)).sum()
            sizes["distinct rows in X_target"] = target.shape[0] if varied else 1
        for sample in (sample for sample in sizes if sizes[sample] < FEWEST_ROWS):
            inputs.warn(
                f"There are too few {sample} to learn from: {sizes[sample]}, where {FEWEST_ROWS} "
                "is the least. The result may be constant, or mere chance."
            )
        if is_classifier(self) and classes[0] > classes[1]:
            inputs.warn(UNSORTED.format(*classes.tolist()))
        read = {k: inputs.PER_ROW[k](v, labelled) for k, v in per_row.items() if v is not None}
        return Samples(rows, labelled, target, scenario, seed, **read)

    def _read_source(self, X: Any, y: Any = None) -> Matrix:
        X, given = inputs.as_table(X), self.preprocessor
        self.preprocessor_ = self._default_preprocessor(X) if given is None else clone(given)
        encoded = X if self.preprocessor_ is None else self.preprocessor_.fit_transform(X, y)
        rows = inputs.as_matrix(encoded, "X")
        self._sparse, self._n_axes = sparse.issparse(rows), inputs.n_axes(X)
        self._columns = list(X.columns) if hasattr(X, "columns") else None
        validate_data(self, X, skip_check_array=True)
        return rows

    def _read_target(self, X_target: Any) -> Matrix | None:
        if X_target is None:
            return None
        X_target = inputs.as_table(self._unwrapped(X_target))
        are_texts = isinstance(X_target, list | tuple) and self._n_axes == 1
        shape: tuple[int, ...] = (len(X_target),) if are_texts else np.shape(X_target)
        if shape[:1] == (0,):
            raise ValueError("X_target has no rows.")
        try:
            X_target = inputs.match_columns(X_target, self._columns, "X_target")
            if len(shape) == self._n_axes == 2 and shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X_target has {shape[1]} features (columns), but X has {self.n_features_in_}."
                )
            return self._transform(X_target, "X_target")
        except ValueError as error:
            raise ValueError(f"{error} {SKIPPED}") from None

    def _unwrapped(self, X_target: Any) -> Any:
        """GridSearchCV cuts into folds any argument as long as X. A 1-tuple keeps it whole."""
        is_wrapped = isinstance(X_target, tuple) and len(X_target) == 1
        return X_target[0] if is_wrapped and inputs.n_axes(X_target) > self._n_axes else X_target

    def _read(self, X: Any) -> Matrix:
        """Validate and preprocess rows to predict on."""
        check_is_fitted(self)
        X = inputs.match_columns(inputs.as_table(X), self._columns, "X")
        rows = self._for_model(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return rows

    def _for_model(self, X: Any) -> Any:
        return self._transform(X, "X")

    def _transform(self, X: Any, name: str) -> Matrix:
        """Preprocessed rows, as sparse or as dense as the source's."""
        encoded = X if self.preprocessor_ is None else self.preprocessor_.transform(X)
        rows = inputs.as_matrix(encoded, name)
        if sparse.issparse(rows) == self._sparse:
            return rows
        return sparse.csr_array(rows) if self._sparse else rows.toarray()

    def _first_step(self) -> Any:
        """The caller's own estimator that gets ``X`` as it is, if there is one."""
        return self.preprocessor

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        if (first := self._first_step()) is not None:
            tags.input_tags.sparse = get_tags(first).input_tags.sparse
            tags.input_tags.allow_nan = _takes_gaps(first)
        return tags


def _takes_gaps(estimator: Any) -> bool:
    """Whether the estimator takes NaN, by its tag. A pipeline's own tag never says so."""
    first = estimator.steps[0][1] if isinstance(estimator, Pipeline) else estimator
    return not isinstance(first, str | None) and get_tags(first).input_tags.allow_nan


class Reader(SampleEstimator):
    """Reads a function's arguments as an estimator would."""

    _encodes = True

    def __init__(self, scenario: str, preprocessor: Any, pos_label: Any, random_state: Any) -> None:
        self.scenario, self.preprocessor = scenario, preprocessor
        self.pos_label, self.random_state = pos_label, random_state

    def read(self, X: Any, y: Any, X_target: Any = None, **per_row: Any) -> Samples:
        return self._read_fit(X, y, X_target, **per_row)

    def feature_names(self) -> list[str] | None:
        try:
            return list(self.preprocessor_.get_feature_names_out())
        except AttributeError:
            return self._columns if self.preprocessor_ is None else None
