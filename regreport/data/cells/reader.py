"""Decides, once, whether a column holds numbers, dates or levels, and reads it so."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core.arrays import Array
from ...core.column import SECONDS_PER_DAY, Column, number_text
from ...core.errors import quoted
from ...core.findings import (
    CellsReplaced,
    DashesAsZero,
    DateOrder,
    DigitsAsDates,
    DurationsRead,
    MissingMarks,
    NumbersConverted,
    TextCodes,
)
from ...core.options import Options
from ..header import name_key
from ..table import CellTable, Reading
from . import dates, durations, numbers
from .conventions import Conventions
from .distinct import Distinct, is_among, matches
from .doubtful_dates import PLACEHOLDER_ADVICE, doubtful_cell, placeholders
from .levels import read_levels, same_number_twice, spelling_refusal
from .missing_marks import MISSING_NUMBER, marked_values, with_replacements
from .stored import as_arrow, as_text, stored_column, with_labels
from .stray_cells import StrayCell, located, stray_refusal

SAMPLE_CELLS = 2000
EXACT_INTEGERS = 2**53


def _sample(values: Distinct) -> pa.Array:
    return values.without(is_among(values.texts, MISSING_NUMBER)).sample(SAMPLE_CELLS)


class ColumnReader:
    def __init__(self, table: CellTable, index: int, options: Options) -> None:
        self.table, self.options, self.name = table, options, table.names[index]
        self.cells, self.labels = table.column(index), table.value_labels.get(self.name, {})
        self.conventions = Conventions(self.name, table, options)
        self.reading = Reading()
        self._note = self.reading.findings.append

    @cached_property
    def texts(self) -> pa.Array:
        texts = as_text(self.cells, self.labels) if self.table.source.is_typed else self.cells
        if self.options.replace:
            texts, self.reading.replaced = with_replacements(texts, self.options.replace)
        return texts

    def read(self, as_names: bool = False) -> Reading:
        stored = as_arrow(self.cells) if self.table.source.is_typed else None
        is_replaced = self.options.replace and self.texts and self.reading.replaced
        if is_replaced and stored and (self.labels or pa.types.is_dictionary(stored.type)):
            raise StrayCell(
                f"{quoted(self.name)} is stored as categories, which --replace cannot change. "
                "Recode it in the formula, with ifelse()."
            )
        if stored is None or is_replaced:
            return self._finished(self._from_text())
        if (column := stored_column(stored)) is None:
            return self._finished(self._from_stored_text())
        if pa.types.is_dictionary(stored.type):
            pairs = zip(map(str, stored.dictionary.to_pylist()), column.levels, strict=True)
            self.reading.respelled = {text: level for text, level in pairs if text != level}
        if pa.types.is_duration(stored.type) or pa.types.is_time(stored.type):
            column = self._in_fitting_unit(column.values, SECONDS_PER_DAY)
        column = self._without_own_marks(column)
        if column.kind == "date":
            self._refuse_placeholders(column)
        if self.labels and column.kind == "number":
            column, findings = with_labels(self.name, column, self.labels, as_names)
            self.reading.findings += findings
        return self._finished(column)

    def as_names(self, usual: Reading | None) -> Reading:
        """For a column that names groups. `usual` is its own reading, unless it has strays."""
        if self.labels:
            return self.read(as_names=True)
        # Long identifiers lose their last digits as floats.
        is_clock = usual and usual.duration and not self.table.source.is_typed
        if usual and not is_clock and not (np.abs(usual.column.values) >= EXACT_INTEGERS).any():
            is_written = usual.column.kind == "number" and not self.table.source.is_typed
            twins = is_written and same_number_twice(self._distinct(), usual.column.values)
            if twins and not self.options.spellings:  # as codes, 1.1 and 1.10 may differ
                raise spelling_refusal(self.name, twins)
            if not (twins and self.options.spellings == "keep"):
                return usual
        return self._finished(self._as_levels(self._distinct()))

    def _finished(self, column: Column) -> Reading:
        self.reading.column = column
        self.reading.marks = list(dict.fromkeys(filter(None, self.reading.marks)))
        if self.reading.marks:
            self._note(MissingMarks(self.name, self.reading.marks))
        if self.reading.replaced:
            self._note(CellsReplaced(self.name, self.reading.replaced))
        return self.reading

    def _without(self, values: Distinct, marks: frozenset[str] | tuple[str, ...]) -> Distinct:
        marked = is_among(values.texts, marks)
        self.reading.marks += values.texts.filter(marked).to_pylist()
        return values.without(marked)

    def _distinct(self, cells: pa.Array | None = None) -> Distinct:
        values = Distinct.of(self.texts if cells is None else cells, self.table.numbers)
        marks = self.options.missing
        marks += tuple(label for code, label in self.labels.items() if code in marks)
        return self._without(values, marks) if marks else values

    def _without_own_marks(self, column: Column) -> Column:
        """By value, so that -999 also covers -999.00, and by label."""
        marks = self.options.missing
        marks += tuple(str(code) for code, label in self.labels.items() if label in marks)
        if not (shown := marked_values(column, marks)):
            return column
        marked = np.isin(column.values, list(shown))
        self.reading.marks += [shown[value] for value in np.unique(column.values[marked])]
        return column.with_values(np.where(marked, np.nan, column.values))

    def _refuse_placeholders(self, column: Column) -> None:
        days = pd.unique(column.values)
        if (found := placeholders(days)).any():
            row = self.table.numbers[np.argmax(column.values == (day := days[found][0]))]
            cell = f"In column {quoted(self.name)}, {quoted(column.show(day))} (row {row})"
            raise StrayCell(f"{cell} {PLACEHOLDER_ADVICE}", [{"missing": [column.show(day)]}])

    def _from_stored_text(self) -> Column:
        """Text stays text, unless it holds dates. Its numbers still serve in arithmetic."""
        values = self._distinct()
        if times := self._as_times(values, _sample(values)):
            return times
        column = self._as_levels(values)
        read = pd.to_numeric(np.array(column.levels, object), "coerce").astype(float)
        if column.kind != "factor" or not len(read) or not np.isfinite(read).all():
            return column
        self._note(TextCodes(self.name))
        ordered = tuple(column.levels[place] for place in np.argsort(read, kind="stable"))
        return replace(column, numbers=tuple(read)).with_levels(ordered)

    def _from_text(self) -> Column:
        cells = self.texts
        if (zeroed := numbers.with_accounting_zeros(cells)) is not None:
            cells, self.reading.has_zero_dashes = zeroed, True
            self._note(DashesAsZero(self.name))
        if (read := self._bare_numbers(cells)) is None:
            values = self._distinct(cells)
            if times := self._as_times(values, sample := _sample(values)):
                return times
            if not numbers.are_mostly_numbers(sample):
                return self._as_levels(values)
            read = self._as_numbers(values, sample)
        return self._unless_dates(self._without_own_marks(Column("number", read)))

    def _as_times(self, values: Distinct, sample: pa.Array) -> Column | None:
        """Dates or durations, where most of the cells are."""
        if len(sample) and dates.date_like(sample).mean() > 0.5:
            return self._as_dates(self._without(values, MISSING_NUMBER))
        if not durations.are_durations(sample, bool(durations.unit_named(self._given_unit))):
            return None
        values = self._without(values, MISSING_NUMBER)
        seconds, is_long = durations.in_seconds(values.texts), matches(values.texts, ":.*:")
        if (strays := values.filled & np.isnan(seconds)).any():
            raise self._refusal(values, strays, "durations")
        self.reading.is_written = True
        if is_long.any():
            if (strays := values.filled & ~is_long).any():  # 59:30 may be minutes or hours
                raise self._refusal(values, strays, "durations", "durations of two and three parts")
            return self._in_fitting_unit(seconds[values.of_row], 1)
        if self._given_unit and durations.unit_named(self._given_unit) not in ("minutes", "hours"):
            raise StrayCell(
                f"{located(self.name, values, values.filled)} may start with minutes or hours. "
                "Its --unit can only say which. For another unit, write three parts: 0:03:30."
            )
        self.reading.duration = 1 / 60
        self._note(DurationsRead(self.name, ""))
        return Column("number", seconds[values.of_row] / 3600)

    @property
    def _given_unit(self) -> str:
        given = {name_key(name): unit for name, unit in self.options.units.items()}
        return given.get(name_key(self.name), "")

    def _in_fitting_unit(self, lengths: Array, seconds_in_one: int) -> Column:
        seconds = (lengths * seconds_in_one).round(9)
        if not (unit := durations.unit_named(self._given_unit or durations.fitting_unit(seconds))):
            choices = "seconds, minutes, hours or days"
            raise StrayCell(f"{quoted(self.name)} holds durations, so its --unit is {choices}.")
        self.reading.unit, self.reading.duration = unit, seconds_in_one / durations.SECONDS_IN[unit]
        self._note(DurationsRead(self.name, unit))
        return Column("number", seconds / durations.SECONDS_IN[unit])

    def _refusal(self, values: Distinct, strays: Array, kind: str, mixed: str = "") -> StrayCell:
        return stray_refusal(self.table, self.name, values, strays, kind, mixed)

    def _bare_numbers(self, cells: pa.Array) -> Array | None:
        """What a program wrote needs no search for units or marks, and is mostly distinct."""
        for mark in [self.options.decimal] if self.options.decimal else numbers.MARKS:
            values, marks = numbers.bare_numbers(cells, mark)
            if values is None or dates.has_months(cells, values):
                continue
            if not self.conventions.is_certain(mark, cells):
                continue
            if mark == "comma" and (values > np.floor(values)).any():
                if "," in "".join(self.options.missing):
                    return None
                self._note_conversion(mark, NumbersConverted(self.name, comma=True))
            self.reading.marks += marks
            return values
        return None

    def _note_conversion(self, mark: str, finding: NumbersConverted) -> None:
        if finding != NumbersConverted(self.name, comma=False):
            self.reading.decimal = mark
            self._note(finding)

    def _as_levels(self, values: Distinct) -> Column:
        return read_levels(self.name, values, self.options.spellings, self.reading)

    def _as_numbers(self, written: Distinct, sample: pa.Array) -> Array:
        values = self._without(written, MISSING_NUMBER)
        mark = self.conventions.decimal_mark(values, sample)
        read = numbers.read_numbers(values.texts, mark)
        if (strays := values.filled & np.isnan(read.values)).any():
            are_numbers = numbers.could_be_numbers(values.texts.filter(strays)).all()
            is_mixed = are_numbers and not np.isnan(read.values).all()
            mixed = "ways of writing numbers" if is_mixed else ""
            raise self._refusal(values, strays, "numbers", mixed)
        if expanded := read.multiplied_out():
            read, self.reading.has_magnitudes = expanded, True
        if (strays := read.has_odd_unit(values.counts)).any():
            is_flag = "" in read.units and all(
                len(unit) <= 2 and unit.islower() for unit in read.units if unit
            )
            mixed = "plain numbers and numbers with a flag or a unit" if is_flag else "units"
            raise self._refusal(values, strays, "numbers", mixed)
        known, nones = read.values[np.isfinite(read.values)], is_among(written.texts, ["none"])
        # In a count without a single 0, None is likely to be how zero was spelled.
        if nones.any() and len(known) and (known % 1 == 0).all() and known.min() == 1:
            raise self._refusal(written, nones, "numbers")
        unit = self.reading.unit = next((unit for unit in read.units if unit), "")
        comma = mark == "comma" and bool(matches(values.texts, ",").any())
        how = (read.grouped, read.has_brackets, self.reading.has_magnitudes)
        self._note_conversion(mark, NumbersConverted(self.name, comma, unit, *how))
        return read.values[values.of_row]

    def _unless_dates(self, column: Column) -> Column:
        """Numbers such as 20240131. One 0 or 99991231 must not turn the dates into numbers."""
        if not (found := dates.from_digits(column.values)) or self.reading.unit:
            return column
        of_row, digits, days = found
        values = Distinct(pa.array([*map(number_text, digits), None]), of_row, self.table.numbers)
        if (strays := np.isnan(days) | placeholders(days)).any():
            is_clear = np.sum(~strays) >= max(10, 4 * strays.sum())
            # 202313 is a week or a period, and 2024010124 an hour.
            if is_clear and (
                digits.max() // 1e7 in range(1, 10)
                or (np.abs(digits[strays] - np.median(digits)) > 0.1 * np.median(digits)).all()
            ):
                raise self._refusal(values, np.append(strays, False), "dates")
            if np.isnan(days).any():
                return column
        if digits.max() < 1e6 and not dates.are_months(digits):
            return column
        self.reading.is_from_digits = True
        self._note(DigitsAsDates(self.name, number_text(digits.min())))
        self.reading.date_examples = dict(zip(map(number_text, digits[:100]), days, strict=False))
        return Column("date", np.append(days, np.nan)[of_row])

    def _as_dates(self, values: Distinct) -> Column:
        written, clocks = dates.without_clocks(values)
        order, kind = self.options.dates, "dates"
        if dates.needs_order(written.texts).any():
            order = self.reading.date_order = self.conventions.date_order(written)
            kind += f" ({order})"
            self._note(DateOrder(self.name, order))
        days = dates.read_dates(written.texts, order)
        if found := doubtful_cell(written.texts, days):
            cell = located(self.name, written, np.arange(len(days)) == found[0])
            raise StrayCell(f"{cell} {found[1]}")
        moments, read = dates.at_time(days[written.of_row], clocks), np.zeros(len(values.texts))
        read[values.of_row] = moments
        if (strays := values.filled & np.isnan(read)).any():
            raise self._refusal(values, strays, kind)
        shown = np.flatnonzero(values.filled)[:100]
        self.reading.date_examples = dict(
            zip(values.texts.take(shown).to_pylist(), read[shown], strict=True)
        )
        return Column("date", moments)
