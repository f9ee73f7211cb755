"""Counts may vary more than their means imply. Only a short table's interval relies on that."""

import numpy as np
from scipy.special import chdtrc

from ...core.options import WeightKind
from ...diagnostics.evidence import Evidence
from ...model.fit import Fit
from ...results.quantity import Phrase, phrase
from ...results.verdict import Grade
from ..case import Case
from ..rule import Proposal, compare
from ..widths import classical_width

TOPIC, PRECEDENCE = "dispersion", 78
UNEVEN = 1.25  # variance over that assumed: an interval is then about 10% off
GRAVE = 4  # the same, for an interval half as wide as it should be


class DispersionFine(Case):
    factor: float


class DispersionUneven(Case, status="allowed"):
    factor: float
    zeros: tuple[float, float] | None  # their share, and that expected, where it is an excess
    classical: Phrase


class DispersionAssumed(Case, status="allowed", is_noteworthy=True): ...


class DispersionUnmet(Case, status="allowed"):
    factor: float
    p_value: float


def find(evidence: Evidence) -> list[Case]:
    fit, rows = evidence.fit, evidence.design.rows
    if rows.is_tallied:
        return [DispersionAssumed()]
    if rows.outcomes is not None:
        return _of_few_rows(evidence) if rows.is_independent else []
    if fit.family.has_dispersion or (
        fit.family.takes_trials and rows.weight_kind is not WeightKind.TRIALS
    ):
        return []
    factor = float(np.sum(fit.own_residuals**2 * fit.counts) / fit.df)
    p_value = chdtrc(fit.df, factor * fit.df)
    if (factor > UNEVEN and p_value < 0.05) or (factor < 1 / UNEVEN and p_value > 0.95):
        return [DispersionUneven(factor, _excess_zeros(fit), classical_width(evidence))]
    return [DispersionFine(factor)]


def _excess_zeros(fit: Fit) -> tuple[float, float] | None:
    y, shares = fit.design.y, fit.design.shares
    if not fit.family.is_multiplicative or (y % 1).any():
        return None
    seen, expected = shares @ (y == 0), shares @ np.exp(-fit.fitted)
    noise = np.sqrt(expected * (1 - expected) / fit.cases)
    return (float(seen), float(expected)) if seen - expected > max(0.02, 2.5 * noise) else None


def _of_few_rows(evidence: Evidence) -> list[Case]:
    """The cases of a short table were taken as independent, which its rows' totals can belie."""
    fit = evidence.fit
    row = np.unique(fit.design.rows.kept, return_inverse=True)[1]
    if (df := row.max() + 1 - fit.rank) < 1:
        return []
    totals = np.bincount(row, fit.residuals * fit.root_weights)
    statistic = np.sum(totals**2 / np.bincount(row, fit.root_weights**2))
    factor, p_value = statistic / df, chdtrc(df, statistic)
    if p_value >= 0.01:
        return [DispersionFine(factor)]
    grade: Grade = "problem" if p_value < 0.001 and factor > GRAVE else "caution"
    wider = [figure.interval.widened(np.sqrt(factor)) for figure in evidence.figures]
    proposal = Proposal(phrase("with_their_scatter"), grade, watches=("width",))
    return [DispersionUnmet(factor, p_value, alternatives=[compare(evidence, proposal, wider)])]
