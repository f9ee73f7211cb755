"""A robust fit speaks for the bulk of the rows, so least squares is shown beside it."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...diagnostics.evidence import Evidence
from ...model.families.base import family_named
from ...results.quantity import phrase
from ...results.rows import Members
from ...results.verdict import Grade
from ..case import Case
from ..rule import Proposal, refit

TOPIC, PRECEDENCE = "outliers", 20
MOST_ASIDE = 0.25  # of the rows; Cauchy errors give about 0.13
MOST_NAMED = 5


class OutliersNone(Case): ...


class OutliersAside(Case, status="allowed", is_noteworthy=True):
    rows: Members


def find(evidence: Evidence) -> list[Case]:
    fit = evidence.fit
    if fit.set_aside is None:
        return []
    proposal = Proposal(phrase("by_least_squares"), "sound", evidence.widths / 2)
    linear = replace(fit.design, family=family_named("linear"))
    alternatives = [refit(evidence, proposal, partial(evidence.model.refitted, linear))]
    if not len(fit.set_aside):
        return [OutliersNone(alternatives=alternatives)]
    rows = fit.set_aside[np.argsort(-np.abs(fit.own_residuals[fit.set_aside]))]
    rows[: MOST_NAMED + (len(rows) == MOST_NAMED + 1)].sort()  # the furthest, in the file's order
    blind_spot: Grade = "caution" if len(rows) > MOST_ASIDE * fit.rows else "sound"
    return [
        OutliersAside(
            fit.design.rows.named_rows(rows), alternatives=alternatives, blind_spot=blind_spot
        )
    ]
