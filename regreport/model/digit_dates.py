"""Dates written as 20240131: a column and the constants that meet it must be read alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..column import Column, date_text
from ..errors import InputError, quoted
from ..formula.functions import CATEGORICAL
from ..formula.nodes import COMPARISONS, Node
from ..inputs.cells.compact_dates import from_digits, has_date_size
from ..inputs.dataset import Dataset

_DIVISIONS = {"/", "%/%", "%%"}
_PASS_ON = (
    "ifelse", "where", "pmin", "pmax", "minimum", "maximum", "min", "max", "mean", "median",
    "as.numeric", "as.integer", "as.Date", "floor", "ceiling", "round",
)  # fmt: skip
_TESTS = {*COMPARISONS, "%in%"}


def taken_as_numbers(
    expressions: Sequence[Node], data: Dataset, also: Sequence[str] = ()
) -> set[str]:
    """Someone who writes day %/% 100 or month < 202313 means the digits, and not a trend too."""
    names, trends = set(also), {name for node in expressions for name in _carried(node)}
    for node in (part for expression in expressions for part in expression.walk()):
        meeting, constants = _meeting(node), [part.bare for part in _constants(node)]
        is_scaled = "*" in node.tags and any(part.bare.kind == "number" for part in node.parts)
        is_no_date = any(has_date_size(float(c.text)) and not _as_date(c) for c in constants)
        if is_no_date and any(data.column(name).kind == "date" for name in meeting):
            raise InputError(f'In {node}, a number is no date. Write dates as "2024-01-31".')
        if _DIVISIONS & set(node.tags) or is_scaled or is_no_date or _tests_against_a_sum(node):
            names.update(meeting)
        elif _needs_days(node):
            trends.update(meeting)
    for name in (names - set(also)) & trends:
        if from_digits(data.column(name)):
            raise InputError(
                f"{quoted(name)} holds dates written as numbers, and the formula uses it both as "
                "a date and as a number. Compare it only with real dates, and give the year or "
                "the month its own column."
            )
    return names


def _tests_against_a_sum(node: Node) -> bool:
    """As in month %in% 202301:202306, or month > 100 * 2023."""
    computed = (part for part in node.parts if part.bare.kind == "chain" and not part.names)
    return bool(_TESTS & set(node.tags)) and any(
        all(item.kind != "text" for item in part.walk()) for part in computed
    )


def _needs_days(node: Node) -> bool:
    """Digits are in the same order as days, which is enough for a test or a cut."""
    if _TESTS & set(node.tags):
        return any(part.kind == "text" or part.is_call("as.Date") for part in node.parts)
    return not (_carried(node) or node.is_call("cut", "is.na"))


def with_date_constants(node: Node, data: Dataset, as_numbers: set[str]) -> Node:
    """In day > 20240131, the number becomes the date that it stands for."""
    dates = {part: date for part in _constants(node) if (date := _as_date(part))}
    if not dates or not any(_holds_dates(name, data, as_numbers) for name in _meeting(node)):
        dates = {}

    def rewritten(part: Node) -> Node:
        if part.is_call("c"):
            return replace(part, parts=tuple(dates.get(item, item) for item in part.parts))
        return dates.get(part) or with_date_constants(part, data, as_numbers)

    return replace(node, parts=tuple(map(rewritten, node.parts)))


def _holds_dates(name: str, data: Dataset, as_numbers: set[str]) -> bool:
    column = data.column(name)
    return column.kind == "date" or (name not in as_numbers and from_digits(column) is not None)


def _carried(node: Node) -> set[str]:
    """The columns whose own values the expression hands on."""
    node = node.bare
    if node.kind == "name":
        return {node.text} - {"."}
    return _meeting(node) if node.is_call(*_PASS_ON) or _is_shift(node) else set()


def _is_shift(node: Node) -> bool:
    """day + 7 is a date again, and day - 20240101 is not."""
    steps = [float(constant.bare.text) for constant in _constants(node)]
    is_sum = node.kind == "chain" and set(node.tags) <= {"+", "-"}
    return is_sum and len(steps) == len(node.parts) - 1 and not any(map(has_date_size, steps))


def _meeting(node: Node) -> set[str]:
    """The columns that are this operator's or function's operands."""
    return set() if node.is_call(*CATEGORICAL) else set().union(*map(_carried, node.parts))


def _constants(node: Node) -> Iterator[Node]:
    for part in node.parts:
        items = part.parts if part.is_call("c") else (part,)
        yield from (item for item in items if item.bare.kind == "number")


def _as_date(constant: Node) -> Node | None:
    day = from_digits(Column("number", np.array([float(constant.bare.text)])), expected=True)
    if day is None:
        return None
    return Node("call", "as.Date", (Node("text", date_text(day.values[0])),), ("",))
