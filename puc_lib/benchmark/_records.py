"""A record: the rows of every trial in ``NAME.csv``, and their provenance in ``NAME.json``.

A record holds no time and no path, so the same run of the same commit gives the same bytes. The
JSON file holds the CSV file's checksum, so an edited or half-replaced record is refused.
"""

import contextlib
import hashlib
import io
import json
import os
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puc_lib.benchmark import _printing as printing
from puc_lib.benchmark import _summaries as summaries
from puc_lib.benchmark._experiment import Experiment, Row
from puc_lib.benchmark._provenance import describe, versions

FORMAT = 1


class Record(NamedTuple):
    """The rows of every trial of an experiment, and what they came from. It prints as a table.

    Parameters
    ----------
    frame : DataFrame
        The columns ``dataset`` and ``trial``, and whatever the trials returned.
    meta : dict
        The settings, seeds, checksums and versions. ``commit`` is the commit whose code wrote the
        record. It is None if that code was edited or was not in a clone, and older records lack it.

    Examples
    --------
    >>> import pandas as pd
    >>> from puc_lib.benchmark import Record
    >>> rows = {"dataset": "a", "trial": [0, 1, 2] * 2, "method": list("AAABBB")}
    >>> errors = {"error": [0.10, 0.20, 0.30, 0.20, 0.31, 0.42]}
    >>> Record(pd.DataFrame(rows | errors), {})  # doctest: +NORMALIZE_WHITESPACE
    Error in per cent: mean (standard error).
    * best, or not worse by a paired t-test at 5%.
    <BLANKLINE>
                  A             B
    a  20.0 (5.77)*  31.0 (6.35)
    <BLANKLINE>
    Gain of A over each method [95% interval, for all rows at once]:
                          B
    a  +11.0 [+8.5, +13.5]
    """

    frame: pd.DataFrame
    meta: dict[str, Any]

    @property
    def references(self) -> list[str]:
        """The methods that saw true classes, and so do not compete for bold."""
        listed = self.meta.get("settings", {}).get("supervised", summaries.REFERENCES)
        return [method for method in self.frame["method"].unique() if method in listed]

    def select(self, **values: Any) -> "Record":
        """The rows that have these values, as in ``prior="known", method=["PU", "PUc"]``."""
        frame = self.frame
        for column, value in values.items():
            if column not in frame:
                raise ValueError(f"There is no column {column!r}. Choose from {', '.join(frame)}.")
            wanted = np.atleast_1d(value).tolist()
            known = self.frame[column].unique().tolist()
            unknown = [item for item in wanted if item not in known]
            if unknown:
                raise ValueError(f"There is no {column} {unknown[0]!r}. Choose from {known}.")
            frame = frame[frame[column].isin(wanted)]
        return Record(frame.reset_index(drop=True), self.meta)

    def beside(self, other: "Record") -> "Record":
        """The methods of both records, on the trials that they share.

        Raises ``ValueError`` unless those trials had the same samples in both. If the two were
        told different things about the prior, the result marks no method as best.
        """
        trials = ["dataset", "trial"]
        for record in (self, other):
            if record.frame.duplicated([*trials, "method"]).any():
                raise ValueError(
                    "A record has several rows for a method in one trial. Choose among them first, "
                    f"with select() and a value of {' or '.join(printing.labels(record.frame))}."
                )
        shared = self.frame[trials].drop_duplicates().merge(other.frame[trials].drop_duplicates())
        if shared.empty:
            raise ValueError("The records have no task in common.")
        for dataset, trial in shared.itertuples(index=False):
            if _samples(self.meta, dataset, trial) != _samples(other.meta, dataset, trial):
                raise ValueError(
                    f"The trials of {dataset!r} cannot be paired: the two records drew different "
                    "samples, from another task of that name or with another seed."
                )
        frames = [record.frame.merge(shared) for record in (self, other)]
        twice = sorted(set(frames[0]["method"]) & set(frames[1]["method"]))
        if twice:
            raise ValueError(f"Both records have {twice}. Leave one out with select(method=...).")
        frame = pd.concat([f.drop(columns=printing.labels(f)) for f in frames], ignore_index=True)
        own = self.meta.get("settings", {}).get("own_tasks", {})
        settings: dict[str, Any] = {
            "supervised": self.references + other.references,
            "own_tasks": own,
        }
        told = {_told(self), _told(other)} - {None}
        target_prior_counts = _uses_target_prior(self) or _uses_target_prior(other)
        if told == {"both", "source"} and not target_prior_counts:
            told = {"source"}
        if told:
            settings["priors"] = told.pop() if len(told) == 1 else "mixed"
        meta = {"seeds": self.meta["seeds"], "settings": settings, "parts": [self.meta, other.meta]}
        return Record(frame, meta)

    def summary(self, score: str = "error") -> pd.DataFrame:
        """The ``mean``, ``se``, ``trials`` and ``bold`` of a score, as :func:`summarise` gives."""
        outside = self.frame["method"].unique() if _told(self) == "mixed" else self.references
        return summaries.summarise(self.frame, outside, score)

    def gains(self, method: str, baseline: str, score: str = "error") -> pd.DataFrame:
        """By how much ``method`` beats ``baseline`` on each data set. Above zero is better.

        The columns and intervals are those of :func:`paired_differences`.
        """
        return summaries.gains(self.frame, method, baseline, score)

    def table(self, score: str = "error") -> str:
        """A score as text, with the bold rule and the first method's gain over each other one."""
        told = self.meta.get("settings", {}).get("priors")
        return printing.report(self.frame, score, self.references, str(told))

    def to_latex(self, score: str = "error") -> str:
        """A score in the paper's form of table: means, standard errors, and bold type for the best.

        The result is a ``tabular``, whose rules need the package ``booktabs``.
        """
        return printing.latex(self.summary(score), score)

    def plot(self, baseline: str | None = None, score: str = "error", ax: Any = None) -> Any:
        """Draw every method's gain over ``baseline``, and return the matplotlib axes.

        The default baseline is the last method that is not a supervised reference. The methods take
        the colours of the axes in turn, which ``ax.set_prop_cycle`` changes.
        """
        return printing.plot(self.frame, baseline, score, self.references, ax)

    def __repr__(self) -> str:
        if "method" in self.frame and "error" in self.frame:
            with contextlib.suppress(ValueError):  # rows of another design
                return self.table()
        return repr(self.frame)


def _told(record: Record) -> str | None:
    """What the methods were told of the prior, in the words of ``compare``, if the record says."""
    settings = record.meta.get("settings", {})
    told = settings.get("priors", settings.get("estimator"))
    for column in ("prior", "given"):  # the book's studies may vary it from row to row
        if column in record.frame:
            values = record.frame[column].replace("known", "both").unique()
            told = values[0] if len(values) == 1 else None
    return told if isinstance(told, str) else None


def _uses_target_prior(record: Record) -> bool:
    """Whether some method was told the target's true prior."""
    described = record.meta.get("settings", {}).get("methods", {})
    for method in record.frame["method"].unique():
        by_name = ["target_prior"] if method in ("PUc-te", "FixedNegative") else []
        if "target_prior" in described.get(method, {}).get("told", by_name):
            return _told(record) == "both"
    return False


def _samples(meta: dict[str, Any], dataset: str, trial: int) -> tuple[int, str | None]:
    """What decides a trial's samples: its seed, and the checksum of a task that is not built in."""
    own = meta.get("settings", {}).get("own_tasks", {})
    return meta["seeds"][dataset][trial], own.get(dataset, {}).get("checksum")


def serialise(
    experiment: Experiment, trials: int, rows: list[Row], commit: str | None = None
) -> tuple[str, str]:
    """The texts of the CSV and the JSON file."""
    frame = pd.DataFrame(rows)
    table = frame.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    meta = {
        "format": FORMAT,
        **describe(experiment),
        "description": experiment.description,
        "trials": trials,
        "versions": versions(),
        "commit": commit,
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


def read_record(name: str, folder: str | os.PathLike[str] | None = None) -> Record:
    """Read a record, and check that its two files belong together.

    Parameters
    ----------
    name : str
        The record's files are ``NAME.csv`` and ``NAME.json``.
    folder : path or None
        Where they are. None looks among the book's records, which are installed with the package.

    Examples
    --------
    >>> from puc_lib.benchmark import read_record
    >>> record = read_record("table2").select(dataset="a9a", prior="known")
    >>> record.meta["trials"], record.frame["method"].unique().tolist()
    (100, ['PUc', 'PU', 'PNc', 'PN'])
    """
    folder = _installed_records() if folder is None else folder
    try:
        table = Path(folder, f"{name}.csv").read_text("utf-8")
        return parse(table, Path(folder, f"{name}.json").read_text("utf-8"))
    except FileNotFoundError as error:
        found = ", ".join(sorted(path.stem for path in Path(folder).glob("*.csv"))) or "none"
        raise FileNotFoundError(
            f"There is no record {name} in {folder}, which has {found}. If it is one of the "
            f"book's, `puc reproduce {name}` writes it."
        ) from error
    except (ValueError, KeyError) as error:
        raise ValueError(f"The record {name} cannot be read: {error}. Run it again.") from error


def _installed_records() -> Path:
    """The folder in a checkout of the project, or else the copy that pip made of it."""
    checkout = Path(__file__).parents[2] / "notebooks" / "results"
    if not checkout.is_dir():
        for file in metadata.files("puc-lib") or ():
            if file.parent.name == "records":
                return Path(file.locate()).parent.resolve()
    return checkout


def _checksum(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
