"""A forecast is judged by its past: it should beat repeating the last value."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import ratio
from ...diagnostics.evidence import Evidence
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE, FOR_FORECASTS = "forecast", 44, True
FAR_WORSE = 2  # times the naive error
FURTHEST = 1 / 3  # of the history's length


class ForecastBetter(Case, is_noteworthy=True): ...


class ForecastWorse(Case):
    ratio: float
    season: int


class ForecastUntested(Case, status="unchecked"): ...


class ForecastFar(Case):
    ahead: int
    periods: int


class ForecastOutside(Case):
    count: int
    given: Sequence[str]


def find(evidence: Evidence) -> list[Case]:
    if not (found := evidence.forecast):
        return []
    cases: list[Case] = []
    if not len(found.errors):
        cases.append(ForecastUntested(blind_spot="caution"))
    elif (share := np.sqrt(ratio(np.sum(found.errors**2), np.sum(found.naive_errors**2)))) <= 1:
        cases.append(ForecastBetter())
    else:
        grade: Grade = "problem" if share > FAR_WORSE else "caution"
        cases.append(ForecastWorse(float(share), found.season, blind_spot=grade))
    if found.furthest > FURTHEST * len(found.history) and len(found.errors):
        cases.append(ForecastFar(found.furthest, len(found.history), blind_spot="caution"))
    if count := int(found.predictions.extrapolates.sum()):
        cases.append(ForecastOutside(count, found.given, blind_spot="caution"))
    return cases
