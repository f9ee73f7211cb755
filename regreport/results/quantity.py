"""An estimand with its numbers, and the sentences that state it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..formula.nodes import Node
from .estimands import Change, Estimand
from .intervals import Estimate, Interval


@dataclass(frozen=True)
class Quantity:
    """An estimand with its estimate by each method, unrounded."""

    estimand: Estimand
    recommended: Estimate
    by_method: Mapping[str, Estimate] = field(default_factory=dict)
    widening: float = 1.0  # makes its interval hold together with all that it was picked from
    passes_test: bool = True  # false where its statement as a whole is unclear
    before_and_after: tuple[float, float] | None = None  # the chance or the rate around a step

    @classmethod
    def of(cls, estimand: Estimand, interval: Interval) -> "Quantity":
        return cls(estimand, Estimate(**interval.ends))

    @property
    def change(self) -> Change:
        assert isinstance(self.estimand, Change)
        return self.estimand

    @property
    def estimate(self) -> float:
        return self.recommended.estimate

    @property
    def interval(self) -> Interval:
        """The interval that is stated."""
        return self.recommended.widened(self.widening)

    @property
    def is_clear(self) -> bool:
        return self.passes_test and bool(self.interval.sign)

    def by(self, method: str = "") -> Estimate:
        """The estimate by that method, or else by the recommended one."""
        if not method:
            return self.recommended
        return self.by_method.get(method) or Estimate(self.estimate, np.nan, np.nan)

    def worded(self, method: str = "") -> Interval:
        return self.estimand.worded_interval(self.by(method))


@dataclass(frozen=True)
class Phrase:
    """The name of a macro, and the plain values that it is to word."""

    macro: str
    values: Mapping[str, Any]


def phrase(macro: str, /, **values: Any) -> Phrase:
    return Phrase(macro, values)


@dataclass(frozen=True)
class Said:
    """One bullet of page one."""

    kind: str
    phrases: Sequence[Phrase]
    facts: Mapping[str, Any]  # what the JSON gives beside its text
    quantities: Sequence[Quantity] = ()
    is_asked: bool = False
    about: Sequence[Estimand | Node] = ()  # what it speaks of without a quantity of its own

    @property
    def subjects(self) -> list[Estimand | Node]:
        return [*self.about, *(quantity.estimand for quantity in self.quantities)]
