"""What leaving out each row or cluster does to each contrast, without any refit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Array, ratio
from ...core.threads import in_threads, slices
from ...resampling.groups import Groups, SplitBasis
from ...resampling.units import Units

ZERO_EIGENVALUE = 1e-8  # below it, 1 − leverage is only rounding
BATCH_CELLS = 4_000_000
LONG_WAIT = 3e10  # multiplications
MANY_DF = 1000  # from here, 5% fewer widen an interval by under 0.01%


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

    q: Array
    leverage: Array
    basis: SplitBasis
    counts: Array | float

    def weights(self, a: Array, power: float) -> tuple[Array, Array]:
        alone = np.flatnonzero(1 - self.leverage < ZERO_EIGENVALUE)
        rests_on = np.full(a.shape[1], -1)
        if len(alone):
            rests_on = np.append(alone, -1)[_resting(a[alone] ** 2, a)]
        return a * inverse_power(1 - self.leverage, power)[:, None], rests_on

    def lone_directions(self) -> Array:
        """Rows of coordinates, each of which only one row measures."""
        return self.q[1 - self.leverage < ZERO_EIGENVALUE]

    def adjust(self, a: Array, power: float) -> Adjusted:
        u, rests_on = self.weights(a, power)
        squares = u**2
        of_case = squares if np.ndim(self.counts) == 0 else (squares.T / self.counts).T
        trace, crossed = (1 - self.leverage) @ squares, np.zeros(a.shape[1])
        own = np.einsum("i,ij,ij->j", 1 - 2 * self.leverage, squares, of_case)
        wanted = np.flatnonzero((rests_on < 0) & (trace > 0))
        if self.basis.q.size * self.basis.q.shape[1] * len(wanted) > LONG_WAIT:
            # The rows of H∘H sum to the leverages, which bounds the term from above.
            bound = np.einsum("i,ij,ij->j", self.leverage, squares, of_case)
            is_settled = (bound < 0.05 * own) & (trace**2 > MANY_DF * own)
            crossed, wanted = bound * is_settled, wanted[~is_settled[wanted]]
        crossed[wanted] = _crossed(self.basis.q, of_case[:, wanted])
        if groups := self.basis.groups:
            for index in wanted:
                scaled = groups.scaled(of_case[:, index]).T
                crossed[index] += np.sum((scaled @ groups.heights) ** 2)
                crossed[index] += 2 * np.sum((scaled @ self.basis.q) ** 2)
        return Adjusted(u, trace, ratio(trace**2, own + crossed), rests_on)


def _crossed(q: Array, squares: Array) -> Array:
    """‖Q′diag(d)Q‖² for each column d, which is also d′(H∘H)d. The cheaper is taken."""
    (rows, rank), count = q.shape, squares.shape[1]

    def by_hat(block: slice) -> Array:
        return np.einsum("ij,ij->j", squares[block], (rounded[block] @ rounded.T) ** 2 @ squares)

    def by_sums(some: slice) -> Array:
        sums = sum(
            (q[block].T * squares[block, some].T[:, None, :]) @ q[block]
            for block in slices(rows, BATCH_CELLS // 16 // rank)
        )
        return np.einsum("cij,cij->c", sums, sums)

    if rows * (rank + count) < count * rank**2:
        # Degrees of freedom need few digits, and single precision halves a long wait.
        rounded = q.astype(np.float32) if rows * q.size > 1e9 else q
        return np.sum(list(in_threads("", by_hat, slices(rows, BATCH_CELLS // rows))), axis=0)
    return np.concatenate(
        [np.zeros(0), *in_threads("", by_sums, slices(count, BATCH_CELLS // q.size))]
    )


class ClusterSpectra:
    """Each cluster's block of I − Z·C·Z', factored at a cost linear in its rows.

    Z is the orthonormal basis and C the identity, except in the weighted CR2. Absorbed groups that
    reach across clusters take their own part out of each block first.
    """

    def __init__(
        self,
        z: Array,
        codes: Array,
        units: Units,
        middle: Array | None = None,
        across: Groups | None = None,
    ) -> None:
        self.z, self.units, self.middle, self.across, self.codes = z, units, middle, across, codes
        if across:
            self.cells = Groups.of(codes * across.count + across.codes, across.heights)
            self.cell_shares = np.bincount(self.cells.codes, across.heights**2)
        sizes, order = np.bincount(codes), np.argsort(codes, kind="stable")
        starts, z = np.cumsum(sizes) - sizes, self._scaled(z, 0.5)

        def factored(clusters: Array) -> tuple[Array, Array, Array, Array]:
            rows = order[starts[clusters, None] + np.arange(sizes[clusters[0]])]
            basis, r = np.linalg.qr(z[rows]) if rows.shape[1] > z.shape[1] else (None, z[rows])
            values, vectors = np.linalg.eigh(self._through_middle(r) @ r.mT)
            return clusters, rows, vectors if basis is None else basis @ vectors, 1 - values

        batches = [
            same[part]
            for size in np.unique(sizes)
            for same in [np.flatnonzero(sizes == size)]
            for part in slices(len(same), BATCH_CELLS // 4 // (size * z.shape[1]))
        ]
        is_large = z.size > BATCH_CELLS // 4
        self.batches = list(
            in_threads("", factored, batches) if is_large else map(factored, batches)
        )

    def _through_middle(self, values: Array) -> Array:
        return values if self.middle is None else values @ self.middle

    def _scaled(self, values: Array, power: float) -> Array:
        """By a negative power of the block that the absorbed groups alone would leave."""
        if not self.across:
            return values
        factors, cells = inverse_power(1 - self.cell_shares, power) - 1, self.cells.columns
        return values + cells @ (factors[:, None] * (cells.T @ values))

    def weights(self, a: Array, power: float) -> tuple[Array, Array]:
        a = self._scaled(a, 0.5)
        u, lost = np.empty_like(a), np.zeros((self.units.count, a.shape[1]))
        for clusters, rows, vectors, slack in self.batches:
            along = vectors.mT @ a[rows]
            u[rows] = a[rows] + vectors @ (along * (inverse_power(slack, power) - 1)[..., None])
            lost[clusters] = np.einsum("gr,grk->gk", slack < ZERO_EIGENVALUE, along**2)
        return self._scaled(u, 0.5), _resting(lost, a)

    def lone_directions(self) -> Array:
        """Rows of coordinates, each of which only one cluster measures."""
        z, found = self._scaled(self.z, 0.5), [np.zeros((0, self.z.shape[1]))]
        for _, rows, vectors, slack in self.batches:
            clusters, axes = np.nonzero(slack < ZERO_EIGENVALUE)
            found += [vectors[g, :, k] @ z[rows[g]] for g, k in zip(clusters, axes, strict=True)]
        return np.vstack(found)

    def adjust(self, a: Array, power: float) -> Adjusted:
        u, rests_on = self.weights(a, power)
        if self.middle is not None:  # then a block's null space says nothing of what is lost
            rests_on[:] = -1
        trace, variance = np.full((2, a.shape[1]), np.nan)
        summing, lengths = self.units.membership.copy(), self.units.totals(u**2)
        for index in np.flatnonzero((rests_on < 0) & lengths.any(axis=0)):
            summing.data, d = u[summing.indices, index], lengths[:, index]
            s = summing @ self._by_rows
            through = self._through_middle(s)
            own = np.einsum("gr,gr->g", through, s)
            product = s.T @ through if len(s) > s.shape[1] else through @ s.T
            crossed = np.sum(product * product.T)
            if self.across:
                of_groups = summing @ self.across.columns
                own += np.ravel((of_groups * of_groups).sum(axis=1))
                crossed += 2 * np.sum((of_groups.T @ s) ** 2) + _squared_gram(of_groups)
            trace[index], variance[index] = (d - own).sum(), d @ d - 2 * d @ own + crossed
        return Adjusted(u, trace, ratio(trace**2, variance), rests_on)

    @cached_property
    def _by_rows(self) -> Array:
        return np.ascontiguousarray(self.z)


def _squared_gram(matrix: Any) -> float:
    """‖M·M′‖² of a sparse matrix, from the side whose product has fewer terms."""
    by_rows, by_columns = (np.sum(np.diff(m.indptr) ** 2.0) for m in (matrix, matrix.tocsc()))
    gram = matrix.T @ matrix if by_rows < by_columns else matrix @ matrix.T
    return float(np.sum(gram.data**2))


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
