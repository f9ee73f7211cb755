"""Closed-form intervals for rows in time order."""

import numpy as np

from ..core.arrays import Array
from ..model.dependence.cosines import cosine_scores
from .task import Bounds, IntervalTask, t_bounds


def hac_variance(task: IntervalTask) -> Array:
    scale, _ = task.geometry.cosine_correction
    components = (cosine_scores(a[:, None] * task.residuals) for a in task.geometry.a.T)
    return np.array([np.mean(part**2, axis=0) for part in components]) * scale[:, None]


def hac(task: IntervalTask) -> Bounds:
    return t_bounds(task, hac_variance(task), task.geometry.cosine_correction[1][:, None])


def newey_west(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    rows = len(geometry.q)
    lags = int(4 * (rows / 100) ** (2 / 9))
    a, residuals = geometry.a, task.residuals
    variance = (a**2).T @ task.squares
    for lag in range(1, lags + 1):
        covariance = (a[lag:] * a[:-lag]).T @ (residuals[lag:] * residuals[:-lag])
        variance += 2 * (1 - lag / (lags + 1)) * covariance
    return t_bounds(task, variance * rows / geometry.df, geometry.test_df)
