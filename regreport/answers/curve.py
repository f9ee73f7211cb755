"""A number along which the outcome turns, so that its effect has no one direction."""

from typing import Self

import numpy as np

from ..effects.marginal import Effect
from ..inference.estimates import Estimates
from ..results.quantity import Phrase, Quantity, phrase
from .effect import EffectStatement
from .estimation import Estimation


class CurveStatement(EffectStatement):
    has_direction = False

    @classmethod
    def if_it_turns(cls, effect: Effect, estimates: Estimates) -> Self | None:
        """Its statement, if the curve is like a U, on which steps up and down both raise it."""
        slope = estimates.of(effect.per_unit)
        turns = any(v.by is effect.covariate and np.prod(v.effects) < 0 for v in effect.variations)
        if not turns or estimates.of(effect.stated).sign in (0, slope.sign):
            return None
        p_value = 1.0 if slope.sign else estimates.p_value(effect.per_unit)
        return cls(claims=(effect.claim,), p_value=p_value, classical_p=p_value, effect=effect)

    def _phrases(self, quantity: Quantity, estimation: Estimation) -> list[Phrase]:
        along = (one for one in self.variations if one.variation.by is self.effect.covariate)
        told = [one.phrase(quantity, self.threshold, names_step=True) for one in along]
        return [phrase("curve_sentence", s=quantity), *told]
