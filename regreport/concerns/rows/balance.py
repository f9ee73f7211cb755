"""Arms that differ in another variable may not have been assigned at random."""

import numpy as np

from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node
from ..case import Case

TOPIC, PRECEDENCE = "balance", 35
TOO_UNEVEN_FOR_CHANCE = 0.005  # so one honest trial in 200 is doubted


class BalanceFine(Case):
    assigned: Node
    worst: Node


class BalanceUneven(BalanceFine):
    gap: float
    p_value: float


def find(evidence: Evidence) -> list[Case]:
    pairs = [(one.variable, baseline) for one in evidence.balances for baseline in one.baselines]
    if not (pairs := [pair for pair in pairs if np.isfinite(pair[1].p_value)]):
        return []
    assigned, worst = pairs[np.argmin([baseline.p_value for _, baseline in pairs])]
    p_value = len(pairs) * worst.p_value
    if p_value >= TOO_UNEVEN_FOR_CHANCE:
        return [BalanceFine(assigned.node, worst.node)]
    about = [
        one.estimand for one in evidence.figures if any(c.variable == assigned for c in one.about)
    ]
    facts = (assigned.node, worst.node, worst.gap, p_value)
    return [BalanceUneven(*facts, blind_spot="caution", subjects=about or None)]
