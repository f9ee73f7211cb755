"""Forecasts, against theory and against the recursion written out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import SAMPLES, fit, refusal, said
from pytest import approx
from scipy.signal import lfilter

import regreport


def series(rows=400, carry=0.0, feedback=0.0, seed=0):
    rng = np.random.default_rng(seed)
    t, x = np.arange(rows), rng.normal(size=rows)
    errors = lfilter([1], [1, -carry], rng.normal(size=rows))
    return pd.DataFrame(
        {"t": t, "x": x, "y": lfilter([1], [1, -feedback], 20 + t / 10 + x + errors)}
    )


def ahead(frame, formula, count=3, **options):
    future = {"t": np.arange(count) + len(frame), "x": np.linspace(-1, 1, count)}
    result = fit(frame, formula, time="t", predict=future, **options)
    return result, pd.DataFrame(result["predictions"])


def test_the_last_error_is_carried_forward_and_the_range_widens_as_theory_says():
    frame = series(1500, carry=0.8)
    found = ahead(frame, "y ~ t + x", 8)[1]
    line = smf.ols("y ~ t + x", frame).fit()
    errors, steps = line.resid.to_numpy(), np.arange(1, 9)
    carry = errors[1:] @ errors[:-1] / (errors[:-1] @ errors[:-1])
    future = pd.DataFrame({"t": 1499 + steps, "x": np.linspace(-1, 1, 8)})
    assert found.estimate.to_numpy() == approx(line.predict(future) + errors[-1] * carry**steps)
    ideal = 2 * 1.96 * np.sqrt(np.cumsum(0.64 ** (steps - 1)))
    assert (found.prediction_upper - found.prediction_lower).to_numpy() == approx(ideal, rel=0.12)
    assert (found.upper < found.prediction_upper).all() and not found.extrapolation.any()


def test_lags_come_from_the_history_and_the_earlier_forecasts():
    frame = series(feedback=0.6)
    result, found = ahead(frame, "y ~ t + x + lag(x) + lag(y)")
    level, *slopes = (one["estimate"] for one in result["coefficients"])
    y, before, expected = frame.y.iloc[-1], frame.x.iloc[-1], []
    for t, x in zip((400, 401, 402), (-1, 0, 1), strict=True):
        y, before = level + np.dot(slopes, [t, x, before, y]), x
        expected.append(y)
    assert found.estimate.to_numpy() == approx(expected, abs=0.15)


def test_a_logged_response_feeds_on_itself_and_is_given_in_its_units():
    frame = series(feedback=0.6)
    logs = ahead(frame, "y ~ t + x + lag(y)")[1]
    found = ahead(frame.assign(y=np.exp(frame.y / 50)), "log(y) ~ t + x + lag(log(y))")[1]
    assert found.prediction_lower.to_numpy() == approx(np.exp(logs.prediction_lower / 50))


def test_the_backtest_is_set_against_the_last_value_and_losing_lowers_the_verdict():
    walk = series(120).assign(y=lambda d: np.cumsum(np.cumsum(d.x.to_numpy()[::-1])))
    result = ahead(walk[["t", "y"]], "y ~ 1", 1)[0]
    origins = 60 + np.linspace(0, 59, 40).astype(int)
    steps = walk.y.to_numpy()[origins] - walk.y.to_numpy()[origins - 1]
    assert result["forecast"]["naive_error"] == approx([np.sqrt(np.mean(steps**2))], rel=0.1)
    seasons = series(120).assign(y=lambda d: 10 * (d.t % 12 == 3) + d.x / 9).iloc[:100]
    lost = ahead(seasons[["t", "y"]], "y ~ t", 6)[0]
    assert lost["verdict"] != "sound" and lost["trust"]["forecast"] != "pass"


def test_a_model_of_time_alone_needs_only_the_periods():
    model = SAMPLES / "orders.csv", "orders ~ month + month(month)"
    report = regreport.analyze(*model, time="month", predict=SAMPLES / "next_months.csv")
    result, page = report.to_dict(), report.render("html").decode()
    assert [one["kind"] for one in result["answer"]] == [
        "prediction",
        "prediction",
        "prediction_error",
    ]
    assert (
        result["verdict"] == "sound" and "The forecast by period" in page and "For 2025-06" in page
    )


def test_scenarios_within_the_series_are_no_forecast():
    assert "forecast" not in fit(series(), "y ~ t + x", time="t", predict={"t": [5], "x": [0]})


@pytest.mark.parametrize(
    ("formula", "times", "words"),
    [
        ("y ~ lag(y)", [400, 402], "every period"),
        ("y ~ lag(y)", [401, 400], "in order"),
        ("y ~ I(lag(y)^2)", [400], "plain lags"),
        ("y ~ lag(x)", [400, 401], "no value for"),
    ],
)
def test_what_cannot_be_forecast_is_refused(formula, times, words):
    assert words in refusal(series(), formula, time="t", predict={"t": times})


def seasonal():
    frame = series(120)
    return frame.assign(y=50 + 10 * np.sin(frame.t * np.pi / 6) + frame.x)[["t", "y"]]


def test_a_gap_in_the_history_does_not_shift_the_seasons_of_the_backtest():
    gappy = seasonal().drop([70, 90])
    result = fit(gappy, "y ~ factor(t %% 12)", time="t", predict={"t": range(120, 126)})
    # Two independent errors of size 1 lie between a value and that of a year before.
    assert np.mean(result["forecast"]["naive_error"]) == approx(np.sqrt(2), rel=0.25)


@pytest.mark.parametrize("gap", [30, 100])
def test_a_seasonal_lag_reaches_across_a_gap(gap):
    frame = seasonal()
    result = fit(frame.drop(gap), "y ~ lag(y, 12)", time="t", predict={"t": range(120, 126)})
    level, slope = (one["estimate"] for one in result["coefficients"])
    expected = level + slope * frame.y.to_numpy()[108:114]
    assert [one["estimate"] for one in result["predictions"]] == approx(expected, abs=0.5)


def test_a_history_that_is_mostly_gaps_is_refused():
    assert "150 of the 400" in refusal(
        series().drop(range(100, 250)), "y ~ t", time="t", predict={"t": [400]}
    )


def test_a_horizon_far_beyond_the_history_is_a_blind_spot():
    result = ahead(series(60), "y ~ t + x", 40)[0]
    assert result["verdict"] == "caution" and "40 periods ahead, from a history of 60" in said(
        result
    )


def test_a_year_with_a_fraction_is_named_as_its_month():
    frame = seasonal().assign(t=lambda d: 2000 + d.t / 12)
    result = fit(frame, "y ~ t", time="t", predict={"t": [2010 + 1 / 12]})
    assert result["answer"][0]["text"].startswith("For 2010-02, ")
