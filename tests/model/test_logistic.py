"""What is particular to a yes/no response. Estimates and errors are tested against R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import estimates, fit, keys, line_data, of_method, refusal, said, with_constant
from pytest import approx
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from regreport.core.streams import stream
from regreport.resampling.units import Units

FRAME = line_data(120, slope=0.3).assign(y=lambda d: (d.y > 3.5).astype(int))
X = with_constant(FRAME, "x", "z")
LOGISTIC = {"family": "logistic"}


@pytest.mark.parametrize("pair", [(False, True), ("no", "yes"), ("Nein", "Ja")])
def test_event_is_named_whatever_its_spelling(pair):
    result = fit(FRAME.assign(y=np.array(pair)[FRAME.y]), "y ~ x + z", **LOGISTIC)
    assert estimates(result) == approx(sm.Logit(FRAME.y, X).fit(disp=0).params)
    assert result["model"]["event"].lower() == str(pair[1]).lower()


def test_pairs_bootstrap_equals_a_loop_of_refits():
    counts = Units.of_rows(120).counts(stream(1, "pairs", 0), 100)
    draws = [
        sm.GLM(FRAME.y, X, sm.families.Binomial(), freq_weights=w).fit().params for w in counts
    ]
    result = fit(
        FRAME, "y ~ x + z", resamples=100, methods="pairs_percentile", audit=False, **LOGISTIC
    )
    assert of_method(result, "pairs_percentile", "upper") == approx(
        np.quantile(draws, 0.975, axis=0), rel=1e-3
    )


def test_effect_is_the_average_slope_of_the_probability():
    margins = sm.Logit(FRAME.y, X).fit(disp=0).get_margeff()
    result = fit(FRAME, "y ~ x + z", **LOGISTIC)
    assert [effect["estimate"] for effect in result["effects"]] == approx(margins.margeff)
    widths = [effect["upper"] - effect["lower"] for effect in result["effects"]]
    assert widths == approx(3.96 * margins.margeff_se, rel=0.2)
    assert result["classification"]["auc"] == approx(roc_auc_score(FRAME.y, X @ estimates(result)))


def test_separation_is_refused_naming_the_variable():
    complete = FRAME.assign(score=FRAME.y + FRAME.x / 20)
    quasi = FRAME.assign(plan=np.where((FRAME.y == 1) & (FRAME.x > 8), "gold", "basic"))
    assert refusal(complete, "y ~ z + score", **LOGISTIC).startswith("score predicts")
    assert refusal(quasi, "y ~ plan + z", **LOGISTIC).startswith('Where plan is "gold", every')


def test_resamples_that_separate_are_failed_draws():
    frame = pd.DataFrame({"x": range(14), "y": [0] * 6 + [1, 0] + [1] * 6})
    result = fit(frame, "y ~ x", resamples=200, **LOGISTIC)
    assert np.isnan(of_method(result, "pairs_percentile", "lower")).all()
    assert "draws_withheld" in keys(result)


def test_audit_covers_closed_form_intervals_only():
    result = fit(FRAME, "y ~ x + z", resamples=200, **LOGISTIC)
    assert of_method(result, "jackknife", "coverage") == approx([0.95] * 3, abs=0.035)
    assert np.isnan(of_method(result, "pairs_percentile", "coverage")).all()


def test_prediction_is_a_probability():
    result = fit(FRAME, "y ~ x + z", predict=pd.DataFrame({"x": [4], "z": [1]}), **LOGISTIC)
    assert result["predictions"][0]["estimate"] == approx(expit(estimates(result) @ [1, 4, 1]))


def test_each_family_points_to_the_other_kind_of_response():
    assert "--family logistic" in said(fit(FRAME, "y ~ x"))
    assert "0 or 1" in refusal(FRAME.assign(y=FRAME.y + 1), "y ~ x", **LOGISTIC)
