"""Whether the rows and their values can be taken as they stand."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Array, largest_known
from ...effects.model import intervals_by
from ..checks.data_faults import find_copies, find_pile
from ..checks.left_out import meaning_of
from .evidence import Evidence, Ruling

HEAVY_LOSS = 0.15  # of the rows: if they differ by one standard deviation, means move by as much
SOME_LOSS = 0.05
MOSTLY_COPIES = 0.35  # intervals are then a quarter too narrow or more


def data_quality(evidence: Evidence) -> list[Ruling]:
    return list(_faults(evidence)) or [("fine", "pass", {})]


def _faults(evidence: Evidence) -> Iterator[Ruling]:
    design = evidence.fit.design
    if design.codes:
        coded = np.flatnonzero(design.coded_rows())
        facts = _without(evidence, coded)
        refit, own = facts["refit"], facts["claim"].target.estimate
        facts |= {"codes": design.codes, "count": design.rows.cases_among(design.coded_rows())}
        is_grave = abs(refit.estimate - own) > max(refit.width / 2, 0.1 * abs(refit.estimate))
        yield "codes", "problem" if is_grave else "caution", facts
    if len(copies := find_copies(design)):
        facts = _without(evidence, copies) | {"count": len(copies)}
        yield (
            "copies",
            "problem" if len(copies) > MOSTLY_COPIES * len(design.y) else "caution",
            facts,
        )
    is_checked = not (
        design.family.takes_trials or design.formula.response.names[0] in design.codes
    )
    if (
        is_checked
        and (pile := find_pile(design))
        and (pile.is_top or not design.family.is_multiplicative)
    ):
        # Zeros are real values and no cap, so comparisons of groups' means stay right.
        is_real = pile.value == 0 and not pile.is_top
        is_harmless = is_real and all(
            c.covariate.has_groups for c in evidence.claims if c.covariate
        )
        case = "zeros_counted" if is_harmless else "zeros" if is_real else "pile"
        yield case, "allowed" if is_harmless else "caution", {"pile": pile}
    rows = design.rows
    share, found = rows.lost_share, evidence.left_out
    is_selective = found and found.is_selective and share > SOME_LOSS
    if share > HEAVY_LOSS or is_selective:
        columns = sorted(rows.lost, key=rows.lost.__getitem__, reverse=True)
        meaning = meaning_of(found)
        yield "missing", "caution", {"share": share, "columns": columns, "meaning": meaning}


def _without(evidence: Evidence, rows: Array) -> dict[str, Any]:
    """The claim that changes most without the rows, and what it becomes."""
    claims = evidence.claims
    refits = intervals_by(partial(evidence.model.without_rows, rows), evidence.estimands)
    own = [evidence.estimates.of(claim.target) for claim in claims]
    changes = [
        (abs(refit.lower - before.lower) + abs(refit.upper - before.upper)) / refit.width
        for refit, before in zip(refits, own, strict=True)
    ]
    at = largest_known(changes)
    return {"claim": claims[at], "refit": refits[at]}
