"""The kernel against a loop of refits on the same counts, and the rules against SciPy."""

import numpy as np
import pandas as pd
import pytest
from helpers import fit, least_squares, line_data, of_method, with_constant
from pytest import approx
from scipy import stats

from regreport.core.streams import stream
from regreport.resampling import rules
from regreport.resampling.groups import Groups, SplitBasis
from regreport.resampling.kernel import refit_resamples
from regreport.resampling.units import Units, block_length

RESAMPLES = 12


def looped(x, y, units):
    counts = units.by_row(units.counts(stream(1, "pairs", 0), RESAMPLES))
    refits = [least_squares(x * np.sqrt(row)[:, None], y * np.sqrt(row)) for row in counts]
    return (np.array(refits) - least_squares(x, y)).T, counts


def by_kernel(x, y, units):
    q, r = np.linalg.qr(x)
    residuals = (y - q @ (q.T @ y))[:, None]
    return refit_resamples(SplitBasis(q), residuals, np.linalg.inv(r), units, RESAMPLES, 1)[:, 0]


@pytest.mark.parametrize(
    ("rows", "columns", "units"),
    [
        (30, 2, Units.of_rows(30)),
        (9000, 6, Units.of_rows(9000)),
        (3000, 40, Units.of_rows(3000)),
        (600, 110, Units.of_rows(600)),
        (900, 110, Units.of_clusters(np.arange(900) % 300)),
        (9000, 3, Units.of_clusters(np.arange(9000) % 4500)),
        (3000, 30, Units.of_clusters(np.arange(3000) % 70)),
        (5000, 3, Units.of_series(5000, 9)),
        (5000, 3, Units.of_tallies(np.arange(5000) % 5 + 1.0)),
    ],
)
def test_kernel_equals_a_loop_of_refits(rows, columns, units):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((rows, columns)), rng.standard_normal(rows)
    expected, _ = looped(x, y, units)
    assert by_kernel(x, y, units) == approx(expected, abs=1e-4 * expected.std())


def test_missing_level_fails_its_own_coefficient_only():
    frame = line_data(25).assign(rare=np.arange(25) == 0)
    x, units = with_constant(frame, "x", "rare").astype(float), Units.of_rows(25)
    expected, counts = looped(x, frame.y.to_numpy(), units)
    moves = by_kernel(x, frame.y.to_numpy(), units)
    assert (np.isnan(moves[2]) == (counts[:, 0] == 0)).all() and np.isnan(moves[2]).any()
    assert moves[:2] == approx(expected[:2], abs=1e-5)


@pytest.mark.parametrize("units", [Units.of_rows(3000), Units.of_clusters(np.arange(3000) % 90)])
def test_a_large_factor_as_groups_gives_the_same_refits(units):
    rng = np.random.default_rng(0)
    levels, root = rng.integers(40, size=3000), rng.uniform(1, 2, 3000)
    x = np.column_stack([np.eye(40)[levels], rng.standard_normal((3000, 2))]) * root[:, None]
    y, (q, r) = rng.standard_normal(3000), np.linalg.qr(x)
    basis, residuals = SplitBasis.of(q, Groups.of(levels, root)), (y - q @ (q.T @ y))[:, None]
    moves = refit_resamples(basis, residuals, np.linalg.inv(r), units, RESAMPLES, 1)[:, 0]
    assert basis.q.shape[1] == 2
    assert moves == approx(looped(x, y, units)[0], abs=1e-6)


def test_counts_are_multinomial():
    counts = Units.of_rows(5000).counts(stream(3, "test"), 300)
    assert (counts.sum(axis=1) == 5000).all()
    assert np.bincount(counts.astype(int).ravel())[:4] / counts.size == approx(
        stats.binom.pmf(range(4), 5000, 1 / 5000), abs=0.002
    )
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.001


def test_block_length_is_near_the_optimum_for_an_autoregression():
    series = pd.Series(np.random.default_rng(0).standard_normal(20_000)).ewm(alpha=0.5).mean()
    optimum = (1.5 * 20_000 * (2 * 0.5 / (1 - 0.5**2)) ** 2) ** (1 / 3)
    assert block_length(series.to_numpy()) == approx(optimum, rel=0.25)


def test_rules_match_scipy():
    sample = np.random.default_rng(0).lognormal(size=40)
    found = {
        name: stats.bootstrap([sample], np.mean, method=name, random_state=1)
        for name in ("percentile", "basic", "BCa")
    }
    draws = rules.Draws(found["BCa"].bootstrap_distribution - sample.mean())
    ends = {
        "percentile": rules.percentile(draws, 0.95),
        "basic": rules.pivotal(draws, 0.95),
        "BCa": rules.bca(draws, 0.95, rules.acceleration(sample, 40)),
    }
    for name, result in found.items():
        assert sample.mean() + np.array(ends[name]) == approx(tuple(result.confidence_interval))


def test_result_depends_on_the_seed_and_not_on_threads_or_other_methods(monkeypatch):
    frame = line_data(9000)

    def lower(**options):
        result = fit(frame, "y ~ x + z", resamples=600, audit=False, **options)
        return of_method(result, "pairs_percentile", "lower").tolist()

    first = lower()
    monkeypatch.setattr("regreport.core.threads.MOST_THREADS", 1)
    assert lower(methods="pairs_percentile") == first
    assert lower(methods="pairs_percentile", seed=2) != first


@pytest.mark.parametrize("each", [1, 40], ids=["case by case", "row by row"])
def test_cases_are_drawn_as_a_multinomial(each):
    sizes = each * (np.arange(5000) % 5 + 1.0)
    drawn = Units.of_tallies(sizes).counts(stream(1, "pairs", 0), 200) * sizes
    assert drawn.sum(axis=1) == approx(sizes.sum()) and drawn == approx(drawn.round(), abs=1e-4)
    for size in np.unique(sizes):
        own = drawn[:, sizes == size]
        assert (own.mean(), own.var()) == approx((size, size), rel=0.02)
