"""One column of awkward cells is read as what it means, or refused with the cause."""

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, keys, line_data, names, page_one, refusal, said
from pytest import approx

Y = line_data(24).y.round(2).to_numpy()
DAYS = pd.date_range("2021-11-17", periods=24, freq="41D")
MONTHS = pd.date_range("1998-07-01", periods=24, freq="MS")


@pytest.fixture
def saved(tmp_path):
    def save(cells, separator=",", **others):
        frame = pd.DataFrame({"y": Y, "x": np.resize(cells, 24), **others})
        frame.to_csv(path := tmp_path / "data.csv", index=False, sep=separator)
        return path

    return save


def slope(values):
    return np.polyfit(values, Y, 1)[0]


@pytest.mark.parametrize(
    ("moments", "layout"),
    [(DAYS, "%Y%m%d"), (DAYS, "%Y-%b-%d"), (DAYS, "%d%b%Y:%H:%M:%S"), (DAYS, "%d-%b-%y"),
     (DAYS, "%Y-%m-%d %H:%M:%S+00"), (MONTHS, "%b-%y"), (MONTHS, "%m.%Y"), (MONTHS, "%B %Y"),
     (MONTHS, "%Y%m"), (MONTHS, "%Ym%m"), (MONTHS, "%Y년 %m월"), (DAYS, "%Y年%m月%d日"),
     (DAYS, "%Y%m%d%H%M%S"), (DAYS, "%m/%d/%Y, %H:%M")],
)  # fmt: skip
def test_date_layouts(moments, layout, saved):
    result = fit(saved(moments.strftime(layout)), "y ~ x")
    assert estimates(result)[1] == approx(slope((moments - moments[0]).days))


@pytest.mark.parametrize(
    "term",
    ["x %/% 10000", "floor(x * 0.01)", "x %% 100", "as.numeric(x) + 1 > 20220601", "x < 20229999"],
)
def test_arithmetic_on_the_digits_of_a_date_is_refused(term, saved):
    assert "year(x) or month(x)" in refusal(saved(DAYS.strftime("%Y%m%d")), f"y ~ I({term})")


def test_year_takes_the_place_of_that_arithmetic(saved):
    result = fit(saved(DAYS.strftime("%Y%m%d")), "y ~ year(x)")
    assert estimates(result)[1] == approx(slope(DAYS.year))


def test_a_short_year_may_come_first(saved):
    path = saved(DAYS.strftime("%y.%m.%d"))
    assert "--dates year-first" in refusal(path, "y ~ x")
    assert estimates(fit(path, "y ~ x", dates="year-first"))[1] == approx(slope(41 * np.arange(24)))


def test_scenarios_follow_the_order_of_dates_in_the_data(saved):
    path = saved(DAYS.strftime("%d/%m/%Y"))
    typed, plain = (pd.DataFrame({"x": [day]}) for day in ("03/04/2023", "2023-04-03"))
    assert (
        fit(path, "y ~ x", predict=typed)["predictions"]
        == (fit(path, "y ~ x", predict=plain)["predictions"])
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["Marketing 2020", "Marketing 2021", "Decor 2020"],
        ["10 mg", "20 mg", "placebo"],
        ["2009-10", "2010-11", "2011-12"],
    ],
)
def test_words_with_numbers_in_them_are_levels(cells, saved):
    assert len(names(fit(saved(cells), "y ~ x"))) == 3


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["ND"] * 15 + [f"0.{n}" for n in range(11, 20)], '"ND"'),
        (["pending", *range(23)], '"pending"'),
        ([*range(23), "10²"], "row 24"),
        ([f"{n}.5{'hM'[n % 3 == 0]}" for n in range(24)], '"0.5M"'),
    ],
)
def test_strays_never_become_numbers_or_dummies(cells, words, saved):
    assert words in refusal(saved(cells, name=[f"shop {n}" for n in "abcdefgh" * 3]), "y ~ x")


def test_thousands_beside_hundreds_are_not_taken_for_decimals(saved):
    assert "--decimal" in refusal(saved(["1.200", "950", "2.450"], ";"), "y ~ x")


def test_own_missing_mark_goes_by_value(saved):
    result = fit(saved(["-999.00", "1.50", "2.25", "4.00"]), "y ~ x", missing="-999")
    assert result["data"]["missing"] == {"x": 6}


def test_codes_that_are_one_number_need_the_option(saved):
    path = saved(["1.1", "1.10", "1.2"])
    assert "--spellings" in refusal(path, "y ~ factor(x)")
    assert len(names(fit(path, "y ~ factor(x)", spellings="keep"))) == 3
    assert len(names(fit(path, "y ~ factor(x)", spellings="merge"))) == 2


def test_bookkeeping_signs_are_reported(saved):
    assert "as negative" in said(fit(saved(["(3)", "4", "5-"]), "y ~ x"))


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (pd.date_range("2019-01-01", periods=24, freq="MS").strftime("%y-%m-%d"), "year-first"),
        (pd.date_range("2024-01-20", periods=24).strftime("%b-%d"), "a day or a year"),
        (pd.date_range("1950-03-15", periods=24, freq="700D").strftime("%d/%m/%y"), "century"),
    ],
)
def test_a_short_year_that_is_open_to_doubt_is_refused(cells, words, saved):
    assert words in refusal(saved(cells), "y ~ x")


def test_eight_digits_in_a_comparison_are_a_date(saved):
    result = fit(saved(DAYS.strftime("%Y%m%d")), "y ~ x + I(x > 20230101)")
    design = np.column_stack([np.ones(24), 41 * np.arange(24), DAYS > "2023-01-01"])
    assert estimates(result)[1:] == approx(np.linalg.lstsq(design, Y)[0][1:])


@pytest.mark.parametrize(
    ("layout", "mark"),
    [
        ("%Y%m%d", "0"),
        ("%Y%m%d", "99991231"),
        ("%Y-%m-%d", "9999-12-31"),
        ("%d/%m/%Y", "01/01/1900"),
    ],
)
def test_a_placeholder_is_no_date(layout, mark, saved):
    path = saved([*DAYS[:23].strftime(layout), mark])
    assert "--missing" in refusal(path, "y ~ x")
    expected = np.polyfit(41 * np.arange(23), Y[:23], 1)[0]
    assert estimates(fit(path, "y ~ x", missing=mark))[1] == approx(expected)


def test_a_series_may_start_in_1970(saved):
    years = pd.date_range("1970-01-01", periods=24, freq="YS")
    result = fit(saved(years.strftime("%Y-%m-%d")), "y ~ x")
    assert estimates(result)[1] == approx(slope((years - years[0]).days))


def test_dates_that_a_spreadsheet_half_swapped_are_refused(saved):
    cells = [day.strftime("%d/%m/%Y" if day.day > 12 else "%Y-%d-%m") for day in DAYS]
    assert "swapped" in refusal(saved(cells), "y ~ x")


@pytest.mark.parametrize(
    "cells",
    [[" 1,200 ", " -   ", " 35 "], [" $1,200 ", " $-   ", " $   35 "], ["1200 €", "- €", "35 €"]],
)
def test_an_accounting_dash_is_zero(cells, saved):
    result = fit(saved(cells), "y ~ x")
    assert estimates(result)[1] == approx(slope(np.resize([1200, 0, 35], 24)))
    assert "read as 0" in said(result)


def test_a_point_beside_decimal_commas_needs_the_option(saved):
    path = saved(["1.551", "352", "2.872"], y=[f"{value:.2f}".replace(".", ",") for value in Y])
    assert "--decimal" in refusal(path, "y ~ x")
    expected = slope(np.resize([1551, 352, 2872], 24))
    assert estimates(fit(path, "y ~ x", decimal="comma"))[1] == approx(expected)


def test_days_and_months_settle_no_decimal_mark(saved):
    path = saved(["1.551", "2.872"], ";", y=np.arange(24), day=DAYS.strftime("%d.%m"))
    assert "--decimal" in refusal(path, "y ~ x")


def test_a_likely_code_is_on_page_one(saved):
    path = saved([*range(20), -999])
    assert "x is −999" in page_one(path, "y ~ x", resamples=0)
    assert "likely_code" not in keys(fit(path, "y ~ I(x == -999)"))


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("I(w * (x >= 199901) / 10)", lambda x, w: w * (x >= 199901) / 10),
        ("I(x >= 199901 & x <= 199912)", lambda x, w: x // 100 == 1999),
        ("I(x %in% c(199901, 199902))", lambda x, w: np.isin(x, [199901, 199902])),
        ("ifelse(x > 199906, 200001, 0)", lambda x, w: 200001 * (x > 199906)),
    ],
)
def test_months_and_their_constants_are_read_alike(term, values, saved):
    digits, w = np.array(MONTHS.strftime("%Y%m"), int), np.arange(24) % 5
    result = fit(saved(digits, w=w), f"y ~ {term}")
    assert estimates(result)[1] == approx(slope(1.0 * values(digits, w)))


def test_a_dash_in_an_aligned_column_is_missing(saved):
    assert fit(saved([" 539 ", " -   ", " 612 "]), "y ~ x")["data"]["missing"] == {"x": 8}
