"""What every interval method is given, and what it returns.

Methods take a batch of responses on one design, so that the audit can call them unchanged.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ..core.arrays import Array, ratio, row_squares
from ..model.dependence.cosines import design_correction
from ..model.dependence.leave_out import Adjusted, ClusterSpectra, adjust_rows
from ..model.fit import Fit
from ..resampling.products import WIDE, SparseBasis
from ..resampling.units import Units, block_length


@dataclass(frozen=True)
class Geometry:
    """All that does not depend on the response."""

    q: Array
    directions: Array  # one row per contrast, in coordinates on q
    root_weights: Array
    clusters: Array | None = None
    block_length: int = 0  # above zero for a series
    known_dispersion: bool = False
    large_factor: Array | None = None

    @property
    def structure(self) -> str:
        return (
            "clusters" if self.clusters is not None else "series" if self.block_length else "rows"
        )

    @property
    def df(self) -> int:
        return self.q.shape[0] - self.q.shape[1]

    @property
    def test_df(self) -> float:
        return np.inf if self.known_dispersion else self.df

    @cached_property
    def a(self) -> Array:
        """Each row's weight in each contrast."""
        return self.q @ self.directions.T

    @cached_property
    def leverage(self) -> Array:
        return row_squares(self.q)

    @cached_property
    def units(self) -> Units:
        if self.clusters is not None:
            return Units.of_clusters(self.clusters)
        if self.block_length:
            return Units.of_series(len(self.q), self.block_length)
        return Units.of_rows(len(self.q))

    @cached_property
    def sparse_basis(self) -> SparseBasis:
        return SparseBasis.of(self.q, self.root_weights, self.large_factor)

    @cached_property
    def spectra(self) -> ClusterSpectra:
        assert self.clusters is not None
        return ClusterSpectra(self.q, self.clusters, self.units)

    @cached_property
    def leave_out(self) -> Adjusted:
        if self.clusters is not None:
            return self.spectra.adjust(self.a, 1)
        return adjust_rows(self.a, self.leverage, self.sparse_basis)

    @cached_property
    def cosine_correction(self) -> tuple[Array, Array]:
        return design_correction(self.q, self.a)

    def towards(self, directions: Array) -> "Geometry":
        """The same design with other contrasts; its factorisations carry over."""
        other = replace(self, directions=directions)
        shared = ("leverage", "units", "sparse_basis", "spectra")
        vars(other).update({name: vars(self)[name] for name in shared if name in vars(self)})
        return other


@dataclass(frozen=True)
class Outcomes:
    """What a logistic model needs for a refit."""

    z: Array  # the basis without its weights
    y: Array
    weights: Array
    predictor: Array


@dataclass(frozen=True)
class IntervalTask:
    geometry: Geometry
    estimates: Array  # contrasts × responses
    residuals: Array  # rows × responses
    level: float
    resamples: int = 0
    seed: int = 0
    outcomes: Outcomes | None = None
    shared: dict[str, Any] = field(default_factory=dict, init=False)  # draws that methods reuse

    @cached_property
    def squares(self) -> Array:
        return self.residuals**2

    @cached_property
    def dispersion(self) -> Array:
        if self.geometry.known_dispersion:
            return np.ones(self.residuals.shape[1])
        return self.squares.sum(axis=0) / self.geometry.df

    @cached_property
    def classical_variance(self) -> Array:
        return np.outer(row_squares(self.geometry.directions), self.dispersion)

    def with_errors(self, errors: Array) -> "IntervalTask":
        """The same design fitted to pure errors, so that every true contrast is zero."""
        coordinates = self.geometry.q.T @ errors
        return replace(
            self,
            estimates=self.geometry.directions @ coordinates,
            residuals=errors - self.geometry.q @ coordinates,
        )


@dataclass(frozen=True)
class Bounds:
    """Arrays of contrasts × responses. NaN is a value that is withheld or does not exist."""

    lower: Array
    upper: Array
    std_error: Array | None = None
    df: Array | None = None
    p_value: Array | None = None


def t_bounds(task: IntervalTask, variance: Array, df: Array | float, robust: bool = True) -> Bounds:
    if robust:
        # Rows that the model fits exactly say nothing about their own scatter.
        lost = (task.geometry.leave_out.rests_on >= 0)[:, None]
        variance = np.where(lost | (variance < 1e-16 * task.classical_variance), np.nan, variance)
    error = np.sqrt(variance)
    upper_tail, distance = (1 + task.level) / 2, -np.abs(ratio(task.estimates, error))
    if np.isinf(df).all():
        half, p_value, shown_df = ndtri(upper_tail) * error, 2 * ndtr(distance), None
    else:
        half, p_value = stdtrit(df, upper_tail) * error, 2 * stdtr(df, distance)
        shown_df = np.broadcast_to(df, error.shape)
    return Bounds(task.estimates - half, task.estimates + half, error, shown_df, p_value)


def task_of(
    fit: Fit, directions: Array, estimates: Array, level: float, resamples: int, seed: int
) -> IntervalTask:
    design, rows = fit.design, fit.design.rows
    length = 0
    if rows.structure == "series":
        scores = fit.q @ fit.basis.back[:12].T * fit.residuals[:, None]
        length = max(map(block_length, scores.T))
    geometry = Geometry(
        fit.q,
        directions,
        fit.root_weights,
        rows.clusters.codes if rows.clusters else None,
        length,
        fit.is_logistic,
        _large_factor(fit),
    )
    outcomes = None
    if fit.is_logistic:
        z = design.x[:, fit.basis.kept] @ fit.basis.back
        outcomes = Outcomes(z, design.y, fit.prior_weights, fit.predictor)
    return IntervalTask(
        geometry, estimates[:, None], fit.residuals[:, None], level, resamples, seed, outcomes
    )


def _large_factor(fit: Fit) -> Array | None:
    main_effects = [parts[0] for parts in fit.design.encoder.terms if len(parts) == 1]
    factors = [part for part in main_effects if part.categorical and len(part.levels) > WIDE]
    if not factors:
        return None
    largest = max(factors, key=lambda part: len(part.levels))
    return fit.design.evaluator()(largest.variable).as_factor().with_levels(largest.levels).codes
