"""Each format that the manual lists gives the same fit, and dates as the format defines them."""

import gzip
import re
import zipfile
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from helpers import HERE, SIMULATED, estimates, fit, least_squares, refusal
from pytest import approx
from workbooks import write_ods, write_xls, write_xlsb

DATA = pd.read_csv(SIMULATED)
FRAME = DATA[["y", "x", "g"]]
EXPECTED = least_squares(
    np.column_stack([np.ones(72), DATA.x, DATA.g == "b", DATA.g == "c"]), DATA.y
)
WRITERS = {
    **dict.fromkeys(("csv", "gz", "zip"), partial(pd.DataFrame.to_csv, index=False)),
    **dict.fromkeys(("xlsx", "xlsm"), partial(pd.DataFrame.to_excel, index=False)),
    **dict.fromkeys(("parquet", "pq"), pd.DataFrame.to_parquet),
    "xls": write_xls,
    "xlsb": write_xlsb,
    "ods": write_ods,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "xpt": pyreadstat.write_xport,
}


def test_these_are_the_formats_of_the_manual():
    manual = (HERE.parent / "docs" / "data-files.md").read_text(encoding="utf-8")
    assert {*re.findall(r"`\.(\w+)`", manual)} == {*WRITERS, "sas7bdat"} - {"csv"}


@pytest.mark.parametrize("suffix", WRITERS)
def test_format_gives_the_same_fit(suffix, tmp_path):
    WRITERS[suffix](FRAME, str(path := tmp_path / f"data.{suffix}"))
    assert estimates(fit(path, "y ~ x + g")) == approx(EXPECTED)


def test_sas_data_set_with_a_date():
    days = DATA.t + pd.Timestamp("2024-01-01").timestamp() / 86_400
    result = fit(SIMULATED.with_suffix(".sas7bdat"), "y ~ day")
    assert estimates(result) == approx(np.polyfit(days, DATA.y, 1)[::-1])


@pytest.mark.parametrize(
    ("suffix", "shown", "per_day", "start"),
    [
        ("dta", "%tdDD/NN/CCYY", 1, "1960-01-01"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 86_400_000, "1960-01-01"),
        ("sav", "SDATE10", 86_400, "1582-10-14"),
        ("sav", "QYR8", 86_400, "1582-10-14"),
        ("sav", "TIME11.2", 86_400, "1970-01-01"),  # a duration, here of many days
        ("xpt", "DDMMYY10.", 1, "1960-01-01"),
        ("xpt", "DATETIME20.", 86_400, "1960-01-01"),
    ],
)
def test_counts_with_a_clock_format_become_days(suffix, shown, per_day, start, tmp_path):
    days = 19_000.0 + DATA.t
    frame = FRAME.assign(day=(days - np.datetime64(start).astype(int)) * per_day)
    WRITERS[suffix](frame, str(path := tmp_path / f"d.{suffix}"), variable_format={"day": shown})
    assert estimates(fit(path, "y ~ day")) == approx(np.polyfit(days, DATA.y, 1)[::-1])


def test_stata_months(tmp_path):
    frame = FRAME.assign(month=720.0 + DATA.t)  # 720 is January 2020
    pyreadstat.write_dta(frame, str(path := tmp_path / "d.dta"), variable_format={"month": "%tm"})
    slope = np.polyfit(DATA.t // 12, DATA.y, 1)[0]
    assert estimates(fit(path, "y ~ year(month)"))[1] == approx(slope)


def workbook(path, values, shown="General", **cells):
    book = openpyxl.Workbook()
    for row in [("y", "x"), *zip(DATA.y, values, strict=True)]:
        book.active.append(row)
    for cell in book.active["B"][1:]:
        cell.number_format = shown
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)
    return path


@pytest.mark.parametrize("shown", ["0%", "[h]:mm:ss"])
def test_a_workbook_gives_the_stored_number(shown, tmp_path):
    """12% is 0.12, and 36:00:00 is 1.5 days."""
    path = workbook(tmp_path / "d.xlsx", DATA.x / 4, shown)
    result = fit(path, "y ~ x", units={"x": "days"})
    assert estimates(result) == approx(np.polyfit(DATA.x / 4, DATA.y, 1)[::-1])


def test_a_stray_cell_far_below_the_table(tmp_path):
    path = workbook(tmp_path / "d.xlsx", DATA.x, D50000="check")
    assert estimates(fit(path, "y ~ x")) == approx(np.polyfit(DATA.x, DATA.y, 1)[::-1])


def test_a_workbook_that_was_never_calculated(tmp_path):
    assert "never calculated" in refusal(workbook(tmp_path / "d.xlsx", ["=A2*2"] * 72), "y ~ x")


def test_an_archive_must_hold_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("folder/a.csv", FRAME.to_csv())
        archive.writestr("__MACOSX/folder/._a.csv", "")
    assert estimates(fit(path, "y ~ x + g")) == approx(EXPECTED)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "y,x\n")
    assert '"b.csv"' in refusal(path, "y ~ x")


@pytest.mark.parametrize("suffix", ["gz", "zip"])
def test_the_unpacked_size_is_limited(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr("regreport.data.files.sources.MOST_UNPACKED", 100)
    FRAME.to_csv(path := tmp_path / f"data.csv.{suffix}")
    assert "unpacks to over" in refusal(path, "y ~ x")


def test_a_cut_off_archive_is_refused(tmp_path):
    (path := tmp_path / "data.csv.gz").write_bytes(gzip.compress(FRAME.to_csv().encode())[:-30])
    assert "cannot be unpacked" in refusal(path, "y ~ x")
