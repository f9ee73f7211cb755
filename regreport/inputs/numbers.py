"""Reads numbers as people write them: grouped, signed, with a currency, a percent or a unit."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array

MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, then the grouping mark
_CURRENCY = (
    r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|KRW|JPY|CAD|AUD|NZD|INR|CNY|SEK|NOK|DKK|PLN|BRL|ZAR) ?"
    r"|(?:kr|Rs|Rp|Fr)\.? ?"
)
_UNIT = (
    r"%|\p{Sc}|°[CF]?|원|円|[kmμ]?g|[kcm]m|m[lL]|kWh|lbs?|min|ms|[kKmMhs]|bn|kr|zł"
    r"| [\pL°][\pL\d/.]{0,11}"
)


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a cell is not a number
    units: tuple[str, ...] = ()  # each one found; "" stands for bare numbers among the others
    unit_of: Array | None = None
    grouped: bool = False
    bookkeeping_signs: bool = False  # (5) or 5- for −5


def _digits(mark: str) -> str:
    decimal, group = (rf"\{sign}" for sign in MARKS[mark])
    grouped = [rf"[1-9]\d{{0,2}}(?:{sign}\d{{3}})+" for sign in (group, " ", "['’]")]
    lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    whole = "|".join([*grouped, lakhs, r"\d+"])
    return rf"(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"


def _pattern(mark: str) -> str:
    return (
        rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>(?:{_CURRENCY})?) ?(?P<inner>[-+(]?)"
        rf"(?P<digits>{_digits(mark)})(?P<close>[-)]?)(?P<unit>(?: ?(?:{_UNIT}))?)(?P<end>[-)]?)$"
    )


def in_one_piece(cells: pa.Array) -> pa.Array:
    """Arrow compiles a pattern afresh for every chunk."""
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def cleaned(cells: pa.Array) -> pa.Array:
    cells = in_one_piece(cells).cast(pa.string())
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        # NFKC alone would read 10² as 102.
        cells = pc.replace_substring_regex(cells, r"^([\d.,]+)([⁰¹²³⁴-⁹])", r"\1^\2")
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–‒‐]", "-")
    return pc.utf8_trim(cells, " \t\r\n\0\x1a\u200b\u200e\u200f\ufeff")


def plain_numbers(cells: pa.Array) -> Array | None:
    """The quick way, for cells that a program wrote."""
    try:
        pc.cast(cells[:100], pa.float64())  # a cast that fails still visits every cell
        return np.asarray(in_one_piece(pc.cast(cells, pa.float64())))
    except pa.ArrowInvalid:
        return None


def is_parsed(cells: pa.Array) -> bool:
    """In a long file, a column of nothing but numbers never exists as text."""
    return cells.type == pa.float64()


def matches(cells: pa.Array, pattern: str) -> Array:
    if is_parsed(cells):
        return np.zeros(len(cells), bool)
    if len(cells) > 100_000 and len(pc.unique(cells[:2000])) < 500:  # each distinct cell once
        distinct = pc.unique(cells)
        hits = distinct.filter(pc.match_substring_regex(distinct, pattern))
        return np.asarray(pc.is_in(cells, hits)) if len(hits) else np.zeros(len(cells), bool)
    return np.asarray(pc.fill_null(pc.match_substring_regex(cells, pattern), False))


def mark_evidence(cells: pa.Array) -> dict[str, int]:
    """How many cells can be read with one decimal mark only."""
    point, comma = (matches(cells, _pattern(mark)) for mark in MARKS)
    point = point & ~matches(cells, r"^(\d+\.|\d\d\.(19|20)\d\d)$")  # a rank, or a month
    return {"point": int((point & ~comma).sum()), "comma": int((comma & ~point).sum())}


def read_numbers(cells: pa.Array, mark: str) -> Numbers:
    decimal, group = MARKS[mark]
    if not pc.any(pc.match_substring(cells, group)).as_py():
        values = plain_numbers(pc.replace_substring(cells, decimal, "."))
        if values is not None:
            return Numbers(values)
    parts = pc.extract_regex(cells, _pattern(mark))

    def joined(*names: str) -> pa.Array:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in names), "")

    digits = bare = joined("digits")
    for sign in (group, " ", "'", "’"):
        bare = pc.replace_substring(bare, sign, "")
    values = np.asarray(pc.cast(pc.replace_substring(bare, decimal, "."), pa.float64()))
    signs = joined("open", "sign", "inner", "close", "end")
    values = np.where(matches(signs, r"^(-|\(\))$"), -values, values)
    values[~matches(signs, r"^([-+]?|\(\))$")] = np.nan
    values[matches(cells, r"(?i)^[-+]?inf(inity)?$")] = np.inf
    units = pc.dictionary_encode(pc.utf8_trim_whitespace(joined("currency", "unit")))
    return Numbers(
        values,
        tuple(units.dictionary.to_pylist()),
        np.asarray(pc.fill_null(units.indices, -1)),
        grouped=bool(pc.any(pc.not_equal(digits, bare)).as_py()),
        bookkeeping_signs=bool(matches(joined("close", "end"), "[-)]").any()),
    )


def looks_grouped(cells: pa.Array, mark: str) -> bool:
    """Whether 1.200 stands beside 950, which makes the mark likelier to part thousands."""
    marked = matches(cells, rf"\{MARKS[mark][0]}")
    thousands = matches(cells, rf"^[1-9]\d?\{MARKS[mark][0]}\d{{3}}$")
    return bool(marked.any() and (marked == thousands).all() and matches(cells, r"^\d{3}$").any())


def both_readings(cells: pa.Array, every: bool = False) -> tuple[Array, ...]:
    """The cells' values under each decimal mark that could apply, or under `every` one."""
    plain = plain_numbers(cells)
    if plain is not None and not matches(cells[:1000], r"\.\d{3}$").any():
        return (plain,)
    cells = cleaned(cells)
    votes = dict.fromkeys(MARKS, 0) if every else mark_evidence(cells[:1000])
    return tuple(read_numbers(cells, m).values for m in MARKS if votes[m] == max(votes.values()))
