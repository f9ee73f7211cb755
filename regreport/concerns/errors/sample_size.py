"""Few rows make an interval wide, which is honest. It may also be missing, or miss too often."""

from itertools import compress

import numpy as np

from ...core.arrays import largest_known
from ...diagnostics.columns import baseline_terms
from ...diagnostics.evidence import Evidence
from ...results.quantity import Quantity
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE, USES_AUDIT = "sample_size", 70, True
SHORT, FAR_SHORT = 0.025, 0.07  # of coverage, beyond the audit's own noise
EVENTS_PER_SLOPE = 10  # the usual rule (Peduzzi and others, 1996)


class SampleSizeFine(Case):
    df: float


class SampleSizeEvents(Case, status="allowed"):
    """Few events exaggerate odds and rate ratios, and hardly the averages of page one."""

    events: float


class SampleSizeShort(Case):
    claim: Quantity
    coverage: float


class SampleSizeWithheld(Case):
    claim: Quantity


def find(evidence: Evidence) -> list[Case]:
    found = [Quantity(c.estimand, evidence.estimates.of(c.target)) for c in evidence.claims]
    cases: list[Case] = []
    if withheld := [one for one in found if not one.recommended.exists]:
        about = [one.estimand for one in withheld]
        grade: Grade = "problem" if len(withheld) == len(found) else "caution"
        cases.append(SampleSizeWithheld(withheld[0], blind_spot=grade, subjects=about))
    level = evidence.model.level
    noise = 2 * np.sqrt(level * (1 - level) / evidence.audit.runs) if evidence.audit else 0
    shortfalls = np.array([level - one.recommended.coverage - noise for one in found])
    least = found[largest_known(shortfalls)]
    if (is_short := shortfalls > min(SHORT, max(1 - level, 0.01))).any():
        about = [one.estimand for one in compress(found, is_short)]
        grade = "problem" if np.nanmax(shortfalls) > FAR_SHORT else "caution"
        cases.append(
            SampleSizeShort(least, least.recommended.coverage, blind_spot=grade, subjects=about)
        )
    if (events := _events_per_slope(evidence)) < EVENTS_PER_SLOPE:
        cases.append(SampleSizeEvents(events))
    df = min(
        (one.recommended.df for one in found if np.isfinite(one.recommended.df)), default=np.nan
    )
    return cases or [SampleSizeFine(df)]


def _events_per_slope(evidence: Evidence) -> float:
    fit = evidence.fit
    if evidence.classification:
        return evidence.classification.discrimination.events_per_coefficient
    if not fit.family.is_multiplicative or (fit.design.y % 1).any():
        return np.inf
    stated = {term for figure in evidence.figures for one in figure.about for term in one.terms}
    baselines = [-1, *{*baseline_terms(fit.design)} - stated]  # which bias no rate ratio
    return float(
        np.sum(fit.counts * fit.design.y) / max(int(np.sum(~np.isin(fit.term_of, baselines))), 1)
    )
