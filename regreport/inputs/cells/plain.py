"""The quick way to read a column that a program wrote: bare numbers, or ISO dates and times."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...column import SECONDS_PER_DAY
from .forms import cleaned, is_among
from .marks import MISSING_NUMBER
from .pieces import bytes_of, converted, from_bytes, joined, last_bytes, non_digits

POINT, SPACE = b". "
_SURE_MARKS = MISSING_NUMBER - {"none"}  # which may stand for zero


@dataclass(frozen=True)
class Plain:
    values: Array
    marks: tuple[str, ...] = ()  # of missing values


def plain_numbers(cells: pa.Array, mark: str) -> Plain | None:
    if (values := converted(partial(_floats, mark=mark), cells)) is not None:
        return Plain(joined(values))
    if (parts := converted(partial(_floats_and_marks, mark=mark), cells)) is None:
        return None
    marks = dict.fromkeys(mark for part in parts for mark in part.marks)
    read = Plain(joined([part.values for part in parts]), tuple(marks))
    return None if np.isnan(read.values).all() else read


def _floats(piece: pa.Array, mark: str) -> Array:
    text, bounds = bytes_of(piece)
    if mark == "comma":  # comma and point, one bit apart, trade places, so a point is refused
        swapped = text ^ ((text | 2) == POINT) * np.uint8(2)
        piece = from_bytes(swapped, bounds, pc.is_valid(piece))
    if len(text) and text.min() == SPACE:
        piece = pc.ascii_trim(piece, " ")
    return np.asarray(piece.cast(pa.float64()))


def _floats_and_marks(piece: pa.Array, mark: str) -> Plain:
    ends_in_digit = ~non_digits(last_bytes(piece))
    others = cleaned(pc.unique(piece.filter(~ends_in_digit))).drop_null()
    if not is_among(others, _SURE_MARKS).all():
        raise pa.ArrowInvalid
    values = _floats(from_bytes(*bytes_of(piece), ends_in_digit), mark)
    return Plain(values, tuple(others.to_pylist()))


def plain_days(cells: pa.Array) -> Array | None:
    for zone in (None, "UTC"):
        if (days := converted(partial(_days, zone=zone), cells)) is not None:
            return joined(days)
    return None


def _days(piece: pa.Array, zone: str | None) -> Array:
    return np.asarray(piece.cast(pa.timestamp("us", zone)).cast(pa.int64())) / 1e6 / SECONDS_PER_DAY
