"""Arithmetic on a model's coefficients, and how it moves with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError, nearest, quoted
from ..design.columns.lags import with_shifted_columns
from ..design.encoder import INTERCEPT
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node
from ..formula.syntax import parse
from ..model.fit import Fit

SMOOTH = ("I", "exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "abs")
NUDGE = 1e-6  # of a coefficient's size and error: a central difference is then good to 1e-10


@dataclass(frozen=True)
class Expression:
    tree: Node  # whose names are those of coefficients
    neutral: float = 0.0  # the tree's value where there is no link, or no difference
    is_exponent: bool = False  # what was asked for is exp() of the tree, such as an odds ratio

    @classmethod
    def of(cls, text: str, fit: Fit) -> "Expression":
        tree = _bound(parse(text), [coefficient.name for coefficient in fit.design.coefficients])
        if not tree.names:
            raise InputError(f"{quoted(text)} names no coefficient.")
        if (outer := tree.bare).is_call("exp") and len(outer.parts) == 1:
            return cls(outer.parts[0], is_exponent=True)
        if (own := cls(tree)).sides:
            return cls(tree, float(own.is_ratio))
        at_zero = 0 if own.is_linear(fit) else own(np.zeros(len(tree.names)))
        return cls(tree, float(np.nan_to_num(at_zero)))

    def __call__(self, coefficients: Array) -> Array:
        """One row for each of the tree's names. What has no finite value is NaN."""
        columns = dict(zip(self.tree.names, coefficients, strict=True))
        values = Evaluator(lambda name: Column("number", np.asarray(columns[name])))(
            self.tree
        ).values
        return np.where(np.isfinite(values), values, np.nan)

    def gradient(self, coefficients: Array, errors: Array) -> Array:
        """Coefficients × responses, as `coefficients` is."""
        nudges = NUDGE * (np.abs(coefficients) + errors[:, None]).clip(1e-300)
        steps = np.eye(len(errors))[:, :, None] * nudges
        above, below = (self(coefficients[:, None] + sign * steps) for sign in (1, -1))
        return (above - below) / (2 * nudges)

    def on(self, fit: Fit) -> tuple[float, Array | None]:
        """The estimate and its direction, which is None if it cannot be estimated."""
        columns, estimates, errors = self._coefficients(fit)
        gradient = np.zeros(fit.design.x.shape[1])
        gradient[columns] = self.gradient(estimates, errors)[:, 0]
        return float(self(estimates)[0]), fit.direction(gradient)

    def is_linear(self, fit: Fit) -> bool:
        _, estimates, errors = self._coefficients(fit)
        far = np.outer(
            np.arange(1, len(errors) + 1) * (errors + np.abs(estimates[:, 0])), [0, 2, -3]
        )
        slopes = self.gradient(estimates + far, errors) * errors[:, None]
        return bool(np.ptp(slopes, axis=1).max() <= 1e-6 * np.abs(slopes).max())

    def columns(self, fit: Fit) -> list[int]:
        names = [coefficient.name for coefficient in fit.design.coefficients]
        return list(map(names.index, self.tree.names))

    def _coefficients(self, fit: Fit) -> tuple[list[int], Array, Array]:
        estimates, errors = np.zeros((2, fit.design.x.shape[1]))
        estimates[fit.basis.kept] = fit.estimates
        errors[fit.basis.kept] = np.linalg.norm(fit.basis.back, axis=1) * fit.sigma
        errors[fit.basis.dropped] = 1
        columns = self.columns(fit)
        return columns, estimates[columns, None], errors[columns]

    def denominators(self) -> Iterator["Expression"]:
        for node in (node for node in self.tree.walk() if node.kind == "chain"):
            for sign, before, part in zip(node.tags, node.parts, node.parts[1:], strict=False):
                is_inverse = sign == "^" and part.bare.kind == "prefix" and part.bare.text == "-"
                below = part if sign == "/" else before if is_inverse else None
                yield from [Expression(below)] if below and below.names else []

    @property
    def sides(self) -> tuple["Expression", ...]:
        """The two sums of coefficients that a plain difference or ratio sets against each other."""
        node = self.tree.bare
        is_plain = (
            not self.is_exponent and node.tags in (("-",), ("/",)) and all(map(_is_sum, node.parts))
        )
        return tuple(Expression(part.bare) for part in node.parts) if is_plain else ()

    @property
    def is_ratio(self) -> bool:
        return bool(self.sides) and self.tree.bare.tags == ("/",)


@dataclass(frozen=True)
class Curved:
    """A contrast that is not linear, and so is worked out afresh on each resample."""

    index: int  # among the contrasts, of which the coefficients come first
    expression: Expression
    places: Array  # of its coefficients
    origin: Array  # what the task's estimates of them are relative to

    def moves(self, estimates: Array, moves: Array) -> Array:
        at = (self.origin[:, None] + estimates[self.places])[..., None]
        return self.expression(at + moves[self.places]) - self.expression(at)


def _is_sum(node: Node) -> bool:
    node = node.bare
    return node.kind == "name" or (set(node.tags) == {"+"} and all(map(_is_sum, node.parts)))


def _key(name: str) -> str:
    return "Intercept" if name == INTERCEPT else "".join(name.replace("`", "").split())


def _bound(node: Node, names: Sequence[str]) -> Node:
    """What is spelled as a coefficient is one, so log(x) may be a coefficient or a logarithm."""
    if node.kind == "number":
        return node
    typed = node.text if node.kind in ("name", "text") else str(with_shifted_columns(node))
    for fold in (str, str.casefold):
        if len(found := [n for n in names if fold(_key(n)) == fold(_key(typed))]) == 1:
            return Node("name", found[0])
    is_arithmetic = node.kind == "chain" and set(node.tags) <= set("+-*/^")
    is_signed = node.kind == "prefix" and node.text != "!"
    if not (is_arithmetic or is_signed or node.kind == "group" or node.is_call(*SMOOTH)):
        raise InputError(
            f"{quoted(typed)} is neither a coefficient nor arithmetic. {nearest(typed, names)} A "
            "name with unusual characters goes in single quotes, and a reference level has no "
            "coefficient, so leave it out."
        )
    return replace(node, parts=tuple(_bound(part, names) for part in node.parts))
