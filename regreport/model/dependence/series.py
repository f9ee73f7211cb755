"""Rows in time order, each related to those just before it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array, ratio, standardised
from ...resampling.units import Units, block_length
from .base import STRONGEST, Dependence, Geometry, Simulator, latent_correlation, resampled
from .cosines import cosine_scores, design_correction, smooth_to_rough

MOST_LAGS = 4  # enough for a quarterly season
BURN_IN = 100  # steps in which a simulated series forgets its start


@dataclass(frozen=True)
class Series(Dependence):
    name, is_ordered, recommended = "series", True, "hac"
    methods, usual_methods = ("hac", "newey_west"), ("newey_west",)
    checks = ("durbin_watson", "breusch_godfrey")
    fewest_df, large_shift = 3, 1.0

    block: int = 1  # rows that are resampled together

    def tuned_to(self, series: Iterable[Array]) -> "Series":
        usual = round(2 * self.rows ** (1 / 3))
        return replace(self, block=max(map(block_length, series), default=usual))

    @cached_property
    def units(self) -> Units:
        return Units.of_series(self.rows, self.block)

    def positions(self, picks: Array) -> list[Array]:
        # Whole blocks rarely add up to the number of rows, on which a sum depends.
        blocks = self.units.membership.indices.reshape(self.rows, -1)[picks]
        return [np.resize(drawn, self.rows) for drawn in blocks]

    @property
    def group_of_row(self) -> Array:
        return np.arange(self.rows) // self.block

    def squared_scores(self, geometry: Geometry, residuals: Array) -> Array:
        components = (cosine_scores(a[:, None] * residuals) for a in geometry.a.T)
        return np.array([np.mean(part**2, axis=0) for part in components])

    def correction(self, geometry: Geometry) -> tuple[Array, Array]:
        return design_correction(geometry.q, geometry.a)

    def joint_correction(self, geometry: Geometry, weights: Array) -> tuple[Array, float]:
        df = design_correction(geometry.q, geometry.a @ smooth_to_rough(geometry.a))[1]
        return geometry.a, float(np.mean(df))

    def joint_variance(self, geometry: Geometry, weights: Array, residuals: Array) -> Array:
        weights = weights @ (axes := smooth_to_rough(weights))
        scores = np.array([cosine_scores(weights * e[:, None]) for e in residuals.T])
        scores *= np.sqrt(design_correction(geometry.q, weights)[0] / scores.shape[1])
        return axes @ scores.mT @ scores @ axes.T

    def variance_ratio(self, a: Array, correlation: float) -> Array:
        product = correlation * _lag_one(a)
        return (1 + product) / (1 - product)

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        added = basis.shape[1] - 1
        smoothness = ((basis[1:] * basis[:-1]).sum() - 1) / max(added, 1)
        slope = float(np.nan_to_num(_lag_one(left)))
        # Each slow column that is fitted hides a little of the serial correlation.
        slope += (1 + 3 * slope + (1 + slope) * max(smoothness, 0) * added) / self.rows
        product = np.clip(slope * smoothness, 0, 0.95)
        return (1 + product) / (1 - product), self.rows

    def rows_per_independent_row(self, residuals: Array) -> float:
        squared = min(float(_lag_one(residuals)) ** 2, 0.9)
        return (1 + squared) / (1 - squared)

    def errors(self, geometry: Geometry, residuals: Array, sizes: Array, pool: Array) -> Simulator:
        lags, innovations = _fitted_lags(series := standardised(residuals / sizes))

        def simulate(rng: Generator, runs: int) -> Array:
            errors = autoregression(resampled(innovations, rng, self.rows + BURN_IN, runs), lags)
            return sizes[:, None] * errors[BURN_IN:] / errors[BURN_IN:].std()

        # Fitting a model uses up persistence: add as much as makes simulated residuals match.
        for _ in range(2 if self.rows < 2000 else 0):
            errors = simulate(np.random.default_rng(0), 100)
            left = (errors - geometry.q @ (geometry.q.T @ errors)) / sizes[:, None]
            lags[0] += _lag_one(series) - np.median(_lag_one(left - left.mean(axis=0)))
            largest_root = np.abs(np.roots([1, *-lags])).max(initial=0)
            lags *= min(1, STRONGEST / max(largest_root, 1e-9)) ** np.arange(1, len(lags) + 1)
        return simulate

    def latent_noise(self, residuals: Array, rng: Generator, runs: int) -> Array:
        slope = latent_correlation(float(_lag_one(residuals)))
        noise = rng.standard_normal((self.rows + BURN_IN, runs)) * np.sqrt(1 - slope**2)
        return autoregression(noise, np.array([slope]))[BURN_IN:]


def autoregression(innovations: Array, lags: Array) -> Array:
    series = innovations.copy()
    for row in range(len(lags), len(series)):
        series[row] += lags[::-1] @ series[row - len(lags) : row]
    return series


def _lag_one(series: Array) -> Array:
    return ratio(np.sum(series[1:] * series[:-1], axis=0), np.sum(series**2, axis=0))


def _fitted_lags(series: Array) -> tuple[Array, Array]:
    """Yule-Walker estimates, with the order chosen by BIC."""
    rows = len(series)
    covariances = np.array([series[lag:] @ series[: rows - lag] for lag in range(MOST_LAGS + 1)])
    fits = []
    for order in range(1, MOST_LAGS + 1):
        steps = np.arange(order)
        lags = np.linalg.solve(covariances[abs(steps[:, None] - steps)], covariances[steps + 1])
        left = covariances[0] - lags @ covariances[steps + 1]
        fits.append((rows * np.log(left) + order * np.log(rows), lags))
    lags = min(fits, key=lambda pair: pair[0])[1]
    return lags, standardised(np.convolve(series, [1, *-lags], "valid"))
