"""The numbers behind a policy's effect over time, and behind a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.column import Column, looks_like_year
from .estimands import Policy
from .intervals import Estimate, Interval
from .questions import Predictions


@dataclass(frozen=True)
class PeriodEffect:
    """The effect at one time since the start, or over all such times."""

    since: int
    effect: Estimate  # for counts, the logarithm of a ratio
    in_units: Interval
    units: int


@dataclass(frozen=True)
class EarlierPeriods:
    """How the treated moved against the others before their start."""

    gaps: Sequence[PeriodEffect]  # from their own mean
    p_value: float  # that they are all alike
    drift: Estimate  # what a steady trend would add to the effect
    with_trend: Interval  # the effect without that


@dataclass(frozen=True)
class EventStudy:
    policy: Policy
    average: PeriodEffect
    periods: Sequence[PeriodEffect]
    earlier: EarlierPeriods | None  # None where there is nothing to check
    starts: Sequence[str]  # the periods in which units began
    unmatched: int  # treated rows that have no untreated row to be set against


@dataclass(frozen=True)
class Forecast:
    predictions: Predictions
    time: Column  # of the history
    history: Array  # on the scale of the predictions
    ahead: Column  # the times that are forecast
    furthest: int  # periods ahead
    given: Sequence[str]  # the other columns whose future values it takes for true
    # Root mean squares of the backtest, by horizon, on the scale of the formula's left side.
    errors: Array
    naive_errors: Array
    season: int  # the naive forecast repeats the value of so many periods before; 0 for no change

    def when(self, row: int) -> str:
        """A forecast's period, named as a year, a quarter or a month where it is one."""
        text = self.ahead.show(self.ahead.values[row])
        value, per_year = self.ahead.values[row], round(1 / np.diff(self.time.values).min())
        if self.time.kind == "number" and looks_like_year(value) and per_year in (4, 12):
            year, part = divmod(round(value * per_year), per_year)
            return f"{year} Q{part + 1}" if per_year == 4 else f"{year}-{part + 1:02}"
        days = np.diff(self.time.values).min() if self.time.kind == "date" else 0
        if days >= 365:
            return text[:4]
        if 89 <= days <= 92:
            return f"{text[:4]} Q{(int(text[5:7]) + 2) // 3}"
        return text[:7] if 28 <= days <= 31 else text
