"""The built-in tasks: what each data set is, how it is split, and which seeds its trials have."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_digits

from puc_lib import datasets
from puc_lib.benchmark._samples import Sizes
from puc_lib.benchmark._task import Task
from puc_lib.datasets._real_shifts import RECIPES

MNIST_SIZES = Sizes(100, 100, 500, 500, 1000)
DIGITS_SIZES = Sizes(60, 60, 160, 160, 160)
REAL_SIZES = Sizes(0, 0, 4000, 4000, 0)


class Builtin(NamedTuple):
    """A task's group, which also names its seeds; its files; and a loader of its arguments."""

    group: str
    files: tuple[str, ...]
    load: Callable[[], dict[str, Any]]


def _small_digits() -> tuple[np.ndarray, np.ndarray]:
    X, digits = load_digits(return_X_y=True)
    return X / 16, digits


def _even_digits(load: Callable, sizes: Sizes, shift: str | None = None) -> dict[str, Any]:
    """Even digits are positive. Where a class shifts, its digits below 4 become the usual ones."""
    X, digits = load()
    split = {"subclass": digits < 4, "shift": shift} if shift else {}
    return {"X": X, "y": digits % 2 == 0, "sizes": sizes, **split}


def _whole(load: Callable) -> dict[str, Any]:
    X, y = load()
    return {"X": X, "y": y}


def _comp_against(other: int) -> dict[str, Any]:
    X, group = datasets.load_newsgroups()
    keep = np.isin(group, (1, other))
    return {"X": X[keep], "y": group[keep] == 1}


def _real(name: str) -> dict[str, Any]:
    table = datasets.load_real_shift(name)._asdict()
    return table | {"scenario": "single-sample", "label_frequency": 0.5, "sizes": REAL_SIZES}


_mnist = partial(_even_digits, cache(datasets.load_mnist), MNIST_SIZES)
_digits = partial(_even_digits, _small_digits, DIGITS_SIZES)
_MNIST = ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
_SUSY = ("susy-10k-tra.data", "susy-10k-tst.data")
_NEWS = ("20news_w100.mat",)

BUILTIN = {
    "positive-only": Builtin("table1", _MNIST, partial(_mnist, "positives")),
    "negative-only": Builtin("table1", _MNIST, partial(_mnist, "negatives")),
    "banana": Builtin("table2", ("banana.zip",), partial(_whole, datasets.load_banana)),
    "susy": Builtin("table2", _SUSY, partial(_whole, datasets.load_susy)),
    "ijcnn1": Builtin("table2", ("ijcnn1.trn.bz2",), partial(_whole, datasets.load_ijcnn1)),
    "comp-rec": Builtin("table2", _NEWS, partial(_comp_against, 2)),
    "comp-sci": Builtin("table2", _NEWS, partial(_comp_against, 3)),
    "comp-talk": Builtin("table2", _NEWS, partial(_comp_against, 4)),
    "a9a": Builtin("table2", ("a9a",), partial(_whole, datasets.load_a9a)),
    "digits-positive-only": Builtin("digits", (), partial(_digits, "positives")),
    "digits-negative-only": Builtin("digits", (), partial(_digits, "negatives")),
    "digits-median-split": Builtin("digits", (), _digits),
}
for _name, _recipe in RECIPES.items():
    _group = "real" if _name in datasets.REAL_SHIFTS else "extreme"
    BUILTIN[_name] = Builtin(_group, _recipe.files, partial(_real, _name))
#: The names of the built-in tasks, by group.
TASKS = {
    group: tuple(name for name in BUILTIN if BUILTIN[name].group == group)
    for group in dict.fromkeys(task.group for task in BUILTIN.values())
}


def find(name: str) -> Builtin:
    if name not in BUILTIN:
        raise ValueError(f"There is no built-in task {name!r}. Choose from {', '.join(BUILTIN)}.")
    return BUILTIN[name]


def files_of(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(file for name in names for file in find(name).files))


_LOADED: dict[str, Task] = {}


def load_task(name: str) -> Task:
    """A built-in task. Its data is downloaded if need be, and kept in memory.

    Parameters
    ----------
    name : str
        A name from one of the groups in ``TASKS``. ``"table1"`` has MNIST with one class shifted,
        and ``"table2"`` seven sets under the median split. ``"digits"`` has both designs on
        scikit-learn's small digits, which need no download. ``"real"`` has eight tables split by
        place, time or group, as a single sample of up to 4,000 rows a side in which half of the
        source's positives are labelled. ``"extreme"`` has a ninth, whose target lies far outside
        its source.

    Examples
    --------
    >>> from puc_lib.benchmark import TASKS, load_task
    >>> TASKS["digits"]
    ('digits-positive-only', 'digits-negative-only', 'digits-median-split')
    >>> load_task("digits-median-split")
    <Task 'digits-median-split': 1797 rows, case-control>
    """
    if name not in _LOADED:
        _LOADED[name] = Task(name, **find(name).load())
    return _LOADED[name]


def is_builtin(task: Task) -> bool:
    """Whether this is a built-in task itself, and not a variation or a namesake."""
    return _LOADED.get(task.name) is task
