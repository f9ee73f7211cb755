"""Tukey's bisquare: its estimating equations, and the S estimate that an MM fit starts from."""

import numpy as np

from ...core.arrays import Array, evenly_spread
from .newton import Newton

EFFICIENT, RESISTANT = 4.685061, 1.547645  # in scales: 95% efficiency, and 50% breakdown
FALL = 0.828  # E ψ′ / E w under normal errors; with it, reweighting converges in a few steps
ASIDE = 1e-8  # the working weight of a row that is set aside, so that nothing divides by zero
SEARCHED_ROWS = 1000
FINALISTS = 3


def weight(scaled: Array, limit: float = EFFICIENT) -> Array:
    return np.maximum(1 - (scaled / limit) ** 2, 0) ** 2


class Bisquare:
    """For a response that was divided by its scale."""

    def pull(self, y: Array, predictor: Array) -> tuple[Array, Array]:
        weights = weight(y - predictor)
        return weights * (y - predictor), FALL * weights

    def overshoot(self, predictor: Array, move: Array) -> Array:
        return np.zeros((len(move), 1))

    def linearised(
        self, z: Array, y: Array, predictor: Array, weights: Array
    ) -> tuple[Array, Array, Array]:
        scaled = y - predictor
        q, r = np.linalg.qr(z * np.sqrt(weights * presence(scaled))[:, None])
        return (
            q,
            np.linalg.inv(curvature(q, scaled) @ r),
            np.sqrt(weights) * weight(scaled) * scaled,
        )


def presence(scaled: Array) -> Array:
    return np.where(np.abs(scaled) < EFFICIENT, 1, ASIDE)


def curvature(q: Array, scaled: Array) -> Array:
    """Q′diag(ψ′)Q, the bread of the sandwich. At a minimum it is positive."""
    squares = np.minimum((scaled / EFFICIENT) ** 2, 1)
    values, vectors = np.linalg.eigh((q.T * ((1 - squares) * (1 - 5 * squares))) @ q)
    return (vectors * values.clip(1e-3)) @ vectors.T


def s_estimate(q: Array, y: Array, starts: int, near: Array | None) -> tuple[Array, float]:
    """The coordinates whose residuals have the smallest robust scale, and that scale."""
    found, scales = _descend(q, y, (_search(q, y, starts) if near is None else near)[None], 8)
    return found[0], float(_scales(y - found @ q.T, scales, q.shape[1], 30)[0])


def _search(q: Array, y: Array, starts: int) -> Array:
    rank = q.shape[1]
    rows = evenly_spread(len(y), max(SEARCHED_ROWS, 10 * rank))
    median = q.T @ y
    for _ in range(10):  # towards least absolute deviations
        sizes = np.abs(y - q @ median)
        median = _reweighted(q, y, median[None], 1 / sizes.clip(np.median(sizes) / 100 + 1e-300))[0]
    # Each start passes through a few rows, and keeps the median fit for the levels that they lack.
    picks = rows[np.random.default_rng(0).integers(len(rows), size=(starts, rank))]
    few = q[picks]
    ridge = 1e-9 * np.eye(rank) / len(y)
    moves = np.linalg.solve(few.mT @ few + ridge, few.mT @ (y[picks] - few @ median)[..., None])
    found, scales = _descend(q[rows], y[rows], np.vstack([median, median + moves[..., 0]]), 2)
    found, scales = _descend(q[rows], y[rows], found[np.argsort(scales)[:FINALISTS]], 30)
    return found[scales.argmin()]


def _descend(q: Array, y: Array, found: Array, steps: int) -> tuple[Array, Array]:
    residuals = y - found @ q.T
    scales = np.median(np.abs(residuals), axis=1) / 0.6745
    for _ in range(steps):
        scales = _scales(residuals, scales, q.shape[1], 1)
        found = _reweighted(q, y, found, weight(residuals / scales[:, None], RESISTANT))
        residuals = y - found @ q.T
    return found, _scales(residuals, scales, q.shape[1], 3)


def _scales(residuals: Array, scales: Array, rank: int, steps: int) -> Array:
    """Towards the scale at which the bounded loss averages a half, over the degrees of freedom."""
    floor = 1e-12 * np.abs(residuals).mean(axis=1) + 1e-150
    for _ in range(steps):
        left = np.maximum(1 - (residuals / (RESISTANT * scales.clip(floor))[:, None]) ** 2, 0)
        loss = residuals.shape[1] - (left * left * left).sum(axis=1)
        scales = scales * np.sqrt(2 * loss / (residuals.shape[1] - rank))
    return scales.clip(floor)


def _reweighted(q: Array, y: Array, found: Array, weights: Array) -> Array:
    weights = np.atleast_2d(weights / weights.max(axis=-1, keepdims=True).clip(1e-300))
    information = Newton(Bisquare(), q).information(weights) + 1e-10 * np.eye(q.shape[1])
    return (
        found + np.linalg.solve(information, ((weights * (y - found @ q.T)) @ q)[..., None])[..., 0]
    )
