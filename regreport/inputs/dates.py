"""Reads dates and times as days since 1970, as R counts them."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..column import SECONDS_PER_DAY
from .numbers import matches

_CLOCK = r"(?:[T ,]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm])? ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = rf"^(\d{{4}})(?:[-/.]|년) ?(\d\d?)(?:[-/.]|월) ?(\d\d?)[.일]?({_CLOCK})$"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d)({_CLOCK})$"
_WORDED = (
    rf"^(?:[A-Za-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?[- ]?{_MONTH},?[- ]?(?:\d{{4}}|\d\d)"
    rf"|{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}){_CLOCK}$"
)
_PERIODS = {
    r"^((?:1[5-9]|20)\d\d)[-/M](0[1-9]|1[0-2])$": r"\1-\2-01",
    r"^(0?[1-9]|1[0-2])/((?:1[5-9]|20)\d\d)$": r"\2-\1-01",
    **{rf"^(\d{{4}})[- ]?[Qq]{q + 1}$": rf"\1-{3 * q + 1}-01" for q in range(4)},
    **{rf"^[Qq]{q + 1}[- ](\d{{4}})$": rf"\1-{3 * q + 1}-01" for q in range(4)},
}
_ANY = "|".join([_YEAR_FIRST, _YEAR_LAST, _WORDED, *_PERIODS])


def date_like(cells: pa.Array) -> Array:
    found = matches(cells, _ANY)
    # 2011-12 followed by 2012-13 are seasons, not months.
    if (matches(cells, r"^\d{4}[-/]\d\d$") & ~found).any():
        return np.zeros(len(cells), bool)
    return found


def needs_order(cells: pa.Array) -> Array:
    return matches(cells, _YEAR_LAST)


def order_evidence(cells: pa.Array) -> dict[str, int]:
    """How many cells can be read in one order only."""
    above_twelve = r"(1[3-9]|2\d|3[01])"
    dated = needs_order(cells)
    return {
        "day-first": int((dated & matches(cells, rf"^{above_twelve}\D")).sum()),
        "month-first": int((dated & matches(cells, rf"^\d+\D+{above_twelve}\D")).sum()),
    }


def read_dates(text: pa.Array, order: str | None) -> Array:
    with suppress(pa.ArrowInvalid):  # the quick way, for a million ISO timestamps
        return np.asarray(text.cast(pa.timestamp("us")).cast(pa.int64())) / 1e6 / SECONDS_PER_DAY
    day_and_month = r"\2-\1" if order == "day-first" else r"\1-\2"
    rewrites = {
        _YEAR_FIRST: r"\1-\2-\3\4",
        _YEAR_LAST: rf"\3-{day_and_month}\4",
        # Two-digit years turn at 69, as in R and POSIX.
        r"^(69|[7-9]\d)(-\d+-\d)": r"19\1\2",
        r"^(\d\d-\d+-\d)": r"20\1",
        **_PERIODS,
    }
    is_date = date_like(text)
    for pattern, replacement in rewrites.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    series = pd.Series(text.to_pylist(), dtype=object).where(is_date)
    spelled_out = matches(text, r"[A-SU-Ya-z]")
    days = days_since_1970(pd.to_datetime(series, format="ISO8601", utc=True, errors="coerce"))
    if spelled_out.any():
        read = pd.to_datetime(series[spelled_out], format="mixed", utc=True, errors="coerce")
        days[spelled_out] = days_since_1970(read)
    return days


def days_since_1970(moments: pd.Series) -> Array:
    start = pd.Timestamp(0, unit="s", tz=moments.dt.tz and "UTC")
    return np.array((moments - start) / pd.Timedelta(days=1), dtype=float)
