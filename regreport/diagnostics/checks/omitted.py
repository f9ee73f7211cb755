"""Looks for a period, season, trend or category that would move the answer if it were added."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.column import Column
from ...core.errors import InputError
from ...effects.model import Model
from ...formula.evaluator import Evaluator
from ...formula.nodes import Node
from ...inference.task import IntervalTask
from ...model.fit import Fit
from ...results.estimands import Estimand
from .additions import Addition, Outcome
from .columns import Grouping, is_measurement, is_sparse, time_terms
from .derived import are_bands

SIGNIFICANCE = 0.01  # shared among the candidates of one kind
# The move that matters, in half-widths of the interval. Time is never a consequence of the
# predictor, so a smaller move counts for it than for a category.
LARGE_MOVE = {"period": 0.5, "category": 1.0}
NOTICEABLE = 0.1  # of the estimate
FEWEST_DF = 8  # with fewer, nothing is left to test an addition against
# Outside least squares the screen's shift is only a first step, so the largest few are refitted.
MOST_REFITS = 3
MOST_REFITTED_CELLS = 500_000  # rows × coefficients; with so many rows one step is close enough


@dataclass(frozen=True)
class Watched:
    """The numbers of page one, which an addition might move."""

    task: IntervalTask
    model: Model
    estimands: Sequence[Estimand]
    widths: Array  # of their intervals
    columns: Sequence[Sequence[str]]  # that each is about
    is_randomised: Array


@dataclass(frozen=True)
class Candidate:
    """A term that could be added to the model."""

    column: str
    term: Node
    grouping: Grouping | None = None  # None for a trend or a season made from the column

    @property
    def kind(self) -> str:
        return "category" if self.grouping and self.grouping.kind != "period" else "period"


@dataclass(frozen=True)
class Omission:
    """A term that would move a number of page one."""

    kind: str  # "period" or "category"
    column: str
    term: Node
    is_grouping: bool  # the column's own values, not a trend or a season made from them
    p_value: float
    gain: float  # the fall in BIC
    contrast: int  # the one that moves most
    shift: float


@dataclass(frozen=True)
class Search:
    """What came of trying the unused columns."""

    found: list[Omission]  # the gravest first
    tried: list[str]
    untried: list[str]  # those that should have been, and could not be


@dataclass(frozen=True)
class _Screened:
    """A candidate that goes with both a predictor and the residuals."""

    candidate: Candidate
    outcome: Outcome
    is_exposed: Array  # for each contrast


def search_omissions(
    fit: Fit,
    watched: Watched,
    groupings: Sequence[Grouping],
    times: Mapping[str, Column],
    unused: Mapping[str, Column],
) -> Search:
    candidates = [Candidate(g.column, _as_term(g), g) for g in groupings if _can_be_tried(g)]
    candidates += [Candidate(name, t) for name in times for t in time_terms(name, times[name])]
    candidates = [one for one in candidates if one.term not in fit.design.formula.variables]
    tried = dict.fromkeys(one.column for one in candidates)
    sparse = [g.column for g in groupings if not _can_be_tried(g)]
    untried = dict.fromkeys(sparse + [name for name in times if is_sparse(times[name])])
    # Without an intercept, any addition would stand in for one.
    if fit.df < FEWEST_DF or not fit.spans_constant:
        return Search([], [], list(tried | untried))
    passed = sorted(
        _screen(fit, watched, candidates, times),
        key=lambda one: -_moves(watched, one.outcome.shifts, one.is_exposed).max(),
    )
    found = []
    for place, one in enumerate(passed):
        if place < MOST_REFITS:
            one = _refitted(fit, watched, one, {**unused, **times})
        if omission := _omission(fit, watched, one):
            found.append(omission)
        elif np.isnan(one.outcome.shifts[one.is_exposed]).any():
            untried[one.candidate.column] = None
    found.sort(key=lambda one: (one.kind == "period", one.gain), reverse=True)
    return Search(found, [name for name in tried if name not in untried], list(untried))


def _can_be_tried(grouping: Grouping) -> bool:
    is_mostly_known = grouping.kind != "period" and grouping.is_missing.mean() <= 0.5
    return bool(is_mostly_known or not grouping.is_sparse)


def _screen(
    fit: Fit, watched: Watched, candidates: list[Candidate], times: Mapping[str, Column]
) -> Iterator[_Screened]:
    kinds = [one.kind for one in candidates]
    for one in candidates:
        addition = _addition(watched.task, one, times)
        is_other = [one.column not in names for names in watched.columns]
        is_exposed = (addition.overlap_p < SIGNIFICANCE) & is_other
        if one.kind == "category":  # what goes with a randomised variable is its consequence
            is_exposed &= ~watched.is_randomised
        if not is_exposed.any() or addition.outcome.p_value > SIGNIFICANCE / kinds.count(one.kind):
            continue
        if one.grouping and one.kind == "category" and _is_excused(fit, one.grouping, addition):
            continue
        outcome = addition.outcome
        if one.grouping and one.grouping.is_sparse:  # its values count, and not having one does not
            gaps = Addition.of_groups(watched.task, 1 * one.grouping.is_missing).outcome
            outcome = replace(outcome, shifts=outcome.shifts - gaps.shifts)
        yield _Screened(one, outcome, is_exposed)


def _refitted(
    fit: Fit, watched: Watched, screened: _Screened, columns: Mapping[str, Column]
) -> _Screened:
    """The first step stands where a refit fails, as when a level has only one outcome."""
    outcome, cells = screened.outcome, fit.rows * (fit.q.shape[1] + screened.outcome.df)
    has_gaps = screened.candidate.grouping and screened.candidate.grouping.is_sparse
    if fit.family.is_least_squares or has_gaps or cells > MOST_REFITTED_CELLS:
        return screened
    with suppress(InputError):
        refit = watched.model.with_term(screened.candidate.term, columns)
        shifts = (
            np.array(list(map(refit.estimate, watched.estimands))) - watched.task.estimates[:, 0]
        )
        outcome = replace(outcome, shifts=shifts)
    return replace(screened, outcome=outcome)


def _moves(watched: Watched, shifts: Array, is_exposed: Array) -> Array:
    """In half-widths, and 0 for a number that has no interval or no noticeable shift."""
    counts = is_exposed & np.isfinite(watched.widths)
    counts &= np.abs(shifts) > NOTICEABLE * np.abs(watched.task.estimates[:, 0])
    return np.where(counts, 2 * np.abs(shifts) / watched.widths, 0)


def _omission(fit: Fit, watched: Watched, screened: _Screened) -> Omission | None:
    one, outcome = screened.candidate, screened.outcome
    moves = _moves(watched, outcome.shifts, screened.is_exposed)
    if moves[at := int(moves.argmax())] <= LARGE_MOVE[one.kind]:
        return None
    gain = -fit.cases * np.log1p(-outcome.explained) - outcome.df * np.log(fit.cases)
    facts = (outcome.p_value, gain, at, outcome.shifts[at])
    return Omission(one.kind, one.column, one.term, bool(one.grouping), *facts)


def _as_term(grouping: Grouping) -> Node:
    name = Node("name", grouping.column)
    return name if grouping.is_text else Node("call", "factor", (name,), ("",))


def _addition(task: IntervalTask, candidate: Candidate, times: Mapping[str, Column]) -> Addition:
    if candidate.grouping:
        return Addition.of_groups(task, candidate.grouping.codes)
    # Each time is worked out once, however many rows share it. A gap counts as the middle one.
    time = times[candidate.column]
    middle = np.quantile(time.values[~time.missing], 0.5, method="nearest")
    of_row, distinct = pd.factorize(np.where(time.missing, middle, time.values))
    column = Evaluator(lambda _: time.with_values(distinct), {})(candidate.term)
    if column.is_categorical:
        return Addition.of_groups(task, pd.factorize(column.values)[0][of_row])
    return Addition.of_columns(task, np.atleast_2d(column.values).T[of_row])


def _is_excused(fit: Fit, grouping: Grouping, addition: Addition) -> bool:
    return is_measurement(grouping, addition) or are_bands(fit, grouping.codes)
