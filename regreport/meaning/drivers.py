"""The things that a client can ask about: usually a column, however many terms it enters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..column import Column
from ..formula.evaluator import Evaluator, is_stepwise
from ..formula.functions import CATEGORICAL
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


def scenario(design: Design, settings: dict[Node, Column], smooth: bool = False) -> Evaluator:
    """The rows as they are, except for the settings. `smooth` holds every jump still."""
    return design.evaluator(fixed=settings, steps_from=design.evaluator() if smooth else None)


def find_drivers(design: Design) -> list[Driver]:
    """In order of first appearance in the formula."""
    formula, evaluate = design.formula, design.evaluator()
    nodes: dict[Node, None] = {}
    for variable in formula.variables:
        nodes.update(dict.fromkeys(_driving(design, variable)))
    drivers = []
    for node in nodes:
        column = evaluate(node)
        if column.is_categorical:
            column = column.with_levels(column.present_levels())
        inside = {variable for variable in formula.variables if node in variable.walk()}
        terms = tuple(index for index, term in enumerate(formula.terms) if inside & set(term))
        if column.kind != "basis" and not column.missing.any() and np.ptp(column.values) > 0:
            drivers.append(Driver(node, column, terms))
    return drivers


def _driving(design: Design, variable: Node) -> Iterator[Node]:
    smooth = [node for node in _smooth_names(variable) if _is_number(design, node)]
    if len(variable.names) == 1 and not smooth and variable.kind != "name":
        column = Node("name", variable.names[0])
        is_shared = sum(column in other.walk() for other in design.formula.variables) > 1
        # A factor that enters twice can only change in both places at once.
        yield column if is_shared and design.columns[column.text].is_categorical else variable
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
        for part in node.parts[node.is_call("ifelse", "where") :]:
            yield from _smooth_names(part)
