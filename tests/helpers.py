"""Short ways to run the product and read its results."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regreport
from regreport.cli import main

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "sample_data"
SIMULATED = HERE / "reference" / "simulated.csv"
FROM_R = json.loads((HERE / "reference" / "from_r.json").read_text(encoding="utf-8"))


def fit(data, formula, **options):
    return regreport.analyze(data, formula, **{"resamples": 0} | options).to_dict()


def estimates(result):
    return np.array([coefficient["estimate"] for coefficient in result["coefficients"]])


def names(result):
    return [coefficient["name"] for coefficient in result["coefficients"]]


def of_method(result, method, field):
    values = [one["intervals"][method].get(field) for one in result["coefficients"]]
    return np.array(values, float)


def said(result):
    return " ".join(finding["text"] for finding in result["findings"])


def keys(result):
    return [finding["key"] for finding in result["findings"]]


def page_one(data, formula, **options):
    return " ".join(str(regreport.analyze(data, formula, **options)).split())


def refusal(data, formula, **options):
    with pytest.raises(regreport.InputError) as caught:
        fit(data, formula, **options)
    return str(caught.value)


def exit_status(*arguments):
    with pytest.raises(SystemExit) as caught:
        main(list(map(str, arguments)))
    return caught.value.code


def line_data(rows=60, seed=0, slope=1.0):
    rng = np.random.default_rng(seed)
    x, z = rng.uniform(1, 9, rows), rng.standard_normal(rows)
    return pd.DataFrame({"y": 2 + slope * x + z + rng.standard_normal(rows), "x": x, "z": z})


def with_constant(frame, *columns):
    return np.column_stack([np.ones(len(frame)), frame[list(columns)]])


def least_squares(x, y):
    return np.linalg.lstsq(x, y)[0]
