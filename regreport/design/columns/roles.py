"""The columns that options name: the clusters, the panel's unit, the time and the weights."""

from collections.abc import Mapping

import numpy as np

from ...core.column import Column
from ...core.errors import InputError, quoted
from ...data.dataset import Dataset
from ...formula.nodes import Node
from ...formula.operators import numeric

GROUPINGS = ("cluster", "second_cluster", "panel")  # these may be combinations, as in stratum:psu


def headers_of(data: Dataset, role: str, typed: str) -> list[str]:
    return data.crossed(typed) if role in GROUPINGS else [data.resolve(typed)]


def resolved(data: Dataset, roles: Mapping[str, str]) -> dict[str, str]:
    return {role: ":".join(headers_of(data, role, typed)) for role, typed in roles.items()}


def role_column(data: Dataset, role: str, name: str) -> Column:
    if role in GROUPINGS:
        return _combinations(list(map(data.categories, data.crossed(name))))
    column = data.column(name)
    if column.kind == "factor" and not column.numbers:
        wanted = "numbers or dates" if role == "time" else "numbers"
        example = f" such as {quoted(column.levels[0])}" if column.levels else ""
        raise InputError(f"--{role} needs {wanted}, and {quoted(name)} holds text{example}.")
    if np.isinf(column.values).any():
        raise InputError(f"The column {quoted(name)} given as --{role} has an infinite value.")
    return (
        column if column.kind == "date" else Column("number", numeric(column, Node("name", name)))
    )


def _combinations(factors: list[Column]) -> Column:
    """A row that lacks one of the factors has none."""
    first, *others = factors
    for other in others:
        width = len(other.levels)
        cells = Column("number", first.values * width + other.values).as_factor()
        pairs = (divmod(int(cell), width) for cell in cells.numbers)
        levels = tuple(f"{first.levels[i]}:{other.levels[j]}" for i, j in pairs)
        # Levels that hold a colon themselves could give two combinations one name.
        first = Column(
            "factor", cells.values, levels if len({*levels}) == len(levels) else cells.levels
        )
    return first
