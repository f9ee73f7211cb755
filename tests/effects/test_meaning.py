"""Effects, predictions and fragility against derivatives and refits worked out here."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, SIMULATED, estimates, fit, line_data, of_method, page_one, refusal
from pytest import approx
from scipy.special import expit
from scipy.stats import expon

import regreport

DATA = pd.read_csv(SIMULATED)


def effects(result):
    return {(e["variable"], e["level"]): e["estimate"] for e in result["effects"]}


def test_slope_runs_through_a_logarithm_a_square_and_an_interaction():
    result = fit(DATA, "y ~ log(u) + x * h + I(x^2)")
    _, log_u, x, h, square, crossed = estimates(result)
    assert effects(result) == approx(
        {
            ("u", None): log_u * np.mean(1 / DATA.u),
            ("x", None): x + 2 * square * DATA.x.mean() + crossed * np.mean(DATA.h == "yes"),
            ("h", "yes"): h + crossed * DATA.x.mean(),
        }
    )


def test_effect_has_the_interval_of_the_recentred_coefficient():
    effect = fit(DATA, "y ~ x * z", cluster="firm")["effects"][0]
    centred = fit(DATA.assign(z=DATA.z - DATA.z.mean()), "y ~ x * z", cluster="firm")
    assert effect["lower"] == approx(of_method(centred, "jackknife", "lower")[1])


@pytest.mark.parametrize(
    "formula", ["y ~ poly(x, 3)", "y ~ bs(x, df = 3)", "y ~ scale(x) + I(x^2) + I(x^3)"]
)
def test_effect_does_not_depend_on_the_basis(formula):
    slope = np.polyval(np.polyder(np.polyfit(DATA.x, DATA.y, 3)), DATA.x).mean()
    assert effects(fit(DATA, formula))["x", None] == approx(slope)


def test_a_jump_is_an_effect_of_its_own():
    result = fit(DATA, "y ~ x + I(x > 5) + factor(k)")
    assert list(effects(result).values()) == approx(estimates(result)[1:])


def test_wording_fits_the_model():
    frame = line_data(400).assign(
        y=lambda d: 5 * d.x**0.5 * np.exp(0.01 * d.z), cents=lambda d: 1e5 * d.x
    )
    text = page_one(frame, "log(y) ~ log(x)")
    said = re.search(r"x is 10% higher, average y is ([\d.]+)%.*? elasticity of ([\d.]+)", text)
    assert float(said[1]) == approx(100 * (1.1**0.5 - 1), abs=0.05)
    assert float(said[2]) == approx(0.5, abs=0.005)
    assert "Where cents is 200,000 higher" in page_one(frame, "y ~ cents", resamples=0)
    assert "Where x is $1,000 higher" in page_one(
        frame, "y ~ x", resamples=0, units={"x": "$1,000"}
    )
    assert "z is unclear" in page_one(frame, "y ~ z", resamples=0)


def test_focus_keeps_the_others_off_page_one():
    text = page_one(SAMPLES / "advertising.csv", "sales ~ youtube + facebook", focus="Facebook")
    assert "Where facebook is" in text and "Where youtube is" not in text
    assert '"x"' in refusal(DATA, "y ~ x + z", focus="xx")


def test_predictions_use_the_fitted_constants_and_flag_extrapolation():
    new = pd.DataFrame({"x": [2.0, 5.0, 30.0]})
    predictions = fit(DATA, "y ~ poly(x, 2)", predict=new)["predictions"]
    assert [p["estimate"] for p in predictions] == approx(
        np.polyval(np.polyfit(DATA.x, DATA.y, 2), new.x)
    )
    assert [p["extrapolation"] for p in predictions] == [False, False, True]


def test_unseen_level_is_refused():
    assert '"d"' in refusal(DATA, "y ~ g", predict=pd.DataFrame({"g": ["a", "d"]}))
    assert '"7"' in refusal(DATA, "y ~ factor(k)", predict=pd.DataFrame({"k": [7]}))


def test_prediction_interval_follows_uneven_spread_and_skew():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, 5000)
    frame = pd.DataFrame({"x": x, "y": x * rng.exponential(size=5000)})
    for at, found in zip(
        (2, 8), fit(frame, "y ~ x", predict=pd.DataFrame({"x": [2, 8]}))["predictions"], strict=True
    ):
        ends = np.array([found["prediction_lower"], found["prediction_upper"]])
        assert ends / at == approx(expon.ppf([0.025, 0.975]), abs=0.15)


def test_logged_response_comes_back_to_its_mean():
    frame = line_data(20_000).assign(y=lambda d: np.exp(0.1 * d.x + d.z * d.x / 8))
    found = fit(frame, "log(y) ~ x", predict=pd.DataFrame({"x": [2, 8]}))["predictions"]
    assert [p["estimate"] for p in found] == approx(np.exp([0.2 + 1 / 32, 0.8 + 0.5]), rel=0.04)


@pytest.mark.parametrize("cluster", [None, "firm"])
def test_removal_is_confirmed_by_a_refit(cluster):
    frame = line_data(100, slope=0.18).assign(firm=np.arange(100) // 4)
    (fragility,) = fit(frame, "y ~ x + z", focus="x", cluster=cluster)["fragility"]
    found = fragility["overturned_without"]
    gone = (
        frame.firm.astype(str).isin(found["clusters"])
        if cluster
        else (frame.index + 1).isin(found["rows"])
    )
    lower = of_method(fit(frame[~gone], "y ~ x + z", cluster=cluster), "jackknife", "lower")[1]
    assert lower < 0 and found["lower"] == approx(lower)
    assert found["typical_count"] == approx(found["count"], rel=0.6)


@pytest.mark.parametrize(("response", "family"), [("y", "linear"), ("event", "logistic")])
def test_estimate_without_another_term_is_that_of_the_smaller_model(response, family):
    result = fit(DATA, f"{response} ~ x + z + g", focus="x", family=family)
    smaller = fit(DATA, f"{response} ~ x + z", focus="x", family=family)["fragility"][0]["estimate"]
    assert result["fragility"][0]["without_term"]["g"] == approx(smaller)


def test_robustness_value_follows_its_formula():
    result = fit(DATA, "y ~ x + z")
    f = np.abs(estimates(result)) / of_method(result, "classical", "std_error") / np.sqrt(69)
    assert [c["robustness_value"] for c in result["coefficients"]] == approx(
        (np.sqrt(f**4 + 4 * f**2) - f**2) / 2
    )


def test_logistic_sentence_is_the_change_over_a_whole_step():
    result = fit(DATA, "event ~ z", family="logistic")
    start, slope = estimates(result)
    z = DATA.z.clip(upper=DATA.z.max() - 1)  # no step leaves the data
    change = np.mean(expit(start + slope * (z + 1)) - expit(start + slope * z))
    assert result["fragility"][0]["estimate"] == approx(change)


@pytest.mark.parametrize("formula", ["y ~ x + z", "y ~ log(x) + z", "y ~ scale(x) + I(z / 10)"])
def test_no_curve_or_interaction_is_claimed_where_the_model_has_none(formula):
    assert " where " not in page_one(line_data(300), formula, resamples=0).split("Coefficient")[0]


def test_group_means_use_every_row(tmp_path):
    frame = line_data(3000).assign(g=["a", "b"] * 1500, high=lambda d: d.x > 7).sort_values("x")
    start, b, high = estimates(fit(frame, "y ~ g + high"))
    html = regreport.analyze(frame, "y ~ g + high", resamples=0).save(tmp_path / "r.html")[0]
    adjusted = start + high * frame.high.mean() + np.array([0, b])
    means = re.findall(r">1,500</td><td[^>]*>([\d.]+)<", html.read_text(encoding="utf-8"))
    assert list(map(float, means)) == approx(adjusted, abs=0.006)


def test_a_remainder_is_a_variable_of_its_own():
    result = fit(DATA, "y ~ I(t %% 24)")
    assert list(effects(result).values()) == approx(estimates(result)[1:])
