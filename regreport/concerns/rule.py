"""The one rule: an alternative re-estimates page one, and is graded by how far a figure moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ..core.arrays import Array, ratio
from ..core.errors import InputError
from ..diagnostics.evidence import SMALL_DESIGN, Evidence, Watched
from ..effects.model import Model
from ..results.estimands import Change, Combination, Estimand, Scenario, Setting
from ..results.intervals import NO_INTERVAL, Interval
from ..results.quantity import Phrase, Quantity
from ..results.verdict import GRADES, Alternative, Grade, Move, worst

SHIFT = 0.25  # of the interval's width: a 95% interval that is so far off covers 83%
WIDER = 1.25  # a 95% interval that is this much too narrow covers 88%
# An effect is stated as an average, so at one place it may differ by more before that misleads.
UNEVEN, VERY_UNEVEN = 0.25, 0.5  # of the effect


@dataclass(frozen=True)
class Proposal:
    """An alternative as a concern proposes it, before it is estimated."""

    name: Phrase
    # A problem if the data call for it; a caution if they do so weakly, or only the analyst can
    # tell; and sound if it answers another question, and is only shown.
    at_worst: Grade
    # How far chance alone could shift each figure. Infinite where the concern does not touch it.
    chance: Array | float = 0.0
    # What it could change. A term that only sharpens an interval does not move it.
    watches: tuple[Literal["estimate", "width", "clear", "reversal"], ...] = ("estimate",)
    column: str = ""
    treats_gaps_alike: bool = True  # so that an imputation widens its intervals as much
    places: Mapping[Estimand, Sequence[Setting]] = field(default_factory=dict)  # to look at too


def refit(evidence: Evidence, proposal: Proposal, fitting: Callable[[], Model]) -> Alternative:
    """The alternative by a refit. It gives no figure if too few rows are left, or they separate."""
    try:
        return weigh(evidence, proposal, fitting())
    except InputError:
        return Alternative(proposal.name, [], proposal.column)


def weigh(evidence: Evidence, proposal: Proposal, model: Model) -> Alternative:
    """The alternative that another fit is."""
    estimands = [figure.estimand for figure in evidence.figures]
    if evidence.fit.q.size > SMALL_DESIGN and proposal.watches == ("estimate",):
        # On large data an interval costs as much as the fit, so it is kept for what may matter.
        shifts = np.array(list(map(model.estimate, estimands))) - evidence.task.estimates[:, 0]
        rough = shifted(evidence, proposal, shifts)
        if not (proposal.places or any(move.kind for move in rough.moves)):
            return rough
    alternative = compare(evidence, proposal, model.intervals(estimands))
    moves = [_with_places(evidence, proposal, model, move) for move in alternative.moves]
    # A figure that the refit cannot measure, and that lowers no grade, is only noise.
    moves = [m for m in moves if m.kind or m.other.interval.exists or not m.stated.interval.exists]
    in_counts = [at for at, move in enumerate(moves) if evidence.in_full and _is_ratio(move.stated)]
    found = model.intervals([moves[at].stated.change.in_units for at in in_counts])
    for at, interval in zip(in_counts, found, strict=True):
        moves[at] = replace(moves[at], in_units=interval.widened(moves[at].other.widening))
    return replace(alternative, moves=moves)


def shifted(evidence: Evidence, proposal: Proposal, shifts: Array) -> Alternative:
    """The alternative from its shifts alone, which have a closed form."""
    estimates = evidence.task.estimates[:, 0] + shifts
    return compare(evidence, proposal, [replace(NO_INTERVAL, estimate=x) for x in estimates])


def compare(evidence: Evidence, proposal: Proposal, intervals: Sequence[Interval]) -> Alternative:
    """The alternative that gives these intervals, one for each figure."""
    moves, chances = [], np.broadcast_to(proposal.chance, len(intervals))
    for figure, other, chance in zip(evidence.figures, intervals, chances, strict=True):
        if np.isnan(other.estimate):
            continue
        other = other.widened(figure.gap_widening if proposal.treats_gaps_alike else 1)
        both = [
            replace(Quantity.of(figure.estimand, one), widening=figure.widening)
            for one in (figure.interval, other)
        ]
        move = Move(both[0], both[1], _in_units(evidence, both[1]))
        if np.isfinite(chance) and (kind := _what_moved(figure, move, chance, proposal)):
            is_graded = "reversal" not in proposal.watches or _is_reversed(move)
            move = replace(move, kind=kind, grade=proposal.at_worst if is_graded else "sound")
        moves.append(move)
    return Alternative(proposal.name, moves, proposal.column)


def _what_moved(figure: Watched, move: Move, chance: float, proposal: Proposal) -> Any:
    stated, other = move.stated.interval, move.other.interval
    # A fault can inflate the stated interval and hide behind it, so the narrower one counts.
    least = max(SHIFT * np.fmin(stated.width, other.width), figure.noticeable, chance)
    if {"estimate", "reversal"} & {*proposal.watches} and abs(
        other.estimate - stated.estimate
    ) > least:
        return "estimate"
    if not figure.states_width:
        return ""
    if "width" in proposal.watches and abs(np.log(other.width / stated.width)) >= np.log(WIDER):
        return "width"
    is_cleared = (
        figure.about and other.sign and not stated.sign and stated.width > WIDER * other.width
    )
    return "clear" if "clear" in proposal.watches and is_cleared else ""


def _is_reversed(move: Move) -> bool:
    return move.stated.interval.sign * move.other.interval.sign < 0


def _with_places(evidence: Evidence, proposal: Proposal, model: Model, move: Move) -> Move:
    """The move, with the effect at low and at high values of the variable or of its partner."""
    if not (settings := proposal.places.get(move.stated.estimand)):
        return move
    change = move.stated.change
    estimands = [replace(change, at=setting) for setting in settings]
    before = np.array(list(map(evidence.model.estimate, estimands)))
    after = model.intervals(estimands)
    shifts = np.abs([one.estimate for one in after] - before)
    shares = ratio(shifts, np.maximum(abs(move.stated.estimate), np.abs(before)))
    widths = np.fmax([one.width for one in after], move.stated.interval.width)
    share = np.nanmax(shares, where=shifts > SHIFT * widths, initial=0)
    is_own = all(setting.variable == change.variable for setting in settings)
    if not share > (UNEVEN if is_own else VERY_UNEVEN):
        return move
    # Where it depends on another variable, the average that page one states is still right.
    most: Grade = "problem" if is_own and share > VERY_UNEVEN else "caution"
    grade = min(most, proposal.at_worst, key=GRADES.index)
    found = [Quantity.of(*pair) for pair in zip(estimands, after, strict=True)]
    estimates = [one.estimate for one in after]
    ends = [
        found[at] for at in sorted({int(np.nanargmin(estimates)), int(np.nanargmax(estimates))})
    ]
    return replace(move, kind="places", grade=worst([grade, move.grade]), places=ends)


def _is_ratio(quantity: Quantity) -> bool:
    return isinstance(quantity.estimand, Change) and quantity.estimand.outcome.kind == "count"


def _in_units(evidence: Evidence, quantity: Quantity) -> Interval:
    """The interval as the JSON has its statement. A ratio is applied to the stated count."""
    estimand, interval = quantity.estimand, quantity.interval
    if _is_ratio(quantity):
        before = evidence.counts_before[estimand]
        return Interval(*(float(before * np.expm1(min(x, 700))) for x in interval.ends.values()))
    if isinstance(estimand, Scenario) and estimand.outcome.kind == "chance":
        return Interval(*(estimand.worded(x) / 100 for x in interval.ends.values()))
    return (
        estimand.worded_interval(interval)
        if isinstance(estimand, Scenario | Combination)
        else interval
    )


def unless_tried(*alternatives: Alternative) -> Grade:
    """The blind spot that is left where an alternative gave no figure."""
    return "sound" if all(one.moves for one in alternatives) else "caution"
