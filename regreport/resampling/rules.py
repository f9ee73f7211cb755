"""Rules that turn bootstrap draws into an interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from ..core.arrays import Array, ratio

MOST_FAILED = 0.10  # beyond it, the resamples that remain are a biased choice
Ends = tuple[Array, Array]


@dataclass(frozen=True)
class Draws:
    """Draws less the estimate, along the last axis. NaN is a resample that failed."""

    moves: Array

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.moves, axis=-1)

    @cached_property
    def valid(self) -> Array:
        return self.moves.shape[-1] - np.isnan(self.moves).sum(axis=-1)

    @property
    def failed_share(self) -> Array:
        return 1 - self.valid / self.moves.shape[-1]

    def _unless_failed(self, values: Array) -> Array:
        return np.where(self.failed_share > MOST_FAILED + 1e-12, np.nan, values)

    @cached_property
    def _is_whole(self) -> bool:
        return bool(np.isfinite(self.moves).all())

    @cached_property
    def _filled(self) -> Array:
        return self.moves if self._is_whole else np.nan_to_num(self.moves)

    @cached_property
    def bias(self) -> Array:
        return self._unless_failed(ratio(self._filled.sum(axis=-1), self.valid))

    @cached_property
    def std_error(self) -> Array:
        squares = np.einsum("...b,...b->...", self._filled, self._filled)
        return np.sqrt(np.maximum(ratio(squares - self.valid * self.bias**2, self.valid - 1), 0))

    def quantile(self, probability: Array | float) -> Array:
        if np.ndim(probability) == 0 and self._is_whole:
            below, part = divmod(float(probability) * (self.moves.shape[-1] - 1), 1)
            return self._sorted[..., int(below) : int(below) + 2] @ np.array([1 - part, part])
        position = np.nan_to_num(probability * np.maximum(self.valid - 1, 0))
        low, high = (
            np.take_along_axis(self._sorted, index.astype(np.intp)[..., None], axis=-1)[..., 0]
            for index in (np.floor(position), np.ceil(position))
        )
        with np.errstate(invalid="ignore"):
            value = low + (position % 1) * (high - low)
        return self._unless_failed(np.where(np.isnan(probability), np.nan, value))


def normal(draws: Draws, level: float) -> Ends:
    half = ndtri((1 + level) / 2) * draws.std_error
    return -half, half


def percentile(draws: Draws, level: float) -> Ends:
    return draws.quantile((1 - level) / 2), draws.quantile((1 + level) / 2)


def pivotal(draws: Draws, level: float) -> Ends:
    low, high = percentile(draws, level)
    return -high, -low


def bca(draws: Draws, level: float, acceleration: Array) -> Ends:
    # Ties with the estimate, as for a median, count half.
    below = (draws.moves < 0).sum(axis=-1) + (draws.moves == 0).sum(axis=-1) / 2
    bias = ndtri(ratio(below, draws.valid))
    bias = np.where(np.isfinite(bias), bias, np.nan)

    def end(probability: float) -> Array:
        z = bias + ndtri(probability)
        return draws.quantile(ndtr(bias + ratio(z, np.maximum(1 - acceleration * z, 1e-9))))

    return end((1 - level) / 2), end((1 + level) / 2)


def acceleration(influence: Array, draws: int) -> Array:
    """From each unit's leave-one-out effect, along the first axis."""
    centred = influence - influence.mean(axis=0)
    centred = ratio(centred, np.sqrt((centred**2).mean(axis=0)))
    return (centred**2 * centred).mean(axis=0) / (6 * np.sqrt(draws))
