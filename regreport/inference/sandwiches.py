"""Closed-form intervals for independent and for clustered rows."""

import numpy as np

from ..arrays import Array, ratio, row_squares
from .leave_out import ClusterSpectra, inverse_power
from .problem import Bounds, Problem, t_bounds


def squared_scores(problem: Problem, weights: Array) -> Array:
    """Σ_g (u_g'e_g)² over clusters, or over rows where there are none."""
    geometry, residuals = problem.geometry, problem.residuals
    if geometry.clusters is None:
        return (weights**2).T @ problem.squares
    if residuals.shape[1] == 1:
        return row_squares(geometry.units.totals(weights * residuals).T)[:, None]
    return np.array(
        [row_squares(geometry.units.totals(u[:, None] * residuals).T) for u in weights.T]
    )


def classical(problem: Problem) -> Bounds:
    return t_bounds(problem, problem.classical_variance, problem.geometry.test_df, robust=False)


def jackknife_variance(problem: Problem) -> Array:
    adjusted = problem.geometry.leave_out
    unbiasing = ratio(row_squares(problem.geometry.directions), adjusted.trace)
    usable = np.where(adjusted.rests_on < 0, unbiasing, np.nan)
    return squared_scores(problem, adjusted.weights) * usable[:, None]


def jackknife(problem: Problem) -> Bounds:
    return t_bounds(problem, jackknife_variance(problem), problem.geometry.leave_out.df[:, None])


def _heteroscedastic(problem: Problem, inflation: Array) -> Bounds:
    variance = (problem.geometry.a**2).T @ (problem.squares * inflation[:, None])
    return t_bounds(problem, variance, problem.geometry.test_df)


def hc1(problem: Problem) -> Bounds:
    return _heteroscedastic(problem, np.array([len(problem.residuals) / problem.geometry.df]))


def hc2(problem: Problem) -> Bounds:
    return _heteroscedastic(problem, inverse_power(1 - problem.geometry.leverage, 1))


def hc3(problem: Problem) -> Bounds:
    return _heteroscedastic(problem, inverse_power(1 - problem.geometry.leverage, 2))


def cr1(problem: Problem) -> Bounds:
    geometry = problem.geometry
    count = geometry.units.count
    correction = count / (count - 1) * (len(geometry.q) - 1) / geometry.df
    return t_bounds(problem, correction * squared_scores(problem, geometry.a), count - 1)


def cr2(problem: Problem) -> Bounds:
    geometry = problem.geometry
    root = geometry.root_weights[:, None] / geometry.root_weights.mean()
    if np.ptp(root) == 0 or geometry.known_dispersion:
        adjusted = geometry.spectra.adjust(geometry.a, 0.5)
        return t_bounds(problem, squared_scores(problem, adjusted.weights), adjusted.df[:, None])
    # clubSandwich's default takes the unweighted errors to have equal variances.
    assert geometry.clusters is not None
    plain, weighted = geometry.q / root, geometry.q * root
    identity = np.eye(plain.shape[1])
    middle = np.block([[-weighted.T @ weighted, identity], [identity, 0 * identity]])
    spectra = ClusterSpectra(
        np.hstack([plain, weighted]), geometry.clusters, geometry.units, middle
    )
    adjusted = spectra.adjust(geometry.a * root, 0.5)
    return t_bounds(problem, squared_scores(problem, adjusted.weights / root), adjusted.df[:, None])
