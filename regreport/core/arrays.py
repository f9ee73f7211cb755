"""The array type, and small numerical helpers that several layers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over (0, 1) without a seed


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Division in which 0/0 is quietly NaN: the mark of a value that cannot be computed."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(top, bottom))


def row_squares(matrix: Array) -> Array:
    return np.einsum("ij,ij->i", matrix, matrix)


def evenly_spread(count: int, most: int) -> Array:
    """At most `most` positions out of `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def standardised(values: Array, counts: Array | float = 1.0) -> Array:
    weights = counts if np.ndim(counts) else None
    centred = values - np.average(values, weights=weights)
    spread = np.sqrt(np.average(centred**2, weights=weights))
    return centred / spread if spread > 1e-12 * np.abs(values).max() else np.zeros_like(centred)


def is_constant_within(values: Array, codes: Array) -> bool:
    of_level = np.zeros(codes.max() + 1)
    of_level[codes] = values
    return bool((of_level[codes] == values).all())


def orthonormal_span(columns: Array, tolerance: float = 1e-8) -> Array:
    """An orthonormal basis of what columns of at most unit length span, rounding noise aside."""
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, sizes > tolerance]


def span_of_rows(q: Array, rows: Array) -> Array:
    """An orthonormal basis for some rows of one. Normal equations do, as its columns are even."""
    squares, axes = np.linalg.eigh((part := q[rows]).T @ part)
    return part @ (axes[:, squares > 1e-10] / np.sqrt(squares[squares > 1e-10]))


def unit_columns(columns: Array) -> Array:
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > 0, lengths, 1)


def largest_known(values: Any) -> int:
    """The position of the largest value that is not NaN, or 0 if there is none."""
    return int(np.where(np.isnan(values), -np.inf, values).argmax())
