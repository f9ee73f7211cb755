"""An estimate with its interval."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Interval:
    estimate: float
    lower: float
    upper: float

    @property
    def ends(self) -> dict[str, float]:
        return {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}

    @property
    def exists(self) -> bool:
        return bool(np.isfinite(self.width))

    @property
    def width(self) -> float:
        return self.upper - self.lower

    def widened(self, factor: float) -> "Interval":
        lower, upper = (
            self.estimate + factor * (x - self.estimate) for x in (self.lower, self.upper)
        )
        return Interval(self.estimate, lower, upper)

    @property
    def sign(self) -> int:
        """1 or -1 where the interval excludes zero, else 0."""
        return int(self.lower > 0) - int(self.upper < 0)


@dataclass(frozen=True)
class Estimate(Interval):
    """One quantity by one method, unrounded. NaN is what the method or the audit does not give."""

    std_error: float = np.nan
    df: float = np.nan
    p_value: float = np.nan
    coverage: float = np.nan
    coverage_error: float = np.nan
    typical_width: float = np.nan

    @property
    def clarity(self) -> float:
        """The estimate in widths of its interval: comparable between variables of any unit."""
        return float(np.nan_to_num(abs(self.estimate) / self.width))


NO_INTERVAL = Interval(np.nan, np.nan, np.nan)
