"""A difference of changes is an effect only if the groups would have moved in parallel.

Whether they did before the start is all that the data can show of that.
"""

import numpy as np

from ...answers.policy import SIGN_OF_DRIFT
from ...diagnostics.evidence import Evidence
from ...results.intervals import NO_INTERVAL
from ...results.quantity import phrase
from ...results.verdict import Grade
from ..case import Case
from ..rule import Proposal, compare

TOPIC, PRECEDENCE = "earlier", 31
SURE = 0.003


class EarlierUntested(Case, status="unchecked"): ...


class EarlierLoneUnit(Case):
    column: str
    is_treated: bool


class EarlierFine(Case):
    p_value: float


class EarlierDrift(EarlierFine, status="allowed"): ...


class EarlierUneven(EarlierFine): ...


def find(evidence: Evidence) -> list[Case]:
    if not (policy := evidence.estimation.policy):
        return []
    rollout = policy.rollout
    treated = int(np.sum(rollout.starts < len(rollout.labels)))
    is_lone = treated == 1 or (len(rollout.starts) - treated == 1 and not rollout.beginnings[1:])
    if rollout.switch.unit and is_lone:
        about = [policy.claim.estimand]
        return [
            EarlierLoneUnit(rollout.switch.unit, treated == 1, blind_spot="caution", subjects=about)
        ]
    earlier = policy.study.earlier if policy.study else None
    if not (earlier and earlier.drift.exists):
        return [EarlierUntested()]
    drift, about = earlier.drift, [policy.claim.estimand]
    if earlier.p_value < SIGN_OF_DRIFT and not drift.p_value < min(
        SIGN_OF_DRIFT, 10 * earlier.p_value
    ):
        return [EarlierUneven(earlier.p_value, blind_spot="caution", subjects=about)]
    if not drift.p_value < SIGN_OF_DRIFT:
        return [EarlierFine(np.fmin(earlier.p_value, drift.p_value))]
    grade: Grade = "problem" if drift.p_value < SURE else "caution"
    intervals = [
        earlier.with_trend if f.estimand in about else NO_INTERVAL for f in evidence.figures
    ]
    own_trend = compare(evidence, Proposal(phrase("with_own_trend"), grade), intervals)
    return [EarlierDrift(drift.p_value, alternatives=[own_trend])]
