"""Counts how often intervals hold the truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, ratio
from ..task import Bounds


@dataclass(frozen=True)
class Coverage:
    """One value per contrast, over the runs in which the method gave an interval."""

    share: Array
    monte_carlo_error: Array
    mean_width: Array
    median_width: Array


def tally(batches: Iterable[Mapping[str, Bounds]]) -> dict[str, Coverage]:
    """Each batch's bounds are relative to the truth."""
    ends: dict[str, list[tuple[Array, Array]]] = {}
    for batch in batches:
        for method, bounds in batch.items():
            ends.setdefault(method, []).append((bounds.lower, bounds.upper))
    return {method: _coverage(*map(np.hstack, zip(*e, strict=True))) for method, e in ends.items()}


def _coverage(lower: Array, upper: Array) -> Coverage:
    widths = np.sort(upper - lower, axis=1)
    given = np.isfinite(widths).sum(axis=1)
    runs = np.where(2 * given >= widths.shape[1], given, np.nan)
    share = ((lower <= 0) & (upper >= 0)).sum(axis=1) / runs
    median = np.where(np.isnan(runs), np.nan, widths[np.arange(len(widths)), given // 2])
    mean = ratio(np.nansum(widths, axis=1), runs)
    return Coverage(share, np.sqrt(share * (1 - share) / runs), mean, median)
