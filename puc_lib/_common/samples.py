"""The one route by which a caller's tables become the samples that a method learns from.

A ``fit`` starts with ``read_samples``, and ends with ``remember_table``. After that ``read_rows``
reads any new table in the same way.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Tags, check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from puc_lib._common import inputs
from puc_lib._common.basis import Matrix, stack
from puc_lib._common.columns import is_no_data
from puc_lib._common.encoder import TableEncoder
from puc_lib._common.sampling import SCENARIOS, Design, in_population

FEWEST_ROWS = 5  # of one sample; with fewer, one of five folds has none
NO_TARGET = "{} got no X_target, so it is fitted as if nothing shifted."
NO_OVERLAP = (
    "X_target does not overlap X: no target row lies near a source row, so the source says nothing "
    "about it. Check that both are in the same units. In a Pipeline the target skips the scaler "
    "unless you set transform_input=['X_target']; preprocessor= needs no such care."
)
_SKIPPED = "In a Pipeline, X_target skips the earlier steps unless you pass them as preprocessor=."


class Settings(NamedTuple):
    """What ``read_samples`` needs to know. An estimator has the same attributes."""

    scenario: str
    preprocessor: Any
    pos_label: Any
    random_state: Any


@dataclass(frozen=True)
class Reader:
    """Turns a table into rows of numbers, in the way that the source was turned."""

    preprocessor: Any  # fitted, or None
    columns: list[Any] | None  # None unless the source was a data frame
    shape: tuple[int, ...]  # of the source, as it was given
    is_sparse: bool

    def __call__(self, X: Any, name: str = "X") -> Matrix:
        X = inputs.match_columns(inputs.as_table(X), self.columns, name)
        if self.preprocessor is not None:
            X = self.preprocessor.transform(X)
        rows = inputs.as_matrix(X, name)
        if self.is_sparse:
            return sparse.csr_array(rows)
        return rows.toarray() if sparse.issparse(rows) else rows

    def feature_names(self) -> list[str] | None:
        """The names of the rows' columns, if they have names."""
        if self.preprocessor is None:
            return self.columns
        try:
            return list(self.preprocessor.get_feature_names_out())
        except AttributeError:
            return None


@dataclass(frozen=True)
class Samples:
    """Preprocessed rows, which of them are labelled positives, and the seed of this fit.

    The fields from ``sample_weight`` to ``checked`` have one value for each row, or are None.
    Groups are numbered from 0. The last two fields lead back to what the caller gave.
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
    reader: Any = None
    labels: Any = None  # the caller's word for an unlabelled row, and then for a positive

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
        taken = {}
        for name in ("rows", "labelled", *inputs.PER_ROW):
            values = getattr(self, name)
            if values is not None:
                taken[name] = values[rows]
        return replace(self, **taken)

    def untilted(self) -> Self:
        """Case-control data with weights that make the labelled rows typical positives again."""
        if self.propensity is None or self.scenario != "case-control":
            return self
        weights = self.weights.copy()
        stands_for = 1 / self.propensity[self.labelled]
        weights[self.labelled] *= stands_for / np.average(stands_for, 0, weights[self.labelled])
        return replace(self, sample_weight=weights, propensity=None)

    def against_target(self) -> "Samples":
        """The labelled positives and the target's rows, as case-control data."""
        rows = stack([self.rows[self.labelled], self.target])
        labelled = np.arange(rows.shape[0]) < self.labelled.sum()
        return Samples(rows, labelled, None, "case-control", self.seed)


def read_samples(
    settings: Any,
    X: Any,
    y: Any,
    X_target: Any = None,
    choose_encoder: Callable[[Any, Any], Any] | None = None,
    **per_row: Any,
) -> Samples:
    """Check the arguments of a ``fit``, and turn its tables into numbers.

    ``settings`` is an estimator or a ``Settings``. If it has no preprocessor, ``choose_encoder``
    may pick one from the source and the target, as ``frame_encoder`` does.
    """
    scenario = getattr(settings, "scenario", "case-control")  # a supervised classifier has none
    inputs.check_choice("scenario", scenario, SCENARIOS)
    seed = inputs.draw_seed(settings.random_state)
    labels, labelled = inputs.read_labels(y, settings.pos_label)
    check_consistent_length(X, labelled)
    extras = {}
    for name, values in per_row.items():
        if values is not None:
            extras[name] = inputs.PER_ROW[name](values, labelled)

    reader, rows, target = read_tables(
        X, X_target, settings.preprocessor, choose_encoder, labelled * 1, extras.get("groups")
    )
    _warn_if_tiny(labelled, target)
    return Samples(rows, labelled, target, scenario, seed, reader=reader, labels=labels, **extras)


def read_tables(
    X: Any,
    X_target: Any,
    preprocessor: Any,
    choose_encoder: Callable[[Any, Any], Any] | None = None,
    y: Any = None,
    groups: np.ndarray | None = None,
) -> tuple[Reader, Matrix, Matrix | None]:
    """Fit a copy of the preprocessor to the source. Return a reader, and both tables' rows."""
    X = inputs.as_table(X)
    X_target = inputs.as_table(unwrapped(X_target, X))
    if preprocessor is not None:
        preprocessor = clone(preprocessor)
    elif choose_encoder is not None:
        preprocessor = choose_encoder(X, X_target)

    if preprocessor is None:
        encoded = X
    elif isinstance(preprocessor, TableEncoder):
        encoded = preprocessor.fit_transform(X, y, groups=groups)
    else:
        encoded = preprocessor.fit_transform(X, y)
    rows = inputs.as_matrix(encoded, "X")
    reader = Reader(preprocessor, inputs.column_names(X), inputs.shape_of(X), sparse.issparse(rows))
    if X_target is None:
        return reader, rows, None
    return reader, rows, _read_target(reader, X_target)


def unwrapped(X_target: Any, X: Any) -> Any:
    """GridSearchCV cuts into folds any argument as long as X. A 1-tuple keeps the target whole."""
    is_single = isinstance(X_target, tuple) and len(X_target) == 1
    if is_single and len(inputs.shape_of(X_target)) > len(inputs.shape_of(X)):
        return X_target[0]
    return X_target


def _read_target(reader: Reader, X_target: Any) -> Matrix:
    expected = reader.shape
    found = inputs.shape_of(X_target)
    if found[:1] == (0,):
        raise ValueError("X_target has no rows.")
    try:
        inputs.match_columns(X_target, reader.columns, "X_target")
        if len(found) == len(expected) == 2 and found[1] != expected[1]:
            raise ValueError(
                f"X_target has {found[1]} features (columns), but X has {expected[1]}."
            )
        return reader(X_target, "X_target")
    except ValueError as error:
        raise ValueError(f"{error} {_SKIPPED}") from None


def _warn_if_tiny(labelled: np.ndarray, target: Matrix | None) -> None:
    sizes = {"positives": labelled.sum(), "other rows": (~labelled).sum()}
    if target is not None:
        is_varied = (target.max(axis=0) != target.min(axis=0)).sum() > 0
        sizes["distinct rows in X_target"] = target.shape[0] if is_varied else 1
    for sample, size in sizes.items():
        if size < FEWEST_ROWS:
            inputs.warn(
                f"There are too few {sample} to learn from: {size}, where {FEWEST_ROWS} is the "
                "least. The result may be constant, or mere chance."
            )


def frame_encoder(X: Any, X_target: Any) -> Any:
    """A ``TableEncoder`` if either table is a data frame with gaps, text or dates.

    A far code for no data, such as -9999, is a gap. A data frame of plain numbers stays as it is,
    but its medians fill any gaps in later rows.
    """
    if inputs.is_raw(X) or inputs.is_raw(X_target):
        return TableEncoder()
    if not isinstance(X, pd.DataFrame):
        return None
    if any(is_no_data(x, x).any() for x in X.to_numpy(float).T):
        return TableEncoder()
    medians = {"medians": X.astype(float).median()}
    return FunctionTransformer(_fill_gaps, kw_args=medians, feature_names_out="one-to-one")


def _fill_gaps(X: Any, medians: pd.Series) -> np.ndarray:
    return pd.DataFrame(X, columns=medians.index).astype(float).fillna(medians).to_numpy()


def source_prior(prior: float | None, samples: Samples) -> float:
    """The prior as it was given. For None it is estimated, as ``prior_interval`` does."""
    if prior is None:
        # This is the one import that goes against the order of the library's folders.
        from puc_lib._practice.prior.estimate import default_prior

        return default_prior(samples)
    prior = inputs.check_share("prior", prior)
    samples.design.refuse_impossible(prior, len(samples.labelled))
    return prior


def remember_table(estimator: Any, reader: Reader, labels: Any = None) -> None:
    """Store what an estimator needs to read new rows, and a classifier to answer in its labels."""
    if len(reader.shape) == 2:
        estimator.n_features_in_ = reader.shape[1]
    vars(estimator).pop("feature_names_in_", None)  # left by an earlier fit
    if reader.columns and all(isinstance(name, str) for name in reader.columns):
        estimator.feature_names_in_ = np.array(reader.columns, object)
    estimator.preprocessor_ = reader.preprocessor
    estimator._reader = reader
    if labels is not None:
        estimator.classes_ = np.sort(labels)
        estimator._labels = labels


def read_rows(estimator: Any, X: Any) -> Matrix:
    """New rows, checked and preprocessed as those of ``fit`` were."""
    check_is_fitted(estimator)
    X = inputs.match_columns(inputs.as_table(X), estimator._reader.columns, "X")
    rows = estimator._reader(X)
    validate_data(estimator, X, reset=False, skip_check_array=True)
    return rows


def with_input_tags(tags: Tags, first_step: Any) -> Tags:
    """Tell scikit-learn that an estimator takes whatever its first step does, if it has one."""
    tags.input_tags.sparse = first_step is None or get_tags(first_step).input_tags.sparse
    while isinstance(first_step, Pipeline):  # a pipeline's own tag never allows NaN
        first_step = first_step.steps[0][1]
    if not isinstance(first_step, str | None):
        tags.input_tags.allow_nan = get_tags(first_step).input_tags.allow_nan
    return tags
