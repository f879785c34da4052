"""A record: the rows of every trial in ``NAME.csv``, and their provenance in ``NAME.json``.

A record holds no time and no path, so the same run gives the same bytes. The JSON file holds
the CSV file's checksum, so an edited or half-replaced record is refused.
"""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._provenance import describe, versions

FORMAT = 1


class Record(NamedTuple):
    """The per-trial rows of an experiment, and what they came from."""

    frame: pd.DataFrame
    meta: dict[str, Any]


def serialise(experiment: Experiment, trials: int, rows: list[Row]) -> tuple[str, str]:
    """The texts of the CSV and the JSON file."""
    frame = pd.DataFrame(rows)
    table = frame.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    meta = {
        "format": FORMAT,
        **describe(experiment),
        "description": experiment.description,
        "trials": trials,
        "versions": versions(),
        "text_columns": [c for c in frame if any(isinstance(v, str) for v in frame[c])],
        "csv_checksum": _checksum(table),
        "seeds": {
            dataset: [experiment.seed(dataset, trial) for trial in range(trials)]
            for dataset in experiment.datasets
        },
    }
    return table, json.dumps(meta, indent=1) + "\n"


def parse(table: str, description: str) -> Record:
    """The inverse of :func:`serialise`."""
    meta = json.loads(description)
    found = meta.get("format") if isinstance(meta, dict) else None
    if found != FORMAT:
        raise ValueError(f"its format is {found!r}, and this version reads format {FORMAT}")
    if _checksum(table) != meta["csv_checksum"]:
        raise ValueError("its CSV file is not the one that its JSON file describes")
    frame = pd.read_csv(
        io.StringIO(table),
        dtype=dict.fromkeys(meta["text_columns"], str),
        keep_default_na=False,
        na_values=[""],
    )
    return Record(frame, meta)


def read_record(name: str, folder: str | os.PathLike[str]) -> Record:
    """Read the record ``name`` from ``folder``."""
    remedy = f"`puc reproduce {name} --out {folder}` writes it."
    try:
        return parse(*(Path(folder, name + end).read_text("utf-8") for end in (".csv", ".json")))
    except FileNotFoundError as error:
        raise FileNotFoundError(f"There is no record {name} in {folder}. {remedy}") from error
    except (ValueError, KeyError) as error:
        raise ValueError(f"The record {name} cannot be read: {error}. {remedy}") from error


def _checksum(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
