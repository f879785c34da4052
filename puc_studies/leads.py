"""Guesses at why our errors on MNIST are below Table 1's. All were made after seeing the gap.

Each changes the reconstructed setting, and none is part of it. As in the search, an unweighted fit
with kernels on target rows stands for PUc.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from puc_lib._common.basis import GaussianBasis, Model
from puc_lib._paper.least_squares import Term, minimise, minimiser_path, pu_terms
from puc_lib._paper.selection import Workspace, best, select
from puc_lib.benchmark import Row, Trial, load_task
from puc_lib.risks import squared_loss
from puc_studies import paper
from puc_studies.reconstruction import GRID, PRIOR

#: ``uniform`` draws the class that does not shift from all of its digits alike. ``swapped`` makes
#: the digits below 4 the usual ones in the source. ``standardised`` scales each pixel by the file.
DESIGNS = ("", "uniform", "swapped", "standardised", "swapped uniform", "standardised uniform")
LOW_PRIOR = 0.35


@cache
def pixel_scaler(dataset: str) -> StandardScaler:
    return StandardScaler().fit(load_task(dataset).X)


def draw(dataset: str, seed: int, design: str) -> Trial:
    task = load_task(dataset)
    subclass = ~task.subclass if "swapped" in design else task.subclass
    if "uniform" in design:
        subclass = subclass & (task.y == (task.shift == "positives"))
    trial = replace(task, subclass=subclass).draw(seed)
    return trial.transformed(pixel_scaler(dataset).transform) if "standard" in design else trial


def tuned_on_squared_loss(
    terms: list[Term], space: Workspace, weights: dict | None = None
) -> Model:
    """Cross-validation on the loss that is trained on, which is one reading of section 3.3.

    Any ``weights``, by sample, enter only the final fit.
    """
    ridges, masses = np.array(space.grid.ridges), [space.train[term.sample] for term in terms]
    scores = np.zeros((len(space.bandwidths), len(ridges)))
    for score, width in zip(scores, space.bandwidths, strict=True):
        features = [space.kernel(term.sample, width) for term in terms]
        coefs = minimiser_path(terms, features, masses, ridges, False)[0]
        for term, phi in zip(terms, features, strict=True):
            g = coefs @ phi.T  # by fold, ridge and row
            loss = term.as_positive * squared_loss(g) + term.as_negative * squared_loss(-g)
            score += np.einsum("frn,fn->r", loss, space.held[term.sample])
    at_width, at_ridge = best(scores)
    basis = GaussianBasis(space.centres, space.bandwidths[at_width])
    return minimise(terms, space.samples, basis, ridges[at_ridge], weights)


def leads_trial(dataset: str, seed: int) -> list[Row]:
    """Each design. The unchanged one is also fitted with a low prior, and on the squared loss."""
    rows = []
    for design in DESIGNS:
        trial = draw(dataset, seed, design)
        on_target, risks = paper.workspace(trial, GRID), paper.Risks(trial)
        for method in paper.table_methods(dataset):
            space = on_target.without_target() if method == "PU" else on_target
            terms = risks.of(method, PRIOR)[0]
            models = {design or "unchanged": select(terms, space, "gaussian").model}
            if not design:
                low = pu_terms(LOW_PRIOR, terms[1].sample)
                models["low prior"] = select(low, space, "gaussian").model
                models["squared loss"] = tuned_on_squared_loss(terms, space)
            for lead, model in models.items():
                error = trial.error(model(trial.test))
                rows.append({"lead": lead, "method": method, "error": error})
    return rows


def report(frame: pd.DataFrame) -> str:
    return str(100 * frame.pivot_table("error", "lead", ["dataset", "method"]).round(3))


DESCRIPTION = "Table 1 under each of our guesses at why its published errors are higher"
SETTINGS = {"designs": list(DESIGNS), "low_prior": LOW_PRIOR}
EXPERIMENTS = (paper.on_table(1, "leads", DESCRIPTION, leads_trial, 20, GRID, report, **SETTINGS),)
