"""The verdict of page one, and the caveats that matter most."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .estimands import Estimand

Status = Literal["pass", "allowed", "unchecked", "caution", "problem"]
GRADES = ("sound", "caution", "problem")
_GRAVITY = {"problem": 0, "caution": 1, "allowed": 2, "unchecked": 3, "pass": 4}
# Each can cause the symptoms of those after it, so it is mended first.
_PRECEDENCE = (
    "data", "outliers", "independence", "balance", "omitted", "staggered", "linearity",
    "influence", "sample_size", "weighting", "dispersion", "spread", "normality", "calibration",
    "collinearity",
)  # fmt: skip
MOST_CAVEATS = 2


@dataclass(frozen=True)
class Concern:
    topic: str
    case: str
    status: Status
    facts: Mapping[str, Any]

    @property
    def key(self) -> str:
        return f"{self.topic}_{self.case}"

    @property
    def is_raised(self) -> bool:
        return self.status in ("caution", "problem")


@dataclass(frozen=True)
class Agreement:
    suited: list[str]  # the methods whose assumptions these data meet
    dissent: dict[Estimand, list[str]]  # suited methods that really differ, the most first
    # For each statement: "", "picked", "borderline", "classical_near", "classical_far" or "odds".
    remarks: list[str]


@dataclass(frozen=True)
class Verdict:
    grade: str
    concerns: list[Concern]  # in the order of the trust card
    agreement: Agreement

    @property
    def ranked(self) -> list[Concern]:
        """The gravest first."""
        return sorted(
            self.concerns,
            key=lambda c: (_GRAVITY[c.status], c.case == "doubtful", _PRECEDENCE.index(c.topic)),
        )

    @property
    def caveats(self) -> list[Concern]:
        """The gravest, and one more that changes how the figures should be read."""
        first, *others = self.ranked
        also = [
            concern
            for concern in others
            if concern.status == "problem"
            or (concern.is_raised and concern.key in ("sample_size_short", "collinearity_high"))
            or (concern.topic, concern.status) == ("data", "caution")
        ]
        return [first, *also][:MOST_CAVEATS] if first.is_raised or first.status == "allowed" else []

    def clears(self, earlier: Concern) -> bool:
        """Of another run's concern. A topic with several kinds of fault loses one at a time."""
        raised = [concern for concern in self.concerns if concern.is_raised]
        if earlier.topic in ("data", "omitted"):
            return earlier.key not in [concern.key for concern in raised]
        return earlier.topic not in [concern.topic for concern in raised]
