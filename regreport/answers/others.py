"""The variables and the comparisons that page one gives no figure for."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..effects.comparisons import Comparison
from ..formula.nodes import Node
from ..results.quantity import Said, phrase
from .estimation import Estimation
from .statement import Statement, Tested

MOST_NAMED = 6  # unclear variables


@dataclass(frozen=True)
class OtherVariables(Statement):
    """The variables that the picking left out."""

    unstated: Sequence[Tested]

    def said(self, estimation: Estimation) -> Said:
        clear, unclear = (
            [
                one.covariate.node
                for one in self.unstated
                if one.covariate and one.has_finding == found
            ]
            for found in (True, False)
        )
        text = phrase(
            "other_variables", clear=clear, unclear=unclear, are_many=len(unclear) > MOST_NAMED
        )
        return Said("others", [text], {"clear": bool(clear)})


@dataclass(frozen=True)
class LostComparisons(Statement):
    """The comparisons that were asked for, and cannot be estimated."""

    comparison: Comparison

    def said(self, estimation: Estimation) -> Said:
        covariate = self.comparison.covariate
        text = phrase("lost_comparisons", variable=covariate.node, names=self.comparison.lost)
        return Said("none", [text], {"variable": covariate.name, "clear": False})


@dataclass(frozen=True)
class LostVariables(Statement):
    """The variables whose effects cannot be told from the others'."""

    nodes: Sequence[Node]

    def said(self, estimation: Estimation) -> Said:
        return Said(
            "none", [phrase("lost_variables", lost=self.nodes)], {"clear": False}, about=self.nodes
        )
