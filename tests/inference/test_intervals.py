"""The recommended interval against its definition, and each method against theory."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import fit, keys, least_squares, line_data, of_method, with_constant
from pytest import approx
from scipy import stats
from statsmodels.discrete.discrete_model import Logit

from regreport.core.options import METHOD_NAMES
from regreport.inference.coverage.scenarios import stationary_series
from regreport.inference.joint import JointTest
from regreport.inference.methods import METHODS
from regreport.inference.task import IntervalTask
from regreport.model.dependence.clusters import Clusters
from regreport.model.dependence.independent import Independent
from regreport.model.dependence.series import Series
from regreport.model.fitting import least_squares_geometry


def slow_jackknife(x, y, groups, column):
    """Refits without each group; the scale and df come from the n × n quadratic form."""
    full = np.linalg.pinv(x)[column]
    moves = []
    for group in np.unique(groups):
        without = np.zeros(len(y))
        without[groups != group] = np.linalg.pinv(x[groups != group])[column]
        moves.append(full - without)
    form = np.array(moves).T @ np.array(moves)
    df = np.trace(form) ** 2 / np.trace(form @ form)
    half = stats.t.ppf(0.975, df) * np.sqrt(y @ form @ y * (full @ full) / np.trace(form))
    return full @ y + half


@pytest.mark.parametrize("cluster", [None, "firm"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_jackknife_equals_refitting(cluster, weights):
    frame = line_data(40).assign(firm=np.arange(40) ** 2 % 11, w=np.arange(40) % 3 + 1)
    root = np.sqrt(frame.w.to_numpy()) if weights else np.ones(40)
    x, y = with_constant(frame, "x", "z") * root[:, None], frame.y.to_numpy() * root
    groups = frame.firm.to_numpy() if cluster else np.arange(40)
    upper = of_method(
        fit(frame, "y ~ x + z", cluster=cluster, weights=weights), "jackknife", "upper"
    )
    assert upper == approx([slow_jackknife(x, y, groups, column) for column in range(3)])


@pytest.mark.parametrize("cluster", [None, "firm"])
def test_logistic_jackknife_equals_refitting_the_last_step(cluster):
    """Each refit is one step of weighted least squares from the maximum."""
    frame = line_data(80, slope=0.3).assign(y=lambda d: 1 * (d.y > 3.5), firm=np.arange(80) % 13)
    x = with_constant(frame, "x", "z")
    best = Logit(frame.y.to_numpy(), x).fit(disp=0, tol=1e-12)
    root = np.sqrt(best.predict() * (1 - best.predict()))
    working = root * (x @ best.params) + (frame.y.to_numpy() - best.predict()) / root
    groups = frame.firm.to_numpy() if cluster else np.arange(80)
    result = fit(frame, "y ~ x + z", family="logistic", cluster=cluster)
    expected = [slow_jackknife(x * root[:, None], working, groups, column) for column in range(3)]
    assert of_method(result, "jackknife", "upper") == approx(expected, rel=1e-8)


def test_jackknife_with_a_large_factor():
    frame = line_data(150).assign(g=np.arange(150) % 30)
    x = np.column_stack([with_constant(frame, "x"), np.eye(30)[frame.g, 1:]])
    upper = of_method(fit(frame, "y ~ x + factor(g)"), "jackknife", "upper")
    expected = [slow_jackknife(x, frame.y.to_numpy(), np.arange(150), column) for column in (1, 7)]
    assert upper[[1, 7]] == approx(expected)


def test_interval_for_a_mean_is_students():
    y = line_data(9).y
    assert of_method(fit(y.to_frame(), "y ~ 1"), "jackknife", "lower")[0] == approx(
        stats.ttest_1samp(y, 0).confidence_interval().low
    )


@pytest.mark.parametrize("structure", [{}, {"cluster": "firm"}, {"time": "t"}])
def test_every_method_agrees_with_the_classical_one_on_ideal_data(structure):
    frame = line_data(1500).assign(firm=np.arange(1500) // 3, t=np.arange(1500))
    result = fit(frame, "y ~ x + z", resamples=2000, audit=False, **structure)
    intervals = result["coefficients"][1]["intervals"]
    classical = intervals["classical"]
    assert len(intervals) >= 9
    for interval in intervals.values():
        for end in ("lower", "upper"):
            assert interval[end] == approx(classical[end], abs=0.6 * classical["std_error"])


def test_bootstraps_follow_clusters():
    """Five copies of each row carry no more information than one."""
    once = line_data(80).assign(firm=np.arange(80))
    result = fit(pd.concat([once] * 5), "y ~ x", cluster="firm", resamples=2000, audit=False)
    error = of_method(fit(once, "y ~ x"), "hc1", "std_error")[1]
    for method in ("pairs_percentile", "pairs_bca", "pairs_studentized", "wild"):
        width = of_method(result, method, "upper")[1] - of_method(result, method, "lower")[1]
        assert width == approx(3.95 * error, rel=0.1)


def test_unsuited_method_is_skipped_with_a_reason():
    result = fit(
        line_data().assign(t=np.arange(60)), "y ~ x", time="t", methods=["hc3", "newey_west"]
    )
    assert list(result["coefficients"][1]["intervals"]) == ["classical", "hac", "newey_west"]
    assert "methods_skipped" in keys(result)


def test_options_name_every_method():
    assert set(METHOD_NAMES) == set(METHODS)


@pytest.mark.parametrize("step", [False, True])
def test_hac_covers_a_trend_and_a_step(step):
    x = np.arange(100.0) > 70 if step else np.arange(100.0)
    q, r = np.linalg.qr(np.column_stack([np.ones(100), x]))
    task = IntervalTask(
        least_squares_geometry(q, np.linalg.inv(r)[1:], Series(100)), None, None, 0.95
    )
    errors = stationary_series(np.random.default_rng(0), (100, 3000))
    assert np.mean(METHODS["hac"].compute(task.with_errors(errors)).p_value > 0.05) > 0.93


@pytest.mark.parametrize("rows_per_cluster", [1, 4])
def test_joint_test_keeps_its_size_where_the_f_test_does_not(rows_per_cluster):
    groups = np.repeat([0] * 16 + [1] * 6 + [2] * 6, rows_per_cluster)
    clusters = np.arange(len(groups)) // rows_per_cluster
    q = np.linalg.qr(np.column_stack([np.ones(len(groups)), groups == 1, groups == 2]))[0]
    geometry = least_squares_geometry(
        q, np.eye(3)[1:], Clusters.of(clusters) if rows_per_cluster > 1 else Independent(28)
    )
    errors = (
        np.random.default_rng(0).standard_normal((28, 4000))[clusters]
        * np.where(groups, 2, 1)[:, None]
    )
    runs = IntervalTask(geometry, None, None, 0.95).with_errors(errors)
    f_statistics = (runs.estimates**2).mean(axis=0) / runs.dispersion
    assert np.mean(stats.f.sf(f_statistics, 2, geometry.df) < 0.05) > 0.1
    assert (
        0.02 < np.mean(JointTest(geometry).p_values(runs.estimates, runs.residuals) < 0.05) < 0.065
    )


def test_robust_p_of_a_single_slope_is_that_of_its_interval():
    result = fit(line_data().assign(firm=np.arange(60) % 7), "y ~ x + z", cluster="firm")
    assert [term["p_robust"] for term in result["terms"]] == approx(
        of_method(result, "jackknife", "p_value")[1:]
    )


def test_permutation_p_value_is_near_the_exact_one():
    y = line_data(12, seed=2).z.to_numpy() + np.repeat([0, 1], 6)
    gaps = [abs(y[list(half)].mean() - y.mean()) for half in combinations(range(12), 6)]
    result = fit(pd.DataFrame({"y": y, "g": ["a"] * 6 + ["b"] * 6}), "y ~ g", resamples=20_000)
    assert result["terms"][0]["p_permutation"] == approx(
        np.mean(np.array(gaps) >= gaps[0] - 1e-12), abs=0.01
    )


def test_gvlma_follows_its_definition():
    frame = line_data()
    x = with_constant(frame, "x", "z")
    fitted = x @ least_squares(x, frame.y)
    r = (frame.y - fitted) / np.sqrt(np.mean((frame.y - fitted) ** 2))
    squared, order = (fitted - fitted.mean()) ** 2, np.arange(60) - 29.5
    c = squared - x @ least_squares(x, squared)
    parts = {
        "skewness": 60 * np.mean(r**3) ** 2 / 6,
        "kurtosis": 60 * (np.mean(r**4) - 3) ** 2 / 24,
        "link": (c @ r) ** 2 / (c @ c),
        "heteroscedasticity": (order @ (r**2 - 1)) ** 2 / (2 * order @ order),
    }
    checks = fit(frame, "y ~ x + z")["checks"]
    for name, statistic in {**parts, "global": sum(parts.values())}.items():
        assert checks[f"gvlma_{name}"]["statistic"] == approx(statistic)
