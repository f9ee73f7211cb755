"""Tries the terms that unused columns could add, in closed form first and then by refits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.column import Column
from ..diagnostics.additions import Addition, Outcome
from ..diagnostics.columns import Grouping, is_measurement, time_terms
from ..diagnostics.derived import are_bands
from ..diagnostics.evidence import Evidence
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node
from ..inference.task import IntervalTask
from ..model.fit import Fit
from ..periods.times import factors_of
from ..results.quantity import phrase
from ..results.verdict import Alternative, Grade
from .rule import Proposal, refit, shifted

SIGNIFICANCE = 0.01  # shared among the candidates of one kind
FEWEST_DF = 8  # with fewer, nothing is left to test an addition against
MOST_SUSPECTS = 3  # beside the worst for each figure
MOST_SHOWN = 2  # of those that the screen cleared
MOST_REFITTED_CELLS = 500_000  # rows × coefficients; with so many rows one step is close enough


@dataclass(frozen=True)
class Candidate:
    """A term that could be added to the model."""

    column: str
    term: Node
    grouping: Grouping | None = None  # None for a trend or a season made from the column


@dataclass(frozen=True)
class Tried:
    """A candidate with what it does to page one."""

    candidate: Candidate
    alternative: Alternative
    gain: float  # the fall in BIC
    is_stuck: bool  # it goes with the residuals, and a stated variable never varies within it


def can_add(evidence: Evidence) -> bool:
    """Without an intercept, any addition would stand in for one."""
    return evidence.fit.df >= FEWEST_DF and evidence.fit.spans_constant


def as_candidates(groupings: Iterable[Grouping]) -> list[Candidate]:
    return [Candidate(one.column, _as_term(one), one) for one in groupings if can_be_tried(one)]


def periods_tried(evidence: Evidence) -> list[Tried]:
    """What the periods, seasons and trends of the unused columns do, the best fitting first."""
    candidates = as_candidates(one for one in evidence.groupings if one.kind == "period")
    candidates += [
        Candidate(n, t) for n, time in evidence.times.items() for t in time_terms(n, time)
    ]
    variables, baselines = evidence.design.formula.variables, factors_of(evidence.design)
    candidates = [c for c in candidates if c.term not in variables and c.column not in baselines]
    tried = try_candidates(evidence, candidates, is_time=True) if can_add(evidence) else []
    return sorted(tried, key=lambda one: -one.gain)


def touched_by(evidence: Evidence, column: str | None = None, may_be_caused: bool = True) -> Array:
    """Marks the figures that adding the column, or any unused one, could correct.

    A prediction is right without it. What goes with a randomised variable is its consequence.
    """
    return np.array([
        bool(figure.about)
        and not any(column in one.node.names for one in figure.about)
        and not (may_be_caused and figure.is_randomised)
        for figure in evidence.figures
    ])  # fmt: skip


def try_candidates(evidence: Evidence, candidates: list[Candidate], is_time: bool) -> list[Tried]:
    """The candidates that may move a figure, and a few of the others to show."""
    suspects, cleared = [], []
    for one in candidates:
        addition = _addition(evidence.task, one, evidence.times)
        is_touched = touched_by(evidence, one.column, may_be_caused=not is_time)
        is_exposed = is_touched & (addition.overlap_p < SIGNIFICANCE)
        if not (is_exposed.any() and addition.outcome.p_value < SIGNIFICANCE / len(candidates)):
            if evidence.shows_refits and is_touched.any() and addition.overlap.max() < 0.5:
                cleared.append((addition.overlap_p.min(), one))
        elif is_time or not _is_excused(evidence.fit, one, addition):
            suspects.append((one, _outcome(evidence, one, addition), is_exposed))
    chosen = _worth_a_refit(evidence, suspects)
    for _, one in sorted(cleared, key=lambda pair: pair[0])[: max(MOST_SHOWN - len(chosen), 0)]:
        addition = _addition(evidence.task, one, evidence.times)
        if is_time or not _is_excused(evidence.fit, one, addition):
            chosen.append(
                (one, _outcome(evidence, one, addition), np.zeros(len(evidence.figures), bool))
            )
    return [_tried(evidence, *one, "problem" if is_time else "caution") for one in chosen]


Suspect = tuple[Candidate, Outcome, Array]  # with the figures that go with it


def _worth_a_refit(evidence: Evidence, suspects: list[Suspect]) -> list[Suspect]:
    """The suspects that move some figure most, and those that fit best."""
    if not suspects:
        return []
    moves = np.array([np.abs(outcome.shifts) * is_exposed for _, outcome, is_exposed in suspects])
    moves = np.where(np.isnan(moves), np.inf, moves)  # an addition that absorbs a variable
    gains = [_gain(evidence.fit, outcome) for _, outcome, _ in suspects]
    wanted = {*moves.argmax(axis=0).tolist(), *np.argsort(gains)[-MOST_SUSPECTS:].tolist()}
    return [suspects[at] for at in sorted(wanted)]


def _gain(fit: Fit, outcome: Outcome) -> float:
    return -fit.cases * np.log1p(-outcome.explained) - outcome.df * np.log(fit.cases)


def _outcome(evidence: Evidence, candidate: Candidate, addition: Addition) -> Outcome:
    outcome = addition.outcome
    if candidate.grouping and candidate.grouping.is_sparse:  # its values count, and not its gaps
        gaps = Addition.of_groups(evidence.task, 1 * candidate.grouping.is_missing).outcome
        return replace(outcome, shifts=outcome.shifts - gaps.shifts)
    return outcome


def _tried(
    evidence: Evidence, one: Candidate, outcome: Outcome, is_exposed: Array, at_worst: Grade
) -> Tried:
    fit, is_grouping = evidence.fit, bool(one.grouping)
    name = phrase("with_term", term=one.term if not is_grouping else Node("name", one.column))
    if one.term.is_call("ns") or (one.term.is_call("factor") and not is_grouping):
        name = phrase("with_pattern", column=one.column, is_cycle=one.term.is_call("factor"))
    elif one.term.kind == "name" and not is_grouping:
        name = phrase("with_trend", column=one.column)
    # A refit loses the rows that lack the column, and that alone shifts a figure by chance.
    lost = one.grouping.is_missing.mean() if one.grouping else 0
    chance = np.where(
        is_exposed, np.nan_to_num(evidence.widths) / 2 * np.sqrt(lost / (1 - lost)), np.inf
    )
    proposal = Proposal(name, at_worst, chance, column=one.column)
    is_applicable = touched_by(evidence, one.column, may_be_caused=False)
    alternative = shifted(evidence, proposal, np.where(is_applicable, outcome.shifts, np.nan))
    is_affordable = fit.rows * (fit.q.shape[1] + outcome.df) <= MOST_REFITTED_CELLS
    # Where its values move nothing, a refit would show only what losing its gaps does.
    is_mere_loss = (
        one.grouping and one.grouping.is_sparse and not any(m.kind for m in alternative.moves)
    )
    if is_affordable and not is_mere_loss:
        # The first step stands where a refit fails, as when a level has only one outcome.
        exact = refit(
            evidence, proposal, partial(evidence.model.with_term, (one.term,), evidence.addable)
        )
        alternative = exact if exact.moves else alternative
    is_stuck = bool(np.isnan(outcome.shifts[is_exposed]).any())
    return Tried(one, alternative, _gain(fit, outcome), is_stuck)


def can_be_tried(grouping: Grouping) -> bool:
    is_mostly_known = grouping.kind != "period" and grouping.is_missing.mean() <= 0.5
    return bool(is_mostly_known or not grouping.is_sparse)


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


def _is_excused(fit: Fit, candidate: Candidate, addition: Addition) -> bool:
    """Whether the column is a measurement, or was made from the response."""
    grouping = candidate.grouping
    return bool(grouping and (is_measurement(grouping, addition) or are_bands(fit, grouping.codes)))
