"""The columns that a model leaves unused, in which undeclared structure may hide."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from ..core.column import Column
from ..core.errors import InputError, quoted
from ..data.dataset import Dataset
from .design import Design

Columns = Mapping[str, Column]


def ignored_columns(data: Dataset, design: Design) -> list[str]:
    names = list(map(data.resolve, data.options.ignore))
    roles = design.rows.allowed_for
    for name in names:
        if name in design.columns or name in roles:
            use = (
                f"given as --{roles[name].removeprefix('second_')}"
                if name in roles
                else "in the formula"
            )
            raise InputError(f"--ignore is for unused columns, and {quoted(name)} is {use}.")
    return names


def unused_columns(data: Dataset, design: Design, ignored: list[str]) -> tuple[Columns, Columns]:
    """The columns on the rows used, and on those with a missing value."""
    taken = {*design.columns, *ignored, *design.rows.allowed_for}
    unused, left_out, dropped = {}, {}, design.rows.some_dropped
    for name in (name for name in data.table.names if name and name not in taken):
        if (column := _read(data, name)) is None:  # the checks report it as not tried
            unused[name] = Column("factor", np.full(len(design.y), np.nan))
        elif not (used := column.take(design.rows.kept)).missing.all():
            unused[name] = used
            if len(dropped):
                left_out[name] = column.take(dropped)
    return unused, left_out


def _read(data: Dataset, name: str) -> Column | None:
    """A fault in an unused column stops nothing."""
    for read in (data.column, data.categories):
        with suppress(InputError):
            return read(name)
    return None
