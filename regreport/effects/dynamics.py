"""Whether an effect that unfolds over time is stated for its first period, or for good."""

from dataclasses import replace

import numpy as np

from ..design.design import Design
from ..formula.nodes import Node, Shifted
from ..inference.recommended import bounds_around_zero
from ..inference.task import IntervalTask
from ..model.fit import Fit
from .averages import all_estimates
from .covariates import Covariate
from .model import Model
from .steps import steps_for

# Standard errors by which the earlier responses' sum must fall short of 1. A series that wanders
# for ever reaches 3.4 once in twenty samples (Dickey and Fuller, with a trend).
SURELY_SETTLES = 3.4


def with_horizons(fit: Fit, covariates: list[Covariate], level: float) -> list[Covariate]:
    design, earlier = fit.design, {*fit.design.earlier_responses}
    feedback = _plain_feedback(design)
    model = Model(fit, covariates, level)
    settles = bool(feedback) and _settles(fit, model.task, feedback)
    names = (name for variable in design.formula.variables for name in variable.names)
    differenced = [name.source for name in names if isinstance(name, Shifted) and not name.is_lag]

    def timed(one: Covariate) -> Covariate:
        is_differenced = any(one.node in source.walk() for source in differenced)
        if earlier & {*one.node.names} or not (earlier or one.lags or is_differenced):
            return one
        # A season cannot last, and nor can a change in what is itself held still.
        is_passing = len(one.column.levels) > 2 or _is_change_in_another(one, covariates)
        if earlier and (is_passing or not settles):
            return one.at_once()
        lasting = replace(
            one, horizon="lasting", feedback=tuple(feedback), is_also_differenced=is_differenced
        )
        if feedback and not _is_bounded(replace(model, covariates=[lasting])):
            return one.at_once()
        return lasting

    return list(map(timed, covariates))


def _is_bounded(model: Model) -> bool:
    (covariate,) = model.covariates
    return model.interval(model.change(covariate, steps_for(covariate)[0])).exists


def _is_change_in_another(one: Covariate, covariates: list[Covariate]) -> bool:
    is_change = any(isinstance(name, Shifted) and not name.is_lag for name in one.node.names)
    others = (other.node.sources for other in covariates if other is not one)
    return is_change and any({*sources} & {*one.node.sources} for sources in others)


def _plain_feedback(design: Design) -> dict[int, int]:
    """The columns that are the response some periods earlier, each with that number.

    Empty unless every use of an earlier response is such a column, in a straight line.
    """
    formula, found = design.formula, {}
    terms = [coefficient.term for coefficient in design.coefficients]
    for index, term in enumerate([*formula.terms, formula.offsets]):
        names = [n for variable in term for n in variable.names if n in design.earlier_responses]
        if not names:
            continue
        # Beside a column that was lagged by hand, others may be too, and would go uncounted.
        if not isinstance(lag := names[0], Shifted):
            return {}
        present = term[0].with_nodes({Node("name", lag): lag.source}).bare
        is_plain = len(term) == terms.count(index) == 1 and present == formula.response.bare
        if not (is_plain and lag.is_lag and design.family.has_identity_link):
            return {}
        found[terms.index(index)] = lag.periods
    return found


def _settles(fit: Fit, task: IntervalTask, feedback: dict[int, int]) -> bool:
    """Whether a disturbance dies away, beyond doubt."""
    carried, contrast = np.zeros(max(feedback.values())), np.zeros(fit.design.x.shape[1])
    for column, periods in feedback.items():
        carried[periods - 1], contrast[column] = all_estimates(fit)[column], 1
    direction = fit.direction(contrast)
    if direction is None or np.abs(np.roots([1, *-carried])).max(initial=0) >= 1:
        return False
    robust = np.ravel(bounds_around_zero(task, direction[None]).std_error)[0]  # type: ignore[arg-type]
    error = np.fmax(robust, fit.sigma * np.linalg.norm(direction))
    return bool(1 - carried.sum() > SURELY_SETTLES * error)
