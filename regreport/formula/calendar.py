"""The formula functions that take a part of a date: year, quarter, month and weekday."""

import numpy as np

from ..core.column import Column
from .call import Call

SEASONS = {
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
PARTS = ("year", *SEASONS)
THURSDAY = 3  # 1 January 1970


def part_of_date(call: Call) -> Column:
    dates, part = call.column(), call.node.text
    if dates.kind != "date":
        raise call.refusal("the column must hold dates, such as 2024-01-31")
    days = np.floor(np.nan_to_num(dates.values)).astype(np.int64)
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    counts = {
        "year": 1970 + months // 12,
        "quarter": months % 12 // 3,
        "month": months % 12,
        "weekday": (days + THURSDAY) % 7,
    }
    values = np.where(dates.missing, np.nan, counts[part])
    if part == "year":
        return Column("number", values)
    levels = SEASONS[part]
    return Column("factor", values, levels, tuple(np.arange(1.0, len(levels) + 1)))
