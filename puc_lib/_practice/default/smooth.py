"""The blend's smooth members: the PU likelihood on the columns, and on Gaussian kernels.

Each models P(s = 1 | x) = c sigm(g(x)), and takes the ridge with the best held-out likelihood.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import linalg
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from puc_lib._common import basis
from puc_lib._common.basis import GaussianBasis, LinearBasis, Matrix, Model
from puc_lib._common.scaling import dense, rescale, varying_columns
from puc_lib._practice.default.held_out import FoldModels, Training
from puc_lib._slides import likelihood
from puc_lib._slides.newton import ascend, uphill

RIDGES = (10.0, 2.0, 0.3, 0.05, 0.008)  # on the summed likelihood, times the features' variance
N_FOLDS = 12  # they cost little here; a multiple of the trees' folds, so that the two nest
WIDTHS = (0.35, 0.8, 2.0)  # of the kernels, in median distances between their centres
_WIDEST = 300  # with more columns than this, Newton's steps cost more than refitting does
_SETTLED = 0.5  # twice the log-likelihood that one more Newton step would gain

Member = Callable[..., np.ndarray]  # takes rows and, for held-out scores, their fold keys
Features = Callable[[Matrix], np.ndarray]
Scored = tuple[Member, np.ndarray]  # with its held-out scores on the training rows


class Smooth(Model):
    """Several models side by side. Column k leaves fold k out, and the last uses all."""

    def __call__(self, rows: Matrix, fold_keys: np.ndarray | None = None) -> np.ndarray:
        scores = super().__call__(rows)
        folds = N_FOLDS if fold_keys is None else fold_keys % N_FOLDS
        return scores[np.arange(len(scores)), folds]


def fit_linear(training: Training, c: float, factors: np.ndarray) -> Scored:
    """A logit that is linear in the columns. ``factors`` scale those of a wide table."""
    columns = varying_columns(training.rows)
    if len(columns) > _WIDEST:
        return _best(_wide_path(training, factors), training, 1.0)
    path = _path(partial(_columns, columns), np.eye(len(columns)), training, c, RIDGES)
    return _best(path, training, c)


def fit_kernel(training: Training, c: float, centres: Matrix, factors: np.ndarray) -> Scored:
    """A logit on Gaussian kernels, of the width with the best held-out likelihood."""
    centres = rescale(centres, factors)
    among_centres = basis.squared_distances(centres, centres)
    fits = []
    for width in WIDTHS:
        bumps = GaussianBasis(centres, width * basis.median_distance(among_centres))
        values, vectors = linalg.eigh(basis.gaussian(among_centres, bumps.bandwidth), driver="evd")
        keep = values > 1e-6 * values[-1]
        whiten = vectors[:, keep] / np.sqrt(values[keep])  # the ridge is then the kernel's norm
        path = _path(partial(_kernels, bumps, factors), whiten, training, c, RIDGES[1:])
        fits.append(_best(path, training, c))
    return max(fits, key=lambda fit: round(_log_likelihood(fit[1], training, c), 6))


def _columns(columns: np.ndarray, rows: Matrix) -> np.ndarray:
    return dense(rows[:, columns])


def _kernels(bumps: GaussianBasis, factors: np.ndarray, rows: Matrix) -> np.ndarray:
    return bumps(rescale(rows, factors))


def _log_likelihood(scores: np.ndarray, training: Training, c: float) -> float:
    return float(training.weights @ likelihood.log_likelihood(scores, training.s, c))


def _best(path: Iterator[Scored], training: Training, c: float) -> Scored:
    """Follow ever weaker ridges for as long as the held-out likelihood rises."""
    highest = -np.inf
    for member, scores in path:
        fit = _log_likelihood(scores, training, c)
        if fit <= highest + 1e-6:
            break
        best = (member, scores)
        highest = fit
    return best


def _path(
    features: Features, whiten: np.ndarray, training: Training, c: float, ridges: tuple[float, ...]
) -> Iterator[Scored]:
    """Fit each ridge. One Newton step from there stands in for refitting without a fold."""
    rows, s, weights, fold_keys = training
    folds = fold_keys % N_FOLDS
    values = features(rows) @ whiten
    centre = values.mean(axis=0)
    spread = max(values.var(axis=0).sum(), 1e-12)
    design = np.column_stack([np.ones(len(s)), values - centre])
    whole = Training(design, s, weights, folds)
    parts = [whole.part(folds == fold) for fold in range(N_FOLDS)]
    start = np.zeros(design.shape[1])
    start[0] = logit(np.average(s, weights=weights) / c)
    for ridge in ridges:
        penalty = np.full(design.shape[1], ridge * spread)
        penalty[0] = 0.01
        coefs = _fit_folds(parts, c, penalty, start)
        member = Smooth(features, whiten @ coefs[1:], coefs[0] - centre @ coefs[1:])
        held_out = (design @ coefs)[np.arange(len(s)), folds]
        yield member, held_out
        start = coefs[:, -1]


def _fit_folds(parts: list[Training], c: float, penalty: np.ndarray, start: np.ndarray) -> Matrix:
    """Columns of coefficients: without each part in turn, and then with all the parts."""
    by_part: list[tuple[np.ndarray, np.ndarray]] = []  # the derivatives at the latest step
    slope = curvature = np.empty(0)

    def objective(coef: np.ndarray) -> float:
        fits = [_log_likelihood(part.rows @ coef, part, c) for part in parts]
        return sum(fits) - coef @ (penalty * coef) / 2

    def step(coef: np.ndarray) -> np.ndarray | None:
        nonlocal by_part, slope, curvature
        by_part = [_derivatives(part, c, coef) for part in parts]
        slope = sum(own for own, _ in by_part) - penalty * coef
        curvature = sum(own for _, own in by_part) + np.diag(penalty)
        move = uphill(curvature, slope)
        return move if move @ slope >= _SETTLED else None

    coef = ascend(objective, step, start, max_iter=60).coef
    moves = []
    for own_slope, own_curvature in by_part:
        moves.append(uphill(curvature - own_curvature, slope - own_slope))
    moves.append(uphill(curvature, slope))
    return np.column_stack(moves) + coef[:, None]


def _derivatives(part: Training, c: float, coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slope, and the expected curvature, which unlike the observed one is never negative."""
    design, s, weights, _ = part
    scores = design @ coef
    up = likelihood.slopes(scores, 1, c)  # each row's slope if it is labelled, and if it is not
    down = likelihood.slopes(scores, 0, c)
    scaled = design * np.sqrt(-weights * up * down)[:, None]
    return (weights * np.where(s, up, down)) @ design, scaled.T @ scaled


def _wide_path(training: Training, factors: np.ndarray) -> Iterator[Scored]:
    """Plain logistic regression, refitted for each fold, which never forms a square matrix."""
    rows = rescale(training.rows, factors)
    s = training.s
    weights = training.weights
    spread = max(((rows * rows).mean(axis=0) - rows.mean(axis=0) ** 2).sum(), 1e-12)

    def learn(ridge: float, train: np.ndarray, fold: int) -> Member:
        model = LogisticRegression(solver="newton-cg", tol=1e-6)
        # Lighter rows are a stronger ridge.
        model.fit(rows[train], s[train], sample_weight=weights[train] / (ridge * spread))
        return Model(LinearBasis(np.zeros(1)), factors * model.coef_[0], model.intercept_[0])

    for ridge in RIDGES[1:]:
        member = FoldModels(partial(learn, ridge), s, training.fold_keys, N_FOLDS // 3, None)
        yield member, member(training.rows, training.fold_keys)
