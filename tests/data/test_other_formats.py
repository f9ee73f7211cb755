"""Workbooks, Parquet, Stata, SPSS and DataFrames."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from helpers import estimates, fit, keys, least_squares, line_data, names, page_one, refusal, said
from pytest import approx

FRAME = line_data(30).assign(arm=[1, 2, 3] * 10)
EXPECTED = least_squares(
    np.column_stack([np.ones(30), FRAME.x, FRAME.arm == 2, FRAME.arm == 3]), FRAME.y
)
ARMS = {1: "placebo", 2: "low dose", 3: "high dose"}


def test_workbook_with_a_cover_sheet_and_an_offset_table(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.XLSX", engine="openpyxl") as book:
        pd.DataFrame({"About": ["a", "b", "c"]}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="Data", startrow=3, startcol=2, index=False)
        FRAME.assign(y=-FRAME.y).to_excel(book, sheet_name="Flipped", index=False)
    formula = "y ~ x + factor(arm)"
    assert estimates(result := fit(path, formula)) == approx(EXPECTED)
    assert "“Data”" in said(result)
    assert estimates(fit(path, formula, sheet="flipped")) == approx(-EXPECTED)
    assert '"Flipped"' in refusal(path, formula, sheet="Fliped")


def test_cell_merged_downwards_belongs_to_every_row(tmp_path):
    FRAME.rename_axis("row").reset_index().set_index(["arm", "row"]).sort_index().to_excel(
        path := tmp_path / "book.xlsx"
    )
    assert estimates(fit(path, "y ~ x + factor(arm)")) == approx(EXPECTED)


def test_parquet_keeps_the_order_of_categories(tmp_path):
    arm = pd.Categorical(FRAME.arm.map(ARMS), list(ARMS.values()))
    FRAME.assign(arm=arm).to_parquet(path := tmp_path / "data.parquet")
    assert estimates(fit(path, "y ~ x + arm")) == approx(EXPECTED)


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_are_used(suffix, tmp_path):
    write = getattr(pyreadstat, f"write_{suffix}")
    labels = {"column_labels": {"x": "Age in years"}, "variable_value_labels": {"arm": ARMS}}
    write(FRAME, str(path := tmp_path / f"data.{suffix}"), **labels)
    result = fit(path, "y ~ x + arm")
    assert estimates(result) == approx(EXPECTED)
    assert names(result)[2:] == ["armlow dose", "armhigh dose"]
    assert "Where Age in years is 1 higher" in page_one(path, "y ~ x + arm", resamples=0)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "dta", "sav"])
def test_damaged_file_is_refused(suffix, tmp_path):
    (path := tmp_path / f"data.{suffix}").write_text("y,x\n1,2\n")
    assert "be " in refusal(path, "y ~ x")


@pytest.mark.parametrize("dtype", ["Float64", "object", "float64[pyarrow]"])
def test_any_numeric_dtype_with_a_gap(dtype):
    x = FRAME.x.astype(dtype).mask(FRAME.index == 4)
    rest = FRAME.drop(index=4)
    assert estimates(fit(FRAME.assign(x=x), "y ~ x")) == approx(np.polyfit(rest.x, rest.y, 1)[::-1])


def test_timestamps_count_days_in_local_time():
    moments = pd.to_datetime(FRAME.x, unit="D").dt.tz_localize("Asia/Seoul")
    assert estimates(fit(FRAME.assign(x=moments), "y ~ x + factor(arm)")) == approx(EXPECTED)


def test_stored_numbers_survive_a_named_decimal_comma(tmp_path):
    x = pd.Series([1.125, "2,5", 3.375] * 10)
    FRAME.assign(x=x).to_excel(path := tmp_path / "book.xlsx", index=False)
    expected = np.polyfit([1.125, 2.5, 3.375] * 10, FRAME.y, 1)[::-1]
    assert estimates(fit(path, "y ~ x", decimal="comma")) == approx(expected)


def test_a_code_for_no_answer_is_not_a_quantity(tmp_path):
    frame = FRAME.assign(x=FRAME.x.mask(FRAME.index < 3, 99))
    labels = {"x": {99: "Refused"}, "arm": ARMS}
    pyreadstat.write_sav(frame, str(path := tmp_path / "data.sav"), variable_value_labels=labels)
    assert "--missing=99" in refusal(path, "y ~ x")
    result = fit(path, "y ~ x + arm", missing="99", predict=pd.DataFrame({"x": [0], "arm": [2]}))
    assert result["data"]["rows_used"] == 27
    assert result["predictions"][0]["estimate"] == approx(estimates(result)[[0, 2]].sum())


def test_one_code_without_a_label_leaves_a_factor_a_factor(tmp_path):
    frame = FRAME.assign(arm=[1, 2, 3, 4, 3] * 6)
    path = tmp_path / "data.dta"
    pyreadstat.write_dta(frame, str(path), variable_value_labels={"arm": ARMS})
    assert names(fit(path, "y ~ arm"))[1:] == ["armlow dose", "armhigh dose", "arm4"]


def test_a_labelled_scale_keeps_its_refusals_out_of_arithmetic(tmp_path):
    labels = {"arm": ARMS | {3: "Refused"}}
    pyreadstat.write_sav(FRAME, str(path := tmp_path / "data.sav"), variable_value_labels=labels)
    assert names(fit(path, "y ~ arm"))[-1] == "armRefused"
    for formula in ("y ~ as.numeric(arm)", "arm ~ x", "y ~ I(arm > 1)"):
        assert '--missing "Refused"' in refusal(path, formula)
        assert fit(path, formula, missing="Refused")["data"]["rows_used"] == 20


def parquet(tmp_path, **columns):
    pq.write_table(pa.table({"y": FRAME.y, **columns}), path := tmp_path / "data.parquet")
    return path


def test_stored_types_are_kept(tmp_path):
    digits = 20240101 + np.arange(30)
    path = parquet(
        tmp_path, code=FRAME.arm.astype(str), amount=digits, at=pa.array(digits, "time64[us]")
    )
    assert names(fit(path, "y ~ code"))[1:] == ["code2", "code3"]
    assert estimates(fit(path, "y ~ as.numeric(code)"))[1] == approx(
        np.polyfit(FRAME.arm, FRAME.y, 1)[0]
    )
    assert "digits_as_dates" not in keys(fit(path, "y ~ amount"))


def test_an_ordered_dictionary_keeps_its_order(tmp_path):
    arm = pa.DictionaryArray.from_arrays(
        3 - FRAME.arm.to_numpy(), ["low", "mid", "high"], ordered=True
    )
    assert names(fit(parquet(tmp_path, arm=arm), "y ~ arm"))[1:] == ["armmid", "armhigh"]


def test_long_identifiers_stay_apart_beside_a_null(tmp_path):
    path = parquet(tmp_path, x=FRAME.x, firm=[None, *(2**60 + n % 10 for n in range(29))])
    assert fit(path, "y ~ x", cluster="firm")["data"]["clusters"] == 10


def test_own_marks_apply_to_timestamps_and_categories():
    days = pd.Series(pd.date_range("2024-01-01", periods=30)).mask(FRAME.index < 2, "1900-01-01")
    arm = pd.Categorical(["a", "b", "?!"] * 10)
    result = fit(FRAME.assign(day=days, arm=arm), "y ~ day + arm", missing=["1900-01-01", "?!"])
    assert result["data"]["missing"] == {"day": 2, "arm": 10}


def test_a_date_is_the_local_one():
    evening = pd.date_range("2024-01-01 22:00", periods=30, freq="31D", tz="America/Chicago")
    days = evening.tz_localize(None).normalize()
    expected = np.polyfit((days - pd.Timestamp(0)).days, FRAME.y, 1)[::-1]
    assert estimates(fit(FRAME.assign(at=evening), "y ~ as.Date(at)")) == approx(expected, rel=1e-9)


def test_own_marks_apply_in_single_precision_and_to_numeric_categories():
    x = FRAME.x.mask(FRAME.index < 2, -99.9).astype("float32")
    frame = FRAME.assign(x=x, arm=pd.Categorical([1.0, 2.0, 9.0] * 10))
    assert fit(frame, "y ~ x + arm", missing=["-99.9", "9"])["data"]["missing"] == {
        "x": 2,
        "arm": 10,
    }


def test_a_placeholder_among_stored_dates_is_refused():
    days = pd.Series(pd.date_range("2024-01-01", periods=30)).mask(FRAME.index == 4, "1900-01-01")
    assert "(row 5)" in refusal(FRAME.assign(day=days), "y ~ day")


def test_an_unused_column_of_lists_stops_nothing(tmp_path):
    assert fit(parquet(tmp_path, x=FRAME.x, tags=[["a"]] * 30), "y ~ x")["data"]["rows_used"] == 30
