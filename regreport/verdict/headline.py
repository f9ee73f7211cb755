"""Chooses the effects that page one states."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError, nearest, quoted
from ..inference.results import Intervals, Target
from ..inputs.files.header import name_key
from ..meaning.drivers import Driver
from ..meaning.effects import Effect
from ..model.fit import Fit
from .evidence import Claim

MOST_SENTENCES = 5
MOST_LEVELS = 3


def focused(drivers: list[Driver], typed: Sequence[str]) -> list[str]:
    """The drivers that --focus names."""
    names = []
    for wanted in typed:
        keys = [(driver, (driver.name, *driver.node.names)) for driver in drivers]
        matches = [d.name for d, known in keys if name_key(wanted) in map(name_key, known)]
        if not matches:
            hint = nearest(wanted, [driver.name for driver in drivers])
            raise InputError(f"--focus {quoted(wanted)} is not a predictor in the formula. {hint}")
        names += [wanted] if wanted in matches else matches
    return names


def clarity(target: Target, intervals: Intervals) -> float:
    """The estimate in widths of its interval: comparable between variables of any unit."""
    return float(np.nan_to_num(abs(target.estimate) / intervals.of(target).width))


def choose_claims(
    fit: Fit, effects: list[Effect], intervals: Intervals, focus: list[str]
) -> list[Claim]:
    by_driver: dict[str, list[Effect]] = {}
    for effect in effects:
        is_rounding = fit.is_perfect and abs(effect.stated.estimate) < 1e-9 * np.ptp(fit.design.y)
        if (effect.driver.name in focus or not focus) and not is_rounding:
            by_driver.setdefault(effect.driver.name, []).append(effect)
    if not by_driver:
        return [Claim(Target(float(fit.estimates[-1]), len(fit.estimates) - 1))]
    ranked = sorted(by_driver.values(), key=lambda own: -_strength(own, intervals))
    chosen: list[Effect] = []
    room = MOST_SENTENCES + 1.0
    for own in ranked:
        if len(own) > MOST_LEVELS:
            own = sorted(own, key=lambda effect: -clarity(effect.stated, intervals))[:2]
        # A curve or an interaction needs a second sentence.
        room -= sum(1 + 0.5 * len(effect.variations) for effect in own)
        if chosen and (room < 0 or len(chosen) + len(own) > MOST_SENTENCES) and not focus:
            break
        chosen += own
    wanted = set(map(id, chosen[: 2 * MOST_SENTENCES]))
    return [Claim(effect.stated, effect) for effect in effects if id(effect) in wanted]


def _strength(effects: list[Effect], intervals: Intervals) -> float:
    """A strong curve counts although its average slope is flat. Many levels get no head start."""
    targets = [t for e in effects for t in (e.stated, *(v.difference for v in e.variations))]
    best_by_chance = np.sqrt(2 * np.log(len(effects))) / 4
    return max(clarity(target, intervals) for target in targets) - best_by_chance
