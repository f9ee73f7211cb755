"""The formula functions that make factors: factor, relevel and cut."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..core.column import Column, number_text
from ..core.errors import InputError, nearest, quoted
from .call import Call
from .nodes import Node

MOST_INTERVALS = 200


def _categories(call: Call) -> Column:
    column = call.column()
    if column.kind == "basis" or column.values.ndim != 1 or np.isinf(column.values).any():
        raise call.refusal("the values cannot be categories")
    return column.as_factor()


def make_factor(call: Call) -> Column:
    factor = _categories(call)
    if call.given("levels"):
        levels = tuple(dict.fromkeys(call.levels(call.arguments["levels"])))
        call.learn(lambda: _require_levels(call, factor, levels))
        factor = factor.with_levels(levels)
    if call.given("labels"):
        names = call.learn(lambda: factor.levels) or factor.levels
        labels = call.levels(call.arguments["labels"])
        if len(set(labels)) != len(names) or len(labels) != len(names):
            raise call.refusal(f"labels must give each of the {len(names)} levels its own name")
        factor = replace(factor.with_levels(names), levels=labels, numbers=())
    if contrast := call.arguments.get("contrast"):
        if not contrast.is_call("Treatment"):
            raise call.refusal("only Treatment('level') is known; or write relevel(g, 'level')")
        return _with_reference(call, factor, contrast.parts[0])
    return factor


def relevel(call: Call) -> Column:
    if not call.given("ref"):
        raise call.refusal("name the reference level: relevel(g, ref = 'level')")
    return _with_reference(call, _categories(call), call.arguments["ref"])


def _with_reference(call: Call, factor: Column, choice: Node) -> Column:
    def order() -> tuple[str, ...]:
        reference = call.levels(choice)[:1]
        # In R a number here is a position, and to most people it is the level itself.
        is_position = choice.kind == "number" and reference[0].isdigit() and reference[0] != "0"
        if is_position and call.node.text == "relevel":
            by_position = factor.levels[int(reference[0]) - 1 :][:1]
            if reference[0] in factor.levels and by_position != reference:
                raise call.refusal(f"put the level in quotation marks: ref = '{reference[0]}'")
            reference = by_position or reference
        _require_levels(call, factor, reference)
        return tuple(dict.fromkeys(reference + factor.levels))

    return factor.with_levels(call.learn(order))


def _require_levels(call: Call, factor: Column, levels: tuple[str, ...]) -> None:
    for level in levels:
        if level not in factor.levels:
            hint = nearest(level, factor.levels)
            raise InputError(f"In {call.node}, there is no level {quoted(level)}. {hint}")


def cut(call: Call) -> Column:
    x, breaks = call.numbers(), call.learn(lambda: _breaks(call))
    right, closed = bool(call.constant("right", 1)), bool(call.constant("include.lowest", 0))
    codes = np.searchsorted(breaks, x, "left" if right else "right") - 1.0
    digits = next(d for d in range(3, 18) if len({f"{b:.{d}g}" for b in breaks}) == len(breaks))
    shown = [number_text(b if b % 1 == 0 else float(f"{b:.{digits}g}")) for b in breaks]
    levels = [("({},{}]" if right else "[{},{})").format(*ends) for ends in pairwise(shown)]
    if closed:
        end = 0 if right else -1
        codes = np.where(x == breaks[end], end % len(levels), codes)
        levels[end] = f"[{levels[end][1:-1]}]"
    codes = np.where((codes < 0) | (codes >= len(levels)), np.nan, codes)
    if call.arguments.get("labels") == Node("constant", "FALSE"):
        return Column("number", codes + 1)
    if call.given("labels"):
        labels = call.levels(call.arguments["labels"])
        if not len(set(labels)) == len(labels) == len(levels):
            raise call.refusal(f"labels must give each of the {len(levels)} intervals its own name")
        levels = list(labels)
    return Column("factor", codes, tuple(levels))


def _breaks(call: Call) -> list[float]:
    breaks = sorted(set(call.constants("breaks")))
    if len(breaks) == 1:
        low, high = call.observed().min(), call.observed().max()
        inner = np.linspace(low, high, call.whole("breaks", 0, 2, MOST_INTERVALS) + 1)[1:-1]
        return [low - (high - low) / 1000, *inner, high + (high - low) / 1000]
    if len(breaks) < 3:
        raise call.refusal("give at least three breaks, such as breaks = c(0, 18, 65, 120)")
    return breaks
