"""The quantities that a report estimates, and every method's interval for each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtr

from ..core.arrays import Array, ratio
from ..model.fit import Fit
from ..results.intervals import Estimate, Interval
from .coverage.tally import Coverage
from .task import Bounds


@dataclass(frozen=True)
class Divisor:
    """An estimate that a quantity is divided by, which makes its interval lopsided (Fieller)."""

    reach: float  # its relative error, for each unit of the quantity's error
    correlation: float  # of its fall with the quantity's error

    @classmethod
    def of(cls, direction: Array, fall: Array) -> "Divisor":
        """From the quantity's direction, and that of the divisor's relative fall."""
        length, other = np.linalg.norm([direction, fall], axis=1)
        return cls(float(other / length), float(direction @ fall / length / other))

    def error_at(self, move: float) -> float:
        """The quantity's error if it were that much larger, over its error at the estimate."""
        reach = move * self.reach
        return float(np.sqrt(1 + 2 * self.correlation * reach + reach**2))

    def bent(self, ends: Array) -> Array:
        """From the delta method's ends, relative to the estimate. NaN where it may be zero."""
        reach = ends * self.reach
        slack = np.where(reach**2 < 1, 1 - reach**2, np.nan)
        lean = reach * self.correlation
        return ends * (lean + np.sqrt(slack + lean**2)) / slack


@dataclass(frozen=True)
class Target:
    """A quantity whose error is `scale` times that of one of the task's contrasts."""

    estimate: float
    index: int
    scale: float = 1.0
    divisor: Divisor | None = None

    def times(self, factor: float) -> "Target":
        divisor = self.divisor and replace(self.divisor, reach=self.divisor.reach / factor)
        return Target(self.estimate * factor, self.index, self.scale * factor, divisor)


class Contrasts:
    """The coefficients, then whatever else is added. A multiple of a coefficient costs nothing."""

    def __init__(self, fit: Fit, without: Collection[int] = ()) -> None:
        """The coefficients of the terms `without` keep their places, and get no intervals."""
        back = fit.basis.back * ~np.isin(fit.term_of, list(without))[:, None]
        self.directions, self.estimates = list(back), list(fit.estimates)
        self._lengths = np.linalg.norm(back, axis=1)
        # Parallel directions agree along any other, which finds a coefficient without a search.
        self._probe = np.sin(np.arange(1, back.shape[1] + 1) ** 2)
        self._marks = np.nan_to_num(np.abs(ratio(back @ self._probe, self._lengths)), nan=np.inf)

    def add(self, direction: Array, estimate: float, is_own: bool = False) -> Target:
        """Adds a contrast. With `is_own` it gets its own intervals, even beside a parallel one."""
        length = np.linalg.norm(direction)
        nearest = int(np.abs(self._marks - abs(direction @ self._probe) / (length or 1)).argmin())
        along = self.directions[nearest] @ direction / (self._lengths[nearest] or 1)
        if not is_own and abs(along) >= (1 - 1e-13) * length > 0:
            return Target(estimate, nearest, along / self._lengths[nearest])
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
    ends = target.divisor.bent(ends) if target.divisor else ends
    lower, upper = target.estimate + ends[:: 1 if target.scale > 0 else -1]
    return Interval(target.estimate, float(lower), float(upper))


@dataclass(frozen=True)
class Estimates:
    """The table of quantities by methods that the verdict, the sections and the JSON all read."""

    centres: Array
    by_method: Mapping[str, Bounds]
    recommended: str
    coverage: Mapping[str, Coverage] = field(default_factory=dict)

    def of(self, target: Target, method: str = "") -> Estimate:
        bounds = self.by_method.get(method := method or self.recommended)
        interval, at, scale = (
            interval_of(target, bounds, self.centres),
            target.index,
            abs(target.scale),
        )
        numbers = {}
        if bounds and interval.exists:
            for name, factor in (("std_error", scale), ("df", 1), ("p_value", 1)):
                if (values := getattr(bounds, name)) is not None:
                    numbers[name] = float(factor * values[at, 0])
            if audited := self.coverage.get(method):
                numbers["coverage"] = float(audited.share[at])
                numbers["coverage_error"] = float(audited.monte_carlo_error[at])
                numbers["typical_width"] = float(scale * audited.median_width[at])
        return Estimate(**vars(interval), **numbers)

    def p_value(self, target: Target, method: str = "") -> float:
        """The p-value of the target itself, which with an offset is no multiple of its contrast."""
        one = self.of(target, method)
        at_zero = target.divisor.error_at(-target.estimate) if target.divisor else 1
        distance = ratio(abs(target.estimate), one.std_error * at_zero)
        return float(2 * stdtr(np.inf if np.isnan(one.df) else one.df, -distance))
