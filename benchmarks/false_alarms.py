"""How often a report claims undeclared structure, where there is none and where there is."""

import numpy as np
import pandas as pd
import truths
from common import print_table
from joblib import Parallel, delayed

import regreport

REPORTS = 300


def independent(rng, rows, truth=truths.FAN):
    """With ten unused groupings, a date and a row number, none of which means anything."""
    frame = truth.frame(rng, rows).assign(z=rng.standard_normal(rows))
    unused = {f"g{k}": rng.integers(k, size=rows) for k in (3, 4, 5, 6, 8, 10, 12, 15, 20, 25)}
    days = pd.to_datetime(rng.permutation(rows), unit="D")
    return frame.assign(y=frame.y + 0.3 * frame.z, day=days, **unused)


def sorted_by(column):
    return lambda rng, rows: independent(rng, rows).sort_values(column).assign(unit=range(rows))


def with_derived_columns(rng, rows):
    frame = independent(rng, rows)
    bands, shares = pd.qcut(frame.y, 5, labels=False), pd.qcut(frame.y / frame.x, 4, labels=False)
    return frame.assign(
        band=bands, rounded=(4 * frame.y).round(), rank=frame.y.rank(), share=shares
    )


def sorted_by_band(rng, rows):
    return with_derived_columns(rng, rows).sort_values("band", kind="stable")


def sorted_within_groups(rng, rows):
    return independent(rng, rows).sort_values(["g3", "y"])


def with_noisy_grade(rng, rows):
    frame = independent(rng, rows)
    return frame.assign(grade=pd.qcut(frame.y + 0.3 * rng.standard_normal(rows), 5, labels=False))


KINDS = {
    "independent": independent,
    "independent, skewed": lambda rng, rows: independent(rng, rows, truths.SKEWED),
    "sorted by the response": sorted_by("y"),
    "sorted by a predictor": sorted_by("x"),
    "sorted by group, then response": sorted_within_groups,
    "columns derived from the response": with_derived_columns,
    "sorted by a band of the response": sorted_by_band,
    "a noisy grade of the response": with_noisy_grade,
    "truly clustered, in fives": lambda rng, rows: independent(rng, rows, truths.FIVES),
    "truly serial, AR(0.8)": lambda rng, rows: independent(rng, rows, truths.SERIAL),
}


def alarm_rate(kind, rows):
    rng = np.random.default_rng(rows)
    reports = (
        regreport.analyze(KINDS[kind](rng, rows), "y ~ x + z", resamples=0) for _ in range(REPORTS)
    )
    return 100 * np.mean([r.to_dict()["trust"]["independence"] == "problem" for r in reports])


if __name__ == "__main__":
    sizes = (40, 200, 1000)
    with Parallel(n_jobs=-1) as parallel:
        rates = ((kind, parallel(delayed(alarm_rate)(kind, n) for n in sizes)) for kind in KINDS)
        rows = ([kind, *(f"{rate:.1f}" for rate in found)] for kind, found in rates)
        print_table(["data", *(f"n = {n:,}" for n in sizes)], rows)
