"""How numbers are printed. Digits follow the size of the uncertainty."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from markupsafe import Markup

NOTHING = "–"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Printed(str):
    """Rounded text that keeps its number, for a spreadsheet."""

    values: tuple[float, ...] = ()

    def __add__(self, suffix: str) -> str:
        return (
            _printed(str(self) + suffix, *self.values)
            if type(suffix) is str
            else str(self) + suffix
        )


class _Worded(Markup):
    values: tuple[float, ...] = ()


def _printed(text: str, *values: float) -> str:
    printed = Printed(text)
    printed.values = values
    return printed


def carrying(text: Markup, *numbers: str) -> Markup:
    """Words that keep the values of the numbers within them."""
    worded = _Worded(text)
    worded.values = tuple(value for number in numbers for value in values_of(number))
    return worded


def values_of(text: str) -> tuple[float, ...]:
    return text.values if isinstance(text, Printed | _Worded) else ()


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _scientific(value: float, figures: int) -> str:
    mantissa, _, exponent = f"{value:.{max(figures - 1, 0)}e}".partition("e")
    return f"{mantissa}\u00a0×\u00a010{str(int(exponent)).translate(_RAISED)}".replace("-", "−")


def to_place(value: float, decimals: int) -> str:
    """A value that is not zero never prints as zero: it may decide the conclusion."""
    if not math.isfinite(value):
        return NOTHING
    if value == 0:
        return _printed("0", 0)
    if round(value, decimals) == 0:
        decimals = -_magnitude(value)
    if abs(value) >= 1e12 or (decimals > 6 and abs(value) < 1e-4):
        return _printed(_scientific(value, min(decimals + _magnitude(value) + 1, 10)), value)
    return _printed(f"{round(value, decimals):,.{max(decimals, 0)}f}".replace("-", "−"), value)


def significant(value: float, figures: int = 3) -> str:
    if not math.isfinite(value) or value == 0:
        return to_place(value, 0)
    decimals = figures - 1 - _magnitude(float(f"{value:.{figures - 1}e}"))
    return to_place(value, max(decimals, 0) if abs(value) < 1e6 else decimals)


def trimmed(value: float, figures: int = 4) -> str:
    text = significant(value, figures)
    return _printed(re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", lambda match: match[1] or "", text), value)


def beside(value: float, error: float) -> str:
    """The value, rounded to the place of the error's second figure."""
    if not (math.isfinite(error) and error > 0):
        return trimmed(value, 6)
    value = 0 if abs(value) < 1e-9 * error else value  # rounding noise
    decimals = 1 - _magnitude(float(f"{error:.1e}"))
    return to_place(value, max(decimals, 0) if error < 1000 else decimals)


def p_value(value: float) -> str:
    if not math.isfinite(value):
        return NOTHING
    text = "<\u00a00.001" if value < 0.001 else f"{value:.{3 if value < 0.1 else 2}f}"
    return _printed(text, value)


def exact_p_value(value: float) -> str:
    if value < 1e-15:
        return _printed("<\u00a010⁻¹⁵", value)
    return _printed(_scientific(value, 2), value) if value < 0.001 else p_value(value)


def p_equals(value: float) -> str:
    return f"p\u00a0{p_value(value)}" if value < 0.001 else f"p\u00a0=\u00a0{p_value(value)}"


def percent(share: float, decimals: int = 0) -> str:
    if not math.isfinite(share):
        return NOTHING
    text = f"{100 * share:,.{decimals}f}"
    if float(text.replace(",", "")) == 0 < share:
        return f"under {10**-decimals:g}%"
    if text == f"{100:.{decimals}f}" and share < 1:
        return f"over {100 - 10**-decimals:g}%"
    return _printed(text.replace("-", "−") + "%", 100 * share)


def chance(share: float, beside: Sequence[float]) -> str:
    """One of several shares that are read together, all with the same decimals."""
    is_fine = min(min(one, 1 - one) for one in beside) < 0.2 or max(beside) - min(beside) < 0.05
    return percent(share, int(is_fine))


def in_money(amount: str, unit: str) -> str:
    """0.25 in a unit of $1,000 is $250. Empty where the unit is no sum of money."""
    if large := re.fullmatch(
        r"([A-Z]{0,2}[$€£¥₩₹]) ?(?:(thousand|[mb]illion|trillion)s?|(k|m|bn))", unit
    ):
        return f"{in_money(amount, large[1])}{large[3] or ' ' + large[2]}"
    if not (money := re.fullmatch(r"([A-Z]{0,2}[$€£¥₩₹])(10*|1(?:,000)+)?", unit)):
        return ""
    if amount.startswith("−"):
        return (size := in_money(amount[1:], unit)) and f"−{size}"
    if not money[2] or "×" in amount:
        return f"{money[1]}{amount}" if not money[2] else ""
    return f"{money[1]}{Decimal(amount.replace(',', '')).scaleb(money[2].count('0')):,f}"


def without_commas(text: str) -> str:
    return _printed(text.replace(",", ""), *values_of(text))


def framed(frame: str, text: str) -> str:
    return _printed(frame.format(text), *values_of(text))


def level(share: float) -> str:
    return f"{100 * share:g}%"


def count(value: float, noun: str = "", plural: str = "") -> str:
    word = noun if value == 1 else plural or f"{noun}s"
    return f"{int(value):,} {word}" if noun else f"{int(value):,}"
