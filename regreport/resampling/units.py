"""What a resample draws: single rows, whole clusters, or blocks of a series."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..core.arrays import Array
from ..core.threads import slices

BLOCK = 4096  # a power of two: its counts stay in cache, and 16 random bits pick a row
IN_CACHE = 32 * BLOCK
MOST_CASES = 12  # to a row; beyond it one binomial draw costs less than a draw for each case
_ONES = np.ones(IN_CACHE + BLOCK, np.float32)


@dataclass(frozen=True)
class Units:
    count: int
    draws: int
    membership: Any = None  # sparse, units by rows; None where each row is a unit
    sizes: Array | None = None  # the cases in each, where it is cases that are drawn

    @classmethod
    def of_tallies(cls, sizes: Array) -> "Units":
        return cls(len(sizes), round(sizes.sum()), None, sizes)

    @classmethod
    def of_rows(cls, rows: int) -> "Units":
        return cls(rows, rows)

    @classmethod
    def of_clusters(cls, codes: Array) -> "Units":
        count, rows = int(codes.max()) + 1, len(codes)
        ones = (np.ones(rows), (codes, np.arange(rows)))
        return cls(count, count, sparse.csr_array(ones, shape=(count, rows)))

    @classmethod
    def of_series(cls, rows: int, length: int) -> "Units":
        """Blocks start at every row and wrap around, so that each row is drawn equally often."""
        members = ((np.arange(rows)[:, None] + np.arange(length)) % rows).ravel()
        layout = (np.ones(len(members)), members, np.arange(rows + 1) * length)
        return cls(rows, round(rows / length), sparse.csr_array(layout, shape=(rows, rows)))

    def totals(self, by_row: Array) -> Array:
        """Sums over each unit's rows, which run along the first axis."""
        if self.membership is None:
            return by_row
        flat = self.membership @ by_row.reshape(len(by_row), -1)
        return flat.reshape(self.count, *by_row.shape[1:])

    def by_row(self, by_unit: Array) -> Array:
        """How often each row occurs, from how often each unit does (one resample a row)."""
        return by_unit if self.membership is None else by_unit @ self.membership

    @cached_property
    def blocks(self) -> list[slice]:
        return slices(self.count, BLOCK)

    @property
    def numbers_drawn(self) -> int:
        """For one resample, as a measure of its cost."""
        return min(max(self.draws, self.count), MOST_CASES * self.count)

    @cached_property
    def _owners(self) -> list[Array | None]:
        """For each block, the row of each of its cases."""
        if (sizes := self.sizes) is None:
            return [None] * len(self.blocks)
        rows = np.arange(self.count, dtype=np.int32) % BLOCK
        return [np.repeat(rows[block], sizes[block].astype(int)) for block in self.blocks]

    def count_blocks(self, rng: np.random.Generator, resamples: int) -> Iterator[Array]:
        """Exact bootstrap counts, block by block: a multinomial total, then cases within it.

        They are multiples of a row's own weight. Each block overwrites the one before.
        """
        sizes = np.ones(self.count) if self.sizes is None else self.sizes
        if self.draws > MOST_CASES * self.count or (sizes % 1).any():
            drawn = rng.multinomial(self.draws, sizes / sizes.sum(), resamples)
            yield from (drawn[:, block] / sizes[block] for block in self.blocks)
            return
        cases = np.array([sizes[block].sum() for block in self.blocks])
        totals = rng.multinomial(self.draws, cases / cases.sum(), resamples)
        space = np.empty(resamples * min(self.count, BLOCK), np.float32)
        for block, owners, drawn in zip(self.blocks, self._owners, totals.T, strict=True):
            size = block.stop - block.start
            counts = space[: resamples * size].reshape(resamples, size)
            for group in slices(resamples, IN_CACHE // int(sizes[block].sum())):
                _count_into(counts[group], rng, drawn[group], owners)
            if owners is not None:
                counts /= sizes[block].astype(np.float32)
            yield counts

    def counts(self, rng: np.random.Generator, resamples: int) -> Array:
        return np.hstack([block.astype(float) for block in self.count_blocks(rng, resamples)])


def _count_into(
    counts: Array, rng: np.random.Generator, totals: Array, owners: Array | None
) -> None:
    ends = np.concatenate([[0], np.cumsum(totals)], dtype=np.int32)
    drawn = int(ends[-1])
    if owners is not None:
        picks = owners.take(rng.integers(len(owners), size=drawn))
    elif counts.shape[1] == BLOCK:
        picks = rng.bit_generator.random_raw(drawn // 4 + 1).view(np.uint16)[:drawn]
        picks &= BLOCK - 1
    else:
        picks = rng.integers(counts.shape[1], size=drawn, dtype=np.uint16)
    # Making a sparse matrix dense adds up repeats, faster than bincount and without the GIL.
    ones = _ONES[:drawn] if drawn <= len(_ONES) else np.ones(drawn, np.float32)
    sparse.csr_array((ones, picks.astype(np.int32, copy=False), ends), counts.shape).toarray(
        out=counts
    )


def block_length(series: Array) -> int:
    """Politis and White's length for circular blocks, with Patton's correction."""
    rows = len(series)
    quiet = max(5, int(np.ceil(np.sqrt(np.log10(rows)))))
    furthest = int(np.ceil(np.sqrt(rows))) + quiet
    spectrum = np.abs(np.fft.rfft(series - series.mean(), 2 * rows)) ** 2
    covariances = np.fft.irfft(spectrum)[: furthest + quiet + 1] / rows
    if not covariances[0] > 0:
        return 1
    negligible = np.abs(covariances[1:]) < 2 * np.sqrt(np.log10(rows) / rows) * covariances[0]
    runs = np.lib.stride_tricks.sliding_window_view(negligible, quiet).all(axis=1)
    width = min(2 * max(int(runs.argmax()), 1), furthest) if runs.any() else furthest
    lags = np.arange(1, width + 1)
    tapered = 2 * np.clip(2 * (1 - lags / width), 0, 1) * covariances[lags]
    length = (1.5 * rows * (lags @ tapered / (covariances[0] + tapered.sum())) ** 2) ** (1 / 3)
    return int(np.clip(np.ceil(length), 1, min(3 * np.sqrt(rows), rows / 3, 200)))
