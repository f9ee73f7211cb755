"""A period, season or trend that moves both sides passes for a link between them.

Time is never a consequence of a predictor, so the data can decide that it belongs in the model.
"""

from collections.abc import Iterable
from dataclasses import field

from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ..amendments import Amendment, adding
from ..candidates import periods_tried
from ..case import Case

TOPIC, PRECEDENCE = "omitted", 40


class OmittedTimes(Case):
    columns: list[str]


class OmittedPeriod(Case):
    column: str
    terms: list[Node] = field(repr=False)  # that move a figure, the best fitting first

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return (adding(evidence.design.formula, term) for term in self.terms)


def find(evidence: Evidence) -> list[Case]:
    tried = [one for one in evidence.once(periods_tried) if one.alternative.moves]
    alternatives = [one.alternative for one in tried]
    if moving := [one.candidate for one in tried if one.alternative.grade != "sound"]:
        terms = [one.term for one in moving]
        return [OmittedPeriod(moving[0].column, terms, alternatives=alternatives)]
    columns = list(dict.fromkeys(one.candidate.column for one in tried))
    return [OmittedTimes(columns, alternatives=alternatives)] if tried else []
