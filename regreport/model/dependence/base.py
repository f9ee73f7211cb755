"""A kind of dependence and a fit's geometry, each of which is defined through the other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array, ratio, row_squares
from ...design.family import Family
from ...resampling.groups import Groups, SplitBasis, leverage_of
from ...resampling.units import Units
from .leave_out import Adjusted, ClusterSpectra, RowSpectra

Simulator = Callable[[Generator, int], Array]  # gives rows × runs
STRONGEST = 0.98  # a simulated correlation of 1 would leave no variance to estimate
FEW_GROUPS = 12  # below this, two signs give too few distinct resamples (Webb, 2023)
_SIX_POINTS = np.sqrt([0.5, 1, 1.5, 0.5, 1, 1.5]) * [1, 1, 1, -1, -1, -1]


@dataclass(frozen=True)
class Dependence(ABC):
    """What a kind of dependence must supply. The defaults treat each row as its own unit."""

    name: ClassVar[str]  # the key of its wording
    is_independent: ClassVar[bool] = False
    is_ordered: ClassVar[bool] = False  # so its rows are never shuffled
    recommended: ClassVar[str] = "jackknife"  # the name of the interval from `correction`
    methods: ClassVar[tuple[str, ...]]  # that suit it, beside those that resample its units
    usual_methods: ClassVar[tuple[str, ...]]  # that other software gives, for comparison
    unsuited_methods: ClassVar[tuple[str, ...]] = ()  # although they resample its units
    checks: ClassVar[tuple[str, ...]] = ()
    # The interval widens as its degrees of freedom fall. Under this many it still misses often.
    fewest_df: ClassVar[int]
    large_shift: ClassVar[float]  # in standard errors: more than one ordinary unit brings about

    rows: int

    # Resampling

    def tuned_to(self, series: Iterable[Array]) -> "Dependence":
        """The same dependence, with whatever must be learned from the values to resample."""
        return self

    @cached_property
    def units(self) -> Units:
        return Units.of_rows(self.rows)

    def positions(self, picks: Array) -> list[Array]:
        """The rows of each resample, from the units that it drew."""
        return list(picks)

    @property
    def unit_of_row(self) -> Array:
        """Each row's place among the units that are left out one at a time."""
        return np.arange(self.rows)

    @property
    def group_of_row(self) -> Array:
        """Each row's place among groups that are nearly independent of each other."""
        return self.unit_of_row

    def random_signs(self, rng: Generator, size: int) -> Array:
        """Rows × resamples; the rows of a group share a sign."""
        count = int((groups := self.group_of_row).max()) + 1
        choices = _SIX_POINTS if count < FEW_GROUPS else np.array([1.0, -1.0])
        return choices[rng.integers(len(choices), size=(count, size), dtype=np.uint8)][groups]

    def rearranged(self, residuals: Array, rng: Generator, size: int) -> Array:
        """Rows × resamples, each as likely as the residuals themselves."""
        return np.sign(self.random_signs(rng, size)) * residuals[:, None]

    # The recommended interval, and its test of several contrasts

    @property
    def ways(self) -> Sequence["Dependence"]:
        """The simpler kinds whose variances it combines."""
        return ()

    def totals(self, by_row: Array) -> Array:
        """The sums over each unit that can be left out."""
        return by_row

    def spectra(self, geometry: "Geometry") -> RowSpectra | ClusterSpectra:
        return RowSpectra(geometry.q, geometry.leverage, geometry.split_basis, geometry.counts)

    @abstractmethod
    def squared_scores(self, geometry: "Geometry", residuals: Array) -> Array:
        """Each contrast's variance for each response, before the correction."""

    def variance(self, geometry: "Geometry", residuals: Array) -> Array:
        return self.squared_scores(geometry, residuals) * geometry.correction[0][:, None]

    def correction(self, geometry: "Geometry") -> tuple[Array, Array]:
        """Per contrast, the factor that unbiases the variance under equal errors, and its df."""
        adjusted = geometry.leave_out
        unbiasing = ratio(row_squares(geometry.directions), adjusted.trace)
        return np.where(adjusted.rests_on < 0, unbiasing, np.nan), adjusted.df

    @abstractmethod
    def joint_correction(self, geometry: "Geometry", weights: Array) -> tuple[Array, float]:
        """The same for all contrasts together: the leave-out weights rescaled, and one df."""

    def joint_variance(self, geometry: "Geometry", weights: Array, residuals: Array) -> Array:
        """Responses × contrasts × contrasts."""
        scores = self.totals(weights[:, None, :] * residuals[:, :, None])
        return scores.transpose(1, 2, 0) @ scores.transpose(1, 0, 2)

    # What the checks and the audit need to know

    def variance_ratio(self, a: Array, correlation: float) -> Array:
        """What a correlation of this size does to the variance of contrasts with row weights a."""
        return np.ones(a.shape[1])

    def test_inflation(self, basis: Any, constant: Array, left: Array) -> tuple[float, int]:
        """How much the F test of added columns is inflated, and how many units inform it."""
        return 1.0, self.rows

    def rows_per_independent_row(self, residuals: Array) -> float:
        """How many rows are worth one, for the sizes of their residuals."""
        return 1.0

    @abstractmethod
    def errors(
        self, geometry: "Geometry", residuals: Array, sizes: Array, pool: Array
    ) -> Simulator:
        """Draws errors like the residuals, of spread `sizes`. `pool` holds them standardised."""

    def latent_noise(self, residuals: Array, rng: Generator, runs: int) -> Array:
        """Standard normal noise behind discrete outcomes, as dependent as their residuals."""
        return rng.standard_normal((self.rows, runs))


def resampled(pool: Array, rng: Generator, *shape: int) -> Array:
    return pool[rng.integers(len(pool), size=shape)]


def latent_correlation(correlation: float) -> float:
    """The correlation of two normal variables whose signs have this one (Sheppard's formula)."""
    return float(np.sin(np.pi / 2 * np.clip(correlation, -0.9, 0.9)))


@dataclass(frozen=True)
class Geometry:
    """All about a fit and some contrasts that does not depend on the response."""

    q: Array
    directions: Array  # one row per contrast, in coordinates on q
    root_weights: Array
    leverage: Array
    df: int
    dependence: Dependence
    family: Family
    large_factor: Array | None = None
    counts: Array | float = 1.0  # the cases in each row
    absorbed: Groups | None = None  # part of the model, though not of q

    @property
    def cases(self) -> int:
        return self.df + self.q.shape[1] + (self.absorbed.count if self.absorbed else 0)

    def per_case(self, values: Array, power: float = 1) -> Array:
        """Rows run along the first axis. Of a sum of squares, one case holds this part."""
        if np.ndim(self.counts) == 0:
            return values
        return (values.T / self.counts**power).T

    @property
    def test_df(self) -> float:
        return self.df if self.family.has_dispersion else np.inf

    @cached_property
    def a(self) -> Array:
        """Each row's weight in each contrast."""
        return self.q @ self.directions.T

    @cached_property
    def split_basis(self) -> SplitBasis:
        if self.absorbed or not self.many_levels:
            return SplitBasis(self.q, self.absorbed)
        return SplitBasis.of(self.q, self.many_levels)

    @cached_property
    def many_levels(self) -> Groups | None:
        """The model's largest factor, if it is large, whether absorbed or a term."""
        if self.absorbed or self.large_factor is None:
            return self.absorbed
        return Groups.of(self.large_factor, self.root_weights)

    @cached_property
    def absorbs_within_units(self) -> bool:
        return bool(self.absorbed and self.absorbed.lie_within(self.dependence.unit_of_row))

    @cached_property
    def ways(self) -> list["Geometry"]:
        """Under two-way clusters: by each column, and by their cells. Otherwise there are none."""
        return [replace(self, dependence=way) for way in self.dependence.ways]

    @cached_property
    def spectra(self) -> RowSpectra | ClusterSpectra:
        return self.dependence.spectra(self)

    @cached_property
    def leave_out(self) -> Adjusted:
        return self.spectra.adjust(self.a, 1)

    @cached_property
    def correction(self) -> tuple[Array, Array]:
        return self.dependence.correction(self)

    def towards(self, directions: Array) -> "Geometry":
        """The same design with other contrasts; its factorisations carry over."""
        other, shared = replace(self, directions=directions), ("split_basis", "spectra")
        vars(other).update({name: vars(self)[name] for name in shared if name in vars(self)})
        vars(other)["ways"] = [way.towards(directions) for way in self.ways]
        return other

    def on_basis(self, q: Array, directions: Array) -> "Geometry":
        """The same rows with further columns, or with other working weights."""
        df = self.df - (q.shape[1] - self.q.shape[1])
        leverage = leverage_of(q, self.absorbed) / self.counts
        other = replace(self, q=q, directions=directions, leverage=leverage, df=df)
        vars(other)["split_basis"] = SplitBasis(q, self.absorbed)  # splitting pays only once
        return other
