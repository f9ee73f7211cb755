"""Effects worked out again from scratch, as a rerun without some of the rows would give them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..inference.problem import problem_of
from ..inference.recommended import interval_around
from ..inference.results import Interval
from ..model.fit import Fit, fit_model
from .effects import Effect
from .steps import change_for

_NONE = Interval(np.nan, np.nan, np.nan)


def without_rows(
    fit: Fit, effects: Sequence[Effect | None], dropped: Array, level: float | None
) -> list[Interval]:
    """None stands for the last coefficient. Without a level, only the estimates are given."""
    kept = np.delete(np.arange(len(fit.q)), dropped)
    try:
        refit = fit_model(fit.design.take(kept))
    except InputError:  # too few rows are left, or they separate
        return [_NONE] * len(effects)
    problem = problem_of(refit, refit.basis.back, refit.estimates, level, 0, 0) if level else None
    results = []
    for effect in effects:
        if effect is None:
            estimate, direction = float(refit.estimates[-1]), refit.basis.back[-1]
        else:
            driver = replace(effect.driver, column=effect.driver.column.take(kept))
            if np.ptp(driver.column.values) == 0:
                results.append(_NONE)
                continue
            estimate, gradient = change_for(refit, driver, effect.step)
            if (found := refit.direction(gradient)) is None:
                results.append(_NONE)
                continue
            direction = found
        results.append(
            interval_around(problem, estimate, direction)
            if problem
            else replace(_NONE, estimate=estimate)
        )
    return results
