"""Outside the data nothing shows whether the model holds, and no interval allows for that."""

import numpy as np

from ...core.arrays import ratio
from ...diagnostics.evidence import Evidence
from ...effects.predictions import estimand_of
from ...results.estimands import Scenario
from ...results.questions import Predictions
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE = "predictions", 45
FAR = 1.0  # times a column's range, beyond its end


class PredictionsFine(Case): ...


class PredictionsOutside(Case):
    scenarios: list[Scenario]
    count: int
    is_far: bool


class SolutionLoose(Case):
    scenarios: list[Scenario]


class SolutionUnreached(SolutionLoose): ...


def _is_loose(found: Predictions, row: int) -> bool:
    assert found.solved
    return bool(
        np.isinf(found.worded(row)[0].width)
        or found.solved.is_split[row]
        or np.isfinite(found.solved.again[row])
    )


def find(evidence: Evidence) -> list[Case]:
    if not (found := evidence.predictions):
        return []
    loose = [row for row in found.shown_rows if _is_loose(found, row)] if found.solved else []
    about = [estimand_of(evidence.model, found, row) for row in loose]
    cases: list[Case] = (
        [SolutionLoose(about, blind_spot="caution", subjects=about)] if about else []
    )
    if unreached := [row for row in found.shown_rows if np.isnan(found.mean[row])]:
        about = [estimand_of(evidence.model, found, row) for row in unreached]
        cases.append(SolutionUnreached(about, blind_spot="caution", subjects=about))
    if not found.extrapolates.any():
        return cases or [PredictionsFine()]
    beyond = np.zeros(len(found.mean))
    for name, column in found.columns.items():
        if not column.is_categorical:
            low, high = (
                end(evidence.design.columns[name].values) for end in (np.nanmin, np.nanmax)
            )
            beyond = np.fmax(
                beyond, ratio(np.maximum(low - column.values, column.values - high), high - low)
            )
    for is_far in (True, False):
        if len(rows := np.flatnonzero(found.extrapolates & ((beyond > FAR) == is_far))):
            shown = sorted({*rows[:3].tolist(), *({*found.shown_rows} & {*rows.tolist()})})
            scenarios = [estimand_of(evidence.model, found, row) for row in shown]
            grade: Grade = "problem" if is_far else "caution"
            cases.append(
                PredictionsOutside(
                    scenarios, len(rows), is_far, blind_spot=grade, subjects=scenarios
                )
            )
    return cases
