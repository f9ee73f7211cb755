"""Reads dates and times as days since 1970, as R counts them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from ...core.column import SECONDS_PER_DAY
from .distinct import Distinct, matches

_TIME_OF_DAY = (
    r"^[T ,:]*(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])? ?\(?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?\)?$"
)
_CLOCK = r"(?:[T ,:]+\d\d?:\d\d.*)?"
DIGIT_LAYOUTS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR_FIRST = rf"^(\d{{4}})(?:[-/.]|[년年]) ?(\d\d?)(?:[-/.]|[월月]) ?(\d\d?)[.일日]?{_CLOCK}$"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_CLOCK}$"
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
    """The cells have no time of day."""
    in_iso_order = {"day-first": r"\3-\2-\1", "year-first": r"\1-\2-\3"}
    rewrites = {
        _YEAR_FIRST: r"\1-\2-\3",
        _YEAR_LAST: in_iso_order.get(order or "", r"\3-\1-\2"),
        rf"^({MONTH}-\d\d)$": r"1-\1",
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
    days = _days(pd.to_datetime(series, format="ISO8601", errors="coerce"))
    if (spelled_out := matches(text, "[A-Za-z]")).any():
        days[spelled_out] = _days(
            pd.to_datetime(series[spelled_out], format="mixed", errors="coerce")
        )
    return days


def _days(moments: pd.Series) -> Array:
    return np.array((moments - pd.Timestamp(0, unit="s")) / pd.Timedelta(days=1), dtype=float)


def without_clocks(values: Distinct) -> tuple[Distinct, Array]:
    """The days as written, and each row's second of the day. A zone is passed over."""
    if not matches(values.texts, ":").any():
        return values, np.zeros(len(values.of_row))
    parts = pc.extract_regex(values.texts, r"^(?P<day>.*?)(?P<clock>[T ,:]+\d\d?:\d\d.*)?$")
    days, clocks = (Distinct.of(pc.struct_field(parts, [at]), values.numbers) for at in (0, 1))
    fields = pc.extract_regex(clocks.texts, _TIME_OF_DAY)
    *counts, half = (pc.struct_field(fields, [at]).fill_null("") for at in range(4))
    hour, minute, second = (np.asarray(pc.ascii_lpad(f, 1, "0").cast(pa.float64())) for f in counts)
    is_am, is_pm = (matches(half, f"(?i){word}") for word in ("am", "pm"))
    is_valid = (hour <= np.where(is_am | is_pm, 12, 23)) & (minute < 60) & (second < 60)
    is_valid &= np.asarray(pc.is_valid(fields)) | ~matches(clocks.texts, ".")
    hour = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour)
    seconds = np.where(is_valid, 3600 * hour + 60 * minute + second, np.nan)
    days = Distinct(days.texts, days.of_row[values.of_row], values.numbers)
    return days, seconds[clocks.of_row][values.of_row]


def at_time(days: Array, seconds: Array) -> Array:
    return (days * SECONDS_PER_DAY + seconds) / SECONDS_PER_DAY


def from_digits(values: Array) -> tuple[Array, Array, Array] | None:
    """If most are like 20240131: which distinct number each row has, those, and their days."""
    for width, layout in DIGIT_LAYOUTS.items():
        if _have_date_size(values[:: 1 + len(values) // 1000], width).any():
            of_row, numbers = pd.factorize(values)
            if (fits := _have_date_size(numbers, width)).mean() > 0.5:
                written = pd.Series(np.where(fits, numbers, 0).astype(np.int64).astype(str))
                days = _days(pd.to_datetime(written, format=layout, errors="coerce"))
                return of_row, numbers, days
    return None


def _have_date_size(numbers: Array, width: int) -> Array:
    return (np.abs(numbers / 10 ** (width - 4) - 2000) < 250) & (numbers == numbers.round())


def are_months(numbers: Array) -> bool:
    """Within one year 202401 counts months already. 01 to 04 may be quarters."""
    years, months = np.divmod(numbers, 100)
    are_seasons = ((years + 1) % 100 == months).all()
    # One number in eight ends in 01 to 12, so a few prove nothing.
    return bool(len(numbers) >= 6 and np.ptp(years) > 0 and months.max() > 4 and not are_seasons)
