"""A table whose columns are found by name and typed on first use.

A fault in a column that nobody asks for therefore stops nothing.
"""

import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..column import Column, tidy
from ..errors import InputError, listed, nearest, quoted
from ..findings import Finding, note
from ..options import Options
from .cells import CellReader, StrayCell
from .header import name_key
from .sources import open_table
from .typed import as_text, typed_column

EXACT_INTEGERS = 2**53
FEW_CODES = 20


@dataclass(frozen=True)
class Reading:
    column: Column
    findings: tuple[Finding, ...] = ()
    unit: str = ""


class Dataset:
    def __init__(self, data: Any, options: Options, names: Collection[str]) -> None:
        roles = (options.cluster, options.time, options.weights, options.id, options.by)
        self.table, self.source = open_table(data, options, {*names, *filter(None, roles)})
        self.options = options
        self.rows = np.arange(self.table.row_count)
        self._readings: dict[tuple[str, bool], Reading] = {}
        self._positions: list[tuple[Callable[[str], str], dict[str, list[int]]]] = []
        keys: tuple[Callable[[str], str], ...] = (str, tidy, lambda n: tidy(n).casefold(), name_key)
        for key in keys:
            positions: dict[str, list[int]] = {}
            for index, name in enumerate(self.table.names):
                positions.setdefault(key(name), []).append(index)
            self._positions.append((key, positions))

    def subset(self, rows: Array) -> "Dataset":
        """Some of the rows. Columns keep the reading that the whole file gives them."""
        part = copy.copy(self)
        part.rows = self.rows[rows]
        return part

    def resolve(self, typed: str) -> str:
        """The header that a typed name stands for."""
        return self.table.names[self._index(typed)]

    def column(self, name: str) -> Column:
        return self._cut(self.reading(name).column)

    def categories(self, name: str) -> Column:
        """The column as a factor, whatever it holds."""
        return self._cut(self.reading(name, as_names=True).column).as_factor()

    def reading(self, name: str, as_names: bool = False) -> Reading:
        key = (self.resolve(name), as_names)
        if key not in self._readings:
            index = self._index(name)
            self._readings[key] = self._read_names(index) if as_names else self._read(index)
        return self._readings[key]

    def cell_texts(self, name: str, rows: Array) -> pa.Array:
        cells = self.table.cells[self._index(name)]
        if isinstance(cells, pd.Series):
            return as_text(cells.iloc[rows], self.table.value_labels.get(self.resolve(name), {}))
        return cells.take(rows).cast(pa.string())

    def _cut(self, column: Column) -> Column:
        return column if len(self.rows) == self.table.row_count else column.take(self.rows)

    def _index(self, typed: str) -> int:
        for key, positions in self._positions:
            found = positions.get(key(typed), []) if key(typed) else []
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f"The name {quoted(typed)} fits {len(found)} columns: "
                    f"{listed(self.table.names[index] for index in found)}, at positions "
                    f"{', '.join(str(index + 1) for index in found)}. Rename one in the file."
                )
        hint = nearest(typed, filter(None, self.table.names))
        garbled = not (typed + "".join(self.table.names)).isascii() and self.source.kind == "text"
        advice = " If the names look garbled, give the file's --encoding." if garbled else ""
        raise InputError(f"The data have no column {quoted(typed)}. {hint}{advice}")

    def _reader(self, index: int) -> tuple[CellReader, pa.Array]:
        name, cells = self.table.names[index], self.table.cells[index]
        neighbours = [other for other in self.table.cells if not isinstance(other, pd.Series)]
        if isinstance(cells, pd.Series):
            cells = as_text(cells, self.table.value_labels.get(name, {}))
        return CellReader(name, neighbours, self.table.point_is_decimal, self.options), cells

    def _read(self, index: int) -> Reading:
        name, stored = self.table.names[index], self.table.cells[index]
        if isinstance(stored, pd.Series):
            column = typed_column(stored, self.table.value_labels.get(name, {}))
            if column is not None:
                return self._without_marks(name, column)
        reader, cells = self._reader(index)
        column = reader.read(cells)
        if isinstance(stored, pd.Series) and column.kind == "number":
            distinct = np.unique(column.values[~column.missing])
            is_text = pd.api.types.infer_dtype(stored) == "string"
            # Someone stored a few whole numbers as text on purpose, and R would keep them so.
            if is_text and len(distinct) <= FEW_CODES and (distinct == distinct.round()).all():
                return Reading(column.as_factor(), (note("text_codes", column=name),))
            reader.findings.append(note("text_as_numbers", column=name))
        return Reading(column, tuple(reader.findings), reader.unit)

    def _without_marks(self, name: str, column: Column) -> Reading:
        if not self.options.missing:
            return Reading(column)
        factor = column.as_factor()
        marks = [level for level in factor.levels if level in self.options.missing]
        marked = np.isin(factor.values, [factor.levels.index(mark) for mark in marks])
        findings = (note("missing_marks", column=name, marks=marks),) if marks else ()
        return Reading(column.with_values(np.where(marked, np.nan, column.values)), findings)

    def _read_names(self, index: int) -> Reading:
        try:
            reading = self.reading(self.table.names[index])
            # Long identifiers lose their last digits as floats, and 12E3 is a name.
            if not (np.abs(reading.column.values) >= EXACT_INTEGERS).any():
                return reading
        except StrayCell:
            pass
        reader, cells = self._reader(index)
        return Reading(reader.as_levels(cells), tuple(reader.findings))
