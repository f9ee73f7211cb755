"""Bootstraps that keep the predictors as they are and draw new errors."""

import numpy as np

from ..core.arrays import Array, ratio
from ..model.dependence.leave_out import inverse_power
from ..resampling import rules
from ..resampling.rules import Draws
from .likelihood import refit_outcomes
from .pairs_bootstrap import around, in_chunks
from .sandwiches import robust_variance
from .task import Bounds, IntervalTask


def residual(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    informative = geometry.leverage < 1 - 1e-8
    pool = (task.residuals * inverse_power(1 - geometry.leverage, 0.5)[:, None])[informative]
    pool = (pool - pool.mean(axis=0)).T

    def draw(rng: np.random.Generator, size: int) -> Array:
        picks = rng.integers(pool.shape[1], size=(len(geometry.q), size))
        return np.stack([geometry.a.T @ errors[picks] for errors in pool], axis=1)

    return _percentile(task, in_chunks(task, "residual", draw, len(geometry.q)))


def parametric(task: IntervalTask) -> Bounds:
    geometry, outcomes = task.geometry, task.outcomes

    def draw(rng: np.random.Generator, size: int) -> Array:
        if outcomes:
            return refit_outcomes(task, y=outcomes.family.draw(outcomes.predictor, rng, size))
        moves = geometry.directions @ rng.standard_normal((geometry.q.shape[1], size))
        return moves[:, None, :] * np.sqrt(task.dispersion)[:, None]

    cells = (len(geometry.q) if outcomes else 0) + geometry.q.shape[1] ** 2
    return _percentile(task, in_chunks(task, "parametric", draw, cells))


def _percentile(task: IntervalTask, moves: Array) -> Bounds:
    draws = Draws(task.bent(moves))
    return around(task, rules.percentile(draws, task.level), draws.std_error)


def wild(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    errors = np.sqrt(robust_variance(task))
    pool = task.residuals * inverse_power(1 - geometry.leverage, 0.5)[:, None]

    def draw(rng: np.random.Generator, size: int) -> Array:
        signs = geometry.dependence.random_signs(rng, size)
        refits = (task.with_errors(signs * residuals[:, None]) for residuals in pool.T)
        return np.stack([ratio(r.estimates, np.sqrt(robust_variance(r))) for r in refits], axis=1)

    t_values = Draws(in_chunks(task, "wild", draw, len(geometry.q)))
    low, high = rules.pivotal(t_values, task.level)
    return around(task, (low * errors, high * errors))
