"""Reads numbers as people write them: grouped, signed, with a currency, a percent or a unit."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array

MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, then the grouping mark
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|KRW|JPY|CAD|AUD|INR|CNY) ?"
_UNIT = (
    r"%|\p{Sc}|°[CF]?|원|円|[kmμ]?g|[kcm]m|m[lL]|kWh|lbs?|min|ms"
    r"| [\pL°][\pL\d/.]{0,11}"
)


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a cell is not a number
    units: tuple[str, ...] = ()  # each one found; "" stands for bare numbers among the others
    unit_of: Array | None = None
    grouped: bool = False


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


def cleaned(cells: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–‒‐]", "-")
    return pc.utf8_trim(cells, " \t\r\n\u200b\ufeff")


def plain_numbers(cells: pa.Array) -> Array | None:
    """The quick way, for cells that a program wrote."""
    try:
        # A cast that fails still visits every cell, so try a few first.
        pc.cast(cells[:100], pa.float64())
        return np.asarray(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None


def matches(cells: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.fill_null(pc.match_substring_regex(cells, pattern), False))


def mark_evidence(cells: pa.Array) -> dict[str, int]:
    """How many cells can be read with one decimal mark only."""
    point, comma = (matches(cells, _pattern(mark)) for mark in MARKS)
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
    units = units.combine_chunks() if isinstance(units, pa.ChunkedArray) else units
    return Numbers(
        values,
        tuple(units.dictionary.to_pylist()),
        np.asarray(pc.fill_null(units.indices, -1)),
        grouped=bool(pc.any(pc.not_equal(digits, bare)).as_py()),
    )


def both_readings(cells: pa.Array) -> tuple[Array, ...]:
    cells = cleaned(cells)
    marks = MARKS if pc.any(pc.match_substring_regex(cells[:1000], "[.,]")).as_py() else ["point"]
    if len(cells) > 1000 and (plain := plain_numbers(cells)) is not None:
        return (plain,)
    return tuple(read_numbers(cells, mark).values for mark in marks)
