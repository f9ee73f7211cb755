"""The change in a variable that a sentence is about, and what the model makes of it."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array, ratio
from ..core.column import looks_like_year
from ..core.errors import InputError, listed, quoted
from ..model.fit import Fit
from ..results.estimands import PERIODS, Setting, Step, Variable
from .averages import (
    Average,
    average_change,
    average_prediction,
    difference,
    once_settled,
)
from .covariates import Covariate, Held, scenario

NUDGE = 1e-4  # of the spread: its error, of about 1e-8, is near that of rounding
LARGE_SPREAD = 5  # from here on, one unit is too little to tell cases apart
PROPORTION = 0.1  # 10% is easy to picture, and 1% moves too little to read


def between_levels(reference: float, level: float) -> Step:
    return Step("level", level - reference, reference)


def usual_spread(values: Array) -> float:
    """The standard deviation, unless a few far-out values make it what it is."""
    low, high = np.quantile(values, [0.1, 0.9])
    return float(min(values.std(), (high - low) / 2 or np.inf))


def steps_for(covariate: Covariate) -> list[Step]:
    """A step for each level but the reference, or a single one for a number."""
    column = covariate.column
    if column.is_categorical:
        pairs = enumerate(_references(covariate))
        return [between_levels(reference, code) for code, reference in pairs if code != reference]
    if covariate.step:
        return [covariate.step]
    values = column.values
    low, high, spread = values.min(), values.max(), usual_spread(values)
    if covariate.has_groups:
        return [Step("between", high - low, low)]
    if covariate.is_logged:
        fits = 10 ** np.floor(np.log10(high / low - 1))
        return [Step("percent", min(PROPORTION, fits))]
    if column.kind == "date":
        return [Step("days", next((days for days in PERIODS if spread >= days / 2), 1 / 24))]
    is_count = (values[:1000] % 1 == 0).all()
    is_unit = (is_count or spread >= 0.4) and spread < LARGE_SPREAD and high - low >= 1
    is_unit |= is_count and looks_like_year(low) and looks_like_year(high)
    return [Step("units", 1.0 if is_unit else _round_size(spread))]


def _round_size(about: float) -> float:
    """The largest of 1, 2, 5, 10 and so on that hardly exceeds it."""
    power = int(np.floor(np.log10(1.1 * about)))
    sizes = (float(f"{first}e{power}") for first in (5, 2, 1))
    return next((size for size in sizes if size <= 1.1 * about), 10.0**power)


def ordinary_step(covariate: Covariate, step: Step) -> Step:
    """A step of the same kind that is about as large as the variable's usual spread."""
    values = covariate.column.values
    if step.kind == "percent":
        return Step("percent", _round_size(np.expm1(usual_spread(np.log(values)))))
    if step.kind != "units":
        return step
    size = _round_size(usual_spread(values))
    return Step("units", max(size, 1.0) if (values[:1000] % 1 == 0).all() else size)


def typed_step(covariate: Covariate, text: str, is_proportional: bool) -> Step:
    """The step of --step. Where effects are `is_proportional` to it, it may have any size."""
    values, text = covariate.column.values, text.strip().lower()
    if covariate.has_groups:
        raise InputError(f"{covariate.name} has groups, which are compared and take no step.")
    if covariate.column.kind == "date":
        if not (found := [days for days, name in PERIODS.items() if name == text]):
            raise InputError(f"The step of a date is one of {listed(PERIODS.values())}.")
        step = Step("days", found[0])
    elif not (size := re.fullmatch(r"\+?(\d{0,15}\.?\d{1,15}) ?(%?)", text)) or not float(size[1]):
        raise InputError(f"A step is a positive number such as 2.5 or 10%, not {quoted(text)}.")
    elif size[2] and values.min() <= 0:
        raise InputError(
            f"A step in percent needs values above zero. For a step in {covariate.name}'s own "
            "units, leave out the %."
        )
    else:
        step = Step("percent", float(size[1]) / 100) if size[2] else Step("units", float(size[1]))
    reach = values.max() / values.min() - 1 if step.kind == "percent" else np.ptp(values)
    if step.size > reach and not (is_proportional and step.kind != "percent"):
        low, high = map(covariate.column.show, (values.min(), values.max()))
        raise InputError(
            f"No two rows are so far apart: {covariate.name} runs from {low} to {high}."
        )
    return step


def _references(covariate: Covariate) -> list[float]:
    """The level that each level is set against."""
    count = len(covariate.column.levels)
    if covariate.nesting and covariate.nesting.inner == covariate.node:
        groups = covariate.nesting.outer_value.tolist()
        return [groups.index(group) for group in groups]
    if covariate.cutoffs and count > 2:
        before = {after: before for before, after, _ in covariate.cutoffs.changes}
        return [before.get(code, code) for code in range(count)]
    return [0] * count


def prediction_at(
    fit: Fit, covariate: Covariate, value: float, terms: Sequence[int], held: Held | None = None
) -> Average:
    """An outer variable takes with it the mix of inner levels that its own rows have."""
    design, nesting = fit.design, covariate.nesting
    if not nesting or nesting.outer != covariate.node:
        setting = scenario(design, covariate, covariate.setting(value), held)
        return once_settled(fit, covariate.feedback, average_prediction(fit, terms, setting))
    inner = design.evaluator()(nesting.inner).as_factor()
    codes = inner.with_levels(nesting.columns[nesting.inner].levels).codes
    shares = np.bincount(codes, design.shares * (covariate.column.values == value))
    estimate, gradient = 0.0, np.zeros(1)
    for level in np.flatnonzero(shares).tolist():
        setting = scenario(design, covariate, nesting.setting(level), held)
        mean, along = average_prediction(fit, terms, setting)
        estimate, gradient = estimate + shares[level] * mean, gradient + shares[level] * along
    with np.errstate(all="ignore"):
        return estimate / shares.sum(), gradient / shares.sum()


def cutoff_of(covariate: Covariate, step: Step) -> Setting | None:
    """Where the step happens, if the variable is a jump along another."""
    if not (cutoffs := covariate.cutoffs):
        return None
    at = cutoffs.between(step.start, step.end)
    return Setting(Variable(cutoffs.along, cutoffs.column.kind), at, 1e-4 * abs(at))


def at_cutoff(covariate: Covariate, step: Step) -> Held:
    """A jump is measured where it happens."""
    if not (cutoffs := covariate.cutoffs):
        return {}
    at = cutoffs.between(step.start, step.end)
    return {cutoffs.along: cutoffs.column.with_values(np.array([at]))}


def last_start(values: Array, step: Step) -> float:
    """The highest value from which the step stays within the data."""
    top = values.max()
    return float(top / (1 + step.size) if step.kind == "percent" else top - step.size)


def change_for(
    fit: Fit,
    covariate: Covariate,
    step: Step,
    held: Held | None = None,
    start: Array | None = None,
    among: Array | None = None,
    absolute: bool = False,
) -> Average:
    """The mean difference between two predictions for each row, or for the rows `among`.

    The step runs from the row's own value or from `start`, with other variables as they are or
    `held`. One that would leave the range of the data ends at its edge instead. For counts it is
    the logarithm of the two means' ratio, unless `absolute`.
    """
    as_ratio = fit.family.is_multiplicative and not absolute
    design, values = fit.design, covariate.column.values
    held = {**at_cutoff(covariate, step), **(held or {})}
    if covariate.nesting:
        high, low = (
            prediction_at(fit, covariate, x, covariate.terms, held) for x in (step.end, step.start)
        )
        return difference(high, low, as_ratio)
    ends: tuple[Array | float, Array | float] = (step.end, step.start)
    if step.kind == "percent":
        below = np.minimum(values if start is None else start, last_start(values, step))
        ends = (below * (1 + step.size), below)
    elif not step.is_fixed:
        if covariate.is_straight and fit.family.has_identity_link:  # every start gives the same
            start = np.zeros(1)
        below = np.minimum(values if start is None else start, last_start(values, step))
        ends = (below + step.size, below)
    above, under = (scenario(design, covariate, covariate.setting(x), held) for x in ends)
    change = average_change(fit, covariate.terms, above, under, _factors(fit, among), as_ratio)
    return once_settled(fit, covariate.feedback, change)


def _factors(fit: Fit, among: Array | None) -> Array | float:
    return 1.0 if among is None else ratio(among, fit.design.shares @ among)


def average_slope(fit: Fit, covariate: Covariate, among: Array | None = None) -> Average:
    x = covariate.column.values
    reach: Array | float = usual_spread(x)
    # Near zero a logarithm or root bends quickly, so the nudge shrinks with the value.
    if x.min() >= 0:
        reach = np.minimum(np.where(x > 0, x, x[x > 0].min()), reach)
    nudge = np.maximum(NUDGE * reach, 1e-12 * np.abs(x))
    above, below = x + nudge, x - nudge
    high, low = (
        scenario(fit.design, covariate, covariate.setting(v), None, True) for v in (above, below)
    )
    slope = average_change(fit, covariate.terms, high, low, _factors(fit, among) / (above - below))
    return once_settled(fit, covariate.feedback, slope)
