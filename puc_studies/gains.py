"""What PUc gains over PU, by the model's capacity, the shift's strength and the sample's size.

The strength and the size are varied one at a time, around a strength of 3 and the paper's sizes.
Every trial fits all four models, with the prior known. The design was fixed before any run.
"""

import numpy as np
import pandas as pd

from puc_lib._common.basis import Basis, GaussianBasis, LinearBasis, Model
from puc_lib._paper.least_squares import minimiser_path, pu_terms
from puc_lib._paper.ratio import ratio_search
from puc_lib._paper.selection import Grid, Workspace, best, select
from puc_lib.benchmark import Experiment, Row, Trial
from puc_studies import paper, tilts

#: Each model, as the ``basis`` and ``n_centres`` of ``PUClassifier`` and ``PUcClassifier``.
MODELS = {
    "line": ("linear", 200),
    "5 kernels": ("gaussian", 5),
    "20 kernels": ("gaussian", 20),
    "200 kernels": ("gaussian", 200),
}
#: The strength of the shift, and the number of source rows.
SETTINGS = ((3, 1000), (1, 1000), (6, 1000), (0, 1000), (3, 250), (3, 2000))
TRIALS = 30


def compare(trial: Trial, models: dict[str, tuple[str, int]]) -> list[Row]:
    """For each model, the errors of PU and PUc, as they tune themselves and at their best ridge.

    Models with equally many centres share their kernels and their density ratio.
    """
    samples = {"positives": trial.positives, "source": trial.unlabelled, "target": trial.target}
    terms = pu_terms(trial.prior)
    searches = {}
    rows = []
    for model, (basis, n_centres) in models.items():
        if n_centres not in searches:
            space = Workspace(samples, Grid(n_centres=n_centres), trial.seed)
            searches[n_centres] = ratio_search(space)
        ratios = searches[n_centres]
        pu = select(terms, ratios.space, basis)
        puc = select(terms, ratios.space, basis, ratios, ratios)
        assert puc.alpha is not None
        weights = [ratios.weights(puc.alpha, term.sample) for term in terms]
        pu_best, puc_best = at_best_ridge(trial, ratios.space, basis, weights)
        fits = {"pu": pu.model, "puc": puc.model, "pu_best": pu_best, "puc_best": puc_best}
        errors = {name: round(trial.error(fit(trial.test)), 4) for name, fit in fits.items()}
        rows.append({"model": model, **errors})
    return rows


def at_best_ridge(
    trial: Trial, space: Workspace, basis: str, weights: list[np.ndarray]
) -> list[Model]:
    """The fit without weights and the fit with them, each tuned on the target's true classes.

    Those are the classes of the target's sample, and never of the test rows. A kernel model gets
    its best bandwidth as well.
    """
    terms = pu_terms(trial.prior)
    masses = [np.stack([np.ones_like(values), values]) / len(values) for values in weights]
    ridges = np.array(space.grid.ridges)
    names = ("positives", "source", "target")
    candidates: list[tuple[Basis, list[np.ndarray]]] = []
    if basis == "linear":
        line = LinearBasis(trial.unlabelled.mean(axis=0))
        candidates.append((line, [line(space.tuning[name]) for name in names]))
    else:
        for width in space.bandwidths:
            kernels = [space.kernel(name, width) for name in names]
            candidates.append((GaussianBasis(space.centres, width), kernels))

    is_positive = np.asarray(trial.target_labels) > 0
    errors = np.empty((2, len(candidates), len(ridges)))
    paths = []
    for number, (_, features) in enumerate(candidates):
        coefs, intercepts = minimiser_path(terms, features[:2], masses, ridges, basis == "linear")
        scores = coefs @ features[2].T + intercepts[:, :, None]
        errors[:, number] = np.mean((scores > 0) != is_positive, axis=2)
        paths.append((coefs, intercepts))

    fits = []
    for side in (0, 1):
        number, ridge = best(errors[side])
        coefs, intercepts = paths[number]
        fits.append(Model(candidates[number][0], coefs[side, ridge], intercepts[side, ridge]))
    return fits


def cells() -> tuple[str, ...]:
    """Each cell's name is its table, end, strength and size. With no shift there is one end."""
    names = []
    for strength, rows in SETTINGS:
        ends = list(tilts.ENDS) if strength else ["high"]
        for table in tilts.PAPERS_TABLES:
            names += [f"{table}/{end}/{strength}/{rows}" for end in ends]
    return tuple(names)


def gains_trial(cell: str, seed: int) -> list[Row]:
    """Every model on one draw of a cell. ``rows`` is the size that the source really had."""
    table, end, strength, rows = cell.split("/")
    trial = tilts.tilted_trial(table, end, seed, float(strength), int(rows))
    size = len(trial.positives) + len(trial.unlabelled)
    return [row | {"rows": size} for row in compare(trial, MODELS)]


def report(frame: pd.DataFrame) -> str:
    """The mean gain of each model under each setting."""
    setting = frame["dataset"].str.split("/", n=2).str[2].rename("strength/rows")
    gain = 100 * (frame["pu"] - frame["puc"])
    table = gain.groupby([setting, frame["model"]], sort=False).mean().unstack(sort=False)
    return "Points of error that PUc saves over PU.\n" + table.round(1).to_string()


EXPERIMENTS = (
    Experiment(
        "gains",
        "PUc against PU under shifts with overlap, by model, strength of shift and sample size",
        cells(),
        gains_trial,
        TRIALS,
        {
            "models": MODELS,
            "least_chance": tilts.LEAST_CHANCE,
            "mnist_components": tilts.MNIST_COMPONENTS,
            "test_rows": tilts.TEST_ROWS,
        },
        paper.files("table2") + paper.files("table1"),
        report,
    ),
)
