"""Whether ``shift_headroom`` foretells what weights will gain, and what gains more than they do.

``shift_headroom`` was developed on the tilted tables of ``gains``. The test was fixed beforehand:
on the twenty other tasks of ``UNSEEN``, the correlation between a line's mean headroom and the mean
gain of the library's PUc line over its PU line should be 0.8 or more. It fell short, and
``true_headroom`` was added afterwards to find out why.
"""

import warnings

import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline

from puc_lib import (
    AutoPUClassifier,
    PUcClassifier,
    PUClassifier,
    TableEncoder,
    benchmark,
    shift_headroom,
)
from puc_lib._common.sampling import in_population
from puc_lib.benchmark import TASKS, Experiment, Row, Trial
from puc_lib.benchmark._builtin import files_of
from puc_studies import gains, paper, tilts

#: The real shifts' tables that have at least 1,000 rows of each class.
LARGE_TABLES = ("forest", "crash", "mortality", "hotel", "diamonds", "insurance")
#: Those, and four problems that ``gains`` does not pose, though it reads their files.
UNSEEN = (*LARGE_TABLES, *tilts.OTHER_NEWSGROUPS, "mnist-small")
#: A supervised counterpart of the library's model with 200 kernels.
KERNELS = make_pipeline(Nystroem(n_components=200), RidgeClassifier())


def line_of(trial: Trial) -> RidgeClassifier:
    """The supervised line that is as stiff as PU's. Its penalty is on a sum, and PU's on a mean."""
    pu = benchmark.fit(PUClassifier(basis="linear"), trial, priors="source")
    n_rows = in_population(trial.pu_data()[1], trial.scenario).sum()
    return RidgeClassifier(alpha=pu.ridge_ * n_rows)


def headroom_of(classifier: object, trial: Trial) -> float:
    """With the true prior, so a doubt about the prior is of no interest."""
    X, s = trial.pu_data()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A prior of")
        headroom = shift_headroom(
            classifier,
            X,
            s,
            X_target=trial.target,
            prior=trial.prior,
            scenario=trial.scenario,
            random_state=trial.seed,
        )
    return round(headroom, 4)


def unseen_trial(task: str, seed: int) -> list[Row]:
    """A line's headroom under the usual tilt, beside its errors with and without weights."""
    table, end = task.split("/")
    trial = tilts.tilted_trial(table, end, seed)
    errors = gains.compare(trial, {"line": gains.MODELS["line"]})[0]
    return [errors | {"headroom": headroom_of(line_of(trial), trial)}]


def true_trial(task: str, seed: int) -> list[Row]:
    """What the headroom estimates, from true classes, and the prior of each side."""
    table, end = task.split("/")
    trial = tilts.tilted_trial(table, end, seed)
    line = line_of(trial)
    line.fit(trial.unlabelled, trial.hidden_labels)
    from_source = trial.error(line.decision_function(trial.test))
    line.fit(trial.target, trial.target_labels)
    from_target = trial.error(line.decision_function(trial.test))
    return [{"true_headroom": round(from_source - from_target, 4), **priors_of(trial)}]


def priors_of(trial: Trial) -> Row:
    return {"prior": round(trial.prior, 4), "target_prior": round(trial.target_prior, 4)}


def real_trial(trial: Trial) -> list[Row]:
    """The same for a real shift. The errors of its kernel models are in ``real_shifts``."""
    trial = trial.transformed(TableEncoder().fit(trial.pu_data()[0]).transform)
    row = {
        "headroom": headroom_of(line_of(trial), trial),
        "kernel_headroom": headroom_of(KERNELS, trial),
    }
    for name, kind in {"pu": PUClassifier, "puc": PUcClassifier}.items():
        line = benchmark.fit(kind(basis="linear"), trial, priors="source")
        row[name] = round(trial.error(line.decision_function(trial.test)), 4)
    return [row]


def remedies_trial(cell: str, seed: int) -> list[Row]:
    """A line's headroom, and the errors of the default and of a line fitted to its probabilities.

    That line is fitted at the target's rows.
    """
    table, end, _, _ = cell.split("/")
    trial = tilts.tilted_trial(table, end, seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A prior of")
        default = benchmark.fit(AutoPUClassifier(), trial, priors="source")
    line = Ridge().fit(trial.target, 2 * default.predict_proba(trial.target)[:, 1] - 1)
    row = {
        "auto": round(trial.error(default.decision_function(trial.test)), 4),
        "targets_line": round(trial.error(line.predict(trial.test)), 4),
        "headroom": headroom_of(line_of(trial), trial),
    }
    return [row | priors_of(trial)]


def report(frame: pd.DataFrame) -> str:
    """Each task's mean headroom and gain, and their correlation."""
    frame = frame.assign(gain=frame["pu"] - frame["puc"])
    means = 100 * frame.groupby("dataset", sort=False)[["headroom", "gain"]].mean()
    correlation = means["headroom"].corr(means["gain"])
    return (
        f"A line's headroom and gain, in points.\n{means.round(1)}\nCorrelation: {correlation:.2f}"
    )


USUAL = f"/{tilts.STRENGTH}/{tilts.ROWS}"
UNSEEN_TASKS = tuple(f"{table}/{end}" for table in UNSEEN for end in tilts.ENDS)
UNSEEN_FILES = files_of([*LARGE_TABLES, "comp-rec"]) + paper.files("table1")
EXPERIMENTS = (
    Experiment(
        "headroom",
        "shift_headroom against the gain from weights, on tasks that had no part in its design",
        UNSEEN_TASKS,
        unseen_trial,
        15,
        {"strength": tilts.STRENGTH, "rows": tilts.ROWS},
        UNSEEN_FILES,
        report,
    ),
    Experiment(
        "true_headroom",
        "A line's headroom by the true classes, on the trials of headroom",
        UNSEEN_TASKS,
        true_trial,
        15,
        files=UNSEEN_FILES,
        seed_name="headroom",
    ),
    Experiment.on_tasks(
        "real_headroom",
        "shift_headroom and a line's gain from weights, on the first trials of real_shifts",
        TASKS["real"],
        real_trial,
        5,
        summarise=report,
    ),
    Experiment(
        "remedies",
        "The default model, and a line fitted to the target's rows, on the first trials of gains",
        tuple(cell for cell in gains.cells() if cell.endswith(USUAL)),
        remedies_trial,
        5,
        files=paper.files("table2") + paper.files("table1"),
        seed_name="gains",
    ),
)
