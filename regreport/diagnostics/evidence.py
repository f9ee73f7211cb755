"""Everything that is measured of one fit. Each thing is measured when it is first asked for."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..answers.choice import Answer
from ..answers.estimation import Estimation
from ..core.arrays import Array, ratio
from ..core.column import Column
from ..design.design import Design
from ..effects.claims import Claim
from ..effects.covariates import Covariate
from ..effects.model import Model
from ..effects.predictions import estimand_of
from ..inference.coverage.audit import Audit
from ..inference.estimates import Estimates
from ..inference.pooling import shifts_between_sets
from ..inference.recommended import bounds_around_zero
from ..inference.task import IntervalTask
from ..model.fit import Fit
from ..model.spread import Spread
from ..periods.times import times_of
from ..results.checks import Balance, Check, Inflation
from ..results.estimands import Change, Coefficient, Estimand
from ..results.intervals import Interval
from ..results.periods import Forecast
from ..results.questions import Predictions
from .balance import measure_balance
from .classification import Classification, classify
from .collinearity import variance_inflation
from .columns import Grouping, groupings_of, numbers_of
from .form import Form, assess_form
from .influence import Influence, measure_influence
from .left_out import LeftOut, compare_left_out
from .tests import run_checks

Found = TypeVar("Found")
FEW_DF = 10  # with fewer residual degrees of freedom, a passed test means nothing
NOTICEABLE = 0.1  # of an effect: with many rows, far less is already beyond its interval
SMALL_DESIGN = 50_000  # rows × coefficients: up to here a refit takes a few milliseconds


@dataclass(frozen=True)
class Watched:
    """A figure of page one, which another analysis might move."""

    estimand: Estimand
    about: tuple[Covariate, ...]
    interval: Interval  # as it would be alone
    direction: Array
    noticeable: float  # the least shift that a reader would care about
    widening: float = 1.0
    states_width: bool = True  # false where page one gives a single case's range instead
    gap_share: float = 0.0  # of its variance, that is due to imputed values

    @property
    def gap_widening(self) -> float:
        """How much wider its interval is than that of one completed set."""
        return float(1 / np.sqrt(1 - self.gap_share))

    @property
    def is_randomised(self) -> bool:
        return bool(self.about) and all(one.is_randomised for one in self.about)


@dataclass(frozen=True)
class Evidence:
    estimation: Estimation
    answer: Answer
    unused: Mapping[str, Column]
    unused_left_out: Mapping[str, Column]  # on the rows with a missing value
    spread: Spread | None
    predictions: Predictions | None
    in_full: bool  # else it is a trial, which needs no alternatives that are only shown
    other: Estimation | None = None  # with the missing values treated the other way
    forecast: Forecast | None = None
    audit: Audit | None = None
    _found: dict[Callable[..., Any], Any] = field(default_factory=dict)

    def once(self, search: Callable[["Evidence"], Found]) -> Found:
        """What a search finds, which several concerns may ask for."""
        if search not in self._found:
            self._found[search] = search(self)
        return self._found[search]

    def with_audit(self, estimation: Estimation, audit: Audit) -> "Evidence":
        audited = copy(self)  # keeps what has been measured
        vars(audited).update(estimation=estimation, audit=audit)
        return audited

    def also_watching(self, columns: Collection[str]) -> "Evidence":
        """With the figures of these columns too, where page one only says if they are clear."""
        answer = self.answer
        more = [
            s for s in answer.unstated if s.covariate and {*s.covariate.node.names} & {*columns}
        ]
        statements = (*answer.statements, *more)
        return (
            replace(self, answer=replace(answer, statements=statements), _found={})
            if more
            else self
        )

    @property
    def model(self) -> Model:
        return self.estimation.model

    @property
    def fit(self) -> Fit:
        return self.estimation.fit

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def estimates(self) -> Estimates:
        return self.estimation.estimates

    @property
    def claims(self) -> list[Claim]:
        """Those of page one. Where it has none, its scenarios stand in, or else the effects."""
        estimation = self.estimation
        return self.answer.claims or estimation.scenarios or [e.claim for e in estimation.effects]

    @property
    def shows_refits(self) -> bool:
        """Whether an analysis that is unlikely to move anything is worth a refit."""
        return self.in_full and self.fit.q.size <= SMALL_DESIGN

    @cached_property
    def figures(self) -> list[Watched]:
        """The claims of page one, and then its predictions."""
        found, directions = [], self.estimation.task.geometry.directions
        predicted = self._predicted(self.predictions) if self.predictions else []
        for claim in self.answer.claims if predicted else self.claims:
            target, is_level = claim.target, isinstance(claim.estimand, Coefficient)
            least = NOTICEABLE * (self._scatter if is_level else abs(target.estimate))
            known = (self.estimates.of(target), target.scale * directions[target.index], least)
            found.append(Watched(claim.estimand, claim.about, *known, claim.widening))
        found += predicted
        return self._with_gap_shares(found) if self.fit.completed else found

    def _with_gap_shares(self, figures: list[Watched]) -> list[Watched]:
        directions = np.array([figure.direction for figure in figures])
        between = shifts_between_sets(self.fit, directions).var(axis=0, ddof=1)
        errors = np.ravel(bounds_around_zero(self.estimation.task, directions).std_error)  # type: ignore[arg-type]
        shares = np.nan_to_num(ratio(between, errors**2)).clip(0, 0.999)
        return [replace(one, gap_share=x) for one, x in zip(figures, shares, strict=True)]

    @property
    def _scatter(self) -> float:
        """The spread of single cases. In log odds or log counts, a customary size stands in."""
        if not self.fit.family.has_identity_link:
            return 0.4
        return (
            self.fit.sigma / np.sqrt(self.design.weights.mean())
            if not self.design.rows.is_split
            else self.fit.sigma
        )

    def _predicted(self, predictions: Predictions) -> list[Watched]:
        found = []
        for row in predictions.shown_rows:
            scenario = estimand_of(self.model, predictions, row)
            estimate, direction = self.model.measure(scenario)
            if scenario.outcome.kind == "log":
                scenario = replace(
                    scenario, smearing=predictions.mean[row] / scenario.worded(estimate)
                )
            if direction is not None and np.isfinite(predictions.mean[row]):
                case = predictions.worded(row)[1]
                # Half the scatter takes a single case's range from 95% to 92%.
                least, has_range = self._scatter / 2, case.exists
                if predictions.solved:  # page one gives the interval for an average too
                    least, has_range = case.width / 16 if case.exists else 0, False
                known = (self.model.interval(scenario), direction, least)
                found.append(Watched(scenario, (), *known, states_width=not has_range))
        return found

    @cached_property
    def task(self) -> IntervalTask:
        """The interval task whose contrasts are the figures."""
        task, figures = self.estimation.task, self.figures
        geometry = task.geometry.towards(np.array([figure.direction for figure in figures]))
        estimates = np.array([[figure.interval.estimate] for figure in figures])
        return replace(task, geometry=geometry, estimates=estimates)

    @cached_property
    def counts_before(self) -> dict[Estimand, float]:
        """The expected count before each step that page one states as a ratio."""
        changes = [c.estimand for c in self.claims if isinstance(c.estimand, Change)]
        return {
            one: float(
                ratio(
                    self.model.estimate(one.in_units), np.expm1(min(self.model.estimate(one), 700))
                )
            )
            for one in changes
        }

    @cached_property
    def widths(self) -> Array:
        """Of the figures' intervals, as this one fit would give them."""
        return np.array([figure.interval.width / figure.gap_widening for figure in self.figures])

    @cached_property
    def times(self) -> dict[str, Column]:
        return times_of(self.design, self.unused)

    @cached_property
    def addable(self) -> dict[str, Column]:
        """The unused columns, and the declared time."""
        columns = {**self.unused, **self.times}
        return {name: column for name, column in columns.items() if name not in self.design.columns}

    @cached_property
    def groupings(self) -> list[Grouping]:
        return list(groupings_of(self.design, self.unused, self.times))

    @cached_property
    def numbers(self) -> dict[str, Array]:
        return numbers_of(self.design, self.unused, self.times)

    @cached_property
    def checks(self) -> dict[str, Check]:
        return run_checks(self.fit)

    def p_value(self, check: str) -> float:
        return self.checks[check].p_value if check in self.checks else np.nan

    @property
    def durbin_watson(self) -> float:
        """Its statistic, or 2, which means no serial correlation, where the rows are no series."""
        return self.checks["durbin_watson"].statistic if "durbin_watson" in self.checks else 2

    @cached_property
    def form(self) -> Form:
        return assess_form(self.fit)

    @cached_property
    def influence(self) -> Influence:
        return measure_influence(self.fit, self.estimation.task)

    @cached_property
    def inflation(self) -> list[Inflation]:
        return variance_inflation(self.fit)

    @cached_property
    def classification(self) -> Classification | None:
        return classify(self.fit) if self.fit.family.takes_trials else None

    @cached_property
    def left_out(self) -> LeftOut | None:
        return compare_left_out(self.design, self.unused, self.unused_left_out)

    @cached_property
    def balances(self) -> list[Balance]:
        covariates = self.model.covariates
        baseline = [one for one in covariates if not one.is_randomised]
        return [
            measure_balance(self.design, one, baseline) for one in covariates if one.is_randomised
        ]
