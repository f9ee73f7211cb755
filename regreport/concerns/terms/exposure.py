"""A count grows with the time or the number at risk. Without that exposure, totals are compared."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...diagnostics.additions import add_singly
from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...formula.terms import Formula
from ...model.families.base import family_named
from ...results.quantity import phrase
from ..amendments import Amendment
from ..candidates import can_add, touched_by
from ..case import Case
from ..rule import Proposal, refit, weigh

TOPIC, PRECEDENCE = "omitted", 38
IN_PROPORTION = 0.25  # how far the slope in logs may be from 1
CLEAR = 3.3  # as a normal score
OVER_AGAIN = 0.5  # of Poisson's variance: with less, the column is the count itself in some form
MOST_TRIED = 2


class OmittedExposure(Case, status="allowed"):
    column: str

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return [Amendment("formula", _with_offset(evidence.design.formula, self.column))]


class LinearityExposure(Case, topic="linearity", status="allowed", is_noteworthy=True):
    """A straight line only subtracts the logarithm of the exposure from the count.

    Even where the figure stays, it is not the rate that was asked for.
    """

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return [Amendment("family", "poisson")]


def find(evidence: Evidence) -> list[Case]:
    design = evidence.design
    if design.formula.response.kind != "name" or (design.y < 0).any() or (design.y % 1).any():
        return []
    if design.family.has_identity_link:
        has_exposure = any(offset.bare.is_call("log") for offset in design.formula.offsets)
        return [_as_rates(evidence)] if has_exposure else []
    is_touched = touched_by(evidence)
    if design.formula.offsets or not (design.family.is_multiplicative and is_touched.any()):
        return []
    logs = {name: np.log(x) for name, x in evidence.numbers.items() if np.nanmin(x) > 0}
    if not (logs and can_add(evidence)):
        return []
    found = add_singly(evidence.task, list(logs.values()))
    best = np.argsort(-np.nan_to_num(found.explained))[:MOST_TRIED]
    for at in (at for at in best if found.explained[at] * evidence.fit.df > CLEAR**2):
        with suppress(InputError):
            if case := _tried(evidence, list(logs)[at], is_touched & (found.z_scores[at] > 2)):
                return [case]
    return []


def _as_rates(evidence: Evidence) -> Case:
    poisson = replace(evidence.design, family=family_named("poisson"))
    fitting = partial(evidence.model.refitted, poisson)
    rates = refit(evidence, Proposal(phrase("as_rates"), "problem"), fitting)
    return LinearityExposure(alternatives=[rates], blind_spot="problem")


def _logged(column: str) -> Node:
    return Node("call", "log", (Node("name", column),), ("",))


def _with_offset(formula: Formula, column: str) -> Node:
    return formula.tree_adding((Node("call", "offset", (_logged(column),), ("",)),))


def _tried(evidence: Evidence, column: str, is_exposed: Array) -> Case | None:
    """The case, if the count is in proportion to the column."""
    free = evidence.model.with_term((_logged(column),), evidence.unused)
    slope = free.interval(
        next(c for c in free.fit.design.coefficients if c.name == str(_logged(column)))
    )
    is_near = abs(slope.estimate - 1) < IN_PROPORTION
    if not (is_near or 0.5 < slope.lower < 1 < slope.upper) or free.fit.sigma**2 < OVER_AGAIN:
        return None
    name, chance = phrase("per_unit_of", column=column), np.where(is_exposed, 0, np.inf)
    rates = evidence.model.with_formula(
        _with_offset(evidence.design.formula, column), evidence.unused
    )
    proposal = Proposal(name, "problem" if is_near else "caution", chance, column=column)
    return OmittedExposure(column, alternatives=[weigh(evidence, proposal, rates)])
