"""Decides whether a column of text holds numbers, dates or levels, and reads it so."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..column import SECONDS_PER_DAY, Column
from ..errors import InputError, quoted
from ..findings import Finding, note
from ..options import Options
from . import dates, numbers
from .clocks import days_and_seconds
from .forms import Forms, cleaned, distinct, forms_of, is_among, matches
from .levels import read_levels
from .marks import MISSING_NUMBER
from .pieces import each_piece
from .plain import has_sign, plain_days, plain_numbers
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
        if column := self._as_plain_numbers(cells):
            return column
        cells = self._without_own_marks(cells)
        if dates.date_like(cleaned(cells[:100])).any() and (days := plain_days(cells)) is not None:
            return Column("date", days)
        forms = forms_of(cells)
        marked = is_among(forms.texts, MISSING_NUMBER)
        rest = forms.without(marked)
        sample = rest.sample(SAMPLE_CELLS)
        if not len(sample):
            return self._as_levels(forms)
        if dates.date_like(sample).mean() > 0.5:
            column = self._as_dates(*days_and_seconds(rest))
        elif any(_holds_numbers(sample, mark) for mark in numbers.MARKS):
            column = Column("number", self._as_numbers(rest, sample))
            self._refuse_none_for_zero(forms, column.values)
        else:
            return self._as_levels(forms.with_digits())
        self._note_marks(forms.texts.filter(marked).to_pylist())
        return column

    def as_levels(self, cells: pa.Array) -> Column:
        return self._as_levels(distinct(self._without_own_marks(cells)))

    def _as_levels(self, forms: Forms) -> Column:
        column, findings = read_levels(self.name, forms, self.options.spellings)
        self.findings += findings
        return column

    def _as_plain_numbers(self, cells: pa.Array) -> Column | None:
        for mark in [self.options.decimal] if self.options.decimal else numbers.MARKS:
            plain = plain_numbers(cells, mark)
            if plain is None:
                continue
            has_comma = mark == "comma" and has_sign(cells, ",")
            may_be_own_mark = has_comma and "," in "".join(self.options.missing)
            is_doubtful = may_be_own_mark or dates.has_months(cells, plain.values)
            if is_doubtful or not self._is_certain(mark, cells):
                return None
            if has_comma:
                self._note_conversion(unit="", grouped=False, comma=True, signs=False)
            self._note_marks(plain.marks)
            return Column("number", plain.values)
        return None

    def _is_certain(self, mark: str, cells: pa.Array) -> bool:
        if self.options.decimal or (mark == "point" and self.table.point_is_decimal):
            return True
        is_settled = numbers.mark_evidence(cleaned(cells[:300]))[mark] > 0
        return is_settled or not has_sign(cells, numbers.MARKS[mark][0])

    def _without_own_marks(self, cells: pa.Array) -> pa.Array:
        if not self.options.missing:
            return cells

        def parted(piece: pa.Array) -> tuple[pa.Array, list[str]]:
            marked = is_among(texts := cleaned(piece), self.options.missing)
            return pc.if_else(marked, None, texts), pc.unique(texts.filter(marked)).to_pylist()

        kept, marks = zip(*each_piece(parted, cells), strict=True)
        self._note_marks(chain(*marks))
        return pa.chunked_array(kept)

    def _note_marks(self, found: Iterable[str]) -> None:
        if marks := list(dict.fromkeys(filter(None, found))):
            self.findings.append(note("missing_marks", column=self.name, marks=marks))

    def _note_conversion(self, **facts: object) -> None:
        if any(facts.values()):
            self.findings.append(note("numbers_converted", column=self.name, **facts))

    def _settled(
        self, evidence: Callable[[pa.Array], dict[str, int]], *own: pa.Array
    ) -> str | None:
        """The reading that this column's cells force, or else the one that all the others do."""
        for cells in own:
            if any((votes := evidence(cells)).values()):
                return max(votes, key=lambda reading: votes[reading])
        readings = set()
        for other in (cells for cells in self.table.cells if not isinstance(cells, pd.Series)):
            votes = evidence(cleaned(other[: 10 * SAMPLE_CELLS]))
            readings |= {reading for reading, count in votes.items() if count}
        return readings.pop() if len(readings) == 1 else None

    def _cell(self, forms: Forms, chosen: Array) -> str:
        row = forms.first_row(chosen)
        return f"In column {quoted(self.name)}, {quoted(forms.text(row))} (row {row + 1})"

    def _decimal_mark(self, forms: Forms, sample: pa.Array) -> str:
        if self.options.decimal:
            return self.options.decimal
        has_point, has_comma = (matches(forms.texts, sign).any() for sign in (r"\.", ","))
        if not has_comma and (self.table.point_is_decimal or not has_point):
            return "point"
        mark = self._settled(numbers.mark_evidence, sample, forms.texts)
        if not self.table.point_is_decimal and (
            mark is None or numbers.looks_grouped(forms.texts, mark)
        ):
            raise InputError(
                f"{self._cell(forms, matches(forms.texts, '[.,]'))} may have a decimal mark or a "
                "thousands mark, and no cell of the file settles which. Give --decimal point or "
                "--decimal comma."
            )
        return mark or "point"

    def _as_numbers(self, forms: Forms, sample: pa.Array) -> Array:
        mark = self._decimal_mark(forms, sample)
        read = numbers.read_numbers(forms.texts, mark)
        if forms.masks is not None and re.search(r"\d", "".join(read.units)):  # m2 is not m3
            return self._as_numbers(forms.with_digits(), sample)
        strays = forms.filled & (np.isnan(read.values) | _has_odd_unit(read, forms.counts))
        if strays.any():
            self._refuse_stray(forms, strays, "numbers")
        self.unit = next((unit for unit in read.units if unit), "")
        comma = mark == "comma" and bool(matches(forms.texts, ",").any())
        self._note_conversion(
            unit=self.unit, grouped=read.grouped, comma=comma, signs=read.bookkeeping_signs
        )
        return numbers.values_by_row(forms, read.values, mark)

    def _as_dates(self, forms: Forms, seconds: Array | float) -> Column:
        has_order = dates.needs_order(forms.texts).any()
        order = self._date_order(forms) if has_order else self.options.dates
        days = dates.read_dates(forms.texts, order)
        if doubt := dates.doubt_about_years(forms.texts, days):
            raise StrayCell(
                f"In column {quoted(self.name)}, {quoted(forms.texts[doubt[0]].as_py())} "
                f"{doubt[1]}. Save the dates with four-digit years, or put the column in factor()."
            )
        if (strays := forms.filled & np.isnan(days)).any():
            self._refuse_stray(forms, strays, f"dates ({order})" if has_order else "dates")
        if not np.any(seconds):
            return Column("date", forms.by_row(days))
        return Column("date", (forms.by_row(days) * SECONDS_PER_DAY + seconds) / SECONDS_PER_DAY)

    def _date_order(self, forms: Forms) -> str:
        order, choices = self.options.dates, ["day", "month"]
        texts = forms.texts.drop_null()
        if not order and dates.may_start_with_year(texts):
            choices.append("year")
        else:
            order = order or self._settled(dates.order_evidence, texts[:SAMPLE_CELLS], texts)
        if order is None:
            raise InputError(
                f"{self._cell(forms, dates.needs_order(forms.texts))} may have the "
                f"{' or the '.join(choices)} first, and no cell of the file settles which. "
                f"Give {' or '.join(f'--dates {choice}-first' for choice in choices)}."
            )
        self.findings.append(note("date_order", column=self.name, order=order))
        return order

    def _refuse_none_for_zero(self, forms: Forms, values: Array) -> None:
        """In a count without a single 0, None is likely to be how zero was spelled."""
        if (nones := is_among(forms.texts, ["none"])).any():
            known = values[np.isfinite(values)]
            if len(known) and (known == known.round()).all() and known.min() == 1:
                self._refuse_stray(forms, nones, "numbers")

    def _refuse_stray(self, forms: Forms, strays: Array, kind: str) -> NoReturn:
        row, count = forms.first_row(strays), forms.counts[strays].sum()
        cell = quoted(forms.text(row))
        others = f" (and {count - 1:,} more)" if count > 1 else ""
        raise StrayCell(
            f"Column {quoted(self.name)} holds {kind}, but row {row + 1} has {cell}{others}. "
            f"Correct the cell, give --missing {cell} if it stands for no value, or put the "
            "column in factor() if it holds categories."
        )


def _has_odd_unit(read: numbers.Numbers, rows: Array) -> Array:
    """Other than the commonest. A currency sign may be left off some cells; a % or a kg may not."""
    if read.unit_of is None:
        return np.zeros(len(read.values), bool)
    is_number = read.unit_of >= 0
    counts = np.bincount(read.unit_of[is_number], rows[is_number], len(read.units))
    ranked = np.argsort(-counts, kind="stable")
    pair = {read.units[index] for index in ranked[:2]}
    is_money = "" in pair and any(re.search(r"[$€£¥₩₹]", unit) for unit in pair)
    return is_number & ~np.isin(read.unit_of, ranked[: 2 if is_money else 1])


def _holds_numbers(cells: pa.Array, mark: str) -> bool:
    """Mixed currencies are still numbers, to be refused; 1 week, 6 months, never are levels."""
    if not matches(cells, r"\d").any():
        return False
    read = numbers.read_numbers(cells, mark)
    is_number = ~np.isnan(read.values)
    values = len(np.unique(read.values[is_number]))
    all_worded = bool(read.units) and all(unit[:1].isalpha() for unit in read.units)
    is_mixed = _has_odd_unit(read, np.ones(len(cells))).any() or not is_number.all()
    if all_worded and is_mixed and values <= min(FEW_VALUES, is_number.sum() / 2):
        return False
    # Most cells of a measurement can be one word, such as ND for not detected.
    words = len(pc.unique(cells.filter(pa.array(~is_number))))
    return bool(is_number.mean() >= 0.5 or values > max(5, 3 * words))
