"""Effects worked out again from scratch, as a rerun with fewer rows or another term gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError
from ..formula.nodes import Node
from ..inference.estimates import Interval
from ..inference.recommended import interval_around
from ..inference.task import task_of
from ..model.design import Design, with_formula
from ..model.fit import Fit, fit_model
from .marginal import Effect
from .questions import Contrast
from .steps import change_for

Quantity = Effect | Contrast | None  # None stands for the last coefficient
_NONE = Interval(np.nan, np.nan, np.nan)


def without_rows(
    fit: Fit,
    quantities: Sequence[Quantity],
    dropped: Array,
    level: float | None,
    one_case: bool = False,
) -> list[Interval]:
    """Without a level, only the estimates are given."""
    kept = np.delete(np.arange(fit.rows), dropped)
    design = replace(fit.design, nearby=fit.predictor)
    design, kept = design.without(dropped) if one_case else (design.take(kept), kept)
    return on_design(design, quantities, level, kept)


def on_design(
    design: Design,
    quantities: Sequence[Quantity],
    level: float | None,
    kept: Array | slice = slice(None),
) -> list[Interval]:
    """`kept` says which of the first fit's rows the design has."""
    try:
        refit = fit_model(design, is_refit=True)
    except InputError:  # too few rows are left, or they separate
        return [_NONE] * len(quantities)
    return _on_refit(refit, quantities, kept, level)


def with_term(
    fit: Fit,
    quantities: Sequence[Quantity],
    term: Node,
    columns: Mapping[str, Column],
    level: float | None,
) -> list[Interval]:
    """Rows that have no value for the term are left out."""
    column, formula = columns[name := term.names[0]], fit.design.formula
    kept = np.flatnonzero(~column.missing)
    tree = formula.tree_adding((term,))
    design = with_formula(fit.design.take(kept), tree, {name: column.take(kept)})

    def renumbered(quantity: Quantity) -> Quantity:
        """A main effect stands before the interactions."""
        if not isinstance(quantity, Effect):
            return quantity
        places = (design.formula.terms.index(formula.terms[t]) for t in quantity.covariate.terms)
        return replace(quantity, covariate=replace(quantity.covariate, terms=tuple(places)))

    refit = fit_model(design, is_refit=True)
    return _on_refit(refit, list(map(renumbered, quantities)), kept, level)


def _on_refit(
    refit: Fit, quantities: Sequence[Quantity], kept: Array | slice, level: float | None
) -> list[Interval]:
    task = task_of(refit, refit.basis.back, refit.estimates, level, 0, 0) if level else None
    results = []
    for quantity in quantities:
        estimate, direction = _estimated(refit, quantity, kept)
        if task:
            results.append(interval_around(task, estimate, direction))
        else:
            results.append(_NONE if direction is None else replace(_NONE, estimate=estimate))
    return results


def _estimated(refit: Fit, quantity: Quantity, kept: Array | slice) -> tuple[float, Array | None]:
    if quantity is None:
        return float(refit.estimates[-1]), refit.basis.back[-1]
    if isinstance(quantity, Contrast):
        estimate, direction = quantity.expression.on(refit)
        return estimate - quantity.expression.neutral, direction
    covariate = replace(quantity.covariate, column=quantity.covariate.column.take(kept))
    if np.ptp(covariate.column.values) == 0:
        return np.nan, None
    among = quantity.within.rows[kept] if quantity.within else None
    estimate, gradient = change_for(refit, covariate, quantity.step, among=among)
    return estimate, refit.direction(gradient)
