"""Rows that are related within each of two crossed groupings, such as firms and years."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...core.arrays import Array, standardised
from .base import STRONGEST, Geometry, Simulator, latent_correlation, resampled
from .clusters import Clusters
from .leave_out import ClusterSpectra


@dataclass(frozen=True)
class TwoWay(Clusters):
    """Where one unit is left out, it is a cluster of the first grouping."""

    methods = ("jackknife", "cr1")
    # No resample of whole units keeps both groupings.
    unsuited_methods = (
        "pairs_normal", "pairs_pivotal", "pairs_percentile", "pairs_bca", "pairs_studentized",
        "wild",
    )  # fmt: skip
    others: Array

    @cached_property
    def ways(self) -> tuple[Clusters, Clusters, Clusters]:
        cells = pd.factorize(self.codes * (self.others.max() + 1) + self.others)[0]
        return Clusters.of(self.codes), Clusters.of(self.others), Clusters.of(cells)

    def spectra(self, geometry: Geometry) -> ClusterSpectra:
        spectra = geometry.ways[0].spectra
        assert isinstance(spectra, ClusterSpectra)
        return spectra

    def variance(self, geometry: Geometry, residuals: Array) -> Array:
        """The sum can fall below a part by chance, so the largest is taken."""
        one, other, cells = (way.dependence.variance(way, residuals) for way in geometry.ways)
        return np.maximum(np.maximum(one, other), one + other - cells)

    def correction(self, geometry: Geometry) -> tuple[Array, Array]:
        one, other, _ = geometry.ways
        return one.correction[0], np.minimum(one.correction[1], other.correction[1])

    def variance_ratio(self, a: Array, correlation: float) -> Array:
        return np.maximum(*(way.variance_ratio(a, correlation) for way in self.ways[:2]))

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        one, other = (way.test_inflation(basis, constant, left) for way in self.ways[:2])
        return one[0] + other[0] - 1, min(one[1], other[1])

    def errors(self, geometry: Geometry, residuals: Array, sizes: Array, pool: Array) -> Simulator:
        shares, pool = (
            [way.shared_share(residuals / sizes) for way in self.ways[:2]],
            standardised(pool),
        )
        return lambda rng, runs: (
            sizes[:, None] * self._with_shocks(resampled(pool, rng, self.rows, runs), shares, rng)
        )

    def latent_noise(self, residuals: Array, rng: Generator, runs: int) -> Array:
        shares = [latent_correlation(way.shared_share(residuals)) for way in self.ways[:2]]
        return self._with_shocks(rng.standard_normal((self.rows, runs)), shares, rng)

    def _with_shocks(self, own: Array, shares: list[float], rng: Generator) -> Array:
        parts = np.array(shares) * min(1, STRONGEST / max(sum(shares), 1e-9))
        errors = np.sqrt(1 - parts.sum()) * own
        for way, part in zip(self.ways, parts, strict=False):
            errors += (
                np.sqrt(part) * rng.standard_normal((way.units.count, own.shape[1]))[way.codes]
            )
        return errors
