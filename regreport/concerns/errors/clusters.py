"""Rows may be related in clusters or over time, beyond what was declared.

Every interval is then too narrow, or for pairs too wide.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import chdtrc, ndtr
from scipy.stats import rankdata

from ...core.arrays import (
    Array,
    is_constant_within,
    orthonormal_span,
    ratio,
    standardised,
    unit_columns,
)
from ...core.column import Column
from ...design.columns.lags import series_column
from ...design.sample import FEWEST_TIMES
from ...diagnostics.additions import Addition
from ...diagnostics.auxiliary import beyond_model, curve_in_fit
from ...diagnostics.columns import MANY_GROUPS, Grouping, is_clock, is_measurement, is_sparse
from ...diagnostics.derived import follows_response, is_sorted_by_response
from ...diagnostics.evidence import Evidence
from ...formula.nodes import Node, Shifted
from ...inference.estimates import Target, interval_of
from ...inference.sandwiches import robust, robust_variance
from ...inference.task import Bounds, IntervalTask
from ...model.dependence.clusters import Clusters, one_way
from ...model.dependence.series import Series
from ...model.fit import Fit
from ...periods.times import factors_of
from ...resampling.groups import Groups
from ...results.quantity import Phrase, phrase
from ...results.verdict import Grade
from ..amendments import Amendment, adding
from ..candidates import FEWEST_DF, periods_tried
from ..case import Case
from ..rule import WIDER, Proposal, compare
from ..widths import classical_width

TOPIC, PRECEDENCE = "independence", 30
STRONG_CORRELATION = 0.65  # sorting a file by a related column seldom gives as much
SIGNIFICANCE = 0.01  # shared among all the candidates of one kind
FEWEST_TO_CLUSTER = 6  # with fewer groups a clustered interval says next to nothing


@dataclass(frozen=True)
class Suspicion:
    # Paired rows make the interval too wide. Too few groups cannot be clusters.
    kind: Literal["clusters", "series", "pairs", "few_groups", "panel"]
    column: str  # empty for the order of the file
    correlation: float
    groups: int
    widening: Array  # of each figure's interval; 1 where that is not beyond chance
    bounds: Bounds


class IndependenceAssumed(Case, status="unchecked"):
    columns: int
    searched: bool


class IndependenceDeclared(Case, status="allowed"):
    classical: Phrase


class IndependenceUndeclared(Case, status="allowed"):
    column: str  # empty for the order of the file
    is_series: bool
    is_used: bool  # in the formula

    def remedies(self, evidence: Evidence) -> Iterator[Amendment]:
        design, rows = evidence.design, evidence.design.rows
        if self.is_series:
            yield from [Amendment("time", self.column)] if self.column else []
            return
        has_lags = any(isinstance(name, Shifted) for name in design.columns)
        other = {**evidence.addable, **design.columns}[self.column].values
        if rows.clusters and not Groups.of(rows.clusters.codes, design.weights).lie_within(other):
            if not rows.second_clusters:
                yield Amendment("cluster", (rows.roles["cluster"], self.column))
        elif rows.clusters or not has_lags:  # in one series, lags would stop at each cluster's edge
            clusters = (self.column, *filter(None, [rows.roles.get("second_cluster")]))
            yield Amendment(
                "cluster", clusters, panel=series_column(rows.roles) if has_lags else None
            )
        if not self.is_used:
            yield adding(
                design.formula, Node("call", "factor", (Node("name", self.column),), ("",))
            )


class IndependencePairs(IndependenceUndeclared): ...


class IndependencePanel(IndependenceUndeclared): ...


class IndependenceFewGroups(Case):
    column: str
    groups: int


def find(evidence: Evidence) -> list[Case]:
    if not (found := evidence.once(find_structure)):
        if not evidence.design.rows.is_independent:
            return [IndependenceDeclared(classical_width(evidence))]
        columns = sum(not is_sparse(column) for column in evidence.addable.values())
        return [IndependenceAssumed(columns, evidence.fit.df >= FEWEST_DF)]
    is_changed = np.abs(np.log(found.widening)) >= np.log(WIDER)
    changed = [
        figure for figure, is_one in zip(evidence.figures, is_changed, strict=True) if is_one
    ]
    if found.kind == "few_groups":
        about = [figure.estimand for figure in changed]
        return [
            IndependenceFewGroups(found.column, found.groups, blind_spot="caution", subjects=about)
        ]
    # Files are sorted in many ways, so their bare order must be strong evidence.
    is_sure = found.kind != "pairs" and (found.column or found.correlation > STRONG_CORRELATION)
    grade: Grade = "problem" if is_sure else "caution"
    name = phrase("as_series" if found.kind == "series" else "clustered_by", column=found.column)
    proposal = Proposal(name, grade, np.where(is_changed, 0, np.inf), ("width",), found.column)
    centres = evidence.task.estimates
    intervals = [
        interval_of(Target(x, at), found.bounds, centres) for at, x in enumerate(centres[:, 0])
    ]
    # One treated cluster leaves no interval to compare with.
    lost = [
        f.estimand
        for f, one, hit in zip(evidence.figures, intervals, is_changed, strict=True)
        if hit and not one.exists
    ]
    kind = {"pairs": IndependencePairs, "panel": IndependencePanel}.get(
        found.kind, IndependenceUndeclared
    )
    facts = (found.column, found.kind == "series", found.column in evidence.design.columns)
    alternatives = [compare(evidence, proposal, intervals)]
    return [
        kind(
            *facts, alternatives=alternatives, blind_spot=grade if lost else "sound", subjects=lost
        )
    ]


def find_structure(evidence: Evidence) -> Suspicion | None:
    fit, task, widths, form = evidence.fit, evidence.task, evidence.widths, evidence.form
    if fit.df < FEWEST_DF:
        return None
    # A period that can be added to the model need not also be a cluster.
    periods = evidence.once(periods_tried)
    added = {one.candidate.column for one in periods if one.alternative.grade != "sound"}
    groupings = [one for one in evidence.groupings if one.column not in added and not one.is_sparse]
    # A missed curve is a fault of the form, and makes neighbours alike in a file sorted by x.
    bends = beyond_model(fit, curve_in_fit(fit, 2, 3))
    if form.best and form.best.classical_p < SIGNIFICANCE:
        bends = orthonormal_span(unit_columns(np.column_stack([bends, form.best.shift])))
    residuals = fit.residuals - bends @ (fit.residuals @ bends)
    found = list(_clusters(fit, task, widths, residuals, groupings))
    if not any(one.kind == "clusters" for one in found) and task.geometry.dependence.is_independent:
        found += [
            *_units_of_a_panel(fit, task, widths),
            *_orders(fit, task, widths, residuals, evidence.unused),
        ]
    gravity = {"clusters": 2, "series": 2, "panel": 2, "few_groups": 1, "pairs": 0}
    return max(found, key=lambda one: (gravity[one.kind], _strength(one)), default=None)


def _strength(found: Suspicion) -> float:
    return (
        found.correlation if found.kind == "series" else float(np.abs(np.log(found.widening)).max())
    )


def _widening(
    other: IntervalTask, widths: Array, expected: Array | float = 1.0
) -> tuple[Array, Bounds]:
    """The ratio of the widths. Where no interval is left, the `expected` variance decides."""
    bounds = robust(other)
    widening = ratio((bounds.upper - bounds.lower)[:, 0], widths)
    return np.where(np.isnan(widening), np.sqrt(np.maximum(expected, 0)), widening), bounds


def _clusters(
    fit: Fit, task: IntervalTask, widths: Array, residuals: Array, groupings: Sequence[Grouping]
) -> Iterator[Suspicion]:
    a, dependence, ranks = task.geometry.a, task.geometry.dependence, None
    declared = dependence.codes if isinstance(dependence, Clusters) else None
    for grouping in (grouping for grouping in groupings if grouping.count >= 4):
        addition = Addition.of_groups(task, grouping.codes)
        is_shared = addition.overlap_p < 0.05
        # Few values stand for units only where a predictor never varies within them.
        is_fixed_within = (addition.overlap > 0.9) & (fit.rank > 1)
        is_shared &= is_fixed_within | (grouping.kind == "label") | _nests(grouping, declared)
        is_balanced = (addition.overlap_p > 0.999) & dependence.is_independent
        is_balanced &= grouping.count >= FEWEST_TO_CLUSTER and grouping.kind != "period"
        if not (is_shared | is_balanced).any():
            continue
        ranks = rankdata(residuals) if ranks is None else ranks
        p_value = one_way(ranks, grouping.codes)[0]
        if not dependence.is_independent:
            p_value = max(p_value, addition.outcome.p_value)
        if p_value > SIGNIFICANCE / len(groupings) or is_measurement(grouping, addition):
            continue
        geometry = replace(task.geometry, dependence=Clusters.of(grouping.codes))
        correlation = one_way(residuals, grouping.codes)[1]
        expected = geometry.dependence.variance_ratio(a, correlation)
        if declared is not None:
            expected /= dependence.variance_ratio(a, one_way(residuals, declared)[1]).clip(1)
        # Few groups widen an interval through its degrees of freedom alone, so the design counts.
        is_wider, is_narrower = (
            is_shared & (expected >= WIDER**2),
            is_balanced & (expected <= WIDER**-2),
        )
        if is_wider.any() and follows_response(fit, grouping.codes):
            continue
        if not (is_wider | is_narrower).any():
            continue
        widening, bounds = _widening(replace(task, geometry=geometry), widths, expected)
        # Balance cancels the groups' levels, but not their own slopes.
        chance = _chance_of_so_wide(task, bounds)
        is_wider |= is_narrower & (chance < SIGNIFICANCE / len(groupings))
        facts = (grouping.column, correlation, grouping.count)
        wider, narrower = np.where(is_wider, widening, 1), np.where(is_narrower, widening, 1)
        if wider.max() >= WIDER:
            is_few = grouping.count < FEWEST_TO_CLUSTER
            yield Suspicion(
                "few_groups" if is_few else "clusters", *facts, np.maximum(wider, 1), bounds
            )
        elif narrower.min() <= 1 / WIDER:
            yield Suspicion("pairs", *facts, np.minimum(narrower, 1), bounds)


def _units_of_a_panel(fit: Fit, task: IntervalTask, widths: Array) -> Iterator[Suspicion]:
    """A baseline of its own does not make a unit's rows independent: errors may still persist."""
    factors = [
        (name, codes)
        for name, codes in factors_of(fit.design).items()
        if codes.max() >= MANY_GROUPS
    ]
    for name, codes in sorted(factors, key=lambda pair: -pair[1].max())[:1]:
        geometry = replace(task.geometry, dependence=Clusters.of(codes))
        # Outside least squares an effect leans a little on the baselines, which is no matter here.
        baselines = orthonormal_span(geometry.spectra.lone_directions().T, 1e-4)
        geometry = geometry.towards(
            geometry.directions - geometry.directions @ baselines @ baselines.T
        )
        widening, bounds = _widening(replace(task, geometry=geometry), widths)
        is_sure = _chance_of_so_wide(task, bounds) < SIGNIFICANCE / len(widths)
        is_sure |= _chance_of_such_persistence(fit.residuals, codes) < SIGNIFICANCE
        if (wider := np.where(is_sure, widening, 1).clip(1)).max() >= WIDER:
            yield Suspicion("panel", name, np.nan, int(codes.max()) + 1, wider, bounds)


def _chance_of_such_persistence(residuals: Array, units: Array) -> float:
    """A p-value for neighbours within a unit, which a baseline correlates by −1/(T − 1)."""
    order = np.argsort(units, kind="stable")
    ranks, units = standardised(rankdata(residuals))[order], units[order]
    ranks -= (np.bincount(units, ranks) / (sizes := np.bincount(units)))[units]
    expected = -(ranks**2) / np.maximum(sizes[units] - 1, 1)
    excess = (ranks[1:] * ranks[:-1] - expected[1:])[np.diff(units) == 0]
    return float(ndtr(-ratio(excess.sum(), np.linalg.norm(excess) + 1e-9)))


def _chance_of_so_wide(task: IntervalTask, clustered: Bounds) -> Array:
    """A p-value: among independent rows, a clustered variance varies about as a chi-square."""
    assert clustered.std_error is not None and clustered.df is not None
    excess = ratio(clustered.std_error**2, robust_variance(task))
    return chdtrc(clustered.df, clustered.df * excess)[:, 0]


def _nests(grouping: Grouping, clusters: Array | None) -> bool:
    """Whether each declared cluster lies within one of enough groups."""
    if clusters is None or grouping.count < FEWEST_TO_CLUSTER:
        return False
    return is_constant_within(grouping.codes, clusters)


def _orders(
    fit: Fit, task: IntervalTask, widths: Array, residuals: Array, unused: Mapping[str, Column]
) -> Iterator[Suspicion]:
    rows = len(residuals)
    if rows < FEWEST_TIMES or fit.design.rows.is_split or fit.design.absorbed:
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
            old, series = task.geometry, Series(rows)
            geometry = old.on_basis(old.q[order], old.directions)
            geometry = replace(geometry, root_weights=old.root_weights[order], dependence=series)
            ordered = replace(task, geometry=geometry, residuals=task.residuals[order])
            expected = series.variance_ratio(geometry.a, correlation)
            widening, bounds = _widening(ordered, widths, expected)
            if widening.max() >= WIDER and expected.max() >= WIDER**2:
                yield Suspicion("series", name, correlation, rows, widening.clip(1), bounds)
