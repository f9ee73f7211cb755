"""What no interval for a series repairs: wandering, and the bias of a lagged response."""

import numpy as np

from ...core.arrays import ratio
from ...design.columns.lags import series_column
from ...diagnostics.additions import Addition
from ...diagnostics.evidence import Evidence
from ...inference.estimates import Target
from ...periods.times import factors_of
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE = "independence", 28
FEWEST_RETURNS = 14  # times that a series comes back to its mean
DRIFTING, PERSISTENT = 0.5, 0.8  # Durbin-Watson statistics: correlations of 0.75 and of 0.6
FEWEST_DF_IF_PERSISTENT = 5  # prewhitening then adds noise that the df do not count
NOTICEABLE_BIAS, GRAVE_BIAS = 0.7, 2  # standard errors: a 95% interval then covers 89%, and half
# The test of serial errors has little power and a miss costs much, so weak evidence counts.
ANY_SIGN, SURE = 0.07, 0.01


class IndependenceDrifting(Case):
    statistic: float


class IndependenceLagged(Case):
    p_value: float


class IndependenceShortPanel(Case):
    unit: str
    periods: int


def find(evidence: Evidence) -> list[Case]:
    case = _short_panel(evidence) or _lagged(evidence) or _drifting(evidence)
    return [case] if case else []


def _drifting(evidence: Evidence) -> Case | None:
    watson = evidence.durbin_watson
    # Half the statistic is 1 − ρ, so this counts how often the residuals come back.
    if watson < DRIFTING and evidence.fit.rows * watson / 2 < FEWEST_RETURNS:
        return IndependenceDrifting(watson, blind_spot="problem")
    thin = [
        c.estimand
        for c in evidence.claims
        if evidence.estimates.of(c.target).df < FEWEST_DF_IF_PERSISTENT
    ]
    if watson < PERSISTENT and thin:
        return IndependenceDrifting(watson, blind_spot="caution", subjects=thin)
    return None


def _lagged(evidence: Evidence) -> Case | None:
    """With earlier values of the response as a predictor, serial errors bias every estimate."""
    fit = evidence.fit
    if not fit.design.lagged_response:
        return None
    is_same_series = np.diff(fit.design.rows.series_codes) == 0
    before = np.r_[0, fit.residuals[:-1] * is_same_series] / fit.root_weights
    outcome = Addition.of_columns(evidence.task, before[:, None]).outcome
    # One step shows only part of the bias, so a third of a noticeable shift is enough.
    shifts = ratio(np.abs(outcome.shifts), np.array([f.noticeable for f in evidence.figures]))
    about = [f.estimand for f, shift in zip(evidence.figures, shifts, strict=True) if shift > 0.3]
    if outcome.p_value > ANY_SIGN or not about:
        return None
    is_grave = outcome.p_value < SURE and (shifts > 1).any()
    return IndependenceLagged(
        outcome.p_value, blind_spot="problem" if is_grave else "caution", subjects=about
    )


def _short_panel(evidence: Evidence) -> Case | None:
    """Beside unit baselines, a lagged response is off by about −(1 + ρ)/(T − 1) (Nickell)."""
    fit, design = evidence.fit, evidence.fit.design
    column = next(iter(design.earlier_responses), None)
    holders = [column in node.names for node, *_ in design.formula.terms]
    if not (places := np.flatnonzero(np.isin(fit.term_of, np.flatnonzero(holders)))).size:
        return None
    target, clusters = Target(float(fit.estimates[places[0]]), int(places[0])), design.rows.clusters
    for unit, codes in factors_of(design).items():
        # The rows are in the order of time within units, so a unit's rows stand together.
        is_unit = np.count_nonzero(np.diff(codes)) == codes.max() > 1
        is_unit |= bool(clusters) and unit == series_column({"time": "", **design.rows.roles})
        periods = fit.rows / (codes.max() + 1)
        bias = (1 + np.clip(target.estimate, 0, 1)) / max(periods - 1, 1)
        if is_unit and (size := bias / evidence.estimates.of(target).std_error) > NOTICEABLE_BIAS:
            grade: Grade = "problem" if size > GRAVE_BIAS else "caution"
            return IndependenceShortPanel(unit, round(periods), blind_spot=grade)
    return None
