"""How close the coverage that the audit estimates from one sample comes to the true coverage."""

from dataclasses import replace

import numpy as np
import truths
from common import print_table
from joblib import Parallel, delayed

import regreport
from regreport.core.options import Options
from regreport.inference.coverage.scenarios import Samples
from regreport.inference.methods import METHODS
from regreport.workflows.simulate import sample_task

SAMPLES, TRUE_RUNS = 100, 5000
TRUTHS = {
    "even": truths.EVEN,
    "fan": truths.FAN,
    "bow tie": truths.BOW_TIE,
    "skewed": truths.SKEWED,
    "far-out x": truths.FAR_OUT,
    "clustered": truths.FIVES,
    "serial": truths.SERIAL,
}


def one_sample(truth, rows, seed):
    """The true and the estimated coverage on this sample's own x, for both intervals."""
    rng = np.random.default_rng([rows, seed])
    frame = truth.frame(rng, rows)
    x, errors = frame[["x"]].to_numpy(), truth.errors(rng, frame.x.to_numpy(), TRUE_RUNS)
    clusters = frame.unit.to_numpy() if truth.clusters else None
    samples = Samples(x, errors, clusters=clusters, is_series=truth.is_series)
    task = sample_task(samples, 0, replace(Options(), resamples=0), 0).with_errors(errors)
    report = regreport.analyze(frame, "y ~ x", methods="classical", seed=seed, **truth.options)
    audited = report.to_dict()["coefficients"][1]["intervals"]
    result = []
    for method in ("classical", samples.dependence.recommended):
        bounds = METHODS[method].compute(task)
        result += [np.mean((bounds.lower < 0) & (bounds.upper > 0)), audited[method]["coverage"]]
    return result


def rows_of_table():
    for name, truth in TRUTHS.items():
        for rows in (30, 200, 1000):
            calls = (delayed(one_sample)(truth, rows, seed) for seed in range(SAMPLES))
            results = 100 * np.array(Parallel(n_jobs=-1)(calls))
            cells = []
            for true, estimated in (results[:, :2].T, results[:, 2:].T):
                cells += [true.mean(), estimated.mean(), np.abs(estimated - true).mean()]
            yield name, f"{rows:,}", *(f"{cell:.1f}" for cell in cells)


if __name__ == "__main__":
    columns = ("true", "estimated", "error")
    header = [
        f"{method}: {column}" for method in ("classical", "recommended") for column in columns
    ]
    print_table(["errors", "rows", *header], rows_of_table())
