"""Compare methods on PU tasks under shift, in seeded trials that can be stored and paired.

:func:`compare` is the place to start. For a study of another shape, write a function of a
:class:`Trial`, make an :class:`Experiment` of it, and :func:`run` that.
"""

from puc_lib.benchmark._builtin import TASKS, load_task
from puc_lib.benchmark._compare import compare
from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._methods import evaluate, fit
from puc_lib.benchmark._records import Record, read_record
from puc_lib.benchmark._runner import TrialsFailed, run
from puc_lib.benchmark._samples import Sizes, Trial
from puc_lib.benchmark._splits import median_split
from puc_lib.benchmark._summaries import by_trial, mean_interval, paired_differences, summarise
from puc_lib.benchmark._task import Task

__all__ = [
    "TASKS",
    "Experiment",
    "Record",
    "Row",
    "Sizes",
    "Task",
    "Trial",
    "TrialsFailed",
    "by_trial",
    "compare",
    "evaluate",
    "fit",
    "load_task",
    "mean_interval",
    "median_split",
    "paired_differences",
    "read_record",
    "run",
    "summarise",
]
