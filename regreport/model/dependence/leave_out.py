"""What leaving out each row or cluster does to each contrast, without any refit."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, ratio
from ...core.threads import slices
from ...resampling.products import SparseBasis, packed_positions, product_blocks
from ...resampling.units import Units

ZERO_EIGENVALUE = 1e-8  # below it, 1 − leverage is only rounding
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Adjusted:
    """Weights u for which Σ_g (u_g'e_g)² has the mean σ²·trace, under equal variances."""

    weights: Array  # rows × contrasts
    trace: Array
    df: Array
    rests_on: Array  # per contrast, a row or cluster without which it is lost; else -1


def _resting(lost: Array, a: Array) -> Array:
    """`lost` holds, per unit and contrast, the squared part of a that only that unit supplies."""
    total = np.einsum("ij,ij->j", a, a)
    return np.where(lost.sum(axis=0) > ZERO_EIGENVALUE * total, lost.argmax(axis=0), -1)


def inverse_power(slack: Array, power: float) -> Array:
    return np.where(slack < ZERO_EIGENVALUE, 0, np.maximum(slack, ZERO_EIGENVALUE) ** -power)


@dataclass(frozen=True)
class RowSpectra:
    """Each row's own entry of I − H."""

    leverage: Array
    basis: SparseBasis
    counts: Array | float

    def weights(self, a: Array, power: float) -> tuple[Array, Array]:
        alone = np.flatnonzero(1 - self.leverage < ZERO_EIGENVALUE)
        rests_on = np.full(a.shape[1], -1)
        if len(alone):
            rests_on = np.append(alone, -1)[_resting(a[alone] ** 2, a)]
        return a * inverse_power(1 - self.leverage, power)[:, None], rests_on

    def adjust(self, a: Array, power: float) -> Adjusted:
        u, rests_on = self.weights(a, power)
        squares, rank = u**2, self.basis.q.shape[1]
        packed = np.zeros((a.shape[1], rank * (rank + 1) // 2))
        of_case = squares if np.ndim(self.counts) == 0 else (squares.T / self.counts).T
        in_order = of_case[self.basis.order]
        for piece in product_blocks(self.basis.q):
            packed[:, piece.places] += in_order[piece.rows].T @ piece.products().T
        repeats = np.bincount(packed_positions(rank).ravel())
        trace = (1 - self.leverage) @ squares
        own = np.einsum("i,ij,ij->j", 1 - 2 * self.leverage, squares, of_case)
        return Adjusted(u, trace, ratio(trace**2, own + packed**2 @ repeats), rests_on)


class ClusterSpectra:
    """Each cluster's block of I − Z·C·Z', factored at a cost linear in its rows.

    Z is the orthonormal basis and C the identity, except in the weighted CR2.
    """

    def __init__(self, z: Array, codes: Array, units: Units, middle: Array | None = None) -> None:
        self.z, self.units, self.middle = z, units, middle
        sizes = np.bincount(codes)
        order = np.argsort(codes, kind="stable")
        starts = np.cumsum(sizes) - sizes
        self.batches = []
        for size in np.unique(sizes):
            same = np.flatnonzero(sizes == size)
            for part in slices(len(same), BATCH_CELLS // (size * z.shape[1])):
                rows = order[starts[same[part], None] + np.arange(size)]
                basis, r = np.linalg.qr(z[rows])
                values, vectors = np.linalg.eigh(self._through_middle(r) @ r.transpose(0, 2, 1))
                self.batches.append((same[part], rows, basis @ vectors, 1 - values))

    def _through_middle(self, values: Array) -> Array:
        return values if self.middle is None else values @ self.middle

    def weights(self, a: Array, power: float) -> tuple[Array, Array]:
        u, lost = np.empty_like(a), np.zeros((self.units.count, a.shape[1]))
        for clusters, rows, vectors, slack in self.batches:
            along = vectors.transpose(0, 2, 1) @ a[rows]
            u[rows] = a[rows] + vectors @ (along * (inverse_power(slack, power) - 1)[..., None])
            lost[clusters] = np.einsum("gr,grk->gk", slack < ZERO_EIGENVALUE, along**2)
        return u, _resting(lost, a)

    def adjust(self, a: Array, power: float) -> Adjusted:
        u, rests_on = self.weights(a, power)
        trace, variance = np.empty((2, a.shape[1]))
        summing = self.units.membership.copy()
        lengths = self.units.totals(u**2)
        for index, d in enumerate(lengths.T):
            summing.data = u[summing.indices, index]
            s = summing @ self.z
            through = self._through_middle(s)
            own = np.einsum("gr,gr->g", through, s)
            crossed = s.T @ through
            trace[index] = (d - own).sum()
            variance[index] = d @ d - 2 * d @ own + np.sum(crossed * crossed.T)
        return Adjusted(u, trace, ratio(trace**2, variance), rests_on)


def inverse_root(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors / np.sqrt(values.clip(1e-300))) @ vectors.T


def is_small(units: int, width: int) -> bool:
    """Whether `crossed_moments` takes well under a second."""
    return width <= 600 and units * width**2 <= 2e9


def crossed_moments(s: Array) -> float:
    """Σ over pairs of units of tr(P²) + tr(P)², where P = s_g's_h."""
    flat = s.reshape(len(s), -1)
    moments = (flat.T @ flat).reshape(s.shape[1:] * 2)
    return float(np.sum(moments * (moments + moments.transpose(0, 3, 2, 1))))
