"""Absorbed factors against the same model with dummies, and clusters in two ways."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import estimates, fit, keys, line_data, names, of_method, page_one, refusal, said
from pytest import approx

import regreport


def make_panel(firms=40, years=6, seed=0, share=0.85):
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(firms * years), years)
    x, z, noise = rng.normal(size=(3, len(firm))) + np.sin(firm) + np.cos(year)
    frame = pd.DataFrame({"firm": firm, "year": 2010 + year, "x": x, "z": z, "y": x / 2 + noise})
    frame = frame.assign(
        w=rng.uniform(1, 3, len(firm)), n=rng.poisson(np.exp(1 + frame.y / 3)), size=np.cos(firm),
        sector=firm % 8, team=rng.integers(15, size=len(firm)), g=rng.choice([*"abc"], len(firm)),
    )  # fmt: skip
    return frame.sample(frac=share, random_state=seed)


PANEL = make_panel()


@pytest.mark.parametrize("cluster", [None, "firm", "sector", "team", ["firm", "year"]])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("response", "family"), [("y", "linear"), ("n", "poisson")])
@pytest.mark.parametrize("factors", [("firm", "year"), ("sector", "year")])
def test_slopes_and_intervals_equal_those_with_dummies(factors, response, family, weights, cluster):
    options = {"family": family, "weights": weights, "cluster": cluster}
    own = fit(PANEL, f"{response} ~ x + g | {' + '.join(factors)}", **options)
    dummies = fit(PANEL, f"{response} ~ x + g + factor({factors[0]}) + factor(year)", **options)
    assert names(own) == ["x", "gb", "gc"]
    assert estimates(own) == approx(estimates(dummies)[1:4])
    for method in own["coefficients"][0]["intervals"]:
        assert of_method(own, method, "upper") == approx(
            of_method(dummies, method, "upper")[1:4], rel=1e-5
        )
    effect, expected = own["effects"][0], dummies["effects"][0]
    assert effect["estimate"] == approx(expected["estimate"])
    if expected["upper"] is not None:  # it has none where it rests on one-cluster dummies
        assert effect["upper"] == approx(expected["upper"], rel=0.02)
    assert own["terms"][1]["p_robust"] == approx(
        dummies["terms"][1]["p_robust"], rel=0.1, nan_ok=True
    )
    for key in ("aic", "df_residual", "r_squared"):
        assert own["model"][key] == approx(dummies["model"][key])
    assert own["influence"]["max_cooks_distance"] == approx(
        dummies["influence"]["max_cooks_distance"], rel=1e-5
    )


@pytest.mark.parametrize(("response", "family"), [("y", "linear"), ("n", "poisson")])
def test_factors_that_barely_connect(response, family):
    """Two chains of firms, each link one worker. A region adds nothing to its firms."""
    rng, worker = np.random.default_rng(0), np.repeat(np.arange(120), 4)
    firm = (worker + np.tile([0, 0, 0, 1], 120)) // 3 + (worker >= 60)
    x, noise = rng.normal(size=(2, 480)) + np.sin(firm)
    frame = pd.DataFrame({"worker": worker, "firm": firm, "region": firm // 7, "x": x})
    frame = frame.assign(y=x + noise, n=1 + rng.poisson(np.exp(x)), w=np.exp(rng.normal(0, 2, 480)))
    options = {"family": family, "weights": "w", "weight_kind": "sampling"}
    own = fit(frame, f"{response} ~ x | worker + firm + region", **options)
    dummies = fit(frame, f"{response} ~ x + factor(worker) + factor(firm)", **options)
    assert own["model"]["df_residual"] == 480 - 1 - (120 + 42 - 2)
    assert of_method(own, "jackknife", "upper")[0] == approx(
        of_method(dummies, "jackknife", "upper")[1]
    )


@pytest.mark.parametrize("cluster", [None, "firm", "team"])
def test_resamples_equal_those_with_dummies(cluster):
    options = {"cluster": cluster, "resamples": 100, "methods": ["pairs_percentile", "wild"]}
    own = fit(PANEL, "y ~ x | firm + year", **options)
    dummies = fit(PANEL, "y ~ x + factor(firm) + factor(year)", **options)
    for method in options["methods"]:
        assert of_method(own, method, "upper")[0] == approx(of_method(dummies, method, "upper")[1])
    assert of_method(own, "jackknife", "coverage") == approx(0.95, abs=0.03)


def test_the_report_gives_the_within_r_squared_the_singletons_and_what_was_absorbed(tmp_path):
    frame = pd.concat([PANEL, PANEL[:2].assign(firm=[98, 99])])
    within = frame[["y", "x"]] - frame.groupby("firm")[["y", "x"]].transform("mean")
    report = regreport.analyze(frame, "y ~ x + size | firm", resamples=0)
    result = report.to_dict()
    assert result["model"]["within_r_squared"] == approx(within.corr().x.y ** 2)
    assert "2 rows are alone in a level" in said(result)
    assert "size cannot be estimated: it follows from the absorbed factors" in said(result)
    assert "42 levels, absorbed" in report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")


def test_cells_can_be_absorbed_and_levels_of_zeros_are_left_out():
    frame = PANEL.assign(n=PANEL.n * (PANEL.firm > 0))
    result = fit(frame, "n ~ x | firm + sector:year", family="poisson")
    expected = fit(
        frame[frame.firm > 0],
        "n ~ x + factor(firm) + factor(sector):factor(year)",
        family="poisson",
    )
    assert estimates(result) == approx(estimates(expected)[1:2]) and "all_zero" in keys(result)


def test_weighted_cr2_with_a_dummy_per_cluster_equals_clubsandwich():
    result = fit(PANEL, "y ~ x + g + factor(sector) + factor(year)", weights="w", cluster="sector")
    cr2 = result["coefficients"][1]["intervals"]["cr2"]
    assert [cr2["std_error"], cr2["df"]] == approx([0.0991060394370089, 6.27796227539172])


def test_two_way_clusters_combine_three_variances():
    def variance(cluster):
        result = fit(PANEL.assign(cell=range(len(PANEL))), "y ~ x", cluster=cluster)
        return [of_method(result, "jackknife", key) for key in ("std_error", "df")]

    (firm, one), (year, other), (cell, _) = map(variance, ("firm", "year", "cell"))
    error, df = variance(["firm", "year"])
    assert error**2 == approx(np.max([firm**2, year**2, firm**2 + year**2 - cell**2], axis=0))
    assert df == approx(np.minimum(one, other))
    groups = {"groups": PANEL[["firm", "year"]].to_numpy()}
    expected = smf.ols("y ~ x", PANEL).fit(cov_type="cluster", cov_kwds=groups).bse
    assert of_method(fit(PANEL, "y ~ x", cluster=["firm", "year"]), "cr1", "std_error") == approx(
        expected.to_numpy()
    )


def test_errors_that_persist_within_firms_call_for_clusters():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 60, 15)).cumsum(axis=2).reshape(2, -1)
    frame = pd.DataFrame({"firm": np.arange(900) // 15, "x": x, "y": y})
    result = fit(frame, "y ~ x | firm")
    assert result["verdict"] == "problem" and result["remedy"]["options"]["cluster"] == "firm"
    assert fit(frame.assign(y=rng.normal(size=900)), "y ~ x | firm")["verdict"] == "sound"


def test_errors_that_wander_within_firms_are_not_taken_for_a_curve():
    firm, year = np.divmod(np.arange(600), 15)
    for seed in range(4):
        x, noise = np.random.default_rng(seed).normal(size=(2, 40, 15)).cumsum(2).reshape(2, -1)
        frame = pd.DataFrame({"firm": firm, "year": year, "x": x, "y": x + year / 2 + noise})
        assert fit(frame, "y ~ x | firm + year", cluster="firm")["trust"]["linearity"] == "pass"


def test_a_switch_is_staggered_however_its_periods_are_labelled():
    frame = make_panel(60, 12, share=1)
    frame["on"] = 1 * (frame.year > 2010 + 3 * (frame.firm % 4))
    frame["wave"] = "wave" + (frame.year - 2009).astype(str)
    result = fit(frame, "y ~ x + on | firm + wave", cluster="firm")
    assert "event_study" in result and "4 different times" in said(result)


@pytest.mark.parametrize("terms", ["a * b", "a:b", "I(a * b)", "factor(a) * factor(b)"])
@pytest.mark.parametrize("factors", ["| firm + year", "+ factor(firm) + factor(year)"])
def test_a_difference_in_differences_is_the_answer(terms, factors):
    frame = PANEL.assign(a=PANEL.firm % 2, b=1 * (PANEL.year > 2012))
    expected = smf.ols("y ~ a:b + C(firm) + C(year)", frame).fit().params["a:b"]
    result = fit(frame, f"y ~ {terms} {factors}", cluster="firm")
    stated = [one for one in result["answer"] if "|" in factors or one["kind"] != "groups"]
    assert [one["estimate"] for one in stated] == approx([expected])
    if "|" in factors:  # as terms, the dummies overlap with any main effects
        assert result["trust"]["collinearity"] == "pass"


@pytest.mark.parametrize("cluster", ["firm", ["year", "firm"]])
def test_a_lagged_response_in_a_short_panel_is_called_biased(cluster):
    y = np.random.default_rng(0).normal(size=(200, 6))
    for year in range(1, 6):
        y[:, year] += y[:, year - 1] / 2
    frame = pd.DataFrame({"firm": np.arange(1200) // 6, "year": np.arange(1200) % 6, "y": y.flat})
    result = fit(frame, "y ~ lag(y) | firm", cluster=cluster, time="year")
    assert estimates(result)[0] < 0.3 and "Nickell" in said(result)
    assert result["verdict"] != "sound"


def test_a_large_factor_keeps_its_estimates_and_is_summarised(monkeypatch):
    frame, formula = make_panel(120, 4), "y ~ x + factor(firm)"
    whole = fit(frame, formula)
    monkeypatch.setattr("regreport.effects.questions.LARGE_MODEL", 1000)
    result = fit(frame, formula)
    assert estimates(result) == approx(estimates(whole))
    assert of_method(result, "jackknife", "upper")[1] == approx(
        of_method(whole, "jackknife", "upper")[1]
    )
    assert np.isnan(of_method(result, "classical", "upper")[2:]).all() and "no_scatter" not in keys(
        result
    )
    assert "firm: 119 coefficients from" in page_one(frame, formula, resamples=0)


@pytest.mark.parametrize("cluster", [None, "firm"])
def test_a_design_larger_than_a_batch_gets_the_same_intervals(cluster, monkeypatch):
    whole = of_method(fit(PANEL, "y ~ x + z", cluster=cluster), "jackknife", "upper")
    monkeypatch.setattr("regreport.model.dependence.leave_out.BATCH_CELLS", 100)
    assert of_method(fit(PANEL, "y ~ x + z", cluster=cluster), "jackknife", "upper") == approx(
        whole
    )


def test_bounded_degrees_of_freedom_are_close_and_never_too_many(monkeypatch):
    exact = fit(frame := line_data(6000), "y ~ x + z")
    monkeypatch.setattr("regreport.model.dependence.leave_out.LONG_WAIT", 0)
    own, expected = (of_method(r, "jackknife", "df") for r in (fit(frame, "y ~ x + z"), exact))
    assert own == approx(expected, rel=0.01) and (own < expected).all()


def test_a_model_that_would_not_fit_in_memory_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("regreport.design.memory._free_bytes", lambda: 2**29)
    assert "GiB of memory" in refusal(make_panel(1500, 6), "y ~ x + factor(firm)")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ size | firm", {}, 'leave nothing of "size"'),
        ("I(y > 0) ~ x | firm", {"family": "logistic"}, "cannot absorb"),
        ("y ~ x | firm", {"predict": PANEL[:1]}, "ordinary terms"),
        ("y ~ x | firm | z", {}, "one | at most"),
        ("y ~ x | firm * year", {}, "After | come factors"),
        ("y ~ x + (1 | firm)", {}, "mixed model"),
        ("y ~ x", {"cluster": ["firm", "sector"]}, 'Cluster by "sector" alone'),
        ("y ~ x", {"cluster": ["firm", "year", "team"]}, "at most twice"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    assert words in refusal(PANEL, formula, **options)


def test_rows_that_two_factors_set_apart_are_not_blamed_on_a_predictor():
    frame = pd.DataFrame({"a": [*"AAAAABBBBBA"], "b": [*"PPPPPQQQQQQ"]})
    frame = frame.assign(x=[1, 2, 3, 4, 5] * 2 + [3], y=[1, 3, 2, 5, 6, 2, 1, 4, 4, 7, 0])
    assert "absorbed factors" in refusal(frame, "y ~ x | a + b", family="poisson")


def test_a_bootstrap_beyond_the_budget_is_named_and_can_be_asked_for():
    rng = np.random.default_rng(0)
    frame = line_data(10_000).assign(
        worker=np.arange(10_000) // 5, firm=rng.integers(200, size=10_000)
    )
    options = {"cluster": "firm", "resamples": 100, "audit": False}
    usual = fit(frame, "y ~ x | worker + firm", **options)
    assert "pairs_normal" not in usual["coefficients"][0]["intervals"]
    assert "the data are large" in said(usual)
    asked = fit(frame, "y ~ x | worker + firm", methods=["pairs_normal"], **options)
    assert "pairs_normal" in asked["coefficients"][0]["intervals"]
