"""Summarises each column of a file."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..core.column import Column
from ..core.errors import InputError
from ..data.cells.stray_cells import StrayCell
from ..data.dataset import Dataset
from ..results.overview import ColumnSummary, Overview, Type

BARS, FIRST_ROWS, NAMED_LEVELS = 12, 8, 3
MOST_GROUPS = 0.5  # of the rows; text with more values than that names them


def overview_of(data: Dataset, as_groups: Collection[str] = ()) -> Overview:
    columns = [
        _summary(data, name, name in as_groups) for name in dict.fromkeys(data.table.names) if name
    ]
    readable = (one.name for one in columns if not (one.refusal or one.name in as_groups))
    findings = [
        *data.table.findings,
        *(f for name in readable for f in data.reading(name).findings),
    ]
    return Overview(data.source, len(data.rows), columns, findings)


def _summary(data: Dataset, name: str, has_groups: bool) -> ColumnSummary:
    first = np.arange(min(FIRST_ROWS, len(data.rows)))
    try:
        column = data.categories(name) if has_groups else data.column(name)
    except InputError as refusal:
        summary = ColumnSummary(
            name, "unread", refusal=refusal, may_be_groups=isinstance(refusal, StrayCell)
        )
        with suppress(InputError):  # two columns may have the name
            cells = [cell or "" for cell in data.cell_texts(name, first).to_pylist()]
            summary = replace(summary, first=cells)
        return summary
    known = column.values[np.isfinite(column.values)]
    distinct, counts = np.unique(known, return_counts=True)
    if column.is_categorical:
        commonest = np.argsort(-counts, kind="stable")
        bars, named = counts[commonest[:BARS]], distinct[commonest[:NAMED_LEVELS]]
    else:
        bars = counts if len(counts) <= BARS else np.histogram(known, BARS)[0]
        named = np.unique([*distinct[:1], *distinct[-1:]])
    return ColumnSummary(
        name,
        _type(column, len(distinct), len(known)),
        int(column.missing.sum()),
        len(distinct),
        bars.tolist(),
        [_shown(column, value) for value in named],
        [_shown(column, value) for value in column.values[first]],
    )


def _shown(column: Column, value: float) -> str:
    is_computed = column.kind == "number" and np.isfinite(value) and abs(value) < 1e5
    return column.show(float(f"{value:.7g}") if is_computed else value)


def _type(column: Column, distinct: int, rows: int) -> Type:
    if distinct < 2:
        return "constant"
    if column.kind == "date":
        return "date"
    if distinct == 2:
        return "two_values"
    if not column.is_categorical:
        return "number"
    return "identifier" if distinct > max(MOST_GROUPS * rows, BARS) else "category"
