"""Decides whether a column of text holds numbers, dates or levels, and reads it so."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...column import SECONDS_PER_DAY, Column
from ...findings import Finding, note
from ...options import Options
from ..table import Table
from . import dates, numbers
from .clocks import days_and_seconds
from .conventions import Conventions
from .doubtful_dates import doubt, placeholders
from .forms import Forms, cleaned, distinct, forms_of, is_among, matches
from .levels import read_levels
from .marks import MISSING_NUMBER
from .pieces import each_piece, has_sign
from .plain import plain_days, plain_numbers
from .strays import StrayCell, located, mixture_refusal, stray_refusal

SAMPLE_CELLS = 2000
FEW_VALUES = 12


@dataclass
class CellReader:
    """Reads one column. The table's other columns may settle a doubt."""

    name: str
    table: Table
    options: Options
    findings: list[Finding] = field(default_factory=list)
    unit: str = ""

    @property
    def _conventions(self) -> Conventions:
        return Conventions(self.name, self.table, self.options)

    def read(self, cells: pa.Array) -> Column:
        if (zeroed := numbers.with_accounting_zeros(cells)) is not None:
            cells = zeroed
            self.findings.append(note("dashes_as_zero", column=self.name))
        if column := self._as_plain_numbers(cells):
            return column
        cells = self._without_own_marks(cells)
        days = plain_days(cells) if dates.date_like(cleaned(cells[:100])).any() else None
        if days is not None and not placeholders(days).any():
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
            if is_doubtful or not self._conventions.is_certain(mark, cells):
                return None
            if has_comma:
                self._note_conversion(unit="", grouped=False, comma=True, signs=False)
            self._note_marks(plain.marks)
            return Column("number", plain.values)
        return None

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

    def _as_numbers(self, forms: Forms, sample: pa.Array) -> Array:
        mark = self._conventions.decimal_mark(forms, sample)
        read = numbers.read_numbers(forms.texts, mark)
        if forms.masks is not None and re.search(r"\d", "".join(read.units)):  # m2 is not m3
            return self._as_numbers(forms.with_digits(), sample)
        if (strays := forms.filled & np.isnan(read.values)).any():
            are_numbers = numbers.could_be_numbers(forms.texts.filter(strays)).all()
            if are_numbers and not np.isnan(read.values).all():
                raise mixture_refusal(self.name, forms, strays, "ways of writing numbers")
            raise stray_refusal(self.name, forms, strays, "numbers")
        if (strays := _has_odd_unit(read, forms.counts)).any():
            raise mixture_refusal(self.name, forms, strays, "units")
        self.unit = next((unit for unit in read.units if unit), "")
        comma = mark == "comma" and bool(matches(forms.texts, ",").any())
        self._note_conversion(
            unit=self.unit, grouped=read.grouped, comma=comma, signs=read.bookkeeping_signs
        )
        return numbers.values_by_row(forms, read.values, mark)

    def _as_dates(self, forms: Forms, seconds: Array | float) -> Column:
        order, kind = self.options.dates, "dates"
        if dates.needs_order(forms.texts).any():
            order = self._conventions.date_order(forms)
            kind += f" ({order})"
            self.findings.append(note("date_order", column=self.name, order=order))
        days = dates.read_dates(forms.texts, order)
        if found := doubt(forms.texts, days):
            cell = located(self.name, forms, np.arange(len(days)) == found[0])
            raise StrayCell(f"{cell} {found[1]}")
        if (strays := forms.filled & np.isnan(days)).any():
            raise stray_refusal(self.name, forms, strays, kind)
        if not np.any(seconds):
            return Column("date", forms.by_row(days))
        return Column("date", (forms.by_row(days) * SECONDS_PER_DAY + seconds) / SECONDS_PER_DAY)

    def _refuse_none_for_zero(self, forms: Forms, values: Array) -> None:
        """In a count without a single 0, None is likely to be how zero was spelled."""
        if (nones := is_among(forms.texts, ["none"])).any():
            known = values[np.isfinite(values)]
            if len(known) and (known == known.round()).all() and known.min() == 1:
                raise stray_refusal(self.name, forms, nones, "numbers")


def _has_odd_unit(read: numbers.Numbers, rows: Array) -> Array:
    """Other than the commonest. A currency sign may be left off some cells; a % or a kg may not."""
    if read.unit_of is None:
        return np.zeros(len(read.values), bool)
    is_number = read.unit_of >= 0
    counts = np.bincount(read.unit_of[is_number], rows[is_number], len(read.units))
    ranked = np.argsort(-counts, kind="stable")
    pair = {read.units[index] for index in ranked[:2]}
    is_money = "" in pair and any(re.search(numbers.MONEY_SIGN, unit) for unit in pair)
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
