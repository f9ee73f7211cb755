"""The change in a variable that a sentence is about, and what the model makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..column import Column
from ..formula.nodes import Node
from ..model.design import Design
from ..model.fit import Fit
from .averages import Average, average_change
from .drivers import Driver, is_logged, is_straight, scenario

NUDGE = 1e-4
PROPORTION = 0.1
PERIODS = {365.25: "year", 30: "month", 7: "week", 1: "day", 1 / 24: "hour"}
Held = Mapping[Node, Column]


@dataclass(frozen=True)
class Step:
    kind: str  # "units", "percent", "days", "between" two values, or "level"
    size: float = 1.0
    start: float = 0.0


def usual_spread(values: Array) -> float:
    """The standard deviation, unless a few far-out values make it what it is."""
    low, high = np.quantile(values, [0.1, 0.9])
    return float(min(values.std(), (high - low) / 2 or np.inf))


def steps_for(design: Design, driver: Driver) -> list[tuple[str, Step]]:
    """One for each level after the reference, or a single one for a number."""
    column = driver.column
    if column.is_categorical:
        return [(name, Step("level", code)) for code, name in enumerate(column.levels) if code]
    values = column.values
    low, high, spread = values.min(), values.max(), usual_spread(values)
    if ((values == low) | (values == high)).all():
        step = Step("between", high - low, low)
    elif is_logged(design, driver):
        step = Step("percent", PROPORTION)
    elif column.kind == "date":
        step = Step("days", next((days for days in PERIODS if spread >= days / 2), 1 / 24))
    else:
        is_count = (values[:1000] % 1 == 0).all()
        is_sensible = (is_count or spread >= 0.4) and spread < 150
        step = Step("units", 1.0 if is_sensible else 10 ** np.floor(np.log10(spread)))
    return [("", step)]


def change_for(
    fit: Fit, driver: Driver, step: Step, held: Held | None = None, start: Array | None = None
) -> Average:
    """From each row's own value or from `start`, with other variables as they are or `held`."""
    values = driver.column.values if start is None else start
    # A chance levels off, so for it a step is not the slope times the step's size.
    if step.kind in ("units", "days") and not fit.is_logistic:
        slope, gradient = average_slope(fit, driver, held, values)
        return slope * step.size, gradient * step.size
    ends: tuple[Array | float, Array | float] = (step.start + step.size, step.start)
    if step.kind not in ("level", "between"):
        ends = (values * (1 + step.size) if step.kind == "percent" else values + step.size, values)
    is_smooth = step.kind not in ("level", "between")
    high, low = (scenario(fit.design, driver.setting(end), held, is_smooth) for end in ends)
    return average_change(fit, driver.terms, high, low)


def average_slope(
    fit: Fit, driver: Driver, held: Held | None = None, at: Array | None = None
) -> Average:
    values = driver.column.values
    x = values if at is None else at
    reach: Array | float = usual_spread(values)
    if is_straight(fit.design, driver) and not fit.is_logistic:
        nudge = reach
    else:
        # Near zero a logarithm or root bends quickly, so the nudge shrinks with the value.
        if values.min() >= 0:
            reach = np.minimum(np.where(x > 0, x, values[values > 0].min()), reach)
        nudge = np.maximum(NUDGE * reach, 1e-12 * np.abs(x))
    above, below = x + nudge, x - nudge
    high, low = (scenario(fit.design, driver.setting(v), held, True) for v in (above, below))
    return average_change(fit, driver.terms, high, low, 1 / (above - below))
