"""What each of Auto's members adds, and whether it could lean on those that extrapolate well."""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from puc_lib import RuLSIF
from puc_lib._common.samples import Samples
from puc_lib._practice.default.blend import Blend, member_weights
from puc_lib.benchmark import TASKS, Experiment, Row, Trial
from puc_lib.tables import TableEncoder

ALPHA = 0.5  # of the relative weights: the middle of its range
_LEAST_RATIO = 1e-9  # where no source row is like the target, all count alike


def extrapolation_trial(trial: Trial) -> list[Row]:
    """The target AUC of each member, and of the blend under each rule for weighting them."""
    trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    (X, s), y = trial.pu_data(), 1.0 * (trial.test_labels > 0)
    blend = Blend(Samples(X, s, trial.target, "single-sample", trial.seed))
    table = blend.table
    source, target = blend.columns(X[table.take], table.fold_keys), blend.columns(trial.test)

    ratio = RuLSIF(ALPHA, bandwidths=(0.5, 1, 2), random_state=trial.seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X_target does not overlap")
        ratio.fit(X, X_target=trial.target)
    importance = table.weights * np.maximum(ratio.predict(X[table.take]), _LEAST_RATIO)
    importance /= importance.mean()

    def dissent(columns: np.ndarray) -> np.ndarray:
        """How far each member is from the members' weighted mean."""
        return (columns.T - np.average(columns, axis=1, weights=blend.weights)).var(axis=1)

    rules = dict(zip(blend.members, np.eye(len(blend.members)), strict=True)) | {
        "Auto": blend.weights,
        "equal": np.ones(len(blend.members)),
        "importance": member_weights(source, table.s, blend.ceiling, importance)[1],
        "agreement": blend.weights * dissent(source) / dissent(target),
        "target labels": member_weights(target, y, 1.0, np.ones(len(y)))[1],
    }
    for name, kept in zip(blend.members, ~np.eye(len(blend.members), dtype=bool), strict=True):
        weights = rules[f"without {name}"] = np.zeros(len(kept))
        weights[kept] = member_weights(source[:, kept], table.s, blend.ceiling, table.weights)[1]
    return [{"method": rule, "auc": roc_auc_score(y, target @ w)} for rule, w in rules.items()]


def extrapolation_report(frame: pd.DataFrame) -> str:
    table = frame.pivot_table("auc", "dataset", "method", sort=False)
    return "Mean target AUC of each member, and of each blend\n" + table.round(3).to_string()


EXPERIMENTS = (
    Experiment.on_tasks(
        "extrapolation",
        "Auto's members on real shifts, and rules for leaning on those that extrapolate",
        (*TASKS["real"], *TASKS["extreme"]),
        extrapolation_trial,
        10,
        {"alpha": ALPHA},
        extrapolation_report,
    ),
)
