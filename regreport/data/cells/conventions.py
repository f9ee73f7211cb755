"""Settles a column's decimal mark or date order: by an option, its own cells, or the others'."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError
from ...core.options import Options
from ..table import CellTable
from . import dates, numbers
from .distinct import Distinct, cleaned, matches
from .stray_cells import located

_NO_NUMBER = r"^0\d\.\d\d\.?$|^\d,\d,\d"  # a day and month, or several answers to one question
OWN_CELLS, OTHER_CELLS = 300, 20_000


@dataclass(frozen=True)
class Conventions:
    name: str
    table: CellTable
    options: Options

    def is_certain(self, mark: str, cells: pa.Array) -> bool:
        """For a column whose every cell is a bare number with this mark."""
        if self.options.decimal:
            return True
        if mark == "point" and self.table.source.separator == ",":
            return not self._contradicts_the_point(cells[:OWN_CELLS])
        is_settled = numbers.mark_evidence(cleaned(cells[:OWN_CELLS]))[mark] > 0
        return is_settled or not matches(cells, rf"\{numbers.MARKS[mark][0]}").any()

    def decimal_mark(self, values: Distinct, sample: pa.Array) -> str:
        if self.options.decimal:
            return self.options.decimal
        has_point, has_comma = (matches(values.texts, sign).any() for sign in (r"\.", ","))
        is_open = self.table.source.separator != ","
        if not has_comma and not has_point:
            return "point"
        if not has_comma and not is_open:
            if self._contradicts_the_point(values.texts):
                raise self._open_mark(values, "and other columns have decimal commas")
            return "point"
        mark = self._settled(numbers.mark_evidence, sample, values.texts)
        if is_open and (mark is None or numbers.looks_grouped(values.texts, mark)):
            raise self._open_mark(values, "and no cell of the file settles which")
        return mark or "point"

    def date_order(self, values: Distinct) -> str:
        order, choices = self.options.dates, ["day", "month"]
        texts = values.texts.drop_null()
        if not order and dates.may_start_with_year(texts):
            choices.append("year")
        else:
            order = order or self._settled(dates.order_evidence, texts[:OTHER_CELLS], texts)
        if order is None:
            raise InputError(
                f"{located(self.name, values, dates.needs_order(values.texts))} may have the "
                f"{' or the '.join(choices)} first, and no cell of the file settles which. "
                f"Give {' or '.join(f'--dates {choice}-first' for choice in choices)}.",
                ({"dates": f"{choice}-first"} for choice in choices),
            )
        return order

    def _contradicts_the_point(self, cells: pa.Array) -> bool:
        """1.551 and 352 beside "3.488,62": a comma-separated file from a European sheet."""
        marked = cells.filter(pc.match_substring(cells, "."))
        could_be_grouped = len(marked) and matches(marked, r"^\D*[1-9]\d{0,2}(\.\d{3})+\D*$").all()
        return bool(could_be_grouped) and self._settled(_strong_evidence) == "comma"

    def _open_mark(self, values: Distinct, reason: str) -> InputError:
        cell = located(self.name, values, matches(values.texts, "[.,]"))
        return InputError(
            f"{cell} may have a decimal mark or a thousands mark, {reason}. Give --decimal point "
            "or --decimal comma.",
            [{"decimal": "point"}, {"decimal": "comma"}],
        )

    def _settled(
        self, evidence: Callable[[pa.Array], dict[str, int]], *own: pa.Array
    ) -> str | None:
        """The reading that this column's cells force, or else the one that all the others do."""
        for cells in own:
            if any((votes := evidence(cells)).values()):
                return max(votes, key=lambda reading: votes[reading])
        readings = set()
        for other in () if self.table.source.is_typed else self.table.cells:
            start = cleaned(other[:OTHER_CELLS])
            if not matches(start, _NO_NUMBER).any():
                readings |= {reading for reading, count in evidence(start).items() if count}
        return readings.pop() if len(readings) == 1 else None


def _strong_evidence(cells: pa.Array) -> dict[str, int]:
    """1,2 is too weak to overrule the point: it may be two answers."""
    return numbers.mark_evidence(cells.filter(~matches(cells, r"^\d,\d$")))
