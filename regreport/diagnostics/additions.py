"""What further columns would do to a fit and its answer, in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc

from ..core.arrays import Array, ratio, row_squares
from ..core.threads import slices
from ..inference.task import IntervalTask
from ..model.dependence.base import Geometry
from ..model.dependence.independent import uneven_inflation
from ..resampling.groups import Groups

MOST_COLUMNS = 1000
BATCH_CELLS = 4_000_000
ABSORBED = 1e-8  # a share of a direction that is only rounding


@dataclass(frozen=True)
class Outcome:
    p_value: float  # of the columns as a whole, allowing for the declared dependence
    explained: float  # the share of the residuals' variation
    df: int
    shifts: Array  # of each contrast, by one least squares step; NaN where the columns absorb it


@dataclass(frozen=True)
class Addition:
    """`basis` is orthonormal and spans the constant. The task holds page one's contrasts."""

    task: IntervalTask
    basis: Any  # rows × columns, sparse for groups

    @classmethod
    def of_groups(cls, task: IntervalTask, codes: Array) -> "Addition":
        return cls(task, Groups.of(codes, task.geometry.root_weights).columns)

    @classmethod
    def of_columns(cls, task: IntervalTask, columns: Array) -> "Addition":
        root = task.geometry.root_weights[:, None]
        centred = np.hstack([root, root * (columns - columns.mean(axis=0))])
        gram = centred.T @ centred
        lengths = np.sqrt(np.diag(gram)).clip(1e-300)
        sizes, axes = np.linalg.eigh(gram / lengths / lengths[:, None])
        kept = sizes > ABSORBED
        return cls(task, centred @ (axes[:, kept] / lengths[:, None] / np.sqrt(sizes[kept])))

    @cached_property
    def overlap(self) -> Array:
        """The share of each contrast's evidence that lies along the columns."""
        a = self.task.geometry.a
        return ratio(np.sum((self.basis.T @ a) ** 2, axis=0), np.einsum("ij,ij->j", a, a))

    @property
    def overlap_p(self) -> Array:
        """Near 0 where a predictor goes with the columns, and near 1 where it is balanced."""
        rows, width = self.task.geometry.cases, self.basis.shape[1]
        statistic = ratio(self.overlap * (rows - width), np.maximum(1 - self.overlap, 1e-300))
        return chdtrc(max(width - 1, 1), statistic)

    def _beyond_groups(self) -> Array | None:
        """Makes orthonormal what absorbed groups leave of the columns, where that is affordable."""
        if not (groups := self.task.geometry.absorbed) or self.basis.shape[1] > MOST_COLUMNS:
            return None
        shared = groups.columns.T @ self.basis
        slack, axes = np.linalg.eigh(np.eye(shared.shape[1]) - shared.T @ shared)
        return axes[:, slack > ABSORBED] / np.sqrt(slack[slack > ABSORBED])

    @cached_property
    def outcome(self) -> Outcome:
        geometry, residuals = self.task.geometry, self.task.residuals[:, 0]
        shared, explained = self.basis.T @ geometry.q, self.basis.T @ residuals
        if (rotation := self._beyond_groups()) is not None:
            shared, explained = rotation.T @ shared, rotation.T @ explained
        slack, axes = np.linalg.eigh(np.eye(shared.shape[1]) - shared.T @ shared)
        is_free = slack > ABSORBED
        move = -axes[:, is_free] @ ((shared @ axes[:, is_free]).T @ explained / slack[is_free])
        own = explained - shared @ move
        added = self.basis @ (own if rotation is None else rotation @ own)
        left = residuals - geometry.q @ move
        left -= geometry.absorbed.removed_from(added) if geometry.absorbed else added
        count = len(explained) - int(np.sum(~is_free))
        constant = geometry.root_weights / np.linalg.norm(geometry.root_weights)
        is_lost = _lie_along(geometry, axes[:, ~is_free], constant @ geometry.q)
        shifts = np.where(is_lost, np.nan, geometry.directions @ move)
        inflation, units = geometry.dependence.test_inflation(self.basis, constant, left)
        if geometry.family.is_multiplicative:  # their scatter seldom follows the mean exactly
            inflation = max(inflation, uneven_inflation(self.basis, constant, left))
        df_left = min(geometry.df, units) - count
        share = float(np.clip(1 - (left @ left) / (residuals @ residuals), 0, 1 - 1e-15))
        if count < 1 or df_left < 3:
            return Outcome(1.0, share, count, shifts)
        f_statistic = share / (1 - share) * (geometry.df - count) / count / inflation
        return Outcome(float(fdtrc(count, df_left, f_statistic)), share, count, shifts)


def _lie_along(geometry: Geometry, repeated: Array, constant: Array) -> Array:
    """Which contrasts cannot be estimated once the model's `repeated` directions are added again.

    Outside least squares every effect leans a little on the baselines, and is not lost with them.
    """
    slopes = geometry.directions - np.outer(geometry.directions @ constant, constant)
    share = ABSORBED if geometry.family.is_least_squares else 0.5
    return row_squares(slopes @ repeated) > share * row_squares(slopes)


@dataclass(frozen=True)
class Singly:
    """What each of many numbers would do if it alone were added, by one least squares step."""

    slopes: Array
    explained: Array  # the share of the residuals' variation
    shifts: Array  # numbers × contrasts
    z_scores: Array  # the lesser of how it goes with the residuals and with each contrast


def add_singly(task: IntervalTask, numbers: Sequence[Array]) -> Singly:
    """A missing value counts as the mean."""
    geometry, residuals, parts = task.geometry, task.residuals[:, 0], []
    for some in slices(len(numbers), BATCH_CELLS // len(residuals)):
        x = np.array(numbers[some], float).T
        x = np.nan_to_num(x - np.nanmean(x, axis=0)) * geometry.root_weights[:, None]
        x = geometry.absorbed.removed_from(x) if geometry.absorbed else x
        shared, total = geometry.q.T @ x, np.einsum("ij,ij->j", x, x)
        left = total - np.sum(shared**2, axis=0)
        left = np.where(left > ABSORBED * total, left, np.nan)
        parts.append((residuals @ x / left, left, total, (geometry.directions @ shared).T))
    slopes, left, total, along = map(np.concatenate, zip(*parts, strict=True))
    explained = slopes**2 * left / (residuals @ residuals)
    tied = ratio(along**2, np.outer(total, row_squares(geometry.directions)))
    z_scores = np.sqrt(geometry.df * np.minimum(tied, explained[:, None]))
    return Singly(slopes, explained, -slopes[:, None] * along, z_scores)
