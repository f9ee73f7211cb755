"""Columns that come with a type, which they keep."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...core.column import SECONDS_PER_DAY, Column, logical, number_text, tidy
from ...core.errors import InputError, quoted
from ...core.findings import Finding, PartlyLabelled
from .distinct import whole

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_NO_VALUE = re.compile(
    r"refus|n['’o]t know|unknown|missing|declined|no (answer|response)"
    r"|not (applicable|available|asked|stated|reported|answered)|^(n/?a|dk|iap)\b"
    r"|keine angabe|weiß nicht|무응답|모름",
    re.IGNORECASE,
)
MOSTLY = 0.7  # a scale with labels on its ends and its middle stays below it


def as_arrow(cells: Any) -> pa.Array | None:
    """None for objects of several types, which are read like the cells of a text file."""
    if isinstance(cells, pa.ChunkedArray) and isinstance(cells.type, pa.BaseExtensionType):
        cells = cells.to_pandas()
    if not isinstance(cells, pd.Series):
        return whole(cells)
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if isinstance(cells.dtype, pd.CategoricalDtype):  # Arrow would lose the names of intervals
        codes, names = cells.cat.codes.to_numpy(), list(map(str, cells.cat.categories))
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), pa.array(names, pa.string())
        )
    try:
        return whole(pa.array(cells, from_pandas=True))
    except (pa.ArrowException, OverflowError):
        return None


def as_text(cells: Any, labels: Mapping[Any, str]) -> pa.Array:
    stored = as_arrow(cells)
    if stored is not None and stored.type in (pa.string(), pa.large_string()) and not labels:
        return stored.cast(pa.string())
    named = {str(code): label for code, label in labels.items()}
    values = (
        cells.astype(object).where(cells.notna(), None) if stored is None else stored.to_pylist()
    )
    return pa.array([v if v is None else named.get(str(v), str(v)) for v in values], pa.string())


def stored_column(cells: pa.Array) -> Column | None:
    """None for text. Dates keep their local time, and durations and times of day count days."""
    kind, types = cells.type, pa.types
    if types.is_dictionary(kind):
        levels = tuple(tidy(str(level)) for level in cells.dictionary.to_pylist())
        codes = np.asarray(cells.indices.cast(pa.float64()))
        return Column("factor", codes, levels) if len({*levels}) == len(levels) else None
    if types.is_date(kind):
        return stored_column(cells.cast(pa.timestamp("ms")))
    if types.is_temporal(kind) and hasattr(kind, "unit"):
        cells = pc.local_timestamp(cells) if getattr(kind, "tz", None) else cells
        counts = np.asarray(cells.view(pa.int64() if kind.bit_width == 64 else pa.int32()), float)
        days = counts / _PER_SECOND[kind.unit] / SECONDS_PER_DAY
        return Column("date" if types.is_timestamp(kind) else "number", days)
    if not any(
        test(kind)
        for test in (types.is_boolean, types.is_integer, types.is_floating, types.is_decimal)
    ):
        return None
    values = np.array(cells.cast(pa.float64(), safe=False))
    return logical(values) if types.is_boolean(kind) else Column("number", values)


def with_labels(
    name: str, column: Column, labels: Mapping[Any, str], as_names: bool
) -> tuple[Column, list[Finding]]:
    """Codes become levels. A scale with labels on its ends only is still a number."""
    factor = column.as_factor()
    labelled = {code: tidy(labels[code]) for code in factor.numbers if code in labels}
    if as_names or len(labelled) > MOSTLY * len(factor.numbers):
        names = [labelled.get(code, number_text(code)) for code in factor.numbers]
        if len(set(names)) < len(names):
            names = [f"{n} ({number_text(v)})" for n, v in zip(names, factor.numbers, strict=True)]
        no_values = tuple(name for name in names if _NO_VALUE.search(name))
        return replace(factor, levels=tuple(names), no_values=no_values), []
    for code, label in labelled.items():
        if _NO_VALUE.search(label):
            raise InputError(
                f"Column {quoted(name)} holds numbers, but {number_text(code)} is labelled "
                f"{quoted(label)}. Give --missing={number_text(code)} if it stands for no value, "
                "or put the column in factor() if it holds categories.",
                [{"missing": [number_text(code)]}],
            )
    is_even = len(set(np.diff(factor.numbers))) == 1  # an end that stands apart may be a code
    if not labelled or (is_even and {factor.numbers[0], factor.numbers[-1]} <= set(labelled)):
        return column, []
    shown = {number_text(code): label for code, label in labelled.items()}
    return column, [PartlyLabelled(column=name, labels=shown)]
