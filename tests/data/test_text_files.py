"""A text file as people save it gives the clean file's result, or a message with the cause."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, exit_status, fit, least_squares, refusal, said
from pytest import approx

ROWS = [
    ("Zürich", 1250.5, -3.25), ("Genève", 2310.25, 1.5), ("Zürich", 980.75, -4.5),
    ("Genève", 4100.5, 7.25), ("Zürich", 3305.25, 2.75), ("Genève", 1875.5, -0.5),
    ("Zürich", 2650.75, 3.5), ("Genève", 5020.25, 8.75),
]  # fmt: skip
FORMULA = "y ~ x + city"
CITY, X, Y = map(np.array, zip(*ROWS, strict=True))
EXPECTED = least_squares(np.column_stack([np.ones(8), X, CITY == "Zürich"]), Y)


def table(separator=",", number=str, header=("city", "x", "y"), end=""):
    rows = [header, *((city, number(x), number(y)) for city, x, y in ROWS)]
    return "".join(separator.join(row) + end + "\n" for row in rows)


def with_line(index, line, text=None):
    lines = (text or table()).splitlines()
    return "\n".join([*lines[:index], line, *lines[index:]]) + "\n"


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return path

    return save


VARIANTS = {
    "tabs": table("\t"),
    "bars": table("|"),
    "spaces": table(" "),
    "aligned": table("   ", lambda v: f"{v:9}", end=" "),
    "padding": table(" , "),
    "padded quotes": table(", ", lambda v: f'"{v:,}" '),
    "decimal commas": table(";", european),
    "quoted decimal commas": table(number=lambda v: f'"{v}"'.replace(".", ",")),
    "separator line": "sep=;\n" + table(";"),
    "windows line ends": table().replace("\n", "\r\n"),
    "old mac line ends": table().replace("\n", "\r"),
    "title rows": "Sales by city,,\n\nExported today\n" + table(),
    "blank rows": with_line(4, ",,") + "\n\n",
    "units row": with_line(1, ",kg,cm"),
    "a logger's two rows": with_line(1, ",kg,cm\nSmp,Avg,Avg"),
    "a survey tool's two rows": with_line(
        1, "Where?,Item 1,Item 2\n" + ",".join(['"{""ImportId"":""Q""}"'] * 3)
    ),
    "a row of field widths": with_line(1, "8s,14n,14n"),
    "numbers as formulas": table(number=lambda v: f'="{v}"'),
    "an address of two lines": table(
        header=("city", "x", "y", "at"), end=',"1 Way, Rear\nTown, ZH, 8001"'
    ).replace('at,"1 Way, Rear\nTown, ZH, 8001"', "at"),
    "total row": table() + f"Total,{X.sum()},{Y.sum()}\n",
    "average row": table() + f"Average,{X.mean():.2f},{Y.mean():.2f}\n",
    "subtotal": with_line(5, f"Subtotal,{X[:4].sum()},{Y[:4].sum()}"),
    "footnote": table() + "Source: our own survey\n",
    "several notes": table() + "Notes\n1. Provisional\nSource: us\nUpdated today\n",
    "a row of settings above": "x,2024,y\n" + table(),
    "a backslash in a header": table(header=("C:\\Export,city", "x", "y"))
    .replace("\nZ", "\n1,Z")
    .replace("\nG", "\n2,G"),
    "header again": with_line(5, "city,x,y"),
    "trailing separator": table(end=","),
    "header case and spaces": table(header=(" City", "X ", "Y")),
    "full-width header": table(header=("ｃｉｔｙ", "ｘ", "ｙ")),
    "thousands": table(number=lambda v: f'"{v:,}"'),
    "thin spaces": table(";", lambda v: european(v).replace(".", "\u202f")),
    "currency": table(number=lambda v: f'"{"-" * (v < 0)}${abs(v):,}"'),
    "currency after": table(";", lambda v: european(v) + " €"),
    "accounting": table(number=lambda v: f"({-v})" if v < 0 else str(v)),
    "typographic minus": table().replace("-", "−"),
    "percent": table(number=lambda v: f"{v}%"),
    "unit in cells": table(number=lambda v: f"{v} kg"),
    "decomposed accent": table().replace("ü", "u\u0308", 1),
    "one lower-case spelling": table().replace("Zürich", "zürich.", 1),
    "fault in an unused column": table(header=("city", "x", "y,note")).replace("5\n", "5,1.234\n"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_gives_the_clean_result(name, saved):
    assert estimates(fit(saved(VARIANTS[name]), FORMULA)) == approx(EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_is_recognised(encoding, saved):
    assert fit(saved(table(), encoding), FORMULA)["coefficients"][2]["name"] == "cityZürich"


def test_korean_code_page(saved):
    text = (
        table(header=("도시", "나이", "월소득")).replace("Zürich", "서울").replace("Genève", "부산")
    )
    assert estimates(fit(saved(text, "cp949"), "월소득 ~ 나이 + 도시")) == approx(EXPECTED)


def test_named_encoding(saved):
    path = saved(table(), "cp850")
    assert fit(path, FORMULA, encoding="cp850")["coefficients"][2]["name"] == "cityZürich"
    assert "--encoding" in refusal(path, FORMULA, encoding="utf-8")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table().encode())))
    assert estimates(fit("-", FORMULA)) == approx(EXPECTED)


@pytest.mark.parametrize(
    ("name", "words"),
    [("total row", "totals"), ("units row", "units"), ("title rows", "2 rows above"),
     ("currency", "“$”"), ("one lower-case spelling", "“zürich.”")],
)  # fmt: skip
def test_each_conversion_is_reported(name, words, saved):
    assert words in said(fit(saved(VARIANTS[name]), FORMULA))


def test_a_company_called_total_is_data(saved):
    result = fit(saved(table() + "Total,2000,1\n"), "y ~ x")
    assert result["data"]["rows_used"] == 9


def test_unsettled_decimal_mark_needs_the_option(saved):
    path = saved("y;x\n1;1.200\n3;2.500\n2;3.100\n5;4.700\n")
    assert "--decimal" in refusal(path, "y ~ x")
    as_point, as_comma = (
        estimates(fit(path, "y ~ x", decimal=mark)) for mark in ("point", "comma")
    )
    assert as_point[1] == approx(1000 * as_comma[1])


def test_another_column_settles_the_decimal_mark(saved):
    path = saved("y;x\n1,5;1.200\n3;2.500\n2;3.100\n5;4.700\n")
    assert estimates(fit(path, "y ~ x")) == approx(
        np.polyfit([1200, 2500, 3100, 4700], [1.5, 3, 2, 5], 1)[::-1]
    )


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"])
def test_a_date_is_a_trend_per_day(layout, saved):
    days = np.array([19_730, 19_741, 19_760, 19_800, 19_845, 19_900, 19_933, 19_950])
    frame = pd.DataFrame({"y": Y, "day": pd.to_datetime(days, unit="D").strftime(layout)})
    assert estimates(fit(saved(frame.to_csv(index=False)), "y ~ day")) == approx(
        np.polyfit(days, Y, 1)[::-1]
    )


def test_unsettled_date_order_needs_the_option(saved):
    path = saved("y,day\n1,01/04/2025\n3,02/04/2025\n2,03/04/2025\n")
    assert "--dates" in refusal(path, "y ~ day")
    assert estimates(fit(path, "y ~ day", dates="day-first"))[1] == approx(0.5)


def test_common_spellings_need_the_option(saved):
    path = saved(
        "y,gene\n" + "".join(f"{i * i % 7},{('AA', 'Aa', 'aa')[i % 3]}\n" for i in range(12))
    )
    assert "--spellings" in refusal(path, "y ~ gene")
    assert len(estimates(fit(path, "y ~ gene", spellings="keep"))) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (table().replace("980.75", "about 900"), ['"x"', "row 3", "about 900"]),
        (table().replace("980.75", "98%"), ['"x"', "row 3"]),
        (table().replace("980.75", "inf"), ['"x"', "infinite"]),
        (table().replace("Zürich", '"Zürich', 1), ["Row 1", "quotation mark"]),
        (table().replace("980.75", "1,980.75"), ["Row 3", "more cells", "quote a value"]),
        (table(" ").replace("980.75", "").replace("\nGen", "\n Gen"), ["Row 3", "Write NA"]),
        (table("  ", end="  ").replace("980.75", ""), ["Row 3", "Write NA"]),
        (table().replace("\nGenève", '\n"'), ["Row 2", "one cell of 3 rows"]),
        (
            table(number="{:,}".format, header=("city", "x", "y", "note")).replace("1,", ""),
            ["2,310.25"],
        ),
        (table().replace("980.75", '"980,75"'), ["mixes ways", "row 3"]),
        ("city,x,y\n", ["no rows"]),
        ("", ["empty"]),
    ],
)
def test_fault_is_named(text, words, saved):
    message = refusal(saved(text), FORMULA)
    assert all(word in message for word in words), message


def test_two_spaces_in_a_single_spaced_file_hold_an_empty_cell(saved):
    result = fit(saved(table(" ").replace("980.75", "")), "y ~ x")
    assert result["data"]["missing"] == {"x": 1}


def test_na_in_an_aligned_file_is_missing(saved):
    text = table().replace("Genève", "    NA", 1)
    assert fit(saved(text), FORMULA)["data"]["missing"] == {"city": 1}


def test_one_column_beside_its_row_numbers(saved):
    text = '"","x"\n' + "".join(f'"{row}",{x}\n' for row, x in enumerate(X, 1))
    assert estimates(fit(saved(text), "x ~ 1")) == approx([X.mean()])


def test_own_missing_mark(saved):
    assert fit(saved(table().replace("980.75", "-999")), FORMULA, missing="-999")["data"][
        "missing"
    ] == {"x": 1}


def test_nul_bytes_are_refused(saved):
    assert "NUL" in refusal(saved(table().replace("980.75,-4.5\nGenève,", "\0" * 8)), FORMULA)


def test_a_flag_after_a_number_is_named(saved):
    assert "flag" in refusal(saved(table().replace("980.75", "980.75 p")), FORMULA)


def test_japanese_code_page(saved):
    text = table(header=("都道府県", "x", "y")).replace("Zürich", "おおさか")
    path = saved(text.replace("Genève", "あいち"), "cp932")
    assert estimates(fit(path, "y ~ x + 都道府県")) == approx(EXPECTED)


def test_a_guessed_encoding_is_shown_where_it_decides_a_name(saved, capsys, tmp_path):
    path = saved(table(), "cp1252")
    for formula, is_shown in ((FORMULA, True), ("y ~ x", False)):
        assert exit_status("fit", path, formula, "-o", tmp_path / "r.json") == 0
        assert ("--encoding" in "".join(capsys.readouterr())) == is_shown


def test_odd_looking_rows_with_figures_are_data(saved):
    text = table(header=("city", "x", "y", "note"), end=",-").replace("note,-", "note")
    text = text.replace("Zürich", "#", 1).replace("Genève,2310.25,1.5,-", '"NA",2310.25,1.5')
    assert fit(saved(text), FORMULA)["data"]["rows_used"] == 8
