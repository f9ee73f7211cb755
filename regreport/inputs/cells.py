"""Decides whether a column of text holds numbers, dates or levels, and reads it so."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..column import Column, tidy
from ..errors import InputError, quoted
from ..findings import Finding, note
from ..options import Options
from . import dates, numbers
from .levels import read_levels
from .marks import MISSING_NUMBER
from .table import Table

SAMPLE_CELLS = 2000
FEW_VALUES = 12


class StrayCell(InputError):
    """A column of numbers or dates holds something else. As a list of names it is still fine."""


@dataclass
class CellReader:
    """Reads one column. The table's other columns may settle a doubt."""

    name: str
    table: Table
    options: Options
    findings: list[Finding] = field(default_factory=list)
    unit: str = ""

    def read(self, cells: pa.Array) -> Column:
        if numbers.is_parsed(cells):
            if self.table.parsed_with == "comma":
                self.findings.append(note("numbers_converted", column=self.name, comma=True))
            return Column("number", np.asarray(numbers.in_one_piece(cells)))
        if self.options.decimal != "comma":
            plain = numbers.plain_numbers(cells)
            if plain is not None and self._point_is_certain(cells) and not dates.has_months(cells):
                return Column("number", plain)
        cells = self._without(numbers.cleaned(cells), self.options.missing)
        marked = self._holds(cells, MISSING_NUMBER)
        filled = np.asarray(pc.is_valid(cells)) & ~marked
        rest = pc.if_else(pa.array(filled), cells, None) if marked.any() else cells
        sample = pc.drop_null(rest)[:SAMPLE_CELLS]
        if not len(sample):
            return self._as_levels(cells)
        if dates.date_like(sample).mean() > 0.5:
            column = self._as_dates(rest, filled)
        elif (values := self._as_numbers(rest, filled, sample)) is not None:
            self._refuse_none_for_zero(cells, values)
            column = Column("number", values)
        else:
            return self._as_levels(cells)
        self._note_marks(cells, marked)
        return column

    def as_levels(self, cells: pa.Array) -> Column:
        return self._as_levels(self._without(numbers.cleaned(cells), self.options.missing))

    def _as_levels(self, cells: pa.Array) -> Column:
        column, findings = read_levels(self.name, cells, self.options.spellings)
        self.findings += findings
        return column

    def _holds(self, cells: pa.Array, marks: Sequence[str] | frozenset[str]) -> Array:
        known = pa.array([tidy(mark) for mark in marks], pa.string())
        return np.asarray(pc.is_in(pc.ascii_lower(cells), pc.ascii_lower(known)))

    def _without(self, cells: pa.Array, marks: Sequence[str]) -> pa.Array:
        if not marks:
            return cells
        marked = self._holds(cells, marks)
        self._note_marks(cells, marked)
        return pc.if_else(pa.array(marked), None, cells)

    def _note_marks(self, cells: pa.Array, marked: Array) -> None:
        marks = pc.unique(cells.filter(pa.array(marked))).to_pylist()
        if any(marks):
            self.findings.append(note("missing_marks", column=self.name, marks=marks))

    def _point_is_certain(self, cells: pa.Array) -> bool:
        return (
            self.table.point_is_decimal or numbers.mark_evidence(cells[:SAMPLE_CELLS])["point"] > 0
        )

    def _settled(self, evidence: Callable[[pa.Array], dict[str, int]], own: pa.Array) -> str | None:
        """The reading that this column's cells force, or else the one that all the others do."""
        for cells in (own[:SAMPLE_CELLS], own):
            if any((votes := evidence(cells)).values()):
                return max(votes, key=lambda reading: votes[reading])
        readings = set()
        for other in (cells for cells in self.table.cells if not isinstance(cells, pd.Series)):
            written = numbers.cleaned(other[: 10 * SAMPLE_CELLS])
            if numbers.is_parsed(other):
                mark = numbers.MARKS[self.table.parsed_with][0]
                written = pc.replace_substring(written, ".", mark)
            votes = evidence(written)
            readings |= {reading for reading, count in votes.items() if count}
        return readings.pop() if len(readings) == 1 else None

    def _decimal_mark(self, cells: pa.Array) -> str:
        if self.options.decimal:
            return self.options.decimal
        has_point, has_comma = (pc.any(pc.match_substring(cells, sign)).as_py() for sign in ".,")
        if not has_comma and (self.table.point_is_decimal or not has_point):
            return "point"
        mark = self._settled(numbers.mark_evidence, cells)
        if not self.table.point_is_decimal and (
            mark is None or numbers.looks_grouped(cells[: 10 * SAMPLE_CELLS], mark)
        ):
            row = int(numbers.matches(cells, "[.,]").argmax())
            raise InputError(
                f"In column {quoted(self.name)}, {quoted(cells[row].as_py())} (row {row + 1}) may "
                "have a decimal mark or a thousands mark, and no cell of the file settles which. "
                "Give --decimal point or --decimal comma."
            )
        return mark or "point"

    def _as_numbers(self, cells: pa.Array, filled: Array, sample: pa.Array) -> Array | None:
        if not any(_holds_numbers(sample, mark) for mark in numbers.MARKS):
            return None
        mark = self._decimal_mark(cells)
        read = numbers.read_numbers(cells, mark)
        strays = filled & (np.isnan(read.values) | _has_odd_unit(read))
        if strays.any():
            self._refuse_stray(cells, strays, "numbers")
        self.unit = next((unit for unit in read.units if unit), "")
        decimal_comma = mark == "comma" and pc.any(pc.match_substring(cells, ",")).as_py()
        facts = {"unit": self.unit, "grouped": read.grouped, "comma": decimal_comma}
        facts["signs"] = read.bookkeeping_signs
        if any(facts.values()):
            self.findings.append(note("numbers_converted", column=self.name, **facts))
        return read.values

    def _as_dates(self, cells: pa.Array, filled: Array) -> Column:
        encoded = pc.dictionary_encode(cells)
        has_order = dates.needs_order(encoded.dictionary).any()
        order = self._date_order(cells, encoded.dictionary) if has_order else self.options.dates
        distinct = dates.read_dates(encoded.dictionary, order)
        if doubt := dates.doubt_about_years(encoded.dictionary[:100_000], distinct[:100_000]):
            raise StrayCell(
                f"In column {quoted(self.name)}, {quoted(encoded.dictionary[doubt[0]].as_py())} "
                f"{doubt[1]}. Save the dates with four-digit years, or put the column in factor()."
            )
        days = np.append(distinct, np.nan)[np.asarray(pc.fill_null(encoded.indices, -1))]
        if (strays := filled & np.isnan(days)).any():
            self._refuse_stray(cells, strays, f"dates ({order})" if has_order else "dates")
        return Column("date", days)

    def _date_order(self, cells: pa.Array, distinct: pa.Array) -> str:
        order, choices = self.options.dates, ["day", "month"]
        if not order and dates.may_start_with_year(distinct):
            choices.append("year")
        else:
            order = order or self._settled(dates.order_evidence, distinct)
        if order is None:
            row = int(dates.needs_order(cells).argmax())
            raise InputError(
                f"In column {quoted(self.name)}, {quoted(cells[row].as_py())} (row {row + 1}) may "
                f"have the {' or the '.join(choices)} first, and no cell of the file settles "
                f"which. Give {' or '.join(f'--dates {choice}-first' for choice in choices)}."
            )
        self.findings.append(note("date_order", column=self.name, order=order))
        return order

    def _refuse_none_for_zero(self, cells: pa.Array, values: Array) -> None:
        """In a count without a single 0, None is likely to be how zero was spelled."""
        known = values[np.isfinite(values)]
        is_count = len(known) and (known == known.round()).all() and known.min() == 1
        if is_count and (nones := self._holds(cells, ["none"])).any():
            self._refuse_stray(cells, nones, "numbers")

    def _refuse_stray(self, cells: pa.Array, strays: Array, kind: str) -> NoReturn:
        row = int(strays.argmax())
        cell = quoted(cells[row].as_py())
        others = f" (and {strays.sum() - 1:,} more)" if strays.sum() > 1 else ""
        raise StrayCell(
            f"Column {quoted(self.name)} holds {kind}, but row {row + 1} has {cell}{others}. "
            f"Correct the cell, give --missing {cell} if it stands for no value, or put the "
            "column in factor() if it holds categories."
        )


def _usual_units(read: numbers.Numbers) -> list[int]:
    """The commonest unit. A currency sign may be left off some cells; a % or a kg may not."""
    assert read.unit_of is not None
    counts = np.bincount(read.unit_of[read.unit_of >= 0], minlength=len(read.units))
    ranked = [int(index) for index in np.argsort(-counts, kind="stable")]
    pair = {read.units[index] for index in ranked[:2]}
    is_money = "" in pair and any(re.search(r"[$€£¥₩₹]", unit) for unit in pair)
    return ranked[: 2 if is_money else 1]


def _has_odd_unit(read: numbers.Numbers) -> Array:
    if read.unit_of is None:
        return np.zeros(len(read.values), bool)
    return (read.unit_of >= 0) & ~np.isin(read.unit_of, _usual_units(read))


def _holds_numbers(cells: pa.Array, mark: str) -> bool:
    """Mixed currencies are still numbers, to be refused; 1 week, 6 months, never are levels."""
    if not numbers.matches(cells, r"\d").any():
        return False
    read = numbers.read_numbers(cells, mark)
    is_number = ~np.isnan(read.values)
    distinct = len(np.unique(read.values[is_number]))
    all_worded = bool(read.units) and all(unit[:1].isalpha() for unit in read.units)
    is_mixed = _has_odd_unit(read).any() or not is_number.all()
    if all_worded and is_mixed and distinct <= min(FEW_VALUES, is_number.sum() / 2):
        return False
    # Most cells of a measurement can be one word, such as ND for not detected.
    words = len(pc.unique(cells.filter(pa.array(~is_number))))
    return bool(is_number.mean() >= 0.5 or distinct > max(5, 3 * words))
