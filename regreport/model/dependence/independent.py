"""Rows that have nothing to do with each other."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array, row_squares
from .base import Dependence, Simulator, resampled, standard_scores
from .leave_out import crossed_moments, inverse_root, is_small

if TYPE_CHECKING:
    from ..geometry import Geometry


class Independent(Dependence):
    name, is_independent = "rows", True
    methods = ("classical", "jackknife", "hc1", "hc2", "hc3", "profile", "residual", "parametric")
    usual_methods = ("hc3",)
    fewest_df, large_shift = 4, 1.5

    def rearranged(self, residuals: Array, rng: Generator, size: int) -> Array:
        return rng.permuted(np.tile(residuals, (size, 1)), axis=1).T

    def squared_scores(self, geometry: "Geometry", residuals: Array) -> Array:
        return (geometry.leave_out.weights**2).T @ residuals**2

    def joint_correction(self, geometry: "Geometry", weights: Array) -> tuple[Array, float]:
        q, leverage, size = geometry.q, geometry.leverage, weights.shape[1]
        weights = weights @ inverse_root((weights.T * (1 - leverage)) @ weights)
        fourth = row_squares(weights) ** 2
        if is_small(self.rows, q.shape[1] * size):
            crossed = crossed_moments(q[:, :, None] * weights[:, None, :])
            total = 2 * (1 - 2 * leverage) @ fourth + crossed
        else:  # an upper bound, tight where leverages are small
            total = 2 * (1 - leverage) @ fourth
        return weights, size * (size + 1) / total

    def joint_variance(self, geometry: "Geometry", weights: Array, residuals: Array) -> Array:
        if (size := weights.shape[1]) >= residuals.shape[1]:
            return super().joint_variance(geometry, weights, residuals)
        # For many responses, one matrix product does it all.
        products = (weights[:, :, None] * weights[:, None, :]).reshape(-1, size**2)
        return ((residuals**2).T @ products).reshape(-1, size, size)

    def errors(
        self, geometry: "Geometry", residuals: Array, sizes: Array, pool: Array
    ) -> Simulator:
        pool = standard_scores(pool)
        return lambda rng, runs: sizes[:, None] * resampled(pool, rng, self.rows, runs)
