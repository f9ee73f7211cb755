"""The effect of a policy, as a difference of changes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..effects.policy import PolicyEffect
from ..inference.estimates import Estimates
from ..results.quantity import Phrase, Quantity, Said, phrase
from .effect import facts_of
from .estimation import Estimation
from .statement import Tested

SIGN_OF_DRIFT = 0.03  # a p-value for the earlier periods


@dataclass(frozen=True, kw_only=True)
class PolicyStatement(Tested):
    effect: PolicyEffect

    @classmethod
    def of(cls, effect: PolicyEffect, estimates: Estimates) -> Self:
        robust, classical = (
            estimates.p_value(effect.claim.target, name) for name in ("", "classical")
        )
        return cls(
            claims=(effect.claim,),
            p_value=robust,
            classical_p=classical,
            is_asked=True,
            effect=effect,
        )

    def said(self, estimation: Estimation) -> Said:
        (quantity,) = self.quantities(estimation)
        change = quantity.change
        facts = facts_of(quantity) | quantity.interval.ends
        if change.outcome.kind == "count":
            facts |= estimation.model.interval(change.in_units).ends
        main = phrase("policy_sentence", s=quantity, when=self._when())
        phrases = [main, phrase("policy_assumption"), self._on_earlier(quantity)]
        return self._said("effect", phrases, [quantity], **facts)

    def _when(self) -> Phrase:
        rollout = self.effect.rollout
        (first, *others), starts = rollout.switch.conditions, rollout.beginnings
        who = phrase("policy_condition", variable=first.variable.node, value=first)
        if not others and rollout.switch.first is None:
            return phrase("policy_once", who=who)
        if rollout.switch.period and (rollout.labels[2:] or not others):
            return phrase("policy_from", who=who, start=rollout.labels[starts[0]])
        after = phrase("policy_condition", variable=others[0].variable.node, value=others[0])
        return phrase("policy_both", who=who, after=after)

    def _on_earlier(self, quantity: Quantity) -> Phrase:
        earlier = self.effect.study.earlier if self.effect.study else None
        if not (earlier and earlier.drift.exists):
            return phrase("earlier_unknown")
        if np.fmin(earlier.drift.p_value, earlier.p_value) < SIGN_OF_DRIFT:
            return phrase("earlier_unlike")
        most = max(abs(earlier.drift.lower), abs(earlier.drift.upper))
        return phrase("earlier_alike", s=quantity, most=float(quantity.change.worded(most)))
