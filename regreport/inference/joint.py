"""Robust tests that several contrasts are all zero."""

import numpy as np
from scipy.special import fdtrc

from ..core.arrays import Array
from ..model.dependence.cosines import cosine_scores
from ..model.dependence.leave_out import row_weights
from .task import Geometry

EXACT_WIDTH = 600
EXACT_OPERATIONS = 2e9


class JointTest:
    """Hotelling's approximation on the leave-one-out variance, after clubSandwich's HTZ test.

    The directions must be orthonormal. With one direction it is the recommended interval's test.
    """

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.size = len(geometry.directions)
        self.df = np.nan
        if geometry.clusters is None:
            self.weights, rests_on = row_weights(geometry.a, geometry.leverage)
        else:
            self.weights, rests_on = geometry.spectra.weights(geometry.a, 1)
        if (rests_on >= 0).any() or self.size >= geometry.units.count:
            return
        if geometry.structure == "series":
            self.df = float(np.mean(geometry.cosine_correction[1]))
        elif geometry.clusters is None:
            self._calibrate_rows()
        else:
            self._calibrate_clusters()

    def _unbias(self, expected: Array) -> Array:
        """Rescale so that the variance has the identity as its mean under equal variances."""
        values, vectors = np.linalg.eigh(expected)
        root = (vectors / np.sqrt(values.clip(1e-300))) @ vectors.T
        self.weights = self.weights @ root
        return root

    def _is_small(self) -> bool:
        width = self.geometry.q.shape[1] * self.size
        return width <= EXACT_WIDTH and self.geometry.units.count * width**2 <= EXACT_OPERATIONS

    def _crossed(self, s: Array) -> float:
        """Σ over pairs of clusters of tr(P²) + tr(P)², where P = s_g's_h."""
        flat = s.reshape(len(s), -1)
        moments = (flat.T @ flat).reshape(s.shape[1:] * 2)
        return float(np.sum(moments * (moments + moments.transpose(0, 3, 2, 1))))

    def _calibrate_rows(self) -> None:
        q, leverage = self.geometry.q, self.geometry.leverage
        self._unbias((self.weights.T * (1 - leverage)) @ self.weights)
        fourth = np.einsum("ij,ij->i", self.weights, self.weights) ** 2
        if self._is_small():
            crossed = self._crossed(q[:, :, None] * self.weights[:, None, :])
            total = 2 * (1 - 2 * leverage) @ fourth + crossed
        else:  # an upper bound, tight where leverages are small
            total = 2 * (1 - leverage) @ fourth
        self.df = self.size * (self.size + 1) / total

    def _calibrate_clusters(self) -> None:
        q, units = self.geometry.q, self.geometry.units
        if units.count * q.shape[1] * self.size > 5e7:
            return
        own = np.stack([units.totals(self.weights * u[:, None]) for u in self.weights.T], axis=2)
        s = np.stack([units.totals(q * u[:, None]) for u in self.weights.T], axis=2)
        absorbed = s.transpose(0, 2, 1) @ s
        root = self._unbias((own - absorbed).sum(axis=0))
        own, absorbed, s = root @ own @ root, root @ absorbed @ root, s @ root

        def paired(one: Array, other: Array) -> float:
            return np.sum(one * other) + np.einsum("gii->g", one) @ np.einsum("gii->g", other)

        if self._is_small():
            total = paired(own, own - 2 * absorbed) + self._crossed(s)
        else:
            total = paired(own, own - absorbed)
        self.df = self.size * (self.size + 1) / total

    def statistics(self, estimates: Array, residuals: Array) -> Array:
        """Wald's statistic for each response."""
        geometry = self.geometry
        if geometry.structure == "series":
            scores = np.array([cosine_scores(geometry.a * e[:, None]) for e in residuals.T])
            scores *= np.sqrt(geometry.cosine_correction[0] / scores.shape[1])
            variance = scores.transpose(0, 2, 1) @ scores
        elif geometry.clusters is None and self.size < residuals.shape[1]:
            products = (self.weights[:, :, None] * self.weights[:, None, :]).reshape(
                -1, self.size**2
            )
            variance = ((residuals**2).T @ products).reshape(-1, self.size, self.size)
        else:
            scores = geometry.units.totals(self.weights[:, None, :] * residuals[:, :, None])
            variance = scores.transpose(1, 2, 0) @ scores.transpose(1, 0, 2)
        ridge = 1e-14 * np.mean(residuals**2) * np.eye(self.size)
        weighted = np.linalg.solve(variance + ridge, estimates.T[..., None])[..., 0]
        return np.einsum("mr,rm->m", weighted, estimates)

    def p_values(self, estimates: Array, residuals: Array) -> Array:
        df_left = self.df - self.size + 1
        if not df_left > 0.5:
            return np.full(residuals.shape[1], np.nan)
        wald = self.statistics(estimates, residuals)
        # A wald this large means a group without any scatter, and no variance to test against.
        wald[wald * np.mean(residuals**2) > 1e12 * np.sum(estimates**2, axis=0)] = np.nan
        return fdtrc(self.size, df_left, wald * df_left / (self.df * self.size))
