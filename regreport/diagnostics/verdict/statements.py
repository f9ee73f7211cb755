"""Chooses what page one says: one statement per variable, clear only if it survives the choice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...effects.comparisons import Comparison
from ...effects.covariates import Covariate
from ...effects.group_gaps import MOST_PAIRS, Pairs
from ...effects.marginal import MOST_MODERATORS, Effect, Variation
from ...effects.questions import FEW_GROUPS, Questions
from ...effects.steps import Step
from ...formula.nodes import Node
from ...inference.estimates import Estimates, Target
from ...inference.task import IntervalTask
from ...inference.term_tests import TermTest, joint_p_values
from ...model.fit import Fit
from .claims import Claim, lowest_p_together, together

MOST_STATEMENTS = 6  # what page one holds beside a chart
FEWEST_PICKED = 3  # the strongest are shown even if unclear, so that their size can be seen
MOST_FOCUSED = 10
ROOM_BESIDE_A_LEAD = 3


@dataclass(frozen=True)
class Moderation:
    variation: Variation
    p_value: float = 0.0
    classical_p: float = 0.0


@dataclass(frozen=True)
class Statement:
    claims: tuple[Claim, ...]
    p_value: float = np.nan  # of the effect, or of all a factor's levels together
    classical_p: float = np.nan
    groups: int = 0  # above zero for a factor with three levels or more
    variations: tuple[Moderation, ...] = ()  # the clearest first
    has_direction: bool = True  # false where a step up and a step down go the same way
    threshold: float = 0.0  # a p-value must be below it to be a finding
    comparison: Comparison | None = None  # the whole set that its claims belong to

    @property
    def is_asked(self) -> bool:
        return bool(self.claims[0].contrast or (self.comparison and self.comparison.is_asked))

    @property
    def by(self) -> Covariate | None:
        """The groups that a variable's effect is compared across."""
        return self.comparison.by if self.comparison else None

    @property
    def covariate(self) -> Covariate | None:
        return self.claims[0].effect.covariate if self.claims[0].effect else None

    @property
    def is_clear(self) -> bool:
        return bool(self.p_value < self.threshold)

    @property
    def has_finding(self) -> bool:
        return self.is_clear or any(one.p_value < self.threshold for one in self.variations)

    @property
    def lowest_p(self) -> float:
        """A strong curve counts although its average slope is flat."""
        p_values = np.nan_to_num(
            [self.p_value, *(one.p_value for one in self.variations[:1])], nan=1
        )
        return float(p_values.min() * len(p_values))


@dataclass(frozen=True)
class Answer:
    statements: tuple[Statement, ...]
    unstated: tuple[Statement, ...] = ()  # those that the picking left out
    lost: tuple[Node, ...] = ()  # variables whose effect cannot be told from the others'
    randomised: tuple[Node, ...] = ()

    @property
    def examined(self) -> int:
        return sum(bool(s.covariate and not s.by) for s in (*self.statements, *self.unstated))

    @property
    def claims(self) -> list[Claim]:
        return [claim for statement in self.statements for claim in statement.claims]


def choose_statements(
    fit: Fit,
    task: IntervalTask,
    estimates: Estimates,
    effects: Mapping[Node, list[Effect]],
    pairs: Mapping[Node, Pairs],
    terms: Sequence[TermTest],
    questions: Questions,
) -> Answer:
    """`effects` are by variable, and `pairs` holds those variables that have several."""
    statements, is_focused, miss = [], bool(questions.focus), 1 - task.level
    compared = {c.covariate.node: c for c in questions.comparisons if c.effects and not c.by}
    leading = [
        replace(statement, threshold=miss) for statement in _as_asked(questions, task, estimates)
    ]
    tested = {frozenset((s.covariate.node, s.by.node)) for s in leading if s.covariate and s.by}
    lost = tuple(node for node, own in effects.items() if not own)
    silent = questions.silent if leading else []
    for node, own in ((node, own) for node, own in effects.items() if own and node not in silent):
        if fit.is_perfect and max(abs(e.stated.estimate) for e in own) < 1e-9 * np.ptp(
            fit.design.y
        ):
            continue
        statement = replace(_of_effect(own[0], estimates), comparison=compared.get(node))
        if node in pairs:
            statement = _of_factor(pairs[node], statement.comparison, task, estimates, terms)
        variations = tuple(map(Moderation, own[0].variations))
        if not fit.is_perfect:
            variations = _tested_variations(own, task)
        variations = tuple(v for v in variations if {node, v.variation.by.node} not in tested)
        statements.append(replace(statement, variations=variations))
    # A factor of single rows or clusters, such as the firms of a panel, is only adjusted for.
    asked = [s for s in statements if is_focused or not s.groups or np.isfinite(s.p_value)]
    statements = statements if fit.is_perfect else asked or statements
    if not (statements or leading):
        mean = Claim(Target(float(fit.estimates[-1]), len(fit.estimates) - 1))
        return Answer((Statement((mean,)),), lost=lost)
    answer = Answer(tuple(replace(statement, threshold=miss) for statement in statements))
    room = ROOM_BESIDE_A_LEAD if questions.has_own_lead else MOST_STATEMENTS
    room = max((MOST_FOCUSED if is_focused else room) - 2 * len(leading), 1)
    if len(statements) > room:
        answer = _picked(statements, miss, room)
    most = 3 if len(answer.statements) <= 2 else 1
    shown = [_with_clear_pairs(statement, estimates, most) for statement in answer.statements]
    randomised = tuple(covariate.node for covariate in questions.randomised)
    return Answer((*leading, *shown), answer.unstated, lost, randomised)


def _as_asked(
    questions: Questions, task: IntervalTask, estimates: Estimates
) -> Iterator[Statement]:
    for contrast in questions.contrasts:
        if contrast.target and (estimates.of(contrast.target).exists or not contrast.denominators):
            p_values = [estimates.p_value(contrast.target, method) for method in ("", "classical")]
            yield Statement((Claim(contrast.target, contrast=contrast),), p_values[0], p_values[1])
    for comparison in questions.comparisons:
        if comparison.by and comparison.effects:
            yield _of_subgroups(comparison, task, estimates)


def _of_subgroups(comparison: Comparison, task: IntervalTask, estimates: Estimates) -> Statement:
    """One test of whether the groups differ. It tells the gap that varies most."""
    by_step: dict[Step, list[Claim]] = {}
    for claim in together(comparison.effects, estimates, task.level):
        assert claim.effect
        by_step.setdefault(claim.effect.step, []).append(claim)
    directions, gaps = [], []
    for first, *others in ([claim.target for claim in own] for own in by_step.values()):
        along = [t.scale * task.geometry.directions[t.index] for t in (first, *others)]
        directions += [direction - along[0] for direction in along[1:]]
        gaps += [target.estimate - first.estimate for target in others]
    robust = classical = np.nan
    if gaps and estimates.by_method:
        robust, classical = joint_p_values(task, np.array(directions), np.array(gaps))
    told = max(by_step.values(), key=lambda own: np.ptp([claim.target.estimate for claim in own]))
    return Statement(tuple(told), robust, classical, len(told), comparison=comparison)


def _of_effect(effect: Effect, estimates: Estimates) -> Statement:
    own, classical = (estimates.p_value(effect.stated, method) for method in ("", "classical"))
    claims, slope = (Claim(effect.stated, effect),), estimates.of(effect.target)
    # On a U-shaped curve, steps up and down both raise the average, so it has no direction.
    turns = any(v.by is effect.covariate and np.prod(v.effects) < 0 for v in effect.variations)
    if turns and estimates.of(effect.stated).sign not in (0, slope.sign):
        p_value = estimates.p_value(effect.target) if not slope.sign else 1.0
        return Statement(claims, p_value, p_value, has_direction=False)
    return Statement(claims, own, classical)


def _of_factor(
    pairs: Pairs,
    comparison: Comparison | None,
    task: IntervalTask,
    estimates: Estimates,
    terms: Sequence[TermTest],
) -> Statement:
    covariate = pairs.widest[0].covariate
    groups = pairs.levels or len(covariate.column.levels)
    claims = together(pairs.widest, estimates, task.level, pairs.count)
    if comparison:
        every = together(comparison.effects, estimates, task.level)
        every.sort(key=lambda c: np.nan_to_num(estimates.p_value(c.target), nan=2))
        claims = every[:MOST_PAIRS]
        if comparison.is_asked:  # the question is about the pairs, so they alone decide
            own, usual = (lowest_p_together(every, estimates, name) for name in ("", "classical"))
            return Statement(tuple(claims), own, usual, groups, comparison=comparison)
    same = [t for t in terms if (t.index,) == covariate.terms and t.df == len(pairs.estimates)]
    robust = classical = np.nan
    if same:
        robust, classical = same[0].p_robust, same[0].p_value
    elif len(pairs.estimates) and estimates.by_method:
        robust, classical = joint_p_values(task, pairs.directions, pairs.estimates)
    if np.isnan(robust) and len(pairs.estimates):  # too many levels for a joint test
        robust = np.minimum(pairs.count * estimates.p_value(claims[0].target), 1)
    return Statement(tuple(claims), robust, classical, groups, comparison=comparison)


def _tested_variations(effects: list[Effect], task: IntervalTask) -> tuple[Moderation, ...]:
    """One test per moderator, for all the levels together, corrected for the moderators tried."""
    by_moderator: dict[Node, list[Variation]] = {}
    for variation in (variation for effect in effects for variation in effect.variations):
        by_moderator.setdefault(variation.by.node, []).append(variation)
    # Of many, only the most promising were measured.
    moderators = len(effects[0].covariate.moderators)
    tested, tries = [], moderators if moderators > MOST_MODERATORS else len(by_moderator)
    for own in by_moderator.values():
        directions, gaps = np.vstack([v.directions for v in own]), np.hstack([v.gaps for v in own])
        robust, classical = np.nan_to_num(joint_p_values(task, directions, gaps), nan=1)
        tested.append(Moderation(own[0], robust * tries, classical))
    return tuple(sorted(tested, key=lambda one: one.p_value))


def _picked(statements: list[Statement], miss: float, room: int) -> Answer:
    """Holm's correction, over every variable that could have been picked."""
    ranked, survivors = sorted(statements, key=_rank), 0
    while survivors < len(ranked) and ranked[survivors].lowest_p < miss / (len(ranked) - survivors):
        survivors += 1
    threshold = miss / max(len(ranked) - survivors, 1)
    # A variable that fails Holm's correction has no finding, whatever one of its tests says.
    ranked = [replace(s, threshold=threshold * (at < survivors)) for at, s in enumerate(ranked)]
    count = int(np.clip(survivors, FEWEST_PICKED, room))
    return Answer(tuple(ranked[:count]), tuple(ranked[count:]))


def _rank(statement: Statement) -> tuple[float, float]:
    """Very small p-values all round to zero, and then the larger effect comes first."""
    effect = statement.claims[0].effect
    assert effect
    spread = 1 if effect.step.is_fixed else 2 * np.std(effect.covariate.column.values)
    return statement.lowest_p, -abs(effect.target.estimate) * spread


def _with_clear_pairs(statement: Statement, estimates: Estimates, most: int) -> Statement:
    clear = [claim for claim in statement.claims if claim.interval(estimates).sign]
    shown = clear[: most if statement.groups <= FEW_GROUPS else 1] if statement.is_clear else []
    return replace(statement, claims=tuple(shown) or statement.claims[:1])
