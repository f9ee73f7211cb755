"""Speed as ratios to plain alternatives, each measured in the same run."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from common import linear_data, numpy_loop_seconds, print_table, seconds

import regreport
from regreport.core.threads import serial_algebra
from regreport.resampling.groups import SplitBasis
from regreport.resampling.kernel import refit_resamples
from regreport.resampling.units import Units

HERE = Path(__file__).parent
ADVERTISING = HERE.parent / "sample_data" / "advertising.csv"


def kernel_rows():
    for rows, columns in ((200, 2), (10_000, 10), (100_000, 10), (20_000, 50)):
        frame = linear_data(rows, columns - 1)

        def kernel(frame=frame, rows=rows):
            with serial_algebra():
                q, r = np.linalg.qr(np.column_stack([np.ones(rows), frame.drop(columns="y")]))
                residuals = frame[["y"]].to_numpy() - q @ (q.T @ frame[["y"]].to_numpy())
                refit_resamples(
                    SplitBasis(q), residuals, np.linalg.inv(r), Units.of_rows(rows), 2000, 1
                )

        loop, own = numpy_loop_seconds(frame), seconds(kernel)
        yield f"{rows:,} × {columns}", f"{loop:.2f}", f"{own:.3f}", f"{loop / own:.0f}×"


def command_seconds(*arguments, repeats=5):
    command = [sys.executable, *map(str, arguments)]
    return seconds(partial(subprocess.run, command, check=True, capture_output=True), repeats)


def whole_run_rows(folder):
    for kind in ("html", "pdf"):
        output = folder / f"report.{kind}"
        plain = command_seconds(
            HERE / "plain_script.py", ADVERTISING, folder, *[output] * (kind == "pdf")
        )
        yield "plain script" + " with a PDF" * (kind == "pdf"), f"{plain:.2f}", "1"
        for formula in ("sales ~ facebook", "sales ~ youtube + facebook + newspaper"):
            own = command_seconds("-m", "regreport", "fit", ADVERTISING, formula, "-o", output)
            yield f"`{formula}` to {kind.upper()}", f"{own:.2f}", f"{own / plain:.2f}"
    yield "`--help`", f"{command_seconds('-m', 'regreport', '--help'):.2f}", ""


def other_rows(folder):
    rng = np.random.default_rng(0)
    x, y = sm.add_constant(rng.random(50)), rng.random(50)
    resamples = rng.integers(50, size=(2000, 50))
    loop = 1000 * seconds(lambda: [sm.OLS(y[rows], x[rows]).fit().params for rows in resamples])
    own = seconds(lambda: regreport.simulate("normal", rows=50, runs=1000, jobs=1))
    yield "1,000 samples × 2,000 resamples of 50 rows", "statsmodels loop", loop, own

    path = folder / "wide.csv"
    linear_data(263, 19).to_csv(path, index=False)
    fit, select = (
        command_seconds("-m", "regreport", command, path, "y ~ .", "-o", folder / "report.html")
        for command in ("fit", "select")
    )
    yield "`select` on 263 rows and 19 terms, to HTML", "`fit` on the same", fit, select


if __name__ == "__main__":
    print_table(["rows × coefficients", "NumPy loop (s)", "kernel (s)", "faster by"], kernel_rows())
    with tempfile.TemporaryDirectory() as name:
        print_table(["run", "seconds", "ratio"], whole_run_rows(Path(name)))
        print_table(
            ["job", "against", "theirs (s)", "ours (s)", "ratio"],
            (
                (job, peer, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2g}")
                for job, peer, theirs, ours in other_rows(Path(name))
            ),
        )
