"""A million simulated rows, read and typed, as a ratio to pandas.read_csv in the same run."""

import csv
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import linear_data, print_table, seconds

from regreport.core.options import Options
from regreport.design.columns.opening import open_data

ROWS = 1_000_000
REPEATS = 7
EUROPEAN = {"sep": ";", "decimal": ","}


def files():
    """Each file's name, its text, and what pandas must be told."""
    rng = np.random.default_rng(0)
    numbers = linear_data(ROWS, 10).round(6)
    mixed = numbers.iloc[:, 3:].assign(
        region=rng.choice(["north", "south", "east"], ROWS),
        plan=rng.choice(["basic", "premium"], ROWS),
        day=pd.to_datetime(rng.integers(18_000, 20_000, ROWS), unit="D"),
    )
    stamps = mixed.assign(day=mixed.day + pd.to_timedelta(rng.integers(1440, size=ROWS), "min"))
    money = mixed.assign(y=(1000 * mixed.y.abs()).map("${:,.2f}".format))
    gaps = mixed.assign(y=mixed.y.mask(rng.random(ROWS) < 0.01))
    notes = mixed.assign(plan=mixed.plan.mask(rng.random(ROWS) < 0.01, "two\nlines"))
    totals = ",".join(map(str, mixed.iloc[:, :8].sum())) + ",Total,,\n"

    def text(frame, **style):
        return frame.to_csv(index=False, **style)

    yield "11 numbers", text(numbers), {}
    yield "11 numbers with decimal commas", text(numbers, **EUROPEAN), EUROPEAN
    yield "3 numbers, 2 factors and a date", text(mixed.iloc[:, 5:]), {}
    yield "8 numbers, 2 factors and a date", (usual := text(mixed)), {}
    yield "… all in quotation marks", text(mixed, quoting=csv.QUOTE_ALL), {}
    yield "… separated by spaces", text(mixed, sep=" "), {"sep": " "}
    yield "… with `#N/A`", text(gaps, na_rep="#N/A"), {}
    yield "… with cells of two lines", text(notes), {}
    yield "… with a footnote", usual + "Source: simulated\n", {}
    yield "… with a totals row", usual + totals, {}
    yield "… with `$1,234.50`", text(money), {}
    yield "… with `01/31/2024 13:45`", text(stamps, date_format="%m/%d/%Y %H:%M"), {}


def read_columns(path, names):
    data = open_data(path, Options(), names)
    return [data.column(name) for name in names]


def rows(path):
    for name, text, style in files():
        path.write_text(text, encoding="utf-8")
        names = list(pd.read_csv(path, nrows=1, **style))
        theirs = seconds(partial(pd.read_csv, path, **style), REPEATS)
        ours = seconds(partial(read_columns, path, names), REPEATS)
        row = [name, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.1f}", ""]
        if "day" in names:
            with_dates = seconds(partial(pd.read_csv, path, parse_dates=["day"], **style))
            row[-1] = f"{ours / with_dates:.1f}"
        yield row


if __name__ == "__main__":
    warnings.simplefilter("ignore", pd.errors.DtypeWarning)
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["columns", "pandas (s)", "ours (s)", "ratio", "ratio with `parse_dates`"],
            rows(Path(folder) / "million.csv"),
        )
