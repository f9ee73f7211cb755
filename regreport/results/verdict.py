"""The verdict: how far other analyses move each statement, and what none of them can settle."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..formula.nodes import Node
from .estimands import Estimand
from .intervals import Interval
from .quantity import Phrase, Quantity

Grade = Literal["sound", "caution", "problem"]
Status = Literal["pass", "allowed", "unchecked", "caution", "problem"]
GRADES: tuple[Grade, ...] = ("sound", "caution", "problem")
Subject = Estimand | Node  # what a statement is about: a figure, or a variable that has none


def worst(grades: Iterable[Grade]) -> Grade:
    return max(grades, key=GRADES.index, default="sound")


@dataclass(frozen=True)
class Move:
    """What an alternative makes of one figure of page one."""

    stated: Quantity
    other: Quantity
    in_units: Interval  # the same on the scale of the JSON
    # What moved: the estimate, the width, whether it is clear, or the effect at some `places`.
    kind: Literal["", "estimate", "width", "clear", "places"] = ""
    grade: Grade = "sound"
    places: Sequence[Quantity] = ()

    @property
    def size(self) -> float:
        """How far the interval's ends go, in its widths."""
        stated, other = self.stated.interval, self.other.interval
        gaps = [abs(x - stated.ends[end]) for end, x in other.ends.items()]
        gaps += [abs(place.estimate - stated.estimate) for place in self.places]
        return float(np.nan_to_num(np.nanmax([0, *gaps]) / stated.width))


@dataclass(frozen=True)
class Alternative:
    """Another reasonable analysis, with the figures that it can give."""

    name: Phrase
    moves: Sequence[Move]
    column: str = ""  # that it adds, weighs or clusters by

    @property
    def grade(self) -> Grade:
        return worst(move.grade for move in self.moves)


@dataclass(frozen=True)
class Concern:
    """A row of the trust card."""

    topic: str
    finding: Phrase
    alternatives: Sequence[Alternative]
    usual_status: Status  # where it lowers no grade
    blind_spot: Grade  # "sound" where it is none
    subjects: Sequence[Subject] | None  # that the blind spot touches, unless it is all of them
    is_noteworthy: bool  # page one says it even where it lowers no grade

    @property
    def key(self) -> str:
        return self.finding.macro

    @property
    def grade(self) -> Grade:
        return worst([self.blind_spot, *(one.grade for one in self.alternatives)])

    @property
    def is_raised(self) -> bool:
        return self.grade != "sound"

    @property
    def status(self) -> Status:
        grade = self.grade
        return self.usual_status if grade == "sound" or self.usual_status == "unchecked" else grade

    @property
    def largest_move(self) -> tuple[Alternative, Move] | None:
        moves = ((one, move) for one in self.alternatives for move in one.moves)
        return max(
            moves,
            key=lambda pair: (GRADES.index(pair[1].grade), bool(pair[1].kind), pair[1].size),
            default=None,
        )

    def grade_of(self, subjects: Collection[Subject]) -> Grade:
        moves = (move for one in self.alternatives for move in one.moves)
        grades = [move.grade for move in moves if move.stated.estimand in subjects]
        if self.subjects is None or any(subject in subjects for subject in self.subjects):
            grades.append(self.blind_spot)
        return worst(grades)


@dataclass(frozen=True)
class Agreement:
    """Whether the interval methods lead to the same conclusions."""

    suited: list[str]  # the methods whose assumptions these data meet
    dissent: dict[Estimand, list[str]]  # suited methods that really differ, the most first
    # For each statement: "", "picked", "borderline", "classical_near", "classical_far" or "odds".
    remarks: list[str]


@dataclass(frozen=True)
class Verdict:
    concerns: list[Concern]  # each can cause the symptoms of those after it
    agreement: Agreement

    @property
    def grade(self) -> Grade:
        return worst(concern.grade for concern in self.concerns)

    @property
    def raised(self) -> list[Concern]:
        """The concerns that lower a grade, the gravest first."""
        raised = (concern for concern in self.concerns if concern.is_raised)
        return sorted(raised, key=lambda concern: -GRADES.index(concern.grade))

    def grade_of(self, subjects: Collection[Subject]) -> Grade:
        """A statement's verdict. One with no figure of its own rests on the model as a whole."""
        if not subjects:
            return worst(c.grade for c in self.concerns if c.topic != "predictions")
        return worst(c.grade_of(subjects) for c in self.concerns)

    def moves_of(self, estimand: Estimand) -> list[tuple[Alternative, Move]]:
        alternatives = (one for concern in self.concerns for one in concern.alternatives)
        return [(a, m) for a in alternatives for m in a.moves if m.stated.estimand == estimand]
