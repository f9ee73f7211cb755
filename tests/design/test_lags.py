"""lag() and diff() against a merge on the firm and the period."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import SAMPLES, estimates, fit, keys, refusal, said
from pytest import approx

PANEL = pd.read_csv(SAMPLES / "grunfeld.csv").sample(frac=0.85, random_state=0)
BY_FIRM = {"cluster": "firm", "time": "year"}
X = np.random.default_rng(0).uniform(1, 9, 60)
SERIES = pd.DataFrame({"x": X, "y": 2 * X + np.roll(X, 1) + np.sin(np.arange(60) ** 2)})


def earlier(name, years):
    moved = PANEL.assign(year=PANEL.year + years)
    return PANEL[["firm", "year"]].merge(moved, "left")[name].to_numpy()


def test_a_lag_crosses_neither_a_gap_nor_a_firm():
    frame = PANEL.assign(a=earlier("value", 2), b=np.log(PANEL.capital / earlier("capital", 1)))
    expected = smf.ols("invest ~ value + a + b", frame).fit()
    result = fit(PANEL, "invest ~ value + lag(value, k = 2) + diff(log(capital))", **BY_FIRM)
    assert estimates(result) == approx(expected.params.to_numpy())
    assert f"{len(PANEL) - int(expected.nobs)} rows were left out for lack of the earlier" in said(
        result
    )
    assert "data_missing" not in keys(result)


@pytest.mark.parametrize(
    "right", ["value + lag(value) + lag(value, 2)", "lag(value, 1) + lag(value, 2)"]
)
def test_an_effect_sums_over_its_lags(right):
    result = fit(PANEL, f"invest ~ {right}", **BY_FIRM)
    assert [one["estimate"] for one in result["effects"]] == approx([estimates(result)[1:].sum()])


def test_a_logged_variable_sums_too():
    result = fit(PANEL, "log(invest) ~ log(value) + lag(log(value))", **BY_FIRM)
    assert result["answer"][0]["estimate"] == approx(np.log(1.1) * estimates(result)[1:].sum())


def test_each_earlier_response_stands_alone():
    result = fit(PANEL, "log(invest) ~ lag(log(invest)) + lag(log(invest), 2)", **BY_FIRM)
    assert [one["estimate"] for one in result["answer"]] == approx(
        np.log(1.1) * estimates(result)[1:]
    )


@pytest.mark.parametrize(
    "times",
    [
        *(
            pd.date_range("2020-01-01", periods=60, freq=f)
            for f in ("D", "B", "W", "ME", "QS", "YS", "h")
        ),
        np.round(1960 + np.arange(60) / 12, 3),
        5 * np.arange(60),
    ],
)
def test_a_period_is_the_step_of_the_times(times):
    frame = SERIES.assign(t=times, before=np.roll(X, 1))
    expected = smf.ols("y ~ before", frame.drop([0, 30, 31, 32])).fit().params
    assert estimates(fit(frame.drop([30, 31]), "y ~ lag(x)", time="t")) == approx(
        expected.to_numpy()
    )


def test_a_scenario_has_lasted_unless_it_gives_the_lag():
    frame, one = SERIES.assign(t=range(60)), pd.DataFrame({"x": [4]})
    for scenario, before in ((one, 4), (one.assign(**{"lag(x, 1)": 6}), 6)):
        result = fit(frame, "y ~ x + lag(x)", time="t", predict=scenario)
        assert result["predictions"][0]["estimate"] == approx(estimates(result) @ [1, 4, before])


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("invest ~ lag(value)", {}, "Give --time"),
        ("invest ~ lag(value)", {"time": "year"}, "more than once"),
        ("invest ~ lag(value, -1)", BY_FIRM, "whole number from 1"),
        ("invest ~ lag(value, capital)", BY_FIRM, "whole number"),
        ("invest ~ lag(value)", {"cluster": "firm", "time": "capital"}, "evenly spaced"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    assert words in refusal(PANEL, formula, **options)
