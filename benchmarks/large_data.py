"""Time and peak memory of default runs to HTML on large data. Arguments pick runs. Needs Linux."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import linear_data, print_table

SAMPLE = Path(__file__).parent.parent / "sample_data" / "advertising.csv"
# A child starts with its parent's peak, so a small process stands in between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def measure(folder, frame, subject="y ~ .", *options):
    """Seconds, and peak GiB."""
    frame.round(6).to_csv(data := folder / "data.csv", index=False)
    command = ["fit" if "~" in subject else "bootstrap", data, subject, "-o", folder / "r.html"]
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", PEAK, sys.executable, "-m", "regreport", *command, *options],
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start, int(run.stdout.split()[-1]) / 2**20


def with_groups(rows, predictors, groups):
    codes = np.random.default_rng(1).integers(groups, size=rows)
    frame = linear_data(rows, predictors)
    return frame.assign(y=frame.y + np.sin(codes), group=[f"g{code}" for code in codes])


def panel(firms, years, predictors=2):
    frame = linear_data(firms * years, predictors)
    firm, year = np.divmod(frame.index.to_numpy(), years)
    return frame.assign(y=frame.y + np.sin(firm) + np.cos(year), firm=firm, year=2000 + year)


def crossed(rows):
    a, b = np.random.default_rng(2).integers([20, 12], size=(rows, 2)).T
    return linear_data(rows, 1).assign(a=a, b=b)


def workers(count, firms):
    """Five rows each, a fifth of them at another firm."""
    rng, frame = np.random.default_rng(3), linear_data(5 * count, 1)
    worker = np.repeat(np.arange(count), 5)
    elsewhere = rng.integers(firms, size=len(frame))
    firm = np.where(
        rng.random(len(frame)) < 0.2, elsewhere, rng.integers(firms, size=count)[worker]
    )
    return frame.assign(y=frame.y + np.sin(worker) + np.cos(firm), worker=worker, firm=firm)


def as_counts(frame):
    return frame.assign(y=np.random.default_rng(4).poisson(np.exp(1 + frame.y / 3)))


def yes_or_no(frame):
    return frame.assign(y=frame.y > 0)


BY_FIRM, LOGISTIC = ("--cluster", "firm"), ("--family", "logistic")
ABSORBED = "y ~ x0 + x1 | firm + year"
MATCHED = "y ~ x0 | worker + firm"
RUNS = {
    "200,000 rows with frequency weights of 1 to 5": lambda: [
        linear_data(200_000, 1).assign(n=np.random.default_rng(5).integers(1, 6, 200_000)),
        "y ~ x0",
        "--weights=n",
        "--weight-kind=frequency",
    ],
    "2,000 workers, 200 firms": lambda: [workers(2000, 200), MATCHED, *BY_FIRM],
    "10,000 workers, 1,000 firms": lambda: [workers(10_000, 1000), MATCHED, *BY_FIRM],
    "10,000 workers, 1,000 firms, Poisson": lambda: [
        as_counts(workers(10_000, 1000)),
        MATCHED,
        *BY_FIRM,
        "--family=poisson",
    ],
    "3,000 × 100": lambda: [linear_data(3000, 100)],
    "3,000 × 500": lambda: [linear_data(3000, 500)],
    "4,000 × 1,500, `--resamples 0`": lambda: [linear_data(4000, 1500), "y ~ .", "--resamples=0"],
    "5,000 rows, a 20 × 12 interaction": lambda: [crossed(5000), "y ~ x0 + factor(a) * factor(b)"],
    "1,000 firms × 10 years, clustered, as terms": lambda: [
        panel(1000, 10),
        "y ~ x0 + x1 + factor(firm) + factor(year)",
        *BY_FIRM,
    ],
    "the same, absorbed": lambda: [panel(1000, 10), ABSORBED, *BY_FIRM],
    "50,000 firms × 20 years, absorbed and clustered": lambda: [
        panel(50_000, 20),
        ABSORBED,
        *BY_FIRM,
    ],
    "logistic, 20,000 rows, a 200-level factor": lambda: [
        yes_or_no(with_groups(20_000, 3, 200)),
        "y ~ .",
        *LOGISTIC,
    ],
    "`bootstrap` of a median, 1,000,000 rows": lambda: [linear_data(10**6, 1), "median(y)"],
    "500 rows with 5,000 unused columns": lambda: [linear_data(500, 5001), "y ~ x0"],
    "199,000 × 2": lambda: [linear_data(199_000, 1)],
    "100,000 × 10": lambda: [linear_data(100_000, 10)],
    "1,000,000 × 10": lambda: [linear_data(10**6, 10)],
    "100,000 × 300": lambda: [linear_data(100_000, 300)],
    "logistic, 49,000 × 2": lambda: [yes_or_no(linear_data(49_000, 1)), "y ~ .", *LOGISTIC],
    "logistic, 1,000,000 × 5": lambda: [yes_or_no(linear_data(10**6, 5)), "y ~ .", *LOGISTIC],
    "100,000 × 3 and a 200-level factor": lambda: [with_groups(100_000, 3, 200)],
    "200,000 × 10 in 10,000 clusters": lambda: [
        with_groups(200_000, 10, 10_000),
        "y ~ .",
        "--cluster",
        "group",
    ],
    "100,000 × 10 as a series": lambda: [
        linear_data(100_000, 10).reset_index(),
        "y ~ .",
        "--time",
        "index",
    ],
    "10,000 firms × 20 years, absorbed, clustered two ways": lambda: [
        panel(10_000, 20),
        ABSORBED,
        *BY_FIRM,
        "--cluster",
        "year",
    ],
    "the same, Poisson, clustered by firm": lambda: [
        panel(10_000, 20).eval("y = exp(y / 2)"),
        ABSORBED,
        *BY_FIRM,
        "--family",
        "poisson",
    ],
}


def rows_of_table(folder, names):
    usual = min(measure(folder, pd.read_csv(SAMPLE), "sales ~ facebook")[0] for _ in range(3))
    yield "200 rows", f"{usual:.1f}", "1", ""
    for name in names:
        elapsed, peak = measure(folder, *RUNS[name]())
        yield name, f"{elapsed:.1f}", f"{elapsed / usual:.1f}", f"{peak:.2f}"


if __name__ == "__main__":
    wanted = [name for name in RUNS if any(part in name for part in sys.argv[1:] or [""])]
    with tempfile.TemporaryDirectory() as name:
        header = ["data", "seconds", "times the 200-row report", "peak GiB"]
        print_table(header, rows_of_table(Path(name), wanted))
