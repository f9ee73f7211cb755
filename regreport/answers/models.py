"""What the models beside the main one make of page one's figures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..effects.model import Model
from ..effects.parts import parts_of
from ..effects.questions import Contrast, combination_of, variables_in
from ..formula.nodes import Node
from ..inference.expressions import Expression
from ..results.estimands import Change
from ..results.intervals import Interval
from ..results.quantity import Phrase, Quantity, Said, phrase
from ..results.questions import AcrossModels, Explained
from .estimation import Estimation
from .statement import Statement, Tested

MOST_PARTS = 3  # in a sentence
HARDLY_MOVED = 0.1  # of the unadjusted estimate


@dataclass(frozen=True)
class Beside:
    """Another model of the same rows."""

    model: Model
    grade: str


@dataclass(frozen=True)
class EffectAcrossModels(Statement):
    found: AcrossModels
    models: Mapping[str, Beside]
    of_several: bool  # it is one of a factor's gaps
    added: list[Node]  # to the plainest model

    @classmethod
    def of(
        cls, statement: Tested, models: Mapping[str, Beside], estimation: Estimation
    ) -> Self | None:
        claim, estimates = statement.claims[0], estimation.estimates
        if not (isinstance(change := claim.estimand, Change) and statement.has_direction):
            return None
        intervals = {"": claim.interval(estimates)}
        for name, other in models.items():
            if has_same_response(other.model, estimation.model) and other.model.means_the_same(
                change
            ):
                intervals[name] = other.model.interval(change).widened(claim.widening)
        found = {n: Quantity.of(change, x) for n, x in intervals.items() if np.isfinite(x.estimate)}
        if len(found) < 2:
            return None
        others = {name: models[name].model for name in found if name}
        parts = {name: parts_of(change, other, estimation.model) for name, other in others.items()}
        plainest, added = _least_adjusted(change, others, estimation.model)
        across = AcrossModels(
            change, found, {name: one for name, one in parts.items() if one}, plainest
        )
        return cls(across, models, statement.is_joint, added)

    def said(self, estimation: Estimation) -> Said:
        found, change = self.found.quantities, self.found.estimand
        faulty = [name for name, other in self.models.items() if other.grade == "problem"]
        what = phrase("the_figure", s=found[""], of_several=self.of_several)
        plainest, added = self.found.plainest, self.added
        phrases = []
        if plainest:
            name = plainest if len(found) > 2 or faulty else ""
            phrases.append(
                phrase("before_adjusting", s=found[plainest], added=added, name=name, what=what)
            )
            phrases += _adjustment(found[plainest], found[""])
            phrases += _on_parts(self.found.worded_parts(plainest), found[plainest].estimate)
        signs = [quantity.interval.sign for quantity in found.values()]
        if len(found) > 2 or not plainest:
            low, *_, high = sorted(found.items(), key=lambda pair: pair[1].estimate)
            phrases.append(
                phrase(
                    "across_models",
                    what="it" if plainest else what,
                    ends=[low, high],
                    count=len(found),
                    clear=np.count_nonzero(signs),
                    are_opposed=low[1].interval.sign < 0 < high[1].interval.sign,
                )
            )
        if faulty:
            phrases.append(phrase("faulty_models", faulty=faulty))
        return Said(
            "models",
            phrases,
            {"variable": change.variable.name, "clear": {*signs} in ({1}, {-1})},
            about=[change],
        )


def _least_adjusted(
    change: Change, others: Mapping[str, Model], main: Model
) -> tuple[str, list[Node]]:
    """The model that lacks the most other variables and treats this one alike, with those."""
    ours, node = _variables(main), change.variable.node
    added = {}
    for name, theirs in zip(others, map(_variables, others.values()), strict=True):
        if {*theirs} < {*ours} and Counter(theirs.get(node)) == Counter(ours.get(node)):
            added[name] = [other for other in ours if other not in theirs]
    return max(added.items(), key=lambda pair: len(pair[1]), default=("", []))


def _on_parts(parts: list[Explained], raw: float) -> list[Phrase]:
    """The largest clear parts that account for the unadjusted figure, and any that hides some."""
    if len(parts) < 2:
        return []
    same, opposed = (
        [(one, one.interval) for one in parts if one.interval.sign == sign]
        for sign in (np.sign(raw), -np.sign(raw))
    )
    phrases = [phrase("parts_with", parts=same[:MOST_PARTS])] if same else []
    phrases += [phrase("parts_against", parts=opposed)] if opposed else []
    if phrases and not parts[0].interval.sign:
        phrases.append(phrase("largest_part_unclear", part=parts[0]))
    return phrases or [phrase("parts_unclear")]


def _adjustment(raw: Quantity, adjusted: Quantity) -> list[Phrase]:
    if not raw.interval.sign:
        return []
    share = adjusted.worded().estimate / raw.worded().estimate
    if share < 0:
        kind = "reversed" if adjusted.interval.sign else "gone"
    else:
        kind = "same" if abs(share - 1) <= HARDLY_MOVED else "smaller" if share < 1 else "larger"
    return [phrase("adjustment", kind=kind, share=share)]


def _variables(model: Model) -> dict[Node, tuple[Node, ...]]:
    """Each variable, with the ways in which it enters."""
    absorbed = {node.parts[0]: () for term in model.fit.design.formula.absorbed for node in term}
    return absorbed | {covariate.node: covariate.uses for covariate in model.covariates}


@dataclass(frozen=True)
class ContrastAcrossModels(Statement):
    """A contrast in the models that have its coefficients, where those mean the same."""

    contrast: Contrast
    intervals: Mapping[str, Interval]

    @classmethod
    def of(cls, contrast: Contrast, models: Mapping[str, Beside], main: Model) -> Self | None:
        intervals = {
            name: other.model.interval(contrast.estimand)
            for name, other in models.items()
            if has_same_response(other.model, main)
            and _has_contrast(other.model, contrast.expression, main)
        }
        return cls(contrast, intervals) if intervals else None

    def said(self, estimation: Estimation) -> Said:
        estimand, claim = self.contrast.estimand, self.contrast.claim
        assert claim
        signs = {
            one.sign for one in (*self.intervals.values(), estimation.estimates.of(claim.target))
        }
        worded = {name: estimand.worded_interval(one) for name, one in self.intervals.items()}
        facts = {"name": estimand.name or estimand.written, "clear": signs in ({1}, {-1})}
        return Said("models", [phrase("contrast_beside", models=worded)], facts, about=[estimand])


def _has_contrast(model: Model, expression: Expression, main: Model) -> bool:
    if not {*expression.tree.names} <= {one.name for one in model.fit.coefficients}:
        return False
    below = (combination_of(one, model.fit) for one in expression.denominators())
    is_bounded = all(model.interval(one).sign for one in below)
    return is_bounded and _terms_with(expression, model) == _terms_with(expression, main)


def _terms_with(expression: Expression, model: Model) -> set[frozenset[Node]]:
    terms = model.fit.design.formula.terms
    return {frozenset(terms[at]) for one in variables_in(expression, model) for at in one.terms}


@dataclass(frozen=True)
class UnlikeModels(Statement):
    """Models that share no figure with page one."""

    names: list[str]
    has_other_response: bool

    def said(self, estimation: Estimation) -> Said:
        text = phrase("unlike_models", names=self.names, other_response=self.has_other_response)
        return Said("models", [text], {"clear": False})


def has_same_response(one: Model, other: Model) -> bool:
    ours, theirs = one.fit.design.formula, other.fit.design.formula
    return (theirs.response, theirs.offsets) == (ours.response, ours.offsets)
