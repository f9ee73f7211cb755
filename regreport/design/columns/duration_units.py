"""A duration's unit follows its size, so it must be given where it meets another amount."""

from collections.abc import Iterator
from contextlib import suppress

from ...core.errors import InputError, quoted
from ...core.shells import typed_option
from ...data.cells.stray_cells import StrayCell
from ...data.dataset import Dataset
from ...formula.nodes import COMPARISONS, Node


def refuse_unclear_units(tree: Node, data: Dataset) -> None:
    for node in _computed(tree, is_terms=False):
        has_number = _has_number(node)
        units = dict(_units_of_time(node, data)) if has_number or node.names[1:] else {}
        if not (durations := [name for name in units if not data.holds_dates(name)]):
            continue
        given = set(map(data.resolve, data.options.units))
        unclear = [name for name in durations if name not in given]
        differ = len({*units.values()}) > 1
        is_sum = node.kind == "chain" and {*node.tags} <= {"+", "-", *COMPARISONS}
        if is_sum and differ and not any(map(_has_number, node.walk())):
            unclear = durations  # no factor converts them, so even given units must agree
        if unclear and (has_number or differ or (is_sum and len(units) < len(node.names))):
            unit = next((units[name] for name in units if name not in unclear), units[unclear[0]])
            options = " ".join(typed_option("--unit", f"{name}={unit}") for name in unclear)
            raise InputError(
                f"{quoted(unclear[0])} holds durations, and {node} needs all its amounts in one "
                f"known unit. Give {options}, or another of seconds, minutes, hours and days."
            )


def _computed(node: Node, is_terms: bool) -> Iterator[Node]:
    """The parts that are arithmetic, the innermost first. Signs between terms are not."""
    is_formula, is_terms = node.tags == ("~",), is_terms and node.kind != "call"
    for at, part in enumerate(node.parts):
        yield from _computed(part, is_terms or (is_formula and at > 0))
    if node.parts and not (is_terms or is_formula or {*node.tags} & {*"&|"}):
        yield node


def _has_number(node: Node) -> bool:
    """Whether it has an amount in the column's unit, which 0, a power and a degree are not."""
    if node.is_call("log1p", "exp", "round", "floor", "ceiling"):
        return True
    if node.is_call("offset"):
        return not node.parts[0].bare.is_call("log")
    is_arithmetic = node.kind == "chain" and "^" not in node.tags
    has_knots = {"knots", "Boundary.knots"} & {*node.tags}
    if not (is_arithmetic or has_knots or node.is_call("cut", "pmin", "pmax", "ifelse")):
        return False
    constants = (one for part in node.parts if not part.names for one in part.walk())
    return any(one.kind == "number" and float(one.text) for one in constants)


def _units_of_time(node: Node, data: Dataset) -> Iterator[tuple[str, str]]:
    for name in (name for name in node.names if name != "."):
        with suppress(StrayCell):  # whoever needs the column is told
            reading = data.reading(name)
            if reading.column.kind == "date":
                yield name, "days"
            elif reading.duration and reading.unit:
                yield name, reading.unit
