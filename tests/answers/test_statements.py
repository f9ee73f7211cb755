"""What page one picks, and whether it calls it clear."""

import re

import numpy as np
import pandas as pd
from helpers import fit, keys, line_data, of_method, page_one
from pytest import approx
from scipy import stats

import regreport


def noise(seed, rows=200, columns=20):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x")
    return frame.assign(y=rng.standard_normal(rows))


def test_picked_effects_are_clear_exactly_where_holm_says_so():
    frame = noise(0).assign(y=lambda d: d.y + d.x3 + 0.4 * d.x7 + 0.11 * d.x11)
    result = fit(frame, "y ~ .")
    p_values = (
        pd.Series(of_method(result, "jackknife", "p_value")[1:]).add_prefix("x").sort_values()
    )
    survives = (p_values < 0.05 / np.arange(20, 0, -1)).cummin()
    assert (p_values < 0.05).sum() > survives.sum() >= 2
    assert [s["variable"] for s in result["answer"] if s["clear"]] == list(p_values.index[survives])
    assert "could stand out this much by chance" in result["answer"][2]["text"]
    assert result["answer"][-1]["kind"] == "others"


def test_noise_seldom_gives_a_finding():
    results = [fit(noise(seed, 100), "y ~ .") for seed in range(30)]
    assert sum(any(s["clear"] for s in result["answer"]) for result in results) <= 4


def test_each_variable_gets_one_statement_and_a_factor_its_clearest_pair():
    frame = noise(1, 300, 4).assign(job=list("abcdef") * 50)
    frame["y"] += 0.6 * (frame.job == "c") - 0.6 * (frame.job == "e")
    answer = fit(frame, "y ~ .")["answer"]
    assert [s["variable"] for s in answer] == ["x0", "x1", "x2", "x3", "job"]
    assert (answer[-1]["level"], answer[-1]["reference"], answer[-1]["clear"]) == ("e", "c", True)
    own = fit(frame, 'y ~ x0 + x1 + x2 + x3 + relevel(job, "c")')["coefficients"][-2]
    error, df = (own["intervals"]["jackknife"][name] for name in ("std_error", "df"))
    together = stats.t.ppf((1 + 0.95 ** (1 / 15)) / 2, df)
    assert answer[-1]["upper"] == approx(own["estimate"] + together * error)


def test_page_terminal_and_json_print_the_same_statements(tmp_path):
    frame = noise(2, 100, 8).assign(g=list("ab") * 50, y=lambda d: d.y + d.x1)
    report = regreport.analyze(frame, "y ~ .", resamples=0)
    html = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    for printed in (re.sub("<[^>]*>", "", html), str(report)):
        for statement in report.to_dict()["answer"]:
            assert statement["text"] in " ".join(printed.split())


def with_classical_p(frame, p_value):
    """The same residuals, and just the slope that gives this p-value."""
    line = stats.linregress(frame.x, frame.y)
    slope = stats.t.isf(p_value / 2, len(frame) - 2) * line.stderr
    return frame.assign(y=frame.y + (slope - line.slope) * frame.x)


def test_a_borderline_result_is_called_so_and_is_no_disagreement(tmp_path):
    for p_value in (0.048, 0.052):
        frame = with_classical_p(line_data(60, seed=3), p_value)
        report = regreport.analyze(frame, "y ~ x")
        (statement,) = report.to_dict()["answer"]
        if statement["clear"] != (p_value < 0.05):
            break
    assert statement["text"].endswith("This is borderline.") and "The classical method" in str(
        report
    )
    assert report.to_dict()["verdict"] == "sound"
    html = report.save(tmp_path / "r.html")[0].read_text(encoding="utf-8")
    assert "same conclusion" not in html and "disagree" not in html


def test_the_classical_verdict_is_told_where_it_differs_widely():
    rng = np.random.default_rng(4)
    firm = np.repeat(np.arange(20), 30)
    frame = pd.DataFrame({"firm": firm, "x": firm % 2, "y": rng.normal(size=20)[firm]})
    frame = with_classical_p(frame.assign(y=frame.y + rng.normal(size=600) / 2), 0.001)
    text = page_one(frame, "y ~ x", cluster="firm", resamples=0)
    assert "is unclear" in text and "classical method would call the result for x clear" in text


def test_a_bootstrap_interval_that_blows_up_is_withheld():
    frame = pd.DataFrame({"x": [1, 1.02, 2, 2.02, 3, 9], "y": [2.1, 3.0, 3.9, 5.2, 6.4, 17.0]})
    result = fit(frame, "y ~ x", resamples=2000)
    slope = result["coefficients"][1]["intervals"]
    widths = {name: one["upper"] - one["lower"] for name, one in slope.items() if one["lower"]}
    assert "pairs_normal" not in widths and "method_failed" in keys(result)
    assert max(widths.values()) <= 5 * max(widths["jackknife"], widths["classical"])


def test_a_variable_without_an_effect_of_its_own_is_not_passed_over():
    frame = line_data(120).assign(
        firm=list("abcdef") * 20, big=lambda d: 1 * d.firm.isin(["a", "b"])
    )
    text = page_one(frame, "y ~ x + firm + big", resamples=0)
    assert "Use with care" in text and "No figure can be given for big" in text
