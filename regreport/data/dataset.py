"""A table whose columns are found by name and typed on first use.

A fault in a column that nobody asks for therefore stops nothing.
"""

import copy
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.arrays import Array
from ..core.column import Column, tidy
from ..core.errors import InputError, listed, nearest, quoted
from ..core.findings import Finding, RowsPassedOver, TotalKept, TotalsSkipped
from ..core.options import Options
from .cells.distinct import cleaned, is_among
from .cells.reader import ColumnReader
from .cells.stray_cells import StrayCell
from .files.sources import open_table
from .header import looks_numeric, name_key
from .row_numbers import skipped
from .table import CellTable, Reading, SuspectRows
from .totals import LABEL, Labels, find_labels, find_sums, stale_totals, without_labelled_totals

MOST_SUMMED = 4  # columns
_NAME_KEYS: tuple[Callable[[str], str], ...] = (str, tidy, lambda n: tidy(n).casefold(), name_key)


class Dataset:
    def __init__(
        self, data: Any, options: Options, names: Collection[str], tested: Collection[str] = ()
    ) -> None:
        """The model's `names`, and the names and texts `tested` by --where, guide the reading."""
        self.options, self.names = options, {*names, *options.role_columns}
        self.table = table = open_table(data, options, {*self.names, *tested} - {"."})
        self.source = table.source
        self.passed_over = 0  # rows that --skip or --where left out
        self.condition: Any = None  # that of --where, with the readings of its columns
        self.history: Dataset | None = None  # with the periods that --where left out, for lags
        self.periods: Any = None  # the part of the condition that chose them
        self._readings: dict[tuple[str, bool], Reading] = {}
        self._positions: list[dict[str, list[int]]] = [{} for _ in _NAME_KEYS]
        for key, positions in zip(_NAME_KEYS, self._positions, strict=True):
            for index, name in enumerate(table.names):
                positions.setdefault(key(name), []).append(index)
        self._seeks_totals = not self.source.is_typed and options.totals != "keep"
        # sex == "Total" needs those rows, so then the labelled totals wait for the condition.
        self._totals_wait = any(re.match(LABEL, text) for text in {*tested} - {*table.names})
        self._labels: Labels = {}
        self.rows = np.arange(len(table))
        if not self._totals_wait:
            self._drop_labelled_totals()
        # Once a row is left out, the others no longer add up.
        is_filtered = self._seeks_totals and (options.skip or options.where)
        self._earlier_sums = self._sums() if is_filtered else None
        if options.skip:
            chosen = skipped(options.skip, table.numbers)[self.table.numbers - 1]
            self.pass_over(chosen, RowsPassedOver(count=chosen.sum(), skip=options.skip))

    def pass_over(self, chosen: Array, finding: Finding, by_condition: bool = False) -> None:
        """Leaves rows out at the user's word. They still count as read."""
        self.passed_over += int(chosen.sum())
        self._keep(self.table.without(np.flatnonzero(chosen), finding, by_condition))
        if not len(self.rows):
            raise InputError("No row is left after --skip and --where.")

    def _drop_labelled_totals(self) -> None:
        if self._seeks_totals:
            self._labels = find_labels(self.table)
            self._keep(without_labelled_totals(self.table, self._labels))

    def _keep(self, table: CellTable) -> None:
        """The columns of the condition keep the type that it gave them. Others are read anew."""
        stays = np.isin(self.table.numbers, table.numbers)
        typed = {(name, False) for name in self.condition[1]} if self.condition else set()
        self._readings = {
            key: replace(reading, column=reading.column.take(np.flatnonzero(stays)))
            for key, reading in self._readings.items()
            if key in typed
        }
        self.table, self.rows = table, np.arange(len(table))

    def refuse_suspect_rows(self) -> None:
        """Refuses the rows that are probably no data, once the user has left out what they will."""
        if self._totals_wait:
            self._drop_labelled_totals()
        for suspect in self.table.suspects:
            if np.isin(suspect.numbers, self.table.numbers).any():
                raise InputError(suspect.message, suspect.ways)
        drops, found = self.options.totals == "drop", self._earlier_sums
        if found and not 0 < np.isin(self.table.numbers, found.numbers).mean() < 1:
            found = None  # the totals are gone, or they alone were asked for
        while self._seeks_totals and (
            found := found or self._sums() or stale_totals(self.table, self._labels, drops)
        ):
            rows = np.flatnonzero(np.isin(self.table.numbers, found.numbers))
            if not (drops and len(rows)):
                raise InputError(found.message, found.ways)
            finding = TotalsSkipped(numbers=self.table.numbers[rows].tolist())
            self._keep(self.table.without(rows, finding))
            found = None
        if kept := stale_totals(self.table, self._labels, of_any_size=True):
            findings = (*self.table.findings, TotalKept(int(kept.numbers[0])))
            self.table = replace(self.table, findings=findings)

    def _sums(self) -> SuspectRows | None:
        """Sought in a few numeric columns, of which those in the formula come first."""
        keys = set(map(name_key, self.names)) if self.names and "." not in self.names else None
        names = {name: keys is None or name_key(name) in keys for name in self.table.names}
        amounts: list[Array] = []
        used = 0
        for name in sorted(names, key=lambda name: not names[name]):
            with suppress(InputError):
                if len(amounts) < MOST_SUMMED and (column := self.column(name)).kind == "number":
                    amounts.append(column.values)
                    used += names[name]
        return find_sums(self.table, amounts, used)

    def fork(self) -> "Dataset":
        """A copy from which other rows can be left out."""
        other = copy.copy(self)
        other._readings = dict(self._readings)
        return other

    def group(self, name: str, level: str) -> "Dataset":
        """The rows with one level of a column. Columns keep the whole file's reading."""
        part, column = copy.copy(self), self.categories(name)
        part.rows, part.passed_over = self.rows[column.with_levels((level,)).values == 0], 0
        part.history = self.history and self.history.group(name, level)
        return part

    @property
    def numbers(self) -> Array:
        """Of its rows in the file."""
        return self.table.numbers[self.rows]

    def crossed(self, typed: str) -> list[str]:
        """The header that a name stands for, or those of a combination such as stratum:psu."""
        parts = [typed] if self.has(typed) else typed.split(":")
        return [self.resolve(part.strip(" `") if parts[1:] else part) for part in parts]

    def resolve(self, typed: str) -> str:
        """The header that a typed name stands for."""
        return self.table.names[self._index(typed)]

    def has(self, typed: str) -> bool:
        return any(key(typed) in at for key, at in zip(_NAME_KEYS, self._positions, strict=True))

    def column(self, name: str) -> Column:
        return self._cut(self.reading(name).column)

    def holds_dates(self, name: str) -> bool:
        with suppress(InputError):  # whoever needs the column is told
            return self.reading(name).column.kind == "date"
        return False

    def categories(self, name: str) -> Column:
        """The column as a factor, whatever it holds."""
        return self._cut(self.reading(name, as_names=True).column).as_factor()

    def reading(self, name: str, as_names: bool = False) -> Reading:
        key = (self.resolve(name), as_names)
        if key not in self._readings:
            reader, usual = self._reader(name), None
            if as_names:
                with suppress(StrayCell):
                    usual = self.reading(name)
            self._readings[key] = reader.as_names(usual) if as_names else reader.read()
        return self._readings[key]

    def cell_texts(self, name: str, rows: Array) -> pa.Array:
        return self._reader(name).texts.take(rows)

    def _reader(self, name: str) -> ColumnReader:
        return ColumnReader(self.table, self._index(name), self.options)

    def _cut(self, column: Column) -> Column:
        return column if len(self.rows) == len(self.table) else column.take(self.rows)

    def _index(self, typed: str) -> int:
        names = self.table.names
        for key, positions in zip(_NAME_KEYS, self._positions, strict=True):
            found = positions.get(key(typed), []) if key(typed) else []
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(
                    f"The name {quoted(typed)} fits {len(found)} columns: "
                    f"{listed(names[index] for index in found)}, at positions "
                    f"{', '.join(str(index + 1) for index in found)}. Rename one in the file."
                )
        advice = ""
        first_column = self.table.cells[0][:5000] if not self.source.is_typed else None
        if first_column is not None and is_among(cleaned(first_column), [typed]).any():
            advice = " The first column has it: if the variables are in rows, give --transpose."
        elif self.source.kind == "text" and not (typed + "".join(names)).isascii():
            advice = " If the names look garbled, give the file's --encoding."
        elif not self.source.is_typed and any(map(looks_numeric, names)):
            advice = " If the file has no header, give --no-header and write V1, V2 and so on."
        hint = nearest(typed, filter(None, names))
        raise InputError(f"The data have no column {quoted(typed)}. {hint}{advice}")
