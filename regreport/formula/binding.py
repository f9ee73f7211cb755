"""Ties the names in a syntax tree to the data's headers."""

import math
from collections.abc import Callable
from dataclasses import replace

from ..core.errors import InputError, quoted
from .nodes import Node
from .syntax import SUPERSCRIPTS

_UNLESS_A_COLUMN = {
    "T": Node("constant", "TRUE"),
    "F": Node("constant", "FALSE"),
    "pi": Node("number", repr(math.pi)),
    "Inf": Node("number", "inf"),
}
_SWITCHES = ("raw", "center", "scale", "intercept", "na.rm", "right", "include.lowest", "labels")
_TAKE_TEXT = ("c", "Treatment", "as.Date")


def bind(node: Node, resolve: Callable[[str], str], text_is_name: bool = True) -> Node:
    """Quoted text counts as a column's name wherever it could not be a level."""
    if node.is_call("Q") and node.parts[0].kind == "text":
        node = Node("name", node.parts[0].text)
    if node.kind == "name" or (node.kind == "text" and text_is_name):
        return _column(node.text, resolve)
    if node.kind == "call":
        parts = [
            _argument(part, keyword, resolve, index == 0 and node.text not in _TAKE_TEXT)
            for index, (keyword, part) in enumerate(zip(node.tags, node.parts, strict=True))
        ]
    else:
        is_arithmetic = set(node.tags) <= set("~+-*/:^|")
        parts = [
            bind(part, resolve, is_arithmetic or (index == 0 and node.parts[1].kind != "name"))
            for index, part in enumerate(node.parts)
        ]
    return replace(node, parts=tuple(parts))


def _argument(node: Node, keyword: str, resolve: Callable[[str], str], is_data: bool) -> Node:
    if keyword in _SWITCHES and node.kind == "name" and node.text in ("T", "F"):
        return _UNLESS_A_COLUMN[node.text]
    return bind(node, resolve, is_data and not keyword)


def _column(typed: str, resolve: Callable[[str], str]) -> Node:
    if typed == ".":
        return Node("name", ".")
    stem = typed.rstrip(SUPERSCRIPTS)
    try:
        name = resolve(typed)
    except InputError:
        if typed in _UNLESS_A_COLUMN:
            return _UNLESS_A_COLUMN[typed]
        if stem == typed:
            raise
        name = ""
    if stem != typed and typed[-1] not in name:
        power = "".join(str(SUPERSCRIPTS.index(digit)) for digit in typed[len(stem) :])
        raise InputError(f"The data have no column {quoted(typed)}. Write I({stem}^{power}).")
    return Node("name", name)
