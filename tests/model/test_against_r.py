"""Results against those that reference/make_reference.R got from R."""

import numpy as np
import pytest
from helpers import FROM_R, SIMULATED, estimates, fit, names, of_method
from pytest import approx

import regreport

MODEL = "y ~ x + z + g"
MODELS = {
    "plain": (MODEL, {}),
    "weighted": (MODEL, {"weights": "w"}),
    "origin": ("y ~ x + z - 1", {}),
    "logistic": ("event ~ x + z + g", {"family": "logistic"}),
}


def fitted(kind, **options):
    formula, own = MODELS[kind]
    return fit(SIMULATED, formula, **own, **options)


@pytest.mark.parametrize("formula", FROM_R["formulas"])
def test_formula_means_what_it_means_in_r(formula):
    result, expected = fit(SIMULATED, formula), FROM_R["formulas"][formula]
    spelled = [
        [name.replace(" ", "") for name in both] for both in (names(result), expected["names"])
    ]
    assert spelled[0] == spelled[1]
    assert estimates(result) == approx(expected["estimates"], rel=1e-8)
    assert of_method(result, "classical", "std_error") == approx(expected["errors"], rel=1e-8)


@pytest.mark.parametrize("formula", FROM_R["terms"])
def test_type_two_tests(formula):
    terms, expected = fit(SIMULATED, formula)["terms"], FROM_R["terms"][formula]
    assert [term["name"] for term in terms] == expected["names"]
    assert [term["f_statistic"] for term in terms] == approx(expected["f"])
    assert [term["p_value"] for term in terms] == approx(expected["p"])


@pytest.mark.parametrize("kind", FROM_R["summaries"])
def test_model_summary(kind):
    model, expected = fitted(kind)["model"], FROM_R["summaries"][kind]
    assert {name: model[name] for name in expected} == approx(expected)


@pytest.mark.parametrize("kind", FROM_R["errors"])
@pytest.mark.parametrize("method", ["classical", "hc1", "hc2", "hc3", "cr1"])
def test_standard_errors(kind, method):
    result = fitted(kind, cluster="firm" if method == "cr1" else None)
    assert of_method(result, method, "std_error") == approx(FROM_R["errors"][kind][method])


@pytest.mark.parametrize("kind", FROM_R["cr2"])
@pytest.mark.parametrize("end", ["lower", "upper"])
def test_cr2_follows_clubsandwich(kind, end):
    assert of_method(fitted(kind, cluster="firm"), "cr2", end) == approx(FROM_R["cr2"][kind][end])


def test_series_is_put_in_time_order():
    result = fitted("plain", time="t")
    checks, expected = result["checks"], FROM_R["serial"]
    assert of_method(result, "newey_west", "std_error") == approx(FROM_R["newey_west"])
    assert checks["durbin_watson"]["statistic"] == approx(expected["durbin_watson"])
    assert checks["breusch_godfrey"]["p_value"] == approx(expected["breusch_godfrey"][1])


@pytest.mark.parametrize("name", FROM_R["checks"])
def test_check(name):
    check = fitted("plain")["checks"][name]
    assert [check["statistic"], check["p_value"]] == approx(FROM_R["checks"][name], rel=1e-5)


def test_weighted_score_test():
    assert fitted("weighted")["checks"]["ncv"]["statistic"] == approx(FROM_R["weighted_ncv"][0])


@pytest.mark.parametrize("kind", FROM_R["influence"])
def test_influence(kind):
    influence = fitted(kind)["influence"]
    influence["max_dfbetas"] = list(influence["max_dfbetas"].values())
    for name, expected in FROM_R["influence"][kind].items():
        assert influence[name] == approx(expected)


def test_generalised_variance_inflation():
    found = fit(SIMULATED, "y ~ x + gappy + g + h")["collinearity"]
    assert [one["gvif"] for one in found] == approx(FROM_R["gvif"])


def test_logistic_fit_and_profile():
    result, expected = fitted("logistic"), FROM_R["logistic"]
    assert estimates(result) == approx(expected["estimates"])
    assert result["model"]["aic"] == approx(expected["aic"])
    assert result["coefficients"][1]["odds_ratio"] == approx(np.exp(expected["estimates"][1]))
    for end in ("lower", "upper"):
        assert of_method(result, "profile", end) == approx(expected[end], abs=1e-5)


@pytest.mark.parametrize("expression", FROM_R["statistics"])
def test_statistic(expression):
    result = regreport.bootstrap(SIMULATED, expression, resamples=100).to_dict()
    assert result["statistic"]["estimate"] == approx(FROM_R["statistics"][expression])
