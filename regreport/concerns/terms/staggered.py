"""Under staggered starts, the ordinary fit sets late adopters against early ones.

That is right only if the effect is the same for both, and steady over time.
"""

from collections.abc import Iterable

import numpy as np

from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ...periods.rollout import Rollout, rollouts
from ...periods.times import times_of
from ...results.intervals import NO_INTERVAL
from ...results.quantity import phrase
from ..amendments import Amendment
from ..case import Case
from ..rule import WIDER, Proposal, compare

TOPIC, PRECEDENCE = "staggered", 32
BY_CHANCE = 0.6  # of the stated interval's half width, by which the two estimates differ anyway


class StaggeredStarts(Case, status="allowed"):
    variable: Node
    starts: int

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return [Amendment("event_study", self.variable.names[0])] if self.alternatives else []


class StaggeredStudied(Case, status="allowed"):
    starts: int
    unmatched: int


def _mostly_on(evidence: Evidence) -> Rollout | None:
    """A few lapses rule out an event study, but not the fault."""
    found = rollouts(evidence.design, times_of(evidence.design, evidence.unused))
    return next((one for _, one in found if one.mostly_stays_on and one.has_comparison), None)


def find(evidence: Evidence) -> list[Case]:
    policy, design = evidence.estimation.policy, evidence.design
    rollout = policy.rollout if policy else _mostly_on(evidence)
    if not rollout or (starts := len(rollout.beginnings)) < 2:
        return []
    node, study = rollout.switch.conditions[0].variable.node, policy and policy.study
    if study and study.policy.by_event_study:
        return [StaggeredStudied(starts, study.unmatched)]
    about = [
        f.estimand
        for f in evidence.figures
        if any({*node.names} & {*c.node.names} for c in f.about)
    ]
    if not study or design.earlier_responses or design.gaps:
        return (
            [StaggeredStarts(node, starts, blind_spot="caution", subjects=about)] if about else []
        )
    intervals = [
        study.average.effect if f.estimand == study.policy else NO_INTERVAL
        for f in evidence.figures
    ]
    widths = np.array([one.width for one in intervals])
    # Uneven effects inflate the ordinary interval, and must not hide behind it.
    stated = np.minimum(evidence.widths, WIDER * widths)
    chance = np.sqrt(np.abs(widths**2 - stated**2) + (BY_CHANCE * stated) ** 2) / 2
    proposal = Proposal(phrase("by_event_study"), "problem", np.nan_to_num(chance))
    return [StaggeredStarts(node, starts, alternatives=[compare(evidence, proposal, intervals)])]
