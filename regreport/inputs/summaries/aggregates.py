"""Finds rows that sum up others by their numbers alone: subtotals, or World among countries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .arithmetic import LONG_TABLE, Arithmetic, half_step
from .labels import EXACT

Number = TypeVar("Number", float, Array)
MOST_ROWS = 200_000
MOST_COLUMNS = 30
LARGEST_SHARE = 0.4  # of the rows, since a total has at least two parts
DEEPEST_NESTING = 4
# Digits that must agree before chance is ruled out.
WITH_LABEL, WITHOUT_LABEL, FOR_SUBTOTALS = 4, 6, 10


@dataclass(frozen=True)
class Amounts:
    """A table's numeric columns, one to a row, with 0 in the gaps."""

    values: Array
    half_steps: Array

    @classmethod
    def of(cls, sums: Arithmetic) -> "Amounts":
        columns = []
        for index in sums.numeric_columns()[:MOST_COLUMNS]:
            readings = np.nan_to_num(sums.readings(index))
            columns.append(max(readings, key=lambda values: np.abs(values).max()))
        values = np.reshape(columns, (len(columns), len(sums.columns[0])))
        return cls(values, np.array(list(map(half_step, columns))))

    def digits(self, totals: Array, parts: Array, count: Array | int) -> Array:
        """How many agree, for each column and each pair. Totals are taken before rounding."""
        gap, found = np.abs(totals - parts), np.zeros(totals.shape)
        half = np.maximum(self.half_steps[:, None], 1e-9 * np.abs(totals).max(axis=1)[:, None])
        at = np.nonzero(gap <= half * _slack(np.sqrt(count)))
        found[at] = np.log10(
            np.maximum(np.abs(totals[at]) / np.maximum(gap[at], half[at[0], 0]), 1)
        )
        return found

    def witnesses(self, digits: Array) -> list[int]:
        """The columns that agree, best first. Euros and the same in cents are one witness."""
        chosen: list[int] = []
        for index in np.argsort(-digits)[: np.count_nonzero(digits)]:
            if not any(self._are_proportional(index, other) for other in chosen):
                chosen.append(index)
        return chosen

    def _are_proportional(self, first: int, second: int) -> bool:
        one, other = self.values[[first, second]]
        ratio = np.abs(one).sum() / np.abs(other).sum()
        rounding = 2 * (self.half_steps[first] + ratio * self.half_steps[second])
        return bool(np.mean(np.abs(np.abs(one) - ratio * np.abs(other)) <= rounding) > 0.95)


def _slack(root_of_count: Number) -> Number:
    """Three standard deviations of a sum's rounding, in half steps."""
    return 1 + 1.75 * root_of_count


def _weighed(digits: Array) -> float:
    """Columns move together, so each after the best counts for half."""
    return float(digits.sum() + digits.max(initial=0)) / 2


@dataclass(frozen=True)
class Aggregate:
    rows: Array
    breaks_off: bool = False  # later subtotals may be hidden among the data


def find_aggregate(sums: Arithmetic) -> Aggregate | None:
    count = len(sums.columns[0])
    if not 6 <= count <= MOST_ROWS or not len((amounts := Amounts.of(sums)).values):
        return None
    # A grand total may stand at the other end from the subtotals.
    for rows in (np.arange(count), np.arange(count)[::-1]):
        for order in (rows, rows[1:]):
            if found := _subtotals(amounts, order):
                return found
    for chosen, needed in _likely_halves(amounts, sums.columns):
        if _is_half(amounts, chosen, needed):
            return Aggregate(np.flatnonzero(chosen))
    return None


def _subtotals(amounts: Amounts, order: Array) -> Aggregate | None:
    """Rows that each close a run of rows, from the first row on."""
    values = amounts.values.take(order, axis=1)
    above = np.cumsum(values, axis=1)[:, :-1]
    digits = amounts.digits(values[:, 1:], above, np.arange(1, len(order)))
    merits = digits.sum(axis=0)
    firsts = np.flatnonzero(merits > (WITHOUT_LABEL / 2 if len(order) > LONG_TABLE else 0))
    firsts = firsts[np.argsort(-merits[firsts], kind="stable")[:3]]
    choices = dict.fromkeys(tuple(amounts.witnesses(digits[:, first])[:2]) for first in firsts)
    best: list[tuple[int, int]] = []
    for columns in (list(pair) for pair in choices if len(pair) == min(2, len(values))):
        steps = amounts.half_steps[columns]
        for rounding in (1e-6 * steps, steps):  # exact sums first, since they prove more
            runs = list(_runs(values[columns], rounding))
            if not _rule_out_chance(runs, values[columns], steps, rounding):
                continue
            rows, sizes = zip(*runs, strict=True)
            if len(order) - rows[-1] <= 3:
                return Aggregate(np.sort(order[list(rows)]))
            best = max(best, runs, key=len)
    if len(best) < 3:  # a pattern that breaks off needs more to show for it
        return None
    rows, sizes = zip(*best, strict=True)
    return Aggregate(np.sort(order[list(rows)]), len(order) - rows[-1] > 2 * max(sizes) + 3)


def _runs(values: Array, rounding: Array) -> Iterator[tuple[int, int]]:
    """Each closing row and the size of its run; 0 for a total of the runs before it."""
    sum_one = sum_two = 0.0
    count = depth = 0
    opened = [(0.0, 0.0, 0)] * DEEPEST_NESTING
    half_one, half_two = np.maximum(rounding, 1e-9 * np.abs(values).max(axis=1))[[0, -1]].tolist()
    for row, (one, two) in enumerate(zip(*values[[0, -1]].tolist(), strict=True)):
        start_one, start_two, start = opened[depth]
        slack = _slack(sqrt(count - start))
        if (
            abs(sum_one - start_one - one) <= slack * half_one
            and abs(sum_two - start_two - two) <= slack * half_two
            and count > start
            and (one or two)
        ):
            yield row, 0 if depth else count - start
            opened[: depth + 1] = [(sum_one, sum_two, count)] * (depth + 1)
            depth = min(depth + 1, DEEPEST_NESTING - 1)
        else:
            sum_one, sum_two, count, depth = sum_one + one, sum_two + two, count + 1, 0


def _rule_out_chance(
    runs: list[tuple[int, int]], values: Array, half_steps: Array, rounding: Array
) -> bool:
    """Doses of 100, 200 and 300 add up too, but always to the same total."""
    sizes = {tuple(values[:, row]): size for row, size in runs if size > 1}
    different = min((len(set(totals)) for totals in zip(*sizes, strict=True)), default=0)
    if different < max(2, min(len(runs) / 4, 10)):
        return False
    # A longer run has more rounding to hide in, and more places at which to end.
    counts = np.array(list(sizes.values()))
    blur = counts * np.maximum(half_steps[:, None], rounding[:, None] * _slack(np.sqrt(counts)))
    digits = np.log10(np.maximum(np.abs(list(sizes)).T / blur, 1))
    return _weighed(digits.sum(axis=1)) >= FOR_SUBTOTALS * min(1, (len(sizes) + 1) / 5)


def _likely_halves(amounts: Amounts, columns: list[pa.Array]) -> Iterator[tuple[Array, float]]:
    """Sets of rows that may repeat all the others, and the digits that would prove it."""
    rows = np.arange(amounts.values.shape[1])
    sizes = np.abs(amounts.values)
    for largest in np.unique(sizes.argmax(axis=1))[:5]:
        yield rows == largest, WITHOUT_LABEL
        for column in columns[:MOST_COLUMNS]:
            label = column[largest].as_py()
            alike = pc.is_null(column) if label is None else pc.equal(column, label)
            is_labelled = re.match(EXACT, label or "")
            yield np.asarray(alike.fill_null(False)), WITH_LABEL if is_labelled else WITHOUT_LABEL
    for running in np.cumsum(sizes, axis=1):
        middle = np.abs(running - running[-1] / 2).argmin()
        block = min(rows <= middle, rows > middle, key=np.count_nonzero)
        yield block, WITHOUT_LABEL + np.log10(max(block.sum(), 1))


def _is_half(amounts: Amounts, chosen: Array, needed: float) -> bool:
    if not 0 < chosen.mean() <= LARGEST_SHARE:
        return False
    totals = amounts.values.compress(chosen, axis=1)
    parts = amounts.values.sum(axis=1, keepdims=True) - totals.sum(axis=1, keepdims=True)
    digits = amounts.digits(totals.sum(axis=1, keepdims=True), parts, len(chosen))[:, 0]
    if totals.shape[1] > 1:  # shares and weights are made to add up alike in each group
        wholes = [1, 100, len(chosen), totals.shape[1], len(chosen) - totals.shape[1]]
        digits *= ~np.isclose(parts, wholes, rtol=0.005).any(axis=1)
    for index in np.flatnonzero(digits):  # a dose of 300 is no total of the doses 100 and 200
        digits[index] *= len(np.unique(totals[index])) > min(totals.shape[1] / 2, 10)
    columns = amounts.witnesses(digits)
    is_enough = needed == WITH_LABEL or len(columns) >= min(2, len(digits))
    return is_enough and _weighed(digits[columns]) >= needed
