"""Sampling weights decide whom the answer is about, so the unweighted one is shown beside it."""

from dataclasses import replace
from functools import partial

from ...core.options import WeightKind
from ...diagnostics.evidence import Evidence
from ...results.quantity import phrase
from ..case import Case
from ..rule import Proposal, refit

TOPIC, PRECEDENCE = "weighting", 75


class WeightingUsed(Case): ...


def find(evidence: Evidence) -> list[Case]:
    design = evidence.design
    if design.rows.weight_kind is not WeightKind.SAMPLING:
        return []
    rows = replace(design.rows, weights=None, weight_kind=WeightKind.PRECISION)
    proposal = Proposal(phrase("without_weights"), "sound", evidence.widths / 2)
    unweighted = partial(evidence.model.refitted, replace(design, rows=rows))
    return [WeightingUsed(alternatives=[refit(evidence, proposal, unweighted)])]
