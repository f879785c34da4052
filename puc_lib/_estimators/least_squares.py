"""The fit that the squared-loss classifiers share. Each supplies only the terms of its risk."""

from typing import Any, Self

import numpy as np

from puc_lib._core.basis import LinearBasis, Matrix
from puc_lib._core.kernel.least_squares import Term
from puc_lib._core.kernel.ratio import CLIPS
from puc_lib._core.kernel.selection import BASES, ratio_search, select
from puc_lib._core.kernel.workspace import Workspace
from puc_lib._core.overlap import no_overlap
from puc_lib._estimators.base import NO_OVERLAP, BasePUClassifier
from puc_lib._estimators.grid import cv_table, read_grid
from puc_lib._estimators.inputs import check_choice
from puc_lib._estimators.samples import Samples


class LeastSquaresClassifier(BasePUClassifier):
    """Validate, cross-validate, fit, store."""

    basis: str
    _weighted = False  # the risk carries importance weights
    _for_shift = False  # the risk differs when there is a target

    def _terms(self, samples: Samples, prior: float) -> list[Term]:
        raise NotImplementedError

    def _named(self, samples: Samples, prior: float) -> dict[str, Matrix]:
        return {"positives": samples.positives, "source": samples.unlabelled}

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        """Fit to source rows ``X`` with labels ``y``, and unlabelled target rows ``X_target``."""
        check_choice("basis", self.basis, BASES)
        clip, centres = getattr(self, "clip", "outputs"), getattr(self, "centres", "target")
        check_choice("clip", clip, CLIPS)
        check_choice("centres", centres, ("target", "source"))
        grid = read_grid(self, getattr(self, "alphas", None))
        samples = self._read_fit(X, y, X_target)
        prior = self._source_prior(samples)
        named = self._named(samples, prior)
        if samples.target is not None:
            named["target"] = samples.target
        space, ratios = Workspace(named, grid, samples.seed), None
        if self._weighted and samples.target is not None:
            if no_overlap(space):
                raise ValueError(NO_OVERLAP)
            ratios = ratio_search(space, clip)
        elif self._for_shift:
            self._warn_of_target(space)
        if centres == "source":
            space = space.without_target()
        chosen = select(self._terms(samples, prior), space, self.basis, ratios, ratios)

        self._model = model = chosen.model
        self.alpha_, self.bandwidth_, self.ridge_ = chosen.alpha, chosen.bandwidth, chosen.ridge
        self.coef_, self.intercept_, self.centres_ = model.coef, model.intercept, None
        if isinstance(model.basis, LinearBasis):
            self.intercept_ -= float(model.basis.origin @ model.coef)
        else:
            self.centres_ = model.basis.centres
        if self._weighted:
            self.weights_ = (
                chosen.ratio(samples.rows) if chosen.ratio else np.ones(len(samples.labelled))
            )
        self.cv_results_ = cv_table(
            chosen.scores,
            alpha=grid.alphas if ratios else None,
            bandwidth=space.bandwidths if chosen.bandwidth else None,
            ridge=grid.ridges,
        )
        self.prior_ = prior
        return self

    def _decision(self, rows: Matrix) -> np.ndarray:
        return self._model(rows)
