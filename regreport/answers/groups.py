"""Whether the groups of a factor with three levels or more differ, and which do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..effects.claims import Claim, lowest_p_together, together
from ..effects.comparisons import Comparison
from ..effects.covariates import Covariate
from ..effects.group_gaps import MOST_PAIRS, Pairs
from ..effects.marginal import Effect
from ..effects.questions import FEW_GROUPS
from ..inference.estimates import Estimates
from ..inference.term_tests import joint_p_values
from ..results.estimands import Estimand, Setting
from ..results.exhibits import GroupMean
from ..results.quantity import Phrase, Quantity, Said, phrase
from .effect import before_and_after, effect_facts, horizon_notes, nesting_notes
from .estimation import Estimation
from .statement import Tested

MOST_RATES = 8  # that a sentence can list
MOST_NAMED_PAIRS = 2  # that are unclear


@dataclass(frozen=True, kw_only=True)
class GroupsStatement(Tested):
    groups: int
    effects: Mapping[Estimand, Effect]  # those that its claims were picked from
    comparison: Comparison | None  # of every pair
    ranks_groups: bool = False  # page one has room to say which is on top

    is_only_factor: bool = False
    is_joint = True

    @classmethod
    def of(cls, pairs: Pairs, comparison: Comparison | None, estimation: Estimation) -> Self:
        estimates, level = estimation.estimates, estimation.options.level
        claims = together([one.claim for one in pairs.widest], estimates, level, pairs.count)
        if comparison:
            claims = comparison.claims(estimates, level)
            claims.sort(key=lambda c: np.nan_to_num(estimates.p_value(c.target), nan=2))
        is_asked = bool(comparison and comparison.is_asked)
        if is_asked:  # the question is about the pairs, so they alone decide
            robust, classical = (lowest_p_together(claims, estimates, m) for m in ("", "classical"))
        else:
            robust, classical = _joint_test(pairs, claims[0], estimation)
        return cls(
            claims=tuple(claims[:MOST_PAIRS]),
            p_value=robust,
            classical_p=classical,
            is_asked=is_asked,
            groups=pairs.levels or len(pairs.widest[0].covariate.column.levels),
            effects={
                one.estimand: one for one in (comparison.effects if comparison else pairs.widest)
            },
            comparison=comparison,
        )

    @property
    def effect(self) -> Effect:
        """The gap that it states first."""
        return self.effects[self.claims[0].estimand]

    @property
    def strength(self) -> float:
        return abs(self.effect.per_unit.estimate)

    def with_clear_pairs(self, estimates: Estimates, most: int) -> Self:
        clear = [claim for claim in self.claims if self.is_clear and claim.interval(estimates).sign]
        shown = clear[: most if self.groups <= FEW_GROUPS else 1]
        return replace(self, claims=tuple(shown) or self.claims[:1])

    def said(self, estimation: Estimation) -> Said:
        gaps = self.quantities(estimation)
        first, change, effect = gaps[0], gaps[0].change, self.effect
        if change.outcome.kind == "count":
            ends = before_and_after(self.effects[gaps[-1].estimand], estimation)
            gaps[-1] = replace(gaps[-1], before_and_after=ends)
        is_inner = change.nested and change.nested[1] == change.variable.node
        outer = change.nested[0] if change.nested and is_inner else None
        test = {"count": self.groups, "p_value": self.p_value, "clear": self.is_clear}
        variable = phrase("variable_within", variable=change.moved, outer=outer)
        cause = change.variable.is_randomised
        phrases = [phrase("groups_differ", variable=variable, cause=cause, **test), *self.remarks]
        means = self._ranked_means(effect.covariate, estimation)
        if rates := self._rates(effect.covariate, estimation):
            phrases.append(phrase("each_group", means=[(one.group, one.mean) for one in rates]))
            gaps[-1] = replace(gaps[-1], before_and_after=None)
        elif means and self.is_clear:
            ends_of_range = [(one.group, one.mean) for one in (means[-1], means[0])]
            phrases.append(phrase("highest_and_lowest", ends=ends_of_range))
        phrases.append(phrase("gaps_sentence", opening=self._opening(gaps), gaps=gaps))
        if means and first.is_clear:
            phrases += self._other_pairs(means[-1].group, estimation)
        phrases += [*nesting_notes(change), *horizon_notes(effect, estimation), *self._dependence()]
        return self._said("groups", phrases, gaps, **effect_facts(effect, first, estimation))

    def _opening(self, gaps: list[Quantity]) -> str:
        if gaps[0].is_clear:
            return "plain" if gaps[1:] else "clearest"
        if self.is_clear:
            return "no_pair"
        return "nearest" if gaps[0].interval.exists else "plain"

    def _ranked_means(self, covariate: Covariate, estimation: Estimation) -> list[GroupMean]:
        """The groups from the lowest up, if each has a mean and there is room to say so."""
        has_room = self.comparison and (self.is_asked or self.ranks_groups)
        means = _every_mean(covariate, estimation) if has_room else []
        return sorted(means, key=lambda one: one.mean.estimate)

    def _rates(self, covariate: Covariate, estimation: Estimation) -> list[GroupMean]:
        """Each group's rate or chance, from the highest down, whether or not they differ."""
        scale = estimation.model.scale
        has_room = self.is_asked or self.ranks_groups or self.is_only_factor
        is_rate = scale.exposure or scale.kind == "chance"
        if not (is_rate and has_room) or len(covariate.column.levels) > MOST_RATES:
            return []
        return sorted(_every_mean(covariate, estimation), key=lambda one: -one.mean.estimate)

    def _other_pairs(self, top: Setting, estimation: Estimation) -> list[Phrase]:
        assert self.comparison
        claims = self.comparison.claims(estimation.estimates, estimation.options.level)
        steps = [
            self.effects[c.estimand].step
            for c in claims
            if not c.interval(estimation.estimates).sign
        ]
        unclear = [(replace(top, value=one.end), replace(top, value=one.start)) for one in steps]
        clear = len(claims) - len(unclear)
        if 0 < len(unclear) <= MOST_NAMED_PAIRS and clear == len(self.claims):
            return [phrase("unclear_pairs", pairs=unclear)]
        if len(claims) == len(self.claims):
            return []
        rivals = [one if other == top else other for one, other in unclear if top in (one, other)]
        return [phrase("other_pairs", pairs=len(claims), clear=clear, top=top, rivals=rivals)]

    def _dependence(self) -> list[Phrase]:
        if clear := [one for one in self.variations if one.p_value < self.threshold]:
            return [phrase("gaps_depend", by=[one.variation.by.node for one in clear])]
        if not self.variations:
            return []
        by = [one.variation.by.node for one in self.variations]
        return [phrase("gaps_may_depend", by=by)]


def _every_mean(covariate: Covariate, estimation: Estimation) -> Sequence[GroupMean]:
    """The groups' means, or none unless each group has one."""
    means = [] if covariate.cutoffs or covariate.nesting else estimation.means(covariate)
    return means if len(means) == len(covariate.column.levels) else []


def _joint_test(pairs: Pairs, clearest: Claim, estimation: Estimation) -> tuple[float, float]:
    """The robust and the classical p-value that no level differs."""
    terms, df = pairs.widest[0].covariate.terms, len(pairs.estimates)
    robust = classical = np.nan
    if same := [test for test in estimation.terms if (test.index,) == terms and test.df == df]:
        robust, classical = same[0].p_robust, same[0].p_value
    elif df and estimation.estimates.by_method:
        robust, classical = joint_p_values(estimation.task, pairs.directions, pairs.estimates)
    if np.isnan(robust) and df:  # too many levels for a joint test
        robust = np.minimum(pairs.count * estimation.estimates.p_value(clearest.target), 1)
    return robust, classical
