"""Rows with a missing value are left out, which biases the answer if they are unlike the rest."""

from collections.abc import Iterable

import numpy as np
from scipy.special import ndtri

from ...answers.estimation import Estimation
from ...design.sample import SOME_LOSS
from ...diagnostics.evidence import Evidence
from ...diagnostics.left_out import MARKED, meaning_of
from ...results.quantity import Phrase, phrase
from ...results.verdict import Alternative, Grade
from ..amendments import Amendment
from ..case import Case
from ..rule import Proposal, compare

TOPIC, PRECEDENCE = "data", 15
HEAVY_LOSS = 0.15  # of the rows: if they differ by one standard deviation, means move by as much
# As normal scores of the shift that imputing makes.
BEYOND_CHANCE, SURE = 2.5, 3.3
IMPUTATION_NOISE = 0.35  # standard errors, by which it shifts a figure even where it adds nothing


class DataMissing(Case, status="allowed", is_noteworthy=True):
    share: float
    column: str  # that most of them lack
    meaning: Phrase

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        is_moved = any(one.grade != "sound" for one in self.alternatives)
        return [Amendment("impute", True)] if is_moved else []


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
    alternatives = (
        [_imputed(evidence, other)] if (other := evidence.other) and other.fit.completed else []
    )
    # Where the response is known, imputing the predictors shows what the loss does.
    is_settled = (
        alternatives and alternatives[0].moves and found and found.response and not found.groups
    )
    blind_spot: Grade = "caution" if (is_marked or is_unsettled) and not is_settled else "sound"
    facts = (rows.lost_share, column, meaning_of(found))
    return [DataMissing(*facts, alternatives=alternatives, blind_spot=blind_spot)]


def _imputed(evidence: Evidence, other: Estimation) -> Alternative:
    """The shift varies by chance about as much as the two variances differ (Hausman)."""
    intervals = other.model.intervals([figure.estimand for figure in evidence.figures])
    per_error = 2 * ndtri((1 + other.options.level) / 2)
    before, after = (
        evidence.widths / per_error,
        np.array([one.width for one in intervals]) / per_error,
    )
    noise = np.sqrt(np.abs(before**2 - after**2) + (IMPUTATION_NOISE * before) ** 2)
    shifts = np.array([one.estimate for one in intervals]) - evidence.task.estimates[:, 0]
    grade: Grade = "problem" if (np.abs(shifts) > SURE * noise).any() else "caution"
    if evidence.left_out and evidence.left_out.is_reassuring:  # then the complete rows are right
        grade = "sound"
    return compare(
        evidence, Proposal(phrase("with_imputation"), grade, BEYOND_CHANCE * noise), intervals
    )
