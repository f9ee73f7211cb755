import pytest

from regreport.report.text import digits
from regreport.report.text.grammar import singular


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.20249, 0.0217, "0.202"), (-1234.567, 12, "−1,235"), (1234567, 25_000, "1,235,000"),
        (0.0004, 0.3, "0.0004"), (3.71e-8, 1.2e-8, "3.7\u00a0×\u00a010⁻⁸"), (float("nan"), 1, "–"),
    ],
)  # fmt: skip
def test_digits_follow_the_error(value, error, text):
    assert digits.beside(value, error) == text


def test_nothing_prints_as_a_false_zero_or_certainty():
    assert digits.p_value(1e-9) == "<\u00a00.001"
    assert (digits.percent(0.001), digits.percent(0.999)) == ("under 1%", "over 99%")


def test_money_in_thousands():
    assert digits.in_money("0.25", "$1,000") == "$250"
    assert digits.in_money("3", "kg") == ""


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("$ billion", "$6,100 billion"), ("€m", "€6,100m"), ("$1,000", "$6,100,000"), ("kg", "")],
)
def test_money_is_written_as_people_write_it(unit, expected):
    assert digits.in_money("6,100", unit) == expected


def test_chances_that_are_read_together_share_their_precision():
    assert [digits.chance(x, (0.32, 0.807)) for x in (0.32, 0.807)] == ["32.0%", "80.7%"]


def test_rounding_noise_is_zero():
    assert digits.beside(1e-16, 0.3) == "0"


def test_a_unit_is_made_singular_only_where_that_is_safe():
    units = ("years", "miles", "inches", "species", "boxes", "kg")
    assert list(map(singular, units)) == ["year", "mile", "inch", "species", "boxes", "kg"]
