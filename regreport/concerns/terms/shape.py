"""The model may lack a curve or a product, and then its figures are averages of unlike things."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field, replace
from itertools import islice

import numpy as np

from ...core.arrays import Array, standardised
from ...core.errors import InputError
from ...design.design import Design
from ...diagnostics.additions import Addition
from ...diagnostics.evidence import FEW_DF, Evidence
from ...diagnostics.form import (
    Form,
    MissingTerm,
    assess_form,
    has_right_shape,
    missed_term,
    shape_columns,
)
from ...effects.covariates import Covariate
from ...effects.marginal import typical_starts, typical_values
from ...effects.model import Model
from ...effects.steps import usual_spread
from ...formula.nodes import Node
from ...model import budget
from ...model.fit import Fit
from ...results.estimands import Change, Estimand, Policy, Setting
from ...results.quantity import Phrase, phrase
from ...results.verdict import Grade
from ..amendments import Amendment
from ..candidates import periods_tried
from ..case import Case
from ..errors.clusters import find_structure
from ..far_values import skewness
from ..rows.influence import rows_behind_the_curve
from ..rule import Proposal, refit, weigh
from ..shapes import better_shapes, shaped
from .categories import categories_tried

TOPIC, PRECEDENCE = "linearity", 60
SURE = 0.01  # a p-value, corrected for the search
BEYOND_CHANCE = 0.01  # a p-value for the term's tie to a figure's variable
SOME_SHARE = 0.03  # of the unexplained variation: enough to upset a ranking by importance
SETS_THAT_AGREE = 8
MOST_TERMS = 3  # that are added one upon another


class LinearityFine(Case): ...


class LinearityFree(Case):
    """The model gives each group its own mean."""


class LinearityUntested(Case, status="unchecked"): ...


class LinearityExplained(Case, status="allowed"):
    """What looks like a curve goes away with some rows, or with an unused column."""

    shape: Phrase
    cause: Phrase


class LinearityWrong(Case, status="allowed"):
    shapes: list[Phrase]
    p_value: float
    has_lost: bool  # whether a figure has no like in the larger model
    larger: Node | None = field(default=None, repr=False)  # the formula of the last alternative

    def remedies(self, evidence: Evidence) -> Iterator[Amendment]:
        """The simplest changes, and after two of them the terms that moved the answer."""
        simple = self._simple_changes(evidence)
        yield from islice(simple, 2)
        yield from [Amendment("formula", self.larger, bends=True)] if self.larger else []
        yield from simple

    def _simple_changes(self, evidence: Evidence) -> Iterator[Amendment]:
        design, shapes = evidence.design, better_shapes(evidence.fit, evidence.form)
        family = _family_with_a_curve(design)
        # No logarithm can be taken of a zero, and none is needed for a chance.
        comes_first = (
            family and design.y.min() == 0 and (family == "logistic" or skewness(design.y) > 0.5)
        )
        if comes_first:
            yield Amendment("family", family)
        for place, tree in enumerate(shapes):
            yield Amendment("formula", tree, bends=True)
            response, *rest = tree.parts
            if family and not comes_first and place == 0 and response != design.formula.response:
                # The same shape for the average, where the logarithm is no remedy.
                plain = replace(tree, parts=(design.formula.response, *rest))
                yield Amendment("family", family, tree=plain)


def find(evidence: Evidence) -> list[Case]:
    fit, form = evidence.fit, evidence.form
    # Imputed values come in clumps, which can pass for a curve in any one completed set.
    sets = fit.completed[:SETS_THAT_AGREE]
    if not (sign := missed_term(fit, form)) or any(map(has_right_shape, sets)):
        return [_without_a_sign(evidence)]
    if evidence.estimation.policy and not form.best:  # an effect that changes over time looks so
        return [LinearityFree()]
    if cause := _other_cause(evidence):
        return [LinearityExplained(_named(sign), cause)]
    # Where the rows turn out to be related, the test has assumed too much to be sure.
    suspicion = evidence.once(find_structure)
    is_sure = not suspicion or suspicion.kind == "pairs"
    model, shapes, alternatives = evidence.model, list[Phrase](), []
    following: MissingTerm | None = sign
    while following and len(shapes) < MOST_TERMS:
        try:
            larger, added = _with(model, following, form)
        except InputError:
            break
        if (shape := _named(added)) in shapes:  # a square was not enough
            shape = phrase("shape_freer", **shape.values)
        if shape in shapes:
            break
        at_worst: Grade = "problem" if is_sure and following.p_value < SURE else "caution"
        wider = evidence.also_watching([name for node in added.variables for name in node.names])
        chance = np.where(_goes_with(wider, model, added), 0, np.inf)
        name = phrase("with_shape", shape=shape, is_further=bool(shapes))
        proposal = Proposal(name, at_worst, chance, places=_places(wider, added))
        shapes.append(shape)
        alternatives.append(weigh(wider, proposal, model := larger))
        # Once a figure has moved, further terms only complete the picture.
        goes_on = evidence.in_full and budget.fits_allowed(fit.geometry) >= MOST_TERMS
        if model.fit.is_perfect or not (goes_on or alternatives[-1].grade == "sound"):
            break
        following = missed_term(model.fit, form := assess_form(model.fit))
    # A contrast of coefficients has no like in a model of another shape.
    given = [move.stated.estimand for one in alternatives[-1:] for move in one.moves]
    lost = [figure.estimand for figure in evidence.figures if figure.estimand not in given]
    has_lost = bool(lost) or (evidence.estimation.options.importance and sign.share > SOME_SHARE)
    blind_spot: Grade = "caution" if has_lost else "sound"
    shapes = [one for one in shapes if one.macro != "shape_freer"] or [_named(sign)]
    p_value = sign.p_value if sign.is_found else np.nan
    return [
        LinearityWrong(
            shapes,
            p_value,
            has_lost,
            model.fit.design.formula.tree if alternatives else None,
            alternatives=alternatives,
            blind_spot=blind_spot,
            subjects=lost,
        )
    ]


def _without_a_sign(evidence: Evidence) -> Case:
    fit, form = evidence.fit, evidence.form
    if not form.evidence and _is_free(fit):
        return LinearityFree()
    terms = filter(None, (form.best, form.bend))
    is_unconfirmed = any(one.classical_p < 0.05 and not one.is_confirmable for one in terms)
    if not form.evidence or fit.df < FEW_DF or is_unconfirmed:
        slopes = [
            f.estimand for f in evidence.figures if not all(one.has_groups for one in f.about)
        ]
        return LinearityUntested(blind_spot="caution" if slopes else "sound", subjects=slopes)
    if not (evidence.shows_refits and (best := form.best)):
        return LinearityFine()
    proposal = Proposal(phrase("with_shape", shape=_named(best), is_further=False), "sound", np.inf)
    tried = refit(evidence, proposal, lambda: _with(evidence.model, best, form)[0])
    return LinearityFine(alternatives=[tried])


def _is_free(fit: Fit) -> bool:
    parts = [part for term in fit.design.encoder.terms for part in term]
    means = np.unique(standardised(fit.predictor)[:5000].round(9))
    return (fit.df >= 4 and all(part.categorical for part in parts)) or len(
        means
    ) <= fit.rank < fit.df


def _other_cause(evidence: Evidence) -> Phrase | None:
    """The rows or the unused column without which, or with which, the curve goes away."""
    if len(rows := evidence.once(rows_behind_the_curve)):
        return phrase("without_units", units=evidence.design.rows.named_rows(np.sort(rows)))
    tried = (*evidence.once(periods_tried), *evidence.once(categories_tried))
    moving = (one for one in tried if one.alternative.grade != "sound")
    if best := max(moving, key=lambda one: one.gain, default=None):
        with suppress(InputError):
            fit = evidence.model.with_term((best.candidate.term,), evidence.addable).fit
            form = assess_form(fit)
            # Slopes that differ with the column are its doing too.
            left = (
                [name for node in form.best.variables for name in node.names] if form.best else []
            )
            if not (form.evidence and form.evidence.is_found) or best.candidate.column in left:
                return best.alternative.name
    return None


def _family_with_a_curve(design: Design) -> str:
    """The family whose own curve suits a response that cannot be negative, if there is one."""
    is_plain = design.formula.response.kind == "name" and not design.formula.offsets
    if not (design.family.is_least_squares and design.y.min() >= 0) or design.earlier_responses:
        return ""
    if np.isin(design.y, (0, 1)).all():
        return "" if design.absorbed else "logistic"
    return "poisson" if is_plain else ""


def _with(model: Model, sign: MissingTerm, form: Form) -> tuple[Model, MissingTerm]:
    """The model with the term. For a bend of the whole fit, with the nearest thing to it."""
    design = model.fit.design
    if sign.kind == "bend":
        if design.formula.offsets and not {*design.formula.offsets} & {*design.formula.variables}:
            return model.with_term(design.formula.offsets[:1], {}), replace(sign, kind="offset")
        terms = (design.formula.terms[at] for at in np.argsort(-model.fit.term_strengths))
        strongest = tuple(term[0] for term in terms if len(term) == 1)[:2]
        if not form.best and len(strongest) < 2:
            raise InputError("No term has that shape.")
        sign = form.best or replace(sign, kind="interaction", variables=strongest)
    first = sign.variables[0]
    if sign.kind == "interaction":
        return model.with_term(sign.variables, {}), sign
    text = {"square": "I(x^2)", "log": "log(x)", "wave": "ns(x, df = 4)"}.get(sign.kind)
    if not text:  # a polynomial through the codes, so that a step of one still has a meaning
        text = f"poly(x, {min(len(np.unique(design.columns[first.text].values)) - 1, 8)})"
    term = shaped(text, Node("group", parts=(first,)) if first.kind == "chain" else first)
    others = design.formula.terms
    if sign.kind in ("wave", "levels"):  # they include the line
        others = tuple(one for one in others if one != (first,))
    return model.with_formula(design.formula.tree_with([*others, (term,)]), {}), sign


def _goes_with(evidence: Evidence, model: Model, sign: MissingTerm) -> Array:
    """Marks the figures that the term shifts by more than its chance overlap would."""
    is_level = np.array([not figure.about for figure in evidence.figures])
    if not sign.variables:
        return np.ones(len(is_level), bool)
    columns = shape_columns(model.fit.design.evaluator(), (sign.kind, sign.variables))
    return is_level | (Addition.of_columns(evidence.task, columns).overlap_p < BEYOND_CHANCE)


def _places(evidence: Evidence, sign: MissingTerm) -> dict[Estimand, list[Setting]]:
    """Low and high values for the effects that the term makes uneven.

    That of a randomised variable is an average by design, whatever it depends on.
    """
    names = {name for node in sign.variables for name in node.names}
    involved = [one for one in evidence.model.covariates if names & {*one.node.names}]
    places = {}
    for figure in evidence.figures:
        change = figure.estimand
        if (
            not isinstance(change, Change)
            or isinstance(change, Policy)
            or not names & {*change.variable.node.names}
        ):
            continue
        others = [one for one in involved if one.variable != change.variable]
        if sign.kind == "interaction" and others and not (figure.is_randomised or change.within):
            places[figure.estimand] = [
                Setting(others[0].variable, x, _grain(others[0]))
                for x in typical_values(others[0], 2)
            ]
        elif sign.kind != "interaction" and not change.step.is_fixed:
            (covariate,) = figure.about
            places[change] = [
                Setting(change.variable, x, _grain(covariate))
                for x in typical_starts(covariate, change.step)
            ]
    return places


def _grain(covariate: Covariate) -> float:
    return float(usual_spread(covariate.column.values) / 50)


def _named(sign: MissingTerm) -> Phrase:
    kind = sign.kind if sign.kind in ("interaction", "bend", "levels", "offset") else "curve"
    variables = sign.variables
    if kind == "curve" and len(names := variables[0].names) == 1:  # in x, and not in its square
        variables = (Node("name", names[0]),)
    return phrase(f"shape_{kind}", variables=variables)
