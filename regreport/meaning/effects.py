"""One effect per variable, in the variable's own units, through whatever terms it enters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..findings import Finding, caution
from ..formula.nodes import Node
from ..inference.results import Contrasts, Target
from ..model.design import Design
from ..model.fit import Fit
from .averages import average_change
from .drivers import Driver, scenario

NUDGE = 1e-4
PROPORTION = 0.1
MOST_MODERATOR_LEVELS = 12
LOGARITHMS = ("log", "log2", "log10")


@dataclass(frozen=True)
class Step:
    """The change that a sentence is about."""

    kind: str  # "units", "percent", "days", "between" two values, or "level"
    size: float = 1.0
    start: float = 0.0


@dataclass(frozen=True)
class Variation:
    """The stated effect in the two groups of rows where it differs most."""

    by: Driver
    groups: tuple[str, str]  # levels; empty for the lowest and highest quarter of a number
    effects: tuple[float, float]
    difference: Target


@dataclass(frozen=True)
class Effect:
    driver: Driver
    level: str
    target: Target  # per unit, or against the reference level
    step: Step
    stated: Target  # for the step
    variations: tuple[Variation, ...]


def estimate_effects(
    fit: Fit, drivers: list[Driver], contrasts: Contrasts
) -> tuple[list[Effect], list[Finding]]:
    effects, findings = [], []
    for driver in drivers:
        splits = list(_splits(fit.design, driver, drivers))
        everyone = np.ones((len(fit.q), 1))
        weights = np.hstack([everyone, *(members for _, _, members in splits)])
        weights /= weights.sum(axis=0)
        lost = []
        for level, step in _steps(fit.design, driver):
            effect = _effect(fit, driver, level, step, weights, splits, contrasts)
            effects += [effect] if effect else []
            lost += [] if effect else [level]
        if lost:
            findings.append(caution("effect_lost", column=driver.name, levels=lost))
    return effects, findings


def is_straight(design: Design, driver: Driver) -> bool:
    """Whether a number enters only as itself, though perhaps in interactions."""
    uses = (v for v in design.formula.variables if driver.node in v.walk())
    return all(v.bare == driver.node or _is_call_on(v, driver, "scale", "center") for v in uses)


def _is_call_on(variable: Node, driver: Driver, *functions: str) -> bool:
    return variable.bare.is_call(*functions) and variable.bare.parts[0] == driver.node


def _is_logged(design: Design, driver: Driver) -> bool:
    nodes = [node for variable in design.formula.variables for node in variable.walk()]
    inside = sum(node.is_call(*LOGARITHMS) and node.parts[0] == driver.node for node in nodes)
    return inside == nodes.count(driver.node)


def _steps(design: Design, driver: Driver) -> list[tuple[str, Step]]:
    column = driver.column
    if column.is_categorical:
        return [(name, Step("level", code)) for code, name in enumerate(column.levels) if code]
    values = column.values
    low, high, spread = values.min(), values.max(), values.std()
    if ((values == low) | (values == high)).all():
        step = Step("between", high - low, low)
    elif _is_logged(design, driver):
        step = Step("percent", PROPORTION)
    elif column.kind == "date":
        step = Step("days", next((s for s in (365.25, 30, 7, 1) if spread >= s / 2), 1 / 24))
    else:
        is_sensible = high - low >= 2 and spread < 150
        step = Step("units", 1.0 if is_sensible else 10 ** np.floor(np.log10(spread)))
    return [("", step)]


def _splits(
    design: Design, driver: Driver, drivers: list[Driver]
) -> Iterator[tuple[Driver, tuple[str, ...], Array]]:
    """Groups of rows over which the effect can differ: its own range, and one moderator's."""
    is_curved = not driver.column.is_categorical and not is_straight(design, driver)
    is_plain_log = _is_logged(design, driver) and len(driver.terms) == 1
    crossed = {term for term in driver.terms if len(design.formula.terms[term]) > 1}
    others = [other for other in drivers if other is not driver and crossed & set(other.terms)]
    for by in [driver] * (is_curved and not is_plain_log) + others[:1]:
        values, levels = by.column.values, by.column.levels
        if not by.column.is_categorical:
            low, high = np.quantile(values, [0.25, 0.75])
            if low < high:
                yield by, ("", ""), np.column_stack([values <= low, values >= high])
        elif len(levels) <= MOST_MODERATOR_LEVELS:
            yield by, levels, values[:, None] == np.arange(len(levels))


def stated_change(fit: Fit, driver: Driver, step: Step, weights: Array) -> tuple[Array, Array]:
    design, values = fit.design, driver.column.values
    if step.kind in ("units", "days"):
        return _slope(fit, driver, weights * step.size)
    ends = (step.start + step.size, step.start)
    high, low = (values * (1 + step.size), values) if step.kind == "percent" else ends
    sides = (scenario(design, driver.setting(value)) for value in (high, low))
    return average_change(fit, driver.terms, next(sides), next(sides), weights)


def _slope(fit: Fit, driver: Driver, weights: Array) -> tuple[Array, Array]:
    x = driver.column.values
    # Near zero a logarithm or root bends quickly, so the nudge shrinks with the value.
    reach = (
        x.std()
        if x.min() < 0 or x.max() == 0
        else np.where(x > 0, np.minimum(x, x.std()), x[x > 0].min())
    )
    is_exact = is_straight(fit.design, driver) and not fit.is_logistic
    nudge = np.maximum(x.std() if is_exact else NUDGE * reach, 1e-12 * np.abs(x))
    high, low = x + nudge, x - nudge
    sides = [scenario(fit.design, driver.setting(value), smooth=True) for value in (high, low)]
    return average_change(fit, driver.terms, sides[0], sides[1], weights / (high - low)[:, None])


def _effect(
    fit: Fit,
    driver: Driver,
    level: str,
    step: Step,
    weights: Array,
    splits: list[tuple[Driver, tuple[str, ...], Array]],
    contrasts: Contrasts,
) -> Effect | None:
    changes, gradients = stated_change(fit, driver, step, weights)
    if not np.isfinite(gradients).all() and not level:
        # A square root has no slope at zero, but its change across the data exists.
        low, high = np.quantile(driver.column.values, [0.1, 0.9])
        step = Step("between", high - low, low)
        changes, gradients = stated_change(fit, driver, step, weights)
    directions, estimable = fit.directions(gradients)
    if not estimable[0] or not directions[0].any():
        return None
    stated = target = contrasts.add(directions[0], changes[0])
    if not level:
        target = Target(stated.estimate / step.size, stated.index, stated.scale / step.size)
    if step.kind in ("percent", "between"):
        slopes, gradient = _slope(fit, driver, weights[:, :1])
        direction, exists = fit.directions(gradient)
        target = contrasts.add(direction[0], slopes[0]) if exists[0] else target
    variations, start = [], 1
    for by, names, _ in splits:
        own = slice(start, start := start + len(names))
        one, other = (changes[own].argmin(), changes[own].argmax()) if names[0] else (0, 1)
        gap = directions[own][other] - directions[own][one]
        if estimable[own].all() and np.linalg.norm(gap) > 1e-6 * np.linalg.norm(directions[0]):
            ends = (changes[own][one], changes[own][other])
            difference = contrasts.add(gap, ends[1] - ends[0])
            variations.append(Variation(by, (names[one], names[other]), ends, difference))
    return Effect(driver, level, target, step, stated, tuple(variations))
