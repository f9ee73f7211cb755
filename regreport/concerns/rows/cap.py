"""A response that piles up at one end may have met a limit, beyond which nothing was seen."""

import numpy as np

from ...design.weights import FEW_VALUES
from ...diagnostics.evidence import Evidence
from ..case import Case

TOPIC, PRECEDENCE, FOR_FORECASTS = "data", 12, True
LARGE_PILE = 0.05  # of the rows; capping them shrinks a slope by about that share


class DataPile(Case):
    value: float  # of the response's column
    share: float
    is_top: bool


class DataZeros(DataPile, status="allowed", is_noteworthy=True):
    """Zeros are real values and no cap, so averages stay right."""


def find(evidence: Evidence) -> list[Case]:
    design, names = evidence.design, evidence.design.formula.response.names
    if design.family.takes_trials or names[0] in design.codes:
        return []
    counts = np.unique(design.y, return_counts=True)[1]
    is_top = bool(counts[-1] > counts[0])
    piled = counts[-1] if is_top else counts[0]
    usual = np.sort(counts[1:-1])[-2:].mean() if len(counts) > FEW_VALUES else np.inf
    # It must stand far above the commonest other values, and beyond their chance variation.
    is_pile = piled >= max(LARGE_PILE * len(design.y), 2.5 * usual, usual + 4 * usual**0.5)
    is_low_count = design.family.is_multiplicative and not (is_top or design.y.min() % 1)
    if not is_pile or is_low_count:
        return []
    row = design.y.argmax() if is_top else design.y.argmin()
    value = float((design.columns[names[0]].values if len(names) == 1 else design.y)[row])
    if value == 0 and not is_top:
        return [DataZeros(value, piled / len(design.y), is_top)]
    return [DataPile(value, piled / len(design.y), is_top, blind_spot="caution")]
