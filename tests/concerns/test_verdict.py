"""Page one and the trust card tell the truth about data whose faults are known."""

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, fit, keys, line_data, page_one, said

from regreport.inference.coverage.scenarios import stationary_series

RNG = np.random.default_rng(5)
CLEAN = line_data(300, seed=1)
NOISE = RNG.standard_normal(300)


def test_clean_data_hold_up():
    result = fit(CLEAN, "y ~ x + z")
    assert result["verdict"] == "sound"
    assert result["trust"].pop("independence") == "unchecked"
    assert set(result["trust"].values()) == {"pass"}


@pytest.mark.parametrize(
    ("y", "key", "words"),
    [
        (CLEAN.x**2 + NOISE, "linearity_wrong", "a curve in x"),
        (CLEAN.x * CLEAN.z + NOISE, "linearity_wrong", "an interaction of x and z"),
        (CLEAN.x + NOISE * np.exp(CLEAN.x / 2), "spread_uneven", "too narrow"),
        (CLEAN.x + RNG.standard_cauchy(300), "normality_wild", "variance may not exist"),
    ],
)
def test_fault_is_found_with_its_consequence(y, key, words):
    result = fit(CLEAN.assign(y=y), "y ~ x + z")
    assert key in keys(result) and words in said(result)


def test_influential_row_is_named_with_the_refit():
    frame = line_data(40).assign(shop=[f"shop {n}" for n in range(40)])
    frame.loc[7, ["x", "y"]] = 25, 0
    without = np.polyfit(frame.x.drop(7), frame.y.drop(7), 1)[0]
    assert f"Without shop 7, the figure would be {without:.2f}" in said(
        fit(frame, "y ~ x", id="shop")
    )


def test_a_square_is_no_collinearity_but_a_near_copy_is():
    frame = CLEAN.assign(x=CLEAN.x + 100, copy=CLEAN.x + NOISE / 10)
    assert fit(frame, "y ~ x + I(x^2) + z")["trust"]["collinearity"] == "pass"
    assert fit(frame, "y ~ x + copy")["trust"]["collinearity"] == "allowed"


def test_a_tiny_departure_in_many_rows_is_no_alarm():
    frame = line_data(50_000).assign(y=lambda d: d.y + 0.02 * d.x**2)
    result = fit(frame, "y ~ x + z")
    assert result["checks"]["reset"]["p_value"] < 1e-10 and result["verdict"] == "sound"


def test_undeclared_clusters_are_on_page_one():
    text = page_one(SAMPLES / "grunfeld.csv", "invest ~ value + capital")
    assert "Do not rely" in text and "--cluster firm" in text and "simulated data" not in text


def test_undeclared_time_is_found_in_a_shuffled_file():
    frame = pd.read_csv(SAMPLES / "macro.csv").sample(frac=1, random_state=0)
    assert fit(frame, "infl ~ unemp + tbilrate")["remedy"]["options"]["time"] == "quarter"


def test_wandering_series_are_not_trusted_even_with_time():
    x, y = stationary_series(RNG, (120, 2), 0.999).T
    result = fit(pd.DataFrame({"x": x, "y": y, "t": range(120)}), "y ~ x", time="t")
    assert "independence_drifting" in keys(result)


@pytest.mark.parametrize("seed", range(8))
def test_sorting_or_banding_by_the_response_is_no_evidence(seed):
    frame = line_data(200, seed, slope=0.4).sort_values("y")
    derived = {
        "band": pd.qcut(frame.y, 5).astype(str),
        "whole": frame.y.round(),
        "place": range(200),
    }
    assert fit(frame.assign(**derived), "y ~ x")["trust"]["independence"] == "unchecked"
