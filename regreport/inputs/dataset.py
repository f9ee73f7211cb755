"""A table whose columns are found by name and typed on first use.

A fault in a column that nobody asks for therefore stops nothing.
"""

import copy
from collections.abc import Callable, Collection
from contextlib import suppress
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
from .cells.levels import same_number_twice, spelling_refusal
from .cells.marks import without_codes
from .cells.reader import CellReader
from .cells.strays import StrayCell
from .files.header import name_key
from .files.labelled import with_labels
from .files.sources import open_table
from .files.typed import as_text, typed_column
from .summaries.totals import without_totals

EXACT_INTEGERS = 2**53
FEW_CODES = 20


@dataclass(frozen=True)
class Reading:
    column: Column
    findings: tuple[Finding, ...] = ()
    unit: str = ""


class Dataset:
    def __init__(
        self, data: Any, options: Options, names: Collection[str], may_have_totals: bool = True
    ) -> None:
        self.table, self.source = open_table(data, options, {*names, *options.role_columns} - {"."})
        is_sheet = self.source.kind in ("text", "workbook")
        if may_have_totals and is_sheet and options.totals != "keep":
            self.table = without_totals(self.table, names, options.totals == "drop")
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
        return cells.take(rows)

    def stores_dates(self, name: str) -> bool:
        """Whether the source gives the column a date type of its own."""
        cells = self.table.cells[self._index(name)]
        typed = typed_column(cells[:100]) if isinstance(cells, pd.Series) else None
        return typed is not None and typed.kind == "date"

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
        if isinstance(cells, pd.Series):
            cells = as_text(cells, self.table.value_labels.get(name, {}))
        return CellReader(name, self.table, self.options), cells

    def _read(self, index: int) -> Reading:
        name, stored = self.table.names[index], self.table.cells[index]
        if isinstance(stored, pd.Series) and (reading := self._read_typed(name, stored)):
            return reading
        reader, cells = self._reader(index)
        column = reader.read(cells)
        if column.kind == "number":
            column = without_codes(name, column, self.options.missing, reader.findings)
        if isinstance(stored, pd.Series) and column.kind == "number":
            distinct = np.unique(column.values[~column.missing])
            is_text = pd.api.types.infer_dtype(stored) == "string"
            # Someone stored a few whole numbers as text on purpose, and R would keep them so.
            if is_text and len(distinct) <= FEW_CODES and (distinct == distinct.round()).all():
                return Reading(column.as_factor(), (note("text_codes", column=name),))
            reader.findings.append(note("text_as_numbers", column=name))
        return Reading(column, tuple(reader.findings), reader.unit)

    def _read_typed(self, name: str, stored: pd.Series, as_names: bool = False) -> Reading | None:
        if (column := typed_column(stored)) is None:
            return None
        findings = [note("durations_as_days", column=name)] if stored.dtype.kind == "m" else []
        labels, marks = self.table.value_labels.get(name, {}), self.options.missing
        marks += tuple(str(code) for code, label in labels.items() if label in marks)
        column = without_codes(name, column, marks, findings)
        if labels and column.kind == "number":
            column, doubts = with_labels(name, column, labels, as_names)
            findings += doubts
        return Reading(column, tuple(findings))

    def _read_names(self, index: int) -> Reading:
        name, stored = self.table.names[index], self.table.cells[index]
        if name in self.table.value_labels and (typed := self._read_typed(name, stored, True)):
            return typed
        with suppress(StrayCell):
            reading = self.reading(name)
            # Long identifiers lose their last digits as floats, and 12E3 is a name.
            is_exact = not (np.abs(reading.column.values) >= EXACT_INTEGERS).any()
            if is_exact and not self._tells_spellings_apart(name, reading.column, stored):
                return reading
        reader, cells = self._reader(index)
        return Reading(reader.as_levels(cells), tuple(reader.findings))

    def _tells_spellings_apart(self, name: str, column: Column, cells: Any) -> bool:
        """As codes, 1.1 and 1.10 may differ although they are one number."""
        if column.kind != "number" or isinstance(cells, pd.Series):
            return False
        twins = same_number_twice(cells, column.values)
        if twins and not self.options.spellings:
            raise spelling_refusal(name, twins)
        return bool(twins) and self.options.spellings == "keep"
