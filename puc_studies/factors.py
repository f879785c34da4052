"""Where PUc's gain over PU comes from: a factorial experiment on Table 2's benchmarks.

Four factors are crossed on shared samples: where the classifier's kernels sit, the weights, the
prior and the scaling. The tables' design balances the classes on each side after the split, which
is not quite a covariate shift, so a control balances them before it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from puc_lib._paper.least_squares import pu_terms
from puc_lib._paper.ratio import CLIPS, ratio_search
from puc_lib._paper.selection import Grid, Ratios, Workspace, select
from puc_lib.benchmark import Row, Task, Trial, median_split
from puc_lib.benchmark._splits import RARE, USUAL, is_central
from puc_studies.paper import effective_share, on_table, prior_value, workspace
from puc_studies.scalings import scaled_tasks

#: Where the classifier's kernels sit, and which weights it has.
CELLS = tuple(product(("source", "target"), ("none", *CLIPS, "exact")))
CONTROL_CELLS = (
    ("source", "none"),
    ("target", "none"),
    ("target", "coefficients"),
    ("target", "exact"),
)
# The exact ratio has two values, and these alphas put them 55, 9 and 1.5 times apart.
EXACT_ALPHAS = (0.05, 0.5, 0.95)


class SplitRatio:
    """The density ratio of the median split of ``X``, in the place of RuLSIF's estimate."""

    def __init__(self, X: np.ndarray, space: Workspace) -> None:
        self.space, self.mean = space, X.mean(axis=0)
        distance, central = np.linalg.norm(X - self.mean, axis=1), is_central(X)
        self.radius = (distance[central].max() + distance[~central].min()) / 2
        self.source_share = np.where(central, USUAL, RARE).mean()

    def at(self, alpha: float, rows: np.ndarray) -> np.ndarray:
        chance = np.where(np.linalg.norm(rows - self.mean, axis=1) < self.radius, USUAL, RARE)
        source, target = chance / self.source_share, (1 - chance) / (1 - self.source_share)
        return target / ((1 - alpha) * source + alpha * target)

    def weights(self, alpha: float, name: str) -> np.ndarray:
        return self.at(alpha, self.space.tuning[name])

    def fit(self, alpha: float) -> Callable[[np.ndarray], np.ndarray]:
        return partial(self.at, alpha)


def fit_cells(
    X: np.ndarray, trial: Trial, priors: Sequence[str], cells: Sequence[tuple[str, str]]
) -> list[Row]:
    """One row for each prior and cell. ``trial`` was drawn from ``X`` after a median split."""

    @cache
    def space(centres: str, grid: Grid) -> Workspace:
        whole = workspace(trial, grid)
        return whole if centres == "target" else whole.without_target()

    shared = space("target", Grid())
    ratios: dict[str, Ratios | None] = {"none": None, "exact": SplitRatio(X, shared)}
    ratios |= {clip: ratio_search(shared, clip) for clip in CLIPS}
    values = {prior: prior_value(trial, prior) for prior in priors}
    on_target = replace(trial, test=trial.target, test_labels=np.asarray(trial.target_labels))
    rows = []
    for prior, (centres, weights) in product(priors, cells):
        grid, ratio = Grid(EXACT_ALPHAS) if weights == "exact" else Grid(), ratios[weights]
        chosen = select(pu_terms(values[prior]), space(centres, grid), "gaussian", ratio, ratio)
        rows.append(
            {
                "prior": prior,
                "centres": centres,
                "weights": weights,
                "method": "PUc" if ratio else "PU",
                "error": trial.error(chosen.model(trial.test)),
                "error_on_target": round(on_target.error(chosen.model(trial.target)), 4),
                "prior_value": round(values[prior], 4),
                "alpha": chosen.alpha if ratio else np.nan,
                "effective_share": effective_share(chosen, trial),
            }
        )
    return rows


def balanced_first(task: Task, seed: int) -> tuple[np.ndarray, Trial]:
    """Equally many rows of each class, and a trial on them that keeps each side's own prior."""
    rng = np.random.default_rng(seed)
    classes = [rng.permutation(np.flatnonzero(task.y == label)) for label in (1, 0)]
    keep = np.concatenate([rows[: min(map(len, classes))] for rows in classes])
    X = task.X[keep]
    balanced = replace(task, X=X, y=task.y[keep], in_source=median_split(X, rng))
    return X, replace(balanced.draw(rng), seed=seed)


def factors_trial(dataset: str, seed: int) -> list[Row]:
    """Every cell under both scalings and both priors, then the control's cells."""

    @cache  # scaling leaves a binary table as it was
    def crossed(task: Task) -> list[Row]:
        return fit_cells(task.X, task.draw(seed), ("known", "km2"), CELLS)

    tasks = scaled_tasks(dataset)
    stored = tasks["stored"]
    blocks = {
        ("after", "stored"): crossed(stored),
        ("after", "unit"): crossed(tasks.get("unit", stored)),
        ("before", "stored"): fit_cells(*balanced_first(stored, seed), ["known"], CONTROL_CELLS),
    }
    return [
        {"balance": balance, "scaling": scaling, **row}
        for (balance, scaling), rows in blocks.items()
        for row in rows
    ]


def exact_weights_trial(dataset: str, seed: int) -> list[Row]:
    """The exact weights in the fit alone, then in cross-validation's score alone.

    ``factors`` has them in both and in neither, on the same samples.
    """
    tasks = scaled_tasks(dataset)
    task = tasks.get("unit", tasks["stored"])
    trial, rows = task.draw(seed), []
    space = workspace(trial, Grid(EXACT_ALPHAS))
    exact = SplitRatio(task.X, space)
    for method, ratios in {"fit": (exact, None), "score": (None, exact)}.items():
        chosen = select(pu_terms(trial.prior), space, "gaussian", *ratios)
        row = {"method": method, "error": trial.error(chosen.model(trial.test))}
        rows.append(row | {"effective_share": effective_share(chosen, trial)})
    return rows


def report(frame: pd.DataFrame) -> str:
    """The mean error of each cell."""
    cells = ["balance", "scaling", "prior", "centres", "weights"]
    table = 100 * frame.pivot_table("error", cells, "dataset", sort=False)
    return "Mean error in per cent.\n" + table.assign(mean=table.mean(axis=1)).round(1).to_string()


EXACT = "Table 2 with the exact weights in the fit alone, or in cross-validation's score alone"
EXPERIMENTS = (
    on_table(
        2,
        "factors",
        "Table 2's gain, split between the kernels' place, the weights, the prior and the scaling",
        factors_trial,
        50,
        summarise=report,
        exact_alphas=list(EXACT_ALPHAS),
    ),
    on_table(2, "exact_weights", EXACT, exact_weights_trial, 50, Grid(EXACT_ALPHAS)),
)
