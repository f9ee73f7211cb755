"""Options that are each right alone, together."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import SAMPLES, estimates, fit, keys, names, of_method, page_one, refusal
from pytest import approx
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import norm

import regreport

FAMILIES = ("linear", "logistic", "poisson", "robust")


def responses(rng, mean):
    rows = len(mean)
    return {
        "linear": mean + rng.normal(size=rows),
        "logistic": 1 * (1.5 * mean + rng.logistic(size=rows) > 0),
        "poisson": rng.poisson(np.exp(1 + mean / 2)),
        "robust": mean + rng.standard_t(3, rows),
    }


def confounded(rows=600):
    """x and the responses both follow the team, and have nothing else in common."""
    rng = np.random.default_rng(0)
    team = rng.integers(6, size=rows)
    push = np.array([1, -1, 0.5, -0.5, 1, -1])[team]
    return pd.DataFrame(
        {"x": push + rng.normal(size=rows), "team": np.array(list("ABCDEF"))[team]}
        | responses(rng, push)
    )


def panel(firms=30, years=8):
    rng = np.random.default_rng(1)
    firm, year = np.divmod(np.arange(firms * years), years)
    x, level = rng.normal(size=len(firm)), rng.normal(0, 0.5, firms)[firm]
    return pd.DataFrame(
        {"firm": firm, "year": 2011 + year, "state": firm // 3, "x": x, "treated": firm % 2}
        | {"y": x + level + rng.normal(size=len(x)), "k": rng.poisson(np.exp(1 + level + 0.8 * x))}
        | {"s": rng.binomial(12, expit(level + x))}
    )


def series(carried, rows=150):
    x, errors = np.random.default_rng(2).normal(size=(2, rows))
    y = lfilter([1], [1, -carried], 2 * x + 0.5 * np.roll(x, 1) + errors)
    frame = pd.DataFrame({"t": range(rows), "x": x, "y": y})
    return frame.assign(x1=frame.x.shift(), y1=frame.y.shift())


def about(result, variable):
    return next(one for one in result["answer"] if one.get("variable") == variable)


def width(one):
    return one["upper"] - one["lower"]


# The checks


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("before", [0, 130])
def test_a_confounder_is_found_in_any_family_and_any_column(family, before):
    filler = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (600, before))).add_prefix("q")
    frame = pd.concat([filler, confounded()[["x", family, "team"]]], axis=1)
    assert "omitted_column" in keys(fit(frame, f"{family} ~ x", family=family))


def test_the_figure_with_the_confounder_is_that_of_a_real_refit():
    frame = confounded()[["x", "logistic", "team"]]
    model = smf.logit("logistic ~ x + team", frame).fit(disp=0)
    below = np.minimum(frame.x, frame.x.max() - 1)
    change = np.mean(
        model.predict(frame.assign(x=below + 1)) - model.predict(frame.assign(x=below))
    )
    said = page_one(frame, "logistic ~ x", family="logistic", resamples=0)
    assert f"would be {-100 * change:.1f} percentage points lower" in said


def test_a_confounder_that_separates_the_outcomes_is_still_found():
    frame = confounded()[["x", "logistic", "team"]]
    frame.loc[frame.team == "A", "logistic"] = 1
    assert "omitted_column" in keys(fit(frame, "logistic ~ x", family="logistic"))


@pytest.mark.parametrize(
    ("formula", "known"), [("linear ~ x", 0.3), ("linear ~ x - 1", 1)], ids=["gaps", "no intercept"]
)
def test_a_column_that_cannot_be_tried_is_no_pass(formula, known):
    frame = confounded()[["x", "linear", "team"]]
    frame["team"] = frame.team.where(frame.index < known * len(frame))
    assert fit(frame, formula)["trust"]["omitted"] == "unchecked"
    assert re.search("(allowing for|to try) team", page_one(frame, formula, resamples=0))


def test_a_confounder_with_many_gaps_is_found_but_the_gaps_alone_are_no_confounder():
    frame = confounded()[["x", "linear", "team"]]
    assert "omitted_column" in keys(fit(frame.assign(team=frame.team[:400]), "linear ~ x"))
    reason = pd.Series(list("uvw") * 200).where(frame.linear > -0.3)
    assert fit(frame.assign(team=reason), "linear ~ x")["trust"]["omitted"] == "pass"


def test_one_missing_date_hides_no_weekend():
    rng = np.random.default_rng(0)
    day = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(364, size=400), "D"))
    x, y = 2 * (day.dt.day_of_week >= 5).to_numpy() + rng.normal(size=(2, 400))
    frame = pd.DataFrame({"x": x, "y": y, "day": day.mask(day.index == 7)})
    assert "weekday(day)" in fit(frame, "y ~ x")["remedy"]["formula"]


@pytest.mark.parametrize("term", ["x29**2", "x27 * x28"])
def test_a_missed_shape_is_found_among_the_last_of_many_variables(term):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(800, 30))).add_prefix("x")
    frame["y"] = frame.x0 + frame.eval(term) + rng.normal(size=800)
    assert fit(frame, "y ~ .")["trust"]["linearity"] in ("caution", "problem")


def test_the_last_of_many_moderators_is_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 12))).add_prefix("x")
    frame["y"] = frame.x0 * (1 + frame.x11) + rng.normal(size=500)
    others = " + ".join(frame.columns[1:12])
    assert "depends on x11" in about(fit(frame, f"y ~ x0 * ({others})", focus="x0"), "x0")["text"]


def test_one_treated_group_that_was_not_declared_is_no_pass():
    rng, school = np.random.default_rng(3), np.arange(400) % 20
    y = rng.normal(size=20)[school] + rng.normal(size=400)
    frame = pd.DataFrame({"y": y, "x": 1 * (school == 0), "school": [f"s{s}" for s in school]})
    assert fit(frame.sample(frac=1, random_state=0), "y ~ x")["verdict"] == "problem"


# What a sentence is about


def test_a_rate_does_not_rise_with_its_own_exposure():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"pop": (pop := rng.uniform(100, 900, 150)), "cases": rng.poisson(pop / 10)}
    )
    result = fit(frame, "cases ~ log(pop) + offset(log(pop))", family="poisson")
    assert about(result, "pop")["rate_ratio"]["estimate"] == approx(1.1 ** estimates(result)[1])


def test_a_lasting_change_works_through_the_lagged_response():
    frame = series(0.6)
    model = smf.ols("y ~ x + x1 + y1", frame).fit()
    _, now, later, carried = model.params
    report = regreport.analyze(frame, "y ~ x + lag(x) + lag(y)", time="t", resamples=0)
    said = about(report.to_dict(), "x")
    assert said["estimate"] == approx((now + later) / (1 - carried))
    assert said["immediate"]["estimate"] == approx(now) and said["horizon"] == "lasting"
    # Fieller's ends are the values that a linear test just rejects.
    ends = report._presentation.results.claims[0].by("classical")
    for end in (ends.lower, ends.upper):
        assert model.t_test(([0, 1, 1, end], end)).pvalue == approx(0.05)


@pytest.mark.parametrize(
    ("carried", "formula"),
    [
        (1, "y ~ x + lag(x) + lag(y)"),
        (0.6, "y ~ x + lag(x) + lag(y) + I(lag(y)^2)"),
        (0.6, "diff(y) ~ x + lag(x) + lag(y)"),
    ],
)
def test_no_lasting_effect_is_given_where_the_series_may_not_settle(carried, formula):
    result = fit(series(carried), formula, time="t")
    assert about(result, "x")["estimate"] == approx(estimates(result)[1])
    assert "immediate part alone" in about(result, "x")["text"]


def test_a_response_that_was_lagged_by_hand_gives_no_lasting_effect():
    result = fit(series(0.6), "y ~ x + lag(x) + y1", time="t")
    assert about(result, "x")["estimate"] == approx(estimates(result)[1])


def test_a_lasting_effect_is_set_against_no_other_kind():
    frame = pd.concat([series(0.6).assign(shop="A"), series(1).assign(shop="B")])
    options = {"time": "t", "panel": "shop", "focus": "x"}
    assert "runs from" not in page_one(frame, "y ~ x + lag(y)", by="shop", resamples=0, **options)
    assert "djust" not in str(
        fit(frame, "y ~ x + lag(y)", beside="y ~ x", where="shop == 'A'", **options)["answer"]
    )


def test_a_change_is_not_worded_as_the_level():
    said = fit(series(0), "diff(y) ~ diff(x) + lag(diff(x))", time="t")["answer"][0]
    assert said["text"].startswith("Where change in x is 1 higher")


def test_a_threshold_in_an_earlier_value_has_its_own_figure():
    result = fit(series(0), "y ~ x + I(lag(x) > 0)", time="t")
    assert [one["estimate"] for one in result["answer"]] == approx(estimates(result)[1:])


def test_shares_say_that_they_are_beyond_the_offset():
    assert (
        "in y beyond the offset."
        in fit(panel(), "y ~ x + s + offset(k / 9)", importance=True)["answer"][0]["text"]
    )
    assert "beyond the offset that is left" in page_one(
        panel(), "y ~ x + offset(k / 9) | firm", resamples=0
    )


def test_a_single_count_is_a_whole_number_even_where_counts_are_narrow():
    frame = pd.DataFrame({"k": np.arange(120) % 2, "x": np.sin(np.arange(120) ** 2)})
    (one,) = fit(frame, "k ~ x", family="poisson", predict=pd.DataFrame({"x": [0]}))["predictions"]
    assert one["prediction_lower"] == 0 and one["prediction_upper"] in (1, 2)


def test_models_side_by_side_lose_the_same_empty_levels():
    frame = panel().assign(k=lambda d: d.k * (d.firm > 3))
    raw = fit(frame, "k ~ x | firm", family="poisson", beside={"Raw": "k ~ x"})["models"][1]
    expected = smf.poisson("k ~ x", frame[frame.firm > 3]).fit(disp=0)
    assert estimates(raw) == approx(expected.params.to_numpy())


def test_a_contrast_is_compared_across_models():
    frame = confounded()
    options = {"contrast": "teamB - teamC", "beside": {"Raw": "linear ~ team"}}
    means = frame.groupby("team").linear.mean()
    text = fit(frame, "linear ~ team + x", **options)["answer"][1]["text"]
    assert f"In “Raw” it is {means.B - means.C:.2f}".replace("-", "−") in text


def test_the_workbook_heads_each_coverage_with_its_own_method(tmp_path):
    report = regreport.analyze(
        confounded(100)[["linear", "team"]], "linear ~ team", compare="team", resamples=100
    )
    sheets = openpyxl.load_workbook(report.save(tmp_path / "r.xlsx")[0])
    head, first = list(next(one for one in sheets if "Every pair" in one.title).values)[1:3]
    coverage = report.to_dict()["comparisons"][0]["intervals"]
    assert first[head.index("Coverage")] == approx(100 * coverage["jackknife"]["coverage"])
    assert first[head.index("Classical coverage")] == approx(
        100 * coverage["classical"]["coverage"]
    )


# The coding


def test_the_reference_is_the_level_that_a_product_leaves_out():
    frame = panel()
    result = fit(frame, "y ~ treated:factor(year) | firm + year", reference={"year": 2014})
    gaps = frame.pivot_table("y", "year", "treated").diff(axis=1)[1]
    assert estimates(result) == approx((gaps - gaps[2014]).drop(2014).to_numpy())
    assert "treated:factor(year)2014" not in names(result) and "aliased" not in keys(result)


def test_dummies_for_the_clusters_leave_an_effect_its_interval():
    result = fit(
        panel(), "cbind(s, 12 - s) ~ x + factor(firm)", family="logistic", cluster="firm", focus="x"
    )
    slope, said = result["coefficients"][1], about(result, "x")
    # The chance bends, so its change is known about as closely as the slope, or a little better.
    relative = width(slope["intervals"]["jackknife"]) / slope["estimate"]
    assert 0.5 * relative < width(said) / said["estimate"] < 1.1 * relative


def test_an_absorbed_effect_in_counts_holds_the_error_of_its_baselines():
    frame = panel()
    model = smf.poisson("k ~ x + C(firm)", frame).fit(disp=0, cov_type="HC0")
    expected = np.ptp(model.get_margeff().conf_int()[-1])
    absorbed, dummies = (
        fit(frame, formula, family="poisson")["effects"][0]
        for formula in ("k ~ x | firm", "k ~ x + factor(firm)")
    )
    assert width(absorbed) == approx(width(dummies), rel=0.1)
    assert width(absorbed) > expected  # which has no correction for its 31 coefficients


def test_seq_of_one_number_counts_up():
    frame = pd.DataFrame({"k": np.arange(30) % 3 + 1, "y": np.sin(np.arange(30))})
    assert estimates(fit(frame, "y ~ factor(k, levels = seq(3))"))[0] == approx(frame.y[::3].mean())


# Short tables of rates

TABLE = pd.DataFrame(
    {"arm": list("AB") * 4, "segment": np.repeat(list("abcd"), 2)}
    | {"users": np.repeat([40_000, 900, 15_000, 2500], 2)}
    | {"buys": [1973, 2228, 48, 46, 769, 805, 121, 142]}
)


@pytest.mark.parametrize(
    ("right", "rows"), [("arm + segment", 8), ("arm * segment", 8), ("arm", 2)]
)
def test_a_short_table_takes_its_events_as_independent(right, rows):
    table = TABLE[:rows]
    expected = smf.poisson(f"buys ~ {right}", table, exposure=table.users).fit(disp=0)
    result = fit(table, f"buys ~ {right} + offset(log(users))", family="poisson")
    arm = result["coefficients"][1]
    own = arm["intervals"][arm["recommended"]]
    assert width(own) == approx(2 * norm.ppf(0.975) * expected.bse["arm[T.B]"], rel=1e-4)
    assert about(result, "arm")["clear"] and "dispersion_assumed" in keys(result)


def test_a_table_with_a_rate_for_each_row():
    table = pd.DataFrame({"g": list("abc"), "n": 1e4, "k": [100, 1, 300]})
    result = fit(table, "k ~ g + offset(log(n))", family="poisson", predict=table, focus="g")
    said = about(result, "g")
    assert said["clear"] and result["model"]["cv_rmse"] is None
    assert width(result["effects"][1]) == approx(2 * norm.ppf(0.975) * 400**0.5)


def test_a_short_table_that_scatters_more_keeps_the_jackknife():
    table = TABLE.assign(buys=[1973, 2228, 48, 46, 869, 705, 121, 182])
    result = fit(table, "buys ~ arm + segment + offset(log(users))", family="poisson")
    assert result["coefficients"][1]["recommended"] == "jackknife"


# Clusters, panels and periods


def test_a_combination_of_columns_is_one_cluster():
    frame = panel().assign(unit=lambda d: d.firm % 3)
    result = fit(frame, "y ~ x", cluster="state:unit")
    expected = smf.ols("y ~ x", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.firm})
    assert of_method(result, "cr1", "std_error") == approx(expected.bse.to_numpy())
    assert names(fit(frame[["y", "x", "state", "unit"]], "y ~ .", cluster="state:unit"))[1:] == [
        "x"
    ]


@pytest.mark.parametrize(("options", "clusters"), [({"cluster": "state"}, "state"), ({}, "firm")])
def test_lags_follow_the_panel_whatever_the_clusters(options, clusters):
    frame = panel().assign(x1=lambda d: d.groupby("firm").x.shift())
    groups = {"groups": frame.dropna()[clusters]}
    expected = smf.ols("y ~ x + x1", frame.dropna()).fit(cov_type="cluster", cov_kwds=groups)
    result = fit(
        frame.sample(frac=1, random_state=0), "y ~ x + lag(x)", panel="firm", time="year", **options
    )
    assert of_method(result, "cr1", "std_error") == approx(expected.bse.to_numpy())


def test_a_remedy_widens_the_clusters_and_keeps_the_lags():
    frame, rng = panel(60), np.random.default_rng(0)
    shocks = rng.normal(size=(2, 20))[:, frame.state]
    frame = frame.assign(x=frame.x + 3 * shocks[0], y=frame.y + 3 * shocks[1])[
        ["firm", "year", "state", "x", "y"]
    ]
    remedy = fit(frame, "y ~ lag(x)", cluster="firm", time="year")["remedy"]
    assert remedy["options"].items() >= {"cluster": "state", "panel": "firm"}.items()


@pytest.mark.parametrize(
    ("where", "chosen", "earlier"),
    [
        ("year >= 2016", "year >= 2016", "year > 0"),
        ("late == 1", "year >= 2016", "year > 0"),
        ("year >= 2016 & x > -1", "year >= 2016", "x > -1"),
    ],
)
def test_lags_look_back_past_a_condition_on_the_periods_alone(where, chosen, earlier):
    frame = panel().assign(late=lambda d: 1 * (d.year >= 2016))
    kept = frame.query(earlier)
    lagged = kept.merge(kept.assign(year=kept.year + 1, x1=kept.x)[["firm", "year", "x1"]])
    expected = smf.ols("y ~ x1", lagged.query(chosen)).fit().params.to_numpy()
    options = {"cluster": "firm", "time": "year", "where": where}
    assert estimates(fit(frame, "y ~ lag(x)", **options)) == approx(expected)


def test_a_condition_or_a_group_can_pick_one_series():
    frame = panel(3, 40)
    one = frame[frame.firm == 1].assign(x1=lambda d: d.x.shift())
    expected = smf.ols("y ~ x1", one[one.year > 2015]).fit()
    result = fit(frame, "y ~ lag(x)", time="year", where="firm == 1 & year > 2015")
    by = regreport.analyze(
        frame, "y ~ lag(x)", time="year", where="year > 2015", by="firm", resamples=0
    )
    assert estimates(result) == approx(expected.params.to_numpy())
    assert estimates(by.groups["1"].to_dict()) == approx(expected.params.to_numpy())


# Advice


@pytest.mark.parametrize("spread", [0, 4])
def test_a_logistic_model_converges_beside_a_large_offset(spread):
    frame = confounded(200).assign(k=-6 + spread * np.sin(np.arange(200) ** 2))
    result = fit(frame, "logistic ~ x + offset(k)", family="logistic")
    left = frame.logistic - expit(estimates(result) @ [frame.x * 0 + 1, frame.x] + frame.k)
    assert [left.sum(), left @ frame.x] == approx([0, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("k ~ x + offset(log(s))", {"family": "poisson"}, '--where "s > 0"'),
        ("log(k) ~ x", {}, "--family poisson"),
        ("y ~ x | firm[year]", {}, "factor(firm):year"),
        ("Surv(s, treated) ~ x", {}, "Survival models are not fitted"),
        ("rating ~ x", {}, "as.numeric(factor(rating, levels ="),
        ("y ~ lag(x)", {"panel": "firm"}, "Give --time"),
    ],
)
def test_a_dead_end_says_what_to_write(formula, options, words):
    frame = panel().assign(rating=["Agree", "Neutral", "Disagree"] * 80)
    message = refusal(frame, formula, **options)
    assert words in message and "log1p" not in message


# What is handed over


@pytest.mark.parametrize("most", [5, 5000, 5_000_000])
def test_results_under_frequencies_are_those_of_the_cases(most):
    frame = panel().assign(n=np.random.default_rng(0).integers(1, most, 240))
    report = regreport.analyze(frame, "y ~ x", weights="n", weight_kind="frequency", resamples=0)
    result, theirs = report.to_dict(), report.results
    assert theirs.df_resid == frame.n.sum() - 2
    assert theirs.bse.to_numpy() == approx(of_method(result, "classical", "std_error"))
    if most <= 5000:
        repeated = smf.ols("y ~ x", frame.loc[frame.index.repeat(frame.n)]).fit()
        assert [theirs.rsquared_adj, theirs.llf] == approx([repeated.rsquared_adj, repeated.llf])


def test_results_of_grouped_outcomes_count_rows():
    frame = panel().assign(f=lambda d: 12 - d.s)
    expected = smf.glm("s + f ~ x", frame, family=sm.families.Binomial()).fit()
    theirs = regreport.analyze(frame, "cbind(s, f) ~ x", family="logistic", resamples=0).results
    for name in ("df_resid", "deviance", "aic"):
        assert getattr(theirs, name) == approx(getattr(expected, name))


def test_a_fitted_model_keeps_the_names_of_its_clusters():
    frame = pd.read_csv(SAMPLES / "grunfeld.csv").assign(
        wait=pd.Timedelta("1h"), w=lambda d: d.year / 2000
    )
    codes = {"groups": frame.firm.astype("category").cat.codes}
    model = smf.wls("invest ~ value", frame, weights=frame.w).fit(
        cov_type="cluster", cov_kwds=codes
    )
    assert regreport.analyze(model, resamples=0).to_dict()["options"]["cluster"] == "firm"


def test_a_fit_by_bfgs_is_accepted():
    frame = confounded()
    rough = smf.logit("logistic ~ x + team", frame).fit(method="bfgs", gtol=1e-4, disp=0)
    exact = smf.logit("logistic ~ x + team", frame).fit(disp=0)
    own = estimates(regreport.analyze(rough, resamples=0).to_dict())
    assert sorted(own) == approx(sorted(exact.params))
