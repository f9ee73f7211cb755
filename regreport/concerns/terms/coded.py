"""Numbers that only name groups, such as 1 to 4 for a district, have no slope.

Nothing but the column's name tells them from a rating, so this is pointed out and not graded.
"""

import re

import numpy as np

from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...results.estimands import Change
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


class CodesAsSlope(Case, status="unchecked", is_noteworthy=True):
    variable: Node
    low: int
    high: int


def find(evidence: Evidence) -> list[Case]:
    cases: list[Case] = []
    for claim in evidence.answer.claims:
        covariate = claim.covariate
        if not (covariate and isinstance(claim.estimand, Change)) or covariate.has_groups:
            continue
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", covariate.name).casefold().strip()
        if _NAMES_A_GROUP.fullmatch(words) and covariate.column.kind == "number":
            codes = np.unique(covariate.column.values)
            if len(codes) <= MOST_CODES and not (codes % 1).any():
                cases.append(CodesAsSlope(covariate.node, int(codes[0]), int(codes[-1])))
    return cases
