"""Aliasing, bad scaling and rows that cannot be used."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, keys, line_data, names, of_method, refusal, said
from pytest import approx

import regreport


def exact_least_squares(rows, y):
    """The normal equations in rational arithmetic."""
    width = len(rows[0])
    both = [[*map(Fraction, row), Fraction(value)] for row, value in zip(rows, y, strict=True)]
    system = [[sum(r[i] * r[j] for r in both) for j in range(width + 1)] for i in range(width)]
    for k in range(width):
        pivot = [value / system[k][k] for value in system[k]]
        system = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in system]
        system[k] = pivot
    return [float(row[-1]) for row in system]


def test_years_cubed_keep_their_digits():
    frame = line_data(30).assign(year=np.arange(1991, 2021))
    expected = exact_least_squares([[1, t, t**2, t**3] for t in range(1991, 2021)], frame.y)
    assert estimates(fit(frame, "y ~ year + I(year^2) + I(year^3)")) == approx(expected, rel=1e-6)


def test_interaction_with_a_timestamp_is_not_taken_for_aliased():
    frame = line_data(30).assign(sec=1_700_000_000 + 7 * np.arange(30), on=[0, 1] * 15)
    rows = [[1, s, on, s * on] for s, on in zip(frame.sec.tolist(), frame.on.tolist(), strict=True)]
    assert estimates(fit(frame, "y ~ sec * on")) == approx(
        exact_least_squares(rows, frame.y), rel=1e-5
    )


def test_aliased_columns_go_from_left_to_right():
    frame = line_data().assign(total=lambda d: d.x + d.z, one=3.0)
    result = fit(frame, "y ~ total + one + x + z")
    assert names(result) == ["(Intercept)", "total", "x"]
    assert "z cannot be estimated" in said(result) and "one cannot" in said(result)


def test_empty_cell_loses_its_coefficient_and_the_effects_that_need_it():
    frame = line_data(30).assign(a=["p", "p", "q"] * 10, b=["r", "s", "r"] * 10)
    result = fit(frame, "y ~ a * b")
    assert names(result) == ["(Intercept)", "aq", "bs"]
    assert result["effects"] == [] and "effect_lost" in keys(result)


def test_vanished_level_is_named():
    frame = line_data(30).assign(g=["a", "b"] * 14 + ["gone"] * 2)
    assert "“gone”" in said(fit(frame.assign(x=frame.x.where(frame.g != "gone")), "y ~ x + g"))


def test_perfect_fit_gets_no_verdicts():
    result = fit(line_data().assign(y=lambda d: 32 + 1.8 * d.x), "y ~ x", resamples=200)
    assert estimates(result) == approx([32, 1.8])
    assert result["checks"] == {} and result["coefficients"][1]["intervals"] == {}


def test_slope_keeps_its_interval_under_cluster_fixed_effects():
    frame = line_data().assign(firm=np.arange(60) % 6)
    lower = of_method(fit(frame, "y ~ x + factor(firm)", cluster="firm"), "jackknife", "lower")
    assert np.isfinite(lower[1]) and np.isnan(lower[2:]).all()


def test_rows_without_a_cluster_time_or_weight_are_dropped_once():
    frame = line_data().assign(firm=np.arange(60.0) % 6, t=np.arange(60.0), w=1.0)
    frame.loc[0, "firm"] = frame.loc[1, "t"] = frame.loc[[1, 2], "w"] = np.nan
    frame.loc[3, "w"] = 0
    result = fit(frame, "y ~ x", cluster="firm", time="t", weights="w")
    assert result["data"]["missing"] == {"firm": 1, "t": 1, "w": 2}
    assert estimates(result) == approx(np.polyfit(frame.x[4:], frame.y[4:], 1)[::-1])
    assert result["coefficients"][1]["recommended"] == "jackknife"


@pytest.mark.parametrize(
    ("values", "option", "words"),
    [
        (np.arange(60) - 1, "weights", "negative"),
        (np.arange(60) // 2, "time", "--cluster"),
        (np.r_[np.arange(19), [np.nan] * 41], "time", "at least 20"),
        (np.arange(60) % 2, "cluster", "at least 3"),
        (["a", "b"] * 30, "time", "numbers or dates"),
    ],
)
def test_unusable_structure_is_refused(values, option, words):
    assert words in refusal(line_data().assign(s=values), "y ~ x", **{option: "s"})


@pytest.mark.parametrize("rows", [3, 4, 5, 7])
def test_tiny_samples_give_a_whole_report(rows, tmp_path):
    frame = pd.DataFrame({"x": np.arange(rows), "y": np.arange(rows) ** 2 % 5})
    regreport.analyze(frame, "y ~ x", resamples=200).save(path := tmp_path / "report.html")
    assert "Not checked" in path.read_text(encoding="utf-8")
