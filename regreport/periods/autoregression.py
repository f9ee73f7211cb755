"""A regression whose errors carry over, fitted to many series at once. Series run along rows."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array


def recur(weights: Array, start: Array, inputs: Array) -> Array:
    """Each value is its input plus the earlier ones, weighted from the latest back."""
    order, count = weights.shape[1], max(len(weights), len(start), len(inputs))
    path = np.empty((count, order + inputs.shape[1]))
    path[:, :order], path[:, order:] = start[:, start.shape[1] - order :], inputs
    for at in range(inputs.shape[1] if order else 0):
        path[:, order + at] += np.sum(path[:, at : at + order] * weights[:, ::-1], axis=1)
    return path[:, order:]


def lagged(values: Array, lags: Array) -> Array:
    """Series × periods × lags, for the periods that have them all."""
    first = lags.max(initial=0)
    return values[:, np.arange(first, values.shape[1])[:, None] - lags]


def _regress(x: Array, y: Array) -> Array:
    return (np.linalg.pinv(x.mT @ x) @ (x.mT @ y[..., None]))[..., 0]


def steady(weights: Array) -> Array:
    """One series' weights, shrunk until it no longer explodes."""
    largest = np.abs(np.roots([1, *-weights[0]])).max(initial=0)
    return weights / max(largest, 1) ** np.arange(1, weights.shape[1] + 1)


@dataclass(frozen=True)
class Fitted:
    slopes: Array  # of the columns that are known in advance
    feedback: Array  # of the earlier responses, at every lag up to the longest
    carry: Array  # of the earlier errors
    errors: Array
    shocks: Array

    @classmethod
    def of(cls, x: Array, y: Array, earlier: Array, lags: Array, order: int) -> "Fitted":
        """`earlier` holds the responses at the `lags`."""
        solver = np.linalg.pinv(x)
        left = earlier - x @ (solver @ earlier)
        feedback = np.zeros((len(y), lags.max(initial=0)))
        feedback[:, lags - 1] = _regress(left, y)
        rest = y - (earlier @ feedback[:, lags - 1, None])[..., 0]
        errors = rest - (slopes := rest @ solver.T) @ x.T
        before = lagged(errors, np.arange(1, order + 1))
        carry = _regress(before, errors[:, order:])
        return cls(
            slopes, feedback, carry, errors, errors[:, order:] - (before @ carry[..., None])[..., 0]
        )

    def ahead(self, y: Array, x: Array, offset: Array, horizons: Array, shocks: Array) -> Array:
        """The responses after y, under these shocks. With feedback, the horizons have no gaps."""
        errors = recur(self.carry, self.errors, shocks)[:, horizons - 1]
        return recur(self.feedback, y, self.slopes @ x.T + offset + errors)

    def spread(self, horizons: Array) -> Array:
        """The forecast's error if the coefficients were known."""
        impulse, rest = np.eye(1, horizons.max()), np.zeros((1, self.errors.shape[1]))
        response = recur(self.feedback, rest, recur(self.carry, rest, impulse))
        return (
            self.shocks.std(axis=1)[:, None]
            * np.sqrt(np.cumsum(response**2, axis=1))[:, horizons - 1]
        )
