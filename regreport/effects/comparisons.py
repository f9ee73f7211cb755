"""Every pair of a factor's levels, and a variable's effect within each of some groups."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ..core.errors import InputError
from ..inference.estimates import Contrasts, Estimates
from ..results.estimands import MOST_LEVELS, Change, Setting
from .claims import Claim, together
from .covariates import Covariate
from .marginal import Effect, effect_of
from .model import Model
from .steps import between_levels, steps_for

MOST_COMPARISONS = MOST_LEVELS * (MOST_LEVELS - 1) // 2


@dataclass(frozen=True)
class Comparison:
    """A set of effects whose intervals are to hold together."""

    covariate: Covariate
    by: Covariate | None
    is_asked: bool
    effects: tuple[Effect, ...]
    lost: tuple[Change, ...]  # those that cannot be estimated

    def claims(self, estimates: Estimates, level: float) -> list[Claim]:
        return together([effect.claim for effect in self.effects], estimates, level)


def compare(
    model: Model, covariate: Covariate, by: Covariate | None, is_asked: bool, contrasts: Contrasts
) -> Comparison:
    _refuse_unsuited(covariate, by)
    groups: list[Setting | None] = [None]
    if by:
        groups = [Setting(by.variable, value) for value in np.unique(by.column.values).tolist()]
    levels = len(covariate.column.levels)
    # A jump compares neighbours only, and a nested factor the levels that share a group.
    is_free = levels and not (covariate.cutoffs or covariate.nesting)
    steps = steps_for(covariate)
    count = len(groups) * (levels * (levels - 1) // 2 if is_free else len(steps))
    if count > MOST_COMPARISONS or len(groups) > MOST_LEVELS:
        raise InputError(
            f"That makes {count:,} comparisons, and the limits are {MOST_COMPARISONS} comparisons "
            f"and {MOST_LEVELS} groups. Merge levels, or keep some with --where."
        )
    if is_free:
        steps = [between_levels(*pair) for pair in combinations(range(levels), 2)]
    found = [
        (effect_of(model, covariate, step, contrasts, group), step, group)
        for step, group in product(steps, groups)
    ]
    effects = tuple(effect for effect, _, _ in found if effect)
    lost = tuple(
        model.change(covariate, step, group) for effect, step, group in found if not effect
    )
    return Comparison(covariate, by, is_asked, effects, lost)


def _refuse_unsuited(covariate: Covariate, by: Covariate | None) -> None:
    grouping = by or covariate
    if not grouping.has_groups:
        raise InputError(
            f"{grouping.name} is a number, and has no groups to compare. Write "
            f"factor({grouping.node}) or cut() in the formula"
            + ("." if by else f', or give --compare "{grouping.name} | GROUP".')
        )
    if not by:
        return
    if by is covariate or covariate.nesting or covariate.is_tied_to(by):
        raise InputError(f"{covariate.name} cannot vary freely within each group of {by.name}.")
    if not {*covariate.terms} & {*by.terms}:
        raise InputError(
            f"The model assumes that {covariate.name} works alike in every group. Add the term "
            f"{covariate.node}:{by.node} to the formula."
        )
