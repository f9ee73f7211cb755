"""Faults that the coefficients do not show: each is found, and its remedy works when it is run."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, exit_status, fit, keys, line_data, page_one, refusal, said
from pytest import approx
from worlds import WORLDS

import regreport


def run(name, seed=0, **options):
    world = WORLDS[name]
    frame = world.draw(np.random.default_rng(seed))
    return frame, fit(frame, world.formula, **world.options | options)


@pytest.mark.parametrize(
    ("name", "key", "formula", "options"),
    [
        ("treated schools, undeclared", "independence_undeclared", "y ~ x", {"cluster": "school"}),
        (
            "treated schools, clustered by room",
            "independence_undeclared",
            "y ~ x",
            {"cluster": "school"},
        ),
        ("pairs taken as unpaired", "independence_pairs", "y ~ x", {"cluster": "person"}),
        (
            "yearly shocks, clustered by firm",
            "omitted_period",
            "y ~ x + factor(year)",
            {"cluster": "firm"},
        ),
        ("weekends", "omitted_period", "y ~ x + weekday(t)", {"time": "t"}),
        ("a peak month", "omitted_period", "y ~ x + month(t)", {"time": "t"}),
        ("a shared trend", "omitted_period", "y ~ x + t", {"time": "t"}),
        ("a code of 888", "data_codes", "y ~ x", {"missing": ["888"]}),
        ("a category as a slope", "linearity_wrong", "y ~ factor(x)", {}),
        ("a saturating curve", "linearity_wrong", "y ~ sqrt(x)", {}),
    ],
)
def test_remedy_is_the_true_model_and_gives_what_it_promised(name, key, formula, options):
    frame, result = run(name)
    assert key in keys(result) and result["verdict"] != "sound"
    remedy = result["remedy"]
    assert (remedy["formula"], remedy["options"]) == (formula, options | {"resamples": 0})
    rerun = regreport.analyze(frame, remedy["formula"], **remedy["options"]).to_dict()
    assert key not in keys(rerun) and rerun["verdict"] == remedy["verdict"]
    text = page_one(frame, WORLDS[name].formula, resamples=0, **WORLDS[name].options)
    assert f"The answer then reads: {rerun['answer'][0]['text']}" in text


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("copied rows", "data_copies"),
        ("a capped response", "data_pile"),
        ("a third unanswered", "data_missing"),
        ("a lagged response, serial errors", "independence_lagged"),
    ],
)
def test_fault_without_a_remedy_is_not_sound(name, key):
    result = run(name)[1]
    assert key in keys(result) and result["verdict"] != "sound" and result["remedy"] is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [name for name, world in WORLDS.items() if world.is_right])
def test_a_right_model_is_not_red(name, seed):
    assert run(name, seed)[1]["verdict"] != "problem"


def test_copies_are_stated_with_the_answer_without_them():
    frame, result = run("copied rows")
    once = fit(frame.drop_duplicates(), "y ~ x")["answer"][0]
    assert f"to {once['upper']:.2f})" in said(result)


@pytest.mark.parametrize(
    ("y", "formula"),
    [
        (lambda d, e: (d.x - 4) ** 2 + e, "y ~ x + I(x^2) + z"),
        (lambda d, e: d.x * d.z + e, "y ~ x + z + x:z"),
        (lambda d, e: np.exp(d.x / 2 + d.z / 2 + e / 5), "log(y) ~ x + z"),
    ],
)
def test_the_shape_that_made_the_data_is_advised(y, formula):
    frame = line_data(300, seed=1)
    frame["y"] = y(frame, np.random.default_rng(5).standard_normal(300))
    assert fit(frame, "y ~ x + z")["remedy"]["formula"] == formula


def test_a_curve_replaces_the_one_before():
    frame = line_data(300).assign(y=lambda d: 20 * np.tanh(d.x - 3) + d.z)
    assert fit(frame, "y ~ x + I(x^2)")["remedy"]["formula"].startswith("y ~ ns(x, df = ")


def test_factors_alone_are_not_told_to_add_a_curve():
    rng = np.random.default_rng(0)
    a, b = rng.integers(3, size=(2, 300))
    frame = pd.DataFrame({"a": a, "b": b, "y": a * b + rng.standard_normal(300)})
    formula = "y ~ factor(a) + factor(b)"
    assert fit(frame, formula)["remedy"]["formula"] == f"{formula} + factor(a):factor(b)"


def test_one_wrong_row_is_not_taken_for_a_curve():
    frame = line_data(100)
    frame.loc[7, ["x", "y"]] = -40, 30
    result = fit(frame, "y ~ x")
    assert "influence_strong" in keys(result) and result["remedy"]["formula"] == "y ~ x"
    assert result["remedy"]["options"]["family"] == "robust"


def test_the_printed_command_runs_as_pasted(capsys, monkeypatch):
    monkeypatch.chdir(SAMPLES.parent)
    exit_status("fit", "sample_data/grunfeld.csv", "log(invest) ~ log(value)", "--resamples=0")
    (command,) = [line for line in capsys.readouterr().out.splitlines() if "regreport fit" in line]
    assert exit_status(*shlex.split(command)[1:]) == 0
    assert "Do not rely" not in capsys.readouterr().out


def confounded(rows=400):
    rng = np.random.default_rng(2)
    region = rng.integers(3, size=rows)
    x = region + rng.standard_normal(rows)
    y = x + 2 * region + rng.standard_normal(rows)
    return pd.DataFrame({"region": np.array(list("nsw"))[region], "x": x, "y": y})


def test_a_category_that_moves_the_answer_is_a_caution_with_both_answers():
    result, adjusted = (fit(confounded(), f) for f in ("y ~ x", "y ~ x + region"))
    assert (result["verdict"], result["remedy"]) == ("caution", None)
    assert f"would be {adjusted['answer'][0]['estimate']:.2f}" in said(result)


def test_ignore_takes_the_analysts_word_and_records_it():
    result = fit(confounded(), "y ~ x", ignore="Region")
    assert result["verdict"] == "sound" and "The analyst stated that region" in said(result)
    assert fit(confounded(), "y ~ .", ignore=["region"])["effects"] == approx_effects(result)
    assert "in the formula" in refusal(confounded(), "y ~ x", ignore="x")
    assert "--cluster" in refusal(confounded(), "y ~ x", ignore="region", cluster="region")
    assert '"region"' in refusal(confounded(), "y ~ x", ignore="regoin")


def approx_effects(result):
    return [approx(effect) for effect in result["effects"]]


@pytest.mark.parametrize(
    ("real", "far", "is_code"),
    [
        (np.arange(100) / 10, [-200] * 9, True),
        (np.arange(100) % 5 + 1, [9] * 6, True),
        (np.arange(100) % 60 + 18, [997, 998, 998, 999], True),
        (np.arange(100) / 10, [-1] * 5, True),
        (np.arange(100) / 10, [250], False),
        (np.arange(100) % 5, [100] * 20, False),
        (np.arange(100) % 8 + 1, [24] * 40, False),
    ],
)
def test_codes_are_told_from_outliers_and_planned_values(real, far, is_code):
    frame = line_data(len(real) + len(far)).assign(x=[*real, *far])
    assert ("data_codes" in keys(fit(frame, "y ~ x"))) == is_code


def test_numbered_clusters_are_found_although_their_numbers_have_a_trend():
    rng = np.random.default_rng(0)
    room = np.arange(2000) // 20
    y = (np.arange(100) / 60 + rng.standard_normal(100))[room] + rng.standard_normal(2000)
    frame = pd.DataFrame({"room": 100 * room + 80, "x": room % 2, "y": y})
    assert fit(frame, "y ~ x")["remedy"]["options"]["cluster"] == "room"


def test_no_curve_is_offered_to_explain_two_random_walks():
    for seed in (9, 11, 13):
        x, y = np.random.default_rng(seed).normal(size=(2, 60)).cumsum(axis=1)
        remedy = fit(pd.DataFrame({"x": x, "y": y, "t": range(60)}), "y ~ x", time="t")["remedy"]
        assert remedy is None or remedy["verdict"] != "sound"


def test_a_missing_intercept_is_not_taken_for_a_trend():
    frame = line_data(200).assign(y=lambda d: d.y + 9, d=pd.date_range("2020", periods=200))
    result = fit(frame, "y ~ 0 + x")
    assert "omitted_period" not in keys(result) and result["remedy"]["formula"] == "y ~ x"


def test_a_curve_in_a_sorted_file_is_no_dependence():
    x, rng = np.tile(np.geomspace(0.02, 1.1, 15), 2), np.random.default_rng(0)
    frame = pd.DataFrame({"x": x, "g": np.repeat(["a", "b"], 15)})
    frame["y"] = 30 * np.log(x) + 60 * (frame.g == "a") + 5 * rng.standard_normal(30)
    assert fit(frame, "y ~ x + g")["trust"]["independence"] == "unchecked"


@pytest.mark.parametrize("name", ["A/B test of a 2% rate", "A/B test of spending"])
def test_the_audit_of_a_large_ab_test_finds_the_coverage_that_theory_gives(name):
    for seed in range(6):
        slope = run(name, seed, resamples=100, methods="classical")[1]["coefficients"][1]
        assert slope["intervals"]["jackknife"]["coverage"] == approx(0.95, abs=0.03)


def test_a_dozen_events_in_a_linear_model_are_audited_as_events():
    frame = pd.DataFrame({"x": np.repeat([0, 1], 500), "y": 0})
    frame.loc[[*range(3), *range(500, 512)], "y"] = 1
    result = fit(frame, "y ~ x", resamples=100, methods="classical")
    a, b = np.random.default_rng(0).binomial(500, [[0.006], [0.024]], (2, 20_000)) / 500
    covers = np.abs(b - a - 0.018) <= 1.96 * np.sqrt((a * (1 - a) + b * (1 - b)) / 499)
    measured = result["coefficients"][1]["intervals"]["jackknife"]["coverage"]
    assert measured == approx(covers.mean(), abs=0.025) and result["verdict"] != "problem"


def test_no_curve_is_advised_on_the_strength_of_copied_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=80)
    frame = pd.DataFrame({"x": x, "y": x + 0.3 * x**2 + rng.normal(size=80)})
    assert fit(pd.concat([frame] * 3), "y ~ x")["remedy"] is None


def test_no_spline_is_advised_that_could_trace_each_of_eleven_firms():
    remedy = fit(SAMPLES / "grunfeld.csv", "invest ~ value")["remedy"]
    assert remedy["options"]["cluster"] == "firm" and not re.search("df = [4-9]", remedy["formula"])


def test_a_curve_that_only_rises_has_a_direction():
    formula = "log(invest) ~ ns(log(value), df = 3)"
    (said,) = fit(SAMPLES / "grunfeld.csv", formula, cluster="firm")["answer"]
    assert said["clear"] and said["lower"] > 0 and "no clear direction" not in said["text"]


def test_units_with_their_own_slopes_are_offered_as_clusters():
    rng, unit, week = np.random.default_rng(0), np.repeat(range(40), 12), np.tile(range(12), 40)
    y = week * rng.normal(5, 2, 40)[unit] + rng.normal(size=480)
    frame = pd.DataFrame({"y": y, "week": week, "animal": [f"a{number}" for number in unit]})
    assert fit(frame, "y ~ week")["remedy"]["options"]["cluster"] == "animal"
