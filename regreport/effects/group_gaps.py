"""The widest gaps among all the pairs of a factor's levels."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..core.arrays import Array, ratio, row_squares
from ..inference.estimates import Contrasts
from ..model.fit import Fit
from ..results.estimands import Step
from .marginal import Effect, effect_of
from .model import Model
from .steps import between_levels

MOST_PAIRS = 3  # one sentence holds no more


@dataclass(frozen=True)
class Pairs:
    widest: tuple[Effect, ...]  # for their classical standard errors, the widest first
    count: int  # of the pairs that they were picked from
    levels: int
    # The differences that are all zero if no level differs. Empty if they cannot be measured.
    directions: Array
    estimates: Array


def widest_pairs(model: Model, effects: list[Effect], contrasts: Contrasts) -> Pairs:
    """`effects` are those of one factor. Levels are compared where they share a reference."""
    fit, covariate = model.fit, effects[0].covariate
    is_measurable = _measurable_levels(fit, effects[0])
    ranked, directions, estimates, levels = [], [], [], set()
    for start, group in groupby(
        sorted(effects, key=lambda e: e.step.start), lambda e: e.step.start
    ):
        gaps = list(group)
        codes = np.array([start, *(e.step.end for e in gaps)], int)
        places = np.array([0 * fit.coordinates, *(contrasts.direction(e.stated) for e in gaps)])
        values = np.array([0, *(e.stated.estimate for e in gaps)])
        kept = np.flatnonzero(is_measurable[codes])
        codes, places, values = codes[kept], places[kept], values[kept]
        directions += list(places[1:] - places[:1])
        estimates += list(values[1:] - values[:1])
        levels |= {*codes}
        one, other = np.triu_indices(len(codes), 1)
        lengths = row_squares(places)
        variances = lengths[one] + lengths[other] - 2 * (places @ places.T)[one, other]
        scores = np.nan_to_num(ratio((values[other] - values[one]) ** 2, variances))
        ranked.append((len(scores), [
            (scores[k], codes[i], codes[j])
            for k in np.argsort(-scores, kind="stable")[:MOST_PAIRS]
            for i, j in [(one[k], other[k])]
        ]))  # fmt: skip
    known: dict[Step, Effect | None] = {effect.step: effect for effect in effects}
    widest: list[Effect] = []
    best = sorted((gap for _, gaps in ranked for gap in gaps), key=lambda gap: -gap[0])
    for _, reference, level in best[:MOST_PAIRS]:
        if (step := between_levels(reference, level)) not in known:
            known[step] = effect_of(model, covariate, step, contrasts)
        widest += filter(None, [known[step]])
    count = max(sum(count for count, _ in ranked), 1)
    return Pairs(
        tuple(widest or effects[:1]), count, len(levels), np.array(directions), np.array(estimates)
    )


def _measurable_levels(fit: Fit, effect: Effect) -> Array:
    """Marks the levels with more than one row or cluster, which alone can show their spread."""
    column, clusters = effect.covariate.column, fit.design.rows.clusters
    codes, count = column.codes, len(column.levels)
    if clusters:
        codes = np.unique(clusters.codes * count + codes) % count
    return np.bincount(codes, minlength=count) > (
        0 if fit.is_perfect or fit.design.rows.is_tallied else 1
    )
