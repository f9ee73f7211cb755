"""The fitted response along one variable, averaged over the others, with its interval."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, evenly_spread
from ..inference.problem import Problem
from ..inference.recommended import bounds_around_zero
from ..model.fit import Fit
from .drivers import Driver, moderators
from .effects import MOST_LEVELS, round_values
from .steps import prediction_at

MOST_GROUPS = 4
DENSE_CELLS = 200_000


@dataclass(frozen=True)
class Curve:
    group: str  # the moderator's level or value, if there is one
    x: Array
    mean: Array
    lower: Array
    upper: Array
    directions: Array
    rows: Array  # those that belong to this curve


def moderator_of(fit: Fit, driver: Driver, drivers: list[Driver]) -> Driver | None:
    """Of two tied variables, the coarser can split the finer one's chart, but not the reverse."""
    for other in moderators(driver, drivers):
        is_finer = driver.cutoffs or (driver.nesting and driver.nesting.inner == other.node)
        if len(other.column.levels) <= MOST_GROUPS and not (is_finer and driver.is_tied_to(other)):
            return other
    return None


def curves_along(fit: Fit, problem: Problem, driver: Driver, by: Driver | None) -> list[Curve]:
    everyone = np.arange(len(fit.q))
    if by is None:
        return [_curve(fit, problem, driver, None, 0, everyone)]
    values = by.column.values
    if len(settings := np.unique(values)) > MOST_GROUPS:
        settings = np.unique(round_values(np.quantile(values, [0.15, 0.5, 0.85], method="nearest")))
    nearest = np.abs(values[:, None] - settings).argmin(axis=1)
    return [
        _curve(fit, problem, driver, by, value, rows)
        for index, value in enumerate(settings)
        if len(rows := everyone[nearest == index])
    ]


def _grid(fit: Fit, driver: Driver, rows: Array) -> Array:
    values = driver.column.values[rows]
    if driver.column.is_categorical:
        counts = np.bincount(values.astype(int))
        return np.sort(np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, (counts > 0).sum())])
    if len(distinct := np.unique(values[:5000])) <= 2 and np.ptp(distinct) == np.ptp(values):
        return distinct
    even = np.linspace(values.min(), values.max(), 9 if fit.q.size > DENSE_CELLS else 19)
    if driver.is_straight and not fit.is_logistic:
        return even
    shares = [0.001, 0.01, *np.linspace(0.05, 0.95, len(even)), 0.99]  # where the rows lie
    return np.unique([*even, *np.quantile(values, shares)])


def _curve(
    fit: Fit, problem: Problem, driver: Driver, by: Driver | None, value: float, rows: Array
) -> Curve:
    group, held = (by.column.show(value), by.setting(value)) if by else ("", {})
    grid, terms = _grid(fit, driver, rows), sorted({*driver.terms, *(by.terms if by else ())})
    averages = [prediction_at(fit, driver, x, terms, held) for x in grid]
    means, gradients = map(np.array, zip(*averages, strict=True))
    directions, estimable = fit.directions(gradients)
    grid, means, directions = grid[estimable], means[estimable], directions[estimable]
    half = np.full(len(grid), np.nan)
    if len(grid) and not fit.is_perfect:
        # With many rows the band is thin and smooth, and each of its points is a pass over them.
        is_dense = fit.q.size > DENSE_CELLS and not driver.column.is_categorical
        at = evenly_spread(len(grid), 5 if is_dense else len(grid))
        half = bounds_around_zero(problem, directions[at]).upper[:, 0]
        half = np.interp(grid, grid[at], half) if is_dense else half
    lower, upper = means - half, means + half
    if fit.is_logistic:
        lower, upper = lower.clip(0, 1), upper.clip(0, 1)
    return Curve(group, grid, means, lower, upper, directions, rows)
