"""Dates that can be read, but probably not as what they mean."""

import numpy as np
import pyarrow as pa

from ...core.arrays import Array
from .dates import MONTH, needs_order, order_evidence
from .distinct import matches

LATEST_SHORT_YEAR = 2040  # later ones are as likely to be years of birth
# What databases and spreadsheets write for "no date" or "no end".
PLACEHOLDERS = ["1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "2099-12-31"]
PLACEHOLDER_ADVICE = (
    "is far from the other dates, and is often written for no date at all. Give it to --missing, "
    "or correct the cell."
)
_FULL_YEARS = "Save the dates with four-digit years, or put the column in factor()."


def doubtful_cell(cells: pa.Array, days: Array) -> tuple[int, str] | None:
    """One of these distinct cells, and what to say of it."""
    return _open_year(cells, days) or _placeholder(days) or _half_converted(cells)


def _open_year(cells: pa.Array, days: Array) -> tuple[int, str] | None:
    months = np.nan_to_num(days).astype("M8[D]").astype("M8[M]").astype(int)
    years = 1970 + months // 12
    is_short = np.isfinite(days) & ~matches(cells, r"\d{4}")
    if (late := is_short & (years >= LATEST_SHORT_YEAR)).any():
        return int(late.argmax()), f"may be in either century. {_FULL_YEARS}"
    bare = is_short & matches(cells, rf"^{MONTH}-\d\d$")
    if bare.any() and years[bare].min() > 2000 and years[bare].max() <= 2031:
        fills_its_years = len(set(months[bare])) > np.ptp(months[bare]) / 4
        if not fills_its_years or years[bare].max() - years[bare].min() > 26:
            return int(bare.argmax()), f"may give a day or a year. {_FULL_YEARS}"
    return None


def placeholders(days: Array) -> Array:
    """Such a day is real only if the other dates come near it."""
    earliest, latest, *usual = np.array(["1000", "2900", *PLACEHOLDERS], "M8[D]").astype(int)
    if np.fmin.reduce(days, initial=np.inf) >= 1 and np.fmax.reduce(days, initial=0) < usual[-1]:
        return np.zeros(len(days), bool)
    suspects = (days < earliest) | (days > latest)
    for day in usual:
        suspects |= (days >= day) & (days < day + 1)
    if not suspects.any() or not len(others := days[~suspects & np.isfinite(days)]):
        return np.zeros(len(days), bool)
    if len(days) < 1000:  # yearly data may be dated 1 January throughout
        dates = np.where(np.isfinite(days), days, 0).astype("M8[D]").astype(str)
        in_year = np.char.partition(dates, "-")[:, 2]
        if len(usual_day := set(in_year[~suspects & np.isfinite(days)])) == 1:
            suspects &= (in_year != usual_day.pop()) | (days < earliest) | (days > latest)
    margin = max(np.ptp(others) / 2, 3650)
    return suspects & ((days < others.min() - margin) | (days > others.max() + margin))


def _placeholder(days: Array) -> tuple[int, str] | None:
    return (
        (int(found.argmax()), PLACEHOLDER_ADVICE) if (found := placeholders(days)).any() else None
    )


def _half_converted(cells: pa.Array) -> tuple[int, str] | None:
    """A spreadsheet set to the other order swaps the dates it can, and leaves the rest as text."""
    as_text = needs_order(cells)
    if as_text.sum() < 3 or sum(order_evidence(cells).values()) < as_text.sum():
        return None
    converted = matches(cells, r"^\d{4}-\d\d-\d\d")
    if converted.sum() < 3 or matches(cells, r"^\d{4}-\d\d-(1[3-9]|[23]\d)").any():
        return None
    return int(converted.argmax()), (
        "probably has its day and month swapped: the spreadsheet took the dates up to the 12th as "
        "dates, and left the others as text. Import the original file again, with the right order."
    )
