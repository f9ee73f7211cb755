"""A long file gives back just what was written."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regreport import InputError
from regreport.core.options import Options
from regreport.data.files.parsing import parse
from regreport.design.columns.opening import open_data

ROWS = 12_000
RNG = np.random.default_rng(0)
CENTS = RNG.integers(-(10**9), 10**9, ROWS) // 10 ** RNG.integers(0, 10, ROWS)
AMOUNTS = CENTS / 100
MOMENTS = pd.to_datetime(RNG.integers(26 * 10**6, 29 * 10**6, ROWS) * 60, unit="s").as_unit("s")
TO_EUROPEAN = str.maketrans(",.", ".,")


@pytest.fixture
def opened(tmp_path):
    def open_(cells, separator=",", edit=lambda lines: lines, **options):
        text = pd.DataFrame({"x": cells, "y": AMOUNTS[::-1]}).to_csv(index=False, sep=separator)
        path = tmp_path / "long.csv"
        path.write_text("\n".join(edit(text.splitlines())), encoding="utf-8")
        return open_data(path, Options(**options), ["x", "y"])

    return open_


def refused(read):
    with pytest.raises(InputError) as caught:
        read()
    return str(caught.value)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.lists(st.text('aü1 ,;"\n', max_size=5), min_size=1, max_size=3), min_size=1, max_size=12
    ),
    separator=st.sampled_from(",;"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_rows_of_any_length_give_the_written_cells(rows, separator, ending, quoting):
    rows = [["start", *row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(rows)
    columns, _ = parse(text.getvalue().rstrip("\r\n"), separator, 0, 4, rows)
    read = zip(*(column.to_pylist() for column in columns), strict=True)
    assert [[(cell or "").strip(" ") for cell in row] for row in read] == [
        [cell.strip(" ") for cell in [*row, "", ""][:4]] for row in rows
    ]


def test_inch_marks_beside_cells_of_two_lines():
    (_, notes), _ = parse('1,27" wide\n2,"two\nlines"\n3,plain', ",", 0, 2, [])
    assert notes.to_pylist() == ['27" wide', "two\nlines", "plain"]


STYLES = {
    "bare": (",", "{:.2f}".format),
    "padded": (",", "{:14.2f}".format),
    "decimal comma": (";", lambda v: f"{v:.2f}".replace(".", ",")),
    "dollars": (",", lambda v: f"{'-' * (v < 0)}${abs(v):,.2f}"),
    "accounting": (",", lambda v: f"({-v:,.2f})" if v < 0 else f"{v:,.2f}"),
    "euros": (";", lambda v: f"{v:,.2f}\u00a0€".translate(TO_EUROPEAN)),
    "rupees": (",", "Rs. {:.2f}".format),
    "short percent": (",", "{:.15g}%".format),
    "long percent": (",", "{:.17g}%".format),
    "exponent": (",", "{:.10e} kg".format),
    "digit in the unit": (",", "{:.2f} m3".format),
    "raised digit in the unit": (",", "{:.2f} m²".format),
    "typographic minus": (",", lambda v: f"{v:.2f}".replace("-", "−")),
    "full-width digits": (",", lambda v: f"{v:.2f}".replace("7", "７")),
}


@pytest.mark.parametrize("gap", ["", "#DIV/0!", "-"])
@pytest.mark.parametrize("style", STYLES)
def test_numbers_are_read_to_the_last_bit(style, gap, opened):
    separator, write = STYLES[style]
    cells, expected = list(map(write, AMOUNTS.tolist())), AMOUNTS.copy()
    cells[7001], expected[7001] = gap, np.nan
    np.testing.assert_array_equal(opened(cells, separator).column("x").values, expected)


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M:%S",
     "%m/%d/%y %I:%M:%S %p", "%d%b%Y:%H:%M:%S", "%d %b %Y, %H:%M"],
)  # fmt: skip
def test_timestamps_are_read_to_the_second(layout, opened):
    cells, expected = list(MOMENTS.strftime(layout)), MOMENTS.astype("int64").to_numpy() / 86_400
    cells[9000], expected[9000] = "#N/A", np.nan
    np.testing.assert_array_equal(opened(cells).column("x").values, expected)


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (AMOUNTS.astype(str), "12..5"),
        ([f"${v:,.2f}" for v in AMOUNTS], "€12.50"),
        ([f"{v} m2" for v in AMOUNTS], "12.5 m3"),
        (MOMENTS.strftime("%m/%d/%Y %H:%M"), "01/15/2024 25:10"),
        (MOMENTS.strftime("%m/%d/%Y %H:%M"), "pending"),
    ],
)
def test_a_late_stray_is_named(cells, stray, opened):
    data = opened([*cells[:11_000], stray, *cells[11_001:]])
    assert f'row 11001 has "{stray}"' in refused(lambda: data.column("x"))


@pytest.mark.parametrize(
    ("line", "words"),
    [("1,2,3", "Row 9000 has more cells"), ('1,"2', "Row 9000 has a quotation mark")],
)
def test_a_late_broken_line_is_named(line, words, opened):
    message = refused(lambda: opened(AMOUNTS, edit=lambda ls: [*ls[:9000], line, *ls[9000:]]))
    assert words in message


@pytest.mark.parametrize(
    "line", ["x,y", "# second export", "-----,-----", ",", f"Subtotal,{AMOUNTS[-8999:].sum():.2f}"]
)
def test_a_late_row_that_is_not_data_is_left_out(line, opened):
    data = opened(AMOUNTS, edit=lambda lines: [*lines[:9000], line, *lines[9000:], "Source: us"])
    np.testing.assert_array_equal(data.column("x").values, AMOUNTS)


def test_an_unlabelled_total_is_refused(opened):
    sizes = np.abs(AMOUNTS) + 10**6
    total = f"{sizes.sum():.2f},{AMOUNTS.sum():.2f}"
    assert "--skip 12001" in refused(lambda: opened(sizes, edit=lambda lines: [*lines, total]))


def test_codes_that_are_one_number_are_told_apart(opened):
    codes = ["1.1", "1.2"] * (ROWS // 2 - 1) + ["1.10"] * 2
    assert "--spellings" in refused(lambda: opened(codes).categories("x"))
    assert opened(codes, spellings="keep").categories("x").levels == ("1.1", "1.10", "1.2")


def test_months_that_start_in_october_are_dates(opened):
    months = pd.date_range("2023-10-01", periods=6, freq="MS", unit="s").repeat(ROWS // 6)
    days = opened(months.strftime("%m.%Y")).column("x").values
    np.testing.assert_array_equal(days, months.astype("int64") / 86_400)


def test_months_after_many_gaps_are_dates(opened):
    data = opened(["n/a"] * 2000 + ["01.2024", "11.2024"] * 5000)
    assert data.column("x").values[-1] == pd.Timestamp("2024-11-01").timestamp() / 86_400


def test_a_total_may_be_the_only_number_with_a_thousands_mark(tmp_path):
    counts = pd.DataFrame(np.abs(CENTS).reshape(-1, 2) % 100, columns=["x", "y"])
    total = ",".join(f'"{value:,}"' for value in counts.sum())
    (path := tmp_path / "counts.csv").write_text(counts.to_csv(index=False) + total)
    assert len(open_data(path, Options(totals="drop"), ["x"]).rows) == len(counts)


def test_joined_files_with_row_numbers_lose_their_second_header(tmp_path):
    text = pd.DataFrame({"x": AMOUNTS}).to_csv(quoting=csv.QUOTE_NONNUMERIC)
    (path := tmp_path / "joined.csv").write_text(2 * text)
    assert list(open_data(path, Options(), ["x"]).column("x").values) == 2 * list(AMOUNTS)
