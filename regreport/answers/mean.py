"""What is said where no variable has an effect to state."""

from typing import Self

import numpy as np

from ..effects.claims import Claim
from ..inference.estimates import Target
from ..model.fit import Fit
from ..results.intervals import Interval
from ..results.quantity import Said, phrase
from .estimation import Estimation
from .statement import Tested


class MeanStatement(Tested):
    """The average of the response, or else that nothing can be stated."""

    has_direction = False

    @classmethod
    def of(cls, fit: Fit) -> Self:
        target = Target(float(fit.estimates[-1]), fit.rank - 1)
        return cls(claims=(Claim(fit.coefficients[-1], target),))

    def said(self, estimation: Estimation) -> Said:
        fit, (quantity,) = estimation.fit, self.quantities(estimation)
        if estimation.model.covariates or fit.rank > 1 or not fit.design.formula.intercept:
            return Said("none", [phrase("no_effects")], {"clear": False}, [quantity])
        ends = fit.family.mean(np.array([*quantity.recommended.ends.values()]))
        interval = Interval(
            *ends * (100 if fit.family.takes_trials else estimation.model.scale.base)
        )
        at_zero = bool(fit.design.formula.offsets and not estimation.model.scale.exposure)
        facts = {"clear": quantity.interval.exists, **quantity.interval.ends}
        text = phrase("mean_sentence", interval=interval, at_zero=at_zero)
        return Said("mean", [text], facts, [quantity])
