"""What a kind of dependence must supply. The defaults treat each row as its own unit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array, ratio, row_squares
from ...resampling.units import Units
from .leave_out import ClusterSpectra, RowSpectra

if TYPE_CHECKING:
    from ..geometry import Geometry

Simulator = Callable[[Generator, int], Array]  # gives rows × runs
STRONGEST = 0.98  # a simulated correlation of 1 would leave no variance to estimate
FEW_GROUPS = 12  # below this, two signs give too few distinct resamples (Webb, 2023)
_SIX_POINTS = np.sqrt([0.5, 1, 1.5, 0.5, 1, 1.5]) * [1, 1, 1, -1, -1, -1]


@dataclass(frozen=True)
class Dependence(ABC):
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
        """With whatever must be learned from the values that are resampled."""
        return self

    @cached_property
    def units(self) -> Units:
        return Units.of_rows(self.rows)

    def positions(self, picks: Array) -> list[Array]:
        """The rows of each resample, from the units that it drew."""
        return list(picks)

    @property
    def unit_of_row(self) -> Array:
        """Among the units that are left out one at a time."""
        return np.arange(self.rows)

    @property
    def group_of_row(self) -> Array:
        """Among groups that are nearly independent of each other."""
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
        """Over each unit that can be left out."""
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
        """For the sizes of residuals, whose correlation is about the square of their own."""
        return 1.0

    @abstractmethod
    def errors(
        self, geometry: "Geometry", residuals: Array, sizes: Array, pool: Array
    ) -> Simulator:
        """Like the residuals, with the spread `sizes`. `pool` holds them standardised."""

    def latent_noise(self, residuals: Array, rng: Generator, runs: int) -> Array:
        """Standard normal noise behind discrete outcomes, as dependent as their residuals."""
        return rng.standard_normal((self.rows, runs))


def resampled(pool: Array, rng: Generator, *shape: int) -> Array:
    return pool[rng.integers(len(pool), size=shape)]


def latent_correlation(correlation: float) -> float:
    """Of two normal variables whose signs have this correlation (Sheppard's formula)."""
    return float(np.sin(np.pi / 2 * np.clip(correlation, -0.9, 0.9)))
