"""Designs with a known truth. Each gives x, a function that draws errors, and its structure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regreport.inference.coverage.scenarios import stationary_series


@dataclass(frozen=True)
class Truth:
    x: Any  # (rng, rows) -> values
    errors: Any  # (rng, x, runs) -> rows × runs
    clusters: Any = None  # rows -> codes
    is_series: bool = False

    def frame(self, rng, rows):
        x = self.x(rng, rows)
        groups = self.clusters(rows) if self.clusters else np.arange(rows)
        return pd.DataFrame({"x": x, "y": 2 + x + self.errors(rng, x, 1)[:, 0], "unit": groups})

    @property
    def options(self):
        return {"cluster": "unit"} if self.clusters else {"time": "unit"} if self.is_series else {}


def uniform(rng, rows):
    return rng.random(rows)


def lognormal(rng, rows):
    return rng.lognormal(size=rows)


def normal_with(sd):
    return lambda rng, x, runs: sd(x)[:, None] * rng.standard_normal((len(x), runs))


def lognormal_with(sd):
    return lambda rng, x, runs: sd(x)[:, None] * (rng.lognormal(size=(len(x), runs)) - np.e**0.5)


def clustered(codes, x=None):
    """Half of the error variance is shared within each cluster."""

    def errors(rng, x, runs):
        groups = codes(len(x))
        shared = rng.standard_normal((groups.max() + 1, runs))[groups]
        return (shared + rng.standard_normal((len(x), runs))) / 2**0.5

    return Truth(x or (lambda rng, rows: rng.random(rows)[codes(rows)]), errors, codes)


def serial(slope, x=None, sd=np.ones_like):
    return Truth(
        x or (lambda rng, rows: stationary_series(rng, (rows, 1), slope)[:, 0]),
        lambda rng, x, runs: sd(x)[:, None] * stationary_series(rng, (len(x), runs), slope),
        is_series=True,
    )


EVEN = Truth(uniform, normal_with(np.ones_like))
FAN = Truth(uniform, normal_with(lambda x: 0.05 + x**2))
BOW_TIE = Truth(uniform, normal_with(lambda x: 0.05 + np.abs(x - 0.5)))
FAR_OUT = Truth(lognormal, normal_with(lambda x: x))
SKEWED = Truth(uniform, lognormal_with(np.ones_like))
FIVES = clustered(lambda rows: np.arange(rows) // 5)
SERIAL = serial(0.8)
