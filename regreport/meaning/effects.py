"""One effect per variable, in the variable's own units, through whatever terms it enters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..findings import Finding, caution
from ..inference.results import Contrasts, Target
from ..model.fit import Fit
from .drivers import Driver, is_logged, is_straight, moderators
from .steps import Step, average_slope, change_for, steps_for

MOST_LEVELS = 12
MOST_MODERATORS = 8


@dataclass(frozen=True)
class Variation:
    """The stated effect at two values of a variable, with all else as it is."""

    by: Driver
    settings: tuple[float, float]  # a low and a high value, or the two levels furthest apart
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


@dataclass(frozen=True)
class _Gap:
    by: Driver
    settings: tuple[float, float]
    effects: tuple[float, float]
    direction: Array

    @property
    def strength(self) -> float:
        return abs(self.effects[1] - self.effects[0]) / float(np.linalg.norm(self.direction))


def estimate_effects(
    fit: Fit, drivers: list[Driver], contrasts: Contrasts
) -> tuple[list[Effect], list[Finding]]:
    effects, findings = [], []
    for driver in drivers:
        lost = []
        for level, step in steps_for(fit.design, driver):
            effect = _effect(fit, driver, level, step, drivers, contrasts)
            effects += [effect] if effect else []
            lost += [] if effect else [level]
        if lost:
            findings.append(caution("effect_lost", column=driver.name, levels=lost))
    return effects, findings


def _effect(
    fit: Fit, driver: Driver, level: str, step: Step, drivers: list[Driver], contrasts: Contrasts
) -> Effect | None:
    change, gradient = change_for(fit, driver, step)
    if not np.isfinite(gradient).all() and not level:
        # A square root has no slope at zero, but its change across the data exists.
        low, high = np.quantile(driver.column.values, [0.1, 0.9])
        step = Step("between", high - low, low)
        change, gradient = change_for(fit, driver, step)
    if (direction := fit.direction(gradient)) is None:
        return None
    stated = target = contrasts.add(direction, change)
    if not level:
        target = stated.times(1 / step.size)
        if fit.is_logistic or step.kind in ("percent", "between"):
            slope, gradient = average_slope(fit, driver)
            if (along := fit.direction(gradient)) is not None:
                target = contrasts.add(along, slope)
    gaps = [
        gap
        for gap in _gaps(fit, driver, step, drivers)
        if np.linalg.norm(gap.direction) > 1e-6 * np.linalg.norm(direction)
    ]
    own = [gap for gap in gaps if gap.by is driver]
    others = sorted((gap for gap in gaps if gap.by is not driver), key=lambda gap: -gap.strength)
    variations = tuple(
        Variation(
            g.by, g.settings, g.effects, contrasts.add(g.direction, g.effects[1] - g.effects[0])
        )
        for g in (own + others)[:2]
    )
    return Effect(driver, level, target, step, stated, variations)


def _gaps(fit: Fit, driver: Driver, step: Step, drivers: list[Driver]) -> Iterator[_Gap]:
    """Along the variable's own range if its terms bend, and across each that it interacts with."""
    design = fit.design
    if len(driver.column.levels) > MOST_LEVELS:
        return
    alone = sum(len(design.formula.terms[term]) == 1 for term in driver.terms)
    is_plain = is_straight(design, driver) or (is_logged(design, driver) and alone <= 1)
    is_curved = step.kind not in ("level", "between") and not is_plain
    for by in [driver] * is_curved + moderators(driver, drivers)[:MOST_MODERATORS]:
        if len(by.column.levels) > MOST_LEVELS:
            continue
        settings = _settings(by)
        changes = [
            change_for(fit, driver, step, start=np.array([value]))
            if by is driver
            else change_for(fit, driver, step, by.setting(value))
            for value in settings
        ]
        effects = np.array([change for change, _ in changes])
        one, other = (effects.argmin(), effects.argmax()) if by.column.is_categorical else (0, 1)
        if (direction := fit.direction(changes[other][1] - changes[one][1])) is not None:
            ends = (settings[one], settings[other]), (effects[one], effects[other])
            yield _Gap(by, *ends, direction)


def _settings(driver: Driver) -> Array:
    values = driver.column.values
    if driver.column.is_categorical:
        return np.arange(len(driver.column.levels), dtype=float)
    ends = np.quantile(values, [0.15, 0.85], method="nearest")
    return round_values(ends if ends[0] < ends[1] else np.array([values.min(), values.max()]))


def round_values(values: Array) -> Array:
    """To about a tenth of their range, but never to zero, where a logarithm has no value."""
    decimals = 1 - int(np.floor(np.log10(np.ptp(values) / 2 or 1)))
    return np.where(values.round(decimals) == 0, values, values.round(decimals))
