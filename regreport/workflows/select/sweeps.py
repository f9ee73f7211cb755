"""Fits along a path of models by updating cross-products, for many data sets at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Array

ALIASED = 1e-11  # of a column's own sum of squares


@dataclass(frozen=True)
class Layout:
    """Column 0 is the intercept and the last is the response."""

    term_of: Array  # per column; -1 for those two
    parents: Array  # parents[t, s]: term t needs term s

    @property
    def terms(self) -> int:
        return len(self.parents)

    @cached_property
    def widths(self) -> Array:
        return np.bincount(self.term_of[self.term_of >= 0], minlength=self.terms)

    @cached_property
    def starts(self) -> Array:
        return 1 + np.cumsum(self.widths) - self.widths

    def columns(self, term: int) -> slice:
        return slice(self.starts[term], self.starts[term] + self.widths[term])


@dataclass(frozen=True)
class Path:
    """Arrays of data sets × steps; step 0 is the mean alone."""

    members: Array  # ... × terms
    rss: Array
    rank: Array
    residual_weights: Array  # ... × columns: the data times these are the residuals


class Sweeps:
    def __init__(self, grams: Array, layout: Layout) -> None:
        self.work, self.layout = grams.copy(), layout
        self.floor = ALIASED * np.einsum("bii->bi", grams) + 1e-300
        self.inside = np.zeros(grams.shape[:2], bool)
        self.members = np.zeros((len(grams), layout.terms), bool)
        self._steps: list[tuple[Array, ...]] = []
        self._sweep(np.arange(len(grams)), np.zeros(len(grams), int))
        self._record()

    def _sweep(self, sets: Array, columns: Array) -> None:
        usable = self.work[sets, columns, columns] > self.floor[sets, columns]
        sets, columns = sets[usable], columns[usable]
        row = self.work[sets, columns] / self.work[sets, columns, columns][:, None]
        self.work[sets] -= self.work[sets, :, columns][:, :, None] * row[:, None, :]
        self.work[sets, columns] = row
        self.inside[sets, columns] = True

    def add(self, terms: Array) -> None:
        """One term for each data set; -1 adds nothing."""
        widths = np.where(terms >= 0, self.layout.widths[terms], 0)
        for offset in range(widths.max()):
            sets = np.flatnonzero(widths > offset)
            self._sweep(sets, self.layout.starts[terms[sets]] + offset)
        self.members[terms >= 0, terms[terms >= 0]] = True
        self._record()

    def _record(self) -> None:
        weights = np.where(self.inside, -self.work[:, :, -1], 0)
        weights[:, -1] = 1
        rss = np.maximum(self.work[:, -1, -1], self.floor[:, -1])
        self._steps.append((self.members.copy(), rss, self.inside.sum(axis=1), weights))

    def path(self) -> Path:
        return Path(*(np.stack(values, axis=1) for values in zip(*self._steps, strict=True)))

    def gains(self) -> Array:
        """What each term would take off the residual sum of squares."""
        layout = self.layout
        gains = np.empty(self.members.shape)
        for width in np.unique(layout.widths):
            terms = np.flatnonzero(layout.widths == width)
            columns = layout.starts[terms, None] + np.arange(width)
            cross = np.where(self.inside[:, columns], 0, self.work[:, columns, -1])
            blocks = self.work[:, columns[:, :, None], columns[:, None, :]]
            blocks = blocks + self.floor[:, columns, None] * np.eye(width)
            if width == 1:
                gains[:, terms] = (cross**2 / np.abs(blocks[..., 0]))[..., 0]
            else:
                solved = np.linalg.solve(blocks, cross[..., None])[..., 0]
                gains[:, terms] = np.sum(cross * solved, axis=-1)
        return gains


def follow(grams: Array, layout: Layout, orders: Array) -> Path:
    sweeps = Sweeps(grams, layout)
    for terms in orders.T:
        sweeps.add(terms)
    return sweeps.path()
