"""What the trial runner needs to know about an experiment."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import pandas as pd

from puc_lib._common.inputs import warn
from puc_lib.benchmark import _builtin as builtin
from puc_lib.benchmark._samples import Trial
from puc_lib.benchmark._task import Task

Row = dict[str, Any]
OWN = "own"  # names the seeds of every task that is not built in


@dataclass(frozen=True)
class Experiment:
    """A seeded trial, to be repeated on each of some data sets by :func:`run`.

    :meth:`on_tasks` makes one from tasks. The constructor serves data of any other kind.

    Parameters
    ----------
    name : str
        Names the record's files.
    description : str
        One line for the reader.
    datasets : tuple of str
        The values of the record's ``dataset`` column.
    trial : function
        Maps a data set and a seed to rows, each a dict of scalars. It must depend on nothing
        else. The runner adds the columns ``dataset`` and ``trial``.
    trials : int
        How many trials a full record has for each data set.
    settings : dict
        Whatever decides the results, as JSON values. It is stored with the record.
    files : tuple of str
        The files of ``puc_lib.datasets`` that the trials read.
    summarise : function or None
        Turns the record's frame into text for the command line. None prints the record.
    seed_name : str, dict or None
        The text from which seeds are made, for all data sets or for each. None takes ``name``.

    Examples
    --------
    >>> from puc_lib.benchmark import Experiment
    >>> def parity(dataset, seed):
    ...     return [{"odd": seed % 2}]
    >>> Experiment("toy", "Are seeds odd?", ("a", "b"), parity, trials=10).seed("a", 0)
    1499774743
    """

    name: str
    description: str
    datasets: tuple[str, ...]
    trial: Callable[[str, int], list[Row]]
    trials: int
    settings: dict[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    summarise: Callable[[pd.DataFrame], str] | None = None
    seed_name: str | dict[str, str] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w .+-]*", self.name):
            raise ValueError(f"{self.name!r} cannot name a record's files. Use letters and digits.")

    @classmethod
    def on_tasks(
        cls,
        name: str,
        description: str,
        tasks: Iterable[Task | str] | Task | str,
        function: Callable[[Trial], list[Row]],
        trials: int,
        settings: dict[str, Any] | None = None,
        summarise: Callable[[pd.DataFrame], str] | None = None,
        seed: int = 0,
    ) -> Self:
        """An experiment that calls ``function`` on each :class:`Trial` of some tasks.

        A task is a :class:`Task` or the name of a built-in one. The samples of a trial depend on
        the task, the trial's number and ``seed`` alone, so experiments that share those can be
        paired. The book's records have ``seed=0``. The other arguments are the class's.
        """
        named = _by_name(tasks)
        own = {key: task for key, task in named.items() if isinstance(task, Task)}
        groups = {key: OWN if key in own else builtin.find(key).group for key in named}
        seeds = {key: f"{group}+{seed}" if seed else group for key, group in groups.items()}
        shared = set(seeds.values())
        settings = dict(settings or {})
        if own:
            settings["own_tasks"] = {key: _describe(task) for key, task in own.items()}
        return cls(
            name,
            description,
            tuple(named),
            partial(_on_task, function, own),
            trials,
            settings,
            builtin.files_of(key for key in named if key not in own),
            summarise,
            shared.pop() if len(shared) == 1 else seeds,
        )

    def seed(self, dataset: str, trial: int) -> int:
        """A 32-bit seed that depends on ``seed_name``, the data set and the trial alone."""
        name = self.seed_name[dataset] if isinstance(self.seed_name, dict) else self.seed_name
        key = f"{name or self.name}/{dataset}/{trial}"
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "big")


def _by_name(tasks: Iterable[Task | str] | Task | str) -> dict[str, Task | str]:
    """Built-in tasks go by name, so that every worker loads them for itself."""
    named: dict[str, Task | str] = {}
    for task in [tasks] if isinstance(tasks, Task | str) else tasks:
        if not isinstance(task, Task | str):
            raise TypeError(f"A task is a Task or a built-in task's name, not {type(task)}.")
        name = task if isinstance(task, str) else task.name
        if name in named:
            raise ValueError(f"Two tasks are named {name!r}.")
        named[name] = name if isinstance(task, str) or builtin.is_builtin(task) else task
    if not named:
        raise ValueError("There must be at least one task.")
    return named


def _describe(task: Task) -> dict[str, Any]:
    """What a record keeps of a user's task. Gives notice if its samples have to shrink."""
    shrunk = task.shrunk(0)
    if shrunk:
        sizes = ", ".join(f"{name} {size}" for name, size in shrunk.items())
        warn(
            f"The task {task.name!r} has too few rows for its sizes, so its samples shrink to "
            f"about: {sizes}. Choose others with sizes=."
        )
    return {
        "scenario": task.scenario,
        "sizes": task.sizes._asdict(),
        "shrunk_to_about": shrunk,
        "checksum": task.checksum(),
    }


def _on_task(
    function: Callable[[Trial], list[Row]], own: dict[str, Task], name: str, seed: int
) -> list[Row]:
    return function((own[name] if name in own else builtin.load_task(name)).draw(seed))
