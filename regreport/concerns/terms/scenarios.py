"""Outside the data nothing shows whether the model holds, and no interval allows for that."""

import numpy as np

from ...answers.prediction import told_rows
from ...core.arrays import ratio
from ...diagnostics.evidence import Evidence
from ...effects.predictions import scenario_of
from ...results.estimands import Scenario
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE = "predictions", 45
FAR = 1.0  # times a column's range, beyond its end


class PredictionsFine(Case): ...


class PredictionsOutside(Case):
    scenarios: list[Scenario]
    count: int
    is_far: bool


def find(evidence: Evidence) -> list[Case]:
    if not (found := evidence.predictions):
        return []
    if not found.extrapolates.any():
        return [PredictionsFine()]
    beyond = np.zeros(len(found.mean))
    for name, column in found.columns.items():
        if not column.is_categorical:
            low, high = (
                end(evidence.design.columns[name].values) for end in (np.nanmin, np.nanmax)
            )
            beyond = np.fmax(
                beyond, ratio(np.maximum(low - column.values, column.values - high), high - low)
            )
    cases: list[Case] = []
    for is_far in (True, False):
        if len(rows := np.flatnonzero(found.extrapolates & ((beyond > FAR) == is_far))):
            shown = sorted({*rows[:3].tolist(), *({*told_rows(found)} & {*rows.tolist()})})
            scenarios = [scenario_of(evidence.model, found.columns, row) for row in shown]
            grade: Grade = "problem" if is_far else "caution"
            cases.append(
                PredictionsOutside(
                    scenarios, len(rows), is_far, blind_spot=grade, subjects=scenarios
                )
            )
    return cases
