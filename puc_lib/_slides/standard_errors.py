"""The covariance of the PU likelihood's coefficients, J^-1 V J^-1 / n.

J is the observed information and V the variance of one row's score. V would equal J if the rows
were independent draws and ``c`` a constant, but that holds in few designs.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit
from sklearn.utils.extmath import safe_sparse_dot

from puc_lib._common.basis import Matrix
from puc_lib._slides import likelihood
from puc_lib._slides.likelihood import Frequency, Likelihood


def covariance(
    problem: Likelihood,
    c: Frequency,
    coef: np.ndarray,
    c_from: str,
    counts: np.ndarray,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """The covariance, or NaN where the fit is not a strict maximum.

    A row stands for ``counts`` rows. Any further factor in the problem's weights corrects for how
    the labelled rows were chosen, and adds no data. ``c_from`` names the design:

    - ``"sizes"`` (case-control): n_P and n_U are fixed, so only the variation within each sample
      counts;
    - ``"share"`` (single sample, prior known): ``c = mean(s) / prior`` varies with the sample;
    - ``"likelihood"`` (single sample, prior unknown): ``c`` is one more parameter;
    - ``"given"`` (single sample, propensities known): ``c`` does not vary.
    """
    design = problem.design
    s = problem.s
    shares = problem.shares
    g = design @ coef
    share = problem.mean(s)
    slope = likelihood.slopes(g, s, c)
    bread = problem.information(c, coef)
    missed = np.maximum(1 - c + c * expit(-g), 1e-100)
    cross = design.T @ (shares * (1 - s) * expit(g) * expit(-g) / missed**2)  # -d2L / dc dcoef
    # In each design a row's effective score is its own, less `loading` times its `extra`.
    extra = s - share
    mean = design.T @ (shares * slope)
    if c_from == "sizes":
        loading = design.T @ (shares * slope * extra) / problem.mean(extra**2)
    elif c_from == "share":
        loading = cross * c / share
    elif c_from == "likelihood":
        extra = s / c - (1 - s) * expit(g) / missed  # dL / dc, and its square is -d2L / dc2
        loading = cross / problem.mean(extra**2)
        bread = bread - np.outer(loading, cross)
    else:
        loading = np.zeros_like(cross)

    inverse = inverse_within(problem.whitening, bread, 0.0)
    effect = inverse @ np.c_[np.eye(len(coef)), -loading, -mean]
    factor = problem.weights / counts
    scores = [design * (factor * slope)[:, None], np.c_[factor * extra, factor]]
    return effect @ variance_of_mean(scores, counts, groups) @ effect.T


def inverse_within(basis: np.ndarray, information: np.ndarray, flat: float) -> np.ndarray:
    """The inverse in the directions of ``basis``. NaN if some curvature is ``flat`` or less."""
    values, vectors = linalg.eigh(basis.T @ information @ basis)
    directions = basis @ vectors
    return (directions / np.where(values > flat, values, np.nan)) @ directions.T


def variance_of_mean(
    scores: list[Matrix], counts: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    """The second moment of the mean of these columns, which is its variance where it is zero.

    The rows of a group may be alike in any way. Fewer groups than columns cannot tell, and get NaN.
    """
    rows = np.arange(len(counts))
    if groups is None:
        gather = sparse.csr_array((np.sqrt(counts), (rows, rows)))
    else:
        gather = sparse.csr_array((counts, (np.unique(groups, return_inverse=True)[1], rows)))
    totals = [gather @ block for block in scores]
    products = [[safe_sparse_dot(a.T, b, dense_output=True) for b in totals] for a in totals]
    result = np.block(products) / counts.sum() ** 2
    if groups is not None and gather.shape[0] < len(result):
        return np.full_like(result, np.nan)
    return result
