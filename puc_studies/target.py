"""Whether a classifier's error on the target can be known, and what helps a simple model there."""

import copy
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import metrics as supervised
from sklearn.base import clone
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import puc_lib
from puc_lib import benchmark, metrics
from puc_lib._common.basis import GaussianBasis, median_distance, squared_distances
from puc_lib._common.samples import Samples
from puc_lib._practice.shift.target import Evidence
from puc_lib.benchmark import TASKS, Experiment, Row, Task, Trial
from puc_lib.benchmark._builtin import REAL_SIZES, files_of
from puc_lib.tables import TableEncoder
from puc_studies.real_shifts import CANDIDATES, LOGISTIC, Naive

RESPLIT = "resplit "
TABLES = (*TASKS["real"], "banana", "susy", "ijcnn1", "a9a")
STEEPNESS = 1.5  # of a row's log-odds of being in the target, for each standard deviation
TREE = DecisionTreeClassifier(max_depth=3, min_samples_leaf=20, random_state=0)
MODELS = {name: CANDIDATES[name] for name in ("booster", "logistic", "PU likelihood")}
MODELS["tree"] = Naive(TREE)
N_CENTRES, RIDGE = 200, 1e-3  # of the AUC risk


def resplit(task: Task, seed: int) -> Task:
    """A true covariate shift: each row's side is a coin toss that depends on its columns alone.

    The direction is half a random one, and half that towards one class, so that the shift matters.
    """
    rng, y = np.random.default_rng(seed), np.asarray(task.y) > 0
    rows = scale(TableEncoder().fit_transform(pd.DataFrame(task.X)))
    towards = rng.choice([-1, 1]) * (rows[y].mean(axis=0) - rows[~y].mean(axis=0))
    position = scale(rows @ rng.normal(size=rows.shape[1])) + scale(rows @ towards)
    in_source = rng.random(len(y)) > expit(STEEPNESS * scale(position))
    return Task(
        task.name, task.X, y, in_source=in_source, scenario="single-sample", sizes=REAL_SIZES
    )


def _encoded(trial: Trial) -> Trial:
    encoder = TableEncoder().fit(pd.DataFrame(trial.pu_data()[0]))
    return trial.transformed(lambda rows: encoder.transform(pd.DataFrame(rows)))


def error_trial(dataset: str, seed: int) -> list[Row]:
    """Fit each model to half of the source's sample, and judge it from the other half's labels."""
    task = benchmark.load_task(dataset.removeprefix(RESPLIT))
    trial = _encoded((resplit(task, seed) if dataset.startswith(RESPLIT) else task).draw(seed))
    (X, s), y, prior = trial.pu_data(), trial.test_labels > 0, trial.prior
    held = np.random.default_rng(seed).permutation(len(s)) % 2 == 0
    half = replace(trial, positives=X[~held & (s == 1)], unlabelled=X[~held & (s == 0)])
    X, s = X[held], s[held] == 1
    evidence = Evidence(Samples(X, s, trial.target, trial.scenario, seed))
    plug_in = copy.copy(evidence)
    plug_in.weights, plug_in.outside = np.zeros(len(s)), 0.0
    interval = evidence.held_out.prior_interval()
    rulsif = puc_lib.RuLSIF(random_state=seed).fit(X, X_target=trial.target).predict(X)

    rows: list[Row] = []
    for model, estimator in MODELS.items():
        fitted = benchmark.fit(estimator, half, priors="source")
        in_source, in_target = (fitted.decision_function(side) > 0 for side in (X, trial.target))
        found = {"plug-in": plug_in.figures(in_source, in_target, [prior]).loc[["error"]]}
        for method, weights in {
            "source": None,
            "RuLSIF": rulsif,
            "weights": evidence.weights,
        }.items():
            with warnings.catch_warnings(action="ignore"):
                ends = metrics.interval(
                    "error", s, in_source, prior=prior, scenario=trial.scenario, weights=weights
                )
            found[method] = pd.DataFrame([ends], ["error"])
        found["robust"] = evidence.figures(in_source, in_target, [prior])
        priors = [interval.estimate, interval.low, interval.high]
        found["robust, no prior"] = evidence.figures(in_source, in_target, priors).loc[
            ["share", "error"]
        ]
        table = pd.concat(found, names=["method", "measure"]).reset_index()
        truths = {
            "share": y.mean(),
            "error": supervised.zero_one_loss(y, in_target),
            "precision": supervised.precision_score(y, in_target, zero_division=np.nan),
            "recall": supervised.recall_score(y, in_target),
        }
        table = table.assign(truth=table["measure"].map(truths), outside=evidence.outside)
        rows += table.assign(model=model, rows=len(s)).round(4).to_dict("records")
    return rows


def pairwise_direction(
    positives: np.ndarray, others: np.ndarray, w_p: np.ndarray, w_o: np.ndarray
) -> np.ndarray:
    """Up to a factor, the minimiser of the weighted mean of (1 - g(positive) + g(other))^2."""
    gap = np.average(positives, 0, w_p) - np.average(others, 0, w_o)
    spread = np.cov(positives.T, aweights=w_p, ddof=0) + np.cov(others.T, aweights=w_o, ddof=0)
    return np.linalg.solve(spread + RIDGE * np.eye(len(gap)), gap)


def fit_trial(trial: Trial) -> list[Row]:
    """The target AUC of two simple models under four ways to fit them, and of the AUC risk."""
    trial = _encoded(trial)
    (X, s), T, scores = trial.pu_data(), trial.target, {}
    evidence = Evidence(Samples(X, s == 1, T, trial.scenario, trial.seed))
    (in_source, in_target), w = evidence.chances(trial.prior), evidence.weights
    ways = {"plain": (X, s, 1.0), "weighted": (X, s, w)}
    ways |= {"source's chances": (X, in_source, 1.0), "target's chances": (T, in_target, 1.0)}
    for model, estimator in {"linear": LOGISTIC, "tree": TREE}.items():
        for way, (rows, chances, weight) in ways.items():
            # Each row is listed once as a positive and once as a negative.
            shares = np.r_[weight * chances, weight * (1 - chances)]
            twice, labels = np.r_[rows, rows][shares > 0], np.repeat([1, 0], len(rows))[shares > 0]
            fitted = clone(estimator).fit(twice, labels, sample_weight=shares[shares > 0])
            scores[model, way] = fitted.predict_proba(T)[:, 1]

    centres = T[:N_CENTRES]
    basis = GaussianBasis(centres, median_distance(squared_distances(centres, centres)))
    positives, pooled, flat = basis(X[s == 1]), basis(np.r_[X, T]), np.ones(len(s))
    mixes = {"plain": (flat, 0), "source": (w, 0), "mixed": (w, 0.5), "target": (w, 1)}
    for way, (each, part) in mixes.items():
        shares = np.r_[(1 - part) * each / len(s), np.full(len(T), part / len(T))]
        direction = pairwise_direction(positives, pooled, each[s == 1], shares)
        scores["AUC risk", way] = basis(T) @ direction
    y = trial.test_labels > 0
    return [
        {"model": model, "method": way, "auc": supervised.roc_auc_score(y, values.round(9))}
        for (model, way), values in scores.items()
    ]


EXPERIMENTS = (
    Experiment(
        "target_error",
        "Estimates of a classifier's error on the target, against the true labels",
        (*(RESPLIT + name for name in TABLES), *TASKS["real"]),
        error_trial,
        10,
        {"steepness": STEEPNESS, "models": list(MODELS)},
        files_of(TABLES),
    ),
    Experiment.on_tasks(
        "target_fits",
        "Simple models fitted to the default's chances, and a prior-free AUC risk",
        TASKS["real"],
        fit_trial,
        10,
        {"centres": N_CENTRES, "ridge": RIDGE},
    ),
)
