"""The folder of results, in which each file has one owner.

The check sheets are the user's, and are never changed. The scores, the report and the state are
ours, and one of those is replaced only if it holds what we last wrote.
"""

import hashlib
import json
import re
import shutil
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

from puc_lib._common.files import write_atomically
from puc_lib.tables._keys import row_keys
from puc_lib.tables._problem import Problem
from puc_lib.tables._reading import match_column
from puc_lib.tables._sheet import CheckSheet

SCORES = "scores.csv"
REPORT = "report.html"
STATE = "puc-state.json"
FORMAT = 1  # of the state
# Spreadsheets leave files beside an open sheet, whose names start with a dot or a tilde.
MAY_BE_A_SHEET = r"(?i)(?![.~]).*checks.*\.(xls[xmb]?|csv|tsv|txt|ods|numbers)"
IS_A_SHEET = r"checks(-\d+)?\.(xlsx|csv)"


@dataclass
class State:
    """What a run leaves for the next one. The sheets alone hold the answers.

    A draw has the column audit of its sheet by key, and the size of the table at that time.
    """

    format: int = FORMAT
    label: str = ""
    checksums: dict[str, str] = field(default_factory=dict)
    key_columns: list[list[str]] = field(default_factory=list)
    draws: list[tuple[dict[str, float], list[int]]] = field(default_factory=list)


class Folder:
    """The sheets and the state in one folder, and the rows of a problem that they refer to."""

    def __init__(self, path: Path, problem: Problem) -> None:
        self.path = path
        self._problem = problem
        self._inputs = [table.path.resolve() for table in problem.tables if table.path]
        self._keys: dict[tuple, pd.Index] = {}
        self._check()
        self.read()

    def _check(self) -> None:
        """Refuse a folder that cannot take the results. Nothing is created."""
        out = self.path.resolve()
        nearest = next(folder for folder in (out, *out.parents) if folder.exists())
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise ValueError(
                f"Cannot write in {nearest}: {error.strerror}. Choose another folder."
            ) from error
        # An earlier scores.csv that is scored again is the one input whose rows are written back.
        inputs = self._inputs[:-1] if self._problem.results else self._inputs
        for path in (out / SCORES, out / REPORT):
            if path in inputs:
                raise ValueError(f"{path} is an input, so it must stay. Choose another folder.")

    def lock(self) -> FileLock:
        """A second run into the folder waits for this lock, and then sees what the first wrote."""
        self.path.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / ".puc-lock")

    def read(self) -> None:
        """Take in the state, and every sheet as it is saved now."""
        self.state = _read_state(self.path / STATE)
        self.sheets: list[CheckSheet] = []
        self.warnings: list[str] = []
        for path in sorted(self.path.glob("*"), key=lambda path: (len(path.stem), path)):
            if path.resolve() in self._inputs or not re.fullmatch(MAY_BE_A_SHEET, path.name):
                continue
            try:
                self.sheets.append(CheckSheet(path, self._problem.positive))
            except ValueError as error:
                message = f"{path} could not be read as a check sheet. {error}"
                if re.fullmatch(IS_A_SHEET, path.name):
                    raise ValueError(f"{message} Mend it, or move it away.") from error
                self.warnings.append(message)

    def keys(self, columns: list[str], side: int = -1) -> pd.Index:
        """The keys that these columns give the rows of the scored table, or of table ``side``."""
        table = self._problem.tables[side]
        request = (id(table), *sorted(columns))
        if request not in self._keys:
            self._keys[request] = row_keys(table.cells[columns], self._problem.marked[side])
        return self._keys[request]

    def locate(self, keys: pd.Index, side: int = -1) -> np.ndarray:
        """The row that has each key, or -1.

        The table may have gained columns since a key was made. The state tells which it had then,
        and so does the header of the sheet.
        """
        today = self._problem.key_columns[side]
        choices = [today, *self.state.key_columns]
        for sheet in self.sheets:
            choices.append([name for name in today if name in sheet.table.header])
        header = self._problem.tables[side].header
        rows = np.full(len(keys), -1)
        for names in choices:
            columns = [match_column(name, header) or "" for name in names]
            if columns and all(columns):
                rows = np.maximum(rows, self.keys(columns, side).get_indexer(keys))
        return rows

    def by_row(self, values: pd.Series) -> np.ndarray:
        """Values by key, as a value for each row of the scored table. Other rows get NaN."""
        rows = self.locate(values.index)
        placed = np.full(len(self._problem.scored.cells), np.nan)
        np.fmax.at(placed, rows[rows >= 0], values.to_numpy(float)[rows >= 0])
        return placed

    def free_path(self, stem: str, suffix: str) -> Path:
        """The first of stem, stem-2, stem-3 and so on that no file has, in any format."""
        taken = {path.stem.casefold() for path in self.path.iterdir()}
        name = stem
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}-{number}"
        return self.path / f"{name}{suffix}"

    def write(self, scores: str, report: str) -> list[str]:
        """Replace our files. Any that we did not write is kept, and a sentence says where."""
        # The slow part comes first, so that no time passes between comparing and replacing.
        with tempfile.TemporaryDirectory(prefix=".", dir=self.path) as ready:
            new_scores = Path(ready, SCORES)
            new_report = Path(ready, REPORT)
            write_atomically(new_scores, scores)
            write_atomically(new_report, report)
            checksums = {SCORES: _checksum(new_scores), REPORT: _checksum(new_report)}
            # The old report goes first, so that it can never lie beside the new scores.
            kept = self._clear(new_report) + self._clear(new_scores)
            new_scores.replace(self.path / SCORES)
            new_report.replace(self.path / REPORT)
        self.state.checksums = checksums
        self.state.label = self._problem.label
        write_atomically(self.path / STATE, json.dumps(asdict(self.state)))
        return kept

    def _clear(self, new: Path) -> list[str]:
        """Make room for a new file. The old one is deleted only if its bytes are ours."""
        old = self.path / new.name
        if not old.exists():
            return []
        shutil.copymode(old, new)
        if _checksum(old) == self.state.checksums.get(old.name):
            old.unlink()
            return []
        copy = old.rename(self.free_path(f"{old.stem}-kept", old.suffix))
        return [
            f"{old} was not as a run had left it, so it is kept as {copy}. To use answers that "
            "you typed into a table of scores, score that file with --checked."
        ]


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_state(path: Path) -> State:
    """A state that is lost or damaged is begun afresh."""
    try:
        stored = json.loads(path.read_bytes())
        is_newer = stored["format"] > FORMAT
        if not is_newer:
            return State(**stored)
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return State()
    raise ValueError(f"{path} was written by a newer release of puc. Upgrade to use this folder.")
