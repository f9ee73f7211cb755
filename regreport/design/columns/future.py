"""Scenarios that lie after a series' last period, whose lags come from its history."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.column import Column
from ...core.errors import InputError, quoted
from ...data.dataset import Dataset
from ...formula.evaluator import Evaluator
from ...formula.nodes import Node, Shifted
from .lags import Timeline, periods_of
from .roles import role_column

MOST_AHEAD = 1000  # periods


def horizons_of(name: str, past: Column, future: Column) -> tuple[Array, tuple[str, float]]:
    """How many periods ahead each time is, and what a period is."""
    periods, step = periods_of(name, past.with_values(np.r_[past.values, future.values]))
    horizons = (periods[len(past.values) :] - periods[len(past.values) - 1]).astype(int)
    if horizons.max() > MOST_AHEAD:
        raise InputError(f"A forecast reaches at most {MOST_AHEAD:,} periods ahead.")
    return horizons, step


def continued(
    history: Dataset,
    name: str,
    last: float,
    future: Mapping[str, Column],
    wanted: list[Shifted],
    learned: dict[Node, Any],
) -> dict[str, Column]:
    """The lags and differences in the future rows. A column that they lack is missing there."""
    time = role_column(history, "time", name)
    rows, count = np.flatnonzero(time.values <= last), len(future[name].values)
    times = time.with_values(np.r_[time.values[rows], future[name].values])
    line = Timeline(0 * times.values, *periods_of(name, times))
    if (line.periods[-count:] - line.periods[:-count].max() != np.arange(1, count + 1)).any():
        raise InputError(
            f"A forecast with lags needs every period of {quoted(name)} in order, from the one "
            f"after {time.show(last)} on."
        )

    def column(header: str) -> Column:
        if isinstance(header, Shifted):
            return line.shifted(header, Evaluator(column, learned)(header.source))
        past, new = history.column(header), future.get(header)
        if new and past.is_categorical:
            new = new.with_levels(past.levels)
        return past.with_values(np.r_[past.values[rows], new.values if new else [np.nan] * count])

    return {header: column(header).take(slice(-count, None)) for header in wanted}


def next_periods(name: str, time: Column, count: int) -> list[str]:
    """The times of so many periods after the last, as a file would have them."""
    (unit, size), last = periods_of(name, time)[1], np.nanmax(time.values)
    if unit == "units":
        return [time.show(float(f"{last + size * k:.12g}")) for k in range(1, count + 1)]
    day = pd.Timestamp(time.show(last))
    if unit == "weekdays":
        days = (day + pd.offsets.BusinessDay(k) for k in range(1, count + 1))
    else:
        to_end = pd.offsets.MonthEnd(0) if day.is_month_end else pd.Timedelta(0)
        days = (day + pd.DateOffset(months=round(size) * k) + to_end for k in range(1, count + 1))
    return [str(one.date()) for one in days]
