"""Recognises a difference in differences, however its formula is written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np
import pandas as pd

from ..core.arrays import Array, is_constant_within
from ..core.column import Column
from ..design.design import Design
from ..formula.naming import column_of
from ..formula.nodes import Node
from ..results.estimands import Setting, Switch, Variable
from .times import factors_of
from .words import AFTER, UNTREATED, in_order, level_after, names_a_treatment

MOST_UNITS = 4  # the largest factors, of which one names the units
FEWEST_UNITS = 4  # for a factor with no name of a time to pass for the periods
FEW_LAPSES = 0.2  # a column that is on and off by chance has far more


@dataclass(frozen=True)
class Rollout:
    """A treatment over a design's rows. Periods are numbered in their order."""

    switch: Switch
    is_on: Array
    units: Array
    periods: Array
    labels: list[str]  # of the periods

    @classmethod
    def of(cls, design: Design, switch: Switch, more: Mapping[str, Column]) -> "Rollout":
        columns = {**more, **role_columns(design), **design.columns}
        marks = [_holds(design, condition) for condition in switch.conditions]
        units = columns[switch.unit].values if switch.unit else marks[0]
        time = (
            in_order(columns[switch.period]) if switch.period else Column("number", 1.0 * marks[1])
        )
        assert time
        periods, distinct = pd.factorize(time.values, sort=True)
        labels = list(map(time.show, distinct))
        return cls(switch, treated_rows(design, switch), pd.factorize(units)[0], periods, labels)

    @cached_property
    def starts(self) -> Array:
        """Each unit's first treated period, or one after the last."""
        first = np.full(self.units.max() + 1, len(self.labels))
        np.minimum.at(first, self.units[self.is_on], self.periods[self.is_on])
        return first

    @cached_property
    def since(self) -> Array:
        return self.periods - self.starts[self.units]

    @property
    def mostly_stays_on(self) -> bool:
        """Few rows lapse, beside both those that are on and those that await a start."""
        awaiting = (self.since < 0) & (self.starts[self.units] < len(self.labels))
        lapsed = (self.since >= 0) & ~self.is_on
        return bool(lapsed.sum() <= FEW_LAPSES * min(self.is_on.sum(), awaiting.sum()))

    @property
    def stays_on(self) -> bool:
        return bool(((self.since >= 0) == self.is_on).all())

    @cached_property
    def beginnings(self) -> list[int]:
        """The fewest starts that fit all units. A gap in a unit's rows hides when it began."""
        last_off, is_before = np.full(len(self.starts), -1), self.since < 0
        np.maximum.at(last_off, self.units[is_before], self.periods[is_before])
        is_seen = (last_off >= 0) & (self.starts < len(self.labels))
        found = [-1]
        for on, off in sorted({*zip(self.starts[is_seen], last_off[is_seen], strict=True)}):
            if off >= found[-1]:
                found.append(int(on))
        return found[1:]

    @property
    def has_comparison(self) -> bool:
        """Whether some unit begins while another is still untreated."""
        return bool(self.beginnings and (self.periods[~self.is_on] >= self.beginnings[0]).any())


def role_columns(design: Design) -> dict[str, Column]:
    rows = design.rows
    given = {"cluster": rows.clusters, "panel": rows.panel, "time": rows.time}
    return {rows.roles[role]: column for role, column in given.items() if column}


def _holds(design: Design, condition: Setting) -> Array:
    return design.evaluator()(condition.variable.node).values == condition.value


def treated_rows(design: Design, switch: Switch) -> Array:
    marks = [_holds(design, condition) for condition in switch.conditions]
    if switch.first is not None:
        time = in_order(design.columns[switch.period])
        assert time
        marks.append(time.values >= switch.first)
    return np.asarray(np.all(marks, axis=0))


def rollouts(
    design: Design, times: Mapping[str, Column], is_asked: bool = False
) -> Iterator[tuple[int, Rollout]]:
    """The terms that a treatment may be, each with its rollout. It need not stay on."""
    ordered = {name: in_order(time) for name, time in times.items() if not time.missing.any()}
    times = {name: time for name, time in ordered.items() if time}
    terms = design.formula.terms
    if not (
        times
        or any(_is_phase(design, v) for term in terms for v in term)
        or len(factors_of(design)) > 1
    ):
        return
    search = _Search(design, times, is_asked)
    for index, term in reversed(list(enumerate(terms))):
        names = {name for variable in term for name in variable.names}
        others = ({name for v in other for name in v.sources} for other in terms if other != term)
        if len(term) <= 2 and not any(names <= other for other in others):
            for switch in search.of_product(term) if term[1:] else search.of_column(term[0]):
                yield index, Rollout.of(design, switch, times)


def _is_phase(design: Design, node: Node) -> bool:
    return _after(design, node) is not None


def _after(design: Design, node: Node) -> float | None:
    """The value that means after, where its own words say so."""
    column = design.columns.get(column_of(node))
    if column and len(column.levels) == 2 and (code := level_after(column.levels)) is not None:
        return code
    is_named = AFTER.fullmatch(column_of(node))
    return design.evaluator()(node).values.max() if is_named else None


class _Search:
    def __init__(self, design: Design, times: Mapping[str, Column], is_asked: bool) -> None:
        self.is_asked = is_asked
        self.design, self.times, self.evaluate = design, times, design.evaluator()
        factors = sorted(factors_of(design).items(), key=lambda pair: -pair[1].max())
        self.baselines = dict(factors)
        for node, *others in design.formula.terms:
            if not others and node.names[:1] and self._settings(node):
                self.baselines.setdefault(str(node), pd.factorize(self.evaluate(node).values)[0])
        declared = {n: c.codes for n, c in role_columns(design).items() if n not in times}
        self.units = {n: c for n, c in (*factors[:MOST_UNITS], *declared.items()) if n not in times}

    def _settings(self, node: Node) -> list[Setting]:
        """Its two values, first the one that is likelier to mean treated; or none."""
        column = self.evaluate(node)
        if column.kind == "basis" or len(values := pd.unique(column.values)) != 2:
            return []
        variable = Variable(node, column.kind, column.levels, has_groups=True)
        settings = [Setting(variable, float(value)) for value in sorted(values, reverse=True)]
        return sorted(settings, key=lambda one: bool(UNTREATED.fullmatch(one.text)))

    def _has_baseline(self, values: Array) -> bool:
        return any(is_constant_within(values, codes) for codes in self.baselines.values())

    def _unit_of(self, group: Array) -> str:
        within = (
            name
            for name, codes in self.units.items()
            if codes.max() > 1 and is_constant_within(group, codes)
        )
        return max(within, key=lambda name: self.units[name].max(), default="")

    def of_column(self, node: Node) -> Iterator[Switch]:
        """A column that comes on, beside baselines for when and for whom it does."""
        columns = self.design.columns
        periods = [
            *self.times,
            *(n for n in self.baselines if n in columns and in_order(columns[n])),
        ]
        for on, unit, period in product(self._settings(node), self.units, dict.fromkeys(periods)):
            is_named = period in self.times or _is_phase(self.design, Node("name", period))
            if len({unit, period, column_of(node) or ""}) < 3 or not (
                is_named or self.units[unit].max() + 1 >= FEWEST_UNITS
            ):
                continue
            found = Rollout.of(self.design, Switch((on,), unit, period), self.times)
            others = [codes for name, codes in self.baselines.items() if name != str(node)]
            phases = np.searchsorted(found.beginnings, found.periods, "right")
            cohorts = np.searchsorted(found.beginnings, found.starts, "right")
            cohorts = (cohorts + (found.starts == len(found.labels)))[found.units]
            if (
                found.beginnings
                and (is_named or len(found.labels) > 2)
                and all(
                    any(is_constant_within(values, codes) for codes in others)
                    for values in (phases, cohorts)
                )
            ):
                yield found.switch

    def of_product(self, term: tuple[Node, ...]) -> Iterator[Switch]:
        """A group times before and after, or times each period."""
        for group, phase in permutations(term):
            values, when = self.evaluate(group).values, self.evaluate(phase)
            if not ((groups := self._settings(group)) and self._has_baseline(values)):
                continue
            if when.kind == "basis" or not self._has_baseline(when.values):
                continue
            unit, name = self._unit_of(values), column_of(phase) or ""
            for on in self._settings(phase):
                is_later = when.values == on.value
                clocks = (
                    n
                    for n, t in self.times.items()
                    if t.values[is_later].min() > t.values[~is_later].max()
                )
                if (period := next(clocks, "")) or on.value == _after(self.design, phase):
                    yield Switch((groups[0], on), unit, period)
            # Without such a sign, a group times the years is an ordinary interaction.
            is_meant = self.is_asked or name in self.design.references
            is_meant |= names_a_treatment(column_of(group), groups[0].variable.levels)
            if is_meant and name in self.times and len(when.levels) > 2:
                # The periods after the reference are the treated ones.
                time = self.times[name].values
                reference = self.design.references.get(name, when.present_levels()[0])
                later = time[time > time[when.values == when.levels.index(reference)][0]]
                yield from (
                    [Switch((groups[0],), unit, name, float(later.min()))] if len(later) else []
                )
