"""How often imputed intervals hold the truth, and how long imputing takes beside R's mice."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from joblib import Parallel, delayed

import regreport
from regreport.imputation.chains import complete

RUNS = 100
METHODS = ("classical", "jackknife", "pairs_percentile")
SAMPLE = Path(__file__).parents[1] / "sample_data" / "advertising.csv"
MICE = (
    "d <- read.csv('{}', na.strings = '', stringsAsFactors = TRUE); "
    "cat(system.time(mice::mice(d, m = 2, printFlag = FALSE))[3] / 2)"
)


def hidden(rng, values, odds):
    return pd.Series(values).mask(rng.logistic(size=len(values)) < odds)


def study(rng, mean, rows=500):
    """The higher the response, the likelier x is to be missing."""
    x, z, g = rng.normal(size=rows), rng.normal(size=rows), np.arange(rows) % 2
    y = mean(x, z, g) + rng.normal(size=rows)
    return pd.DataFrame({"x": hidden(rng, x, (y - y.mean()) / y.std() - 1), "z": z, "g": g, "y": y})


def logged(rng):
    frame = study(rng, lambda x, z, g: x + z)
    return frame.assign(x=np.exp(frame.x), y=np.exp(frame.y))


def with_outcome(rng, draw, rows=700):
    x, z = rng.normal(size=(2, rows))
    y = draw(rng, 0.5 * x + 0.5 * z)
    return pd.DataFrame({"x": hidden(rng, x, 1.5 * (y > np.mean(y)) - 1.7), "z": z, "y": y})


def schools(rng):
    school = np.arange(600) // 15
    x = rng.normal(size=40)[school] + rng.normal(size=600)
    y = 0.5 * x + rng.normal(size=40)[school] + rng.normal(size=600)
    return pd.DataFrame({"school": school, "x": hidden(rng, x, y / 2 - 1), "y": y})


# The data, the formula, the options, and the last coefficient's true value.
WORLDS = {
    "a line": (lambda r: study(r, lambda x, z, g: x + z), "y ~ z + x", {}, 1),
    "logarithms": (logged, "log(y) ~ z + log(x)", {}, 1),
    "a square": (lambda r: study(r, lambda x, z, g: x**2 / 2 + z), "y ~ z + x + I(x^2)", {}, 0.5),
    "a product": (lambda r: study(r, lambda x, z, g: g * x), "y ~ g * x", {}, 1),
    "logistic": (
        lambda r: with_outcome(r, lambda r, mean: 1 * (mean > r.logistic(size=len(mean)))),
        "y ~ z + x", {"family": "logistic"}, 0.5,
    ),
    "Poisson": (
        lambda r: with_outcome(r, lambda r, mean: r.poisson(np.exp(mean))),
        "y ~ z + x", {"family": "poisson"}, 0.5,
    ),
    "40 clusters": (schools, "y ~ x", {"cluster": "school"}, 0.5),
    "40 absorbed groups": (schools, "y ~ x | school", {"cluster": "school"}, 0.5),
}  # fmt: skip


def covers(name, seed):
    draw, formula, options, truth = WORLDS[name]
    frame = draw(np.random.default_rng(seed))
    result = regreport.analyze(frame, formula, impute=True, resamples=500, **options).to_dict()
    pooled, plain = result["coefficients"][-1], result["imputation"]["complete_rows"][-1]
    found = [plain["intervals"]["jackknife"], *(pooled["intervals"][one] for one in METHODS)]
    return [one["lower"] <= truth <= one["upper"] for one in found]


def survey(rows):
    """Twelve columns, four of them categories, each with 7% missing."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 11)) + rng.normal(size=(rows, 1)) / 2
    frame = pd.DataFrame(values).add_prefix("x")
    frame["y"] = values.sum(axis=1) / 3 + rng.normal(size=rows)
    for name in ("x0", "x1", "x2", "x3"):
        frame[name] = pd.qcut(frame[name], 4, labels=list("abcd"))
    return frame.mask(rng.random(frame.shape) < 0.07)


def seconds_of(*arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "regreport", "fit", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def times(folder, sizes):
    report = folder / "report.html"
    small = min(seconds_of(SAMPLE, "sales ~ facebook", "-o", report) for _ in range(2))
    for rows in sizes:
        (frame := survey(rows)).to_csv(path := folder / "survey.csv", index=False)
        whole = seconds_of(path, "y ~ .", "--impute", "-o", report)
        design = regreport.analyze(
            frame, "y ~ .", impute=True, resamples=0
        )._run.analysis.fit.design
        start = time.perf_counter()
        count = len(complete([design], {}, 1).donors)
        ours, theirs = (time.perf_counter() - start) / count, np.nan
        if shutil.which("Rscript"):
            theirs = float(subprocess.check_output(["Rscript", "-e", MICE.format(path)]))
        figures = (whole, whole / small, ours * count, theirs / ours)
        yield [f"{rows:,}", count, *(f"{x:.1f}" for x in figures)]


if __name__ == "__main__":
    if "coverage" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            header = ["rows", "sets", "whole run (s)", "× the 200-row report", "imputing (s)"]
            print_table([*header, "faster than mice by"], times(Path(folder), (1000, 20_000)))
    if "times" not in sys.argv:
        with Parallel(n_jobs=-1) as parallel:
            found = ((n, parallel(delayed(covers)(n, s) for s in range(RUNS))) for n in WORLDS)
            rows = ([name, *(f"{100 * x:.0f}" for x in np.mean(runs, 0))] for name, runs in found)
            print_table(["model", "dropping rows", *METHODS], rows)
