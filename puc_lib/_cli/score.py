"""``puc score``: rank the rows of a table, given some that are known to be positive."""

import argparse
import sys
from pathlib import Path


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "score",
        help="rank the rows of your own table, and count its positives by an audit",
        description="Learn from the rows of TRAIN that are marked as positive, and rank the other "
        "rows of TRAIN, or else those of TARGET. The files are CSV, TSV, xlsx or Parquet. "
        "Then fill in the column found of checks.xlsx, and run the same command again.",
        argument_default=argparse.SUPPRESS,  # the defaults are those of score_table
    )
    add = parser.add_argument
    add("train", type=Path, metavar="TRAIN", help="labelled positives and unlabelled rows")
    # With nargs="?", Python 3.11 would refuse a TARGET that comes after an option.
    add("target", type=Path, metavar="[TARGET]", help="other rows to rank").required = False
    add("--label", required=True, metavar="COLUMN", help="the column that marks the positives")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    add("--top", type=_count, metavar="K", help="how many rows you will look at (default: 100)")
    add("--checked", metavar="COLUMN", help="answers that are in the table, and not on a sheet")
    add(
        "--audit",
        type=_count,
        metavar="N",
        help="how many random rows to check, to count the hits (default: 100; 0 for none)",
    )
    add("--group", metavar="COLUMN", help="equal for related rows, such as one customer's")

    add = parser.add_argument_group("the model").add_argument
    add("--prior", type=_share, help="share of positives in TRAIN's population (default: estimate)")
    add("--target-prior", type=_share, metavar="PRIOR", help="share of positives in TARGET")
    add(
        "--scenario",
        choices=["case-control", "single-sample"],
        help="whether the unmarked rows alone, or all of TRAIN's rows together (the default), "
        "are a sample of the population",
    )
    add(
        "--method",
        choices=["auto", "puc", "pu", "puc-te", "fixed-negative", "logistic"],
        help="the classifier (default: auto)",
    )
    add("--ignore", nargs="+", action="extend", metavar="COLUMN", help="leave these out")
    add("--keep", nargs="+", action="extend", metavar="COLUMN", help="use these after all")
    add("--seed", type=_seed, help="the random seed (default: 0)")

    add = parser.add_argument_group("where a file is ambiguous").add_argument
    add(
        "--positive",
        metavar="VALUE",
        help="the label of a positive, if not yes, TRUE, 1 or similar; 'any' for any entry",
    )
    add(
        "--as",
        dest="types",
        type=_pair,
        action="append",
        metavar="COLUMN=TYPE",
        help="read a column as a number, date, category, text or another type",
    )
    add(
        "--missing",
        action="append",
        metavar="VALUE",
        help="a code for a missing value, such as -9999, or COLUMN=-9999",
    )
    add("--decimal", choices=["point", "comma"], help="the decimal mark in numbers like 1,234")
    add("--date-order", choices=["dmy", "mdy"], help="the order in dates like 01/02/2024")
    add(
        "--encoding",
        action="append",
        metavar="NAME",
        help="such as cp1250; give it twice for TRAIN's and then TARGET's",
    )
    add(
        "--sheet",
        dest="sheets",
        action="append",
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


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of rows, like 200")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    column, _, kind = text.rpartition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=TYPE, like zone=category")
    return column, kind


def _run(arguments: argparse.Namespace) -> int:
    # Imported here, so that the other commands and --help do not wait for them.
    from puc_lib.tables import score_table
    from puc_lib.tables._folder import REPORT, SCORES

    options = {k: value for k, value in vars(arguments).items() if k not in ("command", "run")}
    options["types"] = dict(options.get("types", ()))
    result = score_table(**options, verbose=True)
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(result)
    print(f"Wrote {arguments.out / SCORES} and {arguments.out / REPORT}.")
    return 0
