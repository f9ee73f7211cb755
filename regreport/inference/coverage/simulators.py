"""Simulated errors that resemble a fit's residuals."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from ...core.arrays import Array, ratio
from ...model.fit import Fit
from ...model.spread import Spread
from ..task import Geometry

Simulator = Callable[[np.random.Generator, int], Array]  # gives rows × runs
MOST_LAGS = 4
BURN_IN = 100
STRONGEST = 0.98


def autoregression(innovations: Array, lags: Array) -> Array:
    series = innovations.copy()
    for row in range(len(lags), len(series)):
        series[row] += lags[::-1] @ series[row - len(lags) : row]
    return series


def _resampled(pool: Array, rng: np.random.Generator, *shape: int) -> Array:
    return pool[rng.integers(len(pool), size=shape)]


def _standard(values: Array) -> Array:
    return (values - values.mean()) / (values.std() or 1)


def _lag_one(series: Array) -> Array:
    return ratio(np.sum(series[1:] * series[:-1], axis=0), np.sum(series**2, axis=0))


def shared_share(values: Array, clusters: Array) -> float:
    """The share of the variance that rows of one cluster have in common."""
    sizes = np.bincount(clusters)
    pairs = np.bincount(clusters, values) ** 2 - np.bincount(clusters, values**2)
    # Weighted so that one huge cluster does not decide alone.
    share = ratio(np.sum(pairs / sizes**1.5), np.sum((sizes - 1) / sizes**0.5) * np.mean(values**2))
    return float(np.clip(np.nan_to_num(share), 0, STRONGEST))


def rows_per_independent_row(fit: Fit, geometry: Geometry) -> float:
    """For the sizes of residuals, whose correlation is about the square of the residuals' own."""
    if geometry.clusters is not None:
        size = np.mean(np.bincount(geometry.clusters)[geometry.clusters])
        return float(1 + (size - 1) * shared_share(fit.residuals, geometry.clusters) ** 2)
    squared = min(float(_lag_one(fit.residuals)) ** 2, 0.9) if geometry.block_length else 0
    return (1 + squared) / (1 - squared)


def error_simulator(fit: Fit, geometry: Geometry, spread: Spread) -> Simulator:
    low, high = fit.design.y.min(), fit.design.y.max()
    if np.isin(fit.design.y, (low, high)).all():
        return _yes_or_no(fit, geometry, low, high - low)
    sizes, standardised = spread.on_fitted_rows()
    sizes = sizes * np.sqrt(np.mean(standardised[fit.informative] ** 2))
    if geometry.structure == "clusters":
        return _clustered(fit, geometry, sizes)
    if geometry.structure == "series":
        return _serial(fit, sizes)
    pool = _standard(standardised[fit.informative])
    return lambda rng, runs: sizes[:, None] * _resampled(pool, rng, len(sizes), runs)


def _yes_or_no(fit: Fit, geometry: Geometry, low: float, gap: float) -> Simulator:
    """The errors of a response with two values follow from each row's chance."""
    chance = np.clip((fit.fitted - low) / gap, 0, 1)[:, None]
    noise, sizes = latent_simulator(fit, geometry), gap * fit.root_weights[:, None]
    return lambda rng, runs: sizes * ((noise(rng, runs) < ndtri(chance)) - chance)


def _clustered(fit: Fit, geometry: Geometry, sizes: Array) -> Simulator:
    """A shared and an own part, blended with whole clusters' residuals under random signs.

    The signs keep any pattern within a cluster, but with few clusters they also keep its noise.
    """
    clusters, count = geometry.clusters, geometry.units.count
    assert clusters is not None
    adjusted = geometry.spectra.weights(fit.residuals[:, None], 0.5)[0]
    standardised = adjusted[:, 0] / sizes
    share = shared_share(standardised, clusters)
    means = np.bincount(clusters, standardised) / np.bincount(clusters)
    shared_pool, own_pool = _standard(means), _standard(standardised - share * means[clusters])
    trust = count / (count + 30)

    def simulate(rng: np.random.Generator, runs: int) -> Array:
        shared = _resampled(shared_pool, rng, count, runs)
        shared = np.sqrt(trust) * shared + np.sqrt(1 - trust) * rng.standard_normal(shared.shape)
        own = _resampled(own_pool, rng, len(sizes), runs)
        modelled = sizes[:, None] * (np.sqrt(share) * shared[clusters] + np.sqrt(1 - share) * own)
        flipped = adjusted * rng.standard_normal((count, runs))[clusters]
        return np.sqrt(1 - trust) * modelled + np.sqrt(trust) * flipped

    return simulate


def _serial(fit: Fit, sizes: Array) -> Simulator:
    series = _standard(fit.residuals / sizes)
    lags, innovations = _fitted_lags(series)

    def simulate(rng: np.random.Generator, runs: int, lags: Array) -> Array:
        errors = autoregression(_resampled(innovations, rng, len(sizes) + BURN_IN, runs), lags)
        return sizes[:, None] * errors[BURN_IN:] / errors[BURN_IN:].std()

    # Fitting a model uses up persistence: add as much as makes simulated residuals match.
    for _ in range(2 if len(series) < 2000 else 0):
        errors = simulate(np.random.default_rng(0), 100, lags)
        residuals = (errors - fit.q @ (fit.q.T @ errors)) / sizes[:, None]
        lags = lags.copy()
        lags[0] += _lag_one(series) - np.median(_lag_one(residuals - residuals.mean(axis=0)))
        largest_root = np.abs(np.roots([1, *-lags])).max(initial=0)
        lags *= min(1, STRONGEST / max(largest_root, 1e-9)) ** np.arange(1, len(lags) + 1)
    return lambda rng, runs: simulate(rng, runs, lags)


def _fitted_lags(series: Array) -> tuple[Array, Array]:
    """Yule-Walker estimates, with the order chosen by BIC."""
    rows = len(series)
    covariances = np.array([series[lag:] @ series[: rows - lag] for lag in range(MOST_LAGS + 1)])
    fits = []
    for order in range(1, MOST_LAGS + 1):
        steps = np.arange(order)
        lags = np.linalg.solve(covariances[abs(steps[:, None] - steps)], covariances[steps + 1])
        left = covariances[0] - lags @ covariances[steps + 1]
        fits.append((rows * np.log(left) + order * np.log(rows), lags))
    lags = min(fits, key=lambda pair: pair[0])[1]
    return lags, _standard(np.convolve(series, [1, *-lags], "valid"))


def latent_simulator(fit: Fit, geometry: Geometry) -> Simulator:
    """Standard normal noise behind yes/no outcomes, as dependent as their residuals suggest."""
    rows = len(fit.q)

    def latent(correlation: float) -> float:
        return float(np.sin(np.pi / 2 * np.clip(correlation, -0.9, 0.9)))

    def simulate(rng: np.random.Generator, runs: int) -> Array:
        if geometry.structure == "series":
            slope = latent(float(_lag_one(fit.residuals)))
            noise = rng.standard_normal((rows + BURN_IN, runs)) * np.sqrt(1 - slope**2)
            return autoregression(noise, np.array([slope]))[BURN_IN:]
        own = rng.standard_normal((rows, runs))
        if geometry.clusters is None:
            return own
        share = latent(shared_share(fit.residuals, geometry.clusters))
        shared = rng.standard_normal((geometry.units.count, runs))[geometry.clusters]
        return np.sqrt(share) * shared + np.sqrt(1 - share) * own

    return simulate
