"""What it would take to overturn an effect: fewer rows, another model, or a hidden variable."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ..core.arrays import GOLDEN, Array, ratio
from ..core.errors import InputError
from ..inference.recommended import narrowed
from ..inference.task import IntervalTask
from ..model import budget
from ..results.intervals import NO_INTERVAL, Interval
from ..results.quantity import Quantity
from ..results.questions import Fragility, Removal, WithoutTerm
from .claims import Claim
from .model import Model

LARGEST_SHARE = 0.25  # a result that needs more removed is not fragile
SEARCH_FITS = 40  # for the few effects of a report together
MOST_OTHER_TERMS = 60
MOST_NAMED = 2


def robustness_value(t_statistic: Array | float, df: int) -> Array:
    """(√(f⁴ + 4f²) − f²)/2, in a form that keeps its digits when f is large."""
    size = np.abs(t_statistic)
    return ratio(2 * size, np.sqrt(size**2 + 4 * df) + size)


def assess_fragility(
    model: Model, task: IntervalTask, claim: Claim, quantity: Quantity
) -> Fragility:
    fit, interval, task = model.fit, quantity.recommended, narrowed(task, [claim.target])
    direction = task.geometry.directions[0]
    t_statistic = quantity.estimate / (np.linalg.norm(direction) * fit.sigma)
    is_table = np.ndim(fit.counts) or fit.design.rows.is_tallied  # whose rows are no units
    searchable = (
        interval.sign and budget.fits_allowed(task.geometry) >= SEARCH_FITS and not is_table
    )
    return Fragility(
        replace(quantity, widening=1),
        _smallest_removal(model, task, claim, interval) if searchable else None,
        _without_terms(model, claim, direction),
        float(robustness_value(t_statistic, fit.df)),
    )


def _smallest_removal(
    model: Model, task: IntervalTask, claim: Claim, interval: Interval
) -> Removal:
    """Remove the most helpful units first, and find by halving how many it takes."""
    geometry, sample = task.geometry, model.fit.design.rows
    weights = geometry.leave_out.weights * interval.sign
    support = geometry.dependence.totals(weights * task.residuals)[:, 0]
    order = np.argsort(-support, kind="stable")

    def refit(count: int) -> Interval:
        rows = np.flatnonzero(np.isin(geometry.dependence.unit_of_row, order[:count]))
        try:
            return model.without_rows(rows).interval(claim.estimand)
        except InputError:  # too few rows are left, or they separate
            return NO_INTERVAL

    most = max(int(LARGEST_SHARE * len(order)), 1)
    safe, count = 0, 1
    while (result := refit(count)).sign == interval.sign and count < most:
        safe, count = count, min(2 * count, most)
    while result.sign != interval.sign and count - safe > 1:
        middle = (safe + count) // 2
        if (trial := refit(middle)).sign == interval.sign:
            safe = middle
        else:
            count, result = middle, trial
    if result.sign == interval.sign:
        return Removal(sample.named_units(order[:0]), [], len(order), 0, None)
    clarity = abs(interval.estimate) / (interval.width / 2)
    # Evenly spread normal scores stand in for random errors, so that no seed is involved.
    spacing = np.arange(1, len(weights) + 1)[:, None] * (GOLDEN + np.arange(9) * 2**0.5)
    normal = geometry.dependence.totals(weights * ndtri((spacing % 1).clip(1e-6, 1 - 1e-6)))
    usual = np.median(_first_order_count(normal, clarity, task.level))
    found = _first_order_count(support[:, None], clarity, task.level)[0]
    units, typical = order[:count], max(round(count * usual / found), 1)
    identities = sample.unit_names(units) if sample.clusters else sample.numbers[units].tolist()
    return Removal(
        sample.named_units(units if count <= MOST_NAMED else units[:0]),
        identities,
        len(order),
        typical,
        result,
    )


def _first_order_count(support: Array, clarity: float, level: float) -> Array:
    """Units to remove if their effects simply added up; `clarity` is estimate over half-width."""
    support = -np.sort(support.mean(axis=0) - support, axis=0)
    total, z = np.sum(support**2, axis=0), ndtri((1 + level) / 2)
    left = z * np.sqrt(np.maximum(total - np.cumsum(support**2, axis=0), 0))
    overturned = clarity * z * np.sqrt(total) - np.cumsum(support, axis=0) <= left
    return np.where(overturned.any(axis=0), overturned.argmax(axis=0) + 1, len(support) // 2)


def _without_terms(model: Model, claim: Claim, direction: Array) -> list[WithoutTerm]:
    fit, (covariate,) = model.fit, claim.about
    terms = fit.design.formula.terms
    others = [index for index in range(len(terms)) if index not in covariate.terms]
    needs_refits = not fit.family.is_least_squares or bool(covariate.feedback)
    if needs_refits and 2 * len(others) > budget.fits_allowed(fit.geometry):
        return []
    alternatives = []
    strongest = sorted(others, key=lambda index: -fit.term_strengths[index])[:MOST_OTHER_TERMS]
    for index in sorted(strongest):
        # A main effect leaves together with its interactions.
        leaving = [other for other, term in enumerate(terms) if set(terms[index]) <= set(term)]
        lost = fit.lost_without(leaving)
        explained, tied = lost @ fit.coordinates, lost @ direction
        estimate = claim.target.estimate - tied @ explained
        if needs_refits:
            estimate = _refitted_effect(model, claim, leaving)
        shares = (
            ratio(explained @ explained, explained @ explained + fit.df * fit.sigma**2),
            tied @ tied / (direction @ direction),
        )
        alternatives.append(WithoutTerm(terms[index], float(estimate), *map(float, shares)))
    return [alternative for alternative in alternatives if np.isfinite(alternative.estimate)]


def _refitted_effect(model: Model, claim: Claim, leaving: list[int]) -> float:
    design = model.fit.design
    stays = ~np.isin([coefficient.term for coefficient in design.coefficients], leaving)
    try:
        smaller = model.refitted(replace(design, x=design.x * stays))
    except InputError:
        return np.nan
    return smaller.measure(claim.estimand)[0]
