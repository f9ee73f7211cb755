"""Products of a basis's columns, from which any weighting's Q'WQ is one matrix product."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..core.arrays import Array
from ..core.threads import slices

BLOCK_CELLS = 2_000_000


@cache
def packed_positions(rank: int) -> Array:
    """Where entry (i, j) of a symmetric matrix lies among its packed upper triangle."""
    upper = np.triu_indices(rank)
    positions = np.empty((rank, rank), np.intp)
    positions[upper] = positions.T[upper] = np.arange(len(upper[0]))
    return positions


def product_blocks(q: Array, dtype: type = np.float64) -> Iterator[tuple[slice, Array, Array]]:
    """Runs of rows that fit in memory: their columns and their packed products, one to a row."""
    rank = q.shape[1]
    for rows in slices(len(q), 2 * BLOCK_CELLS // rank**2):
        values: Array = np.ascontiguousarray(q[rows].T, dtype)
        products: Array = np.empty((rank * (rank + 1) // 2, values.shape[1]), dtype)
        start = 0
        for index, column in enumerate(values):
            np.multiply(values[index:], column, out=products[start : start + rank - index])
            start += rank - index
        yield rows, values, products
