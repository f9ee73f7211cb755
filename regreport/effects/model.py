"""A fit that can be asked for any estimand, whichever fit that was first framed for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..design.building import with_formula
from ..design.design import Design
from ..design.encoder import offset_of
from ..design.new_rows import can_predict
from ..design.scale import scale_of
from ..formula.nodes import Node
from ..formula.terms import Term
from ..inference.estimates import Divisor, Target, interval_of
from ..inference.expressions import Expression
from ..inference.recommended import bounds_around_zero
from ..inference.task import IntervalTask, task_of
from ..model.fit import Fit
from ..model.fitting import fit_model
from ..periods.event_study import estimates_of
from ..periods.rollout import Rollout, treated_rows
from ..periods.untreated import Replicated, UntreatedFit
from ..results.estimands import (
    Change,
    Combination,
    Estimand,
    Policy,
    Scale,
    Scenario,
    Setting,
    Solution,
    Step,
    Switch,
    Variable,
)
from ..results.intervals import NO_INTERVAL, Estimate, Interval
from .averages import all_estimates, divisor_of
from .covariates import Covariate, find_covariates
from .steps import between_levels, change_for, cutoff_of

MOST_STEPS, NUDGE = 20, 1e-6  # in solving; the second of the variable's range


@dataclass(frozen=True)
class Model:
    """A fit with its variables."""

    fit: Fit
    covariates: Sequence[Covariate]
    level: float
    kept: Array | None = None  # of the covariates' rows, where the fit has only some
    reshaped: frozenset[str] = frozenset()  # columns whose terms are not those of the first fit

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.fit.design)

    @cached_property
    def task(self) -> IntervalTask:
        return task_of(self.fit, self.fit.basis.back, self.fit.estimates, self.level, 0, 0)

    @cached_property
    def _by_node(self) -> dict[Node, Covariate]:
        return {covariate.node: covariate for covariate in self.covariates}

    @cached_property
    def _lasting_coefficients(self) -> set[str]:
        """Those that mean what they meant. Beside x:z, that of x is its slope where z is 0."""
        terms = [{name for v in term for name in v.names} for term in self.fit.design.formula.terms]
        return {
            one.name
            for one in self.fit.design.coefficients
            if not (terms[one.term] & self.reshaped if one.term >= 0 else self.reshaped)
        }

    def change(self, covariate: Covariate, step: Step, within: Setting | None = None) -> Change:
        """The estimand for a step in one of its variables."""
        nesting = covariate.nesting
        return Change(
            self.scale,
            covariate.variable,
            step,
            within,
            cutoff=cutoff_of(covariate, step),
            horizon=covariate.horizon,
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
        if isinstance(change, Policy):
            return True
        covariate = self.covariate(change.variable)
        if not covariate or bool(covariate.feedback) != change.settles:
            return False
        return {covariate.horizon, change.horizon} != {"immediate", "lasting"}

    def measure(self, estimand: Estimand) -> tuple[float, Array | None]:
        """The estimate and its direction, which is None if this model cannot give it."""
        fit = self.fit
        if isinstance(estimand, Policy):
            return self._measure_policy(estimand)
        if isinstance(estimand, Change):
            return self._measure_change(estimand)
        if isinstance(estimand, Solution):
            return self._measure_solution(estimand)
        if isinstance(estimand, Scenario):
            return self._measure_scenario(estimand)
        if isinstance(estimand, Combination):
            if not {*estimand.tree.names} <= self._lasting_coefficients:
                return np.nan, None
            estimate, direction = Expression(estimand.tree).on(fit)
            return estimate - estimand.neutral, direction
        if estimand not in fit.coefficients:
            return np.nan, None
        index = fit.coefficients.index(estimand)
        return float(fit.estimates[index]), fit.basis.back[index]

    def _measure_policy(self, policy: Policy) -> tuple[float, Array | None]:
        """An event study has the direction of the ordinary estimate, for the checks' screens."""
        fit, design, weights = self.fit, self.fit.design, dict(policy.weights)
        contrast = np.array([weights.get(one.name, 0.0) for one in design.coefficients])
        is_alike = weights.keys() <= self._lasting_coefficients
        if not is_alike or (direction := fit.direction(contrast)) is None:
            return np.nan, None
        if policy.by_event_study:
            return self._event_study(policy).estimate, direction
        estimate = float(contrast @ all_estimates(fit))
        if not design.family.is_multiplicative or policy.outcome.kind == "count":
            return estimate, direction
        weights_on = design.weights * treated_rows(design, policy.switch)
        untreated = np.average(fit.fitted, weights=weights_on) * np.exp(-estimate)
        return untreated * np.expm1(estimate), untreated * direction

    @cached_property
    def _event_studies(self) -> dict[Switch, tuple[Replicated, Replicated]]:
        return {}

    def _event_study(self, policy: Policy) -> Estimate:
        design, switch = self.fit.design, policy.switch
        if switch not in self._event_studies:
            self._event_studies[switch] = UntreatedFit(
                design, Rollout.of(design, switch, {})
            ).average()
        return estimates_of(
            self._event_studies[switch][policy.outcome.kind != "count"], self.level
        )[0]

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
        how: dict[str, Any] = {"among": among, "absolute": change.outcome.kind != "count"}
        if change.at and change.at.variable == change.variable:
            how["start"] = np.array([change.at.value])
        elif change.at:
            if not (other := self.covariate(change.at.variable)) or covariate.is_tied_to(other):
                return np.nan, None
            how["held"] = other.setting(_value_in(other, change.at))
        estimate, gradient = change_for(self.fit, covariate, step, **how)
        return estimate, self.fit.direction(gradient)

    def _measure_scenario(self, scenario: Scenario) -> tuple[float, Array | None]:
        fit, design = self.fit, self.fit.design
        has_link = scenario.is_logit or scenario.outcome.kind == "count"
        if has_link == fit.family.has_identity_link or not can_predict(design, scenario.columns):
            return np.nan, None
        evaluate = design.evaluator(scenario.columns)
        (x,) = design.encoder.matrix(evaluate, 1)
        return float(
            x @ all_estimates(fit) + offset_of(design.formula, evaluate).sum()
        ), fit.direction(x)

    def _measure_solution(self, solution: Solution) -> tuple[float, Array | None]:
        """Newton's method from the stated value. The direction is that of the delta method."""
        x = float(solution.columns[name := solution.outcome.subject.text].values[0])
        for _ in range(MOST_STEPS):
            if not (found := self._tangent(solution, x)):
                break
            here, direction, slope, _ = found
            x += (step := (solution.target - here) / slope)
            if abs(step) < NUDGE * np.ptp(self.fit.design.columns[name].values):
                return x, -direction / slope
        return np.nan, None

    def _tangent(self, solution: Solution, x: float) -> tuple[float, Array, float, Array] | None:
        """The linear predictor there and its slope, each with its direction."""
        name, columns = solution.outcome.subject.text, solution.columns
        nudge = NUDGE * np.ptp(self.fit.design.columns[name].values)
        moved = (columns[name].with_values(np.array([value])) for value in (x, x + nudge))
        (here, near), (there, far) = (
            self._measure_scenario(replace(solution.start, columns={**columns, name: one}))
            for one in moved
        )
        if near is None or far is None or not abs(there - here) > 0:
            return None
        return here, near, (there - here) / nudge, (far - near) / nudge

    def _divisor(self, estimand: Estimand, estimate: float, along: Array) -> Divisor | None:
        """What makes its interval lopsided: a slope that it is read off, or what settles."""
        if isinstance(estimand, Solution) and (found := self._tangent(estimand, estimate)):
            return Divisor.of(along, -found[3] / found[2])
        covariate = self.covariate(estimand.variable) if isinstance(estimand, Change) else None
        return divisor_of(self.fit, covariate.feedback, along) if covariate else None

    def estimate(self, estimand: Estimand) -> float:
        estimate, direction = self.measure(estimand)
        return np.nan if direction is None else estimate

    def interval(self, estimand: Estimand) -> Interval:
        return self.intervals([estimand])[0]

    def intervals(self, estimands: Sequence[Estimand]) -> list[Interval]:
        """The recommended interval of each."""
        found = [NO_INTERVAL] * len(estimands)
        measured = [(at, *self.measure(one)) for at, one in enumerate(estimands)]
        given = [(at, estimate, along) for at, estimate, along in measured if along is not None]
        if not given:
            return found
        bounds = bounds_around_zero(self.task, np.array([along for _, _, along in given]))
        for index, (at, estimate, along) in enumerate(given):
            estimand = estimands[at]
            if isinstance(estimand, Policy) and estimand.by_event_study:
                found[at] = self._event_study(estimand)
                continue
            target = Target(estimate, index, divisor=self._divisor(estimand, estimate, along))
            found[at] = interval_of(target, bounds, np.zeros((len(given), 1)))
        return found

    def refitted(self, design: Design, kept: Array | None = None) -> "Model":
        """The same variables in another design, which has the rows `kept` of this one's.

        Where that cannot be fitted, it raises an `InputError`.
        """
        fit, old = fit_model(design, is_refit=True), self.fit.design
        terms, covariates = design.formula.terms, self.covariates
        if terms == old.formula.terms:
            return Model(fit, covariates, self.level, kept)
        changed = {
            name for term in {*terms} ^ {*old.formula.terms} for v in term for name in v.names
        }
        if reshaped := changed & {*old.columns}:
            covariates = [self._timed(one, design) for one in find_covariates(design)]
            return Model(fit, covariates, self.level, reshaped=self.reshaped | reshaped)
        places = [terms.index(term) for term in old.formula.terms]  # main effects stand first
        covariates = [replace(c, terms=tuple(places[t] for t in c.terms)) for c in covariates]
        return Model(fit, covariates, self.level, kept)

    def _timed(self, other: Covariate, design: Design) -> Covariate:
        """A variable of another design, followed over the same periods as here."""
        if not (known := self._by_node.get(other.node)) or not known.horizon:
            return other
        if known.horizon == "immediate":
            return other.at_once()
        carried = {self.fit.design.coefficients[column] for column in known.feedback}
        feedback = tuple(at for at, one in enumerate(design.coefficients) if one in carried)
        return replace(other, horizon="lasting", feedback=feedback)

    def without_rows(self, dropped: Array, one_case: bool = False) -> "Model":
        """A refit without the rows or, with `one_case`, without one case of each."""
        design = replace(self.fit.design, nearby=self.fit.predictor)
        if one_case:
            return self.refitted(*design.without(dropped))
        kept = np.delete(np.arange(self.fit.rows), dropped)
        return self.refitted(design.take(kept), kept)

    def with_formula(self, tree: Node, columns: Mapping[str, Column]) -> "Model":
        """A refit that may use further columns. Rows that have no value in those are left out."""
        design = self.fit.design
        more = {name: columns[name] for name in tree.names if name not in design.columns}
        if not any(column.missing.any() for column in more.values()):
            return self.refitted(with_formula(design, tree, more))
        kept = np.flatnonzero(~np.any([column.missing for column in more.values()], axis=0))
        more = {name: column.take(kept) for name, column in more.items()}
        return self.refitted(with_formula(design.take(kept), tree, more), kept)

    def with_term(self, term: Term, columns: Mapping[str, Column]) -> "Model":
        return self.with_formula(self.fit.design.formula.tree_adding(term), columns)


def _value_in(covariate: Covariate, setting: Setting) -> float:
    """The setting's value as the covariate codes it, or NaN for a level that it lacks."""
    if (levels := covariate.column.levels) == setting.variable.levels:
        return setting.value
    return levels.index(setting.text) if setting.text in levels else np.nan
