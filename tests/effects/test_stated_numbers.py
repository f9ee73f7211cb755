"""Each number on page one is a difference between two predictions that the data could have."""

import numpy as np
import pandas as pd
import pytest
from helpers import estimates, fit, least_squares, page_one, refusal
from pytest import approx

RNG = np.random.default_rng(11)
ROWS = 240
NOISE = RNG.standard_normal(ROWS)
AGE = RNG.integers(40, 81, ROWS)
OVER = AGE >= 65
VISITS = pd.DataFrame(
    {"age": AGE, "post": 1 * OVER, "y": 0.2 * AGE + OVER * (5 + (AGE - 65)) + NOISE}
)


@pytest.fixture
def rng():
    return np.random.default_rng(12)


def stated(result, variable):
    return next(one for one in result["answer"] if one.get("variable") == variable)


def test_a_step_is_a_finite_change_and_not_a_slope_times_its_size(rng):
    spend = np.round(rng.lognormal(7, 1.5, ROWS)) * (np.arange(ROWS) % 10 > 0)
    frame = pd.DataFrame({"spend": spend, "y": 40 + 4 * np.log(spend + 1) + NOISE})
    result = fit(frame, "y ~ log(spend + 1)")
    size = result["answer"][0]["step"]["size"]
    start = np.minimum(spend, spend.max() - size)
    change = estimates(result)[1] * np.mean(np.log(start + size + 1) - np.log(start + 1))
    assert result["answer"][0]["estimate"] == approx(change)
    assert change < np.ptp(frame.y)


def test_no_step_leaves_a_rating_scale(rng):
    x = rng.integers(1, 6, ROWS)
    frame = pd.DataFrame({"x": x, "y": x**3 + NOISE})
    curve, start = np.poly1d(np.polyfit(x, frame.y, 3)), np.minimum(x, 4)
    result = fit(frame, "y ~ poly(x, 3)")
    assert result["answer"][0]["estimate"] == approx(np.mean(curve(start + 1) - curve(start)))


@pytest.mark.parametrize("others", ["", " + students"])
def test_a_ratio_is_stated_per_unit_of_the_ratio(rng, others):
    teachers = rng.uniform(10, 200, ROWS)
    frame = pd.DataFrame({"teachers": teachers, "students": teachers * rng.uniform(14, 25, ROWS)})
    frame["y"] = 700 - 2 * frame.students / teachers + NOISE
    result = fit(frame, f"y ~ I(students/teachers){others}")
    assert [e["estimate"] for e in result["effects"]] == approx(estimates(result)[1:])
    assert result["answer"][0]["text"].startswith("Where students/teachers is 1 higher")


def test_a_product_beside_its_factors_is_an_interaction(rng):
    frame = pd.DataFrame({"a": rng.normal(2, 1, ROWS), "b": rng.normal(3, 1, ROWS), "y": NOISE})
    spelled, crossed = (fit(frame, f)["effects"] for f in ("y ~ a + b + I(a * b)", "y ~ a * b"))
    assert [e["estimate"] for e in spelled] == approx([e["estimate"] for e in crossed])


@pytest.mark.parametrize(
    ("formula", "variable", "cutoff"),
    [
        ("y ~ I(age - 65) * I(age >= 65)", "I(age >= 65)", 65),
        ("y ~ age * I(age > 64.5)", "I(age > 64.5)", 64.5),
        ("y ~ age * post", "post", 65),
    ],
)
def test_a_threshold_is_stated_as_the_jump_at_the_cutoff(formula, variable, cutoff):
    lines = [np.polyfit(AGE[side], VISITS.y[side], 1) for side in (OVER, ~OVER)]
    result = fit(VISITS, formula)
    jump = stated(result, variable)
    assert jump["estimate"] == approx(np.polyval(lines[0] - lines[1], cutoff))
    assert jump["kind"] == "jump" and f"where age is {cutoff}," in jump["text"]
    slope = stated(result, "age")
    assert slope["estimate"] / slope["step"]["size"] == approx(
        np.where(OVER, *np.array(lines)[:, 0]).mean()
    )


def test_a_square_that_the_file_holds_moves_with_its_root():
    frame = VISITS.assign(agesq=AGE**2 / 100)
    (from_file,), (from_formula,) = (
        fit(frame, formula)["answer"] for formula in ("y ~ age + agesq", "y ~ age + I(age^2)")
    )
    assert from_file["text"] == from_formula["text"]


def test_a_nested_factor_and_its_outer_one_both_have_effects(rng):
    site = rng.integers(6, size=ROWS)
    frame = pd.DataFrame({"arm": np.where(site < 3, "a", "b"), "site": [f"s{s}" for s in site]})
    frame["y"] = site + NOISE
    result = fit(frame, "y ~ arm / site")
    arms, sites = (frame.groupby(name).y.mean() for name in ("arm", "site"))
    means = {**arms, **sites}
    pairs = [(e["level"], e["reference"]) for e in result["effects"]]
    assert pairs == [("b", "a"), ("s1", "s0"), ("s2", "s0"), ("s4", "s3"), ("s5", "s3")]
    assert [e["estimate"] for e in result["effects"]] == approx(
        [means[level] - means[reference] for level, reference in pairs]
    )
    assert result["verdict"] == "sound"


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_effects_are_averaged_with_the_weights(rng, family):
    offer, rural = np.arange(ROWS) % 2, np.arange(ROWS) < 180
    y = 1 * (rng.random(ROWS) < 0.5 + offer * np.where(rural, -0.3, 0.3))
    frame = pd.DataFrame({"y": y, "offer": offer, "rural": rural, "w": np.where(rural, 1.5, 30)})
    gaps = frame.pivot_table("y", "rural", "offer").diff(axis=1)[1]
    result = fit(frame, "y ~ offer * rural", weights="w", family=family)
    wanted = np.average(gaps, weights=frame.groupby("rural").w.sum())
    assert result["answer"][0]["estimate"] == approx(wanted) and wanted > 0


def test_groups_are_compared_alike_with_and_without_an_intercept():
    frame = pd.DataFrame(
        {"g": list("abc") * (ROWS // 3), "y": 10 + np.repeat(NOISE[: ROWS // 3], 3) + NOISE / 9}
    )
    (without,), (usual,) = (fit(frame, formula)["answer"] for formula in ("y ~ 0 + g", "y ~ g"))
    assert "3 groups" in without["text"] and not without["clear"]
    assert without["p_value"] == approx(usual["p_value"])


def test_two_chances_are_given_with_their_gap():
    frame = pd.DataFrame({"offer": np.repeat([0, 1], 1000), "y": 0})
    frame.loc[[*range(18), *range(1000, 1038)], "y"] = 1
    text = page_one(frame, "y ~ offer", resamples=0)
    assert "3.8% with offer, against 1.8% without: 2.0 percentage points" in text


def test_a_curve_that_is_flat_at_both_ends_is_still_a_curve(rng):
    x = rng.uniform(-6, 6, ROWS)
    frame = pd.DataFrame({"x": x, "y": 5 * np.tanh(x) + NOISE / 2})
    assert "The relation is curved" in fit(frame, "y ~ ns(x, df = 6)")["answer"][0]["text"]


def test_parts_of_a_date():
    days = pd.Series(pd.date_range("1968-11-03 13:00", periods=ROWS, freq="9D"))
    frame = pd.DataFrame({"d": days, "y": NOISE})
    parts = {"month": days.dt.month, "quarter": days.dt.quarter, "weekday": days.dt.day_of_week}
    for (name, part), second in zip(parts.items(), ("Feb", "Q2", "Tue"), strict=True):
        result = fit(frame, f"y ~ year(d) + {name}(d)")
        x = np.column_stack([np.ones(ROWS), days.dt.year, pd.get_dummies(part, drop_first=True)])
        assert estimates(result) == approx(least_squares(x.astype(float), NOISE))
        assert result["coefficients"][2]["name"] == f"{name}(d){second}"
    december = NOISE[days.dt.month == 12].mean()
    for test in ("month(d) == 12", 'month(d) == "Dec"'):
        assert estimates(fit(frame, f"y ~ I({test})")).sum() == approx(december)
    assert "must hold dates" in refusal(VISITS, "y ~ month(age)")


def test_a_symmetric_u_has_no_direction():
    x = np.resize(np.arange(-3, 4), 238)
    (said,) = fit(pd.DataFrame({"x": x, "y": x**2 + NOISE[:238]}), "y ~ x + I(x^2)")["answer"]
    assert not said["clear"] and "no clear direction" in said["text"] and "curved" in said["text"]


def test_a_ratio_may_have_a_denominator_with_two_values(rng):
    index = np.resize([1.1, 1.5], ROWS)
    frame = pd.DataFrame({"cpi": index, "price": index**3 * rng.uniform(9, 11, ROWS), "y": NOISE})
    assert [one["variable"] for one in fit(frame, "y ~ log(price/cpi)")["answer"]] == ["price/cpi"]
