"""The model's prediction under a scenario, averaged over the rows, with its gradient.

Rows count by their weights. `factors` multiplies each row's part in the average.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array, ratio
from ..design.encoder import offset_of
from ..formula.evaluator import Evaluator
from ..inference.estimates import Divisor
from ..model.fit import Fit

# On the response's scale, with its gradient over the design's columns and any baselines.
Average = tuple[float, Array]


def all_estimates(fit: Fit) -> Array:
    """An estimate for each column of the design, with zero for those that have none."""
    estimates = np.zeros(fit.design.x.shape[1])
    estimates[fit.basis.kept] = fit.estimates
    return estimates


def _total(block: Array, shares: Array) -> Array:
    """A block that is the same on every row has just one column."""
    block = np.atleast_1d(block)
    return block[..., 0] * shares.sum() if block.shape[-1] == 1 else block @ shares


def average_prediction(
    fit: Fit, terms: Sequence[int], scenario: Evaluator, factors: Array | float = 1.0
) -> Average:
    """`terms` are those that the scenario changes. Under the identity link, no `factors`."""
    design, estimates = fit.design, all_estimates(fit)
    with np.errstate(all="ignore"):
        blocks = list(design.encoder.blocks(scenario, terms))
        # A rate is per unit of exposure, even where the exposure is also a predictor.
        offset = design.offset if design.exposure else offset_of(design.formula, scenario)
        if fit.family.has_identity_link:
            gradient = design.column_means.copy()
            for place, block in blocks:
                gradient[place] = _total(block, design.shares)
            value = gradient @ estimates + _total(offset + fit.absorbed_part, design.shares)
            return float(value), fit.baselines.carried(gradient, design.shares)
        others, shares = estimates.copy(), design.shares * factors
        for place, _ in blocks:
            others[place] = 0
        changed = sum(estimates[place] @ block for place, block in blocks)
        mean = fit.family.mean(design.x @ others + changed + offset + fit.absorbed_part)
        steepness = shares * fit.family.variance(mean)
        gradient = steepness @ design.x
        for place, block in blocks:
            gradient[place] = _total(block, steepness)
        return float(shares @ mean), fit.baselines.carried(gradient, steepness)


def once_settled(fit: Fit, feedback: Sequence[int], average: Average) -> Average:
    """Where the earlier responses, which are the columns `feedback`, have come to equal it."""
    if not feedback:
        return average
    (value, gradient), columns = average, list(feedback)
    carried = all_estimates(fit)[columns]
    settled = float(ratio(value - carried @ gradient[columns], 1 - carried.sum()))
    gradient = gradient.copy()
    gradient[columns] = settled
    return settled, ratio(gradient, 1 - carried.sum())


def divisor_of(fit: Fit, feedback: Sequence[int], direction: Array | None) -> Divisor | None:
    """What a settled effect is divided by: 1 less the earlier responses' coefficients."""
    if not feedback or direction is None:
        return None
    contrast = 1.0 * np.isin(np.arange(fit.design.x.shape[1]), feedback)
    if (carried := fit.direction(contrast)) is None:
        return None
    return Divisor.of(direction, carried / (1 - all_estimates(fit) @ contrast))


def difference(upper: Average, lower: Average, as_ratio: bool) -> Average:
    """A ratio is given by its logarithm."""
    if not as_ratio:
        return upper[0] - lower[0], upper[1] - lower[1]
    with np.errstate(all="ignore"):
        return float(np.log(ratio(upper[0], lower[0]))), upper[1] / upper[0] - lower[1] / lower[0]


def average_change(
    fit: Fit,
    terms: Sequence[int],
    high: Evaluator,
    low: Evaluator,
    factors: Array | float = 1.0,
    as_ratio: bool = False,
) -> Average:
    if not fit.family.has_identity_link:
        upper, lower = (average_prediction(fit, terms, side, factors) for side in (high, low))
        return difference(upper, lower, as_ratio)
    # Differences come before means, which keeps the digits of a small nudge.
    design, gradient = fit.design, np.zeros(fit.design.x.shape[1])
    shares = design.shares if np.ndim(factors) == 0 and factors == 1 else design.shares * factors
    with np.errstate(all="ignore"):
        highs, lows = (design.encoder.blocks(side, terms) for side in (high, low))
        for (place, above), (_, below) in zip(highs, lows, strict=True):
            gradient[place] = _total(1.0 * above - below, shares)
        shift = _total(offset_of(design.formula, high) - offset_of(design.formula, low), shares)
        return float(all_estimates(fit) @ gradient + shift), gradient
