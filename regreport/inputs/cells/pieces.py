"""Works through a long column of text piece by piece: in threads, and on its bytes."""

from collections.abc import Callable
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...work import core_count, in_threads, slices

Result = TypeVar("Result")
PIECE_ROWS = 125_000


def in_one_piece(cells: pa.Array) -> pa.Array:
    """Arrow compiles a pattern afresh for every chunk."""
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def pieces(cells: pa.Array) -> list[pa.Array]:
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    found = [chunk[rows] for chunk in chunks for rows in slices(len(chunk), PIECE_ROWS)]
    return found or [pa.array([], cells.type)]


def spread_sample(cells: pa.Array, count: int) -> pa.Array:
    """Five runs of cells from first to last. Single rows would cost a copy of the whole column."""
    starts = np.linspace(0, len(cells) - count // 5, 5, dtype=int)
    return pa.concat_arrays([in_one_piece(cells[start : start + count // 5]) for start in starts])


def each_piece(function: Callable[[pa.Array], Result], cells: pa.Array) -> list[Result]:
    every = pieces(cells)
    shares = [every[part] for part in slices(len(every), -(-len(every) // core_count()))]
    return list(chain(*in_threads("", lambda share: list(map(function, share)), shares)))


def by_piece(function: Callable[[pa.Array], Array], cells: pa.Array) -> Array:
    return joined(each_piece(function, cells))


def joined(parts: list[Array]) -> Array:
    return as_numpy(pa.concat_arrays(list(map(pa.array, parts))))


def as_numpy(values: pa.Array) -> Array:
    """Arrow reuses its memory, where NumPy would ask the system for new pages."""
    if values.type == pa.float64() and len(values) and not values.null_count:  # writable
        return np.frombuffer(values.buffers()[1], float, len(values), 8 * values.offset)
    return np.asarray(values)


def converted(function: Callable[[pa.Array], Result], cells: pa.Array) -> list[Result] | None:
    """None if Arrow refuses any cell."""
    try:
        if len(cells) > 50:  # a cast that fails still visits every cell, and slowly
            function(spread_sample(cells, 50))
        return each_piece(function, cells)
    except pa.ArrowInvalid:
        return None


def bytes_of(piece: pa.Array) -> tuple[Array, Array]:
    """The cells' bytes end to end, and the bounds of each cell among them."""
    _, offsets, data = piece.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(piece) + 1, 4 * piece.offset)
    text = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return text, bounds - bounds[0] if bounds[0] else bounds


def has_sign(cells: pa.Array, sign: str) -> bool:
    return any((bytes_of(piece)[0] == ord(sign)).any() for piece in pieces(cells))


def non_digits(text: Array) -> Array:
    return text - ord("0") > 9  # the bytes below 0 wrap around


def from_bytes(text: Array | bytes, bounds: Array, valid: pa.Array | Array) -> pa.Array:
    flags = pa.array(valid).buffers()[1]
    count = len(bounds) - 1
    return pa.StringArray.from_buffers(count, pa.py_buffer(bounds), pa.py_buffer(text), flags)


def last_bytes(piece: pa.Array) -> Array:
    """0 for an empty or missing cell."""
    text, bounds = bytes_of(piece)
    if not len(text):
        return np.zeros(len(piece), np.uint8)
    found = text.take(bounds[1:] - 1) * (bounds[1:] > bounds[:-1])
    return found * np.asarray(pc.is_valid(piece)) if piece.null_count else found


def without_rows(cells: pa.Array, rows: Array) -> pa.ChunkedArray:
    """Copies only the pieces that lose a row."""
    kept, start = [], 0
    for piece in pieces(cells):
        lost = rows[(rows >= start) & (rows < start + len(piece))] - start
        start += len(piece)
        if len(lost):
            keep = np.ones(len(piece), bool)
            keep[lost] = False
            piece = piece.filter(keep)
        kept.append(piece)
    return pa.chunked_array(kept, cells.type)
