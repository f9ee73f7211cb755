"""What every interval method is given, and what it returns.

Methods take a batch of responses on one design, so that the audit can call them unchanged.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..core.arrays import Array, ratio, row_squares
from ..model.dependence.base import Geometry
from ..model.families.base import estimator_of
from ..model.families.newton import Refitting
from ..model.fit import Fit
from .expressions import Curved


@dataclass(frozen=True)
class IntervalTask:
    geometry: Geometry
    estimates: Array  # contrasts × responses
    residuals: Array  # rows × responses
    level: float
    resamples: int = 0
    seed: int = 0
    fit: Fit | None = None  # only where a refit has no closed form
    curved: tuple[Curved, ...] = ()
    pooled: Fit | None = None  # where intervals must allow for an imputation
    shared: dict[str, Any] = field(default_factory=dict, init=False)  # draws that methods reuse

    @cached_property
    def refitting(self) -> Refitting | None:
        return estimator_of(self.fit).refitting(self.fit) if self.fit else None

    @cached_property
    def squares(self) -> Array:
        return self.residuals**2

    @cached_property
    def dispersion(self) -> Array:
        if not self.geometry.family.has_dispersion:
            return np.ones(self.residuals.shape[1])
        return self.squares.sum(axis=0) / self.geometry.df

    @cached_property
    def classical_variance(self) -> Array:
        return np.outer(row_squares(self.geometry.directions), self.dispersion)

    def bent(self, moves: Array) -> Array:
        """A bootstrap's moves of the contrasts, with those of the curved ones made exact."""
        for one in self.curved:
            moves[one.index] = one.moves(self.estimates, moves)
        return moves

    def with_errors(self, errors: Array) -> "IntervalTask":
        """The same design fitted to pure errors, so that every true contrast is zero."""
        if self.geometry.absorbed:
            errors = self.geometry.absorbed.removed_from(errors)
        coordinates = self.geometry.q.T @ errors
        return replace(
            self,
            estimates=self.geometry.directions @ coordinates,
            residuals=errors - self.geometry.q @ coordinates,
        )


@dataclass(frozen=True)
class Bounds:
    """Arrays of contrasts × responses. NaN is a value that is withheld or does not exist."""

    lower: Array
    upper: Array
    std_error: Array | None = None
    df: Array | None = None
    p_value: Array | None = None


def t_bounds(task: IntervalTask, variance: Array, df: Array | float, robust: bool = True) -> Bounds:
    if robust:
        # Rows that the model fits exactly say nothing about their own scatter.
        lost = (task.geometry.leave_out.rests_on >= 0)[:, None]
        variance = np.where(lost | (variance < 1e-16 * task.classical_variance), np.nan, variance)
    error = np.sqrt(np.where(variance > 0, variance, np.nan))
    upper_tail, distance = (1 + task.level) / 2, -np.abs(ratio(task.estimates, error))
    if np.isinf(df).all():
        half, p_value, shown_df = ndtri(upper_tail) * error, 2 * ndtr(distance), None
    else:
        half, p_value = stdtrit(df, upper_tail) * error, 2 * stdtr(df, distance)
        shown_df = np.broadcast_to(df, error.shape)
    return Bounds(task.estimates - half, task.estimates + half, error, shown_df, p_value)


def task_of(
    fit: Fit, directions: Array, estimates: Array, level: float, resamples: int, seed: int
) -> IntervalTask:
    geometry = fit.geometry.towards(directions)
    iterative = None if fit.family.is_least_squares else fit
    task = IntervalTask(
        geometry, estimates[:, None], fit.residuals[:, None], level, resamples, seed, iterative
    )
    return replace(task, pooled=fit) if fit.completed else task
