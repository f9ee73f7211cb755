"""A typed column: what a file's cells, and every expression over them, come to."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import Array

Kind = Literal["number", "date", "logical", "factor", "basis"]
SECONDS_PER_DAY = 86_400
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\xad\u200b\u200e\u200f\ufeff"))


@dataclass(frozen=True)
class Column:
    """Values are floats with NaN for missing, and rows run along the last axis.

    A date counts days from 1970, a factor indexes its levels, and a basis (a polynomial or a
    spline) has one leading row per level.
    """

    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()  # what each level stands for, if it came from a number
    no_values: tuple[str, ...] = ()  # levels such as Refused, whose number is no quantity

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("factor", "logical")

    @property
    def missing(self) -> Array:
        gaps = np.isnan(self.values)
        return np.asarray(gaps.any(axis=0)) if self.kind == "basis" else gaps

    @property
    def codes(self) -> Array:
        return self.values.astype(np.intp)

    def take(self, rows: Array | slice) -> "Column":
        return replace(self, values=self.values[..., rows])

    def with_values(self, values: Array) -> "Column":
        return replace(self, values=values)

    def show(self, value: float) -> str:
        if np.isnan(value):
            return ""
        if self.is_categorical:
            return self.levels[int(value)]
        return date_text(value) if self.kind == "date" else number_text(value)

    def as_factor(self) -> "Column":
        if self.is_categorical:
            return replace(self, kind="factor")
        distinct = np.unique(self.values[~self.missing])
        codes = np.where(self.missing, np.nan, np.searchsorted(distinct, self.values))
        return Column("factor", codes, tuple(map(self.show, distinct)), tuple(distinct))

    def with_levels(self, levels: tuple[str, ...]) -> "Column":
        """The same cells coded by another list of levels; cells outside it become missing."""
        position = {level: index for index, level in enumerate(levels)}
        recoded = np.array([position.get(level, np.nan) for level in self.levels] + [np.nan])
        codes = np.where(self.missing, len(self.levels), self.values).astype(np.intp)
        number = dict(zip(self.levels, self.numbers, strict=False))
        numbers = tuple(number.get(level, np.nan) for level in levels) if number else ()
        return replace(self, values=recoded[codes], levels=levels, numbers=numbers)

    def present_levels(self) -> tuple[str, ...]:
        seen = np.bincount(self.values[~self.missing].astype(np.intp), minlength=len(self.levels))
        return tuple(level for level, count in zip(self.levels, seen, strict=True) if count)


def logical(values: Array) -> Column:
    return Column("logical", np.asarray(values, float), ("FALSE", "TRUE"), (0.0, 1.0))


def number_text(value: float) -> str:
    return f"{value + 0.0:.15g}"


def looks_like_year(value: float) -> bool:
    """Whether a reader would take the number for a calendar year."""
    return 1800 <= value <= 2100


def date_text(days: float) -> str:
    moment = np.datetime64(round(days * SECONDS_PER_DAY), "s")
    return str(moment).replace("T00:00:00", "").replace("T", " ")


def tidy(text: str) -> str:
    """Text as it is compared: NFKC, with runs of white space as one space."""
    visible = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(visible.split())


def alphabetical(levels: Sequence[str]) -> Array:
    """Positions in R's order: punctuation, digits, letters; accents and then case break ties."""
    decomposed = [unicodedata.normalize("NFD", level).casefold() for level in levels]
    ranks = {ord(letter): _rank(letter) for letter in set("".join(decomposed))}
    keys = {
        "letters": [level.translate(ranks) for level in decomposed],
        "accents": decomposed,
        "case": list(map(str.swapcase, levels)),
    }
    table = pa.table({name: pa.array(key, pa.string()) for name, key in keys.items()})
    return np.asarray(pc.sort_indices(table, [(name, "ascending") for name in keys]))


def _rank(letter: str) -> str | None:
    if unicodedata.combining(letter):
        return None
    if letter in _PUNCTUATION:
        return chr(_PUNCTUATION.index(letter))
    return letter if letter.isalnum() else chr(len(_PUNCTUATION)) + letter
