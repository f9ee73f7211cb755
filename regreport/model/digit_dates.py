"""Dates written as 20240131, in a column or in the formula."""

from dataclasses import replace

import numpy as np

from ..column import Column, date_text
from ..errors import InputError, quoted
from ..formula.nodes import Node
from ..inputs.cells.compact_dates import from_digits
from ..inputs.dataset import Dataset

_DIVISIONS = {"/", "%/%", "%%"}


def with_date_constants(node: Node, data: Dataset, scope: tuple[str, ...] = ()) -> Node:
    """In day > 20240131, the number becomes the date that it stands for."""
    if node.kind == "number" and (
        day := from_digits(Column("number", np.array([float(node.text)])), expected=True)
    ):
        columns = [data.column(name) for name in scope if name != "."]
        if any(column.kind == "date" or from_digits(column) for column in columns):
            return Node("call", "as.Date", (Node("text", date_text(day.values[0])),), ("",))
    scope = tuple(node.names) or scope
    return replace(node, parts=tuple(with_date_constants(part, data, scope) for part in node.parts))


def taken_as_numbers(variables: tuple[Node, ...], data: Dataset) -> set[str]:
    """Someone who writes day %/% 100 means the digits, and cannot mean a trend in them too."""
    parts = (part for variable in variables for part in variable.walk() if part.kind == "chain")
    divided = {name for part in parts if _DIVISIONS & set(part.tags) for name in part.names}
    for name in divided:
        if Node("name", name) in variables and from_digits(data.column(name)):
            raise InputError(
                f"{quoted(name)} holds dates written as numbers, and the formula uses it both as a "
                "date and as a number. Give the year or the month its own column."
            )
    return divided
