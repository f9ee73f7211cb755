"""Looks for clusters or an order in time beyond what the user declared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata

from ...core.arrays import Array, orthonormal_span, ratio, unit_columns
from ...core.column import Column
from ...inference.recommended import recommended_bounds
from ...inference.task import Bounds, Geometry, IntervalTask
from ...model.fit import Fit
from ...model.sample import FEWEST_TIMES
from .additions import Addition, one_way
from .auxiliary import beyond_model, fit_powers, standardised
from .columns import Grouping, is_clock, is_measurement
from .derived import follows_response, is_sorted_by_response
from .form import Form

SIGNIFICANCE = 0.01  # shared among all the candidates of one kind
WIDER = 1.25
FEWEST_TO_CLUSTER = 6  # with fewer groups a clustered interval says next to nothing


@dataclass(frozen=True)
class Suspicion:
    # Paired rows make the interval too wide. Too few groups cannot be clusters.
    kind: Literal["clusters", "series", "pairs", "few_groups"]
    column: str  # empty for the order of the file
    correlation: float
    groups: int
    contrast: int  # the one whose interval would change most
    widening: float
    bounds: Bounds


def find_structure(
    fit: Fit,
    task: IntervalTask,
    own: Array,
    groupings: Sequence[Grouping],
    unused: Mapping[str, Column],
    form: Form,
) -> Suspicion | None:
    """`task` holds page one's contrasts, and `own` the widths of their intervals."""
    if fit.df < 8:
        return None
    # A missed curve is a fault of the form, and makes neighbours alike in a file sorted by x.
    bends = beyond_model(fit, fit_powers(fit, 2, 3))
    if form.best and form.best.classical_p < SIGNIFICANCE:
        bends = orthonormal_span(unit_columns(np.column_stack([bends, form.best.shift])))
    residuals = fit.residuals - bends @ (fit.residuals @ bends)
    found = list(_clusters(fit, task, own, residuals, groupings))
    if not any(one.kind == "clusters" for one in found) and task.geometry.structure == "rows":
        found += _orders(fit, task, own, residuals, unused)
    gravity = {"clusters": 2, "series": 2, "few_groups": 1, "pairs": 0}
    return max(found, key=lambda one: (gravity[one.kind], _strength(one)), default=None)


def _strength(found: Suspicion) -> float:
    return found.correlation if found.kind == "series" else abs(np.log(found.widening))


def _widening(other: IntervalTask, own: Array) -> tuple[Array, Bounds]:
    bounds = recommended_bounds(other)
    return np.nan_to_num(ratio((bounds.upper - bounds.lower)[:, 0], own), nan=1), bounds


def _variance_ratio(geometry: Geometry, correlation: float) -> Array:
    """What a correlation of this size does to each contrast's variance, given the design."""
    a, squares = geometry.a, np.sum(geometry.a**2, axis=0)
    if geometry.clusters is not None:
        shared = ratio(np.sum(geometry.units.totals(a) ** 2, axis=0), squares)
        return 1 + correlation * (shared - 1)
    product = correlation * ratio(np.sum(a[1:] * a[:-1], axis=0), squares)
    return (1 + product) / (1 - product)


def _clusters(
    fit: Fit, task: IntervalTask, own: Array, residuals: Array, groupings: Sequence[Grouping]
) -> Iterator[Suspicion]:
    declared, ranks = task.geometry.clusters, None
    for grouping in (grouping for grouping in groupings if grouping.count >= 4):
        addition = Addition.of_groups(task, grouping.codes)
        is_shared = addition.overlap_p < 0.05
        # Few values stand for units only where a predictor never varies within them.
        is_fixed_within = (addition.overlap > 0.9) & (fit.q.shape[1] > 1)
        is_shared &= is_fixed_within | (grouping.kind == "label") | _nests(grouping, declared)
        is_balanced = (addition.overlap_p > 0.999) & (task.geometry.structure == "rows")
        is_balanced &= grouping.count >= FEWEST_TO_CLUSTER and grouping.kind != "period"
        if not (is_shared | is_balanced).any():
            continue
        ranks = rankdata(residuals) if ranks is None else ranks
        p_value = one_way(ranks, grouping.codes)[0]
        if task.geometry.structure != "rows":
            p_value = max(p_value, addition.outcome.p_value)
        if p_value > SIGNIFICANCE / len(groupings) or is_measurement(grouping, addition):
            continue
        geometry = replace(task.geometry, clusters=grouping.codes, block_length=0)
        correlation = one_way(residuals, grouping.codes)[1]
        expected = _variance_ratio(geometry, correlation)
        if declared is not None:
            expected /= _variance_ratio(task.geometry, one_way(residuals, declared)[1]).clip(1)
        # Few groups widen an interval through its degrees of freedom alone, so the design counts.
        is_wider, is_narrower = (
            is_shared & (expected >= WIDER**2),
            is_balanced & (expected <= WIDER**-2),
        )
        if is_wider.any() and follows_response(fit, grouping.codes):
            continue
        if not (is_wider | is_narrower).any():
            continue
        widening, bounds = _widening(replace(task, geometry=geometry), own)
        facts = (grouping.column, correlation, grouping.count)
        wider, narrower = np.where(is_wider, widening, 1), np.where(is_narrower, widening, 1)
        if wider[at := int(wider.argmax())] >= WIDER:
            is_few = grouping.count < FEWEST_TO_CLUSTER
            yield Suspicion("few_groups" if is_few else "clusters", *facts, at, wider[at], bounds)
        elif narrower[at := int(narrower.argmin())] < 1:
            yield Suspicion("pairs", *facts, at, narrower[at], bounds)


def _nests(grouping: Grouping, clusters: Array | None) -> bool:
    """Whether each declared cluster lies within one of enough groups."""
    if clusters is None or grouping.count < FEWEST_TO_CLUSTER:
        return False
    group_of = np.zeros(clusters.max() + 1, int)
    group_of[clusters] = grouping.codes
    return bool((group_of[clusters] == grouping.codes).all())


def _orders(
    fit: Fit, task: IntervalTask, own: Array, residuals: Array, unused: Mapping[str, Column]
) -> Iterator[Suspicion]:
    rows = len(residuals)
    if rows < FEWEST_TIMES:
        return
    columns = {**unused, **dict(list(fit.design.columns.items())[1:])}
    orders = {name: np.argsort(c.values) for name, c in columns.items() if is_clock(c)}
    if not any((np.abs(np.diff(order)) == 1).all() for order in orders.values()):
        orders[""] = np.arange(rows)
    ranks = standardised(rankdata(residuals))
    for name, order in orders.items():
        z = ranks[order][1:] @ ranks[order][:-1] / np.sqrt(rows)
        if ndtr(-z) < SIGNIFICANCE / len(orders) and not is_sorted_by_response(fit, order, name):
            correlation = float(
                residuals[order][1:] @ residuals[order][:-1] / (residuals @ residuals)
            )
            old = task.geometry
            geometry = Geometry(old.q[order], old.directions, old.root_weights[order], None, 1)
            ordered = replace(task, geometry=geometry, residuals=task.residuals[order])
            widening, bounds = _widening(ordered, own)
            at = int(widening.argmax())
            if widening[at] >= WIDER and _variance_ratio(geometry, correlation).max() >= WIDER**2:
                yield Suspicion("series", name, correlation, rows, at, widening[at], bounds)
