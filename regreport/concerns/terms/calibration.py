"""A logistic model's chances may not match what happened. That matters where they are stated."""

import numpy as np

from ...diagnostics.evidence import Evidence
from ...results.estimands import Scenario
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE = "calibration", 90
MANY_BINS = 0.2  # outside their envelope, where chance gives 0.05
NOTICEABLE_GAP = 0.02


class CalibrationFine(Case):
    outside: int
    bins: int
    gap: float


class CalibrationOff(CalibrationFine, status="allowed"): ...


def find(evidence: Evidence) -> list[Case]:
    if not evidence.classification:
        return []
    bins = evidence.classification.bins
    count, gap = len(bins.observed), float(np.mean(np.abs(bins.observed - bins.predicted)))
    if not (bins.outside > max(MANY_BINS * count, 2) and gap > NOTICEABLE_GAP):
        return [CalibrationFine(bins.outside, count, gap)]
    predicted = [one.estimand for one in evidence.figures if isinstance(one.estimand, Scenario)]
    grade: Grade = "caution" if predicted else "sound"
    return [CalibrationOff(bins.outside, count, gap, blind_spot=grade, subjects=predicted)]
