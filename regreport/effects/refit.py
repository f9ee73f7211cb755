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
from ..model.design import with_formula
from ..model.fit import Fit, fit_model
from .marginal import Effect
from .steps import change_for

_NONE = Interval(np.nan, np.nan, np.nan)


def without_rows(
    fit: Fit, effects: Sequence[Effect | None], dropped: Array, level: float | None
) -> list[Interval]:
    """None stands for the last coefficient. Without a level, only the estimates are given."""
    kept = np.delete(np.arange(fit.rows), dropped)
    try:
        refit = fit_model(fit.design.take(kept), is_refit=True)
    except InputError:  # too few rows are left, or they separate
        return [_NONE] * len(effects)
    return _on_refit(refit, effects, kept, level)


def with_term(
    fit: Fit, effect: Effect | None, term: Node, unused: Mapping[str, Column], level: float
) -> Interval:
    """Rows that have no value for the term are left out."""
    column = unused[name := term.names[0]]
    kept = np.flatnonzero(~column.missing)
    tree = fit.design.formula.tree_adding((term,))
    design = with_formula(fit.design.take(kept), tree, {name: column.take(kept)})
    if effect:  # a main effect stands before the interactions
        places = [
            design.formula.terms.index(fit.design.formula.terms[t]) for t in effect.covariate.terms
        ]
        effect = replace(effect, covariate=replace(effect.covariate, terms=tuple(places)))
    return _on_refit(fit_model(design, is_refit=True), [effect], kept, level)[0]


def _on_refit(
    refit: Fit, effects: Sequence[Effect | None], kept: Array, level: float | None
) -> list[Interval]:
    task = task_of(refit, refit.basis.back, refit.estimates, level, 0, 0) if level else None
    results = []
    for effect in effects:
        if effect is None:
            estimate, direction = float(refit.estimates[-1]), refit.basis.back[-1]
        else:
            covariate = replace(effect.covariate, column=effect.covariate.column.take(kept))
            if np.ptp(covariate.column.values) == 0:
                results.append(_NONE)
                continue
            estimate, gradient = change_for(refit, covariate, effect.step)
            if (found := refit.direction(gradient)) is None:
                results.append(_NONE)
                continue
            direction = found
        results.append(
            interval_around(task, estimate, direction)
            if task
            else replace(_NONE, estimate=estimate)
        )
    return results
