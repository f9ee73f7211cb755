"""A statement's verdict is how far other analyses move it, as plain refits confirm."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import SAMPLES, fit, keys, line_data, page_one, said
from pytest import approx

import regreport

ROWS = 400
SURVEY = {"weights": "w", "weight_kind": "sampling"}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def moved(result):
    return [one for one in result["alternatives"] if one["verdict"] != "sound"]


def verdicts(result):
    return {one["variable"]: one["verdict"] for one in result["answer"]}


def slope(formula, frame, name="x"):
    return smf.ols(formula, frame).fit().params[name]


def test_green_says_what_was_tried_and_the_range():
    frame = line_data(200, seed=2)
    result, text = fit(frame, "y ~ x"), page_one(frame, "y ~ x", resamples=0)
    with_z = next(one for one in result["alternatives"] if one["column"] == "z")
    assert result["verdict"] == "sound" and with_z["estimate"] == approx(slope("y ~ x + z", frame))
    assert "The figure stayed between" in text and "with z in the model" in text


def test_a_curved_control_leaves_the_effect_sound_and_its_own_statement_in_doubt(rng):
    frame = pd.DataFrame({"x": rng.integers(0, 2, ROWS), "z": rng.uniform(0, 3, ROWS)})
    frame["y"] = frame.x + 2 * frame.z**2 + rng.normal(size=ROWS)
    assert fit(frame, "y ~ x + z", focus="x")["verdict"] == "sound"
    assert verdicts(fit(frame, "y ~ x + z")) == {"x": "sound", "z": "problem"}
    assert "of z is in doubt, and the rest stands" in page_one(frame, "y ~ x + z", resamples=0)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("robust", {}),
        *product(["linear", "poisson", "logistic"], [{}, {"cluster": "site"}, SURVEY]),
    ],
)
def test_an_unused_number_that_reverses_a_clear_result_is_a_caution(rng, family, options):
    age = rng.normal(size=2 * ROWS)
    x = age + 0.7 * rng.normal(size=len(age))
    noisy = 2 * age - x + rng.normal(size=len(age))
    y = {"poisson": rng.poisson(np.exp(1 + (2 * age - x) / 3)), "logistic": 1 * (noisy > 0)}
    frame = pd.DataFrame({"x": x, "age": age, "y": y.get(family, noisy)})
    frame = frame.assign(site=np.arange(len(age)) % 40, w=rng.uniform(1, 2, len(age)))
    options = (
        options | {"family": family} | ({"weight_kind": "sampling"} if "weights" in options else {})
    )
    result, adjusted = (fit(frame, f, **options) for f in ("y ~ x", "y ~ x + age"))
    (found,) = [one for one in moved(result) if one["column"] == "age"]
    assert (found["verdict"], found["variable"]) == ("caution", "x") and found["upper"] < 0
    if family != "poisson":  # where a ratio is applied to the stated count
        right = next(one for one in adjusted["answer"] if one["variable"] == "x")
        assert found["estimate"] == approx(right["estimate"])


def test_a_number_that_only_weakens_a_link_is_shown_and_not_graded(rng):
    frame = line_data(ROWS).assign(retest=lambda d: d.y + rng.normal(size=ROWS))
    result = fit(frame, "y ~ x + z")
    assert result["verdict"] == "sound"
    assert "retest" in [one["column"] for one in result["alternatives"]]


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x | site"])
def test_a_missing_exposure_is_a_problem_and_the_offset_its_remedy(rng, formula):
    x = rng.integers(0, 2, ROWS)
    years = rng.lognormal(1 + 0.8 * x, 0.6).round(2)
    frame = pd.DataFrame(
        {"x": x, "years": years, "y": rng.poisson(years), "site": np.arange(ROWS) % 5}
    )
    result = fit(frame, formula, family="poisson")
    assert result["verdict"] == "problem" and "offset(log(years))" in result["remedy"]["formula"]
    (found,) = [one for one in moved(result) if one["column"] == "years"]
    assert found["lower"] < 0 < found["upper"]


def test_an_unused_count_beside_a_full_table_is_tried_as_the_weight():
    table = pd.DataFrame({"x": [0, 0, 1, 1] * 3, "y": [0, 1] * 6, "g": np.repeat(list("abc"), 4)})
    table["n"] = [40, 10, 20, 30, 35, 15, 22, 28, 45, 8, 18, 33]
    (found,) = [one for one in moved(fit(table, "y ~ x + g")) if one["variable"] == "x"][:1]
    cases = table.loc[table.index.repeat(table.n)]
    assert (found["column"], found["estimate"]) == ("n", approx(slope("y ~ x + g", cases)))


def test_unequal_loss_between_arms_gives_the_trimming_bound(rng):
    x, y = np.arange(ROWS) % 2, rng.normal(size=ROWS)
    frame = pd.DataFrame({"x": x, "y": np.where((x == 1) & (y < -0.7), np.nan, y)})
    result, treated = fit(frame, "y ~ x", randomised="x"), frame.y[x == 1].dropna()
    best_controls = np.sort(y[x == 0])[-len(treated) :]
    assert "data_dropout" in keys(result) and result["verdict"] == "caution"
    assert approx(treated.mean() - best_controls.mean()) in [
        one["estimate"] for one in moved(result)
    ]


def test_a_row_that_hides_a_clear_result_counts():
    frame = line_data(30, slope=0.5)[["x", "y"]]
    frame.loc[3, "y"] += 40 * np.sign(frame.x[3] - 5)
    frame.loc[3, "x"] = 5 + (frame.x[3] - 5) * 0.9
    result = fit(frame, "y ~ x")
    (found,) = [one for one in moved(result) if one["concern"] == "influence"]
    assert not result["answer"][0]["clear"] and found["lower"] > 0
    assert found["estimate"] == approx(slope("y ~ x", frame.drop(3)))


@pytest.mark.parametrize(("x", "verdict"), [(5, "sound"), (11, "caution"), (30, "problem")])
def test_a_scenario_outside_the_data_is_a_blind_spot_of_its_own_statement(x, verdict):
    result = fit(line_data(200, seed=2), "y ~ x", predict={"x": [x]})
    assert [one["verdict"] for one in result["answer"]] == [verdict, "sound"]


def test_a_lost_wave_is_named_and_nothing_reassures():
    frame = line_data(600).assign(wave=np.repeat(["first", "second", "third"], 200))
    result = fit(frame.assign(z=frame.z.mask(frame.wave == "third")), "y ~ x + z + wave")
    assert result["verdict"] == "caution" and "Every row where wave is third" in said(result)


def test_a_curve_in_a_variable_that_page_one_only_names_is_in_doubt(rng):
    frame = pd.DataFrame(rng.normal(size=(800, 12))).add_prefix("x")
    frame["y"] = frame.iloc[:, :7].sum(axis=1) + frame.x11**2 + rng.normal(size=800)
    assert "x11" in [one["variable"] for one in moved(fit(frame, "y ~ ."))]
    assert "x11 is in doubt" in page_one(frame, "y ~ .", resamples=0)


def test_one_outlier_is_not_taken_for_a_curve_in_anscombes_third_set():
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    y = [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]
    result = fit(pd.DataFrame({"x": x, "y": y}), "y ~ x")
    assert "Without row 3" in said(result) and (result["remedy"] or {}).get("formula") in (
        None,
        "y ~ x",
    )


def test_an_omitted_category_is_not_taken_for_a_curve(rng):
    kind = np.arange(150) % 3
    x = np.array([1.5, 4.3, 5.5])[kind] + rng.normal(0, 0.4, 150)
    y = np.array([3.0, 0.5, 0.3])[kind] + 0.4 * x + rng.normal(0, 0.25, 150)
    result = fit(pd.DataFrame({"x": x, "y": y, "kind": np.array(list("abc"))[kind]}), "y ~ x")
    assert (result["verdict"], result["remedy"]) == ("caution", None)
    assert "goes away with kind in the model" in said(result)


@pytest.mark.parametrize("seed", range(6))
def test_a_trial_of_a_skewed_cost_keeps_its_average(seed):
    rng, x = np.random.default_rng(seed), np.arange(ROWS) % 2
    spread = np.array([0.5, 1.5])[x]
    frame = pd.DataFrame({"x": x, "y": rng.lognormal(-(spread**2) / 2, spread)})
    assert fit(frame, "y ~ x", randomised="x")["remedy"] is None


@pytest.mark.parametrize(("lowest", "has_log"), [(1, True), (0, False)])
def test_a_remedy_keeps_the_scenarios_and_can_predict_them(rng, lowest, has_log):
    x = np.exp(rng.uniform(0, 5, 200))
    frame = pd.DataFrame({"x": x, "y": np.log(x) + rng.normal(0, 0.3, 200)})
    remedy = fit(frame, "y ~ x", predict={"x": [lowest, 50]})["remedy"]
    assert ("log(x)" in remedy["formula"]) == has_log
    rerun = regreport.analyze(frame, remedy["formula"], **remedy["options"]).to_dict()
    assert len(rerun["predictions"]) == 2 and rerun["verdict"] == remedy["verdict"]


def test_where_nothing_clears_the_best_step_is_given(rng):
    frame = line_data(600).assign(y=lambda d: 6 * np.sign(np.sin(2.5 * d.x)) + d.x**2 + d.z / 9)
    text = page_one(frame.assign(y=frame.y - frame.y.mean()), "y ~ x", resamples=0)
    assert "What to do" in text and "The answer then reads" in text


def test_all_of_four_wrong_rows_are_named():
    assert "Without rows 2, 21, 51 and 71" in said(fit(SAMPLES / "deliveries.csv", "minutes ~ km"))


def test_a_contrast_is_not_compared_with_a_coefficient_of_another_meaning():
    frame = line_data(ROWS).eval("y = y + x * z / 4")
    result = fit(frame, "y ~ x + z", contrast="Gap=x - z")
    assert result["answer"][0]["verdict"] == "caution"
    assert not [a for a in result["alternatives"] if a["concern"] == "linearity" and "name" in a]


def test_a_prediction_does_not_hide_a_confounder():
    rng, site = np.random.default_rng(4), np.repeat(np.arange(30), 10)
    frame = pd.DataFrame({"site": [f"s{n}" for n in site], "x": rng.normal(size=300)})
    frame["k"] = np.where(frame.x + 0.5 * rng.normal(size=300) > 0, "high", "low")
    frame["y"] = 3 * (frame.k == "high") + 2 * rng.normal(size=30)[site] + rng.normal(size=300)
    assert "k" in [
        one["column"] for one in moved(fit(frame, "y ~ x", predict={"x": [0]}, focus="x"))
    ]


def test_a_category_with_gaps_gives_the_figure_of_a_real_refit(rng):
    frame = pd.DataFrame({"x": rng.uniform(1, 10, 300)})
    frame["k"] = np.where(frame.x + rng.normal(size=300) > 5, "high", "low")
    frame["y"] = 6 * (frame.k == "high") + rng.normal(size=300)
    frame.loc[:119, "k"] = None
    (found,) = [one for one in moved(fit(frame, "y ~ x")) if one["column"] == "k"]
    assert found["estimate"] == approx(slope("y ~ x + k", frame))


def test_a_green_range_hides_no_move_of_its_figure(rng):
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["x", "z"])
    frame[["w", "v"]] = frame + 0.5 * rng.normal(size=(300, 2))
    frame["y"] = 3 * frame.w + 4 * frame.v + rng.normal(size=300)
    text = page_one(frame, "y ~ x + z", resamples=0)
    assert "With w in the model, the figure for x would be" in text and "held too" not in text


def test_a_missed_curve_puts_a_ranking_in_doubt(rng):
    frame = line_data(300).eval("y = y + 3 * z**2")
    last = fit(frame, "y ~ x + z", focus="x", importance=True)["answer"][-1]
    assert last["kind"] == "importance" and last["verdict"] != "sound"


def test_a_code_is_not_declared_missing_where_it_is_another_columns_real_value(rng):
    frame = line_data(300).assign(z=rng.integers(90, 110, 300))
    frame.loc[:5, "x"] = 99
    result = fit(frame, "y ~ x + z")
    assert "data_codes" in keys(result) and "missing" not in (result["remedy"] or {}).get(
        "options", {}
    )


def test_an_analysis_that_cannot_be_measured_is_not_in_the_green_range():
    frame = line_data(400).assign(age=lambda d: d.x + d.z + 4 * (d.index == 0))
    result = fit(frame, "y ~ x + z", focus="x")
    assert all(abs(one["estimate"] - 1) < 0.15 for one in result["alternatives"])
