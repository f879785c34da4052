"""``puc score``: rank the rows of one table from the labelled positives of another."""

import argparse
import sys
from pathlib import Path


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "score",
        help="rank the rows of your own table, and write a report",
        description="Learn from the labelled positives and unlabelled rows of TRAIN, and rank the "
        "rows of TARGET. Both are CSV, TSV or xlsx files. Id columns are left out.",
    )
    add = parser.add_argument
    add("train", type=Path, metavar="TRAIN", help="labelled positives and unlabelled rows")
    add("target", type=Path, metavar="TARGET", help="the rows to score")
    add("--label", required=True, metavar="COLUMN", help="the column that marks the positives")
    add("--out", required=True, type=Path, metavar="DIR", help="for scores.csv and report.html")

    add = parser.add_argument_group("the model").add_argument
    add("--prior", type=_share, help="share of positives in TRAIN's population (default: estimate)")
    add("--target-prior", type=_share, metavar="PRIOR", help="share of positives in TARGET")
    add(
        "--scenario",
        choices=["case-control", "single-sample"],
        default="case-control",
        help="whether the unlabelled rows alone (the default), or all of TRAIN's rows together, "
        "are a sample of the population",
    )
    add(
        "--method",
        choices=["auto", "puc", "pu", "puc-te", "fixed-negative", "logistic"],
        default="auto",
        help="the classifier (default: auto)",
    )
    for option, text in (("--ignore", "leave these out"), ("--keep", "these are not ids")):
        add(option, nargs="+", action="extend", default=[], metavar="COLUMN", help=text)
    add("--seed", type=_seed, default=0, help="decides everything random (default: 0)")

    add = parser.add_argument_group("where a file is ambiguous").add_argument
    add(
        "--positive",
        metavar="VALUE",
        help="the label of a positive, if not yes, TRUE, 1 or similar",
    )
    add("--decimal", choices=["point", "comma"], help="the decimal mark in numbers like 1,234")
    add("--date-order", choices=["dmy", "mdy"], help="the order in dates like 01/02/2024")
    add("--encoding", metavar="NAME", help="of a file that is not Unicode, such as cp1250")
    add(
        "--sheet",
        action="append",
        default=[],
        metavar="NAME",
        help="the sheet to read; give it twice for TRAIN's and then TARGET's",
    )
    parser.set_defaults(run=_run)


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share between 0 and 1, like 0.3")
    return share


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^32 - 1")
    return int(text)


def _run(arguments: argparse.Namespace) -> int:
    # Imported here, so that the other commands and --help do not wait for them.
    from puc_lib.tables import _analysis as analysis
    from puc_lib.tables import _output as output
    from puc_lib.tables import _problem as problem
    from puc_lib.tables import _report as report

    def options(*names: str) -> dict:
        return {name: getattr(arguments, name) for name in names}

    output.check_destination(arguments.out, (arguments.train, arguments.target))
    data = problem.load_problem(
        arguments.train,
        arguments.target,
        arguments.label,
        sheets=arguments.sheet,
        **options("ignore", "keep", "positive", "decimal", "date_order", "encoding"),
    )
    for note in data.notes:
        print(f"warning: {note}", file=sys.stderr)
    print(
        f"Read {data.y.sum():,} labelled positives, {(1 - data.y).sum():,} unlabelled rows and "
        f"{len(data.X_target):,} target rows, with {data.X.shape[1]:,} feature(s).",
        flush=True,
    )
    result = analysis.analyse(
        data, **options("method", "prior", "target_prior", "scenario", "seed")
    )
    output.write_results(result, arguments.out)
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(report.summary(result))
    print(f"Wrote {arguments.out / output.SCORES} and {arguments.out / output.REPORT}.")
    return 0
