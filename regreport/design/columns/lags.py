"""lag() and diff(): earlier values by --time, within each series, and never across a gap."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core.arrays import Array, ratio
from ...core.column import Column
from ...core.errors import InputError, quoted
from ...data.dataset import Dataset
from ...data.header import name_key
from ...formula.call import Call
from ...formula.evaluator import Evaluator
from ...formula.functions import LOGARITHMS
from ...formula.nodes import Node, Shifted
from ...formula.operators import numeric
from .roles import role_column

MOST_PERIODS = 1000
MOST_SOUGHT, PROBE = 4, 20_000  # periods, enough for last year's quarter; and rows
FEWEST_SINGLE = 0.1  # of the steps; if fewer are one period long, the shortest is a slip
SHORTEST_MONTH = 28
ROUNDED = 0.1  # of a period: what writing a month as 1960.083 leaves


def with_shifted_columns(node: Node) -> Node:
    """Each call becomes a column of its own, under one spelling."""
    node = replace(node, parts=tuple(map(with_shifted_columns, node.parts)))
    if not node.is_call("lag", "diff"):
        return node
    call = Call(node, "x k", Evaluator(lambda _: _refuse_varying(node)), None)
    periods = call.whole("k", 1, 1, MOST_PERIODS)
    if not (call.given("x") and call.arguments["x"].names) or "." in node.names:
        raise call.refusal("name a column")
    source = call.arguments["x"]
    if node.text == "lag" and source.is_call(*LOGARITHMS) and len(source.parts) == 1:
        # The same values, and an effect that can be put in percent.
        inner = Node("call", "lag", (*source.parts, Node("number", str(periods))), ("", ""))
        return replace(source, parts=(with_shifted_columns(inner),))
    parts = [source]
    if node.text == "lag" or periods > 1:
        parts.append(Node("number", str(periods)))
    return Node("name", Shifted.of(Node("call", node.text, tuple(parts), ("",) * len(parts))))


def _refuse_varying(node: Node) -> Column:
    raise InputError(f"In {node}, the number of periods must be a whole number.")


def holder_of_earlier(response: Array, columns: Mapping[str, Array], units: Array) -> str | None:
    """The first column whose values are the response's, from a few rows before in the same unit."""
    for lag in range(1, min(MOST_SOUGHT, len(response) // 4) + 1):
        rows = np.flatnonzero(units[lag:PROBE] == units[:PROBE][:-lag])[:500] + lag
        earlier = response[rows - lag]
        if len(rows) < 10 or np.mean(earlier == response[rows]) > 0.5:
            continue
        for name, values in columns.items():
            # Some may differ where rows are missing, or one series ends and the next begins.
            if np.mean(np.abs(values[rows] - earlier) <= 1e-12 * np.abs(earlier)) >= 0.8:
                return name
    return None


def series_column(roles: Mapping[str, str]) -> str | None:
    """The column that names each series. Of two clusters, one may be the time itself."""
    if "panel" in roles:
        return roles["panel"]
    is_time = name_key(roles.get("cluster", "")) == name_key(roles["time"])
    return roles.get("second_cluster" if is_time and "second_cluster" in roles else "cluster")


@dataclass(frozen=True)
class Timeline:
    series: Array  # which one each row belongs to
    periods: Array  # counted in steps of the time column
    step: tuple[str, float]

    @classmethod
    def of(cls, data: Dataset, roles: Mapping[str, str], needed_by: str) -> "Timeline":
        if "time" not in roles:
            raise InputError(
                f"{needed_by} needs to know the order of the rows. Give --time COLUMN, and "
                "--panel COLUMN if the file holds several series."
            )
        name = data.resolve(roles["time"])
        time = role_column(data, "time", name)
        unit = series_column(roles)
        series = role_column(data, "panel", unit).values if unit else 0 * time.values
        line = cls(series, *periods_of(name, time))
        if (twice := line._cells(0).duplicated() & line._is_placed).any():
            where = f"within one {quoted(unit)}" if unit else "and no --panel is given"
            raise InputError(
                f"{quoted(name)} has {time.show(time.values[twice.argmax()])} more than once "
                f"{where}, so {needed_by} cannot tell which row came before. Give as --panel "
                "the column that names each series."
            )
        return line

    @property
    def _is_placed(self) -> Array:
        return np.isfinite(self.series + self.periods)

    def _cells(self, back: int) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([self.series, self.periods - back])

    def shifted(self, name: Shifted, column: Column) -> Column:
        if column.kind == "basis":
            raise InputError(f"In {name}, put the lag inside the polynomial or spline.")
        placed = np.flatnonzero(self._is_placed)
        found = self._cells(0)[placed].get_indexer(self._cells(name.periods))
        values = column.values if name.is_lag else numeric(column, name.call)
        earlier = np.append(values[placed], np.nan)[found]
        return column.with_values(earlier) if name.is_lag else Column("number", values - earlier)


def periods_of(name: str, time: Column) -> tuple[Array, tuple[str, float]]:
    """A period is the shortest step between times."""
    of_row, times = pd.factorize(time.values, sort=True)
    if len(times) < 2:
        raise InputError(f"{quoted(name)} has only one value, so no row has an earlier one.")
    unit, steps = _calendar_steps(times) if time.kind == "date" else ("units", np.diff(times))
    size = float(np.mean(steps[steps <= (1 + 2 * ROUNDED) * steps.min()]))
    jumps = ratio(steps, size)
    with np.errstate(invalid="ignore"):
        is_even = np.abs(jumps - jumps.round()) < ROUNDED
    if is_even.all() and np.mean(jumps < 1.5) < FEWEST_SINGLE:
        is_even = jumps > 1.5
    if not is_even.all():
        first, second = map(time.show, times[is_even.argmin() :][:2])
        raise InputError(
            f"lag() and diff() need evenly spaced times, and in {quoted(name)} the step from "
            f"{first} to {second} does not fit the others. Give as --time a column that "
            "numbers the periods."
        )
    return np.r_[0, np.cumsum(jumps.round()), np.nan][of_row], (unit, size)


def _calendar_steps(times: Array) -> tuple[str, Array]:
    """Months differ in length, and in a file without weekends Monday follows Friday."""
    steps, days = np.diff(times), np.floor(times).astype(int).astype("datetime64[D]")
    if steps.min() >= SHORTEST_MONTH and (steps % steps.min()).any():
        return "months", np.diff(days.astype("datetime64[M]").astype(float))
    if steps.min() == 1 and np.is_busday(days).all():
        return "weekdays", np.busday_count(days[:-1], days[1:]).astype(float)
    return "units", steps
