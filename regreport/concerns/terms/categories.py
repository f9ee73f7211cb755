"""An unused category that goes with both sides may be their common cause, or a consequence.

The data cannot tell which, so both answers are given.
"""

from ...diagnostics.columns import is_sparse
from ...diagnostics.evidence import Evidence
from ..candidates import Tried, as_candidates, can_add, can_be_tried, periods_tried, try_candidates
from ..case import Case
from ..errors import clusters

TOPIC, PRECEDENCE = "omitted", 50


class OmittedFine(Case):
    count: int


class OmittedColumn(Case):
    column: str


class OmittedUntried(Case, status="unchecked"):
    columns: list[str]


class OmittedSparse(OmittedUntried, is_noteworthy=True):
    """To add one would cost so many rows that it is no reasonable analysis."""


def _raised_structure(evidence: Evidence) -> clusters.Suspicion | None:
    is_raised = any(case.as_concern().is_raised for case in evidence.once(clusters.find))
    return evidence.once(clusters.find_structure) if is_raised else None


def categories_tried(evidence: Evidence) -> list[Tried]:
    suspicion = _raised_structure(evidence)
    if not can_add(evidence) or (suspicion and suspicion.kind == "clusters"):
        return []  # with the wrong widths no move can be judged
    candidates = as_candidates(one for one in evidence.groupings if one.kind != "period")
    return sorted(try_candidates(evidence, candidates, is_time=False), key=lambda one: -one.gain)


def find(evidence: Evidence) -> list[Case]:
    tried, groupings = evidence.once(categories_tried), evidence.groupings
    alternatives = [one.alternative for one in tried if one.alternative.moves]
    cases: list[Case] = []
    if moving := [one for one in alternatives if one.grade != "sound"]:
        largest = max(moving, key=lambda one: max(move.size for move in one.moves))
        cases.append(OmittedColumn(largest.column, alternatives=alternatives))
    elif can_add(evidence) and not _raised_structure(evidence):
        count = sum(can_be_tried(one) for one in groupings if one.kind != "period")
        cases += [OmittedFine(count, alternatives=alternatives)] if count else []
    sparse = [one.column for one in groupings if not can_be_tried(one)]
    sparse += [
        name for name, time in evidence.times.items() if is_sparse(time) and name not in sparse
    ]
    if untried := [name for name in _untried(evidence, tried) if name not in sparse]:
        about = [
            figure.estimand
            for figure in evidence.figures
            if figure.about and not figure.is_randomised
        ]
        cases.append(
            OmittedUntried(untried, blind_spot="caution" if about else "sound", subjects=about)
        )
    return [*cases, OmittedSparse(sparse)] if sparse else cases


def _untried(evidence: Evidence, tried: list[Tried]) -> list[str]:
    if not can_add(evidence):
        columns = [*(one.column for one in evidence.groupings), *evidence.times]
        return [name for name in dict.fromkeys(columns) if name in evidence.addable]
    if _raised_structure(evidence):  # which says more of such a column
        return []
    stuck = (one for one in (*tried, *evidence.once(periods_tried)) if one.is_stuck)
    return list(dict.fromkeys(one.candidate.column for one in stuck))
