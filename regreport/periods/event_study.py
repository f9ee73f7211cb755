"""A policy's effect at each time since its start, and the check of the earlier periods."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr, stdtrit

from ..core.arrays import Array
from ..core.errors import InputError
from ..design.design import Design
from ..results.estimands import Policy
from ..results.intervals import Estimate
from ..results.periods import EarlierPeriods, EventStudy, PeriodEffect
from .rollout import Rollout
from .untreated import Replicated, UntreatedFit

MOST_LEADS = 6  # the periods before the start that are looked at one by one
ENOUGH_CLUSTERS = 10


def estimates_of(found: Replicated, level: float) -> list[Estimate]:
    df = np.where(found.df > 0, found.df, np.nan)
    errors = np.sqrt(np.diag(found.covariance))
    errors = np.where((errors > 0) & np.isfinite(errors), errors, np.nan)
    half, p_values = (
        stdtrit(df, (1 + level) / 2) * errors,
        2 * stdtr(df, -np.abs(found.estimates) / errors),
    )
    columns = (
        found.estimates,
        found.estimates - half,
        found.estimates + half,
        errors,
        df,
        p_values,
    )
    return [Estimate(*map(float, values)) for values in zip(*columns, strict=True)]


def study(design: Design, rollout: Rollout, policy: Policy, level: float) -> EventStudy:
    fit = UntreatedFit(design, rollout)
    groups, times = pd.factorize(rollout.since[fit.is_matched], sort=True)
    units, average = rollout.units[fit.is_matched], fit.average()
    effects = zip(times, *(estimates_of(one, level) for one in fit.effects(groups)), strict=True)
    periods = [
        PeriodEffect(int(since), effect, in_units, len(pd.unique(units[groups == at])))
        for at, (since, effect, in_units) in enumerate(effects)
    ]
    (effect,), (in_units,) = (estimates_of(one, level) for one in average)
    earlier = None
    with suppress(InputError):  # no unit has two earlier periods
        earlier = _earlier(fit, average[0], level)
    return EventStudy(
        policy,
        PeriodEffect(0, effect, in_units, len(pd.unique(units))),
        periods,
        earlier,
        [rollout.labels[start] for start in rollout.beginnings],
        int(np.sum(rollout.is_on & ~fit.is_matched)),
    )


def _earlier(fit: UntreatedFit, average: Replicated, level: float) -> EarlierPeriods | None:
    """As a trend that is steeper the earlier a unit starts, and period by period."""
    rollout, df = fit.rollout, int(average.df[0])
    earliness = len(rollout.labels) - rollout.starts[rollout.units]
    is_early = (earliness > 0) & ~rollout.is_on
    counts = pd.Series(fit.clusters[is_early]).groupby(rollout.since[is_early]).nunique()
    # A time that few units reach has no error of its own, and joins those before it.
    before = counts.index[counts >= min(counts.max() / 2, ENOUGH_CLUSTERS)].to_numpy()
    if len(before) < 2 or df < 1:
        return None
    trend = UntreatedFit(fit.design, rollout, (earliness * rollout.periods)[:, None])
    if not trend.coefficients():
        return None
    without = trend.average()[0]
    drift = Replicated(
        average.estimates - without.estimates, average.replicates - without.replicates, average.df
    )
    leads = before[-min(len(before) - 1, MOST_LEADS, max(df // 2, 1)) :]
    marks = (rollout.since[:, None] == leads) & (earliness > 0)[:, None]
    gaps, p_value = [], np.nan
    if found := UntreatedFit(fit.design, rollout, marks).coefficients():
        wald = found.estimates @ np.linalg.pinv(found.covariance) @ found.estimates
        left = df - len(leads) + 1  # Hotelling's
        p_value = float(fdtrc(len(leads), left, wald * left / df / len(leads)))
        gaps = _around_their_mean(found, before[-len(leads) - 1 :], level)
    return EarlierPeriods(gaps, p_value, *(estimates_of(one, level)[0] for one in (drift, without)))


def _around_their_mean(leads: Replicated, times: Array, level: float) -> list[PeriodEffect]:
    """The first of the times stands for all before it, against which the leads were measured."""
    centring = (np.eye(len(times)) - 1 / len(times))[1:]
    found = Replicated(
        leads.estimates @ centring, leads.replicates @ centring, np.resize(leads.df, len(times))
    )
    pairs = zip(times, estimates_of(found, level), strict=True)
    return [PeriodEffect(int(since), one, one, 0) for since, one in pairs]
