"""An unused number may be a common cause of both sides.

Far more often it is the response or a predictor over again, which weakens a link and means
nothing. So only a clear result that becomes clear the other way counts, and lesser moves are shown.
"""

from functools import partial

import numpy as np

from ...core.arrays import ratio
from ...diagnostics.additions import add_singly
from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...results.quantity import phrase
from ..candidates import can_add, touched_by
from ..case import Case
from ..rule import Proposal, refit, shifted
from . import exposure
from .categories import OmittedColumn, categories_tried

TOPIC, PRECEDENCE = "omitted", 55
BEYOND_CHANCE = 2.6  # as a normal score, for its ties to both the predictor and the residuals
SAME_AGAIN = 0.95  # of the residuals' variation: a total beside its parts explains that much
MOST_SHOWN = 2


class OmittedNumbers(Case):
    count: int


def find(evidence: Evidence) -> list[Case]:
    taken = {one.candidate.column for one in evidence.once(categories_tried)}
    taken |= {one.column for case in evidence.once(exposure.find) for one in case.alternatives}
    numbers = {n: x for n, x in evidence.numbers.items() if n not in taken}
    is_touched = touched_by(evidence)
    if not (numbers and is_touched.any() and can_add(evidence)):
        return []
    found, names = add_singly(evidence.task, list(numbers.values())), list(numbers)
    shifts = np.where(is_touched & (found.explained < SAME_AGAIN)[:, None], found.shifts, np.nan)
    sizes = np.nan_to_num(shifts / evidence.widths)
    # Outside least squares the shift is only a first step, so one that nearly reverses is tried.
    signs = np.array([figure.interval.sign for figure in evidence.figures])
    against = np.nan_to_num(-ratio(shifts * np.abs(signs), evidence.task.estimates[:, 0]))
    reversing = {
        int(at)
        for at, most in zip(against.argmax(axis=0), against.max(axis=0), strict=True)
        if most > 0.8
    }
    largest = np.argsort(-np.abs(sizes).max(axis=1))[: MOST_SHOWN if evidence.in_full else 0]
    alternatives = []
    for at in sorted({*reversing, *(int(at) for at in largest if sizes[at].any())}):
        term, chance = (
            Node("name", names[at]),
            np.where(is_touched & (found.z_scores[at] > BEYOND_CHANCE), 0, np.inf),
        )
        proposal = Proposal(
            phrase("with_term", term=term), "caution", chance, ("reversal",), names[at]
        )
        if at in reversing or evidence.shows_refits:
            fitting = partial(evidence.model.with_term, (term,), evidence.unused)
            alternatives.append(refit(evidence, proposal, fitting))
        else:
            alternatives.append(shifted(evidence, proposal, shifts[at]))
    if reversed_by := [one.column for one in alternatives if one.grade != "sound"]:
        return [OmittedColumn(reversed_by[0], alternatives=alternatives)]
    return [OmittedNumbers(len(numbers), alternatives=alternatives)]
