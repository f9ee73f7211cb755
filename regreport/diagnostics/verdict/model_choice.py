"""What the family and the weights do to the answer: dispersion, rows set aside, weighting."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import chdtrc

from ...core.arrays import largest_known
from ...core.options import WeightKind
from ...design.design import Design
from ...effects.model import intervals_by
from ...model.families.base import family_named
from ...model.fit import Fit
from .evidence import Evidence, Ruling
from .widths import against_recommended

UNEVEN = 1.25  # variance over that assumed: an interval is then about 10% off
MOST_ASIDE = 0.25  # of the rows; Cauchy errors give about 0.13


def dispersion(evidence: Evidence) -> Ruling | None:
    fit, rows = evidence.fit, evidence.fit.design.rows
    if rows.is_tallied:
        return "assumed", "allowed", {"statistic": fit.residuals @ fit.residuals, "df": fit.df}
    if rows.outcomes is not None:
        return _of_few_rows(fit) if rows.is_independent else None
    if fit.family.takes_trials and rows.weight_kind is not WeightKind.TRIALS:
        return None
    y, factor = fit.design.y, float(np.sum(fit.own_residuals**2 * fit.counts) / fit.df)
    facts = against_recommended(evidence) | {"factor": factor, "zeros": None}
    if fit.family.is_multiplicative and not (y % 1).any():
        seen, expected = fit.design.shares @ (y == 0), fit.design.shares @ np.exp(-fit.fitted)
        is_excess = seen - expected > max(
            0.02, 2.5 * np.sqrt(expected * (1 - expected) / fit.cases)
        )
        facts["zeros"] = (seen, expected, is_excess) if max(seen, expected) > 0.01 else None
    p_value = chdtrc(fit.df, factor * fit.df)
    if factor > UNEVEN and p_value < 0.05:
        return "over", "allowed", facts
    if factor < 1 / UNEVEN and p_value > 0.95:
        return "under", "allowed", facts
    return "fine", "pass", facts


def _of_few_rows(fit: Fit) -> Ruling | None:
    """The cases of a short table were taken as independent, which its rows' totals can belie."""
    row = np.unique(fit.design.rows.kept, return_inverse=True)[1]
    if (df := row.max() + 1 - fit.rank) < 1:
        return None
    totals = np.bincount(row, fit.residuals * fit.root_weights)
    statistic = np.sum(totals**2 / np.bincount(row, fit.root_weights**2))
    facts = {"factor": statistic / df, "p_value": chdtrc(df, statistic)}
    if facts["p_value"] < 0.01 and facts["factor"] > UNEVEN**2:
        return (
            "unmet",
            "problem" if facts["p_value"] < 1e-3 and facts["factor"] > 4 else "caution",
            facts,
        )
    return "fine", "pass", facts | {"zeros": None}


def outliers(evidence: Evidence) -> Ruling:
    fit = evidence.fit
    assert fit.set_aside is not None
    facts = _otherwise(evidence, replace(fit.design, family=family_named("linear")))
    rows = fit.set_aside[np.argsort(-np.abs(fit.own_residuals[fit.set_aside]))]
    rows[: 5 if len(rows) > 6 else 6].sort()  # the furthest are named, in the order of the file
    facts["rows"] = fit.design.rows.named_rows(rows)
    if len(fit.set_aside) > MOST_ASIDE * fit.rows:
        return "many", "caution", facts
    return ("aside", "allowed", facts) if len(fit.set_aside) else ("none", "pass", facts)


def weighting(evidence: Evidence) -> Ruling | None:
    design = evidence.fit.design
    if design.rows.weight_kind is not WeightKind.SAMPLING:
        return None
    rows = replace(design.rows, weights=None, weight_kind=WeightKind.PRECISION)
    facts = _otherwise(evidence, replace(design, rows=rows))
    if np.isnan(facts["refit"].estimate):
        return "untested", "unchecked", facts
    return ("matters", "allowed", facts) if facts["differs"] else ("slight", "pass", facts)


def _otherwise(evidence: Evidence, design: Design) -> dict[str, Any]:
    """The claim that another way of fitting moves most, and whether it moves by a half-width."""
    claims = evidence.claims
    refits = intervals_by(partial(evidence.model.refitted, design), evidence.estimands)
    own = [evidence.estimates.of(claim.target) for claim in claims]
    moves = [
        2 * abs(a.estimate - b.estimate) / np.fmin(a.width, b.width)
        for a, b in zip(own, refits, strict=True)
    ]
    at = largest_known(moves)
    is_turned = own[at].sign != refits[at].sign and moves[at] > 0.5
    return {"claim": claims[at], "refit": refits[at], "differs": not moves[at] <= 1 or is_turned}
