"""Rows that are probably summaries, but whose numbers do not prove it."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...errors import InputError, quoted
from ...findings import Finding, caution
from ..cells.forms import cleaned, is_among, matches
from ..cells.marks import MISSING_TEXT
from ..cells.pieces import spread_sample
from .aggregates import Aggregate
from .arithmetic import Arithmetic
from .labels import IN_OTHER_WORDS, LOOSE, SUM

LABEL_COLUMNS = 3
EDGE_ROWS = 12
_OR_KEEP = "or give --totals keep if every row is data."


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
                f"Delete it if it is a total, {_OR_KEEP}"
            )
    for row in (0, last):
        if last >= 10 and _lacks_its_label(sums, row):
            outsize, near = _compared(sums, row, np.delete(np.arange(last + 1), row))
            if 2 * np.sum(outsize & near) > len(near):
                raise InputError(
                    f"Row {row + 1} has no label and is close to the sum of the other rows, but "
                    f"not equal to it. Delete it if it is a total, {_OR_KEEP}"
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


def rows_to_drop(found: Aggregate, sums: Arithmetic, used: Sequence[int], is_told: bool) -> Array:
    """Numbers alone cannot tell a subtotal from a bundle, or from a payment of three invoices."""
    rows = found.rows
    is_summary = is_told or any(_marks_summaries(c, rows) for c in sums.columns[:LABEL_COLUMNS])
    if is_summary and not found.breaks_off:
        return rows
    if not any(_are_larger(values, rows) for index in used for values in sums.readings(index)):
        return rows[:0]
    label = sums.columns[0][rows[0]].as_py()
    first = f"Row {rows[0] + 1}" + f" ({quoted(label)})" * bool(label)
    which = f"{first} and {len(rows) - 1:,} more hold" if len(rows) > 1 else f"{first} holds"
    if found.breaks_off:
        raise InputError(
            f"{which} the sums of the rows next to them, but other rows have no such subtotal. "
            f"Delete the rows of subtotals, {_OR_KEEP}"
        )
    raise InputError(
        f"{which} the sums of other rows. Give --totals drop to leave out such totals, {_OR_KEEP}"
    )


def _marks_summaries(column: pa.Array, rows: Array) -> bool:
    labels = cleaned(column).fill_null("")
    if matches(labels.take(rows), f"{LOOSE}|{IN_OTHER_WORDS}").mean() > 0.5:
        return True
    gaps = is_among(labels, MISSING_TEXT)
    return bool(gaps[rows].mean() > 0.5 and np.delete(gaps, rows).mean() < 0.1)


def _are_larger(values: Array, rows: Array) -> bool:
    sizes = np.abs(np.nan_to_num(values))
    return bool(sizes[rows].mean() > 1.5 * np.delete(sizes, rows).mean())
