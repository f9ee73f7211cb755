"""Imputation recovers what dropping rows loses, and its pooling is Rubin's."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import SAMPLES, SIMULATED, estimates, fit, names, of_method, page_one, refusal
from pytest import approx
from scipy import stats

import regreport
from regreport.core import threads

STAFF, MODEL = SAMPLES / "staff.csv", "engagement ~ workload + site"
DATA = pd.read_csv(SIMULATED)
GAPPY = DATA.assign(**{c: DATA[c].mask(DATA.t % 9 == at) for at, c in enumerate(["x", "g", "y"])})


def with_gaps(mean, rows=4000, draw=lambda rng, mean: mean + rng.normal(size=len(mean))):
    """The whole data, and the same with x missing more often where the response is high."""
    rng = np.random.default_rng(1)
    whole = pd.DataFrame({"x": rng.normal(size=rows), "z": rng.normal(size=rows)})
    whole["g"] = np.arange(rows) % 2
    whole["y"] = draw(rng, whole.eval(mean).to_numpy())
    odds = 2 * (whole.y.rank(pct=True) - 0.5) * 2 - 0.8
    return whole, whole.assign(x=whole.x.mask(rng.logistic(size=rows) < odds))


def completed_designs(report):
    return [one.design for one in report._run.analysis.fit.completed]


@pytest.mark.parametrize(
    ("mean", "formula", "options"),
    [
        ("x + z", "y ~ z + x", {}),
        ("x + z", "y ~ z + x", {"family": "robust"}),
        ("x**2 / 2 + z", "y ~ z + x + I(x^2)", {}),
        ("g * x", "y ~ g * x", {}),
    ],
)
def test_it_recovers_the_estimates_of_the_whole_data(mean, formula, options):
    whole, gappy = with_gaps(mean)
    result, right = fit(gappy, formula, impute=True, **options), fit(whole, formula, **options)
    errors = of_method(result, "jackknife", "std_error")
    assert (np.abs(estimates(result) - estimates(right)) < 2 * errors).all()
    assert (np.abs(estimates(fit(gappy, formula, **options)) - estimates(right)) > 4 * errors).any()


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("logistic", lambda rng, mean: 1 * (mean > rng.logistic(size=len(mean)))),
        ("poisson", lambda rng, mean: rng.poisson(np.exp(mean))),
    ],
)
def test_it_recovers_them_by_likelihood_too(family, draw):
    whole, gappy = with_gaps("x / 2 + z / 2", draw=draw)
    result, right = (
        fit(gappy, "y ~ x + z", impute=True, family=family),
        fit(whole, "y ~ x + z", family=family),
    )
    assert (
        np.abs(estimates(result) - estimates(right))
        < 2 * of_method(result, "jackknife", "std_error")
    ).all()


def awkward_studies():
    rng, rows = np.random.default_rng(0), 3000
    (x, z, noise), size = rng.normal(size=(3, rows)), rng.lognormal(0, 1.5, rows)
    for each in (2, 3):
        level = 3 * rng.normal(size=rows)[group := np.arange(rows) // each]
        y = x + level + 2 * rng.normal(size=rows)[group] + noise
        yield {"x": x + level, "y": y, "group": group}, "y ~ x | group", {}
    yield {"x": x, "z": z, "y": x + z + x * z + noise}, "y ~ x * z", {}
    yield {"x": x, "z": z > 0, "y": 2 * x * (z > 0) + noise}, "y ~ x * z", {}
    yield {"x": x, "size": size, "y": size * (5 + x + noise / 2)}, "I(y / size) ~ x", {}
    counts = {"x": x, "size": size, "y": rng.poisson(size * np.exp(x / 2))}
    yield counts, "y ~ x + offset(log(size))", {"family": "poisson"}


@pytest.mark.parametrize(("columns", "formula", "options"), list(awkward_studies()))
def test_gaps_at_random_weaken_no_slope(columns, formula, options):
    whole = pd.DataFrame(columns)
    gappy = whole.assign(x=whole.x.mask(np.random.default_rng(1).random(len(whole)) < 0.3))
    result, right = fit(gappy, formula, impute=True, **options), fit(whole, formula, **options)
    error = of_method(result, "jackknife", "std_error")[-1]
    assert estimates(result)[-1] == approx(estimates(right)[-1], abs=2 * error)


def test_nothing_is_invented_for_a_group_that_has_no_value():
    frame = DATA.assign(y=DATA.y.mask((DATA.g == "c") | (DATA.t == 3)))
    assert names(fit(frame, "y ~ g", impute=True)) == ["(Intercept)", "gb"]


def test_pooling_follows_rubin_and_barnard():
    report = regreport.analyze(
        STAFF, MODEL, impute=True, resamples=0, contrast="siteoffice - siteshop"
    )
    fits = [sm.OLS(design.y, design.x).fit() for design in completed_designs(report)]
    slopes, count = np.array([one.params for one in fits]), len(fits)
    within = np.mean([one.cov_params() for one in fits], axis=0)
    between = (1 + 1 / count) * np.cov(slopes.T)
    total, df = np.diag(within + between), fits[0].df_resid
    share = np.diag(between) / total
    df = 1 / (share**2 / (count - 1) + (df + 3) / (df + 1) / df / (1 - share))
    result, gap = report.to_dict(), np.array([0, 0, 1, -1])
    assert estimates(result) == approx(slopes.mean(axis=0))
    assert of_method(result, "classical", "upper") == approx(
        slopes.mean(axis=0) + stats.t.ppf(0.975, df) * np.sqrt(total)
    )
    assert result["contrasts"][0]["intervals"]["classical"]["std_error"] == approx(
        np.sqrt(gap @ (within + between) @ gap)
    )
    inverse, site = np.linalg.inv(within[2:, 2:]), slopes.mean(axis=0)[2:]
    increase = np.trace(inverse @ between[2:, 2:]) / 2
    assert result["terms"][1]["f_statistic"] == approx(site @ inverse @ site / 2 / (1 + increase))


def test_absorbed_factors_pool_as_their_dummies_would():
    report = regreport.analyze(GAPPY, "y ~ x + z | firm", impute=True, resamples=0)
    dummies = pd.get_dummies(DATA.firm).to_numpy(float)
    fits = [sm.OLS(d.y, np.hstack([d.x, dummies])).fit() for d in completed_designs(report)]
    slopes, errors = (
        np.array([getattr(one, name)[:2] for one in fits]) for name in ("params", "bse")
    )
    total = np.mean(errors**2, axis=0) + (1 + 1 / len(fits)) * slopes.var(axis=0, ddof=1)
    assert estimates(report.to_dict()) == approx(slopes.mean(axis=0))
    assert of_method(report.to_dict(), "classical", "std_error") == approx(np.sqrt(total))


def test_the_bootstrap_allows_for_the_imputation():
    result = fit(STAFF, MODEL, impute=True, resamples=4000)
    widths = {
        m: of_method(result, m, "upper") - of_method(result, m, "lower")
        for m in result["coefficients"][0]["intervals"]
    }
    for method in ("pairs_normal", "pairs_pivotal", "pairs_percentile"):
        assert widths[method] == approx(widths["jackknife"], rel=0.08)
    assert "wild" not in widths


def test_an_unused_column_helps_unless_it_is_ignored():
    rng = np.random.default_rng(0)
    x, earlier = np.arange(2000) % 2, rng.normal(size=2000)
    y = pd.Series(earlier + 0.5 * rng.normal(size=2000)).mask(
        x * earlier < -0.2 + rng.normal(size=2000) - 0.5
    )
    frame = pd.DataFrame(
        {"x": x, "earlier": earlier, "noise": rng.normal(size=2000), "y": y, "copy": 2 * y}
    )
    helped, alone = (fit(frame, "y ~ x", impute=True, ignore=one) for one in ([], ["earlier"]))
    assert (helped["imputation"]["helpers"], alone["imputation"]["helpers"]) == (["earlier"], [])
    assert abs(estimates(helped)[1]) < 0.12 < estimates(alone)[1]


def test_only_observed_values_are_imputed_and_a_cluster_keeps_one():
    size = pd.factorize(DATA.firm)[0] ** 1.5
    frame = GAPPY.assign(size=pd.Series(size).mask((size < 2) | (DATA.t % 5 == 0)))
    report = regreport.analyze(frame, "y ~ x + size", impute=True, cluster="firm", resamples=0)
    for design in completed_designs(report):
        assert np.isin(design.columns["x"].values, frame.x).all()
        assert (pd.Series(design.columns["size"].values).groupby(frame.firm).nunique() == 1).all()


def test_the_result_does_not_depend_on_the_cores(monkeypatch):
    results = []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "core_count", lambda cores=cores: cores)
        results.append(fit(GAPPY, "y ~ x + g", impute=True, resamples=200))
    assert results[0] == results[1] != fit(GAPPY, "y ~ x + g", impute=True, resamples=200, seed=2)


def test_the_questions_are_answered_on_all_rows():
    asked = {"compare": "g", "beside": "y ~ x", "importance": True, "predict": DATA[:1]}
    report = regreport.analyze(GAPPY, "y ~ x + g", impute=True, resamples=200, **asked)
    result, designs = report.to_dict(), completed_designs(report)
    fits = [sm.OLS(one.y, one.x).fit() for one in designs]
    row = [1, DATA.x[0], DATA.g[0] == "b", DATA.g[0] == "c"]
    assert [model["rows_used"] for model in result["models"]] == [len(DATA)] * 2
    assert sum(one["share"] for one in result["importance"]) == approx(
        np.mean([f.rsquared for f in fits])
    )
    assert result["predictions"][0]["estimate"] == approx(np.mean([f.params @ row for f in fits]))
    smaller = np.mean([np.polyfit(one.x[:, 1], one.y, 1)[0] for one in designs])
    assert result["models"][1]["coefficients"][1]["estimate"] == approx(smaller)


def test_nothing_missing_changes_nothing():
    assert fit(DATA, "y ~ x", impute=True)["coefficients"] == fit(DATA, "y ~ x")["coefficients"]


def test_an_empty_row_and_one_without_its_cluster_are_left_out():
    frame = GAPPY.copy()
    frame.loc[20, ["x", "y"]], frame.loc[21, "firm"] = np.nan, np.nan
    assert fit(frame, "y ~ x", impute=True, cluster="firm")["data"]["rows_used"] == len(DATA) - 2


def test_a_rare_level_and_a_separated_one_are_imputed():
    frame = DATA.assign(g=np.where(DATA.x > 5, "high", "low")).assign(
        g=lambda d: d.g.mask(d.t % 6 == 1)
    )
    frame.loc[frame.t < 2, "g"] = "rare"
    report = regreport.analyze(frame, "y ~ x + g", impute=True, resamples=0)
    drawn = np.array([one.columns["g"].codes[frame.g.isna()] for one in completed_designs(report)])
    assert np.mean((drawn == 0) == (DATA.x > 5)[frame.g.isna()].to_numpy()) > 0.85


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ lag(x)", {"time": "t"}, "a lag"),
        ("y ~ x", {"time": "t"}, "a series"),
        ("y ~ x", {"cluster": ["firm", "day"]}, "two ways"),
        ("y ~ x", {"weights": "n", "weight_kind": "frequency"}, "several cases"),
        ("y ~ rare", {}, "in 5 of the"),
    ],
)
def test_what_cannot_be_imputed_is_refused(formula, options, words):
    frame = GAPPY.assign(n=2, day=DATA.t % 5, rare=DATA.z[:5])
    assert words in refusal(frame, formula, impute=True, **options)


def test_unasked_it_is_the_remedy_where_it_moves_the_answer():
    result, imputed = fit(STAFF, MODEL), fit(STAFF, MODEL, impute=True)
    assert result["remedy"]["options"]["impute"] and result["verdict"] != "sound"
    assert f"reads: {imputed['answer'][0]['text']}" in page_one(STAFF, MODEL, resamples=0)
    assert imputed["imputation"]["complete_rows"][1]["estimate"] == approx(estimates(result)[1])


def test_gaps_at_random_need_no_remedy():
    whole = with_gaps("x + z", 600)[0]
    result = fit(whole.assign(x=whole.x.mask(whole.index % 3 == 0)), "y ~ x + z")
    assert (result["verdict"], result["remedy"]) == ("sound", None)


@pytest.mark.parametrize("kind", ["html", "docx", "xlsx"])
def test_every_format_is_written(kind):
    report = regreport.analyze(STAFF, MODEL, impute=True, resamples=0, sections=["answer", "data"])
    content = report.render(kind)
    assert b"with and without imputation" in content if kind == "html" else content[:2] == b"PK"


def test_the_r_code_gives_close_numbers():
    if (
        not shutil.which("Rscript")
        or subprocess.run(
            ["Rscript", "-e", "library(mice)"], capture_output=True, check=False
        ).returncode
    ):
        pytest.skip("needs R with mice")
    report = regreport.analyze(STAFF, MODEL, impute=True, resamples=0)
    *lines, last = report._run.with_exhibits().exhibits.r_code.splitlines()
    code = "; ".join([*lines, f"cat({last}$estimate)"])
    theirs = subprocess.check_output(["Rscript", "-e", code], cwd=SAMPLES, text=True).split()
    errors = of_method(report.to_dict(), "classical", "std_error")
    assert (np.abs(np.array(theirs, float) - estimates(report.to_dict())) < errors).all()
