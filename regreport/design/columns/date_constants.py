"""Numbers that meet a column of dates in a formula."""

from dataclasses import replace

import numpy as np

from ...core.column import date_text
from ...core.errors import InputError, quoted
from ...data.cells.dates import from_digits
from ...data.dataset import Dataset
from ...formula.calendar import PARTS
from ...formula.nodes import COMPARISONS, Node
from .duration_units import refuse_unclear_units

_DIGIT_STEPS = {
    "/": (1, 100, 1e4, 1e6),
    "%/%": (1, 100, 1e4, 1e6),
    "%%": (100, 1e4),
    "*": (0.01, 1e-4),
}


def with_date_constants(node: Node, data: Dataset) -> Node:
    refuse_unclear_units(node, data)
    return _with_dates(node, data)


def _with_dates(node: Node, data: Dataset) -> Node:
    """Reads the number in day > 20240131 as a date, and refuses other uses of a date's digits."""
    if _compares(node) and any(_is_date(part.bare, data) for part in node.parts):
        numbers = (n for part in node.parts for n in (part.parts if part.is_call("c") else [part]))
        node = node.with_nodes({number: _as_date(number) for number in numbers})
        constants = [n for part in node.parts if not part.names for n in part.walk()]
        if any(n.kind == "number" and 1800 <= float(n.text) <= 2200 for n in constants):
            raise InputError(
                f"{node} compares a date with a count of days. Write a day in quotation marks, as "
                "in day >= '2024-01-31', or write year(day) >= 2024."
            )
    node = replace(node, parts=tuple(_with_dates(part, data) for part in node.parts))
    if node.tags == ("~",) or not (dates := _dates_within(node, data)):
        return node
    operands = [part.bare for part in node.parts] + [
        n for p in node.parts if not p.names for n in p.walk()
    ]
    is_digits = any(n.kind == "number" and _has_date_size(float(n.text)) for n in operands)
    if node.kind == "chain" and data.reading(dates[0]).is_from_digits:
        pairs = ((sign, part.bare) for sign, part in zip(node.tags, node.parts[1:], strict=True))
        is_digits |= any(
            n.kind == "number" and float(n.text) in _DIGIT_STEPS.get(sign, ()) for sign, n in pairs
        )
    if is_digits:
        name = Node("name", dates[0])
        raise InputError(
            f"{quoted(dates[0])} holds dates, and {node} only makes sense on their digits. Write "
            f"year({name}) or month({name}) for a part of a date, and a day as "
            "as.Date('2024-01-31')."
        )
    return node


def _compares(node: Node) -> bool:
    return node.kind == "chain" and node.tags[0] in (*COMPARISONS, "%in%")


def _is_date(node: Node, data: Dataset) -> bool:
    if node.is_call("as.Date"):
        return True
    return node.kind == "name" and node.text != "." and data.holds_dates(node.text)


def _dates_within(node: Node, data: Dataset) -> list[str]:
    """The columns of dates whose values reach the node, and not just a test or a part of them."""
    found = [node.text] if node.kind == "name" and _is_date(node, data) else []
    for part in node.parts:
        if not (part.is_call(*PARTS) or _compares(part)):
            found += _dates_within(part, data)
    return found


def _has_date_size(number: float) -> bool:
    """Whether it looks like 20240131, which as a count of days would lie centuries ahead."""
    return from_digits(np.array([number])) is not None


def _as_date(node: Node) -> Node:
    found = node.kind == "number" and from_digits(np.array([float(node.text)]))
    if not found or np.isnan(found[2][0]):
        return node
    return Node("call", "as.Date", (Node("text", date_text(found[2][0])),), ("",))
