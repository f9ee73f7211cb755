"""The columns that a model leaves unused, in which undeclared structure may hide."""

from contextlib import suppress

from ..core.column import Column
from ..core.errors import InputError, quoted
from ..data.dataset import Dataset
from .design import Design

MOST_CELLS = 10_000_000  # typing more would cost more than the fit
MOST_COLUMNS = 100


def ignored_columns(data: Dataset, design: Design) -> list[str]:
    names = list(map(data.resolve, data.options.ignore))
    roles = {name: role for role, name in design.rows.roles.items() if role != "id"}
    for name in names:
        if name in design.columns or name in roles:
            use = (
                f"given as --{roles[name].removeprefix('second_')}"
                if name in roles
                else "in the formula"
            )
            raise InputError(f"--ignore is for unused columns, and {quoted(name)} is {use}.")
    return names


def unused_columns(data: Dataset, design: Design, ignored: list[str]) -> dict[str, Column]:
    roles = design.rows.roles
    taken = {*design.columns, *ignored, *(roles[role] for role in roles if role != "id")}
    names = [name for name in data.table.names if name and name not in taken]
    unused = {}
    for name in names[: min(MOST_COLUMNS, max(MOST_CELLS // len(data.table), 5))]:
        for read in (data.column, data.categories):
            with suppress(InputError):  # a fault in an unused column stops nothing
                unused[name] = read(name).take(design.rows.kept)
                break
    return unused
