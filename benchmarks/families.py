"""Coverage of the count, robust and weighted fits, and what they cost."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from common import linear_data, print_table, seconds, task_for
from joblib import Parallel, delayed
from scipy.special import expit
from speed import command_seconds

from regreport.core.threads import serial_algebra
from regreport.inference.pairs_bootstrap import pairs_draws
from regreport.inference.sandwiches import classical, robust

RUNS, SLOPE = 2000, 0.5


def counts(shape, zeros=0):
    def draw(rng, rows):
        x = rng.normal(size=rows)
        mixed = rng.gamma(shape, 1 / shape, rows) * (rng.random(rows) >= zeros)
        return {"x": x, "y": rng.poisson(np.exp(1 + SLOPE * x) * mixed)}

    return draw, "y ~ x", {"family": "poisson"}


def errors(noise, clump=0.0):
    def draw(rng, rows):
        x, is_far = rng.normal(size=rows), np.arange(rows) < clump * rows
        return {"x": x + 6 * is_far, "y": SLOPE * x + noise(rng, x) - 5 * is_far}

    return draw, "y ~ x", {"family": "robust"}


def survey(rng, rows):
    """Rows with a high response are drawn up to 20 times as often."""
    x, noise = rng.normal(size=(2, 8 * rows))
    chance = 0.05 + 0.95 * expit(noise + x - 1)
    drawn = np.flatnonzero(rng.random(8 * rows) < chance)[:rows]
    return {"x": x[drawn], "y": (SLOPE * x + noise)[drawn], "w": 1 / chance[drawn]}


def uneven(rng, rows):
    x = rng.normal(size=rows)
    return {"x": x, "y": SLOPE * x + rng.normal(size=rows), "w": rng.lognormal(0, 1, rows)}


def shares(rng, rows):
    x, trials = rng.normal(size=rows), rng.integers(20, 200, rows)
    chance = expit(SLOPE * x - 1)
    return {
        "x": x,
        "n": trials,
        "y": rng.binomial(trials, rng.beta(20 * chance, 20 * (1 - chance))),
    }


SAMPLED = {"weights": "w", "weight_kind": "sampling"}
DESIGNS = {
    "Poisson: gamma-mixed, shape 1": counts(1),
    "Poisson: shape 2, and 40% more zeros": counts(2, 0.4),
    "robust: normal errors": errors(lambda rng, x: rng.normal(size=len(x))),
    "robust: Cauchy errors": errors(lambda rng, x: rng.standard_cauchy(len(x))),
    "robust: t with 2 df, spread growing": errors(
        lambda rng, x: rng.standard_t(2, len(x)) * np.exp(x / 3)
    ),
    "robust: 8% in a far clump": errors(lambda rng, x: rng.normal(size=len(x)), 0.08),
    "sampling weights, lognormal": (uneven, "y ~ x", SAMPLED),
    "sampling weights that follow y": (survey, "y ~ x", SAMPLED),
    "grouped outcomes, overdispersed": (shares, "cbind(y, n - y) ~ x", {"family": "logistic"}),
}


def holds(seed, name, rows):
    draw, formula, options = DESIGNS[name]
    task = task_for(pd.DataFrame(draw(np.random.default_rng(seed), rows)), formula, **options)
    return [b.lower[1, 0] < SLOPE < b.upper[1, 0] for b in (classical(task), robust(task))]


def coverage_rows():
    with Parallel(n_jobs=2) as parallel:
        for name in DESIGNS:
            cells = [
                100 * np.mean(parallel(delayed(holds)(seed, name, rows) for seed in range(RUNS)), 0)
                for rows in (40, 100, 300)
            ]
            yield name, *(f"{own:.1f} ({usual:.0f})" for usual, own in cells)


def with_responses(rows, predictors):
    frame, rng = linear_data(rows, predictors), np.random.default_rng(0)
    return frame.assign(
        poisson=rng.poisson(np.exp(frame.y / 4)),
        logistic=frame.y > 0,
        robust=frame.y,
        linear=frame.y,
    ).drop(columns="y")


def report_seconds(folder, rows, predictors, family):
    with_responses(rows, predictors).to_csv(folder / "d.csv", index=False)
    formula = f"{family} ~ " + " + ".join(f"x{at}" for at in range(predictors))
    arguments = (folder / "d.csv", formula, "--family", family, "-o", folder / "r.html")
    return command_seconds("-m", "regreport", "fit", *arguments, repeats=3 if rows < 1000 else 1)


def faster_than_a_loop(family):
    frame = with_responses(200, 3)
    x, y = sm.add_constant(frame[["x0", "x1", "x2"]].to_numpy()), frame[family].to_numpy(float)
    models = {
        "poisson": lambda rows: sm.GLM(y[rows], x[rows], sm.families.Poisson()),
        "logistic": lambda rows: sm.GLM(y[rows], x[rows], sm.families.Binomial()),
        "robust": lambda rows: sm.RLM(y[rows], x[rows], sm.robust.norms.TukeyBiweight()),
    }
    drawn = np.random.default_rng(0).integers(200, size=(100, 200))
    loop = 20 * seconds(lambda: [models[family](rows).fit() for rows in drawn])
    with serial_algebra():
        own = seconds(
            lambda: pairs_draws(task_for(frame, f"{family} ~ x0 + x1 + x2", 2000, family=family))
        )
    return loop / own


def cost_rows(folder):
    linear = report_seconds(folder, 200, 3, "linear")
    for family in ("logistic", "poisson", "robust"):
        small, large = (report_seconds(folder, *size, family) for size in ((200, 3), (100_000, 10)))
        yield family, f"{small / linear:.2f}", f"{large:.1f}", f"{faster_than_a_loop(family):.0f}×"


if __name__ == "__main__":
    print_table(["design", "40 rows", "100", "300"], coverage_rows())
    with tempfile.TemporaryDirectory() as name:
        header = [
            "family",
            "200 rows, against linear",
            "100,000 × 10 (s)",
            "refits, against a loop",
        ]
        print_table(header, cost_rows(Path(name)))
