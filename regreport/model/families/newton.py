"""Solves a model's estimating equations for many resamples at once, which statsmodels cannot do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ...core.arrays import Array

MOST_STEPS = 35  # an estimate that runs off to infinity moves by about 1 in each
RIDGE = 1e-10
MOST_PRODUCTS = 20_000_000  # 160 MB


class Equations(Protocol):
    def pull(self, y: Array, predictor: Array) -> tuple[Array, Array]:
        """Each row's score, and a positive stand-in for how fast it falls."""

    def overshoot(self, predictor: Array, move: Array) -> Array:
        """Above 1 where a row's move is too long to be trusted."""

    def linearised(
        self, z: Array, y: Array, predictor: Array, weights: Array
    ) -> tuple[Array, Array, Array]:
        """At a solution: an orthonormal basis, the map from it to shifts, and the residuals."""


@dataclass(frozen=True)
class Refitting:
    """What a fit without a closed form needs for a refit."""

    equations: Equations
    z: Array  # the basis without its weights, so that a shift is in the fit's coordinates
    y: Array
    weights: Array
    predictor: Array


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

    equations: Equations
    z: Array

    @cached_property
    def _products(self) -> Array:
        return (self.z[:, :, None] * self.z[:, None, :]).reshape(len(self.z), -1)

    def information(self, weights: Array) -> Array:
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
            score, fall = self.equations.pull(y[part], predictor[part])
            information[part] = self.information(weights[part] * fall)
            # The ridge only steadies a step; it does not move the optimum.
            steadied = information[part] + RIDGE * np.eye(rank)
            step = np.linalg.solve(steadied, ((weights[part] * score) @ self.z)[..., None])[..., 0]
            move = step @ self.z.T
            counted = move * (weights[part] > 0)
            overshoot = self.equations.overshoot(predictor[part], counted)
            damping = 1 / np.maximum(overshoot.max(axis=1, keepdims=True), 1)
            shifts[part] += damping * step
            predictor[part] += damping * move
            active = active[np.abs(counted).max(axis=1) > tolerance]
            if not len(active):
                break
        return Refits(shifts, predictor, information, ~np.isin(np.arange(count), active))
