"""A small network on MNIST under a shift in slant, with and without importance weights.

In ``network_tuning`` every weighting, and the lack of one, tries the same learning rates and weight
decays on the same draws. The unweighted network did best at the edge of a smaller grid, so the
highest rate and the most epochs were added, for every weighting. ``tuned_networks`` reads that
record, and tries each weighting's best settings on new draws. Both need PyTorch.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from puc_lib import ClassifierRatio, RuLSIF, datasets
from puc_lib.benchmark import Experiment, Row, Sizes, Task, Trial, read_record
from puc_studies import paper

SIZES = Sizes(positives=1000, negatives=0, unlabelled=4000, target=2000, test=5000)
STRENGTH = 3
LEAST_CHANCE = 0.03  # of going to either side
#: Where each weighting's ratio comes from, and its alpha.
WEIGHTINGS = {
    "none": ("none", 0.0),
    "RuLSIF": ("RuLSIF", 0.0),
    "RuLSIF, damped": ("RuLSIF", 0.5),
    "classifier": ("classifier", 0.0),
    "classifier, damped": ("classifier", 0.5),
    "exact": ("exact", 0.0),
}
GRID = tuple(product((0.003, 0.01, 0.03), (1e-4, 1e-3)))  # of learning rates and weight decays
EPOCHS = (5, 10, 20, 40, 80, 160, 320)  # after which the error is measured


@cache
def slanted_digits() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """MNIST at 14 by 14 pixels, whether each digit is even, and its chance to go to the source.

    A digit's slant is the slope of its ink's column on its ink's row.
    """
    images, digits = datasets.load_mnist()
    row, column = np.divmod(np.arange(28 * 28), 28)
    powers = np.column_stack([np.ones(28 * 28), row, column, row * row, row * column])
    mass, *sums = (images @ powers).T
    mean_row, mean_column, mean_square, mean_product = sums / mass
    slant = (mean_product - mean_row * mean_column) / (mean_square - mean_row**2)
    z = (slant - slant.mean()) / slant.std()
    to_source = LEAST_CHANCE + (1 - 2 * LEAST_CHANCE) * expit(STRENGTH * z)
    small = images.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4), dtype=float)
    return small.reshape(len(images), -1), digits % 2 == 0, to_source


def draw(seed: int) -> tuple[Trial, np.ndarray]:
    """A trial, and the exact importance weight of each row of its ``pu_data``."""
    images, is_even, to_source = slanted_digits()
    in_source = np.random.default_rng([seed, 1]).random(len(images)) < to_source
    task = Task("slant", images, is_even, in_source=in_source, sizes=SIZES)
    exact = (1 - to_source) / to_source * to_source.sum() / (1 - to_source).sum()
    return task.draw(seed), exact[task.draw_rows(seed).pu_data()[0]]


def weights_of(weighting: str, trial: Trial, exact: np.ndarray) -> np.ndarray:
    """The weight of each row of the trial's ``pu_data``."""
    kind, alpha = WEIGHTINGS[weighting]
    if kind == "none":
        return np.ones(len(exact))
    if kind == "exact":
        return exact
    estimator = RuLSIF if kind == "RuLSIF" else ClassifierRatio
    ratio = estimator(alpha=alpha, random_state=trial.seed)
    return ratio.fit(trial.unlabelled, X_target=trial.target).predict(trial.pu_data()[0])


def learning_curve(
    trial: Trial, weights: np.ndarray, rate: float, decay: float, stops: Sequence[int]
) -> list[Row]:
    """Train the listing's network, and test it on the target after each number of epochs."""
    import torch

    from puc_studies.network_listing import new_network, train_one_epoch

    X, s = trial.pu_data()
    X, w, test = (torch.as_tensor(values).float() for values in (X, weights, trial.test))
    P = X[s == 1], w[s == 1]
    U = X[s == 0], w[s == 0]
    torch.manual_seed(trial.seed)
    g = new_network(X.shape[1])
    adam = torch.optim.Adam(g.parameters(), rate, weight_decay=decay)
    rows = []
    for epoch in range(1, max(stops) + 1):
        train_one_epoch(g, adam, P, U, trial.prior)
        if epoch in stops:
            error = round(trial.error(g(test).detach().numpy().ravel()), 4)
            rows.append({"rate": rate, "decay": decay, "epochs": epoch, "error": error})
    return rows


def tuning_trial(dataset: str, seed: int) -> list[Row]:
    """Every weighting at every point of the grid."""
    trial, exact = draw(seed)
    rows = []
    for weighting in WEIGHTINGS:
        weights = weights_of(weighting, trial, exact)
        for rate, decay in GRID:
            curve = learning_curve(trial, weights, rate, decay, EPOCHS)
            rows += [{"method": weighting, **row} for row in curve]
    return rows


def tuned_trial(dataset: str, seed: int) -> list[Row]:
    """Every weighting, at the settings that did best for it at each number of epochs.

    ``weight_error`` is the mean squared distance of its weights from the exact ones, on U.
    """
    tuning = read_record("network_tuning").frame
    means = tuning.groupby(["method", "epochs", "rate", "decay"], as_index=False)["error"].mean()
    best = means.loc[means.groupby(["method", "epochs"])["error"].idxmin()]
    trial, exact = draw(seed)
    is_unlabelled = trial.pu_data()[1] == 0
    rows = []
    for weighting in WEIGHTINGS:
        weights = weights_of(weighting, trial, exact)
        weight_error = round(np.mean((weights - exact)[is_unlabelled] ** 2), 3)
        own = best[best["method"] == weighting]
        for (rate, decay), stops in own.groupby(["rate", "decay"])["epochs"]:
            curve = learning_curve(trial, weights, rate, decay, stops.tolist())
            rows += [{"method": weighting, **row, "weight_error": weight_error} for row in curve]
    return rows


def report(frame: pd.DataFrame) -> str:
    """The mean error of each network as its training goes on."""
    table = 100 * frame.pivot_table("error", ["method", "rate", "decay"], "epochs", sort=False)
    return "Mean error on the target in per cent, by epochs.\n" + table.round(1).to_string()


SETTINGS = {
    "sizes": SIZES._asdict(),
    "strength": STRENGTH,
    "least_chance": LEAST_CHANCE,
    "weightings": WEIGHTINGS,
}
EXPERIMENTS = (
    Experiment(
        "network_tuning",
        "A network on slanted digits, tuned alike with and without weights; needs PyTorch",
        ("slant",),
        tuning_trial,
        2,
        SETTINGS | {"grid": GRID},
        paper.files("table1"),
        report,
    ),
    Experiment(
        "tuned_networks",
        "The same networks at their best settings, on new draws; needs PyTorch",
        ("slant",),
        tuned_trial,
        10,
        SETTINGS,
        paper.files("table1"),
        report,
    ),
)
