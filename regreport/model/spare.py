"""The columns that a model leaves unused, in which undeclared structure may hide."""

from ..column import Column
from ..errors import InputError
from ..inputs.dataset import Dataset
from .design import Design

MOST_CELLS = 10_000_000
MOST_COLUMNS = 100


def spare_columns(data: Dataset, design: Design) -> dict[str, Column]:
    if design.rows.structure != "rows":
        return {}
    taken = {*design.columns, design.rows.roles.get("weights")}
    names = [name for name in data.table.names if name and name not in taken]
    spare = {}
    for name in names[: min(MOST_COLUMNS, max(MOST_CELLS // data.table.row_count, 5))]:
        for read in (data.column, data.categories):
            try:
                spare[name] = read(name).take(design.rows.kept)
                break
            except InputError:  # a fault in an unused column stops nothing
                continue
    return spare
