"""Looks for grouping or an order in time that the user did not declare."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc, ndtr
from scipy.stats import rankdata

from ..arrays import Array, orthonormal_span, ratio, unit_columns
from ..column import Column
from ..inference.problem import Bounds, Geometry, Problem
from ..inference.recommended import recommended_bounds
from ..model.fit import Fit
from ..model.rows import FEWEST_CLUSTERS, FEWEST_TIMES
from .auxiliary import beyond_model, fit_powers, standardised

SIGNIFICANCE = 0.01  # shared among all the candidates of one kind
WIDER = 1.25


@dataclass(frozen=True)
class Suspicion:
    kind: str  # "clusters" or "series"
    column: str  # empty for the order of the file
    correlation: float
    groups: int
    contrast: int  # the one whose interval would widen most
    widening: float
    bounds: Bounds


def find_structure(fit: Fit, problem: Problem, spare: Mapping[str, Column]) -> Suspicion | None:
    """`problem` holds the contrasts that matter, and `spare` the columns that the model leaves."""
    if problem.geometry.structure != "rows" or fit.df < 8:
        return None
    # A missed curve is a fault of the form, and makes neighbours alike in a file sorted by x.
    bends = beyond_model(fit, fit_powers(fit, 2, 3))
    residuals = fit.residuals - bends @ (fit.residuals @ bends)
    own = recommended_bounds(problem)
    for search in (_groupings, _orders):
        found = []
        for kind, column, correlation, other in search(fit, problem, residuals, spare):
            bounds = recommended_bounds(other)
            widening = np.nan_to_num(ratio(bounds.upper - bounds.lower, own.upper - own.lower))[
                :, 0
            ]
            # Few groups widen an interval through its degrees of freedom alone.
            if widening.max() >= WIDER and _variance_ratio(other, correlation).max() >= WIDER**2:
                at, groups = int(widening.argmax()), other.geometry.units.count
                found.append(Suspicion(kind, column, correlation, groups, at, widening[at], bounds))
        if found:
            return max(found, key=lambda suspicion: suspicion.correlation)
    return None


Candidate = tuple[str, str, float, Problem]


def _variance_ratio(problem: Problem, correlation: float) -> Array:
    """What a correlation of this size does to each contrast's variance, given the design."""
    geometry = problem.geometry
    a, squares = geometry.a, np.sum(geometry.a**2, axis=0)
    if geometry.clusters is not None:
        shared = ratio(np.sum(geometry.units.totals(a) ** 2, axis=0), squares)
        return 1 + correlation * (shared - 1)
    product = correlation * ratio(np.sum(a[1:] * a[:-1], axis=0), squares)
    return (1 + product) / (1 - product)


def _groupings(
    fit: Fit, problem: Problem, residuals: Array, spare: Mapping[str, Column]
) -> Iterator[Candidate]:
    groupings = {name: codes for name, c in spare.items() if (codes := _group_codes(c)) is not None}
    ranks = rankdata(residuals) if groupings else residuals
    for name, codes in groupings.items():
        p_value, _ = _shared(ranks, codes)
        threshold = SIGNIFICANCE / len(groupings)
        if p_value < threshold and not _follows_response(fit, codes):
            geometry = replace(problem.geometry, clusters=codes)
            yield (
                "clusters",
                name,
                _shared(residuals, codes)[1],
                replace(problem, geometry=geometry),
            )


def _group_codes(column: Column) -> Array | None:
    values = column.values
    if column.missing.mean() > 0.2 or (column.kind == "number" and (values % 1 > 0).any()):
        return None
    codes = np.unique(values, return_inverse=True)[1]
    return codes if FEWEST_CLUSTERS <= codes.max() + 1 <= 0.7 * len(codes) else None


def _shared(values: Array, codes: Array) -> tuple[float, float]:
    """One-way analysis of variance: its p-value, and the intraclass correlation."""
    sizes, values = np.bincount(codes), values - values.mean()
    groups, rows = len(sizes), len(values)
    between = np.sum(np.bincount(codes, values) ** 2 / sizes)
    within = max(values @ values - between, 1e-12 * between, 1e-300)
    f_statistic = between / (groups - 1) / (within / (rows - groups))
    size = (rows - sizes @ sizes / rows) / (groups - 1)
    correlation = (f_statistic - 1) / (f_statistic - 1 + size)
    return float(fdtrc(groups - 1, rows - groups, f_statistic)), float(correlation)


def _derived_values(fit: Fit) -> Iterator[Array]:
    """What analysts band or sort by: the response, its ratio or gap to a predictor, a residual."""
    design = fit.design
    yield design.y
    yield fit.residuals
    response = design.columns[design.formula.response.names[0]].values
    for column in list(design.columns.values())[1:12]:
        if column.kind == "number":
            yield np.nan_to_num(ratio(response, column.values), posinf=0, neginf=0)
            yield np.nan_to_num(response - column.values)


def _follows_response(fit: Fit, codes: Array) -> bool:
    """Bands of a value do not overlap and nearly touch; real groups overlap or lie well apart."""
    for values in _derived_values(fit):
        low, high = np.full((2, codes.max() + 1), [[np.inf], [-np.inf]])
        np.minimum.at(low, codes, values)
        np.maximum.at(high, codes, values)
        order = np.argsort(low)
        gaps = low[order][1:] - high[order][:-1]
        inner = np.bincount(codes)[order] - 1
        spacing = np.where(inner > 0, (high - low)[order] / inner.clip(1), np.inf)
        nearby = np.maximum(spacing[1:], spacing[:-1])
        if (gaps >= 0).all() and np.mean((nearby > 0) & (gaps > 8 * nearby)) <= 0.5:
            return True
    return fit.q.shape[1] > 1 and not _groups_predictors(fit, codes)


def _groups_predictors(fit: Fit, codes: Array) -> bool:
    """A column made from the response says nothing of the fit once the response is known."""
    ranks = standardised(rankdata(fit.design.y))
    known = np.column_stack([np.ones_like(ranks), standardised(fit.design.y), ranks, ranks**2])
    known = orthonormal_span(unit_columns(known))
    strongest = np.argsort(-np.abs(fit.coordinates[1:]))[:10] + 1
    predictors = np.column_stack([fit.predictor, fit.q[:, strongest] / fit.root_weights[:, None]])
    left = predictors - known @ (known.T @ predictors)
    return min(_shared(column, codes)[0] for column in left.T) < SIGNIFICANCE / left.shape[1]


def _orders(
    fit: Fit, problem: Problem, residuals: Array, spare: Mapping[str, Column]
) -> Iterator[Candidate]:
    rows = len(residuals)
    if rows < FEWEST_TIMES:
        return
    columns = {**spare, **dict(list(fit.design.columns.items())[1:])}
    orders = {name: np.argsort(c.values) for name, c in columns.items() if _is_clock(c)}
    if not any((np.abs(np.diff(order)) == 1).all() for order in orders.values()):
        orders[""] = np.arange(rows)
    ranks = standardised(rankdata(residuals))
    for name, order in orders.items():
        z = ranks[order][1:] @ ranks[order][:-1] / np.sqrt(rows)
        if ndtr(-z) < SIGNIFICANCE / len(orders) and not _is_sorted_by_response(fit, order, name):
            correlation = residuals[order][1:] @ residuals[order][:-1] / (residuals @ residuals)
            old = problem.geometry
            geometry = Geometry(old.q[order], old.directions, old.root_weights[order], None, 1)
            ordered = replace(problem, geometry=geometry, residuals=problem.residuals[order])
            yield "series", name, float(correlation), ordered


def _is_clock(column: Column) -> bool:
    if column.is_categorical or not np.isfinite(column.values).all():
        return False
    if len(np.unique(column.values[:1000])) < len(column.values[:1000]):
        return False
    steps = np.diff(np.sort(column.values))
    is_regular = np.mean(np.abs(steps - np.median(steps)) <= 0.05 * np.median(steps)) > 0.8
    return bool(steps.min() > 0 and (column.kind == "date" or is_regular))


def _is_sorted_by_response(fit: Fit, order: Array, name: str) -> bool:
    if name in fit.design.columns:  # a predictor was not made from the response
        return False
    for values in _derived_values(fit):
        steps = np.diff(values[order])
        if min(np.mean(steps > 0), np.mean(steps < 0)) < 0.1:
            return True
    # Sorted by bands of the response: a few runs of rows whose values never overlap.
    ranks = rankdata(fit.design.y[order], "ordinal")
    cuts = [np.maximum.accumulate(r) == np.arange(1, len(r) + 1) for r in (ranks, ranks[::-1])]
    middle = slice(len(ranks) // 10, -len(ranks) // 10)
    return any(cut[middle].any() for cut in cuts) and not _wanders(fit.residuals[order], cuts)


def _wanders(residuals: Array, cuts: list[Array]) -> bool:
    """Whether neighbours are alike within the runs too, as in a series with a trend."""
    forward = cuts[0].sum() >= cuts[1].sum()
    residuals, cut = (residuals, cuts[0]) if forward else (residuals[::-1], cuts[1])
    runs = np.r_[0, np.cumsum(cut[:-1])]
    within = residuals - (np.bincount(runs, residuals) / np.bincount(runs))[runs]
    return bool(ratio(within[1:] @ within[:-1], within @ within) > 2.5 / np.sqrt(len(within)))
