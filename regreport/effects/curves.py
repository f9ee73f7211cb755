"""The fitted response along one variable, averaged over the others, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..core.arrays import Array, evenly_spread
from ..core.level_order import by_number
from ..inference.recommended import bounds_around_zero
from ..inference.task import IntervalTask
from ..model.fit import Fit
from ..results.estimands import MOST_LEVELS, Setting
from ..results.exhibits import GroupMean
from ..results.intervals import Interval
from .covariates import Covariate, moderators
from .marginal import round_values
from .model import Model
from .steps import prediction_at

MOST_GROUPS = 4  # as many as a chart has colours
DENSE_CELLS = 200_000


@dataclass(frozen=True)
class Profile:
    """The fitted response along a variable, on the scale of the formula's left side."""

    group: Setting | None  # the moderator's level or value
    x: Array
    mean: Array
    lower: Array
    upper: Array
    directions: Array
    rows: Array  # those that belong to this curve


def moderator_of(covariate: Covariate, covariates: Sequence[Covariate]) -> Covariate | None:
    """The variable that splits its chart. Of two tied ones, only the coarser can do that."""
    for other in moderators(covariate, covariates):
        is_finer = covariate.cutoffs or (
            covariate.nesting and covariate.nesting.inner == other.node
        )
        if len(other.column.levels) <= MOST_GROUPS and not (
            is_finer and covariate.is_tied_to(other)
        ):
            return other
    return None


def profiles_along(
    fit: Fit,
    task: IntervalTask,
    covariate: Covariate,
    by: Covariate | None,
    named: Sequence[float] = (),
) -> list[Profile]:
    """Of a factor with too many levels, the `named` ones are kept first, and then the largest."""
    everyone = np.arange(fit.rows)
    if by is None:
        return [_profile(fit, task, covariate, None, 0, everyone, named)]
    values = by.column.values
    if len(settings := np.unique(values)) > MOST_GROUPS:
        settings = np.unique(round_values(np.quantile(values, [0.15, 0.5, 0.85], method="nearest")))
    nearest = np.abs(values[:, None] - settings).argmin(axis=1)
    return [
        _profile(fit, task, covariate, by, value, rows, named)
        for index, value in enumerate(settings)
        if len(rows := everyone[nearest == index])
    ]


def group_means(model: Model, task: IntervalTask, covariate: Covariate) -> list[GroupMean]:
    (profile,) = profiles_along(model.fit, task, covariate, None)
    ends = model.scale.original(np.column_stack([profile.mean, profile.lower, profile.upper]))
    return [
        GroupMean(
            Setting(covariate.variable, profile.x[at]),
            model.fit.design.rows.cases_among(covariate.column.values == profile.x[at]),
            Interval(*map(float, ends[at])),
        )
        for at in by_number([covariate.column.show(x) for x in profile.x])
    ]


def _grid(fit: Fit, covariate: Covariate, rows: Array, named: Sequence[float]) -> Array:
    values = covariate.column.values[rows]
    if covariate.column.is_categorical:
        counts = np.bincount(values.astype(int))
        present = np.flatnonzero(counts)
        ranked = np.lexsort((-counts[present], ~np.isin(present, named)))
        return np.sort(present[ranked[:MOST_LEVELS]])
    if len(distinct := np.unique(values[:5000])) <= 2 and np.ptp(distinct) == np.ptp(values):
        return distinct
    even = np.linspace(values.min(), values.max(), 9 if fit.q.size > DENSE_CELLS else 19)
    if covariate.is_straight and fit.family.has_identity_link:
        return even
    shares = [0.001, 0.01, *np.linspace(0.05, 0.95, len(even)), 0.99]  # where the rows lie
    return np.unique([*even, *np.quantile(values, shares)])


def _profile(
    fit: Fit,
    task: IntervalTask,
    covariate: Covariate,
    by: Covariate | None,
    value: float,
    rows: Array,
    named: Sequence[float],
) -> Profile:
    group, held = (Setting(by.variable, value), by.setting(value)) if by else (None, {})
    grid = _grid(fit, covariate, rows, named)
    terms = sorted({*covariate.terms, *(by.terms if by else ())})
    averages = [prediction_at(fit, covariate, x, terms, held) for x in grid]
    means, gradients = map(np.array, zip(*averages, strict=True))
    directions, estimable = fit.directions(gradients)
    grid, means, directions, gradients = (
        x[estimable] for x in (grid, means, directions, gradients)
    )
    half = np.full(len(grid), np.nan)
    if len(grid) and not fit.is_perfect:
        # With many rows the band is thin and smooth, and each of its points is a pass over them.
        is_dense = fit.q.size > DENSE_CELLS and not covariate.column.is_categorical
        at = evenly_spread(len(grid), 5 if is_dense else len(grid))
        half = bounds_around_zero(task, directions[at]).upper[:, 0]
        of_slopes, whole = np.transpose(
            list(map(fit.baselines.variances, gradients[at], directions[at]))
        )
        of_baselines = ndtri((1 + task.level) / 2) * np.sqrt(np.maximum(whole - of_slopes, 0))
        half = np.hypot(np.where(of_slopes > 0, half, 0), of_baselines)
        half = np.interp(grid, grid[at], half) if is_dense else half
    lower, upper = np.clip([means - half, means + half], *fit.family.response_range)
    if fit.family.is_multiplicative:
        lower, upper = (means * np.exp(np.minimum(sign * half / means, 300)) for sign in (-1, 1))
    return Profile(group, grid, means, lower, upper, directions, rows)
