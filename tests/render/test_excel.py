"""The workbook: real numbers under formats, every prediction, and no formulas."""

import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import SIMULATED
from pytest import approx

import regreport

DATA = pd.read_csv(SIMULATED)


def workbook(report, tmp_path):
    return openpyxl.load_workbook(report.save(tmp_path / "r.xlsx")[0])


def sheet_named(book, word):
    return [sheet for sheet in book if word in sheet.title][-1]


def test_numbers_are_unrounded_and_formatted(tmp_path):
    report = regreport.analyze(DATA, "y ~ x + g", resamples=200)
    book, expected = workbook(report, tmp_path), smf.ols("y ~ x + g", DATA).fit(cov_type="HC3")
    assert book.sheetnames[0] == "Answer"
    assert report.to_dict()["answer"][0]["text"] in [
        (row[0] or "").replace("\xa0", " ") for row in book["Answer"].values
    ]
    name, estimate, _, lower, upper, _ = sheet_named(book, "Coefficients")[4]
    assert name.value == "x" and estimate.value == approx(expected.params["x"], rel=1e-12)
    assert lower.value + upper.value == approx(2 * expected.params["x"], rel=1e-12)
    assert estimate.number_format.startswith("0.0")
    page = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    assert len(book.sheetnames) == 1 + page.count("<table")


def test_all_the_predictions_are_there(tmp_path):
    new = pd.concat([DATA] * 3, ignore_index=True)
    report = regreport.analyze(DATA, "y ~ x + z + w + k + u", predict=new, resamples=0)
    header, *rows = list(sheet_named(workbook(report, tmp_path), "Predict").values)[1:218]
    expected = smf.ols("y ~ x + z + w + k + u", DATA).fit().predict(new)
    assert [row[header.index("Predicted mean")] for row in rows] == approx(list(expected))
    assert [row[header.index("u")] for row in rows] == approx(list(new.u))


def test_a_unit_with_digits_is_no_number(tmp_path):
    report = regreport.analyze(DATA, "y ~ x", predict=DATA[:1], units={"x": "$1,000"}, resamples=0)
    header, row = list(sheet_named(workbook(report, tmp_path), "Predict").values)[1:3]
    assert header[1:3] == ("x ($1,000)", "Predicted mean") and row[1] == DATA.x[0]


def test_the_index_of_groups_has_both_ends(tmp_path):
    report = regreport.analyze(DATA, "y ~ x", by="g", resamples=0)
    book = openpyxl.load_workbook(report.save(tmp_path / "{group}.xlsx")[0])
    row = list(sheet_named(book, "Groups").values)[2]
    expected = report.effects.loc[0, ["estimate", "lower", "upper"]]
    assert [value for value in row if isinstance(value, float)] == approx(list(expected))


def test_the_users_text_is_never_a_formula(tmp_path):
    frame = DATA.assign(g=DATA.g.map({"a": "=1+1", "b": "@SUM(A1)", "c": "{=A1}"}))
    options = {"title": "=A1", "labels": {"y": "=[a]/b*?'"}, "text": {"answer": "=2+2"}}
    book = workbook(regreport.analyze(frame, "y ~ g", resamples=0, **options), tmp_path)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {"=1+1", "{=A1}", "=A1", "=2+2"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize(
    "make",
    [
        lambda: regreport.select(DATA, "y ~ x + z + g", resamples=100),
        lambda: regreport.bootstrap(DATA, "median(y)", resamples=200),
        lambda: regreport.simulate("normal", runs=10, resamples=100),
        lambda: regreport.analyze(DATA, "y ~ x + z", beside="y ~ x", sections="results"),
    ],
)
def test_every_kind_of_report_has_numbers(make, tmp_path):
    values = [x for sheet in workbook(make(), tmp_path) for row in sheet.values for x in row]
    assert sum(isinstance(value, float) for value in values) > 3
