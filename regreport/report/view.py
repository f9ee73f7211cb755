"""Names and numbers of one analysis, in the form that its sentences need."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from ..core.arrays import Array
from ..core.column import Column
from ..diagnostics.verdict.statements import Claim, Moderation, Statement
from ..effects.covariates import Covariate
from ..effects.marginal import Effect
from ..effects.steps import PERIODS, Step, at_cutoff, change_for, prediction_at
from ..formula.nodes import Node
from ..inference.estimates import Interval, Target
from ..inference.recommended import interval_around
from ..workflows.fit import Analysis
from . import digits
from .document import plain
from .wording import Words, series


@dataclass(frozen=True)
class SaidVariation:
    by: str
    groups: tuple[str, str]  # two levels, or a low and a high value
    are_levels: bool
    is_condition: bool
    effects: list[float]
    is_own: bool
    is_clear: bool
    is_classically_clear: bool


@dataclass(frozen=True)
class Said:
    """An effect on the scale on which it is worded: units, percent or percentage points."""

    variable: str
    unit: str
    level: str
    reference: str
    step: Step
    start: str
    end: str
    period: str
    interval: Interval
    variations: list[SaidVariation]
    is_clear: bool
    is_condition: bool  # such as age >= 65, whose levels need no naming
    cutoff: tuple[str, str] | None  # the variable along which it is a jump, and where
    has_jump: bool  # which is stated apart
    nested: tuple[str, str] | None  # the outer and the inner variable, if it is one of them
    chances: tuple[float, float] | None  # at the two levels
    elasticity: Interval | None

    @property
    def near(self) -> float:
        return min(self.interval.lower, self.interval.upper, key=abs)

    @property
    def far(self) -> float:
        return max(self.interval.lower, self.interval.upper, key=abs)

    def size(self, value: float, roughly: bool = False) -> str:
        return digits.significant(abs(value), 2) if roughly else shown(abs(value), self.interval)


def shown(value: float, interval: Interval) -> str:
    return digits.beside(value, interval.width / 2) if interval.exists else digits.trimmed(value)


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"


def _is_condition(covariate: Covariate) -> bool:
    return covariate.column.kind == "logical" and covariate.node.bare.kind != "name"


class FitView:
    """Templates know it as `v`."""

    def __init__(self, analysis: Analysis, words: Words) -> None:
        self.analysis, self.words = analysis, words
        fit = analysis.fit
        self.design, self.naming = fit.design, fit.design.naming
        self.family, self.scale = fit.family, analysis.scale.kind
        self.is_logistic = fit.family.name == "logistic"  # for the sentences about odds
        self.level, self.miss = digits.level(analysis.options.level), 1 - analysis.options.level
        self.rows, self.coefficients = fit.rows, fit.rank
        self.structure, clusters = self.design.rows.dependence.name, self.design.rows.clusters
        self.cluster_count = len(clusters.levels) if clusters else 0
        self.variables, self.several = len(analysis.covariates), len(analysis.claims) > 1
        self.compares_groups = all(
            covariate.column.is_categorical for covariate in analysis.covariates
        )
        self.modelled = self.name_of(self.design.formula.response)
        self.subject = self.name_of(analysis.scale.subject)
        self.unit = self.naming.unit(analysis.scale.subject)

    def say(self, macro: str, /, **facts: Any) -> Markup:
        return self.words.say(macro, v=self, **facts)

    def labels(self, *keys: str) -> list[str]:
        return list(map(self.words.label, keys))

    @cached_property
    def effects_by_rank(self) -> list[Effect]:
        """Those on page one, then the others from the clearest down."""
        analysis = self.analysis
        stated = {claim.effect.covariate.node for claim in analysis.claims if claim.effect}
        return sorted(
            analysis.effects,
            key=lambda e: (e.covariate.node not in stated, -self.clarity(e.stated)),
        )

    def clarity(self, target: Target) -> float:
        """The estimate in widths of its interval: comparable between variables of any unit."""
        return float(np.nan_to_num(abs(target.estimate) / self.analysis.intervals.of(target).width))

    @property
    def formula(self) -> str:
        """As it was typed, but with a dot written out."""
        formula = self.design.formula
        has_dot = re.search(r"(?<![\w.`])\.(?![\w.`])", formula.text)
        return formula.written_with(formula.terms) if has_dot else formula.text

    @cached_property
    def response(self) -> str:
        if self.scale != "chance":
            return self.subject
        return plain(self.say("chance_of", subject=self.subject, event=self.design.event))

    @property
    def response_axis(self) -> str:
        if self.scale == "chance":
            return f"{self.response[0].upper()}{self.response[1:]} (%)"
        return self.naming.axis(self.analysis.scale.subject)

    @property
    def the_intervals_above(self) -> Markup:
        return self.say("the_intervals_above", several=self.several)

    def name_of(self, node: Node) -> str:
        return self.naming.expression(node)

    def names_of(self, nodes: Sequence[Node]) -> list[str]:
        return list(map(self.name_of, nodes))

    def columns(self, names: Sequence[str]) -> Markup:
        return series(map(self.naming.column, names))

    def role(self, role: str) -> str:
        return self.naming.column(self.design.rows.roles[role])

    def name(self, claim: Claim) -> Markup | str:
        if claim.effect is None:
            return self.analysis.fit.coefficients[claim.target.index].label.replace(
                "Intercept", "the mean"
            )
        effect = claim.effect
        variable = self.name_of(effect.covariate.node)
        level = "" if _is_condition(effect.covariate) else effect.level
        return self.say("claim_name", variable=variable, level=level, reference=effect.reference)

    def name_and_step(self, effect: Effect, letters: int = 1000) -> str:
        """Where it is too long, the level is the last thing to be cut."""
        said = self.said(Claim(effect.stated, effect))
        if said.level and len(said.variable + said.level + said.reference) > letters:
            variable, reference = (_cut(text, 12) for text in (said.variable, said.reference))
            said = replace(said, variable=variable, reference=reference)
        return (
            f"{said.variable}{':' if said.level else ','} {plain(self.say('short_step', s=said))}"
        )

    def units(self, units: Array) -> Markup:
        rows = self.design.rows
        noun = self.role("cluster") if rows.clusters else "" if rows.ids is not None else "row"
        return self.say("named_units", noun=noun, names=rows.unit_names(units))

    def is_clear(self, claim: Claim) -> bool:
        return bool(self.analysis.intervals.of(claim.target).sign)

    def worded(self, interval: Interval, claim: Claim | None = None) -> Interval:
        if claim and claim.effect is None:
            return interval
        values = (interval.estimate, interval.lower, interval.upper)
        return Interval(*(float(self.analysis.scale.change(value)) for value in values))

    def interval(self, claim: Claim, method: str = "") -> Interval:
        return self.worded(self.analysis.intervals.of(claim.target, method), claim)

    def mark(self, claim: Claim | None = None) -> str:
        marks = {"log": "%", "chance": "\u00a0points"}
        return "" if claim and claim.effect is None else marks.get(self.scale, "")

    def value(self, estimate: float, claim: Claim) -> str:
        worded = self.worded(Interval(estimate, np.nan, np.nan), claim)
        return shown(worded.estimate, self.interval(claim)) + self.mark(claim)

    def span(self, interval: Interval, claim: Claim | None = None) -> Markup:
        return self.plain_span(self.worded(interval, claim)) + self.mark(claim)

    def plain_value(self, interval: Interval) -> str:
        return shown(interval.estimate, interval)

    def plain_span(self, interval: Interval, like: Interval | None = None) -> Markup:
        if not interval.exists:
            return Markup.escape(
                self.words.label("withheld") if self.analysis.verdict else digits.NOTHING
            )
        lower, upper = (shown(end, like or interval) for end in (interval.lower, interval.upper))
        return self.say("span", lower=lower, upper=upper)

    def for_step(self, effect: Effect, step: Step) -> Interval:
        """The effect of another step than its own, as it is worded."""
        fit, intervals = self.analysis.fit, self.analysis.intervals
        if effect.level or step == effect.step:
            return self.worded(intervals.of(effect.stated))
        change, gradient = change_for(fit, effect.covariate, step)
        return self.worded(interval_around(self.analysis.task, change, fit.direction(gradient)))

    def said(self, claim: Claim, statement: Statement | None = None) -> Said:
        """Only a statement of page one goes into how its effect varies, and what it comes to."""
        assert claim.effect
        covariate, step = claim.effect.covariate, claim.effect.step
        ends = (step.start, step.end) if step.kind == "between" else (np.nan, np.nan)
        start, end = (self._setting(covariate.column, x, step.size / 100) for x in ends)
        own, cutoff, nesting = claim.interval(self.analysis.intervals), None, covariate.nesting
        for node, at in at_cutoff(covariate, step).items():
            cutoff = self.name_of(node), self._setting(at, at.values[0], 1e-4 * abs(at.values[0]))
        jumps = (other.cutoffs for other in self.analysis.covariates if other.cutoffs)
        variations = statement.variations if statement else ()
        threshold = statement.threshold if statement else 0
        return Said(
            variable=self.name_of(covariate.node),
            unit=self.naming.unit(covariate.node),
            level=claim.effect.level,
            reference=claim.effect.reference,
            step=step,
            start=start,
            end=end,
            period=PERIODS.get(step.size, ""),
            interval=self.worded(own),
            variations=[self._variation(covariate, one, threshold) for one in variations],
            is_clear=bool(own.sign) and (statement is None or statement.is_clear),
            is_condition=_is_condition(covariate),
            cutoff=cutoff,
            has_jump=any(jump.along == covariate.node for jump in jumps),
            nested=(self.name_of(nesting.outer), self.name_of(nesting.inner)) if nesting else None,
            chances=self._chances(claim.effect) if statement else None,
            elasticity=self._elasticity(claim.effect, own),
        )

    def _chances(self, effect: Effect) -> tuple[float, float] | None:
        covariate, step = effect.covariate, effect.step
        if self.scale != "chance" or not step.is_fixed:
            return None
        held = at_cutoff(covariate, step)
        before = prediction_at(self.analysis.fit, covariate, step.start, covariate.terms, held)[0]
        after = before + effect.stated.estimate
        return (before, after) if min(before, after) >= 0 and max(before, after) <= 1 else None

    def _elasticity(self, effect: Effect, own: Interval) -> Interval | None:
        if self.scale != "log" or effect.step.kind != "percent":
            return None
        factor = self.analysis.scale.per_unit / np.log1p(effect.step.size)
        return Interval(factor * own.estimate, factor * own.lower, factor * own.upper)

    def _setting(self, column: Column, value: float, span: float) -> str:
        if np.isnan(value):
            return ""
        if column.kind != "number":
            return column.show(value if span < 0.02 else round(value))
        text = digits.trimmed(float(np.round(value, 1 - int(np.floor(np.log10(span or 1))))), 12)
        return text.replace(",", "") if 1800 < value < 2100 else text

    def _variation(
        self, covariate: Covariate, tested: Moderation, threshold: float
    ) -> SaidVariation:
        variation, by = tested.variation, tested.variation.by
        effects = [float(self.analysis.scale.change(value)) for value in variation.effects]
        span = abs(variation.settings[1] - variation.settings[0])
        low, high = (self._setting(by.column, value, span / 100) for value in variation.settings)
        return SaidVariation(
            by=self.name_of(by.node),
            groups=(low, high),
            are_levels=by.column.is_categorical,
            is_condition=_is_condition(by),
            effects=effects,
            is_own=by.node == covariate.node,
            is_clear=tested.p_value < threshold,
            is_classically_clear=tested.classical_p < threshold,
        )
