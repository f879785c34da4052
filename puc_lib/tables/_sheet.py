"""The check sheet: a workbook that we create once, and in which a person writes the answers.

Only our four columns are ever read back, so a spreadsheet may do as it likes with the rest.
"""

import io
import re
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from puc_lib._common.cells import fold_cells, read_numbers
from puc_lib.tables._labels import read_answers
from puc_lib.tables._reading import Sheet, read_file, read_frame

COLUMNS = ["found", "key", "rank", "audit"]
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WIDEST = 40  # characters of a column


class CheckSheet:
    """A sheet as it was saved. ``entries`` has its answers and numbers, indexed by their keys."""

    def __init__(self, path: Path, positive: str) -> None:
        self.table = _first_worksheet(path) if is_zipfile(path) else read_file(path, COLUMNS, [])
        if not {"found", "key"} <= set(self.table.header):
            raise ValueError("Its first row must name the columns found and key.")
        self.entries = pd.DataFrame(
            {
                "found": read_answers(self.table, "found", positive),
                "rank": numbers(self.table, "rank"),
                "audit": numbers(self.table, "audit"),
                "line": self.table.cells.index,
            },
            index=fold_cells(self.table.cells["key"]),
        )


def _first_worksheet(path: Path) -> Sheet:
    """The user's own columns and worksheets may hold anything, so the strict reader is not used."""
    try:
        frame = pd.read_excel(path, engine="openpyxl", dtype=str, keep_default_na=False)
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError("It is damaged, or is no xlsx workbook. Save it as xlsx.") from error
    table = read_frame(frame.filter(regex="^(?!Unnamed: )"), path.name, 0, path)
    table.cells.index += 1  # the header is row 1
    return table


def numbers(table: Sheet, name: str) -> np.ndarray:
    """A column's numbers, with 0 for any other cell, and for all if there is no such column."""
    if name not in table.header:
        return np.zeros(len(table.cells))
    values = read_numbers(table.cells[name]).min(axis=1)
    return values.reindex(table.cells.index, fill_value=0).to_numpy(float)


def as_workbook(rows: pd.DataFrame) -> bytes:
    """The bytes of a new sheet, with a drop-down in its first column."""
    workbook = Workbook()
    page = workbook.active
    page.title = "checks"
    for place, (name, values) in enumerate(rows.items(), start=1):
        for line, value in enumerate([name, *values], start=1):
            cell = page.cell(line, place)
            if isinstance(value, str):
                cell.value = NOT_IN_XML.sub("\ufffd", value)
                cell.data_type = "s"  # or else text that starts with = would be a formula
                cell.number_format = "@"
            elif value:
                cell.value = value
        width = max(len(str(value)) for value in [name, *values])
        page.column_dimensions[cell.column_letter].width = min(width, WIDEST) + 4

    for cell in page["A"]:
        cell.fill = PatternFill("solid", fgColor="FFF6E5")
    for cell in page[1]:
        cell.font = Font(bold=True)
    page.add_data_validation(DataValidation("list", '"yes,no"', sqref=f"A2:A{page.max_row}"))
    page.freeze_panes = "B2"
    page.auto_filter.ref = page.dimensions
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()
