"""Running one trial, wherever that happens."""

import math
import traceback
from collections.abc import Callable
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from puc_lib.benchmark._experiment import Row
from puc_lib.benchmark._provenance import as_json

TrialFunction = Callable[[str, int], list[Row]]


class TrialId(NamedTuple):
    """Which trial to run."""

    dataset: str
    number: int
    seed: int


class Failure(NamedTuple):
    """Why a trial gave no rows. Text, because not every exception survives pickling."""

    message: str
    traceback: str = ""


Outcome = tuple[TrialId, list[Row] | Failure]


def attempt(trial: TrialFunction, key: TrialId) -> Outcome:
    """Run a trial on one thread, which also makes its sums the same in every process."""
    try:
        with threadpool_limits(1):
            rows = as_json(trial(key.dataset, key.seed))
        _check(rows)
    except Exception as error:
        return key, Failure(f"{type(error).__name__}: {error}", traceback.format_exc())
    return key, [{"dataset": key.dataset, "trial": key.number, **row} for row in rows]


def _check(rows: list[Row]) -> None:
    """Refuse what would quietly vanish from a mean, or land under another trial's name."""
    if not rows:
        raise ValueError("the trial returned no rows")
    for row in rows:
        if "dataset" in row or "trial" in row:
            raise ValueError("the columns 'dataset' and 'trial' are the runner's to fill")
        if "error" in row and (row["error"] is None or not math.isfinite(row["error"])):
            raise ValueError(f"the trial's error is not a number: {row}")
