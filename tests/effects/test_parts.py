"""What explains a gap, against the auxiliary regressions written out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import fit, refusal
from pytest import approx

import regreport

MODEL = "y ~ male + grade + tenure + site"


def staff(seed=0, rows=300):
    rng = np.random.default_rng(seed)
    male, site = rng.integers(2, size=rows), rng.integers(6, size=rows)
    grade, tenure = male + rng.normal(size=rows), rng.normal(size=rows) - 0.8 * male
    y = 0.3 * male + grade + 0.6 * tenure + site / 5 + rng.normal(size=rows)
    columns = {"male": male, "grade": grade, "tenure": tenure, "site": np.array([*"abcdef"])[site]}
    return pd.DataFrame(
        columns | {"y": y, "w": rng.uniform(1, 3, rows), "team": np.arange(rows) // 6}
    )


def slow_parts(frame, weights=1.0):
    full = smf.wls(MODEL, frame, weights=weights).fit()
    fitted = pd.DataFrame(full.model.exog * full.params.to_numpy(), columns=full.params.index)
    return {
        name: smf.wls(
            "v ~ male", frame.assign(v=fitted.filter(like=name).sum(axis=1)), weights=weights
        )
        .fit()
        .params["male"]
        for name in ("grade", "tenure", "site")
    }


def parts(frame, formula=MODEL, **options):
    found = fit(frame, formula, **{"focus": "male", "beside": "Raw"} | options)["explained"]
    return {one["by"]: one for one in found}


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (MODEL, {}),
        (MODEL, {"beside": "Raw=y ~ male", "cluster": "team"}),
        (MODEL, {"weights": "w", "weight_kind": "sampling"}),
        ("y ~ male + grade + tenure | site", {}),
    ],
)
def test_a_part_is_the_smaller_models_effect_on_its_contribution(formula, options):
    frame = staff()
    found = {name: one["estimate"] for name, one in parts(frame, formula, **options).items()}
    assert found == approx(slow_parts(frame, frame.w if "weights" in options else 1.0))


def test_the_intervals_are_those_of_refitted_resamples():
    frame = staff()
    drawn = (
        frame.sample(frac=1, replace=True, random_state=n, ignore_index=True) for n in range(150)
    )
    errors = pd.DataFrame(map(slow_parts, drawn)).std()
    for name, one in parts(frame).items():
        assert one["upper"] - one["lower"] == approx(3.92 * errors[name], rel=0.2)


def test_parts_add_up_where_the_variable_is_in_an_interaction():
    result = fit(staff(), "y ~ male * grade + tenure", focus="male", beside="Raw")
    main, raw = (model["effects"][0]["estimate"] for model in result["models"])
    assert [one["by"] for one in result["explained"]] == ["grade", "tenure", "male:grade"]
    assert sum(one["estimate"] for one in result["explained"]) == approx(raw - main)


def test_parts_allow_for_an_imputation():
    frame = staff()
    whole, found = (
        parts(frame)["grade"],
        parts(frame.assign(grade=frame.grade[100:]), impute=True)["grade"],
    )
    assert found["lower"] < whole["estimate"] < found["upper"]
    assert found["upper"] - found["lower"] > whole["upper"] - whole["lower"]


def test_page_one_says_which_way_each_pulls():
    text = fit(staff(), MODEL, focus="male", beside="Raw")["answer"][1]["text"]
    assert (
        "Allowing for grade takes off" in text and "Allowing for tenure pulls the other way" in text
    )


def test_another_family_is_told_why_it_has_no_parts():
    report = regreport.analyze(
        staff().eval("y = y > 1"), MODEL, family="logistic", focus="male", beside="Raw", resamples=0
    )
    assert "explained" not in report.to_dict() and b"only in least squares" in report.render("html")


def test_a_bare_name_needs_a_focus_and_a_right_side_is_no_name():
    assert "nothing to adjust" in refusal(staff(), "y ~ male", beside="Raw", focus="male")
    assert "--focus" in refusal(staff(), MODEL, beside="Raw")
    assert "one ~" in refusal(staff(), MODEL, beside="male + grade", focus="male")
    assert "one ~" in refusal(staff(), MODEL, beside="grade", focus="male")
