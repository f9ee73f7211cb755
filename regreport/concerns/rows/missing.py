"""Rows with a missing value are left out, which biases the answer if they are unlike the rest."""

from ...diagnostics.evidence import Evidence
from ...diagnostics.left_out import MARKED, meaning_of
from ...results.quantity import Phrase
from ...results.verdict import Grade
from ..case import Case

TOPIC, PRECEDENCE = "data", 15
HEAVY_LOSS = 0.15  # of the rows: if they differ by one standard deviation, means move by as much
SOME_LOSS = 0.05


class DataMissing(Case, status="allowed", is_noteworthy=True):
    share: float
    column: str  # that most of them lack
    meaning: Phrase


def find(evidence: Evidence) -> list[Case]:
    rows = evidence.design.rows
    if rows.lost_share <= SOME_LOSS:
        return []
    found = evidence.left_out
    is_marked = bool(
        found and found.response and found.is_selective and abs(found.response.gap) > MARKED
    )
    is_unsettled = rows.lost_share > HEAVY_LOSS and not (found and found.is_reassuring)
    column = max(rows.lost, key=rows.lost.__getitem__, default="")
    blind_spot: Grade = "caution" if is_marked or is_unsettled else "sound"
    return [DataMissing(rows.lost_share, column, meaning_of(found), blind_spot=blind_spot)]
