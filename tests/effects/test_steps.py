"""The change that a sentence speaks of."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, estimates, fit, line_data, page_one, refusal, said
from pytest import approx

import regreport

LINE = line_data(200)
RNG = np.random.default_rng(0)


def first(*arguments, **options):
    return fit(*arguments, **options)["answer"][0]


@pytest.mark.parametrize(("spread", "size"), [(0.03, 0.02), (2, 1), (12, 10), (54, 50), (3e4, 2e4)])
def test_the_default_step_is_an_ordinary_one(spread, size):
    frame = LINE.assign(z=LINE.z / LINE.z.std() * spread)
    found = first(frame, "y ~ z")
    assert found["step"]["size"] == size
    assert found["estimate"] == approx(size * np.polyfit(frame.z, frame.y, 1)[0])


def test_a_year_keeps_its_step():
    assert first(LINE.assign(year=1960 + LINE.index % 60), "y ~ year")["step"]["size"] == 1


@pytest.mark.parametrize("family", ["linear", "robust", "poisson", "logistic"])
@pytest.mark.parametrize(
    ("step", "moved"), [("2.5", lambda x: x + 2.5), ("2.5%", lambda x: 1.025 * x)]
)
def test_a_chosen_step_is_a_difference_of_predictions(family, step, moved):
    frame = LINE.assign(y=1 * (LINE.y > 7) if family == "logistic" else LINE.y.clip(0).round())
    result = fit(frame, "y ~ x + z", family=family, step={"x": step})
    level, slope, other = estimates(result)
    back = {"poisson": np.exp, "logistic": lambda x: 1 / (1 + np.exp(-x))}.get(family, lambda x: x)
    # A step that would leave the data ends at their edge.
    start = np.minimum(frame.x, frame.x.max() / 1.025 if "%" in step else frame.x.max() - 2.5)
    low, high = (back(level + slope * x + other * frame.z).mean() for x in (start, moved(start)))
    assert result["answer"][0]["estimate"] == approx(high - low)
    assert f"x is {step} higher" in result["answer"][0]["text"]
    assert result["effects"][0] == approx(fit(frame, "y ~ x + z", family=family)["effects"][0])


def test_a_step_holds_beside_other_models_and_in_the_remedy():
    frame = LINE.eval("y = y + x**2")
    result = fit(frame, "y ~ x + z", step=["x=2", "z=3"], focus="x", beside="Raw")
    assert "x is 2 higher" in page_one(
        frame, result["remedy"]["formula"], **result["remedy"]["options"]
    )


def test_a_date_takes_a_period():
    frame = LINE.assign(day=pd.to_datetime(LINE.index * 9, unit="D"))
    assert "each passing week" in first(frame, "y ~ day", step="day=week")["text"]


@pytest.mark.parametrize(
    ("formula", "step", "words"),
    [
        ("y ~ x", "x=-1", "positive number"),
        ("y ~ x", "x=0", "positive number"),
        ("y ~ x", "x=ten", "positive number"),
        ("y ~ x", "w=1", "not a predictor"),
        ("y ~ I(z / x)", "x=1", "only part of z/x"),
        ("y ~ z", "z=5%", "above zero"),
        ("y ~ log(x)", "x=50", "so far apart"),
        ("y ~ I(x > 5)", "x=1", "has groups"),
    ],
)
def test_a_step_without_a_meaning_is_refused(formula, step, words):
    assert words in refusal(LINE, formula, step=step)


def test_effects_on_one_axis_are_drawn_for_steps_of_a_like_size():
    frame = LINE.assign(a=RNG.normal(0, 50, 200), b=RNG.normal(size=200))
    report = regreport.analyze(frame, "y ~ x + z + a + b", step="a=1", resamples=0)
    assert "x, +2, z, +1, a, +50 and b, +1" in report.render("html").decode()


def test_a_logistic_effect_that_varies_widely_is_given_at_its_extremes():
    age = RNG.integers(9, 18, 2000)
    frame = pd.DataFrame({"age": age, "y": 1.6 * (age - 13.2) > RNG.logistic(size=2000)})
    result = fit(frame, "y ~ age", family="logistic")
    chance = 1 / (1 + np.exp(-estimates(result) @ [[1, 1], [13, 14]]))
    steepest = f"it is {100 * np.diff(chance)[0]:.0f} points starting from 13, and"
    assert steepest in result["answer"][0]["text"]


def test_each_group_has_its_rate_on_a_readable_base_where_they_do_not_differ():
    frame = pd.DataFrame({"ward": list("abc") * 20, "days": RNG.integers(900, 3000, 60)})
    frame["falls"] = RNG.poisson(0.004 * frame.days)
    found = first(
        frame, "falls ~ ward + offset(log(days))", family="poisson", units={"days": "days"}
    )
    totals = frame.groupby("ward").sum()
    assert "per 1,000 days" in found["text"] and not found["clear"]
    for ward, rate in (1000 * totals.falls / totals.days).items():
        assert f"{rate:.2f} for “{ward}”" in found["text"]


def test_codes_that_are_stated_as_a_slope_are_pointed_out():
    frame = LINE.assign(district=1 + LINE.index % 4, rooms=1 + LINE.index % 5)
    text = said(result := fit(frame, "y ~ district + rooms"))
    assert result["verdict"] == "caution" and "factor(district)" in result["remedy"]["formula"]
    assert "1 to 4 of district look like codes" in text and "of rooms look" not in text


def test_an_unclear_statement_has_an_interval_that_holds_zero():
    found = []
    for seed in range(12):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(80, 21))).add_prefix("x")
        found += [one for one in fit(frame, "x0 ~ .")["answer"] if one["kind"] == "effect"]
    picked = [one for one in found if one["p_value"] < 0.05 and not one["clear"]]
    assert picked and all(one["lower"] < 0 < one["upper"] for one in picked)


def test_a_label_can_name_an_expression():
    frame = LINE.assign(cpi=1 + LINE.index / 200)
    names = {"labels": {"x / cpi": "real price"}, "units": {"x/cpi": "$"}}
    assert "Where real price is $1 higher" in first(frame, "y ~ I(x/cpi)", **names)["text"]
    assert "log(real price)" in page_one(frame, "y ~ log(x/cpi)", resamples=0, **names)
    assert "no column" in refusal(frame, "y ~ x", labels={"x/ppi": "real price"})


def test_importance_leaves_the_title_and_the_chart_to_the_focus():
    model = SAMPLES / "pay.csv", "log(salary) ~ sex + grade + tenure"
    page = (
        regreport.analyze(*model, focus="sex", importance=True, resamples=0).render("html").decode()
    )
    assert "<title>Differences in salary by sex" in page
    assert page.index("Each variable’s share") > page.index('id="data"')


def test_a_step_along_a_curve_starts_where_it_is_said_to():
    text = first(LINE.eval("y = x**2 + z / 99"), "y ~ x + I(x^2)", step="x=4")["text"]
    for rise, start in re.findall(r"rise of (\d+) when \w+ starts at ([\d.]*\d)", text):
        assert float(start) <= 5 and int(rise) == approx(8 * float(start) + 16, abs=1)
    assert text.count("starts at") == 2


def test_a_large_step_says_where_it_starts_and_a_percentage_makes_no_line_curved():
    text = first(LINE.eval("y = y > 7"), "y ~ x", family="logistic", step="x=5")["text"]
    assert f"for starts from {LINE.x.min():.3f} to {LINE.x.max() - 5:.3f}" in text
    assert "curved" not in first(LINE, "y ~ x", step="x=10%")["text"]


def test_an_exposure_in_thousands_is_worded_in_its_own_units():
    frame = LINE.assign(people=RNG.integers(5000, 9000, 200), cases=RNG.poisson(40, 200))
    found = first(frame, "cases ~ x + offset(log(people / 1000))", family="poisson")
    assert "per 1,000 units of people" in found["text"]
