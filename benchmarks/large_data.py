"""Time, peak memory and file size of the default run to HTML on large data. Needs Linux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import linear_data, numpy_loop_seconds, print_table


def measure(frame, folder, *options):
    data, output = folder / "data.csv", folder / "report.html"
    frame.round(6).to_csv(data, index=False)
    command = [sys.executable, "-m", "regreport", "fit", data, "y ~ .", "-o", output, *options]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    elapsed = time.perf_counter() - start
    assert status == 0
    return f"{elapsed:.1f}", f"{usage.ru_maxrss / 2**20:.2f}", f"{output.stat().st_size / 1e6:.1f}"


def with_groups(rows, predictors, groups):
    codes = np.random.default_rng(1).integers(groups, size=rows)
    frame = linear_data(rows, predictors)
    return frame.assign(y=frame.y + np.sin(codes), group=[f"g{code}" for code in codes])


def rows_of_table(folder):
    for rows in (100_000, 1_000_000):
        frame = linear_data(rows, 10)
        yield f"{rows:,} × 10", *measure(frame, folder), f"{numpy_loop_seconds(frame):.0f}"
    for rows, levels in ((50_000, 100), (50_000, 200), (100_000, 200)):
        name = f"{rows:,} × 3 and a {levels}-level factor"
        yield name, *measure(with_groups(rows, 3, levels), folder), ""
    for rows, clusters in ((100_000, 5000), (200_000, 10_000)):
        frame, name = with_groups(rows, 10, clusters), f"{rows:,} × 10 in {clusters:,} clusters"
        yield name, *measure(frame, folder, "--cluster", "group"), ""
    frame = linear_data(100_000, 10)
    series = frame.assign(t=frame.index)
    yield "100,000 × 10 as a series", *measure(series, folder, "--time", "t"), ""
    outcomes = frame.assign(y=frame.y > 0)
    yield "100,000 × 10, logistic", *measure(outcomes, folder, "--family", "logistic"), ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        header = ["data", "seconds", "peak GiB", "HTML MB", "NumPy loop, bootstrap alone (s)"]
        print_table(header, rows_of_table(Path(name)))
