"""One function call in a formula: its arguments matched to parameters and checked."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array
from ..column import Column, number_text, tidy
from ..errors import InputError
from .nodes import Node
from .operators import numeric

LONGEST_RANGE = 500
Learned = TypeVar("Learned")
Evaluate = Callable[[Node], Column]


def literals(node: Node, evaluate: Evaluate) -> list[Any]:
    """The numbers or texts of c(...) or 1:4, or of a single constant."""
    values: list[Any] = []
    for part in _elements(node, evaluate):
        column = evaluate(part)
        if column.values.size != 1 or column.missing.any():
            raise InputError(f"{part} must be a single number or a quoted level.")
        value = column.values.item()
        values.append(column.levels[int(value)] if column.kind == "factor" else value)
    return values


def _elements(node: Node, evaluate: Evaluate) -> list[Node]:
    if node.is_call("c"):
        return [element for part in node.parts for element in _elements(part, evaluate)]
    if node.is_call("quantile") and len(node.parts) > 1 and node.tags[1] in ("", "probs"):
        column, shares, *rest = node.parts
        return [replace(node, parts=(column, one, *rest)) for one in _elements(shares, evaluate)]
    if node.kind == "chain" and node.tags == (":",):
        ends = [value for part in node.parts for value in literals(part, evaluate)]
        is_range = len(ends) == 2 and not any(isinstance(end, str) for end in ends)
        if not is_range or not 0 <= ends[1] - ends[0] < LONGEST_RANGE:
            raise InputError(f"{node} must count upwards, through at most {LONGEST_RANGE} numbers.")
        return [Node("number", number_text(value)) for value in np.arange(ends[0], ends[1] + 1e-9)]
    return [node]


class Call:
    def __init__(
        self, node: Node, parameters: str, evaluate: Evaluate, learned: dict[Node, Any] | None
    ) -> None:
        self.node, self.evaluate, self.learned = node, evaluate, learned
        names = parameters.split()
        pairs = list(zip(node.tags, node.parts, strict=True))
        self.arguments = {keyword: part for keyword, part in pairs if keyword}
        free = [name for name in names if name not in self.arguments]
        positional = [part for keyword, part in pairs if not keyword]
        self.arguments.update(zip(free, positional, strict=False))
        if len(self.arguments) < len(pairs) or not set(self.arguments) <= set(names):
            raise self.refusal(f"{node.text} takes only {', '.join(names)}")

    def refusal(self, reason: str) -> InputError:
        return InputError(f"In {self.node}, {reason}.")

    def given(self, name: str) -> bool:
        return name in self.arguments

    def column(self, name: str = "x") -> Column:
        if not self.given(name):
            raise self.refusal(f"the argument {name} is missing")
        return self.evaluate(self.arguments[name])

    def numbers(self, name: str = "x") -> Array:
        return numeric(self.column(name), self.node)

    def constants(self, name: str) -> list[float]:
        values = literals(self.arguments[name], self.evaluate) if self.given(name) else []
        if any(isinstance(value, str) for value in values):
            raise self.refusal(f"{name} must be numeric")
        return values

    def constant(self, name: str, default: float) -> float:
        values = self.constants(name) or [default]
        if len(values) != 1 or not np.isfinite(values[0]):
            raise self.refusal(f"{name} must be one number")
        return values[0]

    def whole(self, name: str, default: int, lowest: int, highest: int) -> int:
        value = self.constant(name, default)
        if value != int(value) or not lowest <= value <= highest:
            raise self.refusal(f"{name} must be a whole number from {lowest} to {highest}")
        return int(value)

    def levels(self, node: Node) -> tuple[str, ...]:
        values = literals(node, self.evaluate)
        return tuple(tidy(v) if isinstance(v, str) else number_text(v) for v in values)

    def observed(self, name: str = "x") -> Array:
        """Every finite value of the column, whether or not its row is complete."""
        values = np.ravel(self.numbers(name))
        values = values[np.isfinite(values)]
        if len(np.unique(values[:1000])) < 2 and len(np.unique(values)) < 2:
            raise self.refusal("the values never vary")
        return values

    def learn(self, compute: Callable[[], Learned]) -> Learned:
        """A constant taken from the data once, and kept for effects and predictions."""
        if self.learned is None:
            return compute()
        if self.node not in self.learned:
            self.learned[self.node] = compute()
        return self.learned[self.node]
