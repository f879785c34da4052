"""A tuning-free model of P(s = 1 | x) = c sigm(g(x)): kernels and trees, stacked.

Columns first have their tails drawn in. Kernel models are fitted at several bandwidths, with
columns scaled by their spread and by their range, and averaged by leave-one-out likelihood. Extra
trees add what kernels miss. A last small PU likelihood, fitted to scores of rows that each model
had not seen, weighs and calibrates the two.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize
from scipy.special import softmax

from puc_lib._core import likelihood
from puc_lib._core.basis import Matrix, row_blocks, stack
from puc_lib._core.forest import Forest
from puc_lib._core.kernel_logistic import KernelLogistic, fit_widths
from puc_lib._core.sampling import TUNING_ROWS, stream, subsample
from puc_lib._core.scaling import Squash, column_scales

N_CENTRES = 200
_PULL = np.array([0.01, 4.0, 4.0])  # the stack's penalty on its intercept and two weights


@dataclass(frozen=True)
class Ensemble:
    """g(x), and its honest value at each training row."""

    squash: Squash
    kernels: list[KernelLogistic]
    shares: np.ndarray
    forest: Forest
    coef: np.ndarray  # intercept, kernels, trees
    left_out: np.ndarray

    def __call__(self, rows: Matrix) -> np.ndarray:
        values = []
        for block in row_blocks(rows.shape[0], 2**15):
            part = self.squash(rows[block])
            kernels = self.shares @ [kernel(part) for kernel in self.kernels]
            values.append(self.coef[0] + self.coef[1:] @ [kernels, self.forest(part)])
        return np.concatenate(values)

    def refitted(
        self, rows: Matrix, s: np.ndarray, c: float, shift: float, seed: int
    ) -> "Ensemble":
        """The same members and weights, fitted to a larger table.

        That table's mix of s differs, which moves the best g by ``shift``.
        """
        rows = self.squash(rows)
        kernels = [kernel.refitted(rows, s, c, shift) for kernel in self.kernels]
        # The trees keep the tuning rows' mix of s, so that their weight still calibrates them.
        mix = self.forest.share
        chances = np.where(s == 1, mix / s.sum(), (1 - mix) / (1 - s).sum())
        forest = Forest(rows, s, seed, chances)
        coef = self.coef + [shift * (1 - self.coef[1]), 0, 0]
        return replace(self, kernels=kernels, forest=forest, coef=coef)


def fit_ensemble(
    rows: Matrix, s: np.ndarray, c: float, target: Matrix | None, seed: int
) -> Ensemble:
    """Fit to a few thousand rows. The target shares in placing the centres and scaling columns."""
    rng = stream(seed, "centres")
    pooled = rows if target is None else stack([rows, subsample(target, TUNING_ROWS, rng)])
    squash = Squash.fit(pooled)
    rows, pooled = squash(rows), squash(pooled)
    centres, scales = subsample(pooled, N_CENTRES, rng), column_scales(pooled)
    kernels = [model for factors in scales for model in fit_widths(rows, s, c, centres, factors)]
    fits = [likelihood.log_likelihood(kernel.left_out, s, c).sum() for kernel in kernels]
    shares = softmax(np.array(fits) / 4)  # tempered, since the likelihoods are noisy
    kernels = [kernel for kernel, share in zip(kernels, shares, strict=True) if share > 0.05]
    shares = shares[shares > 0.05] / shares[shares > 0.05].sum()

    forest = Forest(rows, s, seed)
    members = shares @ [kernel.left_out for kernel in kernels], forest.left_out(rows)
    design = np.column_stack([np.ones(len(s)), *members])
    coef = _stack(design, s, c)
    return Ensemble(squash, kernels, shares, forest, coef, design @ coef)


def _stack(design: np.ndarray, s: np.ndarray, c: float) -> np.ndarray:
    """Weights for the members: never negative, and drawn towards one half each."""

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        g, away = design @ coef, coef - [0, 0.5, 0.5]
        value = away @ (_PULL * away) / 2 - likelihood.log_likelihood(g, s, c).sum()
        return value, _PULL * away - likelihood.slopes(g, s, c) @ design

    bounds, options = [(None, None), (0.01, None), (0.01, None)], {"ftol": 1e-14, "gtol": 1e-8}
    return optimize.minimize(loss, [0, 0.5, 0.5], jac=True, bounds=bounds, options=options).x
