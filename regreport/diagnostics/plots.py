"""The dots and lines of the diagnostic plots."""

from typing import Any

import numpy as np
from scipy.special import betaincinv, ndtri, pdtr

from ..core.arrays import Array, evenly_spread
from ..core.smoothing import smooth
from ..model.fit import Fit
from ..results.exhibits import Scatter
from .classification import bins_of
from .evidence import Evidence

MOST_QUANTILES = 600


def _standardised(evidence: Evidence) -> Array:
    fit = evidence.fit
    if fit.set_aside is not None:
        return fit.own_residuals / fit.scale
    return evidence.influence.standardised * np.sqrt(fit.counts / fit.design.rows.stands_for)


def _with_trend(fit: Fit, y: Array) -> Scatter:
    aside: Any = [] if fit.set_aside is None else fit.set_aside
    return Scatter((fit.fitted, y), smooth(np.delete(fit.fitted, aside), np.delete(y, aside)))


def residuals(evidence: Evidence) -> Scatter:
    return _with_trend(evidence.fit, evidence.fit.own_residuals)


def scale(evidence: Evidence) -> Scatter:
    return _with_trend(evidence.fit, np.sqrt(np.abs(_standardised(evidence))))


def qq(evidence: Evidence) -> Scatter:
    values = np.sort(_standardised(evidence)[evidence.fit.informative])
    count = len(values)
    expected, shown = ndtri((np.arange(count) + 0.5) / count), np.arange(count)
    if count > MOST_QUANTILES:  # even steps along the axis, which keep the tails whole
        steps = np.linspace(expected[0], expected[-1], MOST_QUANTILES)
        shown = np.unique(np.searchsorted(expected, steps)).clip(0, count - 1)
    at = np.unique(np.r_[shown[:5], shown[evenly_spread(len(shown), 60)], shown[-5:]])
    low, high = (ndtri(betaincinv(at + 1, count - at, tail)) for tail in (0.025, 0.975))
    ends = expected[[0, -1]]
    return Scatter((expected[shown], values[shown]), (ends, ends), (expected[at], low, high))


def leverage(evidence: Evidence) -> Scatter:
    return Scatter((evidence.fit.leverage, evidence.influence.standardised))


def time(evidence: Evidence) -> Scatter:
    times = evidence.fit.design.rows.time
    assert times
    return Scatter((times.values, evidence.fit.residuals), has_dates=times.kind == "date")


def counts(evidence: Evidence) -> Scatter:
    """The shares of the rows up to each value, beside those that Poisson spread would give."""
    fit = evidence.fit
    y, shares = fit.design.y, fit.design.shares
    values = np.unique(np.floor(np.quantile(y, np.linspace(0, 0.99, 40))))
    rows = evenly_spread(len(y), 5000)
    expected = np.average(pdtr(values[:, None], fit.fitted[rows]), 1, shares[rows])
    seen = np.array([100 * shares @ (y <= value) for value in values])
    return Scatter((values, seen), (values, 100 * expected))


def binned(evidence: Evidence) -> Scatter:
    assert evidence.classification
    bins = evidence.classification.bins
    x, half = 100 * bins.predicted, 196 * bins.std_error
    return Scatter((x, 100 * (bins.observed - bins.predicted)), band=(x, -half, half))


def calibration(evidence: Evidence) -> Scatter:
    bins = bins_of(evidence.fit, int(np.clip(evidence.fit.rows / 15, 2, 10)))
    return Scatter((100 * bins.predicted, 100 * bins.observed))


PLOTS = {
    plot.__name__: plot
    for plot in (residuals, scale, qq, leverage, time, counts, binned, calibration)
}


def plots_of(evidence: Evidence) -> dict[str, Scatter]:
    names = [*evidence.fit.family.panels, "leverage"]
    if evidence.fit.design.rows.time:
        names.append("time")
    return {name: PLOTS[name](evidence) for name in names}
