"""A linear model's design matrix, and the way back from its coefficients to the caller's units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from puc_lib._common.basis import Matrix
from puc_lib._common.inputs import as_matrix, as_table
from puc_lib._slides.likelihood import Likelihood


@dataclass(frozen=True)
class ModelMatrix:
    """The design, and the map from its coefficients to those of (1, X)."""

    design: Matrix
    to_original: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> Self:
        """Constant columns are set to zero, and dense ones are centred.

        A column that lies far from zero would otherwise be taken for a copy of the intercept.
        """
        ones = np.ones((X.shape[0], 1))
        to_original = np.eye(X.shape[1] + 1)
        if sparse.issparse(X):
            varies = (X.max(axis=0) - X.min(axis=0)).toarray().ravel() > 0
            kept = X @ sparse.diags_array(varies.astype(float))
            return cls(sparse.hstack([ones, kept], format="csr"), to_original)
        design = np.hstack([ones, X])
        columns = design[:, 1:]
        columns *= np.ptp(columns, axis=0) > 0
        centre = np.median(columns, axis=0)
        columns -= centre
        to_original[0, 1:] = -centre
        return cls(design, to_original)

    def standardised(self, weights: np.ndarray) -> "ModelMatrix":
        """The same dense model with columns of unit spread, so that a ridge treats them alike."""
        spread = np.sqrt(np.diag(np.cov(self.design.T, aweights=weights, bias=True)))
        spread = np.where(np.ptp(self.design, axis=0) > 0, spread, 1.0)
        return ModelMatrix(self.design / spread, self.to_original / spread)

    def report(self, problem: Likelihood, coef: np.ndarray, covariance: np.ndarray) -> tuple:
        """The intercept, its standard error, the slopes and theirs, all in the caller's units.

        The error of a constant or collinear column is NaN.
        """
        contrasts = self.to_original
        coef = contrasts @ coef
        unknown = problem.undetermined(contrasts)
        unknown[1:] |= np.diag(covariance)[1:] == 0
        variances = np.sum(contrasts @ covariance * contrasts, axis=1)
        errors = np.where(unknown, np.nan, np.sqrt(np.maximum(variances, 0)))
        return float(coef[0]), float(errors[0]), coef[1:], errors[1:]


def named_columns(X: Any, wanted: Any) -> pd.DataFrame:
    """Some columns of ``X``, by name or by position."""
    wanted = [wanted] if np.ndim(wanted) == 0 else list(wanted)
    table = sparse.csr_array(X) if sparse.issparse(X) else pd.DataFrame(as_table(X))
    names = list(getattr(table, "columns", range(table.shape[1])))
    known: dict[Any, int] = {at: at for at in range(len(names))}
    for at, name in enumerate(names):  # a name wins over a position
        known[name] = at
    if not wanted or any(name not in known for name in wanted):
        raise ValueError(
            f"propensity_columns must name one or more columns of X, such as {names[:3]}; "
            f"got {wanted}."
        )
    positions = list(dict.fromkeys(known[name] for name in wanted))
    if sparse.issparse(table):
        return pd.DataFrame(table[:, positions].toarray(), columns=positions)
    return table.iloc[:, positions].infer_objects()


def with_indicators(columns: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """Numbers and their names, with an indicator for each category but a column's first."""
    gaps = list(columns.columns[columns.isna().any()])
    if gaps:
        raise ValueError(f"propensity_columns {gaps} have missing values. Fill them in first.")
    table = pd.get_dummies(columns, drop_first=True)
    return as_matrix(table, "propensity_columns"), [str(name) for name in table.columns]
