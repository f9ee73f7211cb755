"""R's term algebra: what +, -, *, :, /, ^ and the dot make of a formula's right side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from ..core.errors import InputError, quoted
from ..core.findings import Finding, Nesting, RemovedNothing, ResponseOnRight
from .nodes import Node

MOST_TERMS = 2000
Term = tuple[Node, ...]
_Terms = list[frozenset[int]]  # each term as the positions of its variables


@dataclass(frozen=True)
class Formula:
    tree: Node
    response: Node
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...] = ()
    findings: tuple[Finding, ...] = ()
    variables: tuple[Node, ...] = ()  # of the terms, by first appearance
    absorbed: tuple[Term, ...] = ()  # of factors; they take the place of the intercept

    @property
    def text(self) -> str:
        return str(self.tree)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (self.response, *self.variables, *self.offsets, *chain(*self.absorbed))

    @property
    def names(self) -> tuple[str, ...]:
        """The columns used, the response's first."""
        return tuple(dict.fromkeys(name for node in self.nodes for name in node.names))

    @property
    def has_constant(self) -> bool:
        return self.intercept or bool(self.absorbed)

    def written_with(self, terms: Sequence[Term]) -> str:
        """The formula for some of the terms, with no dot."""
        return str(self.tree_with(terms))

    def tree_with(self, terms: Sequence[Term], response: Node | None = None) -> Node:
        one = Node("number", "1")
        parts = list(map(_term_tree, terms))
        parts += [Node("call", "offset", (offset,), ("",)) for offset in self.offsets]
        right = _joined("+", parts or [one])
        right = right if self.has_constant else _joined("-", [right, one])
        return self._around(right, response)

    def tree_of_only(self, terms: Sequence[Term]) -> Node:
        """The same as `tree_with`, but with no absorbed factor."""
        return _joined("~", [self.response, _halves(self.tree_with(terms).parts[1])[0]])

    def _around(self, right: Node, response: Node | None = None) -> Node:
        right = _joined("|", [right, *_halves(self.tree.parts[1])[1:]])
        return _joined("~", [response or self.response, right])

    def tree_adding(self, term: Term) -> Node:
        """As it was typed, unless it has a dot, and with one more term."""
        if "." in self.tree.names:
            return self.tree_with([*self.terms, term])
        return self._around(_joined("+", [_halves(self.tree.parts[1])[0], _term_tree(term)]))


def _halves(right: Node) -> tuple[Node, ...]:
    """The terms, and after any | the absorbed factors."""
    return right.parts if right.kind == "chain" and right.tags[0] == "|" else (right,)


def _absorbed(parts: Sequence[Node]) -> tuple[Term, ...]:
    if parts[1:]:
        raise InputError(
            "A formula has one | at most, before its absorbed factors. Instruments are not fitted."
        )
    terms = []
    for part in chain(*(one.parts if set(one.tags) == {"+"} else [one] for one in parts)):
        crossed = part.parts if part.kind == "chain" and set(part.tags) <= {":", "^"} else (part,)
        if any(
            one.kind not in ("name", "call") or not one.names or "." in one.names for one in crossed
        ):
            raise InputError(
                f"After | come factors, as in y ~ x | firm + industry:year, and not {quoted(part)}."
            )
        terms.append(tuple(Node("call", "factor", (one,), ("",)) for one in crossed))
    return tuple(dict.fromkeys(terms))


def _term_tree(term: Term) -> Node:
    """A comparison needs its brackets among other terms."""
    is_loose = ("chain", "prefix")
    return _joined(":", [Node("group", parts=(v,)) if v.kind in is_loose else v for v in term])


def _joined(sign: str, parts: Sequence[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    return Node("chain", parts=tuple(parts), tags=(sign,) * (len(parts) - 1))


def term_name(term: Term) -> str:
    return ":".join(map(str, term))


def sides(tree: Node) -> tuple[Node, Node]:
    if tree.tags != ("~",) or tree.kind != "chain":
        raise InputError(
            'A formula has one response, then one ~, then the predictors: "sales ~ facebook".'
        )
    return tree.parts[0], tree.parts[1]


def expand(tree: Node, dot: Sequence[str]) -> Formula:
    """`dot` holds the columns for which a dot stands."""
    response, right = sides(tree)
    if "." in response.names or not response.names:
        raise InputError("The left side of the formula must name the response.")
    right, *after = _halves(right)
    taken = {name for part in (response, *after) for name in part.names}
    algebra, absorbed = _Algebra([name for name in dot if name not in taken]), _absorbed(after)
    found = algebra.terms(right, adding=True)
    variables = list(algebra.positions)
    terms, offsets = [], []
    for positions in sorted(found, key=len):
        term = tuple(variables[position] for position in sorted(positions))
        if term == (response,):
            algebra.findings.append(ResponseOnRight(term=str(response)))
        elif not any(variable.is_call("offset") for variable in term):
            terms.append(term)
        elif len(term) == 1 and len(term[0].parts) == 1:
            offsets.append(term[0].parts[0])
        else:
            raise InputError("An offset stands alone, with one argument: y ~ x + offset(z).")
    if not terms and (absorbed or not algebra.intercept):
        raise InputError("The formula leaves nothing to estimate. Add a predictor.")
    used = set(chain.from_iterable(terms))
    return Formula(
        tree,
        response,
        tuple(terms),
        algebra.intercept and not absorbed,
        tuple(offsets),
        tuple(algebra.findings),
        tuple(variable for variable in variables if variable in used),
        absorbed,
    )


def _distinct(terms: Iterable[frozenset[int]]) -> _Terms:
    found: dict[frozenset[int], None] = {}
    for term in terms:
        found[term] = None
        if len(found) > MOST_TERMS:
            raise InputError(
                f"The formula expands to more than {MOST_TERMS:,} terms. Use fewer columns or a "
                "lower power."
            )
    return list(found)


def _crossed(left: _Terms, right: _Terms) -> _Terms:
    return _distinct(one | other for one in left for other in right)


class _Algebra:
    def __init__(self, dot: Sequence[str]) -> None:
        self.dot = dot
        self.positions: dict[Node, int] = {}
        self.intercept = True
        self.findings: list[Finding] = []

    def variable(self, node: Node) -> frozenset[int]:
        return frozenset([self.positions.setdefault(node, len(self.positions))])

    def terms(self, node: Node, adding: bool) -> _Terms:
        if node.kind == "group":
            return self.terms(node.parts[0], adding)
        if node.kind == "prefix" and node.text != "!":
            inner = self.terms(node.parts[0], adding == (node.text == "+"))
            if node.text == "-" and inner:
                self.findings.append(RemovedNothing(term=str(node.parts[0])))
            return inner if node.text == "+" else []
        if node.kind == "number" and float(node.text) in (0, 1):
            self.intercept = adding == bool(float(node.text))
            return []
        if node == Node("name", "."):
            return _distinct(self.variable(Node("name", name)) for name in self.dot)
        if node.kind == "chain" and node.tags[0] == "|":
            raise InputError(
                f"A term with | ({node}) is a mixed model, which regreport does not fit. For "
                "grouped rows give --cluster COLUMN, or absorb it as in y ~ x | COLUMN; for a "
                "logical or, write I(a | b)."
            )
        if node.kind == "chain" and node.tags[0] == "^":
            return self.power(node, adding)
        if node.kind == "chain" and set(node.tags) <= {"+", "-", "*", "/", ":", "%in%"}:
            return self.combined(node, adding)
        if not node.names or "." in node.names:
            raise InputError(
                f"{quoted(node)} cannot be a term. Arithmetic goes inside I(), such as I(2 * x), "
                "and names its columns. A column whose name is a number goes in single quotes."
            )
        return [self.variable(node)]

    def power(self, node: Node, adding: bool) -> _Terms:
        base, exponent = self.terms(node.parts[0], adding), node.parts[1]
        order = float(exponent.text) if exponent.kind == "number" else 0.0
        if (len(base) < 2 and node.parts[0].text != ".") or order < 1 or not order.is_integer():
            raise InputError(
                f"In a formula ^ crosses terms, so {node} is not a power. Write I({node})."
            )
        result = base
        for _ in range(min(int(order), len(base)) - 1):
            result = _crossed(base, result)
        return result

    def combined(self, node: Node, adding: bool) -> _Terms:
        left = self.terms(node.parts[0], adding)
        for sign, part in zip(node.tags, node.parts[1:], strict=True):
            right = self.terms(part, adding != (sign == "-"))
            if sign not in "+-" and not (left and right):
                raise InputError(f"Arithmetic goes inside I(). Write I({node}).")
            if sign in "*:" and left == right and len(left) == 1:
                raise InputError(f"{node} is just {part} in a formula. Write I({part}^2).")
            if sign == "+":
                left = _distinct(left + right)
            elif sign == "-":
                if right and not set(left) & set(right):
                    self.findings.append(RemovedNothing(term=str(part)))
                left = [term for term in left if term not in set(right)]
            elif sign == ":":
                left = _crossed(left, right)
            elif sign == "*":
                left = _distinct(left + right + _crossed(left, right))
            elif sign == "/":
                self.findings.append(Nesting(str(node)))
                left = _distinct(left + _crossed([frozenset().union(*left)], right))
            else:
                left = _crossed(left, [frozenset().union(*right)])
        return left
