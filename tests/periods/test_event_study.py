"""A difference in differences, against the slow obvious estimator."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import SAMPLES, fit, keys, page_one, refusal, said
from pytest import approx
from scipy import stats

import regreport

PANEL, FIRM = "y ~ on | firm + year", {"cluster": "firm"}
STUDY = FIRM | {"event_study": "on"}


def rollout(starts=(4, 99) * 12, growth=0.0, drift=0.0, dip=0.0, seed=0):
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(8 * len(starts)), 8)
    since, treated = year - np.array(starts)[firm], np.array(starts)[firm] < 8
    z, on = rng.normal(size=len(firm)), since >= 0
    mean = rng.normal(size=len(starts))[firm] + year / 4 + z / 2 + on * (1 + growth * since)
    mean += drift * treated * year - dip * (since == -1)
    columns = {"firm": firm, "year": 2010 + year, "on": 1 * on, "z": z, "treated": 1 * treated}
    outcomes = {"y": mean + rng.normal(0, 0.6, len(firm)), "n": rng.poisson(np.exp(2 + mean / 4))}
    return pd.DataFrame(columns | outcomes | {"after": 1 * (year >= 4), "w": 1 + firm % 3})


def slow_effects(frame, formula, model=smf.wls, weight="weights"):
    """Each treated row's outcome, and what the untreated rows predict for it."""
    untreated, treated = frame[frame.on == 0], frame[frame.on == 1]
    found = model(f"{formula} + C(firm) + C(year)", untreated, **{weight: untreated.w}).fit()
    return treated.assign(expected=found.predict(treated))


def slow_average(frame):
    rows = slow_effects(frame, "y ~ z")
    return np.average(rows.y - rows.expected, weights=rows.w)


STAGGERED = rollout((2, 4, 6, 99) * 6, growth=0.6)


def test_it_is_the_imputation_estimator_with_gaps_a_control_and_weights():
    frame = STAGGERED[(STAGGERED.index % 11 > 0) | (STAGGERED.on == 1)]
    result = fit(frame, "y ~ on + z | firm + year", weights="w", weight_kind="sampling", **STUDY)
    average, first = slow_average(frame), result["answer"][0]
    without = np.array([slow_average(frame[frame.firm != firm]) for firm in range(24)])
    half = stats.t.ppf(0.975, 17) * np.sqrt(23 / 24 * np.sum((without - average) ** 2))
    assert [first["estimate"], first["upper"]] == approx([average, average + half], rel=1e-6)
    rows = slow_effects(frame, "y ~ z").groupby("firm").head(1)
    at_once = result["event_study"]["periods"][0]
    assert at_once["estimate"] == approx(np.average(rows.y - rows.expected, weights=rows.w))
    assert (at_once["since"], at_once["units"]) == (0, 18)


def test_counts_get_the_ratio_of_their_sums():
    def slow(frame):
        rows = slow_effects(frame.assign(w=1), "n ~ z", poisson, "var_weights")
        return np.log(rows.n.sum() / rows.expected.sum()), np.mean(rows.n - rows.expected)

    def poisson(formula, data, **weights):
        return smf.glm(formula, data, family=sm.families.Poisson(), **weights)

    first = fit(STAGGERED, "n ~ on + z | firm + year", family="poisson", **STUDY)["answer"][0]
    ratio, in_counts = slow(STAGGERED)
    assert [np.log(first["rate_ratio"]["estimate"]), first["estimate"]] == approx(
        [ratio, in_counts]
    )
    without = np.array([slow(STAGGERED[STAGGERED.firm != firm])[0] for firm in range(24)])
    half = stats.t.ppf(0.975, 17) * np.sqrt(23 / 24 * np.sum((without - ratio) ** 2))
    assert np.log(first["rate_ratio"]["upper"]) - ratio == approx(half, rel=0.02)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ treated * after", {}),
        ("y ~ after * treated + factor(firm)", {}),
        ("y ~ treated * after | firm + year", {}),
        ("y ~ treated * phase", {}),
        ("y ~ treated * I(year >= 2014)", {}),
        ("y ~ on + treated + after", {}),
        (PANEL, {}),
        (PANEL, {"event_study": "on"}),
        ("y ~ treated:factor(year) | firm + year", {"reference": {"year": "2013"}}),
    ],
)
def test_however_it_is_written_page_one_states_the_difference_of_changes(formula, options):
    frame = rollout().assign(phase=lambda d: np.where(d.after, "after", "before"))
    means = frame.groupby(["treated", "after"]).y.mean()
    result = fit(frame.drop(columns="n"), formula, **FIRM | options)
    (first,) = result["answer"]
    assert first["estimate"] == approx(means[1, 1] - means[1, 0] - means[0, 1] + means[0, 0])
    assert result["trust"]["earlier"] == "pass" and "could have gone unseen" in first["text"]


def test_with_only_before_and_after_the_assumption_is_unchecked():
    result = fit(rollout()[["y", "treated", "after"]], "y ~ treated * after")
    assert (
        result["trust"]["earlier"] == "unchecked"
        and "too few to check" in result["answer"][0]["text"]
    )


def test_an_ordinary_interaction_is_no_policy():
    frame = rollout().rename(columns={"after": "large"})[["y", "treated", "large"]]
    assert "event_study" not in fit(frame, "y ~ treated * large")


def test_a_drift_is_a_problem_with_the_figure_that_allows_for_it():
    frame = rollout(drift=0.9).assign(w=1)
    result, rows = fit(frame, PANEL, **FIRM), slow_effects(frame, "y ~ treated:year")
    (found,) = [one for one in result["alternatives"] if one["concern"] == "earlier"]
    assert result["verdict"] == "problem" and found["estimate"] == approx(
        np.mean(rows.y - rows.expected)
    )


def test_a_dip_before_the_start_is_found():
    result = fit(rollout((5, 99) * 20, dip=2.5), PANEL, **FIRM)
    assert result["event_study"]["earlier_p_value"] < 0.001 and result["verdict"] != "sound"


def test_unasked_it_is_the_remedy_for_staggered_starts():
    frame = STAGGERED[["firm", "year", "on", "y"]]
    remedy = fit(frame, PANEL)["remedy"]
    rerun = regreport.analyze(frame, remedy["formula"], **remedy["options"]).to_dict()
    assert remedy["options"]["event_study"] == "on" and rerun["data"]["clusters"] == 24
    assert f"reads: {rerun['answer'][0]['text'][:60]}" in page_one(frame, PANEL, resamples=0)


def test_another_family_is_told_of_staggered_starts():
    result = fit(STAGGERED, "y ~ on + factor(firm) + factor(year)", family="robust", **FIRM)
    assert "staggered_starts" in keys(result) and result["verdict"] != "sound"


def test_a_few_lapses_do_not_hide_staggered_starts():
    def has_lapsed(frame):
        return frame.assign(on=frame.on.mask((frame.firm < 3) & (frame.year == 2016), 0))

    result = fit(has_lapsed(STAGGERED), PANEL, **FIRM)
    assert "staggered_starts" in keys(result) and result["verdict"] != "sound"
    assert "staggered_starts" not in keys(fit(has_lapsed(rollout()), PANEL, **FIRM))


@pytest.mark.parametrize("chance", [0.05, 0.5, 0.9])
def test_a_column_that_is_on_by_chance_has_no_starts(chance):
    on = 1 * (np.random.default_rng(1).random(len(STAGGERED)) < chance)
    assert "staggered_starts" not in keys(fit(STAGGERED.assign(on=on), PANEL, **FIRM))


def test_units_that_were_always_treated_are_counted():
    assert "48 treated rows could not be" in said(fit(rollout((0, 3, 5, 99) * 6), PANEL, **STUDY))


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ back | firm + year", {"event_study": "back"}, "off again in row 8"),
        ("y ~ z | firm + year", {"event_study": "z"}, "two-valued"),
        ("y ~ on + z", {"event_study": "on"}, "baselines"),
        (
            "y ~ on + factor(firm) + factor(year)",
            STUDY | {"family": "robust"},
            "linear and Poisson",
        ),
        (PANEL, {"event_study": "on", "cluster": ["firm", "year"]}, "two ways"),
    ],
)
def test_what_is_no_event_study_is_refused(formula, options, words):
    assert words in refusal(
        rollout().assign(back=lambda d: d.on * (d.year < 2017)), formula, **options
    )


def test_page_one_draws_the_effect_over_time():
    model = SAMPLES / "stores.csv", "sales ~ scheme | store + year"
    report = regreport.analyze(*model, event_study="scheme", resamples=100)
    assert b"The effect in each period" in report.render("html")


def difference_of_changes(frame):
    means = frame.groupby(["treated", "after"]).y.mean()
    return means[1, 1] - means[1, 0] - means[0, 1] + means[0, 0]


@pytest.mark.parametrize("groups", [("Control", "Campaign"), ("unexposed", "exposed")])
@pytest.mark.parametrize("phases", [("before", "after"), ("pre", "post")])
def test_the_words_say_who_was_treated_and_when(groups, phases):
    frame = rollout()
    named = {"group": np.array(groups)[frame.treated], "period": np.array(phases)[frame.after]}
    first = fit(frame[["y"]].assign(**named), "y ~ group * period")["answer"][0]
    assert first["estimate"] == approx(difference_of_changes(frame))
    assert f"Where group is “{groups[1]}” and period is “{phases[1]}”" in first["text"]


@pytest.mark.parametrize(
    "formula", ["y ~ female * factor(year)", "y ~ female * post_grad", "y ~ female * season"]
)
def test_a_group_that_differs_over_time_is_no_policy(formula):
    frame = rollout().assign(female=lambda d: d.treated, post_grad=lambda d: d.firm // 2 % 2)
    frame["season"] = np.where(frame.year % 2, "summer", "winter")
    assert "event_study" not in fit(frame[["y", "female", "year", "post_grad", "season"]], formula)


@pytest.mark.parametrize(
    "periods",
    [
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"],
        [f"W{week}" for week in range(7, 15)],
        [f"{2020 + at // 4} Q{at % 4 + 1}" for at in range(8)],
    ],
)
def test_periods_in_words_keep_the_order_of_time(periods):
    frame = rollout().assign(period=lambda d: np.array(periods)[d.year - 2010])
    result = fit(frame[["y", "on", "firm", "period"]], "y ~ on | firm + period", **STUDY)
    assert result["answer"][0]["estimate"] == approx(difference_of_changes(frame))
    assert [one["since"] for one in result["event_study"]["periods"]] == [0, 1, 2, 3]


def test_an_asked_study_checks_the_earlier_periods_that_the_formula_leaves_out():
    frame = rollout(drift=0.9)[["y", "treated", "after", "firm", "year"]]
    result = fit(frame, "y ~ treated * after", event_study="treated:after", **FIRM)
    assert result["answer"][0]["estimate"] == approx(difference_of_changes(frame))
    assert result["trust"]["earlier"] == "problem"


def test_one_treated_unit_is_a_blind_spot_without_clusters_too():
    result = fit(rollout((4, *[99] * 19))[["y", "on", "firm", "year"]], PANEL)
    assert result["verdict"] != "sound" and "Only one firm was treated" in said(result)


def test_a_wide_interval_does_not_hide_the_bias_of_staggered_starts():
    frame = STAGGERED[["firm", "year", "on", "y"]]
    assert fit(frame, PANEL, cluster=["firm", "year"])["trust"]["staggered"] == "problem"
