"""Names and numbers of one analysis, in the form that its sentences need."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from ..core.arrays import Array
from ..core.column import Column, looks_like_year
from ..diagnostics.verdict.claims import Claim
from ..effects.covariates import Covariate
from ..effects.curves import curves_along
from ..effects.marginal import Effect, Subgroup
from ..effects.questions import Contrast
from ..formula.nodes import Node
from ..inference.estimates import Interval
from ..inference.expressions import Expression
from ..workflows.fit import Analysis
from . import digits
from .document import Text, plain
from .level_order import by_number
from .phrases import Change, is_condition, phrase_of, shown
from .wording import Words, series


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"


class FitView:
    """Templates know it as `v`."""

    def __init__(self, analysis: Analysis, words: Words) -> None:
        self.analysis, self.words = analysis, words
        fit = analysis.fit
        self.design, self.naming = fit.design, fit.design.naming
        self.family, self.scale = fit.family, analysis.scale.kind
        self.is_logistic, self.is_robust = (fit.family.name == x for x in ("logistic", "robust"))
        self.in_percent, self.weight_kind = analysis.scale.is_relative, self.design.rows.weight_kind
        self.level, self.miss = digits.level(analysis.options.level), 1 - analysis.options.level
        self.rows, self.coefficients = fit.cases, fit.rank
        self.count_key = "cases" if self.design.rows.is_split else "rows"
        self.structure, clusters = self.design.rows.dependence.name, self.design.rows.clusters
        self.cluster_count = len(clusters.levels) if clusters else 0
        self.cluster_names = [self.role(r) for r in self.design.rows.roles if r.endswith("cluster")]
        self.absorbed = list(map(self.naming.term, self.design.formula.absorbed))
        self.variables, self.several = len(analysis.covariates), len(analysis.claims) > 1
        self.compares_groups = all(
            covariate.column.is_categorical for covariate in analysis.covariates
        )
        response = self.design.formula.response
        self.modelled = self.name_of(response.parts[0] if response.is_call("cbind") else response)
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
            key=lambda e: (
                e.covariate.node not in stated,
                -analysis.estimates.of(e.stated).clarity,
            ),
        )

    @property
    def formula(self) -> str:
        """As it was typed, but with a dot written out."""
        formula = self.design.formula
        has_dot = re.search(r"(?<![\w.`])\.(?![\w.`])", formula.text)
        return formula.written_with(formula.terms) if has_dot else formula.text

    @cached_property
    def response(self) -> str:
        if exposure := self.analysis.scale.exposure:
            names = {"exposure": self.name_of(exposure), "unit": self.naming.unit(exposure)}
            return plain(self.say("rate_of", **names))
        if self.scale != "chance":
            return self.subject
        event = self.naming.level(self.design.formula.response, self.design.event)
        return plain(self.say("chance_of", subject=self.subject, event=event))

    @property
    def response_axis(self) -> str:
        if self.scale == "chance":
            return f"{self.response[0].upper()}{self.response[1:]} (%)"
        scale = self.analysis.scale
        return self.response if scale.exposure else self.naming.axis(scale.subject)

    @property
    def predicted(self) -> str:
        """A scenario has its own exposure, so its prediction is a count and not a rate."""
        return self.subject if self.scale == "count" else self.response

    @property
    def row(self) -> str:
        """What the sample is counted in."""
        return self.words.label("a_case" if self.design.rows.is_split else "a_row")

    @property
    def the_intervals_above(self) -> Markup:
        return self.say("the_intervals_above", several=self.several)

    def name_of(self, node: Node) -> str:
        return self.naming.expression(node)

    def names_of(self, nodes: Sequence[Node]) -> list[str]:
        return list(map(self.name_of, nodes))

    def columns(self, names: Sequence[str], last: str = "and") -> Markup:
        return series(map(self.naming.column, names), last=last)

    def role(self, role: str) -> str:
        return self.naming.column(self.design.rows.roles[role])

    def level_of(self, covariate: Covariate, value: float) -> str:
        return self.naming.level(covariate.node, covariate.column.show(value))

    def cell(self, name: str, column: Column, row: int, with_unit: bool = True) -> str:
        """A value of a scenario: as it was typed, but without the digits of a computed one."""
        node, value = Node("name", name), float(column.values[row])
        label = self.naming.level(node, written := column.show(value))
        if (
            column.kind != "number"
            or label != written
            or (looks_like_year(value) and value % 1 == 0)
        ):
            return label
        size = digits.trimmed(value, 12 if value % 1 == 0 or float(f"{value:.6g}") == value else 4)
        return (
            plain(self.say("amount", size=size, unit=self.naming.unit(node))) if with_unit else size
        )

    def mean_of(self, column: Column, mean: float, is_share: bool) -> str:
        if is_share or column.kind == "date":
            return digits.percent(mean) if is_share else column.show(round(mean))
        return digits.beside(mean, column.values.std() / 3)

    @property
    def stops_short(self) -> bool:
        """Whether a figure of page one leaves out what the earlier responses carry on."""
        stated = (d for claim in self.analysis.claims for d in self.analysis.variables_of(claim))
        is_contrast = any(claim.contrast for claim in self.analysis.claims)
        return bool(self.design.earlier_responses) and (
            is_contrast or any(d.horizon == "immediate" for d in stated)
        )

    @property
    def explained(self) -> str:
        """What a share of the variation is a share of."""
        return plain(self.say("beyond_offset", has_offset=bool(self.design.formula.offsets)))

    def variables_of(self, claim: Claim) -> Markup:
        return series(self.name_of(one.node) for one in self.analysis.variables_of(claim))

    def contrast_name(self, contrast: Contrast) -> str:
        return contrast.name or self.written(contrast.expression)

    def written(self, expression: Expression) -> str:
        labels = {coefficient.name: coefficient.label for coefficient in self.design.coefficients}
        labels = {name: f"[{x}]" if re.search("[:×]", x) else x for name, x in labels.items()}
        text = expression.tree.show(labels.__getitem__).replace(" - ", " − ")
        return f"exp({text})" if expression.is_exponent else text

    def means(self, covariate: Covariate) -> dict[float, Interval]:
        """Of each group, adjusted for the other variables, on the response's original scale."""
        analysis = self.analysis
        (curve,) = curves_along(analysis.fit, analysis.task, covariate, None)
        ends = analysis.scale.original(np.column_stack([curve.mean, curve.lower, curve.upper]))
        order = by_number([covariate.column.show(x) for x in curve.x])
        return {curve.x[at]: Interval(*map(float, ends[at])) for at in order}

    def name(self, claim: Claim) -> Markup | str:
        if claim.contrast:
            return self.contrast_name(claim.contrast)
        if claim.effect is None:
            coefficient = self.analysis.fit.coefficients[claim.target.index]
            return self.words.label("the_mean") if coefficient.term < 0 else coefficient.label
        effect = claim.effect
        variable = self.name_of(effect.covariate.node)
        level, reference = (
            self.naming.level(effect.covariate.node, one)
            for one in (effect.level, effect.reference)
        )
        level = "" if is_condition(effect.covariate) else level
        name = self.say("claim_name", variable=variable, level=level, reference=reference)
        return self.in_group(name, effect.within)

    def in_group(self, name: Text, within: Subgroup | None) -> Markup:
        by, group = (
            (self.name_of(within.by.node), self.level_of(within.by, within.value))
            if within
            else ("", "")
        )
        return self.say("in_group", name=name, by=by, group=group)

    def name_and_step(self, effect: Effect, letters: int = 1000) -> str:
        """Where it is too long, the level is the last thing to be cut."""
        said = phrase_of(self, Claim(effect.stated, effect))
        if said.level and len(said.variable + said.level + said.reference) > letters:
            variable, reference = (_cut(text, 12) for text in (said.variable, said.reference))
            said = replace(said, variable=variable, reference=reference)
        name = (
            f"{said.variable}{':' if said.level else ','} {plain(self.say('short_step', s=said))}"
        )
        return plain(self.in_group(name, effect.within))

    def units(self, units: Array) -> Markup:
        rows = self.design.rows
        noun = (
            self.role("cluster")
            if rows.clusters
            else ""
            if rows.ids is not None
            else self.words.label("a_row")
        )
        names = list(dict.fromkeys(rows.unit_names(units)))
        cases = len(units) * (rows.is_split and not rows.clusters)
        return self.say("named_units", noun=noun, names=names, cases=cases)

    def named_rows(self, rows: Iterable[int], most: int = 6) -> Markup:
        sample = self.design.rows
        names = list(dict.fromkeys(map(sample.name, rows)))
        noun = self.words.label("a_row") if sample.ids is None else ""
        return self.say("named_units", noun=noun, names=names, most=most)

    def is_clear(self, claim: Claim) -> bool:
        return bool(self.analysis.estimates.of(claim.target).sign)

    def worded(self, interval: Interval, claim: Claim | None = None) -> Interval:
        if claim and claim.contrast:
            return Interval(*map(claim.contrast.expression.shown, interval.ends.values()))
        is_raw = claim and claim.effect is None
        return interval if is_raw else self.analysis.scale.interval(interval)

    def interval(self, claim: Claim, method: str = "") -> Interval:
        return self.worded(self.analysis.estimates.of(claim.target, method), claim)

    def mark(self, claim: Claim | None = None) -> str:
        return "" if claim and claim.effect is None else self.words.label(f"mark.{self.scale}")

    def value(self, estimate: float, claim: Claim) -> str:
        worded = self.worded(Interval(estimate, np.nan, np.nan), claim)
        return shown(worded.estimate, self.interval(claim)) + self.mark(claim)

    def span(self, interval: Interval, claim: Claim | None = None) -> Markup:
        return self.plain_span(self.worded(interval, claim)) + self.mark(claim)

    shown = staticmethod(shown)

    def as_change(self, interval: Interval) -> Change:
        return Change(interval)

    def plain_value(self, interval: Interval) -> str:
        return shown(interval.estimate, interval)

    def plain_span(self, interval: Interval, like: Interval | None = None) -> Markup:
        if not interval.exists:
            return Markup.escape(
                self.words.label("withheld") if self.analysis.verdict else digits.NOTHING
            )
        lower, upper = (shown(end, like or interval) for end in (interval.lower, interval.upper))
        return self.words.span(lower, upper)
