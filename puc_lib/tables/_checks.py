"""Gather what people have found out, from the sheets and the tables, and see which audits hold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from puc_lib._common.cells import column_key, quote
from puc_lib.tables._folder import STATE, Folder
from puc_lib.tables._problem import Problem
from puc_lib.tables._reading import Sheet
from puc_lib.tables._sheet import numbers

# An audit still counts if this share of its rows is blank, or if this share of the list has
# changed. The ranges then allow for those rows to be anything.
TOLERANCE = 0.05


class Draw(NamedTuple):
    """One random sample of the list. An audit that was enlarged has several."""

    stands_for: np.ndarray  # how many rows each row stands for, or 0 if it was not drawn
    changed: int = 0  # how many rows have come, gone or been marked since


class Answers:
    """What is known of the rows. Each array has a value for every row of the scored table.

    Attributes
    ----------
    checks : 1 or 0 where someone has looked, and NaN elsewhere
    found : the same, with 1 for each marked row as well
    training : the checks of the training table's unmarked rows, without those of its audit
    size : how many rows are unmarked or checked, and how many are only marked
    draws : those that stand for today's list, the oldest first
    finished : the first of those, as far as they have their answers
    is_outdated : whether some other draw was of a list that has changed too much
    """

    def __init__(self, problem: Problem, folder: Folder | None) -> None:
        self.warnings: list[str] = []
        checks = [given.copy() for given in problem.checks]
        for table in problem.tables:
            self._warn_of_question_marks(table, problem.checked)
        if folder:
            self._add_sheets(problem, folder, checks)

        marked = problem.marked[-1]
        self.checks = checks[-1]
        self.found = np.where(marked, 1, self.checks)
        self.left = np.isnan(self.found)
        if not self.left.any():
            raise ValueError(
                "Every row is marked or checked, so none is left to rank. The table holds "
                f"{self.found.sum():,.0f} hits."
            )
        overruled = np.sum(problem.marked[0] & (checks[0] == 0))
        if overruled:
            self.warnings.append(
                f"{overruled:,} of the marked rows were answered no. They count as hits until you "
                "clear their marks."
            )
        only_marked = int(np.sum(marked & np.isnan(self.checks)))
        self.size = [len(marked) - only_marked, only_marked]

        self.draws: list[Draw] = []
        self.drawn = np.zeros(len(marked), bool)
        self.is_outdated = False
        self._find_draws(problem, folder)
        self.finished = []
        for draw in self.draws:
            if self.left[draw.stands_for > 0].mean() > TOLERANCE:
                break
            self.finished.append(draw)

        self.training = np.where(problem.marked[0], np.nan, checks[0])
        if not problem.target:
            self.training[self.drawn] = np.nan

    def _add_sheets(self, problem: Problem, folder: Folder, checks: list[np.ndarray]) -> None:
        """Enter each answer in the ``checks`` of every table that has its row."""
        places: dict[tuple[int, int], str] = {}
        homeless = set()
        self.warnings += folder.warnings
        for sheet in folder.sheets:
            self._warn_of_question_marks(sheet.table, "found")
            answers = sheet.entries.dropna(subset="found")
            is_placed = np.zeros(len(answers), bool)
            for side, table in enumerate(problem.tables):
                rows = folder.locate(answers.index, side)
                is_placed |= rows >= 0
                for answer in answers.assign(row=rows)[rows >= 0].itertuples():
                    row = answer.row
                    place = sheet.table.where("found", answer.line)
                    if checks[side][row] == 1 - answer.found:
                        other = places.get((side, row))
                        other = other or table.where(problem.checked, table.cells.index[row])
                        raise ValueError(f"Two answers for one row disagree: {other} and {place}.")
                    checks[side][row] = answer.found
                    places[side, row] = place
            homeless.update(answers.index[~is_placed])
        if places and column_key(folder.state.label) not in ("", column_key(problem.label)):
            raise ValueError(
                f"The answers in {folder.path} are about {quote(folder.state.label)}. Choose "
                f"another folder or, if the label has only been renamed, delete {STATE} there."
            )
        if homeless:
            self.warnings.append(
                f"{len(homeless):,} of the answers found no row, since the row is gone, or one of "
                "its cells or its key has changed. They stay in their sheet, and are not used."
            )

    def _warn_of_question_marks(self, table: Sheet, column: str) -> None:
        """A file in an old encoding has a question mark wherever a tick or a cross was typed."""
        if column not in table.header:
            return
        lines = table.cells.index[table.cells[column].str.fullmatch(r"\s*\?\s*")]
        if len(lines):
            self.warnings.append(
                f"A question mark is no answer, and {len(lines):,} rows have one, as in "
                f"{table.where(column, lines[0])}. If those were ticks, save the file as xlsx."
            )

    def _find_draws(self, problem: Problem, folder: Folder | None) -> None:
        """Look in the table's own column, in the state, and in sheets that the state has lost."""
        if "audit" in problem.results:
            stands_for = numbers(problem.scored, "audit")
            was_listed = stands_for + numbers(problem.scored, "rank") > 0
            self._consider(np.where(was_listed, stands_for, np.nan), self.size)
        if folder is None:
            return
        recorded: set[str] = set()
        for by_key, size in folder.state.draws:
            self._consider(folder.by_row(pd.Series(by_key)), size)
            recorded.update(by_key)
        for sheet in folder.sheets:
            audit = sheet.entries["audit"]
            if not recorded.issuperset(audit.index[audit > 0]):
                self._consider(folder.by_row(audit), self.size)

    def _consider(self, audit: np.ndarray, size: list[int]) -> None:
        """Keep a draw if it stands for the list, and is not a copy of one that is kept already.

        ``audit`` is 0 for a row that was listed and not drawn, and NaN where that is not known.
        ``size`` is the table's at the time of the draw.
        """
        stands_for = np.nan_to_num(audit)
        drawn = stands_for > 0
        if self.drawn[drawn].all():
            return
        # The rows that it stands for must lie between those surely listed and those possibly so.
        represented = stands_for.sum()
        surely_listed = np.sum((self.left | np.isfinite(audit)) & ~self.drawn)
        resized = np.abs(np.subtract(size, self.size)).max()
        changed = max(surely_listed - represented, represented - self.size[0], resized)
        if changed > TOLERANCE * represented:
            self.is_outdated = True
        else:
            self.draws.append(Draw(stands_for, round(changed)))
            self.drawn |= drawn
