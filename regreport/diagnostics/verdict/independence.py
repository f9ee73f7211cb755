"""Whether the rows depend on each other, or on an unused column, more than is allowed for."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...design.columns.lags import series_column
from ...inference.estimates import Target, interval_of
from ...model.dependence.choice import dependence_of
from ...results.intervals import Interval
from ...results.verdict import Status
from ..checks.columns import factors_of, is_sparse
from ..checks.omitted import FEWEST_DF
from .evidence import Evidence, Ruling
from .widths import against_recommended

FEWEST_RETURNS = 14  # times that a series comes back to its mean
NOTICEABLE_BIAS = 0.7  # standard errors: a 95% interval then covers 89%
STRONG_CORRELATION = 0.65  # sorting by a related column seldom gives as much


def independence(evidence: Evidence) -> Ruling:
    rows, found = evidence.fit.design.rows, evidence.suspicion
    if ruling := _short_panel(evidence) or _lagged(evidence):
        return ruling
    if found:
        claim = evidence.claims[found.contrast]
        centres = np.array([[other.target.estimate] for other in evidence.claims])
        wider = interval_of(Target(claim.target.estimate, found.contrast), found.bounds, centres)
        facts = {"found": found, "claim": claim, "wider": wider}
        facts["is_used"] = found.column in evidence.fit.design.columns
        if found.kind == "panel":
            return found.kind, "problem", facts
        if found.kind not in ("clusters", "series"):
            return found.kind, "caution", facts
        # Files are sorted in many ways, so their bare order must be strong evidence.
        is_sure = found.column or found.correlation > STRONG_CORRELATION
        return "undeclared", "problem" if is_sure else "caution", facts
    if rows.is_independent:
        columns = [name for name in evidence.unused if not is_sparse(evidence.unused[name])]
        is_searched = evidence.fit.df >= FEWEST_DF
        return "assumed", "unchecked", {"columns": len(columns), "searched": is_searched}
    facts = against_recommended(evidence) | {"checks": evidence.checks}
    watson = evidence.durbin_watson
    # Half the statistic is 1 − ρ, so this counts how often the residuals come back.
    if watson < 0.5 and len(rows) * watson / 2 < FEWEST_RETURNS:
        return "drifting", "problem", facts
    return dependence_of(rows).name, "allowed", facts


def _short_panel(evidence: Evidence) -> Ruling | None:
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
            facts = {"column": column, "unit": unit, "periods": round(periods)}
            return "short_panel", "problem" if size > 2 else "caution", facts
    return None


def _lagged(evidence: Evidence) -> Ruling | None:
    """With earlier values of the response as a predictor, serial errors bias every estimate."""
    # The test has little power and a miss costs much, so weak evidence earns a caution.
    if not (lagged := evidence.lagged) or lagged.outcome.p_value > 0.07:
        return None
    sizes = np.abs([claim.target.estimate for claim in evidence.claims])
    shifts = np.abs(lagged.outcome.shifts)
    if (shifts <= 0.03 * sizes).all():
        return None
    is_grave = lagged.outcome.p_value < 0.01 and (shifts > 0.1 * sizes).any()
    status: Status = "problem" if is_grave else "caution"
    return "lagged", status, {"column": lagged.column, "p_value": lagged.outcome.p_value}


def omitted(evidence: Evidence) -> Ruling | None:
    search = evidence.omissions
    if not search.found:
        if evidence.suspicion or not (search.tried or search.untried or evidence.unused):
            return None
        facts: dict[str, Any] = {"columns": len(search.tried), "untried": search.untried}
        return ("untried", "unchecked", facts) if search.untried else ("fine", "pass", facts)
    found = search.found[0]
    claim = evidence.claims[found.contrast]
    facts = {"found": found, "claim": claim, "about": [one.node for one in claim.about]}
    if found.kind == "period":
        return "period", "problem", facts
    refit = Interval(claim.target.estimate + found.shift, np.nan, np.nan)
    with suppress(InputError):  # too many levels, or they separate the outcomes
        refit = evidence.model.with_term(found.term, evidence.unused).interval(claim.estimand)
    return "category", "caution", facts | {"refit": refit}
