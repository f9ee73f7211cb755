"""Coverage of clusters in two ways, and absorbed factors against pyfixest if it is installed."""

import importlib.util

import numpy as np
import pandas as pd
from common import print_table, seconds, task_for
from joblib import Parallel, delayed
from large_data import ABSORBED, panel

import regreport
from regreport.inference.sandwiches import robust

RUNS = 2000
DESIGNS = ((50, 10, 1), (10, 10, 1), (30, 5, 1), (50, 10, 0))  # firms, years, the shocks' size


def holds(seed, firms, years, shocks):
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(firms * years), years)
    x, error = (
        shocks * (rng.normal(size=firms)[firm] + rng.normal(size=years)[year])
        + rng.normal(size=len(firm))
        for _ in range(2)
    )
    frame = pd.DataFrame({"firm": firm, "year": year, "x": x, "y": x + error})
    bounds = (robust(task_for(frame, "y ~ x", cluster=ways)) for ways in ("firm", ["firm", "year"]))
    return [one.lower[1, 0] < 1 < one.upper[1, 0] for one in bounds]


def against_pyfixest():
    import pyfixest

    frame = panel(500, 200).eval("year = year % 20")
    theirs = seconds(lambda: pyfixest.feols(ABSORBED, frame, vcov={"CRV3": "firm"}), 1)
    ours = seconds(lambda: regreport.analyze(frame, ABSORBED, cluster="firm"))
    print_table(
        ["pyfixest's CRV3 (s)", "`analyze` (s)", "faster by"],
        [(f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.0f}×")],
    )


def coverage_rows():
    for design in DESIGNS:
        runs = Parallel(n_jobs=-1)(delayed(holds)(seed, *design) for seed in range(RUNS))
        name = "{} × {}".format(*design) + ", no shocks" * (not design[2])
        yield name, *(f"{100 * share:.1f}" for share in np.mean(runs, axis=0))


if __name__ == "__main__":
    print_table(["firms × years", "by firm alone", "two ways"], coverage_rows())
    if importlib.util.find_spec("pyfixest"):
        against_pyfixest()
