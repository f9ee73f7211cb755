"""The effect of a number, or of a factor with two levels."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from ..effects.marginal import Effect, along_the_curve, chances_of, counts_of
from ..effects.steps import last_start
from ..formula.nodes import Shifted
from ..inference.estimates import Estimates
from ..results.estimands import Change, Setting
from ..results.quantity import Phrase, Quantity, Said, phrase
from .estimation import Estimation
from .statement import Tested

MANY_LATE = 0.3  # of the rows, from which the step would leave the data
WIDELY, FAR_ABOVE = 5, 1.5  # the largest effect, against the smallest and against the average


@dataclass(frozen=True, kw_only=True)
class EffectStatement(Tested):
    effect: Effect

    @classmethod
    def of(cls, effect: Effect, estimates: Estimates) -> Self:
        robust, classical = (estimates.p_value(effect.stated, name) for name in ("", "classical"))
        return cls(claims=(effect.claim,), p_value=robust, classical_p=classical, effect=effect)

    @property
    def strength(self) -> float:
        effect = self.effect
        spread = 1 if effect.step.is_fixed else 2 * np.std(effect.covariate.column.values)
        return float(abs(effect.per_unit.estimate) * spread)

    def said(self, estimation: Estimation) -> Said:
        (quantity,) = self.quantities(estimation)
        ends = before_and_after(self.effect, estimation)
        quantity, change = replace(quantity, before_and_after=ends), quantity.change
        facts = effect_facts(self.effect, quantity, estimation)
        kind = "jump" if change.cutoff else "effect"
        return self._said(kind, self._phrases(quantity, estimation), [quantity], **facts)

    def _phrases(self, quantity: Quantity, estimation: Estimation) -> list[Phrase]:
        change = quantity.change
        if change.variable.is_randomised:
            clause = "randomised_clause"
        elif quantity.before_and_after and change.outcome.kind == "chance":
            clause = "chances_clause"
        else:
            clause = "gap_clause" if change.step.is_fixed else "step_clause"
        is_unclear = quantity.interval.exists and not quantity.is_clear
        main = phrase(
            "unclear_effect" if is_unclear else "effect_sentence",
            s=quantity,
            clause=phrase(clause, s=quantity),
            overall=bool(self.variations),
        )
        phrases = [
            main,
            *self.remarks,
            *nesting_notes(change),
            *horizon_notes(self.effect, estimation),
        ]
        if quantity.is_clear and not self.variations:
            phrases += _unevenness(self.effect, quantity, estimation)
        phrases += _on_starts(self.effect, quantity, estimation)
        if change.moves_offset:
            phrases.append(phrase("offset_sentence", s=quantity))
        clear = [one for one in self.variations[1:2] if one.p_value < self.threshold]
        return phrases + [
            one.phrase(quantity, self.threshold) for one in (*self.variations[:1], *clear)
        ]


def _on_starts(effect: Effect, quantity: Quantity, estimation: Estimation) -> list[Phrase]:
    """A large step is taken from low values only, which matters unless its effect is even."""
    covariate, step, values = effect.covariate, effect.step, effect.covariate.column.values
    is_even = covariate.is_straight_in_logs if step.kind == "percent" else covariate.is_straight
    if not covariate.step or (is_even and not estimation.fit.family.takes_trials):
        return []
    if np.mean(values > (last := last_start(values, step))) < MANY_LATE:
        return []
    low, high = (Setting(covariate.variable, x, np.ptp(values) / 100) for x in (values.min(), last))
    return [phrase("only_from", low=low, high=high, s=quantity)]


def _unevenness(effect: Effect, quantity: Quantity, estimation: Estimation) -> list[Phrase]:
    """Where a logistic effect is largest and smallest, if its average hides much."""
    if not (found := along_the_curve(estimation.fit, effect)) or len(found[0]) < 2:
        return []
    starts, sizes = found[0], np.abs(found[1])
    if sizes.max() < max(WIDELY * sizes.min(), FAR_ABOVE * abs(quantity.estimate)):
        return []
    ends = [
        (
            float(quantity.change.worded(sizes[at])),
            Setting(quantity.change.variable, starts[at], np.ptp(starts) / 100),
        )
        for at in (sizes.argmax(), sizes.argmin())
    ]
    return [phrase("uneven_effect", s=quantity, ends=ends)]


def before_and_after(effect: Effect, estimation: Estimation) -> tuple[float, float] | None:
    """The chances around the step, or the expected counts per unit of exposure."""
    scale = effect.estimand.outcome
    if scale.kind == "chance":
        return chances_of(estimation.fit, effect)
    if scale.kind == "count" and (counts := counts_of(effect)):
        return counts[0] * scale.per_count, counts[1] * scale.per_count
    return None


def nesting_notes(change: Change) -> list[Phrase]:
    if change.nested and change.nested[0] == change.variable.node:
        return [phrase("nesting_sentence", inner=change.nested[1])]
    return []


def horizon_notes(effect: Effect, estimation: Estimation) -> list[Phrase]:
    change, name = effect.estimand, effect.covariate.node.text
    if not change.horizon:
        return []
    horizon = "settled" if change.settles else change.horizon
    notes = [phrase("horizon_sentence", horizon=horizon, longest=max(change.lags, default=0))]
    if effect.immediate:
        delay = name.periods if isinstance(name, Shifted) and name.is_lag else 0
        first = effect.immediate.quantity(estimation.estimates)
        notes.append(phrase("immediate_sentence", s=first, delay=delay))
    return notes


def facts_of(quantity: Quantity) -> dict[str, Any]:
    """What moves and how far, with the ratio for counts."""
    change = quantity.change
    facts: dict[str, Any] = {
        "variable": change.variable.name,
        "level": change.level or None,
        "reference": change.reference or None,
        "step": None if change.level else asdict(change.step),
    }
    if change.outcome.kind == "count":
        ends = quantity.interval.ends.items()
        facts["rate_ratio"] = {end: np.exp(min(x, 700)) for end, x in ends}
    return facts


def effect_facts(effect: Effect, quantity: Quantity, estimation: Estimation) -> dict[str, Any]:
    """What the JSON gives. It keeps to the response's units, with any ratio beside them."""
    change, estimates = effect.estimand, estimation.estimates
    facts = facts_of(quantity) | estimates.of(effect.whole).widened(quantity.widening).ends
    if change.horizon:
        facts["horizon"] = change.horizon
    if effect.immediate:
        facts["immediate"] = estimates.of(effect.immediate.target).ends
    return facts
