"""Reads lengths of time, and counts them in a unit that suits their size."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from .distinct import matches

SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
FEW_TIMES = 6  # so few of two parts, such as 9:00 and 14:00, are slots or ratios
_PARTS = (
    r"^(?P<sign>-?)(?P<first>\d+):(?P<second>[0-5]\d(?:\.\d+)?)(?::(?P<third>[0-5]\d(?:\.\d+)?))?$"
)


def are_durations(sample: pa.Array) -> bool:
    is_varied = len(pc.unique(sample)) > FEW_TIMES or matches(sample, ":.*:").any()
    return bool(is_varied and matches(sample, _PARTS).mean() > 0.5)


def in_hours(texts: pa.Array, has_hours: bool) -> Array:
    """NaN for other text. Beside 1:02:03, a cell such as 59:30 may be minutes or hours."""
    parts = pc.extract_regex(texts, _PARTS)
    first, second, third = (
        np.asarray(pc.ascii_lpad(pc.struct_field(parts, [at]), 1, "0").cast(pa.float64()))
        for at in (1, 2, 3)
    )
    hours = (first + second / 60 + third / 3600) * np.where(matches(texts, "^-"), -1, 1)
    return np.where(matches(texts, ":.*:") == has_hours, hours, np.nan)


def unit_named(text: str) -> str | None:
    key = {"s": "sec", "h": "hour", "hr": "hour", "d": "day"}.get(text.lower(), text.lower())
    return next((u for u in SECONDS_IN if len(key) > 2 and u.startswith(key.rstrip("s"))), None)


def unit_for(seconds: Array, given: str) -> str:
    """The one that --unit gives, or else the largest in which a typical one comes to 2 or more."""
    sizes = np.abs(seconds[np.isfinite(seconds) & (seconds != 0)])
    typical = np.median(sizes) if len(sizes) else 0
    fitting = (unit for unit in reversed(SECONDS_IN) if typical >= 2 * SECONDS_IN[unit])
    return unit_named(given) or next(fitting, "seconds")
