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
    read = _read(column)
    return None if read is None else _dates(*read, expected)


def checked_from_digits(name: str, column: Column) -> Column | None:
    """The same, but one 0 or 99991231 must not turn a column of dates into plain numbers."""
    if (read := _read(column)) is None:
        return None
    _refuse_strays(name, *read)
    return _dates(*read, expected=False)


def _dates(of_row: Array, numbers: Array, days: Array, expected: bool) -> Column | None:
    if np.isnan(days).any() or not (numbers.max() > 1e6 or _are_months(numbers) or expected):
        return None
    return Column("date", np.append(days, np.nan)[of_row])


def _are_months(numbers: Array) -> bool:
    """Within one year the number counts months already. 01 to 04 may be quarters."""
    years, months = np.divmod(numbers, 100)
    are_seasons = ((years + 1) % 100 == months).all()
    is_varied = len(numbers) >= FEWEST_MONTHS and np.ptp(years) > 0 and months.max() > 4
    return bool(is_varied and not are_seasons)


def has_date_size(number: float) -> bool:
    return any(_fits(np.array(number), width) for width in LAYOUTS)


def _fits(numbers: Array, width: int) -> Array:
    return (np.abs(numbers / 10 ** (width - 4) - 2000) < 250) & (numbers == numbers.round())


def _refuse_strays(name: str, of_row: Array, numbers: Array, days: Array) -> None:
    strays = np.isnan(days) | placeholders(days)
    is_clear = np.sum(~strays) >= max(FEWEST_AMONG_STRAYS, 4 * strays.sum())
    if not _fits(numbers, 8).any():  # 202313 is a week or a period, and 2024010124 an hour
        strays &= np.isfinite(days) | (numbers <= 0) | np.char.startswith(numbers.astype(str), "99")
    if strays.any() and is_clear:
        example = number_text(numbers[np.isfinite(days) & ~strays][0])
        cell = number_text(numbers[strays.argmax()])
        raise InputError(
            f"Column {quoted(name)} holds dates such as {example}, "
            f"but row {np.argmax(of_row == strays.argmax()) + 1} has {cell}. Correct the cell, or "
            f"give --missing={cell} if it stands for no date. If they are no dates, write "
            f"I({name} / 1)."
        )


def _read(column: Column) -> tuple[Array, Array, Array] | None:
    """Which distinct number each row has, those numbers, and their days where they are dates."""
    if column.kind != "number" or not column.values.ndim:
        return None
    probe = column.values[:: 1 + len(column.values) // 1000]
    for width, layout in LAYOUTS.items():
        if not _fits(probe, width).any():
            continue
        of_row, numbers = pd.factorize(column.values)
        fits = _fits(numbers, width)
        if fits.mean() > 0.5:
            written = pd.Series(np.where(fits, numbers, 0).astype(np.int64).astype(str))
            moments = pd.to_datetime(written, format=layout, errors="coerce")
            return of_row, numbers, days_since_1970(moments)
    return None
