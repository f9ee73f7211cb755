"""Results hold no fit, and an estimand can be asked of any fit."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import SIMULATED, least_squares, with_constant
from pytest import approx

import regreport
from regreport.api import Report
from regreport.report.fit_report import FitReport
from regreport.report.house_style import HouseStyle

DATA = pd.read_csv(SIMULATED)
ASKED = {"compare": "g", "contrast": "x - z", "beside": "y ~ x + g", "importance": True}


class WithoutFits(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith(("regreport.model", "regreport.effects", "statsmodels")), name
        assert name not in ("Design", "Sample", "IntervalTask"), name
        return super().find_class(module, name)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + z + g", ASKED | {"predict": DATA[:2]}),
        ("y ~ x", {"family": "robust"}),
        ("event ~ x * g", {"family": "logistic", "cluster": "firm", "randomised": "g"}),
        ("I(y^4) ~ x + gappy", {}),
    ],
)
def test_a_pickled_result_renders_alike(formula, options):
    report = regreport.analyze(DATA, formula, resamples=100, **options)
    results = WithoutFits(io.BytesIO(pickle.dumps(report._printable.results))).load()
    again = Report(FitReport(results, HouseStyle.of(results.options)))
    assert str(again) == str(report) and again.intervals.equals(report.intervals)
    assert all(again.render(kind) == report.render(kind) for kind in ("html", "json"))


def test_another_fit_gives_the_same_estimand():
    (claim,) = regreport.analyze(DATA, "y ~ I(g == 'b') + x", focus="x")._run.results.claims
    some = DATA[10:]
    other = regreport.analyze(some, "y ~ z + x", resamples=0)._run.analysis.estimation.model
    slope = least_squares(with_constant(some, "z", "x"), some.y)[-1]
    assert other.interval(claim.estimand).estimate == approx(slope)


def test_levels_are_matched_by_name_and_a_missing_one_gives_nothing():
    gaps = regreport.analyze(DATA, "y ~ g", resamples=0)._run.results.comparisons[0].gaps
    other = regreport.analyze(DATA[DATA.g != "a"], "y ~ g", resamples=0, reference={"g": "c"})
    found = {
        (gap.change.level, gap.change.reference): other._run.analysis.estimation.model.estimate(
            gap.estimand
        )
        for gap in gaps
    }
    means = DATA.groupby("g").y.mean()
    assert found["c", "b"] == approx(means.c - means.b) and np.isnan(found["b", "a"])
