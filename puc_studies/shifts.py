"""Which method suits which kind of shift, and what a wrong target prior costs.

Rows lie in clumps along a valley, the parabola x2 = x1^2 / 2. A clump has a normal position x1
along the valley and a normal height above its floor. The source's positives lie above the floor
and its negatives below, so the best boundary is the parabola and no straight line is right.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from puc_lib import (
    FixedNegativeClassifier,
    PUcClassifier,
    PUClassifier,
    PUcTeClassifier,
)
from puc_lib._practice.default.calibrated import with_priors
from puc_lib.benchmark import TASKS, Experiment, Row, Sizes, Trial, fit
from puc_studies.beyond import PRIOR, fit_auto

TOLD = (0.3, 0.4, 0.5, 0.6, 0.7)  # target priors, of which one half is right
SIZES = Sizes(300, 0, 700, 700, 4000)
START, HEIGHT, SPREAD = -1.0, 0.8, 0.5  # the source's position; each class's height, and its spread


class Population(NamedTuple):
    """Clumps as (share, class, position, height). Classes are swapped past ``swapped_from``."""

    clumps: tuple[tuple[float, int, float, float], ...]
    swapped_from: float = np.inf

    @property
    def prior(self) -> float:
        return sum(share for share, label, _, _ in self.clumps if label > 0)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Independent rows, and their classes."""
        clumps = np.array(self.clumps)
        _, labels, position, height = clumps[rng.choice(len(clumps), size, p=clumps[:, 0])].T
        x1 = rng.normal(position)
        rows = np.column_stack([x1, x1**2 / 2 + rng.normal(height, SPREAD)])
        return rows, np.where(x1 > self.swapped_from, -labels, labels)

    def posterior(self, rows: np.ndarray) -> np.ndarray:
        """The chance that each row is positive."""
        shares, labels, position, height = np.array(self.clumps).T
        x1, above = rows[:, :1], rows[:, 1:] - rows[:, :1] ** 2 / 2
        mass = shares * np.exp(-((x1 - position) ** 2 + ((above - height) / SPREAD) ** 2) / 2)
        chance = mass @ (labels > 0) / mass.sum(axis=1)
        return np.where(rows[:, 0] > self.swapped_from, 1 - chance, chance)


def moved(positives: float, negatives: float, prior: float = PRIOR) -> Population:
    """The source, with each class moved this many standard deviations along the valley."""
    return Population(
        ((prior, 1, START + positives, HEIGHT), (1 - prior, -1, START + negatives, -HEIGHT))
    )


def _with_new(label: int) -> Population:
    """Half of one class becomes a new clump, on the far side of the other class."""
    old, new = (0.25, label, START, label * HEIGHT), (0.25, label, START, -3 * label * HEIGHT)
    return Population((old, new, (0.5, -label, START, -label * HEIGHT)))


SOURCE = moved(0, 0)
KINDS = {
    "simulated-none": SOURCE,
    "simulated-covariate": moved(2, 2),
    "simulated-positive-only": moved(2, 0),
    "simulated-negative-only": moved(0, 2),
    "simulated-new-positives": _with_new(1),
    "simulated-new-negatives": _with_new(-1),
    "simulated-prior": moved(0, 0, 0.2),
    "simulated-posterior": SOURCE._replace(swapped_from=0.0),
}


def draw(target: Population, rng: np.random.Generator) -> Trial:
    """The samples of one trial. There are no labelled negatives."""
    positives = moved(0, 0, 1).sample(SIZES.positives, rng)[0]
    unlabelled, rows = SOURCE.sample(SIZES.unlabelled, rng)[0], target.sample(SIZES.target, rng)[0]
    return Trial(positives, positives[:0], unlabelled, rows, *target.sample(SIZES.test, rng))


def kind_trial(dataset: str, seed: int) -> list[Row]:
    """Each method at its defaults. ``given`` names the priors that it was told."""
    trial = _known(dataset, seed)
    auto, rows = fit_auto(trial), []
    for method, given, model in (
        ("PU", "source", fit(PUClassifier(), trial, priors="source")),
        ("PUc", "source", fit(PUcClassifier(), trial, priors="source")),
        ("Auto", "source", with_priors(auto, PRIOR, None)),
        ("PUc-te", "both", fit(PUcTeClassifier(), trial)),
        ("FixedNegative", "both", fit(FixedNegativeClassifier(), trial)),
        ("Auto", "both", auto),
    ):
        error = trial.error(model.decision_function(trial.test))
        rows.append({"method": method, "given": given, "error": error})
    ideal = trial.error(KINDS[dataset].posterior(trial.test) - 0.5)
    return [*rows, {"method": "ideal", "given": "densities", "error": ideal}]


def _known(dataset: str, seed: int) -> Trial:
    """A trial of one kind of shift, with its priors and its seed."""
    trial = draw(KINDS[dataset], np.random.default_rng(seed))
    return replace(trial, prior=PRIOR, target_prior=KINDS[dataset].prior, seed=seed)


def told_trial(trial: Trial) -> list[Row]:
    """The shortcut that suits the shift, and Auto, each told right and wrong target priors."""
    shortcut = FixedNegativeClassifier if "positive" in trial.task else PUcTeClassifier
    auto, rows = fit_auto(trial), []
    models = [("Auto", told, with_priors(auto, PRIOR, told)) for told in (None, *TOLD)]
    models += [("shortcut", told, fit(shortcut(target_prior=told), trial)) for told in TOLD]
    for method, told, model in models:
        error = trial.error(model.decision_function(trial.test))
        rows.append({"method": method, "told": told or np.nan, "error": error})
    return rows


def told_report(frame: pd.DataFrame) -> str:
    table = 100 * frame.groupby(["dataset", "method", "told"], dropna=False)["error"].mean()
    return "Mean error in per cent, by the target prior given\n" + str(table.unstack().round(1))


def kind_report(frame: pd.DataFrame) -> str:
    table = 100 * frame.pivot_table("error", "dataset", ["given", "method"], sort=False)
    return "Mean error in per cent, by the priors that were given\n" + table.round(1).to_string()


SETTINGS = {"sizes": SIZES._asdict(), "source": SOURCE.clumps, "spread": SPREAD}
TARGETS = {name: target.clumps for name, target in KINDS.items()}
EXPERIMENTS = (
    Experiment(
        "kinds",
        "Simulated: each method under each kind of shift",
        tuple(KINDS),
        kind_trial,
        20,
        SETTINGS | {"targets": TARGETS},
        summarise=kind_report,
    ),
    Experiment.on_tasks(
        "target_priors",
        "The shortcuts and Auto on Table 1's shifts, given a wrong target prior",
        TASKS["table1"],
        told_trial,
        20,
        {"told": TOLD},
        told_report,
    ),
)
