"""Running every trial of an experiment, and writing its record."""

import os
import sys
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from puc_lib._common.inputs import check_count
from puc_lib.benchmark._attempts import Failure, TrialId
from puc_lib.benchmark._backends import on_cluster, on_this_machine
from puc_lib.benchmark._checkpoints import Checkpoints
from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._fingerprint import fingerprint
from puc_lib.benchmark._provenance import code_fingerprint, commit, describe
from puc_lib.benchmark._records import Record, parse, serialise
from puc_lib.datasets._cache import fetch


class TrialsFailed(RuntimeError):
    """Some trials gave no result, so there is no record: a mean of the rest would be biased.

    Parameters
    ----------
    failures : dict
        The cause of each failure, by data set, trial number and seed.
    total : int
        The number of trials in the run.

    Examples
    --------
    >>> from puc_lib.benchmark import Experiment, TrialsFailed, run
    >>> try:
    ...     run(Experiment("empty", "No rows", ("a",), lambda name, seed: [], 2), progress=False)
    ... except TrialsFailed as error:
    ...     print(len(error.failures))
    2
    """

    def __init__(self, failures: dict[TrialId, Failure], total: int) -> None:
        self.failures = dict(sorted(failures.items()))
        causes: dict[str, list[str]] = {}
        for key, failure in self.failures.items():
            which = f"{key.dataset} trial {key.number} (seed {key.seed})"
            causes.setdefault(failure.message, []).append(which)
        lines = [f"{len(failures)} of {total} trials failed, so no record was written."]
        for message, keys in causes.items():
            more = f" and {len(keys) - 3} more" if len(keys) > 3 else ""
            lines.append(f"  {', '.join(keys[:3])}{more}: {message}")
        super().__init__("\n".join(lines))
        first = next(iter(self.failures.values())).traceback
        if first:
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

    Examples
    --------
    >>> from puc_lib.benchmark import Experiment, run
    >>> def count(trial):
    ...     return [{"labelled": len(trial.positives)}]
    >>> sizes = Experiment.on_tasks("sizes", "Count rows", ["digits-median-split"], count, 2)
    >>> run(sizes, progress=False).frame
                   dataset  trial  labelled
    0  digits-median-split      0        60
    1  digits-median-split      1        60
    """
    trials = experiment.trials if trials is None else trials
    check_count("The number of trials", trials, 1)
    if jobs < 1 and jobs != -1:
        raise ValueError(f"The number of jobs must be at least 1, or -1 for all cores, not {jobs}.")
    code = code_fingerprint()
    written_by = commit()
    if scheduler is None:  # a cluster's workers find the data for themselves
        for name in experiment.files:
            fetch(name)

    keys = [
        TrialId(dataset, number, experiment.seed(dataset, number))
        for dataset in experiment.datasets
        for number in range(trials)
    ]
    checkpoints = None
    finished: dict[TrialId, list[Row]] = {}
    if out is not None:
        # All that decides a trial's rows. The number of trials is not part of that.
        decisive = fingerprint([describe(experiment), experiment.trial, code])
        checkpoints = Checkpoints(Path(out), experiment.name, decisive)
        for key in keys:
            rows = checkpoints.load(key)
            if rows:
                finished[key] = rows

    waiting = [key for key in keys if key not in finished]
    if scheduler is None:
        outcomes = on_this_machine(experiment.trial, waiting, jobs)
    else:
        outcomes = on_cluster(experiment.trial, waiting, scheduler, code)
    failures: dict[TrialId, Failure] = {}
    bar = tqdm(
        desc=experiment.name,
        initial=len(finished),
        total=len(keys),
        unit="trial",
        disable=not progress,
        mininterval=0.2 if sys.stderr.isatty() else 10,  # a log keeps every redraw
    )
    with closing(outcomes), bar:
        for key, result in outcomes:
            if isinstance(result, Failure):
                failures[key] = result
                bar.set_postfix(failed=len(failures), refresh=False)
            else:
                finished[key] = result
                if checkpoints:
                    checkpoints.save(key, result)
            bar.update()
    if failures:
        raise TrialsFailed(failures, len(keys))

    every_row = [row for key in keys for row in finished[key]]
    table, meta = serialise(experiment, int(trials), every_row, written_by)
    if checkpoints:
        checkpoints.finish({f"{experiment.name}.csv": table, f"{experiment.name}.json": meta})
    return parse(table, meta)
