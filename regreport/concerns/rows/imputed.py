"""Imputation assumes that the file explains who has a gap. No data can confirm that."""

import numpy as np

from ...diagnostics.evidence import Evidence
from ...results.quantity import phrase
from ...results.verdict import Grade
from ..case import Case
from ..rule import Proposal, weigh
from .missing import HEAVY_LOSS

TOPIC, PRECEDENCE = "data", 9
MOSTLY_GAPS = 0.5  # of a figure's variance


class DataImputed(Case, status="allowed", is_noteworthy=True):
    share: float  # of the rows


def find(evidence: Evidence) -> list[Case]:
    design, figures = evidence.design, evidence.figures
    if not design.gaps:
        return []
    # Where the response itself is missing, the assumption bears on every figure.
    responses = [design.gaps[name] for name in design.formula.response.names if name in design.gaps]
    is_unseen = any(marks.mean() > HEAVY_LOSS for marks in responses)
    about = [one.estimand for one in figures if is_unseen or one.gap_share > MOSTLY_GAPS]
    grade: Grade = "caution" if about else "sound"
    proposal = Proposal(phrase("on_complete_rows"), "sound", treats_gaps_alike=False)
    alternatives = [weigh(evidence, proposal, evidence.other.model)] if evidence.other else []
    share = np.any(list(design.gaps.values()), axis=0).mean()
    return [DataImputed(share, alternatives=alternatives, blind_spot=grade, subjects=about)]
