"""Imputation assumes that the file explains who has a gap. No data can confirm that."""

import numpy as np

from ...answers.estimation import Estimation
from ...diagnostics.evidence import Evidence
from ...diagnostics.left_out import compare_left_out
from ...results.quantity import phrase
from ...results.verdict import Alternative, Grade
from ..case import Case
from ..rule import Proposal, weigh
from .missing import HEAVY_LOSS

TOPIC, PRECEDENCE = "data", 9
MOSTLY_GAPS = 0.5  # of a figure's variance


class DataImputed(Case, status="allowed", is_noteworthy=True):
    share: float  # of the rows
    is_heavy: bool


def find(evidence: Evidence) -> list[Case]:
    design, figures = evidence.design, evidence.figures
    if not design.gaps:
        return []
    # Where the response itself is missing, the assumption bears on every figure.
    responses = [design.gaps[name] for name in design.formula.response.names if name in design.gaps]
    is_unseen = any(marks.mean() > HEAVY_LOSS for marks in responses)
    about = [one.estimand for one in figures if is_unseen or one.gap_share > MOSTLY_GAPS]
    grade: Grade = "caution" if about else "sound"
    alternatives = [_on_complete_rows(evidence, evidence.other)] if evidence.other else []
    share = np.any(list(design.gaps.values()), axis=0).mean()
    return [
        DataImputed(share, bool(about), alternatives=alternatives, blind_spot=grade, subjects=about)
    ]


def _on_complete_rows(evidence: Evidence, other: Estimation) -> Alternative:
    """Where the gaps have nothing to do with the response, the two answers should agree."""
    left_out = compare_left_out(other.fit.design, {}, {})
    grade: Grade = "caution" if left_out and left_out.is_reassuring else "sound"
    widths = [one.width for one in other.model.intervals([f.estimand for f in evidence.figures])]
    chance = np.nan_to_num(widths) / 2 if grade == "caution" else 0
    proposal = Proposal(phrase("on_complete_rows"), grade, chance, treats_gaps_alike=False)
    return weigh(evidence, proposal, other.model)
