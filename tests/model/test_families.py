"""Counts, the robust fit and grouped outcomes, against R and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import (
    FROM_R,
    SIMULATED,
    estimates,
    fit,
    keys,
    line_data,
    of_method,
    page_one,
    refusal,
    said,
    with_constant,
)
from pytest import approx
from scipy import stats

from regreport.core.streams import stream
from regreport.resampling.units import Units

DATA = pd.read_csv(SIMULATED)
DATA = DATA.assign(
    n=np.floor(DATA.y**2 / 20), tries=DATA.t % 7 + 5, wild=DATA.y + 30 * (DATA.t % 12 == 0)
).eval("hits = n % 5")
POISSON, ROBUST, LOGISTIC = ({"family": name} for name in ("poisson", "robust", "logistic"))


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("poisson", "n ~ x + g + offset(log(w))", POISSON),
        ("grouped", "cbind(hits, tries - hits) ~ x + g", LOGISTIC),
        ("grouped", "I(hits / tries) ~ x + g", LOGISTIC | {"weights": "tries"}),
    ],
)
def test_glm_gives_the_same(name, formula, options):
    result, expected = fit(DATA, formula, **options), FROM_R["families"][name]
    assert estimates(result) == approx(expected["estimates"])
    for method in ("classical", "hc3"):
        assert of_method(result, method, "std_error") == approx(expected[method], rel=1e-5)
    assert [result["model"][key] for key in ("aic", "deviance")] == approx(expected["fit"])
    assert result["dispersion"] == approx(expected["dispersion"], rel=1e-5)


def test_lmrob_gives_nearly_the_same_with_a_factor():
    result, expected = fit(DATA, "wild ~ x + g", **ROBUST), FROM_R["families"]["robust"]
    assert estimates(result) == approx(expected["estimates"], rel=2e-3)
    assert result["model"]["sigma"] == approx(expected["scale"], rel=2e-3)
    assert result["robust"]["set_aside"] == expected["set_aside"]
    assert [one["estimate"] for one in result["robust"]["least_squares"]] == approx(
        estimates(fit(DATA, "wild ~ x + g"))
    )


def test_the_robust_sandwich_has_the_bread_of_its_slope():
    result, x = fit(DATA, "wild ~ x + z", **ROBUST), with_constant(DATA, "x", "z")
    scale, norm = result["model"]["sigma"], sm.robust.norms.TukeyBiweight(4.685061)
    scaled = (DATA.wild.to_numpy() - x @ estimates(result)) / scale
    assert norm.psi(scaled) @ x == approx(0, abs=1e-5)
    kept = x * (np.abs(scaled) < 4.685061)[:, None]
    leverage = np.diag(kept @ np.linalg.pinv(kept))
    bread = np.linalg.inv((x.T * norm.psi_deriv(scaled)) @ x)
    parts = x @ bread * (scale * norm.psi(scaled) / (1 - leverage))[:, None]
    assert of_method(result, "hc3", "std_error") == approx(np.linalg.norm(parts, axis=0), rel=1e-5)


@pytest.mark.parametrize(("response", "options"), [("n", POISSON), ("wild", ROBUST)])
def test_resamples_equal_a_loop_of_refits(response, options):
    result = fit(DATA, f"{response} ~ x", resamples=100, audit=False, **options)
    x, y, draws = with_constant(DATA, "x"), DATA[response].to_numpy(), []
    for counts in Units.of_rows(len(y)).counts(stream(1, "pairs", 0), 100):
        rows = np.repeat(np.arange(len(y)), counts.astype(int))
        if options is POISSON:
            draws.append(sm.Poisson(y[rows], x[rows]).fit(disp=0).params)
        else:
            model = sm.RLM(y[rows], x[rows], sm.robust.norms.TukeyBiweight())
            scale = result["model"]["sigma"]
            fixed = {"scale_est": lambda *_: scale, "update_scale": False}  # noqa: B023
            draws.append(model.fit(start_params=estimates(result), **fixed).params)
    assert of_method(result, "pairs_normal", "std_error") == approx(
        np.std(draws, 0, ddof=1), rel=0.01
    )


def test_one_step_stands_in_for_a_refit_on_large_data():
    frame = line_data(40_000, slope=0.1).eval("y = y ** 2")
    result = fit(frame, "y ~ x + z", resamples=1000, **POISSON)
    assert of_method(result, "pairs_normal", "std_error") == approx(
        of_method(result, "hc1", "std_error"), rel=0.07
    )
    assert "one_step" in keys(result)


def test_counts_are_told_in_percent_and_in_expected_counts():
    model = smf.poisson("n ~ x + h", DATA, offset=np.log(DATA.w)).fit(disp=0)
    no, yes = (model.predict(DATA.assign(h=h), offset=np.log(DATA.w)).mean() for h in ("no", "yes"))
    result = fit(DATA, "n ~ x + h + offset(log(w))", **POISSON)
    assert [one["estimate"] for one in result["effects"]] == approx(
        [model.params["x"] * model.predict().mean(), yes - no]
    )
    assert result["answer"][1]["rate_ratio"]["estimate"] == approx(yes / no)
    assert result["coefficients"][1]["rate_ratio"] == approx(np.exp(model.params["x"]))
    gap = DATA.assign(n=np.where(DATA.h == "yes", 6, 4), w=2)
    gap = pd.concat([gap.assign(n=gap.n - 1), gap.assign(n=gap.n + 1)])
    text = page_one(gap, "n ~ h + offset(log(w))", resamples=0, **POISSON)
    assert "n per unit of w is 50% higher" in text and "3.0 against 2.0" in text


def test_the_units_of_an_amount_change_only_the_intercept():
    small, large = (fit(DATA.assign(y=DATA.y * unit), "y ~ x", **POISSON) for unit in (1e-3, 1e9))
    assert of_method(small, "jackknife", "upper")[1] == approx(
        of_method(large, "jackknife", "upper")[1]
    )
    assert small["influence"]["max_cooks_distance"] == approx(
        large["influence"]["max_cooks_distance"]
    )


def test_overdispersion_is_allowed_for_in_the_audit_and_for_a_single_case():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    frame = pd.DataFrame({"x": x, "y": rng.negative_binomial(1, 1 / (1 + np.exp(2 + x / 4)))})
    result = fit(frame, "y ~ x", resamples=100, predict=pd.DataFrame({"x": [0]}), **POISSON)
    assert "dispersion_uneven" in keys(result) and "an excess" in said(result)
    assert of_method(result, "jackknife", "coverage") == approx([0.95] * 2, abs=0.03)
    assert of_method(result, "classical", "coverage").max() < 0.6
    highest = stats.nbinom.ppf(0.975, 1, 1 / (1 + np.exp(2)))
    assert result["predictions"][0]["prediction_upper"] == approx(highest, abs=2)


def test_a_short_table_is_its_cases_and_is_checked_for_more_scatter():
    table = pd.DataFrame({"x": range(5), "yes": [10, 21, 29, 42, 50], "no": 50})
    cases = table.melt("x").pipe(lambda d: d.loc[d.index.repeat(d.value)])
    own = fit(table, "cbind(yes, no) ~ x", **LOGISTIC)
    expected = fit(cases, "variable ~ x", **LOGISTIC)
    assert of_method(own, "jackknife", "upper") == approx(of_method(expected, "jackknife", "upper"))
    assert own["verdict"] == "sound"
    assert "dispersion_unmet" in keys(
        fit(table.assign(no=[5, 90, 9, 99, 20]), "cbind(yes, no) ~ x", **LOGISTIC)
    )


def test_a_count_with_an_exposure_is_sent_to_poisson():
    rng = np.random.default_rng(0)
    frame = DATA.assign(n=rng.poisson(DATA.w * np.exp(0.2 * DATA.x)))
    assert fit(frame, "n ~ x + offset(log(w))")["remedy"]["options"]["family"] == "poisson"


def test_a_clump_is_sent_to_the_robust_fit_and_a_curve_is_not():
    frame = line_data(60)
    assert "x^2" in fit(frame.eval("y = y + (x - 5) ** 2"), "y ~ x + z")["remedy"]["formula"]
    frame.loc[:4, ["x", "y"]] = np.array([[-9, 16]]) + np.linspace(0, 0.3, 5)[:, None]
    assert fit(frame, "y ~ x + z")["remedy"]["options"]["family"] == "robust"
    text = page_one(frame, "y ~ x + z", resamples=0, **ROBUST)
    assert "typical y is" in text and "rows 1, 2, 3, 4 and 5" in text and "By least squares" in text


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("z ~ x", POISSON, "z is -0.19 in row 1"),
        ('I(n * (g != "b")) ~ g', POISSON, 'Where g is "b"'),
        ('I(n * (g != "b" | h == "no")) ~ g * h', POISSON, "set gb:hyes apart"),
        ("event ~ x", ROBUST, "about half of the values"),
        ("y ~ x", ROBUST | {"weights": "w", "weight_kind": "sampling"}, "no sampling weights"),
        ("cbind(hits, tries) ~ x", {}, "needs --family logistic"),
        ("cbind(hits, hits - tries) ~ x", LOGISTIC, "counts of outcomes"),
        ("cbind(hits, tries) ~ x", LOGISTIC | {"weights": "w"}, "without --weights"),
        ("y ~ cbind(hits, tries)", {}, "can only be the response"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    assert words in refusal(DATA, formula, **options)


def test_a_robust_fit_has_the_collinearity_of_its_rows_and_survives_a_huge_error():
    frame = line_data(50).eval("u = x / 2 + z")[["y", "x", "u"]]
    frame.loc[0, "y"] = 1e9
    result = fit(frame, "y ~ x + u", **ROBUST)
    assert result["robust"]["set_aside"] == [1]
    assert result["collinearity"][0]["gvif"] == approx(1 / (1 - frame[1:].corr().x.u ** 2))


def test_a_level_that_a_robust_fit_would_mostly_set_aside_is_refused():
    frame = DATA.assign(y=np.where(DATA.g == "a", 1e3 * DATA.t, DATA.y))
    assert 'Where g is "a"' in refusal(frame, "y ~ g", **ROBUST)


def test_a_model_without_predictors_gives_its_mean():
    assert f"Average n is {DATA.n.mean():.2f}" in page_one(DATA, "n ~ 1", resamples=0, **POISSON)
    assert f"is {DATA.event.mean():.0%}" in page_one(DATA, "event ~ 1", resamples=0, **LOGISTIC)


def test_the_brier_score_is_that_of_the_trials_and_an_empty_row_is_not_missing():
    frame = DATA.assign(tries=DATA.tries * (DATA.t > 1), hits=DATA.hits * (DATA.t > 1))
    result = fit(frame, "cbind(hits, tries - hits) ~ x", predict=DATA[:1], **LOGISTIC)
    share = frame.hits.sum() / frame.tries.sum()
    assert result["model"]["cv_rmse"] ** 2 == approx(share * (1 - share), rel=0.05)
    assert "zero_weights" in keys(result) and "rows_dropped" not in keys(result)
