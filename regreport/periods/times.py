"""The columns that say when a row happened, and those that give their values a baseline."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.column import Column
from ..design.design import Design
from ..formula.naming import column_of

_TIME_NAME = re.compile(
    r"(calendar|fiscal|survey|sales?|f)?"
    r"(year|yr|quarter|qtr|month|week|weekday|dayofweek|dow|day|hour|season|period|wave|date)"
    r"(id|no|num|number|name)?"
)


def times_of(design: Design, unused: Mapping[str, Column]) -> dict[str, Column]:
    """The declared time, and the other columns that say when a row happened."""
    rows, response = design.rows, design.formula.response.names
    columns = {name: c for name, c in {**design.columns, **unused}.items() if name not in response}
    times = {name: c for name, c in columns.items() if _is_time(name, c)}
    return times | ({rows.roles["time"]: rows.time} if rows.time else {})


def _is_time(name: str, column: Column) -> bool:
    key = re.sub(r"[\W_]", "", name).casefold()
    is_named = bool(_TIME_NAME.fullmatch(key))
    if column.kind != "number" or not (is_named or key in ("t", "time")):
        return column.kind == "date" or (is_named and column.kind == "factor")
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    # A time may be a duration that was measured, and then its values occur unevenly.
    is_even = len(values) > 2 and are_even(np.diff(values)) and counts.max() <= 2 * counts.min()
    return is_named or is_even


def are_even(steps: Array) -> bool:
    return bool(np.mean(np.abs(steps - np.median(steps)) <= 0.05 * np.median(steps)) > 0.7)


def factors_of(design: Design) -> dict[str, Array]:
    """The columns that give each of their values a baseline, absorbed or as a term."""
    evaluate, found = design.evaluator(), {}
    for term in (*design.formula.terms, *design.formula.absorbed):
        name = column_of(term[0])
        if (
            len(term) == 1
            and name in design.columns
            and (column := evaluate(term[0])).is_categorical
        ):
            found[name] = pd.factorize(column.values, sort=True)[0]
    return found
