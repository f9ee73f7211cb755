"""The model's prediction under a scenario, averaged over rows, with its gradient."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ..arrays import Array
from ..formula.evaluator import Evaluator
from ..model.encoder import offset_of
from ..model.fit import Fit


def all_estimates(fit: Fit) -> Array:
    """One per column of the design, with zero for those that cannot be estimated."""
    estimates = np.zeros(fit.design.x.shape[1])
    estimates[fit.basis.kept] = fit.estimates
    return estimates


def _weighted(block: Array, weights: Array) -> Array:
    """A block that is the same on every row has just one column."""
    return block @ weights if block.shape[-1] > 1 else block * weights.sum(axis=0)


def average_change(
    fit: Fit, terms: Sequence[int], high: Evaluator, low: Evaluator, weights: Array
) -> tuple[Array, Array]:
    """The change from one scenario to another for each column of row weights.

    It is on the response's scale, with its gradient over the design's columns.
    """
    design, estimates = fit.design, all_estimates(fit)
    gradient = np.zeros((len(estimates), weights.shape[1]))
    with np.errstate(all="ignore"):
        highs, lows = (list(design.encoder.blocks(side, terms)) for side in (high, low))
        offsets = [offset_of(design.formula, side) for side in (high, low)]
        if not fit.is_logistic:
            for (place, upper), (_, lower) in zip(highs, lows, strict=True):
                gradient[place] = _weighted(1.0 * upper - lower, weights)
            shift = _weighted(np.atleast_2d(offsets[0] - offsets[1]), weights)[0]
            return estimates @ gradient + shift, gradient.T
        others = estimates.copy()
        for place, _ in highs:
            others[place] = 0
        change = np.zeros(weights.shape[1])
        for sign, blocks, offset in zip((1, -1), (highs, lows), offsets, strict=True):
            own = sum(estimates[place] @ block for place, block in blocks)
            chance = expit(design.x @ others + own + offset)
            steepness = weights * (chance * (1 - chance))[:, None]
            side = design.x.T @ steepness
            for place, block in blocks:
                side[place] = _weighted(block, steepness)
            change += sign * chance @ weights
            gradient += sign * side
        return change, gradient.T
