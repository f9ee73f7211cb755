"""Rows that are probably summaries, but whose numbers do not prove it."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import InputError, quoted
from ...findings import Finding, caution
from ..cells.forms import matches
from ..cells.pieces import spread_sample
from .arithmetic import Arithmetic
from .labels import SUM

LABEL_COLUMNS = 3
EDGE_ROWS = 12


def doubts(sums: Arithmetic) -> list[Finding]:
    """A total goes stale when rows are added or filtered. It is refused if it dwarfs the data."""
    last = len(sums.columns[0]) - 1
    labels = _rows_called_total(sums)
    others = np.delete(np.arange(last + 1), list(labels)) if labels else np.arange(0)
    for row, label in labels.items():
        outsize, near = _compared(sums, row, others)
        if (outsize & (near | (row == last))).any():
            raise InputError(
                f"Row {row + 1} is labelled {quoted(label)} but is not the sum of the other rows. "
                "Delete it if it is a total, or give it another name if it is data."
            )
    for row in (0, last):
        if last >= 10 and _lacks_its_label(sums, row):
            outsize, near = _compared(sums, row, np.delete(np.arange(last + 1), row))
            if 2 * np.sum(outsize & near) > len(near):
                raise InputError(
                    f"Row {row + 1} has no label and is close to the sum of the other rows, but "
                    "not equal to it. Delete it if it is a total, or label it if it is data."
                )
    return [caution("total_kept", row=last + 1)] if last in labels else []


def _rows_called_total(sums: Arithmetic) -> dict[int, str]:
    count = len(sums.columns[0])
    rows = sorted({0, *range(max(count - EDGE_ROWS, 0), count)})
    found = {}
    for column in sums.columns:
        for row in rows:
            label = column[row].as_py() or ""
            if re.match(SUM, label) and pc.sum(pc.equal(column, label)).as_py() == 1:
                found[row] = label.strip()
    return found if len(found) < count / 2 else {}


def _lacks_its_label(sums: Arithmetic, row: int) -> bool:
    column = sums.columns[0]
    if (column[row].as_py() or "").strip():
        return False
    return bool(matches(spread_sample(column, min(len(column), 500)), r"\S").mean() > 0.8)


def _compared(sums: Arithmetic, row: int, others: Array) -> tuple[Array, Array]:
    """For each of the row's numbers: whether it dwarfs the others, and is near their sum."""
    outsize, near = [], []
    for index in sums.numeric_cells(row):
        readings = [(v[row], np.nan_to_num(v[others])) for v in sums.readings(index)]
        outsize.append(any(value > 2 * rest.max() > 0 for value, rest in readings))
        near.append(any(0.7 * rest.sum() < value < 1.5 * rest.sum() for value, rest in readings))
    return np.array(outsize, bool), np.array(near, bool)


def refuse_rows_under_totals(sums: Arithmetic, totals: Sequence[int]) -> None:
    """Under the closing total may stand Last year and Change, or data that came late."""
    count = len(sums.columns[0])
    if not totals:
        return
    closing = totals[-1]
    if len(totals) == 2 and closing == count - 1 and closing - totals[0] <= EDGE_ROWS:
        if not sums.proof(closing, slice(totals[0] + 1, closing)).cells:  # as in net, tax, gross
            closing = totals[0]
    elif len(totals) > 1 and totals[-2] != closing - 1:  # the last group may lack its subtotal
        return
    if not 0 < count - 1 - closing <= min(EDGE_ROWS, count / 4):
        return
    numeric = set(sums.numeric_cells(closing))
    texts = [c for index, c in enumerate(sums.columns[:LABEL_COLUMNS]) if index not in numeric]
    for row in sorted(set(range(closing + 1, count)) - set(totals)):
        if not texts or not numeric <= set(sums.numeric_cells(row)):
            continue
        label, above = texts[0][row].as_py(), texts[0][max(closing - 500, 0) : closing]
        if label and _shape(label) not in map(_shape, above.to_pylist()):
            raise InputError(
                f"The row {quoted(label)} stands under a row of totals. Delete it if it is a "
                "summary too. If it is data, move it above the totals."
            )


def _shape(label: str | None) -> str:
    return re.sub(r"\d+", "0", (label or "").strip())
