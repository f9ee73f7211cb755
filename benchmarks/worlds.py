"""Simulated studies whose truth is known: right models, and the ways in which one goes wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter


@dataclass(frozen=True)
class World:
    draw: Callable
    truth: float | None  # every slope, or gap between levels; None where no single value is right
    is_right: bool = False
    formula: str = "y ~ x"
    options: dict = field(default_factory=dict)


def serial(rng, rows, slope):
    return lfilter([1], [1, -slope], rng.normal(size=rows + 100))[100:]


def linear(rng, rows, columns, slope):
    x = rng.normal(size=(rows, columns))
    return pd.DataFrame(x).add_prefix("x").assign(y=slope * x.sum(axis=1) + rng.normal(size=rows))


def purchases(rng, rows, chance, lift, spends):
    x = np.arange(rows) % 2
    amounts = rng.lognormal(0, 1, rows) / np.exp(0.5) if spends else 1
    return pd.DataFrame({"x": x, "y": (rng.random(rows) < chance + lift * x) * amounts})


def later_outcome(rng, rows=600):
    x = rng.integers(2, size=rows)
    calls = rng.poisson(3 + 2 * x)
    return pd.DataFrame({"x": x, "calls": calls, "y": 0.4 * calls + rng.normal(size=rows)})


def unrelated_category(rng, rows=400):
    x, team = rng.normal(size=rows), rng.integers(6, size=rows)
    y = 0.4 * x + team / 2 + rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": y, "team": np.array(list("abcdef"))[team]})


def schools(rng, count, rooms):
    room = np.arange(count * rooms * 10) // 10
    school = room // rooms
    y = 0.5 * rng.normal(size=count)[school] + 0.25 * rng.normal(size=count * rooms)[room]
    y += rng.normal(size=len(y))
    return pd.DataFrame(
        {"school": [f"s{s}" for s in school], "room": room, "x": school % 2, "y": y}
    )


def panel(rng, shocks):
    firm, year = np.divmod(np.arange(60 * 8), 8)
    x, y = shocks * rng.normal(size=(2, 8))[:, year] + rng.normal(size=(2, len(firm)))
    return pd.DataFrame(
        {"firm": firm, "year": 2015 + year, "x": x, "y": y + rng.normal(size=60)[firm]}
    )


def series(rng, rows=160):
    x = serial(rng, rows, 0.6)
    return pd.DataFrame({"t": np.arange(rows), "x": x, "y": 0.4 * x + serial(rng, rows, 0.6)})


def sharing(rng, times, pattern):
    x, y = np.asarray(pattern(times)) + rng.normal(size=(2, len(times)))
    return pd.DataFrame({"t": times, "x": x, "y": y})


def walks(rng, rows=140):
    x, y = rng.normal(size=(2, rows)).cumsum(axis=1)
    return pd.DataFrame({"t": np.arange(rows), "x": x, "y": y + 2.5 * rng.normal(size=rows)})


def lagged(rng, rows=350):
    y = lfilter([1], [1, -0.4], serial(rng, rows + 1, 0.5))
    return pd.DataFrame({"t": np.arange(rows), "x": y[:-1], "y": y[1:]})


def spoiled(rng, spoil, rows=300):
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": spoil(rng, 0.5 * x + rng.normal(size=rows))})


def capped(rng, y):
    return np.minimum(y, 0.9)


def unanswered(rng, y):
    return np.where(y + rng.normal(size=len(y)) / 2 > 0.5, np.nan, y)


def coded(rng, y):
    return np.where(rng.random(len(y)) < 0.05, 888, (y + 20).round(1))


def copied(rng):
    return pd.concat([spoiled(rng, lambda _, y: y, 80)] * 3, ignore_index=True)


def codes_as_numbers(rng, rows=300):
    x = rng.integers(1, 7, rows)
    means = np.array([0, 0.2, 1.4, 0, -0.4, 1.2, 0.1])
    return pd.DataFrame({"x": x, "y": means[x] + rng.normal(size=rows)})


def pairs(rng, people=20):
    person, x = np.divmod(np.arange(2 * people), 2)
    y = 2 * rng.normal(size=people)[person] + 0.6 * x + 0.6 * rng.normal(size=2 * people)
    return pd.DataFrame({"person": [f"p{p}" for p in person], "x": x, "y": y})


def saturating(rng, rows=250):
    x = rng.lognormal(0, 1, rows)
    return pd.DataFrame({"x": x, "y": 4 * np.sqrt(x) - 4 + 0.4 * rng.normal(size=rows)})


def equal_shops(rng):
    return pd.DataFrame({"x": [f"shop {n % 25}" for n in range(400)], "y": rng.normal(size=400)})


def claims(rng, bend=0.0, rows=250):
    x, years = rng.normal(size=rows), rng.lognormal(1, 0.7, rows)
    mean = years * np.exp(0.3 * x + bend * x**2) * rng.gamma(2, 0.5, rows)
    return pd.DataFrame({"x": x, "years": years, "y": rng.poisson(mean)})


def wild(rng, y):
    return y + rng.standard_cauchy(len(y))


def clump(rng, rows=80):
    x, is_far = rng.normal(size=rows), np.arange(rows) % 16 == 0
    y = 0.5 * x + 0.6 * rng.normal(size=rows)
    return pd.DataFrame({"x": np.where(is_far, 6 + x / 5, x), "y": y - 3 * is_far})


def surveyed(rng, rows=400):
    x, weights = rng.normal(size=rows), rng.lognormal(0, 0.8, rows)
    return pd.DataFrame({"x": x, "w": weights, "y": 0.5 * x + rng.normal(size=rows)})


def shown_and_bought(rng, rows=60):
    shown, chance = rng.integers(200, 900, rows), rng.beta(8, 72, rows)
    return pd.DataFrame({"x": rng.normal(size=rows), "n": shown, "y": rng.binomial(shown, chance)})


def curved_control(rng, rows=300):
    x, z = rng.normal(size=rows), rng.uniform(0, 3, rows)
    return pd.DataFrame({"x": x, "z": z, "y": 0.5 * x + 2 * z**2 + rng.normal(size=rows)})


def reversed_by_age(rng, rows=300):
    age = rng.normal(size=rows)
    x = age + 0.7 * rng.normal(size=rows)
    return pd.DataFrame({"x": x, "age": age, "y": 2 * age - 0.7 * x + rng.normal(size=rows)})


def held_for_longer(rng, rows=300):
    x = np.arange(rows) % 2
    years = rng.lognormal(1 + 0.8 * x, 0.6)
    return pd.DataFrame({"x": x, "years": years, "y": rng.poisson(0.6 * years)})


def worst_cases_leave(rng, rows=300):
    x, y = np.arange(rows) % 2, rng.normal(size=rows)
    return pd.DataFrame({"x": x, "y": np.where(x * y < -0.7, np.nan, y)})


def right(draw, truth, formula="y ~ x", **options):
    return World(draw, truth, True, formula, options)


def wrong(draw, truth, formula="y ~ x", **options):
    return World(draw, truth, False, formula, options)


DAYS, MONTHS = (
    pd.date_range("2021-01-01", periods=n, freq=f) for n, f in ((280, "D"), (132, "MS"))
)
RATES = "y ~ x + offset(log(years))"
WORLDS = {
    "30 rows, 5 predictors": right(partial(linear, rows=30, columns=5, slope=0.4), 0.4, "y ~ ."),
    "250 rows, 4 predictors": right(partial(linear, rows=250, columns=4, slope=0.2), 0.2, "y ~ ."),
    "20 predictors of noise": right(partial(linear, rows=200, columns=20, slope=0), 0, "y ~ ."),
    "25 equal shops": right(equal_shops, 0),
    "A/B test of a 2% rate": right(
        partial(purchases, rows=3000, chance=0.02, lift=0.01, spends=False), 0.01
    ),
    "A/B test of spending": right(
        partial(purchases, rows=1500, chance=0.12, lift=0.04, spends=True), 0.04
    ),
    "a later outcome in the file": right(later_outcome, 0.8),
    "an unrelated category in the file": right(unrelated_category, 0.4),
    "treated schools, clustered": right(partial(schools, count=24, rooms=2), 0, cluster="school"),
    "a panel, clustered by firm": right(partial(panel, shocks=0), 0, cluster="firm"),
    "a series, AR(0.6)": right(series, 0.4, time="t"),
    "overdispersed rates, Poisson": right(claims, 0.3, RATES, family="poisson"),
    "Cauchy errors, robust": right(partial(spoiled, spoil=wild), 0.5, family="robust"),
    "survey weights": right(surveyed, 0.5, weights="w", weight_kind="sampling"),
    "overdispersed shares, logistic": right(
        shown_and_bought, 0, "cbind(y, n - y) ~ x", family="logistic"
    ),
    "a curved control": right(curved_control, 0.5, "y ~ x + z", focus="x"),
    "an unused number reverses it": wrong(reversed_by_age, -0.7),
    "counts without their exposure": wrong(held_for_longer, 0, family="poisson"),
    "one arm loses its worst cases": wrong(worst_cases_leave, 0, randomised="x"),
    "rates fitted as a line": wrong(claims, None, RATES),
    "a curve in the log rate": wrong(partial(claims, bend=0.3), None, RATES, family="poisson"),
    "a far clump": wrong(clump, 0.5),
    "treated schools, undeclared": wrong(partial(schools, count=16, rooms=3), 0),
    "treated schools, clustered by room": wrong(
        partial(schools, count=12, rooms=5), 0, cluster="room"
    ),
    "pairs taken as unpaired": wrong(pairs, None),
    "yearly shocks, clustered by firm": wrong(partial(panel, shocks=1), 0, cluster="firm"),
    "weekends": wrong(
        partial(sharing, times=DAYS, pattern=lambda t: 1.5 * (t.day_of_week > 4)), 0, time="t"
    ),
    "a peak month": wrong(
        partial(sharing, times=MONTHS, pattern=lambda t: 4.5 * (t.month == 8)), 0, time="t"
    ),
    "a shared trend": wrong(
        partial(sharing, times=np.arange(80), pattern=lambda t: t / 16), 0, time="t"
    ),
    "two random walks": wrong(walks, 0, time="t"),
    "a lagged response, serial errors": wrong(lagged, 0.4, time="t"),
    "copied rows": wrong(copied, 0.5),
    "a capped response": wrong(partial(spoiled, spoil=capped), 0.5),
    "a third unanswered": wrong(partial(spoiled, spoil=unanswered), 0.5),
    "a code of 888": wrong(partial(spoiled, spoil=coded), 0.5),
    "a category as a slope": wrong(codes_as_numbers, None),
    "a saturating curve": wrong(saturating, None),
}
