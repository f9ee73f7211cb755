"""Reads numbers as people write them: grouped, signed, with a currency, a percent or a unit."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from .distinct import Distinct, cleaned, matches, whole, worded

FEW_VALUES = 12
_USUAL_GAPS = pa.array(["#N/A", "N/A", "n/a", "NULL", "null", ".", "-", "?", "#DIV/0!", "\\N"])
MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, then the grouping mark
MAGNITUDES = {"k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "B": 1e9, "bn": 1e9}
LIMIT = r"^(?:[<>]=?|[≤≥~≈]) ?"  # before a number that is only a bound
MONEY_SIGN = "[$€£¥₩₹]"
_CURRENCY = (
    r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|KRW|JPY|CAD|AUD|NZD|INR|CNY|SEK|NOK|DKK|PLN|BRL|ZAR) ?"
    r"|(?:kr|Rs|Rp|Fr)\.? ?"
)
_LETTER = r"A-Za-zÀ-ÖØ-öø-\x{1fff}\x{3040}-\x{d7ff}"  # \pL takes 25 times as long to compile
_UNIT = (
    r"%|\p{Sc}|°[CF]?|원|円|[kmμ]?g|[kcm]m|m[lL]|kWh|lbs?|min|ms|[kKmMBhs]|bn|kr|zł"
    rf"| [{_LETTER}°][{_LETTER}\d/.]{{0,11}}"
)


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a cell is not a number
    units: tuple[str, ...]  # each one found; "" stands for bare numbers among the others
    unit_of: Array
    grouped: bool
    has_brackets: bool  # (5) or 5- for −5

    def multiplied_out(self) -> "Numbers | None":
        """Where K, M and B are mixed. Alone beside plain numbers, m or B may be another unit."""
        parts = [split_magnitude(unit) for unit in self.units]
        sizes = [size for _, size in parts]
        is_telling = len({*sizes} - {1}) > 1 or any(u.endswith(tuple("kKM")) for u in self.units)
        is_whole = [(self.values[self.unit_of == at] % 1 == 0).all() for at in range(len(sizes))]
        is_unit = {"m", "B"} & {*compress(map(str.strip, self.units), is_whole)}  # metres, bytes
        if len({*sizes}) < 2 or not is_telling or is_unit:
            return None
        units, places = np.unique([stem for stem, _ in parts], return_inverse=True)
        values = self.values * np.take(sizes, self.unit_of)
        unit_of = np.append(places, -1)[self.unit_of]
        return replace(self, values=values, units=tuple(units.tolist()), unit_of=unit_of)

    def has_odd_unit(self, rows: Array) -> Array:
        """Other than the commonest. A currency sign may be left off; a % or a kg may not."""
        is_number = self.unit_of >= 0
        counts = np.bincount(self.unit_of[is_number], rows[is_number], len(self.units))
        ranked = np.argsort(-counts, kind="stable")
        pair = {self.units[index] for index in ranked[:2]}
        is_money = "" in pair and any(re.search(MONEY_SIGN, unit) for unit in pair)
        return is_number & ~np.isin(self.unit_of, ranked[: 2 if is_money else 1])


def split_magnitude(unit: str) -> tuple[str, float]:
    """$M is a million times $."""
    found = re.fullmatch(rf"(\W*?) ?({'|'.join(MAGNITUDES)})", unit)
    return (found[1], MAGNITUDES[found[2]]) if found else (unit, 1.0)


def _digits(mark: str) -> str:
    decimal, group = (rf"\{sign}" for sign in MARKS[mark])
    grouped = [rf"[1-9]\d{{0,2}}(?:{sign}\d{{3}})+" for sign in (group, " ", "['’]")]
    lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    whole = "|".join([*grouped, lakhs, r"\d+"])
    return rf"(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][-+]?\d+)?"


def _pattern(mark: str) -> str:
    return (
        rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>(?:{_CURRENCY})?) *(?P<inner>[-+(]?)"
        rf"(?P<digits>{_digits(mark)})(?P<close>[-)]?)(?P<unit>(?: ?(?:{_UNIT}))?)(?P<end>[-)]?)$"
    )


def could_be_numbers(cells: pa.Array) -> Array:
    return matches(cells, _pattern("point")) | matches(cells, _pattern("comma"))


def mark_evidence(cells: pa.Array) -> dict[str, int]:
    """How many cells can be read with one decimal mark only."""
    point, comma = (matches(cells, _pattern(mark)) for mark in MARKS)
    point = point & ~matches(cells, r"^(\d+\.|\d\d\.(19|20)\d\d)$")  # a rank, or a month
    return {"point": int((point & ~comma).sum()), "comma": int((comma & ~point).sum())}


def bare_numbers(cells: pa.Array, mark: str) -> tuple[Array | None, list[str]]:
    """The values if every cell is digits with this decimal mark or a usual gap, and those gaps."""

    def cast(part: pa.Array) -> Array:
        if mark == "comma":
            if pc.any(pc.match_substring(part, ".")).as_py():
                raise pa.ArrowInvalid("A point would pass for the decimal mark.")
            part = pc.replace_substring(part, ",", ".")
        return np.array(part.cast(pa.float64()))

    with suppress(pa.ArrowInvalid):
        start = cells[:100]
        cast(
            start.filter(pc.invert(pc.is_in(start, _USUAL_GAPS)))
        )  # a cast that fails often is slow
        with suppress(pa.ArrowInvalid):
            return cast(cells), []
        is_gap = pc.is_in(cells, _USUAL_GAPS)
        if not np.isnan(values := cast(pc.if_else(is_gap, None, cells))).all():
            return values, pc.unique(cells.filter(is_gap)).to_pylist()
    return None, []


def read_numbers(cells: pa.Array, mark: str) -> Numbers:
    decimal, group = MARKS[mark]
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
        has_brackets=bool(matches(joined("close", "end"), "[-)]").any()),
    )


def with_accounting_zeros(cells: pa.Array) -> pa.Array | None:
    """The accounting format shows 0 as a dash, beside the currency sign or before three spaces."""
    start = whole(cells[:100])
    if not len(written := start.filter(worded(start, r"\d"))):
        return None
    is_money = matches(written, r"\p{Sc}").any()
    patterns = [f"^ *({MONEY_SIGN} *-|- +{MONEY_SIGN}) *$"] if is_money else []
    # It puts one space on each side of a number, where an aligned table evens out the widths.
    is_spaced = len(written) and matches(written, r"^ [-(]?\d.*(\d |\))$").all()
    if is_spaced and not matches(written, "^.{5}$").all():
        patterns.append("^ -   $")
    if not patterns or not could_be_numbers(cleaned(written)).any():
        return None
    if not (is_zero := matches(cells, "|".join(patterns))).any():
        return None
    zeros = pc.replace_substring_regex(whole(cells).filter(is_zero), " *- *", "0")
    return pc.replace_with_mask(whole(cells), is_zero, zeros)


def looks_grouped(cells: pa.Array, mark: str) -> bool:
    """Whether 1.200 stands beside 950, which makes the mark likelier to part thousands."""
    marked = matches(cells, rf"\{MARKS[mark][0]}")
    thousands = matches(cells, rf"^[1-9]\d?\{MARKS[mark][0]}\d{{3}}$")
    return bool(marked.any() and (marked == thousands).all() and matches(cells, r"^\d{3}$").any())


def are_mostly_numbers(cells: pa.Array) -> bool:
    """Mixed currencies are still numbers, to be refused; 1 week, 6 months, never are levels."""
    if could_be_numbers(cells).any():  # beside plain numbers, <1 is a number's bound and no level
        cells = pc.replace_substring_regex(cells, LIMIT + r"([\d.,]+)$", r"\1")
    for mark in MARKS if matches(cells, r"\d").any() else ():
        read = read_numbers(cells, mark)
        is_number = ~np.isnan(read.values)
        values = len(np.unique(read.values[is_number]))
        all_worded = bool(read.units) and all(unit[:1].isalpha() for unit in read.units)
        is_mixed = read.has_odd_unit(np.ones(len(cells))).any() or not is_number.all()
        if all_worded and is_mixed and values <= min(FEW_VALUES, is_number.sum() / 2):
            continue
        # Most cells of a measurement can be one word, such as ND for not detected.
        if is_number.mean() >= 0.5 or values > max(5, 3 * len(pc.unique(cells.filter(~is_number)))):
            return True
    return False


def rough_numbers(cells: pa.Array) -> Array | None:
    """For adding up: by the likelier decimal mark, with NaN for any other cell. None for text."""
    if not are_mostly_numbers(start := cleaned(cells[:200]).drop_null()):
        return None
    votes = mark_evidence(start)
    mark = max(votes, key=votes.__getitem__)
    if (values := bare_numbers(cells, mark)[0]) is None:
        distinct = Distinct.of(cells, np.zeros(0))
        values = read_numbers(distinct.texts, mark).values[distinct.of_row]
    return np.where(np.abs(values) < 1e17, values, np.nan)  # larger ones are identifiers
