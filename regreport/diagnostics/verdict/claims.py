"""The numbers that page one can state, and intervals that hold together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ...effects.marginal import Effect
from ...effects.questions import Contrast
from ...effects.refit import Quantity
from ...inference.estimates import Estimates, Interval, Target


@dataclass(frozen=True)
class Claim:
    """A number on page one: an effect, a contrast, or the mean where there are no predictors."""

    target: Target
    effect: Effect | None = None
    widening: float = 1.0  # makes its interval hold together with all that it was picked from
    contrast: Contrast | None = None

    @property
    def quantity(self) -> Quantity:
        return self.effect or self.contrast

    def interval(self, estimates: Estimates) -> Interval:
        return estimates.of(self.target).widened(self.widening)


def together(
    effects: Sequence[Effect], estimates: Estimates, level: float, count: int = 0
) -> list[Claim]:
    """Šidák's bound with each one's own degrees of freedom, for these or for `count` in all."""
    own = [estimates.of(effect.stated) for effect in effects]
    count = count or max(sum(one.exists for one in own), 1)
    tails = (1 + level ** np.array([1 / count, 1])) / 2
    quantiles = [stdtrit(np.nan_to_num(one.df, nan=1e9), tails) for one in own]
    return [
        Claim(effect.stated, effect, float(wide / usual))
        for effect, (wide, usual) in zip(effects, quantiles, strict=True)
    ]


def lowest_p_together(claims: Sequence[Claim], estimates: Estimates, method: str = "") -> float:
    """Below the level's miss rate just where one of their intervals excludes zero."""
    p_values = np.array([estimates.p_value(claim.target, method) for claim in claims])
    p_values = p_values[np.isfinite(p_values)].clip(0, 1 - 1e-16)
    return float(-np.expm1(len(p_values) * np.log1p(-p_values.min()))) if len(p_values) else np.nan
