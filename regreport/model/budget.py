"""The one budget against which each optional step sets its estimated cost.

Costs are seconds of one ordinary core. They follow from sizes and never from the clock, so a rerun
does the same on any machine.
"""

from .dependence.base import Geometry

PASS = 4e-9  # over one number, as in drawing it or adding to it
MULTIPLICATION = 2.5e-11  # within a large matrix product
SECONDS, SECONDS_PER_CELL = 10, 1e-6  # large data take long to read and fit in any case
WHOLE, HALF, EXTRA = 1, 1 / 2, 1 / 8  # the shares that a step may have
RESAMPLES = 2000  # costs assume the default, so that --resamples changes no choice of steps


def allowed(geometry: Geometry, share: float = EXTRA) -> float:
    return share * (SECONDS + SECONDS_PER_CELL * geometry.q.size)


def fits_allowed(geometry: Geometry) -> float:
    """How many refits an extra step may make, each from the design to its interval."""
    passes = 50 if geometry.family.is_least_squares else 150
    return allowed(geometry) / (geometry.q.size * passes * PASS)


def cost_of_response(geometry: Geometry, contrasts: int = 1) -> float:
    """The cost of a refit to another response or other weights, on the basis that there is."""
    rows, rank = geometry.q.shape
    if geometry.family.is_least_squares:
        passes = (8 if geometry.absorbed else 4) + contrasts
        return rows * (passes * PASS + 4 * rank * MULTIPLICATION)
    return rows * (30 * PASS + 12 * rank**2 * MULTIPLICATION)
