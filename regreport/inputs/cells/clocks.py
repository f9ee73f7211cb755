"""Parts a long column of timestamps into days and times of day, of which there are few."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .forms import Forms, distinct
from .pieces import bytes_of, from_bytes, in_one_piece

_TIME_OF_DAY = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AaPp][Mm])? *$"
)


def days_and_seconds(forms: Forms) -> tuple[Forms, Array | float]:
    """A time that has a zone, or that no clock shows, stays with its day."""
    if forms.masks is None:
        return forms, 0.0
    starts = np.asarray(
        pc.find_substring_regex(forms.masks, "[T ,:]+" + _TIME_OF_DAY).fill_null(-1)
    )
    if (starts >= 0).any():
        lengths = np.asarray(pc.binary_length(forms.masks).fill_null(0))
        days, clocks = _cut(forms, np.where(starts >= 0, starts, lengths))
        if np.isfinite(seconds := _seconds(clocks.texts)).all():
            return replace(days, cells=forms.cells), clocks.by_row(seconds)
    return forms.with_digits(), 0.0


def _cut(forms: Forms, places: Array) -> tuple[Forms, Forms]:
    text, bounds = bytes_of(in_one_piece(forms.cells))
    cuts = np.repeat(bounds, 2)[:-1]
    cuts[1::2] += forms.by_row(places)
    halves = from_bytes(text, cuts, np.repeat(forms.by_row(forms.filled), 2))
    firsts = np.arange(0, len(halves), 2)
    return distinct(halves.take(firsts)), distinct(halves.take(firsts + 1))


def _seconds(clocks: pa.Array) -> Array:
    *fields, half = (
        field.fill_null("") for field in pc.extract_regex(clocks, _TIME_OF_DAY).flatten()
    )
    hour, minute, second = (np.asarray(pc.ascii_lpad(f, 1, "0").cast(pa.float64())) for f in fields)
    is_am, is_pm = (np.asarray(pc.equal(pc.ascii_lower(half), word)) for word in ("am", "pm"))
    is_valid = (hour <= np.where(is_am | is_pm, 12, 23)) & (minute < 60) & (second < 60)
    hour = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour)
    return np.where(is_valid, 3600 * hour + 60 * minute + second, np.nan)
