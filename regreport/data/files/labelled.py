"""Stata, SPSS and SAS files, which keep dates as counts and say so in a display format."""

import io
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ...core.column import SECONDS_PER_DAY
from ...core.errors import InputError, quoted
from ...core.options import Options
from ..table import CellTable, Source
from .typed import typed_table

READERS = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "xport": "read_xport"}
Clocks = dict[str, tuple[float, str | None]]
_SAS_DAYS = r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|\w+8601DA"
# Each family of formats, with the seconds in one count and the day of count 0. Durations have none.
_SAS: Clocks = {
    r"DATETIME|DATEAMPM|\w+8601D[TZ]|MDYAMPM|DTDATE|NLDATM": (1, "1960-01-01"),
    r"TIME|HHMM|MMSS|HOUR|TOD|[EB]8601TM": (1, None),
    _SAS_DAYS: (SECONDS_PER_DAY, "1960-01-01"),
}
CLOCKS: dict[str, Clocks] = {
    "stata": {r"%-?t[cC]": (0.001, "1960-01-01"), r"%-?t?d": (SECONDS_PER_DAY, "1960-01-01")},
    "spss": {r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": (1, "1582-10-14"), r"[DM]?TIME": (1, None)},
    "sas": _SAS,
    "xport": _SAS,
}
STATA_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year, counted from 1960


def read_labelled(
    content: bytes, source: Source, options: Options, wanted: Collection[str]
) -> CellTable:
    import pyreadstat

    read: Any = getattr(pyreadstat, READERS[source.kind])
    try:
        frame, about = read(
            io.BytesIO(content), encoding=options.encoding, disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{quoted(source.name)} cannot be read as {source.kind}: {error}."
        ) from None
    formats = about.original_variable_types
    columns = [
        (n, _with_clock(cells, formats.get(n) or "", source.kind)) for n, cells in frame.items()
    ]
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return typed_table(columns, source, labels=labels, value_labels=about.variable_value_labels)


def _with_clock(cells: pd.Series, shown: str, kind: str) -> pd.Series:
    if period := kind == "stata" and re.match(r"%-?t([wmqh])", shown):
        years, part = np.divmod(cells.to_numpy(float), count := STATA_PERIODS[period[1]])
        months = np.nan_to_num(12 * (years - 10) + part * (12 // count)).astype("M8[M]")
        days = np.nan_to_num(7 * part * (count == 52)).astype("m8[D]")
        return pd.Series(months.astype("M8[s]") + days).where(cells.notna())
    for family, (seconds, start) in CLOCKS[kind].items():
        if re.match(family, shown) and pd.api.types.infer_dtype(cells) != "string":
            counts = cells.to_numpy(float, na_value=np.nan)
            elapsed = (1000 * seconds * counts).round().astype("m8[ms]")
            return pd.Series(np.datetime64(start, "ms") + elapsed if start else elapsed)
    return cells
