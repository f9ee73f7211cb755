"""Arithmetic on coefficients, worded as a comparison wherever it is one."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..effects.model import Model
from ..effects.questions import Contrast, combination_of, variables_in
from ..formula.nodes import Node
from ..inference.estimates import Estimates
from ..inference.expressions import Expression
from ..model.fit import Fit
from ..results.estimands import Combination
from ..results.quantity import Phrase, Quantity, Said, phrase
from .estimation import Estimation
from .statement import Statement, Tested


@dataclass(frozen=True, kw_only=True)
class ContrastStatement(Tested):
    contrast: Contrast

    @classmethod
    def of(cls, contrast: Contrast, estimates: Estimates) -> Self | None:
        """Its statement, unless it cannot be estimated or divides by what may be zero."""
        claim = contrast.claim
        if not claim or (contrast.denominators and not estimates.of(claim.target).exists):
            return None
        robust, classical = (estimates.p_value(claim.target, name) for name in ("", "classical"))
        return cls(
            claims=(claim,), p_value=robust, classical_p=classical, is_asked=True, contrast=contrast
        )

    def said(self, estimation: Estimation) -> Said:
        (quantity,), estimand = self.quantities(estimation), self.contrast.estimand
        phrases = [phrase("contrast_heading", name=estimand.name)] if estimand.name else []
        if self.contrast.expression.sides:
            phrases += [*self._compared(quantity, estimation.model), *self.remarks]
            phrases += self._partial(estimation.fit)
        else:
            facts = {"written": estimand.written, "neutral": estimand.worded(0)}
            phrases += [
                phrase("contrast_value", s=quantity, clear=self.is_clear, **facts),
                *self.remarks,
            ]
        ends = estimand.worded_interval(quantity.interval).ends
        return self._said(
            "contrast", phrases, [quantity], name=estimand.name or estimand.text, **ends
        )

    def _compared(self, quantity: Quantity, model: Model) -> list[Phrase]:
        expression, naming = self.contrast.expression, model.fit.design.naming
        sides, slopes = sides_of(expression, model), slopes_of(expression, model)
        levels = _levels_of(self.contrast, model)
        names: list[Any] = [
            slope or side.written for slope, side in zip(slopes, sides, strict=True)
        ]
        are_slopes = all(slopes) and model.fit.family.has_identity_link
        values: dict[str, Any] = {"s": quantity, "clear": self.is_clear, "names": names}
        if are_slopes:
            values["units"] = list(map(naming.unit, filter(None, slopes)))
            main = phrase("ratio_of_slopes" if expression.is_ratio else "gap_of_slopes", **values)
        elif levels:
            main = phrase("gap_of_levels", levels=levels, **values)
        else:
            values |= {"is_ratio": expression.is_ratio}
            main = phrase(
                "two_coefficients", estimates=[model.measure(s)[0] for s in sides], **values
            )
        if self.is_clear or not quantity.interval.exists:
            return [main]
        return [phrase("sides_unclear", levels=levels, names=names, are_slopes=are_slopes), main]

    def _partial(self, fit: Fit) -> list[Phrase]:
        terms = {fit.design.coefficients[at].term for at in self.contrast.expression.columns(fit)}
        partly = [one.node for one in self.contrast.about if {*one.terms} - terms]
        return [phrase("partial_contrast", partly=partly)] if partly else []


@dataclass(frozen=True)
class LostContrast(Statement):
    """A contrast that has no figure, or one of any size."""

    contrast: Contrast

    def said(self, estimation: Estimation) -> Said:
        estimand, claim = self.contrast.estimand, self.contrast.claim
        value = estimand.worded(claim.target.estimate if claim else np.nan)
        text = phrase("no_contrast", name=estimand.name or estimand.written, value=value)
        facts = {"name": estimand.name or estimand.text, "clear": False, "estimate": value}
        return Said("contrast", [text], facts, about=[estimand])


def sides_of(expression: Expression, model: Model) -> list[Combination]:
    return [combination_of(side, model.fit) for side in expression.sides]


def slopes_of(expression: Expression, model: Model) -> list[Node | None]:
    """For each side, the variable whose effect per unit it is, if it is just that."""
    return [_slope_of(side, model) for side in expression.sides]


def _slope_of(side: Expression, model: Model) -> Node | None:
    found, coefficients = variables_in(side, model), model.fit.design.coefficients
    if len(found) != 1 or model.scale.kind != "plain" or found[0].has_groups:
        return None
    columns = [at for at, one in enumerate(coefficients) if one.term in found[0].terms]
    is_plain = all(use.bare == found[0].node for use in found[0].uses)
    return found[0].node if is_plain and sorted(side.columns(model.fit)) == columns else None


def _levels_of(contrast: Contrast, model: Model) -> list[str]:
    """The labels of the two levels whose gap the contrast is, where it is just that."""
    design, expression, about = model.fit.design, contrast.expression, contrast.about
    used = [design.coefficients[at] for at in expression.columns(model.fit)]
    is_gap = len(used) == 2 and not expression.is_ratio and model.scale.kind == "plain"
    if not (is_gap and len(about) == len(about[0].terms) == 1 and used[0].term == used[1].term):
        return []
    return [
        design.naming.level(about[0].node, one.levels[0]) for one in used if about[0].column.levels
    ]
