"""Finds rows that sum up other rows. A label alone is no proof: Total is also a company."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from ..arrays import Array
from ..errors import InputError
from ..findings import Finding, caution
from .numbers import both_readings, matches

_SUMS = r"(grand |sub-? ?)?totale?s?|sum|summe|gesamt|insgesamt|totaal|합계|총계|소계|合計|合计"
_MEANS = r"mean|average|avg|overall|all|mittelwert|moyenne|평균"
_LABEL = rf"(?i)^\s*(({_SUMS})([\s:(].*)?|.*\s(total|subtotal)|({_MEANS})[\s:.]*)$"
LABEL_COLUMNS = 3
EDGE_ROWS = 5


def find_totals(columns: list[pa.Array]) -> tuple[list[int], list[Finding]]:
    count = len(columns[0])
    if count < 4:
        return [], []

    @cache
    def readings(index: int) -> tuple[Array, ...]:
        return both_readings(columns[index])

    def agreement(row: int, others: Array | slice, summary: str) -> Iterator[bool]:
        """For each number in the row, whether it is the sum or mean of the others."""
        for index, column in enumerate(columns):
            if any(np.isfinite(value[0]) for value in both_readings(column[row : row + 1])):
                yield any(_sums_up(v[row], v[others], summary) for v in readings(index))

    labels = _labelled_rows(columns)
    data = np.ones(count, bool)
    data[list(labels)] = False
    totals: list[int] = []
    doubts = []
    for row, (index, label) in labels.items():
        at_edge = row == 0 or row >= count - EDGE_ROWS
        section = slice(totals[-1] + 1 if totals else 0, row)
        if re.search(_SUMS, label, re.IGNORECASE):
            votes = [list(agreement(row, section, "sum"))]
            votes += [list(agreement(row, data, "sum"))] if at_edge else []
            proven = any(sum(vote) >= max(1, len(vote) / 3) for vote in votes)
        else:
            vote = list(agreement(row, data, "mean")) if at_edge else []
            is_level = sum(text == label for _, text in labels.values()) > 1
            proven = bool(vote) and all(vote) and not is_level
        if proven or (at_edge and _is_numeric(readings(index), data)):
            totals.append(row)
        elif row == count - 1 and len(labels) == 1 and re.fullmatch(f"(?i)({_SUMS}):?", label):
            _refuse_if_outsize([readings(index)[0] for index in range(len(columns))], label)
            doubts.append(caution("total_kept", row=count))
    if not labels and _is_bare_total(agreement(count - 1, slice(count - 1), "sum")):
        totals.append(count - 1)
    return totals, doubts


def _labelled_rows(columns: list[pa.Array]) -> dict[int, tuple[int, str]]:
    found = {}
    count = len(columns[0])
    for index, column in enumerate(columns):
        start = 0 if index < LABEL_COLUMNS else max(count - EDGE_ROWS, 0)
        # A label on most rows is a category.
        if (rows := start + np.flatnonzero(matches(column[start:], _LABEL))).size <= min(
            count / 2, 2000
        ):
            found.update({int(row): (index, column[row].as_py().strip()) for row in rows})
    return dict(sorted(found.items()))


def _sums_up(value: float, others: Array, summary: str) -> bool:
    others = others[np.isfinite(others)]
    if np.count_nonzero(others) < 2 or not np.isfinite(value) or value == 0:
        return False
    expected = others.sum() if summary == "sum" else others.mean()
    # Totals are taken before the cells are rounded for display.
    decimals = len(f"{value:.10g}".partition(".")[2])
    rounding = min(0.51 * 10.0**-decimals * np.sqrt(len(others)), 0.01 * abs(value))
    return bool(abs(value - expected) <= max(rounding, 1e-5 * abs(value)))


def _is_numeric(readings: tuple[Array, ...], rows: Array) -> bool:
    return any(np.isfinite(values[rows]).mean() > 0.8 for values in readings)


def _is_bare_total(votes: Iterator[bool]) -> bool:
    return next(votes, False) and next(votes, False) and all(votes)


def _refuse_if_outsize(columns: list[Array], label: str) -> None:
    for values in columns:
        others = values[:-1][np.isfinite(values[:-1])]
        if len(others) and values[-1] > 2 * others.max() > 0:
            raise InputError(
                f'The last row is labelled "{label}" but is not the sum of the rows above it. '
                "Delete it if it is a total, or give it another name if it is data."
            )
