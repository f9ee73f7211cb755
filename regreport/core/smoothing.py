"""A line that follows a cloud of dots."""

import numpy as np

from .arrays import Array, evenly_spread

FEWEST_TO_SMOOTH = 15


def smooth(x: Array, y: Array) -> tuple[Array, Array]:
    """A local linear fit over the nearest half of the rows."""
    rows = evenly_spread(len(x), 5000)
    x, y = x[rows], y[rows]
    if len(distinct := np.unique(x.round(10))) < 6 or len(x) < FEWEST_TO_SMOOTH:
        if len(distinct) >= 6:
            return x[:0], y[:0]
        return distinct, np.array([y[x.round(10) == value].mean() for value in distinct])
    grid = np.linspace(np.quantile(x, 0.01), np.quantile(x, 0.99), 40)
    distance = x - grid[:, None]
    reach = np.quantile(np.abs(distance), 0.6, axis=1, keepdims=True) + 0.02 * np.ptp(x)
    weights = np.clip(1 - np.abs(distance / reach) ** 3, 0, 1) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = (weights * distance).sum(axis=1, keepdims=True)
    spread = (weights * (distance - centre) ** 2).sum(axis=1) + 1e-6 * x.var()
    return grid, weights @ y - centre[:, 0] * ((weights * (distance - centre)) @ y) / spread
