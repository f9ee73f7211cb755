"""Dates written as one number: 202401, 20240131 or 20240131134500."""

import numpy as np
import pandas as pd

from ...arrays import Array
from ...column import Column, number_text
from ...errors import InputError, quoted
from .dates import days_since_1970
from .doubtful_dates import placeholders

LAYOUTS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
FEWEST_MONTHS = 6  # one number in eight ends in 01 to 12
FEWEST_AMONG_STRAYS = 10


def from_digits(column: Column, expected: bool = False) -> Column | None:
    """The dates, if every value is one."""
    if (read := _read(column)) is None:
        return None
    of_row, numbers, days = read
    # Within one year the number counts months already, and 01 to 04 may be quarters.
    are_months = len(numbers) >= FEWEST_MONTHS and np.ptp(numbers) > 12 and max(numbers % 100) > 4
    if np.isnan(days).any() or not (numbers.max() > 1e6 or are_months or expected):
        return None
    return Column("date", np.append(days, np.nan)[of_row])


def refuse_strays(name: str, column: Column) -> None:
    """One 0 or 99991231 must not turn a column of dates into plain numbers."""
    if (read := _read(column)) is None:
        return
    of_row, numbers, days = read
    strays = np.isnan(days) | placeholders(days)
    if strays.any() and np.sum(~strays) >= max(FEWEST_AMONG_STRAYS, 4 * strays.sum()):
        cell = number_text(numbers[strays.argmax()])
        raise InputError(
            f"Column {quoted(name)} holds dates such as {number_text(numbers[strays.argmin()])}, "
            f"but row {np.argmax(of_row == strays.argmax()) + 1} has {cell}. Correct the cell, or "
            f"give --missing={cell} if it stands for no date."
        )


def _read(column: Column) -> tuple[Array, Array, Array] | None:
    """Which distinct number each row has, those numbers, and their days where they are dates."""
    if column.kind != "number" or not column.values.ndim:
        return None
    probe = column.values[:: 1 + len(column.values) // 1000]
    for width, layout in LAYOUTS.items():
        year = 10 ** (width - 4)
        if not np.any((np.abs(probe / year - 2000) < 100) & (probe % 1 == 0)):
            continue
        of_row, numbers = pd.factorize(column.values)
        fits = (np.abs(numbers / year - 2000) < 100) & (numbers % 1 == 0)
        if fits.mean() > 0.5:
            written = pd.Series(np.where(fits, numbers, 0).astype(np.int64).astype(str))
            moments = pd.to_datetime(written, format=layout, errors="coerce")
            return of_row, numbers, days_since_1970(moments)
    return None
