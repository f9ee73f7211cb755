"""Bootstraps that keep the predictors as they are and draw new errors."""

import numpy as np

from ..core.arrays import Array, ratio
from ..core.options import WeightKind
from ..model.dependence.leave_out import inverse_power
from ..model.families.likelihood import LikelihoodFamily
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
    geometry, fit = task.geometry, task.fit

    def draw(rng: np.random.Generator, size: int) -> Array:
        if fit and isinstance(family := fit.family, LikelihoodFamily):
            is_single = family.takes_trials and fit.design.rows.weight_kind is not WeightKind.TRIALS
            weights = np.array(1.0) if is_single else fit.design.weights
            return refit_outcomes(task, y=family.draw(fit.predictor, weights, rng, size))
        moves = geometry.directions @ rng.standard_normal((geometry.q.shape[1], size))
        return moves[:, None, :] * np.sqrt(task.dispersion)[:, None]

    cells = (len(geometry.q) if fit else 0) + geometry.q.shape[1] ** 2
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
