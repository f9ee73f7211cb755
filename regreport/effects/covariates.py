"""The things that a client can ask about: usually a column, however many terms it enters."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from ..core.arrays import Array, is_constant_within
from ..core.column import Column
from ..design.design import Design
from ..formula.evaluator import Evaluator, is_stepwise
from ..formula.functions import CATEGORICAL, LOGARITHMS
from ..formula.nodes import Node, Shifted
from ..results.estimands import Horizon, Step, Variable
from .ties import Cutoffs, Nesting, computed_columns, find_cutoffs, find_nesting

Held = Mapping[Node, Column]


@dataclass(frozen=True)
class Covariate:
    """A variable as one design has it: its values, its terms, and what moves with it."""

    node: Node  # a column's name, a ratio of columns, or a whole variable such as I(age > 65)
    column: Column  # on the rows used; a factor has its reference level first
    terms: tuple[int, ...]
    uses: tuple[Node, ...]  # the variables and offsets that move with it
    computed: Mapping[Node, Node]  # columns of the file that follow from others
    pinned: tuple[Node, ...]  # ratios and jumps that contain it, and have effects of their own
    cutoffs: Cutoffs | None = None
    nesting: Nesting | None = None
    moderators: tuple[int, ...] = ()  # their places among all the covariates
    is_absorbed: bool = False  # it never varies within the levels of an absorbed factor
    has_jump: bool = False  # along it, which is another covariate
    is_randomised: bool = False
    step: Step | None = None  # that the user chose
    horizon: Horizon = ""
    feedback: tuple[int, ...] = ()  # the columns of earlier responses that a lasting change reaches
    is_also_differenced: bool = False  # so no first period's effect follows from its own terms

    def at_once(self) -> "Covariate":
        """The same variable in the first period, before any earlier value has moved."""
        computed = {c: made for c, made in self.computed.items() if not isinstance(c.text, Shifted)}
        return replace(self, computed=computed, horizon="immediate", feedback=())

    @cached_property
    def variable(self) -> Variable:
        column = self.column
        return Variable(self.node, column.kind, column.levels, self.has_groups, self.is_randomised)

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def lags(self) -> tuple[int, ...]:
        """The lags of the earlier values that a lasting change in it also moves."""
        names = (c.text for c, made in self.computed.items() if self.node in made.walk())
        return tuple(sorted({name.periods for name in names if isinstance(name, Shifted)}))

    @cached_property
    def has_groups(self) -> bool:
        """Whether it is a factor, or a number with just two values."""
        values = self.column.values
        return self.column.is_categorical or bool(
            np.isin(values, [values.min(), values.max()]).all()
        )

    @property
    def is_straight(self) -> bool:
        """Whether a number enters only as itself, though perhaps in interactions."""
        uses = (use.bare for use in self.uses)
        inner = (use.parts[0] if use.is_call("scale", "center") else use for use in uses)
        return all(use.bare == self.node.bare for use in inner)

    @property
    def is_logged(self) -> bool:
        """Whether it enters only through its logarithm."""
        nodes = [node for use in self.uses for node in use.walk()]
        return sum(map(self._is_logarithm, nodes)) == nodes.count(self.node)

    @property
    def is_straight_in_logs(self) -> bool:
        return all(self._is_logarithm(use.bare) for use in self.uses)

    def _is_logarithm(self, node: Node) -> bool:
        return node.is_call(*LOGARITHMS) and node.parts[0].bare == self.node

    def setting(self, values: Array | float) -> dict[Node, Column]:
        if self.nesting and self.nesting.inner == self.node:
            return self.nesting.setting(int(values))
        return {self.node: self.column.with_values(np.atleast_1d(np.asarray(values, float)))}

    def is_tied_to(self, other: "Covariate") -> bool:
        """Whether one of the two is a function of the other."""
        if self.nesting and self.nesting is other.nesting:
            return True
        pairs = ((self, other), (other, self))
        return any(
            (one.cutoffs and one.cutoffs.along == two.node) or one.node in two.node.walk()
            for one, two in pairs
        )


def scenario(
    design: Design,
    covariate: Covariate,
    setting: Held,
    held: Held | None = None,
    smooth: bool = False,
) -> Evaluator:
    """The rows as they are, but for the settings. With `smooth`, the first causes no jump."""
    held = {node: design.evaluator()(node) for node in covariate.pinned} | dict(held or {})
    steps_from = design.evaluator(fixed=held) if smooth else None
    fixed = {**held, **setting}
    follow = {c: made for c, made in covariate.computed.items() if fixed.keys() & {*made.walk()}}
    return design.evaluator(fixed=fixed, steps_from=steps_from, computed=follow)


def moderators(covariate: Covariate, covariates: Sequence[Covariate]) -> list[Covariate]:
    """The variables that share a term with the covariate, or jump along it."""
    return [covariates[place] for place in covariate.moderators]


def find_covariates(design: Design) -> list[Covariate]:
    """The design's variables, in order of first appearance in the formula."""
    formula, evaluate = design.formula, design.evaluator()
    # A threshold or a factor that is made from a column stands for itself, whatever that follows.
    flowing = dict.fromkeys(v for v in formula.variables if any(_smooth_names(v)))
    computed = computed_columns(design, list(flowing))
    spelled = {v: v.with_nodes(computed) if v in flowing else v for v in formula.variables}
    spelled |= {v: v.with_nodes(computed) for v in formula.offsets if not design.exposure}
    variables = [spelled[variable] for variable in formula.variables]
    ratios = _ratios(design, variables, list(spelled.values()))
    nodes = dict.fromkeys(n for v in variables for n in _driving(design, v, variables, ratios))
    covariates, wholes = [], [node for node in nodes if node.kind != "name"]
    # Looked up, not searched for, as a model can have thousands of variables.
    holders, terms_of = defaultdict(list), defaultdict(list)
    for variable, use in spelled.items():
        for part in dict.fromkeys(use.walk()):
            holders[part].append(variable)
    for index, term in enumerate(formula.terms):
        for variable in term:
            terms_of[variable].append(index)
    for node in nodes:
        column, uses = evaluate(node), {v: spelled[v] for v in holders[node]}
        if column.is_categorical or _is_also_a_factor(
            node, [uses[v] for v in uses if v in terms_of]
        ):
            factor = column if column.is_categorical else column.as_factor()
            column = factor.with_levels(factor.present_levels())
        pinned = tuple(w for w in wholes if w != node and node in w.with_nodes(computed).walk())
        inside = {v: use for v, use in uses.items() if node in _outside(use, pinned)}
        terms = tuple(sorted({index for v in inside for index in terms_of.get(v, ())}))
        if column.kind != "basis" and not column.missing.any() and np.ptp(column.values) > 0:
            covariates.append(
                Covariate(node, column, terms, tuple(inside.values()), computed, pinned)
            )
    return _with_moderators(_with_ties(design, _with_baselines(design, covariates)))


def _with_baselines(design: Design, covariates: list[Covariate]) -> list[Covariate]:
    """A product of variables that factors hold constant, such as treated:after, replaces them."""
    absorbed, encoder = design.absorbed.codes if design.absorbed else (), design.encoder
    members = defaultdict(list)
    for covariate in covariates:
        for term in covariate.terms:
            members[term].append(covariate)
    # A factor that enters alone gives each level a baseline, as an absorbed one does.
    baselines = [
        d.column.codes
        for d in covariates
        if len(d.column.levels) > 2 and all(len(members[term]) == 1 for term in d.terms)
    ]

    def is_held(covariate: Covariate, factors: Sequence[Array]) -> bool:
        return any(is_constant_within(covariate.column.values, codes) for codes in factors)

    products = {
        term: encoder.product(term)
        for term, parts in sorted(members.items())
        if parts[1:]
        and encoder.widths[term] == 1
        and all(is_held(part, [*absorbed, *baselines]) for part in parts)
    }
    kept = [
        replace(d, is_absorbed=is_held(d, absorbed))
        for d in covariates
        if not products.keys() & {*d.terms}
    ]
    whole = [
        Covariate(n, Column("number", 1.0 * design.evaluator()(n).values), (term,), (n,), {}, ())
        for term, n in products.items()
    ]
    return whole + kept


def _outside(node: Node, wholes: Collection[Node]) -> Iterator[Node]:
    """The node and all its parts, but for those within the wholes."""
    if node not in wholes:
        yield node
        for part in node.parts:
            yield from _outside(part, wholes)


def _ratios(design: Design, variables: list[Node], everything: list[Node]) -> list[Node]:
    """Expressions of several numbers, such as students/teachers, that are variables themselves.

    One is if it can move while the rest of the model stays, through a column that only it uses.
    """
    ratios = []
    for variable in (variable for variable in variables if len(variable.names) > 1):
        core = [node for node in variable.walk() if node.names == variable.names][-1]
        columns = [design.columns[name] for name in core.names]
        are_numbers = not any(c.is_categorical or np.isin(c.values, (0, 1)).all() for c in columns)
        if not are_numbers or any(map(is_stepwise, variable.walk())):
            continue
        used = {n.text for use in everything for n in _outside(use, [core]) if n.kind == "name"}
        # Beside one of its own factors, a product is an interaction.
        if not used & {*core.names} or ("/" in core.tags and {*core.names} - used):
            is_alone = sum(core in use.walk() for use in everything) == 1
            ratios.append(variable if is_alone and variable.bare == core else core)
    return list(dict.fromkeys(ratios))


def _is_also_a_factor(node: Node, variables: list[Node]) -> bool:
    uses = [variable for variable in variables if node in variable.walk()]
    return len(uses) > 1 and any(v.is_call(*CATEGORICAL) and v.parts[0] == node for v in uses)


def _driving(
    design: Design, variable: Node, variables: list[Node], ratios: list[Node]
) -> Iterator[Node]:
    smooth = [node for node in _smooth_names(variable) if _is_number(design, node)]
    if inside := [ratio for ratio in ratios if ratio in variable.walk()]:
        yield inside[0]
    elif len(variable.names) == 1 and not smooth and variable.kind != "name":
        column = Node("name", variable.names[0])
        is_shared = sum(column in other.walk() for other in variables) > 1
        # A factor that enters twice can only change in both places at once.
        is_factor = design.columns[column.text].is_categorical
        yield (
            column
            if is_shared and (is_factor or _is_also_a_factor(column, variables))
            else variable
        )
    elif smooth or variable.kind == "name":
        names = (Node("name", name) for name in variable.names)
        yield from (n for n in names if n in smooth or design.columns[n.text].is_categorical)
    else:
        yield variable


def _is_number(design: Design, node: Node) -> bool:
    column = design.columns[node.text]
    return not column.is_categorical and not column.missing.any()


def _smooth_names(node: Node) -> Iterator[Node]:
    if node.kind == "name":
        yield node
    elif not is_stepwise(node):
        branches = node.parts[1:] if node.is_call("ifelse", "where") else node.parts
        for part in branches:
            yield from _smooth_names(part)


def _with_ties(design: Design, covariates: list[Covariate]) -> list[Covariate]:
    """Marks jumps along a number, and factors within factors, where the formula joins the two."""
    tied = {covariate.node: covariate for covariate in covariates}
    places = {node: place for place, node in enumerate(tied)}
    pinned = {(places[n], at) for at, d in enumerate(covariates) for n in d.pinned if n in places}
    for first, second in sorted(_sharing_terms(covariates) | pinned):
        one, other = covariates[first], covariates[second]
        if not one.has_groups:
            continue
        if not other.has_groups:
            if cutoffs := find_cutoffs(design, one.node, one.column.values, other.node):
                tied[one.node] = replace(tied[one.node], cutoffs=cutoffs)
        elif other.column.is_categorical and not (
            tied[one.node].nesting or tied[other.node].nesting
        ):
            columns = {one.node: one.column, other.node: other.column}
            if nesting := find_nesting(one.node, other.node, columns):
                both = tuple(sorted({*one.terms, *other.terms}))
                for node in columns:
                    tied[node] = replace(tied[node], nesting=nesting, terms=both)
    return list(tied.values())


def _sharing_terms(covariates: list[Covariate]) -> set[tuple[int, int]]:
    members = defaultdict(list)
    for place, covariate in enumerate(covariates):
        for term in covariate.terms:
            members[term].append(place)
    return {pair for places in members.values() for pair in permutations(places, 2)}


def _with_moderators(covariates: list[Covariate]) -> list[Covariate]:
    places, found = {d.node: place for place, d in enumerate(covariates)}, defaultdict(list)
    jumps = {(places[d.cutoffs.along], at) for at, d in enumerate(covariates) if d.cutoffs}
    for one, other in sorted(_sharing_terms(covariates) | jumps):
        found[one].append(other)
    jumped = {along for along, _ in jumps}
    for place, covariate in enumerate(covariates):
        if any(isinstance(name, Shifted) for whole in covariate.pinned for name in whole.names):
            jumped.add(place)
    return [
        replace(covariate, moderators=tuple(found[place]), has_jump=place in jumped)
        for place, covariate in enumerate(covariates)
    ]
