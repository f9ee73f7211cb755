"""The sums over a resample's rows that a refit needs: Q'WQ, Q'We, and those of any groups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..core.arrays import Array, row_squares
from .groups import Groups
from .products import packed_positions, product_blocks
from .units import Units

# Below this leverage every direction rests on 50 rows or more, no resample comes near to being
# singular, and single precision is a million times finer than the resampling noise.
SINGLE_PRECISION_LEVERAGE = 0.02
WIDE = 100  # columns, beyond which their products cost more than a product for each resample
KEPT_CELLS = 20_000_000


@dataclass(frozen=True)
class Moments:
    q: Array
    residuals: Array  # of about unit size
    units: Units
    groups: Groups | None = None

    @cached_property
    def dtype(self) -> type:
        is_rows = self.units.membership is None and not self.groups
        is_stable = is_rows and row_squares(self.q).max() <= SINGLE_PRECISION_LEVERAGE
        return np.float32 if is_stable else np.float64

    @cached_property
    def _width(self) -> int:
        rank = self.q.shape[1]
        return rank * (rank + 1) // 2 + rank * self.residuals.shape[1]

    @cached_property
    def _kept(self) -> list[list[tuple[Any, Array]]] | None:
        """Where they fit in memory, the units' own sums serve every chunk of resamples."""
        is_worth = self.units.membership is not None and self.q.shape[1] <= WIDE
        if not is_worth or self.units.count * self._width > KEPT_CELLS:
            return None
        return [list(self._of_units(block)) for block in self.units.blocks]

    def prepare(self) -> None:
        """Before threads share the work."""
        _ = self._kept, self.groups and self._by_group

    def _of_units(self, block: slice) -> Iterator[tuple[Any, Array]]:
        """Which of the block's units a piece is for, and its sums: one row for each."""
        rows: Array | slice = block
        members = None
        if self.units.membership is not None:
            members = self.units.membership[block]
            rows = np.unique(members.indices)
            members = members[:, rows].tocsc()
        residuals: Array = np.ascontiguousarray(self.residuals[rows].T, self.dtype)
        for part, values, products in product_blocks(self.q[rows], self.dtype):
            if members is None:
                crossed = (values[:, None, :] * residuals[:, part]).reshape(-1, values.shape[1])
                yield part, np.vstack([products, crossed]).T
            else:
                touched = np.unique(members[:, part].indices)
                summing, own = members[:, part].tocsr()[touched], residuals[:, part].T.copy()
                by_column = (summing.multiply(column) @ own for column in values)
                yield touched, np.hstack([summing @ products.T, *by_column])

    def of(self, counts: Iterable[Array], size: int) -> tuple[Array, Array]:
        """`counts` holds, for each block of units, how often each resample drew them."""
        rank = self.q.shape[1]
        if rank > WIDE:
            return self._one_by_one(self.units.by_row(np.hstack([one.copy() for one in counts])))
        sums = np.zeros((size, self._width))
        for at, (block, drawn) in enumerate(zip(self.units.blocks, counts, strict=True)):
            for units, piece in self._kept[at] if self._kept else self._of_units(block):
                sums += drawn[:, units].astype(self.dtype, copy=False) @ piece
        packed = rank * (rank + 1) // 2
        return sums[:, packed_positions(rank)], sums[:, packed:].reshape(size, rank, -1)

    def _one_by_one(self, counts: Array) -> tuple[Array, Array]:
        rank = self.q.shape[1]
        gram = np.empty((len(counts), rank, rank))
        cross = np.empty((len(counts), rank, self.residuals.shape[1]))
        for at, own in enumerate(counts):
            rows = np.flatnonzero(own)
            drawn = self._by_rows[rows]
            drawn *= np.sqrt(own[rows], dtype=self.dtype)[:, None]
            q = drawn[:, :rank]
            gram[at], cross[at] = q.T @ q, q.T @ drawn[:, rank:]
        return gram, cross

    @cached_property
    def _by_rows(self) -> Array:
        return np.ascontiguousarray(np.hstack([self.q, self.residuals], dtype=self.dtype))

    @cached_property
    def _by_group(self) -> Any:
        """Sparse: each group's column times itself, q and the residuals, for each unit."""
        assert self.groups
        heights, codes = self.groups.heights[:, None], self.groups.codes[:, None]
        values = heights * np.hstack([heights, self.q, self.residuals])
        rows, width = values.shape
        layout = (
            values.ravel(),
            (codes * width + np.arange(width)).ravel(),
            width * np.arange(rows + 1),
        )
        by_row = sparse.csr_array(layout, shape=(rows, self.groups.count * width))
        return (
            by_row if self.units.membership is None else self.units.membership @ by_row
        ).T.tocsr()

    def of_groups(self, counts: Array) -> Array:
        """Resamples × groups × (1 + columns + responses)."""
        assert self.groups
        return (self._by_group @ counts.T).T.reshape(len(counts), self.groups.count, -1)
