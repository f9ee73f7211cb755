"""Which missing cells can be imputed, and which models cannot be."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError, quoted
from ..formula.nodes import Shifted
from ..formula.terms import Formula
from .design import Design

MOST_LEVELS = 30  # a column with more names groups, and no model could tell which a row is in
FEWEST_KNOWN, LEAST_KNOWN = 10, 0.1  # values of a column, and their share


def stand_ins(
    formulas: Sequence[Formula],
    columns: Mapping[str, Column],
    costly: Collection[str],
    roles: Collection[str],
) -> dict[str, Array]:
    """For each column that can be imputed, the row whose value each row takes until it is.

    `costly` are the columns whose gaps cost rows. A row with nothing in it keeps its gaps.
    """
    absorbed = {name for one in formulas for term in one.absorbed for v in term for name in v.names}
    nodes = [node for one in formulas for variable in one.nodes for node in variable.walk()]
    # A formula that tests for gaps, or discards some values, would treat imputed ones wrongly.
    spared = {
        name
        for node in nodes
        if node.is_call("is.na") or (str(node) in costly and node.parts)
        for name in node.names
    }
    spared |= {
        name for one in formulas if len(one.response.names) > 1 for name in one.response.names
    }
    is_empty = np.all([column.missing for column in columns.values()], axis=0) & (len(columns) > 1)
    groups = [column for column in map(_as_groups, columns.values()) if column]
    found = {}
    for name, column in columns.items():
        is_wide = column.is_categorical and len(column.present_levels()) > MOST_LEVELS
        if name in costly and not (
            is_wide or name in {*absorbed, *roles, *spared} or isinstance(name, Shifted)
        ):
            is_filled = column.missing & ~is_empty & ~_never_seen(column, groups)
            found[name] = np.where(is_filled, _typical_row(name, column), np.arange(len(is_filled)))
    return found


def _as_groups(column: Column) -> Column | None:
    count = len(pd.unique(column.values[~column.missing]))
    return column if count <= (MOST_LEVELS if column.is_categorical else 2) else None


def _never_seen(column: Column, groups: Sequence[Column]) -> Array:
    """Marks the rows of a group in which the column has no value at all to learn from."""
    marks = [
        ~one.missing & ~np.isin(one.values, pd.unique(one.values[~column.missing]))
        for one in groups
    ]
    return np.asarray(np.any([np.zeros(len(column.values), bool), *marks], axis=0))


def _typical_row(name: str, column: Column) -> int:
    known = np.flatnonzero(~column.missing)
    if len(known) < max(FEWEST_KNOWN, LEAST_KNOWN * len(column.values)):
        raise InputError(
            f"{quoted(name)} has a value in {len(known):,} of the {len(column.values):,} "
            "rows, which is too few to impute the rest from. Take it out of the formula, or leave "
            "out --impute."
        )
    values = column.values[known]
    if column.is_categorical:
        return int(known[np.argmax(values == np.bincount(values.astype(int)).argmax())])
    return int(known[np.argsort(values)[len(known) // 2]])


def refuse_unimputable(design: Design) -> None:
    rows = design.rows
    reasons = {
        "a lag or a difference, as each imputed value would stand in several rows": any(
            isinstance(name, Shifted) for name in design.columns
        ),
        "a series in --time, as it would ignore the neighbouring periods": rows.is_series,
        "two ways of clustering, as it resamples only one": rows.second_clusters,
        "rows that stand for several cases, as each case would need its own value": rows.is_split
        or design.formula.response.is_call("cbind"),
    }
    for reason, applies in reasons.items():
        if applies:
            raise InputError(f"--impute cannot be used with {reason}.")
