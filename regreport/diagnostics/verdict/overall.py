"""The verdict of page one, and the caveats that matter most."""

from dataclasses import dataclass
from typing import cast

from ...core.findings import Finding, Severity
from .agreement import Agreement, compare_methods
from .concerns import USE_THE_AUDIT, Concern, weigh_concerns
from .evidence import Evidence

GRADES = ("sound", "caution", "problem")
_GRAVITY = {"problem": 0, "caution": 1, "allowed": 2, "unchecked": 3, "pass": 4}
# Each can cause the symptoms of those after it, so it is mended first.
_PRECEDENCE = (
    "data", "outliers", "independence", "balance", "omitted", "staggered", "linearity",
    "influence", "sample_size", "weighting", "dispersion", "spread", "normality", "calibration",
    "collinearity",
)  # fmt: skip
MOST_CAVEATS = 2


class Weighed(Finding, key="concern", place="verdict", priority="verdict"):
    """A concern, as the JSON lists it among the findings."""

    concern: Concern

    @property
    def json_key(self) -> str:
        return self.concern.key

    @property
    def severity(self) -> Severity:
        return "note" if self.concern.status == "allowed" else cast(Severity, self.concern.status)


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

    @property
    def findings(self) -> list[Finding]:
        return [Weighed(c) for c in self.concerns if c.status in ("allowed", "caution", "problem")]


def judge(evidence: Evidence) -> Verdict:
    return _verdict(weigh_concerns(evidence), evidence)


def rejudge(verdict: Verdict, evidence: Evidence) -> Verdict:
    """Once the audit is in, which only some concerns draw on."""
    fresh = {concern.topic: concern for concern in weigh_concerns(evidence, USE_THE_AUDIT)}
    return _verdict([fresh.get(concern.topic, concern) for concern in verdict.concerns], evidence)


def _verdict(concerns: list[Concern], evidence: Evidence) -> Verdict:
    agreement = compare_methods(evidence, {concern.key for concern in concerns})
    raised = [concern.status for concern in concerns if concern.is_raised]
    grade = max(["caution" if agreement.dissent else "sound", *raised], key=GRADES.index)
    return Verdict(grade, concerns, agreement)
