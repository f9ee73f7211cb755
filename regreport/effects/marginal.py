"""One effect per variable, in the variable's own units, through whatever terms it enters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.findings import EffectLost, Finding
from ..inference.estimates import Contrasts, Target
from ..model.fit import Fit
from ..results.estimands import MOST_LEVELS, Change, Setting, Step
from .averages import Average, divisor_of
from .claims import Claim
from .covariates import Covariate, moderators
from .model import Model
from .steps import at_cutoff, average_slope, change_for, last_start, prediction_at, steps_for

MOST_MODERATORS = 8
BENT_LOG_ODDS = 3  # over a shorter stretch of log odds, a logistic curve is nearly straight
STARTS = 15


@dataclass(frozen=True)
class Variation:
    """The stated effect at two values of a variable, with all else as it is."""

    by: Covariate
    settings: tuple[float, float]  # a low and a high value, or the two levels furthest apart
    effects: tuple[float, float]
    gaps: Array  # the differences that are all zero if the effect does not vary
    directions: Array


@dataclass(frozen=True)
class Effect:
    """A step in one variable, and where its estimates are."""

    covariate: Covariate
    estimand: Change
    stated: Target  # for the step; for counts, the logarithm of a ratio
    per_unit: Target  # or against the reference level
    whole: Target  # for the step, in the response's units
    immediate: Claim | None = None  # the first period's part of a lasting effect
    variations: tuple[Variation, ...] = ()

    @property
    def step(self) -> Step:
        return self.estimand.step

    @property
    def claim(self) -> Claim:
        return Claim(self.estimand, self.stated, (self.covariate,))


def estimate_effects(
    model: Model, wanted: list[Covariate], contrasts: Contrasts
) -> tuple[list[Effect], list[Finding]]:
    effects, findings = [], list[Finding]()
    for covariate in wanted:
        lost = []
        for step in steps_for(covariate):
            if effect := effect_of(model, covariate, step, contrasts):
                size = np.linalg.norm(contrasts.direction(effect.stated))
                found = _variations(model.fit, covariate, step, model.covariates)
                real = (one for one in found if np.linalg.norm(one.directions) > 1e-6 * size)
                effects.append(replace(effect, variations=tuple(real)))
            else:
                lost.append(covariate.column.show(step.end) if step.kind == "level" else "")
        if lost and not covariate.is_absorbed:
            findings.append(EffectLost(column=covariate.name, levels=lost))
    return effects, findings


def effect_of(
    model: Model,
    covariate: Covariate,
    step: Step,
    contrasts: Contrasts,
    within: Setting | None = None,
) -> Effect | None:
    fit, estimand = model.fit, model.change(covariate, step, within)
    among = model.rows_within(within) if within else None
    change, direction = model.measure(estimand)
    if covariate.is_absorbed or direction is None:
        return None

    def added(along: Array, estimate: float) -> Target:
        divisor = divisor_of(fit, covariate.feedback, along)
        return replace(contrasts.add(along, estimate), divisor=divisor)

    stated = target = added(direction, change)
    if fit.family.is_multiplicative:
        change, gradient = change_for(fit, covariate, step, among=among, absolute=True)
        if (in_counts := fit.direction(gradient)) is None:
            return None
        target = contrasts.add(in_counts, change)
    whole = target
    if step.kind != "level":
        target = whole.times(1 / step.size)
        is_constant = (
            covariate.is_straight and fit.family.has_identity_link and step.kind != "percent"
        )
        if not (is_constant or covariate.cutoffs or covariate.nesting):
            slope, gradient = average_slope(fit, covariate, among)
            # A square root has no slope at zero, and then the step's average stands in for it.
            if (along := fit.direction(gradient)) is not None:
                target = added(along, slope)
    immediate = None
    if covariate.horizon == "lasting" and not (within or covariate.is_also_differenced):
        change, gradient = change_for(fit, covariate.at_once(), step)
        if (along := fit.direction(gradient)) is not None:
            immediate = Claim(model.change(covariate.at_once(), step), contrasts.add(along, change))
    return Effect(covariate, estimand, stated, target, whole, immediate)


def chances_of(fit: Fit, effect: Effect) -> tuple[float, float] | None:
    """The chances at the two levels that the effect compares, if both are possible."""
    covariate, step = effect.covariate, effect.step
    if not step.is_fixed or effect.estimand.within:
        return None
    held = at_cutoff(covariate, step)
    before = prediction_at(fit, covariate, step.start, covariate.terms, held)[0]
    after = before + effect.stated.estimate
    return (before, after) if min(before, after) >= 0 and max(before, after) <= 1 else None


def along_the_curve(fit: Fit, effect: Effect) -> tuple[Array, Array] | None:
    """Some starts across the variable's range, and the step's effect on a chance from each."""
    covariate, step = effect.covariate, effect.step
    is_bent = fit.family.takes_trials and np.ptp(fit.predictor) > BENT_LOG_ODDS
    if step.is_fixed or not is_bent or covariate.feedback or covariate.has_jump:
        return None
    starts = typical_starts(covariate, step, STARTS, 0.02)
    return starts, np.array([change_for(fit, covariate, step, start=x[None])[0] for x in starts])


def counts_of(effect: Effect) -> tuple[float, float] | None:
    """The expected count before and after the step."""
    if not (growth := np.expm1(min(effect.stated.estimate, 700))):
        return None
    before = float(effect.whole.estimate / growth)
    return before, before + effect.whole.estimate


def _variations(
    fit: Fit, covariate: Covariate, step: Step, covariates: Sequence[Covariate]
) -> Iterator[Variation]:
    """How the effect varies along the variable's range, and with each that it interacts with."""
    if len(covariate.column.levels) > MOST_LEVELS:
        return
    is_even = covariate.is_straight or (covariate.is_straight_in_logs and step.kind == "percent")
    is_curved = not (step.is_fixed or is_even)
    others = moderators(covariate, covariates)
    if len(others) > MOST_MODERATORS:
        others.sort(key=lambda by: -_shared_strength(fit, covariate, by))
        del others[MOST_MODERATORS:]
    # No value could be given to all the rows, on both sides of a jump.
    if is_curved and not any(map(covariate.is_tied_to, others)):
        others.insert(0, covariate)
    for by in others:
        is_tied = by is not covariate and covariate.is_tied_to(by)
        if len(by.column.levels) > MOST_LEVELS or (
            is_tied and (step.is_fixed or not by.has_groups)
        ):
            continue
        if by.nesting and by.nesting.outer == by.node:  # covered under the inner factor
            continue
        settings = typical_starts(by, step) if by is covariate else typical_values(by, 2)
        changes = [_change_where(fit, covariate, step, by, value, is_tied) for value in settings]
        effects, gradients = map(np.array, zip(*changes, strict=True))
        directions, estimable = fit.directions(gradients[1:] - gradients[0])
        if len(settings) > 1 and estimable.all():
            gaps = effects[1:] - effects[0]
            ends = [effects.argmin(), effects.argmax()]
            ends = ends if by.column.is_categorical and len(settings) > 2 else sorted(ends)
            yield Variation(by, tuple(settings[ends]), tuple(effects[ends]), gaps, directions)


def _shared_strength(fit: Fit, one: Covariate, other: Covariate) -> float:
    return fit.term_strengths[[*{*one.terms} & {*other.terms}]].max(initial=0)


def _change_where(
    fit: Fit, covariate: Covariate, step: Step, by: Covariate, value: float, is_tied: bool
) -> Average:
    if by is covariate:
        return change_for(fit, covariate, step, start=np.array([value]))
    if is_tied:  # only these rows could have that value
        return change_for(fit, covariate, step, among=by.column.values == value)
    return change_for(fit, covariate, step, by.setting(value))


def typical_values(covariate: Covariate, count: int, tail: float = 0.15) -> Array:
    values = covariate.column.values
    if covariate.has_groups:
        return np.unique(values)
    ends = np.quantile(values, np.linspace(tail, 1 - tail, count), method="nearest")
    ends = ends if ends[0] < ends[-1] else np.array([values.min(), values.max()])
    return np.unique(round_values(ends).clip(values.min(), values.max()))


def typical_starts(covariate: Covariate, step: Step, count: int = 5, tail: float = 0.15) -> Array:
    """Round values across a number's range, from each of which the whole step stays in the data."""
    values = covariate.column.values
    last = last_start(values, step)
    starts = typical_values(covariate, count, tail)
    if starts[-1] > last and (values <= last).any():
        possible = replace(covariate, column=covariate.column.take(np.flatnonzero(values <= last)))
        return typical_values(possible, count, tail)
    return starts


def round_values(values: Array) -> Array:
    """Rounds to about a tenth of the range, but never to zero, which has no logarithm."""
    decimals = 1 - int(np.floor(np.log10(np.ptp(values) / 2 or 1)))
    return np.where(values.round(decimals) == 0, values, values.round(decimals))
