"""Finds the few rows of a long column that hold certain words, without reading every cell."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .forms import matches
from .pieces import by_piece, bytes_of, non_digits, pieces, spread_sample

SHORT_COLUMN = 1000


def rows_with_words(cells: pa.Array, pattern: str, *signs: str) -> Array:
    """Where a pattern matches that needs one of the signs, or three non-digits in a row."""
    if len(cells) <= SHORT_COLUMN:
        return np.flatnonzero(matches(cells, pattern))
    probe = spread_sample(cells, SHORT_COLUMN)
    if len(_suspects(probe, signs)) > len(probe) / 10:
        repeats = len(pc.unique(probe)) < len(probe) / 2
        return np.flatnonzero(by_piece(partial(_search, pattern=pattern, repeats=repeats), cells))
    rows, suspects, start = [np.arange(0)], [], 0
    for piece in pieces(cells):
        if len(found := _suspects(piece, signs)):
            rows.append(start + found)
            suspects.append(piece.take(found))
        start += len(piece)
    return np.concatenate(rows)[matches(pa.chunked_array(suspects, pa.string()), pattern)]


def _suspects(piece: pa.Array, signs: tuple[str, ...]) -> Array:
    text, bounds = bytes_of(piece)
    other = non_digits(text)
    hints = [other[:-2] & other[1:-1] & other[2:], *(text == s.encode()[0] for s in signs if s)]
    places = np.concatenate(list(map(np.flatnonzero, hints))).astype(bounds.dtype)
    return np.unique(np.searchsorted(bounds, places, "right") - 1)


def _search(piece: pa.Array, pattern: str, repeats: bool) -> Array:
    if repeats and not matches(pc.unique(piece), pattern).any():
        return np.zeros(len(piece), bool)
    return matches(piece, pattern)
