"""Arithmetic, comparisons and logic on columns, with R's rules for missing values."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array
from ..core.column import SECONDS_PER_DAY, Column, logical, tidy
from ..core.errors import InputError, nearest, quoted
from .nodes import Node

Binary = Callable[[Array, Array], Array]
ARITHMETIC: dict[str, Binary] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, "%%": np.mod,
    "%/%": np.floor_divide,
}  # fmt: skip
COMPARE: dict[str, Binary] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip


def constant(value: float | str) -> Column:
    if isinstance(value, str):
        return Column("factor", np.array(0.0), (tidy(value),))
    return Column("number", np.array(value, float))


def numeric(column: Column, node: Node) -> Array:
    if column.kind == "basis":
        raise InputError(f"{node} uses a polynomial or spline, which must be a term of its own.")
    if column.kind != "factor":
        return column.values
    if not column.numbers:
        example = f" such as {quoted(column.levels[0])}" if column.levels else ""
        raise InputError(f"{node} needs numbers, and is given text{example}.")
    if column.no_values:
        level = quoted(column.no_values[0])
        raise InputError(
            f"{node} takes the codes as quantities, but one is labelled {level}. Give --missing "
            f"{level} if it stands for no value."
        )
    codes = np.where(column.missing, -1, column.values).astype(int)
    return np.append(column.numbers, np.nan)[codes]


def apply(sign: str, left: Column, right: Column, node: Node) -> Column:
    if sign in COMPARE:
        return _compared(sign, left, right, node)
    if sign not in (*ARITHMETIC, "&", "|"):
        raise InputError(f"{node} uses {sign} inside a function, where it has no meaning.")
    a, b = numeric(left, node), numeric(right, node)
    if sign in ARITHMETIC:
        return Column("number", ARITHMETIC[sign](a, b))
    # One side can settle the answer although the other is missing.
    settles = (a == 0) | (b == 0) if sign == "&" else (np.abs(a) > 0) | (np.abs(b) > 0)
    otherwise = np.where(np.isnan(a) | np.isnan(b), np.nan, sign == "&")
    return logical(np.where(settles, sign == "|", otherwise))


def day_number(text: str) -> float:
    try:
        return float(np.datetime64(text, "s").astype(np.int64)) / SECONDS_PER_DAY
    except ValueError:
        raise InputError(f"Write the date {quoted(text)} as year-month-day.") from None


def _is_text(column: Column) -> bool:
    return column.kind == "factor" and not column.numbers


def _compared(sign: str, left: Column, right: Column, node: Node) -> Column:
    if left.kind == "date" and _is_text(right) and right.values.ndim == 0:
        right = constant(day_number(right.levels[0]))
    if _is_text(left) or _is_text(right):
        if sign not in ("==", "!="):
            raise InputError(f"{node} orders text. Use ==, != or %in% with the levels.")
        left, right = left.as_factor(), right.as_factor()
        for literal, column in ((left, right), (right, left)):
            if literal.values.ndim == 0 and not set(literal.levels) <= set(column.levels):
                level = literal.levels[0]
                hint = nearest(level, column.levels)
                raise InputError(f"In {node}, there is no level {quoted(level)}. {hint}")
        levels = tuple(dict.fromkeys(left.levels + right.levels))
        a, b = left.with_levels(levels).values, right.with_levels(levels).values
    else:
        a, b = numeric(left, node), numeric(right, node)
    return logical(np.where(np.isnan(a) | np.isnan(b), np.nan, COMPARE[sign](a, b)))
