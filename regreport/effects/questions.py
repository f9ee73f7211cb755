"""What the client asked of a fit: comparisons, contrasts, and the variables that come first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError, concerning, nearest, quoted
from ..core.options import Options
from ..data.files.header import name_key
from ..formula.nodes import Node
from ..formula.syntax import parse, typed_names
from ..inference.estimates import Contrasts, Target
from ..inference.expressions import Curved, Expression
from ..model.fit import Fit
from .comparisons import Comparison, compare
from .covariates import Covariate

MANY_LEVELS, LARGE_MODEL = 100, 2_000_000  # the second in rows × coefficients
FEW_GROUPS = 6  # up to here all pairs are compared unasked; among more, one gap shows the range


@dataclass(frozen=True)
class Contrast:
    name: str  # empty if none was given
    text: str
    expression: Expression
    target: Target | None = None  # less its neutral value; None if it cannot be estimated
    denominators: tuple[Target, ...] = ()
    curved: Curved | None = None


@dataclass(frozen=True)
class Questions:
    comparisons: list[Comparison]
    contrasts: list[Contrast]
    randomised: list[Covariate]
    focus: list[Covariate]  # the first matters most; empty if every variable is of interest
    silent: list[Node]  # those in focus that a contrast speaks for
    has_own_lead: bool  # predictions or importance, which leave less room for the variables

    def is_randomised(self, covariate: Covariate) -> bool:
        return any(one.node == covariate.node for one in self.randomised)


def ask(fit: Fit, covariates: list[Covariate], contrasts: Contrasts, options: Options) -> Questions:
    randomised = named(covariates, options.randomised, "--randomised")
    comparisons = [_comparison(fit, covariates, text, contrasts) for text in options.compare]
    own = [_contrast(fit, name, text, contrasts) for name, text in options.contrast.items()]
    chosen = {covariate.node for covariate in named(covariates, options.focus, "--focus")}
    focus = [one.covariate for one in comparisons] + [d for d in covariates if d.node in chosen]
    contrasted = [found for one in own for found in variables_in(one.expression, fit, covariates)]
    # A lone contrast of slopes is easier to read beside them. A factor's gaps would only repeat it.
    is_told = len(own) == 1 and not any(covariate.column.levels for covariate in contrasted)
    silent = [] if is_told else [d.node for d in contrasted if all(d is not f for f in focus)]
    focus += contrasted + randomised * (not options.focus)
    focus = focus or _in_every_model(covariates, options)
    focus = list({covariate.node: covariate for covariate in focus}.values())
    factors = [covariate for covariate in covariates if covariate.column.is_categorical]
    done = [one.covariate.node for one in comparisons]
    comparisons += [
        compare(fit, factor, None, False, contrasts)
        for factor in focus or factors[: len(factors) == 1]
        if 0 < len(factor.column.levels) <= FEW_GROUPS and factor.node not in done
    ]
    has_own_lead = options.importance or options.predict is not None
    return Questions(comparisons, own, randomised, focus, silent, has_own_lead)


def only_adjusted_for(fit: Fit, covariates: list[Covariate], options: Options) -> list[Covariate]:
    """In a large model, the factors of many levels that nothing asks about."""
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


def variables_in(expression: Expression, fit: Fit, covariates: list[Covariate]) -> list[Covariate]:
    terms = [fit.design.coefficients[column].term for column in expression.columns(fit)]
    return list({d.node: d for term in terms for d in covariates if term in d.terms}.values())


def named(covariates: list[Covariate], typed: Sequence[str], flag: str) -> list[Covariate]:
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
    return [covariate.name, str(covariate.node), *covariate.node.sources, *made]


def _in_every_model(covariates: list[Covariate], options: Options) -> list[Covariate]:
    """What is set beside other models is presumably a variable that they all share."""
    others = [typed_names(parse(text).parts[-1]) for text in options.beside.values()]
    return [
        covariate
        for covariate in covariates * bool(others)
        if all(
            "." in names or {*map(name_key, covariate.node.sources)} <= {*map(name_key, names)}
            for names in others
        )
    ]


def _comparison(
    fit: Fit, covariates: list[Covariate], text: str, contrasts: Contrasts
) -> Comparison:
    is_whole = any(text == covariate.name for covariate in covariates)  # as I(a | b) is
    sides = [side.strip(" `") for side in text.split("|", int(not is_whole))]
    covariate, *by = (named(covariates, [side], "--compare")[0] for side in sides)
    with concerning(f"--compare {quoted(text)}"):
        return compare(fit, covariate, by[0] if by else None, True, contrasts)


def _contrast(fit: Fit, name: str, text: str, contrasts: Contrasts) -> Contrast:
    with concerning(f"--contrast {quoted(name)}"):
        expression = Expression.of(text, fit)
        estimate, direction = expression.on(fit)
    name, columns = name if name != text else "", expression.columns(fit)
    is_linear = expression.is_linear(fit)
    if direction is None or not (is_linear or np.isin(columns, fit.basis.kept).all()):
        return Contrast(name, text, expression)
    target = contrasts.add(direction, estimate - expression.neutral, is_own=not is_linear)
    if is_linear:
        return Contrast(name, text, expression, target)
    below = (one.on(fit) for one in expression.denominators())
    denominators = tuple(contrasts.add(along, value) for value, along in below if along is not None)
    places = np.searchsorted(fit.basis.kept, columns)
    curved = Curved(target.index, expression, places, np.zeros(len(places)))
    return Contrast(name, text, expression, target, denominators, curved)
