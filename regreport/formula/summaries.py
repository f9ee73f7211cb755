"""R's summary statistics, along the last axis so that many resamples go at once."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array


def _centred(x: Array) -> Array:
    return x - x.mean(axis=-1, keepdims=True)


def covariance(x: Array, y: Array) -> Array:
    return np.einsum("...i,...i->...", _centred(x), _centred(y)) / np.float64(x.shape[-1] - 1)


def correlation(x: Array, y: Array) -> Array:
    return covariance(x, y) / np.sqrt(covariance(x, x) * covariance(y, y))


def quantile(x: Array, probability: float) -> Array:
    """R's type 7. One partition is several times as fast as the four that NumPy's own makes."""
    below, part = divmod(probability * (x.shape[-1] - 1), 1)
    ordered = np.partition(x, int(below), axis=-1)
    low, rest = ordered[..., int(below)], ordered[..., int(below) + (part > 0) :].min(axis=-1)
    return np.where(rest == low, low, low + part * (rest - low))


def trimmed_mean(x: Array, trim: float) -> Array:
    count = x.shape[-1]
    if trim >= 0.5:
        return quantile(x, 0.5)
    return np.sort(x, axis=-1)[..., int(count * trim) : count - int(count * trim)].mean(axis=-1)


OF_SEVERAL = ("sum", "min", "max")
OF_ONE: dict[str, Callable[[Array], Array]] = {
    "mean": lambda x: x.mean(axis=-1),
    "median": lambda x: quantile(x, 0.5),
    "sd": lambda x: np.sqrt(covariance(x, x)),
    "var": lambda x: covariance(x, x),
    "sum": lambda x: x.sum(axis=-1),
    "min": lambda x: x.min(axis=-1),
    "max": lambda x: x.max(axis=-1),
}
OF_TWO = {"cov": covariance, "cor": correlation}
NAMES = (*OF_ONE, *OF_TWO, "quantile")
