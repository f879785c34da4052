"""What the trial runner needs to know about an experiment."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

Row = dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    """A seeded trial, to be repeated on each of some data sets.

    Attributes
    ----------
    name
        Names the record, and the experiment on the command line.
    description
        One line for the reader.
    datasets
        The values of the record's ``dataset`` column.
    trial
        Maps a data set and a seed to rows of scalars. It must depend on nothing else. The
        runner adds the columns ``dataset`` and ``trial``.
    trials
        How many trials a full record has for each data set.
    settings
        Whatever decides the results, as JSON values. It is stored with the record.
    files
        The registry's names of the data files that the trials read.
    summarise
        Turns the record's frame into text. None gives the error of each method on each
        data set.
    seed_name
        Another experiment whose seeds, and so whose samples, this one shares.
    """

    name: str
    description: str
    datasets: tuple[str, ...]
    trial: Callable[[str, int], list[Row]]
    trials: int
    settings: dict[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    summarise: Callable[[pd.DataFrame], str] | None = None
    seed_name: str | None = None

    def seed(self, dataset: str, trial: int) -> int:
        """A 32-bit seed that depends on the experiment, the data set and the trial alone."""
        key = f"{self.seed_name or self.name}/{dataset}/{trial}"
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "big")
