"""Coverage on page one for short tables, lasting effects and effects among baselines."""

import numpy as np
import pandas as pd
from common import print_table
from joblib import Parallel, delayed
from scipy.signal import lfilter
from scipy.special import expit

import regreport

RUNS = 600


def short_table(segments, dispersion):
    """Two arms with equal rates. Each count varies `dispersion` times as much as a Poisson one."""

    def draw(rng):
        users = np.repeat(np.geomspace(900, 40_000, segments).round(), 2)
        extra = max(dispersion - 1, 1e-9)
        buys = rng.poisson(rng.gamma(0.05 * users / extra, extra))
        cells = {"x": [0, 1] * segments, "segment": np.repeat(range(segments), 2)}
        return {"buys": buys, "users": users, **cells}, 0

    return draw, "buys ~ x + factor(segment) + offset(log(users))", {"family": "poisson"}


def lasting(rows, carried):
    def draw(rng):
        x, errors = rng.normal(size=(2, rows + 100))
        y = lfilter([1], [1, -carried], x + errors)
        return {"t": range(rows), "x": x[100:], "y": y[100:]}, 1 / (1 - carried)

    return draw, "y ~ x + lag(x) + lag(y)", {"time": "t"}


def among_baselines(family, formula, **options):
    """30 firms of 8 rows. The truth is the average change in these firms."""

    def draw(rng):
        firm, x = np.repeat(range(30), 8), np.tile([0, 1], 120)
        level = rng.normal(0, 0.5, 30)[firm]
        if family == "poisson":
            y = rng.poisson(np.exp(1 + level + 1.5 * x) * rng.gamma(8, 1 / 8, 240))
            truth = np.mean(np.exp(2.5 + level) - np.exp(1 + level))
        else:
            y = rng.binomial(12, expit(level + 1.5 * x - 1))
            truth = np.mean(expit(level + 0.5) - expit(level - 1))
        return {"firm": firm, "x": x, "y": y}, truth

    return draw, formula, {"family": family, "focus": "x", **options}


DESIGNS = {
    **{
        f"table of {2 * segments} rates, variance {dispersion} × Poisson’s": short_table(
            segments, dispersion
        )
        for segments in (4, 10)
        for dispersion in (1, 2, 4, 20)
    },
    "lasting effect, 120 periods, 0.7 carried": lasting(120, 0.7),
    "lasting effect, 50 periods, 0.5 carried": lasting(50, 0.5),
    "lasting effect, 120 periods, 0.9 carried": lasting(120, 0.9),
    "counts, absorbed firms": among_baselines("poisson", "y ~ x | firm"),
    "counts, absorbed firms as clusters": among_baselines(
        "poisson", "y ~ x | firm", cluster="firm"
    ),
    "chances, a dummy for each cluster": among_baselines(
        "logistic", "cbind(y, 12 - y) ~ x + factor(firm)", cluster="firm"
    ),
}


def holds(seed, name):
    """NaN where the effect is withheld."""
    draw, formula, options = DESIGNS[name]
    columns, truth = draw(np.random.default_rng(seed))
    report = regreport.analyze(pd.DataFrame(columns), formula, resamples=0, **options)
    said = next(one for one in report.to_dict()["answer"] if one.get("variable") == "x")
    return np.nan if said.get("horizon") == "immediate" else said["lower"] < truth < said["upper"]


def coverage_rows():
    with Parallel(n_jobs=2) as parallel:
        for name in DESIGNS:
            runs = np.array(parallel(delayed(holds)(seed, name) for seed in range(RUNS)), float)
            yield name, f"{100 * np.nanmean(runs):.1f}", f"{100 * np.isnan(runs).mean():.0f}"


if __name__ == "__main__":
    print_table(["design", "coverage", "withheld"], coverage_rows())
