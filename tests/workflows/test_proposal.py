"""From a file's columns and a question to a formula."""

import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, exit_status, fit, line_data
from pytest import approx

from regreport.core.options import Options
from regreport.design.columns.opening import open_data
from regreport.workflows.overview import overview_of
from regreport.workflows.proposal import propose
from regreport.workflows.question import Incomplete, Question

LINE = line_data(80).assign(
    visits=np.random.default_rng(0).poisson(np.arange(80) % 2 * 3 + 0.2),
    answer=[1, 2] * 40,
    district=[1, 2, 3, 4] * 20,
    name=[f"n{n}" for n in range(80)],
)


def proposed(frame, *question, **choices):
    found = propose(Question(*question, **choices), open_data(frame, Options(), ()), {})
    return found.formula, found.options


def test_each_column_has_its_type_its_gaps_and_its_histogram():
    frame = LINE.assign(
        x=LINE.x[5:], g=[*"abca"] * 20, one=1, day=pd.date_range("2024", periods=80)
    )
    found = {one.name: one for one in overview_of(open_data(frame, Options(), ())).columns}
    types = [found[name].type for name in ("x", "answer", "g", "name", "one", "day")]
    assert types == ["number", "two_values", "category", "identifier", "constant", "date"]
    assert found["x"].gaps == 5 and found["x"].bars == list(np.histogram(LINE.x[5:], 12)[0])
    assert (found["g"].bars, found["g"].values) == ([40, 20, 20], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("outcome", "formula", "family"),
    [
        ("y", "y ~ x + factor(district)", "linear"),
        ("visits", "visits ~ x + factor(district)", "poisson"),
        ("answer", "I(answer == 2) ~ x + factor(district)", "logistic"),
    ],
)
def test_the_family_suits_the_outcome_and_codes_are_groups(outcome, formula, family):
    found, options = proposed(LINE, "drivers", outcome, columns=["x", "district"])
    assert (found, options["family"]) == (formula, family)


@pytest.mark.parametrize(
    "choices",
    [
        {"subject": "on", "unit": "firm", "period": "year"},
        {"subject": "treated", "unit": "firm", "period": "year", "start": "2013"},
        {"subject": "treated", "period": "day", "start": "2013-01-01"},
        {"subject": "treated", "period": "wave", "start": "W11"},
        {"subject": "treated", "period": "phase"},
        {"subject": "name", "treated": [f"f{n}" for n in range(1, 20, 2)], "period": "phase"},
    ],
)
def test_a_policy_is_a_difference_of_changes_however_the_file_marks_it(choices):
    firm, year = np.divmod(np.arange(120), 6)
    frame = pd.DataFrame(
        {"firm": firm, "year": 2010 + year, "treated": firm % 2, "y": line_data(120).y}
    )
    frame = frame.assign(on=frame.treated * (year > 2), phase=np.where(year > 2, "after", "before"))
    frame = frame.assign(
        day=pd.to_datetime(frame.year.astype(str)), wave=[f"W{8 + n}" for n in year]
    )
    frame["name"] = [f"f{n}" for n in firm]
    formula, options = proposed(frame, "policy", "y", **choices)
    means, result = (
        frame.groupby(["treated", "phase"]).y.mean().unstack(),
        fit(frame, formula, **options),
    )
    assert "event_study" in result
    assert result["answer"][0]["estimate"] == approx((means.after - means.before).diff()[1])


@pytest.mark.parametrize(
    ("frequency", "season"), [("ME", "month"), ("QS", "quarter"), ("B", "weekday"), ("W", "")]
)
def test_a_forecast_goes_on_in_the_files_own_periods(frequency, season):
    days = pd.date_range("2015-01-01", periods=83, freq=frequency)
    formula, options = proposed(LINE.assign(t=days[:80]), "forecast", "y", period="t", ahead="3")
    assert formula == "y ~ t" + f" + {season}(t)" * bool(season)
    assert options["predict"] == {"t": list(days[80:].strftime("%Y-%m-%d"))}


def test_a_case_that_is_half_typed_is_not_run():
    with pytest.raises(Incomplete, match="Fill in"):
        proposed(LINE, "cases", "y", columns=["x", "z"], cases={"x": ["1", "2"], "z": ["1", ""]})


def test_fit_without_a_formula_lists_the_columns_and_suggests_a_command_that_runs(
    capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert exit_status("fit", SAMPLES / "staff.csv") == 0
    printed = capsys.readouterr().out
    assert "600 rows and 4 columns" in printed and "depot" in printed
    assert exit_status(*shlex.split(printed.splitlines()[-1])[1:]) == 0
    assert (tmp_path / "report.html").exists()
    assert exit_status("fit", SAMPLES / "staff.csv", "--resamples", "0", "years ~ site") == 0
    assert exit_status("fit", SAMPLES / "staff.csv", "-o", "other.html") == 2


@pytest.mark.parametrize(
    ("hits", "formula"), [(20, "cbind(k, n - k) ~ x"), (5, "k ~ x + offset(log(n))")]
)
def test_a_count_that_reaches_its_total_is_of_yes_and_no(hits, formula):
    frame = LINE.assign(n=20, k=(hits * LINE.x / 9).round())
    assert proposed(frame, "drivers", "k", columns=["x"], exposure="n")[0] == formula


def test_a_name_with_a_backtick_can_be_chosen():
    frame = LINE.rename(columns={"x": "a`b"})
    formula = fit(frame, proposed(frame, "drivers", "y", columns=["a`b"])[0])["model"]["formula"]
    assert fit(frame, formula)["coefficients"][1]["estimate"] == approx(
        np.polyfit(LINE.x, LINE.y, 1)[0]
    )
