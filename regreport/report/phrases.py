"""One effect, in the pieces from which its sentence is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..core.column import Column, looks_like_year
from ..diagnostics.verdict.claims import Claim
from ..diagnostics.verdict.statements import Moderation, Statement
from ..effects.covariates import Covariate
from ..effects.marginal import Effect, chances_of, counts_of
from ..effects.steps import PERIODS, Step, at_cutoff
from ..formula.nodes import Shifted
from ..inference.estimates import Interval
from . import digits

if TYPE_CHECKING:
    from .view import FitView


@dataclass(frozen=True)
class VariationPhrase:
    by: str
    groups: tuple[str, str]  # two levels, or a low and a high value
    are_levels: bool
    is_condition: bool
    effects: list[float]
    is_own: bool
    is_clear: bool
    is_classically_clear: bool


@dataclass(frozen=True)
class Change:
    interval: Interval

    @property
    def near(self) -> float:
        return min(self.interval.lower, self.interval.upper, key=abs)

    @property
    def far(self) -> float:
        return max(self.interval.lower, self.interval.upper, key=abs)

    def size(self, value: float, roughly: bool = False) -> str:
        return digits.significant(abs(value), 2) if roughly else shown(abs(value), self.interval)


@dataclass(frozen=True)
class EffectPhrase(Change):
    """An effect on the scale on which it is worded: units, percent or percentage points."""

    variable: str
    unit: str
    level: str
    reference: str
    step: Step
    start: str
    end: str
    period: str
    variations: list[VariationPhrase]
    is_clear: bool
    is_condition: bool  # such as age >= 65, whose levels need no naming
    cutoff: tuple[str, str] | None  # the variable along which it is a jump, and where
    has_jump: bool  # which is stated apart
    nested: tuple[str, str] | None  # the outer and the inner variable, if it is one of them
    chances: tuple[float, float] | None  # at the two levels
    counts: tuple[float, float] | None  # expected before and after the step, per unit of exposure
    elasticity: Interval | None
    is_cause: bool  # the variable was assigned at random
    moves_offset: bool
    lags: list[int]  # that the effect sums over
    horizon: str  # as the covariate's, or "settled" where it lasts through the earlier responses
    immediate: Change | None  # the first part of a lasting effect
    delay: int  # the periods before that
    group: str  # the one that it is averaged over


def shown(value: float, interval: Interval) -> str:
    if not interval.exists:
        return digits.trimmed(value)
    # The interval of a ratio can reach thousands of percent on one side only.
    is_lopsided = interval.upper - interval.estimate > 3 * (interval.estimate - interval.lower)
    return digits.beside(value, min(interval.width / 2, 5 * abs(value) if is_lopsided else np.inf))


def is_condition(covariate: Covariate) -> bool:
    return covariate.column.kind == "logical" and covariate.node.bare.kind != "name"


def phrase_of(v: "FitView", claim: Claim, statement: Statement | None = None) -> EffectPhrase:
    """Only a statement of page one goes into how its effect varies, and what it comes to."""
    assert claim.effect
    covariate, step = claim.effect.covariate, claim.effect.step
    ends = (step.start, step.end) if step.kind == "between" else (np.nan, np.nan)
    start, end = (_labelled(v, covariate, x, step.size / 100) for x in ends)
    level, reference = (
        v.naming.level(covariate.node, one) for one in (claim.effect.level, claim.effect.reference)
    )
    # A number such as 0 or 1 reads as a level once it has a label.
    if step.kind == "between" and end != _setting(covariate.column, step.end, step.size / 100):
        level, reference = end, start
    within, lag = claim.effect.within, covariate.node.text
    is_lasting, immediate = covariate.horizon == "lasting", claim.effect.immediate
    own, cutoff, nesting = claim.interval(v.analysis.estimates), None, covariate.nesting
    for node, at in at_cutoff(covariate, step).items():
        cutoff = v.name_of(node), _setting(at, at.values[0], 1e-4 * abs(at.values[0]))
    jumps = (other.cutoffs for other in v.analysis.covariates if other.cutoffs)
    variations = statement.variations if statement else ()
    threshold = statement.threshold if statement else 0
    return EffectPhrase(
        variable=v.name_of(
            lag.source if isinstance(lag, Shifted) and lag.is_lag and is_lasting else covariate.node
        ),
        unit=v.naming.unit(covariate.node),
        level=level,
        reference=reference,
        step=step,
        start=start,
        end=end,
        period=v.words.label(f"period.{PERIODS[step.size]}") if step.kind == "days" else "",
        interval=v.worded(own),
        variations=[_variation(v, covariate, one, threshold) for one in variations],
        is_clear=bool(own.sign) and (statement is None or statement.is_clear),
        is_condition=is_condition(covariate),
        cutoff=cutoff,
        has_jump=any(jump.along == covariate.node for jump in jumps)
        or any(isinstance(name, Shifted) for whole in covariate.pinned for name in whole.names),
        nested=(v.name_of(nesting.outer), v.name_of(nesting.inner)) if nesting else None,
        chances=chances_of(v.analysis.fit, claim.effect)
        if statement and v.scale == "chance"
        else None,
        counts=_counts(v, claim.effect) if statement and v.scale == "count" else None,
        elasticity=v.analysis.scale.elasticity(own, step),
        is_cause=v.analysis.questions.is_randomised(covariate),
        moves_offset=any(use in v.design.formula.offsets for use in covariate.uses),
        lags=covariate.lags,
        horizon="settled" if covariate.feedback else covariate.horizon,
        immediate=Change(v.worded(v.analysis.estimates.of(immediate))) if immediate else None,
        delay=lag.periods if isinstance(lag, Shifted) and lag.is_lag else 0,
        group=v.level_of(within.by, within.value) if within else "",
    )


def _counts(v: "FitView", effect: Effect) -> tuple[float, float] | None:
    found, exposure = counts_of(effect), v.analysis.scale.mean_exposure
    return (found[0] / exposure, found[1] / exposure) if found else None


def _labelled(v: "FitView", covariate: Covariate, value: float, span: float) -> str:
    exact, label = covariate.column.show(value), v.level_of(covariate, value)
    return label if label != exact else _setting(covariate.column, value, span)


def _setting(column: Column, value: float, span: float) -> str:
    if np.isnan(value):
        return ""
    if column.kind != "number":
        return column.show(value if span < 0.02 else round(value))
    text = digits.trimmed(float(np.round(value, 1 - int(np.floor(np.log10(span or 1))))), 12)
    return text.replace(",", "") if looks_like_year(value) else text


def _variation(
    v: "FitView", covariate: Covariate, tested: Moderation, threshold: float
) -> VariationPhrase:
    variation, by = tested.variation, tested.variation.by
    effects = [float(v.analysis.scale.change(value)) for value in variation.effects]
    span = abs(variation.settings[1] - variation.settings[0])
    low, high = (_labelled(v, by, value, span / 100) for value in variation.settings)
    return VariationPhrase(
        by=v.name_of(by.node),
        groups=(low, high),
        are_levels=by.column.is_categorical,
        is_condition=is_condition(by),
        effects=effects,
        is_own=by.node == covariate.node,
        is_clear=tested.p_value < threshold,
        is_classically_clear=tested.classical_p < threshold,
    )
