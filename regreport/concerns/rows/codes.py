"""A value such as −999 may stand for no value, and then the fit takes it for a measurement."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from ...diagnostics.evidence import Evidence
from ...results.quantity import phrase
from ..amendments import Amendment
from ..case import Case
from ..rule import Proposal, refit, unless_tried

TOPIC, PRECEDENCE, FOR_FORECASTS = "data", 10, True


class DataCodes(Case, status="allowed", is_noteworthy=True):
    codes: Mapping[str, tuple[float, ...]]
    count: int

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        """Unless the same number is a real value of another column, which it would delete."""
        design, codes = (
            evidence.design,
            sorted({code for found in self.codes.values() for code in found}),
        )
        is_safe = design.coded_rows(codes).sum() == design.coded_rows().sum()
        return [Amendment("missing", codes)] if is_safe else []


def find(evidence: Evidence) -> list[Case]:
    design = evidence.design
    if not design.codes:
        return []
    is_coded = design.coded_rows()
    proposal = Proposal(phrase("without_codes"), "problem", watches=("estimate", "width"))
    without = refit(
        evidence, proposal, partial(evidence.model.without_rows, np.flatnonzero(is_coded))
    )
    count, blind_spot = design.rows.cases_among(is_coded), unless_tried(without)
    return [DataCodes(design.codes, count, alternatives=[without], blind_spot=blind_spot)]
