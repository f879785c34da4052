"""The steps that the squared-loss classifiers share, before and after each one's own risk."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from puc_lib._common.base import NO_OVERLAP, NO_TARGET, BasePUClassifier
from puc_lib._common.basis import LinearBasis, Matrix
from puc_lib._common.inputs import check_choice, warn
from puc_lib._common.samples import Samples
from puc_lib._paper.ratio import CLIPS, RatioSearch
from puc_lib._paper.selection import BASES, Selection, ratio_search
from puc_lib._paper.workspace import Workspace, cv_table, read_grid


@dataclass(eq=False, repr=False)
class LeastSquaresClassifier(BasePUClassifier):
    """A subclass's ``fit`` makes a ``_workspace``, minimises its risk, and calls ``_keep``."""

    # Groups that are routed to a splitter need not be requested here as well.
    __metadata_request__fit = {"X_target": True, "groups": False}
    prior: float | None = None
    _: KW_ONLY
    basis: str = "gaussian"
    bandwidths: Any = None
    ridges: Any = None
    n_centres: int = 200
    n_folds: int = 5
    preprocessor: Any = None
    pos_label: Any = None
    random_state: Any = None

    def _members(self, samples: Samples) -> dict[str, Any]:
        """The rows of each sample that is drawn from ``X``. A slice spares a copy of them all."""
        source = slice(None) if samples.population.all() else samples.population
        return {"positives": samples.labelled, "source": source}

    def _workspace(self, samples: Samples) -> Workspace:
        """Those samples and any target, with the grid to search."""
        check_choice("basis", self.basis, BASES)
        grid = read_grid(self)
        members, groups = self._members(samples), samples.groups
        rows = {name: samples.rows[at] for name, at in members.items()}
        if samples.target is not None:
            rows["target"] = samples.target
        by_sample = None if groups is None else {name: groups[at] for name, at in members.items()}
        return Workspace(rows, grid, samples.seed, by_sample)

    def _keep(self, chosen: Selection, space: Workspace, prior: float) -> Self:
        """Store the chosen model as fitted attributes."""
        self._model = model = chosen.model
        self.alpha_, self.bandwidth_, self.ridge_ = chosen.alpha, chosen.bandwidth, chosen.ridge
        self.coef_, self.intercept_, self.centres_ = model.coef, model.intercept, None
        if isinstance(model.basis, LinearBasis):
            self.intercept_ -= float(model.basis.origin @ model.coef)
        else:
            self.centres_ = space.centres
        self.cv_results_ = cv_table(
            chosen.scores,
            alpha=space.grid.alphas if chosen.ratio else None,
            bandwidth=space.bandwidths if chosen.bandwidth else None,
            ridge=space.grid.ridges,
        )
        self.prior_ = prior
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class WeightedClassifier(LeastSquaresClassifier):
    """The further steps of a classifier whose risk carries importance weights."""

    centres: str = "target"
    clip: str = "outputs"
    alphas: Any = None

    def _ratios(self, space: Workspace) -> RatioSearch | None:
        """RuLSIF's ratio for each alpha, or None when there is no target."""
        check_choice("clip", self.clip, CLIPS)
        if "target" not in space.samples:
            warn(NO_TARGET.format(type(self).__name__))
            return None
        if space.is_apart():
            raise ValueError(NO_OVERLAP)
        return ratio_search(space, self.clip)

    def _place_centres(self, space: Workspace) -> Workspace:
        """The workspace of the classifier's own kernels."""
        check_choice("centres", self.centres, ("target", "source"))
        return space if self.centres == "target" else space.without_target()


def importance(chosen: Selection, rows: Matrix) -> np.ndarray:
    """The chosen importance weight of each row."""
    return chosen.ratio(rows) if chosen.ratio else np.ones(rows.shape[0])
