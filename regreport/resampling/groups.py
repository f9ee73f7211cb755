"""A factor's indicators as orthonormal columns, which are never formed in full."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..core.arrays import Array, row_squares

MANY_LEVELS = 24  # from which a factor is cheaper as groups than as columns


@dataclass(frozen=True)
class Groups:
    codes: Array
    heights: Array  # each row's entry in its own group's column

    @classmethod
    def of(cls, codes: Array, root_weights: Array) -> "Groups":
        codes = pd.factorize(codes, sort=True)[0]
        return cls(codes, root_weights / np.sqrt(np.bincount(codes, root_weights**2))[codes])

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def columns(self) -> Any:
        return self.scaled(1.0)

    def scaled(self, by_row: Array | float) -> Any:
        layout = (self.heights * by_row, self.codes, np.arange(len(self.codes) + 1))
        return sparse.csr_array(layout, shape=(len(self.codes), self.count))

    def removed_from(self, values: Array) -> Array:
        """What is left once each group has its own mean. Rows run along the first axis."""
        means = self.columns @ (self.columns.T @ values)
        return np.subtract(values, means, out=means)

    def lie_within(self, codes: Array) -> bool:
        """Whether all the rows of each group have the same one of these codes."""
        own = np.zeros(self.count, codes.dtype)
        own[self.codes] = codes
        return bool((own[self.codes] == codes).all())


def leverage_of(q: Array, absorbed: Groups | None) -> Array:
    return row_squares(q) + (absorbed.heights**2 if absorbed else 0)


@dataclass(frozen=True)
class SplitBasis:
    """A model's space as some groups' indicators and the columns that are orthogonal to them."""

    q: Array
    groups: Groups | None = None
    rotation: Array | None = None  # from the first basis to the indicators and then q

    @classmethod
    def of(cls, q: Array, groups: Groups) -> "SplitBasis":
        indicators = (groups.columns.T @ q).T
        if (
            groups.count >= q.shape[1]
            or (np.abs(np.linalg.norm(indicators, axis=0) - 1) > 1e-10).any()
        ):
            return cls(q)
        others = np.linalg.qr(indicators, mode="complete")[0][:, groups.count :]
        return cls(q @ others, groups, np.hstack([indicators, others]))
