"""Refusals that name the cells which do not fit their column, and the ways out."""

import re
import shlex

from ...core.arrays import Array
from ...core.errors import InputError, quoted
from ..row_numbers import skip_option
from .distinct import Distinct


class StrayCell(InputError):
    """A column of numbers or dates holds something else. As a list of names it is still fine."""


def _first(values: Distinct, chosen: Array) -> tuple[str, Array]:
    rows = chosen[values.of_row]
    return values.texts[int(values.of_row[rows.argmax()])].as_py(), values.numbers[rows]


def located(name: str, values: Distinct, chosen: Array) -> str:
    text, rows = _first(values, chosen)
    return f"In column {quoted(name)}, {quoted(text)} (row {rows[0]})"


def stray_refusal(
    name: str, values: Distinct, strays: Array, kind: str, mixed: str = ""
) -> StrayCell:
    """`mixed` names what the column mixes, if the strays are of its kind too."""
    cell, rows = _first(values, strays)
    found = f"row {rows[0]} has {quoted(cell)}" + f" (and {len(rows) - 1:,} more)" * (len(rows) > 1)
    ways = f"give {skip_option(rows)}, or put the column in factor() if it holds categories."
    if mixed and not re.fullmatch(r"-?99+", cell):
        usual, others = _first(values, values.filled & ~strays)
        return StrayCell(
            f"Column {quoted(name)} mixes {mixed}: row {others[0]} has {quoted(usual)}, but "
            f"{found}. Write them all one way, {ways}"
        )
    typed = shlex.quote(quoted(cell)[1:-1]) if re.search(r'["$`!\\]', cell) else quoted(cell)
    return StrayCell(
        f"Column {quoted(name)} holds {kind}, but {found}. Correct the cell, give "
        f"--missing{'=' if cell.startswith('-') else ' '}{typed} if it stands for no value, {ways}"
    )
