"""Comparisons, contrasts, other models, shares and predictions, against slow obvious versions."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import (
    SAMPLES,
    SIMULATED,
    estimates,
    exit_status,
    fit,
    line_data,
    names,
    page_one,
    refusal,
)
from pytest import approx
from scipy import stats

import regreport

DATA = pd.read_csv(SIMULATED)
TRIAL, PAY = pd.read_csv(SAMPLES / "trial.csv"), pd.read_csv(SAMPLES / "pay.csv")


def averaged_change(model, rows, high, low):
    """The contrast of coefficients that two sets of changed rows come to."""
    unit = np.eye(len(model.params))
    means = [
        [model.model.predict(row, matrix(model, rows.assign(**side))).mean() for row in unit]
        for side in (high, low)
    ]
    return np.subtract(*means)


def matrix(model, rows):
    return np.asarray(model._transform_predict_exog(rows)[0])


def test_every_pair_has_the_usual_and_a_simultaneous_interval():
    model = smf.ols("y ~ x * g", DATA).fit(cov_type="HC3")
    found = fit(DATA, "y ~ x * g", compare="g")["comparisons"]
    assert [(one["reference"], one["level"]) for one in found] == list(combinations("abc", 2))
    for one in found:
        test = model.t_test(
            averaged_change(model, DATA, {"g": one["level"]}, {"g": one["reference"]})
        )
        own = one["intervals"]["jackknife"]
        assert one["estimate"] == approx(test.effect[0])
        assert one["intervals"]["hc3"]["std_error"] == approx(test.sd.item())
        sidak = stats.t.ppf((1 + 0.95 ** (1 / 3)) / 2, own["df"])
        assert one["upper"] - one["estimate"] == approx(sidak * own["std_error"])


def test_one_factor_is_compared_unasked_and_two_are_not():
    assert len(fit(DATA, "y ~ x + g")["comparisons"]) == 3
    assert "comparisons" not in fit(DATA, "y ~ h + g")
    assert len(fit(DATA, "y ~ h + g", focus="g")["comparisons"]) == 3


def test_a_subgroup_is_averaged_over_its_own_rows():
    model = smf.ols("y ~ h * g + h * x", DATA).fit()
    for one in fit(DATA, "y ~ h * g + h * x", compare="h | g")["comparisons"]:
        change = averaged_change(model, DATA[DATA.g == one["within"]], {"h": "yes"}, {"h": "no"})
        assert one["estimate"] == approx(change @ model.params)
        assert one["intervals"]["classical"]["std_error"] == approx(model.t_test(change).sd.item())


def test_a_clear_and_an_unclear_subgroup_are_not_called_different():
    x = np.tile(np.linspace(-1, 1, 40), 2)
    noise = np.tile([1, -1, -1, 1], 20)
    frame = pd.DataFrame({"x": x, "g": np.repeat(["north", "south"], 40)})
    frame["y"] = np.repeat([0.75, 0.4], 40) * x + noise
    result = fit(frame, "y ~ x * g", compare="x | g")
    assert [one["lower"] > 0 for one in result["comparisons"]] == [True, False]
    assert result["answer"][0]["p_value"] == approx(result["terms"][2]["p_robust"])
    assert "differs by g is unclear" in result["answer"][0]["text"]


def test_a_comparison_that_cannot_be_estimated_is_named():
    result = fit(DATA[(DATA.g != "a") | (DATA.h == "no")], "y ~ h * g", compare="h | g")
    assert [one["within"] for one in result["comparisons"] if one["estimate"] is None] == ["a"]
    assert "yes against no where g is a" in result["answer"][0]["text"]


@pytest.mark.parametrize(
    ("text", "value", "slopes"),
    [
        ("x - z", lambda x, z: x - z, lambda x, z: (1, -1)),
        ("x / z", lambda x, z: x / z, lambda x, z: (1 / z, -x / z**2)),
        ("2 * exp(x) + 1", lambda x, z: 2 * np.exp(x) + 1, lambda x, z: (2 * np.exp(x), 0)),
    ],
)
def test_a_contrast_uses_the_delta_method(text, value, slopes):
    frame = DATA.assign(y=DATA.y + 3 * DATA.z)
    model = smf.ols("y ~ x + z", frame).fit(cov_type="HC3")
    (found,) = fit(frame, "y ~ x + z", contrast={"asked": text})["contrasts"]
    gradient = np.array([0, *slopes(*model.params[1:])])
    own = found["intervals"]["hc3"]
    assert found["estimate"] == approx(value(*model.params[1:]))
    assert own["std_error"] == approx(np.sqrt(gradient @ model.cov_params() @ gradient))
    assert (own["lower"] + own["upper"]) / 2 == approx(found["estimate"])


def test_a_curved_contrast_is_worked_out_on_each_resample():
    result = fit(DATA, "y ~ x + z", contrast="1 * exp(z)", resamples=1001)
    own, plain = result["contrasts"][0]["intervals"], result["coefficients"][2]["intervals"]
    for method in ("pairs_percentile", "residual", "parametric"):
        assert own[method]["upper"] == approx(np.exp(plain[method]["upper"]))
    # A percentile interval holds the truth on one scale just when it does on the other.
    covered = [one["pairs_percentile"]["coverage"] for one in (own, plain)]
    assert covered[0] == approx(covered[1], abs=0.002)


def test_a_ratio_is_judged_against_one_and_withheld_if_it_may_divide_by_zero():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=[*"abce"]).eval("y = a + b + e")
    result = fit(frame, "y ~ a + b + c", contrast=["a / b", "a / c"])
    even, wild = result["contrasts"]
    assert 0 < even["lower"] < 1 < even["upper"] and wild["lower"] is None
    assert all(one["lower"] is None for one in wild["intervals"].values())
    assert [one["clear"] for one in result["answer"] if one["kind"] == "contrast"] == [False] * 2


def test_coefficients_go_by_their_names_in_r():
    result = fit(DATA, "y ~ log(x) * g + factor(k)", contrast="log(x) + log(x):gb - `factor(k)2`")
    of = dict(zip(names(result), estimates(result), strict=True))
    assert result["contrasts"][0]["estimate"] == approx(
        of["log(x)"] + of["log(x):gb"] - of["factor(k)2"]
    )


def test_models_beside_share_the_rows():
    result = fit(DATA, "y ~ x", beside=["More=y ~ x + gappy", "y ~ ns(x, df = 2)"])
    complete = DATA.dropna(subset="gappy")
    assert [one["name"] for one in result["models"]] == ["main", "More", "y ~ ns(x, df = 2)"]
    for model, formula in zip(result["models"], ("y ~ x", "y ~ x + gappy"), strict=False):
        assert model["rows_used"] == len(complete)
        assert estimates(model) == approx(smf.ols(formula, complete).fit().params.to_numpy())


def test_page_one_says_how_much_of_a_gap_remains():
    raw, adjusted = (
        np.expm1(smf.ols(f"np.log(salary) ~ {right}", PAY).fit().params["sex[T.Male]"])
        for right in ("sex", "sex + grade")
    )
    said = page_one(PAY, "log(salary) ~ sex + grade", beside="log(salary) ~ sex", resamples=0)
    assert f"Before adjusting for grade, it is {raw:.1%} higher" in said
    assert f"{adjusted / raw:.0%} of that remains" in said


@pytest.mark.parametrize("weights", [None, "w"])
def test_shares_average_over_every_order(weights):
    terms = {"x": "x", "I(x ** 2)": "x", "g": "g", "z": "z", "u": "u", "g:z": "gz"}

    def explained(present):
        right = " + ".join(["1", *(t for t, needs in terms.items() if {*needs} <= {*present})])
        return smf.wls(f"y ~ {right}", DATA, weights=DATA.get(weights, 1)).fit().rsquared

    of = {frozenset(s): explained(s) for size in range(5) for s in combinations("xgzu", size)}
    result = fit(DATA, "y ~ x + I(x^2) + g * z + u", importance=True, weights=weights)
    for one in result["importance"]:
        before = [order[: order.index(one["variable"])] for order in permutations("xgzu")]
        gains = [of[frozenset([*s, one["variable"]])] - of[frozenset(s)] for s in before]
        assert one["share"] == approx(np.mean(gains), abs=1e-7)


def test_many_shares_are_sampled_and_twins_get_the_same():
    rng = np.random.default_rng(0)
    x = np.linalg.qr(np.column_stack([np.ones(300), rng.normal(size=(300, 18))]))[0][:, 1:]
    frame = pd.DataFrame(x[:, :17]).add_prefix("x").assign(twin=x[:, 16], y=x @ np.arange(18))
    shares = {
        one["variable"]: one["share"] for one in fit(frame, "y ~ .", importance=True)["importance"]
    }
    expected = np.arange(18) ** 2 / np.sum(np.arange(18) ** 2)
    assert [shares[f"x{at}"] for at in range(16)] == approx(expected[:16], abs=1e-7)
    assert [shares["x16"], shares["twin"]] == approx([expected[16] / 2] * 2, abs=1e-7)


def test_the_interval_of_a_share_is_the_bootstraps():
    rng, shares = np.random.default_rng(0), []
    for rows in rng.integers(len(DATA), size=(3000, len(DATA))):
        r = np.corrcoef(DATA[["y", "x", "z"]].to_numpy()[rows].T)
        both = r[0, 1:] @ np.linalg.solve(r[1:, 1:], r[0, 1:])
        shares.append((r[0, 1] ** 2 + both - r[0, 2] ** 2) / 2)
    found = fit(DATA, "y ~ x + z", importance=True, resamples=3000, audit=False)["importance"]
    own = next(one for one in found if one["variable"] == "x")
    assert [own["lower"], own["upper"]] == approx(np.quantile(shares, [0.025, 0.975]), abs=0.02)


def test_an_even_race_is_called_uncertain():
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 3)), columns=[*"abe"])
    assert "ranking is uncertain" in page_one(
        frame.eval("y = a + b + e"), "y ~ a + b", importance=True
    )
    assert "order is clear" in page_one(
        frame.eval("y = 3 * a + b + e"), "y ~ a + b", importance=True
    )


@pytest.mark.parametrize("cluster", [None, "firm"])
def test_predictions_lead_with_their_names_and_their_held_out_error(cluster):
    units = DATA.get(cluster, DATA.index)
    errors = [
        DATA.y[units == unit]
        - smf.ols("y ~ x", DATA[units != unit]).fit().predict(DATA[units == unit])
        for unit in set(units)
    ]
    scenarios = pd.DataFrame({"plan": ["Lean", "Bold"], "x": [2, 7]})
    result = fit(DATA, "y ~ x", predict=scenarios, id="plan", cluster=cluster, units={"y": "€"})
    assert result["model"]["cv_rmse"] == approx(np.sqrt(np.mean(pd.concat(errors) ** 2)))
    assert [one["id"] for one in result["predictions"]] == ["Lean", "Bold"]
    assert result["answer"][0]["text"].startswith("For Lean, the predicted y is €")


def test_the_reference_and_the_labels_of_levels(tmp_path):
    labels = {"g:a": "Alpha", "k:2": "Two"}
    options = {"reference": {"g": "c", "k": 2}, "labels": labels, "resamples": 0}
    report = regreport.analyze(DATA, "y ~ g + factor(k)", **options)
    expected = smf.ols("y ~ C(g, Treatment('c')) + C(k, Treatment(2))", DATA).fit().params
    assert estimates(report.to_dict()) == approx(expected.to_numpy())
    assert names(report.to_dict())[1:3] == ["ga", "gb"]
    page = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    assert "g: Alpha" in page and "k: Two" in page and "g: a<" not in page


def test_only_a_randomised_variable_is_worded_as_a_cause():
    frame = TRIAL[TRIAL.arm != "app"]
    result = fit(frame, "after ~ arm + before", randomized="arm", focus=["arm", "before"])
    assert "“usual” in place of “coach” raises average after by" in result["answer"][0]["text"]
    assert result["answer"][1]["text"].startswith("Where before is 10 higher")
    assert result["trust"]["balance"] == "pass"


def test_arms_that_chance_cannot_have_made_are_a_caution():
    result = fit(PAY, "log(salary) ~ sex + grade + tenure", randomised="sex")
    assert (result["trust"]["balance"], result["verdict"]) == ("caution", "caution")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x + g", {"compare": "gg"}, 'Did you mean "g"'),
        ("y ~ x + g", {"compare": "x"}, "no groups to compare"),
        ("y ~ x + g", {"compare": "x | g"}, "Add the term x:g"),
        ("y ~ factor(t %% 13)", {"compare": "t"}, "78 comparisons"),
        ("y ~ x + g", {"contrast": "gb - gcc"}, 'Did you mean "gc"'),
        ("y ~ x + g", {"contrast": "mean(x)"}, "neither a coefficient nor arithmetic"),
        ("y ~ x + g", {"contrast": "__import__(x)"}, "neither a coefficient nor arithmetic"),
        ("y ~ x", {"beside": "Raw=y ~ gapy"}, 'In --beside "Raw": The data have no column "gapy"'),
        ("y ~ x", {"beside": [f"{n}=y ~ z" for n in range(9)]}, "at most 8"),
        ("y ~ x", {"importance": True}, "at least two variables"),
        ("event ~ x + z", {"importance": True, "family": "logistic"}, "R-squared of least squares"),
        ("y ~ h", {"reference": "h=yess"}, 'Did you mean "yes"'),
        ("y ~ k", {"reference": "k=2"}, "write factor(k)"),
        ('y ~ relevel(g, "b")', {"reference": "g=c"}, "sets another"),
        ("y ~ h", {"labels": "h:yess=Yes"}, 'Did you mean "yes"'),
        ("y ~ x", {"predict": DATA[["x"]], "id": "plan"}, 'no column "plan"'),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    assert words in refusal(DATA, formula, **options)


def test_a_project_file_asks_everything_at_once(tmp_path):
    DATA.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "p.toml").write_text(
        'data = "d.csv"\nformula = "y ~ x * g + z"\noutput = ["r.json", "r.docx"]\n'
        'compare = ["g", "x | g"]\nimportance = true\nrandomised = "g"\n'
        '[contrast]\ngap = "x - z"\n[beside]\nRaw = "y ~ g"\n[reference]\ng = "b"\n'
    )
    assert exit_status("run", tmp_path / "p.toml") == 0
    kinds = [one["kind"] for one in pd.read_json(tmp_path / "r.json", typ="series")["answer"]]
    assert (
        kinds[:5] == ["contrast", "subgroups", "groups", "models", "effect"]
        and kinds[-1] == "importance"
    )


def test_an_odds_ratio_is_judged_against_one():
    result = fit(DATA, "event ~ x + u", family="logistic", contrast="OR=exp(u)")
    own, found = result["coefficients"][2]["intervals"]["jackknife"], result["contrasts"][0]
    assert [found["lower"], found["upper"]] == approx(np.exp([own["lower"], own["upper"]]))
    assert own["lower"] < 0 < own["upper"] and not result["answer"][0]["clear"]


def test_a_missing_lag_is_not_called_a_lack_of_adjustment():
    options = {
        "time": "week",
        "beside": "Raw=sales ~ tv",
        "contrast": "tv - search",
        "resamples": 0,
    }
    said = page_one(SAMPLES / "campaign.csv", "sales ~ tv + lag(tv) + search", **options)
    assert "Before adjusting" not in said and "only part of the link with tv" in said


def test_a_remedy_changes_the_other_models_alike_and_never_falsifies_a_contrast():
    run = SAMPLES / "wages.csv", "wage ~ education + experience"
    asked = fit(*run, contrast="4 * education")
    assert not (asked["remedy"] or {"formula": ""})["formula"].startswith("log")
    growth = line_data(300).eval("y = exp(x / 2 + z / 3 + (y - x - z) / 9)")
    result = fit(growth, "y ~ x + z", beside="Raw=y ~ x", focus=["x", "z"])
    assert result["remedy"]["formula"].startswith("log(y)")
    assert result["remedy"]["options"]["beside"] == {"Raw": "log(y) ~ x"}
