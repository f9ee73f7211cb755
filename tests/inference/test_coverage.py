"""The audit and the simulations against coverage that theory gives."""

import numpy as np
import pandas as pd
import pytest
from helpers import fit, keys, line_data, page_one, with_constant
from pytest import approx
from scipy import stats

import regreport
from regreport.inference.coverage.scenarios import stationary_series


def coverage(result, method):
    return result["coefficients"][1]["intervals"][method]["coverage"]


def classical_coverage(frame, covariance):
    """In large samples, from the true variance of the slope against the assumed one."""
    a = np.linalg.pinv(with_constant(frame, "x"))[1]
    assumed = a @ a * np.diag(covariance).mean()
    return 2 * stats.norm.cdf(1.96 * np.sqrt(assumed / (a @ covariance @ a))) - 1


ROWS = np.arange(600)
X = stationary_series(np.random.default_rng(0), (600, 1))[:, 0]
COVARIANCES = {
    "even": (np.eye(600), {}),
    "bow tie": (np.diag(0.05 + X**2), {}),
    "clustered": (np.eye(600) + (ROWS[:, None] // 6 == ROWS // 6), {"cluster": "firm"}),
    "serial": (0.7 ** abs(ROWS[:, None] - ROWS), {"time": "t"}),
}


@pytest.mark.parametrize("name", COVARIANCES)
def test_audit_estimates_the_true_coverage(name):
    covariance, structure = COVARIANCES[name]
    errors = np.linalg.cholesky(covariance) @ np.random.default_rng(1).standard_normal(600)
    frame = pd.DataFrame({"x": X, "y": X + errors, "firm": ROWS // 6, "t": ROWS})
    result = fit(frame, "y ~ x", resamples=200, methods="pairs_percentile", **structure)
    assert coverage(result, "classical") == approx(classical_coverage(frame, covariance), abs=0.05)
    assert coverage(result, result["coefficients"][1]["recommended"]) == approx(0.95, abs=0.025)
    assert coverage(result, "pairs_percentile") == approx(0.93, abs=0.04)


def test_page_one_says_when_even_the_recommended_interval_falls_short():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"y": rng.lognormal(sigma=1.6, size=40)})
    assert "Even the recommended interval falls short" in page_one(frame, "y ~ 1")


@pytest.mark.parametrize("options", [{"resamples": 0}, {"resamples": 200, "audit": False}])
def test_audit_can_be_switched_off(options):
    assert (
        "coverage"
        not in fit(line_data(), "y ~ x", **options)["coefficients"][1]["intervals"]["classical"]
    )


def test_large_data_skip_the_audit_and_say_so():
    result = fit(line_data(160_000), "y ~ x + z", resamples=100)
    assert result["audit"] is None and "audit_skipped" in keys(result)
    assert {"classical", "jackknife", "pairs_pivotal"} <= set(
        result["coefficients"][1]["intervals"]
    )


def simulated(scenario, **options):
    return regreport.simulate(scenario, **{"runs": 1000, "resamples": 0} | options).to_dict()


def test_classical_interval_is_exact_for_normal_errors():
    result = simulated("normal", rows=[6, 200], level=0.9)
    assert result["by_rows"]["6"]["methods"]["classical"]["coverage"] == approx(0.9, abs=0.03)
    assert result["methods"]["classical"]["mean_width"] == approx(
        2 * 1.653 * (12 / 200) ** 0.5, rel=0.02
    )


@pytest.mark.parametrize(
    "scenario", ["heteroscedastic", "autocorrelated", "clustered", "nonlinear"]
)
def test_recommended_interval_covers_where_the_classical_one_does_not(scenario):
    result = simulated(scenario, rows=100)
    assert result["methods"]["classical"]["coverage"] < 0.91
    assert result["methods"][result["recommended"]]["coverage"] > 0.925


def test_no_interval_repairs_an_omitted_variable():
    result = simulated("omitted-variable", rows=2000, runs=100, correlation=0.4)
    assert result["by_rows"]["2000"]["bias"] == approx(0.4, abs=0.03)
    assert max(method["coverage"] for method in result["methods"].values()) < 0.05
