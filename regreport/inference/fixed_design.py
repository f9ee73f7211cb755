"""Bootstraps that keep the predictors as they are and draw new errors."""

import numpy as np

from ..core.arrays import Array, ratio
from ..model.dependence.leave_out import inverse_power
from ..resampling import rules
from ..resampling.rules import Draws
from .likelihood import refit_outcomes
from .pairs_bootstrap import around, in_chunks
from .sandwiches import jackknife_variance
from .serial import hac_variance
from .task import Bounds, Geometry, IntervalTask

FEW_CLUSTERS = 12
SIX_POINTS = np.sqrt([0.5, 1, 1.5, 0.5, 1, 1.5]) * [1, 1, 1, -1, -1, -1]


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
            noise = rng.logistic(size=(size, len(geometry.q)))
            return refit_outcomes(task, y=(noise < outcomes.predictor).astype(float))
        moves = geometry.directions @ rng.standard_normal((geometry.q.shape[1], size))
        return moves[:, None, :] * np.sqrt(task.dispersion)[:, None]

    cells = (len(geometry.q) if outcomes else 0) + geometry.q.shape[1] ** 2
    return _percentile(task, in_chunks(task, "parametric", draw, cells))


def _percentile(task: IntervalTask, moves: Array) -> Bounds:
    draws = Draws(moves)
    return around(task, rules.percentile(draws, task.level), draws.std_error)


def random_signs(geometry: Geometry, rng: np.random.Generator, size: int) -> Array:
    """Rows × resamples; the rows of a cluster or block share a sign."""
    groups = geometry.clusters
    if groups is None:
        groups = np.arange(len(geometry.q)) // max(geometry.block_length, 1)
    count = int(groups.max()) + 1
    choices = SIX_POINTS if count < FEW_CLUSTERS else np.array([1.0, -1.0])
    return choices[rng.integers(len(choices), size=(count, size), dtype=np.uint8)][groups]


def wild(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    variance = hac_variance if geometry.structure == "series" else jackknife_variance
    errors = np.sqrt(variance(task))
    pool = task.residuals * inverse_power(1 - geometry.leverage, 0.5)[:, None]

    def draw(rng: np.random.Generator, size: int) -> Array:
        signs = random_signs(geometry, rng, size)
        refits = (task.with_errors(signs * residuals[:, None]) for residuals in pool.T)
        return np.stack([ratio(r.estimates, np.sqrt(variance(r))) for r in refits], axis=1)

    t_values = Draws(in_chunks(task, "wild", draw, len(geometry.q)))
    low, high = rules.pivotal(t_values, task.level)
    return around(task, (low * errors, high * errors))
