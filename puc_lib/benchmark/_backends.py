"""Where trials run: in processes on this machine, or on a dask.distributed cluster."""

import sys
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from functools import cache

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from puc_lib.benchmark._attempts import Failure, Outcome, TrialFunction, TrialId, attempt
from puc_lib.benchmark._provenance import code_fingerprint

CONNECT_SECONDS = 10


def on_this_machine(
    trial: TrialFunction, keys: list[TrialId], jobs: int
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they finish, from ``jobs`` processes of one thread each."""
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    try:
        yield from parallel(delayed(attempt)(trial, key) for key in keys)
    except BrokenExecutor as error:
        raise ChildProcessError(
            "A worker process died, perhaps for lack of memory. Run again, with fewer jobs."
        ) from error


def on_cluster(
    trial: TrialFunction, keys: list[TrialId], scheduler: str, code: str
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they finish. The scheduler reassigns the trials of a worker that dies."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ModuleNotFoundError(
            "Running on a cluster needs dask.distributed: install this package's `cluster` "
            "extra, or run `pip install distributed`."
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"No dask scheduler answers at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {scheduler}.", file=sys.stderr)
        pending = {
            client.submit(_attempt_remotely, trial, key, code, pure=False): key for key in keys
        }
        for future in as_completed(pending, loop=client.loop):
            key = pending.pop(future)
            try:
                outcome = future.result()
            except Exception as error:  # the trial killed every worker it met, or was cancelled
                outcome = key, Failure(f"{type(error).__name__}: {error}")
            yield outcome


# A worker keeps the code it first imported, whatever happens on its disk afterwards.
_worker_code = cache(code_fingerprint)


def _attempt_remotely(trial: TrialFunction, key: TrialId, code: str) -> Outcome:
    if _worker_code() != code:
        return key, Failure(
            "the worker has other code or library versions than this machine; "
            "install the same on both and restart the worker"
        )
    # Left in force: a worker's threads share the limit, and one trial must not lift another's.
    threadpool_limits(1)
    return attempt(trial, key)
