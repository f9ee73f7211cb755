"""The bootstrap of a statistic against theory."""

import numpy as np
import pandas as pd
import pytest
from helpers import keys, line_data
from pytest import approx
from scipy import stats

import regreport
from regreport.inference.coverage.scenarios import stationary_series

FRAME = line_data(80).assign(skewed=lambda d: np.exp(d.z), firm=range(80))


def bootstrap(data, statistic, **options):
    return regreport.bootstrap(data, statistic, **options).to_dict()


def test_standard_error_and_bias_follow_theory():
    mean = bootstrap(FRAME, "mean(x)", resamples=20_000)["statistic"]
    variance = bootstrap(FRAME, "var(x)", resamples=20_000)["statistic"]
    assert mean["std_error"] == approx(FRAME.x.std(ddof=0) / 80**0.5, rel=0.02)
    assert variance["bias"] == approx(-FRAME.x.var() / 80, rel=0.2)


def test_bca_matches_scipy():
    expected = stats.bootstrap([FRAME.skewed], np.mean, n_resamples=40_000, random_state=0)
    found = bootstrap(FRAME, "mean(skewed)", resamples=40_000)["statistic"]["intervals"]["bca"]
    assert list(found.values()) == approx(
        list(expected.confidence_interval), abs=0.08 * expected.standard_error
    )


def test_function_equals_expression():
    by_function = bootstrap(FRAME, lambda rows: rows.x.corr(rows.y), resamples=200)["statistic"]
    by_expression = bootstrap(FRAME, "cor(x, y)", resamples=200)["statistic"]
    assert by_function["intervals"]["bca"] == approx(by_expression["intervals"]["bca"])


def test_clusters_are_drawn_whole():
    found = bootstrap(pd.concat([FRAME] * 4), "mean(x)", cluster="firm")["statistic"]
    assert found["std_error"] == approx(FRAME.x.sem(), rel=0.06)


def test_a_series_is_drawn_in_blocks():
    series = stationary_series(np.random.default_rng(0), (4000, 1), 0.6)[:, 0]
    frame = pd.DataFrame({"x": series, "t": range(4000)}).sample(frac=1, random_state=0)
    found = bootstrap(frame, "mean(x)", time="t")["statistic"]
    assert found["std_error"] == approx(np.sqrt(1.6 / 0.4 / 4000), rel=0.15)


@pytest.mark.parametrize(
    "statistic",
    ["max(x)", "max(x) - mean(x)", "quantile(x, 0.99)", "median(x > 5)", lambda d: d.x.min()],
)
def test_interval_is_withheld_where_the_bootstrap_fails(statistic):
    result = bootstrap(FRAME, statistic, resamples=300)
    assert "bootstrap_fails" in keys(result)
    assert result["statistic"]["intervals"]["percentile"] == {"lower": None, "upper": None}


@pytest.mark.parametrize(
    "expression", ["x + 1", "y ~ x", "mean(scale(x))", "mean(log(z))", "open(x)", "quantile(x)"]
)
def test_unusable_expression_is_refused(expression):
    with pytest.raises(regreport.InputError):
        bootstrap(FRAME, expression)


def test_eight_digit_dates_are_read_as_in_a_formula(tmp_path):
    days = pd.date_range("2023-01-01", periods=60, freq="5D")
    (path := tmp_path / "days.csv").write_text("\n".join(["day", *days.strftime("%Y%m%d")]))
    later = regreport.bootstrap(path, "mean(day > 20230601)").to_dict()
    assert later["statistic"]["estimate"] == approx(np.mean(days > "2023-06-01"))
    assert "digits_as_dates" in keys(later)
    month = regreport.bootstrap(path, "mean(month(day) == 'Mar')").to_dict()
    assert month["statistic"]["estimate"] == approx(np.mean(days.month == 3))
