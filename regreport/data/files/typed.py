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
        frame = frame if isinstance(frame, pd.DataFrame) else _as_pandas(pa.table(frame))
    except pa.ArrowException as error:
        raise InputError(f"The data are not a table that can be read: {error}") from None
    levels = [name for name in frame.index.names if name in wanted and name not in frame.columns]
    index = [(name, frame.index.get_level_values(name).to_series()) for name in levels]
    return typed_table([*frame.items(), *index], source)


def _as_pandas(table: pa.Table) -> pd.DataFrame:
    """Polars lists a categorical's values as it met them, which is no order of levels."""
    frame = table.to_pandas()
    for name, column in frame.select_dtypes("category").items():
        if not (column.cat.ordered or table.schema.pandas_metadata):
            frame[name] = column.astype(object)
    return frame


def read_parquet(
    content: bytes, source: Source, options: Options, wanted: Collection[str]
) -> CellTable:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(pa.BufferReader(content))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The file is not Parquet that can be read: {error}") from None
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    pairs = zip(table.column_names, table.columns, strict=True)
    return typed_table([(n, c) for n, c in pairs if n not in index or n in wanted], source)
