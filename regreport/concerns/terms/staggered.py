"""A switch that comes on at different times, in a model with unit and period effects."""

from itertools import product

import numpy as np

from ...core.arrays import Array
from ...diagnostics.columns import factors_of
from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...results.estimands import Change
from ..case import Case

TOPIC, PRECEDENCE = "staggered", 52
MOST_UNITS = 5  # the largest factors, of which one names the units


class StaggeredStarts(Case):
    variable: Node
    unit: str
    starts: int


def find(evidence: Evidence) -> list[Case]:
    factors = sorted(factors_of(evidence.fit.design).items(), key=lambda pair: -pair[1].max())
    for claim in evidence.claims:
        change = claim.estimand
        if not (isinstance(change, Change) and change.step.is_fixed) or change.within:
            continue
        covariate = claim.about[0]
        others = [pair for pair in factors if (pair[0],) != tuple(covariate.node.names)]
        if len(others) < 2 or len(covariate.column.levels) > 2:
            continue
        is_high = covariate.column.values == covariate.column.values.max()
        for (unit, units), (period, periods) in product(others[:MOST_UNITS], others):
            if unit == period:
                continue
            for is_on in (is_high, ~is_high):
                if (starts := _starts(is_on, units, _in_order(periods, is_on))) > 1:
                    about = [claim.estimand]
                    return [
                        StaggeredStarts(
                            covariate.node, unit, starts, blind_spot="caution", subjects=about
                        )
                    ]
    return []


def _in_order(periods: Array, is_on: Array) -> Array:
    """Labels such as wave10 sort badly. Where none is missing, the share that is on can tell."""
    sizes = np.bincount(periods)
    shares = np.bincount(periods, is_on) / sizes
    return periods if np.ptp(sizes) else np.argsort(np.argsort(shares, kind="stable"))[periods]


def _starts(is_on: Array, units: Array, periods: Array) -> int:
    """In how many periods it comes on; 0 unless it then stays on in nearly all units."""
    first_on, last_off = np.full(units.max() + 1, periods.max() + 1), np.full(units.max() + 1, -1)
    np.minimum.at(first_on, units[is_on], periods[is_on])
    np.maximum.at(last_off, units[~is_on], periods[~is_on])
    switches = (first_on <= periods.max()) & (last_off >= 0)
    stays = switches & (first_on > last_off)
    if stays.sum() < 0.9 * switches.sum():
        return 0
    # A gap in a unit's rows hides when it started, so count the fewest starts that fit all units.
    starts = [-1]
    for on, off in sorted(set(zip(first_on[stays], last_off[stays], strict=True))):
        if off >= starts[-1]:
            starts.append(on)
    return len(starts) - 1
