"""A column of text as its distinct values, so that each is examined once."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from ...core.column import tidy


@dataclass(frozen=True)
class Distinct:
    texts: pa.Array  # cleaned, in order of first appearance, and null for no value
    of_row: Array
    numbers: Array  # of the rows
    written: pa.Array | None = None  # the texts before cleaning

    @classmethod
    def of(cls, cells: pa.Array, numbers: Array) -> "Distinct":
        encoded = pc.dictionary_encode(whole(cells), null_encoding="encode")
        return cls(
            cleaned(encoded.dictionary), np.asarray(encoded.indices), numbers, encoded.dictionary
        )

    @property
    def counts(self) -> Array:
        return np.bincount(self.of_row, minlength=len(self.texts))

    @property
    def filled(self) -> Array:
        return np.asarray(pc.is_valid(self.texts))

    def sample(self, count: int) -> pa.Array:
        """The first cells that have a value."""
        return self.texts.take(self.of_row[self.filled[self.of_row]][:count])

    def without(self, chosen: Array) -> "Distinct":
        return replace(self, texts=pc.if_else(pa.array(chosen), None, self.texts))


def whole(cells: pa.Array) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def cleaned(cells: pa.Array) -> pa.Array:
    cells = whole(cells)
    if (odd := ~np.asarray(pc.string_is_ascii(cells).fill_null(True))).any():
        # NFKC alone would read 10² as 102.
        texts = pc.replace_substring_regex(cells.filter(odd), r"^([\d.,]+)([⁰¹²³⁴-⁹])", r"\1^\2")
        # Older versions of Arrow leave Korean syllables in pieces.
        texts = pa.array([unicodedata.normalize("NFKC", text) for text in texts.to_pylist()])
        cells = pc.replace_with_mask(cells, odd, pc.replace_substring_regex(texts, "[−–‒‐]", "-"))
    if pc.any(pc.starts_with(cells, '="')).as_py():  # ="007" stops Excel from changing it
        cells = pc.replace_substring_regex(cells, '^="(.*)"$', r"\1")
    return pc.utf8_trim(cells, " \t\r\n\u200b\u200e\u200f\ufeff")


def is_among(texts: pa.Array, marks: Collection[str]) -> Array:
    known = pa.array([tidy(mark) for mark in marks], pa.string())
    return np.asarray(pc.is_in(pc.ascii_lower(texts), pc.ascii_lower(known)))


def worded(cells: pa.Array, pattern: str) -> Array:
    """As `matches`, for a pattern that no bare number fits. A cast is five times as fast."""
    with suppress(pa.ArrowInvalid):
        for part in (cells[:100], cells[-100:], cells):  # a cast that fails often is slow
            part.cast(pa.float64())
        return np.zeros(len(cells), bool)
    return matches(cells, pattern)


def matches(cells: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))
