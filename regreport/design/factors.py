"""The space of the absorbed factors, from their sparse normal equations."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..core.arrays import Array
from ..resampling.groups import Groups

# Of a level's squared length. Sums over a million rows can leave 1e-11 of a dependent one.
DEPENDENT = 1e-9


@dataclass(frozen=True)
class Factors:
    groups: Groups | None  # the largest factor, where it is absorbed exactly
    indicators: Any  # of the others: sparse, rows × levels, each of unit length

    @cached_property
    def _whitening(self) -> Array:
        """Makes orthonormal columns of what the groups leave of the indicators."""
        gram = self.indicators.T @ self.indicators
        if self.groups:
            shared = self.groups.columns.T @ self.indicators
            gram = gram - shared.T @ shared
        if not gram.diagonal().max(initial=0) > DEPENDENT:
            return np.zeros((gram.shape[0], 0))
        root, order, rank, _ = lapack.dpstrf(gram.toarray(), tol=DEPENDENT)
        whitening = np.zeros((len(root), rank))
        whitening[order[:rank] - 1] = solve_triangular(root[:rank, :rank], np.eye(rank))
        return whitening

    def _beyond_groups(self, values: Array) -> Array:
        return self.groups.removed_from(values) if self.groups else values

    def removed_from(self, values: Array) -> Array:
        values = self._beyond_groups(values)
        for _ in range(2):  # a second pass restores the digits that normal equations lose
            effects = self._whitening @ (self._whitening.T @ (self.indicators.T @ values))
            values = values - self._beyond_groups(self.indicators @ effects)
        return values

    def basis_with(self, q: Array) -> Array:
        """The hidden columns, and then q."""
        if not self._whitening.size:
            return q
        basis = self._beyond_groups(
            self.indicators @ np.pad(self._whitening, [(0, 0), (0, q.shape[1])])
        )
        basis[:, self._whitening.shape[1] :] = q
        return basis
