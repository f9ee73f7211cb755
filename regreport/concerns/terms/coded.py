"""Numbers that only name groups, such as 1 to 4 for a district, have no slope.

Nothing but the column's name tells them from a rating, so the analyst must judge.
"""

import re
from collections.abc import Iterable

import numpy as np

from ...core.arrays import Array
from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...results.estimands import Change
from ..amendments import Amendment
from ..case import Case

TOPIC, PRECEDENCE = "linearity", 61
MOST_CODES = 60
_NAMES_A_GROUP = re.compile(
    r"(.* )?(district|region|area code|zone|site|state|county|country|city|town|province|ward"
    r"|location|branch|store|shop|plant|team|school|hospital|clinic|department|dept|sector"
    r"|industry|occupation|brand|product|channel|segment|type|kind|category|race|ethnicity"
    r"|religion|marital( status)?|species|colou?r|variety|operator|machine|supplier|code|id)"
    r"( (code|id|no|number))?|group|arm"
)


class CodesAsSlope(Case):
    variable: Node
    low: int
    high: int

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        formula, factor = evidence.design.formula, Node("call", "factor", (self.variable,), ("",))
        terms = [tuple(factor if v == self.variable else v for v in term) for term in formula.terms]
        return [Amendment("formula", formula.tree_with(terms))] if (factor,) in terms else []


def find(evidence: Evidence) -> list[Case]:
    cases: list[Case] = []
    for claim in evidence.answer.claims:
        covariate = claim.covariate
        if not (covariate and isinstance(claim.estimand, Change)) or covariate.has_groups:
            continue
        values = covariate.column.values
        if covariate.column.kind == "number" and are_codes(covariate.name, values):
            ends, about = (int(values.min()), int(values.max())), [claim.estimand]
            cases.append(CodesAsSlope(covariate.node, *ends, blind_spot="caution", subjects=about))
    return cases


def are_codes(name: str, values: Array) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold().strip()
    if not _NAMES_A_GROUP.fullmatch(words):
        return False
    codes = np.unique(values[np.isfinite(values)])
    return len(codes) <= MOST_CODES and not (codes % 1).any()
