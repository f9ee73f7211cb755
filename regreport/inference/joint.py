"""Robust tests that several contrasts are all zero."""

import numpy as np
from scipy.special import fdtrc

from ..core.arrays import Array
from ..model.dependence.base import Geometry


class JointTest:
    """Hotelling's approximation on the leave-one-out variance, after clubSandwich's HTZ test.

    The directions must be orthonormal. With one direction it is the recommended interval's test.
    """

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.size = len(geometry.directions)
        self.df = np.nan
        self.ways = list(map(JointTest, geometry.ways))
        if self.ways:
            self.df = np.minimum(self.ways[0].df, self.ways[1].df)
            return
        self.weights, rests_on = geometry.spectra.weights(geometry.a, 1)
        if (rests_on < 0).all() and self.size < geometry.dependence.units.count:
            self.weights, self.df = geometry.dependence.joint_correction(geometry, self.weights)

    def statistics(self, estimates: Array, residuals: Array) -> Array:
        """Wald's statistic for each response."""
        variances = [
            way.geometry.dependence.joint_variance(way.geometry, way.weights, residuals)
            for way in self.ways or [self]
        ]
        if self.ways:  # as for one contrast, the largest of the three decides
            variances[2] = variances[0] + variances[1] - variances[2]
        ridge = 1e-14 * np.mean(residuals**2) * np.eye(self.size)
        weighted = np.linalg.solve(np.array(variances) + ridge, estimates.T[None, ..., None])[
            ..., 0
        ]
        walds = np.einsum("vmr,rm->vm", weighted, estimates)
        if self.ways:
            walds[2, np.linalg.eigvalsh(variances[2])[:, 0] <= 0] = np.inf
        return walds.min(axis=0)

    def p_values(self, estimates: Array, residuals: Array) -> Array:
        df_left = self.df - self.size + 1
        if not df_left > 0.5:
            return np.full(residuals.shape[1], np.nan)
        wald = self.statistics(estimates, residuals)
        # A wald this large means a group without any scatter, and no variance to test against.
        wald[wald * np.mean(residuals**2) > 1e12 * np.sum(estimates**2, axis=0)] = np.nan
        return fdtrc(self.size, df_left, wald * df_left / (self.df * self.size))
