"""What the client asked of a fit: comparisons, contrasts, and the variables that come first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import InputError, concerning, nearest, quoted
from ..core.options import Options
from ..data.header import name_key
from ..design.design import Design
from ..formula.nodes import Node
from ..formula.syntax import parse, typed_names
from ..inference.estimates import Contrasts, Target
from ..inference.expressions import Curved, Expression
from ..model.fit import Fit
from ..results.estimands import Combination
from .claims import Claim
from .comparisons import Comparison, compare
from .covariates import Covariate, find_covariates
from .model import Model
from .steps import typed_step

MANY_LEVELS, LARGE_MODEL = 100, 2_000_000  # the second in rows × coefficients
FEW_GROUPS = 6  # up to here all pairs are compared unasked; among more, one gap shows the range


@dataclass(frozen=True)
class Contrast:
    """Arithmetic on the coefficients, and where its estimate is."""

    estimand: Combination
    expression: Expression
    about: tuple[Covariate, ...]
    claim: Claim | None = None  # None if it cannot be estimated
    denominators: tuple[Target, ...] = ()
    curved: Curved | None = None


@dataclass(frozen=True)
class Questions:
    comparisons: list[Comparison]
    contrasts: list[Contrast]
    focus: list[Covariate]  # the first matters most; empty if every variable is of interest
    silent: list[Node]  # those in focus that a contrast speaks for
    has_own_lead: bool  # predictions or importance, which leave less room for the variables


def with_randomised(covariates: list[Covariate], options: Options) -> list[Covariate]:
    nodes = {one.node for one in named(covariates, options.randomised, "--randomised")}
    return [replace(one, is_randomised=one.node in nodes) for one in covariates]


def with_steps(covariates: list[Covariate], options: Options, fit: Fit) -> list[Covariate]:
    steps = {}
    for typed, size in options.step.items():
        for one in named(covariates, [typed], "--step"):
            if one.node.sources[1:] and name_key(typed) in map(name_key, one.node.sources):
                raise InputError(
                    f"--step {quoted(typed)} is only part of {one.node.bare}, which moves "
                    "as a whole. Give the step for that."
                )
            with concerning(f"--step {quoted(typed)}"):
                steps[one.node] = typed_step(
                    one, size, one.is_straight and fit.family.has_identity_link
                )
    return [replace(one, step=steps.get(one.node)) for one in covariates]


def steps_kept(options: Options, design: Design) -> dict[str, str]:
    """Those of --step whose variables are still numbers in another design."""
    numbers = (one for one in find_covariates(design) if not one.has_groups) if options.step else ()
    known = {name_key(name) for one in numbers for name in _names(one)}
    return {typed: size for typed, size in options.step.items() if name_key(typed) in known}


def ask(model: Model, contrasts: Contrasts, options: Options) -> Questions:
    covariates = list(model.covariates)
    randomised = named(covariates, options.randomised, "--randomised")
    comparisons = [_comparison(model, text, contrasts) for text in options.compare]
    asked = [_contrast(model, name, text, contrasts) for name, text in options.contrast.items()]
    chosen = {covariate.node for covariate in named(covariates, options.focus, "--focus")}
    focus = [one.covariate for one in comparisons] + [d for d in covariates if d.node in chosen]
    contrasted = [covariate for contrast in asked for covariate in contrast.about]
    # A lone contrast of slopes is easier to read beside them. A factor's gaps would only repeat it.
    is_told = len(asked) == 1 and not any(covariate.column.levels for covariate in contrasted)
    silent = [] if is_told else [d.node for d in contrasted if all(d is not f for f in focus)]
    focus += contrasted if options.focus else contrasted + randomised
    focus = focus or _in_every_model(covariates, options)
    focus = list({covariate.node: covariate for covariate in focus}.values())
    factors = [covariate for covariate in covariates if covariate.column.is_categorical]
    done = [one.covariate.node for one in comparisons]
    comparisons += [
        compare(model, factor, None, False, contrasts)
        for factor in focus or (factors if len(factors) == 1 else [])
        if 0 < len(factor.column.levels) <= FEW_GROUPS and factor.node not in done
    ]
    has_own_lead = options.importance or options.predict is not None
    return Questions(comparisons, asked, focus, silent, has_own_lead)


def only_adjusted_for(fit: Fit, covariates: list[Covariate], options: Options) -> list[Covariate]:
    """The factors of many levels in a large model that nothing asks about."""
    asked = " ".join(
        [*options.focus, *options.compare, *options.randomised, *options.contrast.values()]
    )
    large = [
        covariate
        for covariate in covariates
        if len(covariate.column.levels) > MANY_LEVELS
        and fit.q.size > LARGE_MODEL
        and not any(name_key(name) in name_key(asked) for name in _names(covariate))
    ]
    return large if len(large) < len(covariates) else []


def variables_in(expression: Expression, model: Model) -> tuple[Covariate, ...]:
    terms = [model.fit.design.coefficients[at].term for at in expression.columns(model.fit)]
    return tuple(
        {c.node: c for term in terms for c in model.covariates if term in c.terms}.values()
    )


def named(covariates: Sequence[Covariate], typed: Sequence[str], flag: str) -> list[Covariate]:
    found = []
    for wanted in typed:
        matches = [one for one in covariates if name_key(wanted) in map(name_key, _names(one))]
        if not matches:
            hint = nearest(wanted, [covariate.name for covariate in covariates])
            raise InputError(f"{flag} {quoted(wanted)} is not a predictor in the formula. {hint}")
        found += [covariate for covariate in matches if covariate.name == wanted] or matches
    return found


def _names(covariate: Covariate) -> list[str]:
    made = [c.text for c, source in covariate.computed.items() if covariate.node in source.walk()]
    return [
        covariate.name,
        str(covariate.node),
        str(covariate.node.bare),
        *covariate.node.sources,
        *made,
    ]


def _in_every_model(covariates: list[Covariate], options: Options) -> list[Covariate]:
    """What is set beside other models is presumably a variable that they all share."""
    others = [typed_names(parse(x).parts[-1]) for x in options.beside.values() if "~" in x]
    return [
        covariate
        for covariate in covariates
        if others
        and all(
            "." in names or {*map(name_key, covariate.node.sources)} <= {*map(name_key, names)}
            for names in others
        )
    ]


def _comparison(model: Model, text: str, contrasts: Contrasts) -> Comparison:
    covariates = model.covariates
    is_whole = any(text == covariate.name for covariate in covariates)  # as I(a | b) is
    sides = [side.strip(" `") for side in text.split("|", int(not is_whole))]
    covariate, *by = (named(covariates, [side], "--compare")[0] for side in sides)
    with concerning(f"--compare {quoted(text)}"):
        return compare(model, covariate, by[0] if by else None, True, contrasts)


def combination_of(expression: Expression, fit: Fit) -> Combination:
    labels = {one.name: one.label for one in fit.design.coefficients}
    labels = {name: f"[{x}]" if re.search("[:×]", x) else x for name, x in labels.items()}
    written = expression.tree.show(labels.__getitem__).replace(" - ", " − ")
    return Combination(
        expression.tree,
        f"exp({written})" if expression.is_exponent else written,
        neutral=expression.neutral,
        is_exponent=expression.is_exponent,
    )


def _contrast(model: Model, name: str, text: str, contrasts: Contrasts) -> Contrast:
    fit = model.fit
    with concerning(f"--contrast {quoted(name)}"):
        expression = Expression.of(text, fit)
        estimand = replace(
            combination_of(expression, fit), text=text, name=name if name != text else ""
        )
        estimate, direction = model.measure(estimand)
    contrast = Contrast(estimand, expression, variables_in(expression, model))
    columns, is_linear = expression.columns(fit), expression.is_linear(fit)
    if direction is None or not (is_linear or np.isin(columns, fit.basis.kept).all()):
        return contrast
    target = contrasts.add(direction, estimate, is_own=not is_linear)
    contrast = replace(contrast, claim=Claim(estimand, target, contrast.about))
    if is_linear:
        return contrast
    below = (one.on(fit) for one in expression.denominators())
    denominators = tuple(contrasts.add(along, value) for value, along in below if along is not None)
    places = np.searchsorted(fit.basis.kept, columns)
    curved = Curved(target.index, expression, places, np.zeros(len(places)))
    return replace(contrast, denominators=denominators, curved=curved)
