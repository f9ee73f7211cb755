"""The model's prediction under a scenario, averaged over all the rows, with its gradient."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ..arrays import Array
from ..formula.evaluator import Evaluator
from ..model.encoder import offset_of
from ..model.fit import Fit

Average = tuple[float, Array]  # on the response's scale; the gradient is over the design's columns


def all_estimates(fit: Fit) -> Array:
    """One per column of the design, with zero for those that cannot be estimated."""
    estimates = np.zeros(fit.design.x.shape[1])
    estimates[fit.basis.kept] = fit.estimates
    return estimates


def _mean(block: Array, weights: Array | float) -> Array:
    """A block that is the same on every row has just one column."""
    if block.shape[-1] == 1 or np.size(weights) == 1:
        return block.mean(axis=-1) * np.mean(weights)
    return block @ weights / block.shape[-1]


def average_prediction(
    fit: Fit, terms: Sequence[int], scenario: Evaluator, weights: Array | float = 1.0
) -> Average:
    """`terms` are those that the scenario changes. Row weights apply to a logistic model only."""
    design, estimates = fit.design, all_estimates(fit)
    with np.errstate(all="ignore"):
        blocks = list(design.encoder.blocks(scenario, terms))
        offset = offset_of(design.formula, scenario)
        if not fit.is_logistic:
            gradient = design.column_means.copy()
            for place, block in blocks:
                gradient[place] = _mean(block, 1.0)
            return float(gradient @ estimates + np.mean(offset)), gradient
        others = estimates.copy()
        for place, _ in blocks:
            others[place] = 0
        own = sum(estimates[place] @ block for place, block in blocks)
        chance = expit(design.x @ others + own + offset)
        steepness = weights * chance * (1 - chance)
        gradient = _mean(design.x.T, steepness)
        for place, block in blocks:
            gradient[place] = _mean(block, steepness)
        return float(np.mean(weights * chance)), gradient


def average_change(
    fit: Fit, terms: Sequence[int], high: Evaluator, low: Evaluator, weights: Array | float = 1.0
) -> Average:
    if fit.is_logistic:
        upper, lower = (average_prediction(fit, terms, side, weights) for side in (high, low))
        return upper[0] - lower[0], upper[1] - lower[1]
    # Differences come before means, which keeps the digits of a small nudge.
    design, gradient = fit.design, np.zeros(fit.design.x.shape[1])
    with np.errstate(all="ignore"):
        highs, lows = (design.encoder.blocks(side, terms) for side in (high, low))
        for (place, above), (_, below) in zip(highs, lows, strict=True):
            gradient[place] = _mean(1.0 * above - below, weights)
        shift = np.mean(
            (offset_of(design.formula, high) - offset_of(design.formula, low)) * weights
        )
        return float(all_estimates(fit) @ gradient + shift), gradient
