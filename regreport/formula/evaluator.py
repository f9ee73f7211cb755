"""Evaluates a syntax tree over columns. Only the listed functions exist, so no code can run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.column import Column, logical
from ..core.errors import InputError, nearest, quoted
from . import operators
from .call import Call, literals
from .functions import CATEGORICAL, FUNCTIONS, INSTEAD, STEPWISE
from .nodes import COMPARISONS, Node

_CONSTANTS = {"TRUE": 1.0, "FALSE": 0.0, "NA": np.nan}


def is_stepwise(node: Node) -> bool:
    """Whether the value moves in jumps, and so has no slope."""
    jumps = node.kind == "chain" and node.tags[0] in (*COMPARISONS, "&", "|", "%in%", "%/%", "%%")
    return jumps or node.is_call(*STEPWISE) or (node.kind == "prefix" and node.text == "!")


@dataclass(frozen=True)
class Evaluator:
    column: Callable[[str], Column]
    # Constants that functions took from the data (a mean, knots). None: take them afresh.
    learned: dict[Node, Any] | None = None
    categories: Callable[[str], Column] | None = None
    fixed: Mapping[Node, Column] = field(default_factory=dict)
    computed: Mapping[Node, Node] = field(default_factory=dict)  # columns to work out afresh
    steps_from: "Evaluator | None" = None  # holds jumps still while a slope is measured

    def __call__(self, node: Node) -> Column:
        if node in self.fixed:
            return self.fixed[node]
        if node in self.computed:
            return self(self.computed[node])
        if self.steps_from and is_stepwise(node):
            return self.steps_from(node)
        with np.errstate(all="ignore"):
            return self._value(node)

    def _value(self, node: Node) -> Column:
        match node.kind:
            case "name":
                return self.column(node.text)
            case "number":
                return operators.constant(float(node.text))
            case "text":
                return operators.constant(node.text)
            case "constant":
                return logical(np.array(_CONSTANTS[node.text]))
            case "group":
                return self(node.parts[0])
            case "prefix":
                values = operators.numeric(self(node.parts[0]), node)
                if node.text == "!":
                    return logical(np.where(np.isnan(values), np.nan, values == 0))
                return Column("number", -values if node.text == "-" else values)
            case "chain":
                return self._chain(node)
        return self._call(node)

    def _chain(self, node: Node) -> Column:
        if node.tags[0] in COMPARISONS and node.tags[1:]:
            raise InputError(f"{node} chains comparisons. Join them with &, as in 1 < x & x < 5.")
        result = self(node.parts[0])
        for sign, part in zip(node.tags, node.parts[1:], strict=True):
            if sign == "%in%":
                choices = map(operators.constant, literals(part, self))
                hits = [operators.apply("==", result, one, node).values == 1 for one in choices]
                result = logical(np.any(hits, axis=0))
            else:
                result = operators.apply(sign, result, self(part), node)
        return result

    def _call(self, node: Node) -> Column:
        if node.text not in FUNCTIONS:
            advice = INSTEAD.get(node.text) or (
                f"{nearest(node.text, FUNCTIONS)} Anything else can be computed as a column of "
                "the data."
            )
            raise InputError(
                f"{quoted(node.text)} is not a function that a formula can use. {advice}"
            )
        function, parameters = FUNCTIONS[node.text]
        reads_names = node.text in CATEGORICAL and node.parts[0].kind == "name"

        def evaluate(part: Node) -> Column:
            if self.categories and reads_names and part is node.parts[0]:
                return self.categories(part.text)
            return self(part)

        return function(Call(node, parameters, evaluate, self.learned))
