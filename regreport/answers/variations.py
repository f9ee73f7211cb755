"""How an effect varies along its own range, or with another variable."""

from dataclasses import dataclass

import numpy as np

from ..effects.marginal import MOST_MODERATORS, Effect, Variation
from ..formula.nodes import Node
from ..inference.term_tests import joint_p_values
from ..results.estimands import Setting
from ..results.quantity import Phrase, Quantity, phrase
from .estimation import Estimation

LEVELLED_OFF = 0.1  # of the effect at the other end of the range


@dataclass(frozen=True)
class Moderation:
    """A variation with its test."""

    variation: Variation
    p_value: float = 0.0

    def phrase(self, quantity: Quantity, threshold: float, names_step: bool = False) -> Phrase:
        by = self.variation.by.variable
        is_curve = by == quantity.change.variable
        kind = "curve" if is_curve else "condition" if by.is_condition else "other"
        if not self.p_value < threshold:
            return phrase("variation_unclear", kind=kind, by=by.node)
        resolution = abs(self.variation.settings[1] - self.variation.settings[0]) / 100
        settings = [Setting(by, value, resolution) for value in self.variation.settings]
        effects = [float(quantity.change.worded(value)) for value in self.variation.effects]
        places = ("start", "next_start") if is_curve else ("value", "same")
        if by.levels:
            places = ("elsewhere", "condition") if by.is_condition else ("level", "level")
        parts = [
            phrase("size_at", value=effect, s=quantity, place=place, by=by.node, at=setting)
            for effect, place, setting in zip(effects, places, settings, strict=True)
        ]
        if is_curve and abs(effects[1]) < LEVELLED_OFF * abs(effects[0]):
            parts[1] = phrase("levels_off", at=settings[1])
        if by.is_condition:
            parts.reverse()
        return phrase(
            "variation_sentence",
            kind=kind,
            by=by.node,
            s=quantity,
            parts=parts,
            names_step=names_step,
        )


def tested_variations(effects: list[Effect], estimation: Estimation) -> tuple[Moderation, ...]:
    """One test per moderator, for all the levels together, corrected for the moderators tried."""
    if estimation.fit.is_perfect:
        return tuple(map(Moderation, effects[0].variations))
    by_moderator: dict[Node, list[Variation]] = {}
    for variation in (variation for effect in effects for variation in effect.variations):
        by_moderator.setdefault(variation.by.node, []).append(variation)
    # Of many, only the most promising were measured.
    moderators = len(effects[0].covariate.moderators)
    tested, tries = [], moderators if moderators > MOST_MODERATORS else len(by_moderator)
    for found in by_moderator.values():
        directions = np.vstack([one.directions for one in found])
        p_values = joint_p_values(estimation.task, directions, np.hstack([v.gaps for v in found]))
        tested.append(Moderation(found[0], np.nan_to_num(p_values[0], nan=1) * tries))
    return tuple(sorted(tested, key=lambda one: one.p_value))
