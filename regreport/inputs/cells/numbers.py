"""Reads numbers as people write them: grouped, signed, with a currency, a percent or a unit."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .forms import Forms, cleaned, forms_of, matches
from .pieces import by_piece, bytes_of, from_bytes, has_sign, in_one_piece, non_digits
from .plain import plain_numbers
from .words import rows_with_words

EXACT_DIGITS = 15
MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, then the grouping mark
MONEY_SIGN = "[$€£¥₩₹]"
_CURRENCY = (
    r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|KRW|JPY|CAD|AUD|NZD|INR|CNY|SEK|NOK|DKK|PLN|BRL|ZAR) ?"
    r"|(?:kr|Rs|Rp|Fr)\.? ?"
)
_LETTER = r"A-Za-zÀ-ÖØ-öø-\x{1fff}\x{3040}-\x{d7ff}"  # \pL takes 25 times as long to compile
_UNIT = (
    r"%|\p{Sc}|°[CF]?|원|円|[kmμ]?g|[kcm]m|m[lL]|kWh|lbs?|min|ms|[kKmMhs]|bn|kr|zł"
    rf"| [{_LETTER}°][{_LETTER}\d/.]{{0,11}}"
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


def read_numbers(cells: pa.Array, mark: str) -> Numbers:
    decimal, group = MARKS[mark]
    if (plain := plain_numbers(cells, mark)) is not None:
        return Numbers(plain.values)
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


def with_accounting_zeros(cells: pa.Array) -> pa.Array | None:
    """The accounting format shows 0 as a dash, beside the currency sign or before three spaces."""
    start = in_one_piece(cells[:100])
    written = start.filter(matches(start, r"\d"))
    is_money = matches(written, r"\p{Sc}").any()
    patterns = [f"^ *({MONEY_SIGN} *-|- +{MONEY_SIGN}) *$"] if is_money else []
    # It puts one space on each side of a number, where an aligned table evens out the widths.
    is_spaced = len(written) and matches(written, r"^ [-(]?\d.*(\d |\))$").all()
    if is_spaced and not matches(written, "^.{5}$").all():
        patterns.append("^ -   $")
    if not patterns or not could_be_numbers(cleaned(written)).any():
        return None
    rows = rows_with_words(cells, "|".join(patterns), "-")
    if not len(rows):
        return None
    cells = in_one_piece(cells)
    zeros = pc.replace_substring_regex(cells.take(rows), " *- *", "0")
    is_zero = np.isin(np.arange(len(cells)), rows)
    return pc.replace_with_mask(cells, is_zero, zeros)


def looks_grouped(cells: pa.Array, mark: str) -> bool:
    """Whether 1.200 stands beside 950, which makes the mark likelier to part thousands."""
    marked = matches(cells, rf"\{MARKS[mark][0]}")
    thousands = matches(cells, rf"^[1-9]\d?\{MARKS[mark][0]}\d{{3}}$")
    return bool(marked.any() and (marked == thousands).all() and matches(cells, r"^\d{3}$").any())


def values_by_row(forms: Forms, by_form: Array, mark: str) -> Array:
    """A form that hides the digits still gives the sign and the place of the decimal mark."""
    if forms.masks is None:
        return forms.by_row(by_form)
    mask_digits = _bare_digits(forms.masks)
    is_number = ~np.isnan(by_form)
    with np.errstate(all="ignore"):
        places = np.nan_to_num(np.log10(_whole_numbers(forms.masks) / np.abs(by_form))).round()
        divisors = np.where(is_number, np.copysign(10.0**places, by_form), np.nan)
        values = by_piece(_whole_numbers, forms.cells) / forms.by_row(divisors)
    lengths = np.asarray(pc.binary_length(mask_digits))
    # An exponent, a digit in the unit, or more digits than a float holds exactly.
    is_odd = matches(forms.texts, r"\d.*[^\d.,'’ ].*\d") | (lengths > EXACT_DIGITS) | (lengths == 0)
    is_odd |= np.asarray(pc.not_equal(mask_digits, _bare_digits(forms.texts)))
    if (is_odd & is_number).any():
        rows = np.flatnonzero(forms.by_row(is_odd & is_number))
        values[rows] = read_numbers(cleaned(forms.cells.take(rows)), mark).values
    return values


def _bare_digits(piece: pa.Array) -> pa.Array:
    text, bounds = bytes_of(piece)
    others = non_digits(text)
    removed = np.zeros(len(text) + 1, np.int32)
    np.cumsum(others, out=removed[1:])
    return from_bytes(text[~others], bounds - removed.take(bounds), np.ones(len(piece), bool))


def _whole_numbers(piece: pa.Array) -> Array:
    digits, bounds = bytes_of(_bare_digits(piece))
    return np.asarray(from_bytes(digits, bounds, np.diff(bounds) > 0).cast(pa.float64()))


def both_readings(cells: pa.Array) -> tuple[Array, ...]:
    """The cells' values under each decimal mark that could apply."""
    start = cleaned(cells[:1000])
    for mark, (sign, _) in MARKS.items():
        is_certain = matches(start, rf"\{sign}(\d\d?|\d{{4,}})$").any()
        if (is_certain or not has_sign(cells, sign)) and (plain := plain_numbers(cells, mark)):
            return (plain.values,)
    votes = mark_evidence(start)
    return tuple(_values(cells, mark) for mark in MARKS if votes[mark] == max(votes.values()))


def _values(cells: pa.Array, mark: str) -> Array:
    if plain := plain_numbers(cells, mark):
        return plain.values
    forms = forms_of(cells)
    return values_by_row(forms, read_numbers(forms.texts, mark).values, mark)
