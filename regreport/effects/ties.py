"""Finds predictors that are functions of other predictors, and so can never move alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, evenly_spread, ratio
from ..core.column import Column
from ..design.design import Design
from ..formula.nodes import Node, Shifted
from ..formula.syntax import parse

POWERS = (2, 3, 4)
ROUNDED = 1e-3  # of a column's spread: what saving it with few decimals leaves
HALVINGS = 60  # enough to reach the precision of a double


@dataclass(frozen=True)
class Cutoffs:
    """Where a variable changes its value as the number `along` grows."""

    along: Node
    column: Column
    changes: tuple[tuple[float, float, float], ...]  # the value before and after, and where

    def between(self, one: float, other: float) -> float:
        return min(self.changes, key=lambda change: abs(change[0] + change[1] - one - other))[2]


@dataclass(frozen=True)
class Nesting:
    """Each level of the inner factor occurs with one value of the outer variable."""

    outer: Node
    inner: Node
    columns: Mapping[Node, Column]
    outer_value: Array  # for each inner level

    def setting(self, level: int) -> dict[Node, Column]:
        values = {self.inner: level, self.outer: self.outer_value[level]}
        return {n: self.columns[n].with_values(np.array([float(v)])) for n, v in values.items()}


def computed_columns(design: Design, variables: list[Node]) -> dict[Node, Node]:
    """Those of the variables' columns that move with another, as expressions of it."""
    names = list(dict.fromkeys(name for v in variables for name in v.names))
    lags = _lasting_lags([name for name in names if name not in design.earlier_responses])
    return _powers(design, [name for name in names if Node("name", name) not in lags]) | lags


def _lasting_lags(names: list[str]) -> dict[Node, Node]:
    """A change that lasts reaches every lag. Without the present value, the latest lag leads."""
    lags = [name for name in names if isinstance(name, Shifted) and name.is_lag]
    found = {}
    for lag in lags:
        latest = min((one for one in lags if one.source == lag.source), key=lambda x: x.periods)
        if {*lag.source.names} <= {*names}:
            found[Node("name", lag)] = lag.source
        elif latest != lag:
            found[Node("name", lag)] = Node("name", latest)
    return found


def _powers(design: Design, names: list[str]) -> dict[Node, Node]:
    """Columns of the file that hold a power or the logarithm of another."""
    numbers = [name for name in names if design.columns[name].kind == "number"]
    if len(numbers) < 2:
        return {}
    rows = evenly_spread(len(design.y), max(20_000 // len(numbers), 50))
    sample = np.array([design.columns[name].values[rows] for name in numbers])
    with np.errstate(all="ignore"):
        shapes = {f"x^{power}": sample**power for power in POWERS} | {"log(x)": np.log(sample)}
        # A column with two values is a multiple of its own square.
        is_varied = np.array([len(np.unique(values)) > 2 for values in sample])
        found: dict[Node, Node] = {}
        for text, shaped in shapes.items():
            factors = ratio(products := sample @ shaped.T, np.sum(shaped**2, axis=1))
            misfit = np.sum(sample**2, axis=1)[:, None] - factors * products
            allowed = len(rows) * (ROUNDED * sample.std(axis=1)[:, None]) ** 2
            for made, base in zip(*np.nonzero((misfit < allowed) & is_varied), strict=True):
                column, source = Node("name", numbers[made]), Node("name", numbers[base])
                if made != base and source not in found:
                    expression = parse(f"{factors[made, base]:.17g} * {text}")
                    found.setdefault(column, expression.with_nodes({Node("name", "x"): source}))
    return {column: made for column, made in found.items() if _is_original(made, found)}


def _is_original(expression: Node, computed: Mapping[Node, Node]) -> bool:
    return Node("name", expression.names[0]) not in computed


def find_cutoffs(design: Design, node: Node, values: Array, along: Node) -> Cutoffs | None:
    """None unless each value of `node` holds on one unbroken stretch of `along`."""
    column = design.evaluator()(along)
    order = np.argsort(column.values, kind="stable")
    x, values = column.values[order], values[order]
    ends = np.flatnonzero(np.diff(values))
    if len(ends) >= len(np.unique(values)) or (x[ends] == x[ends + 1]).any():
        return None
    low, high = x[ends], x[ends + 1]
    if node.names == along.names and along.kind == "name":
        high = _first_beyond(design, node, along, low, high)
    elif (high - low).max() > max(np.ptp(x) / 8, np.median(np.diff(np.unique(x)))):
        return None  # groups that merely lie apart
    changes = zip(values[ends].tolist(), values[ends + 1].tolist(), high.tolist(), strict=True)
    return Cutoffs(along, column, tuple(changes))


def _first_beyond(design: Design, node: Node, along: Node, low: Array, high: Array) -> Array:
    """The formula says where the cut-off is, which may be between two rows."""

    def value_at(x: Array) -> Array:
        return design.evaluator({along.text: design.columns[along.text].with_values(x)})(
            node
        ).values

    before, gap = value_at(low), high - low
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        is_before = value_at(middle) == before
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    return np.where(np.abs(high) < 1e-12 * gap, 0, high)


def find_nesting(outer: Node, inner: Node, columns: Mapping[Node, Column]) -> Nesting | None:
    codes, values = columns[inner].codes, columns[outer].values
    outer_value = np.zeros(len(columns[inner].levels))
    outer_value[codes] = values
    is_nested = (outer_value[codes] == values).all()
    if not is_nested or len(np.unique(outer_value)) == len(outer_value):
        return None
    return Nesting(outer, inner, {node: columns[node] for node in (outer, inner)}, outer_value)
