"""Maximum likelihood for many resamples at once, which statsmodels cannot do."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...core.arrays import Array

if TYPE_CHECKING:
    from .likelihood import LikelihoodFamily

MOST_STEPS = 35  # an estimate that runs off to infinity moves by about 1 in each
LONGEST_STEP = 8.0  # on the link's scale: a full Newton step can overshoot far from the optimum
RIDGE = 1e-10
MOST_PRODUCTS = 20_000_000  # 160 MB


@dataclass(frozen=True)
class Refits:
    """One row per refit."""

    shifts: Array  # coordinates, relative to the start
    predictor: Array
    information: Array
    converged: Array  # false under separation, where the steps never shrink


@dataclass(frozen=True)
class Newton:
    """Fits predictor = start + z·shift, where z is well conditioned."""

    family: "LikelihoodFamily"
    z: Array

    @cached_property
    def _products(self) -> Array:
        return (self.z[:, :, None] * self.z[:, None, :]).reshape(len(self.z), -1)

    def _information(self, weights: Array) -> Array:
        rank = self.z.shape[1]
        if len(weights) > 1 and self.z.size * rank <= MOST_PRODUCTS:
            return (weights @ self._products).reshape(len(weights), rank, rank)
        return np.array([(self.z.T * row) @ self.z for row in weights])

    def fit(self, y: Array, weights: Array, start: Array, tolerance: float = 1e-4) -> Refits:
        y, weights, start = np.broadcast_arrays(*map(np.atleast_2d, (y, weights, start)))
        count, rank = len(y), self.z.shape[1]
        predictor = np.array(start, float)
        shifts, information = np.zeros((count, rank)), np.zeros((count, rank, rank))
        active = np.arange(count)
        for _ in range(MOST_STEPS):
            part = slice(None) if len(active) == count else active
            mean = self.family.mean(predictor[part])
            information[part] = self._information(weights[part] * self.family.variance(mean))
            score = (weights[part] * (y[part] - mean)) @ self.z
            # The ridge only steadies a step; it does not move the optimum.
            ridge = RIDGE * np.eye(rank)
            step = np.linalg.solve(information[part] + ridge, score[..., None])[..., 0]
            move = step @ self.z.T
            move_sizes = np.abs(move) * (weights[part] > 0)
            # A row may come all the way back to zero, but not fly far past it.
            overshoot = (
                move_sizes
                * (predictor[part] * move <= 0)
                / (np.abs(predictor[part]) + LONGEST_STEP)
            )
            damping = 1 / np.maximum(overshoot.max(axis=1, keepdims=True), 1)
            shifts[part] += damping * step
            predictor[part] += damping * move
            active = active[move_sizes.max(axis=1) > tolerance]
            if not len(active):
                break
        return Refits(shifts, predictor, information, ~np.isin(np.arange(count), active))
