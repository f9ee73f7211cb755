"""Refusals that name the cells which do not fit their column, and the ways out."""

import re

from ...core.arrays import Array
from ...core.errors import InputError, Way, quoted
from ...core.shells import typed_option
from ..row_numbers import skip_if_no_data, skip_way
from ..table import CellTable
from .distinct import Distinct
from .numbers import LIMIT


class StrayCell(InputError):
    """A column of numbers or dates holds something else. As a list of names it is still fine."""


def _first(values: Distinct, chosen: Array) -> tuple[str, Array]:
    rows = chosen[values.of_row]
    return values.texts[int(values.of_row[rows.argmax()])].as_py(), values.numbers[rows]


def located(name: str, values: Distinct, chosen: Array) -> str:
    text, rows = _first(values, chosen)
    return f"In column {quoted(name)}, {quoted(text)} (row {rows[0]})"


def stray_refusal(
    table: CellTable, name: str, values: Distinct, strays: Array, kind: str, mixed: str = ""
) -> StrayCell:
    """`mixed` names what the column mixes, if the strays are of its kind too."""
    cell, rows = _first(values, strays)
    found = f"row {rows[0]} has {quoted(cell)}" + f" (and {len(rows) - 1:,} more)" * (len(rows) > 1)
    as_levels = "put the column in factor() if it holds categories."
    if mixed and not re.fullmatch(r"-?99+", cell):
        usual, others = _first(values, values.filled & ~strays)
        return StrayCell(
            f"Column {quoted(name)} mixes {mixed}: row {others[0]} has {quoted(usual)}, but "
            f"{found}. Write them all one way, give --replace for each, or {as_levels}",
            [{"replace": {cell: None}}],
        )
    valued = f"give {typed_option('--replace', f'{cell}=VALUE')} if it stands for a value"
    advice, ways = ["Correct the cell", valued], list[Way]([{"replace": {cell: None}}])
    if re.match(LIMIT, cell):
        advice = [f"That is a limit, and leaving such rows out would bias the answer. So {valued}"]
    else:
        if kind == "dates" or not re.search("[1-8]", cell):  # 5+ may be the largest of all
            advice.insert(1, f"give {typed_option('--missing', cell)} if it stands for none")
            ways.insert(0, {"missing": [cell]})
        if skip := skip_if_no_data(table, rows):
            advice.append(f"give {skip} if such rows are no data")
            ways.append(skip_way(rows))
    return StrayCell(
        f"Column {quoted(name)} holds {kind}, but {found}. {', '.join(advice)}, or {as_levels}",
        ways,
    )
