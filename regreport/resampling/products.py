"""Products of a basis's columns, from which any weighting's Q'WQ is one matrix product."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..core.arrays import Array
from ..core.threads import slices

BLOCK_CELLS = 2_000_000
WIDE = 24  # columns, from which skipping the zero ones pays


@cache
def packed_positions(rank: int) -> Array:
    """Where entry (i, j) of a symmetric matrix lies among its packed upper triangle."""
    upper = np.triu_indices(rank)
    positions = np.empty((rank, rank), np.intp)
    positions[upper] = positions.T[upper] = np.arange(len(upper[0]))
    return positions


@dataclass(frozen=True)
class ProductBlock:
    rows: slice
    columns: Array | slice  # those of the basis that are not zero on these rows
    places: Array | slice  # where their products go in the packed triangle
    values: Array  # one row per column

    def products(self) -> Array:
        rank, rows = self.values.shape
        products = np.empty((rank * (rank + 1) // 2, rows), self.values.dtype)
        start = 0
        for index, column in enumerate(self.values):
            np.multiply(self.values[index:], column, out=products[start : start + rank - index])
            start += rank - index
        return products


def product_blocks(q: Array, dtype: type = np.float64) -> Iterator[ProductBlock]:
    """Runs of rows whose products fit in memory, leaving out columns that are zero there."""
    rank = q.shape[1]
    for run in slices(len(q), 1024 if rank > WIDE else len(q)):
        columns: Array | slice = slice(None)
        places: Array | slice = slice(None)
        if rank > WIDE and not (used := q[run].any(axis=0)).all():
            columns = np.flatnonzero(used)
            first, second = np.triu_indices(len(columns))
            places = packed_positions(rank)[columns[first], columns[second]]
        values: Array = np.ascontiguousarray(q[run, columns].T, dtype)
        for part in slices(values.shape[1], 2 * BLOCK_CELLS // max(len(values), 1) ** 2):
            rows = slice(run.start + part.start, run.start + part.stop)
            yield ProductBlock(rows, columns, places, values[:, part])


@dataclass(frozen=True)
class SparseBasis:
    """The same space with a large factor's indicators as columns, and the rows sorted by it.

    A run of rows then touches few columns, and the cost no longer grows with the levels squared.
    """

    q: Array
    order: Array | slice
    rotation: Array

    @classmethod
    def of(cls, q: Array, root_weights: Array, levels: Array | None) -> "SparseBasis":
        unchanged = cls(q, slice(None), np.eye(q.shape[1]))
        if levels is None:
            return unchanged
        levels = np.unique(levels, return_inverse=True)[1]
        order = np.argsort(levels, kind="stable")
        q, levels, root_weights = q[order], levels[order], root_weights[order]
        heights = root_weights / np.sqrt(np.bincount(levels, root_weights**2))[levels]
        starts = np.flatnonzero(np.diff(levels, prepend=-1))
        indicators = np.add.reduceat(q * heights[:, None], starts).T
        if (np.abs(np.linalg.norm(indicators, axis=0) - 1) > 1e-10).any():
            return unchanged
        others = np.linalg.qr(indicators, mode="complete")[0][:, len(starts) :]
        sparse_q = np.zeros(q.shape)
        sparse_q[np.arange(len(q)), levels] = heights
        sparse_q[:, len(starts) :] = q @ others
        return cls(sparse_q, order, np.hstack([indicators, others]))
