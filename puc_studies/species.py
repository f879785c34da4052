"""Presence-only data: shrinkage on the eels, and prediction of an independent plant survey."""

import warnings
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.preprocessing import StandardScaler

from puc_lib import (
    AutoPUClassifier,
    PUcClassifier,
    PUClassifier,
    PULogisticRegression,
    estimate_prior,
    scenarios,
)
from puc_lib._practice.default.calibrated import with_priors
from puc_lib._slides.likelihood import Likelihood
from puc_lib.benchmark import Experiment, Row
from puc_lib.datasets import load_eels, load_plants
from puc_studies.calibration import calibration_gap, reliability

# Every variable that is recorded at all 1,500 sites.
EEL_COLUMNS = [
    "SegSumT",
    "SegTSeas",
    "SegLowFlow",
    "DSDist",
    "DSMaxSlope",
    "USAvgT",
    "USRainDays",
    "USSlope",
    "USNative",
    "DSDam",
]
EEL_SIZES = {"n_labelled": 300, "n_unlabelled": 1000}
EEL_COPIES = 20

# The continuous variables; `age` and `toxicats` are class codes.
PLANT_COLUMNS = [
    "deficit",
    "dem",
    "hillshade",
    "mas",
    "mat",
    "r2pet",
    "rain",
    "slope",
    "sseas",
    "tseas",
    "vpd",
]
# The ten with the most presence records, most first.
SPECIES = ("nz05", "nz52", "nz36", "nz38", "nz43", "nz50", "nz22", "nz19", "nz08", "nz25")
N_BACKGROUND, N_TARGET, PLANT_RIDGE, N_BINS = 2000, 1000, 1e-3, 5


def plain_logistic(X: np.ndarray, labels: np.ndarray, ridge: float = 0.0) -> np.ndarray:
    """The intercept and slopes of an ordinary logistic regression."""
    return (
        Likelihood(np.c_[np.ones(len(X)), X], 1.0 * labels, ridge, np.ones(len(X))).solve(1.0).coef
    )


def shrinkage(population: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> list[Row]:
    """Fit one case-control sample of a labelled population, and compare slopes with its own.

    ``scale`` is the multiple of the reference slopes that comes nearest to a method's, and
    ``distance`` is the length of their difference over the length of the reference.
    """
    features = StandardScaler().fit_transform(population.to_numpy(float))
    reference = plain_logistic(features, y)[1:]
    X, s, hidden = scenarios.case_control(features, y, **EEL_SIZES, replace=True, random_state=rng)

    def row(method: str, slopes: np.ndarray) -> Row:
        return {
            "method": method,
            "scale": slopes @ reference / (reference @ reference),
            "distance": np.linalg.norm(slopes - reference) / np.linalg.norm(reference),
            **dict(zip(population.columns, slopes, strict=True)),
        }

    rows = [row("reference", reference), row("PN", plain_logistic(X, hidden)[1:])]
    rows.append(row("naive", plain_logistic(X, s)[1:]))
    for solver in ("EM", "MM"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # recorded as `converged`
            model = PULogisticRegression(prior=y.mean(), solver=solver.lower()).fit(X, s)
        rows.append(
            {**row(solver, model.coef_), "steps": model.n_iter_, "converged": model.converged_}
        )
    return rows


def survey(
    positives: np.ndarray,
    unlabelled: np.ndarray,
    target: np.ndarray,
    test: np.ndarray,
    labels: np.ndarray,
    priors: Mapping[str, float],
    seed: int,
) -> list[Row]:
    """Fit each method with the KM2 prior and with each of ``priors``, and judge it on ``test``."""
    scale = StandardScaler().fit(unlabelled).transform
    X, target, test = scale(np.r_[positives, unlabelled]), scale(target), scale(test)
    s = np.repeat([1, 0], [len(positives), len(unlabelled)])

    naive = plain_logistic(X, s, PLANT_RIDGE)
    score = naive[0] + test @ naive[1:]
    rows = [{"method": "naive", "prior": "none", **_judge(score, expit(score), labels)}]
    km2 = estimate_prior(X, s, method="km2", random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A prior of")  # the survey will judge each prior
        auto = AutoPUClassifier(km2, random_state=seed).fit(X, s, X_target=target)
    for name, prior in {"km2": km2, **priors}.items():
        used = {"prior": name, "prior_value": prior}
        model = PULogisticRegression(prior=prior, ridge=PLANT_RIDGE).fit(X, s)
        score = model.decision_function(test)
        rows.append({"method": "likelihood", **used, **_judge(score, expit(score), labels)})
        score = with_priors(auto, prior).decision_function(test)
        rows.append({"method": "Auto", **used, **_judge(score, expit(score), labels)})
        for method, classifier in {
            "PU": PUClassifier(prior=prior, random_state=seed).fit(X, s),
            "PUc": PUcClassifier(prior=prior, random_state=seed).fit(X, s, X_target=target),
        }.items():
            # Under the squared loss the best score is 2 P(y = +1 | x) - 1.
            score = classifier.decision_function(test)
            chance = np.clip((score + 1) / 2, 0, 1)
            rows.append({"method": method, **used, **_judge(score, chance, labels)})
    return rows


def _judge(score: np.ndarray, chance: np.ndarray, labels: np.ndarray) -> Row:
    """Ranking and calibration, the latter in bins of equal size from the lowest score up."""
    predicted, observed = reliability(chance, labels, N_BINS, score)
    return {
        "auc": roc_auc_score(labels, score),
        "brier": brier_score_loss(labels, chance),
        "calibration": calibration_gap(chance, labels, N_BINS, score),
        "prevalence": labels.mean(),
        **{f"predicted_{k}": value for k, value in enumerate(predicted, 1)},
        **{f"observed_{k}": value for k, value in enumerate(observed, 1)},
    }


_eels = cache(load_eels)
_plants = cache(load_plants)


def _eel_trial(dataset: str, seed: int) -> list[Row]:
    rng = np.random.default_rng(seed)
    sites = pd.concat([part[["Angaus", *EEL_COLUMNS]] for part in _eels()])
    population, y = sites[EEL_COLUMNS], sites["Angaus"].to_numpy()
    if dataset == "simulated-labels":
        # The same sites, in a world where the logistic model is exactly right.
        coef = plain_logistic(population.to_numpy(float), y)
        population = pd.concat([population] * EEL_COPIES)
        chance = expit(coef[0] + population.to_numpy(float) @ coef[1:])
        y = (rng.random(len(chance)) < chance).astype(int)
    return shrinkage(population, y, rng)


def _plant_trial(species: str, seed: int) -> list[Row]:
    rng = np.random.default_rng(seed)
    presences, background, sites, labels = _plants()
    positives = presences.loc[presences["spid"] == species, PLANT_COLUMNS].to_numpy(float)
    unlabelled = rng.choice(background[PLANT_COLUMNS].to_numpy(float), N_BACKGROUND, replace=False)
    target, test = np.split(rng.permutation(len(sites)), [N_TARGET])
    X, y = sites[PLANT_COLUMNS].to_numpy(float), labels[species].to_numpy()
    # A small pilot survey: the target rows' labels give this one number, and the test rows none.
    pilot = (y[target].sum() + 0.5) / (N_TARGET + 1)
    return survey(positives, unlabelled, X[target], X[test], y[test], {"pilot": pilot}, seed)


def _summarise_eels(frame: pd.DataFrame) -> str:
    fits = frame[frame["method"] != "reference"].groupby(["dataset", "method"], sort=False)
    table = fits[["scale", "distance"]].median().to_string(float_format="%.2f")
    return f"Slopes against the fully labelled population's (median over trials)\n{table}"


def _summarise_plants(frame: pd.DataFrame) -> str:
    fits = frame.groupby(["prior", "method"], sort=False)
    table = fits[["auc", "brier", "calibration"]].mean().to_string(float_format="%.3f")
    return f"On the independent survey (mean over species and trials)\n{table}"


EXPERIMENTS = (
    Experiment(
        name="eels",
        description="Naive, EM and MM slopes on case-control samples of the short-finned eel data",
        datasets=("eels", "simulated-labels"),
        trial=_eel_trial,
        trials=100,
        settings={"columns": EEL_COLUMNS, **EEL_SIZES, "simulated_copies": EEL_COPIES},
        files=("Anguilla_train.RData", "Anguilla_test.RData"),
        summarise=_summarise_eels,
    ),
    Experiment(
        name="plants",
        description="Ten New Zealand plants: train on presences and background, judge on a survey",
        datasets=SPECIES,
        trial=_plant_trial,
        trials=4,
        settings={
            "columns": PLANT_COLUMNS,
            "n_background": N_BACKGROUND,
            "n_target": N_TARGET,
            "logistic_ridge": PLANT_RIDGE,
            "calibration_bins": N_BINS,
        },
        files=("NZtrain_po.rds", "NZtrain_bg.rds", "NZtest_env.rds", "NZtest_pa.rds"),
        summarise=_summarise_plants,
    ),
)
