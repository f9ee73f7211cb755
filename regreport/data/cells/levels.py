"""Turns text into a factor, deciding which spellings name the same level."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from ...core.column import Column, alphabetical, logical, tidy
from ...core.errors import InputError, listed, quoted
from ...core.findings import SpellingMerged
from ..table import Reading
from .distinct import Distinct, is_among, matches
from .missing_marks import MISSING_TEXT

_TRUTH = ({"true": 1.0, "false": 0.0}, {"wahr": 1.0, "falsch": 0.0}, {"t": 1.0, "f": 0.0})


def read_levels(name: str, values: Distinct, spellings: str | None, reading: Reading) -> Column:
    texts = _tidied(values.texts)
    written = texts if values.written is None else values.written
    is_changed = pc.not_equal(texts, written).fill_null(False)
    before, after = (some.filter(is_changed).to_pylist() for some in (written, texts))
    reading.respelled = dict(zip(before, after, strict=True))
    # NaN is missing, but Nan is a first name and a Thai province.
    marked = is_among(texts, MISSING_TEXT) & np.asarray(pc.not_equal(texts, "Nan").fill_null(False))
    reading.marks += texts.filter(marked).to_pylist()
    encoded = pc.dictionary_encode(pc.if_else(marked, None, texts))
    words = encoded.dictionary.to_pylist()
    word_of = np.asarray(encoded.indices.fill_null(len(words)))
    if (truths := _truths(words)) is not None:
        return logical(np.append(truths, np.nan)[word_of][values.of_row])
    into = np.arange(len(words))
    if spellings != "keep" and (families := _families(words)):
        counts = np.bincount(word_of, values.counts).astype(int).tolist()
        for rare, dominant in _merges(name, families, words, counts, spellings == "merge"):
            into[rare] = dominant
            reading.merged[words[rare]] = words[dominant]
            reading.findings.append(
                SpellingMerged(name, words[rare], words[dominant], counts[rare])
            )
    order = alphabetical(words)
    order = order[into[order] == order]
    codes = np.full(len(words), np.nan)
    codes[order] = np.arange(len(order))
    by_row = np.append(codes[into], np.nan)[word_of][values.of_row]
    return Column("factor", by_row, tuple(np.array(words, object)[order]))


def _tidied(texts: pa.Array) -> pa.Array:
    untidy = matches(texts, "[^ -~]|  ")
    tidied = pa.array(map(tidy, texts.filter(untidy).to_pylist()), pa.string())
    return pc.replace_with_mask(texts, untidy, tidied)


def _truths(words: list[str]) -> list[float] | None:
    spelled = {word.casefold() for word in words[:100]}
    for truth in _TRUTH:
        if spelled == set(truth) or (spelled and spelled < set(_TRUTH[0])):
            return [truth[word.casefold()] for word in words]
    return None


def _family(word: str) -> str:
    # A trailing + or - is a grade or a blood group, not a slip.
    return word.casefold().rstrip(" .,;:!?。") or word


def _families(words: list[str]) -> list[list[int]]:
    """The positions of words that differ only in case or trailing punctuation."""
    keys = pa.array(list(map(_family, words)), pa.string())
    family_of = np.asarray(pc.dictionary_encode(keys).indices)
    families = defaultdict(list)
    for index in np.flatnonzero(np.bincount(family_of)[family_of] > 1).tolist():
        families[family_of[index]].append(index)
    return list(families.values())


def _merges(
    name: str, families: list[list[int]], words: list[str], counts: list[int], forced: bool
) -> Iterator[tuple[int, int]]:
    for family in families:
        dominant, *others = sorted(family, key=lambda index: -counts[index])
        # Even a rare aa beside Aa is a genotype.
        could_be_genotypes = re.fullmatch(r"(([a-z])\2)+", _family(words[dominant])) is not None
        for other in others:
            is_rare = counts[other] <= max(counts[dominant] / 10, min(2, counts[dominant] / 3))
            if not forced and (not is_rare or could_be_genotypes):
                raise spelling_refusal(name, [words[index] for index in (dominant, *others)])
            yield other, dominant


def same_number_twice(cells: Distinct, values: Array) -> list[str]:
    """Two spellings of one number, other than 1 and 1.0."""
    numbers = np.full(len(cells.texts), np.nan)
    numbers[cells.of_row] = values
    known = np.isfinite(numbers)
    if len(np.unique(numbers[known])) == known.sum():
        return []
    texts = pc.replace_substring_regex(cells.texts.filter(known), r"[.,]0+$", "").to_pylist()
    spellings: dict[float, str] = {}
    for text, number in zip(texts, numbers[known], strict=True):
        if spellings.setdefault(number, text) != text:
            return [spellings[number], text]
    return []


def spelling_refusal(name: str, spellings: list[str]) -> InputError:
    return InputError(
        f"Column {quoted(name)} has the spellings {listed(spellings)}, which may be one level or "
        "several. Give --spellings merge to join them, or --spellings keep to tell them apart.",
        [{"spellings": "merge"}, {"spellings": "keep"}],
    )
