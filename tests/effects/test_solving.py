"""The value that gives a response, against algebra and against the predictions themselves."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, keys, line_data, refusal
from pytest import approx

import regreport

LINE = line_data(300)


def solved(frame, formula, given, **options):
    result = fit(frame, formula, solve_for="x", predict=given, **options)
    return result, result["predictions"][0]


@pytest.mark.parametrize(
    "options",
    [{}, {"family": "robust"}, {"cluster": "batch"}, {"weights": "w", "weight_kind": "precision"}],
)
def test_the_interval_is_every_value_whose_own_interval_holds_the_reading(options):
    frame = LINE.assign(batch=LINE.index // 10, w=1 + LINE.index % 3)
    result, found = solved(frame, "y ~ x + z", {"y": [7.5], "z": [0.5]}, **options)
    level, slope, other = estimates(result)
    assert found["estimate"] == approx((7.5 - level - 0.5 * other) / slope)
    ends = ["lower", "upper", "prediction_lower", "prediction_upper"]
    at_ends = fit(
        frame, "y ~ x + z", predict={"x": [found[end] for end in ends], "z": [0.5] * 4}, **options
    )
    opposite = ["upper", "lower", "prediction_upper", "prediction_lower"]
    assert [one[end] for one, end in zip(at_ends["predictions"], opposite, strict=True)] == approx(
        [7.5] * 4, rel=1e-4
    )


def test_logarithms_are_undone():
    frame = LINE.assign(y=np.exp(1 + 0.7 * np.log(LINE.x) + LINE.z / 20))
    result, found = solved(frame, "log(y) ~ log(x)", {"y": [8]})
    level, slope = estimates(result)
    assert found["estimate"] == approx(np.exp((np.log(8) - level) / slope), rel=1e-5)


def test_a_chance_gives_the_effective_dose():
    result, found = solved(LINE.eval("y = y > 7"), "y ~ x", {"y": [0.5, 0.9]}, family="logistic")
    level, slope = estimates(result)
    assert (
        found["estimate"] == approx(-level / slope, rel=1e-5) and found["prediction_lower"] is None
    )
    assert "Where the chance of y is 50%" in result["answer"][0]["text"]


def test_a_count_is_reached_on_its_own_exposure():
    frame = LINE.assign(days=10 + LINE.index % 9)
    frame["y"] = np.random.default_rng(1).poisson(frame.days * np.exp(frame.x / 4))
    result, found = solved(
        frame, "y ~ x + offset(log(days))", {"y": [50], "days": [12]}, family="poisson"
    )
    level, slope = estimates(result)
    assert found["estimate"] == approx((np.log(50 / 12) - level) / slope, rel=1e-5)
    assert found["prediction_lower"] < found["lower"] < found["upper"] < found["prediction_upper"]


def test_a_missed_curve_moves_the_value_to_that_of_a_real_refit():
    frame = LINE.eval("y = x**2 + z")
    result = solved(frame[["x", "y"]], "y ~ x", {"y": [25]})[0]
    (moved,) = [
        one for one in result["alternatives"] if one["concern"] == "linearity" and one.get("row")
    ]
    assert moved["estimate"] == approx(np.roots(np.polyfit(frame.x, frame.y - 25, 2)).max())
    rerun = regreport.analyze(frame, result["remedy"]["formula"], **result["remedy"]["options"])
    assert result["answer"][0]["verdict"] == "problem" and rerun.predictions.estimate[0] == approx(
        5, abs=0.05
    )


@pytest.mark.parametrize(
    ("y", "formula", "target", "words", "key"),
    [
        ("z", "y ~ x", 0, "anywhere at all", "solution_loose"),
        ("(x - 5)**2 + z", "y ~ x + I(x^2)", 9, "separate stretches", "solution_loose"),
        ("(x - 5)**2 + z", "y ~ x + I(x^2)", -20, "never gets there", "solution_unreached"),
        ("x + z", "y ~ x", 13, "unlike any case", "predictions_outside"),
    ],
)
def test_a_value_that_the_data_do_not_settle_is_said_to_be_so(y, formula, target, words, key):
    report = regreport.analyze(
        LINE.eval(f"y = {y}")[["x", "y"]],
        formula,
        solve_for="x",
        predict={"y": [target] * 3},
        resamples=0,
    )
    result = report.to_dict()
    assert words in result["answer"][0]["text"] and key in keys(result) and report.render("html")
    assert result["verdict"] != "sound"


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x", {"predict": None}, "needs a --predict"),
        ("y ~ x", {"predict": {"x": [1]}}, 'no column "y"'),
        ("y ~ z", {}, "not a predictor"),
        ("y ~ I(x > 5)", {}, "column of numbers"),
        ("y ~ x + square", {}, "made from"),
        ("y ~ x + lag(x)", {"time": "t"}, "lags"),
        ("I(y / t) ~ x", {}, "one column"),
        ("log(t) ~ x", {"predict": {"t": [-1]}}, "log(t)"),
        ("I(y > 7) ~ x", {"family": "logistic"}, "between 0 and 1"),
        ("y ~ x | g", {}, "absorbed"),
    ],
)
def test_what_cannot_be_solved_is_refused(formula, options, words):
    frame = LINE.assign(square=LINE.x**2, t=LINE.index + 1, g=LINE.index % 5)
    assert words in refusal(
        frame, formula, **{"solve_for": "x", "predict": pd.DataFrame({"y": [7]})} | options
    )


def test_one_reading_is_never_surer_than_an_average():
    frame = LINE.assign(y=np.exp(LINE.x / 2) + LINE.z / 9, batch=LINE.index % 8)
    result, found = solved(frame, "y ~ log(x)", {"y": [200]}, cluster="batch")
    assert found["prediction_lower"] <= found["lower"] < found["upper"] <= found["prediction_upper"]
    assert [one["kind"] for one in result["answer"]] == ["prediction"]


def test_another_analysis_gives_its_interval_as_the_answer_does():
    frame = LINE.eval("y = x / 12 + z")[["x", "y"]]
    result = solved(frame, "y ~ x", {"y": [0.7]})[0]
    (without,) = [one for one in result["alternatives"] if one["concern"] == "influence"]
    rows = [int(n) - 1 for n in re.findall(r"\d+", without["text"].split(", the")[0])]
    refit = solved(frame.drop(rows), "y ~ x", {"y": [0.7]})[1]
    assert [without["lower"], without["upper"]] == approx([refit["lower"], refit["upper"]], rel=0.1)


def test_a_year_is_written_as_one():
    assert (
        "matching x is 2005."
        in solved(LINE.eval("x = x + 2000"), "y ~ x", {"y": [7.5]})[0]["answer"][0]["text"]
    )
