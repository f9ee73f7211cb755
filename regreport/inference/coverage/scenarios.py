"""Made-up truths. Unless stated, y = 2 + x + error with x uniform on (0, 1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array
from ...model.dependence.base import Dependence
from ...model.dependence.clusters import Clusters
from ...model.dependence.independent import Independent
from ...model.dependence.series import Series, autoregression

PERSISTENCE = 0.8
CLUSTER_SIZE = 5


@dataclass(frozen=True)
class Samples:
    """Rows × runs. `errors` is y less the line against which the intervals are judged."""

    x: Array
    errors: Array
    line: tuple[float, float] = (2.0, 1.0)
    clusters: Array | None = None
    is_series: bool = False

    @cached_property
    def dependence(self) -> Dependence:
        if self.clusters is not None:
            return Clusters.of(self.clusters)
        return (Series if self.is_series else Independent)(len(self.x))


Shape = tuple[int, int]
Scenario = Callable[[Generator, Shape, float], Samples]


def _with_errors(draw: Callable[[Generator, Array], Array]) -> Scenario:
    def scenario(rng: Generator, shape: Shape, correlation: float) -> Samples:
        x = rng.random(shape)
        return Samples(x, draw(rng, x))

    return scenario


def stationary_series(rng: Generator, shape: Shape, slope: float = PERSISTENCE) -> Array:
    innovations = rng.standard_normal(shape)
    innovations[1:] *= np.sqrt(1 - slope**2)
    return autoregression(innovations, np.array([slope]))


def _autocorrelated(rng: Generator, shape: Shape, correlation: float) -> Samples:
    return Samples(stationary_series(rng, shape), stationary_series(rng, shape), is_series=True)


def _clustered(rng: Generator, shape: Shape, correlation: float) -> Samples:
    """Each cluster has one x, and shares half of the error variance."""
    clusters = np.arange(shape[0]) * max(shape[0] // CLUSTER_SIZE, 3) // shape[0]
    by_cluster = (clusters[-1] + 1, shape[1])
    errors = rng.standard_normal(by_cluster)[clusters] + rng.standard_normal(shape)
    return Samples(rng.random(by_cluster)[clusters], errors / np.sqrt(2), clusters=clusters)


def _nonlinear(rng: Generator, shape: Shape, correlation: float) -> Samples:
    """The best straight line through 3 + x² is flat at 4."""
    x = rng.standard_normal(shape)
    return Samples(x, x**2 - 1 + rng.standard_normal(shape), (4.0, 0.0))


def _omitted(rng: Generator, shape: Shape, correlation: float) -> Samples:
    """The omitted predictor has x's variance and a coefficient of 1, so the bias equals ρ."""
    x = rng.random(shape)
    omitted = correlation * (x - 0.5) + np.sqrt((1 - correlation**2) / 12) * rng.normal(size=shape)
    return Samples(x, omitted + rng.standard_normal(shape))


SCENARIOS: dict[str, Scenario] = {
    "normal": _with_errors(lambda rng, x: rng.standard_normal(x.shape)),
    "skewed": _with_errors(lambda rng, x: (rng.gamma(2, size=x.shape) - 2) / np.sqrt(2)),
    "heavy-tailed": _with_errors(lambda rng, x: rng.standard_cauchy(x.shape)),
    "heteroscedastic": _with_errors(lambda rng, x: (0.05 + x**2) * rng.standard_normal(x.shape)),
    "autocorrelated": _autocorrelated,
    "clustered": _clustered,
    "nonlinear": _nonlinear,
    "omitted-variable": _omitted,
}
