"""Sources whose columns already have types: DataFrames, Parquet, Stata and SPSS."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...column import Column, logical, tidy
from ...errors import InputError
from ..cells.dates import days_since_1970
from ..table import Table


def from_frame(frame: pd.DataFrame, wanted: Collection[str] = ()) -> Table:
    if frame.empty:
        raise InputError("The data have no rows.")
    names = [" ".join(str(name).split()) for name in frame.columns]
    cells = [frame.iloc[:, index] for index in range(len(names))]
    for level in frame.index.names:
        if level in wanted and level not in names:
            names.append(level)
            cells.append(frame.index.get_level_values(level).to_series())
    return Table(tuple(names), tuple(cells))


def read_parquet(content: memoryview, wanted: Collection[str]) -> Table:
    import pyarrow.parquet

    try:
        frame = pyarrow.parquet.read_table(pa.BufferReader(content)).to_pandas()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"The file is not Parquet that can be read: {error}") from None
    return from_frame(frame, wanted)


def typed_column(series: pd.Series) -> Column | None:
    """None for text, which goes the same way as the cells of a text file."""
    if series.dtype == object:
        series = series.infer_objects()
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy(float)
        levels = tuple(tidy(str(level)) for level in series.cat.categories)
        if len(set(levels)) < len(levels):
            return None
        return Column("factor", np.where(codes < 0, np.nan, codes), levels)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind == "M":
        return Column("date", days_since_1970(pd.to_datetime(series)))
    if series.dtype.kind == "m":
        return Column("number", (series / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan))
    if series.dtype.kind not in "biuf":
        return None
    values = series.to_numpy(float, na_value=np.nan)
    return logical(values) if series.dtype.kind == "b" else Column("number", values)


def as_text(series: pd.Series, value_labels: Mapping[Any, str]) -> pa.Array:
    if isinstance(series.dtype, pd.StringDtype) and not value_labels:
        return pa.array(series).cast(pa.string())
    cells = [value_labels.get(text, text) for text in map(str, series)]
    return pa.array(cells, pa.string(), mask=series.isna().to_numpy())
