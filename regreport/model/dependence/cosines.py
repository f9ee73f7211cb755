"""The slow cosine components of a series, and what a design does to their variance."""

import numpy as np
from scipy.fft import dct

from ...core.arrays import Array, ratio

MOST_COSINES = 400  # Student's t is as good as normal by then
STRONGEST_CORRELATION = 0.97  # Andrews and Monahan's cap: the variance divides by (1 − ρ)²


def cosine_count(rows: int) -> int:
    return min(int(0.4 * rows ** (2 / 3) + 1e-9), MOST_COSINES)


def _slow_components(series: Array) -> Array:
    return dct(series, axis=0, norm="ortho")[1 : cosine_count(len(series)) + 1]


def lag_one_slope(series: Array) -> Array:
    """Along the first axis, with Kendall's correction for its bias in a short series."""
    slope = ratio((series[1:] * series[:-1]).sum(axis=0), (series[:-1] ** 2).sum(axis=0))
    slope = np.nan_to_num(slope + (1 + 3 * slope) / len(series))
    return np.clip(slope, -STRONGEST_CORRELATION, STRONGEST_CORRELATION)


def cosine_scores(scores: Array) -> Array:
    """Components whose mean square estimates the variance of the scores' sum."""
    slope = lag_one_slope(scores)
    whitened = np.vstack([scores[:1] * np.sqrt(1 - slope**2), scores[1:] - slope * scores[:-1]])
    return _slow_components(whitened) * np.sqrt(len(scores)) / (1 - slope)


def smooth_to_rough(a: Array) -> Array:
    """A rotation of orthonormal contrasts to axes that only their span decides.

    Each axis is prewhitened apart, so any other choice would let the coding move a joint test.
    """
    neighbours, drift = a[1:].T @ a[:-1], (a.T * np.linspace(0, 1, len(a)) ** 2) @ a
    return np.linalg.eigh(neighbours + neighbours.T + drift / 100)[1]  # the drift breaks ties


def design_correction(q: Array, a: Array) -> tuple[Array, Array]:
    """Per contrast, the scale that unbiases the variance for independent errors, and its df.

    A trend or a step absorbs much of the slow movement that the cosines are meant to measure.
    """
    rows = len(q)
    orders = np.arange(1, cosine_count(rows) + 1)
    scale, df = np.empty((2, a.shape[1]))
    for index, weights in enumerate(a.T):
        waves = dct(weights**2) / (2 * rows)
        absorbed = _slow_components(weights[:, None] * q)
        covariance = waves[abs(orders[:, None] - orders)] + waves[orders[:, None] + orders]
        covariance -= absorbed @ absorbed.T
        trace = np.trace(covariance)
        scale[index] = ratio(waves[0] * len(orders), trace) if trace > 1e-8 * waves[0] else np.nan
        df[index] = ratio(trace**2, np.sum(covariance**2))
    return scale, df
