"""Where to stop along a path. Scores are arrays of data sets × steps, and the lowest wins."""

from collections.abc import Callable

import numpy as np
from scipy.special import fdtrc

from ...core.arrays import Array
from .sweeps import Layout, Path

SIGNIFICANCE = 0.05
Search = Callable[[Array, Layout, int], Path]


def _unless_saturated(scores: Array, path: Path, rows: Array | int) -> Array:
    """Near a saturated model the residuals vanish, and every criterion would choose it."""
    return np.where((path.rank > 0.75 * rows) & (path.rank > 1), np.inf, scores)


def aic(path: Path, rows: Array | int) -> Array:
    return _unless_saturated(rows * np.log(path.rss) + 2 * path.rank, path, rows)


def bic(path: Path, rows: Array | int) -> Array:
    return _unless_saturated(rows * np.log(path.rss) + np.log(rows) * path.rank, path, rows)


def gcv(path: Path, rows: Array | int) -> Array:
    return _unless_saturated(path.rss / np.maximum(rows - path.rank, 1) ** 2, path, rows)


def cross_validated(search: Search, by_fold: Array, layout: Layout, rows: int) -> Array:
    """The search is repeated without each fold. `by_fold` is data sets × folds × cross-products."""
    held_out = by_fold.reshape(-1, *by_fold.shape[2:])
    training = (by_fold.sum(axis=1, keepdims=True) - by_fold).reshape(held_out.shape)
    weights = search(training, layout, rows).residual_weights
    errors = np.einsum("bsi,bsi->bs", weights @ held_out, weights)
    return errors.reshape(*by_fold.shape[:2], -1).sum(axis=1)


def sequential_f(path: Path, rows: int, from_the_top: bool) -> int:
    """Go on while each step is significant; from the top, drop steps until one is."""
    rss, rank = path.rss[0], path.rank[0]
    added, unused = np.maximum(np.diff(rank), 1), np.maximum(rows - rank[1:], 1)
    statistics = np.maximum(-np.diff(rss), 0) / added / (rss[1:] / unused)
    passed = (fdtrc(added, unused, statistics) < SIGNIFICANCE) & (rank[1:] < rows)
    if from_the_top:
        return int(np.flatnonzero(np.r_[True, passed])[-1])
    return int(np.r_[passed, False].argmin())
