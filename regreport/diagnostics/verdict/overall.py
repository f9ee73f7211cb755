"""The verdict of page one, and the caveats that matter most."""

from ...results.verdict import GRADES, Concern, Verdict
from .agreement import compare_methods
from .concerns import USE_THE_AUDIT, weigh_concerns
from .evidence import Evidence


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
