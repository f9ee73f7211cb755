"""The baselines on which an average leans, though no contrast of coefficients can hold them.

They are the absorbed factors, and whatever only one row or cluster measures, such as its dummy.
An average's gradient carries each row's weight after the coefficients' own entries. The baselines
are taken out of it, and their error is measured row by row and added back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array, orthonormal_span
from ..design.design import Design
from .dependence.base import Geometry
from .dependence.leave_out import ZERO_EIGENVALUE
from .factorise import Basis


@dataclass(frozen=True)
class Baselines:
    design: Design
    basis: Basis
    geometry: Geometry
    residuals: Array
    sigma: float

    @cached_property
    def _lone(self) -> Array:
        """An orthonormal basis for the directions that rest on one unit, beyond the absorbed."""
        ways = self.geometry.ways or [self.geometry]
        lone = np.vstack([way.spectra.lone_directions() for way in ways])
        lone[:, : self.basis.hidden] = 0
        return orthonormal_span(lone.T, 1e-4)

    def carried(self, gradient: Array, weights: Array) -> Array:
        """The gradient of an average in which the rows have these weights."""
        has_any = self.design.absorbed or self._lone.size
        return np.r_[gradient, weights] if has_any else gradient

    def _part(self, weights: Array) -> Array:
        """Each row's weight in what the baselines add to the error."""
        basis, scaled = self.basis, weights / self.geometry.root_weights
        along = scaled @ basis.q
        of_baselines = self._lone @ (along @ self._lone)
        of_baselines[: basis.hidden] = along[: basis.hidden]
        return scaled - basis.beyond_groups(scaled) + basis.q @ of_baselines

    def removed_from(self, gradient: Array) -> Array:
        slopes, weights = np.split(gradient, [self.design.x.shape[1]])
        if not len(weights):
            return slopes
        return slopes - (self._part(weights) * self.geometry.root_weights) @ self.design.x

    def variances(self, gradient: Array, direction: Array) -> tuple[float, float]:
        """The variance without the baselines' error and with it, if the rows were independent."""
        if not len(weights := gradient[self.design.x.shape[1] :]):
            return 1.0, 1.0
        leverage, counts = self.geometry.leverage, self.geometry.counts
        shows_spread = (1 - leverage > ZERO_EIGENVALUE) & (not self.design.rows.is_tallied)
        slack = np.where(shows_spread, 1 - leverage, 1)
        squares = np.where(shows_spread, self.residuals**2 / slack / counts, self.sigma**2)
        by_row = self.basis.q @ direction
        return float(by_row**2 @ squares), float((by_row + self._part(weights)) ** 2 @ squares)
