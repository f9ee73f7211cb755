"""Reads dates and times as days since 1970, as R counts them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .forms import matches
from .plain import plain_days

_CLOCK = (
    r"(?:[T ,:]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm])? ?"
    r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR_FIRST = rf"^(\d{{4}})(?:[-/.]|[년年]) ?(\d\d?)(?:[-/.]|[월月]) ?(\d\d?)[.일日]?({_CLOCK})$"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d)({_CLOCK})$"
_WORDED = (
    rf"^(?:[A-Za-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?[- ]?{MONTH},?[- ]?(?:\d{{4}}|\d\d)"
    rf"|\d{{4}}[- ]{MONTH}(?:[- ]\d\d?)?"
    rf"|{MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}){_CLOCK}$|^{MONTH}-\d\d$"
)
_PERIODS = {
    r"^((?:1[5-9]|20)\d\d)[-/M](0[1-9]|1[0-2])$": r"\1-\2-01",
    r"^((?:1[5-9]|20)\d\d)(?:m|[년年] ?)(0?[1-9]|1[0-2])[월月]?$": r"\1-\2-01",
    r"^(0?[1-9]|1[0-2])/((?:1[5-9]|20)\d\d)$": r"\2-\1-01",
    r"^(0[1-9]|1[0-2])\.((?:19|20)\d\d)$": r"\2-\1-01",
    **{rf"^(\d{{4}})[- ]?[Qq]{q + 1}$": rf"\1-{3 * q + 1}-01" for q in range(4)},
    **{rf"^[Qq]{q + 1}[- ](\d{{4}})$": rf"\1-{3 * q + 1}-01" for q in range(4)},
}
_ANY = "|".join([_YEAR_FIRST, _YEAR_LAST, _WORDED, *_PERIODS])


def date_like(cells: pa.Array) -> Array:
    found = matches(cells, _ANY)
    # 2011-12 followed by 2012-13 are seasons, not months.
    short = matches(cells, r"^\d{4}[-/]\d\d$")
    spans = pc.unique(cells.filter(short)).to_pylist()
    are_seasons = len(spans) > 1 and all(int(s[5:]) == int(s[2:4]) + 1 for s in spans)
    return np.zeros(len(cells), bool) if are_seasons or (short & ~found).any() else found


def has_months(cells: pa.Array, values: Array) -> bool:
    """01.2024 would also parse as a number. A file may start in October."""
    start = cells[int(np.isnan(values).argmin()) :][:100]
    is_possible = matches(start, r"^\s*(0[1-9]|1[0-2])\.(19|20)\d\d\s*$").any()
    return bool(is_possible and matches(cells, r"^\s*0[1-9]\.(19|20)\d\d\s*$").any())


def may_start_with_year(cells: pa.Array) -> bool:
    """In 24-01-15, 24-01-16 and so on, the field that changes least may be the year."""
    parts = pc.extract_regex(cells, r"^(?P<first>\d\d)\D+(?P<middle>\d\d?)\D+(?P<last>\d\d?)\b")
    if parts.null_count:
        return False
    first, middle, last = (np.asarray(field.cast(pa.int64())) for field in parts.flatten())
    is_possible = middle.max() <= 12 and last.min() >= 1 and last.max() <= 31
    years, months, days = set(first), set(middle), set(last)
    # Monthly data keep one day, or the months' last, through a run of years.
    is_monthly = len(years) == np.ptp(first) + 1 <= 25 and len(months) > 1 and len(days) <= 4
    is_likely = first.max() > 31 or len(years) < len(days) or days == {1} or is_monthly
    return bool(is_possible and is_likely)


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
    if (days := plain_days(text)) is not None:
        return days
    in_iso_order = {"day-first": r"\3-\2-\1\4", "year-first": r"\1-\2-\3\4"}
    rewrites = {
        _YEAR_FIRST: r"\1-\2-\3\4",
        _YEAR_LAST: in_iso_order.get(order or "", r"\3-\1-\2\4"),
        rf"^({MONTH}-\d\d)$": r"1-\1",
        r"^(\d\d[A-Za-z]{3}\d+|\d+-\d+-\d+)[:,] ?": r"\1 ",
        # Two-digit years turn at 69, as in R and POSIX.
        r"^(69|[7-9]\d)(-\d+-\d)": r"19\1\2",
        r"^(\d\d-\d+-\d)": r"20\1",
        rf"^(\d\d?[- ]?{MONTH}[- ]?)(69|[7-9]\d)\b": r"\119\2",
        rf"^(\d\d?[- ]?{MONTH}[- ]?)(\d\d)\b": r"\120\2",
        **_PERIODS,
    }
    if order == "year-first":
        rewrites = {rf"^(\d\d)([- ]{MONTH}[- ])(\d\d)\b": r"\3\2\1", **rewrites}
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
