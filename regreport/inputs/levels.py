"""Turns text into a factor, deciding which spellings name the same level."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..column import Column, alphabetical, logical, tidy
from ..errors import InputError, listed, quoted
from ..findings import Finding, note
from .marks import MISSING_TEXT
from .numbers import cleaned, is_parsed

_TRUTH = ({"true": 1.0, "false": 0.0}, {"wahr": 1.0, "falsch": 0.0}, {"t": 1.0, "f": 0.0})


def read_levels(name: str, cells: pa.Array, spellings: str | None) -> tuple[Column, list[Finding]]:
    encoded = pc.dictionary_encode(cells)
    positions = np.asarray(pc.fill_null(encoded.indices, -1))
    texts = [tidy(text) for text in encoded.dictionary.to_pylist()]
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(positions[positions >= 0]), strict=True):
        counts[text] += int(count)
    marks = [text for text in counts if _is_missing(text)]
    for mark in marks:
        del counts[mark]
    findings = [note("missing_marks", column=name, marks=marks)] if any(marks) else []
    for truth in _TRUTH:
        words = {text.casefold() for text in counts}
        if words == set(truth) or (words and words < set(_TRUTH[0])):
            values = [truth.get(text.casefold(), np.nan) for text in texts]
            return logical(np.array([*values, np.nan])[positions]), findings
    merged = {} if spellings == "keep" else _merges(name, counts, forced=spellings == "merge")
    findings += [
        note("spelling_merged", column=name, rare=rare, into=into, count=counts[rare])
        for rare, into in merged.items()
    ]
    levels = sorted(set(counts) - set(merged), key=alphabetical)
    code = {level: index for index, level in enumerate(levels)}
    codes = [code.get(merged.get(text, text), np.nan) for text in texts]
    return Column("factor", np.array([*codes, np.nan])[positions], tuple(levels)), findings


def _is_missing(text: str) -> bool:
    # Nan is a name and a province.
    return text.casefold() in MISSING_TEXT and text != "Nan"


def _merges(name: str, counts: Counter[str], forced: bool) -> dict[str, str]:
    families = defaultdict(list)
    for text, _ in counts.most_common():
        # A trailing + or - is a grade or a blood group, not a slip.
        families[text.casefold().rstrip(" .,;:!?。") or text].append(text)
    merged = {}
    for key, (dominant, *others) in families.items():
        # Even a rare aa beside Aa is a genotype.
        could_be_genotypes = re.fullmatch(r"(([a-z])\2)+", key) is not None
        for other in others:
            is_rare = counts[other] <= max(counts[dominant] / 10, min(2, counts[dominant] / 3))
            if not forced and (not is_rare or could_be_genotypes):
                raise spelling_refusal(name, [dominant, *others])
            merged[other] = dominant
    return merged


def same_number_twice(cells: pa.Array, values: Array) -> list[str]:
    """Two spellings of one number, other than 1 and 1.0."""
    if is_parsed(cells):
        return []
    codes = pc.dictionary_encode(pc.replace_substring_regex(cleaned(cells), r"[.,]0+$", ""))
    known = np.flatnonzero(np.isfinite(values))
    indices, first = np.unique(np.asarray(codes.indices.take(known)), return_index=True)
    spellings: dict[float, str] = {}
    for text, value in zip(
        codes.dictionary.take(indices).to_pylist(), values[known[first]], strict=True
    ):
        if spellings.setdefault(value, text) != text:
            return [spellings[value], text]
    return []


def spelling_refusal(name: str, spellings: list[str]) -> InputError:
    return InputError(
        f"Column {quoted(name)} has the spellings {listed(spellings)}, which may be one level or "
        "several. Give --spellings merge to join them, or --spellings keep to tell them apart."
    )
