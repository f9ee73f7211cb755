"""--where, --skip and --no-header, and the refusals that point to them."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, exit_status, fit, line_data, refusal, said
from pytest import approx

import regreport

DATA = line_data(40).round(3).assign(year=np.repeat([2019, 2020], 20), area=["N", "S"] * 20)


def line(rows):
    return approx(np.polyfit(rows.x, rows.y, 1)[::-1])


@pytest.fixture
def saved(tmp_path):
    def save(text=None):
        (path := tmp_path / "data.csv").write_text(text or DATA.to_csv(index=False))
        return path

    return save


def test_where_keeps_rows_and_the_report_counts_the_others(saved, tmp_path):
    options = {"where": 'year >= 2020 & area != "N"'}
    result = fit(saved(), "y ~ x", **options)
    assert estimates(result) == line(DATA[(DATA.year >= 2020) & (DATA.area != "N")])
    assert (result["data"]["rows_read"], result["data"]["rows_used"]) == (40, 10)
    assert "left out 30 rows" in said(result)
    report = regreport.analyze(saved(), "y ~ x", resamples=0, sections="answer", **options)
    assert "Only rows where" in report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")


def test_a_condition_that_cannot_be_told_leaves_the_row_out():
    result = fit(DATA.assign(z=DATA.z.mask(DATA.index < 3)), "y ~ x", where="z > -99")
    assert estimates(result) == line(DATA[3:]) and "3 of them for a missing value" in said(result)


def test_where_removes_strays_before_a_column_is_typed(saved):
    path = saved(DATA.to_csv(index=False) + "see note,1,1,later,N\n")
    assert estimates(fit(path, "y ~ x", where='year != "later"')) == line(DATA)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": "year"}, "true or false"),
        ({"where": "year > 2030"}, "No row is left"),
        ({"where": "yaer > 2019"}, '"year"'),
        ({"where": "__import__('os')"}, "In --where"),
        ({"skip": "0"}, "1,5-6,41-"),
        ({"skip": "7-5"}, "1,5-6,41-"),
        ({"skip": "41"}, "the last is row 40"),
        ({"skip": "1-"}, "No row is left"),
        ({"header": False}, "a DataFrame has named columns"),
    ],
)
def test_a_bad_choice_of_rows_is_refused(options, words):
    assert words in refusal(DATA, "y ~ x", **options)


def test_skipping_renumbers_nothing(saved):
    frame = DATA.astype({"y": object})
    frame.loc[[1, 9], "y"] = "late", "lost"
    path = saved(frame.to_csv(index=False))
    assert 'row 2 has "late"' in refusal(path, "y ~ x")
    assert 'row 10 has "lost"' in refusal(path, "y ~ x", skip="2")
    result = fit(path, "y ~ x", skip=["2,10", "38-"])
    assert estimates(result) == line(DATA[:37].drop([1, 9])) and result["data"]["rows_read"] == 40


def test_every_command_takes_the_three_options(saved):
    path = saved(DATA.to_csv(index=False, header=False))
    options, rows = {"header": False, "skip": "1-2", "where": "V4 == 2019"}, DATA[2:20]
    assert estimates(fit(path, "V1 ~ V2", **options)) == line(rows)
    mean = regreport.bootstrap(path, "mean(V1)", resamples=200, **options).to_dict()
    assert mean["statistic"]["estimate"] == approx(rows.y.mean())
    chosen = regreport.select(path, "V1 ~ V2 + V3", **options).to_dict()
    assert chosen["data"]["rows_used"] == 18


def test_a_function_gets_the_chosen_rows():
    found = regreport.bootstrap(DATA, lambda d: d.y.mean(), where="year == 2020", resamples=200)
    assert found.to_dict()["statistic"]["estimate"] == approx(DATA.y[20:].mean())


def test_groups_are_made_of_the_chosen_rows():
    reports = regreport.analyze(DATA, "y ~ x", by="area", where="year == 2020", resamples=0)
    assert [one["rows_used"] for one in reports.to_dict()["groups"]] == [10, 10]


def test_a_file_without_a_header_is_told_so(saved):
    assert "--no-header" in refusal(saved(DATA.to_csv(index=False, header=False)), "y ~ x")


@pytest.mark.parametrize("between", ["\n", "\nBy year\n", ""])
def test_a_second_table_is_refused_with_the_option_to_paste(between, saved, capsys, tmp_path):
    second = DATA[:4].rename(columns={"y": "sum", "x": "count", "z": "rate"})
    path = saved(DATA.to_csv(index=False) + between + second.to_csv(index=False))
    option = re.search(r"second table.*?(--skip \S+)", refusal(path, "y ~ x"))[1]
    assert option == "--skip 41-"
    assert exit_status("fit", path, "y ~ x", *shlex.split(option), "-o", tmp_path / "r.json") == 0


@pytest.mark.parametrize("header", ["y,x,z,year,area,note", "y,x,z", "y x z start year area"])
def test_a_header_that_does_not_line_up_is_refused(header, saved):
    body = DATA.to_csv(index=False, header=False, sep="," if "," in header else " ")
    assert "does not line up" in refusal(saved(f"{header}\n{body}"), "y ~ x")


def test_an_option_for_one_value_cannot_be_given_twice(saved, capsys):
    assert exit_status("fit", saved(), "y ~ x", "--where", "x > 2", "--where", "x < 8") == 2
    assert "--where" in capsys.readouterr().err


def test_the_predictor_whose_gaps_removed_every_event_is_named():
    frame = DATA.assign(won=DATA.y > 8, reason=DATA.z.mask(DATA.y > 8))
    assert 'lacks a value for "reason"' in refusal(frame, "won ~ x + reason", family="logistic")


def test_scenarios_are_not_filtered():
    new = pd.DataFrame({"x": [1, 2, 3]})
    assert len(fit(DATA, "y ~ x", skip="1", where="year == 2020", predict=new)["predictions"]) == 3


@pytest.mark.parametrize(("header", "separator"), [("Net sales Ad spend", " "), ("y,x,z", ",")])
def test_the_advice_for_a_shifted_header_loses_no_row(header, separator, saved):
    path = saved(f"{header}\n{DATA[['y', 'x']].to_csv(index=False, header=False, sep=separator)}")
    assert estimates(fit(path, "V1 ~ V2", header=False, skip="1")) == line(DATA)


def test_distinct_counts_are_not_taken_for_row_names(saved):
    rows = "".join(f"{900 + 7 * n},{n * n},{n % 2}\n" for n in range(20))
    assert "does not line up" in refusal(saved(f"y,x\n{rows}"), "y ~ x")


@pytest.mark.parametrize("header", ["2021,2022,2023,2024,place", "Q1,Q2,Q3,Q4,g"])
def test_a_second_table_under_short_headings_is_refused(header, saved):
    text = f"{DATA.to_csv(index=False)}\n{header}\n1,2,3,4,N\n"
    assert "--skip 41-" in refusal(saved(text), "y ~ x")


def test_a_condition_leaves_its_column_the_type_that_it_had(saved):
    months = pd.date_range("2021-01-01", periods=40, freq="MS")
    path = saved(DATA.assign(x=months.strftime("%Y%m")).to_csv(index=False))
    rows = DATA.assign(x=(months - pd.Timestamp(0)).days)[36:]
    assert estimates(fit(path, "y ~ x", where="x >= 202401")) == line(rows)


@pytest.mark.parametrize("condition", ["day >= 2024", "day >= 2024-01-15", "2 < x < 5"])
def test_a_condition_that_would_keep_every_row_by_mistake_is_refused(condition):
    frame = DATA.assign(day=pd.date_range("2024-01-01", periods=40))
    assert "as in" in refusal(frame, "y ~ x", where=condition)
