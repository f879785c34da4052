"""The one weighted least-squares problem behind PU, PUc, PUc-te, PN, PNc and fixed negatives.

Each of their risks is a sum of terms E[w (a loss(g) + b loss(-g))] over samples. Under the squared
loss (1 - m)^2 / 4, with g = beta' phi, the sum is beta' H beta / 4 - r' beta / 2 + constant, where

    H = sum (a + b) E[w phi phi']    and    r = sum (a - b) E[w phi].

With the penalty lambda beta' beta the minimiser solves (H + ridge I) beta = r, for
ridge = 4 lambda. For PUc, r is the paper's 2 q - h.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import safe_sparse_dot

from puc_lib._common.basis import Basis, LinearBasis, Matrix, Model, row_blocks, stack

_WIDEST_GRAM = 2048  # with more columns than this, H is applied and never formed
_TOLERANCE = 1e-8  # of Lanczos's method: on the residual, relative to r


class Term(NamedTuple):
    """How much a sample counts as positive (a) and as negative (b). Either can be below zero."""

    sample: str
    as_positive: float
    as_negative: float

    @property
    def curvature(self) -> float:
        """The sample's factor in H."""
        return self.as_positive + self.as_negative

    @property
    def pull(self) -> float:
        """The sample's factor in r."""
        return self.as_positive - self.as_negative


def pn_terms(prior: float) -> list[Term]:
    """The paper's equation 1."""
    return [Term("positives", prior, 0), Term("negatives", 0, 1 - prior)]


def pu_terms(prior: float, unlabelled: str = "source") -> list[Term]:
    """Equation 2; with weights, equation 5; against the target's rows, equation 7."""
    return [Term("positives", prior, -prior), Term(unlabelled, 0, 1)]


def fixed_negative_terms(prior: float, target_prior: float) -> list[Term]:
    """E_T[loss(g)] + (1 - pi_te) E_N[loss(-g) - loss(g)], with E_N = (E_U - pi E_P) / (1 - pi)."""
    share = (1 - target_prior) / (1 - prior)
    return [
        Term("target", 1, 0),
        Term("source", -share, share),
        Term("positives", share * prior, -share * prior),
    ]


def minimise(
    terms: Sequence[Term],
    samples: dict[str, Matrix],
    basis: Basis,
    ridge: float,
    weights: dict[str, np.ndarray] | None = None,
) -> Model:
    """The exact minimiser, from one pass over the rows. ``weights`` holds w for each sample."""
    rows = [samples[term.sample] for term in terms]
    shares = []
    for term, part in zip(terms, rows, strict=True):
        w = np.ones(part.shape[0]) if weights is None else weights[term.sample]
        shares.append(w / part.shape[0])
    size = basis(rows[0][:1]).shape[1]
    intercept = isinstance(basis, LinearBasis) and basis.intercept
    if isinstance(basis, LinearBasis) and size > _WIDEST_GRAM:
        features = [basis(part) for part in rows]
        masses = [share[None] for share in shares]
        coefs, intercepts = minimiser_path(terms, features, masses, np.array([ridge]), intercept)
        return Model(basis, coefs[0, 0], float(intercepts[0, 0]))

    gram = np.zeros((size, size))
    mean = np.zeros(size)
    right = np.zeros(size)
    mass = pull = 0.0
    for term, part, share in zip(terms, rows, shares, strict=True):
        for block in row_blocks(part.shape[0]):
            phi = basis(part[block])
            total = phi.T @ share[block]
            mean += term.curvature * total
            right += term.pull * total
            if term.curvature:
                if weights is not None:
                    phi = phi * np.sqrt(weights[term.sample][block])[:, None]
                products = safe_sparse_dot(phi.T, phi, dense_output=True)
                gram += term.curvature / part.shape[0] * products
        mass += term.curvature * share.sum()
        pull += term.pull * share.sum()
    if not intercept or mass == 0:
        return Model(basis, solve_ridge(gram, right, ridge))
    # The intercept is not penalised, so solving for it first just centres the features.
    coef = solve_ridge(gram - np.outer(mean, mean) / mass, right - mean * pull / mass, ridge)
    return Model(basis, coef, float((pull - mean @ coef) / mass))


def minimiser_path(
    terms: Sequence[Term],
    features: Sequence[Matrix],
    masses: Sequence[np.ndarray],
    ridges: np.ndarray,
    intercept: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimisers for many weightings of the same rows, and every ridge.

    For each term, ``features`` holds phi at its rows, and ``masses`` a (weightings, rows) matrix
    whose rows stand for E[w .]. Returns coefficients (weightings, ridges, size) and intercepts.
    All the weightings multiply by the same phi, which is cheaper than forming an H for each.
    """
    parts = list(zip(terms, features, masses, strict=True))
    right = np.sum([term.pull * (mass @ phi) for term, phi, mass in parts], axis=0)
    curved = stack([phi for term, phi, _ in parts if term.curvature])
    curvature = np.hstack([term.curvature * mass for term, _, mass in parts if term.curvature])
    if intercept:
        total = np.maximum(curvature.sum(axis=1, keepdims=True), np.finfo(float).eps)
        pull = np.sum([term.pull * mass.sum(axis=1, keepdims=True) for term, _, mass in parts], 0)
        mean = curvature @ curved / total
        right = right - pull * mean

    def multiply(vectors: np.ndarray) -> np.ndarray:
        values = vectors @ curved.T
        if intercept:
            values -= np.sum(vectors * mean, axis=1, keepdims=True)
        values *= curvature
        return values @ curved

    coefs = ridge_path(multiply, right, ridges)
    if not intercept:
        return coefs, np.zeros(coefs.shape[:2])
    return coefs, pull / total - np.einsum("jrb,jb->jr", coefs, mean)


def solve_ridge(gram: np.ndarray, right: np.ndarray, ridge: float) -> np.ndarray:
    """Solve one system by Cholesky factorisation."""
    system = gram + ridge * np.eye(len(gram))
    try:
        return linalg.cho_solve(linalg.cho_factor(system, check_finite=False), right)
    except linalg.LinAlgError:  # huge collinear columns, beside which the ridge rounds to nothing
        return linalg.lstsq(system, right)[0]


def ridge_path(
    multiply: Callable[[np.ndarray], np.ndarray], right: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    """Solve (H_j + ridge I) beta = right[j] for every system j and every ridge.

    ``multiply(V)`` returns H_j V[j] in row j. The result has shape (systems, ridges, size).

    Lanczos's method builds an orthonormal basis Q of span(r, Hr, H^2 r, ...) in which H is a
    tridiagonal T. Adding a ridge leaves that span unchanged, so one run serves every ridge:
    beta = Q' y with (T + ridge I) y = |r| e_1. Kernel matrices have few large eigenvalues, so the
    run is short. The LDL' factors of T + ridge I grow with it, and give the residual for free.
    """
    n_systems, size = right.shape
    length = np.linalg.norm(right, axis=1)
    basis = np.empty((min(size, 32), n_systems, size))
    vector = right
    coupling = length
    pivot = np.full((n_systems, len(ridges)), np.inf)
    forward = np.full_like(pivot, -1.0)
    factors = []
    running = length > 0
    for step in range(size):
        if step == len(basis):
            basis = np.concatenate([basis, np.empty_like(basis)])
        coupling = coupling * running  # a finished system is padded with zeros
        scale = np.divide(1, coupling, out=np.zeros(n_systems), where=running)
        np.multiply(vector, scale[:, None], out=basis[step])
        vector = multiply(basis[step])
        diagonal = np.einsum("jb,jb->j", vector, basis[step])
        vector -= diagonal[:, None] * basis[step]
        if step:
            vector -= coupling[:, None] * basis[step - 1]
        # Rounding lets old directions creep back in, which would multiply the number of steps.
        seen = basis[: step + 1].transpose(1, 0, 2)
        vector -= ((seen @ vector[:, :, None]).transpose(0, 2, 1) @ seen)[:, 0]

        lower = coupling[:, None] / pivot
        pivot = diagonal[:, None] + ridges - coupling[:, None] * lower
        forward = -coupling[:, None] * forward / pivot
        factors.append((lower, forward))
        coupling = np.sqrt(np.einsum("jb,jb->j", vector, vector))
        running = coupling * np.abs(forward).max(axis=1) > _TOLERANCE * length
        if not running.any():
            break

    coordinates = np.empty((n_systems, len(ridges), len(factors)))
    carried = np.zeros_like(pivot)
    for step, (lower, forward) in reversed(list(enumerate(factors))):
        coordinates[:, :, step] = forward - carried
        carried = lower * coordinates[:, :, step]
    return coordinates @ basis[: len(factors)].transpose(1, 0, 2)
