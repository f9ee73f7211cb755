"""Rubin's rules: an interval or a test that allows for the imputation.

Whatever is estimated is a function of the pooled coefficients. Its gradient carries it into each
completed set.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from scipy.special import fdtrc

from ..core.arrays import Array, ratio
from ..core.streams import stream
from ..core.threads import in_threads
from ..model.fit import Fit
from ..resampling.rules import Draws
from .joint import JointTest
from .pairs_bootstrap import pairs_draws
from .task import Bounds, IntervalTask, t_bounds, task_of

Found = TypeVar("Found")
Compute = Callable[[IntervalTask], Bounds]


def shifts_between_sets(fit: Fit, directions: Array) -> Array:
    """Sets × contrasts, stretched so that their variance is all that the gaps add."""
    shifts = np.array([one.estimates - fit.estimates for one in fit.completed])
    return shifts @ (directions @ fit.basis.r).T * np.sqrt(1 + 1 / len(shifts))


def in_each_set(task: IntervalTask, work: Callable[[Fit, IntervalTask], Found]) -> list[Found]:
    """The work on each completed set, with its part of the resamples."""
    fit = task.pooled
    assert fit
    gradients, resamples = (
        task.geometry.directions @ fit.basis.r,
        -(-task.resamples // len(fit.completed)),
    )

    def run(index: int) -> Found:
        one, seed = fit.completed[index], int(stream(task.seed, "set", index).integers(2**62))
        estimates = task.estimates[:, 0] + gradients @ (one.estimates - fit.estimates)
        return work(
            one, task_of(one, gradients @ one.basis.back, estimates, task.level, resamples, seed)
        )

    return list(in_threads("", run, range(len(fit.completed))))


def pooled_bounds(task: IntervalTask, methods: Mapping[str, Compute]) -> dict[str, Bounds]:
    """The intervals of methods that have a standard error."""
    if not task.pooled:
        return {name: compute(task) for name, compute in methods.items()}
    found = in_each_set(
        task, lambda _, one: {name: method(one) for name, method in methods.items()}
    )
    between = shifts_between_sets(task.pooled, task.geometry.directions).var(axis=0, ddof=1)[
        :, None
    ]
    bounds = {}
    for name in methods:
        total = np.mean([np.square(one[name].std_error) for one in found], axis=0) + between  # type: ignore[arg-type]
        dfs: list[Any] = [np.inf if one[name].df is None else one[name].df for one in found]
        df = _df(ratio(between, total), len(found) - 1, np.mean(dfs, axis=0))
        bounds[name] = t_bounds(task, total, df, robust=False)
    return bounds


def _df(share: Array | float, between: int, complete: Array | float) -> Array:
    """Barnard and Rubin's. `share` is the part of the variance that is due to the gaps."""
    complete = np.minimum(complete, 1e9)
    observed = (1 - share) * complete * (complete + 1) / (complete + 3)
    return ratio(1, share**2 / between + ratio(1, observed))


def pool_resamples(task: IntervalTask) -> None:
    """Shares the resamples among the sets, so that their spread holds both kinds of error."""
    assert task.pooled
    moves = in_each_set(task, lambda _, one: pairs_draws(one).moves)
    shifts = shifts_between_sets(task.pooled, task.geometry.directions)
    pooled = [drawn + shift[:, None, None] for drawn, shift in zip(moves, shifts, strict=True)]
    task.shared["pairs"] = Draws(task.bent(np.concatenate(pooled, axis=-1)))


def pooled_wald(task: IntervalTask, is_robust: bool) -> tuple[float, float]:
    """The F statistic and p-value that all the contrasts are zero (Li, Raghunathan and Rubin)."""
    assert task.pooled
    found = in_each_set(task, _robust_variance if is_robust else _classical_variance)
    within, df = (np.mean(values, axis=0) for values in zip(*found, strict=True))
    estimates = task.estimates[:, 0]
    size, shifts = len(estimates), shifts_between_sets(task.pooled, task.geometry.directions)
    df_left = df - size + 1 if is_robust else df  # Hotelling's, as without imputation
    if not df_left > 0.5:
        return np.nan, np.nan
    inverse = np.linalg.pinv(within, hermitian=True)
    increase = np.trace(inverse @ np.atleast_2d(np.cov(shifts.T))) / size
    statistic = estimates @ inverse @ estimates / size / (1 + increase)
    shrunk = statistic * (df_left / df if is_robust else 1)
    df_left = _df(increase / (1 + increase), size * (len(found) - 1), df_left)
    return float(statistic), float(fdtrc(size, df_left, shrunk))


def _classical_variance(_: Fit, task: IntervalTask) -> tuple[Array, float]:
    directions = task.geometry.directions
    return directions @ directions.T * task.dispersion[0], task.geometry.test_df


def _robust_variance(_: Fit, task: IntervalTask) -> tuple[Array, float]:
    axes, lengths = np.linalg.qr(task.geometry.directions.T)
    test = JointTest(geometry := task.geometry.towards(axes.T))
    (variance,) = geometry.dependence.joint_variance(geometry, test.weights, task.residuals)
    return lengths.T @ variance @ lengths, float(test.df)
