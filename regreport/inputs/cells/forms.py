"""A column as its few different forms, so that each is examined once and not a million times.

A form is a cell's text. In a long column of many values it hides the digits: $1,111.10 then stands
for $2,345.60 too.
"""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...column import tidy
from .pieces import (
    as_numpy,
    bytes_of,
    each_piece,
    from_bytes,
    has_sign,
    in_one_piece,
    spread_sample,
)

PROBED_CELLS = 5000


@dataclass(frozen=True)
class Forms:
    texts: pa.Array  # cleaned, and null for no value
    of_row: Array
    cells: pa.Array
    masks: pa.Array | None = None  # the forms before cleaning, if they hide digits

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.of_row, minlength=len(self.texts))

    @property
    def filled(self) -> Array:
        return np.asarray(pc.is_valid(self.texts))

    def by_row(self, by_form: Array) -> Array:
        return as_numpy(pa.array(by_form).take(self.of_row))

    def first_row(self, chosen: Array) -> int:
        return int(self.by_row(chosen).argmax())

    def text(self, row: int) -> str:
        return cleaned(self.cells[row : row + 1])[0].as_py()

    def sample(self, count: int) -> pa.Array:
        """The first cells that have a value, digits and all."""
        rows = np.flatnonzero(self.filled.take(self.of_row[: 2 * count]))[:count]
        if len(rows) < count:
            rows = np.flatnonzero(self.by_row(self.filled))[:count]
        return cleaned(self.cells[: rows.max(initial=0) + 1].take(rows))

    def without(self, chosen: Array) -> "Forms":
        return replace(self, texts=pc.if_else(pa.array(chosen), None, self.texts))

    def with_digits(self) -> "Forms":
        if self.masks is None:
            return self
        exact = distinct(self.cells)
        emptied = np.zeros(len(exact.texts), bool)
        emptied[exact.of_row[~self.by_row(self.filled)]] = True
        return exact.without(emptied)


def cleaned(cells: pa.Array) -> pa.Array:
    cells = in_one_piece(cells).cast(pa.string())
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        # NFKC alone would read 10² as 102.
        cells = pc.replace_substring_regex(cells, r"^([\d.,]+)([⁰¹²³⁴-⁹])", r"\1^\2")
        # Older versions of Arrow leave Korean syllables in pieces.
        texts = [text and unicodedata.normalize("NFKC", text) for text in cells.to_pylist()]
        cells = pc.replace_substring_regex(pa.array(texts, pa.string()), "[−–‒‐]", "-")
    if has_sign(cells, "="):  # ="007" is how exports stop Excel from changing it
        cells = pc.replace_substring_regex(cells, '^="(.*)"$', r"\1")
    return pc.utf8_trim(cells, " \t\r\n\0\x1a\u200b\u200e\u200f\ufeff")


def is_among(texts: pa.Array, marks: Collection[str]) -> Array:
    known = pa.array([tidy(mark) for mark in marks], pa.string())
    return np.asarray(pc.is_in(pc.ascii_lower(texts), pc.ascii_lower(known)))


def matches(cells: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.fill_null(pc.match_substring_regex(in_one_piece(cells), pattern), False))


def distinct(cells: pa.Array) -> Forms:
    texts, of_row = _unified(each_piece(pc.dictionary_encode, cells))
    return Forms(cleaned(texts), of_row, cells)


def forms_of(cells: pa.Array) -> Forms:
    if len(cells) <= PROBED_CELLS or _repeats_itself(cells):
        return distinct(cells)
    masks, of_row = _unified(each_piece(lambda piece: pc.dictionary_encode(_masked(piece)), cells))
    return Forms(cleaned(masks), of_row, cells, masks)


def _repeats_itself(cells: pa.Array) -> bool:
    probe = spread_sample(cells, PROBED_CELLS)
    return len(pc.unique(probe)) < 0.7 * (len(probe) - probe.null_count)


def _masked(piece: pa.Array) -> pa.Array:
    """A zero stays, since 0,123 cannot be a grouped number."""
    text, bounds = bytes_of(piece)
    above_one = text - ord("1")
    return from_bytes(text - above_one * (above_one < 9), bounds, pc.is_valid(piece))


def _unified(parts: list[pa.DictionaryArray]) -> tuple[pa.Array, Array]:
    whole = pa.chunked_array(parts).combine_chunks()
    of_row = whole.indices.fill_null(len(whole.dictionary)) if whole.null_count else whole.indices
    return pa.concat_arrays([whole.dictionary, pa.nulls(1, pa.string())]), np.asarray(of_row)
