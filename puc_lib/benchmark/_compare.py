"""Comparing estimators on tasks: the experiment that most users want."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sklearn.base import clone

import puc_lib
from puc_lib._common.inputs import check_choice, warn
from puc_lib.benchmark import _methods as fitting
from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._records import Record
from puc_lib.benchmark._runner import run
from puc_lib.benchmark._samples import Trial
from puc_lib.benchmark._task import Task

#: The library's classifiers, by the names that records give them.
METHODS = {
    "PU": puc_lib.PUClassifier,
    "PUc": puc_lib.PUcClassifier,
    "PUc-te": puc_lib.PUcTeClassifier,
    "FixedNegative": puc_lib.FixedNegativeClassifier,
    "PN": puc_lib.PNClassifier,
    "PNc": puc_lib.PNcClassifier,
    "nnPU": puc_lib.NonNegativePUClassifier,
    "Auto": puc_lib.AutoPUClassifier,
}


def compare(
    methods: Mapping[str, Any] | Iterable[str],
    tasks: Iterable[Task | str] | Task | str,
    trials: int = 20,
    *,
    priors: str = "both",
    supervised: Collection[str] = (),
    preprocessor: Any = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    name: str = "comparison",
    progress: bool = True,
) -> Record:
    """Fit every method on the same samples, trial after trial, and score it on the target.

    Each method is fitted by :func:`fit`, which seeds it and gives it whichever of the target rows,
    the priors and the scenario it takes, and is scored by :func:`evaluate`.

    Parameters
    ----------
    methods : dict or list
        Estimators by name. The name of one of the library's may stand for it: PU, PUc, PUc-te,
        FixedNegative, PN, PNc, nnPU or Auto.
    tasks : list
        Each is a :class:`Task`, or the name of a built-in one (see :func:`load_task`).
    trials : int
        Trials for each task.
    priors : str
        Which true priors the methods are told: ``"both"``, ``"source"`` or ``"none"``. With
        ``"km2"`` they are told KM2's estimates in their place, as in the paper.
    supervised : list of str
        The methods that get true classes. They show what is possible, and do not compete for
        bold. ``PNClassifier`` and ``PNcClassifier`` are always among them.
    preprocessor : transformer or None
        Fitted on each trial's source rows and applied to all its samples, for every method.
        A ``TableEncoder`` is given no labels.
    seed : int
        The random seed. With 0, the trials of a built-in task are those of the book's records.
    jobs : int
        Processes on this machine; -1 is one for each core.
    scheduler : str or None
        The address of a dask.distributed scheduler, to run there instead. Give each worker one
        thread if an estimator draws from a global random generator.
    out : path or None
        A folder for the record and its checkpoints. A run that was stopped goes on where it was,
        unless a method, a task or their code has changed. None writes nothing.
    name : str
        The name of the record's files.
    progress : bool
        Whether to draw a progress bar on standard error.

    Returns
    -------
    Record
        Its frame has a row for each task (``dataset``), ``trial`` and ``method``. Its
        ``meta["settings"]`` says what each method was told.

    Examples
    --------
    >>> from sklearn.naive_bayes import BernoulliNB
    >>> from puc_lib.benchmark import compare
    >>> methods = {"PU": "PU", "naive": BernoulliNB()}
    >>> record = compare(methods, ["digits-median-split"], trials=2, progress=False)
    >>> record.frame.columns.tolist()
    ['dataset', 'trial', 'method', 'error', 'auc', 'brier']
    >>> record.meta["settings"]["methods"]["PU"]["told"]
    ['X_target', 'prior']
    """
    contest = Contest(methods, priors, supervised, preprocessor)
    experiment = contest.experiment(name, "A comparison of methods", tasks, trials, seed)
    return run(experiment, jobs=jobs, out=out, scheduler=scheduler, progress=progress)


class Contest:
    """The methods of :func:`compare`, and what they are told. Calling it runs one trial."""

    def __init__(self, methods: Any, priors: str, supervised: Any, preprocessor: Any) -> None:
        check_choice("priors", priors, tuple(fitting.PRIORS))
        self.estimators = _estimators(methods)
        self.priors = priors
        self.preprocessor = preprocessor
        supervised = [supervised] if isinstance(supervised, str) else supervised
        for key in supervised:
            check_choice("Each of supervised", key, tuple(self.estimators))
        self.references = [
            key
            for key, estimator in self.estimators.items()
            if key in supervised or isinstance(fitting.last_step(estimator), puc_lib.PNClassifier)
        ]

    def experiment(self, name: str, text: str, tasks: Any, trials: int, seed: int) -> Experiment:
        methods = {key: _describe(key, each, self.priors) for key, each in self.estimators.items()}
        settings = {
            "priors": self.priors,
            "methods": methods,
            "supervised": self.references,
            "preprocessor": None if self.preprocessor is None else _text(self.preprocessor),
        }
        return Experiment.on_tasks(name, text, tasks, self, trials, settings, seed=seed)

    def __call__(self, trial: Trial) -> list[Row]:
        if isinstance(self.preprocessor, puc_lib.TableEncoder):  # its features serve any labels
            trial = trial.transformed(clone(self.preprocessor).fit(trial.pu_data()[0]).transform)
        elif self.preprocessor is not None:
            fitted = fitting.fit(self.preprocessor, trial, priors="none")
            trial = trial.transformed(fitted.transform)
        rows = []
        for name, estimator in self.estimators.items():
            try:
                supervised = name in self.references
                model = fitting.fit(estimator, trial, priors=self.priors, supervised=supervised)
                rows.append({"method": name, **fitting.evaluate(model, trial)})
            except Exception as error:
                raise RuntimeError(f"{name} raised {type(error).__name__}: {error}") from error
        return rows


def _estimators(methods: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    if not isinstance(methods, Mapping):
        is_one = isinstance(methods, str) or hasattr(methods, "fit")
        names: Any = [methods] if is_one else methods
        methods = {name: name for name in names}
    if not methods or not all(isinstance(name, str) and name for name in methods):
        raise ValueError("methods must name each estimator, as in {'mine': MyClassifier()}.")
    estimators = {}
    for name, method in methods.items():
        if isinstance(method, str):
            if method not in METHODS:
                known = ", ".join(METHODS)
                raise ValueError(f"There is no method {method!r}. Choose from {known}.")
            method = METHODS[method]()
        predicts = any(hasattr(method, output) for output in fitting.OUTPUTS)
        if isinstance(method, type) or not (hasattr(method, "fit") and predicts):
            raise TypeError(
                f"{name} must be an instance with fit, and one of {', '.join(fitting.OUTPUTS)}."
            )
        estimators[name] = method
    return estimators


def _describe(name: str, estimator: Any, priors: str) -> dict[str, Any]:
    told = set(fitting.open_parameters(estimator, fitting.PRIORS[priors]).values())
    parts = fitting.parameters_of(estimator).values()
    if fitting.takes_target(estimator):
        told.add("X_target")
    elif any(hasattr(part, "fit") and fitting.takes_target(part) for part in parts):
        warn(
            f"A part of {name} takes X_target, but the estimator around it does not pass that on, "
            "so it is fitted without the target."
        )
    return {"estimator": _text(estimator), "told": sorted(told)}


def _text(estimator: Any) -> str:
    """On one line, and without memory addresses, so that the same run gives the same bytes."""
    return re.sub(r" at 0x\w+", "", " ".join(repr(estimator).split()))
