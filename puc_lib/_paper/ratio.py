"""RuLSIF (Yamada et al. 2013): the relative density ratio by least squares.

The model w(x) = theta' phi(x) minimises
((1 - alpha) E_source[w^2] + alpha E_target[w^2]) / 2 - E_target[w] + ridge theta' theta / 2.
"""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from puc_lib._common.basis import GaussianBasis, Model
from puc_lib._common.inputs import check_alpha, check_choice, draw_seed, warn
from puc_lib._common.samples import (
    NO_OVERLAP,
    NO_TARGET,
    read_rows,
    read_tables,
    remember_table,
    with_input_tags,
)
from puc_lib._paper.least_squares import Term, minimise, ridge_path, solve_ridge
from puc_lib._paper.selection import Workspace, best, cv_table, read_grid

CLIPS = ("outputs", "coefficients")
_SIDES = ("source", "target")


class RatioSearch:
    """One cross-validation for several alphas, each of which gets its own bandwidth and ridge.

    ``clip`` says what is kept from going below zero before a fold is scored. It changes the choice
    of bandwidth and ridge only: the final fit always has its outputs clipped.
    """

    def __init__(self, space: Workspace, alphas: Iterable[float], clip: str = "outputs") -> None:
        self.space = space
        self.alphas = sorted(set(alphas))
        self.clip = clip
        self._moments: dict[float, list[np.ndarray]] = {}
        self._coefs: dict[float, np.ndarray] = {}

    @cached_property
    def scores(self) -> np.ndarray:
        """The held-out objective, by alpha, bandwidth and ridge."""
        return np.stack([self._cross_validate(width) for width in self.space.bandwidths], axis=1)

    def choice(self, alpha: float) -> tuple[float, float]:
        """The best bandwidth and ridge."""
        width, ridge = best(self.scores[self.alphas.index(alpha)])
        return float(self.space.bandwidths[width]), self.space.grid.ridges[ridge]

    def weights(self, alpha: float, name: str) -> np.ndarray:
        """The ratio fitted to the tuning rows, at the tuning rows of one sample."""
        bandwidth, _ = self.choice(alpha)
        return np.maximum(self.space.kernel(name, bandwidth) @ self._tuning_coef(alpha), 0)

    def fit(self, alpha: float) -> Model:
        """The ratio fitted to every row. Least squares can dip below zero, so it is clipped."""
        space = self.space
        bandwidth, ridge = self.choice(alpha)
        basis = GaussianBasis(space.centres, bandwidth)
        if all(space.tuning[side] is space.samples[side] for side in _SIDES):
            return Model(basis, self._tuning_coef(alpha), lowest=0.0)
        # These terms have curvatures of 1 - alpha and alpha, and pulls of 0 and 1.
        half = (1 - alpha) / 2
        terms = Term("source", half, half), Term("target", 1 - half, -half)
        return replace(minimise(terms, space.samples, basis, ridge), lowest=0.0)

    def _tuning_coef(self, alpha: float) -> np.ndarray:
        if alpha not in self._coefs:
            bandwidth, ridge = self.choice(alpha)
            source_gram, target_gram, mean = self._moments[bandwidth]
            gram = (1 - alpha) * source_gram + alpha * target_gram
            self._coefs[alpha] = solve_ridge(gram, mean, ridge)
        return self._coefs[alpha]

    def _cross_validate(self, bandwidth: float) -> np.ndarray:
        """The held-out objective of one bandwidth, by alpha and ridge."""
        space = self.space
        alphas = np.array(self.alphas)[:, None]
        n_folds = space.grid.n_folds
        size = space.centres.shape[0]
        source = _Side(space, "source", bandwidth)
        target = _Side(space, "target", bandwidth)
        self._moments[bandwidth] = [source.gram, target.gram, target.kernel.mean(axis=0)]
        source_share = (1 - alphas) * source.row_share
        target_share = alphas * target.row_share

        def multiply(vectors: np.ndarray) -> np.ndarray:
            by_fold = vectors.reshape(n_folds, -1, size)
            product = source_share * (by_fold @ source.training_sums)
            if alphas.any():
                product += target_share * (by_fold @ target.training_sums)
            return product.reshape(-1, size)

        means = np.repeat(space.train["target"] @ target.kernel, len(alphas), axis=0)
        path = ridge_path(multiply, means, np.array(space.grid.ridges))
        if self.clip == "coefficients":
            path = np.maximum(path, 0)
        scores = np.zeros((len(alphas), len(space.grid.ridges)))
        shape = (len(alphas), len(space.grid.ridges), -1)
        for fold, coefs in enumerate(path.reshape(n_folds, -1, size)):
            at_source = np.maximum(coefs @ source.held[fold].T, 0).reshape(shape)
            at_target = np.maximum(coefs @ target.held[fold].T, 0).reshape(shape)
            scores += (1 - alphas) / 2 * np.mean(at_source**2, axis=2)
            scores += alphas / 2 * np.mean(at_target**2, axis=2) - at_target.mean(axis=2)
        return scores / n_folds


class _Side:
    """One sample's basis functions phi, and their products, for each fold.

    ``held`` has phi at each fold's held-out rows, and ``training_sums`` the sum of phi phi' over
    its other rows. ``row_share`` turns such a sum into a mean. ``gram`` is the mean over all rows.
    """

    def __init__(self, space: Workspace, name: str, bandwidth: float) -> None:
        self.kernel = space.kernel(name, bandwidth)
        self.held = [self.kernel[share > 0] for share in space.held[name]]
        size = self.kernel.shape[1]
        sums = np.empty((len(self.held), size, size))
        for fold, rows in enumerate(self.held):
            np.dot(rows.T, rows, out=sums[fold])
        total = sums[: space.n_filled[name]].sum(axis=0)  # any further folds repeat these
        if space.n_filled[name] > 1:
            np.subtract(total, sums, out=sums)
        self.training_sums = sums
        self.row_share = space.train[name].max(axis=1)[:, None, None]
        self.gram = total / len(self.kernel)


def ratio_search(space: Workspace, clip: str = "outputs") -> RatioSearch:
    """The ratios that IWCV needs: one for each alpha to train with, and alpha = 0 to score with."""
    return RatioSearch(space, (0.0, *space.grid.alphas), clip)


@dataclass(eq=False, repr=False)
class RuLSIF(BaseEstimator):
    r"""The relative density ratio, by least squares (Yamada et al. 2013).

    Estimates :math:`w_\alpha = p_\mathrm{te} / ((1 - \alpha) p_\mathrm{tr} + \alpha p_\mathrm{te})`
    as a sum of Gaussians at target rows, clipped at zero. With ``alpha=0`` that is the importance
    weight. A larger ``alpha`` bounds the ratio by :math:`1/\alpha`, which trades bias for variance.

    Parameters
    ----------
    alpha : float
        From 0 to 1.
    clip : str
        What cross-validation clips at zero before it scores a fold: the ratio's ``"outputs"``, or
        its ``"coefficients"``, as the code of the paper's first author does. The latter favours
        flat ratios. The final fit is the same kind of model either way.
    bandwidths : sequence of float or None
        Candidates, as multiples of the median distance from source and target rows to the centres.
        None is ``logspace(-1, 1, 11)``.
    ridges : sequence of float or None
        Candidates for the penalty on the heights. None is ``logspace(-3, 0, 11)``.
    n_centres : int
        The most Gaussians to use.
    n_folds : int
        Folds of cross-validation. It sees at most 2,000 rows of each sample; the final fit sees
        every row. A tie goes to the smoothest model.
    preprocessor : transformer or None
        Cloned, fitted on ``X``, and applied to every table, the target included.
    random_state : int, generator or None
        The random seed. The same seed gives the same ratio.

    Attributes
    ----------
    bandwidth_, ridge_ : float
        The choices of least-squares cross-validation.
    centres_, coef_ : array
        The Gaussians' centres and heights.
    cv_results_ : dict
        ``bandwidth``, ``ridge`` and the held-out objective, ``risk``, at each grid point.

    Examples
    --------
    >>> import numpy as np
    >>> from puc_lib import RuLSIF
    >>> rng = np.random.default_rng(0)
    >>> source, target = rng.normal(0, 1, (1000, 1)), rng.normal(1, 1, (1000, 1))
    >>> ratio = RuLSIF(alpha=0.5, n_centres=20, random_state=0).fit(source, X_target=target)
    >>> ratio.predict([[0.5]]).round(1)  # the two densities are equal here
    array([1.])
    """

    __metadata_request__fit = {"X_target": True}

    alpha: float = 0.0
    _: KW_ONLY
    clip: str = "outputs"
    bandwidths: Any = None
    ridges: Any = None
    n_centres: int = 200
    n_folds: int = 5
    preprocessor: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any = None, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` and target rows ``X_target``. Only a preprocessor sees ``y``."""
        check_alpha(self.alpha)
        check_choice("clip", self.clip, CLIPS)
        grid = read_grid(self)
        reader, source, target = read_tables(X, X_target, self.preprocessor, y=y)
        if target is None:
            warn(NO_TARGET.format("RuLSIF"))
            target = source
        space = Workspace({"source": source, "target": target}, grid, draw_seed(self.random_state))
        if space.is_apart():
            warn(NO_OVERLAP)
        search = RatioSearch(space, [self.alpha], self.clip)
        self._ratio: Model = search.fit(self.alpha)
        self.bandwidth_, self.ridge_ = search.choice(self.alpha)
        self.centres_ = space.centres
        self.coef_ = self._ratio.coef
        self.cv_results_ = cv_table(search.scores, bandwidth=space.bandwidths, ridge=grid.ridges)
        remember_table(self, reader)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The estimated ratio at each row."""
        rows = read_rows(self, X)
        return self._ratio(rows)

    def __sklearn_tags__(self) -> Tags:
        return with_input_tags(super().__sklearn_tags__(), self.preprocessor)
