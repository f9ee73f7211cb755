"""What the kinds of statement have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..effects.claims import Claim
from ..effects.covariates import Covariate
from ..results.quantity import Phrase, Quantity, Said
from .estimation import Estimation
from .variations import Moderation


class Statement(ABC):
    """One bullet of page one."""

    @abstractmethod
    def said(self, estimation: Estimation) -> Said:
        """Its wording, with the variant chosen and the values filled in."""


@dataclass(frozen=True, kw_only=True)
class Tested(Statement):
    """A statement of some estimates, which a test calls clear or unclear."""

    claims: tuple[Claim, ...]
    p_value: float = np.nan  # of the effect, or of all a factor's levels together
    classical_p: float = np.nan
    threshold: float = 0.0  # a p-value must be below it to be a finding
    variations: tuple[Moderation, ...] = ()  # the clearest first
    is_asked: bool = False
    remarks: tuple[Phrase, ...] = ()  # on how other methods see it

    is_joint: ClassVar[bool] = False  # its test is of several estimates together
    has_direction: ClassVar[bool] = True  # so one estimate can stand for it

    @property
    def covariate(self) -> Covariate | None:
        return self.claims[0].covariate

    @property
    def is_clear(self) -> bool:
        return bool(self.p_value < self.threshold)

    @property
    def has_finding(self) -> bool:
        return self.is_clear or any(one.p_value < self.threshold for one in self.variations)

    @property
    def lowest_p(self) -> float:
        """The lowest p-value of its tests. A strong curve counts although its slope is flat."""
        p_values = [self.p_value, *(one.p_value for one in self.variations[:1])]
        return float(np.nan_to_num(p_values, nan=1).min() * len(p_values))

    @property
    def strength(self) -> float:
        """How large its effect is. Very small p-values all round to zero, and then this decides."""
        return 0.0

    def quantities(self, estimation: Estimation) -> list[Quantity]:
        found = (claim.quantity(estimation.estimates) for claim in self.claims)
        return [replace(quantity, passes_test=self.is_clear) for quantity in found]

    def _said(
        self, kind: str, phrases: list[Phrase], quantities: list[Quantity], **facts: Any
    ) -> Said:
        facts |= {"clear": self.is_clear, "p_value": self.p_value}
        return Said(kind, phrases, facts, quantities, self.is_asked)
