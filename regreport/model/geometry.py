"""All about a fit and some contrasts that does not depend on the response."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Array, row_squares
from ..resampling.groups import Groups, SplitBasis, leverage_of
from .dependence.base import Dependence
from .dependence.leave_out import Adjusted, ClusterSpectra, RowSpectra
from .families import family_named
from .families.base import Family


@dataclass(frozen=True)
class Geometry:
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

    @classmethod
    def of_least_squares(cls, q: Array, directions: Array, dependence: Dependence) -> "Geometry":
        """For simulations, in which q is the whole of an unweighted model."""
        own = (np.ones(len(q)), row_squares(q), len(q) - q.shape[1])
        return cls(q, directions, *own, dependence, family_named("linear"))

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
