import pytest

from regreport.report.text import digits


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
