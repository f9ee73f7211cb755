"""Spellings, refusals and limits of formulas. Their meaning is tested against R."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import SIMULATED, estimates, fit, keys, line_data, names, refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import regreport
from regreport.formula import functions

DATA = pd.read_csv(SIMULATED)


@pytest.mark.parametrize(
    ("typed", "in_r"),
    [
        ("y ~ C(k) + np.log(x) + I(z**2)", "y ~ factor(k) + log(x) + I(z^2)"),
        ("y ~ C(g, Treatment('b'))", 'y ~ relevel(g, "b")'),
        ("y ∼ x − 1 + I(g == “a”)", 'y ~ x - 1 + I(g == "a")'),
        ("Y ~ `X` + Q('z')", "y ~ x + z"),
        ("y ~ splines::ns(x, 3)", "y ~ ns(x, df = 3)"),
        ("y ~ . - event - gappy - firm - t - w - k - u - h", "y ~ x + z + g"),
    ],
)
def test_other_spelling(typed, in_r):
    assert estimates(fit(DATA, typed)) == approx(estimates(fit(DATA, in_r)))


def test_dot_leaves_out_the_structure_columns():
    result = fit(DATA[["y", "x", "firm", "w"]], "y ~ .", cluster="firm", weights="w")
    assert names(result) == ["(Intercept)", "x"] and "dot_skipped" in keys(result)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x^2", "I(x^2)"), ("y ~ x + x²", "I(x^2)"), ("y ~ x*x", "I(x^2)"),
        ("y ~ 2*x", "I("), ("y ~ x + (1 | g)", "--cluster"), ("y ~ ln(x)", "log(x)"),
        ("y ~ gapy", '"gappy"'), ("y = x", "~"), ("y ~ x +", "ends too early"),
        ("y ~ x z", "single quotes"), ("y ~ log(z)", "above zero"), ("y ~ log(g)", "needs numbers"),
        ("y ~ I(g == 'd')", 'no level "d"'), ("y ~ 0", "nothing to estimate"),
        ("y ~ poly(k, 4)", "distinct"), ("y ~ __import__('x')", "not a function"),
        ("y ~ x + eval(x)", "not a function"),
    ],
)  # fmt: skip
def test_refusal_says_what_to_write(formula, words):
    assert words in refusal(DATA, formula)


def test_limits_are_refused_before_anything_is_built():
    wide = pd.DataFrame(np.eye(40), columns=["y", *(f"x{i}" for i in range(39))])
    people = line_data(5000).assign(person=[f"p{i}" for i in range(5000)])
    assert "terms" in refusal(wide, "y ~ .^6")
    assert "--id" in refusal(people, "y ~ x + person")
    assert "nested" in refusal(DATA, "y ~ " + "(" * 500 + "x" + ")" * 500)
    assert "characters" in refusal(DATA, "y ~ " + "x + " * 20_000 + "x")


def test_a_long_formula_is_no_deep_one():
    assert names(fit(DATA, "y ~ " + "x + " * 5000 + "z")) == ["(Intercept)", "x", "z"]


ATOMS = st.sampled_from(
    ["x", "z", "g", "k", "gappy", "u", ".", "0", "1", "2", "0.5", "'a'", "TRUE", "NA"]
)
SIGNS = st.sampled_from(["+", "+", "-", "*", ":", "/", "^", "%in%", "==", ">", "&", "|", "%%"])
FUNCTIONS = st.sampled_from([*functions.FUNCTIONS, "offset", "c", "Treatment", "Q"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.tuples(inner, SIGNS, inner).map(" ".join),
        st.tuples(st.sampled_from(["", "-", "!"]), inner).map(lambda p: f"{p[0]}({p[1]})"),
        st.tuples(FUNCTIONS, st.lists(inner, max_size=3)).map(
            lambda p: f"{p[0]}({', '.join(p[1])})"
        ),
    ),
    max_leaves=6,
)
NOISE = st.text("xyzg~+-*:^/()`'\",=.12 |I%²∼", max_size=12)
FORMULAS = st.one_of(
    EXPRESSIONS.map("y ~ {}".format),
    EXPRESSIONS.map("{} ~ x".format),
    NOISE.map("y~{}".format),
    NOISE,
)
SMALL = DATA[["y", "x", "z", "g", "k", "gappy", "u"]].head(30)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(FORMULAS)
def test_any_text_gives_a_model_or_an_input_error(formula):
    try:
        result = fit(SMALL, formula)
    except regreport.InputError as error:
        assert len(str(error)) > 10
    else:
        assert np.isfinite(estimates(result)).all() and json.dumps(result, allow_nan=False)
