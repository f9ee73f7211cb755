"""Rows that have nothing to do with each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array, ratio, row_squares, standardised
from ...resampling.units import Units
from .base import Dependence, Geometry, Simulator, resampled
from .leave_out import crossed_moments, inverse_root, is_small


class Independent(Dependence):
    name, is_independent = "rows", True
    methods: ClassVar[tuple[str, ...]] = (
        "classical",
        "jackknife",
        "hc1",
        "hc2",
        "hc3",
        "profile",
        "residual",
        "parametric",
    )
    usual_methods = ("hc3",)
    fewest_df, large_shift = 4, 1.5

    def rearranged(self, residuals: Array, rng: Generator, size: int) -> Array:
        return rng.permuted(np.tile(residuals, (size, 1)), axis=1).T

    def squared_scores(self, geometry: Geometry, residuals: Array) -> Array:
        return (geometry.leave_out.weights**2).T @ geometry.per_case(residuals**2)

    def correction(self, geometry: Geometry) -> tuple[Array, Array]:
        """Where some rows are bound to vary more, fewer of them carry the sum."""
        scale, df = super().correction(geometry)
        if np.ndim(variances := self._likely_variances(geometry)) == 0:
            return scale, df
        parts = geometry.leave_out.weights**2 * (variances * (1 - geometry.leverage))[:, None]
        squares = geometry.per_case(parts**2).sum(axis=0)
        return scale, np.fmin(df, ratio(parts.sum(axis=0) ** 2, squares))

    def _likely_variances(self, geometry: Geometry) -> Array | float:
        """For counts, midway between Poisson spread and one in proportion to the mean."""
        is_count = geometry.family.is_multiplicative
        return geometry.per_case(geometry.root_weights, 0.5) if is_count else 1.0

    def joint_correction(self, geometry: Geometry, weights: Array) -> tuple[Array, float]:
        q, leverage, size = geometry.q, geometry.leverage, weights.shape[1]
        weights = weights @ inverse_root((weights.T * (1 - leverage)) @ weights)
        fourth = geometry.per_case(row_squares(weights) ** 2)
        if not geometry.many_levels and is_small(self.rows, q.shape[1] * size):
            crossed = crossed_moments(geometry.per_case(q, 0.5)[:, :, None] * weights[:, None, :])
            total = 2 * (1 - 2 * leverage) @ fourth + crossed
        else:  # an upper bound, tight where leverages are small
            total = 2 * (1 - leverage) @ fourth
        return weights, size * (size + 1) / total

    def joint_variance(self, geometry: Geometry, weights: Array, residuals: Array) -> Array:
        residuals = geometry.per_case(residuals, 0.5)
        if (size := weights.shape[1]) >= residuals.shape[1]:
            return super().joint_variance(geometry, weights, residuals)
        # For many responses, one matrix product does it all.
        products = (weights[:, :, None] * weights[:, None, :]).reshape(-1, size**2)
        return ((residuals**2).T @ products).reshape(-1, size, size)

    def errors(self, geometry: Geometry, residuals: Array, sizes: Array, pool: Array) -> Simulator:
        pool = standardised(pool)
        return lambda rng, runs: sizes[:, None] * resampled(pool, rng, self.rows, runs)


@dataclass(frozen=True)
class Sampled(Independent):
    """Drawn with unequal chances. A weight then says nothing of a row's scatter."""

    methods = ("jackknife", "hc1", "hc2", "hc3")
    weights: Array

    def _likely_variances(self, geometry: Geometry) -> Array | float:
        return self.weights * super()._likely_variances(geometry)

    def rearranged(self, residuals: Array, rng: Generator, size: int) -> Array:
        return Dependence.rearranged(self, residuals, rng, size)

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        return uneven_inflation(basis, constant, left), self.rows


@dataclass(frozen=True)
class Counted(Independent):
    """Each row stands for several cases, too many to simulate one by one."""

    methods = ("classical", "jackknife", "hc1", "hc2", "hc3", "profile")
    unsuited_methods = ("wild", "pairs_studentized", "pairs_bca")
    counts: Array

    @cached_property
    def units(self) -> Units:
        return Units.of_tallies(self.counts)

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        return 1.0, self.units.draws


class Tallied(Independent):
    """The few rows of a table of counts. Its events are independent, so the spread is Poisson's."""

    recommended = "classical"
    methods, usual_methods = ("classical", "profile", "parametric"), ("profile",)
    unsuited_methods = (
        "pairs_normal", "pairs_pivotal", "pairs_percentile", "pairs_bca", "pairs_studentized",
        "wild",
    )  # fmt: skip

    def variance(self, geometry: Geometry, residuals: Array) -> Array:
        return np.outer(row_squares(geometry.directions), np.ones(residuals.shape[1]))

    def correction(self, geometry: Geometry) -> tuple[Array, Array]:
        return np.ones(len(geometry.directions)), np.full(len(geometry.directions), np.inf)

    def joint_correction(self, geometry: Geometry, weights: Array) -> tuple[Array, float]:
        return weights, 1e9

    def joint_variance(self, geometry: Geometry, weights: Array, residuals: Array) -> Array:
        return np.tile(np.eye(weights.shape[1]), (residuals.shape[1], 1, 1))


def uneven_inflation(basis: Any, constant: Array, left: Array) -> float:
    """Of an F test, where the rows that bear most on the added columns also scatter most."""
    bearing = np.maximum(np.ravel((basis * basis).sum(axis=1)) - constant**2, 0)
    return max(float(np.nan_to_num(ratio(bearing @ left**2, bearing.sum() * np.mean(left**2)))), 1)
