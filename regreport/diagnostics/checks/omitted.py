"""Looks for a period, season, trend or category that would move the answer if it were added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.column import Column
from ...formula.evaluator import Evaluator
from ...formula.nodes import Node
from ...inference.task import IntervalTask
from ...model.fit import Fit
from .additions import Addition
from .columns import Grouping, is_measurement, time_terms
from .derived import are_bands

SIGNIFICANCE = 0.01  # shared among the candidates of one kind
# The move that matters, in half-widths of the interval. Time is never a consequence of the
# predictor, so a smaller move counts for it than for a category.
LARGE_MOVE = {"period": 0.5, "category": 1.0}
NOTICEABLE = 0.1  # of the estimate


@dataclass(frozen=True)
class Omission:
    kind: str  # "period" or "category"
    column: str
    term: Node
    is_grouping: bool  # the column's own values, not a trend or a season made from them
    p_value: float
    gain: float  # the fall in BIC
    contrast: int  # the one that moves most
    shift: float


def find_omissions(
    fit: Fit,
    task: IntervalTask,
    own: Array,
    subjects: Sequence[Sequence[str]],
    groupings: Sequence[Grouping],
    times: Mapping[str, Column],
    is_randomised: Array,
) -> list[Omission]:
    """The gravest first. `own` holds each contrast's width, and `subjects` its columns."""
    if fit.df < 8 or not fit.spans_constant:  # any addition would stand in for the intercept
        return []
    candidates: list[tuple[str, Node, Grouping | None]] = [
        (g.column, _as_term(g), g) for g in groupings
    ]
    candidates += [(name, term, None) for name in times for term in time_terms(name, times[name])]
    candidates = [one for one in candidates if one[1] not in fit.design.formula.variables]
    kinds = ["category" if g and g.kind != "period" else "period" for _, _, g in candidates]
    found = []
    for (column, term, grouping), kind in zip(candidates, kinds, strict=True):
        addition = _addition(task, term, grouping, times)
        is_exposed = (addition.overlap_p < 0.01) & [column not in names for names in subjects]
        if kind == "category":  # what goes with a randomised variable is its consequence
            is_exposed &= ~is_randomised
        if not is_exposed.any() or addition.outcome.p_value > SIGNIFICANCE / kinds.count(kind):
            continue
        shifts = np.nan_to_num(addition.outcome.shifts)
        is_exposed &= np.abs(shifts) > NOTICEABLE * np.abs(task.estimates[:, 0])
        moves = np.nan_to_num(np.where(is_exposed, 2 * np.abs(shifts) / own, 0))
        if moves[at := int(moves.argmax())] <= LARGE_MOVE[kind]:
            continue
        if grouping and kind == "category" and _is_excused(fit, grouping, addition):
            continue
        outcome, rows = addition.outcome, fit.cases
        gain = -rows * np.log1p(-outcome.explained) - outcome.df * np.log(rows)
        found.append(
            Omission(kind, column, term, bool(grouping), outcome.p_value, gain, at, shifts[at])
        )
    return sorted(found, key=lambda one: (one.kind == "period", one.gain), reverse=True)


def _as_term(grouping: Grouping) -> Node:
    name = Node("name", grouping.column)
    return name if grouping.is_text else Node("call", "factor", (name,), ("",))


def _addition(
    task: IntervalTask, term: Node, grouping: Grouping | None, times: Mapping[str, Column]
) -> Addition:
    if grouping:
        return Addition.of_groups(task, grouping.codes)
    # Each time is worked out once, however many rows share it.
    time = times[term.names[0]]
    of_row, distinct = pd.factorize(time.values)
    column = Evaluator(lambda _: time.with_values(distinct), {})(term)
    if column.is_categorical:
        return Addition.of_groups(task, pd.factorize(column.values)[0][of_row])
    return Addition.of_columns(task, np.atleast_2d(column.values).T[of_row])


def _is_excused(fit: Fit, grouping: Grouping, addition: Addition) -> bool:
    return is_measurement(grouping, addition) or are_bands(fit, grouping.codes)
