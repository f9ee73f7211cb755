"""Describes a sample and its columns for the report."""

from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..formula.naming import column_of
from ..results.rows import Description, NumberSummary, Rows
from .design import Design
from .sample import Sample


def account_of(rows: Sample) -> Rows:
    weights = np.ones(1) if rows.weights is None else rows.weights
    is_weighted = rows.weights is not None or rows.is_split
    return Rows(
        source=rows.source,
        read=rows.read,
        used=rows.used,
        cases=rows.cases,
        lost=rows.lost,
        roles=rows.roles,
        clusters=tuple(len(way.levels) for way in (rows.clusters, rows.second_clusters) if way),
        times=tuple(map(rows.time.show, rows.time.values[[0, -1]])) if rows.time else (),
        condition=rows.record.condition,
        weight_kind=rows.weight_kind if is_weighted else None,
        total_weight=weights.sum(),
        weight_ratio=weights.max() / weights.min(),
        effective_size=rows.effective_size,
        holds_outcomes=rows.outcomes is not None,
    )


def describe(
    rows: Sample, columns: Mapping[str, Column], absorbed: Collection[str] = ()
) -> Description:
    levels = {name: len(columns[name].present_levels()) for name in absorbed}
    columns = {name: column for name, column in columns.items() if name not in absorbed}
    weights = rows.stands_for * np.ones(len(rows))
    kind = rows.weight_kind if rows.weight_kind.counts_cases else None
    if rows.outcomes is not None:  # the columns describe rows of the file, not their cases
        once = np.unique(rows.kept, return_index=True)[1]
        columns = {name: column.take(once) for name, column in columns.items()}
        weights, kind = np.ones(len(once)), None
    numbers = {n: _summary(c, weights) for n, c in columns.items() if not c.is_categorical}
    factors = {n: _level_weights(c, weights) for n, c in columns.items() if c.is_categorical}
    return Description(numbers, factors, levels, kind)


def describe_design(design: Design) -> Description:
    formula = design.formula
    shown = {name for node in (formula.response, *formula.variables) for name in node.names}
    names = dict.fromkeys(map(column_of, chain(*formula.absorbed)))
    absorbed = [name for name in names if name in design.columns and name not in shown]
    observed = dict(design.columns)
    for name, gaps in design.gaps.items():
        observed[name] = observed[name].with_values(np.where(gaps, np.nan, observed[name].values))
    return describe(design.rows, observed, absorbed)


def _summary(column: Column, weights: Array) -> NumberSummary | None:
    values, weights = (x[np.isfinite(column.values)] for x in (column.values, weights))
    if len(values) < 2:
        return None
    mean = np.average(values, weights=weights)
    spread = np.sqrt(weights @ (values - mean) ** 2 / max(weights.sum() - 1, 1e-9))
    how: Any = {"weights": weights, "method": "inverted_cdf"} if np.ptp(weights) else {}
    order = np.quantile(values, [0, 0.5, 1], **how)
    return NumberSummary(mean, spread, order, bool((values % 1 == 0).all()), column.kind == "date")


def _level_weights(column: Column, weights: Array) -> dict[str, float]:
    known = ~column.missing
    totals = np.bincount(column.values[known].astype(int), weights[known], len(column.levels))
    return {column.levels[code]: totals[code] for code in np.flatnonzero(totals)}
