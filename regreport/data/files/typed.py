"""DataFrames and Parquet files, whose columns have types already."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core.errors import InputError
from ...core.options import Options
from ..table import CellTable, Source


def typed_table(
    columns: list[tuple[Any, Any]], source: Source, **known: Mapping[str, Any]
) -> CellTable:
    if not columns or not (count := len(columns[0][1])):
        raise InputError("The data have no rows.")
    names = tuple(" ".join(str(name).split()) for name, _ in columns)
    cells, places = tuple(cells for _, cells in columns), np.arange(count)
    return CellTable(names, cells, source, places, places + 1, **known)  # type: ignore[arg-type]


def from_frame(frame: Any, source: Source, wanted: Collection[str]) -> CellTable:
    try:
        if not isinstance(frame, pd.DataFrame):
            frame = _with_levels(pa.table(frame)).to_pandas()
    except pa.ArrowException as error:
        raise InputError(f"The data are not a table that can be read: {error}") from None
    levels = [name for name in frame.index.names if name in wanted and name not in frame.columns]
    index = [(name, frame.index.get_level_values(name).to_series()) for name in levels]
    return typed_table([*frame.items(), *index], source)


def _with_levels(table: pa.Table) -> pa.Table:
    """Polars lists categories as it met them, in no order. Parquet unpacks those of numbers."""
    written = (table.schema.pandas_metadata or {}).get("columns", [])
    categories = {one["field_name"] for one in written if one["pandas_type"] == "categorical"}
    is_from_r = b"r" in (table.schema.metadata or {})
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        is_coded = pa.types.is_dictionary(field.type)
        if is_coded and not (field.type.ordered or written or is_from_r):
            table = table.set_column(index, field.name, pa.array(column.to_pandas().astype(object)))
        elif field.name in categories and not is_coded:
            levels = pd.Categorical(column.to_pandas(integer_object_nulls=True))
            table = table.set_column(index, field.name, pa.array(levels))
    return table


def read_parquet(
    content: bytes, source: Source, options: Options, wanted: Collection[str]
) -> CellTable:
    import pyarrow.parquet

    try:
        table = _with_levels(pyarrow.parquet.read_table(pa.BufferReader(content)))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The file is not Parquet that can be read: {error}") from None
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    pairs = zip(table.column_names, table.columns, strict=True)
    return typed_table([(n, c) for n, c in pairs if n not in index or n in wanted], source)
