"""How often the intervals hold the truth, and how often the tests reject a true null."""

import numpy as np
import pandas as pd
import truths
from common import print_table
from joblib import Parallel, delayed
from scipy import stats
from scipy.special import expit
from truths import Truth

import regreport
from regreport.core.options import PAIRS, Options
from regreport.inference.coverage.scenarios import Samples
from regreport.inference.coverage.tally import tally
from regreport.inference.joint import JointTest
from regreport.inference.task import IntervalTask
from regreport.model.dependence.clusters import Clusters
from regreport.model.dependence.independent import Independent
from regreport.model.fitting import least_squares_geometry
from regreport.workflows.simulate import intervals_for

RUNS, LOGISTIC_RUNS = 10_000, 2000
UNEVEN = np.repeat(np.arange(12), [80, 5, 5, 10, *[10] * 8])


def steps(rng, rows):
    return np.arange(rows, dtype=float)


DESIGNS = {
    "n = 10, normal": (truths.EVEN, 10),
    "n = 30, fan": (truths.FAN, 30),
    "n = 30, skewed": (truths.SKEWED, 30),
    "27 against 3 rows, sd ratio 2": (
        Truth(lambda rng, n: 1.0 * (np.arange(n) < 3), truths.normal_with(lambda x: 1 + x)),
        30,
    ),
    "n = 50, lognormal x, sd = x": (truths.FAR_OUT, 50),
    "n = 200, the same, lognormal errors": (
        Truth(truths.lognormal, truths.lognormal_with(lambda x: x)),
        200,
    ),
    "12 uneven clusters, 4 treated": (
        truths.clustered(lambda n: UNEVEN, lambda rng, n: 1.0 * (UNEVEN < 4)),
        180,
    ),
    "6 clusters of 5": (truths.FIVES, 30),
    "n = 100, x and errors AR(0.8)": (truths.SERIAL, 100),
    "n = 50, the same": (truths.SERIAL, 50),
    "n = 50, AR(0.9)": (truths.serial(0.9), 50),
    "n = 100, AR(0.8), sd = abs(x)": (truths.serial(0.8, sd=np.abs), 100),
    "n = 100, a trend, errors AR(0.8)": (truths.serial(0.8, steps), 100),
    "n = 100, a step at 80, errors AR(0.5)": (
        truths.serial(0.5, lambda rng, n: 1.0 * (np.arange(n) >= 80)),
        100,
    ),
}


def interval_row(name, truth, rows):
    robust = "cr1" if truth.clusters else "newey_west" if truth.is_series else "hc3"
    methods = ["classical", robust, *PAIRS, "hac" if truth.is_series else "jackknife"]
    rng, batches = np.random.default_rng(0), []
    for _ in range(RUNS // 50):
        x = np.column_stack([truth.x(rng, rows) for _ in range(50)])
        errors = np.hstack([truth.errors(rng, column, 1) for column in x.T])
        clusters = truth.clusters and truth.clusters(rows)
        samples = Samples(x, errors, clusters=clusters, is_series=truth.is_series)
        batches.append(intervals_for(samples, Options(), methods, rng))
    found = list(tally(batches).values())
    width = found[-1].median_width[0] / found[0].median_width[0]
    return name, *(f"{100 * coverage.share[0]:.1f}" for coverage in found), f"{width:.2f}"


def joint_row(sizes, sds, copies):
    """Equal means in several groups; with copies, each row becomes a cluster."""
    groups = np.repeat(np.arange(len(sizes)), np.array(sizes) * copies)
    units = np.arange(len(groups)) // copies
    q = np.linalg.qr(np.column_stack([np.ones(len(groups)), np.eye(len(sizes))[groups, 1:]]))[0]
    dependence = Clusters.of(units) if copies > 1 else Independent(len(q))
    geometry = least_squares_geometry(q, np.eye(len(sizes))[1:], dependence)
    noise = np.random.default_rng(0).standard_normal((2, len(q), RUNS))
    runs = IntervalTask(geometry, None, None, 0.95).with_errors(
        (noise[0] + noise[1][units]) * np.array(sds)[groups, None]
    )
    classical = stats.f.sf(
        (runs.estimates**2).mean(axis=0) / runs.dispersion, len(sizes) - 1, geometry.df
    )
    robust = JointTest(geometry).p_values(runs.estimates, runs.residuals)
    name = f"{sizes} {'clusters' if copies > 1 else 'rows'}, sd {sds}"
    return name, *(f"{100 * np.mean(p < 0.05):.1f}" for p in (classical, robust))


def logistic_hits(rows, base, size, seed):
    """With clusters, a shared normal part of the latent noise leaves each row's chance as it is."""
    rng, firm = np.random.default_rng(seed), np.arange(rows) // size
    x = rng.standard_normal(rows)[firm]
    noise = (rng.standard_normal(rows)[firm] + rng.standard_normal(rows)) / 2**0.5
    frame = pd.DataFrame({"x": x, "y": stats.norm.cdf(noise) < expit(base + x), "firm": firm})
    options = {"family": "logistic", "resamples": 0, "methods": "classical"}
    try:
        table = regreport.analyze(
            frame, "y ~ x", cluster="firm" if size > 1 else None, **options
        ).intervals
    except regreport.InputError:  # separation
        return np.nan, np.nan
    return ((table.lower < 1) & (table.upper > 1)).to_numpy()[2:]


def logistic_row(rows, base, size):
    hits = np.array([logistic_hits(rows, base, size, seed) for seed in range(LOGISTIC_RUNS)], float)
    name = f"n = {rows}, intercept {base}" + f", clusters of {size}" * (size > 1)
    return name, *(f"{100 * share:.1f}" for share in np.nanmean(hits, axis=0))


def prediction_row(name, truth, rows, logged):
    """For fresh cases in the lowest and the highest third of x, and for their mean."""
    rng, cases, means = np.random.default_rng(0), [], []
    back = np.exp if logged else np.asarray
    for _ in range(400):
        frame, x = truth.frame(rng, rows), np.sort(truth.x(rng, 30))
        fresh = back(2 + x[:, None] + truth.errors(rng, x, 4000))
        formula, new = "log(y) ~ x" if logged else "y ~ x", pd.DataFrame({"x": x})
        report = regreport.analyze(frame.assign(y=back(frame.y)), formula, resamples=0, predict=new)
        found = pd.DataFrame(report.to_dict()["predictions"])
        cases.append(
            (
                (found.prediction_lower.to_numpy() < fresh.T)
                & (found.prediction_upper.to_numpy() > fresh.T)
            ).mean(axis=0)
        )
        means.append((found.lower < fresh.mean(axis=1)) & (fresh.mean(axis=1) < found.upper))
    thirds = np.array(cases).reshape(-1, 3, 10).mean(axis=(0, 2))
    shares = (thirds.mean(), thirds[0], thirds[2], np.mean(means))
    return f"n = {rows}, {name}" + ", log response" * logged, *(f"{100 * s:.1f}" for s in shares)


def table(header, row, settings):
    print_table(header, Parallel(n_jobs=-1)(delayed(row)(*one) for one in settings))


if __name__ == "__main__":
    header = ["classical", "HC3, CR1 or Newey-West", "pairs normal", "pivotal", "percentile"]
    designs = [(name, *design) for name, design in DESIGNS.items()]
    table(["design", *header, "recommended", "its width ÷ classical"], interval_row, designs)
    groups = [((5, 5, 5), (1, 1, 1)), ((16, 6, 6), (1, 2, 2)), ((20, 20, 4, 4, 4), (1, 1, 3, 3, 3))]
    table(["groups", "classical F", "robust"], joint_row, [(*g, c) for c in (1, 5) for g in groups])
    binary = [(40, 0, 1), (100, -2, 1), (400, 0, 1), (200, 0, 10), (500, -1, 10)]
    table(["logistic design", "classical", "recommended"], logistic_row, binary)
    kinds = [
        ("even", truths.EVEN, False),
        ("fan", truths.FAN, False),
        ("skewed", truths.SKEWED, False),
    ]
    kinds += [("even", truths.EVEN, True), ("fan", truths.FAN, True)]
    predictions = [
        (name, truth, rows, logged) for name, truth, logged in kinds for rows in (30, 200)
    ]
    table(
        ["design", "single cases", "at low x", "at high x", "the mean"], prediction_row, predictions
    )
