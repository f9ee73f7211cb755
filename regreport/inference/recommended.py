"""The recommended interval for contrasts that were not part of the first analysis."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from .estimates import Target
from .pooling import pooled_bounds
from .sandwiches import robust
from .task import Bounds, IntervalTask


def recommended(task: IntervalTask) -> Bounds:
    return pooled_bounds(task, {"": robust})[""]


def bounds_around_zero(task: IntervalTask, directions: Array) -> Bounds:
    geometry, zeros = task.geometry.towards(directions), np.zeros((len(directions), 1))
    return recommended(replace(task, geometry=geometry, estimates=zeros))


def narrowed(task: IntervalTask, targets: list[Target]) -> IntervalTask:
    """The same problem with these contrasts only."""
    directions = np.array([t.scale * task.geometry.directions[t.index] for t in targets])
    estimates = np.array([[target.estimate] for target in targets])
    return replace(task, geometry=task.geometry.towards(directions), estimates=estimates)
