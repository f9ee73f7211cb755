"""The remedies for values that lie far out, as far as they keep the question."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Array, evenly_spread, standardised
from ..core.errors import InputError
from ..diagnostics.evidence import FEW_DF, Evidence
from ..model.families.base import family_named
from ..model.fitting import fit_model
from .amendments import Amendment
from .shapes import RANKING_CELLS, better_shapes, logged_response

SYMMETRIC = 0.5  # the skewness of the bulk: beyond it, the far values are only its tail


@dataclass(frozen=True)
class Outliers:
    """The few rows that a robust fit sets aside."""

    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    gain: float = 0.0  # the fall in AIC if each gets its own mean
    is_clump: bool = False  # closer to each other in the fit than to any other row
    is_tail: bool = False  # of a skewed amount, and so part of its average


def robust_outliers(evidence: Evidence) -> Outliers:
    fit = evidence.fit
    if not fit.family.is_least_squares or fit.design.absorbed:
        return Outliers()
    rows = evenly_spread(fit.rows, max(RANKING_CELLS // fit.rank, 10 * fit.rank))
    try:
        robust = fit_model(
            replace(fit.design.take(rows), family=family_named("robust")), is_refit=True
        )
    except InputError:
        return Outliers()
    aside = robust.set_aside
    if aside is None or not 0 < len(aside) <= 0.25 * len(rows):
        return Outliers()
    bulk = np.delete(robust.own_residuals, aside)
    gain = np.log(np.sum(fit.residuals[rows] ** 2) / np.sum(bulk**2)) - 2 * len(aside) / len(rows)
    theirs, others = robust.fitted[aside], np.delete(robust.fitted, aside)
    gap = max(theirs.min() - others.max(), others.min() - theirs.max())
    side = np.mean(np.sign(robust.own_residuals[aside]))
    is_tail = side * skewness(bulk) > max(SYMMETRIC, 2 * np.sqrt(6 / len(bulk)))
    return Outliers(rows[aside], float(fit.rows * gain), bool(gap > np.ptp(theirs)), bool(is_tail))


def skewness(values: Array) -> float:
    return float(np.mean(standardised(values) ** 3))


def for_far_values(evidence: Evidence) -> Iterator[Amendment]:
    """Another scale, on which they are ordinary, or a fit that sets them aside.

    A trial or a comparison of groups asks for averages, which hold their far values.
    """
    about = [one for figure in evidence.figures for one in figure.about]
    if all(one.has_groups for one in about) or any(one.is_randomised for one in about):
        return
    fit, response = evidence.fit, evidence.design.formula.response
    can_tell = logged_response(fit.design) and fit.df >= FEW_DF
    shapes = better_shapes(fit, evidence.form) if can_tell else {}
    gains = {Amendment("formula", t): gain for t, gain in shapes.items() if t.parts[0] != response}
    if not (outliers := evidence.once(robust_outliers)).is_tail:
        gains[Amendment("family", "robust")] = outliers.gain
    yield from sorted((one for one in gains if gains[one] > 0), key=lambda one: -gains[one])
