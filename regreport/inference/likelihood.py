"""Refits of a model without a closed form: on resamples, and along its profile likelihood."""

import numpy as np
from scipy.special import ndtri

from ..core.arrays import Array
from ..model.families.likelihood import LikelihoodFamily
from ..model.families.newton import Newton
from ..resampling.kernel import solved
from .task import Bounds, IntervalTask

MOST_PROFILE_STEPS = 40


def refit_outcomes(
    task: IntervalTask, counts: Array | None = None, y: Array | None = None
) -> Array:
    """How far each refit moves each contrast; NaN where it separates or lacks a level."""
    assert task.refitting
    outcomes, directions = task.refitting, task.geometry.directions
    weights = outcomes.weights if counts is None else outcomes.weights * counts
    # Newton's error after a step is about the square of that step.
    refits = Newton(outcomes.equations, outcomes.z).fit(
        outcomes.y if y is None else y, weights, outcomes.predictor, 1e-2
    )
    moves = refits.shifts @ directions.T
    moves[np.isnan(solved(refits.information, directions)[..., 0])] = np.nan
    moves[~refits.converged] = np.nan
    return moves.T[:, None, :]


def profile(task: IntervalTask) -> Bounds:
    target = ndtri((1 + task.level) / 2)
    ends = np.array([_profile_ends(task, d, target) for d in task.geometry.directions])
    return Bounds(task.estimates + ends[:, :1], task.estimates + ends[:, 1:])


def _profile_ends(task: IntervalTask, direction: Array, target: float) -> Array:
    """Where the root of the rise in deviance reaches the target, on either side."""
    outcomes, family = task.refitting, task.geometry.family
    assert outcomes and isinstance(family, LikelihoodFamily)
    y, weights, log_likelihood = outcomes.y, outcomes.weights, family.log_likelihood
    length = np.linalg.norm(direction)
    along = outcomes.z @ direction / length
    across = np.linalg.qr(direction[:, None], mode="complete")[0][:, 1:]
    others = Newton(family, outcomes.z @ across)
    best = log_likelihood(y, outcomes.predictor, weights)
    steps, last_steps, last_roots = np.array([-target, target]), np.zeros(2), np.zeros(2)
    for _ in range(MOST_PROFILE_STEPS):
        predictor = outcomes.predictor + steps[:, None] * along
        if others.z.shape[1]:
            predictor = others.fit(y, weights, predictor).predictor
        roots = np.sqrt(np.maximum(2 * (best - log_likelihood(y, predictor, weights)), 0))
        found = np.abs(roots - target) < 1e-6
        if found.all():
            break
        slopes = (roots - last_roots) / np.where(found, 1, steps - last_steps)
        secant = steps + (target - roots) / np.where(found | (slopes == 0), np.inf, slopes)
        last_steps, last_roots, steps = steps, roots, steps * np.clip(secant / steps, 0.3, 3)
        if (~found & (steps == last_steps)).any():
            break
    return np.where(found, steps * length, np.nan)
