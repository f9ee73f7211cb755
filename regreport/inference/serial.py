"""Closed-form intervals for rows in time order."""

import numpy as np

from ..arrays import Array
from .cosines import cosine_scores
from .problem import Bounds, Problem, t_bounds


def hac_variance(problem: Problem) -> Array:
    scale, _ = problem.geometry.cosine_correction
    components = (cosine_scores(a[:, None] * problem.residuals) for a in problem.geometry.a.T)
    return np.array([np.mean(part**2, axis=0) for part in components]) * scale[:, None]


def hac(problem: Problem) -> Bounds:
    return t_bounds(problem, hac_variance(problem), problem.geometry.cosine_correction[1][:, None])


def newey_west(problem: Problem) -> Bounds:
    geometry = problem.geometry
    rows = len(geometry.q)
    lags = int(4 * (rows / 100) ** (2 / 9))
    a, residuals = geometry.a, problem.residuals
    variance = (a**2).T @ problem.squares
    for lag in range(1, lags + 1):
        covariance = (a[lag:] * a[:-lag]).T @ (residuals[lag:] * residuals[:-lag])
        variance += 2 * (1 - lag / (lags + 1)) * covariance
    return t_bounds(problem, variance * rows / geometry.df, geometry.test_df)
