"""Closed-form intervals."""

import numpy as np

from ..core.arrays import Array
from ..model.dependence.clusters import squared_totals
from ..model.dependence.leave_out import ClusterSpectra, inverse_power
from .task import Bounds, IntervalTask, t_bounds


def classical(task: IntervalTask) -> Bounds:
    return t_bounds(task, task.classical_variance, task.geometry.test_df, robust=False)


def robust_variance(task: IntervalTask) -> Array:
    return task.geometry.dependence.variance(task.geometry, task.residuals)


def robust(task: IntervalTask) -> Bounds:
    """The recommended interval: the jackknife, or for a series the cosine estimator."""
    return t_bounds(task, robust_variance(task), task.geometry.correction[1][:, None])


def _heteroscedastic(task: IntervalTask, inflation: Array) -> Bounds:
    variance = (task.geometry.a**2).T @ task.geometry.per_case(task.squares * inflation[:, None])
    return t_bounds(task, variance, task.geometry.test_df)


def hc1(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, np.array([task.geometry.cases / task.geometry.df]))


def hc2(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, inverse_power(1 - task.geometry.leverage, 1))


def hc3(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, inverse_power(1 - task.geometry.leverage, 2))


def cr1(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    ways = [way.units for way in geometry.dependence.ways or [geometry.dependence]]
    variance = sum(
        sign * units.count / (units.count - 1) * squared_totals(units, geometry.a, task.residuals)
        for sign, units in zip((1, 1, -1), ways, strict=False)
    )
    df = min(units.count for units in ways) - 1
    return t_bounds(task, (geometry.cases - 1) / geometry.df * np.asarray(variance), df)


def cr2(task: IntervalTask) -> Bounds:
    geometry, clusters = task.geometry, task.geometry.dependence
    root = geometry.root_weights[:, None] / geometry.root_weights.mean()
    if np.ptp(root) == 0 or not geometry.family.is_least_squares or np.ndim(geometry.counts):
        spectra, root = geometry.spectra, np.ones(1)
    else:  # clubSandwich's default takes the unweighted errors to have equal variances
        plain, weighted = geometry.q / root, geometry.q * root
        identity = np.eye(plain.shape[1])
        middle = np.block([[-weighted.T @ weighted, identity], [identity, 0 * identity]])
        both = np.hstack([plain, weighted])
        spectra = ClusterSpectra(both, clusters.unit_of_row, clusters.units, middle)
    adjusted = spectra.adjust(geometry.a * root, 0.5)
    variance = squared_totals(clusters.units, adjusted.weights / root, task.residuals)
    return t_bounds(task, variance, adjusted.df[:, None])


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
