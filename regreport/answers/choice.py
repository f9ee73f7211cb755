"""Chooses what page one says: one statement per variable, clear only if it survives the choice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtri

from ..effects.claims import Claim
from ..effects.group_gaps import MOST_PAIRS
from ..effects.marginal import Effect
from ..formula.nodes import Node
from ..model.fit import Fit
from .contrast import ContrastStatement
from .curve import CurveStatement
from .effect import EffectStatement
from .estimation import Estimation
from .groups import GroupsStatement
from .mean import MeanStatement
from .policy import PolicyStatement
from .statement import Tested
from .subgroups import SubgroupsStatement
from .variations import tested_variations

MOST_STATEMENTS = 6  # what page one holds beside a chart
FEWEST_PICKED = 3  # the strongest are shown even if unclear, so that their size can be seen
MOST_FOCUSED = 10
ROOM_BESIDE_A_LEAD = 3
FEW_STATEMENTS = 2  # up to here a factor has room for its ranking and several pairs


@dataclass(frozen=True)
class Answer:
    """The statements of estimates on page one."""

    statements: tuple[Tested, ...]
    unstated: tuple[Tested, ...] = ()  # those that the picking left out
    lost: tuple[Node, ...] = ()  # variables whose effect cannot be told from the others'
    examined: int = 0  # the variables that were picked from

    @property
    def claims(self) -> list[Claim]:
        return [claim for statement in self.statements for claim in statement.claims]


def choose_statements(estimation: Estimation) -> Answer:
    effects = estimation.of_interest
    questions, miss = estimation.questions, estimation.miss
    leading = [replace(statement, threshold=miss) for statement in _as_asked(estimation)]
    if policy := estimation.policy:
        # The variables of the treatment say nothing by themselves, and the rest are controls.
        leading.insert(0, replace(PolicyStatement.of(policy, estimation.estimates), threshold=miss))
        wanted = {one.node for one in questions.focus} - {one.node for one in policy.claim.about}
        effects = {node: found for node, found in effects.items() if node in wanted}
    options = estimation.options
    has_more = options.focus or options.randomised or options.compare or options.contrast
    if (estimation.scenarios or options.solve_for) and not (
        has_more or options.beside or options.importance
    ):
        return Answer(tuple(leading))  # the predictions are the answer
    lost = tuple(node for node, found in effects.items() if not found)
    silent = questions.silent if leading else []
    tested = {
        frozenset((c.covariate.node, c.by.node))
        for c in questions.comparisons
        if c.by and c.effects
    }
    statements = []
    for node, found in effects.items():
        if found and node not in silent and not _is_rounding(found, estimation.fit):
            variations = tested_variations(found, estimation)
            untested = tuple(v for v in variations if {node, v.variation.by.node} not in tested)
            statement = _of_variable(found, estimation)
            statements.append(replace(statement, variations=untested, threshold=miss))
    if not (questions.focus or estimation.fit.is_perfect):
        # A factor of single rows or clusters, such as the firms of a panel, is only adjusted for.
        statements = [
            s for s in statements if not s.is_joint or np.isfinite(s.p_value)
        ] or statements
    if not (statements or leading):
        return Answer((MeanStatement.of(estimation.fit),), lost=lost)
    room = ROOM_BESIDE_A_LEAD if questions.has_own_lead else MOST_STATEMENTS
    room = max((MOST_FOCUSED if questions.focus else room) - 2 * len(leading), 1)
    shown, unstated = (
        _picked(statements, miss, room) if len(statements) > room else (statements, [])
    )
    for at, statement in enumerate(shown):
        if isinstance(statement, GroupsStatement):
            most = MOST_PAIRS if len(shown) <= FEW_STATEMENTS else 1
            has_room = len(leading) + len(shown) <= FEW_STATEMENTS
            shown[at] = replace(
                statement.with_clear_pairs(estimation.estimates, most),
                ranks_groups=has_room,
                is_only_factor=sum(one.is_joint for one in shown) == 1,
            )
    shown = [_agreeing(one, estimation, len(statements) if unstated else 1) for one in shown]
    return Answer((*leading, *shown), tuple(unstated), lost, len(shown) + len(unstated))


def _agreeing(statement: Tested, estimation: Estimation, examined: int) -> Tested:
    """An unclear statement gets an interval that allows for all that its test did (Scheffé)."""
    claim = statement.claims[0]
    if statement.is_clear or not (
        statement.has_direction and claim.interval(estimation.estimates).sign
    ):
        return statement
    free = statement.groups - 1 if isinstance(statement, GroupsStatement) else 1
    tests = examined * (1 + bool(statement.variations)) if examined > 1 else 1
    df = np.nan_to_num(estimation.estimates.of(claim.target).df, nan=1e9)
    reach = free * fdtri(free, max(df - free + 1, 1), 1 - estimation.miss / tests)
    widening = max(float(np.sqrt(reach / fdtri(1, df, 1 - estimation.miss))), claim.widening)
    return replace(statement, claims=(replace(claim, widening=widening),))


def _as_asked(estimation: Estimation) -> Iterator[Tested]:
    for contrast in estimation.questions.contrasts:
        if statement := ContrastStatement.of(contrast, estimation.estimates):
            yield statement
    for comparison in estimation.questions.comparisons:
        if comparison.by and comparison.effects:
            yield SubgroupsStatement.of(comparison, comparison.by, estimation)


def _is_rounding(effects: list[Effect], fit: Fit) -> bool:
    return fit.is_perfect and max(abs(e.stated.estimate) for e in effects) < 1e-9 * np.ptp(
        fit.design.y
    )


def _of_variable(effects: list[Effect], estimation: Estimation) -> Tested:
    first, estimates = effects[0], estimation.estimates
    node, comparisons = first.covariate.node, estimation.questions.comparisons
    comparison = {c.covariate.node: c for c in comparisons if c.effects and not c.by}.get(node)
    if node in estimation.pairs:
        return GroupsStatement.of(estimation.pairs[node], comparison, estimation)
    statement = CurveStatement.if_it_turns(first, estimates) or EffectStatement.of(first, estimates)
    return replace(statement, is_asked=bool(comparison and comparison.is_asked))


def _picked(statements: list[Tested], miss: float, room: int) -> tuple[list[Tested], list[Tested]]:
    """The statements shown and those left out, by Holm's correction over all of them."""
    ranked, survivors = sorted(statements, key=lambda one: (one.lowest_p, -one.strength)), 0
    while survivors < len(ranked) and ranked[survivors].lowest_p < miss / (len(ranked) - survivors):
        survivors += 1
    threshold = miss / max(len(ranked) - survivors, 1)
    # A variable that fails Holm's correction has no finding, whatever one of its tests says.
    ranked = [
        replace(s, threshold=threshold if at < survivors else 0) for at, s in enumerate(ranked)
    ]
    count = int(np.clip(survivors, FEWEST_PICKED, room))
    return ranked[:count], ranked[count:]
