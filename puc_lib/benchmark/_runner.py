"""Running every trial of an experiment, and writing its record."""

import os
import sys
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from puc_lib.benchmark._backends import on_cluster, on_this_machine
from puc_lib.benchmark._checkpoints import Checkpoints
from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._provenance import code_fingerprint, run_fingerprint
from puc_lib.benchmark._records import Record, parse, serialise
from puc_lib.benchmark._trials import Failure, Task
from puc_lib.datasets._cache import fetch


class TrialsFailed(RuntimeError):
    """Some trials gave no result, so there is no record: a mean of the rest would be biased."""

    def __init__(self, failures: dict[Task, Failure], total: int) -> None:
        self.failures = dict(sorted(failures.items()))
        causes: dict[str, list[str]] = {}
        for task, failure in self.failures.items():
            which = f"{task.dataset} trial {task.number} (seed {task.seed})"
            causes.setdefault(failure.message, []).append(which)
        lines = [f"{len(failures)} of {total} trials failed, so no record was written."]
        for message, tasks in causes.items():
            more = f" and {len(tasks) - 3} more" if len(tasks) > 3 else ""
            lines.append(f"  {', '.join(tasks[:3])}{more}: {message}")
        super().__init__("\n".join(lines))
        if first := next(iter(self.failures.values())).traceback:
            self.add_note(f"The first failure:\n{first}")


def run(
    experiment: Experiment,
    trials: int | None = None,
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Record:
    """Run an experiment. The record is the same however and wherever its trials ran.

    Parameters
    ----------
    experiment
        What to run.
    trials
        Trials for each data set. None takes the experiment's own number.
    jobs
        Processes on this machine; -1 is one for each core. Not used with ``scheduler``.
    out
        The folder for the record and, until it is written, for checkpoints. Called again with
        the same folder, a run that was stopped goes on where it was. None writes nothing.
    scheduler
        The address of a dask.distributed scheduler whose workers have this same package.
    progress
        Whether to draw a progress bar on standard error.

    Raises
    ------
    TrialsFailed
        If any trial failed. The others have run by then, and are checkpointed.
    """
    trials = experiment.trials if trials is None else trials
    if trials < 1:
        raise ValueError(f"The number of trials must be at least 1, not {trials}.")
    if jobs < 1 and jobs != -1:
        raise ValueError(f"The number of jobs must be at least 1, or -1 for all cores, not {jobs}.")
    code = code_fingerprint()
    if scheduler is None:  # a cluster's workers find the data for themselves
        for name in experiment.files:
            fetch(name)

    tasks = [
        Task(dataset, number, experiment.seed(dataset, number))
        for dataset in experiment.datasets
        for number in range(trials)
    ]
    checkpoints = None
    finished: dict[Task, list[Row]] = {}
    if out is not None:
        checkpoints = Checkpoints(Path(out), experiment.name, run_fingerprint(experiment, code))
        finished = {task: rows for task in tasks if (rows := checkpoints.load(task))}

    waiting = [task for task in tasks if task not in finished]
    if scheduler is None:
        outcomes = on_this_machine(experiment.trial, waiting, jobs)
    else:
        outcomes = on_cluster(experiment.trial, waiting, scheduler, code)
    failures: dict[Task, Failure] = {}
    with closing(outcomes), _bar(experiment.name, len(finished), len(tasks), progress) as bar:
        for task, result in outcomes:
            if isinstance(result, Failure):
                failures[task] = result
                bar.set_postfix(failed=len(failures), refresh=False)
            else:
                finished[task] = result
                if checkpoints:
                    checkpoints.save(task, result)
            bar.update()
    if failures:
        raise TrialsFailed(failures, len(tasks))

    table, meta = serialise(experiment, trials, [row for task in tasks for row in finished[task]])
    if checkpoints:
        checkpoints.finish({f"{experiment.name}.csv": table, f"{experiment.name}.json": meta})
    return parse(table, meta)


def _bar(name: str, done: int, total: int, show: bool) -> tqdm:
    return tqdm(
        desc=name,
        initial=done,
        total=total,
        unit="trial",
        disable=not show,
        mininterval=0.2 if sys.stderr.isatty() else 10,  # a log keeps every redraw
    )
