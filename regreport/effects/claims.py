"""The numbers that page one can state, and intervals that hold together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from ..inference.estimates import Estimates, Target
from ..results.estimands import Change, Estimand
from ..results.intervals import Interval
from ..results.quantity import Quantity
from .covariates import Covariate


@dataclass(frozen=True)
class Claim:
    """An estimand, and its place among the estimates of one fit."""

    estimand: Estimand
    target: Target
    about: tuple[Covariate, ...] = ()
    widening: float = 1.0  # makes its interval hold together with all that it was picked from

    @property
    def covariate(self) -> Covariate | None:
        """The variable that takes a step, if one does."""
        return self.about[0] if isinstance(self.estimand, Change) else None

    def interval(self, estimates: Estimates) -> Interval:
        return estimates.of(self.target).widened(self.widening)

    def quantity(self, estimates: Estimates) -> Quantity:
        by_method = {method: estimates.of(self.target, method) for method in estimates.by_method}
        return Quantity(self.estimand, estimates.of(self.target), by_method, self.widening)


def together(
    claims: Sequence[Claim], estimates: Estimates, level: float, count: int = 0
) -> list[Claim]:
    """The claims, widened by Šidák's bound to hold together, or among `count` in all."""
    alone = [estimates.of(claim.target) for claim in claims]
    count = count or max(sum(one.exists for one in alone), 1)
    tails = (1 + level ** np.array([1 / count, 1])) / 2
    quantiles = [stdtrit(np.nan_to_num(one.df, nan=1e9), tails) for one in alone]
    return [
        replace(claim, widening=float(wide / usual))
        for claim, (wide, usual) in zip(claims, quantiles, strict=True)
    ]


def lowest_p_together(claims: Sequence[Claim], estimates: Estimates, method: str = "") -> float:
    """A p-value that is below the level's miss rate just where one of them is clear."""
    p_values = np.array([estimates.p_value(claim.target, method) for claim in claims])
    p_values = p_values[np.isfinite(p_values)].clip(0, 1 - 1e-16)
    return float(-np.expm1(len(p_values) * np.log1p(-p_values.min()))) if len(p_values) else np.nan
