"""Turns terms into the columns of a design matrix, with R's treatment contrasts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError, quoted
from ..formula.evaluator import Evaluator
from ..formula.naming import Naming
from ..formula.nodes import Node
from ..formula.operators import numeric
from ..formula.terms import Formula, Term
from ..results.estimands import Coefficient

MOST_COEFFICIENTS = 2000
MOST_CELLS = 400_000_000  # 3.2 GB for each copy of the design
INTERCEPT = "(Intercept)"
Values = Callable[[Node], Column]


@dataclass(frozen=True)
class Part:
    """One variable within one term."""

    variable: Node
    categorical: bool
    levels: tuple[str, ...] = ()  # every level of a factor, or the columns of a basis
    skipped: int = 0  # 1 where the first level is the reference

    @property
    def suffixes(self) -> tuple[str, ...]:
        return self.levels[self.skipped :] or ("",)

    @property
    def as_number(self) -> Node:
        """An expression for its last column."""
        if not self.categorical or self.suffixes == ("TRUE",):
            return self.variable
        sides = (self.variable, Node("text", self.levels[-1]))
        return Node("group", parts=(Node("chain", parts=sides, tags=("==",)),))

    def block(self, column: Column) -> Array:
        if not self.categorical:
            is_coded = column.kind == "factor"  # a number that an effect treats as levels
            return np.atleast_2d(numeric(column, self.variable) if is_coded else column.values)
        coded = column.as_factor().with_levels(self.levels).values
        if (unseen := np.atleast_1d(np.isnan(coded) & ~column.missing)).any():
            level = column.show(np.atleast_1d(column.values)[unseen.argmax()])
            raise InputError(
                f"{self.variable} has the level {quoted(level)}, which the fitted rows do not, so "
                "nothing can be predicted for it."
            )
        return np.arange(self.skipped, len(self.levels))[:, None] == coded


@dataclass(frozen=True)
class Encoder:
    intercept: bool
    terms: tuple[tuple[Part, ...], ...]

    @classmethod
    def of(cls, formula: Formula, values: Mapping[Node, Column], rows: int) -> "Encoder":
        levels = {
            variable: column.present_levels() if column.is_categorical else column.levels
            for variable, column in values.items()
        }
        earlier: list[frozenset[Node]] = []
        spans_constant = formula.has_constant
        terms = []
        for term in formula.terms:
            parts = []
            for variable in term:
                categorical = values[variable].is_categorical
                contrasted = categorical and _has_margin(term, variable, earlier)
                if categorical and not spans_constant:
                    contrasted, spans_constant = False, True
                parts.append(Part(variable, categorical, levels[variable], int(contrasted)))
            terms.append(tuple(parts))
            earlier.append(frozenset(term))
        encoder = cls(formula.intercept, tuple(terms))
        encoder.refuse_if_too_large(rows)
        return encoder

    @cached_property
    def _ends(self) -> Array:
        return np.cumsum([self.intercept, *self.widths])

    @cached_property
    def widths(self) -> list[int]:
        return [prod(len(part.suffixes) for part in parts) for parts in self.terms]

    @property
    def width(self) -> int:
        return self.intercept + sum(self.widths)

    def refuse_if_too_large(self, rows: int) -> None:
        if self.width > MOST_COEFFICIENTS or self.width * rows > MOST_CELLS:
            width, parts = max(zip(self.widths, self.terms, strict=True), key=lambda pair: pair[0])
            name = ":".join(str(part.variable) for part in parts)
            raise InputError(
                f"The model has {self.width:,} coefficients on {rows:,} rows; the limits are "
                f"{MOST_COEFFICIENTS:,} coefficients and {MOST_CELLS:,} cells. The widest term, "
                f"{name}, has {width:,}. If it names groups, absorb it: y ~ x | GROUP."
            )

    def coefficients(self, naming: Naming) -> Iterator[Coefficient]:
        if self.intercept:
            yield Coefficient(INTERCEPT, "Intercept", -1)
        for index, parts in enumerate(self.terms):
            # The first variable's levels vary fastest.
            for reverse in product(*(part.suffixes for part in reversed(parts))):
                pairs = list(zip(parts, reverse[::-1], strict=True))
                name = ":".join(f"{part.variable}{suffix}" for part, suffix in pairs)
                label = " × ".join(_label(part, suffix, naming) for part, suffix in pairs)
                yield Coefficient(name, label, index, reverse[::-1])

    def product(self, term: int) -> Node:
        """A term of one column, as an expression."""
        if len(parts := self.terms[term]) == 1:
            return parts[0].variable
        return Node("chain", parts=tuple(p.as_number for p in parts), tags=("*",) * len(parts[1:]))

    def blocks(self, values: Values, only: Sequence[int]) -> Iterator[tuple[slice, Array]]:
        """Where each term's columns go, and their values with one row per column."""
        ends = self._ends
        for index in only:
            parts = self.terms[index]
            if parts[1:] and isinstance(values, Evaluator) and self.product(index) in values.fixed:
                parts = (Part(self.product(index), False),)
            first, *others = (part.block(values(part.variable)) for part in parts)
            for other in others:
                crossed = other[:, None, :] * first[None, :, :]
                first = crossed.reshape(-1, crossed.shape[-1])
            yield slice(ends[index], ends[index + 1]), first

    def matrix(self, values: Values, rows: int) -> Array:
        x = np.ones((self.width, rows))
        with np.errstate(all="ignore"):
            for place, block in self.blocks(values, range(len(self.terms))):
                x[place] = block
        return x.T


def offset_of(formula: Formula, values: Values) -> Array:
    return np.asarray(sum((numeric(values(node), node) for node in formula.offsets), 0.0))


def _has_margin(term: Term, variable: Node, earlier: list[frozenset[Node]]) -> bool:
    """R codes a factor by contrasts if the rest of the term lies within an earlier term."""
    rest = frozenset(term) - {variable}
    return not rest or any(rest <= other for other in earlier)


def _label(part: Part, suffix: str, naming: Naming) -> str:
    name = naming.expression(part.variable)
    if not suffix or (part.suffixes == ("TRUE",) and part.variable.bare.kind != "name"):
        return name
    level = naming.level(part.variable, suffix)
    return f"{name}: {level}" if part.categorical else f"{name}, part {suffix}"
