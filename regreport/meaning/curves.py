"""The fitted response along one variable, averaged over the others, with its interval."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ..arrays import Array, evenly_spread
from ..inference.problem import Problem
from ..inference.refit import recommended_bounds
from ..model.encoder import offset_of
from ..model.fit import Fit
from .averages import all_estimates
from .drivers import Driver
from .effects import is_straight

AVERAGED_ROWS = 500
MOST_LEVELS = 12
MOST_GROUPS = 4
_SHARES = (0.001, 0.01, *np.linspace(0.05, 0.95, 19), 0.99)  # where the rows lie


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
    crossed = {term for term in driver.terms if len(fit.design.formula.terms[term]) > 1}
    others = (other for other in drivers if other is not driver and crossed & set(other.terms))
    return next((other for other in others if len(other.column.levels) <= MOST_GROUPS), None)


def curves_along(fit: Fit, problem: Problem, driver: Driver, by: Driver | None) -> list[Curve]:
    everyone = np.arange(len(fit.q))
    if by is None:
        return [_curve(fit, problem, driver, None, 0, everyone)]
    values = by.column.values
    if len(settings := np.unique(values)) > MOST_GROUPS:
        settings = np.unique(_round(np.quantile(values, [0.15, 0.5, 0.85])))
    nearest = np.abs(values[:, None] - settings).argmin(axis=1)
    return [
        _curve(fit, problem, driver, by, value, rows)
        for index, value in enumerate(settings)
        if len(rows := everyone[nearest == index])
    ]


def _round(values: Array) -> Array:
    unit = 10 ** np.floor(np.log10(np.ptp(values) / 4 or 1))
    rounded = np.round(values / unit) * unit
    # A logarithm needs its values to stay above zero.
    return np.where(rounded == 0, values, rounded)


def _grid(fit: Fit, driver: Driver, rows: Array) -> Array:
    values = driver.column.values[rows]
    if driver.column.is_categorical:
        counts = np.bincount(values.astype(int))
        return np.sort(np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, (counts > 0).sum())])
    if len(distinct := np.unique(values[:5000])) <= 2 and np.ptp(distinct) == np.ptp(values):
        return distinct
    is_line = is_straight(fit.design, driver) and not fit.is_logistic
    even = np.linspace(values.min(), values.max(), 21)
    return even if is_line else np.unique([*even, *np.quantile(values, _SHARES)])


def _curve(
    fit: Fit, problem: Problem, driver: Driver, by: Driver | None, value: float, rows: Array
) -> Curve:
    group, held = (by.column.show(value), by.setting(value)) if by else ("", {})
    design, grid = fit.design, _grid(fit, driver, rows)
    is_alone = len(design.formula.variables) == 1 and not design.formula.offsets
    sample = evenly_spread(len(fit.q), 1 if is_alone else AVERAGED_ROWS)
    taken = np.tile(sample, len(grid))
    columns = {name: column.take(taken) for name, column in design.columns.items()}
    evaluate = design.evaluator(columns, fixed=held | driver.setting(np.repeat(grid, len(sample))))
    x = design.encoder.matrix(evaluate, len(taken))
    predictor = x @ all_estimates(fit) + offset_of(design.formula, evaluate)
    values = expit(predictor) if fit.is_logistic else predictor
    x = x * (values * (1 - values))[:, None] if fit.is_logistic else x
    means = values.reshape(len(grid), -1).mean(axis=1)
    gradients = x.reshape(len(grid), len(sample), -1).mean(axis=1)
    if not fit.is_logistic:
        # The sample only stands in for the terms that move; the others have known means.
        moving = driver.terms + (by.terms if by else ())
        still = ~np.isin([coefficient.term for coefficient in design.coefficients], moving)
        correction = np.where(still, design.x.mean(axis=0) - gradients, 0)
        gradients, means = gradients + correction, means + correction @ all_estimates(fit)
    directions, estimable = fit.directions(gradients)
    grid, means, directions = grid[estimable], means[estimable], directions[estimable]
    half = _half_widths(fit, problem, driver, grid, directions)
    return Curve(group, grid, means, means - half, means + half, directions, rows)


def _half_widths(
    fit: Fit, problem: Problem, driver: Driver, grid: Array, directions: Array
) -> Array:
    if fit.is_perfect or not len(grid):
        return np.full(len(grid), np.nan)
    # With many rows the band is thin and smooth, and each of its points costs a pass over them.
    is_dense = fit.q.size > 200_000 and not driver.column.is_categorical
    at = evenly_spread(len(grid), 5 if is_dense else len(grid))
    geometry = problem.geometry.towards(directions[at])
    bounds = recommended_bounds(
        replace(problem, geometry=geometry, estimates=np.zeros((len(at), 1)))
    )
    return np.interp(grid, grid[at], bounds.upper[:, 0]) if is_dense else bounds.upper[:, 0]
