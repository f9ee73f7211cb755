"""One function call in a formula: its arguments matched to parameters and checked."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..core.arrays import Array
from ..core.column import Column, number_text, tidy
from ..core.errors import InputError
from .nodes import Node
from .operators import numeric

LONGEST_RANGE = 500
Learned = TypeVar("Learned")
Evaluate = Callable[[Node], Column]


def literals(node: Node, evaluate: Evaluate) -> list[Any]:
    """The numbers or texts of c(...), 1:4 or seq(...), or of a single constant."""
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
    if node.is_call("quantile"):
        given = Call(node, "x probs na.rm", evaluate, None).arguments
        shares = (
            _elements(given["probs"], evaluate) if "probs" in given else _steps(node, 0, 1, 0.25)
        )
        return [Node("call", "quantile", (given["x"], share), ("", "")) for share in shares]
    if node.kind == "chain" and node.tags == (":",):
        ends = [value for part in node.parts for value in literals(part, evaluate)]
        if len(ends) != 2 or any(isinstance(end, str) for end in ends):
            raise InputError(f"{node} must count from one number to another.")
        return _steps(node, ends[0], ends[1], 1 if ends[1] >= ends[0] else -1)
    if node.is_call("seq"):
        call = Call(node, "from to by", evaluate, None)
        start, end = call.constant("from", 1), call.constant("to", 1)
        if len(node.parts) == 1 and not node.tags[0]:  # seq(3) counts up to 3
            start, end = 1, start
        return _steps(node, start, end, call.constant("by", 1 if end >= start else -1))
    return [node]


def _steps(node: Node, start: float, end: float, step: float) -> list[Node]:
    if not step or not 0 <= (count := (end - start) / step + 1e-9) < LONGEST_RANGE:
        raise InputError(
            f"{node} must count from one number to another, in at most {LONGEST_RANGE} steps."
        )
    return [Node("number", number_text(start + step * place)) for place in range(int(count) + 1)]


class Call:
    def __init__(
        self, node: Node, parameters: str, evaluate: Evaluate, learned: dict[Node, Any] | None
    ) -> None:
        self.node, self.evaluate, self.learned = node, evaluate, learned
        names = parameters.split()
        pairs = list(zip(node.tags, node.parts, strict=True))
        self.arguments = {keyword: part for keyword, part in pairs if keyword}
        positional = [part for keyword, part in pairs if not keyword]
        # As in R, ... takes every argument without a name.
        self.several = positional if "..." in names else []
        free = [name for name in names if name not in self.arguments and "..." not in names]
        self.arguments.update(zip(free, positional, strict=False))
        if len(self.arguments) + len(self.several) < len(pairs) or {*self.arguments} - {*names}:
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
