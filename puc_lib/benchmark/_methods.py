"""Fitting any scikit-learn-style estimator on a trial, and scoring it against the truth."""

import copy
import inspect
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from puc_lib._common.inputs import check_choice
from puc_lib._common.samples import Settings, read_samples
from puc_lib._common.sampling import SCENARIOS
from puc_lib._practice.prior.estimate import kernel_mean_prior
from puc_lib.benchmark._experiment import Row
from puc_lib.benchmark._samples import Trial

#: The parameters that each choice of ``priors`` fills in.
PRIORS = {
    "both": ("prior", "target_prior"),
    "source": ("prior",),
    "km2": ("prior", "target_prior"),
    "none": (),
}
OUTPUTS = ("predict", "decision_function", "predict_proba")


def fit(estimator: Any, trial: Trial, *, priors: str = "both", supervised: bool = False) -> Any:
    """Fit a copy of an estimator on a trial, as :func:`compare` does.

    Parameters named ``random_state``, ``scenario``, ``prior`` and ``target_prior`` get the trial's
    values, at any depth, if they are None or at their defaults.
    The target rows go to a ``fit`` that has an ``X_target``, also at the end of a ``Pipeline`` or
    inside a grid search.

    Parameters
    ----------
    estimator : object
        Anything with ``fit(X, y)``.
    trial : Trial
        The samples. The estimator gets copies.
    priors : str
        Which true priors it is told: ``"both"``, ``"source"`` or ``"none"``. With ``"km2"`` it is
        told KM2's estimates in their place, as in the paper.
    supervised : bool
        Whether it gets true classes in place of PU labels.

    Examples
    --------
    >>> from puc_lib import PUClassifier
    >>> from puc_lib.benchmark import fit, load_task
    >>> fit(PUClassifier(basis="linear"), load_task("digits-median-split").draw(0)).prior_
    0.5
    """
    check_choice("priors", priors, tuple(PRIORS))
    if priors == "km2" and not supervised:  # one that sees both classes needs no estimate
        trial = with_km2_priors(trial)
    model = _copy(estimator, trial, PRIORS[priors])
    X, y = trial.pn_data() if supervised else trial.pu_data()
    with _seeded(trial.seed):
        _fit(model, X, y, copy.deepcopy(trial.target))
    return model


@lru_cache(1)  # the methods of a trial share the estimates
def with_km2_priors(trial: Trial) -> Trial:
    X, s = trial.pu_data()
    known = Settings(trial.scenario, None, None, trial.seed)
    samples = read_samples(known, X, s, trial.target)
    return replace(
        trial,
        prior=kernel_mean_prior(samples, "km2"),
        target_prior=kernel_mean_prior(samples.against_target(), "km2"),
    )


def evaluate(model: Any, trial: Trial) -> Row:
    """Score a fitted model on a trial's test rows.

    Parameters
    ----------
    model : object
        It has ``predict``, ``decision_function`` or ``predict_proba``.
    trial : Trial
        The samples.

    Returns
    -------
    dict
        The ``error``; the ``auc`` if the model gives scores; and ``brier``, the mean squared error
        of its probabilities, if it gives those.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from puc_lib.benchmark import evaluate, fit, load_task
    >>> trial = load_task("digits-median-split").draw(0)
    >>> evaluate(fit(DummyClassifier(), trial, supervised=True), trial)
    {'error': 0.5, 'auc': 0.5, 'brier': 0.25}
    """
    with _seeded(trial.seed):
        calls, scores, chances = (_output(model, name, trial.test) for name in OUTPUTS)
    if calls is not None:
        row = {"error": trial.error(calls - 0.5)}  # whether it says no by 0 or by -1
    elif chances is not None:
        row = {"error": trial.error(chances - 0.5)}
    else:
        row = {"error": trial.error(scores)}
    positive = trial.test_labels > 0
    if scores is not None or chances is not None:
        row["auc"] = float(roc_auc_score(positive, chances if scores is None else scores))
    if chances is not None:
        row["brier"] = float(np.mean((chances - positive) ** 2))
    return row


def _output(model: Any, method: str, rows: Any) -> Any:
    """One number for each row, or None if the model has no such method."""
    if not hasattr(model, method):
        return None
    values = np.asarray(getattr(model, method)(copy.deepcopy(rows)), dtype=float)
    if values.ndim == 2:
        classes = list(getattr(model, "classes_", ()))
        has_column_for_each = len(classes) == values.shape[1] > 1
        values = values[:, classes.index(1) if has_column_for_each else -1]
    if values.shape != rows.shape[:1] or np.isnan(values).any():
        raise ValueError(f"{method} must give a number for each row, and no NaN.")
    return np.nan_to_num(values)  # an infinite score still ranks


def parameters_of(estimator: Any) -> dict[str, Any]:
    """At any depth. Those of a class that owes nothing to scikit-learn are its attributes."""
    if hasattr(estimator, "get_params"):
        return estimator.get_params()
    return getattr(estimator, "__dict__", {})


def open_parameters(estimator: Any, names: tuple[str, ...]) -> dict[str, str]:
    """The path and name of each parameter of these names that its owner left at the default."""
    parameters = parameters_of(estimator)
    found = {}
    for path, value in parameters.items():
        owner, _, name = path.rpartition("__")
        if name not in names:
            continue
        owners_class = type(parameters.get(owner, estimator))
        declared = inspect.signature(owners_class).parameters.get(name)
        # Another package's `prior` or `scenario` may mean something else, such as "uniform".
        ours = value in SCENARIOS if isinstance(value, str) else isinstance(value, int | float)
        if value is None or (ours and declared is not None and value == declared.default):
            found[path] = name
    return found


def _copy(estimator: Any, trial: Trial, told: tuple[str, ...]) -> Any:
    model = clone(estimator, safe=False)
    values = {name: getattr(trial, name) for name in (*told, "scenario")}
    values["random_state"] = trial.seed
    for path, name in open_parameters(model, tuple(values)).items():
        if hasattr(model, "set_params"):
            model.set_params(**{path: values[name]})
        else:
            setattr(model, path, values[name])
    return model


def last_step(estimator: Any) -> Any:
    """The estimator at the end of a pipeline, at any depth, or else the estimator itself."""
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def takes_target(estimator: Any) -> bool:
    estimator = last_step(estimator)
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        estimator = estimator.estimator
    return has_fit_parameter(estimator, "X_target")


def _fit(model: Any, X: Any, y: np.ndarray, target: Any) -> None:
    if not takes_target(model):
        model.fit(X, y)
    elif isinstance(model, Pipeline):
        if len(model) > 1:
            head = model[:-1]
            X = head.fit_transform(X, y)
            target = head.transform(target)
            model.steps[:-1] = head.steps  # a pipeline with a cache fits clones
        _fit(model[-1], X, y, target)
    else:
        if not has_fit_parameter(model, "X_target") and target.shape[0] == len(y):
            target = target[:-1]  # a search would cut into folds whatever is as long as X
        model.fit(X, y, X_target=target)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, for estimators that use them, and then put them back."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
