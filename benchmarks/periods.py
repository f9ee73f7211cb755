"""How often event studies and forecasts hold the truth, and how long a study takes."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from imputation import SAMPLE, seconds_of
from joblib import Parallel, delayed
from scipy.signal import lfilter

import regreport

RUNS, YEARS, NEVER = 200, 10, 99
PANEL = "y ~ on | firm + year"


def rollout(rng, starts, years=YEARS, noisier=1, counts=False):
    """The effect grows with time since the start, and a firm's errors carry over."""
    since = np.arange(years) - np.array(starts)[:, None]
    gain = (since >= 0) * (1 + since / 3)
    mean = rng.normal(size=(len(since), 1)) + rng.normal(size=years)
    errors = lfilter([1], [1, -0.4], rng.normal(size=since.shape)) * np.where(
        since[:, -1:] >= 0, noisier, 1
    )
    y = rng.poisson(np.exp(2 + mean / 3) + gain) if counts else mean + gain + errors
    firm, year = np.indices(since.shape).reshape(2, -1)
    frame = pd.DataFrame(
        {"firm": firm, "year": 2010 + year, "on": 1 * (since >= 0).ravel(), "y": y.ravel()}
    )
    return frame, gain[since >= 0].mean()


POLICIES = {
    "40 firms, three waves": {"starts": (2, 5, 8, NEVER) * 10},
    "the same, Poisson": {"starts": (2, 5, 8, NEVER) * 10, "counts": True},
    "4 of 30 treated, and noisier": {"starts": (4, 4, 6, 6, *[NEVER] * 26), "noisier": 2},
    "12 firms": {"starts": (3, 6, NEVER) * 4},
}
# The periods, the errors' carry, and that of the response.
SERIES = {"80, none": (80, 0, 0), "80, 0.8": (80, 0.8, 0), "40, 0.8": (40, 0.8, 0)}
SERIES |= {"120, a random walk": (120, 1, 0), "80, a lagged response": (80, 0, 0.6)}


def policy_run(name, seed):
    frame, truth = rollout(np.random.default_rng(seed), **POLICIES[name])
    family = "poisson" if "Poisson" in name else "linear"
    result = regreport.analyze(frame, PANEL, event_study="on", family=family, resamples=0).to_dict()
    first = result["answer"][0]
    return first["lower"] <= truth <= first["upper"], result["trust"]["earlier"] in (
        "caution",
        "problem",
    )


def forecast_run(name, seed):
    (count, carry, feedback), rng = SERIES[name], np.random.default_rng(seed)
    t, x = np.arange(count + 12), rng.normal(size=count + 12)
    errors = lfilter([1], [1, -carry], rng.normal(size=count + 62))[50:]
    frame = pd.DataFrame({"t": t, "x": x, "y": lfilter([1], [1, -feedback], t / 2 + x + errors)})
    formula = "y ~ t + x + lag(y)" if feedback else "y ~ t + x"
    future = frame[count:].reset_index(drop=True)
    found = regreport.analyze(
        frame[:count], formula, time="t", predict=future[["t", "x"]], resamples=0
    ).predictions
    covers = future.y.between(found.prediction_lower, found.prediction_upper).to_numpy()
    return *covers[[0, 5, 11]], (found.prediction_upper - found.prediction_lower)[0] / 3.92


def times(folder):
    report = folder / "report.html"
    small = min(seconds_of(SAMPLE, "sales ~ facebook", "-o", report) for _ in range(2))
    for firms in (1000, 50_000):
        frame = rollout(np.random.default_rng(0), (4, 8, 12, NEVER) * (firms // 4), 15)[0]
        frame.to_csv(path := folder / "panel.csv", index=False)
        whole = seconds_of(path, PANEL, "--cluster", "firm", "--event-study", "on", "-o", report)
        yield [f"{firms:,}", f"{whole:.1f}", f"{whole / small:.1f}"]


if __name__ == "__main__":
    if "coverage" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            print_table(["firms, 15 years", "seconds", "× the 200-row report"], times(Path(folder)))
    if "times" not in sys.argv:
        with Parallel(n_jobs=-1) as parallel:

            def means(run, name):
                return np.mean(parallel(delayed(run)(name, seed) for seed in range(RUNS)), axis=0)

            rows = (
                [name, *(f"{100 * x:.0f}" for x in means(policy_run, name))] for name in POLICIES
            )
            print_table(["event study", "coverage", "false alarms about earlier periods"], rows)
            found = {name: means(forecast_run, name) for name in SERIES}
            rows = (
                [n, *(f"{100 * x:.0f}" for x in xs[:3]), f"{xs[3]:.2f}"] for n, xs in found.items()
            )
            print_table(
                ["periods, carry", "1 ahead", "6", "12", "width over the ideal, 1 ahead"], rows
            )
