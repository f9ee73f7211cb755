"""The things that a client can ask about: usually a column, however many terms it enters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..column import Column
from ..formula.evaluator import Evaluator, is_stepwise
from ..formula.functions import CATEGORICAL, LOGARITHMS
from ..formula.nodes import Node
from ..model.design import Design


@dataclass(frozen=True)
class Driver:
    node: Node  # a column's name, or a whole variable such as I(age > 65)
    column: Column  # on the rows used; a factor has its reference level first
    terms: tuple[int, ...]

    @property
    def name(self) -> str:
        node = self.node.parts[0] if self.node.is_call(*CATEGORICAL) else self.node
        return node.text if node.kind == "name" else str(node)

    def setting(self, values: Array | float) -> dict[Node, Column]:
        return {self.node: self.column.with_values(np.atleast_1d(np.asarray(values, float)))}


def scenario(
    design: Design,
    setting: Mapping[Node, Column],
    held: Mapping[Node, Column] | None = None,
    smooth: bool = False,
) -> Evaluator:
    """The rows as they are, but for the settings. With `smooth`, the first causes no jump."""
    steps_from = design.evaluator(fixed=held or {}) if smooth else None
    return design.evaluator(fixed={**(held or {}), **setting}, steps_from=steps_from)


def moderators(driver: Driver, drivers: list[Driver]) -> list[Driver]:
    """Those that share a term with the driver."""
    return [other for other in drivers if other is not driver and {*other.terms} & {*driver.terms}]


def is_straight(design: Design, driver: Driver) -> bool:
    """Whether a number enters only as itself, though perhaps in interactions."""
    uses = (v.bare for v in design.formula.variables if driver.node in v.walk())
    return all((v.parts[0] if v.is_call("scale", "center") else v) == driver.node for v in uses)


def is_logged(design: Design, driver: Driver) -> bool:
    nodes = [node for variable in design.formula.variables for node in variable.walk()]
    inside = sum(node.is_call(*LOGARITHMS) and node.parts[0] == driver.node for node in nodes)
    return inside == nodes.count(driver.node)


def find_drivers(design: Design) -> list[Driver]:
    """In order of first appearance in the formula."""
    formula, evaluate = design.formula, design.evaluator()
    nodes: dict[Node, None] = {}
    for variable in formula.variables:
        nodes.update(dict.fromkeys(_driving(design, variable)))
    drivers = []
    for node in nodes:
        column = evaluate(node)
        if column.is_categorical or _is_also_a_factor(design, node):
            factor = column if column.is_categorical else column.as_factor()
            column = factor.with_levels(factor.present_levels())
        inside = {variable for variable in formula.variables if node in variable.walk()}
        terms = tuple(index for index, term in enumerate(formula.terms) if inside & set(term))
        if column.kind != "basis" and not column.missing.any() and np.ptp(column.values) > 0:
            drivers.append(Driver(node, column, terms))
    return drivers


def _is_also_a_factor(design: Design, node: Node) -> bool:
    uses = [variable for variable in design.formula.variables if node in variable.walk()]
    return len(uses) > 1 and any(v.is_call(*CATEGORICAL) and v.parts[0] == node for v in uses)


def _driving(design: Design, variable: Node) -> Iterator[Node]:
    smooth = [node for node in _smooth_names(variable) if _is_number(design, node)]
    if len(variable.names) == 1 and not smooth and variable.kind != "name":
        column = Node("name", variable.names[0])
        is_shared = sum(column in other.walk() for other in design.formula.variables) > 1
        # A factor that enters twice can only change in both places at once.
        is_factor = design.columns[column.text].is_categorical or _is_also_a_factor(design, column)
        yield column if is_shared and is_factor else variable
    elif smooth or variable.kind == "name":
        names = (Node("name", name) for name in variable.names)
        yield from (n for n in names if n in smooth or design.columns[n.text].is_categorical)
    else:
        yield variable


def _is_number(design: Design, node: Node) -> bool:
    column = design.columns[node.text]
    return not column.is_categorical and not column.missing.any()


def _smooth_names(node: Node) -> Iterator[Node]:
    if node.kind == "name":
        yield node
    elif not is_stepwise(node):
        branches = node.parts[1:] if node.is_call("ifelse", "where") else node.parts
        for part in branches:
            yield from _smooth_names(part)
