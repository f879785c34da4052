"""The paper's tables under the hinted reading, and then as near as we can bring them.

The hinted reading is our own code, with two choices that the first author's published code hints
at: RuLSIF's cross-validation clips coefficients, and PU and PN never see the target. We never ran
his code. The paper itself says that the prior is estimated by kernel means. The records of this
reading are ``code1`` and ``code2``.

The reconstruction adds a scaling and a smallest ridge that were picked for their fit: they are the
first row of ``search.ranking``.
"""

import numpy as np

from puc_lib._paper.ratio import ratio_search
from puc_lib._paper.selection import Grid, select
from puc_lib.benchmark import Experiment, Row, Trial, load_task
from puc_studies import paper
from puc_studies.scalings import scaled_tasks
from puc_studies.search import RIDGES

CLIP, ON_SOURCE = "coefficients", ("PU", "PN")
SCALING, PRIOR, SMALLEST_RIDGE = "whole-file", "km2", 0.01
GRID = Grid(ridges=tuple(ridge for ridge in RIDGES if round(ridge, 3) >= SMALLEST_RIDGE))


def as_hinted(trial: Trial, grid: Grid) -> list[Row]:
    """One row for each method. PUc's also has the error of the same fit without weights."""
    on_target, risks = paper.workspace(trial, grid), paper.Risks(trial)
    on_source, ratios, rows = on_target.without_target(), ratio_search(on_target, CLIP), []
    for method in paper.table_methods(trial.task):
        terms, value = risks.of(method, PRIOR)
        space = on_source if method in ON_SOURCE else on_target
        weights = ratios if method in paper.WEIGHTED else None
        chosen = select(terms, space, "gaussian", weights, weights)
        row = {
            "method": method,
            "error": trial.error(chosen.model(trial.test)),
            "prior_value": value,
            "alpha": chosen.alpha if weights else np.nan,
            "effective_share": paper.effective_share(chosen, trial),
        }
        if method == "PUc":
            unweighted = select(terms, space, "gaussian").model
            row["error_unweighted"] = trial.error(unweighted(trial.test))
        rows.append(row)
    return rows


def hinted_trial(dataset: str, seed: int) -> list[Row]:
    """The columns as stored, and the default grid."""
    return as_hinted(load_task(dataset).draw(seed), Grid())


def reconstructed_trial(dataset: str, seed: int) -> list[Row]:
    """The scaling and the ridges that were picked for their fit."""
    tasks = scaled_tasks(dataset)
    task = tasks.get(SCALING) or tasks.get("unit") or tasks["stored"]
    return as_hinted(task.draw(seed), GRID)


def experiments(number: int) -> tuple[Experiment, Experiment]:
    """One table under both readings."""
    choices: dict = {"clip": CLIP, "on_source": list(ON_SOURCE), "estimator": PRIOR}
    picked: dict = choices | {"grid": GRID, "scaling": SCALING}
    hinted = f"The paper's Table {number} under the hinted reading: our code, with two more choices"
    fitted = f"The paper's Table {number}, under the setting that comes nearest to its figures"
    return (
        paper.on_table(number, f"code{number}", hinted, hinted_trial, **choices),
        paper.on_table(number, f"reconstructed{number}", fitted, reconstructed_trial, **picked),
    )


EXPERIMENTS = (*experiments(1), *experiments(2))
