"""Overlap among the predictors is already in the intervals, unless it leaves no figure at all."""

from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ..case import Case

TOPIC, PRECEDENCE, FOR_FORECASTS = "collinearity", 95, True
HIGH = 5  # variance inflation: the customary mark


class CollinearityExact(Case):
    lost: tuple[Node, ...]


class CollinearitySingle(Case): ...


class CollinearityFine(Case):
    columns: tuple[str, ...]
    inflation: float


class CollinearityHigh(CollinearityFine, status="allowed"): ...


def find(evidence: Evidence) -> list[Case]:
    if lost := evidence.answer.lost:
        return [CollinearityExact(lost, blind_spot="caution", subjects=lost)]
    if not evidence.inflation:
        return [CollinearitySingle()]
    worst = max(evidence.inflation, key=lambda inflation: inflation.widening)
    kind = CollinearityFine if worst.widening**2 < HIGH else CollinearityHigh
    return [kind(worst.columns, worst.widening**2)]
