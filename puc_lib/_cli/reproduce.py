"""``puc reproduce``: run one of the book's experiments and print its table."""

import argparse
import sys
from pathlib import Path


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "reproduce",
        help="run one of the book's experiments and print its table",
        description="Run one of the book's experiments, write its record and print its table. "
        "A run that was stopped goes on where it was when the command is repeated. Data files "
        "are downloaded to the user's cache, or to PUC_DATA_DIR if that is set.",
    )
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="the experiment, such as table1, table2 or digits (which needs no download); "
        "leave it out to list them all",
    )
    parser.add_argument(
        "--trials", type=_count, metavar="N", help="trials for each data set (default: the book's)"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=_jobs, metavar="J", help="processes to use; -1 for all cores (default: 1)"
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the trials on this dask.distributed cluster"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("puc-results"),
        metavar="DIR",
        help="folder for NAME.csv, NAME.json and checkpoints (default: %(default)s)",
    )
    parser.set_defaults(run=_run)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _jobs(text: str) -> int:
    return -1 if text == "-1" else _count(text)


def _run(arguments: argparse.Namespace) -> int:
    # Imported here, so that the other commands and --help do not wait for them.
    from puc_lib import benchmark
    from puc_lib._studies import catalogue, published
    from puc_lib.benchmark import _summaries as tables

    if arguments.name is None:
        width = max(map(len, catalogue.EXPERIMENTS))
        for name, experiment in catalogue.EXPERIMENTS.items():
            print(f"{name:<{width}}  {experiment.description}")
        return 0

    experiment = catalogue.find(arguments.name)
    kept = "Finished trials are kept: repeat the command to run the rest."
    try:
        record = benchmark.run(
            experiment, arguments.trials, arguments.jobs or 1, arguments.out, arguments.scheduler
        )
    except benchmark.TrialsFailed as error:
        print(f"puc reproduce: error: {error}\n{kept}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(kept, file=sys.stderr)
        raise

    print(f"{experiment.description}\nTrials for each data set: {record.meta['trials']}\n")
    print(experiment.summarise(record.frame) if experiment.summarise else record)
    if table := published.RERUNS.get(experiment.name):
        figures = tables.spread(tables.cells(published.published(table)))
        print("\nAs published by Sakai & Shimizu (2019):")
        print(figures.rename_axis(index=None, columns=None).to_string())
    print(f"\nWrote {arguments.out / experiment.name}.csv and .json")
    return 0
