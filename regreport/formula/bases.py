"""Polynomial and spline bases, column for column as R's poly, bs and ns build them.

Each is set up from the fitted values, and can then be evaluated anywhere.
"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array


@dataclass(frozen=True)
class Polynomial:
    centre: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]  # squared lengths, from the constant upwards

    @classmethod
    def orthogonal_on(cls, x: Array, degree: int) -> "Polynomial":
        x, centre = x - x.mean(), float(x.mean())
        before, current = np.zeros_like(x), np.ones_like(x)
        shifts, norms = [], [1.0, float(len(x))]
        for _ in range(degree):
            shifts.append(float(x @ current**2) / norms[-1])
            before, current = current, (x - shifts[-1]) * current - norms[-1] / norms[-2] * before
            norms.append(float(current @ current))
        return cls(centre, tuple(shifts), tuple(norms[1:]))

    def __call__(self, x: Array) -> Array:
        x = x - self.centre
        columns = [np.zeros_like(x), np.ones_like(x)]
        for k, shift in enumerate(self.shifts):
            columns.append(
                (x - shift) * columns[-1] - self.norms[k] / self.norms[k - 1] * columns[-2]
            )
        return np.array(columns[2:]) / np.sqrt(self.norms[1:])[:, None]


@dataclass(frozen=True)
class Spline:
    inner: tuple[float, ...]
    ends: tuple[float, float]
    degree: int
    natural: bool
    intercept: bool

    def __call__(self, x: Array) -> Array:
        from scipy.interpolate import BSpline

        knots = np.sort(np.r_[np.repeat(self.ends, self.degree + 1), self.inner])
        choice = np.eye(len(knots) - self.degree - 1)[:, 0 if self.intercept else 1 :]
        spline = BSpline(knots, choice, self.degree)
        if not self.natural:
            return spline(x).T
        # A natural spline has no curvature at its ends and runs straight beyond them.
        inside = np.clip(x, *self.ends)
        values = spline(inside) + (x - inside)[:, None] * spline(inside, 1)
        straight = np.linalg.qr(spline(self.ends, 2).T, mode="complete")[0][:, 2:]
        return (values @ straight).T
