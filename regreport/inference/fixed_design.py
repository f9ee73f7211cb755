"""Bootstraps that keep the predictors as they are and draw new errors."""

import numpy as np

from ..arrays import Array, ratio
from ..resampling import rules
from ..resampling.rules import Draws
from .leave_out import inverse_power
from .likelihood import refit_outcomes
from .pairs import around, in_chunks
from .problem import Bounds, Geometry, Problem
from .sandwiches import jackknife_variance
from .serial import hac_variance

FEW_CLUSTERS = 12
SIX_POINTS = np.sqrt([0.5, 1, 1.5, 0.5, 1, 1.5]) * [1, 1, 1, -1, -1, -1]


def residual(problem: Problem) -> Bounds:
    geometry = problem.geometry
    informative = geometry.leverage < 1 - 1e-8
    pool = (problem.residuals * inverse_power(1 - geometry.leverage, 0.5)[:, None])[informative]
    pool = (pool - pool.mean(axis=0)).T

    def draw(rng: np.random.Generator, size: int) -> Array:
        picks = rng.integers(pool.shape[1], size=(len(geometry.q), size))
        return np.stack([geometry.a.T @ errors[picks] for errors in pool], axis=1)

    return _percentile(problem, in_chunks(problem, "residual", draw, len(geometry.q)))


def parametric(problem: Problem) -> Bounds:
    geometry, outcomes = problem.geometry, problem.outcomes

    def draw(rng: np.random.Generator, size: int) -> Array:
        if outcomes:
            noise = rng.logistic(size=(size, len(geometry.q)))
            return refit_outcomes(problem, y=(noise < outcomes.predictor).astype(float))
        moves = geometry.directions @ rng.standard_normal((geometry.q.shape[1], size))
        return moves[:, None, :] * np.sqrt(problem.dispersion)[:, None]

    cells = (len(geometry.q) if outcomes else 0) + geometry.q.shape[1] ** 2
    return _percentile(problem, in_chunks(problem, "parametric", draw, cells))


def _percentile(problem: Problem, moves: Array) -> Bounds:
    draws = Draws(moves)
    return around(problem, rules.percentile(draws, problem.level), draws.std_error)


def random_signs(geometry: Geometry, rng: np.random.Generator, size: int) -> Array:
    """Rows × resamples; the rows of a cluster or block share a sign."""
    groups = geometry.clusters
    if groups is None:
        groups = np.arange(len(geometry.q)) // max(geometry.block_length, 1)
    count = int(groups.max()) + 1
    choices = SIX_POINTS if count < FEW_CLUSTERS else np.array([1.0, -1.0])
    return choices[rng.integers(len(choices), size=(count, size), dtype=np.uint8)][groups]


def wild(problem: Problem) -> Bounds:
    geometry = problem.geometry
    variance = hac_variance if geometry.structure == "series" else jackknife_variance
    errors = np.sqrt(variance(problem))
    pool = problem.residuals * inverse_power(1 - geometry.leverage, 0.5)[:, None]

    def draw(rng: np.random.Generator, size: int) -> Array:
        signs = random_signs(geometry, rng, size)
        refits = (problem.with_errors(signs * residuals[:, None]) for residuals in pool.T)
        return np.stack([ratio(r.estimates, np.sqrt(variance(r))) for r in refits], axis=1)

    t_values = Draws(in_chunks(problem, "wild", draw, len(geometry.q)))
    low, high = rules.pivotal(t_values, problem.level)
    return around(problem, (low * errors, high * errors))
