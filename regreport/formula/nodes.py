"""The syntax tree of a formula, and how R would print it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..core.column import number_text
from ..core.errors import literal

Kind = Literal["name", "number", "text", "constant", "call", "group", "prefix", "chain"]
COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")
_TIGHT = ("^", ":", "/")


@dataclass(frozen=True)
class Node:
    """A chain holds a run such as a + b - c flat, so that a long formula is not a deep tree."""

    kind: Kind
    text: str = ""  # the name, literal, function or prefix operator
    parts: tuple["Node", ...] = ()
    tags: tuple[str, ...] = ()  # a chain's operators, or a call's keywords ("" if by position)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.text for node in self.walk() if node.kind == "name"))

    @property
    def sources(self) -> tuple[str, ...]:
        """The columns of the file behind it, through any lags and differences."""
        own = (name.source.sources if isinstance(name, Shifted) else [name] for name in self.names)
        return tuple(dict.fromkeys(name for names in own for name in names))

    @property
    def bare(self) -> "Node":
        """Without the brackets or I() that only shield it from the term algebra."""
        shielded = self.kind == "group" or (self.is_call("I") and len(self.parts) == 1)
        return self.parts[0].bare if shielded else self

    def with_nodes(self, instead: Mapping["Node", "Node"]) -> "Node":
        """The same expression with some of its parts replaced."""
        if self in instead or not self.parts:
            return instead.get(self, self)
        return replace(self, parts=tuple(part.with_nodes(instead) for part in self.parts))

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.text in functions

    def show(self, name: Callable[[str], str]) -> str:
        parts = [part.show(name) for part in self.parts]
        match self.kind:
            case "name":
                return name(self.text)
            case "number":
                return number_text(float(self.text))
            case "text":
                return f"'{self.text}'" if '"' in self.text else f'"{self.text}"'
            case "call" | "group":
                tags = self.tags or ("",) * len(parts)
                shown = (f"{t} = {p}" if t else p for t, p in zip(tags, parts, strict=True))
                return f"{self.text}({', '.join(shown)})"
            case "chain":
                signs = [sign if sign in _TIGHT else f" {sign} " for sign in self.tags]
                return "".join(s + p for s, p in zip(["", *signs], parts, strict=True))
        return self.text + "".join(parts)

    def __str__(self) -> str:
        return self.show(backticked)


class Shifted(str):
    """The name of a column that lag() or diff() makes. It prints as the call itself."""

    call: Node

    @classmethod
    def of(cls, call: Node) -> "Shifted":
        name = cls(call)
        name.call = call
        return name

    @property
    def source(self) -> Node:
        return self.call.parts[0]

    @property
    def periods(self) -> int:
        return int(self.call.parts[1].text) if self.call.parts[1:] else 1

    @property
    def is_lag(self) -> bool:
        return self.call.text == "lag"


def backticked(name: str) -> str:
    if isinstance(name, Shifted):
        return name
    is_plain = re.fullmatch(r"[^\W\d_][\w.]*", name) and name not in ("TRUE", "FALSE", "NA")
    if "`" in name:
        return f"Q({literal(name)})"
    return name if is_plain or name == "." else f"`{name}`"


def conjuncts(condition: Node) -> list[Node]:
    """The parts that & joins."""
    if condition.bare.kind != "chain" or {*condition.bare.tags} != {"&"}:
        return [condition]
    return [one for part in condition.bare.parts for one in conjuncts(part)]


def all_of(conditions: Sequence[Node]) -> Node:
    if len(conditions) == 1:
        return conditions[0]
    return Node("chain", parts=tuple(conditions), tags=("&",) * len(conditions[1:]))
