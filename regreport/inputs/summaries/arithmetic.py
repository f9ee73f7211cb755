"""Measures how far a row's numbers are the sums or means of other rows, beyond chance."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...arrays import Array
from ..cells.forms import cleaned, matches
from ..cells.numbers import both_readings, could_be_numbers
from ..cells.pieces import spread_sample

Rows = Array | slice
LONG_TABLE = 10_000
SUMMARIES: dict[str, Callable[[Array], float]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "sd": lambda v: v.std(ddof=1),
}


@dataclass(frozen=True)
class Proof:
    digits: float  # that agree, over all the row's numbers: chance gives about 10^-digits
    share: float  # of the row's numbers that agree
    cells: int
    has_sum: bool

    def holds(self, digits: float) -> bool:
        """A totals row may hold rates and averages too; a row near the mean is nothing rare."""
        if self.has_sum:
            return self.digits >= digits and (self.share >= 1 / 3 or self.digits >= 2 * digits + 2)
        return self.digits >= digits + 1 and (self.share == 1 or self.digits >= digits + 4)


class Arithmetic:
    def __init__(self, columns: list[pa.Array]) -> None:
        self.columns = columns
        self._readings: dict[int, tuple[Array, ...]] = {}
        self._half_steps: dict[int, list[float]] = {}
        self._numeric_cells: dict[int, list[int]] = {}

    def readings(self, index: int) -> tuple[Array, ...]:
        if index not in self._readings:
            self._readings[index] = tuple(map(_addable, both_readings(self.columns[index])))
        return self._readings[index]

    def half_steps(self, index: int) -> list[float]:
        if index not in self._half_steps:
            self._half_steps[index] = list(map(half_step, self.readings(index)))
        return self._half_steps[index]

    def numeric_cells(self, row: int) -> list[int]:
        if row not in self._numeric_cells:
            cells = pa.array([column[row].as_py() for column in self.columns], pa.string())
            self._numeric_cells[row] = list(np.flatnonzero(could_be_numbers(cleaned(cells))))
        return self._numeric_cells[row]

    def proof(self, row: int, others: Rows, spread: bool = False) -> Proof:
        """With `spread`, a median or a standard deviation counts too."""
        kinds = list(SUMMARIES)[: 4 if spread else 2]
        by_cell = []
        for index in self.numeric_cells(row):
            stepped = zip(self.readings(index), self.half_steps(index), strict=True)
            readings = [(values[row], _finite(values[others]), step) for values, step in stepped]
            by_cell.append(max((_agreement(*one, k), k) for one in readings for k in kinds))
        agreeing = [(digits, kind) for digits, kind in by_cell if digits > 0]
        return Proof(
            sum(digits for digits, _ in agreeing),
            len(agreeing) / max(len(by_cell), 1),
            len(agreeing),
            any(kind == "sum" for _, kind in agreeing),
        )

    def is_unlabelled_total(self, skipped: Collection[int], digits: float) -> bool:
        """Whether the last row sums up the others."""
        last = len(self.columns[0]) - 1
        if last > LONG_TABLE and not self._last_row_stands_out():
            return False
        proof = self.proof(last, np.delete(np.arange(last), list(skipped)))
        return proof.cells >= 2 and proof.share > 0.5 and proof.holds(digits)

    def _last_row_stands_out(self) -> bool:
        """A quick look that spares a long table the parsing of every column."""
        for index in self.numeric_cells(-1):
            sample = spread_sample(self.columns[index], 500)
            for sizes in np.abs(np.nan_to_num(_addable(np.array(both_readings(sample))))):
                if sizes[-1] > 10 * np.quantile(sizes, 0.95):
                    return True
        return False

    def is_numeric(self, index: int, rows: Array) -> bool:
        return any(np.isfinite(values[rows]).mean() > 0.8 for values in self.readings(index))

    def numeric_columns(self) -> list[int]:
        size = min(len(self.columns[0]), 50)
        samples = [spread_sample(column, size) for column in self.columns]
        cells = cleaned(pa.concat_arrays(samples))
        numbers, filled = (
            found.reshape(len(samples), -1).sum(axis=1)
            for found in (could_be_numbers(cells), matches(cells, r"\d"))
        )
        return list(np.flatnonzero(numbers > 0.8 * filled))


def half_step(values: Array) -> float:
    """Half the step between possible values: 0.005 for cents, and 50 for round hundreds."""
    start = _finite(np.append(values[:2000], values[-20:]))
    for places in range(9):
        whole = (scaled := start * 10**places).round()
        if np.allclose(scaled, whole, rtol=1e-14, atol=1e-9) and np.all(np.abs(whole) < 1e15):
            return 0.5 * max(np.gcd.reduce(whole.astype(np.int64)), 1) / 10**places
    return 0.5e-9


def _addable(values: Array) -> Array:
    """Larger values are identifiers, or marks for no data."""
    too_large = np.abs(values) > 1e17
    return np.where(too_large, np.nan, values) if too_large.any() else values


def _finite(values: Array) -> Array:
    is_finite = np.isfinite(values)
    return values if is_finite.all() else values[is_finite]


def _agreement(value: float, others: Array, step: float, summary: str) -> float:
    """The number of digits in which the value equals the summary, or 0 if it does not."""
    if not len(others) or not np.isfinite(value) or value == 0:
        return 0.0
    gap = abs(value - SUMMARIES[summary](others)) if len(others) > 1 or summary == "sum" else np.inf
    half_digit = 0.5 * 10.0 ** -len(f"{value:.10g}".partition(".")[2])
    # Totals are taken before the cells are rounded for display.
    rounding = 1.02 * half_digit * (np.sqrt(len(others)) if summary == "sum" else 1)
    if gap > max(min(rounding, 0.01 * abs(value)), 1e-5 * abs(value)):
        return 0.0
    if summary != "sum":
        scale = 2.5 * others.std()
    elif np.count_nonzero(others) < 2:  # a repeated value is common in data
        scale = abs(value) * (len(others) == 1) / 10
    else:
        scale = abs(value) * (10 if abs(value) > 2 * np.abs(others).max() else 1)
    return float(np.log10(max(scale / max(gap, half_digit, step), 1)))
