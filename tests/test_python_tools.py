"""statsmodels results in and out, other kinds of table, keywords, and threads."""

import typing
from concurrent.futures import ThreadPoolExecutor

import keywords as generator
import matplotlib
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import SIMULATED, estimates, fit, of_method
from pytest import approx
from threadpoolctl import threadpool_info

import regreport
from regreport import keywords
from regreport.core.options import fields_for

DATA = pd.read_csv(SIMULATED).assign(won=lambda d: 1 * (d.h == "yes"), n=lambda d: d.k + 1)
DATA = DATA.assign(mixed=DATA.g.map({"a": "apple", "b": "Zebra", "c": "cherry"})).set_index("t")
MODELS = {
    "ols": lambda: smf.ols("y ~ x * mixed + np.log(w) + I(z ** 2) + gappy", DATA),
    "subset": lambda: smf.ols("y ~ x + C(g, Treatment('b'))", DATA, subset=DATA.w > 1.2),
    "wls": lambda: smf.wls("y ~ x + gappy", DATA, weights=1 / DATA.w),
    "logit": lambda: smf.logit("won ~ x + g", DATA),
    "poisson": lambda: smf.poisson("k ~ x + gappy", DATA, exposure=DATA.w),
    "gaussian": lambda: smf.glm("y ~ x", DATA, freq_weights=DATA.n),
    "binomial": lambda: smf.glm("won ~ x", DATA, family=sm.families.Binomial()),
    "trials": lambda: smf.glm("k + n ~ x", DATA, family=sm.families.Binomial()),
    "logged": lambda: smf.poisson("k ~ x", DATA, offset=np.log(DATA.w)),
    "offset": lambda: smf.glm("k ~ x", DATA, family=sm.families.Poisson(), offset=DATA.z / 9),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_fitted_model_goes_in_and_an_equal_one_comes_out(name):
    theirs = MODELS[name]().fit()
    report = regreport.analyze(theirs, resamples=0)
    result = report.to_dict()
    assert sorted(estimates(result)) == approx(sorted(theirs.params), rel=1e-5)
    for errors in (of_method(result, "classical", "std_error"), report.results.bse):
        assert sorted(errors) == approx(sorted(theirs.bse), rel=1e-4)
    assert report.results.params.to_dict() == approx(
        {one["name"]: one["estimate"] for one in result["coefficients"]}
    )


def test_the_clusters_of_a_fitted_model_are_kept():
    theirs = smf.ols("y ~ x", DATA).fit(cov_type="cluster", cov_kwds={"groups": DATA.firm})
    result = regreport.analyze(theirs, resamples=0).to_dict()
    assert of_method(result, "cr1", "std_error") == approx(theirs.bse.to_numpy())


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: smf.probit("won ~ x", DATA).fit(), "Probit model cannot"),
        (
            lambda: smf.glm("w ~ x", DATA, family=sm.families.Gamma(sm.families.links.Log())).fit(),
            "Gamma log",
        ),
        (lambda: sm.OLS(DATA.y, DATA.x).fit(), "not made from a formula"),
        (lambda: smf.ols("y ~ x", DATA), r"\.fit\(\)"),
        (lambda: smf.logit("won ~ x", DATA).fit_regularized(alpha=2), "coefficients differ"),
        (lambda: smf.ols("y ~ x", DATA).fit(cov_type="HAC", cov_kwds={"maxlags": 2}), "time="),
        (lambda: smf.ols("y ~ x", DATA).fit_regularized(alpha=0.1), "coefficients differ"),
        (
            lambda: smf.glm("h ~ x", DATA, family=sm.families.Binomial()).fit(),
            r"h\[no\] for the event",
        ),
        (lambda: DATA, "data and a formula"),
    ],
)
def test_a_model_that_cannot_be_repeated_is_refused(make, words):
    with pytest.raises(regreport.InputError, match=words):
        regreport.analyze(make())


def test_the_results_of_a_robust_fit_have_its_coefficients():
    report = regreport.analyze(DATA, "y ~ x", family="robust", resamples=0)
    assert report.results.params.to_numpy() == approx(estimates(report.to_dict()))


def test_effects_comparisons_and_predictions_are_frames():
    theirs, new = smf.ols("y ~ x + g", DATA).fit(), DATA[:3]
    report = regreport.analyze(DATA, "y ~ x + g", compare="g", predict=new, resamples=0)
    assert list(report.effects.estimate) == approx(list(theirs.params[["x", "g[T.b]", "g[T.c]"]]))
    assert list(report.predictions.estimate) == approx(list(theirs.predict(new)))
    assert len(report.comparisons) == 3 and report.contrasts.empty and "upper" in report.contrasts
    grouped = regreport.analyze(DATA, "y ~ x", by="g", resamples=0)
    assert list(grouped.effects.group) == ["a", "b", "c"]


@pytest.mark.parametrize("convert", [polars.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_give_what_pandas_gives(convert):
    days = pd.date_range("2024-01-01", periods=len(DATA))
    frame = DATA.reset_index().astype({"g": "category"}).assign(day=days, flag=DATA.x.array > 3)
    formula = "y ~ gappy + g + h + day + flag"
    own = fit(convert(frame), formula, predict=convert(frame[frame.gappy.notna()][:2]))
    expected = fit(frame, formula, predict=frame[frame.gappy.notna()][:2])
    assert all(own[key] == expected[key] for key in ("coefficients", "predictions", "findings"))


def test_a_polars_enum_keeps_its_order():
    frame = polars.from_pandas(DATA).cast({"g": polars.Enum(["c", "a", "b"])})
    assert [one["name"] for one in fit(frame, "y ~ g")["coefficients"][1:]] == ["ga", "gb"]


@pytest.mark.parametrize("command", ["fit", "select", "bootstrap", "simulate"])
def test_editors_see_every_keyword(command):
    declared = typing.get_type_hints(getattr(keywords, f"{command.title()}Keywords"))
    assert {*declared} == {entry.name for entry in fields_for(command)}


def test_the_keywords_were_generated_from_todays_options():
    assert generator.TARGET.read_text(encoding="utf-8") == generator.source()


def test_threads_save_what_one_would_and_leave_the_settings_alone(tmp_path):
    def saved(seed, name="together"):
        frame = DATA.assign(y=np.random.default_rng(seed).permutation(DATA.y))
        report = regreport.analyze(frame, "y ~ x", resamples=0, accent=f"#{seed}{seed}5c8b")
        return report.save(tmp_path / f"{name}{seed}.html")[0].read_bytes()

    alone = [saved(seed, "alone") for seed in range(4)]
    before = dict(matplotlib.rcParams.copy()), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(saved, range(4))) == alone
    assert (dict(matplotlib.rcParams.copy()), threadpool_info()) == before
