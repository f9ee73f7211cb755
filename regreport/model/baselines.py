"""The baselines on which an average leans, though no contrast of coefficients can hold them.

They are the absorbed factors, and whatever only one row or cluster measures, such as its dummy.
An average's gradient carries each row's weight after the coefficients' own entries. The baselines
are taken out of it, and their error is measured row by row and added back.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Array, orthonormal_span

if TYPE_CHECKING:
    from .fit import Fit


@dataclass(frozen=True)
class Baselines:
    fit: "Fit"

    @cached_property
    def _lone(self) -> Array:
        """An orthonormal basis for the directions that rest on one unit, beyond the absorbed."""
        ways = self.fit.geometry.ways or [self.fit.geometry]
        lone = np.vstack([way.spectra.lone_directions() for way in ways])
        lone[:, : self.fit.basis.hidden] = 0
        return orthonormal_span(lone.T, 1e-4)

    def carried(self, gradient: Array, weights: Array) -> Array:
        """The gradient of an average in which the rows have these weights."""
        has_any = self.fit.design.absorbed or self._lone.size
        return np.r_[gradient, weights] if has_any else gradient

    def _part(self, weights: Array) -> Array:
        """Each row's weight in what the baselines add to the error."""
        fit, scaled = self.fit, weights / self.fit.root_weights
        along = scaled @ fit.q
        own = self._lone @ (along @ self._lone)
        own[: fit.basis.hidden] = along[: fit.basis.hidden]
        return scaled - fit.basis.beyond_groups(scaled) + fit.q @ own

    def removed_from(self, gradient: Array) -> Array:
        x = self.fit.design.x
        own, weights = gradient[: x.shape[1]], gradient[x.shape[1] :]
        return own - (self._part(weights) * self.fit.root_weights) @ x if len(weights) else own

    def variances(self, gradient: Array, direction: Array) -> tuple[float, float]:
        """Without the baselines' error and with it, if the rows were independent."""
        fit = self.fit
        if not len(weights := gradient[fit.design.x.shape[1] :]):
            return 1.0, 1.0
        shows_spread = fit.informative & (not fit.design.rows.is_tallied)
        slack = np.where(shows_spread, 1 - fit.leverage, 1)
        squares = np.where(shows_spread, fit.residuals**2 / slack / fit.counts, fit.sigma**2)
        own = fit.q @ direction
        return float(own**2 @ squares), float((own + self._part(weights)) ** 2 @ squares)
