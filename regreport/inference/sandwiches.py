"""Closed-form intervals for independent and for clustered rows."""

import numpy as np

from ..core.arrays import Array, ratio, row_squares
from ..model.dependence.leave_out import ClusterSpectra, inverse_power
from .task import Bounds, IntervalTask, t_bounds


def squared_scores(task: IntervalTask, weights: Array) -> Array:
    """Σ_g (u_g'e_g)² over clusters, or over rows where there are none."""
    geometry, residuals = task.geometry, task.residuals
    if geometry.clusters is None:
        return (weights**2).T @ task.squares
    if residuals.shape[1] == 1:
        return row_squares(geometry.units.totals(weights * residuals).T)[:, None]
    return np.array(
        [row_squares(geometry.units.totals(u[:, None] * residuals).T) for u in weights.T]
    )


def classical(task: IntervalTask) -> Bounds:
    return t_bounds(task, task.classical_variance, task.geometry.test_df, robust=False)


def jackknife_variance(task: IntervalTask) -> Array:
    adjusted = task.geometry.leave_out
    unbiasing = ratio(row_squares(task.geometry.directions), adjusted.trace)
    usable = np.where(adjusted.rests_on < 0, unbiasing, np.nan)
    return squared_scores(task, adjusted.weights) * usable[:, None]


def jackknife(task: IntervalTask) -> Bounds:
    return t_bounds(task, jackknife_variance(task), task.geometry.leave_out.df[:, None])


def _heteroscedastic(task: IntervalTask, inflation: Array) -> Bounds:
    variance = (task.geometry.a**2).T @ (task.squares * inflation[:, None])
    return t_bounds(task, variance, task.geometry.test_df)


def hc1(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, np.array([len(task.residuals) / task.geometry.df]))


def hc2(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, inverse_power(1 - task.geometry.leverage, 1))


def hc3(task: IntervalTask) -> Bounds:
    return _heteroscedastic(task, inverse_power(1 - task.geometry.leverage, 2))


def cr1(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    count = geometry.units.count
    correction = count / (count - 1) * (len(geometry.q) - 1) / geometry.df
    return t_bounds(task, correction * squared_scores(task, geometry.a), count - 1)


def cr2(task: IntervalTask) -> Bounds:
    geometry = task.geometry
    root = geometry.root_weights[:, None] / geometry.root_weights.mean()
    if np.ptp(root) == 0 or geometry.known_dispersion:
        adjusted = geometry.spectra.adjust(geometry.a, 0.5)
        return t_bounds(task, squared_scores(task, adjusted.weights), adjusted.df[:, None])
    # clubSandwich's default takes the unweighted errors to have equal variances.
    assert geometry.clusters is not None
    plain, weighted = geometry.q / root, geometry.q * root
    identity = np.eye(plain.shape[1])
    middle = np.block([[-weighted.T @ weighted, identity], [identity, 0 * identity]])
    spectra = ClusterSpectra(
        np.hstack([plain, weighted]), geometry.clusters, geometry.units, middle
    )
    adjusted = spectra.adjust(geometry.a * root, 0.5)
    return t_bounds(task, squared_scores(task, adjusted.weights / root), adjusted.df[:, None])
