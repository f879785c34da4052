"""Give each row a key that comes from its content, so that an answer can find its row again.

People keep sheets with these keys for years. Keys that are made in another way need another first
letter than ``k``, and the old ones must still be found.
"""

import numpy as np
import pandas as pd

from puc_lib._common.cells import (
    MISSING,
    NO,
    YES,
    column_key,
    fold_cells,
    read_dates,
    read_numbers,
)

LIKE_A_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d.*"
LIKE_A_NUMBER = r"[^a-df-z]*\d[^a-df-z]*"
LONGEST_NUMBER = 1e15  # a float would drop digits of a longer id, so that stays text
SECONDS_A_DAY = 86_400


def row_keys(cells: pd.DataFrame, marked: np.ndarray) -> pd.Index:
    """A distinct key for each row, whatever the order of the rows and of the columns.

    Exact copies of a row are numbered, the unmarked ones first. The leading letter keeps a
    spreadsheet from taking a key for a number or a date.
    """
    hashes = {name: _hash_cells(cells[name]) for name in sorted(cells, key=column_key)}
    contents = pd.util.hash_pandas_object(pd.DataFrame(hashes), index=False)
    in_order = contents.iloc[np.argsort(marked, kind="stable")]
    copy_numbers = in_order.groupby(in_order).cumcount().sort_index()
    keys = contents.to_numpy() + copy_numbers.to_numpy(np.uint64)
    return pd.Index([f"k{key:016x}" for key in keys.tolist()])


def _hash_cells(cells: pd.Series) -> np.ndarray:
    """A hash of what each cell means. So 3.50 in one file, and 3,5 in another, hash alike."""
    codes, distinct = pd.factorize(cells)
    text = fold_cells(pd.Series(distinct))
    text = text.mask(text.isin(MISSING), "").mask(text.isin(YES), "1").mask(text.isin(NO), "0")

    is_date = text.str.fullmatch(LIKE_A_DATE)
    seconds = _usual_reading(read_dates(text[is_date])) * SECONDS_A_DAY
    numbers = _usual_reading(read_numbers(text[~is_date & text.str.fullmatch(LIKE_A_NUMBER)]))
    numbers = numbers[numbers.abs() < LONGEST_NUMBER]
    # Programs differ in how many decimals they save, so a fraction counts to seven digits.
    numbers = numbers.where(numbers % 1 == 0, numbers.astype(np.float32))

    hashes = pd.util.hash_array(text.to_numpy(object), categorize=False)
    for values in (seconds.round(), numbers):
        hashes[values.index] = pd.util.hash_array(values.to_numpy(float) + 0.0)  # -0.0 is 0.0
    return hashes[codes]


def _usual_reading(readings: pd.DataFrame) -> pd.Series:
    """The values under the decimal mark, or the order of a date, that suits the most cells."""
    return readings[readings.count().idxmax()].dropna()
