"""The recommended interval for contrasts that were not part of the first analysis."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from .methods import METHODS, recommended_method
from .problem import Bounds, Problem
from .results import Interval, Target


def recommended_bounds(problem: Problem) -> Bounds:
    return METHODS[recommended_method(problem.geometry)].compute(problem)


def bounds_around_zero(problem: Problem, directions: Array) -> Bounds:
    geometry, zeros = problem.geometry.towards(directions), np.zeros((len(directions), 1))
    return recommended_bounds(replace(problem, geometry=geometry, estimates=zeros))


def interval_around(problem: Problem, estimate: float, direction: Array | None) -> Interval:
    if direction is None:
        return Interval(np.nan, np.nan, np.nan)
    half = float(bounds_around_zero(problem, direction[None]).upper[0, 0])
    return Interval(estimate, estimate - half, estimate + half)


def narrowed(problem: Problem, targets: list[Target]) -> Problem:
    """The same problem with these contrasts only."""
    directions = np.array([t.scale * problem.geometry.directions[t.index] for t in targets])
    estimates = np.array([[target.estimate] for target in targets])
    return replace(problem, geometry=problem.geometry.towards(directions), estimates=estimates)
