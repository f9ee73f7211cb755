"""Rows that are related within groups, and independent between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import fdtrc

from ...core.arrays import Array, ratio, row_squares, standardised
from ...resampling.units import Units
from .base import STRONGEST, Dependence, Geometry, Simulator, latent_correlation, resampled
from .leave_out import ClusterSpectra, crossed_moments, inverse_root, is_small

MOST_JOINT_CELLS = 5e7  # 400 MB


@dataclass(frozen=True)
class Clusters(Dependence):
    name = "clusters"
    methods: ClassVar[tuple[str, ...]] = ("jackknife", "cr1", "cr2")
    usual_methods = ("cr1", "cr2")
    fewest_df, large_shift = 5, 0.8

    codes: Array

    @classmethod
    def of(cls, codes: Array) -> "Clusters":
        return cls(len(codes), codes)

    @cached_property
    def units(self) -> Units:
        return Units.of_clusters(self.codes)

    def positions(self, picks: Array) -> list[Array]:
        return [self.units.membership[drawn].indices for drawn in picks]

    @property
    def unit_of_row(self) -> Array:
        return self.codes

    def totals(self, by_row: Array) -> Array:
        return self.units.totals(by_row)

    def spectra(self, geometry: Geometry) -> ClusterSpectra:
        across = None if geometry.absorbs_within_units else geometry.absorbed
        return ClusterSpectra(geometry.q, self.codes, self.units, across=across)

    def squared_scores(self, geometry: Geometry, residuals: Array) -> Array:
        return squared_totals(self.units, geometry.leave_out.weights, residuals)

    def joint_correction(self, geometry: Geometry, weights: Array) -> tuple[Array, float]:
        basis, count, size = geometry.split_basis, self.units.count, weights.shape[1]
        q, groups = basis.q, basis.groups
        if count * q.shape[1] * size > MOST_JOINT_CELLS:
            return weights, np.nan
        beyond = weights
        if groups:  # what each cluster's rows leave once their part in the groups is taken out
            cells = pd.factorize(self.codes * groups.count + groups.codes)[0]
            shared = Units.of_clusters(cells).totals(weights * groups.heights[:, None])
            beyond = weights - groups.heights[:, None] * shared[cells]
        own = np.stack([self.totals(weights * u[:, None]) for u in beyond.T], axis=2)
        s = np.stack([self.totals(q * u[:, None]) for u in weights.T], axis=2)
        absorbed = s.transpose(0, 2, 1) @ s
        root = inverse_root((own - absorbed).sum(axis=0))
        own, absorbed, s = root @ own @ root, root @ absorbed @ root, s @ root

        def paired(one: Array, other: Array) -> float:
            return np.sum(one * other) + np.einsum("gii->g", one) @ np.einsum("gii->g", other)

        is_crossed = geometry.many_levels and not geometry.many_levels.lie_within(self.codes)
        if not is_crossed and is_small(count, q.shape[1] * size):
            total = paired(own, own - 2 * absorbed) + crossed_moments(s)
        else:
            total = paired(own, own - absorbed)
        return weights @ root, size * (size + 1) / total

    def variance_ratio(self, a: Array, correlation: float) -> Array:
        shared = ratio(np.sum(self.totals(a) ** 2, axis=0), np.sum(a**2, axis=0))
        return 1 + correlation * (shared - 1)

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        correlation, totals = max(one_way(left, self.codes)[1], 0), self.units.membership @ basis
        along = (totals * totals).sum() - np.sum(self.totals(constant) ** 2)
        size = along / max(basis.shape[1] - 1, 1)  # near 1 if the columns vary within clusters
        units = self.units.count - 2 if size > 1.5 else self.rows
        return max(1 + np.nan_to_num(correlation) * (size - 1), 1), units

    def rows_per_independent_row(self, residuals: Array) -> float:
        size = np.mean(np.bincount(self.codes)[self.codes])
        return float(1 + (size - 1) * self.shared_share(residuals) ** 2)

    def errors(self, geometry: Geometry, residuals: Array, sizes: Array, pool: Array) -> Simulator:
        """A shared and an own part, blended with whole clusters' residuals under random signs.

        The signs keep any pattern within a cluster, but with few clusters also its noise.
        """
        codes, count = self.codes, self.units.count
        adjusted = geometry.spectra.weights(residuals[:, None], 0.5)[0]
        share = self.shared_share(scores := adjusted[:, 0] / sizes)
        means = np.bincount(codes, scores) / np.bincount(codes)
        shared_pool, own_pool = map(standardised, (means, scores - share * means[codes]))
        trust = count / (count + 30)  # half and half at 30 clusters

        def simulate(rng: Generator, runs: int) -> Array:
            shared = np.sqrt(trust) * resampled(shared_pool, rng, count, runs)
            shared += np.sqrt(1 - trust) * rng.standard_normal(shared.shape)
            own = resampled(own_pool, rng, self.rows, runs)
            modelled = sizes[:, None] * (np.sqrt(share) * shared[codes] + np.sqrt(1 - share) * own)
            flipped = adjusted * rng.standard_normal((count, runs))[codes]
            return np.sqrt(1 - trust) * modelled + np.sqrt(trust) * flipped

        return simulate

    def latent_noise(self, residuals: Array, rng: Generator, runs: int) -> Array:
        own = rng.standard_normal((self.rows, runs))
        share = latent_correlation(self.shared_share(residuals))
        shared = rng.standard_normal((self.units.count, runs))[self.codes]
        return np.sqrt(share) * shared + np.sqrt(1 - share) * own

    def shared_share(self, values: Array) -> float:
        """The share of the variance that rows of one cluster have in common."""
        sizes = np.bincount(self.codes)
        pairs = np.bincount(self.codes, values) ** 2 - np.bincount(self.codes, values**2)
        # Weighted so that one huge cluster does not decide alone.
        expected = np.sum((sizes - 1) / sizes**0.5) * np.mean(values**2)
        return float(
            np.clip(np.nan_to_num(ratio(np.sum(pairs / sizes**1.5), expected)), 0, STRONGEST)
        )


def squared_totals(units: Units, weights: Array, residuals: Array) -> Array:
    """Σ_g (u_g'e_g)² over the clusters, for each contrast and response."""
    if residuals.shape[1] == 1:
        return row_squares(units.totals(weights * residuals).T)[:, None]
    return np.array([row_squares(units.totals(u[:, None] * residuals).T) for u in weights.T])


def one_way(values: Array, codes: Array) -> tuple[float, float]:
    """One-way analysis of variance: its p-value, and the intraclass correlation."""
    sizes, values = np.bincount(codes), values - values.mean()
    groups, rows = len(sizes), len(values)
    between = np.sum(np.bincount(codes, values) ** 2 / sizes)
    within = max(values @ values - between, 1e-12 * between, 1e-300)
    f_statistic = between / (groups - 1) / (within / max(rows - groups, 1))
    size = (rows - sizes @ sizes / rows) / (groups - 1)
    correlation = ratio(f_statistic - 1, f_statistic - 1 + size)
    return float(fdtrc(groups - 1, rows - groups, f_statistic)), float(correlation)
