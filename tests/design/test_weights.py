"""Frequencies against one row per case, sampling weights at two scales, and missing values."""

import numpy as np
import pandas as pd
import pytest
from helpers import SIMULATED, estimates, fit, keys, line_data, of_method, refusal, said
from pytest import approx

import regreport

DATA = pd.read_csv(SIMULATED).assign(n=lambda d: d.y.round())
RESPONSES = {"linear": "y", "logistic": "event", "poisson": "n"}


def numbers_in(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in numbers_in(item)]
    return [value] * isinstance(value, float)


@pytest.mark.parametrize("cluster", [None, "firm"])
@pytest.mark.parametrize("factor", [1, 40])
@pytest.mark.parametrize("family", RESPONSES)
def test_frequencies_give_what_one_row_per_case_does(family, factor, cluster):
    table = DATA.assign(count=factor * (DATA.t % 9) + 1)[
        ["y", "event", "n", "x", "g", "firm", "count"]
    ]
    cases = table.loc[table.index.repeat(table["count"])]
    formula, options = f"{RESPONSES[family]} ~ log(x) + g", {"family": family, "cluster": cluster}
    own = fit(table, formula, weights="count", weight_kind="frequency", **options)
    expected = fit(cases, formula, **options)
    assert (own["data"]["rows_used"], own["data"]["cases"]) == (len(table), len(cases))
    for result in (own, expected):
        for name in ("gvlma_heteroscedasticity", "gvlma_global"):  # these follow the rows' order
            result["checks"].pop(name, None)
    for key in ("model", "coefficients", "terms", "effects", "checks", "influence"):
        assert numbers_in(own[key]) == approx(numbers_in(expected[key]), rel=1e-5, abs=1e-9), key
    assert "data_copies" not in keys(own)


def test_a_billion_cases_are_resampled_from_the_table():
    table = DATA.assign(count=10**7 * (DATA.t % 3 + 1))
    result = fit(table, "y ~ x", weights="count", weight_kind="frequency", resamples=1000)
    assert of_method(result, "pairs_normal", "std_error") == approx(
        of_method(result, "hc1", "std_error"), rel=0.07
    )


@pytest.mark.parametrize("family", RESPONSES)
def test_nothing_depends_on_the_scale_of_sampling_weights(family):
    options = {"family": family, "weights": "w", "weight_kind": "sampling", "resamples": 100}
    one, other = (
        fit(DATA.assign(w=DATA.w * k), f"{RESPONSES[family]} ~ x + g", **options) for k in (1, 1e3)
    )
    assert numbers_in(one) == approx(numbers_in(other), rel=1e-6)
    assert one["data"]["effective_rows"] == approx(DATA.w.sum() ** 2 / (DATA.w**2).sum())


def test_the_audit_does_not_shrink_errors_with_a_sampling_weight():
    frame = line_data(400).assign(w=np.random.default_rng(0).lognormal(0, 1, 400))
    result = fit(frame, "y ~ x + z", weights="w", weight_kind="sampling", resamples=100)
    assert of_method(result, "classical", "coverage").max() < 0.88
    assert of_method(result, "jackknife", "coverage") == approx([0.955] * 3, abs=0.025)
    assert "spread_uneven" not in keys(result)


def test_the_report_weighs_its_summaries_and_says_whether_weighting_matters(tmp_path):
    frame = line_data(400).assign(w=lambda d: np.where(d.x > 5, 9.0, 1))
    report = regreport.analyze(frame, "y ~ 1", weights="w", weight_kind="sampling", resamples=0)
    page = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    assert f">{np.average(frame.y, weights=frame.w):.2f}<" in page
    assert f"Without the weights, the figure would be {frame.y.mean():.2f}" in " ".join(
        str(report).split()
    )


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("event ~ x", {"weights": "k"}, "--weight-kind frequency"),
        ("y ~ x", {"weights": "w", "weight_kind": "frequency"}, "whole numbers"),
        ("y ~ x", {"weight_kind": "sampling"}, "none are given"),
        ("y ~ x", {"weights": "k", "weight_kind": "frequency", "time": "t"}, "not one step"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    assert words in refusal(DATA, formula, **options)


def test_whole_weights_on_a_measured_response_stay_precisions():
    assert estimates(fit(DATA, "y ~ x", weights="k")) == approx(
        estimates(fit(DATA, "y ~ x", weights="k", weight_kind="precision"))
    )


@pytest.mark.parametrize(
    ("gone", "column", "words"),
    [
        ("y - x > 4", "z", "higher values of y than otherwise similar rows"),
        ("x > 7", "z", "differ from the rows used in x"),
        ("x > 7", "y", "mostly unknown"),
    ],
)
def test_rows_left_out_are_compared_with_those_used(gone, column, words):
    frame = line_data(600)
    is_gone = frame.eval(gone)
    result = fit(frame.assign(**{column: frame[column].mask(is_gone)}), "y ~ x + z")
    found = next(one for one in result["left_out"] if one["column"] == "x")
    assert [found["used"], found["left_out"]] == approx(frame.x.groupby(is_gone).mean().to_numpy())
    assert words in said(result)


def test_missing_values_count_by_their_cases():
    table = DATA.assign(count=np.where(DATA.gappy.isna(), 500, 2))
    result = fit(table, "y ~ gappy", weights="count", weight_kind="frequency")
    assert f"{1000 / table['count'].sum():.0%} of the cases were left out" in said(result)
