"""statsmodels fits the model, to full precision, and a family is one class."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import estimates, fit, line_data, refusal
from pytest import approx

from regreport.core.options import Options
from regreport.design.building import build_designs
from regreport.design.columns.opening import open_data
from regreport.formula.syntax import parse
from regreport.model.fitting import fit_model, spec_for

DATA = line_data(90).assign(w=np.arange(90) % 3 + 1.0, won=lambda d: 1 * (d.y > 7))


def design_of(formula, data=DATA, **options):
    spec = spec_for(parse(formula), settings := Options(**options))
    return build_designs([spec], open_data(data, settings, ()))[0]


@pytest.mark.parametrize(
    ("model", "formula", "options"),
    [
        (sm.OLS, "y ~ 0 + x + z", {}),
        (sm.GLM, "w ~ x + z", {"family": "poisson"}),
        (sm.WLS, "y ~ 0 + x + z", {"weights": "w"}),
        (sm.GLM, "won ~ x + z", {"family": "logistic", "weights": "w", "weight_kind": "precision"}),
    ],
)
def test_the_fit_is_the_one_that_statsmodels_gave(model, formula, options, monkeypatch):
    results, original = [], model.fit
    monkeypatch.setattr(
        model, "fit", lambda *a, **k: results.append(original(*a, **k)) or results[-1]
    )
    monkeypatch.setattr("regreport.model.families.newton.Newton.fit", None)
    found = fit_model(design_of(formula, **options))
    assert found.fitted == approx(results[-1].fittedvalues, rel=1e-12)


@pytest.mark.parametrize(("formula", "family"), [("y ~ x * z", "linear"), ("won ~ x", "logistic")])
def test_a_refit_agrees_with_statsmodels(formula, family):
    design = design_of(formula, family=family, weights="w", weight_kind="precision")
    assert fit_model(design, is_refit=True).estimates == approx(
        fit_model(design).estimates, rel=1e-9
    )


def exact_least_squares(x, y):
    """The normal equations, by elimination in rational numbers."""
    rows = np.column_stack([x.T @ x, x.T @ y])
    for k in range(len(rows)):
        rows[k] = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k] * (np.arange(len(rows)) != k), rows[k])
    return rows[:, -1].astype(float)


@pytest.mark.parametrize(("start", "degree", "digits"), [(0, 8, 9), (100, 5, 7), (1990, 3, 7)])
def test_a_badly_conditioned_polynomial_keeps_its_digits(start, degree, digits):
    x = start + np.arange(31)
    y = np.random.default_rng(0).integers(1000, size=31)
    powers = np.array([[Fraction(int(value)) ** k for k in range(degree + 1)] for value in x])
    assert np.linalg.cond(powers.astype(float)) > 1e12
    result = fit(pd.DataFrame({"x": x, "y": y}), f"y ~ poly(x, {degree}, raw = TRUE)")
    exact = exact_least_squares(powers, y.astype(object))
    assert estimates(result) == approx(exact, rel=10.0**-digits, abs=0)


def test_a_fit_that_runs_off_gives_no_warning(recwarn):
    for formula in ("I(x > 5) ~ x", "I(x > 5 & z > 0) ~ I(x > 5)", "I(x > 5) ~ I(1e6 * x^9) + z"):
        assert "separation" in refusal(DATA, formula, family="logistic")
    assert not recwarn.list


def test_the_residual_of_a_nearly_certain_outcome_keeps_its_digits():
    data = DATA.assign(won=DATA.won.mask(DATA.index == 0, 0), lift=40.0 * (DATA.index == 0))
    found = fit_model(design_of("won ~ x + offset(lift)", data, family="logistic"))
    assert found.residuals[0] == approx(-np.exp(found.predictor[0] / 2))
