"""Finds values such as −999 or 888 that probably stand for no value."""

import re

import numpy as np

from ...core.arrays import Array
from ...core.column import Column, number_text

MOST_CODES = 3  # such as 97, 98 and 99 for three kinds of no answer
FEWEST_OTHERS = 10  # fewer values have wide gaps by chance
_USUAL_CODE = re.compile(r"-[1-9]|-?9+[5-9]|-?([6-9])\1+|-([1-5])\2+|-?9+\.9+")


def likely_codes(column: Column) -> tuple[float, ...]:
    """Values at either end, parted from all others by a gap that real data seldom leave."""
    if column.kind != "number" or column.missing.all():
        return ()
    ends = np.nanmin(column.values), np.nanmax(column.values)
    probe = np.unique([*ends, *column.values[:: 1 + len(column.values) // 500]])
    if (
        np.nanmax(np.diff(probe), initial=0) < 0.3 * (ends[1] - ends[0])
        and not probe[0] < 0 <= probe[:4][-1]
    ):
        return ()  # no gap is wide enough, so the column need not be sorted
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    for size in range(min(MOST_CODES, len(values) - 2), 0, -1):
        for far, others in ((slice(size), slice(size, None)), (slice(-size, None), slice(-size))):
            if _stand_apart(values[far], counts[far], values[others], counts[others]):
                return tuple(values[far].tolist())
    return ()


def _stand_apart(codes: Array, repeats: Array, others: Array, counts: Array) -> bool:
    if (
        counts.sum() < max(FEWEST_OTHERS, repeats.sum())
        or np.isinf([*codes, *others[[0, -1]]]).any()
    ):
        return False
    gap = max(codes[0] - others[-1], others[0] - codes[-1]) / (others[-1] - others[0])
    is_usual = np.array([bool(_USUAL_CODE.fullmatch(number_text(code))) for code in codes])
    # A far value that keeps coming back is no outlier. Planned doses repeat too, but all alike.
    is_heap = (codes % 1 == 0) & (repeats >= max(3, 2 * np.median(counts))) & (len(others) >= 8)
    is_rating = len(others) >= 4 and others[0] >= 0 and others[-1] <= 5 and (others % 1 == 0).all()
    if is_rating and {*codes} <= {8, 9}:  # the "do not know" of a rating scale
        return bool(repeats.sum() >= 3)
    is_sole_negative = codes[-1] < 0 <= others[0]
    if is_usual.all():
        is_telling = is_sole_negative and (codes[-1] < -9 or is_heap.all())
        return bool(is_telling or gap > (1 if repeats.sum() >= 3 else 3))
    return bool((is_usual | is_heap).all() and gap > (1 if is_sole_negative else 4))
