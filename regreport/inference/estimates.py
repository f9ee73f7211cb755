"""The quantities that a report estimates, and every method's interval for each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from ..core.arrays import Array, ratio
from ..model.fit import Fit
from .task import Bounds


@dataclass(frozen=True)
class Target:
    """A quantity whose error is `scale` times that of one of the problem's contrasts."""

    estimate: float
    index: int
    scale: float = 1.0

    def times(self, factor: float) -> "Target":
        return Target(self.estimate * factor, self.index, self.scale * factor)


@dataclass(frozen=True)
class Interval:
    estimate: float
    lower: float
    upper: float

    @property
    def exists(self) -> bool:
        return bool(np.isfinite(self.width))

    @property
    def width(self) -> float:
        return self.upper - self.lower

    @property
    def sign(self) -> int:
        """1 or -1 where the interval excludes zero, else 0."""
        return int(self.lower > 0) - int(self.upper < 0)


class Contrasts:
    """The coefficients, then whatever else is added. A multiple of a coefficient costs nothing."""

    def __init__(self, fit: Fit) -> None:
        self.directions = list(fit.basis.back)
        self.estimates = list(fit.estimates)
        self._lengths = np.linalg.norm(fit.basis.back, axis=1)
        self._back = fit.basis.back

    def add(self, direction: Array, estimate: float) -> Target:
        along = self._back @ direction / self._lengths
        nearest = int(np.abs(along).argmax())
        if abs(along[nearest]) >= (1 - 1e-13) * np.linalg.norm(direction):
            return Target(estimate, nearest, along[nearest] / self._lengths[nearest])
        self.directions.append(direction)
        self.estimates.append(estimate)
        return Target(estimate, len(self.directions) - 1)

    def direction(self, target: Target) -> Array:
        return target.scale * self.directions[target.index]


def interval_of(target: Target, bounds: Bounds | None, centres: Array) -> Interval:
    """`centres` are the estimates around which the bounds were built."""
    if bounds is None:
        return Interval(target.estimate, np.nan, np.nan)
    at = (target.index, 0)
    ends = target.scale * (np.array([bounds.lower[at], bounds.upper[at]]) - centres[at])
    lower, upper = target.estimate + ends[:: 1 if target.scale > 0 else -1]
    return Interval(target.estimate, float(lower), float(upper))


@dataclass(frozen=True)
class Estimates:
    estimates: Array
    by_method: Mapping[str, Bounds]
    recommended: str

    def of(self, target: Target, method: str = "") -> Interval:
        return interval_of(target, self.by_method.get(method or self.recommended), self.estimates)

    def p_value(self, target: Target, method: str = "") -> float:
        """Of the target itself, which with an offset is not a multiple of its contrast."""
        df = np.nan_to_num(self.detail("df", target, method), nan=np.inf)
        distance = ratio(abs(target.estimate), self.detail("std_error", target, method))
        return float(2 * stdtr(df, -distance))

    def detail(self, name: str, target: Target, method: str = "") -> float:
        """The std_error, df or p_value, or NaN where the method has none."""
        values = getattr(self.by_method.get(method or self.recommended), name, None)
        if values is None or not self.of(target, method).exists:
            return np.nan
        return float(values[target.index, 0] * (abs(target.scale) if name == "std_error" else 1))
