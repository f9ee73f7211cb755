"""A fit that can be asked for any estimand, whichever fit that was first framed for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError
from ..design.building import with_formula
from ..design.design import Design
from ..design.scale import scale_of
from ..formula.nodes import Node
from ..inference.expressions import Expression
from ..inference.recommended import interval_around
from ..inference.task import IntervalTask, task_of
from ..model.fit import Fit
from ..model.fitting import fit_model
from ..results.estimands import Change, Combination, Estimand, Scale, Setting, Step, Variable
from ..results.intervals import NO_INTERVAL, Interval
from .averages import divisor_of
from .covariates import Covariate
from .steps import between_levels, change_for, cutoff_of


@dataclass(frozen=True)
class Model:
    """A fit with its variables."""

    fit: Fit
    covariates: Sequence[Covariate]
    level: float
    kept: Array | slice | None = None  # of the covariates' rows, where the fit has only some

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.fit.design)

    @cached_property
    def task(self) -> IntervalTask:
        return task_of(self.fit, self.fit.basis.back, self.fit.estimates, self.level, 0, 0)

    @cached_property
    def _by_node(self) -> dict[Node, Covariate]:
        return {covariate.node: covariate for covariate in self.covariates}

    def change(self, covariate: Covariate, step: Step, within: Setting | None = None) -> Change:
        """The estimand for a step in one of its variables."""
        nesting = covariate.nesting
        return Change(
            self.scale,
            covariate.variable,
            step,
            within,
            cutoff_of(covariate, step),
            covariate.horizon,
            settles=bool(covariate.feedback),
            lags=covariate.lags,
            moves_offset=any(use in self.fit.design.formula.offsets for use in covariate.uses),
            has_jump=covariate.has_jump,
            nested=(nesting.outer, nesting.inner) if nesting else None,
        )

    def covariate(self, variable: Variable) -> Covariate | None:
        """That variable, if this model has it in the same form."""
        found = self._by_node.get(variable.node)
        if not found or bool(found.column.levels) != bool(variable.levels):
            return None
        if self.kept is None:
            return found
        column = found.column.take(self.kept)
        return replace(found, column=column) if np.ptp(column.values) else None

    def rows_within(self, group: Setting) -> Array | None:
        covariate = self.covariate(group.variable)
        return covariate.column.values == _value_in(covariate, group) if covariate else None

    def means_the_same(self, change: Change) -> bool:
        """Whether it has the variable, and follows a change in it for as long."""
        covariate = self.covariate(change.variable)
        if not covariate or bool(covariate.feedback) != change.settles:
            return False
        return {covariate.horizon, change.horizon} != {"immediate", "lasting"}

    def measure(self, estimand: Estimand) -> tuple[float, Array | None]:
        """The estimate and its direction, which is None if this model cannot give it."""
        fit = self.fit
        if isinstance(estimand, Change):
            return self._measure_change(estimand)
        if isinstance(estimand, Combination):
            if not {*estimand.tree.names} <= {one.name for one in fit.design.coefficients}:
                return np.nan, None
            estimate, direction = Expression(estimand.tree).on(fit)
            return estimate - estimand.neutral, direction
        if estimand not in fit.coefficients:
            return np.nan, None
        index = fit.coefficients.index(estimand)
        return float(fit.estimates[index]), fit.basis.back[index]

    def _measure_change(self, change: Change) -> tuple[float, Array | None]:
        covariate, step = self.covariate(change.variable), change.step
        among = self.rows_within(change.within) if change.within else None
        if not covariate or (change.within and among is None):
            return np.nan, None
        if step.kind == "level":
            ends = (Setting(change.variable, value) for value in (step.start, step.end))
            step = between_levels(*(_value_in(covariate, end) for end in ends))
            if np.isnan(step.size):
                return np.nan, None
        estimate, gradient = change_for(self.fit, covariate, step, among=among)
        return estimate, self.fit.direction(gradient)

    def estimate(self, estimand: Estimand) -> float:
        estimate, direction = self.measure(estimand)
        return np.nan if direction is None else estimate

    def interval(self, estimand: Estimand) -> Interval:
        """The recommended interval."""
        (estimate, direction), divisor = self.measure(estimand), None
        covariate = self.covariate(estimand.variable) if isinstance(estimand, Change) else None
        if covariate and self.kept is None:
            divisor = divisor_of(self.fit, covariate.feedback, direction)
        return interval_around(self.task, estimate, direction, divisor)

    def refitted(self, design: Design, kept: Array | slice = slice(None)) -> "Model":
        """The same variables in another design, which has the rows `kept` of this one's.

        Where that cannot be fitted, it raises an `InputError`.
        """
        fit, old, new = fit_model(design, is_refit=True), self.fit.design.formula, design.formula
        covariates = self.covariates
        if new.terms != old.terms:  # a main effect stands before the interactions
            places = [new.terms.index(term) for term in old.terms]
            covariates = [replace(c, terms=tuple(places[t] for t in c.terms)) for c in covariates]
        return Model(fit, covariates, self.level, kept)

    def without_rows(self, dropped: Array, one_case: bool = False) -> "Model":
        """A refit without the rows or, with `one_case`, without one case of each."""
        design = replace(self.fit.design, nearby=self.fit.predictor)
        if one_case:
            return self.refitted(*design.without(dropped))
        kept = np.delete(np.arange(self.fit.rows), dropped)
        return self.refitted(design.take(kept), kept)

    def with_term(self, term: Node, columns: Mapping[str, Column]) -> "Model":
        """Rows that have no value for the term are left out."""
        design, column = self.fit.design, columns[name := term.names[0]]
        kept = np.flatnonzero(~column.missing)
        tree = design.formula.tree_adding((term,))
        return self.refitted(with_formula(design.take(kept), tree, {name: column.take(kept)}), kept)


def _value_in(covariate: Covariate, setting: Setting) -> float:
    """The setting's value as the covariate codes it, or NaN for a level that it lacks."""
    if (levels := covariate.column.levels) == setting.variable.levels:
        return setting.value
    return levels.index(setting.text) if setting.text in levels else np.nan


def intervals_by(
    refit: Callable[[], Model], estimands: Sequence[Estimand], only_estimates: bool = False
) -> list[Interval]:
    """What a refit gives, or nothing where too few rows are left or they separate."""
    try:
        model = refit()
    except InputError:
        return [NO_INTERVAL] * len(estimands)
    if only_estimates:
        return [replace(NO_INTERVAL, estimate=model.estimate(one)) for one in estimands]
    return list(map(model.interval, estimands))
