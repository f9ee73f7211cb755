"""What the benchmarks share: timing, tables and simulated data."""

import time

import numpy as np
import pandas as pd

from regreport.core.options import make_options
from regreport.design.building import build_designs
from regreport.design.columns.opening import open_data
from regreport.formula.syntax import parse
from regreport.inference.task import task_of
from regreport.model.fitting import fit_model, spec_for


def seconds(function, repeats=3):
    """The best of a few runs, which leaves out the machine's other work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def linear_data(rows, predictors, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, predictors))
    y = x @ np.linspace(0, 1, predictors) + rng.standard_normal(rows) * np.exp(0.3 * x[:, 0])
    return pd.DataFrame(x, columns=[f"x{index}" for index in range(predictors)]).assign(y=y)


def task_for(frame, formula, resamples=0, **options):
    """What an interval function takes, without the rest of a report."""
    settings = make_options("fit", options)
    spec = spec_for(parse(formula), settings)
    fit = fit_model(build_designs([spec], open_data(frame, settings, ()))[0], is_refit=True)
    return task_of(fit, fit.basis.back, fit.estimates, 0.95, resamples, 1)


def numpy_loop_seconds(frame, resamples=2000):
    """The pairs bootstrap by normal equations, timed on fewer draws where it is slow."""
    x = np.column_stack([np.ones(len(frame)), frame.drop(columns="y")])
    x, y, rng = np.ascontiguousarray(x), frame.y.to_numpy(), np.random.default_rng(0)
    timed = int(np.clip(1e8 / x.size, 20, resamples))

    def loop():
        for _ in range(timed):
            rows = rng.integers(len(y), size=len(y))
            drawn = x[rows]
            np.linalg.solve(drawn.T @ drawn, drawn.T @ y[rows])

    return seconds(loop) * resamples / timed
